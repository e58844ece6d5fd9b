import pickle
from random import Random

import pytest
import sympy as sp
from sympy import Abs, Integral, Max, Piecewise, Rational, Sum, exp, log, oo, sqrt

import symign as si
from symign import Approx, Equal, Less, LessEqual, Proportional, verify

x, y, sigma = (si.Parameter(name) for name in ("x", "y", "sigma"))
a, b = si.Parameter("a", 0, oo), si.Parameter("b", 0, oo)
u = si.Parameter("u", 0, 1)
closed = si.Parameter("c", 0, 1, closed=True)
above = si.Parameter("above", a, oo)
n, k = si.Parameter("n", 0, oo, integer=True), sp.Symbol("k", integer=True)
z = sp.Symbol("z", real=True)
data = sp.IndexedBase("d")
f = sp.Function("f")
X, M, D = si.Space("X"), si.Space("M"), si.Space("D", discrete=True)
p, q, pi, ell = X.density("p"), X.density("q"), M.density("pi"), M.function("ell")
theory, table = X.density("r", given=M), D.density("w", mass=1)
mean = Sum(data[k], (k, 1, n)) / n

PROVED = [
    (
        Equal(
            si.Limit((1 - si.Mean((1 + si.KL(theory, q)) ** -u, pi) / si.Mass(pi)) / u, u, 0),
            si.Mean(log(1 + si.KL(theory, q)), pi) / si.Mass(pi),
        ),
        (),
    ),
    (Equal(1 / u + 1 / (1 - u), 1 / (u * (1 - u))), ()),
    (Equal((x**2 - 1) / (x - 1), x + 1), ()),
    (Equal(log(sigma**2), 2 * log(sigma)), sigma > 0),
    (Equal(Abs(above - a), above - a), ()),
    (Equal(Max(x, y), (x + y + Abs(x - y)) / 2), ()),
    (Equal(a**2 - b**2, a - b), Equal(a + b, 1)),
    (Equal(x**3, 8), Equal(x, 2)),
    (Less(0, exp(x) + x**2), ()),
    (Equal(si.Deviation(u, p, q), si.Deviation(1 - u, q, p)), ()),
    (Equal(si.Mean(ell + 1, pi), si.Mean(ell, pi) + 1), Equal(si.Mass(pi), 1)),
    (Equal(si.Limit(si.Deviation(u, p, q), u, 1), si.KL(p, q)), ()),
    (Proportional(exp(-ell) * pi / si.Mean(exp(-ell), pi), exp(-ell) * pi), ()),
    (Proportional(exp(-((z - x) ** 2)), exp(2 * x * z - z**2)), ()),
    (Equal(sp.Matrix([[a, 0], [1, 1]]) ** -1, sp.Matrix([[1 / a, 0], [-1 / a, 1]])), ()),
]
HOLDING = [
    (Equal(Sum(k, (k, 1, x)), x * (x + 1) / 2), ()),
    (Equal(b / a, 1), Equal(log(b), log(a))),
    (LessEqual(0, f(1) + f(x)), f(z) > 0),
    (Equal(sp.atan(a) + sp.atan(1 / a), sp.pi / 2), ()),
    (Equal(sp.atan(a) + sp.atan(1 / a) - sp.pi / 2, 0), ()),
    (Equal(exp(sp.I * x), sp.cos(x) + sp.I * sp.sin(x)), ()),
    (Equal(Integral(exp(-a * z), (z, 0, oo)), 1 / a), ()),
    (Equal(Integral(1 / z, (z, 1, oo)), oo), ()),
    (Equal(Sum(k, (k, 1, n)), n * (n + 1) / 2), ()),
    (Equal(Sum((data[k] - mean) ** 2, (k, 1, n)), Sum(data[k] ** 2, (k, 1, n)) - n * mean**2), ()),
    (LessEqual(Sum(log(data[k]), (k, 1, n)) / n, log(mean)), data[k] > 0),
    (Equal(sp.Derivative(f(z) ** 2, z), 2 * f(z) * f(z).diff(z)), ()),
    (Equal(sp.cos(sp.pi * x) ** 2, 1), sp.Contains(x, sp.S.Integers)),
    (Equal(Abs(x), 2), Equal(x**2, 4)),
    (LessEqual(log(a), a - 1), ()),
    (Less(log(1 + a), a), ()),
    (Less(exp(-a * b), 1), ()),
    (LessEqual(0, si.Entropy(table)), ()),
    (LessEqual(si.Mean(ell, pi) ** 2, si.Mean(ell**2, pi) * si.Mass(pi)), ()),
    (Equal(sp.pi, 3.14), ()),
    (Approx(sp.pi, "3.1415..."), ()),
    (Approx(Rational(1, 8), "13%"), ()),
    (Equal(0.5 * x * 2, x), ()),
]
REFUTED = [
    (Equal(sp.Limit(a**n, n, oo), 0), (), "holds if a < 1"),
    (Equal(b * Abs(x - y), b * (x - y)), (), "holds if x - y > 0"),
    (Equal(si.Limit(si.Deviation(u, p, q), u, 1), oo), (), ""),
    (Equal(si.Limit(si.Deviation(u, p, q), u, 1), si.KL(q, p)), (), ""),
    (Equal(Integral(z**-a, (z, 1, oo)), 1 / (a - 1)), (), "holds if a > 1"),
    (Equal(1 / (x + Abs(x)), 1 / (2 * x)), (), "holds if x > 0"),
    (Equal(sqrt(x**2), x), (), "holds if x > 0"),
    (Equal(log(sigma**2), 2 * log(sigma)), (), "holds if sigma > 0"),
    (Equal(log(x * y), log(x) + log(y)), (), "holds if x > 0 and y > 0"),
    (Equal(Integral(exp(-a * z), (z, 0, oo)), 2 / a), (), "off by a factor of 1/2"),
    (Equal((x + 1) ** 2, x**2 + 2 * x), (), "off by a constant: add 1"),
    (Equal((x - y) ** 2, x**2 + 2 * x * y + y**2), (), "the sign of the term 2*x*y"),
    (Equal(si.Mean(ell + 1, pi), si.Mean(ell, pi) + 1), (), "holds if c_pi = 1"),
    (Equal(Rational(4733, 10000), 0.48), (), "rounds to 0.47"),
    (Approx(sp.pi, "3.1416..."), (), "is 3.1415..."),
    (Equal(exp(-140), 0), (), ""),
    (Equal(x + Rational(1, 10**40), x), (), ""),
    (Equal(log(1 + exp(-200)), 0), (), ""),
    (Equal(Max(x, 12345), 12345), (), ""),
    (Equal(Piecewise((1, (x > 7) & (x < Rational(701, 100))), (0, True)), 0), (), ""),
    (Equal(sp.floor(closed), 0), (), ""),
    (Equal(x, 2), Equal(x**2, 4), ""),
    (Equal(x, 0), Equal(x * y, 0), ""),
    (Equal(Sum(data[k] ** 2, (k, 1, n)), n * mean**2), (), ""),
    (Equal(f(x + y), f(x) + f(y)), (), ""),
    (Less(log(a), a - 1), (), ""),
    (Less(0, (x**2 - 2) ** 2), (), ""),
    (Less(log(a), a / sp.E), (), ""),
    (LessEqual(Rational(10001, 10000) * sp.E * log(a), a), (), ""),
    (Less(0, si.KL(p, q)), (), ""),
    (LessEqual(0, si.Entropy(X.density("v", mass=1))), (), ""),
    (Equal(si.KL(p, q), si.KL(q, p)), (), ""),
    (Equal(si.Mass(theory * pi), si.Mass(theory) * si.Mass(pi)), (), ""),
    (Equal(si.Limit(Abs(x) / x, x, 0), 1), (), ""),
    (Proportional(exp(-ell) * pi, exp(ell) * pi), (), ""),
    (Proportional(exp(-(z**2)), exp(-2 * z**2)), (), ""),
    (Proportional(0, z, over=z), (), ""),
    (Equal(sp.Matrix([[a, 1]]), sp.Matrix([[a, 2]])), (), ""),
]
UNDECIDED = [
    (Less(1, f(1)), f(z) > 1),
    (Equal(x, x), [x > 1, x < 0]),
    (Equal(a, a), a < 0),
    (Equal(si.Mass(pi), 1), [Equal(si.Mass(pi), 1), Equal(si.Mass(pi), 2)]),
    (Equal(n, n), [n > 1, n < 2]),
    (Proportional(exp(z) * u**z, u**z), ()),
    (Equal(sp.Pow(9, sp.Pow(9, 9**9 // 1000, evaluate=False), evaluate=False), 1), ()),
]


@pytest.mark.parametrize(("claim", "assume"), PROVED, ids=str)
def test_proved(claim, assume):
    assert verify(claim, assume=assume).status == "proved"


@pytest.mark.parametrize(("claim", "assume"), HOLDING, ids=str)
def test_holds(claim, assume):
    assert verify(claim, assume=assume)


@pytest.mark.parametrize(("claim", "assume", "diagnosis"), REFUTED, ids=str)
def test_refuted(claim, assume, diagnosis):
    verdict = verify(claim, assume=assume)
    assert verdict.status == "refuted"
    assert not verdict
    assert verdict.counterexample is not None
    assert verdict.diagnosis.startswith(diagnosis)


@pytest.mark.parametrize(("claim", "assume"), UNDECIDED, ids=str)
def test_undecided(claim, assume):
    assert verify(claim, assume=assume).status == "undecided"


def test_counterexample_is_simple_and_inside_the_domain():
    found = verify(Equal(a * b, a + b), assume=[a > 10, b < a]).counterexample
    assert found.point == {a: 11, b: 1}
    assert (found.lhs, found.rhs) == (11, 12)


def test_abstract_counterexample_has_the_declared_mass_and_the_shown_values():
    density = X.density("v", mass=1)
    found = verify(Equal(X.integral(density**2), 1)).counterexample
    cells = list(zip(found.point[X], found.point[density], strict=True))
    assert sum(size * value for size, value in cells) == 1
    assert sum(size * value**2 for size, value in cells) == found.lhs != 1


def test_conditions_are_listed():
    claim = Equal(si.Limit(si.Deviation(u, p, q), u, 1), X.integral(q + p * log(p / q)) - 1)
    verdict = verify(claim, assume=Equal(si.Mass(p), 1))
    assert verdict.conditions == (
        "Mass(p) = 1",
        "the integrals are finite",
        "the limit passes under the integrals",
    )


def test_verdict_is_repeatable_and_can_be_pickled():
    claim = Equal(si.KL(p, q), si.KL(q, p))
    assert pickle.loads(pickle.dumps(verify(claim))) == verify(claim)


def test_a_notebook_gets_mathematics_and_the_details_as_text():
    heading, _, *details = verify(Equal(x, 2 * x))._repr_markdown_().splitlines()
    assert heading == r"$\displaystyle x = 2 x \qquad \text{(refuted)}$"
    assert details[1] == "    counterexample: at x = 1, the left side is 1 and the right side is 2"


def test_a_time_out_is_undecided():
    claim = Equal(Integral(sp.sin(a * z) ** 2 / (1 + z**6 + b * z), (z, 0, 100)), 1)
    assert verify(claim, timeout=1e-4).status == "undecided"


@pytest.mark.parametrize(
    "call",
    [
        lambda: verify(True),
        lambda: verify(sp.Eq(x, y)),
        lambda: verify(Equal(x, x), assume=[x]),
        lambda: verify(Equal(x, x), digits=0),
        lambda: verify(Equal(x, x), timeout=-1),
    ],
)
def test_bad_calls_are_refused(call):
    with pytest.raises(si.SymignError):
        call()


@pytest.mark.parametrize("seed", range(8))
def test_an_expansion_holds_and_a_slip_in_it_is_refuted(seed):
    random = Random(seed)
    parts = [x, a, exp(y), log(a), sqrt(b), 1 / (1 + u)]
    product = sp.Mul(*(random.randint(1, 3) + part for part in random.sample(parts, 3)))
    expanded = sp.expand(product)
    slip = random.choice(expanded.args) / 10 ** random.choice((0, 20, 50))
    assert verify(Equal(product, expanded))
    assert verify(Equal(product, expanded + slip)).status == "refuted"
