"""Samples, classical distances and random variables, against direct integration and textbook values."""

import math
import pickle

import pytest
import sympy.stats
from scipy.integrate import quad
from sympy import Rational, Symbol, exp, log, oo, sqrt, stats

import symign as si

x = Symbol("x", real=True)
a, b, n = si.Parameter("a", 0, oo), si.Parameter("b", 0, oo), si.Parameter("n", 0, oo, integer=True)
decay = si.Model(exp(-a * x), (x, 0, oo), [a])
DISTANCES = {
    si.Hellinger: lambda total: math.sqrt(total(lambda p, q: (p**0.5 - q**0.5) ** 2) / 2),
    si.Bhattacharyya: lambda total: -math.log(total(lambda p, q: (p * q) ** 0.5)),
    si.ChiSquared: lambda total: total(lambda p, q: (p - q) ** 2 / q),
    si.CrossEntropy: lambda total: -total(lambda p, q: p * math.log(q)),
}
FUNCTIONALS = [
    *DISTANCES,
    *(lambda p, q, order=order: si.Deviation(order, p, q) for order in (0, 0.25, 1, 2, -1)),
    *(lambda p, q, order=order: si.Renyi(order, p, q) for order in (0.5, 1, 2)),
    lambda p, q: si.Mass(p),
    lambda p, q: si.Entropy(p),
]


@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_of_unnormalised_members_match_quadrature(distance):
    expected = DISTANCES[distance](lambda f: quad(lambda t: f(math.exp(-3 * t), math.exp(-2 * t)), 0, 40)[0])
    inert = distance(decay(a), decay(b))
    assert float(inert.doit().subs({a: 3, b: 2})) == pytest.approx(expected)
    assert float(si.evaluate(inert.subs({a: 3, b: 2}))) == pytest.approx(expected)
    space = si.Space("X")
    p, q = space.density("p"), space.density("q")
    assert float(si.specialize(distance(p, q), {p: decay(3), q: decay(2)})) == pytest.approx(expected)


@pytest.mark.parametrize("functional", FUNCTIONALS)
def test_a_sample_agrees_with_the_product_of_its_copies(functional):
    sample, pair = decay.sample(n), si.product(decay, decay)
    expected = float(functional(pair(3), pair(2)).doit())
    inert = functional(sample(3), sample(2))
    assert float(inert.doit().subs(n, 2)) == pytest.approx(expected)
    assert float(inert.subs(n, 2).doit()) == pytest.approx(expected)
    assert float(si.evaluate(inert.subs(n, 2))) == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(inert)) == inert == inert.func(*inert.args)
    assert r"\otimes n" in si.latex(inert)


def test_the_metric_of_an_unnormalised_sample():
    assert si.Geometry(decay.sample(3)).metric == si.Geometry(si.product(decay, decay, decay)).metric


def test_a_thousand_observations():
    coins = si.families.bernoulli.sample(1000)
    overlap = (math.sqrt(0.5 * 0.52) + math.sqrt(0.5 * 0.48)) ** 1000
    inert = si.Deviation(0.5, coins(0.5), coins(0.52))
    assert float(inert.doit()) == pytest.approx(4 * (1 - overlap)) == float(si.evaluate(inert))
    assert float(si.Hellinger(coins(0.5), coins(0.52)).doit()) == pytest.approx(math.sqrt(1 - overlap))
    normals = si.families.normal.sample(10).sample(100)
    assert si.Deviation(0.5, normals(0, 1), normals(a, 1)).doit().expand() == 4 - 4 * exp(-125 * a**2)


def test_infinite_orders_above_one():
    order, rates = si.Parameter("alpha", 1, oo), si.families.exponential
    renyi = si.Renyi(order, rates(1), rates(2)).doit()
    assert (renyi.subs(order, 2), renyi.subs(order, Rational(3, 2)).simplify()) == (oo, log(2))
    boxes = si.families.uniform.sample(n)
    assert si.Deviation(order, boxes(0, 2), boxes(0, 1)).doit() == oo


def test_random_variables_are_members():
    assert si.KL(stats.Normal("X", 0, 1), stats.Normal("Y", a, 1)).doit() == a**2 / 2
    assert si.KL(stats.Poisson("X", 1), si.families.poisson(2)).doit() == 1 - log(2)
    assert si.KL(stats.Uniform("X", 0, 2), stats.Uniform("Y", 0, 1)).doit() == oo
    assert si.Entropy(stats.Die("X", 6)).doit() == log(6)
    assert si.Entropy(stats.Die("X", n)).doit() == log(n)
    assert si.Mean(x**2, stats.Rademacher("x")).doit() == 1
    assert si.Mean(stats.Geometric("X", 0.25), stats.Geometric("X", 0.25)).doit() == 4
    assert si.Hellinger(stats.Uniform("X", 0, 1), stats.Uniform("Y", 0, 4)).doit() == sqrt(2) / 2


@pytest.mark.parametrize("variable", [stats.Kumaraswamy("X", 2, 3), stats.Davis("X", 2, 3, 4)])
def test_supports_that_sympy_declares_too_large(variable):
    assert float(si.evaluate(si.Mass(variable), 6)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: si.Mass(2 * stats.Normal("X", 0, 1)), "function of random variables"),
        (lambda: si.Mass(stats.Coin("X")), "must be integers"),
        (lambda: si.Mass(stats.Normal("X", stats.Normal("Y", 0, 1), 1)), "not a single variable"),
        (lambda: si.Mean(stats.Die("Y"), stats.Die("X")), "not the weight"),
        (lambda: decay.sample(b), "positive integer"),
        (lambda: decay.sample(2.5), "positive integer"),
        (lambda: decay.sample(10**9), "at most"),
        (lambda: si.Mean(x, decay.sample(n)(1)), "a variable for each"),
        (lambda: si.KL(decay.sample(2)(1), decay.sample(3)(1)), "different spaces"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(si.SymignError, match=cause):
        call()


def test_a_shifted_frechet_variable_has_mass_one():
    assert abs(si.evaluate(si.Mass(sympy.stats.Frechet("A", 2, 1, 3))) - 1) < 1e-14
