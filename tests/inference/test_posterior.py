"""Direct posteriors against conjugate theory and against mpmath."""

import pickle

import mpmath
import pytest
from sympy import DiracDelta, Eq, Rational, S, Sum, Symbol, exp, factorial, gamma, log, oo, pi, sqrt

import symign as si
from symign import families
from symign.inference.data import Data
from symign.inference.laws import conjugate
from symign.runtime.errors import InputError, NoValueError

mp = mpmath.mp.clone()
mp.dps = 28
HALF, THIRD = Rational(1, 2), Rational(1, 3)
x = Symbol("x", real=True)
theta, end, v = si.Parameter("theta"), si.Parameter("end", 0, oo), si.Parameter("v", 0, oo)
poisson, exponential, coin = families.poisson, families.exponential, families.bernoulli
(rate,), (p,) = poisson.parameters, coin.parameters
COUNTS = [3, 1, 4, 1, 5, 2, 3, 2]


def gaussian(mean, variance, parameters):
    return si.Model(
        exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance), (x, -oo, oo), parameters
    )


location, uniform = gaussian(theta, S.One, [theta]), si.Model(1 / end, (x, 0, end), [end])


def agrees(value, expected, digits=20):
    number = value if value.is_Float else si.evaluate(value, digits + 1, timeout=120)
    return abs(mp.mpf(number._mpf_) / expected - 1) < mp.mpf(10) ** -digits


def weight(deviation, beta, nu):
    return (1 + beta * nu * deviation) ** (-1 / mp.mpf(nu)) if nu else mp.exp(-beta * deviation)


@pytest.mark.parametrize(
    ("model", "data", "prior", "name", "mean", "variance"),
    [
        (poisson, COUNTS, families.gamma(2, 1), "Gamma(23, 9)", S(23) / 9, S(23) / 81),
        (coin, {1: 7, 0: 3}, None, "Beta(15/2, 7/2)", S(15) / 22, S(35) / 1936),
        (location, [1, 2, 6], families.normal(0, 1), "Normal(9/4, 1/2)", S(9) / 4, S(1) / 4),
        (
            gaussian(0, v, [v]),
            [1, 3],
            families.inverse_gamma(3, 2),
            "InverseGamma(4, 7)",
            S(7) / 3,
            S(49) / 18,
        ),
        (uniform, [1, 3], families.pareto(2, 1), "Pareto(4, 3)", 4, 2),
        (exponential, [0.5, 1.5], None, "Gamma(2, 2)", 1, HALF),
    ],
)
def test_conjugate_pairs(model, data, prior, name, mean, variance):
    post, (one,) = si.direct_posterior(model, data, prior), model.parameters
    assert (post.name, post.mean(one), post.variance(one)) == (name, mean, variance)
    assert repr(post) == f"Posterior({one} ~ {name})"
    assert r"\sim" in post._repr_latex_()


def test_the_normalizer_is_not_the_marginal_likelihood():
    post = si.direct_posterior(coin, [1, 1, 0], 1)
    assert (post.marginal_likelihood(), post.normalizer) == (S(1) / 12, S(27) / 4 / 12)
    post = si.direct_posterior(exponential, [1, 2], exp(-rate))
    assert post.up_to_constant
    assert post.normalizer == post.marginal_likelihood() == S(2) / 4**3


def test_a_density_is_zero_where_the_data_rule_it_out():
    post = si.direct_posterior(uniform, [1, 3], families.pareto(2, 1))
    assert (post.density.subs(end, 2), post.density.subs(end, 3)) == (0, S(4) / 3)
    assert post.probability((end < 4) | (end > 6)) == 1 - (S(3) / 4) ** 4 + HALF**4
    assert post.predictor(1).at(6) == 4 * S(3) ** 4 / 5 / 6**5


def test_symbolic_data():
    n, a, b = si.Parameter("n", 0, oo, integer=True), si.Parameter("a", 0, oo), si.Parameter("b", 0, oo)
    post = si.direct_posterior(poisson, Data("x", n), families.gamma(a, b))
    (total,) = post.mean(rate).atoms(Sum)
    assert post.name.startswith("Gamma(")
    assert post.mean(rate) == (a + total) / (b + n)


def test_equations_15_and_16():
    n, alpha = si.Parameter("n", 0, oo, integer=True), si.Parameter("alpha", 0, 1)
    sigma, nu = si.Parameter("sigma", 0, oo), si.Parameter("nu", 0, 1)
    model = gaussian(theta, sigma**2, [theta])
    post = si.direct_posterior(model, [1, 2, 6], 1, beta=alpha * n, nu=nu, truth="plug-in")
    expected = (1 + alpha * n * nu * (theta - 3) ** 2 / (2 * sigma**2)) ** (-1 / nu)
    assert si.verify(si.Equal(post.unnormalized, expected))
    assert post.name.startswith("StudentT(")
    assert post.mean(theta) == 3
    variance = post.variance(theta)
    assert si.simplify(variance.args[0].expr - 2 * sigma**2 / (alpha * (2 - 3 * nu) * n)) == 0
    assert variance.subs(nu, Rational(3, 4)) is S.NaN
    sample = si.direct_posterior(location, Data("x", n), 1, nu=HALF, truth="plug-in")
    (total,) = sample.mean(theta).atoms(Sum)
    assert (sample.mean(theta), sample.variance(theta)) == (total / n, 4 / n)


def test_a_million_observations():
    post = si.direct_posterior(poisson, {3: 500_000, 4: 500_000}, 1)
    assert post.mean(rate) == Rational(3_500_001, 10**6)
    # The median of a gamma density of shape k is k - 1/3, up to terms of order 1/k.
    assert abs(si.evaluate(post.probability(rate < (3_500_001 - THIRD) / 10**6)) - 0.5) < 1e-9


@pytest.mark.parametrize(("delta", "nu"), [(0, 1), (1, 0), (1, 1), (THIRD, HALF), (HALF, 0)])
def test_a_coin_against_mpmath(delta, nu):
    d, t = mp.mpf(S(delta).p) / S(delta).q, [mp.mpf(1) / 4, mp.mpf(3) / 4]

    def kernel(s):
        pairs = list(zip([1 - s, s], t, strict=True))
        if delta in (0, 1):
            deviation = sum(a * mp.log(a / b) for a, b in (pair[:: 1 if delta else -1] for pair in pairs))
        else:
            deviation = (1 - sum(a**d * b ** (1 - d) for a, b in pairs)) / (d * (1 - d))
        return weight(deviation, 4, float(nu)) * s * (1 - s)

    post = si.direct_posterior(coin, [1, 0, 1, 1], p * (1 - p), delta=delta, nu=nu)
    mass, first, second = (mp.quad(lambda s, k=k: s**k * kernel(s), [0, 0.5, 1]) for k in range(3))
    assert agrees(post.normalizer, mass)
    assert agrees(post.mean(p), first / mass)
    assert agrees(post.variance(p), second / mass - (first / mass) ** 2)
    assert agrees(post.probability(p < HALF), mp.quad(kernel, [0, 0.5]) / mass)


@pytest.mark.parametrize(("delta", "nu"), [(0, 1), (1, 0), (HALF, HALF)])
def test_a_continuous_model_against_mpmath(delta, nu):
    def kernel(r):
        deviation = {0: r / 2 - 1 - mp.log(r / 2), 1: 2 / r - 1 + mp.log(r / 2)}
        return weight(deviation.get(delta, 4 - 8 * mp.sqrt(2 * r) / (r + 2)), 2, float(nu)) * mp.exp(-r)

    post = si.direct_posterior(exponential, [0.25, 0.75], exp(-rate), delta=delta, nu=nu, truth="plug-in")
    mass = mp.quad(kernel, [0, 1, 2, 8, mp.inf])
    assert agrees(post.mean(rate), mp.quad(lambda r: r * kernel(r), [0, 1, 2, 8, mp.inf]) / mass)
    low, _ = post.interval(rate, 0.9, digits=22)
    assert abs(mp.quad(kernel, [0, mp.mpf(low._mpf_)]) / mass * 20 - 1) < 1e-20
    mode = post.mode(digits=22)[rate]
    assert abs(mp.diff(kernel, mp.mpf(si.evaluate(mode, 22)._mpf_))) < 1e-20


def test_a_deviation_with_no_closed_form():
    model = si.Model(theta * exp(theta * x) / (exp(theta) - 1), (x, 0, 1), [theta]).reparametrize(
        {theta: 1 + p}, [p]
    )
    post = si.direct_posterior(model, None, 1, beta=3, delta=HALF, nu=HALF, truth=2 / (1 + x**2) ** 2)
    nodes = [((a + 1) / 2, w / 2) for a, w in mpmath.calculus.quadrature.GaussLegendre(mp).calc_nodes(4, 100)]

    def kernel(s):
        overlap = sum(
            w * mp.sqrt(2 * (1 + s) * mp.exp((1 + s) * y) / mp.expm1(1 + s)) / (1 + y**2) for y, w in nodes
        )
        return weight(2 + 2 * (mp.pi / 4 + 0.5) - 4 * overlap, 3, 0.5)

    values = [(s, w * kernel(s)) for s, w in nodes]
    assert agrees(post.mean(p), sum(s * w for s, w in values) / sum(w for _, w in values))


def test_intervals_with_heavy_tails_and_narrow_peaks():
    cauchy = si.direct_posterior(location, None, 1, beta=2, nu=1, truth=location(0))
    assert cauchy.name == "Cauchy(0, 1)"
    assert agrees(cauchy.interval(theta, 0.95, digits=22)[1], mp.tan(mp.pi * 19 / 40))
    narrow = si.direct_posterior(location, {1000: 10**6}, 1)
    assert agrees(narrow.interval(theta, 0.5, digits=22)[0], 1000 - mp.sqrt(2) * mp.erfinv(0.5) / 1000)


def test_two_parameters():
    mu, sigma = families.normal.parameters
    post = si.direct_posterior(families.normal, [1, 2, 3, 4, 5, 9], 1 / sigma)
    assert agrees(post.mean(mu), 4)
    assert agrees(post.mean(sigma**2), mp.mpf(40) / 3)
    assert agrees(post.variance(mu), mp.mpf(20) / 9)


def test_three_parameters():
    model = families.categorical(4)
    first, second, third = model.parameters
    post = si.direct_posterior(model, {0: 1, 1: 1, 2: 2, 3: 3}, 1)
    assert (post.name, post.mean(third), post.variance(first)) == (
        "Dirichlet(2, 2, 3, 4)",
        S(3) / 11,
        S(3) / 242,
    )
    assert post.probability(first < second) == HALF
    low = mp.mpf(post.interval(third, 0.5, digits=22)[0]._mpf_)
    assert abs(mp.betainc(3, 8, 0, low, regularized=True) - 0.25) < 1e-20


def test_predictors():
    post = si.direct_posterior(poisson, COUNTS, families.gamma(2, 1))
    assert post.predictor(1).at(2) == gamma(25) / gamma(23) / factorial(2) * S(9) ** 23 / 10**25
    table = si.direct_posterior(coin, [1], 1)
    assert (table.predictor(1).at(1), table.predictor(HALF).at(1)) == (2 * THIRD, S(16) / 25)
    assert log(table.predictor().at(1)) == -HALF


@pytest.mark.parametrize(
    "build",
    [
        lambda: si.direct_posterior(poisson, [0, 0], 1 / rate),
        lambda: si.direct_posterior(coin, [1, 1], 1 / (p * (1 - p))),
        lambda: si.direct_posterior(uniform, [1], 1),
        lambda: si.direct_posterior(poisson, COUNTS, delta=HALF),
        lambda: si.direct_posterior(exponential, [1], 1, nu=1, truth="plug-in"),
        lambda: si.direct_posterior(families.normal, [1]),
        lambda: si.direct_posterior(location, [0], 1 / theta**2),
    ],
)
def test_an_improper_posterior_is_refused(build):
    with pytest.raises(NoValueError, match="improper"):
        build()


def test_a_moment_that_does_not_exist_is_refused():
    cauchy = si.direct_posterior(location, None, 1, beta=2, nu=1, truth=location(0))
    student = si.direct_posterior(location, None, 1, beta=2, nu=2 * THIRD, truth=location(0))
    bounded = si.direct_posterior(location, [1], families.cauchy(0, 1), delta=HALF, truth="plug-in")
    pareto = si.direct_posterior(uniform, [2], 1 / end)
    for ask, one in (
        (cauchy.mean, theta),
        (student.variance, theta),
        (bounded.mean, theta),
        (pareto.mean, end),
    ):
        with pytest.raises(NoValueError, match="does not exist"):
            ask(one)


def test_an_improper_case_of_a_symbolic_posterior_gives_no_number():
    a = si.Parameter("a")
    mean = si.direct_posterior(poisson, [1], rate**a).mean(rate)
    assert (mean.subs(a, 1), mean.subs(a, -3)) == (3, S.NaN)
    inert = si.direct_posterior(poisson, [1], rate**a / (1 + exp(-(rate**2)))).probability(rate > 1)
    assert 0.5 < si.evaluate(inert.subs(a, 1)) < 1
    with pytest.raises(si.SymignError):
        si.evaluate(inert.subs(a, -3))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: si.direct_posterior(location, [1], 1, nu=HALF), "truth"),
        (lambda: si.direct_posterior(location, [1], 1, delta=HALF), "singular"),
        (lambda: si.direct_posterior(poisson, []), "empty"),
        (lambda: si.direct_posterior(poisson, [float("nan")]), "finite"),
        (lambda: si.direct_posterior(poisson, [-1]), "support"),
        (lambda: si.direct_posterior(poisson), "give data"),
        (lambda: si.direct_posterior(poisson, truth=poisson(1)), "beta"),
        (lambda: si.direct_posterior(poisson, [1], 1 - rate), "negative"),
        (lambda: si.direct_posterior(poisson, [1], Symbol("rate")), "range differs"),
        (lambda: si.direct_posterior(uniform, [3], families.uniform(1, 2)), "no mass"),
        (lambda: si.direct_posterior(poisson, [1], 1, beta=2).marginal_likelihood(), "Bayes"),
        (lambda: si.direct_posterior(poisson, [1], 1).interval(rate, 95), "level"),
        (lambda: si.direct_posterior(poisson, [1], 1).probability(Eq(rate, 1)), "inequalities"),
    ],
)
def test_bad_input(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_an_interval_where_one_range_depends_on_another():
    # The marginal density of the upper end is proportional to (high - 1)^-3 above 4.
    low, high = si.direct_posterior(families.uniform, [1, 2, 3, 4], 1).interval("high", 0.5, digits=22)
    assert agrees(low, 1 + 2 * mp.sqrt(3))
    assert agrees(high, 7)


def test_no_family_is_beyond_the_degree_at_which_matching_stops():
    scores = filter(
        None, (conjugate._own_scores(one) for size in (1, 2) for one in conjugate._templates(size))
    )
    assert max(conjugate._degree(one[0][1]) for one in scores) == conjugate._MOST_DEGREE


def test_a_single_parameter_need_not_be_named():
    post = si.direct_posterior(si.families.bernoulli, [1], 1)
    assert (post.mean(), post.variance()) == (Rational(2, 3), Rational(1, 18))
    assert [float(end) ** 2 for end in post.interval(0.5)] == pytest.approx([0.25, 0.75])


def test_an_observation_may_bear_the_name_of_the_variable():
    (k,) = si.families.poisson.variables
    predictive = si.direct_posterior(si.families.poisson, [k], si.families.gamma(1, 1)).predictor(1)
    assert si.simplify(predictive.at(0).subs(k, 3)) == Rational(2, 3) ** 4


def test_results_can_be_pickled():
    fitted = si.direct_posterior(si.families.gamma, [1, 2, 4], 1, truth="plug-in").unnormalized
    value = fitted.subs(dict.fromkeys(si.families.gamma.parameters, 1))
    state = si.ground_state(si.families.bernoulli, beta=2, delta=0.5, nu=0.5, digits=5)
    geometry = si.Geometry(si.families.normal)
    copies = pickle.loads(pickle.dumps([value, state, geometry]))
    assert si.evaluate(copies[0], 8) == si.evaluate(value, 8)
    assert (copies[1].eta(0.5), copies[2].scalar_curvature()) == (state.eta(0.5), -1)


def test_a_prior_with_a_point_mass_is_refused():
    (p,) = si.families.bernoulli.parameters
    with pytest.raises(si.SymignError, match="DiracDelta"):
        si.direct_posterior(si.families.bernoulli, [1, 1], DiracDelta(2 * p - 1) + Rational(1, 2))
