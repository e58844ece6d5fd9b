"""Finding the kinks, poles, steps and peaks of an integrand, and cutting its range there.

Balls do not underflow, so a peak of any narrowness is a local maximum among the samples of the term
that makes it, even where that term is 10^-1000000 of the whole. That is why terms are watched one by one.
"""

from flint import arb

from symign.numerics.balls import ZERO, size_of
from symign.numerics.integration.pieces import Piece, Sample
from symign.numerics.origins import Place
from symign.numerics.survey.brackets import NARROW, Cut, is_sharp, summits, width, zoom
from symign.numerics.survey.gaps import FINEST_STEP, VISIBLE_STEP, GapSearch, check_searched
from symign.numerics.survey.watches import Kind, Watch
from symign.numerics.survey.zeros import cut_at_crossing, cut_at_phase, cut_at_zero
from symign.runtime.errors import PrecisionError

MAX_PIECES = 1500
# A piece with more peaks than one search can find is cut, and searched again, so many times in all.
_MOST_DOUBTS = 3
_SHARP_PEAK = 20
# One that spans so many e-folds of that distance needs no cut, unless the first nodes step over it.
_BROAD = 3
# A broad peak gets a piece of its own if its distance from the end is this far from the piece's scale.
_OFF_SCALE = 1000


class Surveyor:
    """Cuts pieces until none has a feature inside. `level` is the size below which a term does not matter."""

    def __init__(self, tolerance: arb, *, any_size: bool = False) -> None:
        self.tolerance, self.level = tolerance, ZERO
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
        if piece.curve.integrand.is_gated and (cut := cut_at_phase(piece, level)):
            return cut
        if cut := cut_at_zero(piece, level):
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
            if cut := cut_at_crossing(
                piece, Watch(suspect.register, suspect.kind, suspect.is_periodic), level
            ):
                return cut
        self._doubts += piece.doubt is not None
        if self._doubts > _MOST_DOUBTS:
            check_searched([piece])
        extremes = search.extremes()
        for top, _ in extremes:
            piece.insert(top)
        if extremes and (cut := cut_at_zero(piece, search.level)):
            return cut
        narrow = [top for top, is_narrow in extremes if is_narrow]
        return Cut(piece.place_at(narrow[len(narrow) // 2].t)) if narrow else None

    def raise_level(self, size: arb) -> None:
        self.level = self.level.max(size * self.tolerance).mid()

    def _peak(self, piece: Piece, watch: Watch, level: arb) -> Cut | None:
        def height(sample: Sample) -> arb:
            return size_of(sample.registers[watch.register]) * sample.weight

        for bracket in summits(piece.samples, height, _SHARP_PEAK):
            if not is_sharp(bracket[1].registers[watch.register]):
                continue
            before, top, after = bracket = zoom(piece, bracket, height, ZERO)
            value = size_of(top.registers[watch.register])
            hidden = watch.total is not None and value < size_of(top.registers[watch.total]) * self.tolerance
            if after.t - before.t > 2 * FINEST_STEP and (hidden or size_of(top.term) < level):
                continue
            if top.term.is_finite():
                self.raise_level(top.term.abs_lower() * (after.t - before.t) / 16)
            distance = abs(piece.locate(top.t)[1])
            if width(piece, bracket) < NARROW:
                return Cut(piece.place_at(top.t), (top.weight * (after.t - before.t) * 4).mid())
            piece.insert(top)
            if width(piece, bracket) > _BROAD:
                if after.t - before.t < VISIBLE_STEP:
                    return Cut(piece.place_at(top.t), is_landmark=False)
                continue
            if distance * _OFF_SCALE < piece.scale:
                return Cut(piece.place_at(top.t, 64), is_landmark=False)
            if distance > piece.scale * _OFF_SCALE:
                return Cut(piece.place_at(top.t), is_landmark=False)
        return None
