"""Where differentiating under the integral sign fails, the answer is right or is not given."""

import pytest
from sympy import Abs, Derivative, Integral, Rational, Subs, Sum, acot, atan, cos, log, oo, pi, sqrt, symbols

import symign as si
from symign.numerics.integration import holomorphic
from symign.numerics.integration.holomorphic import quick_runner
from symign.runtime.errors import UnsupportedError

x, t = symbols("x t", real=True)


def slope(function, at, order=1):
    return si.evaluate(Subs(Derivative(function, (t, order)), t, at))


@pytest.mark.parametrize(
    ("function", "at", "order"),
    [
        (Integral(atan(1 / (x - t)), (x, 0, 2)), Rational(1, 2), 1),
        (Integral(log(1 - 2 * t * cos(x) + t**2), (x, 0, pi)), 1, 1),
        (Integral(log(Abs(x - t)) * cos(x**2), (x, 0, 1)), Rational(1, 3), 1),
        (Integral(sqrt(1 - cos(x + t)), (x, -1, 1)), 0, 2),
        (Integral(1 / (x + t), (x, 1, oo)), 1, 1),
        (Sum(1 / (x + t), (x, 1, oo)), 1, 1),
        (acot(t), 0, 1),
    ],
    ids=str,
)
def test_a_formal_derivative_that_misleads_is_refused(function, at, order):
    with pytest.raises(UnsupportedError):
        slope(function, at, order)


def test_a_branch_that_stays_clear_does_no_harm():
    assert abs(slope(Integral(log(x + t), (x, 0, 1)), 1) - log(2)) < 1e-14
    assert abs(slope(Integral(atan(x * t), (x, 0, 1)), 1) - log(2) / 2) < 1e-14


def test_abels_integral_is_not_refuted():
    a = si.Parameter("a", 0, oo)
    claim = si.Equal(Derivative(Integral(1 / sqrt(a - x), (x, 0, a)), a), 1 / sqrt(a))
    assert si.verify(claim).status != "refuted"


def test_an_exception_inside_flints_quadrature_comes_out_as_itself(monkeypatch):
    calls = iter(range(20))

    def failing_runner(steps):
        run = quick_runner(steps)

        def counted(registers):
            if next(calls, None) is None:
                raise KeyboardInterrupt
            run(registers)

        return counted

    monkeypatch.setattr(holomorphic, "quick_runner", failing_runner)
    with pytest.raises(KeyboardInterrupt):
        si.evaluate(Integral(cos(x**3 + 7), (x, 0, 1)), 60)
