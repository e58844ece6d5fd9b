"""Functions that are another name for a formula. The normal form, the expansions and numerics share them."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, cos, floor, sin

RATIOS: dict[type, Callable[..., Expr]] = {
    sp.tan: lambda x: sin(x) / cos(x),
    sp.cot: lambda x: cos(x) / sin(x),
    sp.sec: lambda x: 1 / cos(x),
    sp.csc: lambda x: 1 / sin(x),
    sp.sech: lambda x: 1 / sp.cosh(x),
    sp.csch: lambda x: 1 / sp.sinh(x),
}
SYNONYMS: dict[type, Callable[..., Expr]] = {
    **RATIOS,
    sp.coth: lambda x: 1 / sp.tanh(x),
    sp.asec: lambda x: sp.acos(1 / x),
    sp.acsc: lambda x: sp.asin(1 / x),
    sp.ceiling: lambda x: -floor(-x, evaluate=False),
    sp.frac: lambda x: x - floor(x),
    sp.Mod: lambda x, m: x - m * floor(x / m),
    sp.betainc_regularized: lambda a, b, low, high: sp.betainc(a, b, low, high) / sp.beta(a, b),
}
