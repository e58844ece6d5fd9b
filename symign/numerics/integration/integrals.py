"""The value of one integral, by the method that its ends call for."""

from collections.abc import Sequence

from flint import arb, ctx
from sympy import Dummy, Expr, Integral, S, Symbol

from symign.numerics.balls import ZERO, Ball, size_of, total_of, widened
from symign.numerics.integrand import Curve
from symign.numerics.integration.holomorphic import holomorphic_integral
from symign.numerics.integration.pieces import Piece
from symign.numerics.integration.quadrature import (
    bounds_in_order,
    integrate_pieces,
    pieces_between,
    tolerance,
    working_precision,
)
from symign.numerics.origins import Origin, Place
from symign.numerics.program import ball_of
from symign.numerics.survey.landmarks import Surveyor
from symign.numerics.waves import oscillating_tail, periodic_tail

_OSCILLATORS = frozenset({"sin", "cos", "sinc", "bessel_j", "bessel_y", "exp", "floor"})
# Oscillations that die out before their phase reaches this are cheaper to integrate directly.
_LONG_PHASE = 1000
_ENDLESS_PHASE = 2**40


def integrate(curve: Curve, cuts: Sequence[arb] = ()) -> Ball:
    """The range is cut at `cuts`, beside the places that the survey finds."""
    low, high, sign = bounds_in_order(curve)
    if not sign:
        return ZERO
    surveyor, precision = Surveyor(tolerance()), ctx.prec
    with ctx.workprec(working_precision(curve)):
        if (value := holomorphic_integral(curve, surveyor.tolerance)) is not None:
            return value
        pieces = pieces_between(curve, low, high)
        if curve.integrand.is_periodic or not curve.is_real:
            restless = {
                side * piece.direction
                for piece in pieces
                for side in _restless_sides(piece, surveyor.tolerance)
            }
            with ctx.workprec(precision):
                if restless and (value := _oscillating(curve, sign, restless)) is not None:
                    return _signed(value, sign)
        pieces = surveyor.partition(pieces)
        for cut in sorted(cuts, key=arb.rad):
            # The survey may have cut there already.
            margin = cut.rad() * 4 + abs(cut) * surveyor.tolerance
            if piece := next((piece for piece in pieces if piece.holds(widened(cut, margin))), None):
                pieces.remove(piece)
                pieces += surveyor.partition(piece.split(Place(Origin(curve, number=cut.mid()))))
        return _signed(integrate_pieces(pieces, surveyor), sign)


def _signed(value: Ball, sign: int) -> Ball:
    return value if sign > 0 else -value


def _restless_sides(piece: Piece, goal: arb) -> list[int]:
    """The sides towards which a phase grows without end, and has grown large while the terms still matter."""
    piece.survey(goal, ZERO)
    level = max(size_of(sample.term) for sample in piece.samples if abs(sample.t) <= 1) * goal
    steps = [
        step for step in piece.curve.integrand.program.moving_steps if step.operation.name in _OSCILLATORS
    ]
    sides = []
    for side in (-1, 1):
        samples = [sample for sample in piece.samples if sample.t * side >= 0]
        for _, operation, sources in steps:
            values = [sample.registers[sources[-1]] for sample in samples]
            phases = [
                size_of(getattr(value, "imag", None) if operation.name == "exp" else value)
                for value in values
            ]
            if any(phase > _ENDLESS_PHASE for phase in phases) and any(
                phase > _LONG_PHASE and size_of(sample.term) > level
                for phase, sample in zip(phases, samples, strict=True)
            ):
                sides.append(side)
    return sides


def _oscillating(curve: Curve, sign: int, restless: set[int]) -> Ball | None:
    """Split the range in two, and carry each restless end (-1 below, 1 above) to +∞."""
    if (formulas := curve.formulas()) is None:
        return None
    function, (low, high) = formulas[0], formulas[1:][::sign]
    x, y, binder = curve.integrand.variable, Dummy("y", real=True), curve.integrand.binder
    finite = [end for end in (low, high) if not end.is_infinite]
    middle = (
        sum(finite) / 2
        if len(finite) == 2
        else S.Zero
        if not finite
        else finite[0] + (1 if finite[0] == low else -1)
    )
    ends, values = {-1: low, 1: high}, []
    for side in sorted(restless):
        half, start = _towards_infinity(function, x, y, middle, ends[side], side)
        value = oscillating_tail(half, y, start, binder, discrete=False)
        if value is None and (value := periodic_tail(half, y, start, binder)) is None:
            return None
        values.append(value)
        ends[side] = middle
    if len(restless) == 1:
        values.append(ball_of(Integral(function, (x, ends[-1], ends[1])), binder))
    return total_of(values)


def _towards_infinity(
    function: Expr, x: Symbol, y: Symbol, middle: Expr, end: Expr, side: int
) -> tuple[Expr, Expr]:
    if end.is_infinite:
        return function.subs(x, side * y), side * middle
    return function.subs(x, end - side / y) / y**2, side / (end - middle)
