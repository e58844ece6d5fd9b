import pytest
import sympy as sp
from sympy import count_ops, digamma, exp, gamma, log, loggamma, oo, sqrt

from symign.algebra.rational import is_zero, normal
from symign.algebra.tidy import tidy
from symign.core.parameters import Parameter

a, b, s, t = (Parameter(name, 0, oo) for name in "abst")
d, p, q = (Parameter(name, 0, 1) for name in "dpq")
x, y = Parameter("x"), Parameter("y")
variance, shape, rate = d * t**2 + (1 - d) * s**2, d * a + (1 - d) * s, d * b + (1 - d) * t

TEXTBOOK = [
    log(t / s) + (s**2 + (x - y) ** 2) / (2 * t**2) - sp.S.Half,
    s * log(b / t) - loggamma(a) + loggamma(s) + (a - s) * digamma(a) - (b - t) * a / b,
    p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)),
    (1 - s ** (1 - d) * t**d / sqrt(variance) * exp(-d * (1 - d) * (x - y) ** 2 / (2 * variance)))
    / (d * (1 - d)),
    (1 - b ** (d * a) * t ** ((1 - d) * s) * gamma(shape) / gamma(a) ** d / gamma(s) ** (1 - d) / rate**shape)
    / d,
    log(((s + t) ** 2 + (x - y) ** 2) / (4 * s * t)),
]


@pytest.mark.parametrize("e", TEXTBOOK, ids=str)
def test_an_expanded_formula_comes_back_as_short_as_the_textbook_has_it(e):
    result = tidy(sp.expand(normal(e)))
    assert is_zero(result - e)
    assert count_ops(result) <= count_ops(e) + 2


@pytest.mark.parametrize(
    ("e", "expected"),
    [
        ((1 + a * d * b) ** (-1 / d) * s, (1 + a * d * b) ** (-1 / d) * s),
        (-a / (d - 1), a / (1 - d)),
        (a**x * b**-x, (a / b) ** x),
        (x * log(a) - x * log(b), x * log(a / b)),
        (1 / p + 1 / (1 - p), 1 / (p * (1 - p))),
        (-log(1 - d) / 2 - log(1 + d) / 2, -log(1 - d**2) / 2),
        (gamma(a + 1) / gamma(a), a),
        (log(x) + log(y), log(x) + log(y)),
        ((a + b + x) ** 100000, (a + b + x) ** 100000),
        (sp.Piecewise((sp.Abs(d - 1), x > 0), (oo, True)), sp.Piecewise((1 - d, x > 0), (oo, True))),
    ],
    ids=str,
)
def test_exact_forms(e, expected):
    assert tidy(e) == expected


def test_a_mixture_is_written_as_one():
    assert tidy(gamma(sp.expand(shape)) * x / sp.expand(rate)) == gamma(shape) * x / rate


def test_a_long_polynomial_stays_expanded():
    total = sum(k * exp(k * x) for k in range(1, 6))
    assert sp.Add.make_args(tidy(total)) == total.args
