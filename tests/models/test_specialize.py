import pytest
from sympy import Matrix, Rational, Symbol, exp, log, oo, pi, sqrt

import symign as si
from symign.algebra.rational import is_zero

X, M = si.Space("X"), si.Space("M")
p, t, prior, loss = X.density("p", given=M), X.density("t"), M.density("pi"), M.function("ell")
beta, delta, nu = si.Parameter("beta", 0, oo), si.Parameter("delta", 0, 1), si.Parameter("nu", 0, 1)
x, theta, theta0 = Symbol("x", real=True), si.Parameter("theta"), si.Parameter("theta0")
sigma, s = si.Parameter("sigma", 0, oo), si.Parameter("s", 0, 1)
normal = si.Model(exp(-((x - theta) ** 2) / (2 * sigma**2)) / (sigma * sqrt(2 * pi)), (x, -oo, oo), [theta])
coin = si.Model.finite([s, 1 - s], [s])
half = Rational(1, 2)
optimum = (1 + beta * nu * si.Deviation(delta, p, t)) ** (-1 / nu) * prior
gaussian = {p: normal(theta), t: normal(theta0), prior: 1, delta: 0}
distance = (theta - theta0) ** 2 / (2 * sigma**2)


def test_the_optimum_becomes_a_student_density():
    assert is_zero(
        si.specialize(optimum, gaussian, over={M: [theta]}) - (1 + beta * nu * distance) ** (-1 / nu)
    )


def test_the_end_of_a_range_is_a_limit():
    assert is_zero(si.specialize(optimum, {**gaussian, nu: 0}, over={M: [theta]}) - exp(-beta * distance))


def test_an_infinite_deviation_times_a_vanishing_order():
    assert (
        si.specialize(delta * si.Deviation(delta, p, t), {p: [[1, 0]], t: [half, half], delta: 0})[0] == half
    )


def test_finite_spaces_give_a_matrix():
    tables = {p: [[1, 0], [0, 1]], t: [0.25, 0.25], prior: [half, half], delta: half, nu: half, beta: half}
    assert si.specialize(optimum, tables) == Matrix([Rational(8, 25)] * 2)
    assert si.specialize(p * prior, {p: [[1, 2, 3], [4, 5, 6]], prior: [1, 2]}) == Matrix(
        [[1, 2, 3], [8, 10, 12]]
    )


def test_a_member_as_the_prior_takes_the_coordinate():
    found = si.specialize(si.Mean(si.KL(p, t), prior), {**gaussian, prior: normal(0)}, over={M: [theta]})
    assert is_zero(found - (sigma**2 + theta0**2) / (2 * sigma**2))


def test_joint_densities_and_mixed_spaces():
    joint = si.KL(p * prior, t * prior)
    assert si.specialize(joint, {p: [normal(0), normal(2 * sigma)], t: normal(0), prior: half}) == 1
    for bound in (coin(s), [s, 1 - s]):
        assert si.specialize(si.Mean(p.at(0), prior), {p: bound, prior: 2 * s}, over={M: [s]}) == Rational(
            2, 3
        )
    found = si.specialize(joint, {p: normal(s * sigma), t: normal(0), prior: 1}, over={M: [s]})
    assert found == Rational(1, 6)


def test_coordinates_with_ends():
    assert si.specialize(si.Mean(loss, prior), {loss: x**2, prior: exp(-x)}, over={M: [(x, 0, oo)]}) == 2


def test_data():
    deviation = si.Deviation(delta, p, si.Empirical([0, 0, 1]))
    found = si.specialize(deviation, {p: coin(s), delta: 0}, over={M: [s]})
    assert is_zero(found - (2 * log(2 / (3 * s)) + log(1 / (3 * (1 - s)))) / 3)
    assert is_zero(
        si.specialize(deviation, {p: normal(theta)}, over={M: [theta]}) - 1 / (delta * (1 - delta))
    )


def test_a_mass_that_is_a_free_parameter_is_found():
    weighted = M.density("w", mass=beta)
    assert si.specialize(si.Mean(loss, weighted) / beta, {weighted: [1, 3], loss: [4, 8]}) == 7


unit = M.density("u", mass=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((unit, {unit: 1}, {M: [theta]}), "declared with mass 1, but its binding has mass oo"),
        ((unit, {unit: [1, 1]}), "has mass 2"),
        ((unit, {unit: beta * s}, {M: [s]}), "declared with mass 1"),
        ((optimum, {p: normal(theta)}, {M: [theta]}), "pi and t must be bound"),
        ((si.Mass(prior), {prior: 1}), "M has no coordinates"),
        ((optimum, {**gaussian, t: normal(theta)}, {M: [theta]}), "t does not vary over M"),
        ((optimum, {**gaussian, nu: 2}, {M: [theta]}), "nu must lie in"),
        ((prior, {prior: [1, -1]}), "negative"),
        ((prior * loss, {prior: [1, 1], loss: [1, 2, 3]}), "M has 2 points"),
        ((prior, {prior: normal(0)}, {M: [s]}), "reaches beyond"),
        ((t, {t: normal}), "call it"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises(si.SymignError, match=cause):
        si.specialize(*arguments)
