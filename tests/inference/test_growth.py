import random

import pytest
from flint import arb, ctx
from sympy import I, Rational, arg, besseli, cosh, exp, im, log, loggamma, oo, re, sqrt, tanh

import symign as si
from symign.inference.optima.growth import GROWTH, bound, falls_for_ever, floor
from symign.numerics.landscape import Landscape
from symign.numerics.tight_forms import GammaGap, LogCosh, StirlingRest
from symign.runtime.errors import UnsupportedError

s, t = (si.Parameter(name, 0, oo) for name in "st")
OUTER = [
    *(exp, log, sqrt, abs, tanh, cosh, loggamma, LogCosh),
    *(lambda z, k=k: z**k for k in (-3, -2, -1, 2, 3, Rational(-1, 3))),
    lambda z: exp(-z),
    lambda z: besseli(0, z),
    lambda z: GammaGap(0, Rational(1, 2), z),
    lambda z: StirlingRest(0, z),
]


def formula(generator, depth):
    if not depth:
        return generator.choice([s, t, 1 / s, log(t)]) * generator.choice([1, 1, -2, Rational(1, 3)])
    first, second = (formula(generator, generator.randrange(depth)) for _ in range(2))
    return generator.choice(
        [first + second, first * second, first + 1, *[generator.choice(OUTER)(first)] * 2]
    )


def value(end, time):
    return end.base + end.slope * time + end.size * (end.rate * time).exp()


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_hold_at_all_times(seed):
    generator, checked = random.Random(seed), 0
    with ctx.workprec(300):
        for _ in range(60):
            function = formula(generator, 4)
            if not function.free_symbols or function.has(I, arg, im, re):
                continue
            try:
                landscape = Landscape([function], [s, t])
            except UnsupportedError:
                continue
            sizes = [arb(generator.choice([0.01, 0.75, 3, 100])) for _ in range(2)]
            rates = [
                sorted(arb(generator.choice([-1, -0.5, 0, 0.25, 1])) for _ in range(2)) for _ in range(2)
            ]
            bands = [[bound(size=c, rate=g) for g in pair] for c, pair in zip(sizes, rates, strict=True)]
            low, high = landscape.run(GROWTH, bands)[0][0]
            for time in map(arb, (0, 0.3, 2, 9, 40)):
                point = [
                    c * (generator.choice(pair) * time).exp() for c, pair in zip(sizes, rates, strict=True)
                ]
                true = landscape.at(point)[0][0]
                slack = (1 + abs(true)) * 1e-50
                assert not (low and value(low, time) > true + slack), function
                assert not floor(low) > true + slack, function
                assert not (high and value(high, time) < true - slack), function
                checked += bool(low and true.is_finite())
    assert checked > 100


def test_infinities_cancel():
    with ctx.workprec(300):
        bands = [(far := bound(size=arb(1000), rate=arb(1)), far)]
        ((steady, falling),) = Landscape([s * log(1 + 3 / s), log(1 + s**2) - 3 * log(s)], [s]).run(
            GROWTH, bands
        )
        assert 2.99 < floor(steady[0]) < 3
        assert falls_for_ever(falling)
        assert not falls_for_ever(steady)
