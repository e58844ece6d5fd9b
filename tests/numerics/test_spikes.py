import pytest
from sympy import Abs, Derivative, DiracDelta, Integral, Rational, Subs, Symbol, exp, sqrt, symbols

from symign.numerics.evaluate import evaluate
from symign.runtime.errors import UnsupportedError

(x, a), plain, third = symbols("x a", real=True), Symbol("x"), Rational(1, 3)


def slope(integrand, order, variable=x):
    return Subs(Derivative(Integral(integrand, (variable, 0, 1)), a, order), a, third)


@pytest.mark.parametrize(
    "expression",
    [
        Integral(DiracDelta(x - third) + 1, (x, 0, 1)),
        Integral(Derivative(Abs(x - third), x, 2), (x, 0, 1)),
        slope(Abs(x - a), 2),
        slope(sqrt((plain - a) ** 2), 2, plain),
        slope(Abs(x - a) / (x - a) + a, 1),
    ],
)
def test_the_mass_of_a_spike_is_not_dropped(expression):
    with pytest.raises(UnsupportedError):
        evaluate(expression, 10)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (slope(Abs(x - a), 1), 2 * third - 1),
        (slope(exp(-Abs(x - a)), 1), exp(-third) - exp(third - 1)),
        (slope(a**2 * Abs(x - third), 2), Rational(5, 9)),
    ],
)
def test_a_kink_alone_is_no_spike(expression, value):
    assert abs(evaluate(expression, 15) - value) < 1e-13
