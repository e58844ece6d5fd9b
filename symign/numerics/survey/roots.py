"""Roots of real functions, to the working precision."""

from collections.abc import Callable

from flint import arb, ctx

from symign.numerics.balls import ONE, sign_of


def bracketed_root(function: Callable[[arb], arb], left: arb, right: arb, bits: int) -> arb | None:
    """A ball in which the sign changes, by regula falsi (Illinois) with bisection as a safeguard."""
    ends, values = [left.mid(), right.mid()], [function(left.mid()), function(right.mid())]
    signs = [sign_of(value) for value in values]
    if signs[0] * signs[1] >= 0:
        return None
    resolution = (abs(left).max(abs(right)) * (ONE / 2) ** bits).mid()
    previous, width = None, abs(right - left)
    for count in range(1, 4 * ctx.prec):
        if abs(ends[1] - ends[0]) < resolution:
            break
        guess = (ends[0] - values[0] * (ends[1] - ends[0]) / (values[1] - values[0])).mid()
        if count % 4 == 0:
            if not abs(ends[1] - ends[0]) * 4 < width:
                guess = ((ends[0] + ends[1]) / 2).mid()
            width = abs(ends[1] - ends[0])
        value = function(guess)
        if not sign_of(value):
            return _around(function, guess, resolution, abs(ends[1] - ends[0]))
        side = signs.index(sign_of(value))
        ends[side], values[side] = guess, value.mid()
        if side == previous:
            values[1 - side] /= 2
        previous = side
    return ends[0].union(ends[1])


def _around(function: Callable[[arb], arb], centre: arb, radius: arb, most: arb) -> arb:
    while radius < most and sign_of(function(centre - radius)) * sign_of(function(centre + radius)) >= 0:
        radius *= 256
    return arb(centre, radius.min(most).abs_upper())
