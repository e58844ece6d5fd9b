"""The trapezoidal rule in t on one piece, with the step halved until new nodes confirm the old ones."""

import math
from itertools import accumulate

from flint import arb, ctx

from symign.numerics.balls import ONE, ZERO, Ball, size_of, widened
from symign.numerics.integration.nodes import mild_parameter
from symign.numerics.integration.pieces import SURVEY_STEP, Piece, Sample, is_within
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

# Terms must fall at least like exp(-t/3), so that the last one bounds all that follow.
_DECAY_RATE = 1 / 3
_EXPONENTIAL_REACH, _MILD_REACH = 2.75, 50
_NEARLY = 0.24
_VANISHED = (ONE / 2) ** 10_000


def reach(piece: Piece, side: int, level: arb) -> tuple[float, float] | None:
    """On one side, |t| of the last sample that matters and of the next; None unless the terms die out."""
    known = [sample for sample in piece.samples[::side] if sample.t * side >= 0 and sample.term.is_finite()]
    # Balls around zero are the noise of cancellation, and say little beside sharper samples.
    telling = [index for index, sample in enumerate(known) if _is_telling(sample, level)]
    if telling:
        known = known[: telling[-1] + (1 if size_of(known[telling[-1]].term) <= level else 2)]
        known += [] if len(known) > 1 else [sample for sample in piece.samples if sample.t == side / 2]
    if len(known) < 2 or not _dies_out(known[-2], known[-1], level):
        return None
    last = max((index for index, sample in enumerate(known) if size_of(sample.term) > level), default=0)
    return abs(known[last].t), abs(known[last + 1].t)


def _is_telling(sample: Sample, level: arb) -> bool:
    return not sample.term.contains(0) or size_of(sample.term) <= level * _VANISHED


def _dies_out(before: Sample, last: Sample, level: arb) -> bool:
    size = size_of(last.term)
    decay = arb(abs(last.t - before.t) * _DECAY_RATE).exp()
    underflows = size <= level * _VANISHED and last.term.rel_accuracy_bits() < 4
    return size.is_zero() or underflows or (size <= level and size * decay < size_of(before.term))


def march(piece: Piece, side: int, level: arb) -> tuple[float, float] | None:
    """Like `reach`, after sampling further out, where the mass of a logarithmic tail lies."""
    t = max(abs(sample.t) for sample in piece.samples if sample.t * side >= 0)
    while t < 2 * ctx.prec and not piece.curve.integrand.is_nested:
        t = float(int(t * 1.25))
        sample = piece.sample(side * t, level)
        if not sample.term.is_finite() or not _is_telling(sample, level):
            break
        piece.samples.insert(0 if side < 0 else len(piece.samples), sample)
        if found := reach(piece, side, level):
            return found
    return None


class Trapezoid:
    def __init__(
        self, piece: Piece, reaches: dict[int, tuple[float, float]], level: arb, tolerance: arb
    ) -> None:
        if piece.end is None and reaches[1][1] <= _EXPONENTIAL_REACH and reaches[-1][1] < _MILD_REACH:
            piece = piece.mild()
            reaches = {
                side: (side * mild_parameter(side * matters), max(side * mild_parameter(side * end), 1.0))
                for side, (matters, end) in reaches.items()
            }
        self.piece, self._level, self._tolerance = piece, level, tolerance
        self._reaches = dict(reaches)
        self._surveyed = {sample.t: sample.term for sample in piece.samples}
        self._terms: dict[float, Ball] = {}

    def integral(self, halvings: int) -> Ball | None:
        """None if the rule has not settled after so many halvings of the step."""
        step = 2 * SURVEY_STEP
        total = self._term(0.0) + self._new_terms(step, step)
        for left in reversed(range(halvings)):
            step /= 2
            new = self._new_terms(step, 2 * step)
            gap, total = (new - total) * step, total + new
            if total.is_finite():
                self._level = self._level.max(total.abs_lower() * step * self._tolerance).mid()
            if step < SURVEY_STEP and gap.abs_lower() <= self._level * 16:
                return widened(total * step, gap.abs_upper() + self._level * 8)
            # The gap is the error at twice the step. A third more digits come at 1.5 times the step.
            nearly = gap.abs_upper() * self._tolerance**_NEARLY < self._level
            if left and step < SURVEY_STEP / 2 and nearly:
                gap = (total - self._sparser(step) * 1.5) * step
                if gap.abs_lower() <= self._level * 16:
                    return widened(total * step, gap.abs_upper() + self._level * 8)
        return None

    def _sparser(self, step: float) -> Ball:
        """The terms at 1.5 times the step. Half are new, at a third of the cost of a halving."""
        known = sum((term for t, term in self._terms.items() if t % (3 * step) == 0), ZERO)
        return known + self._new_terms(1.5 * step, 3 * step)

    def roughest(self) -> float:
        """The t that halves what the rule fails to resolve."""
        ts = sorted(self._terms)
        terms = [self._terms[t] for t in ts]
        bends = [
            size_of(a - 4 * b + 6 * c - 4 * d + e)
            for a, b, c, d, e in zip(*(terms[i:] for i in range(5)), strict=False)
        ]
        sums = list(accumulate(bends))
        return next((t for t, part in zip(ts[2:], sums, strict=False) if part * 2 >= sums[-1]), 0.0)

    def _new_terms(self, first: float, stride: float) -> Ball:
        total = ZERO
        for side in (-1, 1):
            (matters, end), t = self._reaches[side], first
            # The terms that surely matter are computed together.
            if count := math.ceil((min(matters, end) - first) / stride) * (matters > first):
                total += self._sum([side * (first + stride * index) for index in range(count)])
                t += stride * count
            while t < end:
                term = self._term(side * t)
                total += term
                if t > matters:
                    if term.abs_upper() <= self._level:
                        end = t
                    else:
                        matters = t
                t += stride
            self._reaches[side] = matters, end
        return total

    def _sum(self, ts: list[float]) -> Ball:
        if self.piece.curve.integrand.is_nested:
            return sum(map(self._term, ts), ZERO)
        fresh = [t for t in ts if t not in self._surveyed]
        terms = self.piece.terms(fresh)
        if not is_within(total := sum(terms, ZERO), self._level):
            sharp = {t: term for t, term in zip(fresh, terms, strict=True) if is_within(term, self._level)}
            self._surveyed.update(sharp)
            return sum(map(self._term, ts), ZERO)
        self._terms.update(zip(fresh, terms, strict=True))
        return sum((self._term(t) for t in ts if t in self._surveyed), total)

    def _term(self, t: float) -> Ball:
        term = self._surveyed.get(t)
        if term is None or not term.is_finite():
            sample = self.piece.sample(t, self._level)
            term = sample.term
            if not term.is_finite():
                raise failure_at(self.piece, sample)
        self._terms[t] = term
        return term


def failure_at(piece: Piece, sample: Sample) -> Exception:
    value = sample.registers[piece.curve.output]
    errors = [piece.sample(t).registers[piece.curve.output] for t in (-1.0, 0.25, 1.0)]
    if isinstance(value, UnsupportedError) or (
        isinstance(value, NoValueError) and all(isinstance(error, NoValueError) for error in errors)
    ):
        return value
    where = piece.place_at(sample.t)
    cause = f" ({value})" if isinstance(value, Exception) else ""
    return PrecisionError(
        f"no digit could be established: the integrand has no finite value near {where}{cause}"
    )
