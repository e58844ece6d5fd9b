"""What each functional integrates where a density may be zero, and sums that may be infinite."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from sympy import And, Basic, Dummy, Eq, Expr, Not, Or, Piecewise, S, log

from symign.algebra.asymptotics import limit_at
from symign.algebra.building import added, applied, divided, multiplied, power, replaced, subtracted
from symign.algebra.inspection import INFINITIES
from symign.calculus.supports import settled
from symign.runtime.errors import NoValueError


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
        return cases(
            (S.NaN, clash), (S.Infinity, self.plus), (-S.Infinity, self.minus), (self.finite, S.true)
        )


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
    """The integrand of I_order(p : q). A symbolic order is neither 0 nor 1."""
    if order == 0:
        return deviation_term(S.One, q, p)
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
    return Total.of(function if function in INFINITIES else function * weight)


def renyi(order: Expr, overlap: Total, mass: Expr, overlapping: Basic) -> Expr:
    """Rényi's divergence of an order other than 1, from the integrals of p^order q^(1−order) and of p."""
    finite = S.Infinity if overlap.finite == 0 else log(overlap.finite / mass) / (order - 1)
    return cases(
        (-S.Infinity, And(overlap.plus, settled(order < 0))),
        (S.Infinity, Or(overlap.plus, Not(overlapping))),
        (finite, S.true),
    )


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
