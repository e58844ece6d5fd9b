import pytest
import sympy as sp
from sympy import (
    Abs,
    I,
    Integral,
    Rational,
    Sum,
    binomial,
    cos,
    exp,
    gamma,
    log,
    oo,
    pi,
    polygamma,
    sin,
    sqrt,
)

from symign.algebra.rational import expand_log, is_zero, normal
from symign.algebra.signs import assuming
from symign.core.parameters import Parameter

a, b, d = Parameter("a", 0, oo), Parameter("b", 0, oo), Parameter("d", 0, 1)
x, y, r = Parameter("x"), Parameter("y"), Parameter("r", -1, 1)
n, m = Parameter("n", 0, oo, integer=True), Parameter("m", integer=True)
k = Parameter("k", 0, n, closed=True, integer=True)
data, (i, j), half = sp.IndexedBase("X"), sp.symbols("i j", integer=True), sp.S.Half

IDENTITIES = [
    (a ** (x + 1), a * a**x),
    ((6 * a * b) ** x, 2**x * (3 * a) ** x * b**x),
    (a ** (1 / d) * a ** (1 / (1 - d)), a ** (1 / (d - d**2))),
    (a ** log(b), b ** log(a)),
    (sqrt(1 - r**2), sqrt(1 - r) * sqrt(1 + r)),
    (sqrt(x**2 + 2 * x + 1), Abs(x + 1)),
    (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2)),
    (log(100 * a / (1 - d)), 2 * log(10) + log(a) - log(1 - d)),
    (log(1 - exp(-a)), log(1 - exp(-a / 2)) + log(1 + exp(-a / 2))),
    (gamma(x + 2), x * (x + 1) * gamma(x)),
    (gamma(2 * a), 2 ** (2 * a - 1) * gamma(a) * gamma(a + half) / sqrt(pi)),
    (sp.loggamma(2 * a), sp.loggamma(a) + sp.loggamma(a + half) + (2 * a - 1) * log(2) - log(pi) / 2),
    (gamma(x) * gamma(1 - x), pi / sin(pi * x)),
    (binomial(n, k) + binomial(n, k - 1), binomial(n + 1, k)),
    (binomial(x, k) * (x - k) / (k + 1), binomial(x, k + 1)),
    (log(binomial(n, k)), sp.loggamma(n + 1) - sp.loggamma(k + 1) - sp.loggamma(n - k + 1)),
    (sp.beta(a + 1, b), a / (a + b) * sp.beta(a, b)),
    (sp.factorial2(2 * n - 1), sp.factorial(2 * n) / 2**n / sp.factorial(n)),
    (polygamma(0, a + 1), polygamma(0, a) + 1 / a),
    (polygamma(1, d) + polygamma(1, 1 - d), pi**2 / sin(pi * d) ** 2),
    (polygamma(0, 1 - d) - polygamma(0, d), pi * sp.cot(pi * d)),
    (polygamma(0, 2 * a), (polygamma(0, a) + polygamma(0, a + half)) / 2 + log(2)),
    (sp.lowergamma(a + 1, b), a * sp.lowergamma(a, b) - b**a * exp(-b)),
    (sp.uppergamma(r + 3, b), (r + 2) * sp.uppergamma(r + 2, b) + b ** (r + 2) * exp(-b)),
    (sp.erfc(x), 1 + sp.erf(-x)),
    (sp.besselk(5 * half, a), sqrt(pi / (2 * a)) * exp(-a) * (1 + 3 / a + 3 / a**2)),
    (sp.besseli(3 * half, a), sqrt(2 / (pi * a)) * (sp.cosh(a) - sp.sinh(a) / a)),
    (sp.bessely(3 * half, a), -sqrt(2 / (pi * a)) * (cos(a) / a + sin(a))),
    (sp.besselk(x + 1, a) - sp.besselk(1 - x, a), 2 * x / a * sp.besselk(x, a)),
    (sp.besseli(0, a) - sp.besseli(2, a), 2 * sp.besseli(1, a) / a),
    (sp.tan(x + y), (sp.tan(x) + sp.tan(y)) / (1 - sp.tan(x) * sp.tan(y))),
    (exp(I * x), cos(x) + I * sin(x)),
    (4 * sp.atan(Rational(1, 5)) - sp.atan(Rational(1, 239)), pi / 4),
    (sp.asin(r), sp.atan(r / sqrt(1 - r**2))),
    (sp.acosh(1 + 2 * a**2), 2 * sp.asinh(a)),
    (sp.Max(x, y), (x + y + Abs(x - y)) / 2),
]
WITH_BOUND_VARIABLES = [
    (log(Integral(exp(-(x**4)), (x, 0, a))), log(Integral(exp(-(y**4)), (y, 0, a)))),
    (Sum((data[i] - a) ** 2, (i, 1, n)), Sum(data[j] * (data[j] - 2 * a), (j, 1, n)) + n * a**2),
    (Sum(data[i] * data[j], (i, 1, n), (j, 1, n)), Sum(data[i], (i, 1, n)) ** 2),
    (sp.Product(a * exp(data[i]), (i, 1, n)), a**n * exp(Sum(data[i], (i, 1, n)))),
]
FALSE_SOMEWHERE = [
    (sqrt(x * y), sqrt(x) * sqrt(y)),
    (sqrt(1 / x), 1 / sqrt(x)),
    (log(x**2), 2 * log(x)),
    ((x**2) ** a, x ** (2 * a)),
    (binomial(m, k), binomial(m, m - k)),
    (sp.atan(x) + sp.atan(1 / x), pi / 2),
    (sp.asin(sin(x)), x),
    (sp.sign(x) ** 2, 1),
    (sp.Pow(0, k), 0),
    (log(exp(I * x)), I * x),
    (sqrt(3 - 2 * sqrt(2)), 1 - sqrt(2)),
    (Integral(Abs(x), (x, -1, a)), Integral(x, (x, -1, a))),
    (Sum(data[i] * data[j], (i, 1, n), (j, 1, n)), Sum(data[i] ** 2, (i, 1, n), (j, 1, n))),
    (Sum(data[i], (i, 1, j), (j, 1, n)), Sum(data[j], (i, 1, j), (j, 1, n))),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES + WITH_BOUND_VARIABLES, ids=str)
def test_identities_are_proved_and_their_changes_are_not(left, right):
    assert is_zero(left - right)
    assert not is_zero(left + right) and not is_zero(left - 2 * right)


@pytest.mark.parametrize(("left", "right"), FALSE_SOMEWHERE, ids=str)
def test_what_fails_somewhere_is_not_proved(left, right):
    assert not is_zero(left - right)


def test_facts_are_used():
    with assuming(sp.Eq(a + b, 1), x > y):
        assert is_zero(a**2 - b**2 - a + b) and is_zero(sqrt((x - y) ** 2) - x + y)
        assert not is_zero(a - b)


def test_equal_expressions_have_one_normal_form():
    assert normal(gamma(a + 1) * 4**x / (1 - d**2)) == normal(a * gamma(a) * 2 ** (2 * x) / (1 - d) / (1 + d))


@pytest.mark.parametrize("e", [sp.factorial(k), binomial(n, m) + 1, binomial(n, k - 1) + binomial(n, k + 1)])
def test_the_normal_form_has_a_value_beside_the_poles_of_gamma(e):
    for point in ({n: 2, k: 0, m: -1}, {n: 2, k: 2, m: 3}):
        assert normal(e).subs(point) == e.subs(point)


@pytest.mark.parametrize("e", [(a + b + x) ** 100000 - 1, 2 ** (x + 10**12) + 1, x * oo + y], ids=str)
def test_what_is_huge_or_infinite_is_left_alone(e):
    assert normal(e) == e and not is_zero(e)


def test_large_numbers_keep_their_value():
    number = 6 * (2**127 - 1) * (2**89 - 1)
    assert normal(sp.S(number) ** x).subs(x, 1) == number


def test_expand_log():
    assert expand_log(a**x * exp(-b * a)) == x * log(a) - a * b
    assert expand_log(a * x * y) == log(a) + log(x * y)


def test_a_number_with_thousands_of_digits_inside_a_function():
    u, huge = sp.Symbol("u", positive=True), 10**5000
    assert is_zero(sp.sin(huge * u) * (u + 1) - u * sp.sin(huge * u) - sp.sin(huge * u))
