"""The search for the low points of a formula on a region."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import arb, arb_mat, ctx
from sympy import Expr, Rational, Symbol

from symign.numerics.balls import PRECISION_LOCK
from symign.verification.axes import Axis
from symign.verification.region import Region
from symign.verification.scales import digits_of_constants, reach_of
from symign.verification.values import LARGEST_EXPONENT, Point, as_fraction, is_costly, real_at

_FIRST_STEP = 0.3
_FINEST_STEP = 1e-4
_NEAR_AN_END = 3
_NEWTON_STEPS = 14
_MOST_NEWTON_SYMBOLS = 4
_QUADRATURE_DIGITS = 12


class Spot(NamedTuple):
    point: Point
    height: arb


class Landscape:
    """A formula's heights. If it is `relaxed`, integers take any value, and only the spans bind."""

    def __init__(self, formula: Expr, region: Region, *, relaxed: bool = False) -> None:
        self.formula = formula
        self.digits = _QUADRATURE_DIGITS if is_costly(formula) else 50 + 2 * digits_of_constants(formula)
        self._region = region
        self._relaxed = relaxed
        self.reach = reach_of(formula) if relaxed else min(reach_of(formula), LARGEST_EXPONENT - 10)

    def upside_down(self) -> "Landscape":
        return Landscape(-self.formula, self._region, relaxed=self._relaxed)

    def axis(self, symbol: Symbol, point: Point) -> Axis:
        return Axis(self._region.span(symbol, point), self.reach)

    def at(self, values: Point) -> Spot | None:
        point = values if self._relaxed else self._region.admit(self._shortened(values))
        return None if point is None else self._spot(point)

    def lowest(self, points: Iterable[Point], count: int = 1) -> list[Spot]:
        """The lowest of some points that are already admitted."""
        return sorted(filter(None, map(self._spot, points)), key=lambda spot: spot.height.mid())[:count]

    def bottom(self, start: Spot, symbols: Sequence[Symbol], budget: int) -> Spot:
        """The floor of the valley that `start` is in, to many digits, or a spot of it that is below 0."""
        best = self._descend(start, symbols, budget)
        smooth = [symbol for symbol in symbols if not self._is_whole(symbol)]
        if best.height < 0 or is_costly(self.formula) or len(smooth) > _MOST_NEWTON_SYMBOLS:
            return best
        # Where scaling all symbols changes nothing, the floor is a line, so one symbol is also held still.
        for group in dict.fromkeys([tuple(smooth), tuple(smooth[1:]), *((one,) for one in smooth)]):
            best = self._newton(best, group) if group else best
        return best

    def touches(self, spot: Spot, symbols: Sequence[Symbol], digits: int = 5) -> bool:
        """Whether the height is closer to 0, by so many digits, than just beside the spot."""
        limit = abs(spot.height).abs_upper() * 10**digits
        for symbol in symbols:
            beside = (self._step(spot, symbol, step) for step in (0.01, -0.01))
            if all(other and abs(other.height) > limit for other in beside):
                return True
        return False

    def _shortened(self, point: Point) -> Point:
        """Rescaling to a known mass would otherwise double the length of the fractions at each step."""
        digits = self.digits + int(self.reach / 2)
        long = {s: v for s, v in point.items() if v.is_Rational and v.q.bit_length() > 8 * digits}
        with PRECISION_LOCK, ctx.workdps(digits):
            return point | {symbol: as_fraction(arb(v.p) / v.q, digits) for symbol, v in long.items()}

    def _spot(self, point: Point) -> Spot | None:
        height = real_at(self.formula, point, self.digits)
        return None if height is None else Spot(point, height)

    def _is_whole(self, symbol: Symbol) -> bool:
        return not self._relaxed and symbol in self._region.integers

    def _step(self, spot: Spot, symbol: Symbol, step: float) -> Spot | None:
        axis, here = self.axis(symbol, spot.point), spot.point[symbol]
        place = axis.place(here)
        if place is None:
            # From a closed end, the only way is inwards.
            if here != (axis.span.low if step > 0 else axis.span.high):
                return None
            place = math.copysign(_NEAR_AN_END, -step)
        value = (axis.value if self._relaxed else axis.whole)(place + step)
        if value == here and self._is_whole(symbol):
            value = here + (1 if step > 0 else -1)
        return None if value is None else self.at({**spot.point, symbol: value})

    def _descend(self, best: Spot, symbols: Sequence[Symbol], budget: int) -> Spot:
        """Go downhill one symbol at a time, with steps that grow on success and turn back on failure."""
        steps = dict.fromkeys(symbols, _FIRST_STEP)
        while budget > 0 and steps and not best.height < 0:
            for symbol, step in list(steps.items()):
                budget -= 1
                if (spot := self._step(best, symbol, step)) and spot.height < best.height:
                    best, steps[symbol] = spot, 3 * step
                elif abs(step) < _FINEST_STEP:
                    del steps[symbol]
                else:
                    steps[symbol] = -step / 2
        return best

    def _newton(self, best: Spot, symbols: Sequence[Symbol]) -> Spot:
        """Newton's steps follow a slanted valley, and double the digits of its floor each time."""
        if not all(best.point[symbol].is_Rational for symbol in symbols):
            return best
        with PRECISION_LOCK, ctx.workdps(self.digits):
            for _ in range(_NEWTON_STEPS):
                start, shifts = best, self._newton_step(best, symbols)
                # At the floor of a fourth power, a step covers only a third of the way.
                for length in (1, 3) if shifts else ():
                    spot = self._shifted(start, symbols, [length * shift for shift in shifts])
                    best = spot if spot and spot.height < best.height else best
                if best.height < 0 or not (start.height - best.height) * 10**6 > abs(best.height):
                    break
        return best

    def _newton_step(self, spot: Spot, symbols: Sequence[Symbol]) -> list[Rational]:
        widths = [as_fraction(arb(abs(spot.point[one].p) or 1) / spot.point[one].q, 2) for one in symbols]
        widths = [width / 10 ** (self.digits // 4) for width in widths]
        places = range(len(symbols))

        def rise(*towards: int, side: int = 1) -> arb:
            moved = self._shifted(spot, symbols, [side * widths[k] * towards.count(k) for k in places])
            return moved.height - spot.height if moved else arb.nan()

        ahead, behind = ([rise(k, side=side) for k in places] for side in (1, -1))
        curvature = arb_mat(len(symbols), len(symbols))
        for i, j in combinations_with_replacement(places, 2):
            bend = ahead[i] + behind[i] if i == j else rise(i, j) - ahead[i] - ahead[j]
            curvature[i, j] = curvature[j, i] = bend
        step = curvature.solve(arb_mat([[(behind[k] - ahead[k]) / 2] for k in places]), nonstop=True)
        if not all(abs(step[k, 0]) < 10 ** (self.digits // 4 + 3) for k in places):
            return []
        return [as_fraction(step[k, 0], self.digits // 2) * widths[k] for k in places]

    def _shifted(self, spot: Spot, symbols: Sequence[Symbol], shifts: Sequence[Rational]) -> Spot | None:
        pairs = zip(symbols, shifts, strict=True)
        return self.at(spot.point | {symbol: spot.point[symbol] + shift for symbol, shift in pairs})
