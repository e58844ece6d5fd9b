"""Divergence, which only asymptotics can show."""

from fractions import Fraction

from flint import arb
from sympy import Expr, Rational, S, exp, log, pi, sqrt

from symign.algebra.asymptotics import Tail, tail
from symign.numerics.balls import as_ball, number_in, rounded_down
from symign.numerics.integrand import Curve
from symign.numerics.integration.pieces import Piece

_DENOMINATOR = 10**9
_SHORT_FORMULA = 60
_MODEST_BITS = 20
_MODEST_EXPONENT = 1000
_STEEP = ("exp", "gamma", "rgamma", "cosh", "sinh")
_SLACK = 2.0**-30


def behaviour(piece: Piece, side: int) -> Tail:
    """What the integral does at the start (side -1) or the end (side 1) of a piece."""
    formulas = piece.curve.formulas()
    if formulas is None:
        return Tail.UNKNOWN
    place = piece.start if side < 0 else piece.end
    if place is None:
        point = piece.direction * S.Infinity
    elif place.origin.bound and place.offset.is_zero():
        point = formulas[place.origin.bound]
    else:
        point = _recognised(as_ball(place.position()))
    if point is None:
        return Tail.UNKNOWN
    return tail(
        formulas[0], piece.curve.integrand.variable, point, "+" if side * piece.direction < 0 else "-"
    )


def may_turn_late(curve: Curve) -> bool:
    """Whether its form lets growth overtake decay at a place that no constant points to.

    The function x^(log log x/100 - 2) falls until log log x = 200.
    """
    program = curve.integrand.program
    if curve.integrand.is_nested or len(program.moving_steps) > _SHORT_FORMULA:
        return False

    def is_intricate(name: str, first: int, last: int) -> bool:
        if name == "exp" or (name == "power" and last in program.moving):
            return last not in program.degrees or (name == "power" and first in program.moving)
        return name in ("gamma", "rgamma") and curve.extra_bits > _MODEST_BITS

    return _has_underflowed(curve) or any(
        is_intricate(operation.name, sources[0], sources[-1])
        for _, operation, sources in program.moving_steps
    )


def _has_underflowed(curve: Curve) -> bool:
    constants = (curve.registers()[register] for register in curve.integrand.constants)
    return any(type(value) is arb and value.contains(0) and not value.is_zero() for value in constants)


def may_turn(piece: Piece, side: int) -> bool:
    """Whether the terms at an end of the range could rise again, beyond the last sample."""
    end = piece.start if side < 0 else piece.end
    if not ((end is None or end.origin.bound) and may_turn_late(piece.curve)):
        return False
    outermost = piece.samples[::side][-3:]
    distances = [abs(piece.locate(sample.t)[1]).log() for sample in outermost]

    def slackening(register: int) -> arb:
        """By how much the power of the distance that a register follows grows towards the end."""
        sizes = [abs(number_in(sample.registers[register])).log() for sample in outermost]
        before, last = ((sizes[i + 1] - sizes[i]) / abs(distances[i + 1] - distances[i]) for i in (0, 1))
        return last - before

    program = piece.curve.integrand.program
    steep = [
        (operation.name, sources[-1])
        for _, operation, sources in program.moving_steps
        if operation.name in _STEEP or (operation.name == "power" and sources[-1] in program.moving)
    ]
    # Exponentials of powers cannot overtake each other if none grows, or if there is only one.
    is_settled = steep and all(
        name == "exp"
        and abs(slackening(exponent)) < _SLACK
        and (len(steep) == 1 or number_in(outermost[-1].registers[exponent]).real < _MODEST_EXPONENT)
        for name, exponent in steep
    )
    if is_settled and not _has_underflowed(piece.curve):
        return False
    return not slackening(piece.curve.output) < _SLACK


def _recognised(position: arb) -> Expr | None:
    """A simple formula in the ball. A wrong guess does no harm, as the asymptotics at it are exact."""
    sign = 1 if position > 0 else -1
    for ball, formula in (
        (position, lambda fraction: fraction),
        (position / arb.pi(), lambda fraction: fraction * pi),
        (position * position, lambda fraction: sign * sqrt(fraction)),
        (position.exp(), log),
        (position.log(), exp),
    ):
        if not abs(ball) < 2**200:
            continue
        guess = Fraction(rounded_down(ball.mid() * 2**400), 2**400)
        guess = guess.limit_denominator(_DENOMINATOR)
        if (guess or ball.contains(0)) and ball.overlaps(arb(guess.numerator) / guess.denominator):
            return formula(Rational(guess.numerator, guess.denominator))
    return None
