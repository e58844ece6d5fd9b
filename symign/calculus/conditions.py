"""Conditions on the variables and the parameters, and whether a cell has points that meet one."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sympy import And, Basic, Eq, Expr, Not, Or, Piecewise, Rational, Rel, S, Symbol, ordered

from symign.algebra.signs import assuming, decide
from symign.calculus.branches import given_that, relations_in
from symign.calculus.supports import Cell, Limits, is_ordered, put, settled, sides_of
from symign.runtime.errors import UnsupportedError

_MOST_WITNESSES = 25
_SHARES = tuple(Rational(k, 97) for k in (45, 2, 95, 20, 76))


def disjoint_branches(value: Expr) -> list[tuple[Expr, Basic]]:
    """Each formula of a Piecewise, with the whole condition under which it is taken."""
    if not isinstance(value, Piecewise):
        return [(value, S.true)]
    branches, remaining = [], S.true
    for formula, case in value.args:
        case = And(*map(settled, And.make_args(case)))
        branches.append((formula, And(remaining, case)))
        remaining = And(remaining, opposite(case))
    return branches


def opposite(condition: Basic) -> Basic:
    """The negation, with no `Not` outside a relation."""
    if isinstance(condition, And):
        return Or(*map(opposite, condition.args))
    if isinstance(condition, Or):
        both = And(*map(opposite, condition.args))
        return S.false if both.xreplace(pinned(And.make_args(both))) is S.false else both
    return S.false if condition is S.true else Not(condition)


def pinned(facts: Iterable[Basic]) -> dict[Symbol, Expr]:
    """The symbols that equations among the facts set to a number."""
    equations = ordered(fact for fact in facts if isinstance(fact, Eq))
    return {one.lhs: one.rhs for one in equations if one.lhs.is_Symbol and one.rhs.is_Rational}


def cut_by(cell: Cell, condition: Basic) -> list[tuple[Cell, Basic]]:
    """The parts of the cell on which `condition` may hold, each with what is left of it there."""
    for relation in relations_in(condition):
        if relation.has(*cell.lows) and (sides := sides_of(cell, relation)):
            return [
                piece
                for part, truth in sides
                if part.occupied() is not S.false
                for piece in cut_by(part, given_that(condition, relation, truth))
            ]
    return [] if condition is S.false else [(cell, condition)]


def on_variables_and_not(condition: Basic, cell: Cell) -> tuple[Basic, Basic]:
    if condition is S.true:
        return condition, condition
    inner = {part for part in And.make_args(condition) if part.has(*cell.lows)}
    return And(*inner), And(*(part for part in And.make_args(condition) if part not in inner))


def somewhere(cell: Cell, condition: Basic) -> Basic:
    """Where `condition` holds on a part of the cell that counts, given that the cell is occupied."""
    if condition is S.false:
        return condition
    inner, outer = on_variables_and_not(condition, cell)
    if inner is S.true and not any(map(cell.is_ragged, cell.lows)):
        return outer
    if (point := cell.point()) is not None:
        return And(outer, settled(put(inner, point)))
    with assuming(cell.occupied(), outer):
        if any(decide(put(inner if cell.discrete else _opened(inner), one)) for one in witnesses(cell)):
            return outer
        with cell.inside(condition) as names:
            if decide(put(inner, names)) is False:
                return S.false
    if inner is S.true:
        raise UnsupportedError("cannot tell whether one of these curved supports reaches beyond the other")
    raise UnsupportedError(
        f"the result depends on whether there is mass where {inner}, which cannot be told: "
        "give each support by its ends"
    )


def _opened(condition: Basic) -> Basic:
    """A condition that holds at a point only if `condition` holds all around it."""
    if isinstance(condition, And | Or):
        return condition.func(*map(_opened, condition.args))
    if isinstance(condition, Rel):
        return S.false if condition.rel_op == "==" else getattr(condition, "strict", condition)
    return S(condition is S.true)


def witnesses(cell: Cell) -> Iterator[dict[Symbol, Expr]]:
    """A few points that lie inside the cell wherever it is occupied."""
    return islice(_spread(cell, cell.limits(), {}), _MOST_WITNESSES)


def _spread(cell: Cell, limits: list[Limits], point: dict[Symbol, Expr]) -> Iterator[dict[Symbol, Expr]]:
    if not limits:
        yield point
        return
    variable, low, high = limits[0][0], *(put(end, point) for end in limits[0][1:])
    if cell.is_ragged(variable) and not is_ordered(low, high, "<=" if cell.discrete else "<"):
        return
    for count, share in enumerate(_SHARES):
        step = count if cell.discrete else share / (1 - share)
        if low.is_infinite:
            value = (-1) ** count * step if high.is_infinite else high - step
        else:
            value = low + (step if cell.discrete or high.is_infinite else share * (high - low))
        if not (cell.discrete and count) or is_ordered(value, high, "<="):
            yield from _spread(cell, limits[1:], {**point, variable: S(value)})
