"""Bound variables that know their range."""

from sympy import Basic, Derivative, Expr, Integral, Limit, Product, Subs, Sum, Symbol

from symign.algebra.building import replaced
from symign.algebra.inspection import found_in, holds
from symign.algebra.signs import current_facts
from symign.calculus.closed.cases import NoForm
from symign.core import operators
from symign.core.parameters import Parameter, Range, fresh
from symign.core.spaces import Functional
from symign.runtime.errors import InputError

BINDERS = (Integral, Sum, Product, Derivative, Subs, Limit, operators.Limit, Functional)


def variable_on(span: Range, *beside: Basic, name: str = "u") -> Parameter:
    """A variable with this range that occurs neither `beside` it, nor in their bounds, nor in a fact."""
    around = [*beside, span.low, span.high, *current_facts()]
    for expression in around:
        around += [
            end
            for parameter in found_in(expression, Parameter)
            for end in (parameter.low, parameter.high)
            if not end.is_number and end not in around
        ]
    try:
        return fresh(name, span, *around)
    except InputError:
        # The range is empty, so this is a case that cannot occur.
        raise NoForm from None


def substitute(expression: Expr, variable: Symbol, value: Expr) -> Expr:
    """`expression` with `value` wherever `variable` is free."""
    if holds(expression, *BINDERS):
        return expression.subs(variable, value)
    return replaced(expression, {variable: value})


def index_on(low: Expr, high: Expr, *beside: Basic) -> Parameter:
    """An integer variable from `low` to `high`, ends included."""
    return variable_on(Range(low, high, True, not high.is_infinite, integer=True), *beside)
