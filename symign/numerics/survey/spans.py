"""Bounds on every register between two samples, by interval arithmetic on values and on slopes.

A slope of one sign confines a register to its two sampled values. Otherwise the mean value theorem bounds it,
or its logarithm, so that a peak of any height and narrowness is bounded as sharply as its exponent.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import acb, arb, arb_poly

from symign.numerics.balls import ONE, ZERO, Value
from symign.numerics.operations import POWER, Operation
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
    sine,
    times,
)

_ONE = (ONE, ONE)
_MOST_DEGREE = 60
_MONOTONIC_BEYOND = {"digamma": 0, "polygamma": 0, "gamma": 1.5, "lgamma": 1.5, "rgamma": 1.5}
_OSCILLATING = ("bessel_j", "bessel_y", "sinc")


class Span(NamedTuple):
    values: Interval = None
    slope: Interval = None
    # The slope of the logarithm of the modulus, known only where there is no zero.
    rate: Interval = None
    # Whether the sign flips from one integer to the next, so that the rate bounds only the size.
    alternates: bool = False

    def is_monotonic(self) -> bool:
        return _keeps_sign(self.rate) or _keeps_sign(self.slope)


def _keeps_sign(a: Interval) -> bool:
    return a is not None and (a[0].mid() >= ZERO or a[1].mid() <= ZERO)


def _image(function: Callable[[arb], arb], a: Interval) -> Interval:
    """For a function that is monotonic on each side of zero."""
    if not a:
        return None
    return hull(*map(function, (*a, ZERO) if a[0] < ZERO < a[1] else a))


def _add(a: Span, b: Span) -> Span:
    rate = None
    # The rate of a sum is a weighted mean of the rates of its terms.
    if a.rate and b.rate and (shares := inverse(plus(_ONE, times(b.values, inverse(a.values))))):
        rate = hull(*(p * share + q * (1 - share) for p in a.rate for q in b.rate for share in shares))
    return Span(plus(a.values, b.values), plus(a.slope, b.slope), rate)


def _multiply(a: Span, b: Span) -> Span:
    values = _image(lambda u: u * u, a.values) if a is b else times(a.values, b.values)
    return Span(values, plus(times(a.slope, b.values), times(a.values, b.slope)), plus(a.rate, b.rate))


def _divide(a: Span, b: Span) -> Span:
    values = inverse(b.values)
    return _multiply(a, Span(values, negated(times(b.slope, times(values, values))), negated(b.rate)))


def _power(a: Span, b: Span) -> Span:
    if b.slope is not NOTHING or not b.values:
        return _exp(_multiply(b, _log(a))) if sign(a.values) > 0 else Span()
    exponent = b.values[0]
    values = _image(lambda u: POWER.real(u, exponent), a.values)
    inner = _image(lambda u: exponent * POWER.real(u, exponent - 1), a.values)
    return Span(values, times(inner, a.slope), a.rate and times(b.values, a.rate))


def _exp(a: Span) -> Span:
    return Span(_image(arb.exp, a.values), None, a.slope)


def _log(a: Span) -> Span:
    return Span(_image(arb.log, a.values), a.rate)


def _log_gamma_slope(a: Span) -> Interval:
    return times(_image(arb.digamma, a.values), a.slope) if sign(a.values) > 0 else None


def _binomial(n: Span, k: Span) -> Span:
    rest = Span(plus(n.values, negated(k.values)), plus(n.slope, negated(k.slope)))
    top, left, right = (_log_gamma_slope(Span(plus(a.values, _ONE), a.slope)) for a in (n, k, rest))
    return Span(None, None, plus(top, negated(plus(left, right))))


def _erfc_rate(u: arb) -> arb:
    return -2 * u - 1 / u if u > 1000 else -2 * (-u * u).exp() / arb.pi().sqrt() / u.erfc()


def _with_derivative(function: Callable[[arb], arb], derivative: Callable[[arb], arb]) -> Callable[..., Span]:
    return lambda a: Span(_image(function, a.values), times(_image(derivative, a.values), a.slope))


def _abs(a: Span) -> Span:
    turn = arb(sign(a.values))
    return Span(modulus(a.values), times(a.slope, (turn, turn) if sign(a.values) else (-ONE, ONE)), a.rate)


def _extreme(pick: Callable[[arb, arb], arb]) -> Callable[..., Span]:
    def rule(a: Span, b: Span) -> Span:
        if not (a.values and b.values):
            return Span()
        if side := sign(plus(a.values, negated(b.values))):
            return a if (side > 0) == (pick is max) else b
        return Span(hull(*map(pick, a.values, b.values)), join(a.slope, b.slope))

    return rule


_RULES: dict[str, Callable[..., Span]] = {
    "add": _add,
    "multiply": _multiply,
    "divide": _divide,
    "power": _power,
    "sqrt": lambda a: _power(a, Span((ONE / 2, ONE / 2), NOTHING)),
    "exp": _exp,
    "log": _log,
    "abs": _abs,
    "max": _extreme(max),
    "min": _extreme(min),
    "floor": lambda a: Span(_image(arb.floor, a.values)),
    "sgn": lambda a: Span(_image(arb.sgn, a.values), NOTHING if sign(a.values) else None),
    "sin": lambda a: Span(sine(a.values), times(sine(a.values, 1), a.slope)),
    "cos": lambda a: Span(sine(a.values, 1), negated(times(sine(a.values), a.slope))),
    "cosh": lambda a: Span(_image(arb.cosh, a.values), None, times(_image(arb.tanh, a.values), a.slope)),
    "erfc": lambda a: Span(_image(arb.erfc, a.values), None, times(_image(_erfc_rate, a.values), a.slope)),
    "sinh": _with_derivative(arb.sinh, arb.cosh),
    "tanh": _with_derivative(arb.tanh, lambda u: u.sech() ** 2),
    "atan": _with_derivative(arb.atan, lambda u: 1 / (1 + u * u)),
    "asinh": _with_derivative(arb.asinh, lambda u: (1 + u * u).rsqrt()),
    "asin": _with_derivative(arb.asin, lambda u: (1 - u * u).rsqrt()),
    "acos": _with_derivative(arb.acos, lambda u: -(1 - u * u).rsqrt()),
    "erf": _with_derivative(arb.erf, lambda u: 2 * (-u * u).exp() / arb.pi().sqrt()),
    "lgamma": lambda a: Span(None, _log_gamma_slope(a)),
    "gamma": lambda a: Span(None, None, _log_gamma_slope(a)),
    "rgamma": lambda a: Span(None, None, negated(_log_gamma_slope(a))),
    "binomial": _binomial,
}


def peak_between(first: arb, last: arb, slope: tuple[arb, arb], length: arb) -> arb:
    """The highest that a function with these ends can rise, given the range of its slope."""
    fall, rise = slope
    if not fall < ZERO < rise:
        return max(first, last)
    return max(first, last, ((last * rise - first * fall - rise * fall * length) / (rise - fall)).upper())


def _between(first: arb, last: arb, slope: Interval, length: arb) -> Interval:
    if not (slope and first.is_finite() and last.is_finite()):
        return None
    return hull(
        -peak_between(-first, -last, (-slope[1], -slope[0]), length), peak_between(first, last, slope, length)
    )


def _tightened(span: Span, first: arb, last: arb, length: arb) -> Span:
    values, slope, rate, _ = span
    if span.is_monotonic():
        values = hull(first, last)
        # The rate may know the sign of a slope whose terms cancel.
        if slope and not _keeps_sign(slope):
            slope = meet(slope, times(values, rate))
    else:
        values = meet(values, _between(first, last, slope, length))
        if rate and first * last > ZERO:
            sizes = _image(arb.exp, _between(abs(first).log(), abs(last).log(), rate, length))
            values = meet(values, sizes if first > ZERO else negated(sizes))
    return Span(values, slope or times(values, rate), rate or times(slope, inverse(values)))


def _alternating_rate(name: str, sources: list[Span]) -> Interval:
    first, last = sources[0], sources[-1]
    if name == "power" and first.slope is NOTHING and sign(first.values) < 0:
        return times(_image(arb.log, modulus(first.values)), last.slope)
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
            if sizes := _image(arb.exp, sizes):
                return Span((-sizes[1], sizes[1]), None, rate, alternates=True)
        sources = [Span(source.values) if source.alternates else source for source in sources]
        if name in ("add", "multiply") and not is_real:
            return Span(_RULES[name](*sources).values)
        # A sum over data brings a rule of its own.
        if name == "data_sum" and is_real:
            return _tightened(step.operation.real.span(*sources), first, last, self.length)  # type: ignore[attr-defined]
        if name not in _RULES or not is_real or any(type(self.ends[0][i]) is acb for i in step.sources):
            return _as_sampled(step, sources, first, last, self.length)
        span = _RULES[name](*sources)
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
            if logarithms := _between(first, last, plus(span.rate, _ONE), self.length):
                sharper = logarithms[1].upper().exp() * self.length
                bound = sharper if bound is None or sharper < bound else bound
        return None if bound is None or not bound.is_finite() else bound.abs_upper()


def span_of(name: str, sources: list[Span]) -> Span:
    """The bounds that an operation's rule gives with no samples to go by; none if it has no rule."""
    values, slope, rate, _ = _RULES[name](*sources) if name in _RULES else Span()
    return Span(values, slope or times(values, rate), rate or times(slope, inverse(values)))


def values_of(operation: Operation, sources: list[Span]) -> Interval:
    """The values alone. An operation without a rule acts on balls around its sources."""
    if operation.name == "choose":
        return join(sources[1].values, sources[2].values)
    if operation.name in _RULES and (values := _RULES[operation.name](*sources).values):
        return values
    ranges = [source.values for source in sources if source.values]
    if operation.raw or len(ranges) < len(sources):
        return None
    if ranges[-1][0] > _MONOTONIC_BEYOND.get(operation.name, math.inf):
        return hull(*(operation.real(*corner) for corner in zip(*ranges, strict=True)))
    ball = operation.real(*(low.union(high) for low, high in ranges))
    return hull(ball.lower(), ball.upper())
