"""Metrics, volumes and lengths against their textbook values."""

import pytest
import sympy as sp
from sympy import (
    Abs,
    Matrix,
    Piecewise,
    Rational,
    Symbol,
    diag,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    polygamma,
    sin,
    sqrt,
)

import symign as si
from symign.algebra.rational import is_zero

x, k = Symbol("x", real=True), Symbol("k", integer=True)
mu, a, b, t = si.Parameter("mu"), si.Parameter("a", 0, oo), si.Parameter("b", 0, oo), si.Parameter("t", 0, 1)
u = si.Parameter("u", 0, 1 - t)
line, ray = (x, -oo, oo), (x, 0, oo)
normal = si.Model(exp(-((x - mu) ** 2) / (2 * b**2)) / (b * sqrt(2 * pi)), line, [mu, b])
coin = si.Model.finite([t, 1 - t], [t])
two_sided = Piecewise((exp(x - mu), x < mu), (exp(2 * (mu - x)), True)) * Rational(2, 3)


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        (normal, diag(1, 2) / b**2),
        (si.Model(exp(-Abs(x - mu) / b) / (2 * b), line, [mu, b]), diag(1, 1) / b**2),
        (si.Model(two_sided, line, [mu]), [[2]]),
        (
            si.Model(b**a * x ** (a - 1) * exp(-b * x) / gamma(a), ray, [a, b]),
            [[polygamma(1, a), -1 / b], [-1 / b, a / b**2]],
        ),
        (si.Model(a**k * exp(-a) / factorial(k), (k, 0, oo), [a], discrete=True), [[1 / a]]),
        (si.Model(a * exp(-b * x), ray, [a, b]), [[1 / (a * b), -1 / b**2], [-1 / b**2, 2 * a / b**3]]),
        (si.Model.finite([a, 0, b], [a, b]), diag(1 / a, 1 / b)),
        (normal.sample(2), diag(2, 4) / b**2),
    ],
)
def test_fisher_metric(model, metric):
    assert all(map(is_zero, si.Geometry(model).metric - Matrix(metric)))


def test_volumes_and_priors():
    geometry = si.Geometry(coin)
    assert geometry.length() == pi
    assert is_zero(geometry.jeffreys_prior() - 1 / (pi * sqrt(t * (1 - t))))
    assert si.Geometry(normal).volume() == oo
    assert si.Geometry(normal).jeffreys_prior() == sqrt(2) / b**2
    # An eighth of the sphere of radius 2.
    octant = si.Geometry(si.Model.finite([t, u, 1 - t - u], [t, u])).volume()
    assert abs(si.evaluate(octant / (2 * pi), digits=8) - 1) < 1e-7


def test_length_does_not_depend_on_the_parametrisation():
    angle = si.Parameter("angle", 0, pi / 2)
    for length in (
        si.Geometry(si.Model.finite([sin(angle) ** 2, 1 - sin(angle) ** 2], [angle])).length(),
        si.Geometry(coin).length([a / (1 + a)], a),
        2 * si.Geometry(coin).length(over=(t, 0, 0.5)),
    ):
        assert abs(si.evaluate(length / pi, digits=20) - 1) < 1e-18


def test_the_length_of_a_curve():
    assert is_zero(si.Geometry(normal).length([0, x], (x, 1, 3)) - sqrt(2) * log(3))
    polar = si.Geometry.from_metric(diag(1, a**2), [a, mu])
    assert polar.length([b, x], (x, 0, 2 * pi)) == 2 * pi * b


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: si.Geometry(si.Model(1 / b, (x, 0, b), [b])).metric, "support moves with b"),
        (
            lambda: si.Geometry(si.Model(Piecewise((1 / b, x < b), (0, True)), ray, [b])).metric,
            "moves with b",
        ),
        (
            lambda: si.Geometry(si.Model(Piecewise((1, x < t), (2, True)), (x, 0, 1), [t])).metric,
            "continuous",
        ),
        (lambda: si.Geometry(si.Model(a * b * exp(-a * b * x), ray, [a, b])).metric, "singular"),
        (lambda: si.Geometry(normal(0, 1)), "expected a Model"),
        (lambda: si.Geometry(normal).length(), "needs a curve"),
        (lambda: si.Geometry(normal).length([0, x], (x, -1, 1)), "b must lie in"),
        (lambda: si.Geometry.from_metric([[1, 2], [3, 4]], [a, b]), "symmetric"),
        (lambda: si.Geometry.from_metric([[1, 2], [2, 1]], [a, b]).metric, "positive definite"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(si.SymignError, match=cause):
        call()


@pytest.mark.parametrize("name", ["student_t", "chi", "beta", "kumaraswamy", "von_mises"])
def test_a_volume_that_diverges_at_one_end_is_infinite(name):
    geometry = si.Geometry(getattr(si.families, name))
    assert geometry.volume() is oo
    assert geometry.jeffreys_prior() == geometry.volume_element


def test_a_length_between_symbols_is_never_negative():
    first, last = (si.Parameter(name, 0, oo) for name in ("first", "last"))
    geometry = si.Geometry(si.families.exponential)
    length = geometry.length(over=(geometry.coordinates[0], first, last))
    assert length.subs({first: 1, last: 2}) == sp.log(2)
    assert length.subs({first: 2, last: 1}) is sp.nan
