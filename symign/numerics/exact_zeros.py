"""Showing that the real or the imaginary part of a value is exactly zero."""

import sympy as sp
from sympy import Basic, Dummy, Expr, I, Integral, S, Sum

from symign.algebra.rational import is_zero

_NAMES = "exp sin cos tan cot sinh cosh tanh coth gamma digamma trigamma zeta erf erfc erfi Si airyai airybi"
_MEROMORPHIC = {(getattr(sp, name), 1) for name in _NAMES.split()}


def is_odd_integral(node: Basic) -> bool:
    """Whether reflection in the middle of the range changes the sign. Convergence is known by now."""
    if not isinstance(node, Integral | Sum):
        return False
    x, low, high = node.limits[0]
    middle = S.Zero if low == -high else low + high
    return bool(middle.is_finite) and is_zero(node.function + node.function.subs(x, middle - x))


def part_vanishes(expression: Expr, index: int) -> bool:
    """For the real part (0) or the imaginary part (1)."""
    if _is_single_valued(expression):
        mirrored = expression.xreplace({I: -I})
        if is_zero(expression - mirrored if index else expression + mirrored):
            return True
    stand_ins = {}
    for node in expression.atoms(Integral, Sum):
        real, imaginary = (S.Zero if _integral_part_vanishes(node, i) else Dummy(real=True) for i in (0, 1))
        stand_ins[node] = real + I * imaginary
    return is_zero(expression.xreplace(stand_ins).as_real_imag()[index])


def _is_single_valued(node: Basic) -> bool:
    """Whether there is no branch cut, so that changing the sign of I gives the conjugate."""
    if isinstance(node, sp.polygamma):
        allowed = node.args[0].is_Integer and node.args[0] >= 0
    elif node.is_Pow:
        allowed = node.exp.is_Integer or (node.base.is_Rational and node.base > 0)
    else:
        allowed = node.is_Atom or node.is_Add or node.is_Mul or (node.func, len(node.args)) in _MEROMORPHIC
    return bool(allowed) and all(map(_is_single_valued, node.args))


def _integral_part_vanishes(node: Integral | Sum, index: int) -> bool:
    if node.function.has(Integral, Sum):
        return False
    for variable, low, _ in node.limits:
        sign = {"positive": True} if low.is_positive else {"nonnegative": True} if low.is_zero else {}
        if node.has_reversed_limits is not False:
            sign = {}
        node = node.xreplace({variable: Dummy(real=True, integer=isinstance(node, Sum) or None, **sign)})
    part = node.function.as_real_imag()[index]
    return is_zero(part) or is_odd_integral(node.func(part, *node.limits))
