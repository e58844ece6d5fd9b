"""Limits through abstract integrals, taken on the assumption that they pass under the integral sign.

Each integral is replaced by its Taylor polynomial and an unknown remainder. If the limit does not mention
a remainder, enough terms were kept.
"""

from contextlib import suppress

from sympy import Add, Basic, Expr, S, Symbol

from symign.algebra.abstract import abstract_is_zero, abstract_normal, splitter_over
from symign.algebra.monomials import product_of
from symign.algebra.series import power_series
from symign.calculus.limits import limit
from symign.core.parameters import Range, fresh, range_of
from symign.core.spaces import At, Empirical, Field, Functional, SpaceIntegral, varies_over
from symign.runtime.errors import UnsupportedError

_ORDERS = (2, 3, 5)


def abstract_limit(expression: Expr, variable: Symbol, point: Expr, side: str | None) -> Expr:
    if expression.has(Empirical, At):
        expression = abstract_normal(expression)
    ends = {"+": range_of(variable).high, "-": range_of(variable).low}
    sides = [one for one in side or "+-" if point != ends[one]]
    if len(sides) < 2:
        return _from_one_side(expression, variable, point, sides[0] if sides else side)
    above, below = (_from_one_side(expression, variable, point, one) for one in sides)
    if above != below and not abstract_is_zero(above - below):
        raise UnsupportedError(f"the limit is {below} from below and {above} from above: choose a side")
    return above


def _from_one_side(expression: Expr, variable: Symbol, point: Expr, side: str | None) -> Expr:
    failure = UnsupportedError(f"the limit needs more than {_ORDERS[-1]} terms of the integrals' series")
    for order in _ORDERS:
        expansion = _Expansion(variable, point, side, order)
        polynomial = expansion.of(expression)
        try:
            value = limit(polynomial, variable, point, side)
        except UnsupportedError as error:
            failure = error
            continue
        if not value.has(*expansion.remainders):
            return value
    raise failure


class _Expansion:
    def __init__(self, variable: Symbol, point: Expr, side: str | None, order: int) -> None:
        self._variable, self._point, self._order = variable, point, order
        self._side = side or "+"
        self._done: dict[Basic, Expr] = {}
        self.remainders: list[Field] = []

    def of(self, node: Expr) -> Expr:
        if not node.args or self._variable not in node.free_symbols:
            return abstract_normal(node) if isinstance(node, Functional) else self._inside(node)
        if node not in self._done:
            if isinstance(node, SpaceIntegral):
                self._done[node] = self._integral(self.of(node.integrand), node)
            elif isinstance(node, Functional):
                self._done[node] = self.of(node.definition())
            else:
                self._done[node] = self._inside(node)
        return self._done[node]

    def _inside(self, node: Expr) -> Expr:
        return node.func(*map(self.of, node.args)) if node.has(Functional) else node

    def _integral(self, integrand: Expr, node: SpaceIntegral) -> Expr:
        with suppress(UnsupportedError):
            return self._series(integrand, node)
        # A pole in a constant factor does no harm outside the integral.
        terms = splitter_over(frozenset(node.over)).terms(integrand)
        return Add(*(factor * self._series(product_of(powers), node) for powers, factor in terms.items()))

    def _series(self, integrand: Expr, node: SpaceIntegral) -> Expr:
        variable, point = self._variable, self._point
        if point.is_infinite:
            small = fresh("epsilon", Range(S.Zero, S.Infinity), integrand)
            step = (1 if point.is_extended_positive else -1) / variable
            moved = integrand.xreplace({variable: step * variable / small})
            coefficients = power_series(moved, small, S.Zero, self._order)
        else:
            step = variable - point
            coefficients = power_series(integrand, variable, point, self._order, self._side)
        remainder = Field(f"remainder {len(self.remainders)}", varies_over(node))
        self.remainders.append(remainder)
        terms = [abstract_normal(SpaceIntegral(coefficient, node.over)) for coefficient in coefficients]
        return Add(*(term * step**power for power, term in enumerate([*terms, remainder])))
