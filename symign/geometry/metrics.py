"""Checks on a metric and on its coordinates."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from flint import arb
from sympy import Abs, Expr, ImmutableMatrix, Integral, MatrixBase, Sum, Symbol

from symign.algebra.fields.field import GIVING_UP
from symign.algebra.inequalities.probes import is_refuted
from symign.algebra.inequalities.sign_sets import NEGATIVE, ZERO
from symign.algebra.rational import RationalField, is_zero, normal
from symign.algebra.signs import is_nonpositive, is_nonzero
from symign.core.expressions import as_expression, as_list, exact
from symign.geometry.elimination import pivots
from symign.geometry.regions import inner_point, ranges
from symign.models.points import sample_points
from symign.numerics.evaluate import enclose
from symign.runtime.errors import InputError, NoValueError, PrecisionError, TooLargeError, UnsupportedError

_WITNESS_DIGITS = 12


def as_metric(metric: Any, size: int) -> ImmutableMatrix:
    rows = metric.tolist() if isinstance(metric, MatrixBase) else [as_list(row) for row in as_list(metric)]
    if len(rows) != size or any(len(row) != size for row in rows):
        raise InputError(f"the metric must be a {size} by {size} matrix, one row for each coordinate")
    entries = [exact(as_expression(entry, "an entry of a metric")) for row in rows for entry in row]
    mirrored = [(entries[i * size + j], entries[j * size + i]) for i in range(size) for j in range(i)]
    if not all(a == b or is_zero(a - b) for a, b in mirrored):
        raise InputError("the metric must be symmetric")
    return ImmutableMatrix(size, size, entries)


def as_coordinates(given: Any) -> tuple[Symbol, ...]:
    if not (coordinates := tuple(as_list(given))):
        raise InputError("a geometry needs at least one parameter")
    for one in coordinates:
        if not isinstance(one, Symbol) or one.is_integer or coordinates.count(one) > 1:
            raise InputError(f"coordinates must be different real parameters, and {one!r} is not one")
    return coordinates


def positive_pivots(metric: ImmutableMatrix, coordinates: Sequence[Symbol], is_fisher: bool) -> list[Expr]:
    """The factors of the determinant. A metric that is shown not to be positive definite is refused."""

    def checked(found: Iterable[Expr]) -> Iterator[Expr]:
        for k, pivot in enumerate(found):
            is_doubtful = not _is_positive_somewhere(pivot)
            if is_doubtful and is_zero(pivot):
                others = ", ".join(map(str, coordinates[:k]))
                cause = f"can be undone by {others}" if others else "has no effect"
                raise InputError(f"the metric is singular: a change of {coordinates[k]} {cause}")
            if is_doubtful and not is_fisher and is_nonpositive(pivot):
                raise InputError("the metric is not positive definite")
            yield pivot

    rows = metric.tolist()
    try:
        field = RationalField(dict.fromkeys(entry for row in rows for entry in row))
        elements = [list(map(field.convert, row)) for row in rows]
        return list(checked(map(field.expression, pivots(elements, field.reduced))))
    except GIVING_UP:
        return list(checked(pivots(rows, normal)))


def kinks(metric: ImmutableMatrix, coordinates: Sequence[Symbol]) -> list[Expr]:
    """The absolute values that may turn inside the ranges, where curvature can be concentrated."""
    moving = (node for node in metric.atoms(Abs) if node.has(*coordinates))
    return sorted((node for node in moving if not is_nonzero(node.args[0])), key=str)


def _is_positive_somewhere(pivot: Expr) -> bool:
    """One cheap value spares the search for a proof that the pivot is zero or negative."""
    if is_refuted(pivot, NEGATIVE | ZERO):
        return True
    if pivot.has(Integral, Sum):
        return False
    region = ranges(sorted(pivot.free_symbols, key=str))
    is_box = not any(end.free_symbols for limits in region for end in limits[1:])
    middle = _values(pivot, [inner_point(region)] if is_box else [])
    return any(value > 0 for value in chain(middle, sampled_values(pivot, 1)))


def sampled_values(expression: Expr, count: int) -> Iterator[arb]:
    """Balls that hold the values at up to `count` points of the ranges, where these are real numbers."""
    yield from _values(expression, sample_points(expression, count))


def _values(expression: Expr, points: Iterable[dict[Symbol, Expr]]) -> Iterator[arb]:
    for point in points:
        try:
            ball = enclose(expression, _WITNESS_DIGITS, point)
        except (InputError, NoValueError, PrecisionError, TooLargeError, UnsupportedError):
            continue
        if isinstance(ball, arb):
            yield ball
