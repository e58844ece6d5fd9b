"""A metric in coordinates, with the two points whose distance is wanted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Expr, ImmutableMatrix, S, Symbol

from symign.algebra.asymptotics import limit_at
from symign.algebra.rational import is_zero, normal
from symign.calculus.supports import put
from symign.core.parameters import range_of
from symign.geometry.regions import as_box, between, ranges
from symign.runtime.errors import NoValueError, UnsupportedError


class Patch(NamedTuple):
    metric: ImmutableMatrix
    coordinates: tuple[Symbol, ...]
    a: tuple[Expr, ...]
    b: tuple[Expr, ...]

    def at_ends(self, function: Expr) -> tuple[Expr, Expr]:
        first, second = (
            put(function, dict(zip(self.coordinates, point, strict=True))) for point in (self.a, self.b)
        )
        return first, second

    def change(self, function: Expr) -> Expr:
        first, second = self.at_ends(function)
        return second - first

    def factors(self) -> Iterator["Patch"]:
        """The finest parts whose product this is, both as a metric and as a region."""
        groups = [{i} for i in range(len(self.coordinates))]
        for i, coordinate in enumerate(self.coordinates):
            parts = (*self.metric.row(i), *range_of(coordinate)[:2])
            tied = {
                j
                for j, other in enumerate(self.coordinates)
                if i == j or self.metric[i, j] != 0 or any(part.has(other) for part in parts)
            }
            joined = set().union(*(group for group in groups if group & tied))
            groups = [group for group in groups if not group & tied] + [joined]
        for places in sorted(map(sorted, groups)):
            coordinates, a, b = (tuple(row[i] for i in places) for row in (self.coordinates, self.a, self.b))
            yield Patch(self.metric.extract(places, places), coordinates, a, b)

    @property
    def is_box(self) -> bool:
        return not any(end.has(*self.coordinates) for one in self.coordinates for end in range_of(one)[:2])

    def boxed(self) -> "Patch":
        """The same, in coordinates whose ranges do not depend on each other."""
        box = as_box(ranges(self.coordinates), self.metric)
        coordinates, places, formulas = zip(*box.values(), strict=True)
        old = dict(zip(box, map(normal, places), strict=True))
        jacobian = ImmutableMatrix(list(old.values())).jacobian(coordinates)
        metric = jacobian.T * self.metric.applyfunc(lambda entry: normal(put(entry, old))) * jacobian
        a, b = zip(*map(self.at_ends, formulas), strict=True)
        return Patch(metric.applyfunc(normal), coordinates, a, b)


def free_of(expression: Expr, coordinates: Sequence[Symbol]) -> Expr | None:
    """`expression` without the coordinates, if it is shown not to depend on them."""
    expression = normal(expression)
    present = [one for one in coordinates if expression.has(one)]
    if not present:
        return expression
    if not all(is_zero(expression.diff(one)) for one in present):
        return None
    value = normal(put(expression, {one: between(*range_of(one)[:2]) for one in present}))
    return value if not value.has(*coordinates) and is_zero(expression - value) else None


def edges(function: Expr, coordinate: Symbol) -> list[Expr]:
    """The limits at both ends of the coordinate's range; nan for one that is not found."""

    def edge(point: Expr, side: str) -> Expr:
        try:
            return limit_at(function, coordinate, point, side)
        except (NoValueError, UnsupportedError):
            return S.NaN

    low, high = range_of(coordinate)[:2]
    return [edge(low, "+"), edge(high, "-")]
