"""What a function does beyond the window of the search, all the way to the ends of the ranges."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from flint import arb

from symign.inference.optima.axes import Axis
from symign.inference.optima.growth import GROWTH, Band, bound, falls_for_ever, fixed, floor, sign
from symign.numerics.balls import ONE, ZERO
from symign.numerics.landscape import Landscape

# A wider window has more to cover, and is the last chance.
_CONES_PER_UNIT = 20


class Stretch(NamedTuple):
    """Part of an axis. At side 0 these are the ends of its stretched coordinate.

    At side -1 or 1 that leaves the window at T = 0, and these bound its speed.
    """

    side: int
    first: float
    last: float


def is_clear(
    landscape: Landscape, axes: Sequence[Axis], edge: int, level: arb, way_out: tuple[int, int] | None = None
) -> bool:
    """Whether each point beyond `edge` is above `level`, or can be lowered without going further out.

    Only along `way_out`, an axis with a side, may the function fall for ever.
    """

    def is_ruled_out(cone: Sequence[Stretch], bands: Sequence[Band]) -> bool:
        if floor(landscape.run(GROWTH, bands)[0][0][0]) > level:
            return True
        slopes = zip(map(sign, landscape.run(GROWTH, bands, 1)[1]), cone, strict=True)
        return any(
            slope and (slope != -part.side or (i, part.side) == way_out)
            for i, (slope, part) in enumerate(slopes)
        )

    cones = [
        [
            Stretch(side, float(i == fastest), 1) if side else Stretch(0, -edge, edge)
            for i, side in enumerate(sides)
        ]
        for sides in product((-1, 0, 1), repeat=len(axes))
        for fastest in range(len(axes))
        if sides[fastest]
    ]
    for _ in range(_CONES_PER_UNIT * min(edge, 50)):
        cone = cones.pop()
        if not any(is_ruled_out(cone, bands) for bands in _journeys(axes, cone, edge)):
            widths = [(part.last - part.first) * (1 if part.side else 1 / 16) for part in cone]
            if max(widths) < 2.0 ** -min(edge, 30):
                return False
            i = widths.index(max(widths))
            middle = (cone[i].first + cone[i].last) / 2
            halves = cone[i]._replace(last=middle), cone[i]._replace(first=middle)
            cones += ([*cone[:i], half, *cone[i + 1 :]] for half in halves)
        if not cones:
            return True
    return False


def _journeys(axes: Sequence[Axis], cone: Sequence[Stretch], edge: int) -> Iterator[list[Band]]:
    """Ways to run through a cone. A single coordinate may also go at a steady pace, which suits e^x."""
    bands = [_band(axis, part, edge) for axis, part in zip(axes, cone, strict=True)]
    yield bands
    i, *others = (i for i, part in enumerate(cone) if part.side)
    if not others and (axes[i].low, axes[i].high)[cone[i].side > 0] is None:
        start = axes[i].place(arb(cone[i].side * edge))
        steady = bound(start, cone[i].side * abs(start).max(ONE))
        yield [*bands[:i], (steady, steady), *bands[i + 1 :]]


def is_unbounded(landscape: Landscape, axes: Sequence[Axis], point: Sequence[arb], axis: int) -> bool:
    """Whether the function tends to −∞ as one coordinate of the point tends to its lower end."""
    bands = list(map(fixed, point))
    bands[axis] = _band(axes[axis], Stretch(-1, 1, 1), axes[axis].reach)
    return falls_for_ever(landscape.run(GROWTH, bands)[0][0])


def _band(axis: Axis, part: Stretch, edge: int) -> Band:
    side, *limits = part
    if not side:
        return fixed(*(axis.place(arb(u)) for u in limits))
    end, other = (axis.low, axis.high)[::-side]
    anchor = next(one for one in (end, other, axis.centre) if one is not None)
    size, way = axis.place(arb(side * edge)) - anchor, 1 if end is None else -1
    first, last = (bound(anchor, ZERO, size, way * arb(speed)) for speed in limits[::side])
    return first, last
