"""Integrals with sines and cosines: Fourier integrals, and the exponential of a wave over one period."""

from typing import NamedTuple

from sympy import Add, Expr, I, S, besseli, cos, exp, gamma, oo, pi, sin, sqrt

from symign.algebra.products import product, settled
from symign.algebra.signs import is_positive, refine
from symign.calculus.closed.cases import positive, sign_of, vanishes
from symign.calculus.closed.constants import gamma_of
from symign.calculus.closed.incomplete import incomplete_integral
from symign.calculus.closed.kernels import bessel_k, read
from symign.calculus.closed.terms import Term, is_natural, linear
from symign.core.parameters import Parameter

_MOST_WAVES = 8


class Wave(NamedTuple):
    """amplitude · cos(frequency·x + phase)."""

    amplitude: Expr
    frequency: Expr
    phase: Expr


def _wave(node: Expr, amplitude: Expr, x: Parameter) -> Wave | None:
    line = linear(node.args[0], x) if isinstance(node, sin | cos) else None
    if line is None:
        return None
    return _forward(Wave(amplitude, line[0], line[1] - (pi / 2 if isinstance(node, sin) else 0)))


def _forward(wave: Wave) -> Wave:
    return (
        Wave(wave.amplitude, -wave.frequency, -wave.phase)
        if wave.frequency.could_extract_minus_sign()
        else wave
    )


def _harmonics(factors: list[Wave]) -> list[Wave]:
    """A product of waves as a sum."""
    amplitudes = {(S.Zero, S.Zero): S.One}
    for factor in factors:
        previous, amplitudes = amplitudes, {}
        for (frequency, phase), amplitude in previous.items():
            for side in (1, -1):
                wave = _forward(
                    Wave(amplitude / 2, frequency + side * factor.frequency, phase + side * factor.phase)
                )
                amplitudes[wave[1:]] = amplitudes.get(wave[1:], S.Zero) + wave.amplitude
    return [Wave(amplitude, *key) for key, amplitude in amplitudes.items()]


def wave_integral(term: Term, x: Parameter) -> Expr | None:
    waves = {base: wave for base in term.powers if (wave := _wave(base, S.One, x))}
    powers = [term.powers[base] for base in waves]
    if not all(map(is_natural, powers)) or sum(powers) > _MOST_WAVES or term.shape.has(I):
        return None
    harmonics = _harmonics([wave for base, wave in waves.items() for _ in range(term.powers[base])])
    envelope = term.without(*waves)
    inner = [wave for monomial, rate in term.rates.items() if (wave := _wave(monomial, rate, x))]
    if inner:
        periodic = len(inner) == len(term.rates) and not envelope.powers
        return _over_period(inner, harmonics, x) if periodic else None
    degree = envelope.powers.get(x, S.Zero)
    if waves and not term.rates and x.high is oo and x.low in (0, -oo):
        values = [_undamped(wave, envelope, x) for wave in harmonics if wave.amplitude != 0]
        return None if None in values else Add(*values)
    if not waves or envelope.without(x).powers or not is_natural(degree) or degree > _MOST_WAVES:
        return None
    if set(term.rates) == {x**2} and x.low is -oo and x.high is oo:
        a = -term.rates[x**2]
        return Add(*(_gaussian(wave, int(degree), a) for wave in harmonics)) if positive(a) else None
    rate = term.rates.get(x, S.Zero)
    if (
        set(term.rates) - {x}
        or (x.high is oo and not positive(-rate))
        or (x.low is -oo and not positive(rate))
    ):
        return None
    parts = []
    for wave in harmonics:
        if wave.frequency == 0 or vanishes(
            settled(rate**2 + wave.frequency**2) if rate != 0 else wave.frequency
        ):
            parts.append(wave.amplitude * cos(wave.phase) * incomplete_integral(envelope, x))
        else:
            parts.append(_damped(wave, int(degree), rate, x.high) - _damped(wave, int(degree), rate, x.low))
    return Add(*parts)


def _damped(wave: Wave, degree: int, rate: Expr, end: Expr) -> Expr:
    """An antiderivative of x^degree · exp(rate·x) · wave, at `end`."""
    if end.is_infinite:
        return S.Zero
    size, angle = rate**2 + wave.frequency**2, wave.frequency * end + wave.phase
    cosine, sine, parts = wave.amplitude, S.Zero, []
    for power in range(degree, -1, -1):
        cosine, sine = (
            (rate * cosine - wave.frequency * sine) / size,
            (wave.frequency * cosine + rate * sine) / size,
        )
        parts.append(end**power * (cosine * cos(angle) + sine * sin(angle)))
        cosine, sine = -power * cosine, -power * sine
    return exp(rate * end) * Add(*parts)


def _undamped(wave: Wave, envelope: Term, x: Parameter) -> Expr | None:
    """The wave against x^(s−1), or against x^(0 or 1)·(a + x²)^t. It may converge only by oscillation."""
    reading = read(envelope, x)
    if reading is None or any(reading.log_orders) or not (side := sign_of(wave.frequency)):
        return None
    s, t, w = reading.s, reading.t, side * wave.frequency
    even, odd = wave.amplitude * cos(wave.phase), -side * wave.amplitude * sin(wave.phase)
    if not reading.binomial:
        if x.low != 0 and s == 0 and even == 0:
            return odd * pi
        if x.low != 0 or not positive(1 - s) or not positive(s + 1 if even == 0 else s):
            return None
        if vanishes(s):
            return odd * pi / 2
        return gamma(s) * w**-s * (even * cos(pi * s / 2) + odd * sin(pi * s / 2))
    a, b, k = reading.binomial
    if (b, k) != (1, 2) or s not in (1, 2) or not is_positive(a):
        return None
    kept, cancelled = (even, odd) if s == 1 else (odd, even)
    if (x.low == 0 and cancelled != 0) or not positive(settled(1 - s - 2 * t)):
        return None
    root, order = refine(product(sqrt(a))), settled(-t - S.Half)
    half = product(sqrt(pi) / gamma_of(-t), root ** (s - 1), (w / (2 * root)) ** order)
    return (1 if x.low == 0 else 2) * kept * half * bessel_k(order - s + 1, w * root)


def _gaussian(wave: Wave, degree: int, a: Expr) -> Expr:
    w = wave.frequency
    hermite = [S.One, -w / (2 * a)]
    for order in range(1, degree):
        hermite.append(-(w * hermite[order] + order * hermite[order - 1]) / (2 * a))
    turned = cos(wave.phase - degree * pi / 2)
    return wave.amplitude * sqrt(pi / a) * exp(-(w**2) / (4 * a)) * hermite[degree] * turned


def _over_period(inner: list[Wave], harmonics: list[Wave], x: Parameter) -> Expr | None:
    """∫ exp(Σ inner) · Σ harmonics, by the Bessel functions I."""
    frequency, length = inner[0].frequency, x.high - x.low
    if length.is_infinite or any(wave.frequency != frequency for wave in inner):
        return None
    orders = [settled(wave.frequency / frequency) for wave in harmonics]
    if not settled(length * frequency / (2 * pi)).is_Integer or not all(map(is_natural, orders)):
        return None
    if len(inner) == 1:
        ((size, _, phase),) = inner
        parts = [
            wave.amplitude * besseli(order, size) * cos(wave.phase - order * phase)
            for order, wave in zip(orders, harmonics, strict=True)
        ]
        return length * Add(*parts)
    if max(orders) > 1:
        return None
    squares = Add(
        *(one.amplitude * other.amplitude * cos(one.phase - other.phase) for one in inner for other in inner)
    )
    size, parts = sqrt(squares), []
    for order, wave in zip(orders, harmonics, strict=True):
        if order == 0:
            parts.append(wave.amplitude * cos(wave.phase) * besseli(0, size))
        else:
            # I₁(r)/r, in a form that has no hole at r = 0.
            along = Add(*(one.amplitude * cos(wave.phase - one.phase) for one in inner))
            parts.append(wave.amplitude * along * (besseli(0, size) - besseli(2, size)) / 2)
    return length * Add(*parts)
