import pytest
import sympy as sp
from mpmath import quad, sqrt
from sympy import Rational, pi

import symign as si
from symign.runtime.errors import InputError

F, t = si.families, si.Parameter("t", 0, 1)
A = si.Model.finite([t, 1 - t], [t], name="A")
B = si.Model.finite([t, t * (1 - t), (1 - t) ** 2], [t], name="B")


def test_the_coin_against_quadrature():
    result = si.compare_models([A, B], [0, 1, 0])
    first = quad(lambda s: s**2 * (1 - s) / sqrt(s * (1 - s)), [0, 1])
    second = quad(lambda s: s**3 * (1 - s) * sqrt((2 - s) / (s * (1 - s))), [0, 1])
    assert float(si.evaluate(result.posteriors[0])) == pytest.approx(float(first / (first + second)))
    assert result.volumes[0] == pi and result.evidences[0] == Rational(1, 16)
    assert "0.451262" in repr(result)


def test_an_outcome_that_one_model_lacks():
    assert si.compare_models([A, B], [2]).posteriors == (0, 1)


def test_dependent_ranges_give_the_dirichlet_evidence():
    assert si.compare_models([F.categorical(3)], [0, 2]).evidences == (Rational(1, 15),)


@pytest.mark.parametrize(
    ("models", "data", "cause"),
    [
        ([A, F.poisson], None, "infinite"),
        ([A, B], [3], "none of the models"),
        ([A, B], [0.5], "none of the models"),
        ([A, F.categorical(3)], None, "dimensions"),
        ([A, F.exponential], None, "all discrete"),
        ([A, si.Model.finite([t, 1], [t])], None, "mass"),
        ([A], [float("nan")], "finite real"),
    ],
)
def test_refusals(models, data, cause):
    with pytest.raises(si.SymignError, match=cause):
        si.compare_models(models, data)


def test_a_mass_without_closed_form_has_to_be_one_too():
    x, u = sp.Symbol("x", real=True), si.Parameter("u", 0, 1)
    heavy = si.Model(sp.exp(-(x**6) - u * x**2 - x), (x, -sp.oo, sp.oo), [u])
    with pytest.raises(InputError, match="needs mass 1"):
        si.compare_models([heavy], [1])
