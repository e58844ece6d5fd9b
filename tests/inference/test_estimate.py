import math
import random

import pytest
from mpmath import mp
from sympy import Rational, Sum, Symbol, cos, cosh, exp, gamma, lambdify, log, loggamma, oo, pi, sqrt, symbols

import symign as si
from symign.inference.data import Data
from symign.inference.estimate import estimate
from symign.inference.optima.convexity import is_convex_somehow
from symign.inference.optima.global_minimum import global_minimum
from symign.runtime.errors import InputError, NoValueError, PrecisionError, UnsupportedError

F = si.families
x, m, s = Symbol("x", real=True), si.Parameter("m"), si.Parameter("s", 0, oo)
LINE = (x, -oo, oo)
CAUCHY = si.Model(1 / (pi * (1 + (x - m) ** 2)), LINE, [m])
NORMAL = si.Model(exp(-((x - m) ** 2) / 2) / sqrt(2 * pi), LINE, [m])
MIXTURE = si.Model((exp(-(x**2) / 2) + exp(-((x - m) ** 2) / (2 * s**2)) / s) / sqrt(8 * pi), LINE, [m, s])
DATA = [1, 2, 4, 5, 13]
HALF = Rational(1, 2)
ref = mp.clone()
ref.dps = 40


def values(*arguments, **options):
    return list(estimate(*arguments, **options).values())


def assert_close(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert abs(ref.mpf(str(one.n(30))) - other) < abs(other) * 1e-20


def peak(function, grid):
    return ref.findroot(lambda t: ref.diff(function, t), max(grid, key=function))


@pytest.mark.parametrize(
    ("model", "data", "delta", "expected"),
    [
        (F.bernoulli, [1, 1, 0], HALF, [Rational(2, 3)]),
        (F.bernoulli, [1, 1, 1], 0, [1]),
        (F.bernoulli, [0, 0], HALF, [0]),
        (F.categorical(3), [0, 1, 1, 2], 0, [Rational(1, 4), HALF]),
        (F.normal, DATA, 0, [5, sqrt(18)]),
        (F.poisson, DATA, 0, [5]),
        (F.uniform, DATA, 0, [1, 13]),
        (F.laplace, DATA, 0, [4, 3]),
        (CAUCHY, [-HALF, HALF], 0, [0]),
    ],
)
def test_exact_estimates(model, data, delta, expected):
    assert values(model, data, delta) == expected


def test_symbolic_data():
    n, (a, b) = si.Parameter("n", 0, oo, integer=True), symbols("a b", real=True)
    (rate,) = values(F.exponential, Data("x", n))
    assert rate == n / rate.atoms(Sum).pop()
    assert values(F.normal, [a, b]) == [(a + b) / 2, abs(a - b) / 2]


def test_a_formula_keeps_the_condition_that_it_needs():
    a = Symbol("a", real=True)
    best = global_minimum((s - a) ** 2, [(s, 0, oo)])[s]
    assert best.subs(a, 2) == 2
    assert best.subs(a, -2) != -2


@pytest.mark.parametrize("seed", range(4))
def test_cauchy_location_is_the_highest_of_many_peaks(seed):
    data = random.Random(seed).sample(range(-40, 40), 7)
    expected = peak(lambda t: -sum(ref.log(1 + (t - one) ** 2) for one in data), ref.linspace(-40, 40, 801))
    assert_close(values(CAUCHY, data, digits=22), [expected])


def test_the_larger_cluster_wins():
    data = [0, 1, 3, 50, 51, 52, 54]
    expected = peak(lambda t: sum(ref.exp(-((t - one) ** 2) / 4) for one in data), ref.linspace(0, 54, 200))
    assert_close(values(NORMAL, data, HALF, digits=22), [expected])


def test_ties_in_counts_get_the_power_one_minus_delta():
    def overlap(t):
        counts = {1: 1, 2: 2, 3: 1, 40: 1}
        return sum(ref.sqrt(n * t**k * ref.exp(-t) / ref.factorial(k)) for k, n in counts.items())

    assert_close(
        values(F.poisson, [1, 2, 2, 3, 40], HALF, digits=22), [peak(overlap, ref.linspace(1, 50, 99))]
    )


def test_gamma_shape_and_rate():
    shape = ref.findroot(lambda a: ref.log(a / 5) - ref.digamma(a) + sum(map(ref.log, DATA)) / 5, 1.5)
    assert_close(values(F.gamma, DATA, digits=22), [shape, shape / 5])


def test_cauchy_location_and_scale():
    def scores(t, w):
        sizes = {one: (one - t) ** 2 + w**2 for one in DATA}
        return sum((one - t) / d for one, d in sizes.items()), sum(w**2 / d for d in sizes.values()) - 2.5

    assert_close(values(F.cauchy, DATA, digits=22), list(ref.findroot(scores, (3.5, 1.7))))


def test_a_kink_is_given_exactly():
    model = si.Model(exp(-abs(x - m)) / 2, LINE, [m])
    assert values(model, [0, 10, 11, 12, 30], HALF) == [11]


def test_a_narrow_well_far_from_any_start():
    function = m**2 / 10**4 - 3 * exp(-((m**2 - 1000) ** 2)) + m / 1000

    def slope(t):
        return t / 5000 + 12 * t * (t**2 - 1000) * ref.exp(-((t**2 - 1000) ** 2)) + ref.mpf(1) / 1000

    expected = ref.findroot(slope, (-31.63, -31.62), solver="anderson")
    assert abs(global_minimum(function, [(m, -oo, oo)])[m] - float(expected)) < 1e-12


def test_an_end_beats_an_inner_minimum():
    assert global_minimum(cos(m) - m / 2, [(m, 0, 9)]) == {m: 9}


def test_a_member_as_the_truth_is_its_own_projection():
    assert values(F.normal, DATA, HALF, "plug-in") == [5, sqrt(18)]


@pytest.mark.parametrize(
    ("model", "data", "delta", "message"),
    [
        (CAUCHY, [-5, 5], 0, "not unique"),
        (F.laplace, [1, 2, 4, 5], 0, "every mu from 2 to 4"),
        (F.normal, [1, 1], 0, "unbounded as sigma tends to 0"),
        (F.normal, DATA, HALF, "unbounded as sigma tends to 0.*location models"),
        (MIXTURE, DATA, 0, "unbounded as s tends to 0"),
    ],
)
def test_no_single_optimum(model, data, delta, message):
    with pytest.raises(NoValueError, match=message):
        estimate(model, data, delta)


def test_refusals():
    with pytest.raises(InputError, match="expected a model"):
        estimate(log(x), DATA)
    with pytest.raises(InputError, match="delta must lie"):
        estimate(NORMAL, DATA, 2)
    with pytest.raises(UnsupportedError, match="needs numbers"):
        estimate(CAUCHY, symbols("a b c"))


def test_projection_of_a_truth_whose_overlap_has_no_closed_form():
    truth = (exp(-(x**2) / 2) + 2 * exp(-((x - 3) ** 2) / 2)) / (3 * sqrt(2 * pi))

    def slope(t):
        def term(y):
            mixed = ref.exp(-(y**2) / 2) + 2 * ref.exp(-((y - 3) ** 2) / 2)
            return (y - t) * ref.exp(-((y - t) ** 2) / 4) * ref.sqrt(mixed)

        return ref.quad(term, [-20, -5, 0, 2, 5, 10, 25], method="gauss-legendre")

    assert_close(values(NORMAL, None, HALF, truth, digits=21), [ref.findroot(slope, 2.3)])


def test_a_spike_that_needs_a_heavy_tail():
    nu = si.Parameter("nu", 0, oo)
    kernel = (1 + ((x - m) / s) ** 2 / nu) ** (-(nu + 1) / 2)
    model = si.Model(kernel * gamma((nu + 1) / 2) / (gamma(nu / 2) * s * sqrt(pi * nu)), LINE, [m, s, nu])
    # With nu near 0, a spike on any one observation outweighs all the others.
    with pytest.raises(NoValueError, match="unbounded"):
        estimate(model, [-9, 0, 1, 2, 3, 14], timeout=None)


def test_three_parameters_at_once():
    a, b = si.Parameter("a", 0, 1), si.Parameter("b")
    function = cosh(m - 2 * s) + cosh(s - 3 * a) + cosh(3 * a - 1 + m - 2 * s) + b**2
    best = global_minimum(function, [(m, -oo, oo), (s, 0, oo), (a, 0, 1), (b, -oo, oo)], 22)
    assert_close([best[m], best[s], best[a]], [2, 1, ref.mpf(1) / 3])
    assert best[b] == 0


def test_a_best_point_that_is_not_shown_global_is_no_answer():
    with pytest.raises(UnsupportedError, match=r"best one found is nu = .*nu tends to oo"):
        estimate(F.student_t, [0.1, -0.2, 0.3])
    with pytest.raises(UnsupportedError, match="best one found is mu = "):
        estimate(F.normal, [0, 1, 3], HALF, "smoothed", digits=4)


@pytest.mark.parametrize("near", [-exp(-(log(s) ** 2)), s / (1 + s)])
@pytest.mark.parametrize("far", [300, 10**5, -(10**9)])
def test_a_deeper_well_however_far_is_not_passed_over(near, far):
    with pytest.raises(UnsupportedError, match="best one found"):
        global_minimum(near - 2 * exp(-((log(s) - far) ** 2)), [(s, 0, oo)])


def test_a_far_part_of_the_truth_is_not_passed_over():
    truth = (3 * exp(-((x + 1) ** 2) / 2) + 2 * exp(-((x - 10**4) ** 2) / 2)) / (5 * sqrt(2 * pi))
    with pytest.raises(PrecisionError):
        estimate(NORMAL, None, HALF, truth, digits=3)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (F.lomax, [0.1, 0.3, 0.4, 1.1, 2, 5, 30]),
        (F.kumaraswamy, [0.1, 0.3, 0.35, 0.6, 0.8]),
        (F.generalized_normal, [-3, 0.1, 0.3, -0.5, 1, 1.2, -0.7, 0.2]),
        (F.frechet, [0.5, 1.2, 2.9, 3.1, 7]),
    ],
)
def test_likelihoods_that_are_flat_or_steep_far_out(model, data):
    member = model(*model.parameters)
    total = sum(log(member.at(Rational(str(one)))) for one in data)
    scores = lambdify(model.parameters, [total.diff(one) for one in model.parameters], "mpmath")
    found = values(model, data, digits=12)
    assert max(map(abs, scores(*map(float, found)))) < 1e-9


def test_logistic_location_and_scale():
    def scores(t, w):
        zs = [(one - t) / w for one in DATA]
        return sum(ref.tanh(z / 2) for z in zs), sum(z * ref.tanh(z / 2) - 1 for z in zs)

    assert_close(values(F.logistic, DATA, digits=22), list(ref.findroot(scores, (4, 2))))


def test_a_logistic_likelihood_with_a_prior_that_breaks_its_convexity():
    function = m**2 + s + sum(log(s) + 2 * log(exp(one / s) + exp(m / s)) - (m + one) / s for one in DATA)

    def scores(t, w):
        zs = [(one - t) / w for one in DATA]
        return sum(ref.tanh(z / 2) for z in zs) - 2 * t * w, sum(z * ref.tanh(z / 2) - 1 for z in zs) - w

    best = global_minimum(function, [(m, -oo, oo), (s, 0, oo)], 22)
    assert_close(best.values(), list(ref.findroot(scores, (0.5, 2.5))))


def test_weibull_shape_and_scale():
    data = [ref.mpf(one) / 100 for one in (57, 123, 291, 310, 703)]

    def score(k):
        return (
            sum(y**k * ref.log(y) for y in data) / sum(y**k for y in data)
            - 1 / k
            - ref.log(ref.fprod(data)) / 5
        )

    k = ref.findroot(score, 1.3)
    found = values(F.weibull, [0.57, 1.23, 2.91, 3.1, 7.03], digits=22)
    assert_close(found, [k, (sum(y**k for y in data) / 5) ** (1 / k)])


def test_student_degrees_of_freedom():
    def total(nu):
        norm = ref.loggamma((nu + 1) / 2) - ref.loggamma(nu / 2) - ref.log(nu) / 2
        return sum(norm - (nu + 1) / 2 * ref.log(1 + one**2 / nu) for one in DATA)

    assert_close(values(F.student_t, DATA, digits=22), [peak(total, ref.linspace(0.1, 9, 90))])


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (log(s) + cosh((m - 1) / s) + cosh((m - 3) / s), True),
        (loggamma(s) - s * log(s) + m**2, True),
        (loggamma(s) - 2 * s * log(s) + m**2, False),
        (log(1 + (m - 1) ** 2) + s, False),
        (1 / m**2 + m**2 + s, False),
        (cosh(m) - cosh(2 * m) + s, False),
    ],
)
def test_convexity(function, expected):
    assert is_convex_somehow(function, [m, s]) is expected


def test_a_smoothed_truth_adds_its_width_to_the_variance():
    # Silverman's width is 0.9 (3/1.34) 5^(-1/5), or 1.5.
    assert values(F.normal, DATA, 0, "smoothed") == [5, sqrt(18 + Rational(3, 2) ** 2)]


@pytest.mark.parametrize("size", [30, 500])
def test_a_convex_likelihood_of_many_observations(size):
    generator = random.Random(size)
    data = [generator.gauss(40, 3) for _ in range(size)]
    centre, scale = map(float, values(F.logistic, data, timeout=None))
    zs = [(one - centre) / scale for one in data]
    assert abs(sum(math.tanh(z / 2) for z in zs)) < 1e-9
    assert abs(sum(z * math.tanh(z / 2) - 1 for z in zs)) < 1e-9
