import pytest
from sympy import Heaviside, Ne, Piecewise, Rational, Symbol, acot, exp, oo

import symign as si

x, m, t = Symbol("x", real=True), si.Parameter("m"), si.Parameter("t")


def test_a_special_case_of_the_density_does_not_give_the_metric_there():
    density = Piecewise((m * exp(m * x) / (exp(m) - 1), Ne(m, 0)), (1, True))
    (entry,) = si.Geometry(si.Model(density, (x, 0, 1), [m])).metric
    assert entry.subs(m, 0) != 0 and si.limit(entry, m, 0) == Rational(1, 12)


def test_a_model_that_leaps_has_no_distance():
    with pytest.raises(si.SymignError, match="jumps"):
        si.Geometry(si.Model(exp(-((x - m - Heaviside(m)) ** 2)), (x, -oo, oo), [m])).distance(-1, 1)


def test_a_curve_may_turn_but_not_leap():
    plane = si.Geometry(si.families.normal)
    assert plane.length([Piecewise((0, t < 0), (5 * t, True)), 1], (t, -1, 1)) == 5
    with pytest.raises(si.SymignError, match="continuous"):
        plane.length([Piecewise((0, t < 0), (5, True)), 1], (t, -1, 1))


def test_an_angle_that_may_jump_is_refused():
    with pytest.raises(si.SymignError, match="jumps"):
        si.Geometry(si.Model(exp(-((x - acot(m)) ** 2)), (x, -oo, oo), [m])).length(over=(m, -1, 1))
