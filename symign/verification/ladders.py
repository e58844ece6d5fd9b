"""The values worth trying in one interval."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from flint import arb
from sympy import Expr, Integer, Rational, S

from symign.verification.values import as_fraction

_SIMPLE = tuple(
    map(Rational, ("1", "2", "1/2", "-1", "3", "0", "1/3", "-2", "2/3", "-1/2", "1/4", "3/4", "5"))
)
_SHARES = tuple(map(Rational, ("1/2", "1/4", "3/4", "1/3", "2/3")))
# Quadrature is asked for milder extremes than a formula is.
_MILD_SCALES = (20,)
_SCALES = (10, 100, 10**4, 10**9)
_WIDE = Integer(20)
_LARGE_INTEGERS = (6, 7, 8, 9, 10, 12, 16, 25, 41, 100, 1000)
_MILD_LARGE_INTEGERS = (7, 12, 30)


class Span(NamedTuple):
    """An interval with fractions for ends (None is infinite). `ends` are the exact ends that belong to it."""

    low: Rational | None
    high: Rational | None
    ends: tuple[Expr, ...]
    integer: bool

    def holds(self, value: Rational) -> bool:
        inside = _is_below(self.low, value) and _is_below(value, self.high)
        return bool(inside or value in self.ends) and (value.is_Integer or not self.integer)

    def outwards(self, distances: tuple) -> list[Rational]:
        """Values at these distances from each finite end, or from 0."""
        anchors = [end for end in (self.low, self.high) if end is not None]
        if self.holds(S.Zero):
            anchors.insert(0, S.Zero)
        anchors = [Integer(anchor.p // anchor.q) if self.integer else anchor for anchor in anchors]
        return [anchor + side * distance for distance in distances for anchor in anchors for side in (1, -1)]


def _is_below(first: Rational | None, second: Rational | None) -> bool:
    """SymPy's own comparison is many times slower."""
    return first is None or second is None or first.p * second.q < second.p * first.q


@lru_cache(maxsize=1024)
def simple_values(span: Span) -> tuple[Expr, ...]:
    """The simplest first."""
    candidates = [value for value in _SIMPLE if span.holds(value)]
    if len(candidates) < 4:
        candidates += span.outwards((0, 1, 2, 3))
        if span.low is not None and span.high is not None:
            candidates += [span.low + share * (span.high - span.low) for share in _SHARES]
    ends = [end for end in span.ends if end.is_Integer or not span.integer]
    return tuple(dict.fromkeys([*filter(span.holds, candidates), *ends]))


@lru_cache(maxsize=1024)
def extreme_values(span: Span, mild: bool) -> tuple[Expr, ...]:
    """Closed ends, and values that are large, small or close to an end."""
    if span.integer:
        candidates = span.outwards((0, 1, 4, *(_MILD_LARGE_INTEGERS if mild else _LARGE_INTEGERS)))
        return tuple(dict.fromkeys(filter(span.holds, candidates)))
    width = S.One if span.low is None or span.high is None else min(S.One, span.high - span.low)
    scales = _MILD_SCALES if mild else _SCALES
    distances = tuple(distance for scale in scales for distance in (Integer(scale), width / scale))
    return tuple(dict.fromkeys([*span.ends, *filter(span.holds, span.outwards(distances))]))


def generic_value(span: Span, random: Random) -> Expr | None:
    """A moderate value that is special in no way."""
    if span.integer:
        choices = [*simple_values(span), *filter(span.holds, span.outwards((3, 4, 5, 6)))]
        return random.choice(choices) if choices else None
    denominator = random.choice((53, 59, 61, 67, 71))
    share = Rational(random.randint(denominator // 8, 7 * denominator // 8), denominator)
    width = None if span.low is None or span.high is None else span.high - span.low
    candidates = [] if width is None else [span.low + share * width]
    if _is_below(_WIDE, width):
        candidates += span.outwards((share * random.choice((2, 3, 4)),))
    choices = [value for value in candidates if span.holds(value)] or list(span.ends)
    return random.choice(choices) if choices else None


def roundings(value: Expr) -> Iterator[Expr]:
    """Simpler fractions near `value`, from the coarsest to the finest."""
    for digits in (1, 2, 3, 6, 12, 24) if value.is_Rational else ():
        yield as_fraction(arb(value.p) / value.q, min(digits, 12))
        yield value.limit_denominator(10**digits + 2)
