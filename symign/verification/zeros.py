"""Where a formula vanishes or turns, as one symbol moves and the others stay."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpq_poly
from sympy import Expr, Rational, Symbol, sqrt

from symign.algebra.building import as_rational
from symign.calculus.variational.isolate import isolate
from symign.numerics.balls import PRECISION_LOCK
from symign.runtime.errors import SymignError
from symign.verification.constraints import coefficients
from symign.verification.landscape import Landscape, Spot
from symign.verification.shares import with_share
from symign.verification.values import Point, as_fraction, exact_at, fraction_at, quick_fraction

_MOST_OF_A_KIND = 4
_STEPS = 50


class Features(NamedTuple):
    """Values of the symbol. The `zeros` are exact, and the `near_zeros` are right to many digits."""

    zeros: list[Expr]
    near_zeros: list[Expr]
    turns: list[Expr]


def features(land: Landscape, symbol: Symbol, base: Point, *, exactly: bool) -> Features:
    """Zeros that are not fractions are sought in closed form only if they are wanted `exactly`."""
    row = coefficients(land.formula, symbol)
    numbers = [fraction_at(coefficient, base, land.digits) for coefficient in row]
    if not row or None in numbers:
        near, turns = _scanned(land, symbol, base)
    else:
        polynomial = fmpq_poly([fmpq(number.p, number.q) for number in numbers if number is not None])
        near, turns = (_real_roots(one, land.digits) for one in (polynomial, polynomial.derivative()))
        if all(quick_fraction(coefficient, base) is not None for coefficient in row):
            fractions = [as_rational(root) for root, _ in polynomial.roots()] if near else []
            if len(fractions) == len(near) or len(row) > 3 or not exactly:
                return _matched(near, fractions, turns, land.digits)
    if not exactly:
        return Features([], near, turns)
    spots = (land.at({**base, symbol: value}) for value in turns)
    near += [spot.point[symbol] for spot in spots if spot and land.touches(spot, [symbol], land.digits // 2)]
    return _matched(near, solutions(land.formula, symbol, base) if near else [], turns, land.digits)


def solutions(formula: Expr, symbol: Symbol, base: Point) -> list[Expr]:
    """Exact values that may be zeros, from a linear or a quadratic formula or by steps that can be undone."""
    others = {other: value for other, value in base.items() if other != symbol}
    with suppress(SymignError):
        row = [exact_at(coefficient, others) for coefficient in coefficients(formula, symbol)]
        if len(row) == 3 and row[2] != 0:
            root = sqrt((row[1] ** 2 - 4 * row[0] * row[2]).expand())
            return [(side * root - row[1]) / (2 * row[2]) for side in (1, -1)]
        if len(row) in (2, 3):
            return [-row[0] / row[1]] if row[1] != 0 else []
        if only := with_share(0.05, lambda: isolate(exact_at(formula, others), symbol)):
            return [only.value]
    return []


def _matched(near: list[Expr], exact: Sequence[Expr], turns: list[Expr], digits: int) -> Features:
    numbers = {value: number for value in exact if (number := fraction_at(value, {}, digits)) is not None}

    def is_matched(value: Expr) -> bool:
        closeness = 10 ** (digits // 5)
        return value.is_Rational and any(abs(n - value) * closeness <= abs(n) for n in numbers.values())

    return Features(list(numbers), *([v for v in values if not is_matched(v)] for values in (near, turns)))


def _real_roots(polynomial: fmpq_poly, digits: int) -> list[Expr]:
    if polynomial.degree() < 2:
        return [as_rational(root) for root, _ in polynomial.roots()] if polynomial.degree() == 1 else []
    with PRECISION_LOCK, ctx.workdps(digits):
        return [
            as_fraction(root.real, digits) for root, _ in polynomial.complex_roots() if root.imag.is_zero()
        ]


def _scanned(land: Landscape, symbol: Symbol, base: Point) -> tuple[list[Expr], list[Expr]]:
    """A dip between two places of the grid may cross 0, so the turns are found first."""
    axis = land.axis(symbol, base)
    grid = list(filter(None, (land.at({**base, symbol: value}) for value in axis.grid())))
    turns = [_turn(land, symbol, spot) for spot in _central(list(_towards_zero(grid)))]
    spots = (spot for spot in (*grid, *turns) if not spot.height.contains(0))
    signed = [(place, spot) for spot in spots if (place := axis.place(spot.point[symbol])) is not None]
    signed.sort(key=itemgetter(0))
    brackets = [(low, high) for low, high in pairwise(signed) if low[1].height * high[1].height < 0]
    zeros = [_zero(land, symbol, *bracket) for bracket in _central(brackets)]
    return zeros, [spot.point[symbol] for spot in turns]


def _towards_zero(grid: list[Spot]) -> Iterator[Spot]:
    """The valleys that are above 0, and the peaks below it."""
    for before, spot, after in zip(grid, grid[1:], grid[2:], strict=False):
        if (0 < spot.height < before.height and spot.height < after.height) or (
            0 > spot.height > before.height and spot.height > after.height
        ):
            yield spot


def _turn(land: Landscape, symbol: Symbol, start: Spot) -> Spot:
    if start.height > 0:
        return land.bottom(start, [symbol], _STEPS)
    peak = land.upside_down().bottom(Spot(start.point, start.height.neg(exact=True)), [symbol], _STEPS)
    return Spot(peak.point, peak.height.neg(exact=True))


def _central(found: list) -> list:
    return found[max(0, len(found) - _MOST_OF_A_KIND) // 2 :][:_MOST_OF_A_KIND]


def _zero(land: Landscape, symbol: Symbol, below: tuple[float, Spot], above: tuple[float, Spot]) -> Expr:
    """Bisection on the axis while the bracket is wide, and then the Illinois rule."""
    (start, low), (end, high) = below, above
    axis = land.axis(symbol, low.point)
    weights, kept = [arb(1), arb(1)], None
    with PRECISION_LOCK, ctx.workdps(land.digits):
        for _ in range(_STEPS):
            first, last = low.point[symbol], high.point[symbol]
            if is_wide := end - start > 0.1 or not (first.is_Rational and last.is_Rational):
                value = axis.value(middle := (start + end) / 2)
            else:
                pulls = low.height * weights[0], high.height * weights[1]
                guess = (_ball(first) * pulls[1] - _ball(last) * pulls[0]) / (pulls[1] - pulls[0])
                value = as_fraction(guess, land.digits - 5) if guess.is_finite() else None
            spot = None if value in (None, first, last) else land.at({**low.point, symbol: value})
            if spot is None or spot.height.contains(0):
                return min(filter(None, (spot, low, high)), key=_size).point[symbol]
            side = int(spot.height * low.height < 0)
            low, high = (low, spot) if side else (spot, high)
            if is_wide:
                start, end = (start, middle) if side else (middle, end)
            else:
                weights[side], weights[1 - side] = arb(1), weights[1 - side] / (2 if side == kept else 1)
                kept = side
    return min(low, high, key=_size).point[symbol]


def _size(spot: Spot) -> arb:
    return abs(spot.height).mid()


def _ball(number: Rational) -> arb:
    return arb(fmpq(number.p, number.q))
