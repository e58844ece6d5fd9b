"""`lower`, against mpmath's quadrature of the definitions and against values worked by hand."""

import random

import mpmath
import pytest
from sympy import (
    Abs,
    Float,
    Heaviside,
    Integral,
    Max,
    Piecewise,
    Rational,
    Sum,
    Symbol,
    exp,
    factorial,
    lambdify,
    log,
    oo,
    pi,
    sqrt,
)

import symign as si
from symign.calculus.members import lower
from symign.core.members import Member
from symign.core.spaces import Functional

x, y, k = Symbol("x", real=True), Symbol("y", real=True), Symbol("k", integer=True)
a, rate, s = si.Parameter("a"), si.Parameter("rate", 0, oo), si.Parameter("s", 0, 1, closed=True)
b = si.Parameter("b", a, oo)
half, third = Rational(1, 2), Rational(1, 3)
uniform = si.Model(1 / (b - a), (x, a, b), [a, b])
exponential = si.Model(rate * exp(-rate * x), (x, 0, oo), [rate])
normal = si.Model(exp(-((x - a) ** 2) / 2) / sqrt(2 * pi), (x, -oo, oo), [a])
poisson = si.Model(rate**k * exp(-rate) / factorial(k), (k, 0, oo), [rate], discrete=True)
coin = si.Model.finite([s, 1 - s], [s])


def quadrature(integrand, limits):
    variable, low, high = limits
    ends = mpmath.linspace(float(max(low, -60)), float(min(high, 60)), 7)
    return Float(mpmath.quad(lambdify(variable, integrand, "mpmath"), ends))


def value(expression, point=()):
    """The lowered expression as a float, by mpmath's quadrature. Tails are cut at 60."""
    plain = lower(expression)
    assert not plain.has(Member, Functional, si.Empirical)
    plain = plain.subs(point)
    plain = plain.replace(
        Sum, lambda term, ends: sum(term.subs(k, n) for n in range(ends[1], min(ends[2], 60) + 1))
    )
    return float(plain.replace(Integral, quadrature))


def between_uniforms(order, first, second):
    """The deviation, from the lengths of the two intervals and of their overlap."""
    p, q = 1 / (first[1] - first[0]), 1 / (second[1] - second[0])
    shared = max(0, min(first[1], second[1]) - max(first[0], second[0]))
    only_p, only_q = shared * p < 1 - 1e-12, shared * q < 1 - 1e-12
    if (order >= 1 and only_p) or (order <= 0 and only_q):
        return float("inf")
    if order in (0, 1):
        return abs(float(mpmath.log(p / q)))
    return float((1 - shared * p**order * q ** (1 - order)) / (order * (1 - order)))


def test_supports_and_orders_in_every_arrangement():
    order, c = si.Parameter("order"), si.Parameter("c")
    d = si.Parameter("d", c, oo)
    formula = si.Deviation(order, uniform(a, b), uniform(c, d))
    chance = random.Random(1)
    for _ in range(40):
        first, second = (sorted(chance.sample(range(5), 2)) for _ in range(2))
        at = chance.choice([-1, 0, third, 1, 2])
        expected = pytest.approx(between_uniforms(at, first, second), abs=1e-9)
        assert value(formula, dict(zip((order, a, b, c, d), (at, *first, *second), strict=True))) == expected
        assert value(si.Deviation(at, uniform(*first), uniform(*second))) == expected


def test_a_narrower_support_is_finite_one_way_only():
    assert lower(si.KL(normal(0), exponential(1))) == oo
    assert value(si.KL(exponential(1), normal(0))) == pytest.approx(float(log(2 * pi) / 2))


def test_expressions_in_members():
    p, q = exponential(1), exponential(2)
    assert value(si.KL(2 * p, p)) == pytest.approx(float(2 * log(2) - 1))
    assert value(si.Mean(log(p / q), p)) == pytest.approx(float(1 - log(2)))
    assert value(si.Entropy((uniform(0, 2) + uniform(1, 3)) / 2)) == pytest.approx(float(3 * log(2) / 2))
    assert value(si.Mean((x - si.Mean(x, q)) ** 2, q)) == pytest.approx(0.25)
    assert lower(si.Mean(log(p / uniform(0, 1)), p)) == oo
    assert value(si.Mass(uniform(0, 1) * log(uniform(0, 1) / uniform(0, 2)))) == pytest.approx(float(log(2)))


def test_a_branch_that_is_zero_is_off_the_support():
    for density in (Piecewise((exp(-x), x > 0), (0, True)), Heaviside(x) * exp(-x)):
        p = si.Model(density, (x, -oo, oo))()
        assert value(si.Entropy(p)) == pytest.approx(1)
        assert lower(si.KL(normal(0), p)) == oo


def test_kernels_of_bounded_support():
    for density in (Max(0, 1 - Abs(x)), Piecewise((1 - Abs(x), Abs(x) < 1), (0, True))):
        triangle = si.Model(density, (x, -oo, oo))()
        assert value(si.Entropy(triangle)) == pytest.approx(0.5)
        assert lower(si.KL(normal(0), triangle)) == oo


def test_zero_cells():
    assert lower(si.Entropy(coin(1))) == 0
    assert lower(si.KL(coin(1), coin(half))).doit() == log(2)
    assert lower(si.KL(coin(half), coin(1))) == oo
    assert lower(si.Deviation(half, coin(0), coin(1))) == 4
    bernoulli = si.Model(s**k * (1 - s) ** (1 - k), (k, 0, 1), [s], discrete=True)
    assert lower(si.KL(bernoulli(0), bernoulli(half))).doit() == log(2)


@pytest.mark.parametrize(
    ("order", "expected"), [(0, log(2)), (half, log(2)), (1, log(2)), (3, log(2)), (-1, -oo)]
)
def test_renyi_of_nested_uniforms(order, expected):
    alpha = si.Parameter("alpha")
    assert value(si.Renyi(alpha, uniform(0, 1), uniform(0, 2)), {alpha: order}) == pytest.approx(
        float(expected)
    )


def test_renyi_of_disjoint_supports():
    assert lower(si.Renyi(half, uniform(0, 1), uniform(2, 3))) == oo


def test_infinite_masses_are_not_subtracted():
    p, q = si.Model(1 + exp(-x), (x, 0, oo))(), si.Model(1, (x, 0, oo))()
    expected = mpmath.quad(lambda u: 2 * (mpmath.sqrt(1 + mpmath.exp(-u)) - 1) ** 2, [0, 5, 60])
    assert value(si.Deviation(half, p, q)) == pytest.approx(float(expected))


def test_several_variables():
    triangle = si.Model(2, [(x, 0, 1), (y, 0, 1 - x)])()
    square = si.Model(1, [(x, 0, 1), (y, 0, 1)])()
    assert lower(si.Mean(y, triangle)).doit() == third
    assert lower(si.KL(square, uniform.sample(2)(0, 2))).doit().expand() == 2 * log(2)
    assert lower(si.KL(uniform.sample(2)(0, 2), square)) == oo


def test_data_against_a_discrete_member_count_ties():
    data = si.Empirical([1, 1, 0])
    overlap = sqrt(third * half) + sqrt(2 * third * half)
    assert value(si.Deviation(half, coin(half), data)) == pytest.approx(float(4 * (1 - overlap)))
    assert value(si.KL(coin(half), data)) == pytest.approx(float(log(Rational(9, 8)) / 2))
    assert lower(si.KL(coin(half), si.Empirical([1, 1]))) == oo
    expected = third * log(third / exp(-2)) + 2 * third * log(2 * third / (2 * exp(-2)))
    assert value(si.KL(data, poisson(2))) == pytest.approx(float(expected))
    assert lower(si.KL(poisson(2), data)) == oo
    assert lower(si.KL(si.Empirical([half]), poisson(2))) == oo


def test_symbolic_observations_may_tie():
    m, n = (si.Parameter(name, 0, oo, closed=True, integer=True) for name in "mn")
    formula = si.Deviation(third, poisson(2), si.Empirical([m, n]))
    for data in ([1, 1], [1, 3]):
        expected = value(si.Deviation(third, poisson(2), si.Empirical(data)))
        assert value(formula, dict(zip((m, n), data, strict=True))) == pytest.approx(expected)


def test_data_against_a_continuous_member_are_singular():
    data = si.Empirical([0.5, 2, 2])
    assert value(si.Deviation(third, exponential(1), data)) == pytest.approx(4.5)
    assert lower(si.KL(data, exponential(1))) == lower(si.KL(exponential(1), data)) == oo
    assert lower(si.Mean(log(exponential(1)), data, over=[x])) == -Rational(3, 2)
    with pytest.raises(si.SymignError, match="no density"):
        lower(si.Mass(data**2, over=[x]))


def test_a_kink_in_another_variable_survives():
    laplace = si.Model(exp(-Abs(y)) / 2, (y, -oo, oo))()
    assert value(si.KL(exponential(1), laplace)) == pytest.approx(float(log(2)))


@pytest.mark.parametrize("shape", [3, 4, 6])
def test_a_binomial_under_a_log_is_not_factored(shape):
    scale = si.Parameter("s", 0, oo)
    entropy = si.Entropy(si.families.log_logistic(shape, scale)).doit()
    assert si.simplify(entropy - (2 + log(scale / shape))) == 0 and not entropy.has(Integral)
