"""The search for the point where an inequality is closest to failing."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from sympy import Abs, Add, Expr, Mul, Pow, Symbol

from symign.verification.axes import Axis
from symign.verification.guide import Guide
from symign.verification.ladders import Span, roundings
from symign.verification.landscape import Landscape, Spot
from symign.verification.region import Region
from symign.verification.sampling import THOROUGH, Sampler
from symign.verification.values import Point, is_arithmetic, is_costly, real_at
from symign.verification.zeros import solutions

_MOST_VALLEYS = 3
_MOST_LANDMARKS = 40
# A symbol that a search has taken past this place of its axis is on its way to an end.
_ON_ITS_WAY = 10
_TOUCHING = "the sides seem to meet inside the domain, so the inequality may not be strict"
_CLOSING = "the gap keeps closing towards an end of the domain, past the reach of numbers"


class WorstCase:
    """`doubts` are the signs of a failure for which no point was found."""

    def __init__(self, region: Region, left: Expr, right: Expr, *, strict: bool) -> None:
        self.doubts: list[str] = []
        self._region = region
        self._strict = strict
        self._gap = Landscape(gap := right - left, region)
        size = Add(*(Abs(term, evaluate=False) for term in Add.make_args(gap)), evaluate=False)
        self._relative = Landscape(Mul(gap, Pow(size, -1, evaluate=False), evaluate=False), region)

    def points(self, tried: Sequence[Point], budget: int, is_cheap: bool) -> Iterator[Point]:
        """The points worth reading. The first of those `tried` are ordinary ones."""
        gap, region = self._gap, self._region
        sampler = Sampler(region, THOROUGH)
        valleys = list(islice(Guide(sampler).around([gap.formula]), _MOST_LANDMARKS)) if is_cheap else []
        # Waves have many valleys, and the deepest is seldom next to a sampled point.
        swept = sampler.along_waves(gap.formula) if is_cheap else ()
        floors = []
        for land, starts, count in (
            (gap, valleys, 1),
            (self._relative, tried, 1 + is_cheap),
            (gap, tried[: THOROUGH.simple + THOROUGH.generic], 1 + is_cheap),
            (gap, swept, _MOST_VALLEYS),
        ):
            for start in land.lowest(starts, count):
                floors.append(land.bottom(start, region.free, budget).point)
                yield floors[-1]
        for point in [*floors, *valleys, *(tried if is_cheap else ())] if self._strict else ():
            if (spot := gap.at(point)) and gap.touches(spot, region.continuous):
                yield from filter(None, map(region.admit, self._exact_near(spot)))
                self.doubts.append(_TOUCHING)
                break
        # A rational gap has shown all that it will, once the values are past its constants.
        if budget >= THOROUGH.steps and not (is_costly(gap.formula) or is_arithmetic(gap.formula)):
            ways = [(tried[0], {symbol: side}) for symbol in region.free for side in (1, -1)]
            ways += [(floor, dict(self._heading(floor))) for floor in floors]
            self.doubts += [_CLOSING] * any(self._keeps_closing(*way) for way in ways)

    def _heading(self, point: Point) -> Iterator[tuple[Symbol, int]]:
        for symbol in self._region.free:
            if abs(place := self._gap.axis(symbol, point).place(point[symbol]) or 0) > _ON_ITS_WAY:
                yield symbol, 1 if place > 0 else -1

    def _keeps_closing(self, base: Point, heading: dict[Symbol, int]) -> bool:
        """Whether each doubling of the places lowers the gap as much as the last, so that it has no floor."""
        reach = self._gap.reach

        def choose(share: float, symbol: Symbol, span: Span) -> Expr | None:
            return (
                Axis(span, reach).whole(heading[symbol] * share * reach)
                if symbol in heading
                else base[symbol]
            )

        way = [self._region.admit(self._region.draw(partial(choose, share))) for share in (0.25, 0.5, 1)]
        for land in (self._gap, self._relative) if heading and all(way) else ():
            heights = [real_at(land.formula, point, land.digits + int(reach)) for point in way if point]
            falls = [near - far for near, far in pairwise(heights) if near is not None and far is not None]
            if len(falls) == 2 and falls[1] > 0.9 * falls[0] > 0:
                return True
        return False

    def _exact_near(self, spot: Spot) -> Iterator[Point]:
        """Points close to `spot` at which the sides may be exactly equal."""
        choices = {one: [*roundings(spot.point[one]), spot.point[one]] for one in self._region.continuous}
        rounded = [
            spot.point | {symbol: row[min(rank, len(row) - 1)] for symbol, row in choices.items()}
            for rank in range(max(map(len, choices.values())))
        ]
        yield from rounded
        for symbol in choices if not is_costly(self._gap.formula) else ():
            turns = solutions(self._gap.formula.diff(symbol), symbol, rounded[0])
            yield from (rounded[0] | {symbol: value} for value in turns)
