"""Cancelling poles, log-moments, the tree function and split kinks, against quadrature and summation."""

import mpmath
import pytest
import sympy as sp
from sympy import Integral, Rational, Sum, oo

from symign.calculus.integrate import closed_form
from symign.core.parameters import Parameter

x, k = sp.Symbol("x", real=True), sp.Symbol("k", integer=True)
a, b = Parameter("a", 0, oo), Parameter("b", 0, oo)
m, p = Parameter("m"), Parameter("p", 0, 1)
NAMES = {symbol.name: symbol for symbol in (x, k, a, b, m, p)}
POINTS = [
    dict(zip((a, b, m, p), map(Rational, row.split()), strict=True))
    for row in ("7/3 3/2 3/5 3/10", "6/5 2/3 -4/5 3/5", "3/2 2 1/3 1/5", "2 1 0 2/3", "3 13/4 2 1/4")
]


def closed(node):
    formula = closed_form(node)
    assert not formula.has(Integral, Sum)
    return formula


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("(exp(-a*x) - exp(-b*x))/x", 0, oo),
        ("(exp(-a*x**2) - exp(-b*x))/x", 0, oo),
        ("(1 - exp(-a*x))**2/x**2", 0, oo),
        ("(1 - exp(-a*x**2))/x**2", 0, oo),
        ("log(x)*exp(-a*x - b/x)/x**(3/2)", 0, oo),
        ("x**(3/2)*log(x)*exp(-a*x - b/x)", 0, oo),
        ("x**3*log(x)*exp(-a*x**2 - b/x**2)", 0, oo),
        ("x**(a + 1)*log(x)**2*(1 - x**2)**(b - 2)", 0, 1),
        ("x**a*log(x)**3/(1 - x)**3", 0, 1),
        ("x**(a - 1)*(1 - x**a)**(b - 2)*(a*(b*x**a - 1)*log(x) + x**a - 1)**2", 0, 1),
        ("x**a*log(x)/(1 + x**b)**3", 0, 1),
        ("x**2*log(x)**2/(1 + x)**4", 0, 1),
        ("cos(2*x)/(1 + p*cos(x - m))", 0, 2 * sp.pi),
        ("log(1 + p**2 - 2*p*cos(x))/(5 - 3*cos(x))", -sp.pi, sp.pi),
        ("(1 + cos(x/a))*log(2 + cos(x/a))", -sp.pi * a, sp.pi * a),
        ("log(x)*exp(-a*x)", 0, b),
        ("log(x)/(x + a)**2", 0, b),
        ("log(x + b)/(x + a)**3", 0, oo),
        ("x**a*exp(-b*x)*(log(x) + Abs(x - m))", 0, oo),
        ("x**a*(1 - x)**b", 0, p),
        ("log(x)/(a + x)", 0, b),
        ("1/sqrt(x*(1 - x))", 0, p),
        ("x**2*(4 - x**2)**(3/2)", p, 2),
        ("log(1 + a*x)/x + x", 0, b),
        ("log(1 - p*x)/x", 0, 1),
        ("log(1 + a*x)/(1 + b*x)", 0, 1),
        ("log(2 + x)/(3 - x)", -2, p),
        ("x**a/(2 + x**2)**(a + b + 1)", p, oo),
        ("p**x*(1 - p)**(1 - x)/(2*p - 1)", 0, 1),
        ("x**2/(1 + (2*p - 1)*x)", -1, 1),
    ],
)
def test_integral_agrees_with_quadrature(text, low, high):
    integrand = sp.sympify(text, NAMES)
    formula = closed(Integral(integrand, (x, low, high)))
    for point in POINTS:
        ends = [sp.S(end).subs(point) for end in (low, high)]
        cuts = [ends[0], *(cut for cut in [point[m]] if ends[0] < cut < ends[1]), ends[1]]
        function = sp.lambdify(x, integrand.subs(point), "mpmath")
        with mpmath.workdps(25):
            expected = mpmath.quad(function, [mpmath.inf if cut is oo else cut.evalf(25) for cut in cuts])
        assert complex(formula.subs(point).evalf()) == pytest.approx(complex(expected), rel=1e-9, abs=1e-14)


@pytest.mark.parametrize("text", ["(exp(-a*x) + exp(-b*x))/x", "(2*exp(-x) - exp(-2*x))/x"])
def test_poles_that_do_not_cancel_diverge(text):
    assert closed_form(Integral(sp.sympify(text, NAMES), (x, 0, oo))) is oo


def test_logarithm_does_not_offset_a_deeper_pole():
    assert closed_form(Integral(sp.log(x) ** 2 / (1 - x) ** 3, (x, 0, 1))) is oo


@pytest.mark.parametrize("text", ["k**2*exp(-p*k)*(p*k)**(k - 1)/factorial(k)", "(p*k/3)**k/factorial(k)"])
def test_tree_series_agrees_with_summation(text):
    summand, point = sp.sympify(text, NAMES), {p: Rational(1, 4)}
    term = sp.lambdify(k, summand.subs(point), "mpmath")
    expected = mpmath.fsum(term(mpmath.mpf(index)) for index in range(1, 100))
    value = closed_form(Sum(summand, (k, 1, oo))).subs(point)
    assert not value.has(Sum)
    assert float(value) == pytest.approx(float(expected), rel=1e-12)


def test_beta_function_cancels_against_the_kernel():
    assert closed(Integral(x**a * (1 - x) ** (b - 1) / sp.beta(a, b), (x, 0, 1))) == a / (a + b)


def test_bessel_kernel_is_decided_for_every_sign_of_its_rate():
    formula = closed(Integral(sp.exp(m * x - 1 / x) / x ** Rational(3, 2), (x, 0, oo)))
    values = [formula.subs(m, rate) for rate in (-1, 0, 1)]
    assert values == [sp.sqrt(sp.pi) * sp.exp(-2), sp.sqrt(sp.pi), oo]


@pytest.mark.parametrize(
    ("text", "low"),
    [
        ("sin(a*x)/x", 0),
        ("cos(a*x + m)/x**p", 0),
        ("sin(a*x)/x**(1 + p)", 0),
        ("cos(a*x + m)/(b + x**2)", -oo),
        ("x*sin(a*x)/(b + x**2)**(1 + p)", 0),
        ("x*cos(m - a*x)/(b + x**2)**2", -oo),
    ],
)
def test_fourier_integral_agrees_with_quadrature(text, low):
    integrand = sp.sympify(text, NAMES)
    formula = closed(Integral(integrand, (x, low, oo)))
    for point in POINTS[:2]:
        folded = integrand + (integrand.subs(x, -x) if low else 0)
        function = sp.lambdify(x, folded.subs(point), "mpmath")
        near = mpmath.quad(lambda t, f=function: 10 * t**9 * f(t**10), [0, 1])
        far = mpmath.quadosc(function, [1, mpmath.inf], omega=float(point[a]))
        assert complex(formula.subs(point)) == pytest.approx(near + far, rel=1e-7)


def test_characteristic_function_of_cauchy():
    assert closed(Integral(sp.cos(m * x) / (1 + x**2), (x, -oo, oo))) == sp.pi * sp.exp(-abs(m))


def test_gaussian_whose_sign_is_open():
    formula = closed(Integral(sp.exp(-a * x - m * x**2), (x, -oo, oo)))
    assert [formula.subs({a: 2, m: value}) for value in (1, 0, -1)] == [sp.sqrt(sp.pi) * sp.E, oo, oo]


def test_reciprocal_moment_of_a_binomial():
    n = Parameter("n", 0, oo, integer=True)
    term = sp.binomial(n, k) * p**k * (1 - p) ** (n - k) / (k + 1)
    point = {n: 5, p: Rational(2, 7)}
    assert closed(Sum(term, (k, 0, n))).subs(point) == sum(term.subs(point).subs(k, j) for j in range(6))
