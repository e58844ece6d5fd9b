"""The points at which a simple quantity changes its sign, as one variable runs over a stretch."""

from typing import NamedTuple

import sympy
from sympy import Abs, Expr, S, Symbol, ceiling, floor, pi, sqrt

from symign.algebra.rational import normal
from symign.algebra.signs import is_negative, is_nonnegative, is_positive

_MOST_WAVES = 16


class Crossings(NamedTuple):
    """The `roots` in rising order. The sign is `first` before them, and turns at each.

    Where `discriminant` is negative there are no roots.
    """

    roots: list[Expr]
    first: int
    discriminant: Expr = S.One


def strict_sign(quantity: Expr) -> int:
    """1 or −1 if that is shown, and otherwise 0."""
    return 1 if is_positive(quantity) else -1 if is_negative(quantity) else 0


def crossings(
    quantity: Expr, variable: Symbol, low: Expr, high: Expr, outer: list[Symbol]
) -> Crossings | None:
    """For lines, parabolas and waves. The roots may hold the `outer` variables."""
    if isinstance(quantity, sympy.sin | sympy.cos):
        return _of_wave(quantity, variable, low, high)
    slope, origin = quantity.diff(variable), {variable: S.Zero}
    if not slope.has(variable):
        sign = 0 if slope.has(*outer) else strict_sign(slope)
        return Crossings([-quantity.xreplace(origin) / slope], -sign) if sign else None
    if not quantity.is_polynomial(variable):
        return None
    bend = slope.diff(variable)
    if bend.has(variable, *outer) or not (sign := strict_sign(bend)):
        return None
    middle = normal(-slope.xreplace(origin) / bend)
    square = normal(middle**2 - 2 * quantity.xreplace(origin) / bend)
    # A condition on the roots is also read at values of the parameters for which there are none.
    reach = sqrt(square if square.has(*outer) or is_nonnegative(square) else Abs(square))
    return Crossings([middle - reach, middle + reach], sign, square)


def _of_wave(wave: Expr, variable: Symbol, low: Expr, high: Expr) -> Crossings | None:
    turns = wave.args[0] / pi + (S.Half if isinstance(wave, sympy.cos) else 0)
    slope = turns.diff(variable)
    if slope.has(variable) or not (sign := strict_sign(slope)) or low.is_infinite or high.is_infinite:
        return None
    # The wave is sign · sin(π · turns), and `turns` rises.
    turns, slope = sign * turns, sign * slope
    start, stop = (normal(turns.xreplace({variable: end})) for end in (low, high))
    if not (start.is_number and stop.is_number) or stop - start > _MOST_WAVES:
        return None
    wholes = range(ceiling(start), floor(stop) + 1)
    roots = [normal((whole - turns.xreplace({variable: S.Zero})) / slope) for whole in wholes]
    return Crossings(roots, sign if wholes.start % 2 else -sign)
