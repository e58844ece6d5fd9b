"""Functions that are another name for a formula, and so need no asymptotics of their own."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, gamma, log, pi, sqrt

from symign.algebra.definitions import SYNONYMS

_GOLDEN = (1 + sqrt(5)) / 2
_MAX_FACTORS = 200


def _double_factorial(n: Expr) -> Expr:
    return 2 ** (n / 2) * gamma(n / 2 + 1) * (2 / pi) ** ((1 - sp.cos(pi * n)) / 4)


DEFINITIONS: dict[type, Callable[..., Expr]] = {
    **SYNONYMS,
    sp.sinc: lambda u: sp.sin(u) / u,
    sp.acos: lambda u: pi / 2 - sp.asin(u),
    sp.acot: lambda u: sp.atan(1 / u),
    sp.acosh: lambda u: log(u + sqrt(u**2 - 1)),
    sp.atanh: lambda u: (log(1 + u) - log(1 - u)) / 2,
    sp.acoth: lambda u: log((u + 1) / (u - 1)) / 2,
    sp.factorial: lambda u: gamma(u + 1),
    sp.binomial: lambda n, k: _falling(n, k) / gamma(k + 1),
    sp.ff: lambda n, k: _falling(n, k),
    sp.rf: lambda n, k: _falling(n + k - 1, k),
    sp.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    sp.factorial2: _double_factorial,
    sp.dirichlet_eta: lambda s: (1 - 2 ** (1 - s)) * sp.zeta(s),
    sp.catalan: lambda n: gamma(2 * n + 1) / (gamma(n + 1) * gamma(n + 2)),
    sp.fibonacci: lambda n: (_GOLDEN**n - sp.cos(pi * n) * _GOLDEN**-n) / sqrt(5),
    sp.lowergamma: lambda a, u: gamma(a) - sp.uppergamma(a, u, evaluate=False),
    sp.expint: lambda n, u: u ** (n - 1) * sp.uppergamma(1 - n, u, evaluate=False),
    sp.erfcinv: lambda u: sp.erfinv(1 - u, evaluate=False),
    sp.Shi: lambda u: (sp.Ei(u) - sp.Ei(-u)) / 2,
    sp.li: lambda u: sp.Ei(log(u)),
}


def _falling(n: Expr, k: Expr) -> Expr:
    if k.is_Integer and 0 <= k <= _MAX_FACTORS:
        return sp.Mul(*(n - j for j in range(k)))
    if n.is_negative and k.is_integer:
        return (-1) ** k * gamma(k - n) / gamma(-n)
    return gamma(n + 1) / gamma(n - k + 1)
