"""Limits by value and slope, against the formula very near the point."""

import random

import mpmath
import pytest
import sympy as sp
from sympy import Rational, S, exp, gamma, log, oo, sin, sqrt

from symign.algebra.expansions.tangents import tangent_limit
from symign.core.parameters import Parameter

x, a, m = Parameter("x"), Parameter("a", 0, oo), Parameter("m")
POINT = {a: Rational(7, 5), m: Rational(-2, 3)}
UNARY = (exp, log, sqrt, gamma, sin, sp.digamma, sp.erf, abs, lambda u: 1 / u, lambda u: sp.besseli(1, u))


def formula(rng, depth):
    if depth == 0:
        return rng.choice([x, x + 1, a + x, a * x + 2, m * x, 2 - x, a, m + x])
    left, right = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    return rng.choice(
        [lambda: left + right, lambda: left * right, lambda: left**right, lambda: rng.choice(UNARY)(left)]
    )()


@pytest.mark.parametrize("seed", range(3))
def test_a_difference_quotient_agrees_with_numbers_on_both_sides(seed):
    rng, answered = random.Random(seed), 0
    for _ in range(25):
        f, point = formula(rng, 2), S(rng.randrange(2))
        quotient = (f - f.subs(x, point)) / (2 * point - 2 * x)
        if (value := tangent_limit(quotient, x, point)) is None:
            continue
        answered += 1
        function = sp.lambdify(x, quotient.subs(POINT), "mpmath")
        with mpmath.workdps(60):
            for side in (1, -1):
                near = function(int(point) + side * mpmath.mpf(10) ** -20)
                assert complex(value.subs(POINT)) == pytest.approx(complex(near), abs=1e-10)
    assert answered >= 8


@pytest.mark.parametrize(
    "e", [exp(x) / x, sqrt(x) / x, abs(x) / x, x * log(x), (m**x - 1) / x, sin(x) ** 2 / x**2]
)
def test_anything_singular_is_left_to_the_series(e):
    assert tangent_limit(e, x, S.Zero) is None
