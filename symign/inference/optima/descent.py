"""Newton's method from one start, in coordinates that put the ends of each range far away."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from symign.inference.optima.axes import Axis
from symign.numerics.balls import NAN, ONE, ZERO
from symign.numerics.landscape import Landscape
from symign.numerics.matrices import is_definite
from symign.numerics.scalar_fields import Box
from symign.numerics.survey.intervals import sign

_MOST_STEPS = 120


class Low(NamedTuple):
    """Where a descent stopped. It has `settled` if Newton's steps shrank to nothing."""

    value: arb
    point: list[arb]
    settled: bool


def height(landscape: Landscape, point: Sequence[arb]) -> arb:
    return landscape.at(point)[0][0]


def basin(landscape: Landscape, axes: Sequence[Axis], point: Sequence[arb]) -> Box | None:
    """A box around a local minimum in which nothing is lower.

    The function rises away from each kink or edge that holds the point, and is convex in the other variables.
    """
    size, hessian = len(axes), landscape.at(point, 2)[2]
    free = [i for i, axis in enumerate(axes) if point[i] not in axis.kinks and not axis.edge(point[i])]
    rates = [axis.rates(x)[0] for axis, x in zip(axes, point, strict=True)]
    radii = {i: hessian[i * size + i].rsqrt() for i in free}
    scale = min(((rates[i] / radii[i]).mid() for i in free), default=ONE)
    for step in range(1, 30 if scale.is_finite() else 0):
        reaches = [(scale * radii[i] if i in free else rates[i]) / 2**step for i in range(size)]
        box = [((x - r).mid(), (x + r).mid()) for x, r in zip(point, reaches, strict=True)]
        face = [box[i] if i in free else (x, x) for i, x in enumerate(point)]
        balls = [ends[0].union(ends[1]) if ends else NAN for ends in landscape.over(face, 2)[2]]
        if is_definite([[balls[i * size + j] for j in free] for i in free]) and all(
            _rises(landscape, box, i, point[i], side, rates[i])
            for i in range(size)
            for side in (-1, 1)
            if i not in free and side != axes[i].edge(point[i])
        ):
            return box
    return None


def _rises(landscape: Landscape, box: Box, axis: int, x: arb, side: int, rate: arb) -> bool:
    """Whether the function rises all over the part of the box that lies on one side of x."""
    near = (x + side * rate * (ONE / 2) ** (ctx.prec // 2)).mid()
    part = (near, box[axis][1]) if side > 0 else (box[axis][0], near)
    return sign(landscape.over([*box[:axis], part, *box[axis + 1 :]], 1)[1][axis]) == side


def descend(landscape: Landscape, axes: Sequence[Axis], start: Sequence[arb]) -> Low:
    point, tiny = list(start), (ONE / 2) ** (ctx.prec // 2)
    value = height(landscape, point)
    for _ in range(_MOST_STEPS):
        for i, axis in enumerate(axes):
            if axis.kinks:
                kink = min(axis.kinks, key=lambda one: abs(one - point[i]).mid())
                trial = [*point[:i], kink, *point[i + 1 :]]
                if height(landscape, trial) < value:
                    point, value = trial, height(landscape, trial)
        point, free = _freed(landscape, axes, point, tiny)
        move, is_newton = _direction(landscape, axes, point, free)
        if move is None:
            break

        def moved(length: arb, point: list[arb] = point, move: dict[int, arb] = move) -> list[arb]:
            return [
                axis.place(axis.stretched(x) + length * move[i]) if i in move else x
                for i, (axis, x) in enumerate(zip(axes, point, strict=True))
            ]

        size = max((abs(step).mid() for step in move.values()), default=ZERO)
        if size < tiny:
            return Low(height(landscape, moved(ONE)), moved(ONE), is_newton)
        length = ONE.min(4 / size).mid()
        trial_value = height(landscape, moved(length))
        # Close to the minimum, a step gains less than rounding can show.
        if not (is_newton and size < tiny.sqrt() and not trial_value > value):
            while not trial_value < value and length * size > tiny:
                length /= 4
                trial_value = height(landscape, moved(length))
            if not trial_value < value:
                break
            while size > 2.0**-20 and (further := height(landscape, moved(2 * length))) < trial_value:
                length, trial_value = 2 * length, further
        point, value = moved(length), trial_value
    return Low(value, point, False)


def _freed(
    landscape: Landscape, axes: Sequence[Axis], point: list[arb], tiny: arb
) -> tuple[list[arb], list[int]]:
    """The coordinates that no kink or edge holds. One on a kink that does not hold it is moved off."""
    free = []
    for i, axis in enumerate(axes):
        if point[i] in axis.kinks:
            nudge = tiny * axis.rates(point[i])[0]
            sides = {side: [*point[:i], (point[i] + side * nudge).mid(), *point[i + 1 :]] for side in (-1, 1)}
            falling = [near for side, near in sides.items() if not side * landscape.at(near, 1)[1][i] > ZERO]
            if not falling:
                continue
            point = falling[0]
        elif (side := axis.edge(point[i])) and not side * landscape.at(point, 1)[1][i] > ZERO:
            continue
        free.append(i)
    return point, free


def _direction(
    landscape: Landscape, axes: Sequence[Axis], point: Sequence[arb], free: Sequence[int]
) -> tuple[dict[int, arb] | None, bool]:
    """A step downhill, and whether it is Newton's own, without damping."""
    if not free:
        return {}, True
    _, gradient, hessian = landscape.at(point, 2)
    rates = [axis.rates(x) for axis, x in zip(axes, point, strict=True)]
    slopes = {i: gradient[i] * rates[i][0] for i in free}
    rows = [
        [
            hessian[i * len(axes) + j] * rates[i][0] * rates[j][0] + (i == j) * slopes[i] * rates[i][1]
            for j in free
        ]
        for i in free
    ]
    for damping in (0, *(4.0**power for power in range(-5, 12))):
        damped = [
            [entry + (k == m) * damping * (abs(entry) + abs(slopes[free[k]])) for m, entry in enumerate(row)]
            for k, row in enumerate(rows)
        ]
        if is_definite(damped):
            steps = arb_mat(damped).solve(arb_mat([[-slopes[i]] for i in free]), algorithm="approx")
            return dict(zip(free, steps.entries(), strict=True)), not damping
    return None, False
