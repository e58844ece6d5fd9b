"""Integrals over the whole line of one quadratic, or its logarithm, against a power of another."""

from functools import cache

from sympy import Dummy, Expr, S, log, oo, pi, sqrt

from symign.algebra.products import product
from symign.algebra.signs import is_positive, refine
from symign.calculus.closed.terms import Term, is_natural
from symign.core.parameters import Parameter

_HIGHEST_POWER = 6
# The first quadratic is u² + a², and the second (u − d)² + b².
_A, _B, _D = Dummy("a", positive=True), Dummy("b", positive=True), Dummy("d", real=True)


def vertex(base: Expr, x: Parameter) -> tuple[Expr, Expr] | None:
    """c and h, if `base` is (x − c)² + h."""
    height, square = base.as_independent(x, as_Add=True)
    if not square.is_Pow or square.exp != 2 or (square.base - x).has(x):
        return None
    return x - square.base, height


def _deeper(value: Expr, scale: Dummy, power: int) -> Expr:
    """From the integral against 1/Q, the one against 1/Q^power, where Q holds scale²."""
    for step in range(1, power):
        value = -value.diff(scale) / (2 * step * scale)
    return value


@cache
def moment(degree: int, first: int, second: int) -> Expr | None:
    """∫ u^degree / (u² + a²)^first times 1/Q^second, or times log Q if `second` is 0."""
    spread = (_A + _B) ** 2 + _D**2
    if degree > 2 * (first + second) - 2 or first == 0:
        return None
    if degree >= 2:
        outer, inner = moment(degree - 2, first - 1, second), moment(degree - 2, first, second)
        return None if outer is None or inner is None else outer - _A**2 * inner
    if second:
        value = pi * (_D / _B if degree else (_A + _B) / (_A * _B)) / spread
        return _deeper(_deeper(value, _A, first), _B, second)
    if degree:
        return -_deeper(pi * log(spread) / _A, _A, first - 1).diff(_D) / (2 * (first - 1))
    return _deeper(pi * log(spread) / _A, _A, first)


def two_quadratics(term: Term, u: Parameter) -> Expr | None:
    degree, others = term.powers.get(u, S.Zero), term.without(u).powers
    if u.low not in (-oo, 0) or u.high is not oo or term.rates or len(others) != 2 or not is_natural(degree):
        return None
    for (base, power), (other, other_power) in (others.items(), reversed(others.items())):
        logarithm = isinstance(other, log)
        first, second = vertex(base, u), vertex(other.args[0] if logarithm else other, u)
        if (
            not first
            or not second
            or first[0] != 0
            or not is_positive(first[1])
            or not is_positive(second[1])
        ):
            continue
        # A half line holds half of an even integrand.
        if u.low == 0 and (degree % 2 or second[0] != 0):
            return None
        depths = (-power, other_power - 1 if logarithm else -other_power)
        if not all(is_natural(depth) and depth <= _HIGHEST_POWER for depth in depths) or (
            logarithm and depths[1]
        ):
            continue
        if (value := moment(int(degree), *map(int, depths))) is not None:
            a, b = (refine(product(sqrt(height))) for _, height in (first, second))
            return value.xreplace({_A: a, _B: b, _D: second[0]}) / (2 if u.low == 0 else 1)
    return None
