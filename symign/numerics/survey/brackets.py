"""Three samples around a maximum, and how narrow the feature between them is."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from symign.numerics.balls import number_in
from symign.numerics.integration.pieces import Piece, Sample
from symign.numerics.origins import Place
from symign.numerics.survey.gaps import FINEST_STEP

# A feature is narrow if it is this small a share of its distance from the end of the piece.
NARROW = 0.2


Bracket = tuple[Sample, Sample, Sample]


class Cut(NamedTuple):
    place: Place
    # For the infinite piece that may follow.
    scale: arb | None = None
    is_landmark: bool = True


def is_sharp(value: object) -> bool:
    return number_in(value).rel_accuracy_bits() > 4


def summits(samples: list[Sample], height: Callable[[Sample], arb], sharpness: int) -> list[Bracket]:
    heights = [height(sample) for sample in samples]
    return [
        (samples[i - 1], samples[i], samples[i + 1])
        for i in range(1, len(samples) - 1)
        if heights[i - 1] < heights[i]
        and heights[i + 1] < heights[i]
        and (heights[i] ** 2 > heights[i - 1] * heights[i + 1] * sharpness or abs(samples[i].t) > 2.5)
    ]


def width(piece: Piece, bracket: Bracket) -> arb:
    before, top, after = bracket
    return top.weight * (after.t - before.t) / abs(piece.locate(top.t)[1])


def zoom(piece: Piece, bracket: Bracket, height: Callable[[Sample], arb], enough: arb) -> Bracket:
    """Narrow the bracket of a maximum until its three heights are alike, or its width is `enough`."""
    before, top, after = bracket
    while after.t - before.t > FINEST_STEP and not width(piece, (before, top, after)) < enough:
        best = height(top)
        left, right = (not height(side) * 1.3 > best for side in (before, after))
        # Two like heights far apart may have the summit between them.
        spans = sorted((top.t - before.t, after.t - top.t))
        if not (left or right) and spans[1] <= 2 * spans[0]:
            break
        on_left = left if left != right else top.t - before.t > after.t - top.t
        t = (top.t + (before if on_left else after).t) / 2
        if t in (before.t, top.t, after.t):
            break
        middle = piece.sample(t)
        if height(middle) > best:
            before, top, after = (before, middle, top) if on_left else (top, middle, after)
        else:
            before, after = (middle, after) if on_left else (before, middle)
    return before, top, after
