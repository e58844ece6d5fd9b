"""Features that no sample reaches, and searches that do not finish: the answer is right or refused."""

import pytest
import sympy as sp
from flint import arb
from sympy import oo

from symign.numerics.evaluate import enclose, evaluate
from symign.numerics.integration.concavity import is_concave
from symign.numerics.integration.cubature import cubature
from symign.numerics.integration.shadows import hidden_places
from symign.numerics.survey.systems import Problem, solutions
from symign.runtime.errors import NoValueError, PrecisionError

x, y = sp.symbols("x y", real=True)
k = sp.Symbol("k", integer=True)
PLANE = [(x, -oo, oo), (y, -oo, oo)]


def read(text):
    names = {"x": x, "y": y, "k": k, "where": lambda holds: sp.Piecewise((1, holds), (0, True))}
    return sp.sympify(text, names)


@pytest.mark.parametrize(
    "text",
    [
        "Integral(exp(-x) + exp(-10**60), (x, 0, oo))",
        "Integral(x**(log(log(x))/100 - 2), (x, 3, oo))",
        "Integral(x**(log(x)/10**9 - 2), (x, 1, oo))",
        "Integral(exp(-x) + Max(0, log(x) - 10**7)/x, (x, 1, oo))",
        "Sum(2**-k*(k + 1)**(k/10**6), (k, 0, oo))",
        "Sum(gamma(1 + k/10**5)/2**k, (k, 0, oo))",
    ],
)
def test_divergence_that_sets_in_late(text):
    assert evaluate(read(text), 15) == oo


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Integral(exp(-x) + where(x > exp(10**6))*exp(10**6)/x**2, (x, 0, oo))", "2"),
        ("Integral(x**-2 + where(log(x) > 1000*sqrt(log(x)))/x/log(x)**2, (x, 2, oo))", "1/2 + 10**-6"),
        (
            "Integral(4 + atan2(10**-20 - (x - 1/3)**2, -1) - atan((x - 1/3)**2 - 10**-20), (x, 0, 1))",
            "4 - pi + 4*pi/10**10",
        ),
        (
            "Integral(4 + arg(I*(10**-20 - (x - 1/3)**2) - 1) - atan((x - 1/3)**2 - 10**-20), (x, 0, 1))",
            "4 - pi + 4*pi/10**10",
        ),
        ("Integral(cos(x)**(-9/10), (x, 0, pi/2))", "beta(1/20, 1/2)/2"),
        ("Sum((-1)**k*binomial(1/2, k)/(k + 1), (k, 0, oo))", "2/3"),
        ("Sum(binomial(-1/2, k)/(k + 1), (k, 0, oo))", "2*sqrt(2) - 2"),
        ("Sum((-1)**k/gamma(7/2 - k)/factorial(k + 1), (k, 0, oo))", "1/gamma(9/2)"),
        ("Sum(sin(355*k)/k, (k, 1, oo))", "(113*pi - 355)/2"),
    ],
)
def test_right_digits(text, truth):
    assert abs(evaluate(read(text), 15) / read(truth).evalf(30) - 1) < 1e-14


@pytest.mark.parametrize(
    "text",
    [
        # The values are 595.04... and 1/3 + 1/500, and the samples point to 1000 and 1/3.
        "Integral((2 - erf(30) - x)**(-999/1000), (x, 0, 1))",
        "Integral(x**-2 + where(log(log(x)) > 500)/x/log(x)/log(log(x))**2, (x, 3, oo))",
        "Sum((-1/2)**k*exp(k*log(k + 1)/1000), (k, 0, oo))",
        "Sum((-1/2)**k*factorial(k)**(1/100), (k, 0, oo))",
        "Integral(1 + exp(-10**9*(sin(9000*x)**2 + sin(9000*y)**2)), (x, 0, 1), (y, 0, 1))",
    ],
)
def test_refusals(text):
    with pytest.raises((PrecisionError, NoValueError)):
        evaluate(read(text), 8)


def test_a_hidden_alternating_sign_gives_no_wrong_ball():
    assert enclose(read("Sum((-1)**k*binomial(1/2, k), (k, 0, oo))"), 10).contains(0)


def test_poles_on_the_boundary_do_not_cancel_in_a_product_rule():
    square = ((x, sp.S.Zero, sp.S.One), (y, sp.S.Zero, sp.S.One))
    assert cubature((y**2 - x**2) / (x**2 + y**2) ** 2, square) is None


def test_the_search_finds_every_solution_or_says_that_it_did_not_finish():
    problem = Problem([(x - 40) * (x - 41) * (x + 10**9), y - x], PLANE)
    found = sorted(solutions(problem, 1000, arb(0)))
    assert [round(float(root)) for root in found] == [-(10**9), 40, 41]
    assert solutions(problem, 5, arb(0)) is None
    assert solutions(Problem([sp.sin(x), y - x], PLANE), 300, arb(0)) is None


def test_a_degenerate_solution_is_not_dropped_for_its_small_box():
    curve = read("sinh(x - 3/10)**4 + sinh(y - 7/10)**4 - 10**-20")
    square = [(u, sp.S.Zero, sp.S.One) for u in (x, y)]
    found = solutions(Problem([curve, curve.diff(y)], square, sp.S.One), 5000, arb(1e-9))
    assert sorted(round(float(root), 7) for root in found) == [0.29999, 0.30001]


def test_an_open_ridge_is_no_obstacle():
    ridge = sp.Integral(read("exp(-(log(x) - y)**2)*exp(-Abs(y))/x"), (x, 0, oo))
    assert hidden_places(ridge, (y, -oo, oo), arb(1e-15)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x**2 - x*y - y**2 - 3*log(1 + exp(x - 2*y)) - exp(y) - (x - y)**4", True),
        ("-x**2 - 3*x*y - y**2", False),
        ("-x**2 - y**2 + log(1 + exp(9*x))", False),
        ("-y**2 - log(1 + x**2)", False),
        ("-y**2 - (x**2 - 1)**2", False),
    ],
)
def test_concavity(text, expected):
    assert is_concave(read(text), [x, y]) is expected
