import math
import random

import pytest
from sympy import Rational, Symbol, log, oo

import symign as si
from symign.models.finite import FiniteSpaces

X, M = si.Space("X"), si.Space("M")
p, t, eta = X.density("p", given=M), X.density("t"), M.density("eta")
half = Rational(1, 2)


def on_finite_spaces(expression, cells, values, at):
    return FiniteSpaces(cells, values).defined_value(expression, at)


def test_sums_against_plain_arithmetic():
    chance = random.Random(2)

    def numbers(count):
        return [Rational(chance.randint(1, 9), 7) for _ in range(count)]

    for order in (Rational(1, 3), 2, -1):
        dx, dm, table, truth, weights = (
            numbers(3),
            numbers(2),
            [numbers(3), numbers(3)],
            numbers(3),
            numbers(2),
        )
        expected = sum(
            dm[m] * weights[m] * dx[i] * (order * u + (1 - order) * v - u**order * v ** (1 - order))
            for m in range(2)
            for i, (u, v) in enumerate(zip(table[m], truth, strict=True))
        ) / (order * (1 - order))
        for e in (si.Mean(si.Deviation(order, p, t), eta), si.Deviation(order, p * eta, t * eta)):
            found = on_finite_spaces(e, {X: dx, M: dm}, {p: table, t: truth, eta: weights}, {})
            assert math.isclose(found, expected)


def test_zero_entries():
    def found(e, m=0):
        return on_finite_spaces(
            e, {X: [1, 1], M: [1, 1]}, {p: [[1, 0], [0, 1]], t: [1, 0], eta: [1, 0]}, {M: m}
        )

    assert [found(si.KL(p, t), m) for m in (0, 1)] == [0, oo]
    assert found(si.Mean(si.KL(p, t), eta)) == found(M.integral(si.KL(p, t) * eta)) == 0
    assert found(X.integral(p * log(p / t))) == found(si.Entropy(p)) == 0
    assert found(si.Deviation(half, p, t), 1) == 4
    assert found(si.Renyi(half, p, t), 1) == oo


def test_a_variation_does_not_depend_on_the_cell_size():
    u, v = Symbol("u", positive=True), Symbol("v", positive=True)
    variation = si.Variation(si.Entropy(t), t)
    assert on_finite_spaces(variation, {X: [3, 5]}, {t: [u, v]}, {X: 1}).expand() == -log(v) - 1
    conditional = si.Variation(X.integral(p**2), p)
    assert on_finite_spaces(conditional, {X: [3, 5], M: [7]}, {p: [[u, v]]}, {X: 0, M: 0}) == 2 * u


def test_limits_stay_and_points_are_cells():
    nu = si.Parameter("nu", 0, 1)
    cells, values = {X: [2, 3]}, {t: [5, 7]}
    limit = on_finite_spaces(si.Limit(X.integral(t**nu), nu, 0), cells, values, {})
    assert limit == si.Limit(2 * 5**nu + 3 * 7**nu, nu, 0)
    assert on_finite_spaces(t.at(1), cells, values, {}) == 7
    assert on_finite_spaces(si.Mean(t, si.Empirical([0, 1, 1]), over=X), cells, values, {}) == Rational(19, 3)
    with pytest.raises(si.SymignError, match="from 0 to 1"):
        on_finite_spaces(t.at(2), cells, values, {})
