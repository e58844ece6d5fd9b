"""Identities that take one special function to simpler ones, whatever else is in the expression."""

from collections.abc import Callable
from math import factorial

import sympy as sp
from sympy import Add, Expr, Mul, S, cos, exp, gamma, log, pi, sin, sqrt

from symign.algebra.building import added, applied
from symign.algebra.definitions import RATIOS
from symign.algebra.fields.powers import Forms
from symign.algebra.inspection import is_integer, order_key
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive

MAX_SHIFT = 24


def offset(argument: Expr, forms: Forms) -> tuple[Expr, int]:
    """`argument` as z + k, where the integer k leaves z with a constant term in [0, 1)."""
    whole = sum(multiple.p // multiple.q for multiple, unit in forms.terms(argument) if unit is S.One)
    return forms.normal(argument - whole) if whole else argument, whole


def _steps(z: Expr, k: int) -> tuple[list[Expr], int]:
    """The points from z up to z + k, or from z + k up to z, without the last; and the direction."""
    return [z + j for j in range(min(k, 0), max(k, 0))], 1 if k > 0 else -1


def shifted_gamma(z: Expr, k: int) -> Expr:
    """Γ(z + k) from Γ(z)."""
    points, direction = _steps(z, k)
    return gamma(z) * Mul(*points) ** direction


def shifted_polygamma(order: Expr, z: Expr, k: int) -> Expr:
    points, direction = _steps(z, k)
    weight = direction * (-1) ** order * factorial(order)
    return sp.polygamma(order, z) + weight * Add(*(point ** (-order - 1) for point in points))


def _gamma(forms: Forms, z: Expr) -> Expr | None:
    k = _shift(z, forms)
    return shifted_gamma(z - k, k) if k else None


def _polygamma(forms: Forms, order: Expr, z: Expr) -> Expr | None:
    k = _shift(z, forms) if order.is_Integer and 0 <= order <= MAX_SHIFT else 0
    return shifted_polygamma(order, z - k, k) if k else None


def _shift(z: Expr, forms: Forms) -> int:
    """How far a positive z lies from the representative of z + ℤ: the first positive one from [0, 1) up."""
    if not is_positive(z):
        return 0
    start, whole = offset(z, forms)
    least = next((k for k in range(whole) if k > MAX_SHIFT or is_positive(start + k)), max(whole, 0))
    return whole - least if least <= MAX_SHIFT and abs(whole - least) <= MAX_SHIFT else 0


def _falling(x: Expr, k: Expr) -> Expr | None:
    if k.is_Integer and 0 <= k <= MAX_SHIFT:
        return Mul(*(x - j for j in range(k)))
    return gamma(x + 1) / gamma(x - k + 1) if is_positive(x + 1) else None


def _binomial(forms: Forms, n: Expr, k: Expr) -> Expr | None:
    # At a negative integer n, the binomial is not the symmetric function that the gammas give.
    falling = _falling(n, k)
    return None if falling is None else falling / gamma(k + 1)


def _rising(forms: Forms, x: Expr, k: Expr) -> Expr | None:
    return gamma(x + k) / gamma(x) if is_positive(x) and not k.is_Integer else _falling(x + k - 1, k)


def _double_factorial(forms: Forms, n: Expr) -> Expr | None:
    if is_positive(n + 2) and is_integer(n / 2):
        return 2 ** (n / 2) * gamma(n / 2 + 1)
    if is_positive(n + 2) and is_integer((n + 1) / 2):
        return 2 ** ((n + 1) / 2) * gamma(n / 2 + 1) / sqrt(pi)
    return None


def bessel_step(kind: type, order: Expr, x: Expr, step: int) -> Expr:
    """The function of `order` from the two that lie `step` = ±1 and twice that away."""
    near, far = kind(order + step, x), kind(order + 2 * step, x)
    middle = 2 * (order + step) / x * near
    if kind in (sp.besselj, sp.bessely):
        return middle - far
    return far + (step if kind is sp.besseli else -step) * middle


_HALF_ORDERS: dict[type, Callable[[Expr], tuple[Expr, Expr]]] = {
    sp.besseli: lambda x: (sp.cosh(x), sp.sinh(x)),
    sp.besselj: lambda x: (cos(x), sin(x)),
    sp.bessely: lambda x: (sin(x), -cos(x)),
    sp.besselk: lambda x: (pi * exp(-x) / 2,) * 2,
}


def _bessel(kind: type) -> Callable[..., Expr | None]:
    def rule(forms: Forms, order: Expr, x: Expr) -> Expr | None:
        if order.is_Rational and order.q == 2 and abs(order) <= MAX_SHIFT and is_positive(x):
            if abs(order) == S.Half:
                return sqrt(2 / (pi * x)) * _HALF_ORDERS[kind](x)[order.p > 0]
            return bessel_step(kind, order, x, -1 if order > 0 else 1)
        if kind is sp.besselk and not order.is_Rational:
            leading = max(forms.terms(order), key=lambda term: order_key(term[1]))
            return kind(-order, x) if leading[0] < 0 else None
        return None

    return rule


def _only_if(condition: Callable[..., bool], value: Callable[..., Expr]) -> Callable[..., Expr | None]:
    return lambda forms, *arguments: value(*arguments) if condition(*arguments) else None


def _always(value: Callable[..., Expr]) -> Callable[..., Expr | None]:
    return lambda forms, *arguments: value(*arguments)


RULES: dict[type, Callable[..., Expr | None]] = {
    sp.gamma: _gamma,
    sp.polygamma: _polygamma,
    sp.factorial: _always(lambda n: applied(gamma, added(n, S.One))),
    sp.factorial2: _double_factorial,
    sp.binomial: _binomial,
    sp.RisingFactorial: _rising,
    sp.FallingFactorial: _always(_falling),
    sp.beta: _only_if(
        lambda a, b: is_positive(a) and is_positive(b), lambda a, b: gamma(a) * gamma(b) / gamma(a + b)
    ),
    sp.loggamma: _only_if(is_positive, lambda z: applied(log, applied(gamma, z))),
    sp.harmonic: _only_if(
        lambda n, order=1: order == 1 and is_positive(n + 1),
        lambda n, order=1: sp.polygamma(0, n + 1) + S.EulerGamma,
    ),
    sp.erfc: _always(lambda x: 1 - sp.erf(x)),
    sp.uppergamma: _only_if(lambda a, x: is_positive(a), lambda a, x: gamma(a) - sp.lowergamma(a, x)),
    **{kind: _bessel(kind) for kind in _HALF_ORDERS},
    **{kind: _always(ratio) for kind, ratio in RATIOS.items()},
    sp.acos: _always(lambda x: pi / 2 - sp.asin(x)),
    sp.acot: _only_if(is_nonzero, lambda x: sp.atan(1 / x)),
    sp.sinh: _always(lambda x: (applied(exp, x) - applied(exp, -x)) / 2),
    sp.cosh: _always(lambda x: (applied(exp, x) + applied(exp, -x)) / 2),
    sp.tanh: _always(lambda x: sp.sinh(x) / sp.cosh(x)),
    sp.coth: _always(lambda x: sp.cosh(x) / sp.sinh(x)),
    sp.asinh: _always(lambda x: log(x + sqrt(x**2 + 1))),
    sp.acosh: _only_if(lambda x: is_nonnegative(x - 1), lambda x: log(x + sqrt(x**2 - 1))),
    sp.atanh: _only_if(lambda x: is_nonnegative(1 - x**2), lambda x: (log(1 + x) - log(1 - x)) / 2),
}
