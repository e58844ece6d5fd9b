"""Where a few equations in as many unknowns hold, by a search of boxes that says whether it finished.

A box is dropped if an equation has no zero in it, or if the integrand has no mass there. Krawczyk's
operator shrinks a box around a regular solution. Any other box is halved, the heaviest first.
"""

import heapq
import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from flint import arb, arb_mat, ctx
from sympy import Expr, Rational, S, Symbol, Tuple

from symign.numerics.balls import ONE, ZERO
from symign.numerics.program import ball_of
from symign.numerics.scalar_fields import Box, Field
from symign.numerics.survey.intervals import modulus, sign
from symign.runtime.errors import UnsupportedError

Range = tuple[Symbol, Expr, Expr]

_BITS = 256
# So many boxes are searched before the integrand's mass is worth bounding.
_WEIGHTLESS = 30
_FINEST, _SHARP = 2.0**-44, 2.0**-200
# The nodes of a rule do not step over a feature that is this share of its range.
_VISIBLE = 2.0**-7
# An unbounded range is searched so many bits beyond the square of the largest constant.
_REACH_BITS = 64


class Problem(NamedTuple):
    equations: Sequence[Expr]
    ranges: Sequence[Range]
    integrand: Expr | None = None
    # A box in which this varies by less than 3 holds no feature narrower than itself.
    exponent: Expr | None = None


def solutions(problem: Problem, budget: int, tolerance: arb, level: arb = ZERO) -> list[arb] | None:
    """The first unknown at each solution that matters, as a ball; None if `budget` boxes do not settle it.

    A mass does not matter if it is below `level`, or below `tolerance` times a mass found elsewhere.
    """
    with ctx.workprec(_BITS):
        try:
            return _Search(problem, tolerance, level).run(budget)
        except UnsupportedError:
            return None


class _Search:
    def __init__(self, problem: Problem, tolerance: arb, level: arb) -> None:
        self._tolerance, self._level = tolerance, level
        unknowns = [limit[0] for limit in problem.ranges]
        sizes = [max(abs(one.p), one.q) for one in Tuple(*problem.equations).atoms(Rational)]
        reach = (2 * ONE) ** (_REACH_BITS + 2 * max(sizes, default=1).bit_length())
        self._start = [_ends(low, high, reach) for _, low, high in problem.ranges]
        self._is_bounded = [low.is_finite and high.is_finite for _, low, high in problem.ranges]
        self._equations = Field(problem.equations, unknowns)
        self._integrand, self._exponent = (_field([one], unknowns) for one in problem[2:])
        self._slopes = _field([one.diff(x) for one in problem.equations for x in unknowns], unknowns)
        self._found: list[Box] = []
        self._waiting: list[tuple[arb, int, Box]] = []
        self._order = count()

    def run(self, budget: int) -> list[arb] | None:
        self._examine(self._start, weigh=False)
        for done in range(budget):
            if not self._waiting or -self._waiting[0][0] <= self._level:
                return self._distinct()
            box = heapq.heappop(self._waiting)[2]
            shares = self._shares(box)
            axis = shares.index(max(shares))
            low, high = box[axis]
            is_long = not self._is_bounded[axis] and shares[axis] > 1
            middle = _far_middle(low, high) if is_long else ((low + high) / 2).mid()
            for half in ((low, middle), (middle, high)):
                self._examine([*box[:axis], half, *box[axis + 1 :]], weigh=done > _WEIGHTLESS)
        return None

    def _shares(self, box: Box) -> list[float]:
        """The widths, relative to a bounded range or else to the distance from 0."""
        return [
            float((high - low) / (end - start) if is_bounded else high.asinh() - low.asinh())
            for (low, high), (start, end), is_bounded in zip(box, self._start, self._is_bounded, strict=True)
        ]

    def _examine(self, box: Box, weigh: bool) -> None:
        if any(map(sign, self._equations.over(box))):
            return
        if not (mass := self._mass(box) if weigh else arb.pos_inf()) > self._level:
            return
        while (share := max(self._shares(box))) > _SHARP:
            if (smaller := self._contracted(box)) is None:
                return
            if max(self._shares(box := smaller)) * 2 > share:
                break
        shares = self._shares(box)
        course = self._exponent and self._exponent.over(box)[0]
        if max(shares) > _FINEST and not (course and course[1] - course[0] < 3):
            heapq.heappush(self._waiting, (-mass, next(self._order), box))
        elif shares[0] < _VISIBLE:
            self._found.append(box)

    def _mass(self, box: Box) -> arb:
        """An upper bound. The mass of a small part of the box raises the level."""
        if self._integrand is None:
            return arb.pos_inf()
        core = [((high + 63 * low) / 64, (high + 31 * low) / 32) for low, high in box]
        whole, part = (modulus(self._integrand.over(one)[0]) for one in (box, core))
        if part:
            self._level = self._level.max(part[0].abs_lower() * _volume(core) * self._tolerance).mid()
        # A tiny box may be the top of a larger feature.
        widening = math.prod(_VISIBLE / min(max(share, _SHARP), _VISIBLE) for share in self._shares(box))
        return (whole[1] * _volume(box) * widening).abs_upper() if whole else arb.pos_inf()

    def _contracted(self, box: Box) -> Box | None:
        """A part of the box that holds all its solutions; None if there are none."""
        size, balls = len(box), [low.union(high) for low, high in box]
        if self._slopes is None:
            return box
        slopes, centre = self._slopes.at(balls), [ball.mid() for ball in balls]
        values = self._equations.at(centre)
        if not all(type(one) is arb and one.is_finite() for one in slopes + values):
            return box
        jacobian = arb_mat(size, size, slopes)
        if not abs(jacobian.mid().det()) > 0:
            return box
        inverse = jacobian.mid().inv(nonstop=True).mid()
        offsets = arb_mat(size, 1, [ball - middle for ball, middle in zip(balls, centre, strict=True)])
        excess = inverse * jacobian - arb_mat(size, size, 1)
        images = arb_mat(size, 1, centre) - inverse * arb_mat(size, 1, values) - excess * offsets
        if not all(image.is_finite() for image in images.entries()):
            return box
        smaller = [
            (max(low, image.lower()), min(high, image.upper()))
            for (low, high), image in zip(box, images.entries(), strict=True)
        ]
        return None if any(low > high for low, high in smaller) else smaller

    def _distinct(self) -> list[arb]:
        """One solution may be found in several boxes that touch. The smallest stands for them."""
        kept: list[Box] = []
        for box in sorted(self._found, key=lambda box: max(self._shares(box))):
            around = [arb(low.mid(), (4 * (high - low) + _SHARP).abs_upper()) for low, high in box]
            if not any(all(a.overlaps(b[0]) for a, b in zip(around, old, strict=True)) for old in kept):
                kept.append(box)
        return [box[0][0].union(box[0][1]) for box in kept]


def _field(outputs: list[Expr | None], unknowns: list[Symbol]) -> Field | None:
    """An aid that the search can do without."""
    try:
        return None if None in outputs else Field(outputs, unknowns)
    except UnsupportedError:
        return None


def _ends(low: Expr, high: Expr, reach: arb) -> tuple[arb, arb]:
    """Just inside a finite end, at which the formulas may have a pole."""
    first, last = sorted(
        reach * int(S.Infinity == end or -1) if end.is_infinite else ball_of(end, lambda _: None).mid()
        for end in (low, high)
    )
    margin = (last - first).min(ONE) * _FINEST**3
    return (first + margin).mid(), (last - margin).mid()


def _far_middle(low: arb, high: arb) -> arb:
    """The middle on a doubly logarithmic scale, so that a few halvings reach any size."""
    return ((low.asinh().asinh() + high.asinh().asinh()) / 2).sinh().sinh().mid()


def _volume(box: Box) -> arb:
    return math.prod((high - low for low, high in box), start=ONE)
