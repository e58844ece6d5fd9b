import pytest
from sympy import Abs, DiracDelta, Integral, Rational, Symbol, exp, oo

import symign as si

x, half = Symbol("x", real=True), Rational(1, 2)


@pytest.mark.parametrize(
    ("integrand", "low", "high", "value"),
    [
        (x * DiracDelta(x - half), 0, 1, half),
        (Abs(x).diff(x, 2), -1, 1, 2),
        (DiracDelta(2 * x - 1) + 1, -1, 2, 3 + half),
        (DiracDelta(x + 1) + exp(-x), 0, oo, 1),
    ],
)
def test_a_spike_is_sifted(integrand, low, high, value):
    assert si.simplify(Integral(integrand, (x, low, high))) == value
    assert abs(si.evaluate(Integral(integrand, (x, low, high))) - value) < 1e-14


@pytest.mark.parametrize("integrand", [DiracDelta(x), DiracDelta(x**2 - half), x * DiracDelta(x - half, 1)])
def test_other_spikes_stay_inert(integrand):
    assert si.simplify(Integral(integrand, (x, 0, 1))).has(DiracDelta)


def test_a_spike_is_no_density():
    with pytest.raises(si.SymignError, match="DiracDelta"):
        si.Model(DiracDelta(x) + exp(-(x**2)), (x, -oo, oo))
