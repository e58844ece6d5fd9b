"""Finding the kinks, poles, steps and peaks of an integrand, and cutting its range there.

Balls do not underflow, so a peak of any narrowness is a local maximum among the samples of the term
that makes it, even where that term is 10^-1000000 of the whole. That is why terms are watched one by one.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx

from symign.numerics.balls import ZERO, as_ball
from symign.numerics.integrand import Origin, Place, number_in
from symign.numerics.integration.pieces import Piece, Sample, size_of
from symign.numerics.roots import bracketed_root, sign_of
from symign.numerics.survey.gaps import FINEST_STEP, VISIBLE_STEP, GapSearch, check_searched
from symign.numerics.survey.watching import Kind, Watch
from symign.runtime.errors import PrecisionError

MAX_PIECES = 1500
# A piece with more peaks than one search can find is cut, and searched again, so many times in all.
_MOST_DOUBTS = 3
_STEEP_JUMP = 20
_SHARP_DIP, _SHARP_PEAK = 4, 20
# A feature is narrow if it is this small a share of its distance from the end of the piece.
_NARROW = 0.2
# One that spans so many e-folds of that distance needs no cut, unless the first nodes step over it.
_BROAD = 3
# A broad peak gets a piece of its own if its distance from the end is this far from the piece's scale.
_OFF_SCALE = 1000

Bracket = tuple[Sample, Sample, Sample]


class Cut(NamedTuple):
    place: Place
    # For the infinite piece that may follow.
    scale: arb | None = None
    is_landmark: bool = True


class Surveyor:
    """Cuts pieces until none has a feature inside. `level` is the size below which a term does not matter."""

    def __init__(self, tolerance: arb, level: arb = ZERO, *, any_size: bool = False) -> None:
        self.tolerance, self.level = tolerance, level
        # Whether a feature counts however small it is beside the whole, which may then be infinite.
        self._any_size = any_size
        self.landmarks: list[Place] = []
        self._count = self._doubts = 0

    def partition(self, pieces: list[Piece]) -> list[Piece]:
        waiting, done = list(pieces), []
        while waiting:
            piece = waiting.pop(0)
            self._count += 1
            if self._count > MAX_PIECES:
                raise PrecisionError(
                    "no digit could be established: the integrand has too many kinks, poles or oscillations "
                    f"near {piece.start.position().str(6, radius=False)}"
                )
            piece.survey(self.tolerance, self.level)
            if cut := self._find_cut(piece):
                waiting += piece.split(cut.place, cut.scale)
                self.landmarks += [cut.place] * cut.is_landmark
            else:
                done.append(piece)
        return done

    def _find_cut(self, piece: Piece) -> Cut | None:
        # One sample may sit on top of a peak, and so overstate the integral.
        level = ZERO if self._any_size else self.level.max(piece.height() * self.tolerance / 2**20)
        watches = piece.curve.integrand.watches
        if piece.curve.integrand.is_gated and (cut := _unresolved_phase(piece, level)):
            return cut
        if cut := _zero(piece, level):
            return cut
        for watch in watches:
            if watch.kind is Kind.PEAK and (cut := self._peak(piece, watch, level)):
                return cut
        if piece.curve.integrand.suspects and (cut := self._hidden(piece, level)):
            return cut
        # Far out, a growing term is a sign of divergence and not a measure of the integral.
        core = [sample.term.abs_lower() for sample in piece.samples if abs(sample.t) <= 3]
        self.raise_level(max((size for size in core if size.is_finite()), default=ZERO) / 16)
        return None

    def _hidden(self, piece: Piece, level: arb) -> Cut | None:
        """A feature between the samples. One that is broad enough for the rule becomes a sample."""
        search = GapSearch(piece, level, ZERO if self._any_size else self.tolerance)
        for sample, suspect in search.crossings():
            piece.insert(sample)
            if cut := _crossing(piece, Watch(suspect.register, suspect.kind, suspect.is_periodic), level):
                return cut
        self._doubts += piece.doubt is not None
        if self._doubts > _MOST_DOUBTS:
            check_searched([piece])
        extremes = search.extremes()
        for top, _ in extremes:
            piece.insert(top)
        if extremes and (cut := _zero(piece, search.level)):
            return cut
        narrow = [top for top, is_narrow in extremes if is_narrow]
        return Cut(piece.place_at(narrow[len(narrow) // 2].t)) if narrow else None

    def raise_level(self, size: arb) -> None:
        self.level = self.level.max(size * self.tolerance).mid()

    def _peak(self, piece: Piece, watch: Watch, level: arb) -> Cut | None:
        def height(sample: Sample) -> arb:
            return size_of(sample.registers[watch.register]) * sample.weight

        for bracket in _summits(piece.samples, height, _SHARP_PEAK):
            if not _is_sharp(bracket[1].registers[watch.register]):
                continue
            before, top, after = bracket = _zoom(piece, bracket, height, ZERO)
            value = size_of(top.registers[watch.register])
            hidden = watch.total is not None and value < size_of(top.registers[watch.total]) * self.tolerance
            if after.t - before.t > 2 * FINEST_STEP and (hidden or size_of(top.term) < level):
                continue
            if top.term.is_finite():
                self.raise_level(top.term.abs_lower() * (after.t - before.t) / 16)
            distance = abs(piece.locate(top.t)[1])
            if _width(piece, bracket) < _NARROW:
                return Cut(piece.place_at(top.t), (top.weight * (after.t - before.t) * 4).mid())
            piece.insert(top)
            if _width(piece, bracket) > _BROAD:
                if after.t - before.t < VISIBLE_STEP:
                    return Cut(piece.place_at(top.t), is_landmark=False)
                continue
            if distance * _OFF_SCALE < piece.scale:
                return Cut(piece.place_at(top.t, 64), is_landmark=False)
            if distance > piece.scale * _OFF_SCALE:
                return Cut(piece.place_at(top.t), is_landmark=False)
        return None


def _zero(piece: Piece, level: arb) -> Cut | None:
    for watch in piece.curve.integrand.watches:
        if watch.kind is not Kind.PEAK and (
            cut := _crossing(piece, watch, level) or _dip(piece, watch, level)
        ):
            return cut
    return None


def _unresolved_phase(piece: Piece, level: arb) -> Cut | None:
    """A place where the samples are too far apart to see an oscillation turn on a term that matters."""
    integrand = piece.curve.integrand
    for left, right in sorted(pairwise(piece.samples), key=lambda pair: abs(pair[0].t)):
        turns = (number_in(left.registers[i]) - number_in(right.registers[i]) for i in integrand.phases)
        coarse = abs(left.t) < 3 and any(abs(turn) > 1 for turn in turns)
        if coarse and not _is_negligible(piece, level, left, right):
            return Cut(piece.place_at(left.t), is_landmark=False)
    return None


def _is_sharp(value: object) -> bool:
    return number_in(value).rel_accuracy_bits() > 4


def _summits(samples: list[Sample], height: Callable[[Sample], arb], sharpness: int) -> list[Bracket]:
    heights = [height(sample) for sample in samples]
    return [
        (samples[i - 1], samples[i], samples[i + 1])
        for i in range(1, len(samples) - 1)
        if heights[i - 1] < heights[i]
        and heights[i + 1] < heights[i]
        and (heights[i] ** 2 > heights[i - 1] * heights[i + 1] * sharpness or abs(samples[i].t) > 2.5)
    ]


def _width(piece: Piece, bracket: Bracket) -> arb:
    before, top, after = bracket
    return top.weight * (after.t - before.t) / abs(piece.locate(top.t)[1])


def _zoom(piece: Piece, bracket: Bracket, height: Callable[[Sample], arb], enough: arb) -> Bracket:
    """Narrow the bracket of a maximum until its three heights are alike, or its width is `enough`."""
    before, top, after = bracket
    while after.t - before.t > FINEST_STEP and not _width(piece, (before, top, after)) < enough:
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


def _is_negligible(piece: Piece, level: arb, *samples: Sample) -> bool:
    integrand = piece.curve.integrand
    if integrand.is_gated and not all(
        size_of(integrand.envelope(sample.registers)) * sample.weight <= level for sample in samples
    ):
        return False
    return all(size_of(sample.term) <= level for sample in samples)


def _crossing(piece: Piece, watch: Watch, level: arb) -> Cut | None:
    stairs = watch.kind is Kind.STAIRS
    known = []
    for sample in piece.samples:
        value = sample.registers[watch.register]
        if type(value) is arb and (not value.contains_integer() if stairs else sign_of(value)):
            known.append((sample, value, value.floor() if stairs else sign_of(value)))
    changes = [(first, second) for first, second in pairwise(known) if first[2] != second[2]]
    for (left, a, low), (right, b, high) in sorted(changes, key=lambda pair: abs(pair[0][0].t)):
        if watch.kind is Kind.STEP and not abs(a - b) > _STEEP_JUMP:
            continue
        # Where samples vanish exactly, the other side of a jump need not.
        telling = piece.curve.integrand.is_gated or not left.term.is_zero()
        skippable = watch.periodic and watch.kind is not Kind.POLE and telling
        if skippable and _is_negligible(piece, level, left, right):
            continue
        target = (arb(low + high + 1) / 2).floor() if stairs else ZERO
        if cut := _root(piece, left.t, right.t, watch.register, target):
            return cut
    return None


def _root(piece: Piece, left: float, right: float, register: int, target: arb) -> Cut | None:
    first = sign_of(piece.sample(left).registers[register] - target)
    while abs(piece.locate(right, left > 0)[1] / piece.locate(left, left > 0)[1]).log().abs_lower() > 1:
        middle = (left + right) / 2
        side = sign_of(number_in(piece.sample(middle).registers[register]) - target)
        if not side or middle in (left, right):
            break
        left, right = (middle, right) if side == first else (left, middle)
    return _cut_at_zero(piece, left, right, lambda origin, d: number_in(origin.sample(d)[register]) - target)


def _cut_at_zero(
    piece: Piece, left: float, right: float, function: Callable[[Origin, arb], arb]
) -> Cut | None:
    (origin, offset), near, _ = piece.locate(left, left > 0)
    far = piece.locate(right, left > 0)[1]
    bits = 2 * ctx.prec
    if not origin.bound and not as_ball(origin.position()).is_exact():
        # Otherwise each root would inherit the error of the one before.
        origin = Origin(piece.curve, number=as_ball(origin.position()).mid())
    with ctx.workprec(ctx.prec * 4):
        root = bracketed_root(lambda distance: function(origin, offset + distance), near, far, bits)
        if root is None:
            return None
        position = as_ball(origin.position()) + offset + root
    # The variable itself has no rule for its distance from a ball around zero.
    position = ZERO if position.contains(0) else position
    return Cut(Place(Origin(piece.curve, number=position)), piece.scale.max(abs(root)).mid())


def _dip(piece: Piece, watch: Watch, level: arb) -> Cut | None:
    """A zero without a change of sign, two zeros close together, or a near miss."""
    if watch.kind is Kind.STAIRS or (watch.kind is Kind.STEP and not watch.periodic):
        return None

    def depth(sample: Sample) -> arb:
        size = size_of(sample.registers[watch.register])
        return arb.pos_inf() if size.is_zero() else 1 / size

    for bracket in _summits(piece.samples, depth, _SHARP_DIP):
        if not (
            _is_sharp(bracket[0].registers[watch.register])
            and _is_sharp(bracket[2].registers[watch.register])
        ):
            continue
        if watch.kind is Kind.STEP and all(depth(sample) * _STEEP_JUMP > 1 for sample in bracket):
            continue
        # The samples beside a steep dip say nothing of the term at its bottom.
        if watch.periodic and watch.kind is not Kind.STEP and _is_negligible(piece, level, *bracket):
            continue
        before, top, after = bracket = _zoom(piece, bracket, depth, arb(_NARROW / 8))
        if not _width(piece, bracket) < _NARROW:
            continue
        if (
            watch.periodic
            and watch.kind is Kind.STEP
            and _is_negligible(piece, level, _zoom(piece, bracket, depth, ZERO)[1])
        ):
            continue
        for left, right in pairwise(bracket):
            crosses = number_in(left.registers[watch.register]) * number_in(right.registers[watch.register])
            if (
                type(crosses) is arb
                and crosses < 0
                and (cut := _root(piece, left.t, right.t, watch.register, ZERO))
            ):
                return cut
        step = (abs(piece.locate(top.t)[1]) * arb(0.5) ** (ctx.prec + 8)).mid()

        def slope(origin: Origin, distance: arb, step: arb = step) -> arb:
            ahead, behind = (number_in(origin.sample(distance + d)[watch.register]) for d in (step, -step))
            return abs(ahead) - abs(behind)

        if cut := _cut_at_zero(piece, before.t, after.t, slope):
            return cut
        # The error of an outer variable drowns the slope. Samples crowd at a cut, and find the zeros near it.
        if piece.curve.point() is None and _is_sharp(top.registers[watch.register]):
            return Cut(piece.place_at(top.t), is_landmark=False)
    return None
