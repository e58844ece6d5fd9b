"""Mass that lies between the samples, against closed forms, direct sums and changes of variable."""

import random
from itertools import pairwise

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from sympy import Integral, Rational, oo

from symign.numerics.binders import bind
from symign.numerics.evaluate import evaluate
from symign.numerics.integrand import Curve, Integrand
from symign.numerics.origins import Origin
from symign.numerics.survey.enclosures import Spans
from symign.runtime.errors import PrecisionError

x, y = sp.symbols("x y", real=True)
k = sp.Symbol("k", integer=True)
mp = mpmath.mp.clone()
mp.dps = 40
one = mp.one


def read(text):
    return sp.sympify(text, {"x": x, "y": y, "k": k})


def assert_close(expression, truth, digits=15):
    assert abs(mp.mpf(evaluate(expression, digits)._mpf_) / truth - 1) < 10.0 ** (1 - digits)


WELLS = {
    "exp(-10**8*(cosh(u) - 1))": 2 * mp.besselk(0, 10**8) * mp.exp(10**8),
    "exp(-10**6*(exp(u) - 1 - u))": mp.gamma(10**6) * mp.exp(10**6) / mp.mpf(10**6) ** 10**6,
    "cosh(u)**-(10**8)": mp.beta(10**8 // 2, one / 2),
    "erfc(10**10*sinh(u)**2)*cosh(u)": 2 * mp.gamma(0.75) / mp.sqrt(mp.pi) / 10**5,
    "Piecewise((1, cosh(u) < 1 + 10**-10), (0, True))": 2 * mp.acosh(1 + one / 10**10),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("well", WELLS)
def test_two_close_wells_on_a_background(well, seed):
    # u passes through zero once on each side of its vertex, and each side gives the whole integral in u.
    generator = random.Random(f"{well}{seed}")
    a, gap = Rational(generator.randint(50, 900), 10), generator.choice([1, 3])
    u = (x - a) * (x - a - gap)
    density = read(well).subs(sp.Symbol("u"), u) * sp.Abs(u.diff(x))
    assert_close(Integral(density + sp.exp(-x), (x, 0, oo)), 1 + 2 * WELLS[well])


def test_two_wells_of_a_polynomial_written_out():
    shape = sp.expand(((x - 30) * (x - 31)) ** 2)
    truth = 100 + mp.quad(
        lambda u: 2 * mp.exp(-(10**6) * u**2) / mp.sqrt(1 + 4 * u), mp.linspace(-0.01, 0.01, 9)
    )
    assert_close(Integral(1 + sp.exp(-(10**6) * shape), (x, 0, 100)), truth)


def late(n):
    return mp.exp(1 - mp.cosh(mp.mpf((n - 3000) * (n - 3100)) / 100))


@pytest.mark.parametrize(("head", "total"), [("2**-k", 2), ("(-1/2)**k", 2 * one / 3)])
def test_late_mass_in_a_series(head, total):
    series = read(f"Sum({head} + exp(1 - cosh((k - 3000)*(k - 3100)/100)), (k, 0, oo))")
    assert_close(series, total + sum(late(centre + n) for centre in (3000, 3100) for n in range(-9, 10)))


def test_a_small_region_that_no_polynomial_describes():
    disc = read("Piecewise((1, sinh(x - 3/10)**2 + sinh(y - 7/10)**2 < 10**-8), (0, True))")
    assert_close(Integral(disc, (y, 0, 1), (x, 0, 1)), mp.pi / 10**8, 6)


def test_more_needles_than_can_be_searched_are_refused():
    with pytest.raises(PrecisionError):
        evaluate(read("Integral(exp(10**9*(sin(x) + sin(x*sqrt(2)))), (x, 0, 10**7))"), 15)


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "x**300*exp(-70*x)/(1 + (x - 3)**2)**9",
        "exp(40*(sin(x) + cos(3*x))) - cosh(x - 4)",
        "erfc(x - 3)*atan(x**4 - 9*x**3 + 20*x**2) + Max(x, 7 - x)",
        "gamma(x)*exp(-x)/Abs(log(x) - 3) + tanh(5 - x)",
    ],
)
def test_bounds_hold_the_values_between_their_samples(text, logarithmic):
    generator = random.Random(text)
    with ctx.workprec(100):
        curve = Curve(Integrand(read(text), x, sp.S.Zero, oo, bind))
        origin = Origin(curve, bound=1)
        marks = sorted(generator.uniform(0.1, 12) for _ in range(12))
        for near, far in pairwise(marks):
            ends = origin.sample(arb(near)), origin.sample(arb(far))
            spans = Spans(curve.integrand.program, ends, [arb(near), arb(far)], logarithmic)
            low, high = spans[curve.output].values
            for _ in range(20):
                assert low <= origin.sample(arb(generator.uniform(near, far)))[curve.output] <= high
