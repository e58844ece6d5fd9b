"""The inert distance, which numerics evaluates by solving for the geodesic."""

from functools import lru_cache, partial
from itertools import combinations_with_replacement
from typing import Any

from flint import arb, ctx
from sympy import Add, Atom, Basic, Dummy, Expr, ImmutableMatrix, Mul, S, Symbol, default_sort_key

from symign.algebra.rational import normal
from symign.calculus.supports import put
from symign.core.parameters import range_of
from symign.core.seam import Displayed
from symign.geometry.distances.geodesic_solver import geodesic_length
from symign.geometry.distances.minimality import Surroundings
from symign.geometry.distances.patches import Patch
from symign.geometry.regions import ranges, stretched, unstretched
from symign.geometry.removable import generic
from symign.models.checks import check_values
from symign.numerics.balls import Value, as_ball
from symign.numerics.landscape import Landscape
from symign.numerics.operations import Operation
from symign.runtime.errors import InputError, UnsupportedError

_GUARD_BITS, _SURVEY_BITS = 80, 256


class Chart(Atom):
    """A metric on a box. It is an atom, so that no substitution reaches its coordinates."""

    __slots__ = ("coordinates", "metric")
    coordinates: tuple[Symbol, ...]
    metric: ImmutableMatrix

    def __new__(cls, metric: ImmutableMatrix, coordinates: tuple[Symbol, ...]) -> "Chart":
        chart = super().__new__(cls)
        chart.metric, chart.coordinates = metric, coordinates
        return chart

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.metric, self.coordinates

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.metric, *self.coordinates

    def _sympystr(self, printer: Any) -> str:
        return f"Chart({self.metric.tolist()}, {self.coordinates})"

    @property
    def constants(self) -> list[Symbol]:
        parts = [self.metric, *(end for one in self.coordinates for end in range_of(one)[:2])]
        symbols = set().union(*(part.free_symbols for part in parts))
        return sorted(symbols - set(self.coordinates), key=default_sort_key)


class GeodesicDistance(Displayed, Expr):
    """A distance with no closed form. Its arguments: a chart, both points, and the metric's constants."""

    is_commutative = True
    is_number = False
    is_real = True
    is_nonnegative = True

    def __new__(cls, chart: Chart, *values: Any) -> Expr:
        node = super().__new__(cls, chart, *map(S, values))
        constants = dict(zip(chart.constants, node.constants, strict=True))
        for point in node.points:
            check_values({**constants, **dict(zip(chart.coordinates, point, strict=True))})
        return S.Zero if node.points[0] == node.points[1] else node

    @classmethod
    def between(cls, patch: Patch) -> Expr:
        chart = Chart(patch.metric, patch.coordinates)
        return cls(chart, *patch.a, *patch.b, *chart.constants)

    @property
    def points(self) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
        size = len(self.args[0].coordinates)
        return self.args[1 : size + 1], self.args[size + 1 : 2 * size + 1]

    @property
    def constants(self) -> tuple[Expr, ...]:
        return self.args[2 * len(self.args[0].coordinates) + 1 :]

    def _sympystr(self, printer: Any) -> str:
        parts = [*map(list, self.points), *self.constants]
        return f"GeodesicDistance({', '.join(map(printer._print, parts))})"

    def numerical_method(self) -> tuple[Operation, list[Basic]]:
        """The operation that gives the value, with its arguments. The box is stretched over all space."""
        chart, size = self.args[0], len(self.points[0])
        constants = dict(zip(chart.constants, self.constants, strict=True))
        ends = [
            put(stretched(*limits), {**constants, limits[0]: value})
            for point in self.points
            for limits, value in zip(ranges(chart.coordinates), point, strict=True)
        ]
        if any(end.has(S.ComplexInfinity, S.NaN) for end in ends):
            raise UnsupportedError(f"{self} has a point on the edge of the ranges; take one inside them")

        def length(*values: Value) -> arb:
            balls = [as_ball(value) for value in values]
            if not all(type(ball) is arb for ball in balls):
                raise InputError(f"a point of {self} lies outside the ranges of {list(chart.coordinates)}")
            return _shortest_length(chart, balls[:size], balls[size : 2 * size], balls[2 * size :])

        return Operation("binder", length, raw=True), [*ends, *self.constants]


@lru_cache(maxsize=32)
def _compiled(chart: Chart) -> tuple[Landscape, Landscape, Landscape, list[bool]]:
    """g; x(u), for stretched coordinates u; g(v, v) in those; and whether it varies with each u."""
    metric = chart.metric.applyfunc(lambda entry: generic(entry, chart.coordinates))
    free, velocity = ([Dummy(real=True) for _ in chart.coordinates] for _ in range(2))
    places = {x: unstretched(u, *ends) for u, (x, *ends) in zip(free, ranges(chart.coordinates), strict=True)}
    rates = [normal(1 / stretched(x, *ends).diff(x)) for x, *ends in ranges(chart.coordinates)]
    pairs = list(combinations_with_replacement(range(metric.rows), 2))
    entries = [metric[i, j] * rates[i] * rates[j] for i, j in pairs]
    terms = (
        Mul(put(entry, places), (2 - (i == j)) * velocity[i] * velocity[j], evaluate=False)
        for entry, (i, j) in zip(entries, pairs, strict=True)
    )
    compiled = partial(Landscape, constants=chart.constants)
    return (
        compiled(list(metric), chart.coordinates),
        compiled(list(places.values()), free),
        compiled([Add(*terms, evaluate=False)], [*free, *velocity]),
        [any(entry.has(x) and normal(entry).has(x) for entry in entries) for x in chart.coordinates],
    )


def _shortest_length(chart: Chart, a: list[arb], b: list[arb], constants: list[arb]) -> arb:
    if all(x.overlaps(y) for x, y in zip(a, b, strict=True)):
        return arb.nan()
    bits, (metric, places, lagrangian, varies) = ctx.prec - 16, _compiled(chart)
    with ctx.workprec(bits + _GUARD_BITS):
        lagrangian.load(constants)
        length = geodesic_length(lagrangian, a, b, bits)
    with ctx.workprec(_SURVEY_BITS):
        metric.load(constants)
        places.load(constants)
        if doubt := Surroundings(metric, places, varies, a, b, float(length)).doubt():
            raise UnsupportedError(
                f"a geodesic of length {length.str(10, radius=False)} joins the points, so the distance is "
                f"at most that, but another curve may be shorter: {doubt}"
            )
    return length
