"""An expression as a mathematician would write it: the shortest of a few equal forms."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Add, Expr, Piecewise, S

from symign.algebra.binders import BINDERS, opened
from symign.algebra.brevity.grouping import Writer
from symign.algebra.brevity.joining import joined_product, joined_sum, turned_positive
from symign.algebra.brevity.prospects import (
    has_kin,
    is_minimal,
    is_rigid,
    may_hide_relations,
    unrelated_parts,
)
from symign.algebra.brevity.sizes import shortest, size
from symign.algebra.building import applied, rebuilt
from symign.algebra.facts import assuming, cached
from symign.algebra.fields.extensions import Atom, Extension, Theory
from symign.algebra.fields.field import GIVING_UP, THEORY
from symign.algebra.fields.quotients import Quotient, variables_of
from symign.algebra.inspection import NOT_FINITE, is_monomial, leaves
from symign.algebra.signs import is_positive, refine, sign_of

Reading = tuple[Extension, Quotient]

_DEPTH = 2
_LONGEST = 1.07
# A form that starts out this many times longer is not worked on.
_HOPELESS = 3
# Beside a form that is this much shorter, the one as given is not worked on.
_CLEAR_GAIN = 0.7
# Powers and special functions as they were written are often shorter than their normal forms.
_AS_WRITTEN = Theory(Atom, lambda atoms: {}, lambda atom, atoms: None)


@cached
def tidy(expression: Expr) -> Expr:
    """An equal expression with hardly more operations, and mostly with fewer.

    >>> from symign.core.parameters import Parameter
    >>> d, a, b = Parameter("d", 0, 1), Parameter("a", 0, sp.oo), Parameter("b", 0, sp.oo)
    >>> tidy(sp.log(a) / (d - 1) - sp.log(b) / (d - 1))
    log(b/a)/(1 - d)
    """
    if not isinstance(expression, Expr) or not expression.args:
        return expression
    try:
        result = _tidy(refine(expression), _DEPTH)
    except GIVING_UP:
        return expression
    # `size` favours some forms over others with fewer operations, which may cost only a little.
    longer = result != expression and size(result, True) > _LONGEST * size(expression, True)
    return expression if longer else result


def _tidy(expression: Expr, depth: int) -> Expr:
    """The parts of a regrouped form need not be smaller, so they are tidied only to a limited depth."""
    if not expression.args or not isinstance(expression, Expr) or is_monomial(expression):
        return expression
    return _searched(expression, depth)


@cached
def _searched(expression: Expr, depth: int) -> Expr:
    if depth <= 0:
        return _in_place(expression, depth, True)
    # A search through the whole does not see how its sums are grouped, so theirs can wait.
    kept = _in_place(expression, depth, False)
    if size(kept) <= 1 and not kept.is_Function:
        return kept
    if kept.is_Add and len(parts := unrelated_parts(kept)) > 1:
        return joined_sum([_tidy(part, depth) for part in parts], lambda part: _tidy(part, depth - 1))
    best = shortest([kept, *_regrouped(kept, depth - 1)])
    if size(best) < _CLEAR_GAIN * size(kept):
        return best
    return shortest([_in_place(expression, depth, True), best])


def _regrouped(expression: Expr, depth: int) -> Iterator[Expr]:
    if is_minimal(expression):
        return
    parts = list(leaves(expression))
    if all(part.is_Symbol for part in parts) and not expression.has(Add):
        return
    if parts == [expression] and not (expression.is_Pow or expression.func in (sp.exp, sp.log, sp.Abs)):
        return
    # These were tidied on the way here.
    done = {piece for part in parts if part.is_Pow or part.func is sp.exp for piece in (part, *part.args)}
    done = set() if parts == [expression] else done | {part for part in parts if isinstance(part, Piecewise)}
    for field, value in _readings(expression, parts):
        with suppress(*GIVING_UP):
            writer = Writer(field, lambda part: part if part in done else _tidy(part, depth))
            if writer.estimate(value) <= _HOPELESS * (size(expression) + 2):
                yield (written := writer.write(value))
                if field.theory is THEORY and size(written) < size(expression):
                    return


def _readings(expression: Expr, parts: list[Expr]) -> list[Reading]:
    """The rational functions that are worth a search, the likeliest first."""
    rigid = is_rigid(expression)
    if rigid and not may_hide_relations(parts) and not has_kin(parts):
        return []
    normal = _read(expression, THEORY)
    if parts == [expression] or all(part.is_Atom for part in parts):
        return normal
    written = _read(expression, _AS_WRITTEN)
    if normal and written:
        (terms, variables), (written_terms, written_variables) = _bulk(normal[0][1]), _bulk(written[0][1])
        if terms <= written_terms and variables < written_variables:
            return normal + written
        if terms >= written_terms and variables >= written_variables and not may_hide_relations(parts):
            normal = []
    return normal if rigid else written + normal


def _read(expression: Expr, theory: Theory) -> list[Reading]:
    try:
        field = Extension([expression], theory)
        return [(field, field.convert(expression))]
    except GIVING_UP:
        return []


def _bulk(value: Quotient) -> tuple[int, int]:
    """The numbers of terms and of variables."""
    return sum(map(len, value.sides)), len({index for side in value.sides for index in variables_of(side)})


@cached
def _in_place(expression: Expr, depth: int, thorough: bool) -> Expr:
    """Tidy the parts, and keep the shape. Unless `thorough`, sums that are factors are not regrouped."""

    def again(part: Expr) -> Expr:
        return _tidy(part, min(depth, _DEPTH - 1))

    def factor(base: Expr, exponent: Expr) -> Expr:
        waits = not thorough and base.is_Add and exponent.is_Integer and exponent.p > 0
        return _in_place(base, min(depth, _DEPTH - 1), False) if waits else again(base)

    def joined(part: Expr) -> Expr:
        return _tidy(part, depth - 1) if depth > -_DEPTH else part

    if expression.is_Add:
        return joined_sum([_in_place(term, depth, thorough) for term in expression.args], joined)
    if expression.is_Mul or expression.is_Pow:
        number, parts = expression.as_coeff_mul()
        if not NOT_FINITE.isdisjoint(parts):
            return expression
        pairs = [
            (S.Exp1, *part.args) if part.func is sp.exp else part.args if part.is_Pow else (part, S.One)
            for part in parts
        ]
        number, pairs = turned_positive(number, pairs)
        return joined_product(
            number, [(factor(base, exponent), again(exponent)) for base, exponent in pairs], joined
        )
    if isinstance(expression, Piecewise):
        return Piecewise(*((again(value), condition) for value, condition in expression.args))
    if isinstance(expression, BINDERS) and (inner := opened(expression, sign_of)):
        old, low, high = expression.limits[-1]
        with assuming(*inner.facts):
            return expression.func(again(inner.body).xreplace({inner.variable: old}), (old, low, high))
    if not expression.is_Function:
        return expression
    arguments = tuple(map(again, expression.args))
    if expression.func is sp.log and arguments[0].func is sp.gamma and is_positive(*arguments[0].args):
        return applied(sp.loggamma, *arguments[0].args)
    return expression if arguments == expression.args else rebuilt(expression, arguments)
