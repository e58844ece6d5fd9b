"""The rules that need no survey, against antiderivatives and mpmath's special functions."""

import random

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from sympy import Rational, S, oo

from symign.numerics.binders import bind
from symign.numerics.integrand import Curve, Integrand
from symign.numerics.integration.holomorphic import holomorphic_integral
from symign.numerics.summation.regular_series import regular_series
from symign.numerics.summation.terms import Terms

x, k = sp.Symbol("x", real=True), sp.Symbol("k", integer=True)
TOLERANCE = arb(2) ** -100
mp = mpmath.mp.clone()
mp.dps = 80


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(128):
        yield


def integral(function, low, high):
    return holomorphic_integral(Curve(Integrand(function, x, S(low), S(high), bind)), TOLERANCE)


def series(term):
    return regular_series(Terms(Curve(Integrand(term, k, S.Zero, oo, bind))), 0, TOLERANCE)


def assert_holds(ball, truth):
    assert ball.rel_accuracy_bits() > 50
    assert ball.overlaps(arb(str(truth)))


@pytest.mark.parametrize("seed", range(12))
def test_integral_of_a_derivative(seed):
    generator = random.Random(seed)
    shapes = [sp.exp, sp.sin, sp.atan, sp.erf, sp.asinh, sp.tanh, lambda u: sp.log(1 + u**2)]
    first, second = (generator.choice(shapes)(x * Rational(generator.randint(1, 9), 4)) for _ in range(2))
    primitive = first * second + sp.sqrt(9 + x)
    low, high = generator.sample(range(-3, 4), 2)
    truth = (primitive.subs(x, high) - primitive.subs(x, low)).evalf(60)
    assert_holds(integral(primitive.diff(x), low, high), truth)


@pytest.mark.parametrize(
    "function", [1 / x, sp.sqrt(x), sp.log(x**2), sp.log(sp.I * x - 1), sp.atan(x + 2 * sp.I), sp.Abs(x)]
)
def test_poles_and_branch_cuts_are_declined(function):
    assert integral(function, -1, 2) is None


@pytest.mark.parametrize("seed", range(10))
def test_hypergeometric_and_lerch_series(seed):
    draw = random.Random(seed).randint
    a, b, z = Rational(draw(1, 60), 7), Rational(draw(1, 60), 11), Rational(draw(-8, 8) or 1, 10)
    u, v, w = (mp.mpf(number.p) / number.q for number in (a, b, z))
    rising = sp.gamma(k + a) / sp.gamma(k + b)
    assert_holds(series(rising * z**k), mp.hyp2f1(u, 1, v, w) * mp.gamma(u) / mp.gamma(v))
    assert_holds(
        series(rising * (9 * z) ** k / sp.factorial(k)), mp.hyp1f1(u, v, 9 * w) * mp.gamma(u) / mp.gamma(v)
    )
    assert_holds(series((-1) ** k / (k + a) ** b), (mp.zeta(v, u / 2) - mp.zeta(v, (u + 1) / 2)) / 2**v)


@pytest.mark.parametrize(
    "term",
    [
        (-1) ** k * k / (k + 1),
        (-1) ** k / ((k - 300) ** 2 + 1),
        2**-k / ((k - 90000) ** 2 + 1),
        sp.gamma(1 + k / 1000) / 2**k,
        1 / (k + 1) ** 2,
    ],
)
def test_series_that_are_not_regular_are_declined(term):
    assert series(term) is None
