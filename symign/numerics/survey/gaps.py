"""The search of the gaps between samples, for peaks, wells and small regions that no sample shows.

A gap is cleared once its bounds show that its mass is negligible, or that each part of the integrand which
could make a narrow feature is monotonic or nearly constant. Any other gap is halved, the heaviest first.
"""

import heapq
from collections.abc import Iterator
from itertools import count, pairwise

from flint import arb, ctx

from symign.numerics.balls import ONE, ZERO, sign_of, size_of
from symign.numerics.integration.pieces import Piece, Sample
from symign.numerics.survey.enclosures import Spans
from symign.numerics.survey.intervals import modulus
from symign.numerics.survey.suspects import CALM, Suspect, is_cleared
from symign.numerics.survey.watches import Kind
from symign.runtime.errors import PrecisionError

FINEST_STEP = 2.0**-44
VISIBLE_STEP = 1 / 16
_MOST_GAPS = 4000
# After so many gaps, bounds that are merely loose no longer count against samples that follow a power law.
_PATIENCE = 40
_FAR = 3
_UNDERFLOW = (ONE / 2) ** 10_000


class GapSearch:
    """`level` is the mass that does not matter. It rises as mass is found, unless it has no `tolerance`."""

    def __init__(self, piece: Piece, level: arb, tolerance: arb) -> None:
        self._piece, self.level, self._tolerance = piece, level, tolerance
        self._known = {sample.t: sample for sample in piece.samples}
        self._waiting: list[tuple[arb, int, Sample, Sample, list[Suspect]]] = []
        self._order = count()
        self._searched: set[Suspect] = set()
        self._surveyed = [sample.t for sample in piece.samples]

    def crossings(self) -> Iterator[tuple[Sample, Suspect]]:
        """Search, and yield each sample that is across a kink or a jump from both its neighbours.

        If the work runs out, the piece is marked as doubtful.
        """
        suspects, ts = self._piece.curve.integrand.suspects, self._surveyed
        # The tails start where the terms stop mattering, and are mostly cleared whole.
        matter = [i for i, t in enumerate(ts) if t == 0 or size_of(self._known[t].term) > self.level]
        for marks in (
            (0.0, ts[max(matter[0] - 1, 0)], ts[0]),
            (0.0, ts[min(matter[-1] + 1, len(ts) - 1)], ts[-1]),
        ):
            for start, end in pairwise(dict.fromkeys(marks)):
                self._examine(self._known[start], self._known[end], suspects)
        for done in range(_MOST_GAPS):
            if not self._waiting:
                return
            weight, _, inner, outer, suspects = heapq.heappop(self._waiting)
            if -weight <= self.level:
                return
            low, high = sorted((inner.t, outer.t))
            if between := [t for t in ts if low < t < high]:
                middle = self._known[between[len(between) // 2]]
            else:
                middle = self._known[(low + high) / 2] = self._piece.sample((low + high) / 2)
                if middle.term.is_finite():
                    found = middle.term.abs_lower() * (high - low) * self._tolerance / 2**20
                    self.level = self.level.max(found).mid()
                self._searched.update(suspects)
                for suspect in suspects:
                    sides = [_side(sample, suspect) for sample in (inner, middle, outer)]
                    if None not in sides and sides[0] == sides[2] != sides[1]:
                        yield middle, suspect
                if done > _PATIENCE:
                    suspects = [one for one in suspects if not self._is_plain(one, inner, middle, outer)]
            if suspects and high - low > FINEST_STEP:
                self._examine(inner, middle, suspects)
                self._examine(middle, outer, suspects)
        if self._waiting and -self._waiting[0][0] > self.level:
            self._piece.doubt = self._piece.place_at(self._waiting[0][2].t)

    def _distance(self, sample: Sample, from_end: bool) -> arb:
        return self._piece.locate(sample.t, from_end)[1]

    def _is_blind(self, sample: Sample) -> bool:
        term = sample.term
        return not term.is_finite() or (term.contains(0) and size_of(term) > self.level + _UNDERFLOW)

    def _examine(self, inner: Sample, outer: Sample, suspects: list[Suspect]) -> None:
        piece = self._piece
        # Far out, the precision may no longer give the integrand at all. The rule does not go there.
        if abs(inner.t) >= _FAR and sum(map(self._is_blind, (inner, outer))) > (abs(outer.t - inner.t) > 1):
            return
        near, far = (inner, outer) if piece.end is None and outer.t > 0 else (outer, inner)
        distances = [self._distance(sample, outer.t > 0) for sample in (near, far)]
        program, mass = piece.curve.integrand.program, None
        # Slopes in x suit exponentials, and slopes in log x suit powers. On a short gap they do equally well.
        for logarithmic in (False, True) if distances[1] / distances[0] > 3 else (False,):
            spans = Spans(program, (near.registers, far.registers), distances, logarithmic)
            if not (suspects := [one for one in suspects if not is_cleared(one, spans)]):
                return
            if (bound := spans.mass(piece.curve.output)) is not None:
                mass = bound if mass is None else min(mass, bound)
                if mass <= self.level:
                    return
        if mass is None:
            mass = _likely_mass(suspects, spans, inner, outer)
        if mass > self.level:
            heapq.heappush(self._waiting, (-mass, next(self._order), inner, outer, suspects))

    def _is_plain(self, suspect: Suspect, *samples: Sample) -> bool:
        """Whether three samples follow a power of the distance, with no wave turning between them."""
        first, _, last = samples
        values = [sample.registers[suspect.register] for sample in samples]
        if not all(type(value) is arb and value.rel_accuracy_bits() > 8 for value in values):
            # A peak may have underflowed. Anything else is lost in cancellation.
            return suspect.kind is not Kind.PEAK or not any(size_of(value) < _UNDERFLOW for value in values)
        if suspect.is_periodic and any(
            not size_of(first.registers[i] - last.registers[i]) < 1
            for i in self._piece.curve.integrand.phases
            if type(first.registers[i]) is type(last.registers[i]) is arb
        ):
            return False
        a, b, c = (abs(value).log() for value in values)
        p, q, r = (abs(self._distance(sample, last.t > 0)).log() for sample in samples)
        return bool(abs(b - a - (c - a) * (q - p) / (r - p)) * 200 < 1 + abs(c - a) / 8)

    def extremes(self) -> list[tuple[Sample, bool]]:
        """The tops of peaks and the bottoms of wells that matter, and whether the rule could miss each."""
        samples = [self._known[t] for t in sorted(self._known)]
        found: dict[float, tuple[Sample, bool]] = {}
        for suspect in self._piece.curve.integrand.suspects:
            if suspect not in self._searched:
                continue
            heights = [_height(sample, suspect) for sample in samples]
            for i in range(1, len(samples) - 1):
                top, step = samples[i], min(samples[i + 1].t - samples[i].t, samples[i].t - samples[i - 1].t)
                if not (heights[i - 1] < heights[i] and not heights[i + 1] > heights[i]):
                    continue
                if size_of(top.term) > self.level and not _is_drowned(suspect, top):
                    narrow = all(self._falls(suspect, top, side * step) for side in (-1, 1))
                    found[top.t] = top, narrow or found.get(top.t, (top, False))[1]
        return [found[t] for t in sorted(found)]

    def _falls(self, suspect: Suspect, top: Sample, step: float) -> bool:
        fall = CALM // 3 if suspect.kind is Kind.STEP else CALM**2
        while abs(step) <= VISIBLE_STEP:
            if _height(self._piece.sample(top.t + step), suspect) * fall < _height(top, suspect):
                return True
            step *= 2
        return False


def check_searched(pieces: list[Piece]) -> None:
    """Refuse pieces on which the search ran out of work."""
    for place in filter(None, (piece.doubt for piece in pieces)):
        raise PrecisionError(
            f"no digit could be established: narrow peaks could not be ruled out near {place}"
        )


def _likely_mass(suspects: list[Suspect], spans: Spans, inner: Sample, outer: Sample) -> arb:
    """Beside a possible pole there is no bound. The samples are scaled by the rise that a peak may have."""
    if abs(outer.t - inner.t) > (VISIBLE_STEP if abs(inner.t) < _FAR else 1):
        return arb.pos_inf()
    mass = max((size_of(sample.term) for sample in (inner, outer) if sample.term.is_finite()), default=ZERO)
    for register in (suspect.register for suspect in suspects if suspect.kind is Kind.PEAK):
        if not (sizes := modulus(spans[register].values)):
            return arb.pos_inf()
        mass *= sizes[1].abs_upper() / max(size_of(end[register]) for end in spans.ends)
    return mass.mid() if mass.is_finite() else arb.pos_inf()


def _height(sample: Sample, suspect: Suspect) -> arb:
    value = sample.registers[suspect.register]
    if type(value) is not arb:
        return arb.nan()
    return abs(value) if suspect.kind is Kind.PEAK else 1 / (abs(value) + int(suspect.kind is Kind.STEP))


def _side(sample: Sample, suspect: Suspect) -> arb | int | None:
    value = sample.registers[suspect.register]
    if type(value) is not arb or suspect.kind is Kind.PEAK:
        return None
    if suspect.kind is Kind.STAIRS:
        return None if value.contains_integer() else value.floor()
    return sign_of(value) or None


def _is_drowned(suspect: Suspect, sample: Sample) -> bool:
    if suspect.addition is None:
        return False
    term, rest = (size_of(sample.registers[register]) for register in suspect.addition)
    return bool(term < rest * (ONE / 2) ** ctx.prec)
