import pytest
from sympy import Rational, Symbol, exp, log, nsolve, oo, pi, sqrt

import symign as si
from symign import Equal, Mean

X = si.Space("X")
r, prior, f = X.density("r", mass=1), X.density("pi", mass=1), X.function("f")
x, k = Symbol("x", real=True), Symbol("k", integer=True)
m, beta = si.Parameter("m", 0, oo), si.Parameter("beta", 0, oo)
half = Rational(1, 2)


@pytest.fixture(scope="module")
def maxent():
    return si.minimize(-si.Entropy(r), r, subject_to=Equal(Mean(f, r), m))


@pytest.fixture(scope="module")
def chi_squared():
    return si.minimize(beta * Mean(f, r) + si.ChiSquared(r, prior), r)


@pytest.mark.parametrize(
    ("moment", "chart", "density", "entropy"),
    [
        (x**2, (x, -oo, oo), exp(-(x**2) / (2 * m)) / sqrt(2 * pi * m), (1 + log(2 * pi * m)) / 2),
        (x, (x, 0, oo), exp(-x / m) / m, 1 + log(m)),
        (k, (k, 0, oo), (m / (1 + m)) ** k / (1 + m), (1 + m) * log(1 + m) - m * log(m)),
    ],
)
def test_maximum_entropy_gives_the_classical_laws(maxent, moment, chart, density, entropy):
    best = si.specialize(maxent, {f: moment}, over={X: chart})
    assert si.verify(Equal(best.solution, density)) and si.verify(Equal(best.value, -entropy))
    assert best.conditions == () and len(best.equations) == 1


def test_a_multiplier_with_no_formula_keeps_its_equation(maxent):
    best = si.specialize(maxent, {f: [1, 2, 3, 4, 5, 6], m: 4.5})
    (multiplier,) = best.solution.free_symbols
    root = nsolve(best.equations[1].lhs - best.equations[1].rhs, multiplier, 0)
    # Jaynes's loaded die
    assert [round(float(p), 3) for p in best.solution.subs(multiplier, root)[::5]] == [0.054, 0.347]


def test_a_normaliser_that_diverges_is_refused(maxent):
    with pytest.raises(si.SymignError, match="infinite"):
        si.specialize(maxent, {f: x}, over={X: (x, -oo, oo)})


def test_a_condition_narrows_to_the_parameters(chi_squared):
    best = si.specialize(chi_squared, {prior: [half, half], f: [0, 1]})
    assert list(best.solution) == [half + beta / 8, half - beta / 8] and best.conditions == ("beta < 4",)


@pytest.mark.parametrize("model", [{prior: [half, half], f: [0, 10]}, {prior: si.families.exponential(1)}])
def test_a_solution_that_turns_negative_is_refused(chi_squared, model):
    loss = {} if f in model else {f: model[prior].variables[0] ** 2}
    with pytest.raises(si.SymignError, match="fails in this model"):
        si.specialize(chi_squared, {**model, **loss, beta: 1})


def test_conditions_are_exported_as_formulas(chi_squared):
    assert r"\langle f \rangle_{\pi}" in si.latex(chi_squared).partition("Conditions")[2]


def test_a_functional_of_numbers_converts_to_a_float():
    exponential = si.families.exponential
    divergence = si.KL(exponential(1), exponential(m))
    assert float(divergence.subs(m, 2)) == pytest.approx(float(1 - log(2)), rel=1e-15)
    assert abs(divergence.evalf(30, subs={m: 2}) - 1 + log(2)) < 1e-30 and divergence.evalf() == divergence


def test_a_constraint_that_the_model_cannot_meet_is_refused(maxent):
    with pytest.raises(si.SymignError, match="cannot be met"):
        si.specialize(maxent, {f: [1, 1], m: 2})


def test_an_end_order_has_its_own_case():
    p, q, order = X.density("p"), X.density("q"), si.Parameter("d")
    best = si.minimize(si.Deviation(order, p, q) + Mean(f, p), p)
    assert list(si.specialize(best, {order: 1, f: [0, 1], q: [1, 1]}).solution) == [1, exp(-1)]


def test_a_value_is_not_captured_by_a_members_variable():
    assert si.specialize(Mean(x, si.families.normal(beta, 1)), {beta: x**2 + 1}) == x**2 + 1
