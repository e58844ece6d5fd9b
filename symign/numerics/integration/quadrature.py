"""Definite integrals: survey, cut at the landmarks, settle each end, then refine piece by piece."""

import math

from flint import arb, ctx

from symign.algebra.asymptotics import Tail
from symign.numerics.balls import ONE, ZERO, Ball, as_ball, is_infinite, total_of
from symign.numerics.divergence import behaviour, may_turn
from symign.numerics.integrand import Curve
from symign.numerics.integration.pieces import Piece
from symign.numerics.integration.trapezoid import Trapezoid, failure_at, march, reach
from symign.numerics.origins import Origin, Place
from symign.numerics.survey.gaps import check_searched
from symign.numerics.survey.landmarks import Surveyor
from symign.runtime.errors import PrecisionError

_MAX_BISECTIONS = 300
_INFINITIES = {Tail.PLUS_INFINITY: arb.pos_inf(), Tail.MINUS_INFINITY: arb.neg_inf()}


def tolerance() -> arb:
    """The relative error that the current precision asks for."""
    return (ONE / 2) ** (ctx.prec - 14)


def working_precision(curve: Curve, more: int = 0) -> int:
    if curve.integrand.is_nested:
        # Every bit here is asked of the inner integrals too.
        return ctx.prec + more + 8
    # Rounded up, so that tables of nodes serve many parameter values.
    return -(-(ctx.prec + curve.extra_bits + more + 4) // 64) * 64


def pieces_between(curve: Curve, low: Place | None, high: Place | None) -> list[Piece]:
    """None stands for the infinite bound on that side."""
    if low is not None:
        return [Piece(low, high, 1, ONE.max(abs(low.position())).mid())]
    if high is not None:
        return [Piece(high, None, -1, ONE.max(abs(high.position())).mid())]
    middle = Place(Origin(curve, number=ZERO))
    return [Piece(middle, None, 1), Piece(middle, None, -1)]


def bounds_in_order(curve: Curve) -> tuple[Place | None, Place | None, int]:
    """The lower and the upper end of the range, and the sign of the integral: 0 for an empty range."""
    low, high = curve.low, curve.high
    sign = 0 if low == high else 1 if low < high else -1 if low > high else None
    if sign is None:
        raise PrecisionError("no digit could be established: the bounds of an integral cannot be told apart")
    places = [
        None if is_infinite(as_ball(value)) else Place(Origin(curve, bound=bound))
        for bound, value in ((1, low), (2, high))
    ]
    return (places[0], places[1], sign) if sign >= 0 else (places[1], places[0], sign)


def integrate_pieces(pieces: list[Piece], surveyor: Surveyor) -> Ball:
    """The integral over pieces that `surveyor` has cut: a ball, or ±∞."""
    # The step that a smooth piece needs is inversely proportional to the number of bits.
    halvings = max(5, math.ceil(math.log2(-float(surveyor.tolerance.log()))))
    total, waiting, bisections = ZERO, pieces, 0
    while waiting:
        noises = [_noise(piece) for piece in waiting]
        total = sum((noise for noise in noises if noise is not None), total)
        settled = [
            (piece, _ends(piece, surveyor.level))
            for piece, noise in zip(waiting, noises, strict=True)
            if noise is None
        ]
        if infinities := [end for _, ends in settled for end in ends.values() if isinstance(end, arb)]:
            return total_of(infinities)
        check_searched(waiting)
        waiting = []
        for piece, ends in settled:
            rule = Trapezoid(piece, ends, surveyor.level, surveyor.tolerance)
            if (value := rule.integral(halvings)) is not None:
                total += value
                continue
            place = rule.piece.place_at(rule.roughest())
            bisections += 1
            if bisections > _MAX_BISECTIONS:
                raise PrecisionError(
                    "no digit could be established: the quadrature does not settle near "
                    f"{place}, where the integrand oscillates or is singular"
                )
            waiting += surveyor.partition(piece.split(place))
    return total


def _noise(piece: Piece) -> arb | None:
    """A ball around zero, if the integrand cancels to nothing at every sample and its error dies out."""
    terms = [sample.term for sample in piece.samples]
    if not all(term.is_finite() and term.contains(0) for term in terms):
        return None
    largest = max(term.abs_upper() for term in terms)
    if largest.is_zero() or terms[0].abs_upper().max(terms[-1].abs_upper()) * 2**20 < largest:
        return arb(0, (largest * len(terms)).abs_upper())
    return None


def _ends(piece: Piece, level: arb) -> dict:
    """For each side, how far the terms reach, or the infinity to which the integral diverges there."""
    if (value := piece.infinite_value()) is not None:
        return {1: value}
    if not any(sample.term.is_finite() for sample in piece.samples):
        raise failure_at(piece, piece.samples[len(piece.samples) // 2])
    ends = {}
    for side in (-1, 1):
        end = reach(piece, side, level) or march(piece, side, level)
        if (end is None or may_turn(piece, side)) and (verdict := behaviour(piece, side)) in _INFINITIES:
            end = _INFINITIES[verdict]
        elif end is None:
            place = piece.start if side < 0 else piece.end
            where = "infinity" if place is None else place
            cause = "converges too slowly" if verdict is Tail.CONVERGES else "could not be shown to converge"
            raise PrecisionError(f"no digit could be established: it {cause} at {where}")
        else:
            _check_zeros(piece, side * end[0])
        ends[side] = end
    return ends


def _check_zeros(piece: Piece, t: float) -> None:
    """Mass that lies nearer to a bound than balls can see depends on whether a pole is exactly there."""
    (origin, offset), distance, _ = piece.locate(t)
    if (
        origin.doubtful_bits
        and abs(offset + distance) < (ONE / 2) ** origin.doubtful_bits
        and not origin.has_exact_zeros()
    ):
        raise PrecisionError("no digit could be established: a singular point cannot be told from a bound")
