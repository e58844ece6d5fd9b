"""Asymptotic rules for distribution functions, their inverses and hypergeometric functions."""

import sympy as sp
from sympy import Expr, Mul, S, exp, gamma, log, pi, sqrt

from symign.algebra.expansions.cases import OffDomainError
from symign.algebra.expansions.expander import varies
from symign.algebra.expansions.places import Place, pole_at, require_finite, require_fixed, side_of
from symign.algebra.expansions.remainders import hypergeometric
from symign.algebra.inspection import INFINITIES
from symign.runtime.errors import UnsupportedError

_TERMS = 4


def upper_gamma(at: Place, a: Expr, u: Expr) -> Expr | None:
    end = at.end(u)
    if at.end(a) is S.Infinity and at.eventual_sign(u) > 0:
        return _large_shape(at, a, u)
    if end is not S.Infinity and side_of(end) > 0:
        require_finite(at, a)
        return None
    if varies(a):
        return _moving_shape(at, a, u)
    if end is S.Infinity:
        return u ** (a - 1) * exp(-u) * hypergeometric([1 - a, 1], [], -1 / u)
    if side_of(end) < 0 or at.eventual_sign(u) < 0:
        raise UnsupportedError("no expansion is known for an incomplete gamma function below 0")
    if (m := pole_at(a)) is None:
        return gamma(a) - u**a / a * hypergeometric([a], [a + 1], -u)
    value = -sp.Ei(-u, evaluate=False)
    for j in range(1, m + 1):
        value = (u**-j * exp(-u) - value) / j
    return value


def _large_shape(at: Place, a: Expr, u: Expr) -> Expr:
    """Edgeworth's expansion within the bulk of the gamma distribution, and the leading term in its tails."""
    score, rest = (u - a) / sqrt(a), at.small((sp.uppergamma, a, u))
    if (end := at.end(score)) in INFINITIES:
        return (0 if end > 0 else gamma(a)) + u**a * exp(-u) / (u - a) * (1 + rest)
    skew = exp(-(score**2) / 2) * (score**2 - 1) / (3 * sqrt(2 * pi))
    return gamma(a) * (sp.erfc(score / sqrt(2)) / 2 + (skew + rest) / sqrt(a))


def _moving_shape(at: Place, a: Expr, u: Expr) -> Expr:
    """The first terms at 0 or at infinity, which hold uniformly while the shape stays bounded."""
    require_finite(at, a)
    rest = at.small((sp.uppergamma, a, u))
    if at.end(u) is S.Infinity:
        terms = sum(Mul(*((a - j - 1) / u for j in range(k))) for k in range(_TERMS + 1))
        return u ** (a - 1) * exp(-u) * (terms + rest / u**_TERMS)
    if at.eventual_sign(u) <= 0 or side_of(at.end(a), -1) <= 0:
        raise UnsupportedError("no expansion is known for an incomplete gamma function here")
    terms = sum((-u) ** k / (sp.factorial(k) * (a + k)) for k in range(_TERMS + 1))
    return gamma(a) - u**a * (terms + rest * u**_TERMS)


def incomplete_beta(at: Place, a: Expr, b: Expr, low: Expr, u: Expr) -> Expr | None:
    require_fixed(a, b)
    if side_of(a) <= 0 or side_of(b) <= 0:
        raise UnsupportedError("no expansion is known for an incomplete beta function of these orders")
    if low != 0:
        return (sp.beta(a, b) if u == 1 else sp.betainc(a, b, 0, u)) - sp.betainc(a, b, 0, low)
    if at.eventual_sign(u) < 0 or at.eventual_sign(1 - u) < 0:
        raise UnsupportedError("no expansion is known for an incomplete beta function outside [0, 1]")
    if side_of(at.end(u)) == 0:
        return _beta_series(a, b, u)
    return None if side_of(at.end(u), 1) else sp.beta(a, b) - _beta_series(b, a, 1 - u)


def _beta_series(a: Expr, b: Expr, u: Expr) -> Expr:
    return u**a / a * hypergeometric([a, 1 - b], [a + 1], u)


def inverse_erf(at: Place, u: Expr) -> Expr | None:
    for edge in (1, -1):
        if at.eventual_sign(1 - edge * u) <= 0:
            raise OffDomainError("erfinv is not real outside (-1, 1)")
        if side_of(at.end(u), edge) == 0:
            depth = -log(1 - edge * u)
            return edge * sqrt(depth - log(pi * depth) / 2 + at.small((sp.erfinv, u)))
    return None


def hyper(at: Place, upper: sp.Tuple, lower: sp.Tuple, z: Expr) -> Expr | None:
    end, orders = at.end(z), (len(upper), len(lower))
    surplus = len(upper) - len(lower)
    if end not in INFINITIES and (surplus <= 0 or (surplus == 1 and side_of(end, 1) < 0)):
        return None
    near_one = 1 + at.small((sp.hyper, upper, lower, z))
    if orders == (1, 1):
        (a,), (b,) = upper, lower
        if end > 0 and pole_at(a) is None:
            return gamma(b) / gamma(a) * exp(z) * z ** (a - b) * near_one
        if end < 0 and pole_at(b - a) is None:
            return gamma(b) / gamma(b - a) * (-z) ** -a * near_one
    if orders == (2, 1) and side_of(end, 1) == 0 and at.eventual_sign(1 - z) > 0:
        (a, b), (c,) = upper, lower
        excess = c - a - b
        if side_of(excess) > 0 and pole_at(c - a) is None and pole_at(c - b) is None:
            return gamma(c) * gamma(excess) / (gamma(c - a) * gamma(c - b)) * near_one
        if side_of(excess) <= 0 and pole_at(a) is None and pole_at(b) is None:
            growth = gamma(-excess) * (1 - z) ** excess if side_of(excess) else -log(1 - z)
            return gamma(c) / (gamma(a) * gamma(b)) * growth * near_one
    raise UnsupportedError("no expansion is known for this hypergeometric function here")
