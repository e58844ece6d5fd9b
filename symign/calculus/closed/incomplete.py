"""Kernels with an antiderivative, which can be integrated between any ends."""

from math import perm

from sympy import (
    Ei,
    Expr,
    I,
    Pow,
    S,
    asin,
    betainc,
    erf,
    erfc,
    erfi,
    exp,
    lowergamma,
    oo,
    pi,
    sqrt,
    uppergamma,
)

from symign.algebra.building import added, applied, divided, multiplied, power, subtracted
from symign.algebra.products import product, settled
from symign.algebra.signs import is_negative, is_nonnegative, is_positive
from symign.calculus.closed.cases import positive, sign_of, vanishes
from symign.calculus.closed.constants import gamma_of, logarithm
from symign.calculus.closed.kernels import Divergent, read
from symign.calculus.closed.terms import Term, is_natural
from symign.core.parameters import Parameter

_HIGHEST_DEGREE = 64


def incomplete_integral(term: Term, u: Parameter) -> Expr | None:
    """The integral of u^(s−1)·log^n u, or of u^(s−1)·exp(rate·u^k), over the range of u."""
    reading = read(term, u)
    if reading is None or reading.binomial or len(reading.rates) > 1:
        return None
    s, log_order, low, high = reading.s, reading.log_orders[0], u.low, u.high
    whole = is_natural(s) and s is not S.Zero and not log_order
    if not whole and not is_positive(u):
        return None
    if not reading.rates:
        if whole and not (low.is_infinite or high.is_infinite):
            return (high**s - low**s) / s
        return _power(s, log_order, low, high) if is_positive(u) else None
    ((k, rate),) = reading.rates.items()
    if log_order or (whole and s > _HIGHEST_DEGREE):
        return None
    if whole and k == 1:
        return _exponential(int(s) - 1, rate, low, high)
    if whole and k == 2:
        return _gaussian(int(s) - 1, -rate, low, high)
    return _gamma(s, k, -rate, low, high) if is_positive(u) else None


def incomplete_beta(term: Term, u: Parameter) -> Expr | None:
    """The integral of u^(s−1)·(a ± u^k)^t over part of the range of a beta kernel that converges."""
    reading = read(term, u)
    if reading is None or not reading.binomial or reading.rates or any(reading.log_orders):
        return None
    (a, sign, k), t = reading.binomial, reading.t
    if sign not in (1, -1) or not all(map(is_positive, (a, k, u))):
        return None
    first = settled(reading.s / k)
    second = settled(t + 1 if sign < 0 else -t - first)
    arcsine = sign < 0 and all(is_natural(shape - S.Half) and shape < 12 for shape in (first, second))
    # With any other whole or half-whole exponent, a change of variable makes the integral elementary.
    if not arcsine and any(not is_positive(shape) or (2 * shape).is_Integer for shape in (first, second)):
        return None
    if sign < 0 and (u.high is oo or not is_nonnegative(a - u.high**k)):
        return None
    ends = [
        S.One if end is oo else settled(end**k / (a if sign < 0 else a + end**k)) for end in (u.low, u.high)
    ]
    if arcsine:
        value = _arcsine_law(first, second, ends[1]) - _arcsine_law(first, second, ends[0])
    else:
        value = betainc(first, second, *ends)
    return a ** settled(first + t) * value / k


def _arcsine_law(a: Expr, b: Expr, z: Expr) -> Expr:
    """∫ v^(a−1) (1 − v)^(b−1) dv from 0 to z, where a and b are odd halves."""
    if a > 1:
        return ((a - 1) * _arcsine_law(a - 1, b, z) - z ** (a - 1) * (1 - z) ** b) / (a + b - 1)
    if b > 1:
        return ((b - 1) * _arcsine_law(a, b - 1, z) + z**a * (1 - z) ** (b - 1)) / (a + b - 1)
    return 2 * asin(sqrt(z))


def _by_parts(end: Expr, degree: int, j: int, rate: Expr) -> Expr:
    """Term j of the polynomial beside exp(rate·u) in the antiderivative of u^degree exp(rate·u)."""
    return multiplied(S((-1) ** j * perm(degree, j)), power(end, S(degree - j)), power(rate, S(-j - 1)))


def _power(s: Expr, order: int, low: Expr, high: Expr) -> Expr:
    if (low == 0 and not positive(s)) or (high is oo and not positive(-s)):
        raise Divergent
    # A low end that can be 0 needs that case set apart.
    if low != 0 and vanishes(low):
        return _power(s, order, S.Zero, high)
    logarithmic = low != 0 and high is not oo and vanishes(s)

    def antiderivative(end: Expr) -> Expr:
        if end == 0 or end is oo:
            return S.Zero
        if logarithmic:
            return logarithm(end) ** (order + 1) / (order + 1)
        parts = (_by_parts(logarithm(end), order, j, s) for j in range(order + 1))
        return multiplied(power(end, s), added(*parts))

    return subtracted(antiderivative(high), antiderivative(low))


def _exponential(degree: int, rate: Expr, low: Expr, high: Expr) -> Expr:
    if (high is oo and not positive(-rate)) or (low is -oo and not positive(rate)):
        raise Divergent
    if not (low.is_infinite or high.is_infinite) and vanishes(rate):
        return (high ** (degree + 1) - low ** (degree + 1)) / (degree + 1)

    def antiderivative(end: Expr) -> Expr:
        if end.is_infinite:
            return S.Zero
        parts = (_by_parts(end, degree, j, rate) for j in range(degree + 1))
        return multiplied(applied(exp, multiplied(rate, end)), added(*parts))

    return subtracted(antiderivative(high), antiderivative(low))


def _gaussian(degree: int, a: Expr, low: Expr, high: Expr) -> Expr:
    """∫ u^degree exp(−a·u²) du."""
    if low.is_infinite or high.is_infinite:
        if not positive(a):
            raise Divergent
        direction = 1
    elif (direction := sign_of(a)) == 0:
        return (high ** (degree + 1) - low ** (degree + 1)) / (degree + 1)
    root = product(Pow(multiplied(S(direction), a), S.Half, evaluate=False))

    def edge(end: Expr, order: int) -> Expr:
        return S.Zero if end.is_infinite else end**order * exp(-a * end**2)

    if degree % 2:
        value = S.Zero
    elif low.is_infinite and high.is_infinite:
        value = divided(power(pi, S.Half), root)
    elif low.is_infinite or high.is_infinite:
        value = sqrt(pi) / (2 * root) * erfc(root * (low if high is oo else -high))
    else:
        function = erf if direction > 0 else erfi
        value = sqrt(pi) / (2 * root) * (function(root * high) - function(root * low))
    for n in range(2 - degree % 2, degree + 1, 2):
        top = added(multiplied(S(n - 1), value), subtracted(edge(low, n - 1), edge(high, n - 1)))
        value = divided(top, multiplied(S(2), a))
    return value


def _gamma(s: Expr, k: Expr, r: Expr, low: Expr, high: Expr) -> Expr | None:
    """∫ u^(s−1) exp(−r·u^k) du, by the incomplete gamma functions."""
    if r.has(I) or not is_positive(r) or not (is_positive(k) or is_negative(k)):
        return None
    if low != 0 and vanishes(low):
        low = S.Zero
    shape, direction = settled(s / k), 1 if is_positive(k) else -1
    ends = [S.Zero if end == 0 else oo if end is oo else None for end in (low, high)]
    if direction < 0:
        ends = [None if end is None else oo if end == 0 else S.Zero for end in ends]
    start, stop = [
        r * end**k if known is None else known for end, known in zip((low, high), ends, strict=True)
    ][::direction]
    if start == 0:
        if not positive(shape):
            raise Divergent
        value = gamma_of(shape) if stop is oo else lowergamma(shape, stop)
    else:
        value = _upper_gamma(shape, start) - _upper_gamma(shape, stop)
    return value * r**-shape / (direction * k)


def _upper_gamma(shape: Expr, z: Expr) -> Expr:
    if z is oo:
        return S.Zero
    if shape == 0:
        return -Ei(-z)
    # Numerical libraries take only a positive shape.
    if shape.is_Rational and -_HIGHEST_DEGREE < shape < 0:
        return (_upper_gamma(shape + 1, z) - z**shape * exp(-z)) / shape
    return uppergamma(shape, z)
