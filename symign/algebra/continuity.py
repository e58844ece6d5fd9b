"""Continuity, as far as the form of an expression and the signs of its parts show it."""

from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol

from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive


class _Smooth(NamedTuple):
    everywhere: tuple[type, ...]
    # In their last argument.
    on_positives: tuple[type, ...]


_COMMON = _Smooth(
    (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.erf, sp.erfc),
    (sp.log, sp.gamma, sp.loggamma),
)
_SPECIAL = _Smooth(
    (*_COMMON.everywhere, sp.asinh, sp.sinc),
    (
        *(*_COMMON.on_positives, sp.factorial, sp.polygamma, sp.uppergamma, sp.lowergamma),
        *(sp.besseli, sp.besselk, sp.besselj, sp.Ei, sp.Si, sp.Ci),
    ),
)
_KINKED = (sp.Abs, sp.Max, sp.Min)


def is_continuous(e: Basic, *variables: Symbol) -> bool:
    """Whether `e` is made of common functions, and finite and continuous on the ranges of the variables."""
    return _is_shown(e, variables, {}, _COMMON)


def is_regular(e: Basic, variable: Symbol, at: dict[Symbol, Expr] | None = None) -> bool:
    """Whether `e` is continuous on the range of `variable`, and analytic in the symbols of `at` near there.

    Every condition on those symbols is strict, so on a compact range it holds in a neighbourhood.
    """
    return _is_shown(e, (variable, *(at or ())), at or {}, _SPECIAL)


def is_unbroken_angle(node: Expr) -> bool:
    """Whether an atan, an acot, an atan2 or an arg is shown to stay clear of its jumps."""
    if node.func is sp.arg or not all(is_continuous(part, *node.free_symbols) for part in node.args):
        return False
    return node.func is sp.atan or is_nonzero(node.args[0]) or is_positive(node.args[-1])


def has_no_singular_point(node: Expr, variable: Symbol) -> bool:
    """Stricter than continuity: but for a modulus, the formula is analytic on the range of the variable."""
    if not node.has(variable) or node == variable:
        return True
    if isinstance(node, sp.log | sp.loggamma) or (node.is_Pow and not (node.exp.is_Integer and node.exp > 0)):
        if not is_positive(node.args[0]):
            return False
    elif not isinstance(node, sp.Add | sp.Mul | sp.Pow | sp.Abs | sp.exp | sp.cosh):
        return False
    return all(has_no_singular_point(part, variable) for part in node.args)


def _is_shown(e: Basic, moving: tuple[Symbol, ...], at: dict[Symbol, Expr], smooth: _Smooth) -> bool:
    if e.is_Symbol or not e.has(*moving):
        return True
    is_known = isinstance(e, (sp.Pow, *_KINKED, *smooth.everywhere, *smooth.on_positives))
    if not is_known or not all(_is_shown(argument, moving, at, smooth) for argument in e.args):
        return False
    if issubclass(type(e), smooth.on_positives):
        *orders, last = e.args
        shift = int(isinstance(e, sp.factorial))
        return not any(order.has(*moving) for order in orders) and is_positive(last.xreplace(at) + shift)
    steady = not (at and e.has(*at))
    if not e.is_Pow:
        return steady or not isinstance(e, _KINKED)
    base = e.base.xreplace(at)
    if e.exp.is_integer and not e.exp.has(*at):
        return is_nonnegative(e.exp) or is_nonzero(base)
    return is_positive(base) or (steady and is_positive(e.exp) and is_nonnegative(base))
