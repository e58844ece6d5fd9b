"""False claims that hold at all the usual points and digits, and true ones that look like them."""

import pytest
import sympy as sp
from sympy import Integral, Mod, Rational, Sum, atan, cos, exp, floor, gamma, log, oo, pi, sqrt

import symign as si
from symign import Approx, Equal, Less, LessEqual, verify

x, y, t = sp.symbols("x y t", real=True)
a, u = si.Parameter("a", 0, oo), si.Parameter("u", 0, 1)
n, k = si.Parameter("n", 0, oo, integer=True), sp.Symbol("k", integer=True)
data = sp.IndexedBase("d", real=True)
X = si.Space("X")
p, q = X.density("p"), X.density("q")
table = si.Space("D", discrete=True).density("w", mass=1)
unknown = Integral(1 / (1 + t**t), (t, 0, 1))
complement = Integral(t**t / (1 + t**t), (t, 0, 1))

FALSE = [
    Equal(gamma(a + 1) + exp(-1000), a * gamma(a)),
    Equal(atan(a) + atan(1 / a) + exp(-3000), pi / 2),
    Equal(sp.erf(a + 30), 1),
    Equal(Integral(exp(-(t**2)), (t, -oo, oo)), sqrt(pi) + Rational(1, 10**40)),
    Equal(unknown + Rational(1, 10**50), 1 - complement),
    LessEqual(sp.cosh(x), exp(x**2 / 2) - exp(-1000)),
    LessEqual(a, 10**200),
    LessEqual(Rational(1, 10**20), a),
    LessEqual(log(a), 36 * a ** Rational(1, 100)),
    LessEqual(log(a), 3660 * a ** Rational(1, 9973)),
    LessEqual(log(log(a + 3)), 10),
    LessEqual(exp(a), exp(10**30)),
    Approx(exp(10**30), "1.5"),
    Equal(sp.acos(cos(a / 10**10)), a / 10**10),
    Equal(sp.ceiling(a + Rational(1, 7)), floor(a + Rational(1, 7)) + 1),
    Less(0, Mod(n, 9973)),
    Less(cos(a), 1),
    Equal(abs(x / 10**20 + 1) ** (2 * a), exp(2 * a * log(x / 10**20 + 1))),
    Less(0, (x - 7 * y) ** 2 + (y - Rational(13, 7)) ** 2),
    LessEqual(Sum(data[k], (k, 1, n)) ** 2, 10 * Sum(data[k] ** 2, (k, 1, n))),
    LessEqual(si.Mass(sqrt(table)), 3),
]
TRUE = [
    Equal(atan(a) + atan(1 / a) + exp(-1000), pi / 2 + exp(-1000)),
    Equal(unknown, 1 - complement),
    LessEqual(sp.cosh(x), exp(x**2 / 2)),
    LessEqual(log(a), 37 * a ** Rational(1, 100)),
    Less(1 / (a + 1), log(1 + 1 / a)),
    Less(x - 1, floor(x)),
    LessEqual(1, si.Mass(sqrt(table))),
]


@pytest.mark.parametrize("claim", FALSE, ids=range(len(FALSE)))
def test_a_near_miss_is_refuted(claim):
    assert verify(claim).status == "refuted"


@pytest.mark.parametrize("claim", TRUE, ids=range(len(TRUE)))
def test_its_true_neighbour_holds(claim):
    assert verify(claim)


def test_a_term_too_small_to_see_is_not_confirmed():
    assert not verify(Equal(atan(a) + atan(1 / a) + exp(-(10**7)), pi / 2))


def test_a_limit_uses_the_assumptions():
    claim = Equal(si.Limit(x**n, n, oo), 0)
    assert verify(claim, assume=[x > 0, x < 1])
    assert verify(claim, assume=[x >= 0, x <= 1]).counterexample.point == {x: 1}


def test_a_counterexample_is_exact_and_small():
    assert verify(Equal(sqrt(x**2), x)).counterexample.lhs is sp.S.One
    assert len(verify(Equal(si.Mass(p * q), si.Mass(p) * si.Mass(q))).counterexample.point[X]) == 1


def test_a_limit_said_to_be_infinite_is_shown_where_the_densities_differ():
    point = verify(Equal(si.Limit(si.Deviation(u, p, q), u, 0), oo)).counterexample.point
    assert point[p] != point[q]
