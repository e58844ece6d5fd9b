"""Oscillating tails, as a mean plus waves, each with an amplitude and a phase.

Under a smooth cut-off, a wave with a slowly varying amplitude loses only exp(-(frequency * width)²/4).
So the mean is left to the ordinary rules, and the waves become a finite integral or sum.
"""

import math
from itertools import product

import sympy as sp
from flint import arb, ctx
from sympy import Expr, I, Integer, S, Symbol, exp, pi

from symign.algebra.asymptotics import limit_at
from symign.algebra.kinks import STAIRS
from symign.numerics.balls import LOG_2, Ball, total_of, widened
from symign.numerics.integrand import Curve, Integrand
from symign.numerics.integration.periodic import periodic_terms
from symign.numerics.integration.quadrature import pieces_between, tolerance, working_precision
from symign.numerics.origins import Origin, Place
from symign.numerics.program import Binder, ball_of
from symign.numerics.survey.gaps import check_searched
from symign.numerics.survey.landmarks import Surveyor
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

# Phase to amplitude: the function is the sum of amplitude * exp(I*phase).
Waves = dict[Expr, Expr]

# Marks amplitudes that are right only in size, and so cannot make a mean.
_ROUGHLY = sp.Dummy("roughly", positive=True)
_MOST_FACTORS = 12
_LONGEST_WINDOW = 1_000_000


def oscillating_tail(function: Expr, x: Symbol, start: Expr, binder: Binder, discrete: bool) -> Ball | None:
    """The integral or sum from `start` to ∞; None if the function is no sum of waves."""
    try:
        waves = _waves(function, x, discrete)
        mean = sp.expand_mul(waves.pop(S.Zero, S.Zero))
        if not waves or mean.has(_ROUGHLY):
            return None
        sizes = {phase: amplitude.subs(_ROUGHLY, 1) for phase, amplitude in waves.items()}
        envelopes = [size if discrete else size / phase.diff(x) for phase, size in sizes.items()]
        _check_decay(envelopes, x, mean)
        clock = _slowest(list(waves), x, binder)
    except UnsupportedError:
        return None
    calm = max(_last_landmark(envelope, x, start, binder) for envelope in envelopes)
    total = sp.Sum if discrete else sp.Integral
    head = ball_of(total(function, (x, start, calm - discrete)) + total(mean, (x, calm, S.Infinity)), binder)
    return total_of([head, _agreed(_windowed(total, function - mean, x, clock, calm, binder))])


def periodic_tail(function: Expr, x: Symbol, start: Expr, binder: Binder) -> Ball | None:
    """Like `oscillating_tail`, for an integral of periodic shapes that need not be sums of few waves."""
    try:
        terms = periodic_terms(function, x)
        for _, amplitude, period in terms:
            if list(_waves(amplitude, x, False)) != [S.Zero]:
                return None
            if period and limit_at(amplitude, x, S.Infinity, "-") != 0:
                return None
    except UnsupportedError:
        return None
    if not (waves := [term for term in terms if term[2]]):
        return None
    calm = max(_last_landmark(amplitude, x, start, binder) for _, amplitude, _ in waves)
    clock = 2 * pi * x / sp.Max(*(period for _, _, period in waves))

    def integral(integrand: Expr, low: Expr, high: Expr) -> Ball:
        return ball_of(sp.Integral(integrand, (x, low, high)), binder)

    # The cut-off keeps the shapes, and what it removes is the mean of each times its amplitude.
    parts = [integral(function, start, Integer(calm))]
    for shape, amplitude, period in terms:
        mean = integral(shape / period, S.Zero, period) if period else arb(1)
        tail = integral(amplitude, Integer(calm), S.Infinity)
        if not mean.is_finite() or (not tail.is_finite() and (len(terms) > 1 or mean.contains(0))):
            return None
        if not tail.is_finite():
            return total_of([*parts, tail if mean > 0 else -tail])
        parts.append(mean * tail)
        if period:
            kept, level = (
                _windowed(sp.Integral, f, x, clock, calm, binder) for f in (shape * amplitude, amplitude)
            )
            parts.append(_agreed([one - mean * other for one, other in zip(kept, level, strict=True)]))
    return total_of(parts)


def _windowed(total: type, function: Expr, x: Symbol, clock: Expr, start: int, binder: Binder) -> list[Ball]:
    """The integral or the sum under two cut-offs, which differ enough to show an overlooked mean."""
    later = start + start // 8
    return [
        ball_of(total(function * cut_off, (x, start, end)), binder)
        for cut_off, end in (_window(clock, x, start, 0, binder), _window(clock, x, later, 12, binder))
    ]


def _agreed(values: list[Ball]) -> Ball:
    return widened(values[1], (values[0] - values[1]).abs_lower() * 64 + values[0].rad())


def _waves(node: Expr, x: Symbol, discrete: bool) -> Waves:
    if not node.has(x):
        return {S.Zero: node}
    if node.is_Add:
        parts = [_waves(term, x, discrete) for term in node.args]
        return _collected([wave for part in parts for wave in part.items()], x, discrete)
    if node.is_Mul or (node.is_Pow and node.exp.is_Integer and 0 < node.exp <= _MOST_FACTORS):
        waves = {S.Zero: S.One}
        for factor in node.args if node.is_Mul else [node.base] * int(node.exp):
            pairs = product(waves.items(), _waves(factor, x, discrete).items())
            waves = _collected([(p + q, a * b) for (p, a), (q, b) in pairs], x, discrete)
        return waves
    if waves := _collected(_single(node, x), x, discrete):
        return waves
    if any(_single(part, x) or isinstance(part, STAIRS) for part in sp.preorder_traversal(node)):
        raise UnsupportedError("an oscillation inside another function")
    return {S.Zero: node}


def _single(node: Expr, x: Symbol) -> list[tuple[Expr, Expr]]:
    """The waves of one function, if it oscillates without end."""
    if isinstance(node, sp.sin | sp.cos | sp.sinc | sp.besselj | sp.bessely):
        phase = node.args[-1]
        if isinstance(node, sp.cos):
            pair = S.Half, S.Half
        elif isinstance(node, sp.sin | sp.sinc):
            size = 1 / phase if isinstance(node, sp.sinc) else 1
            pair = -I * size / 2, I * size / 2
        else:
            pair = (_ROUGHLY / sp.sqrt(phase),) * 2
        waves = [(phase, pair[0]), (-phase, pair[1])]
    elif isinstance(node, exp) and node.has(I):
        phase = sp.expand_mul(node.exp).coeff(I)
        waves = [(phase, exp(sp.expand_mul(node.exp - I * phase)))]
    elif isinstance(node, sp.Pow) and node.exp.has(x) and not node.base.has(x) and not node.base.is_positive:
        phase = sp.arg(node.base) * node.exp
        waves = [(phase, abs(node.base) ** node.exp)]
    else:
        return []
    return waves if phase.has(x) and limit_at(phase, x, S.Infinity, "-").is_infinite else []


def _collected(waves: list[tuple[Expr, Expr]], x: Symbol, discrete: bool) -> Waves:
    collected: Waves = {}
    for phase, amplitude in waves:
        shift, phase = sp.expand_mul(phase).as_independent(x, as_Add=True)
        if discrete and phase != 0:
            # On the integers, frequencies count only modulo 2π.
            frequency = phase.diff(x)
            if frequency.has(x):
                raise UnsupportedError("a phase that is not linear")
            phase = (frequency - 2 * pi * sp.ceiling(frequency / (2 * pi) - S.Half)) * x
        collected[phase] = collected.get(phase, S.Zero) + amplitude * exp(I * shift)
    return {phase: amplitude for phase, amplitude in collected.items() if amplitude != 0}


def _check_decay(envelopes: list[Expr], x: Symbol, mean: Expr) -> None:
    for envelope in envelopes:
        terms = [term.as_independent(x, as_Add=False)[1] for term in sp.Add.make_args(envelope)]
        if any(limit_at(term, x, S.Infinity, "-") != 0 for term in terms):
            if mean == 0 and len(terms) == 1 and not envelope.has(sp.Piecewise):
                raise NoValueError("it oscillates without settling, so it does not converge")
            raise UnsupportedError("waves that may not die out")


def _slowest(phases: list[Expr], x: Symbol, binder: Binder) -> Expr:
    rising = [phase * sp.sign(limit_at(phase, x, S.Infinity, "-")) for phase in phases]
    if any(limit_at(phase, x, S.Infinity, "-") is not S.Infinity for phase in rising):
        raise UnsupportedError("a phase that stays bounded")
    slowest = rising[0]
    for phase in rising[1:]:
        if ball_of(limit_at(phase / slowest, x, S.Infinity, "-"), binder) < 1:
            slowest = phase
    return slowest


def _last_landmark(envelope: Expr, x: Symbol, start: Expr, binder: Binder) -> int:
    """An integer beyond the start, and beyond every peak, kink and pole of the envelope."""
    curve = Curve(Integrand(envelope, x, start, S.Infinity, binder))
    # A feature of any size counts, since the cut-off would remove it whole.
    surveyor = Surveyor(tolerance(), any_size=True)
    with ctx.workprec(working_precision(curve)):
        first = Place(Origin(curve, bound=1))
        check_searched(surveyor.partition(pieces_between(curve, first, None)))
        last = max(float(place.position()) for place in (first, *surveyor.landmarks))
    if abs(last) > 1e15:
        raise PrecisionError("no digit could be established: the oscillations become regular too far out")
    return math.floor(max(last, 0) * (1.5 if surveyor.landmarks else 1)) + 2


def _window(clock: Expr, x: Symbol, start: int, spare: int, binder: Binder) -> tuple[Expr, int]:
    """A cut-off that falls from 1 at `start` to 0, as a function of the slowest phase, and where it ends."""
    depth = math.ceil(math.sqrt((ctx.prec + spare * 3) * LOG_2)) + bool(spare)
    width, elapsed = 2 * depth, clock - clock.subs(x, start)
    length = 4
    while not ball_of(elapsed.subs(x, Integer(start + length)), binder) > 2 * depth * width:
        length += length // 4
        if length > _LONGEST_WINDOW and (x.is_integer or length > 10**300):
            raise PrecisionError("no digit could be established: the oscillation is too slow")
    return sp.erfc(elapsed / width - depth, evaluate=False) / 2, start + length
