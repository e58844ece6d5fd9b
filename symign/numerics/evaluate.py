"""Numbers from expressions, with every digit right."""

import math
import numbers
from collections.abc import Mapping
from functools import lru_cache

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Expr, I, Rational, S, default_sort_key, im, re

from symign.algebra.rational import is_zero
from symign.core.expressions import exact
from symign.numerics.balls import (
    PRECISION_LOCK,
    Ball,
    Value,
    as_ball,
    as_float,
    bits_for,
    is_infinite,
    narrowed,
)
from symign.numerics.binders import bind
from symign.numerics.exact_zeros import is_odd_integral, part_vanishes
from symign.numerics.program import Program, value_of
from symign.runtime.errors import InputError, PrecisionError, TooLargeError
from symign.runtime.guards import check_digits, check_size

Point = Mapping[Basic, Rational]

_GUARD_BITS = 24
# How many bits may be lost to cancellation before giving up. Quadrature costs far more for each bit.
_PLAIN_RESERVE = 40_000
_QUADRATURE_RESERVE = 1000


def evaluate(expression: Expr, digits: int) -> Expr:
    """The value as a Float, or as a + b*I; exactly 0 or ±oo only where that is shown.

    >>> from sympy import exp, pi, sqrt
    >>> evaluate(exp(pi * sqrt(163)) - 640320**3 - 744, 10)
    -7.499274028e-13
    """
    check_digits(digits)
    ball = accurate(expression, digits + 3)
    if isinstance(ball, Basic):
        return ball
    real, imaginary = (_part(expression, ball, index, digits) for index in (0, 1))
    return real + imaginary * I


def _part(expression: Expr, ball: Ball, index: int, digits: int) -> Expr:
    """The real (0) or the imaginary (1) part to `digits` digits of its own, however small it is."""
    part = (ball.real, ball.imag)[index]
    if part.is_zero() or (part.contains(0) and part_vanishes(exact(expression), index)):
        return S.Zero
    if _digits_of(part) <= digits:
        try:
            part = accurate((re, im)[index](expression, evaluate=False), digits + 3)
        except PrecisionError as error:
            name, other = (("real", "im"), ("imaginary", "re"))[index]
            raise PrecisionError(
                f"the value is {ball.str(digits)}, but for its {name} part {error}; "
                f"{other}(..., evaluate=False) gives the other part alone"
            ) from error
    return S.Zero if part.is_zero() else as_float(part, digits)


def enclose(expression: Expr, digits: int, point: Point | None = None) -> Ball:
    """A ball that holds the value at `point`, or ±oo. Cancellation shows as width, and is not made good."""
    bits = bits_for(digits) + _GUARD_BITS
    for factor in (1, 2, 4, 16):
        ball = _ball(expression, bits * factor, point or {})
        if isinstance(ball, Basic) or ball.is_finite():
            return ball
        if _has_quadrature(expression) and factor > 1:
            break
    check_size(expression, point)
    raise PrecisionError(
        "no digit could be established: the expression is at or very near a singular point, or is too large"
    )


def accurate(expression: Expr, digits: int, point: Point | None = None) -> Ball:
    """Like `enclose`, with the precision raised until the ball has `digits` relative digits."""
    point = point or {}
    reserve = _QUADRATURE_RESERVE if _has_quadrature(expression) else _PLAIN_RESERVE
    most = 2 * digits + int(reserve * math.log10(2))
    working, previous = digits, None
    while True:
        ball = enclose(expression, working, point)
        if isinstance(ball, Basic) or ball.is_zero() or _digits_of(ball) >= digits:
            return ball
        if previous is None and ball.contains(0) and _is_exactly_zero(expression, point):
            return arb(0)
        # A radius that more precision does not shrink will not shrink later either.
        stalled = previous is not None and _has_quadrature(expression) and not ball.rad() * 4 < previous.rad()
        if working >= most or stalled:
            raise PrecisionError(_shortfall(ball, digits, working))
        lost = working + 20 if ball.contains(0) else digits - _digits_of(ball) + 5
        working, previous = min(working + lost, most), ball


def _digits_of(ball: Ball) -> int:
    return int(min(ball.rel_accuracy_bits(), 10**9) * math.log10(2))


def _shortfall(ball: Ball, digits: int, working: int) -> str:
    if ball.contains(0):
        return (
            f"no digit could be established: at {working} working digits the terms cancel to less than "
            f"{ball.abs_upper().str(2, radius=False)} in size, and the value is not shown to be exactly 0"
        )
    return (
        f"only {max(0, _digits_of(ball))} of {digits} digits could be established, since the error did not "
        f"fall further at {working} working digits: the value is {ball.str(20)}"
    )


def _is_exactly_zero(expression: Expr, point: Point) -> bool:
    try:
        check_size(expression, point)
    except TooLargeError:
        return False
    return is_zero(exact(expression).subs(point).replace(is_odd_integral, lambda _: S.Zero))


@lru_cache(maxsize=512)
def _compiled(expression: Expr) -> tuple[Program, list[Basic]]:
    symbols = sorted(expression.free_symbols, key=default_sort_key)
    return Program([expression], symbols, bind), symbols


def _has_quadrature(expression: Expr) -> bool:
    return any(step.operation.name == "binder" for step in _compiled(expression)[0].fixed_steps)


def _coordinate(value: Rational) -> Value:
    if isinstance(value, numbers.Rational):
        return fmpq(value.numerator, value.denominator)
    # Quadrature raises its own precision near singular points, and cannot sharpen its inputs.
    with ctx.workprec(8 * ctx.prec):
        return value_of(value, bind)


def _ball(expression: Expr, bits: int, point: Point) -> Ball:
    program, symbols = _compiled(expression)
    if missing := [str(symbol) for symbol in symbols if symbol not in point]:
        raise InputError(f"a number needs a value for {', '.join(missing)}; substitute one first")
    with PRECISION_LOCK, ctx.workprec(bits):
        values = [_coordinate(point[symbol]) for symbol in symbols]
        value = as_ball(program.start(values)[program.outputs[0]])
    if isinstance(value, Exception):
        raise type(value)(*value.args)
    if not isinstance(value, arb | acb):
        raise InputError(f"expected a number, not the condition {expression}")
    if is_infinite(value):
        return S.Infinity if value > 0 else S.NegativeInfinity
    return narrowed(value)
