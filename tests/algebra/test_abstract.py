import random

import pytest
from sympy import Abs, Eq, Rational, exp, log, sqrt

import symign as si
from symign.algebra.abstract import abstract_is_zero, abstract_normal
from symign.algebra.signs import assuming, is_nonnegative


def random_expression(s, seed):
    draw = random.Random(seed)
    normalised = s.M.density("rho", mass=1)
    orders = [s.delta, 1 - s.delta, -1 / s.nu, Rational(1, 2), -1, 2]

    def positive(depth):
        if not depth:
            return draw.choice([s.p, s.q, s.t, s.eta, s.pi, normalised, s.beta])
        a, b, space = positive(depth - 1), positive(draw.randrange(depth)), draw.choice([s.X, s.M])
        return draw.choice(
            [
                lambda: a * b,
                lambda: a + s.nu * b,
                lambda: a ** draw.choice(orders),
                lambda: space.integral(a * b),
                lambda: a * exp(-s.beta * draw.choice([s.loss, s.f, s.I])),
                lambda: 1 + si.Deviation(draw.choice([0, 1, s.delta, 2]), a, b, over=space),
            ]
        )()

    def real():
        a, b = positive(2), positive(1)
        return draw.choice([a, b * log(a), a * s.f - b, Abs(s.loss * a) ** s.delta, (s.f * b) ** 2 / a])

    return (s.X * s.M).integral(real()) + s.X.integral(real()) * s.M.integral(real())


@pytest.mark.parametrize("seed", range(40))
def test_the_normal_forms_keep_the_value_on_finite_spaces(s, world, seed):
    expression, finite = random_expression(s, seed), world(seed)
    assert finite.agree(expression, abstract_normal(expression), digits=30)
    assert finite.agree(expression, si.simplify(expression), digits=30)
    assert not abstract_is_zero(expression)


def test_identities_fall_to_the_zero_test(s):
    u = 1 + s.beta * s.I
    joint = (s.X * s.M).density("Q")
    marginal = s.M.integral(joint)
    for zero in [
        si.Mean(1 / u, s.pi) + s.beta * si.Mean(s.I / u, s.pi) - si.Mass(s.pi),
        s.X.integral(s.M.integral(s.p * s.f * s.eta)) - s.M.integral(s.eta * s.X.integral(s.f * s.p)),
        si.Deviation(s.delta, s.beta * s.q, s.beta * s.t) - s.beta * si.Deviation(s.delta, s.q, s.t),
        si.Deviation(Rational(1, 2), s.q, s.t) - 2 * s.X.integral((sqrt(s.q) - sqrt(s.t)) ** 2),
        si.Deviation(2, s.q, s.t) - s.X.integral((s.q - s.t) ** 2 / s.t) / 2,
        si.Entropy(joint) - si.Entropy(marginal) + si.Mean(log(joint / marginal), joint),
    ]:
        assert abstract_is_zero(zero), zero


def test_near_identities_do_not(s):
    for other in [
        s.X.integral(s.q * s.t) - si.Mass(s.q) * si.Mass(s.t),
        si.Mean(sqrt(s.f**2), s.q) - si.Mean(s.f, s.q),
        si.KL(s.q, s.t) - si.Mean(log(s.q / s.t), s.q),
        si.Mean(si.Mass(s.p), s.eta) - si.Mass(s.p) * si.Mass(s.eta),
    ]:
        assert not abstract_is_zero(other), other


def test_assumed_masses_are_used(s):
    with assuming(Eq(si.Mass(s.q), si.Mass(s.t))):
        assert abstract_is_zero(si.KL(s.q, s.t) - si.Mean(log(s.q / s.t), s.q))


@pytest.mark.parametrize("order", [0, Rational(1, 3)])
def test_tied_data_are_counted(s, world, order):
    theory = si.Space("D", discrete=True).density("p")
    deviation = si.Deviation(order, theory, si.Empirical([0, 1, 1]))
    assert not abstract_normal(deviation).has(si.Empirical)
    assert world(1, cells=3).agree(deviation, abstract_normal(deviation))


def test_integrals_fold_back_into_names(s):
    gap = s.delta * s.p + (1 - s.delta) * s.t - s.p**s.delta * s.t ** (1 - s.delta)
    assert si.simplify(s.X.integral(gap) / (s.delta * (1 - s.delta))) == s.I
    assert si.simplify(s.X.integral(s.t - s.q + s.q * log(s.q / s.t))) == si.KL(s.q, s.t)
    assert si.simplify(s.M.integral(2 * s.loss * s.eta)) == 2 * si.Mean(s.loss, s.eta)
    assert si.simplify(si.Deviation(s.delta, s.p * s.eta, s.t * s.eta)) == si.Mean(s.I, s.eta)


def test_simplify_keeps_the_ends_of_a_closed_order(s, world):
    order = si.Parameter("a", 0, 1, closed=True)
    deviation = si.Deviation(order, 2 * s.q, s.t)
    assert world(0).agree(si.simplify(deviation).subs(order, 0), deviation.subs(order, 0))


def test_a_deviation_of_normalised_densities_is_bounded():
    p, q = (si.Space("X").density(name, mass=1) for name in "pq")
    deviation = si.Deviation(0.5, p, q)
    assert is_nonnegative(4 - deviation)
    assert not is_nonnegative(3 - deviation)
