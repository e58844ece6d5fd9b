"""The lowest point of a function of one to three variables, by branch and bound."""

import heapq
import math
from collections.abc import Sequence
from itertools import count, islice, product

from flint import arb, ctx
from sympy import Symbol

from symign.core.parameters import range_of
from symign.inference.optima.axes import Axis
from symign.inference.optima.descent import Low, basin, descend, height
from symign.inference.optima.outskirts import is_clear
from symign.numerics.balls import NAN, ONE
from symign.numerics.landscape import Landscape
from symign.numerics.scalar_fields import Box
from symign.numerics.survey.intervals import sign
from symign.runtime.errors import UnsupportedError

# In steps of the landscape, so that the same input always gets the same search.
_WORK = 3_000_000
_FEWEST_BOXES, _MOST_BOXES = 1500, 6000
_MOST_TRIALS, _FIRST_STARTS, _LAST_STARTS = 400, 4, 12
_NEAR_EDGES = (4, 8, 16)
_NARROWEST = 2.0**-40

# The ends of each stretched coordinate.
Cell = list[tuple[float, float]]


class Search:
    """`lows` holds the end of each descent, and `is_complete` says that no point is lower than the lowest."""

    def __init__(self, landscape: Landscape, axes: Sequence[Axis]) -> None:
        self.is_complete = False
        self.landscape, self.axes = landscape, axes
        self.lows: list[Low] = []
        self._best = arb.pos_inf()
        self._basins: list[Box] = []

    def run(self, landmarks: Sequence[Sequence[arb]], is_convex: bool = False) -> list[Low]:
        """The lows, lowest first. `is_convex` vouches that a strict local minimum is the only one."""
        choices = [
            [*marks, *(axis.place(arb(u)) for u in ((0,) if marks else (0, -2, 2, -6, 6)))]
            for axis, marks in zip(self.axes, landmarks, strict=True)
        ]
        stride = math.prod(map(len, choices)) // _MOST_TRIALS + 1
        starts = self._lowest_first(list(map(list, islice(product(*choices), 0, None, stride))))
        for start in starts[: _FIRST_STARTS * is_convex]:
            if self._is_inner(low := descend(self.landscape, self.axes, start)):
                self.lows, self.is_complete = [low], True
                return self.lows
        for start in starts[:_FIRST_STARTS]:
            self._descend(start)
        # Cones are cheaper than boxes and cancel better, so they take over as near as they can.
        edge = next((edge for edge in _NEAR_EDGES if self._is_clear_beyond(edge)), None)
        window = [(-float(edge or axis.reach), float(edge or axis.reach)) for axis in self.axes]
        cells = self._branch(window, max(_FEWEST_BOXES, min(_MOST_BOXES, _WORK // self.landscape.cost)))
        left = self._lowest_first([self._centre(cell) for cell in cells[:: len(cells) // _MOST_TRIALS + 1]])
        for point in left[: _LAST_STARTS // 2] + left[:: 2 * len(left) // _LAST_STARTS + 1]:
            self._descend(point)
        self._try_edges(landmarks)
        self.lows.sort(key=lambda low: low.value.mid())
        if self.lows and not cells:
            reach, way_out = self.axes[0].reach, self.way_out(self.lows[0])
            self.is_complete = bool(edge) or is_clear(self.landscape, self.axes, reach, self._best, way_out)
        return self.lows

    def _is_clear_beyond(self, edge: int) -> bool:
        places = (
            axis.stretched(x) for low in self.lows for axis, x in zip(self.axes, low.point, strict=True)
        )
        return all(abs(u) < edge - 1 for u in places) and is_clear(
            self.landscape, self.axes, edge, self._best
        )

    def _is_inner(self, low: Low) -> bool:
        return low.settled and not any(map(Axis.edge, self.axes, low.point))

    def way_out(self, low: Low) -> tuple[int, int] | None:
        """An axis at the edge of whose window the point lies, with the side. An infinite end comes first."""
        edges = [(i, side) for i, axis in enumerate(self.axes) if (side := axis.edge(low.point[i]))]
        infinite = [(i, side) for i, side in edges if (self.axes[i].low, self.axes[i].high)[side > 0] is None]
        return next(iter(infinite + edges), None)

    def _try_edges(self, landmarks: Sequence[Sequence[arb]]) -> None:
        """A spike on an observation can be too narrow for any box, and a slope too slight for a descent."""
        if not self.lows:
            return
        best = min(self.lows, key=lambda low: low.value.mid())
        bases = [best.point]
        bases += [
            [*best.point[:i], x, *best.point[i + 1 :]] for i, marks in enumerate(landmarks) for x in marks
        ]
        trials = [
            [*base[:i], axis.place(arb(side * axis.reach)), *base[i + 1 :]]
            for i, axis in enumerate(self.axes)
            for side in (-1, 1)
            for base in bases
            if base[i] is best.point[i]
        ]
        for point in self._lowest_first(trials)[:1]:
            if not (value := height(self.landscape, point)) > best.value:
                self.lows.append(Low(value, point, False))

    def _lowest_first(self, points: Sequence[list[arb]]) -> list[list[arb]]:
        pairs = [(height(self.landscape, point), point) for point in points]
        return [
            point for _, point in sorted((p for p in pairs if p[0].is_finite()), key=lambda p: p[0].mid())
        ]

    def _descend(self, start: list[arb]) -> None:
        if self._in_basin([(x, x) for x in start]):
            return
        low = descend(self.landscape, self.axes, start)
        if not low.value.is_finite() or self._in_basin([(x, x) for x in low.point]):
            return
        self.lows.append(low)
        self._best = min(self._best, (low.value + abs(low.value) * (ONE / 2) ** (ctx.prec // 2)).upper())
        if low.settled and (box := basin(self.landscape, self.axes, low.point)):
            self._basins.append(box)

    def _in_basin(self, box: Box) -> bool:
        return any(
            all(low <= a and b <= high for (a, b), (low, high) in zip(box, known, strict=True))
            for known in self._basins
        )

    def _box(self, cell: Cell) -> Box:
        return [
            (axis.place(arb(a)), axis.place(arb(b))) for axis, (a, b) in zip(self.axes, cell, strict=True)
        ]

    def _centre(self, cell: Cell) -> list[arb]:
        return [axis.place(arb((a + b) / 2)) for axis, (a, b) in zip(self.axes, cell, strict=True)]

    def _floor(self, cell: Cell) -> arb:
        bounds = self.landscape.over(self._box(cell))[0][0]
        return bounds[0].lower() if bounds else arb.neg_inf()

    def _branch(self, window: Cell, boxes: int) -> list[Cell]:
        """The cells that could not be ruled out."""
        order, narrow = count(), []
        queue = [(0, next(order), window, arb.neg_inf())]
        for _ in range(boxes):
            if not queue:
                break
            depth, _, cell, floor = heapq.heappop(queue)
            if floor > self._best or self._is_ruled_out(cell):
                continue
            if max(b - a for a, b in cell) < _NARROWEST:
                narrow.append(cell)
                continue
            for half, bound in self._halves(cell, floor):
                if not bound > self._best:
                    heapq.heappush(queue, (depth + 1, next(order), half, bound))
        left = narrow + [cell for _, _, cell, floor in queue if not floor > self._best]
        return [cell for cell in left if not self._in_basin(self._box(cell))]

    def _is_ruled_out(self, cell: Cell) -> bool:
        box, centre = self._box(cell), self._centre(cell)
        if self._in_basin(box):
            return True
        slopes = self.landscape.over(box, 1)[1]
        for axis, (a, b), way in zip(self.axes, cell, map(sign, slopes), strict=True):
            if (way > 0 and a > -axis.reach) or (way < 0 and b < axis.reach):
                return True
        bound = height(self.landscape, centre)
        if bound < self._best:
            self._descend(centre)
        for x, (low, high), slope in zip(centre, box, slopes, strict=True):
            bound += (slope[1] * (low - x)).min(slope[0] * (high - x)) if slope else NAN
        return bool(bound > self._best)

    def _halves(self, cell: Cell, floor: arb) -> list[tuple[Cell, arb]]:
        """Cut where that raises the bounds most, or else across the widest side."""
        cuts, widest = [], max(b - a for a, b in cell)
        for i, (a, b) in enumerate(cell):
            halves = [[*cell[:i], part, *cell[i + 1 :]] for part in ((a, (a + b) / 2), ((a + b) / 2, b))]
            floors = [self._floor(half) for half in halves]
            gain = sum(float((min(one, self._best) - floor) / (self._best - floor)) for one in floors)
            score = gain if gain > 0.05 and (b - a) * 256 > widest else 0
            cuts.append((score, b - a, list(zip(halves, floors, strict=True))))
        return max(cuts, key=lambda cut: cut[:2])[2]


def not_shown(unknowns: Sequence[Symbol], axes: Sequence[Axis], low: Low) -> UnsupportedError:
    trends = [
        f", and the objective improves there as {one} tends to {range_of(one)[side > 0]}"
        for one, axis, x in zip(unknowns, axes, low.point, strict=True)
        if (side := axis.edge(x))
    ]
    return UnsupportedError(
        f"no point is shown to be the global optimum: the best one found is {shown(unknowns, low)}"
        f"{''.join(trends[:1])}"
    )


def shown(unknowns: Sequence[Symbol], low: Low) -> str:
    return ", ".join(f"{one} = {float(arb(x)):.12g}" for one, x in zip(unknowns, low.point, strict=True))
