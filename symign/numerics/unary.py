"""One function of one argument, at a point and bounded over an interval."""

import operator
from collections.abc import Callable
from functools import cache, reduce

import sympy as sp
from flint import arb, fmpq
from sympy import Dummy, Expr

from symign.numerics.balls import NAN, ZERO
from symign.numerics.scalar_fields import Field
from symign.numerics.survey.intervals import Interval, hull
from symign.numerics.tight_forms import GammaGap, LogCosh, StirlingRest

ARGUMENT = Dummy(real=True)
_SMALL_POWER = 6
_QUICK = {
    sp.exp: arb.exp,
    sp.log: arb.log,
    sp.loggamma: arb.lgamma,
    sp.Abs: abs,
    sp.sign: arb.sgn,
    sp.tanh: arb.tanh,
    sp.DiracDelta: lambda x: NAN if x.contains(0) else ZERO,
    LogCosh: lambda x: abs(x) + (-2 * abs(x)).exp().log1p(),
}
_MONOTONIC = (sp.exp, sp.log, sp.sign, sp.atan, sp.sinh, sp.tanh, sp.erf, sp.erfc, sp.asinh)
_MONOTONIC_ABOVE = {sp.polygamma: 0, sp.zeta: 1}


@cache
def at_point(form: Expr) -> Callable[[arb], arb]:
    """A function of `ARGUMENT`."""
    if form.is_Pow:
        top, bottom = form.exp.p, form.exp.q
        if bottom == 1 and 0 < top <= _SMALL_POWER:
            # FLINT's power of a ball that holds 0 has no value.
            return lambda x: reduce(operator.mul, [x] * top)
        return (lambda x: x**top) if bottom == 1 else (lambda x: x ** (arb(top) / bottom))
    if form.func is GammaGap:
        order, shift, _ = form.args
        whole = at_point(sp.loggamma(ARGUMENT).diff(ARGUMENT, order))
        return lambda x: whole(x + fmpq(shift.p, shift.q)) - whole(x)
    if form.func is StirlingRest:
        rest = sp.loggamma(ARGUMENT) - ARGUMENT * sp.log(ARGUMENT) + ARGUMENT
        form = rest.diff(ARGUMENT, form.args[0])
    if form.func in _QUICK:
        return _QUICK[form.func]
    field = Field([form], [ARGUMENT])
    return lambda x: value if type(value := field.at([x])[0]) is arb else NAN


@cache
def over_interval(form: Expr) -> Callable[[Interval], Interval]:
    """Bounds on a function of `ARGUMENT`."""
    at = at_point(form)
    turns_at_zero = form.is_Pow or form.func in (sp.Abs, sp.cosh, LogCosh, sp.DiracDelta)
    if form.func is sp.besseli:
        turns_at_zero = bool(form.args[0].is_Integer)
    monotonic = form.func in (*_MONOTONIC, GammaGap, StirlingRest)
    start = _MONOTONIC_ABOVE.get(form.func) if len(form.args) == 1 or form.func is sp.polygamma else None
    is_log_gamma = form.func is sp.loggamma

    def over(interval: Interval) -> Interval:
        if interval is None:
            return None
        low, high = interval
        a, b = at(low), at(high)
        if monotonic or (start is not None and low > start):
            return hull(a, b)
        if turns_at_zero:
            return hull(a, b) if low > ZERO or high < ZERO else hull(a, b, at(ZERO))
        if is_log_gamma and low > ZERO:
            # Convex, with its least value of -0.12149 at 1.46163.
            return hull(a, b) if low > 1.4617 or high < 1.4616 else hull(a, b, arb(-0.1215))
        ball = at(low.union(high))
        return hull(ball.lower(), ball.upper())

    return over
