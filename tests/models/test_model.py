import pickle

import pytest
from sympy import Rational, Symbol, binomial, cos, exp, oo, pi, sqrt

import symign as si
from symign.models.model import product

x, y, k = Symbol("x", real=True), Symbol("y", real=True), Symbol("k", integer=True)
mu, sigma, s = si.Parameter("mu"), si.Parameter("sigma", 0, oo), si.Parameter("s", 0, 1)
normal = si.Model(exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sigma * sqrt(2 * pi)), (x, -oo, oo), [mu, sigma])
top = si.Parameter("top", mu, oo)
uniform = si.Model(1 / (top - mu), (x, mu, top), [mu, top])


def test_values_by_position_or_name_are_exact():
    assert normal(0.1, 2) == normal(sigma=2, mu=Rational(1, 10)) == normal(0.1, sigma=2)
    assert normal(1, 1).at(1) == 1 / sqrt(2 * pi)


def test_values_are_put_in_all_at_once():
    other = si.Model(exp(-s * x - sigma * x**2), (x, 0, 1), [s, sigma])
    assert other(sigma / (1 + sigma), s).density == exp(-sigma * x / (1 + sigma) - s * x**2)


def test_a_finite_model_is_its_table():
    member = si.Model.finite([s, 0, 1 - s], [s])(0.25)
    assert [member.at(n) for n in (-1, 0, 0.5, 1, 2, 3)] == [0, Rational(1, 4), 0, 0, Rational(3, 4), 0]


def test_samples_and_products():
    assert normal.sample(3)(0, 1).at([1, 2, 3]) == exp(-7) / (2 * pi) ** Rational(3, 2)
    both = product(normal, si.Model(s * exp(-s * y), (y, 0, oo), [s]))
    assert both.variables == (x, y)
    assert both.parameters == (mu, sigma, s)
    assert [variable.name for variable in product(normal, normal).variables] == ["x_1", "x_2"]


def test_a_model_pickles():
    assert pickle.loads(pickle.dumps(normal))(0, 1) == normal(0, 1)


def test_plain_symbols_need_only_give_a_density_somewhere():
    rate, n = Symbol("rate"), si.Parameter("n", 0, oo, integer=True)
    assert si.Model(rate * exp(-rate * x), (x, 0, oo), [rate])(2).at(0) == 2
    model = si.Model(binomial(n, k) * s**k * (1 - s) ** (n - k), (k, 0, n), [s], discrete=True)
    assert model(Rational(1, 2)).subs(n, 2).at(1) == Rational(1, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: si.Model(x, (x, -1, 1)), "negative at x = -"),
        (lambda: si.Model(cos(x), (x, 0, 2)), "negative"),
        (lambda: si.Model(1 + mu * x, (x, -1, 1), [mu]), "negative"),
        (lambda: si.Model(sqrt(x), (x, -1, 1)), "not real"),
        (lambda: si.Model(3 - k, (k, 0, 4), discrete=True), "negative at k = 4"),
        (lambda: si.Model(1 - x / 1000, (x, 0, oo)), "negative"),
        (lambda: si.Model((x - Rational(3, 10)) ** 2 - Rational(1, 10**6), (x, 0, 1)), "negative"),
        (lambda: si.Model.finite([s, 1 - 2 * s], [s]), "outcome 1 is negative"),
        (lambda: si.Model(exp(-x), (x, 0, oo), [sigma]), "sigma occurs neither"),
        (lambda: si.Model(exp(-s * x), (x, 0, oo), [Symbol("s")]), "two different symbols"),
        (lambda: si.Model(1, (x, 1, 0)), "empty"),
        (lambda: si.Model(1, (k, 0, 1)), "discrete=True"),
        (lambda: si.Model(1, (sigma, -1, 1)), "declared to lie"),
        (lambda: si.Model(1, [(x, 0, y), (y, 0, x)]), "circle"),
        (lambda: si.Model("exp(-x)", (x, 0, oo)), "SymPy expression"),
        (lambda: si.Model(1, x), "a support is"),
        (lambda: normal(0, -1), "sigma must lie in"),
        (lambda: normal(0, 0), "sigma must lie in"),
        (lambda: normal(0, -sigma), "sigma must lie in"),
        (lambda: normal(float("nan"), 1), "finite real"),
        (lambda: normal(x, 1), "a variable of the model"),
        (lambda: uniform(2, 1), "top must lie in"),
        (lambda: normal(0), "2 parameters"),
        (lambda: normal(0, scale=1), "none is called scale"),
        (lambda: normal(0, mu=1), "twice"),
        (lambda: normal.sample(0), "positive integer"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(si.SymignError, match=cause):
        call()


def test_an_inner_range_that_turns_round_is_refused():
    with pytest.raises(si.SymignError, match="runs backwards"):
        si.Model(1, [(x, 0, 2), (y, 0, 1 - x)])
    assert si.Mass(si.Model(1, [(x, 0, 1), (y, 0, 1 - x)])()).doit() == Rational(1, 2)


def test_variables_of_the_same_names_are_matched_by_name():
    density, ranges = 2 * exp(-x - 2 * y), [(x, 0, oo), (y, 0, oo)]
    assert si.KL(si.Model(density, ranges)(), si.Model(density, ranges[::-1])()).doit() == 0


def test_a_namesake_of_the_variable_stands_for_it():
    member, space, half = si.families.exponential(2), si.Space("X"), Rational(1, 2)
    assert si.Mean(Symbol("x"), member).doit() == half
    p, f = space.density("p"), space.function("f")
    assert si.specialize(si.Mean(f, p), {p: member, f: Symbol("x")}) == half


def test_a_plain_symbol_needs_a_range_where_all_its_values_count():
    s = Symbol("s")
    with pytest.raises(si.SymignError, match="declare the range"):
        si.Model.finite([1 - s, s], [s]).require_ranges()
    si.Model(exp(-((x - s) ** 2)), (x, -oo, oo), [s]).require_ranges()


def test_a_member_whose_normaliser_is_too_long_is_refused_at_once():
    with pytest.raises(si.SymignError, match="millions of digits"):
        si.families.gamma(10**7, 1000)


def test_a_value_at_which_a_member_vanishes_is_refused():
    with pytest.raises(si.SymignError, match="take a limit"):
        si.KL(normal(mu, 1), normal(0, 1)).subs(mu, oo)


def test_an_observation_may_share_the_variables_name():
    poisson = si.families.poisson(2)
    inert = si.KL(si.Empirical(poisson.variables), poisson).subs(poisson.variables[0], 1)
    assert si.simplify(exp(inert.doit())) == exp(2) / 2
