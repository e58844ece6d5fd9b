"""Posteriors from a plug-in or a smoothed truth, and the forms in which users bring and take things."""

import pytest
from mpmath import fp, mp
from sympy import Integral, Rational, Symbol, exp, log, oo, pi, sqrt

import symign as si
from symign.inference.evidence.objective import objective
from symign.inference.intake import observations
from symign.runtime.errors import InputError

F, HALF = si.families, Rational(1, 2)
x, m = Symbol("x", real=True), si.Parameter("m")
CAUCHY = si.Model(1 / (pi * (1 + (x - m) ** 2)), (x, -oo, oo), [m])
NORMAL = si.Model(exp(-((x - m) ** 2) / 2) / sqrt(2 * pi), (x, -oo, oo), [m])
ref = mp.clone()


def test_a_plug_in_member_has_all_the_digits_that_are_asked_for():
    ref.dps = 170
    best = ref.findroot(lambda t: sum((one - t) / (1 + (one - t) ** 2) for one in (0, 1, 5)), 0.7)
    deviation = objective(CAUCHY, observations(CAUCHY, [0, 1, 5]), 0, "plug-in").deviation
    assert abs(ref.mpf(str(si.evaluate(deviation.subs(m, 0), 150))) - ref.log(1 + best**2 / 4)) < 1e-148


@pytest.mark.parametrize(
    ("model", "data", "values"),
    [
        (F.normal, [1, 2, 9], (2, 1)),
        (F.normal, [1, 2, 9], (40, 3)),
        (F.normal, [1, 2, 9], (Rational(13, 7), Rational(1, 10**6))),
        (F.gamma, [1, 2, 9], (3, 2)),
        (F.beta, [0.1, 0.3, 0.8], (2, 3)),
    ],
)
def test_the_lattice_agrees_with_general_quadrature(model, data, values):
    fit, order = objective(model, observations(model, data), Rational(1, 3), "smoothed"), Rational(1, 3)
    found = si.evaluate(fit.deviation.subs(dict(zip(model.parameters, values, strict=True))), 22)
    (y,) = model.variables
    overlap = Integral(model(*values).at(y) ** order * fit.truth.at(y) ** (1 - order), *model.support)
    assert abs(found - si.evaluate((1 - overlap) / (order * (1 - order)), 22)) < 1e-20


def test_a_smoothed_location_on_the_whole_line():
    ref.dps = 15
    post = si.direct_posterior(NORMAL, [1, 2, 4, 5, 13], F.normal(0, 5), delta=HALF, truth="smoothed")
    grid = [k / 4 for k in range(-160, 161)]
    roots = [ref.sqrt(sum(ref.npdf(y, one, 1.5) for one in (1, 2, 4, 5, 13)) / 5) for y in grid]
    overlaps = [
        fp.fsum(float(r) * fp.npdf(y, t, 1) ** 0.5 for y, r in zip(grid, roots, strict=True)) / 4
        for t in grid
    ]
    weights = [ref.exp(20 * one - t**2 / 50) for one, t in zip(overlaps, grid, strict=True)]
    assert abs(si.evaluate(post.mean(m), 10) - ref.fdot(weights, grid) / sum(weights)) < 1e-8


def test_many_outcomes_at_order_one_half():
    ref.dps, data = 20, list(range(66, 91))

    def weight(p):
        overlap = sum(ref.sqrt(ref.binomial(114, k) * p**k * (1 - p) ** (114 - k) / 25) for k in data)
        return ref.exp(100 * (overlap - 1))

    mass, first = (ref.quad(lambda p, k=k: p**k * weight(p), [0, 0.6, 0.7, 0.8, 1]) for k in (0, 1))
    post = si.direct_posterior(F.binomial(114), data, 1, delta=HALF)
    assert abs(si.evaluate(post.mean("p"), 12) - first / mass) < 1e-11


def test_an_interval_may_end_at_zero():
    shifted = si.Model(exp(m - x), (x, m, oo), [m])
    low, high = si.direct_posterior(shifted, [log(4)], 1).interval(m, HALF)
    assert low == 0
    assert abs(high - log(3)) < 1e-14


def test_latex_gives_the_density():
    assert si.latex(si.direct_posterior(F.bernoulli, [1], 1)) == r"\eta(p) = 2 p"


def test_value_counts_are_not_taken_for_observations():
    counts = pytest.importorskip("pandas").Series([3, 1, 4, 1, 5]).value_counts()
    with pytest.raises(InputError, match="to_dict"):
        si.direct_posterior(F.poisson, counts)
    assert si.direct_posterior(F.poisson, counts.to_dict(), 1).name == "Gamma(15, 5)"
