"""Bounds that hold all the way to infinity, as functions of a time T ≥ 0.

Interval arithmetic says nothing of ∞ − ∞. Here each end of an interval is b + a·T + c·e^(gT), so that
2 log(1 + x²) − log x is seen to rise as x = e^T runs off. Each helper rounds down; a minus turns it round.
"""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx
from sympy import Expr

from symign.numerics.balls import ONE, ZERO
from symign.numerics.landscape import Arithmetic, number
from symign.numerics.survey.intervals import hull
from symign.numerics.tight_forms import GammaGap, LogCosh, StirlingRest
from symign.numerics.unary import ARGUMENT, at_point, over_interval

# Where a power of T must give way to an exponential, that is this much slower than its neighbours.
_SLOW = 64


class Bound(NamedTuple):
    """base + slope·T + size·e^(rate·T). The rate is 0 exactly if the size is."""

    base: arb
    slope: arb
    size: arb
    rate: arb


# None stands for no bound.
End = Bound | None
Band = tuple[End, End]


def bound(base: arb = ZERO, slope: arb = ZERO, size: arb = ZERO, rate: arb = ZERO) -> End:
    if not (base + slope + size + rate).is_finite():
        return None
    if size.is_zero() or rate.is_zero():
        return Bound(_total(base, size), slope.mid(), ZERO, ZERO)
    return Bound(base.mid(), slope.mid(), size.mid(), rate.mid())


def fixed(low: arb, high: arb | None = None) -> Band:
    return bound(low), bound(low if high is None else high)


def floor(x: End) -> arb:
    """The infimum over all T."""
    if x is None:
        return arb.neg_inf()
    base, slope, size, rate = x
    if rate > 0 and size > 0:
        if slope + size * rate >= 0:
            return base + size
        return base + slope * ((-slope / (size * rate)).log() - 1) / rate
    return arb.neg_inf() if rate > 0 or slope < 0 else base + size.min(ZERO)


def falls_for_ever(x: Band) -> bool:
    """Whether the values tend to −∞."""
    return x[1] is not None and bool((x[1].size if x[1].rate > 0 else x[1].slope) < 0)


def sign(x: Band) -> int:
    """1 or -1 if no value is zero, and else 0."""
    for side, end in ((1, x[0]), (-1, _minus(x[1]))):
        if end and (floor(end) > 0 or _monomial(end)[0] > 0):
            return side
    return 0


def _total(a: arb, b: arb) -> arb:
    """A sum in which fractions such as 1/3 still cancel after rounding."""
    total = (a + b).mid()
    return ZERO if abs(total) * 2 ** (ctx.prec - 24) < abs(a) else total


def _minus(x: End) -> End:
    return x and Bound(-x.base, -x.slope, -x.size, x.rate)


def _negated(x: Band) -> Band:
    return _minus(x[1]), _minus(x[0])


def _sum(x: End, y: End) -> End:
    if not (x and y):
        return None
    base, slope = _total(x.base, y.base), _total(x.slope, y.slope)
    fast, slow = (x, y) if y.size.is_zero() or (x.rate > y.rate and not x.size.is_zero()) else (y, x)
    size = fast.size
    if slow.rate < 0 < fast.rate:
        base += slow.size.min(ZERO)
    elif slow.size < 0 or _total(fast.rate, -slow.rate).is_zero():
        size = _total(size, slow.size)
    elif slow.rate > 0:
        base += slow.size
    return bound(base, slope, size, fast.rate)


def _product(x: End, y: End) -> End:
    if not (x and y):
        return None
    terms = [
        bound(x.base * y.base, x.base * y.slope, x.base * y.size, y.rate),
        bound(ZERO, x.slope * y.base, x.size * y.base, x.rate),
        bound(size=x.size * y.size, rate=_total(x.rate, y.rate)),
    ]
    # T ≤ e^(εT)/(2ε) and T² ≤ e^(εT)/ε².
    if x.slope * y.slope < 0:
        terms.append(bound(size=x.slope * y.slope * _SLOW**2, rate=ONE / _SLOW))
    for line, wave in ((x, y), (y, x)):
        if line.slope * wave.size < 0:
            margin = abs(wave.rate) / _SLOW
            terms.append(bound(size=line.slope * wave.size / (2 * margin), rate=wave.rate + margin))
    return reduce(_sum, terms)


def _least(x: End, y: End) -> End:
    if not (x and y):
        return None
    rates = [one.rate for one in (x, y) if one.size < 0]
    rate = max(rates) if rates else min(x.rate, y.rate)
    return bound(min(x.base, y.base), min(x.slope, y.slope), min(x.size, y.size), rate)


def _monomial(x: Bound) -> tuple[arb, arb]:
    """c and g with c·e^(gT) ≤ x."""
    if x.slope < 0:
        scale = max(-x.base, -x.slope)
        x = _sum(x._replace(slope=ZERO), bound(scale, ZERO, -scale, -x.slope / scale)) or x
    if x.rate > 0 or x.base.is_zero():
        return x.size + x.base.min(ZERO), x.rate
    return x.base + x.size.min(ZERO), ZERO


def _line(x: End) -> End:
    if x is None or (x.rate > 0 > x.size):
        return None
    if x.rate > 0:
        return bound(x.base + x.size, x.slope + x.size * x.rate)
    return bound(x.base + x.size.min(ZERO), x.slope)


def _both(down: Callable[[Band, Band], End], x: Band, y: Band) -> Band:
    return down(x, y), _minus(down(x, _negated(y)))


def _plus(x: Band, y: Band) -> Band:
    return _sum(x[0], y[0]), _minus(_sum(_minus(x[1]), _minus(y[1])))


def _times(x: Band, y: Band) -> Band:
    for first, second in ((x, y), (y, x)):
        if floor(first[0]) >= 0:
            return _both(_scaled, first, second)
        if floor(_minus(first[1])) >= 0:
            return _both(_scaled, _negated(first), _negated(second))
    return _both(_scaled, _modulus(x), (_minus(top := _modulus(y)[1]), top))


def _scaled(factor: Band, y: Band) -> End:
    """The lower end of a product whose first factor is not negative."""
    if floor(y[0]) >= 0:
        return _product(factor[0], y[0])
    most = _product(factor[1], y[0])
    return most if floor(_minus(y[0])) >= 0 else _least(most, _product(factor[0], y[0]))


def _modulus(x: Band) -> Band:
    for side in (x, _negated(x)):
        if floor(side[0]) >= 0:
            return side
    return bound(), _minus(_least(x[0], _minus(x[1])))


def _image(form: Expr, x: End, side: int) -> End:
    """A bound from below (-1) or above (1) on exp, log or a power of `x`."""
    if x is None:
        return None
    at, is_exp = at_point(form), form.func is sp.exp
    if x.slope.is_zero() and x.rate < 0 and (is_exp or (x.base > 0 and x.base + x.size > 0)):
        # Each of them lies between its chord and its tangent.
        value = at(x.base)
        growth = ONE if is_exp else number(form.exp) / x.base if form.is_Pow else ONE / x.base
        tangent = x.size * growth * (ONE if form.func is sp.log else value)
        chord, tiny = at(x.base + x.size) - value, (ONE / 2) ** (ctx.prec // 4)
        if abs(x.size) < tiny**2 * (ONE if is_exp else x.base):
            # Rounding would swallow the chord.
            chord = tangent + side * tiny * abs(tangent)
        return bound(value, ZERO, (max if side > 0 else min)(tangent.mid(), chord.mid()), x.rate)
    if form.func is sp.log and x.slope.is_zero() and x.rate > 0 and abs(x.base) < x.size:
        rest = _image(form, bound(ONE, ZERO, x.base / x.size, -x.rate), side)
        return rest and rest._replace(base=x.size.log().mid(), slope=x.rate)
    # The side from which the argument is bounded.
    turn = -side if form.is_Pow and form.exp < 0 else side
    if is_exp:
        line = _line(x) if turn < 0 else _minus(_line(_minus(x)))
        return line and bound(size=(arb.upper if side > 0 else arb.lower)(line.base.exp()), rate=line.slope)
    size, rate = _monomial(x if turn < 0 else Bound(-x.base, -x.slope, -x.size, x.rate))
    if not (size := -turn * size) > 0:
        return None
    return bound(size=at(size), rate=rate * number(form.exp)) if form.is_Pow else bound(size.log(), rate)


def _monotonic(form: Expr, x: Band) -> Band:
    if form.func is not sp.exp and not floor(x[0]) >= 0:
        return None, None
    first, last = x[::-1] if form.is_Pow and form.exp < 0 else x
    low = _image(form, first, -1)
    return low if form.func is sp.log or floor(low) >= 0 else bound(), _image(form, last, 1)


_exp = partial(_monotonic, sp.exp(ARGUMENT))
_log = partial(_monotonic, sp.log(ARGUMENT))
_reciprocal = partial(_monotonic, 1 / ARGUMENT)


def _power(form: Expr, x: Band) -> Band:
    if form.exp.is_even:
        return _monotonic(form, _modulus(x))
    if form.exp.is_Integer and not floor(x[0]) >= 0:
        if floor(_minus(x[1])) >= 0:
            return _negated(_monotonic(form, _negated(x)))
        return _times(x, _function(form / ARGUMENT)(x)) if form.exp > 0 else (None, None)
    return _monotonic(form, x)


def _log_gamma(form: Expr, z: Band) -> Band:
    return _plus(_times(z, _plus(_log(z), fixed(-ONE))), _stirling_rest(StirlingRest(0, ARGUMENT), z))


def _stirling_rest(form: Expr, z: Band) -> Band:
    """With ½ log z added it exceeds ½ log 2π by under 1/(12z), and with log z it is at most 1 up to z = 1."""
    if form.args[0] == 0 and floor(z[0]) >= 1:
        least = (2 * arb.pi()).log() / 2
        return _plus(_times(fixed(-ONE / 2), _log(z)), fixed(least, least + 1 / (12 * floor(z[0]))))
    if form.args[0] == 0 and floor(_minus(z[1])) >= -1:
        return _plus(_negated(_log(z)), fixed(ZERO, ONE))
    return _by_range(form, z)


def _bessel(form: Expr, z: Band) -> Band:
    """I₀(z) lies between e^z/(1 + 2z) and e^z."""
    if form.args[0] != 0 or not floor(z[0]) > _SLOW:
        return _by_range(form, z)
    return _times(_exp(z), (_reciprocal(reduce(_plus, [z, z, fixed(ONE)]))[0], bound(ONE)))


def _gamma_gap(form: Expr, z: Band) -> Band:
    """log Γ(z + c) − log Γ(z) is the integral of ψ, which lies between log z − 1/z and log(z + c)."""
    if form.args[0] != 0 or sign(z) <= 0:
        return _by_range(form, z)
    shift = fixed(number(form.args[1]))
    if not floor(z[0]) >= 1:
        rest = _plus(_log(z), _negated(_log(_plus(z, shift))))
        return _plus(_function(form)(_plus(z, fixed(ONE))), rest)
    return _times(shift, (_plus(_log(z), _negated(_reciprocal(z)))[0], _log(_plus(z, shift))[1]))


def _by_range(form: Expr, x: Band) -> Band:
    """Constant bounds, from the range of the argument."""
    found = over_interval(form)((floor(x[0]), -floor(_minus(x[1]))))
    return fixed(*found) if found else (None, None)


_RULES: dict[type, Callable[[Expr, Band], Band]] = {
    sp.exp: _monotonic,
    sp.log: _monotonic,
    sp.Pow: _power,
    sp.Abs: lambda _, x: _modulus(x),
    sp.cosh: lambda _, x: _times(fixed(ONE / 2, ONE), _exp(_modulus(x))),
    sp.loggamma: _log_gamma,
    LogCosh: lambda _, x: _plus(_modulus(x), fixed(ZERO, arb(2).log())),
    GammaGap: _gamma_gap,
    StirlingRest: _stirling_rest,
    sp.besseli: _bessel,
}


@cache
def _function(form: Expr) -> Callable[[Band], Band]:
    rule = _RULES.get(form.func, _by_range)

    def image(x: Band) -> Band:
        # The formulas for the gamma function are tight only towards 0 and infinity.
        is_moderate = hull(floor(x[0]), floor(_minus(x[1]))) and floor(x[0]) > 0
        if is_moderate and rule in (_log_gamma, _gamma_gap, _stirling_rest):
            return _by_range(form, x)
        return rule(form, x)

    return image


GROWTH = Arithmetic(fixed, _plus, _times, _function)
