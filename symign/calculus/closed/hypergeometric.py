"""The table of hypergeometric series that have a closed form."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import (
    Add,
    Expr,
    Mul,
    RisingFactorial,
    S,
    atan,
    atanh,
    besseli,
    besselj,
    cos,
    cosh,
    erf,
    exp,
    gamma,
    log,
    lowergamma,
    pi,
    sin,
    sinh,
    sqrt,
)

from symign.algebra.building import multiplied, negative, power, subtracted
from symign.algebra.products import product, settled
from symign.algebra.signs import is_negative, is_nonnegative, is_nonzero, is_positive, refine
from symign.calculus.closed.cases import NoForm, positive, vanishes
from symign.calculus.closed.constants import gamma_of
from symign.calculus.closed.kernels import Divergent

HALF = S.Half


class Series(NamedTuple):
    """Σ_j Π (upper)_j / Π (lower)_j · z^j / j!, which `ends` if some upper parameter is a whole −n."""

    upper: list[Expr]
    lower: list[Expr]
    z: Expr
    ends: bool


class Row(NamedTuple):
    """A series with these parameters, where None stands for any, sums to value(*the free ones, z)."""

    upper: tuple[Expr | None, ...]
    lower: tuple[Expr | None, ...]
    value: Callable[..., Expr | None]


def _by_sign(z: Expr, above: Callable[[Expr], Expr], below: Callable[[Expr], Expr]) -> Expr:
    """A function of √|z|."""
    if vanishes(z):
        return S.One
    return above(refine(product(sqrt(z)))) if positive(z) else below(refine(product(sqrt(-z))))


def _binomial_series(a: Expr, z: Expr) -> Expr:
    """(1 − z)^−a over a common denominator, which then cancels against the first term."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(z)]
    below = multiplied(
        *(power(base, negative(n)) for base, n in powers if is_negative(n) and is_positive(base))
    )
    above = subtracted(below, product(z, below))
    if all(n.is_Integer for _, n in powers):
        above = settled(above)
    return product(power(above, negative(a)), power(below, a))


def _bessel(b: Expr, z: Expr) -> Expr:
    return _by_sign(
        z,
        lambda r: gamma_of(b) * r ** (1 - b) * besseli(b - 1, 2 * r),
        lambda r: gamma_of(b) * r ** (1 - b) * besselj(b - 1, 2 * r),
    )


def _incomplete_gamma(b: Expr, z: Expr) -> Expr | None:
    if not is_positive(b - 1) or not (is_positive(z) or (b.is_Integer and is_nonzero(z))):
        return None
    return (b - 1) * exp(z) * z ** (1 - b) * lowergamma(b - 1, z)


def _error_function(z: Expr) -> Expr | None:
    if not is_nonnegative(z):
        return None
    return _by_sign(z, lambda r: sqrt(pi) * exp(z) * erf(r) / (2 * r), lambda r: S.NaN)


ROWS = (
    Row((), (), exp),
    Row((None,), (), _binomial_series),
    Row((), (HALF,), lambda z: _by_sign(z, lambda r: cosh(2 * r), lambda r: cos(2 * r))),
    Row(
        (),
        (3 * HALF,),
        lambda z: _by_sign(z, lambda r: sinh(2 * r) / (2 * r), lambda r: sin(2 * r) / (2 * r)),
    ),
    Row((), (None,), _bessel),
    Row((S.One,), (3 * HALF,), _error_function),
    Row((S.One,), (None,), _incomplete_gamma),
    Row((S.One, S.One), (S(2),), lambda z: S.One if vanishes(z) else -log(settled(1 - z)) / z),
    Row((HALF, S.One), (3 * HALF,), lambda z: _by_sign(z, lambda r: atanh(r) / r, lambda r: atan(r) / r)),
    Row((HALF, S.One), (S(2),), lambda z: 2 / (1 + sqrt(1 - z))),
)


def _free_parameters(pattern: tuple[Expr | None, ...], given: list[Expr]) -> list[Expr] | None:
    free = list(given)
    for fixed in pattern:
        if fixed is not None:
            if fixed not in free:
                return None
            free.remove(fixed)
    return free if len(pattern) == len(given) else None


def _gauss(series: Series) -> Expr:
    """Gauss's sum at z = 1, which is Vandermonde's where the series ends."""
    (a, b), (c,) = series.upper, series.lower
    if not series.ends:
        if not all(map(is_positive, (a, b, c))):
            raise NoForm
        if not positive(settled(c - a - b)):
            raise Divergent
        return gamma_of(c) * gamma_of(c - a - b) / (gamma(settled(c - a)) * gamma(settled(c - b)))
    return _rising(settled(c - b), -a) / _rising(c, -a)


def _rising(start: Expr, count: Expr) -> Expr:
    if count.is_Integer:
        return RisingFactorial(start, count)
    if is_positive(start):
        return gamma_of(start + count) / gamma_of(start)
    if is_positive(settled(1 - start - count)):
        return S.NegativeOne**count * gamma_of(1 - start) / gamma_of(1 - start - count)
    raise NoForm


def _value(series: Series) -> Expr:
    upper, lower, z, ends = series
    if len(upper) == 2 and len(lower) == 1 and z == 1:
        return _gauss(series)
    if ends and upper[1:] == [1] and lower == [2]:
        return S.One if vanishes(z) else (1 - _binomial_series(upper[0] - 1, z)) / ((1 - upper[0]) * z)
    if ends and (len(upper), len(lower)) != (1, 0):
        raise NoForm
    if ends and vanishes(settled(1 - z)):
        if not is_positive(-upper[0]):
            raise NoForm
        return S.Zero
    for row in ROWS:
        above, below = _free_parameters(row.upper, upper), _free_parameters(row.lower, lower)
        if above is None or below is None:
            continue
        if len(upper) > len(lower) and not ends:
            _require_convergence(series)
        if (value := row.value(*above, *below, z)) is not None:
            return value
    raise NoForm


def _require_convergence(series: Series) -> None:
    z, excess = series.z, Add(*series.lower) - Add(*series.upper)
    if z == -1 and is_positive(excess + 1):
        return
    if not positive(settled(1 - z)):
        if all(map(is_positive, series.upper + series.lower)) and is_nonnegative(-excess):
            raise Divergent
        raise NoForm
    if not positive(settled(1 + z)):
        raise NoForm


def cancelled(upper: list[Expr], lower: list[Expr], z: Expr, ends: bool) -> Series:
    upper, kept = [settled(a) for a in upper], []
    for b in map(settled, lower):
        # The parameter that ends the series comes first, and has to stay.
        if b in upper[ends:]:
            del upper[upper.index(b, ends)]
        else:
            kept.append(b)
    return Series(upper, kept, z, ends)


def falling_moment(series: Series, order: int) -> Expr:
    """The sum with each term weighted by j(j−1)…(j−order+1)."""
    upper, lower, z, ends = series
    factor = Mul(*(Mul(*(a + i for a in upper)) / Mul(*(b + i for b in lower)) for i in range(order)))
    if factor == 0:
        return factor
    shifted = cancelled([a + order for a in upper], [b + order for b in lower], z, ends)
    return product(factor, z**order, _value(shifted))
