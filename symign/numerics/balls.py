"""Balls, the numbers of this package: a midpoint, and a radius that bounds its error."""

import math
from collections.abc import Hashable
from threading import RLock
from typing import Any

from flint import acb, arb, fmpq
from mpmath.libmp import dps_to_prec, from_man_exp, round_nearest
from sympy import Expr, Float, Rational

from symign.algebra.building import as_rational
from symign.runtime.errors import NoValueError

# An exact fmpq, an arb or an acb; inside a program also a truth value, None (undecided) or an error.
Value = Any
Ball = Any

NAN = arb.nan()
ZERO, ONE = arb(0), arb(1)
LOG_2 = math.log(2)
# FLINT has one precision for the whole process, so one thread at a time may set it.
PRECISION_LOCK = RLock()


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10))


def as_ball(value: Value) -> Ball:
    return arb(value) if type(value) is fmpq else value


def identity(value: Value) -> Hashable:
    """A key that is equal only for the very same fraction or ball."""
    if type(value) is arb and value.is_finite():
        return value.mid().man_exp(), value.rad().man_exp()
    return (value.p, value.q) if type(value) is fmpq else object()


def narrowed(ball: Ball) -> Ball:
    """A real ball where the imaginary part is exactly zero."""
    return ball.real if type(ball) is acb and ball.imag.is_zero() else ball


def is_infinite(value: Value) -> bool:
    """Whether this is exactly ±∞, as opposed to a ball too wide to say anything."""
    return type(value) is arb and not value.is_finite() and value.is_exact() and not value.is_nan()


def widened(ball: Ball, error: arb) -> Ball:
    spread = arb(0, error.abs_upper())
    return ball + (acb(spread, spread) if type(ball) is acb else spread)


def sign_of(value: Value) -> int:
    """1 or -1, or 0 where the sign is not known."""
    return (1 if value > 0 else -1 if value < 0 else 0) if isinstance(value, arb) else 0


def number_in(value: Value) -> Ball:
    """A register as a ball; one that holds an error is unbounded."""
    return value if type(value) is arb or type(value) is acb else NAN


def scale_bits(value: Value) -> int:
    if type(value) not in (fmpq, arb) or not (ball := as_ball(value)).is_finite() or ball.contains(ZERO):
        return 0
    mantissa, exponent = ball.abs_upper().man_exp()
    return abs(int(exponent) + mantissa.bit_length())


def size_of(value: Value) -> arb:
    ball = number_in(value)
    return ball.abs_upper() if ball.is_finite() else NAN


def total_of(values: list[Ball]) -> Ball:
    """The sum of values that may be infinite."""
    infinities = [value for value in values if is_infinite(value)]
    if any(value != infinities[0] for value in infinities):
        raise NoValueError("it diverges to +∞ in one place and to −∞ in another")
    return infinities[0] if infinities else sum(values, ZERO)


def rounded_down(ball: arb) -> int:
    """An integer at or below the midpoint."""
    return int(ball.mid().floor().mid().fmpq().p)


def midpoint_of(value: Value) -> Rational:
    """The fraction itself, or the midpoint of a real ball."""
    return as_rational(value if type(value) is fmpq else value.mid().fmpq())


def as_float(ball: arb, digits: int) -> Expr:
    mantissa, exponent = ball.mid().man_exp()
    precision = dps_to_prec(digits)
    return Float._new(from_man_exp(int(mantissa), int(exponent), precision, round_nearest), precision)
