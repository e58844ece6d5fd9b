import random
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
from sympy import Integral, Rational, Sum, Symbol, exp, log, oo, sqrt

import symign as si
from symign.inference.data import Data
from symign.inference.evidence.data_sums import DataSum
from symign.inference.evidence.objective import objective
from symign.inference.intake import observations
from symign.numerics.evaluate import evaluate

F, HALF = si.families, Rational(1, 2)
mp = mpmath.mp.clone()
mp.dps = 40


def fit(model, data, delta=0, truth=None):
    return objective(model, observations(model, data), delta, truth)


def value(expression, model, *point):
    return mp.mpf(evaluate(expression.subs(dict(zip(model.parameters, point, strict=True))), 30))


def draws(size):
    generator = random.Random(size)
    return [generator.lognormvariate(0, 0.7) for _ in range(size)]


def test_decimals_are_exact_and_ties_are_counted():
    seen = observations(F.normal, [0.1, Fraction(1, 10), Rational(1, 10), 2, 2.0, 1e23, 10**23])
    assert seen.counts() == {Rational(1, 10): 3, 2: 2, 10**23: 2} and seen.size == 7
    assert observations(F.poisson, Counter({3: 2, 5: 0})).counts() == {3: 2}
    assert observations(F.bivariate_normal, [[1, 0.5], (1, HALF)]).counts() == {(1, HALF): 2}
    assert observations(F.normal, [sqrt(2), 1]).counts() == {sqrt(2): 1, 1: 1}


def test_arrays_and_series():
    numpy, pandas = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    for dtype in ("float64", "float32"):
        for kind in (numpy.array, pandas.Series):
            assert observations(F.normal, kind([0.1, 0.1], dtype=dtype)).counts() == {Rational(1, 10): 2}
    assert observations(F.bivariate_normal, pandas.DataFrame({"x": [1], "y": [2]})).counts() == {(1, 2): 1}


@pytest.mark.parametrize(
    ("model", "data", "delta", "cause"),
    [
        (F.normal, [], 0, "empty"),
        (F.normal, [1, float("nan")], 0, "finite real"),
        (F.normal, ["1"], 0, "must be a number"),
        (F.normal, [1, None], 0, "must be a number"),
        (F.normal, [(1, 2)], 0, "one value for each"),
        (F.poisson, {1: -2}, 0, "whole number"),
        (F.poisson, [1.5], 0, "not an integer"),
        (F.exponential, [1, -1], 0, "outside the support"),
        (F.dirichlet(3), [(0.7, 0.7)], 0, "outside the support"),
        (F.pareto, [-1, 2], 0, "every value"),
        (F.gamma, [0, *draws(50)], 0, "edge"),
        (F.weibull, [0, *draws(300)], 0, "edge"),
        (F.normal, [1, 2], HALF, "singular"),
        (F.poisson, [1, 2], 1, "infinite"),
    ],
)
def test_refusals(model, data, delta, cause):
    with pytest.raises(si.SymignError, match=cause):
        fit(model, data, delta)


@pytest.mark.parametrize("size", [5, 300])
@pytest.mark.parametrize(
    ("model", "density"),
    [
        (F.normal, lambda x: mp.npdf(x, 3, 2)),
        (F.gamma, lambda x: 4 * x**2 * mp.exp(-2 * x)),
        (F.log_normal, lambda x: mp.npdf(mp.log(x), 3, 2) / x),
        (F.cauchy, lambda x: 2 / (mp.pi * ((x - 3) ** 2 + 4))),
        (F.laplace, lambda x: mp.exp(-abs(x - 3) / 2) / 4),
        (F.weibull, lambda x: 3 * x**2 * mp.exp(-((x / 2) ** 3)) / 8),
        (F.logistic, lambda x: mp.sech((x - 3) / 4) ** 2 / 8),
    ],
)
def test_log_likelihood_against_a_direct_sum(model, density, size):
    data = draws(size) + draws(size)[:2]
    truth = mp.fsum(mp.log(density(mp.mpf(repr(x)))) for x in data)
    assert abs(value(fit(model, data).log_likelihood, model, 3, 2) / truth - 1) < 1e-28


def test_moments_of_clusters_against_a_direct_sum():
    data = draws(9000)
    total = fit(F.cauchy, data).log_likelihood
    mu, scale = F.cauchy.parameters
    ball = si.numerics.evaluate.enclose(total, 25, {mu: HALF, scale: Rational(3)})
    truth = mp.fsum(mp.log(3 / (mp.pi * ((mp.mpf(repr(x)) - 0.5) ** 2 + 9))) for x in data)
    assert "clusters" in vars(total.atoms(DataSum).pop().tally)
    assert abs(mp.mpf(ball.mid().str(35, radius=False)) / truth - 1) < 1e-25


def test_quadrature_sees_both_of_two_far_modes():
    half = [Rational(k, 100) for k in range(110)]
    mu, scale = F.cauchy.parameters
    kernel = exp(fit(F.cauchy, half + [1000 - x for x in half]).log_likelihood.subs(scale, 1))
    mean = Integral(mu * kernel, (mu, -oo, oo)) / Integral(kernel, (mu, -oo, oo))
    assert abs(evaluate(mean, 10) - 500) < 1e-6


@pytest.mark.parametrize("delta", [-1, 0, Rational(1, 3), 1, 2])
def test_a_coin_against_the_definition(delta):
    pairs, d = [(mp.mpf(3) / 4, mp.mpf(1) / 3), (mp.mpf(1) / 4, mp.mpf(2) / 3)], mp.mpf(delta * 3) / 3
    if delta in (0, 1):
        truth = sum(p * mp.log(p / t) if delta else t * mp.log(t / p) for p, t in pairs)
    else:
        truth = (1 - sum(p**d * t ** (1 - d) for p, t in pairs)) / (d * (1 - d))
    assert abs(value(fit(F.bernoulli, [1, 1, 0], delta).deviation, F.bernoulli, HALF / 2) - truth) < 1e-28


def test_a_moving_support_cuts_the_region():
    low, high = F.uniform.parameters
    assert fit(F.uniform, [1, 3, 2]).region == ((low, -oo, 1), (high, 3, oo))
    against = fit(F.uniform, None, 0, F.uniform(0, 1))
    assert against.region == ((low, -oo, 0), (high, 1, oo)) and against.deviation == log(high - low)


def test_a_symbolic_sample():
    sample = Data("x", n := si.Parameter("n", 0, oo, integer=True))
    (rate,), found = F.exponential.parameters, fit(F.exponential, sample)
    assert found.up_to_constant
    assert found.log_likelihood.subs(n, 2).doit() == 2 * log(rate) - rate * (sample[1] + sample[2])


def test_the_choices_of_truth():
    assert fit(F.exponential, [1, 3], HALF, "plug-in").truth == F.exponential(HALF)
    given = fit(F.exponential, None, HALF, exp(-Symbol("x")))
    assert abs(value(given.deviation, F.exponential, 4) - mp.mpf(4) / 5) < 1e-28
    for model, data in ((F.normal, [1, 2, 4]), (F.gamma, [1, 2, 4]), (F.beta, [0.1, 0.2, 0.6])):
        smooth = fit(model, data, HALF, "smoothed").truth
        assert abs(evaluate(Integral(smooth.density, *smooth.support), 12) - 1) < 1e-11


def test_a_symbolic_sample_may_share_the_name_of_the_variable():
    sample = Data("x", 2)
    (mean,) = fit(F.exponential, sample).log_likelihood.atoms(Sum)
    assert F.normal(mean, 1).values[0].doit() == sample[1] + sample[2]
