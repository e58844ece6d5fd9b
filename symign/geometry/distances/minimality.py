"""Whether a geodesic is the shortest curve, from the curvature wherever a shorter one could run.

A disc holds no closed geodesic if its positive curvature totals less than 2π, or if it has a translation
symmetry. With curvature at most κ, each geodesic in it that is shorter than π/√κ is then the shortest. In
more dimensions κ must be 0, as in the theorem of Cartan and Hadamard. The curvature is sampled, on cells that
interval bounds show to hide no narrow feature.
"""

import heapq
import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations, compress, pairwise, product
from operator import add
from typing import Any

import sympy as sp
from flint import arb, arb_mat

from symign.numerics.balls import ZERO
from symign.numerics.landscape import Landscape
from symign.numerics.matrices import is_definite
from symign.numerics.survey.intervals import Interval, plus, sign
from symign.numerics.unary import over_interval

# The ends of each stretched coordinate, in steps of the lattice.
Cell = Sequence[tuple[float, float]]

_MOST_CELLS = 8000
_TOO_CURVED = "there is too much positive curvature within that distance"
# A shorter curve stays within half the length of one end, and a path on the lattice may be longer than it.
_RADIUS = 0.75
# Both theorems' limits, with a margin for the sampling.
_MOST_ANGLE, _MOST_TOTAL = 0.75 * math.pi, 1.5 * math.pi
_NEGLIGIBLE = 1e-4
_WIDEST, _STEEPEST, _SATURATED, _HIGH_POWER = 2, 16, 30, 12
_WAVES = (sp.sin, sp.cos, sp.besselj)
_EXPONENTIALS = (sp.exp, sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.erfc)
_WITHOUT_POLES = (*_WAVES, *_EXPONENTIALS, sp.atan, sp.asinh, sp.besseli)


class Surroundings:
    """A lattice in stretched coordinates, from `a`. `places` maps them to those of the `metric`'s entries.

    Along a coordinate with which the metric never `varies`, all nodes are alike, and one stands for them.
    """

    def __init__(
        self,
        metric: Landscape,
        places: Landscape,
        varies: Sequence[bool],
        a: list[arb],
        b: list[arb],
        length: float,
    ) -> None:
        self._metric, self._places, self._varies, self._length = metric, places, varies, length
        self._a, self._axes = a, range(len(a))
        self._steps = [1.0] * len(a)
        spans = [float(y - x) for x, y in zip(a, b, strict=True)]
        cheapest = list(map(min, self._costs([0] * len(a)), self._costs(spans)))
        steps = [max(abs(span), length / (cost or 1)) / 3 for span, cost in zip(spans, cheapest, strict=True)]
        # A logarithmic coordinate has a scale of its own.
        is_plain = [slope == 1 for slope in places.at([x + 0.5 for x in a], 1)[1][:: len(a) + 1]]
        self._steps = [
            step if plain else min(step, 1.25) for step, plain in zip(steps, is_plain, strict=True)
        ]
        end = (round(x / h) * v for x, h, v in zip(spans, self._steps, varies, strict=True))
        self._ends = [(0,) * len(a), tuple(end)]

    def doubt(self) -> str | None:
        """Why another curve may be shorter, or None."""
        most = (_MOST_ANGLE / self._length) ** 2 if len(self._axes) == 2 else 0
        if any(self._curvature(end)[0] > most for end in self._ends):
            return _TOO_CURVED
        if (cells := self._cells()) is None:
            return "the region within that distance is too large to examine"
        total = 0.0
        for _ in range(_MOST_CELLS):
            cell = cells.pop()
            if is_resolved := self._is_resolved(cell):
                curvature, metric = self._curvature([(low + high) / 2 for low, high in cell])
                widths = [high - low for low, high in cell]
                is_resolved = curvature * sum(float(metric[i, i]) * widths[i] ** 2 for i in self._axes) < 0.25
                total += is_resolved * curvature * math.prod(widths) * float(metric.det().sqrt())
                if curvature > most or not total < _MOST_TOTAL:
                    return _TOO_CURVED
            if not is_resolved:
                cells += product(*(sorted({(a, (a + b) / 2), ((a + b) / 2, b)}) for a, b in cell))
            if not cells:
                return None
        return "the metric changes too sharply within that distance to be examined"

    def _stretched(self, node: Sequence[float]) -> list[arb]:
        # A little off the lattice, which may pass through a removable singularity.
        return [(x + (k + 1 / 4099) * h).mid() for x, k, h in zip(self._a, node, self._steps, strict=True)]

    def _on_lattice(self, node: Sequence[float], order: int) -> tuple[arb_mat, list[list[arb]]]:
        """The metric in steps of the lattice, and the derivatives of its entries in their own coordinates."""
        point, slopes = self._places.at(self._stretched(node), 1)
        size, jet = len(point), self._metric.at([x.mid() for x in point], order)
        scales = [slopes[i * (size + 1)] * self._steps[i] for i in self._axes]
        entries = [jet[0][i * size + j] * scales[i] * scales[j] for i in self._axes for j in self._axes]
        return arb_mat(size, size, entries), jet

    def _costs(self, node: Sequence[float]) -> list[float]:
        """The least length of a move that changes each coordinate by a step, or 0 if it is not known."""
        inverse = self._on_lattice(node, 0)[0].inv(nonstop=True)
        return [float(inverse[i, i].rsqrt()) if inverse[i, i] > 0 else 0.0 for i in self._axes]

    def _cells(self) -> list[Cell] | None:
        """Those of a box that holds all nodes near either end, which Dijkstra's method finds."""
        cost, sliver = cache(self._costs), _NEGLIGIBLE * self._length
        moves = list(filter(any, product(*((-1, 0, 1) if varies else (0,) for varies in self._varies))))
        queue, reached = [(0.0, end) for end in self._ends], set[tuple[int, ...]]()
        while queue and len(reached) < _MOST_CELLS:
            distance, node = heapq.heappop(queue)
            if node in reached:
                continue
            reached.add(node)
            for move in moves:
                other = tuple(map(add, node, move))
                pairs = list(compress(zip(cost(node), cost(other), strict=True), move))
                # Towards an edge at a finite distance the steps shrink, and what is left is a sliver.
                is_at_edge = any(0 < there < min(here * 0.99, sliver) for here, there in pairs)
                if not is_at_edge and (further := distance + max(map(min, pairs))) < _RADIUS * self._length:
                    heapq.heappush(queue, (further, other))
        sides = [
            list(pairwise(range(min(column) - 1, max(column) + 2))) if varies else [(0, 0)]
            for column, varies in zip(zip(*reached, strict=True), self._varies, strict=True)
        ]
        return None if queue or math.prod(map(len, sides)) > _MOST_CELLS else list(product(*sides))

    def _is_resolved(self, cell: Cell) -> bool:
        low, high = (self._places.at(self._stretched(corner))[0] for corner in zip(*cell, strict=True))
        return all(_is_gentle(*step) for step in self._metric.steps_over(list(zip(low, high, strict=True))))

    def _curvature(self, node: Sequence[float]) -> tuple[float, arb_mat]:
        """A bound on the positive part of the sectional curvatures, and the metric in steps."""
        metric, jet = self._on_lattice(node, 2)
        bends, areas = _curvature_operator(len(node), *jet)
        if len(node) == 2:
            curvature = bends[0, 0] / areas[0, 0]
            return (max(0.0, float(curvature.upper())) if curvature.is_finite() else math.inf), metric
        return (
            0.0 if is_definite((areas * (_NEGLIGIBLE / self._length**2) - bends).tolist()) else math.inf
        ), metric


def _is_gentle(kind: Any, arguments: list[Interval], is_linear: bool) -> bool:
    """Whether one step of a formula has no room for a narrow peak, well or jump."""
    first = arguments[0]
    if first is None or kind == "*":
        return True
    if kind == "+":
        ends = [end for one in arguments for end in one or (ZERO - 1, ZERO + 1)]
        total = plus(*arguments) if all(x >= 0 for x in ends) or all(x <= 0 for x in ends) else None
        return not sign(total) or _is_narrow(total)
    if kind.is_Pow and abs(kind.exp) > _HIGH_POWER:
        image = over_interval(kind)(first)
        return _is_narrow(image) or bool(image and max(map(abs, image)) < math.exp(-_SATURATED))
    if kind.is_Pow and kind.exp.is_Integer and (kind.exp > 0 or (is_linear and not first[0] * first[1] > 0)):
        # A pole along a plane is removable, or else it shows in the curvature beside it.
        return True
    if kind.func in _WITHOUT_POLES and first[1] - first[0] < _WIDEST:
        return True
    if kind.func in _EXPONENTIALS:
        return bool(first[0] > _SATURATED or first[1] < -_SATURATED)
    return kind.func not in _WAVES and _is_narrow(first)


def _is_narrow(ends: Interval) -> bool:
    return bool(ends and sign(ends) and 1 / _STEEPEST < ends[0] / ends[1] < _STEEPEST)


def _curvature_operator(
    size: int, values: list[arb], slopes: list[arb], bends: list[arb]
) -> tuple[arb_mat, arb_mat]:
    """R_ijkl and g_ik g_jl − g_il g_jk, with a row for each plane i < j and a column for each k < l."""
    axes, planes = range(size), list(combinations(range(size), 2))

    def g(i: int, j: int, *along: int) -> arb:
        place = i * size + j
        for k in along:
            place = place * size + k
        return (values, slopes, bends)[len(along)][place]

    pairs = list(product(axes, repeat=2))
    first = arb_mat([[(g(j, m, i) + g(i, m, j) - g(i, j, m)) / 2 for m in axes] for i, j in pairs])
    products = first * arb_mat(size, size, values).solve(first.transpose(), nonstop=True)

    def riemann(i: int, j: int, k: int, m: int) -> arb:
        linear = (g(i, m, j, k) + g(j, k, i, m) - g(i, k, j, m) - g(j, m, i, k)) / 2
        return linear + products[j * size + k, i * size + m] - products[j * size + m, i * size + k]

    areas = [[g(i, k) * g(j, m) - g(i, m) * g(j, k) for k, m in planes] for i, j in planes]
    return arb_mat([[riemann(*row, *column) for column in planes] for row in planes]), arb_mat(areas)
