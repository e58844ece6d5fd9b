"""Bounds on every register between two samples.

A slope of one sign confines a register to its two sampled values. Otherwise the mean value theorem bounds it,
or its logarithm, so that a peak of any height and narrowness is bounded as sharply as its exponent.
"""

from flint import acb, arb, arb_poly

from symign.numerics.balls import ZERO, Value
from symign.numerics.program import Program
from symign.numerics.steps import Step
from symign.numerics.survey.intervals import (
    NOTHING,
    Interval,
    hull,
    inverse,
    join,
    meet,
    modulus,
    negated,
    plus,
    sign,
    times,
)
from symign.numerics.survey.spans import RULES, UNITY, Span, image, keeps_sign

_MOST_DEGREE = 60
_OSCILLATING = ("bessel_j", "bessel_y", "sinc")


def _peak_between(first: arb, last: arb, slope: tuple[arb, arb], length: arb) -> arb:
    """The highest that a function with these ends can rise, given the range of its slope."""
    fall, rise = slope
    if not fall < ZERO < rise:
        return max(first, last)
    return max(first, last, ((last * rise - first * fall - rise * fall * length) / (rise - fall)).upper())


def _between(first: arb, last: arb, slope: Interval, length: arb) -> Interval:
    if not (slope and first.is_finite() and last.is_finite()):
        return None
    return hull(
        -_peak_between(-first, -last, (-slope[1], -slope[0]), length),
        _peak_between(first, last, slope, length),
    )


def _tightened(span: Span, first: arb, last: arb, length: arb) -> Span:
    values, slope, rate, _ = span
    if span.is_monotonic():
        values = hull(first, last)
        # The rate may know the sign of a slope whose terms cancel.
        if slope and not keeps_sign(slope):
            slope = meet(slope, times(values, rate))
    else:
        values = meet(values, _between(first, last, slope, length))
        if rate and first * last > ZERO:
            sizes = image(arb.exp, _between(abs(first).log(), abs(last).log(), rate, length))
            values = meet(values, sizes if first > ZERO else negated(sizes))
    return Span(values, slope or times(values, rate), rate or times(slope, inverse(values)))


def _alternating_rate(name: str, sources: list[Span]) -> Interval:
    first, last = sources[0], sources[-1]
    if name == "power" and first.slope is NOTHING and sign(first.values) < 0:
        return times(image(arb.log, modulus(first.values)), last.slope)
    return (
        plus(first.rate, last.rate) if name == "multiply" and (first.alternates or last.alternates) else None
    )


def _as_sampled(step: Step, sources: list[Span], first: Value, last: Value, length: arb) -> Span:
    """A function without a rule is taken to add no peak of its own between its samples."""
    name = step.operation.name
    signed = name in _OSCILLATING or (name == "power" and sign(sources[0].values) < 0)
    if signed or acb in (type(first), type(last)):
        sizes = hull(abs(first), abs(last))
        return Span(sizes and (-sizes[1], sizes[1]))
    if name != "binder" and not all(source.is_monotonic() for source in sources):
        corners = ([source.values and source.values[end] for source in sources] for end in (0, 1))
        return Span(
            hull(
                first,
                last,
                *(step.operation.real(*corner) for corner in corners if all(type(u) is arb for u in corner)),
            )
        )
    secant = (last - first) / length
    return Span(hull(first, last), hull(secant / 4, secant * 4))


class Spans(dict[int, Span]):
    """The span of each register, computed when it is first asked for."""

    def __init__(
        self, program: Program, ends: tuple[list[Value], list[Value]], distances: list[arb], logarithmic: bool
    ) -> None:
        """The samples are at signed distances from one origin, the nearer first.

        Slopes are taken in the distance, or in its logarithm.
        """
        near, far = self._reach = distances
        self._logarithmic = logarithmic
        self._makers, self._degrees, self.ends = program.makers, program.degrees, ends
        self.length = (far / near).log() if logarithmic else abs(far - near)
        values = hull(ends[0][program.variable], ends[1][program.variable])
        slope = hull(near, far) if logarithmic else hull(far.sgn())
        rate = times(slope, inverse(values))
        if logarithmic and rate:
            rate = hull(near / ends[0][program.variable], far / ends[1][program.variable])
        self[program.variable] = Span(values, slope, rate)
        self._stretch, self._half = slope, (far - near) / 2
        self._variable = program.variable

    def __missing__(self, register: int) -> Span:
        span = self[register] = self._span(register)
        return span

    def _span(self, register: int) -> Span:
        first, last = self.ends[0][register], self.ends[1][register]
        step = self._makers.get(register)
        if not (isinstance(first, arb | acb) and isinstance(last, arb | acb)):
            return Span()
        if not (first.is_finite() and last.is_finite()):
            return Span()
        is_real = type(first) is type(last) is arb
        if step is None:
            return Span((first, first), NOTHING, NOTHING) if is_real else Span((-abs(first), abs(first)))
        name = step.operation.name
        if name == "choose":
            truth = self._truth(step.sources[0])
            if truth is None:
                return Span(join(self[step.sources[1]].values, self[step.sources[2]].values))
            return self[step.sources[1 if truth else 2]]
        sources = [self[source] for source in step.sources]
        if is_real and (rate := _alternating_rate(name, sources)):
            sizes = _between(first.abs_upper().log(), last.abs_upper().log(), rate, self.length)
            if sizes := image(arb.exp, sizes):
                return Span((-sizes[1], sizes[1]), None, rate, alternates=True)
        sources = [Span(source.values) if source.alternates else source for source in sources]
        if name in ("add", "multiply") and not is_real:
            return Span(RULES[name](*sources).values)
        # A sum over data brings a rule of its own.
        if name == "data_sum" and is_real:
            return _tightened(step.operation.real.span(*sources), first, last, self.length)  # type: ignore[attr-defined]
        if name not in RULES or not is_real or any(type(self.ends[0][i]) is acb for i in step.sources):
            return _as_sampled(step, sources, first, last, self.length)
        span = RULES[name](*sources)
        if span == Span() and (
            name in ("gamma", "rgamma", "binomial") or (name == "power" and sign(sources[0].values) < 0)
        ):
            return _as_sampled(step, sources, first, last, self.length)
        if name == "add" and 2 < self._degrees.get(register, 0) <= _MOST_DEGREE and not span.is_monotonic():
            span = Span(span.values, meet(span.slope, self._polynomial_slope(register)), span.rate)
        return _tightened(span, first, last, self.length)

    def _polynomial_slope(self, register: int) -> Interval:
        """From the expansion about the middle, in which the terms of a polynomial no longer cancel."""
        middle, *rest = self._expansion(register).derivative().coeffs() or [ZERO]
        spread = sum(map(abs, rest), ZERO)
        slopes = hull(
            *(bound / self._half for bound in ((middle - spread).lower(), (middle + spread).upper()))
        )
        return times(slopes, self._stretch)

    def _expansion(self, register: int) -> arb_poly:
        value = self.ends[0][register]
        if register == self._variable:
            return arb_poly([value + self._half, self._half])
        if (step := self._makers.get(register)) is None:
            return arb_poly([value])
        first, last = map(self._expansion, step.sources)
        if step.operation.name == "power":
            return first ** int(last[0].unique_fmpz())
        return first + last if step.operation.name == "add" else first * last

    def _truth(self, register: int) -> bool | None:
        """The value of a condition, if it is the same all the way."""
        first, step = self.ends[0][register], self._makers.get(register)
        if step is None or step.operation.name == "comparison":
            steady = step is None or sign(self[step.sources[0]].values)
            return first if steady and isinstance(first, bool) else None
        truths = [self._truth(source) for source in step.sources]
        if step.operation.name == "both" and False in truths:
            return False
        return None if None in truths else first

    def mass(self, register: int) -> arb | None:
        """A bound on the integral of the modulus."""
        span, (near, far) = self[register], self._reach
        sizes = modulus(span.values)
        bound = sizes[1].abs_upper() * abs(far - near) if sizes else None
        if self._logarithmic and span.rate:
            first, last = (
                (end[register] * d).abs_upper().log() for end, d in zip(self.ends, self._reach, strict=True)
            )
            if logarithms := _between(first, last, plus(span.rate, UNITY), self.length):
                sharper = logarithms[1].upper().exp() * self.length
                bound = sharper if bound is None or sharper < bound else bound
        return None if bound is None or not bound.is_finite() else bound.abs_upper()
