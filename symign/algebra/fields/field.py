"""The field of rational functions in which the normal form is computed."""

from collections.abc import Iterable

import sympy as sp
from sympy import Expr, Rational, S

from symign.algebra import building
from symign.algebra.building import as_rational, multiplied
from symign.algebra.facts import cached
from symign.algebra.fields.extensions import (
    Atom,
    Extension,
    Factors,
    Meaning,
    Power,
    Theory,
    merged,
    product_of,
)
from symign.algebra.fields.identities import RULES
from symign.algebra.fields.links import links, square
from symign.algebra.fields.powers import Forms, abs_meaning, log_meaning, power_meaning
from symign.algebra.fields.quotients import Quotient
from symign.algebra.inspection import NOT_FINITE, is_integer, is_linear, is_monomial, order_key
from symign.algebra.kinks import KINKS
from symign.algebra.signs import is_positive, refine
from symign.runtime.errors import NoValueError, TooLargeError

# An expression that is too large, too deep or not finite is left as it is.
GIVING_UP = (TooLargeError, NoValueError, RecursionError)


class RationalField(Extension):
    """The rational functions of the atoms of some expressions, for arithmetic at FLINT's speed.

    Elements take + − * / and integer powers. `reduced` applies the relations of roots to a result, and
    a reduced element is false only if it is zero.

    >>> x = sp.Symbol("x", positive=True)
    >>> field = RationalField([sp.sqrt(x + 1), sp.gamma(x + 1) / sp.gamma(x)])
    >>> root, ratio = field.elements
    >>> field.expression(root * root - ratio)
    1
    """

    def __init__(self, expressions: Iterable[Expr]) -> None:
        expressions = list(expressions)
        super().__init__(expressions, THEORY)
        self.elements = [self.convert(expression) for expression in expressions]


@cached
def factors(expression: Expr) -> tuple[Rational, Factors]:
    """A rational number, and irreducible bases with their exponents, whose product is `expression`."""
    if expression.is_Rational:
        return expression, []
    if is_monomial(expression):
        number, powers = expression.as_coeff_mul()
        return number, sorted(
            merged(one.as_base_exp() for one in powers), key=lambda pair: order_key(pair[0])
        )
    field = RationalField([expression])
    return field.factors(field.elements[0])


@cached
def terms(expression: Expr) -> list[tuple[Rational, Expr]]:
    """`expression` as a sum of rational multiples of units, each a monomial over a denominator."""
    number, rest = expression.as_coeff_Mul(rational=True)
    if is_monomial(rest):
        return [(number, rest)] if number else []
    field = RationalField([expression])
    top, bottom = field.elements[0].sides
    whole, remainder = divmod(top, bottom)
    parts = [(whole, S.One)]
    if not remainder.is_zero():
        number, below = field.factors(Quotient(bottom) ** -1)
        parts.append((remainder * field.convert(number).numerator, product_of(below)))
    found = []
    for polynomial, scale in parts:
        for powers, coefficient in polynomial.terms():
            number, unit = multiplied(field.monomial(powers), scale).as_coeff_Mul(rational=True)
            found.append((number * as_rational(coefficient), unit))
    return found


@cached
def normal(expression: Expr) -> Expr:
    """An equal expression, as a product of irreducible factors in canonical atoms.

    What is too large to expand, or is not finite, comes back as it is.
    """
    if not isinstance(expression, Expr) or is_linear(expression):
        return expression
    try:
        number, pairs = factors(expression)
    except GIVING_UP:
        return expression
    return product_of(pairs, number)


@cached
def _meaning(leaf: Expr) -> Meaning:
    if leaf is S.ImaginaryUnit:
        return [Power(S.NegativeOne, S.One, S.Half)]
    if leaf.is_Pow or leaf.func is sp.exp or leaf is S.Exp1:
        return power_meaning(leaf.base, leaf.exp, FORMS) if leaf.args else [Power(S.Exp1, S.One, S.One)]
    if leaf.func is sp.log:
        return log_meaning(leaf.args[0], FORMS)
    if leaf.func is sp.Abs:
        return abs_meaning(leaf.args[0], FORMS)
    if leaf.func in KINKS:
        leaf = refine(leaf)
        if leaf.func not in KINKS or leaf.func is sp.Abs:
            return leaf
    if leaf.func in (sp.sinh, sp.cosh):
        return RULES[leaf.func](FORMS, *leaf.args)
    if leaf.func is sp.Piecewise:
        rebuilt = sp.Piecewise(*((normal(value), condition) for value, condition in leaf.args))
    elif leaf.is_Function or leaf.func in (sp.Max, sp.Min):
        parts = tuple(map(normal, leaf.args))
        rebuilt = leaf if parts == leaf.args else building.rebuilt(leaf, parts)
    else:
        return Atom(leaf)
    if rebuilt.func is not leaf.func:
        return rebuilt
    if leaf.func in RULES and NOT_FINITE.isdisjoint(rebuilt.args):
        value = RULES[leaf.func](FORMS, *rebuilt.args)
        if value is not None:
            return value
    z = rebuilt.args[0] if leaf.func is sp.gamma else None
    return Atom(rebuilt, z is not None and is_integer(z) and not is_positive(z))


FORMS = Forms(normal, factors, terms)
THEORY = Theory(_meaning, lambda atoms: links(atoms, FORMS), square)
