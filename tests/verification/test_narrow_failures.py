"""Claims that fail only where no simple, generic or extreme point lies."""

import pytest
import sympy as sp
from sympy import Integral, Max, Piecewise, Rational, Sum, Symbol, cos, exp, gamma, log, oo, sin, sqrt

import symign as si

x, y, a, k = si.Parameter("x"), si.Parameter("y"), si.Parameter("a", 0, oo), Symbol("k", integer=True)
b, z = si.Parameter("b", 0, oo), si.Parameter("z", 0, 1, closed=True)
n, data = si.Parameter("n", 0, oo, integer=True), sp.IndexedBase("d", real=True)
table = si.Space("D", discrete=True).density("w", mass=1)
awkward = a + log(a) - 1000 * sp.pi


def same_as_its_size(formula):
    return si.Equal(abs(formula), formula)


# Each claim holds with the first constant, and fails with the second.
@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        # The least value of Γ is 0.885603..., and the greatest of log(a)/a is 1/e.
        (lambda c: same_as_its_size(gamma(a) - c), "0.8855", "0.8857"),
        (lambda c: si.Equal(Max(log(a), a / c), a / c), "2.71", "2.72"),
        (lambda c: same_as_its_size((x - 7) ** 2 + (y - 11) ** 2 + c), "0.1", "-0.1"),
        (lambda c: si.Equal(log(4 * gamma(a) - 4 * c), log(gamma(a) - c) + log(4)), "0.8855", "0.8857"),
        (lambda c: si.LessEqual(sin(x) + cos(3 * x / 7), c), "2", "1.9"),
        (lambda c: si.LessEqual(sin(x) + sin(sqrt(2) * x), c), "2", "1.99"),
        (lambda c: si.LessEqual(log(a / 7919), a / 7919 - 1 + c), "0", "-1e-40"),
        (lambda c: same_as_its_size(sp.expand(awkward**2) + c), "1e-30", "-1e-30"),
        (lambda c: si.LessEqual(c * exp(-(10**20) * (awkward**2 + (b - sqrt(7)) ** 2)), 1), "1", "2"),
        (lambda c: si.LessEqual(0, 10**20 * (b - 2 * a / 3) ** 2 + (a - 2 * sp.pi) ** 2 + c), "0", "-1e-20"),
        (lambda c: si.LessEqual(c * a * exp(-a / 10**40), 10**40), "2.71", "2.72"),
        (
            lambda c: si.Equal(Piecewise((0, (a > 7 * b) & (a < 7 * b + c) & (b > 37)), (1, True)), 1),
            "0",
            "1e-20",
        ),
        (lambda c: si.Equal(sp.sign((a - sqrt(2)) ** 2 + (b - Rational(17, 7)) ** 2 + c), 1), "1e-20", "0"),
        (lambda c: si.Proportional((a + c) * x, x, over=x), "1", "-1"),
        (lambda c: si.Proportional(x, log(a + c) * x, over=x), "1", "0.3"),
        (lambda c: si.LessEqual(c, si.Mass(table**2)), "0", "1e-6"),
        (lambda c: si.LessEqual(c * Sum(exp(-(data[k] ** 2)), (k, 1, n)), 1), "0", "1e-4"),
    ],
)
def test_a_failure_in_a_narrow_window_is_found(claim, right, wrong):
    assert si.verify(claim(Rational(right)))
    assert si.verify(claim(Rational(wrong))).status == "refuted"


def test_a_series_that_diverges_in_a_narrow_window_is_not_confirmed():
    ratio = Rational(101, 100) * exp(-((x - 13) ** 2))
    assert not si.verify(si.Equal(Sum(ratio**k, (k, 0, oo)), 1 / (1 - ratio)))


@pytest.mark.parametrize(
    "claim",
    [
        si.Equal(sp.sign(awkward**2), 1),
        si.Less(0, (a + sp.atan(a) - 3) ** 2),
        si.Equal(Sum((-z) ** k, (k, 0, oo)), 1 / (1 + z)),
        si.LessEqual(log(gamma(a + 1)), 30011 * (a + 1)),
        si.LessEqual(-log(1 - z / (1 + a)), 9973),
        si.Equal(sp.cosh(a + 9973) ** 2 - sp.sinh(a + 9973) ** 2, 0),
        si.Equal(Integral(exp(-(x**2)), (x, -150, 150)), sqrt(sp.pi)),
    ],
    ids=str,
)
def test_a_failure_that_numbers_cannot_show_is_not_confirmed(claim):
    assert not si.verify(claim)


def test_a_failure_on_a_circle_is_found():
    for slack, status in ((1, "confirmed"), (-1, "refuted")):
        claim = si.LessEqual(a + 2 * b, sqrt(5) + Rational(slack, 10**20))
        assert si.verify(claim, assume=si.Equal(a**2 + b**2, 1)).status == status


def test_data_whose_order_matters_are_not_taken_to_be_alike():
    # With all but the first datum alike, the sum would be -1 + (n - 1).
    assert si.verify(si.LessEqual(Sum((-1) ** k - data[k] ** 2, (k, 1, n)), 0))


def test_a_zero_that_is_not_manifest_takes_its_own_case():
    def claim(zero):
        return si.Equal(Piecewise((1, zero**2 > 0), (2, True)), 1)

    assert si.verify(claim(a**2 - a - 1)).counterexample.point[a].expand() == ((1 + sqrt(5)) / 2).expand()
    assert not si.verify(claim(a + log(4 * a / 27)))


def test_a_thin_curved_branch_and_a_split_peak_are_not_confirmed():
    a, b = si.Parameter("a", 0, oo), si.Parameter("b", 0, oo)
    thin = (a - 432) ** 2 + (b - a**2) ** 2 - Rational(1, 10**20)
    assert si.verify(si.Equal(Max(0, thin), thin)).status == "refuted"
    needle = exp(-(10**20) * ((a + log(a) - 3) ** 2).expand())
    assert not si.verify(si.LessEqual(2 * needle, 1))


def test_an_empty_sum_counts_only_if_the_domain_has_it():
    assert si.verify(r"\sum_{k=0}^n \binom{n}{k} = 2^n")
    assert si.verify(r"\sum_{k=1}^n \frac1k \ge 1")
    assert si.verify(r"\sum_{k=1}^n \frac1k \ge 1", assume=r"n \ge 0").status == "refuted"


def test_a_member_is_tried_where_a_weight_vanishes():
    c = si.Parameter("c", 0, 1, closed=True)
    coin = si.Model.finite([1 - c, c], [c])
    finite = si.Less(si.KL(coin(Rational(1, 2)), coin(c)), oo)
    assert si.verify(finite).counterexample.point == {c: 0}
    assert si.verify(si.LessEqual(si.Entropy(coin(c)), log(2)))


def test_zero_log_zero_refutes_nothing():
    p, k = si.families.exponential(1), Symbol("k", integer=True)
    assert si.verify(si.Equal(Integral(p * log(p), (*p.variables, -oo, oo)), -1)).status != "refuted"
    assert si.verify(si.Equal(si.Mean(k * log(k), si.families.bernoulli(0.5)), 0)).status != "refuted"
