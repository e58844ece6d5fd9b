"""Integrals and sums in a standard shape for the zero test: split into terms, in a standard variable.

A term on its own may diverge. That is harmless here, since the integral extends to a linear map on all
functions, but the result is not an expression to show or to evaluate.
"""

from collections import defaultdict

from sympy import Add, Basic, Expr, Integral, Product, S, Sum, Symbol, exp, log

from symign.algebra.binders import BINDERS, Opened, opened
from symign.algebra.building import as_rational
from symign.algebra.facts import assuming, cached
from symign.algebra.fields.extensions import product_of
from symign.algebra.fields.field import RationalField, normal
from symign.algebra.fields.quotients import Quotient
from symign.algebra.inspection import NOT_FINITE, is_arithmetic, is_integer
from symign.algebra.signs import is_positive, sign_of


@cached
def linearised(expression: Expr) -> Expr:
    if not expression.has(*BINDERS):
        return expression
    if not isinstance(expression, BINDERS):
        transparent = is_arithmetic(expression) or expression.is_Pow or expression.is_Function
        plain = transparent and all(isinstance(part, Expr) for part in expression.args)
        return expression.func(*map(linearised, expression.args)) if plain else expression
    inner = opened(expression, sign_of)
    if inner is None:
        return expression
    inner = inner._replace(low=normal(inner.low), high=normal(inner.high))
    with assuming(*inner.facts):
        if not isinstance(expression, Product):
            return _split(expression.func, inner, inner.body)
        if _length(Sum, inner) is not None and is_positive(inner.body):
            return exp(_split(Sum, inner, log(inner.body)))
        return _bound(Product, inner, normal(linearised(inner.body)))


def _split(kind: type, inner: Opened, body: Expr) -> Expr:
    weights = defaultdict(list)
    for term in Add.make_args(linearised(body)):
        field = RationalField([term])
        top, bottom = field.elements[0].sides
        number, below = field.factors(Quotient(bottom) ** -1)
        for powers, coefficient in top.terms():
            pairs = field.powers(powers)
            moving = [pair for pair in pairs + below if any(part.has(inner.variable) for part in pair)]
            fixed = [pair for pair in pairs + below if pair not in moving]
            scale, shape = normal(product_of(moving)).as_independent(inner.variable, as_Add=False)
            weights[shape].append(scale * product_of(fixed, number * as_rational(coefficient)))
    return Add(*(Add(*parts) * _bound(kind, inner, shape) for shape, parts in weights.items()))


def _length(kind: type, inner: Opened) -> Expr | None:
    if kind is Sum:
        return inner.high - inner.low + 1 if is_integer(inner.low) and is_integer(inner.high) else None
    return inner.high - inner.low if NOT_FINITE.isdisjoint((inner.low, inner.high)) else None


def _bound(kind: type, inner: Opened, body: Expr) -> Expr:
    if body is S.One and kind is not Product and (length := _length(kind, inner)) is not None:
        return length
    variable = Symbol(f"bound variable {_nesting(body)}", **{"real" if kind is Integral else "integer": True})
    return kind(body.xreplace({inner.variable: variable}), (variable, inner.low, inner.high))


def _nesting(expression: Basic) -> int:
    own = len(expression.limits) if isinstance(expression, BINDERS) else 0
    return own + max(map(_nesting, expression.args), default=0)
