"""Posteriors, estimates, ground states and comparisons. The truth is mpmath's, at many more digits."""

import random
from functools import partial

import mpmath
import sympy as sp
from formulas import at_point, function
from harness import FIRST, HELD_OUT, LATER, Task
from peers import PARI, by_mpmath, by_pari
from sympy import exp, factorial, gamma, log, oo, pi, sqrt

import symign as si

DIGITS = 15
x, k = sp.Symbol("x", real=True), sp.Symbol("k", integer=True)
t, u = si.Parameter("t"), si.Parameter("u", 0, 1)
r, s = si.Parameter("r", 0, oo), si.Parameter("s", 0, oo)
LINE, HALF_LINE = (x, -oo, oo), (x, 0, oo)
# The arguments of `Model`.
EXPONENTIAL = r * exp(-r * x), HALF_LINE, [r]
CAUCHY = 1 / (pi * (1 + (x - t) ** 2)), LINE, [t]
LOGISTIC = exp(t - x) / (1 + exp(t - x)) ** 2, LINE, [t]
POISSON = r**k * exp(-r) / factorial(k), (k, 0, oo), [r]
GAMMA = s**r * x ** (r - 1) * exp(-s * x) / gamma(r), HALF_LINE, [r, s]

# The model, the prior, the size of the data and, for the peers, the likelihood of the data `v` with sum `w`.
POSTERIORS = {
    FIRST: {
        "exponential, half-Cauchy prior": (
            EXPONENTIAL,
            1 / (1 + r**2),
            20,
            lambda v, w: r ** len(v) * exp(-r * w),
        ),
        "Cauchy, flat prior": (CAUCHY, 1, 20, lambda v, _: 1 / sp.prod(1 + (one - t) ** 2 for one in v)),
        "logistic, flat prior": (
            LOGISTIC,
            1,
            20,
            lambda v, _: 1 / sp.prod(sp.cosh((one - t) / 2) ** 2 for one in v),
        ),
    },
    LATER: {
        "Poisson, log-normal prior": (
            POISSON,
            exp(-(log(r) ** 2) / 2) / r,
            30,
            lambda v, w: r**w * exp(-r * len(v)),
        ),
    },
    HELD_OUT: {
        "exponential, log-logistic prior": (
            EXPONENTIAL,
            r / (1 + r**2) ** 2,
            50,
            lambda v, w: r ** len(v) * exp(-r * w),
        ),
        "Cauchy, normal prior": (
            CAUCHY,
            exp(-(t**2) / 8),
            12,
            lambda v, _: 1 / sp.prod(1 + (one - t) ** 2 for one in v),
        ),
    },
}
# The same with many data, for a likelihood r^a exp(−b r), with (a, b) from their number and sum.
LARGE = {
    FIRST: {
        "Poisson, gamma prior": (POISSON, r * exp(-r), [10**4, 10**6], lambda n, w: (w, n)),
        "exponential, half-Cauchy prior": (EXPONENTIAL, 1 / (1 + r**2), [10**4, 10**6], lambda n, w: (n, w)),
    },
    HELD_OUT: {"Poisson, Lomax prior": (POISSON, 1 / (1 + r) ** 3, [10**5], lambda n, w: (w, n))},
}
# The model, the size of the data, and where Newton's method starts.
ESTIMATES = {
    LATER: {
        "gamma": (GAMMA, 50, [1, 1]),
        "logistic": (LOGISTIC, 1000, [1]),
        "Cauchy": (CAUCHY, 20, [0.7]),
        "Weibull": ((r * s * x ** (r - 1) * exp(-s * x**r), HALF_LINE, [r, s]), 40, [1, 1]),
    },
    HELD_OUT: {
        "log-logistic": ((r * s * x ** (r - 1) / (1 + s * x**r) ** 2, HALF_LINE, [r, s]), 60, [1.5, 1.5]),
        "hyperbolic secant": ((1 / (pi * sp.cosh(x - t)), LINE, [t]), 100, [1]),
    },
}
# The numbers of theories and of outcomes, then β, δ and ν.
GROUND_STATES = {
    LATER: [(3, 3, "1/2", "1/2", "1/2"), (20, 10, "1", "1/3", "1/4")],
    HELD_OUT: [(8, 5, "3/2", "2/3", "1/3")],
}
# The probabilities of two models in u, and the data.
COMPARISONS = {
    LATER: {"two coins": ([[u, 1 - u], [u, u * (1 - u), (1 - u) ** 2]], [0, 1, 1, 0, 0])},
    HELD_OUT: {
        "two dice": ([[u**2, 2 * u * (1 - u), (1 - u) ** 2], [u / 2, u / 2, 1 - u]], [0, 2, 1, 1, 2, 0, 1])
    },
}


def drawn(model, size):
    draws = random.Random(size)
    if model[1][0] == k:
        return [int(draws.expovariate(0.3)) for _ in range(size)]
    return [round(draws.expovariate(1), 3 if size < 10**4 else 12) for _ in range(size)]


def built(model):
    return si.Model(*model, discrete=model[1][0] == k)


def moments(model, prior, size, with_variance, clock):
    data, (theta,) = drawn(model, size), model[2]

    def work():
        posterior = si.direct_posterior(built(model), data, prior, timeout=None)
        wanted = [posterior.mean, *[posterior.variance] * with_variance]
        return [si.evaluate(moment(theta), DIGITS) for moment in wanted]

    return at_point(clock(work), {})


def posterior(group, name, model, prior, size, likelihood):
    (theta,), data = model[2], [sp.Rational(str(one)) for one in drawn(model, size)]
    kernel, low = likelihood(data, sum(data)) * prior, 0 if theta == r else mpmath.ninf

    def by_quad(cuts, clock):
        weight = function(kernel.xreplace({theta: x}), x)

        def work():
            # `quad` has an absolute tolerance, so the kernel is scaled.
            scale = weight(mpmath.mpf(1 + 2 * (model is POISSON)))
            mass, first, second = (
                mpmath.quad(lambda at, n=n: at**n * weight(at) / scale, [low, *cuts, mpmath.inf])
                for n in range(3)
            )
            return [first / mass, second / mass - (first / mass) ** 2]

        return clock(work)

    def intnum(ends):
        three = f"intnum({theta} = {ends}, {PARI.spell(kernel)} * [1, {theta}, {theta}^2])"
        return by_pari(f"v = {three}; [v[2] / v[1], v[3] / v[1] - (v[2] / v[1])^2]", DIGITS)

    ends = ["0, [oo, 1]", "0, oo"] if theta == r else ["[-oo, 1], [oo, 1]", "-oo, oo"]
    peers = {
        "mpmath": [by_mpmath(partial(by_quad, cuts), DIGITS) for cuts in ([], [1])],
        "PARI": list(map(intnum, ends)),
    }
    truth = mpmath.workdps(30)(lambda: by_quad([0.5, 1, 2, 4], lambda work: work()))
    ours = partial(moments, model, prior, size, True)
    return Task("posterior mean and variance", f"{name}, {size} data", group, truth, ours, peers, DIGITS)


def large_posterior(group, name, model, prior, size, exponents):
    @mpmath.workdps(40)
    def truth():
        a, b = exponents(size, mpmath.fsum(mpmath.mpf(str(one)) for one in drawn(model, size)))
        mode, weight = a / mpmath.mpf(b), function(prior.xreplace({r: x}), x)
        cuts = [mode * (1 + step / mpmath.sqrt(a)) for step in range(-20, 21, 4)]
        mass, first = (
            mpmath.quad(
                lambda at, n=n: at**n * weight(at) * (at / mode) ** a * mpmath.exp(b * (mode - at)), cuts
            )
            for n in range(2)
        )
        return [first / mass]

    ours = partial(moments, model, prior, size, False)
    return Task("posterior mean, many data", f"{name}, {size:,} data", group, truth, ours, digits=DIGITS)


def estimate(group, name, model, size, start):
    data, (density, (variable, *_), parameters) = drawn(model, size), model

    def ours(clock):
        best = clock(lambda: si.estimate(built(model), data, digits=DIGITS))
        return at_point([best[one] for one in parameters], {})

    def by_newton(clock):
        """It finds a stationary point, where symign also shows that the optimum is global."""
        logarithm = sp.expand_log(log(density), force=True)
        scores = [function(logarithm.diff(one), variable, *parameters) for one in parameters]

        def work():
            points = [mpmath.mpf(str(one)) for one in data]
            sums = [
                lambda *at, score=score: mpmath.fsum(score(one, *at) for one in points) / size
                for score in scores
            ]
            return list(mpmath.findroot(sums, start)) if len(start) > 1 else [mpmath.findroot(*sums, *start)]

        return clock(work)

    truth = mpmath.workdps(30)(lambda: by_newton(lambda work: work()))
    return Task(
        "estimate",
        f"{name}, {size} data",
        group,
        truth,
        ours,
        {"mpmath": by_mpmath(by_newton, DIGITS)},
        DIGITS,
    )


def ground_state(group, count, outcomes, *settings):
    draws = random.Random(count)
    weights = [[draws.randint(1, 9) for _ in range(outcomes)] for _ in range(count)]
    theories = [[sp.Rational(one, sum(row)) for one in row] for row in weights]
    exact = dict(zip(("beta", "delta", "nu"), map(sp.Rational, settings), strict=True))

    def iterate():
        """The two conditions in turn, with no test of the second order."""
        (beta, delta, nu), eta = at_point(list(exact.values()), {}, 50), [mpmath.mpf(1) / count] * count
        powers = [[(mpmath.mpf(one) / sum(row)) ** delta for one in row] for row in weights]
        for _ in range(1000):
            mass, last = mpmath.fsum(eta), eta
            truth = [(mpmath.fdot(column, eta) / mass) ** (1 / delta) for column in zip(*powers, strict=True)]
            dual, masses = [one ** (1 - delta) for one in truth], delta + (1 - delta) * mpmath.fsum(truth)
            deviations = [(masses - mpmath.fdot(row, dual)) / (delta * (1 - delta)) for row in powers]
            eta = [(1 + beta * nu * one) ** (-1 / nu) / count for one in deviations]
            if mpmath.norm([new - old for new, old in zip(eta, last, strict=True)]) < 10 * mpmath.eps:
                break
        return truth + eta

    def ours(clock):
        state = clock(lambda: si.ground_state(theories, digits=DIGITS, **exact))
        return at_point(state.t + state.eta, {})

    peers, name = (
        {"mpmath": by_mpmath(lambda clock: clock(iterate), DIGITS)},
        f"{count} theories of {outcomes} outcomes",
    )
    return Task("ground state", name, group, mpmath.workdps(40)(iterate), ours, peers, DIGITS)


def comparison(group, name, tables, data):
    def ours(clock):
        def work():
            compared = si.compare_models([si.Model.finite(table, [u]) for table in tables], data)
            return [si.evaluate(share, DIGITS) for share in compared.posteriors]

        return at_point(clock(work), {})

    def by_quad(clock):
        elements = (sqrt(sp.factor(sum(p.diff(u) ** 2 / p for p in table))) for table in tables)
        weights = [
            function(element * sp.prod(table[one] for one in data), u)
            for element, table in zip(elements, tables, strict=True)
        ]
        masses = clock(lambda: [mpmath.quad(weight, [0, 1]) for weight in weights])
        return [mass / sum(masses) for mass in masses]

    truth = mpmath.workdps(60)(lambda: by_quad(lambda work: work()))
    return Task(
        "comparison of models", name, group, truth, ours, {"mpmath": by_mpmath(by_quad, DIGITS)}, DIGITS
    )


def tasks():
    for make, sets in ((posterior, POSTERIORS), (estimate, ESTIMATES), (comparison, COMPARISONS)):
        for group, rows in sets.items():
            yield from (make(group, name, *row) for name, row in rows.items())
    for group, rows in LARGE.items():
        for name, (model, prior, sizes, exponents) in rows.items():
            yield from (large_posterior(group, name, model, prior, size, exponents) for size in sizes)
    for group, rows in GROUND_STATES.items():
        yield from (ground_state(group, *row) for row in rows)
