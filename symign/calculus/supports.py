"""Cutting a space into boxes, on each of which every member is either zero or one formula."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise, product, takewhile
from math import prod

import sympy
from sympy import (
    And,
    Basic,
    Expr,
    Integer,
    Max,
    Min,
    Not,
    Piecewise,
    Rel,
    S,
    Symbol,
    ceiling,
    floor,
)

from symign.algebra.binders import SCOPES
from symign.algebra.building import replaced
from symign.algebra.inspection import NOT_FINITE, holds, is_integer, is_linear
from symign.algebra.signs import assuming, decide, is_nonnegative
from symign.calculus.branches import as_cases, given_that, relations_in
from symign.calculus.crossings import Crossings, crossings, strict_sign
from symign.core.members import Member
from symign.core.parameters import Parameter, Range, fresh, range_of
from symign.runtime.errors import InputError, UnsupportedError

# A finite box is searched for zeros up to the first size, and a table is written out up to the second.
_POINTS_SEARCHED, _POINTS_LISTED = 64, 10_000

Limits = tuple[Symbol, Expr, Expr]


def put(expression: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Substitute for free symbols, all at once."""
    if holds(expression, *SCOPES):
        return expression.subs(values, simultaneous=len(values) > 1)
    return replaced(expression, values)


def settled(condition: Basic) -> Basic:
    """`condition`, or true or false where the ranges decide it."""
    truth = None if condition in (S.true, S.false) else decide(condition)
    return condition if truth is None else S(truth)


def outermost_first(limits: Sequence[Limits]) -> list[Symbol]:
    """The variables, so ordered that the ends of each hold only earlier ones."""
    needs: dict[Symbol, list[Symbol]] = {variable: [] for variable, _, _ in limits}
    if not any(low.free_symbols or high.free_symbols for _, low, high in limits):
        return list(needs)
    for variable, low, high in limits:
        needs[variable] += [other for other in needs if other in low.free_symbols | high.free_symbols]
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        raise InputError(f"the ends of {list(needs)} depend on each other in a circle") from None


def ranged(limits: Sequence[Limits], discrete: bool, *beside: Basic) -> dict[Symbol, Symbol]:
    """For each variable, a new parameter that ranges between its ends."""
    ends = {variable: (low, high) for variable, low, high in limits}
    inside: dict[Symbol, Symbol] = {}
    for variable in outermost_first(limits):
        low, high = (end.xreplace(inside) for end in ends[variable])
        span = Range(low, high, discrete, discrete, discrete)
        inside[variable] = fresh(variable.name, span, variable, *beside, *inside.values())
    return inside


@dataclass(frozen=True)
class Cell:
    """The points above all `lows` and below all `highs` of each variable, where `provided` holds."""

    lows: dict[Symbol, tuple[Expr, ...]]
    highs: dict[Symbol, tuple[Expr, ...]]
    discrete: bool
    values: dict[Member, Expr]
    provided: Basic = S.true
    # Pairs of ends that are in order, whether or not their ranges show it.
    in_order: frozenset[tuple[Expr, Expr]] = frozenset()

    def above(self, variable: Symbol, bound: Expr) -> "Cell":
        return replace(self, lows={**self.lows, variable: self._tightest(self.lows[variable], bound, 1)})

    def below(self, variable: Symbol, bound: Expr) -> "Cell":
        return replace(self, highs={**self.highs, variable: self._tightest(self.highs[variable], bound, -1)})

    def _tightest(self, bounds: tuple[Expr, ...], new: Expr, sign: int) -> tuple[Expr, ...]:
        if new is (S.NegativeInfinity if sign > 0 else S.Infinity) or any(
            is_ordered(sign * new, sign * old, "<=") for old in bounds
        ):
            return bounds
        return (*(old for old in bounds if not is_ordered(sign * old, sign * new, "<=")), new)

    def _gaps(self, variable: Symbol) -> list[Basic]:
        pairs = product(self.lows[variable], self.highs[variable])
        relation = "<=" if self.discrete else "<"
        gaps = [_compare(*pair, relation) for pair in pairs if pair not in self.in_order]
        return [self._given_outer(gap, variable) if gap.has(*self.lows) else gap for gap in gaps]

    def _given_outer(self, gap: Basic, variable: Symbol) -> Basic:
        """`gap`, or its truth if the ends of the outer variables decide it."""
        outer = list(takewhile(lambda one: one != variable, self.lows))
        pairs = [(low, one) for one in outer for low in self.lows[one]]
        pairs += [(one, high) for one in outer for high in self.highs[one]]
        with assuming(*(Rel(*pair, "<=" if self.discrete else "<", evaluate=False) for pair in pairs)):
            return settled(gap)

    def occupied(self) -> Basic:
        """Where the cell has points, as far as that does not depend on the variables themselves."""
        gaps = [gap for variable in self.lows for gap in self._gaps(variable)]
        if any(gap is S.false for gap in gaps):
            return S.false
        gaps = [gap for gap in gaps if gap is not S.true and not gap.has(*self.lows)]
        return And(self.provided, *gaps) if gaps else self.provided

    def is_ragged(self, variable: Symbol) -> bool:
        """Whether the stretch of `variable` may be empty for some values of the outer variables."""
        return any(gap.has(*self.lows) for gap in self._gaps(variable))

    def limits(self) -> list[Limits]:
        """Outermost first."""
        limits = []
        for variable, lows in self.lows.items():
            low, high = _extreme(Max, lows, -S.Infinity), _extreme(Min, self.highs[variable], S.Infinity)
            if self.is_ragged(variable):
                high = Max(high, low - int(self.discrete))
            limits.append((variable, low, high))
        return limits

    @contextmanager
    def inside(self, *beside: Basic) -> Iterator[dict[Symbol, Symbol]]:
        """New parameters for the variables, while it is assumed that they lie in the cell."""
        names = ranged(self.limits(), self.discrete, *beside)
        relation = "<=" if self.discrete else "<"
        pairs = [(low, name) for name, lows in self.lows.items() if len(lows) > 1 for low in lows]
        pairs += [(name, high) for name, highs in self.highs.items() if len(highs) > 1 for high in highs]
        facts = [Rel(a.xreplace(names), b.xreplace(names), relation, evaluate=False) for a, b in pairs]
        with assuming(*facts):
            yield names

    def at(self, point: Mapping[Symbol, Expr]) -> "Cell":
        ends = {variable: (value,) for variable, value in point.items()}
        values = {member: put(value, point) for member, value in self.values.items()}
        return replace(self, lows=ends, highs=ends, values=values)

    def point(self) -> dict[Symbol, Expr] | None:
        """The one point of a discrete cell that has no other."""
        if not self.discrete or self.lows != self.highs or any(len(ends) != 1 for ends in self.lows.values()):
            return None
        point: dict[Symbol, Expr] = {}
        for variable, (value,) in self.lows.items():
            point[variable] = value.xreplace(point)
        return point


def partition(members: Sequence[Member], over: Sequence[Symbol]) -> list[Cell]:
    """Disjoint cells that cover the space of `over`. None of them is known to be empty."""
    limits = [limit for member in members for limit in member.support if limit[0] in over]
    order = outermost_first([*limits, *((variable, S.Zero, S.Zero) for variable in over)])
    unbounded: dict[Symbol, tuple[Expr, ...]] = dict.fromkeys(order, ())
    discrete = is_discrete(members, over)
    for _, low, high in dict.fromkeys(limits):
        if is_ordered(high, low, "<" if discrete else "<="):
            raise InputError(f"a member's support, from {low} to {high}, is empty")
    ends = frozenset(limit[1:] for one in members for limit in one.support if _is_promised(one, *limit[1:]))
    cells = [Cell(unbounded, unbounded, discrete, {}, in_order=ends)]
    for _, alike in groupby(members, lambda member: member.support):
        group = list(alike)
        cells = [part for cell in cells for part in _cut_by_support(cell, group)]
    placed = {variable for variable, _, _ in limits}
    cells = [_within_ranges(cell, placed if any(cell.values.values()) else set()) for cell in cells]
    return [piece for cell in _non_empty(cells) for part in _listed(cell) for piece in _cut_by_cases(part)]


def _is_promised(member: Member, low: Expr, high: Expr) -> bool:
    """Whether the member exists only where these ends are in order. If not, it is zero where they cross."""
    symbols = low.free_symbols | high.free_symbols
    if not symbols or not all(isinstance(one, Parameter) and one not in member.variables for one in symbols):
        return True
    # The values of a member are taken to lie in their ranges, and to give it a density.
    return member.values.has(*symbols) and not is_nonnegative(member.density)


def is_discrete(members: Sequence[Member], over: Sequence[Symbol]) -> bool:
    kinds = {member.discrete for member in members if set(member.variables) & set(over)}
    kinds = kinds or {bool(variable.is_integer) for variable in over}
    if len(kinds) > 1:
        raise UnsupportedError(
            f"{list(over)} are partly discrete and partly continuous: integrate in two steps"
        )
    return kinds.pop()


def _cut_by_support(cell: Cell, members: list[Member]) -> list[Cell]:
    """The members have one support."""
    step, outside = int(cell.discrete), []
    ends = {variable: (low, high) for variable, low, high in members[0].support}
    for variable in (variable for variable in cell.lows if variable in ends):
        low, high = ends.pop(variable)
        if low is not S.NegativeInfinity:
            outside.append(cell.below(variable, low - step))
        cell = cell.above(variable, low)
        if high is not S.Infinity:
            outside.append(cell.above(variable, high + step))
        cell = cell.below(variable, high)
    # The variables that are not integrated still have to lie in the support.
    left = [(variable, *span) for variable, span in ends.items()]
    present = {
        one: Member(one.density, left, one.discrete).at(list(ends)) if left else one.density
        for one in members
    }
    parts = [(cell, present), *((part, dict.fromkeys(members, S.Zero)) for part in outside)]
    return _non_empty(replace(part, values=part.values | values) for part, values in parts)


def _within_ranges(cell: Cell, placed: set[Symbol]) -> Cell:
    """Where no member says how far a variable goes, its own range does."""
    for variable in [variable for variable in cell.lows if variable not in placed]:
        low, high, includes_low, includes_high, _ = range_of(variable)
        if cell.discrete:
            low = ceiling(low) if includes_low else floor(low) + 1
            high = floor(high) if includes_high else ceiling(high) - 1
        cell = cell.above(variable, low).below(variable, high)
    return cell


def _listed(cell: Cell) -> list[Cell]:
    """A finite cell point by point, if a member is a table there or vanishes at some of the points."""
    limits = cell.limits()
    if not cell.discrete or not all(low.is_Integer and high.is_Integer for _, low, high in limits):
        return [cell]
    tabular = any(value.has(Piecewise, sympy.KroneckerDelta) for value in cell.values.values())
    if prod(high - low + 1 for _, low, high in limits) > (_POINTS_LISTED if tabular else _POINTS_SEARCHED):
        return [cell]
    grid = product(*(map(Integer, range(low, high + 1)) for _, low, high in limits))
    points = [cell.at(dict(zip(cell.lows, point, strict=True))) for point in grid]
    present = [member for member, value in cell.values.items() if value != 0]
    return points if tabular or any(at.values[one] == 0 for at in points for one in present) else [cell]


def _cut_by_cases(cell: Cell) -> list[Cell]:
    """Cut where a density changes its formula, so that a branch that is zero shows as such."""
    cell = replace(cell, values={member: as_cases(value) for member, value in cell.values.items()})
    for relation in (relation for value in cell.values.values() for relation in relations_in(value)):
        if sides := sides_of(cell, relation):
            parts = [
                replace(
                    part,
                    values={one: given_that(value, relation, truth) for one, value in part.values.items()},
                )
                for part, truth in sides
            ]
            return [piece for part in _non_empty(parts) for piece in _cut_by_cases(part)]
    return [cell]


def sides_of(cell: Cell, relation: Rel) -> list[tuple[Cell, Basic]]:
    """The parts of the cell with the truth of `relation` on each; nothing if it cuts out no box."""
    if not relation.has(*cell.lows):
        return [
            (replace(cell, provided=And(cell.provided, settled(case))), truth)
            for case, truth in ((relation, S.true), (Not(relation), S.false))
        ]
    gap = relation.lhs - relation.rhs
    if cell.discrete and is_integer(gap) and is_linear(gap) and relation.rel_op not in ("==", "!="):
        # No point then lies on the boundary, to make a part of its own.
        gap += S.Half if relation.rel_op in (">=", "<") else -S.Half
    return [(part, relation.func(sign, 0)) for part, sign in _by_sign(cell, gap)]


def _by_sign(cell: Cell, quantity: Expr) -> list[tuple[Cell, int]]:
    """The parts of the cell with the sign of `quantity` on each; nothing if they are not found."""
    moving = [variable for variable in cell.lows if quantity.has(variable)]
    if not moving:
        cases = ((quantity > 0, 1), (quantity < 0, -1), (sympy.Eq(quantity, 0), 0))
        return [(replace(cell, provided=And(cell.provided, settled(case))), sign) for case, sign in cases]
    variable = moving.pop()
    low, high = next(limit[1:] for limit in cell.limits() if limit[0] == variable)
    if found := crossings(quantity, variable, low, high, moving):
        parts = []
        for part, is_crossed in sides_of(cell, Rel(found.discriminant, 0, ">=", evaluate=False)):
            parts += _between(part, variable, found) if is_crossed else [(part, found.first)]
        return parts
    with cell.inside(quantity) as names:
        if sign := strict_sign(put(quantity, names)):
            return [(cell, sign)]
    factors = sympy.Mul.make_args(sympy.factor(quantity) if quantity.is_rational_function() else quantity)
    powers = [factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1) for factor in factors]
    if len(powers) == 1 and powers[0][1] == 1:
        return []
    parts = [(cell, 1)]
    for base, exponent in powers:
        cuts = [(_by_sign(part, base), sign) for part, sign in parts if part.occupied() is not S.false]
        if not all(pieces for pieces, _ in cuts):
            return []
        parts = [(piece, sign * own ** abs(int(exponent))) for pieces, sign in cuts for piece, own in pieces]
    return parts


def _between(cell: Cell, variable: Symbol, found: Crossings) -> list[tuple[Cell, int]]:
    parts, sign = [], found.first
    if not cell.discrete and found.discriminant.has(*cell.lows):
        cell = replace(cell, in_order=cell.in_order | set(pairwise(found.roots)))
    for root in found.roots:
        before, after = (ceiling(root) - 1, floor(root) + 1) if cell.discrete else (root, root)
        parts.append((cell.below(variable, before), sign))
        if cell.discrete:
            parts.append((cell.above(variable, before + 1).below(variable, after - 1), 0))
        cell, sign = cell.above(variable, after), -sign
    return [*parts, (cell, sign)]


def _non_empty(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.occupied() is not S.false]


def _extreme(kind: type, bounds: tuple[Expr, ...], default: Expr) -> Expr:
    return kind(*bounds) if len(bounds) > 1 else bounds[0] if bounds else default


def _compare(small: Expr, large: Expr, relation: str) -> Basic:
    if small.is_Rational and large.is_Rational:
        return small <= large if relation == "<=" else small < large
    if small == large:
        return S(relation == "<=")
    if any(end.has(*NOT_FINITE) and end.is_infinite for end in (small, large)):
        return S(small is S.NegativeInfinity or large is S.Infinity)
    return settled(Rel(small, large, relation, evaluate=False))


def is_ordered(small: Expr, large: Expr, relation: str) -> bool:
    return _compare(small, large, relation) is S.true
