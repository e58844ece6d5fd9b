"""An interval on a logarithmic scale, on which its ends and all sizes are a few steps apart."""

import math
from typing import NamedTuple

from sympy import Expr, Integer, Rational, S, exp

from symign.verification.ladders import Span
from symign.verification.values import LARGEST_EXPONENT, decimal, fraction_at

_GRID = (0.4, 0.8, 1.3, 2, 3, 4.5, 7, 10, 15, 25, 40, 65, 110, 250, 690, 2e3, 1e4, 1e5, 1e7)


class Axis(NamedTuple):
    """A place is the log of the distance to the end, the log odds between two ends, or else asinh.

    Places go no further out than `reach`. Values past any fraction are written as exp(place).
    """

    span: Span
    reach: float

    def value(self, place: float) -> Expr | None:
        low, high = self.span.low, self.span.high
        if abs(place) > self.reach:
            return None
        if low is None and high is None:
            if abs(place) <= LARGEST_EXPONENT:
                return decimal(math.sinh(place))
            return _away(S.Zero, S.One if place > 0 else -S.One, abs(place))
        if low is None or high is None:
            return _away(high, -S.One, -place) if low is None else _away(low, S.One, place)
        share = -abs(place) - math.log1p(math.exp(-abs(place)))
        return _away(low, high - low, share) if place < 0 else _away(high, low - high, share)

    def whole(self, place: float) -> Expr | None:
        """The value, rounded down if the span is of integers."""
        value = self.value(place)
        if value is None or not (self.span.integer and value.is_Rational):
            return value
        return Integer(value.p // value.q)

    def place(self, value: Expr) -> float | None:
        """None at an end, and outside."""
        low, high = self.span.low, self.span.high
        factor, power = value.as_coeff_Mul()
        if isinstance(power, exp) and abs(power.exp) > LARGEST_EXPONENT:
            return float(power.exp) * (1 if factor > 0 else -1)
        if (number := fraction_at(value, {})) is None:
            return None
        if low is None and high is None:
            return math.asinh(number) if abs(number) < 1e300 else None
        above, below = S.One if low is None else number - low, S.One if high is None else high - number
        return _log(above) - _log(below) if above.p > 0 and below.p > 0 else None

    def grid(self) -> list[Expr]:
        """Values in order, from as near one end as the reach allows to as near the other."""
        places = [*(-place for place in reversed(_GRID)), 0.01, *_GRID]
        return [value for value in map(self.value, places) if value is not None]


def _away(end: Rational, unit: Rational, exponent: float) -> Expr | None:
    if abs(exponent) <= LARGEST_EXPONENT:
        return end + unit * decimal(math.exp(exponent))
    return (1 if unit > 0 else -1) * exp(decimal(exponent)) if exponent > 0 or end == 0 else None


def _log(number: Rational) -> float:
    return math.log(number.p) - math.log(number.q)
