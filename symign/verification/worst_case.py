"""The search for the point where an inequality is closest to failing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from sympy import Abs, Expr, Mul, Pow, S, Symbol

from symign.algebra.asymptotics import eventual_sign
from symign.runtime.errors import NoValueError
from symign.verification.axes import Axis
from symign.verification.ladders import roundings
from symign.verification.landscape import Landscape, Spot
from symign.verification.region import Region
from symign.verification.sampling import THOROUGH, Sampler
from symign.verification.values import NO_ANSWER, Point, is_arithmetic, is_costly
from symign.verification.zeros import solutions

_MOST_VALLEYS = 3
_MOST_LANDMARKS = 40
_ON_THE_WAY_OUT = (13, 20, 27)


class WorstCase:
    """`doubts` are the signs of a failure for which no point was found."""

    def __init__(self, region: Region, left: Expr, right: Expr, *, strict: bool) -> None:
        self.doubts: list[str] = []
        self._region = region
        self._strict = strict
        self._gap = Landscape(right - left, region)
        size = Abs(left, evaluate=False) + Abs(right, evaluate=False)
        self._relative = Landscape(Mul(right - left, Pow(size, -1, evaluate=False), evaluate=False), region)

    def points(self, tried: Sequence[Point], budget: int, is_cheap: bool) -> Iterator[Point]:
        """The points worth reading. The first of those `tried` are ordinary ones."""
        gap, region = self._gap, self._region
        sampler = Sampler(region, THOROUGH)
        valleys = list(islice(sampler.around([gap.formula]), _MOST_LANDMARKS)) if is_cheap else []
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
                self.doubts.append(
                    "the sides seem to meet inside the domain, so the inequality may not be strict"
                )
                return

    def doubts_at_the_ends(self) -> list[str]:
        """What the asymptotics say, where the gap is still closing as the numbers give out."""
        base = next(Sampler(self._region, THOROUGH).generic(1), None)
        if base is None or is_costly(self._gap.formula) or is_arithmetic(self._gap.formula):
            return []
        for symbol in self._region.free:
            for side in (1, -1):
                with suppress(*NO_ANSWER, NoValueError):
                    if self._fails_towards(base, symbol, side):
                        end = "upper" if side > 0 else "lower"
                        return [
                            f"it seems to fail beyond the reach of numbers, towards the {end} end of {symbol}"
                        ]
        return []

    def _fails_towards(self, base: Point, symbol: Symbol, side: int) -> bool:
        axis = Axis(self._region.span(symbol, base), max(_ON_THE_WAY_OUT))
        spots = [self._gap.at(base | {symbol: axis.whole(side * place)}) for place in _ON_THE_WAY_OUT]
        falls = [near.height - far.height for near, far in pairwise(spots) if near and far]
        # A gap that settles as fast as a power does has shown all that it will.
        if len(falls) < 2 or not 10 * falls[1] > falls[0] > 0:
            return False
        end = axis.span.high if side > 0 else axis.span.low
        others = {other: base[other] for other in self._region.free if other != symbol}
        line = self._region.in_free_symbols(self._gap.formula).xreplace(others)
        towards = side * S.Infinity if end is None else end, "-" if side > 0 else "+"
        return eventual_sign(line, symbol, *towards) < 0

    def _exact_near(self, spot: Spot) -> Iterator[Point]:
        """Points close to `spot` at which the sides may be exactly equal."""
        symbols = self._region.continuous
        choices = [list(roundings(spot.point[symbol])) or [spot.point[symbol]] for symbol in symbols]
        for rank in range(max(map(len, choices))):
            yield spot.point | {
                one: row[min(rank, len(row) - 1)] for one, row in zip(symbols, choices, strict=True)
            }
        simple = spot.point | {symbol: row[0] for symbol, row in zip(symbols, choices, strict=True)}
        for symbol in symbols if not is_costly(self._gap.formula) else ():
            yield from (
                simple | {symbol: value}
                for value in solutions(self._gap.formula.diff(symbol), symbol, simple)
            )
