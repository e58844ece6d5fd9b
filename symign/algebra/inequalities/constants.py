"""Enclosures of real constants, such as π − log 20, from which their signs can be read."""

from collections.abc import Callable
from functools import lru_cache
from math import prod

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Basic, Expr, Rational, S

from symign.algebra.inequalities.sign_sets import ANY, NEGATIVE, POSITIVE, REAL

_PRECISIONS = (64, 512)
# Special functions can take very long beyond this.
_MAX_ARGUMENT = 10**4


def _polygamma(order: arb, x: arb) -> arb:
    if order == 0:
        return x.digamma()
    if not (order.is_integer() and order > 0 and x > 0):
        return arb.nan()
    return (-1) ** int(order.unique_fmpz() + 1) * (order + 1).gamma() * (order + 1).zeta(x)


_CONSTANTS = {S.Pi: arb.pi, S.Exp1: arb.const_e, S.EulerGamma: arb.const_euler, S.Catalan: arb.const_catalan}
_SAME_NAME = "exp log sin cos tan cot sinh cosh tanh asin acos atan asinh acosh atanh erf erfc gamma zeta"
_FUNCTIONS: dict[tuple[type, int], Callable[..., arb]] = {
    **{(getattr(sympy, name), 1): getattr(arb, name) for name in _SAME_NAME.split()},
    (sympy.Abs, 1): abs,
    (sympy.loggamma, 1): lambda x: x.gamma().log() if x > 0 else arb.nan(),
    (sympy.besseli, 2): lambda order, x: x.bessel_i(order),
    (sympy.besselk, 2): lambda order, x: x.bessel_k(order),
    (sympy.besselj, 2): lambda order, x: x.bessel_j(order),
    (sympy.polygamma, 2): _polygamma,
    (sympy.zeta, 2): arb.zeta,
    (sympy.stieltjes, 1): lambda n: (
        acb.stieltjes(n.unique_fmpz()).real if n.is_integer() and 0 <= n < 100 else arb.nan()
    ),
    (sympy.polylog, 2): lambda s, z: acb(z).polylog(s).real if z < 1 else arb.nan(),
    (sympy.Ei, 1): arb.ei,
    (sympy.Si, 1): arb.si,
    (sympy.erfi, 1): arb.erfi,
    (sympy.LambertW, 1): arb.lambertw,
    (sympy.Ci, 1): lambda x: x.ci() if x > 0 else arb.nan(),
    (sympy.expint, 2): lambda order, x: x.expint(order) if x > 0 else arb.nan(),
    (sympy.uppergamma, 2): lambda a, x: x.gamma_upper(a) if x > 0 else arb.nan(),
    (sympy.lowergamma, 2): lambda a, x: x.gamma_lower(a) if x > 0 else arb.nan(),
    (sympy.elliptic_k, 1): lambda m: acb(m).elliptic_k().real if m < 1 else arb.nan(),
    (sympy.elliptic_e, 1): lambda m: acb(m).elliptic_e().real if m < 1 else arb.nan(),
}


def combined(node: Basic, parts: list[arb]) -> arb:
    """A sum, a product, a power or a known function, from the balls of its arguments."""
    if node.is_Add or node.is_Mul:
        return sum(parts) if node.is_Add else prod(parts)
    return parts[0] ** parts[1] if node.is_Pow else _FUNCTIONS[node.func, len(parts)](*parts)


def _ball(constant: Expr) -> arb:
    """Not finite if the constant is not real, or not of a known kind."""
    if constant.is_Rational:
        return arb(fmpq(constant.p, constant.q))
    if constant in _CONSTANTS:
        return _CONSTANTS[constant]()
    is_quick = constant.func in (sympy.Add, sympy.Mul, sympy.Pow, sympy.log, sympy.exp)
    if not (is_quick or (constant.func, len(constant.args)) in _FUNCTIONS):
        return arb.nan()
    parts = list(map(_ball, constant.args))
    is_tame = all(part.is_finite() and (is_quick or abs(part) < _MAX_ARGUMENT) for part in parts)
    return combined(constant, parts) if is_tame else arb.nan()


@lru_cache(maxsize=4096)
def enclosed_sign(constant: Expr) -> int:
    for precision in _PRECISIONS:
        with ctx.workprec(precision):
            ball = _ball(constant)
        if not ball.is_finite():
            return ANY
        if ball > 0 or ball < 0:
            return POSITIVE if ball > 0 else NEGATIVE
    return REAL


@lru_cache(maxsize=4096)
def rational_bounds(constant: Expr) -> tuple[Rational, Rational] | None:
    """Fractions strictly below and above a constant of moderate size."""
    scale = 1 << 40
    with ctx.workprec(128):
        ball = _ball(constant) * scale
        if not abs(ball) < scale**2:
            return None
        low, high = ball.lower().floor().unique_fmpz(), ball.upper().ceil().unique_fmpz()
    return Rational(int(low) - 1, scale), Rational(int(high) + 1, scale)
