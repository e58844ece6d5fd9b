"""Derivatives, taken only where the function is shown to be smooth."""

from sympy import And, Derivative, Expr, Integral, Piecewise, Product, S, Sum, Symbol, acot, atan2, oo
from sympy.core.relational import StrictGreaterThan, StrictLessThan, Unequality

from symign.algebra.continuity import is_continuous, is_unbroken_angle
from symign.algebra.kinks import KINKS, STAIRS
from symign.algebra.signs import is_positive, refine
from symign.calculus.closed.divergence import may_be_infinite
from symign.calculus.closed.variables import substitute, variable_on
from symign.core.parameters import Range, range_of

_OPEN = (StrictGreaterThan, StrictLessThan, Unequality)
_JUMPS = (*KINKS, *STAIRS)


def derivative(function: Expr, variable: Expr) -> Expr | None:
    """The derivative of `function`, or None where a kink or an improper integral may make it differ."""
    function = refine(function)
    if isinstance(function, Piecewise):
        value, region = function.args[0]
        inner = derivative(value, variable)
        if inner is None or not all(isinstance(part, _OPEN) for part in And.make_args(region)):
            return None
        if any(node.has(variable) for node in region.atoms(*_JUMPS)):
            return None
        return Piecewise((inner, region), (Derivative(function, variable), True))
    # The index of a datum such as x[i] could be taken for the index of a sum.
    if not isinstance(variable, Symbol) and function.has(Sum, Product):
        return None
    symbols = variable.free_symbols
    for node in function.atoms(*_JUMPS, Integral, Sum, Product):
        if node.free_symbols & symbols and not _is_smooth(node, variable):
            return None
    # The formulas for these slopes have a value even at the jump.
    if any(node.has(variable) and not is_unbroken_angle(node) for node in function.atoms(acot, atan2)):
        return None
    if may_be_infinite(function):
        return None
    return function.diff(variable)


def _is_smooth(node: Expr, variable: Expr) -> bool:
    if isinstance(node, Sum):
        return all(
            end.is_finite is not False and not end.has(variable) for limit in node.limits for end in limit[1:]
        )
    if not isinstance(node, Integral) or len(node.limits) > 1 or len(node.limits[0]) != 3:
        return False
    bound, low, high = node.limits[0]
    moving = [end for end in (low, high) if end.has(variable)]
    if not node.function.has(variable) or variable == bound:
        # The fundamental theorem needs continuity only at an end that moves.
        return all(_is_continuous_at(node.function, bound, end) for end in moving)
    if low.is_infinite or high.is_infinite or not isinstance(variable, Symbol):
        return False
    x = variable_on(Range(low, high, True, True) if is_positive(high - low) else Range(-oo, oo), node)
    integrand = substitute(node.function, bound, x)
    return not integrand.has(*_JUMPS) and all(
        is_continuous(part, x, variable) for part in (integrand, integrand.diff(variable))
    )


def _is_continuous_at(function: Expr, bound: Symbol, end: Expr) -> bool:
    point = variable_on(Range(S.Zero, oo) if is_positive(end) else Range(-oo, oo), function, end)
    if isinstance(end, Symbol):
        point = variable_on(range_of(end), function, end)
    return is_continuous(substitute(function, bound, point), point)
