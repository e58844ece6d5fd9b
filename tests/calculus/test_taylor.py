import pytest
from sympy import Abs, Rational, exp, log, oo, pi, sin, sqrt

import symign as si
from symign import Mean

h, a, b = si.Parameter("h"), si.Parameter("a", 0, oo), si.Parameter("b", 0, oo)


def test_the_free_energy_expands_in_cumulants():
    M = si.Space("M")
    prior, f = M.density("pi", mass=1), M.function("f")
    mean = Mean(f, prior)
    variance, skew = (Mean((f - mean) ** k, prior) for k in (2, 3))
    expansion = si.taylor(log(Mean(exp(h * f), prior)), h, 0, 3)
    assert si.simplify(expansion - (h * mean + h**2 * variance / 2 + h**3 * skew / 6)) == 0


def test_a_deviation_of_any_order_starts_with_the_fisher_metric():
    delta, gamma = si.Parameter("delta", 0, 1), si.families.gamma
    expansion = si.taylor(si.Deviation(delta, gamma(a, 1), gamma(a + b, 1)), b, 0, 2)
    metric = si.Geometry(gamma).metric[0, 0].subs(gamma.parameters[0], a)
    assert si.simplify(expansion - metric * b**2 / 2) == 0


def test_published_series():
    assert si.taylor(sin(h) / h, h, 0, 5) == 1 - h**2 / 6 + h**4 / 120
    entropy = si.Entropy(si.families.gamma(a, 1)) - log(2 * pi * a) / 2
    assert si.taylor(entropy, a, oo, 2) == Rational(1, 2) - 1 / (3 * a) - 1 / (12 * a**2)


@pytest.mark.parametrize(("formula", "variable"), [(Abs(h), h), (sqrt(a), a), (a**b, a), (h * sqrt(a), a)])
def test_a_term_that_does_not_exist_is_refused(formula, variable):
    with pytest.raises(si.SymignError, match="degree 1"):
        si.taylor(formula, variable, 0, 1)
