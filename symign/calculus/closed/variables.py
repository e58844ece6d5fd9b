"""Bound variables that know their range."""

from sympy import Basic, Expr, Symbol

from symign.algebra.binders import symbols_with_bounds
from symign.algebra.signs import current_facts
from symign.calculus.closed.cases import NoForm
from symign.calculus.supports import put
from symign.core.parameters import Parameter, Range, fresh
from symign.runtime.errors import InputError


def variable_on(span: Range, *beside: Basic, name: str = "u") -> Parameter:
    """A variable with this range that occurs neither `beside` it, nor in their bounds, nor in a fact."""
    try:
        return fresh(name, span, *symbols_with_bounds(*beside, span.low, span.high, *current_facts()))
    except InputError:
        # The range is empty, so this is a case that cannot occur.
        raise NoForm from None


def substitute(expression: Expr, variable: Symbol, value: Expr) -> Expr:
    """`expression` with `value` wherever `variable` is free."""
    return put(expression, {variable: value})


def index_on(low: Expr, high: Expr, *beside: Basic) -> Parameter:
    """An integer variable from `low` to `high`, ends included."""
    return variable_on(Range(low, high, True, not high.is_infinite, integer=True), *beside)
