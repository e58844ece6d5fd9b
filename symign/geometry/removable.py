"""Formulas whose special cases are only removable singularities, as of (2^b − 2)/(b − 1) at b = 1."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from sympy import Add, Eq, Expr, ImmutableMatrix, Piecewise, S, Symbol, Tuple
from sympy.core.relational import Relational

from symign.algebra.facts import assuming
from symign.algebra.rational import is_zero
from symign.algebra.series import power_series
from symign.algebra.signs import decide
from symign.geometry.tensors import Tensor
from symign.runtime.errors import NoValueError, UnsupportedError

_MAX_TESTS = 6


def generic(expression: Expr, coordinates: Sequence[Symbol]) -> Expr:
    """The one formula that holds off the borders between cases, as around a removable singularity.

    If the cases differ on open sets, the expression comes back as it is.
    """
    tests = [
        test
        for test in sp.ordered(expression.atoms(Relational))
        if test.has(*coordinates) and test.free_symbols <= expression.free_symbols
        if all(side.is_polynomial(*coordinates) for side in test.args)
    ]
    if not 0 < len(tests) <= _MAX_TESTS:
        return expression
    cases = list(dict.fromkeys(_open_cases(expression, tests, {})))
    return cases[0] if cases and all(is_zero(cases[0] - other) for other in cases[1:]) else expression


def _open_cases(expression: Expr, tests: list[Relational], truths: dict[Relational, sp.Basic]) -> list[Expr]:
    if not tests:
        return [expression.xreplace(truths)]
    test, *rest = tests
    cases = []
    for relation, side in (sp.Gt, 1), (sp.Lt, -1):
        case = relation(test.lhs, test.rhs, evaluate=False)
        if decide(case) is not False:
            with assuming(case):
                cases += _open_cases(expression, rest, {**truths, test: test.func(side, 0)})
    return cases


def with_removable_points(
    work: Callable[[ImmutableMatrix, Tensor | None], Any],
    metric: ImmutableMatrix,
    skewness: Tensor | None,
    coordinates: Sequence[Symbol],
) -> Any:
    """A result of two derivatives, with a case from Taylor polynomials wherever the formulas have one."""
    value = work(metric, skewness)
    tests = Tuple(metric, *(skewness.components.values() if skewness else ())).atoms(Relational)
    points = {(test.lhs, test.rhs) for test in tests if test.lhs in coordinates and test.rhs.is_number}
    for x, point in sorted(points, key=sp.default_sort_key) if isinstance(value, Expr | Tensor) else ():
        near = partial(_taylor_polynomial, coordinates, x, point)
        try:
            special = work(metric.applyfunc(near), skewness and skewness.applyfunc(near))
        except (NoValueError, UnsupportedError):
            continue
        case = partial(_with_case, x, point)
        if isinstance(value, Tensor):
            parts = {index: case(special[index], one) for index, one in value.components.items()}
            value = replace(value, components=parts)
        else:
            value = case(special, value)
    return value


def _taylor_polynomial(coordinates: Sequence[Symbol], x: Symbol, point: Expr, entry: Expr) -> Expr:
    entry = generic(entry, coordinates)
    if entry.has(Piecewise, sp.Abs, sp.sign):
        raise UnsupportedError(f"{entry} may have a kink at {x} = {point}")
    return Add(*(term * (x - point) ** k for k, term in enumerate(power_series(entry, x, point, 3))))


def _with_case(x: Symbol, point: Expr, special: Expr, value: Expr) -> Expr:
    if not value.xreplace({x: point}).has(S.NaN, S.ComplexInfinity):
        return value
    return Piecewise((special.xreplace({x: point}), Eq(x, point)), (value, True))
