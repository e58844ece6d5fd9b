"""Derivatives, built with the quick constructors."""

from sympy import Abs, Expr, S, gamma, log, polygamma

from symign.algebra.building import added, applied, digamma, divided, multiplied
from symign.algebra.inspection import contents, mentions


def differentiated(node: Expr, variable: Expr) -> Expr:
    """`node.diff(variable)`, up to the grouping of terms."""
    if not mentions(node, variable):
        return S.Zero
    if node == variable:
        return S.One
    if (
        not contents(node).ordinary
        or type(node) is Abs
        or (type(node) is polygamma and node.args[0].has(variable))
    ):
        return node.diff(variable)
    terms = []
    for index, part in enumerate(node.args):
        if (inner := differentiated(part, variable)) is S.Zero:
            continue
        if node.is_Add:
            outer = []
        elif node.is_Mul:
            outer = [*node.args[:index], *node.args[index + 1 :]]
        elif node.is_Pow:
            outer = [node, applied(log, node.base) if index else divided(node.exp, node.base)]
        elif type(node) is gamma:
            outer = [node, digamma(part)]
        else:
            outer = [node.fdiff(index + 1)]
        terms.append(multiplied(inner, *outer))
    return added(*terms)
