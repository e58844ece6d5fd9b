"""How each special function behaves: where it is smooth, and how to rewrite it where it is not.

A rule gets the place and the function's arguments. It returns an equal expression that is closer to exp-log
form, or None if the function is smooth where its arguments tend.
"""

from collections.abc import Callable

import sympy as sp
from sympy import EulerGamma, Expr, S, exp, gamma, log, pi, sqrt

from symign.algebra.expansions.cases import OffDomainError
from symign.algebra.expansions.distributions import incomplete_beta, inverse_erf, upper_gamma
from symign.algebra.expansions.expander import varies
from symign.algebra.expansions.places import MAX_SHIFT, Place, pole_at, require_finite, require_fixed, side_of
from symign.algebra.expansions.remainders import (
    BesselLogSeries,
    HurwitzSeries,
    StieltjesSeries,
    StirlingSeries,
    hypergeometric,
)
from symign.algebra.inspection import INFINITIES
from symign.runtime.errors import UnsupportedError

_HALF = S.Half


def _at_infinity(form: Callable[[Expr, int], Expr]) -> Callable[[Place, Expr], Expr | None]:
    """The rule of a function that is smooth on the whole line; `form` gets the argument and its sign."""
    return lambda at, u: form(u, side_of(at.end(u))) if at.end(u) in INFINITIES else None


def _gamma(at: Place, u: Expr) -> Expr | None:
    end = at.end(u)
    if end in INFINITIES:
        return exp(_stirling(u)) if end > 0 else _reflected(u)
    if end.is_integer and not end.is_number and side_of(end) < 0:
        return _reflected(u)
    m = pole_at(end)
    return None if m is None else gamma(u + m + 1) / sp.Mul(*(u + j for j in range(m + 1)))


def _reflected(u: Expr) -> Expr:
    return pi / sp.sin(pi * u) / gamma(1 - u)


def _stirling(u: Expr) -> Expr:
    return (u - _HALF) * log(u) - u + log(2 * pi) / 2 + StirlingSeries(1 / u, 0)


def _loggamma(at: Place, u: Expr) -> Expr | None:
    end = at.end(u)
    if end is S.Infinity:
        return _stirling(u)
    if side_of(end) < 0:
        raise UnsupportedError("no expansion is known for loggamma at a negative argument")
    return None if side_of(end) else sp.loggamma(u + 1) - log(u)


def _hurwitz(s: Expr, u: Expr) -> Expr:
    return u ** (1 - s) * (1 / (s - 1) + HurwitzSeries(1 / u, 0, s))


def _polygamma(at: Place, order: Expr, u: Expr) -> Expr | None:
    end = at.end(u)
    if not (order.is_Integer and order >= 0) or end is S.NegativeInfinity:
        raise UnsupportedError(f"no expansion is known for polygamma of order {order} here")
    factor = (-1) ** (order + 1) * sp.factorial(order)
    if end is S.Infinity:
        return factor * _hurwitz(order + 1, u) if order else log(u) - HurwitzSeries(1 / u, 0, 1)
    if (m := pole_at(end)) is None:
        return None
    return sp.polygamma(order, u + m + 1) + factor * sum((u + j) ** (-order - 1) for j in range(m + 1))


def _harmonic(at: Place, u: Expr, order: Expr = S.One) -> Expr:
    require_fixed(order)
    if side_of(order, 1) == 0:
        return sp.polygamma(0, u + 1) + EulerGamma
    return sp.zeta(order) - sp.zeta(order, u + 1, evaluate=False)


def _zeta(at: Place, s: Expr, u: Expr = S.One) -> Expr | None:
    end = at.end(s)
    if u != 1:
        if at.end(u) is S.Infinity and not varies(s) and side_of(s, 1):
            return _hurwitz(s, u)
        if side_of(at.end(u)) <= 0:
            raise UnsupportedError("no expansion is known for the Hurwitz zeta function here")
        if side_of(end, 1) == 0:
            require_finite(at, u)
            return 1 / (s - 1) - sp.polygamma(0, u) + at.small((sp.zeta, s, u))
    elif end is S.Infinity:
        return 1 + sum(k**-s for k in range(2, 6)) + 6**-s * (1 + at.small((sp.zeta, s)))
    elif side_of(end, 1) == 0:
        return 1 / (s - 1) + StieltjesSeries(s - 1, 0)
    require_finite(at, s, u)
    return None


def _erfc(u: Expr, sign: int) -> Expr:
    return 1 - sign + exp(-(u**2)) / (u * sqrt(pi)) * hypergeometric([_HALF, 1], [], -1 / u**2)


def _ei(at: Place, u: Expr) -> Expr | None:
    end = at.end(u)
    if end in INFINITIES:
        return exp(u) / u * hypergeometric([1, 1], [], 1 / u)
    if side_of(end):
        return None
    return EulerGamma + log(at.eventual_sign(u) * u) + u * hypergeometric([1, 1], [2, 2], u)


def _trigonometric_tails(u: Expr) -> tuple[Expr, Expr]:
    """π/2 - Si(u) and Ci(u), for large u."""
    f = hypergeometric([_HALF, 1, 1], [], -4 / u**2) / u
    g = hypergeometric([3 * _HALF, 1, 1], [], -4 / u**2) / u**2
    return f * sp.cos(u) + g * sp.sin(u), f * sp.sin(u) - g * sp.cos(u)


def _si(at: Place, u: Expr) -> Expr | None:
    end = at.end(u)
    if end in INFINITIES:
        return side_of(end) * pi / 2 - _trigonometric_tails(u)[0]
    return None if side_of(end) else u * hypergeometric([_HALF], [3 * _HALF, 3 * _HALF], -(u**2) / 4)


def _ci(at: Place, u: Expr) -> Expr | None:
    if at.eventual_sign(u) <= 0:
        raise OffDomainError("Ci is not real below 0")
    if at.end(u) is S.Infinity:
        return _trigonometric_tails(u)[1]
    if side_of(at.end(u)):
        return None
    return EulerGamma + log(u) - u**2 / 4 * hypergeometric([1, 1], [2, 2, 3 * _HALF], -(u**2) / 4)


def _bessel(function: type, at_zero: Callable[..., Expr], at_infinity: Callable[..., Expr]) -> Callable:
    def rule(at: Place, order: Expr, u: Expr) -> Expr | None:
        end = at.end(u)
        if end not in INFINITIES and at.end(order) is S.Infinity and at.eventual_sign(u) > 0:
            first = (u / 2) ** order / gamma(order + 1)
            first = 1 / (2 * order * first) if function is sp.besselk else first
            return first * (1 + at.small((function, order, u)))
        if end is not S.Infinity and side_of(end) > 0:
            require_finite(at, order)
            return None
        require_fixed(order)
        if end is S.Infinity:
            return at_infinity(at, order, u)
        if side_of(end) == 0:
            return at_zero(at, order, u)
        if function is sp.besselk or not order.is_integer:
            raise OffDomainError("this Bessel function is not real below 0")
        return (-1) ** order * function(order, -u) if end in INFINITIES else None

    return rule


def _bessel_series(order: Expr, u: Expr, sign: int) -> Expr:
    if pole_at(order + 1) is not None:
        return sign**order * _bessel_series(-order, u, sign)
    return (u / 2) ** order / gamma(order + 1) * hypergeometric([], [order + 1], sign * u**2 / 4)


def _hankel(order: Expr, u: Expr) -> Expr:
    return hypergeometric([_HALF + order, _HALF - order], [], 1 / (2 * u))


def _besselk_at_zero(at: Place, order: Expr, u: Expr) -> Expr:
    order = side_of(order) * order
    if not order.is_Rational or order > MAX_SHIFT:
        return gamma(order) / 2 * (2 / u) ** order * (1 + at.small((sp.besselk, order, u)))
    if not order.is_Integer:
        return pi / 2 * (_bessel_series(-order, u, 1) - _bessel_series(order, u, 1)) / sp.sin(pi * order)
    i0, i1 = _bessel_series(S.Zero, u, 1), _bessel_series(S.One, u, 1)
    current = BesselLogSeries(u**2 / 4, 0) - (log(u / 2) + EulerGamma) * i0
    following = (1 / u - i1 * current) / i0
    for n in range(1, order + 1):
        current, following = following, current + 2 * n / u * following
    return current


def _besselj_at_infinity(at: Place, order: Expr, u: Expr) -> Expr:
    rest = at.bounded((sp.besselj, order, u)) / u ** sp.Rational(9, 10)
    return sqrt(2 / (pi * u)) * (sp.cos(u - pi * order / 2 - pi / 4) + rest)


def _asin(at: Place, u: Expr) -> Expr | None:
    for edge in (1, -1):
        side = edge * side_of(at.end(u), edge)
        if side > 0:
            raise OffDomainError("asin and acos are not real outside [-1, 1]")
        if side == 0:
            return edge * (pi / 2 - 2 * sp.asin(sqrt((1 - edge * u) / 2)))
    return None


def _atan2(at: Place, y: Expr, x: Expr) -> Expr:
    side = at.eventual_sign(x)
    if side == 0:
        return at.eventual_sign(y) * pi / 2
    return sp.atan(y / x) + (0 if side > 0 else pi if at.eventual_sign(y) >= 0 else -pi)


def _lambert(at: Place, u: Expr, branch: Expr = S.Zero) -> Expr | None:
    end = at.end(u)
    if branch != 0 or side_of(end, -exp(-1)) <= 0:
        raise UnsupportedError("no expansion is known for LambertW here")
    if end is S.Infinity:
        return log(u) - log(log(u)) + log(log(u)) / log(u) * (1 + at.small((sp.LambertW, u)))
    return None if side_of(end) else u * exp(-u * exp(-u * exp(-u))) + at.bounded((sp.LambertW, u)) * u**4


def _elliptic_k(at: Place, m: Expr) -> Expr | None:
    require_finite(at, m)
    if side_of(at.end(m), 1) >= 0:
        return log(4 / sqrt(1 - m)) + at.bounded((sp.elliptic_k, m)) * (1 - m) ** sp.Rational(9, 10)
    return None if side_of(at.end(m)) else pi / 2 * hypergeometric([_HALF, _HALF], [1], m)


def _elliptic_e(at: Place, m: Expr, *incomplete: Expr) -> Expr | None:
    if incomplete:
        raise UnsupportedError("no expansion is known for an incomplete elliptic integral")
    require_finite(at, m)
    if side_of(at.end(m), 1) >= 0:
        return 1 + at.bounded((sp.elliptic_e, m)) * (1 - m) ** sp.Rational(9, 10)
    return None if side_of(at.end(m)) else pi / 2 * hypergeometric([-_HALF, _HALF], [1], m)


def _polylog(at: Place, s: Expr, z: Expr) -> Expr | None:
    require_fixed(s)
    require_finite(at, z)
    if side_of(at.end(z)) == 0:
        return sum(z**k / k**s for k in range(1, 8)) + at.bounded((sp.polylog, s, z)) * z**7
    if side_of(at.end(z), 1) < 0:
        return None
    if side_of(at.end(z), 1) > 0 or at.eventual_sign(1 - z) < 0:
        raise OffDomainError("polylog is not real above 1")
    if side_of(s, 1) == 0:
        return -log(1 - z)
    rest = at.small((sp.polylog, s, z))
    return sp.zeta(s) + rest if side_of(s, 1) > 0 else gamma(1 - s) * (1 - z) ** (s - 1) * (1 + rest)


RULES: dict[type, Callable[..., Expr | None]] = {
    sp.sinh: _at_infinity(lambda u, _: (exp(u) - exp(-u)) / 2),
    sp.cosh: _at_infinity(lambda u, _: (exp(u) + exp(-u)) / 2),
    sp.tanh: _at_infinity(lambda u, _: (exp(2 * u) - 1) / (exp(2 * u) + 1)),
    sp.asinh: _at_infinity(lambda u, sign: sign * log(sign * u + sqrt(u**2 + 1))),
    sp.atan: _at_infinity(lambda u, sign: sign * pi / 2 - sp.atan(1 / u)),
    sp.erfc: _at_infinity(_erfc),
    sp.erf: _at_infinity(lambda u, sign: 1 - _erfc(u, sign)),
    sp.erfi: _at_infinity(lambda u, _: exp(u**2) / (u * sqrt(pi)) * hypergeometric([_HALF, 1], [], u**-2)),
    sp.asin: _asin,
    sp.atan2: _atan2,
    gamma: _gamma,
    sp.loggamma: _loggamma,
    sp.polygamma: _polygamma,
    sp.harmonic: _harmonic,
    sp.zeta: _zeta,
    sp.uppergamma: upper_gamma,
    sp.betainc: incomplete_beta,
    sp.erfinv: inverse_erf,
    sp.Ei: _ei,
    sp.Si: _si,
    sp.Ci: _ci,
    sp.besseli: _bessel(
        sp.besseli,
        lambda _, order, u: _bessel_series(order, u, 1),
        lambda _, order, u: exp(u) / sqrt(2 * pi * u) * _hankel(order, u),
    ),
    sp.besselk: _bessel(
        sp.besselk, _besselk_at_zero, lambda _, order, u: exp(-u) * sqrt(pi / (2 * u)) * _hankel(order, -u)
    ),
    sp.besselj: _bessel(sp.besselj, lambda _, order, u: _bessel_series(order, u, -1), _besselj_at_infinity),
    sp.LambertW: _lambert,
    sp.elliptic_k: _elliptic_k,
    sp.elliptic_e: _elliptic_e,
    sp.polylog: _polylog,
}
