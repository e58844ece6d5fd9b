"""Logarithms of integrands whose form shows that they are concave."""

import math
from collections.abc import Sequence

from sympy import Add, Expr, Mul, S, Symbol, cosh, exp, expand_mul, hessian, log


def is_concave(height: Expr, variables: Sequence[Symbol]) -> bool:
    """Whether its form shows this, which leaves no room for a second peak."""
    quadratic = S.Zero
    for term in Add.make_args(expand_mul(height, deep=False)):
        factor, rest = term.as_independent(*variables, as_Add=False)
        if _degree(rest, variables) <= 2:
            quadratic += term
        elif not (factor.is_negative and _is_convex(rest, variables)):
            return False
    return bool(hessian(quadratic, variables).is_negative_semidefinite)


def _is_convex(node: Expr, variables: Sequence[Symbol]) -> bool:
    """For an even power or an exponential of a linear form, or the logarithm of a sum of the latter."""
    if node.is_Pow and node.exp.is_even and node.exp.is_positive:
        return _degree(node.base, variables) <= 1
    terms = Add.make_args(node.args[0]) if isinstance(node, log) else [node]
    return all(
        factor.is_positive
        and all(
            one == 1 or (isinstance(one, exp | cosh) and _degree(one.args[0], variables) <= 1)
            for one in Mul.make_args(rest)
        )
        for factor, rest in (term.as_independent(*variables, as_Add=False) for term in terms)
    )


def _degree(node: Expr, variables: Sequence[Symbol]) -> float:
    """As written, and infinite for anything but a polynomial."""
    if node in variables or not node.has(*variables):
        return int(node in variables)
    if node.is_Add or node.is_Mul:
        return (max if node.is_Add else sum)(_degree(part, variables) for part in node.args)
    is_natural = node.is_Pow and node.exp.is_Integer and node.exp > 0
    return _degree(node.base, variables) * int(node.exp) if is_natural else math.inf
