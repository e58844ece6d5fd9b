import os
import random
from itertools import product

import pytest
import sympy as sp
from sympy import Abs, Eq, Integral, Max, Piecewise, Rational, Sum, exp, log, oo, pi, polygamma, sqrt

from symign.algebra.inequalities.sign_sets import of_number
from symign.algebra.signs import (
    assuming,
    decide,
    is_nonnegative,
    is_nonzero,
    is_positive,
    is_real,
    refine,
    sign_of,
)
from symign.core.parameters import Parameter
from symign.core.spaces import Space
from symign.runtime.errors import InputError

a, b = Parameter("a", 0, oo), Parameter("b", 0, oo)
d, p, q = (Parameter(name, 0, 1) for name in "dpq")
x, y, r, c = Parameter("x"), Parameter("y"), Parameter("r", -1, 1), Parameter("c", a, oo)
u, angle = Parameter("u", 0, 1, closed=True), Parameter("theta", 0, pi)
n, m = Parameter("n", 0, oo, integer=True), Parameter("m", integer=True)
k = Parameter("k", 0, n, closed=True, integer=True)
data, i = sp.IndexedBase("X"), sp.Symbol("i", integer=True)
SEEDS = range(*map(int, os.environ.get("SYMIGN_SEEDS", "0:150").split(":")))

POSITIVE = [
    *(d * a + b - d * b, 1 - d**a, 1 - (1 - p) ** d * (1 - q) ** (1 - d), exp(a) - 1 - a, -log(d)),
    *(n - k + 1, c - a, 1 - r**2, x**2 - x + 1, x**4 - x + 1, sqrt(x**2 + 1) - x, log(c) - log(a)),
    *(1 - a**b / c**b, a * polygamma(1, a) - 1, sp.sin(angle), 1 + sp.erf(x), sp.besselk(x, a)),
    *(pi - Rational(333, 106), log(a + 3) - 1, sp.binomial(n, k), Integral(x * exp(-(x**4)), (x, 0, a))),
    *(polygamma(1, Rational(1, 3)) - 10, sp.Ei(1)),
]
REACHING_ZERO = [
    *(n - 1, n - k, 1 - u, u * a, x**2 - 2 * r * x * y + y**2, Abs(x) - x, a - 1 - log(a), exp(x) - 1 - x),
    *(Sum(data[i] ** 2, (i, 1, n)), Sum(a, (i, 1, k)), Integral(exp(-(x**4)), (x, 0, u)), u**a),
]
OF_BOTH_SIGNS = [
    *(a - b, x**3 - x + 1, sp.cos(angle), sp.gamma(r), Integral(exp(-(x**4)), (x, a, b)), (-1) ** n),
    *(sp.loggamma(a), polygamma(0, a), sp.binomial(-a, n), Sum(a, (i, 1, m)), sp.besseli(1, x)),
]


@pytest.mark.parametrize("e", POSITIVE, ids=str)
def test_positive(e):
    assert is_positive(e)


@pytest.mark.parametrize("e", REACHING_ZERO, ids=str)
def test_non_negative_but_not_positive(e):
    assert is_nonnegative(e) and not is_positive(e) and not is_nonzero(e)


@pytest.mark.parametrize("e", OF_BOTH_SIGNS, ids=str)
def test_no_sign_is_claimed(e):
    assert not is_nonnegative(e) and not is_nonnegative(-e)


def test_what_may_be_complex_or_infinite_is_not_real():
    assert not any(map(is_real, [log(x), sqrt(x), a * oo, sp.asin(a), Integral(sqrt(x), (x, -1, 1))]))
    assert not is_nonnegative(sqrt(x) ** 2 + log(x) ** 2)
    assert not is_nonzero(1 / sp.gamma(m))


def test_facts_hold_only_inside_their_block():
    claims = [a**2 - 2 * x, n - m + 1, Sum(data[i], (i, 1, n)), log(x * y), 1 - p - q + b]
    with assuming(x < a**2 / 2, m <= n, data[i] > 0, x * y > 1, Eq(p + q, 1)):
        assert all(map(is_positive, claims))
        assert not is_positive(data[1])
    assert not any(map(is_positive, claims))


def test_a_fact_does_not_hide_a_range():
    top = Parameter("top", b, oo)
    with assuming(c <= top, a >= b):
        assert is_positive(c - a)


def test_a_fact_about_a_power_does_not_lead_in_a_circle():
    base = 1 + a * (b + x)
    with assuming(base > 0, base ** (-1 / d) > y):
        assert is_positive(base ** (-1 / d) - y) and not is_nonnegative(base - 1)


def test_an_assumption_must_be_a_relation():
    with pytest.raises(InputError, match="relation"), assuming(x):
        pass


def test_abstract_integrals_have_the_sign_of_their_integrand():
    space = Space("M")
    assert is_positive(space.integral((1 - d) ** space.function("f") * space.density("pi")))
    assert not is_nonnegative(space.integral(space.function("f")))


def test_decide():
    assert [decide(e) for e in (d < 1, d > 2, d < p, (d < 1) & (c > a), Eq(c, a))] == [
        True,
        False,
        None,
        True,
        False,
    ]
    assert decide(sp.Lt(Integral(1 / x, (x, 0, 1)), oo, evaluate=False)) is None


def test_refine():
    assert refine(Abs(d - 1) + Max(a, c) + Piecewise((1, d > 2), (x, True))) == 1 - d + c + x
    assert refine(Integral(Abs(x), (x, 0, a))) == Integral(x, (x, 0, a))
    assert refine(Abs(a - b)) == Abs(a - b)


GRID = {
    a: [Rational(1, 50), 1, 30],
    u: [0, Rational(1, 2), 1],
    r: [Rational(-99, 100), 0, Rational(1, 2), Rational(99, 100)],
    x: [-30, -1, 0, Rational(1, 2), 1, 30],
    n: [1, 2, 9],
    m: [-2, -1, 0, 1, 2],
}


@pytest.mark.parametrize("seed", SEEDS)
def test_polynomial_signs_agree_with_exact_values_on_a_grid_with_its_edges(seed):
    rng = random.Random(seed)
    pool = rng.sample(list(GRID), 2)

    def polynomial(count):
        parts = [*pool, *pool, 1, 1, Abs(pool[0] - 1), sqrt(pool[1] ** 2), Max(*pool)]
        return sum(rng.choice([1, 1, -1, 2]) * rng.choice(parts) * rng.choice(parts) for _ in range(count))

    gaps = [sp.S(polynomial(2)) for _ in range(rng.randrange(3))]
    facts = [sp.Rel(gap, 0, rng.choice([">", ">=", "<=", "==", "!="]), evaluate=False) for gap in gaps]
    e = sp.S(polynomial(rng.randint(1, 3)) + rng.choice([0, *gaps]))
    with assuming(*facts):
        signs = sign_of(e)
    for values in product(*map(GRID.get, pool)):
        point = dict(zip(pool, map(sp.S, values), strict=True))
        if all(fact.func(fact.lhs.xreplace(point), 0) for fact in facts):
            assert signs & of_number(e.xreplace(point)), (e, facts, point)


def test_constants_of_the_zeta_function():
    assert is_positive(-sp.stieltjes(1))
    assert is_positive(sp.stieltjes(3))
