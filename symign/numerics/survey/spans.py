"""Interval arithmetic on values and on slopes: a rule for each operation."""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from symign.numerics.balls import ONE, ZERO
from symign.numerics.operations import POWER, Operation
from symign.numerics.survey.intervals import (
    NOTHING,
    Interval,
    hull,
    inverse,
    join,
    modulus,
    negated,
    plus,
    sign,
    sine,
    times,
)

UNITY = (ONE, ONE)
_MONOTONIC_BEYOND = {"digamma": 0, "polygamma": 0, "gamma": 1.5, "lgamma": 1.5, "rgamma": 1.5}


class Span(NamedTuple):
    values: Interval = None
    slope: Interval = None
    # The slope of the logarithm of the modulus, known only where there is no zero.
    rate: Interval = None
    # Whether the sign flips from one integer to the next, so that the rate bounds only the size.
    alternates: bool = False

    def is_monotonic(self) -> bool:
        return keeps_sign(self.rate) or keeps_sign(self.slope)


def keeps_sign(a: Interval) -> bool:
    return a is not None and (a[0].mid() >= ZERO or a[1].mid() <= ZERO)


def image(function: Callable[[arb], arb], a: Interval) -> Interval:
    """For a function that is monotonic on each side of zero."""
    if not a:
        return None
    return hull(*map(function, (*a, ZERO) if a[0] < ZERO < a[1] else a))


def _add(a: Span, b: Span) -> Span:
    rate = None
    # The rate of a sum is a weighted mean of the rates of its terms.
    if a.rate and b.rate and (shares := inverse(plus(UNITY, times(b.values, inverse(a.values))))):
        rate = hull(*(p * share + q * (1 - share) for p in a.rate for q in b.rate for share in shares))
    return Span(plus(a.values, b.values), plus(a.slope, b.slope), rate)


def _multiply(a: Span, b: Span) -> Span:
    values = image(lambda u: u * u, a.values) if a is b else times(a.values, b.values)
    return Span(values, plus(times(a.slope, b.values), times(a.values, b.slope)), plus(a.rate, b.rate))


def _divide(a: Span, b: Span) -> Span:
    values = inverse(b.values)
    return _multiply(a, Span(values, negated(times(b.slope, times(values, values))), negated(b.rate)))


def _power(a: Span, b: Span) -> Span:
    if b.slope is not NOTHING or not b.values:
        return _exp(_multiply(b, _log(a))) if sign(a.values) > 0 else Span()
    exponent = b.values[0]
    values = image(lambda u: POWER.real(u, exponent), a.values)
    inner = image(lambda u: exponent * POWER.real(u, exponent - 1), a.values)
    return Span(values, times(inner, a.slope), a.rate and times(b.values, a.rate))


def _exp(a: Span) -> Span:
    return Span(image(arb.exp, a.values), None, a.slope)


def _log(a: Span) -> Span:
    return Span(image(arb.log, a.values), a.rate)


def _log_gamma_slope(a: Span) -> Interval:
    return times(image(arb.digamma, a.values), a.slope) if sign(a.values) > 0 else None


def _binomial(n: Span, k: Span) -> Span:
    rest = Span(plus(n.values, negated(k.values)), plus(n.slope, negated(k.slope)))
    top, left, right = (_log_gamma_slope(Span(plus(a.values, UNITY), a.slope)) for a in (n, k, rest))
    return Span(None, None, plus(top, negated(plus(left, right))))


def _erfc_rate(u: arb) -> arb:
    return -2 * u - 1 / u if u > 1000 else -2 * (-u * u).exp() / arb.pi().sqrt() / u.erfc()


def _with_derivative(function: Callable[[arb], arb], derivative: Callable[[arb], arb]) -> Callable[..., Span]:
    return lambda a: Span(image(function, a.values), times(image(derivative, a.values), a.slope))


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


RULES: dict[str, Callable[..., Span]] = {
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
    "floor": lambda a: Span(image(arb.floor, a.values)),
    "sgn": lambda a: Span(image(arb.sgn, a.values), NOTHING if sign(a.values) else None),
    "sin": lambda a: Span(sine(a.values), times(sine(a.values, 1), a.slope)),
    "cos": lambda a: Span(sine(a.values, 1), negated(times(sine(a.values), a.slope))),
    "cosh": lambda a: Span(image(arb.cosh, a.values), None, times(image(arb.tanh, a.values), a.slope)),
    "erfc": lambda a: Span(image(arb.erfc, a.values), None, times(image(_erfc_rate, a.values), a.slope)),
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


def span_of(name: str, sources: list[Span]) -> Span:
    """The bounds that an operation's rule gives with no samples to go by; none if it has no rule."""
    values, slope, rate, _ = RULES[name](*sources) if name in RULES else Span()
    return Span(values, slope or times(values, rate), rate or times(slope, inverse(values)))


def values_of(operation: Operation, sources: list[Span]) -> Interval:
    """The values alone. An operation without a rule acts on balls around its sources."""
    if operation.name == "choose":
        return join(sources[1].values, sources[2].values)
    if operation.name in RULES and (values := RULES[operation.name](*sources).values):
        return values
    ranges = [source.values for source in sources if source.values]
    if operation.raw or len(ranges) < len(sources):
        return None
    if ranges[-1][0] > _MONOTONIC_BEYOND.get(operation.name, math.inf):
        return hull(*(operation.real(*corner) for corner in zip(*ranges, strict=True)))
    ball = operation.real(*(low.union(high) for low, high in ranges))
    return hull(ball.lower(), ball.upper())
