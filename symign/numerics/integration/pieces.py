"""A stretch of the line under a double-exponential change of variable, t ↦ x."""

from typing import NamedTuple

from flint import arb, ctx

from symign.numerics.balls import LOG_2, ONE, ZERO, Ball, Value, is_infinite, number_in, size_of
from symign.numerics.integration.nodes import LAST, exp_exp, exp_sinh, nodes_of, tanh_sinh
from symign.numerics.origins import Place
from symign.numerics.survey.watches import Kind
from symign.runtime.errors import PrecisionError

SURVEY_STEP = 0.25
_CORE = [SURVEY_STEP * index for index in range(1, 15)]
_FAR = [4.0, 4.5, 5.0, 6.0, 7.0, 9.0, LAST]
_NESTED = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 9.0]
_HORIZON = 3
_DRIFT_BITS = 20
_TINY = (ONE / 2) ** 100_000
_PRECISION_FACTORS = (2, 4, 12)


class Sample(NamedTuple):
    t: float
    weight: arb
    # The integrand times the weight.
    term: Ball
    registers: list[Value]


class Piece:
    """From `start` to `end`, or with no end to infinity in `direction`, where `scale` is a typical length."""

    def __init__(self, start: Place, end: Place | None, direction: int = 1, scale: arb = ONE) -> None:
        self.start, self.end, self.direction = start, end, direction
        self.curve = start.origin.curve
        # An error in the length is a gap or an overlap in the middle, which the weights carry.
        self._length = scale if end is None else abs(_gap(start, end))
        self.scale = self._length.mid()
        self._stride = self.scale * direction
        self.samples: list[Sample] = []
        # A place where mass between the samples could be neither found nor ruled out.
        self.doubt: Place | None = None
        self._change = exp_sinh if end is None else tanh_sinh

    def mild(self) -> "Piece":
        """The same infinite piece, under a map that suits an integrand which itself decays exponentially."""
        piece = Piece(self.start, None, self.direction, self.scale)
        piece._change = exp_exp
        return piece

    def locate(self, t: float, from_end: bool | None = None) -> tuple[Place, arb, arb]:
        """The nearer end, the signed distance from it, and dx/dt."""
        nodes = nodes_of(self._change, ctx.prec)
        if self.end is not None and (t > 0 if from_end is None else from_end):
            distance, weight = nodes[-t]
            return self.end, -(distance * self._stride).mid(), weight * self._length
        distance, weight = nodes[t]
        return self.start, (distance * self._stride).mid(), weight * self._length

    def terms(self, ts: list[float]) -> list[Ball]:
        """Many terms on one side of t = 0, quickly. Any may be less sharp than that of `sample`."""
        if not ts:
            return []
        nodes, place, stride = nodes_of(self._change, ctx.prec), self.start, self._stride
        if self.end is not None and ts[0] > 0:
            ts, place, stride = [-t for t in ts], self.end, -stride
        (origin, offset), length, rows = place, self._length, [nodes[t] for t in ts]
        values = origin.values([offset + (distance * stride).mid() for distance, _ in rows])
        return [value * weight * length for value, (_, weight) in zip(values, rows, strict=True)]

    def sample(self, t: float, allowance: arb | None = None) -> Sample:
        """With an allowance, the precision is raised until the term's radius is within it."""
        (origin, offset), distance, weight = self.locate(t)
        registers = origin.sample(offset + distance)
        term = number_in(registers[self.curve.output]) * weight
        if allowance is not None and not is_within(term, allowance):
            for factor in _PRECISION_FACTORS[: 1 if self.curve.integrand.is_nested else None]:
                with ctx.workprec(ctx.prec * factor):
                    registers = origin.sample(offset + distance)
                term = number_in(registers[self.curve.output]) * weight
                if is_within(term, allowance):
                    break
        return Sample(t, weight, term, registers)

    def survey(self, tolerance: arb, level: arb) -> None:
        """Sample coarsely, from one end to the other. Terms below `level` need not be sharp."""
        nested = self.curve.integrand.is_nested
        samples, height = {0.0: self.sample(0.0)}, ZERO
        for side in (-1, 1):
            for t in _NESTED if nested else _CORE + _FAR:
                sample = samples[side * t] = self.sample(side * t)
                # Each sample of a nested integrand is an integral, so go no further than the terms do.
                if nested and sample.term.is_finite():
                    if t >= 3 and size_of(sample.term) * 2**10 < height * tolerance:
                        break
                    height = height.max(sample.term.abs_lower())
            if not nested:
                samples |= self._beyond(*list(samples.values())[-2:])
        samples = dict(sorted(samples.items()))
        self.samples = list(samples.values())
        allowance = level.max(self.height() * tolerance).mid()
        for side in (-1, 1):
            for t in sorted((t for t in samples if t * side >= 0), key=abs):
                if not is_within(samples[t].term, allowance):
                    samples[t] = self.sample(t, allowance)
                    if abs(t) > 2 and not is_within(samples[t].term, allowance):
                        break
        self.samples = list(samples.values())

    def _beyond(self, before: Sample, last: Sample) -> dict[float, Sample]:
        """Further samples, for as long as a feature may lie ahead."""
        # A constant c may put one as far out as log x = c.
        horizon, samples = _HORIZON + self.curve.extra_bits * LOG_2 / 2, {}
        while abs(last.t) < ctx.prec / 2 and (
            abs(last.t) < horizon or self._rises(before, last) or self._drifts(before, last)
        ):
            before, last = last, self.sample(float(int(last.t * 1.25)))
            samples[last.t] = last
        if any(ratio < 1 for ratio in self._drifts(before, last)):
            self.doubt = self.place_at(last.t)
        return samples

    def _drifts(self, before: Sample, last: Sample) -> list[arb]:
        """By what factors the sums whose zeros matter change, if as slowly as logarithms do."""
        program = self.curve.integrand.program
        ratios = (
            size_of(last.registers[register]) / number_in(before.registers[register]).abs_lower()
            for register, kind, is_periodic, _ in self.curve.integrand.watches
            if kind in (Kind.POLE, Kind.KINK)
            and not (is_periodic or register in program.degrees)
            and program.makers[register].operation.name == "add"
            and number_in(last.registers[register]).rel_accuracy_bits() > _DRIFT_BITS
        )
        return [ratio for ratio in ratios if 2**-_DRIFT_BITS < abs(ratio.log()) < 4 * abs(last.t)]

    def _rises(self, before: Sample, last: Sample) -> bool:
        """Whether some part of the integrand may still grow, so that its peak lies further out."""
        # On a very long piece, even the last sample may be far from the end.
        if last.weight < before.weight and last.weight > _TINY:
            return True
        return any(
            number_in(last.registers[watch.register]).abs_lower() * last.weight
            > size_of(before.registers[watch.register]) * before.weight
            for watch in self.curve.integrand.watches
            if watch.kind is Kind.PEAK
        )

    def insert(self, sample: Sample) -> None:
        if all(known.t != sample.t for known in self.samples):
            self.samples = sorted([*self.samples, sample], key=lambda known: known.t)

    def height(self) -> arb:
        """The largest size that a surveyed term is known to have."""
        return max(
            (sample.term.abs_lower() for sample in self.samples if sample.term.is_finite()), default=ZERO
        )

    def infinite_value(self) -> arb | None:
        """±∞, if that is the integrand's value all along the piece."""
        values = [
            number_in(sample.registers[self.curve.output]) for sample in self.samples if abs(sample.t) < 2
        ]
        return values[0] if all(is_infinite(value) and value == values[0] for value in values) else None

    def holds(self, point: arb) -> bool:
        """Whether the whole ball lies between the ends."""
        is_past_start = (point - self.start.position()) * self.direction > 0
        return is_past_start and (self.end is None or (self.end.position() - point) * self.direction > 0)

    def place_at(self, t: float, stretch: int = 1) -> Place:
        place, distance, _ = self.locate(t)
        return Place(place.origin, _exact_sum(place.offset, (distance * stretch).mid()))

    def split(self, place: Place, scale: arb | None = None) -> list["Piece"]:
        first = Piece(self.start, place, self.direction)
        return [first, Piece(place, self.end, self.direction, first.scale if scale is None else scale)]


def is_within(term: Ball, allowance: arb) -> bool:
    return term.is_finite() and (term.rad() <= allowance or term.rel_accuracy_bits() > ctx.prec - 8)


def _exact_sum(first: arb, second: arb) -> arb:
    with ctx.workprec(16 * ctx.prec):
        return (first + second).mid()


def _gap(start: Place, end: Place) -> arb:
    if start.origin is end.origin:
        return end.offset - start.offset
    wanted = ctx.prec - 8
    for factor in (1, *_PRECISION_FACTORS):
        with ctx.workprec(ctx.prec * factor):
            gap = end.position() - start.position()
        if gap.rel_accuracy_bits() >= wanted:
            return gap
    # The bounds of an inner integral are only as sharp as the outer variable.
    curve = start.origin.curve
    if gap.rel_accuracy_bits() >= (16 if curve.point() is None else wanted - curve.extra_bits - 16):
        return gap
    raise PrecisionError(f"two singular points or bounds near {start.position().str(8)} cannot be told apart")
