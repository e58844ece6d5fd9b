"""What each functional integrates where a density may be zero, and sums that may be infinite."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sympy import And, Basic, Dummy, Eq, Expr, Or, Piecewise, Rel, S, log

from symign.algebra.asymptotics import limit_at
from symign.algebra.building import added, applied, divided, multiplied, power, replaced, subtracted
from symign.algebra.inspection import INFINITIES, contents, is_polynomial
from symign.algebra.rational import normal
from symign.algebra.signs import assuming, decide, is_negative
from symign.calculus.conditions import disjoint_branches, opposite, pinned
from symign.calculus.supports import put, settled
from symign.calculus.zeros import Zeros
from symign.runtime.errors import NoValueError

Ways = Iterable[tuple[Basic, Sequence[Expr]]]


@dataclass(frozen=True)
class Total:
    """A quantity that is +oo where `plus` holds, −oo where `minus` holds, and elsewhere `finite`."""

    finite: Expr = S.Zero
    plus: Basic = S.false
    minus: Basic = S.false

    @staticmethod
    def of(value: Expr) -> "Total":
        if value in INFINITIES:
            return Total(S.Zero, S(value is S.Infinity), S(value is S.NegativeInfinity))
        if isinstance(value, Piecewise) and any(branch.expr in INFINITIES for branch in value.args):
            return Total.sum([Total.of(formula).where(case) for formula, case in disjoint_branches(value)])
        return Total(value)

    @staticmethod
    def sum(parts: Collection["Total"]) -> "Total":
        finite = added(*(part.finite for part in parts))
        if all(part.infinite is S.false for part in parts):
            return Total(finite)
        return Total(finite, Or(*(part.plus for part in parts)), Or(*(part.minus for part in parts)))

    def __add__(self, other: "Total") -> "Total":
        return Total.sum([self, other])

    def times(self, positive: Expr) -> "Total":
        return Total(self.finite * positive, self.plus, self.minus)

    def where(self, condition: Basic) -> "Total":
        """This where `condition` holds, and zero elsewhere."""
        if condition is S.true:
            return self
        finite = cases((self.finite, condition), (S.Zero, S.true))
        return Total(finite, And(self.plus, condition), And(self.minus, condition))

    @property
    def infinite(self) -> Basic:
        return self.plus if self.minus is S.false else Or(self.plus, self.minus)

    def expression(self) -> Expr:
        if self.infinite is S.false:
            return self.finite
        clash = settled(And(self.plus, self.minus))
        if clash is S.true:
            raise NoValueError("the integral is +oo on one part of the space and -oo on another")
        finite = put(self.finite, pinned(self.finite_facts()))
        finite = self.finite if finite.has(S.NaN, S.ComplexInfinity) else finite
        return cases((S.NaN, clash), (S.Infinity, self.plus), (-S.Infinity, self.minus), (finite, S.true))

    def finite_facts(self) -> list[Rel]:
        """Relations that hold wherever it is finite."""
        facts = And.make_args(opposite(self.infinite))
        return sorted((fact for fact in facts if isinstance(fact, Rel)), key=str)


def knowing_where_finite(compute: Callable[[], Total]) -> Total:
    """Where a total is finite, more is known about the order of the ends and about weights that vanish."""
    total = compute()
    if total.infinite in (S.true, S.false):
        return total
    facts = total.finite_facts()
    with assuming(*facts):
        again = compute()
    if any(isinstance(fact, Eq) for fact in facts):
        # A weight that is now known to vanish may make another term infinite.
        total += Total(S.Zero, again.plus, again.minus).where(And(*facts))
    return replace(total, finite=again.finite)


@dataclass(frozen=True)
class Rule:
    """What a functional integrates: `term` of its `functions`, and then of its densities."""

    term: Callable[..., Total]
    # Where given, `term` takes it first.
    order: Expr | None = None
    functions: int = 0
    is_linear: bool = False

    def terms(self, ways: Callable[[Zeros], Ways], zeros: Zeros) -> list[tuple[Basic, Total]]:
        """The term for each of the operands' `ways` and each way in which the densities may vanish."""
        terms = list(self._terms(ways(zeros), zeros))
        if any(term.infinite is not S.false for _, term in terms):
            # To be infinite it needs values that are not zero, so every zero counts.
            zeros = replace(zeros, strict=True)
            terms = list(self._terms(ways(zeros), zeros))
        return terms

    def at(self, values: Sequence[Expr], zeros: Zeros) -> Total:
        """The term at one point."""
        terms = self.terms(lambda _: [(S.true, values)], zeros)
        return Total.sum([term.where(condition) for condition, term in terms])

    def _terms(self, ways: Ways, zeros: Zeros) -> Iterator[tuple[Basic, Total]]:
        for outer, values in ways:
            functions, densities = values[: self.functions], values[self.functions :]
            first = functions if self.order is None else [self.order]
            if self.is_linear and not zeros.strict and all(map(is_polynomial, functions)):
                inner: Ways = [(S.true, densities)]
            else:
                inner = self._that_count(densities, zeros).ways(densities)
            for condition, chosen in inner:
                if any(density != 0 for density in chosen):
                    yield condition if outer is S.true else And(outer, condition), self.term(*first, *chosen)

    def _that_count(self, densities: Sequence[Expr], zeros: Zeros) -> Zeros:
        """Every zero counts where p^order q^(1−order) would hide it: as 0⁰, or by cancelling."""
        if self.order is None or self.order == 1:
            return zeros
        (p, q), strict = densities, replace(zeros, strict=True)
        if self.order == 0:
            return strict
        shared = (contents(p).symbols & contents(q).symbols).difference(zeros.variables)
        if not shared or decide(And(self.order >= 0, self.order <= 1)):
            return zeros
        common = strict.avoided(p).atoms(Rel) & strict.avoided(q).atoms(Rel)
        symbols = shared & {symbol for relation in common for symbol in relation.free_symbols}
        return strict if symbols and normal(p / q).has(*symbols) else zeros


def cases(*branches: tuple[Expr, Basic]) -> Expr:
    """A Piecewise, built only if there is a choice."""
    open_branches = [branch for branch in branches if branch[1] is not S.false]
    return open_branches[0][0] if open_branches[0][1] is S.true else Piecewise(*open_branches)


def by_order(order: Expr, special: Collection[int], formula: Callable[[Expr], Expr]) -> Expr:
    """`formula(order)`, with a branch for each special value that the order can take."""
    branches = []
    for value in map(S, special):
        is_value = _equals(order, value)
        if is_value is S.true:
            return formula(value)
        if is_value is not S.false:
            branches.append((formula(value), is_value))
    return cases(*branches, (formula(order), S.true))


def _equals(order: Expr, value: Expr) -> Basic:
    if order.is_Rational:
        return S(order == value)
    return settled(Eq(order, value, evaluate=False)) if order.free_symbols else Eq(order, value)


def deviation_term(order: Expr, p: Expr, q: Expr) -> Total:
    """The integrand of I_order(p : q). The order is not 0, and a symbolic one is not 1."""
    if p == q:
        return Total()
    if order == 1:
        return Total(q - p) + log_ratio_term(p, q)
    overlap = overlap_term(order, p, q)
    if p == 0 or q == 0:
        return Total(p / (1 - order) + q / order, overlap.plus)
    return Total((order * p + (1 - order) * q - overlap.finite) / (order * (1 - order)))


def overlap_term(order: Expr, p: Expr, q: Expr) -> Total:
    """p^order q^(1−order)."""
    if p == q:
        return Total(p)
    if p == 0 or q == 0:
        return Total(S.Zero, settled(order < 0 if p == 0 else order > 1))
    return Total(multiplied(power(p, order), power(q, subtracted(S.One, order))))


def log_ratio_term(p: Expr, q: Expr) -> Total:
    """p log(p/q), with 0 log 0 = 0."""
    if p == 0:
        return Total()
    return Total(plus=S.true) if q == 0 else Total(multiplied(p, applied(log, divided(p, q))))


def entropy_term(p: Expr) -> Total:
    return Total() if p == 0 else Total(multiplied(S.NegativeOne, p, applied(log, p)))


def mean_term(function: Expr, weight: Expr) -> Total:
    """function·weight. What has no weight does not count, even if it is infinite."""
    if weight == 0:
        return Total()
    total = Total.of(function)
    if total.infinite is not S.false and is_negative(weight):
        total = Total(total.finite, total.minus, total.plus)
    return Total.of(function * weight) if total.infinite is S.false else total.times(weight)


MASS = Rule(Total.of, is_linear=True)
MEAN = Rule(mean_term, functions=1, is_linear=True)
ENTROPY, LOG_RATIO = Rule(entropy_term), Rule(log_ratio_term)
# Infinite exactly where the two share some points.
_SHARED = Rule(lambda p, q: Total(plus=S(p != 0 and q != 0)))


def renyi(order: Expr, integral: Callable[[Rule], Total], mass: Expr) -> Expr:
    """Rényi's divergence, from the `integral` of a rule at p and q, and the mass of p."""

    def formula(order: Expr) -> Expr:
        if order == 1:
            return integral(LOG_RATIO).times(1 / mass).expression()
        overlap = integral(Rule(overlap_term, order))
        finite = S.Infinity if overlap.finite == 0 else log(overlap.finite / mass) / (order - 1)
        return cases(
            (-S.Infinity, And(overlap.plus, settled(order < 0))),
            (S.Infinity, Or(overlap.plus, opposite(integral(_SHARED).plus))),
            (finite, S.true),
        )

    if order.is_number or _equals(order, S.Zero) is S.false:
        return by_order(order, (1,), formula)
    # The general formula serves at order 0 too, unless p may vanish unseen.
    counted = integral(Rule(overlap_term, S.Zero))
    passed_over = integral(Rule(partial(overlap_term, S.Zero)))
    return by_order(order, (1,) if counted == passed_over else (0, 1), formula)


def with_values(expression: Expr, values: Mapping[Basic, Expr]) -> Expr:
    """`expression` at values of its densities. Where some are zero, it is continued there: 0 log 0 = 0."""
    result = replaced(expression, values)
    zeros = [density for density, value in values.items() if value == 0 and expression.has(density)]
    if not zeros or not (result.has(S.ComplexInfinity, S.NaN) or _has_power_of_zero(result)):
        return result
    small = Dummy("epsilon", positive=True)
    # The limit needs to know only that the other values are positive.
    names = {
        key: Dummy(positive=True)
        for key, value in values.items()
        if key.is_extended_nonnegative and not value.is_Rational
    }
    near = expression.xreplace({**values, **names, **dict.fromkeys(zeros, small)})
    limit = limit_at(near, small, S.Zero, "+")
    if len(zeros) > 1 and limit not in (S.Zero, *INFINITIES):
        other = expression.xreplace({**values, **names, **{key: k * small for k, key in enumerate(zeros, 1)}})
        if limit_at(other, small, S.Zero, "+") != limit:
            raise NoValueError(f"{expression} is 0/0 where {' and '.join(map(str, zeros))} vanish")
    return limit.xreplace({name: values[key] for key, name in names.items()})


def _has_power_of_zero(expression: Basic) -> bool:
    return (expression.is_Pow and expression.base == 0) or any(map(_has_power_of_zero, expression.args))
