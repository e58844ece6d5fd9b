"""Equal-tailed intervals, by Newton's method on the mass of a tail."""

import math
from contextlib import suppress
from statistics import NormalDist

from flint import arb, ctx
from sympy import Expr, Integral, S, Symbol

from symign.algebra.rational import is_zero
from symign.calculus.integrate import closed_form
from symign.geometry.regions import (
    Limits,
    Region,
    between,
    integral,
    integral_where,
    margins,
    ordered,
    solved,
)
from symign.numerics.balls import PRECISION_LOCK, as_float, bits_for, midpoint_of
from symign.numerics.evaluate import enclose
from symign.runtime.errors import InputError, NoValueError, PrecisionError, UnsupportedError

_GUARD_DIGITS, _ROUGH_DIGITS, _MOST_STEPS = 6, 5, 200


def interval(kernel: Expr, region: Region, parameter: Symbol, level: Expr, digits: int) -> tuple[Expr, Expr]:
    """The values of `parameter` below and above which lies (1 − level)/2 of the kernel's mass."""
    if free := integral(kernel, region).free_symbols:
        raise InputError(f"an interval needs numbers for {', '.join(sorted(map(str, free)))}")
    marginal = _Marginal(kernel, region, parameter)
    share = (1 - level) / 2
    working = digits + _GUARD_DIGITS + math.ceil(-math.log10(share))
    with PRECISION_LOCK, ctx.workprec(bits_for(2 * working)):
        total = marginal.mass(marginal.low, marginal.high, working)
        target = total * enclose(share, working)
        centre, spread = marginal.location(total)
        reach = -NormalDist().inv_cdf(float(share)) * spread
        ends = []
        for side in (-1, 1):
            try:
                end = _quantile(marginal, side, centre + side * reach, target, digits, working)
                ends.append(as_float(end, digits))
            except PrecisionError:
                # No number of digits can show a zero.
                tail = closed_form(integral_where(kernel, region, side * parameter > 0))
                if tail.has(Integral) or not is_zero(tail - share * closed_form(integral(kernel, region))):
                    raise
                ends.append(S.Zero)
        return ends[0], ends[1]


class _Marginal:
    """The kernel with all parameters but one integrated away."""

    def __init__(self, kernel: Expr, region: Region, parameter: Symbol) -> None:
        limits = _with_outermost(region, parameter)
        if limits is None:
            raise UnsupportedError(f"the ends of {parameter} are not linear in the other parameters")
        (self.parameter, self.low, self.high), *inner = limits
        self.body = closed_form(integral(kernel, inner)) if inner else kernel
        self.ends = [_ball(end) for end in (self.low, self.high)]

    def mass(self, start: Expr, end: Expr, digits: int, weight: Expr = S.One) -> arb:
        body, inner = self.body, ()
        if isinstance(body, Integral):
            body, inner = body.function, body.limits
        value = enclose(Integral(weight * body, *inner, (self.parameter, start, end)), digits)
        if not isinstance(value, arb):
            raise NoValueError(f"the mass of {self.parameter} from {start} to {end} is {value}")
        return value

    def density(self, point: arb, digits: int) -> arb:
        with suppress(NoValueError, PrecisionError):
            value = enclose(self.body, digits, {self.parameter: midpoint_of(point)})
            if isinstance(value, arb):
                return value
        return arb(0)

    def location(self, total: arb) -> tuple[arb, arb]:
        """Where to start: the mean and the standard deviation, if there are any."""
        with suppress(NoValueError, PrecisionError, UnsupportedError):
            mean = (self.mass(self.low, self.high, 2 * _ROUGH_DIGITS, self.parameter) / total).mid()
            square = (self.parameter - midpoint_of(mean)) ** 2
            return mean, (self.mass(self.low, self.high, _ROUGH_DIGITS, square) / total).sqrt().mid()
        return _ball(between(self.low, self.high)), arb(0)


def _with_outermost(region: Region, parameter: Symbol) -> list[Limits] | None:
    limits = sorted(ordered(region), key=lambda one: one[0] != parameter)
    if not any(end.free_symbols for end in limits[0][1:]):
        return limits
    found = solved(margins(region), [variable for variable, _, _ in limits])
    return found[0] if found else None


def _quantile(marginal: _Marginal, side: int, start: arb, target: arb, digits: int, working: int) -> arb:
    """The point beyond which, on `side`, lies the mass `target`. A change of sign vouches for its digits."""

    def moved(mass: arb, old: arb, new: arb) -> arb:
        # Near the root little is added, so that fewer digits of it count.
        miss = float(abs(mass / target - 1).abs_upper())
        needed = working if miss > 0.01 else max(_ROUGH_DIGITS, working + 2 + int(math.log10(miss + 1e-300)))
        first, last = sorted(map(midpoint_of, (old, new)))
        piece = marginal.mass(first, last, needed)
        return mass + (-side if new > old else side) * piece

    left, right = marginal.ends
    point = start.mid() if left < start < right else _halfway(left, right)
    ends = (marginal.low, midpoint_of(point)) if side < 0 else (midpoint_of(point), marginal.high)
    mass = marginal.mass(*ends, working)
    for _ in range(_MOST_STEPS):
        excess = side * (mass - target)
        left, right = (point, right) if excess > 0 else (left, point) if excess < 0 else (left, right)
        step = side * (mass / target).log() * mass / marginal.density(point, working // 2 + 2)
        radius = (abs(point) / 10 ** (digits + 1)).mid()
        if abs(step) < radius / 2:
            below, above = (moved(mass, point, (point + way * radius).mid()) - target for way in (-1, 1))
            if side * below > 0 > side * above:
                return point
            break
        if excess.contains(0):
            break
        guess = (point + step.mid()).mid()
        if not (step.is_finite() and left < guess < right and abs(step.mid()) < 100 * (1 + abs(point))):
            guess = _halfway(left, right)
        point, mass = guess, moved(mass, point, guess)
    raise PrecisionError(
        f"{digits} digits of an end could not be established near {point.str(8, radius=False)}: "
        "it may be exactly 0, or lie where the density vanishes"
    )


def _halfway(left: arb, right: arb) -> arb:
    """A point of the bracket that halves it, in orders of magnitude where it spans many."""
    if not left.is_finite():
        return (right - 1 - 9 * abs(right)).mid() if right.is_finite() else arb(0)
    if not right.is_finite():
        return (left + 1 + 9 * abs(left)).mid()
    if left.is_zero() or right.is_zero():
        return ((left + right) / 16).mid()
    return (left.sgn() * (left * right).sqrt() if left * right > 0 else (left + right) / 2).mid()


def _ball(value: Expr) -> arb:
    return arb(float(value)) if value.is_infinite else enclose(value, ctx.dps)
