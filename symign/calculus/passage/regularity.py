"""Sufficient conditions for an integrand to be continuous, bounded or integrable."""

import sympy as sp
from sympy import Basic, Expr, Integral, S, Sum, Symbol

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.inspection import INFINITIES
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive
from symign.core.parameters import Range, fresh

_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf, sp.erfc, sp.sinc)
_SMOOTH_WHERE_POSITIVE = (
    *(sp.log, sp.gamma, sp.loggamma, sp.polygamma, sp.uppergamma, sp.lowergamma),
    *(sp.besseli, sp.besselk, sp.besselj, sp.Ei, sp.Si, sp.Ci),
)
_KINKED = (sp.Abs, sp.Max, sp.Min)


def is_regular(e: Basic, variable: Symbol, at: dict[Symbol, Expr] | None = None) -> bool:
    """Whether `e` is continuous on the range of `variable`, and analytic in the symbols of `at` near there.

    Every condition on those symbols is strict, so on a compact range it holds in a neighbourhood.
    """
    at = at or {}
    if e.is_Symbol or not e.has(variable, *at):
        return True
    if not all(is_regular(argument, variable, at) for argument in e.args):
        return False
    if e.is_Add or e.is_Mul or isinstance(e, _ENTIRE):
        return True
    steady = not (at and e.has(*at))
    if e.is_Pow:
        base = e.base.xreplace(at)
        if e.exp.is_integer and not e.exp.has(*at):
            return is_nonnegative(e.exp) or is_nonzero(base)
        return is_positive(base) or (steady and is_positive(e.exp) and is_nonnegative(base))
    if isinstance(e, _SMOOTH_WHERE_POSITIVE):
        return not any(a.has(variable, *at) for a in e.args[:-1]) and is_positive(e.args[-1].xreplace(at))
    if isinstance(e, sp.factorial):
        return is_positive(e.args[0].xreplace(at) + 1)
    return steady and isinstance(e, _KINKED)


def is_integrable(f: Expr, variable: Symbol, low: Expr, high: Expr, discrete: bool = False) -> bool:
    """Whether the integral or the sum of |f| from `low` to `high` is shown to be finite."""
    closed = [discrete and end not in INFINITIES for end in (low, high)]
    inner = fresh(variable.name, Range(low, high, closed[0], closed[1], discrete), f)
    f = f.xreplace({variable: inner})
    ends = [(end, side) for end, side in ((low, "+"), (high, "-")) if not discrete or end in INFINITIES]
    return is_regular(f, inner) and all(tail(f, inner, end, side) is Tail.CONVERGES for end, side in ends)


def total(f: Expr, variable: Symbol, low: Expr, high: Expr, discrete: bool = False) -> Expr:
    return S.Zero if f == 0 else (Sum if discrete else Integral)(f, (variable, low, high))
