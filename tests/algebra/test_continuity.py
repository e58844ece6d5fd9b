import pytest
from sympy import Abs, Max, Piecewise, S, besselk, exp, factorial, floor, log, oo, sqrt

from symign.algebra.continuity import is_continuous, is_regular
from symign.algebra.kinks import switches_of
from symign.core.parameters import Parameter

x, y, h = Parameter("x", 0, oo), Parameter("y", -1, 1), Parameter("h", 0, 1)


@pytest.mark.parametrize("e", [log(x) / x, sqrt(Abs(y)), exp(Max(x, y)), 1 / (y - 1)])
def test_continuous_on_the_open_ranges(e):
    assert is_continuous(e, x, y) and is_regular(e, x) and is_regular(e, y)


@pytest.mark.parametrize(
    "e", [1 / y, log(Abs(y)), floor(y), Piecewise((1, y > 0), (0, True)), factorial(2 * y), besselk(0, y)]
)
def test_poles_and_jumps(e):
    assert not is_continuous(e, y) and not is_regular(e, y)


def test_analytic_in_a_parameter_only_off_its_kinks_and_branch_points():
    assert is_regular(log(1 + h * x) * Abs(x - 1), x, {h: S.Zero})
    assert not any(is_regular(e, x, {h: S.Zero}) for e in (sqrt(h * x), Abs(x - h), log(h * x)))


def test_switches_leave_out_an_infinite_side():
    assert switches_of(Abs(x - y)) == switches_of(x < y) == switches_of(Max(x, y)) == [x - y]
    assert (
        switches_of(exp(x)) == switches_of(S.true) == switches_of((x < y).func(x, oo, evaluate=False)) == []
    )
