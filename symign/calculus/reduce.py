"""Carrying out inert nodes: limits, variations, integrals and sums."""

from collections.abc import Callable

import sympy
from sympy import Basic, Derivative, Expr, Integral, Product, Sum, Symbol

from symign.algebra.folding import folded
from symign.calculus.integrate import closed_form
from symign.calculus.limits import limit
from symign.calculus.members import lower
from symign.calculus.passage.abstract import abstract_limit
from symign.calculus.variational.end_orders import with_end_orders
from symign.calculus.variational.variation import derivative
from symign.core.members import Member
from symign.core.operators import Limit, Variation
from symign.core.parameters import Multiplier
from symign.core.spaces import Field, Functional, is_abstract, names_of
from symign.runtime.errors import UnsupportedError

_OPERATORS = (Limit, sympy.Limit, Variation, Derivative)


def reduce(expression: Expr) -> Expr:
    """`expression` with every inert node carried out that exact rules can. The others stay as they are."""
    return _closed(_innermost_first(expression, _carried_out_if_possible))


def reduce_for_numbers(expression: Expr) -> Expr:
    """`expression` in plain SymPy: limits are taken, and integrals are left to quadrature."""
    return lower(_innermost_first(expression, _carried_out))


def take_limit(expression: Expr, variable: Symbol, point: Expr, side: str | None = None) -> Expr:
    expression = reduce(expression)
    if is_abstract(expression):
        taken = folded(abstract_limit(lower(expression), variable, point, side), like=expression)
    else:
        taken = _closed(limit(lower(expression), variable, point, side))
    # A multiplier is held fixed here. If it then drops out, it cannot be what keeps its constraint.
    if lost := expression.atoms(Multiplier) - {variable} - taken.atoms(Multiplier):
        raise UnsupportedError(
            f"the multiplier {names_of(lost)} moves with {variable}, and this limit depends on how: "
            "take the limit of the functional, and minimize that"
        )
    return taken


def take_variation(functional: Expr, unknown: Symbol) -> Expr:
    general = folded(_closed(derivative(reduce(functional), unknown)), like=functional)
    if not isinstance(unknown, Field):
        return general
    return with_end_orders(functional, general, lambda special: take_variation(special, unknown))


def _closed(expression: Expr) -> Expr:
    concrete = any(not node.is_abstract for node in expression.atoms(Functional))
    return (
        closed_form(expression)
        if concrete or expression.has(Member, Integral, Sum, Product, Derivative)
        else expression
    )


def _innermost_first(node: Basic, carry_out: Callable[[Basic], Basic]) -> Basic:
    if not node.has(*_OPERATORS):
        return node
    if isinstance(node, _OPERATORS) and (not isinstance(node, Derivative) or is_abstract(node)):
        return carry_out(node)
    parts = tuple(_innermost_first(part, carry_out) for part in node.args)
    return node if parts == node.args else node.func(*parts)


def _carried_out(node: Basic) -> Expr:
    if isinstance(node, Variation):
        return take_variation(node.functional, node.unknown)
    if isinstance(node, Derivative):
        return _differentiated(reduce(node.expr), node)
    if isinstance(node, Limit):
        return take_limit(node.expression, node.variable, node.point, node.side)
    expression, variable, point, side = node.args
    return take_limit(expression, variable, point, None if point.is_infinite else str(side))


def _differentiated(value: Expr, node: Derivative) -> Expr:
    for variable, count in node.variable_count:
        if isinstance(variable, Field) or not (variable.is_Symbol and count.is_Integer):
            value = value.diff((variable, count))
            continue
        for _ in range(count):
            value = derivative(value, variable)
    return value


def _carried_out_if_possible(node: Basic) -> Expr:
    try:
        return _carried_out(node)
    except UnsupportedError:
        return node
