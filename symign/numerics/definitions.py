"""Functions that are computed through others."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Expr, Piecewise, gamma, pi

from symign.algebra.definitions import SYNONYMS

_GOLDEN = sp.GoldenRatio


def _double_factorial(n: Expr) -> Expr:
    return 2 ** (n / 2) * gamma(n / 2 + 1) * (2 / pi) ** ((1 - (-1) ** n) / 4)


def _harmonic(n: Expr, order: Expr) -> Expr:
    first = sp.digamma(n + 1) + sp.EulerGamma
    return first if order == 1 else sp.zeta(order) - sp.zeta(order, n + 1)


DEFINITIONS: dict[tuple[Any, int], Callable[..., Expr]] = {
    **{(kind, formula.__code__.co_argcount): formula for kind, formula in SYNONYMS.items()},
    (sp.acot, 1): lambda x: Piecewise((pi / 2, sp.Eq(x, 0)), (sp.atan(1 / x), True)),
    (sp.acoth, 1): lambda x: sp.atanh(1 / x),
    (sp.asech, 1): lambda x: sp.acosh(1 / x),
    (sp.acsch, 1): lambda x: sp.asinh(1 / x),
    (sp.log, 2): lambda x, base: sp.log(x) / sp.log(base),
    (sp.Heaviside, 2): lambda x, middle: Piecewise((0, x < 0), (1, x > 0), (middle, True)),
    (sp.KroneckerDelta, 2): lambda i, j: Piecewise((1, sp.Eq(i, j)), (0, True)),
    (sp.factorial, 1): lambda n: gamma(n + 1, evaluate=False),
    (sp.factorial2, 1): _double_factorial,
    (sp.FallingFactorial, 2): lambda x, k: sp.RisingFactorial(x - k + 1, k, evaluate=False),
    (sp.beta, 2): lambda a, b: (
        gamma(a, evaluate=False) * gamma(b, evaluate=False) / gamma(a + b, evaluate=False)
    ),
    (sp.trigamma, 1): lambda x: sp.polygamma(1, x),
    (sp.harmonic, 1): lambda n: _harmonic(n, sp.S.One),
    (sp.harmonic, 2): _harmonic,
    (sp.catalan, 1): lambda n: sp.binomial(2 * n, n) / (n + 1),
    (sp.fibonacci, 1): lambda n: (_GOLDEN**n - (-1) ** n / _GOLDEN**n) / sp.sqrt(5),
    (sp.lucas, 1): lambda n: _GOLDEN**n + (-1) ** n / _GOLDEN**n,
    (sp.erf2, 2): lambda x, y: sp.erf(y) - sp.erf(x),
    (sp.UnevaluatedExpr, 1): lambda x: x,
}
