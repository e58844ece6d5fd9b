"""Where a density changes its formula, and what it is on each side."""

from collections.abc import Iterator

import sympy
from sympy import Basic, Eq, Expr, Max, Piecewise, Rel, S

from symign.algebra.binders import SCOPES
from symign.algebra.inspection import found_in, holds

_STEPS = (sympy.Heaviside, sympy.KroneckerDelta, sympy.sign)


def as_cases(value: Expr) -> Expr:
    """Steps, deltas, powers of zero and positive parts as the Piecewise that they are."""
    cases = {step: step.rewrite(Piecewise) for step in found_in(value, *_STEPS)}
    for power in found_in(value, sympy.Pow):
        if power.base == 0:
            cases[power] = Piecewise((1, Eq(power.exp, 0)), (0, True))
    for part in found_in(value, Max):
        if S.Zero in part.args:
            rest = Max(*(one for one in part.args if one != 0))
            cases[part] = Piecewise((rest, rest > 0), (0, True))
    return value.xreplace(cases)


def relations_in(value: Basic) -> Iterator[Rel]:
    if isinstance(value, Rel):
        yield from map(_upright, sympy.ordered(value.atoms(sympy.Abs)))
        yield value
    elif not isinstance(value, SCOPES) and holds(value, Rel):
        for part in value.args:
            yield from relations_in(part)


def _upright(absolute: Expr) -> Rel:
    return Rel(absolute.args[0], 0, ">=", evaluate=False)


def given_that(value: Basic, relation: Rel, truth: Basic) -> Basic:
    if value == relation:
        return truth
    if isinstance(value, sympy.Abs) and _upright(value) == relation:
        return value.args[0] if truth else -value.args[0]
    if isinstance(value, SCOPES) or not value.has(relation, sympy.Abs):
        return value
    return value.func(*(given_that(part, relation, truth) for part in value.args))
