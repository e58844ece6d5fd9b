"""Log-moments that are not plain derivatives of a kernel's normaliser."""

from sympy import Add, Dummy, Ei, Expr, Mul, Poly, S, exp, factorial, pi, polygamma, sqrt

from symign.algebra.products import product, settled
from symign.algebra.signs import is_positive
from symign.calculus.closed.cases import positive, vanishes
from symign.calculus.closed.constants import logarithm
from symign.calculus.closed.kernels import (
    KERNELS,
    Divergent,
    bessel_k,
    match_bessel,
    match_beta,
    read,
    value_of,
)
from symign.calculus.closed.terms import Term
from symign.core.parameters import Parameter

_HIGHEST_ORDER = 8
_BETA = next(kernel for kernel in KERNELS if kernel.match is match_beta)


def bessel_log_moment(term: Term, u: Parameter) -> Expr | None:
    """∫ u^(s−1) · log u · exp(−a·u^k − b/u^k) du, where the order s/k is a multiple of one half."""
    reading = read(term, u) if u.low == 0 else None
    if reading is None or reading.log_orders != (1, 0):
        return None
    values = match_bessel(reading._replace(log_orders=(0, 0)))
    if values is None:
        return None
    s, k, a, b = values
    order = settled(s / k)
    if not (2 * order).is_Integer or abs(order) > _HIGHEST_ORDER or not (positive(a) and positive(b)):
        return None
    z = product(S(2), sqrt(a), sqrt(b))
    slope = logarithm(b / a) / 2 * bessel_k(order, z) + _slope_in_order(order, z)
    return product(2 / k**2, (b / a) ** (order / 2), slope)


def _slope_in_order(order: Expr, z: Expr) -> Expr:
    """∂K/∂ν, by the derivative of the recurrence K(ν+1) = K(ν−1) + 2ν·K(ν)/z."""
    if order <= 0:
        return -_slope_in_order(-order, z) if order else S.Zero
    if order == S.Half:
        return -product(sqrt(pi / 2), z**-order) * exp(z) * Ei(-2 * z)
    if order == 1:
        return bessel_k(S.Zero, z) / z
    last = order - 1
    return _slope_in_order(last - 1, z) + 2 * (last * _slope_in_order(last, z) + bessel_k(last, z)) / z


def tamed_pole(term: Term, u: Parameter) -> Expr | None:
    """∫ u^(s−1) · log^n u · (1 − u^k)^t du up to 1 for t ≤ −1, where the logarithm offsets the pole."""
    reading = read(term, u) if (u.low, u.high) == (0, 1) else None
    values = match_beta(reading) if reading else None
    if reading is None or values is None or reading.log_orders[1]:
        return None
    (s, t, k, _), n = values, reading.log_orders[0]
    if not positive(s) or not positive(settled(t + 1 + n)):
        raise Divergent
    shape = settled(s / k)
    for depth in range(1, n + 1):
        if vanishes(settled(t + depth)):
            return _whole_pole(shape, depth, n) / k ** (n + 1)
    # Elsewhere the beta function's derivative continues analytically, but has no value as written at a pole.
    total = settled(shape + t + 1)
    if not is_positive(total) and any(vanishes(total + step) for step in range(n)):
        return None
    return value_of(_BETA, values, (n, 0))


def half_beta(term: Term, u: Parameter) -> Expr | None:
    """∫ u^(s−1) · log^n u / (1 + u^k)^depth du up to 1, for a whole depth."""
    reading = read(term, u) if (u.low, u.high) == (0, 1) else None
    if reading is None or not reading.binomial or reading.rates or reading.log_orders[1]:
        return None
    (a, b, k), depth, n = reading.binomial, -reading.t, reading.log_orders[0]
    if (a, b) != (1, 1) or not is_positive(k) or not is_positive(reading.s):
        return None
    shape = settled(reading.s / k)
    # At other fractions, partial fractions give the plainer form.
    if depth not in range(1, _HIGHEST_ORDER) or (shape.is_number and not shape.is_Integer):
        return None
    s = Dummy("s", positive=True)
    value = (polygamma(0, (s + 1) / 2) - polygamma(0, s / 2)) / 2
    for step in range(1, depth):
        value = (S.Half**step + (step - s) * value) / step
    return value.diff((s, n)).xreplace({s: shape}) / k ** (n + 1)


def _whole_pole(shape: Expr, depth: int, n: int) -> Expr:
    """∫ v^(shape−1) · log^n v / (1 − v)^depth dv, term by term in the binomial series."""
    shifted = Dummy()
    count = Poly(Mul(*(shifted - shape + j for j in range(1, depth))) / factorial(depth - 1), shifted)
    parts = (
        weight * (-1) ** (power + 1) * polygamma(n - power, shape) / factorial(n - power)
        for (power,), weight in count.terms()
    )
    return factorial(n) * Add(*parts)
