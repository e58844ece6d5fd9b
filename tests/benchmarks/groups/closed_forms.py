"""Divergences and entropies with symbolic parameters. The truth is quadrature at one point."""

import sympy as sp
from formulas import at_point, by_quadrature
from harness import FIRST, HELD_OUT, LATER, Task
from peers import integrators
from sympy import exp, factorial, gamma, log, oo, pi, sqrt

import symign as si

REAL, POSITIVE, UNIT, COUNTS = (-oo, oo), (0, oo), (0, 1), "counts"
POINT = {"a1": "3/5", "b1": "7/4", "a2": "4/5", "b2": "5/4", "d": "1/3"}
ALL = ("KL", "deviation", "entropy")


def bell(x, m, s):
    return exp(-((x - m) ** 2) / (2 * s**2)) / (s * sqrt(2 * pi))


# The density, its support, the ranges of the parameters, and the quantities that have a closed form.
FAMILIES = {
    FIRST: {
        "exponential": (lambda x, a: a * exp(-a * x), POSITIVE, [POSITIVE], ALL),
        "normal": (bell, REAL, [REAL, POSITIVE], ALL),
        "gamma": (
            lambda x, a, b: b**a * x ** (a - 1) * exp(-b * x) / gamma(a),
            POSITIVE,
            [POSITIVE] * 2,
            ALL,
        ),
        "beta": (
            lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
            UNIT,
            [POSITIVE] * 2,
            ALL,
        ),
        "Rayleigh": (lambda x, s: x / s**2 * exp(-(x**2) / (2 * s**2)), POSITIVE, [POSITIVE], ALL),
        "Pareto": (lambda x, a: a * x ** (-a - 1), (1, oo), [POSITIVE], ALL),
        "power": (lambda x, a: a * x ** (a - 1), UNIT, [POSITIVE], ALL),
        "Laplace": (lambda x, m, b: exp(-abs(x - m) / b) / (2 * b), REAL, [REAL, POSITIVE], ALL),
        "log-normal": (lambda x, m, s: bell(log(x), m, s) / x, POSITIVE, [REAL, POSITIVE], ALL),
        "inverse gamma": (
            lambda x, a, b: b**a * x ** (-a - 1) * exp(-b / x) / gamma(a),
            POSITIVE,
            [POSITIVE] * 2,
            ALL,
        ),
        "Poisson": (lambda k, a: a**k * exp(-a) / factorial(k), COUNTS, [POSITIVE], ["KL", "deviation"]),
        "geometric": (lambda k, a: a * (1 - a) ** k, COUNTS, [UNIT], ALL),
    },
    LATER: {
        "Maxwell": (lambda x, s: 2 * x**2 / s**2 * bell(x, 0, s), POSITIVE, [POSITIVE], ALL),
        "Lévy": (lambda x, a: sqrt(a / (2 * pi * x**3)) * exp(-a / (2 * x)), POSITIVE, [POSITIVE], ALL),
        "cut exponential": (lambda x, a: a * exp(-a * x) / (1 - exp(-a)), UNIT, [POSITIVE], ALL),
        "Lomax": (lambda x, a: a * (1 + x) ** (-a - 1), POSITIVE, [POSITIVE], ["KL", "deviation"]),
        "second success": (lambda k, a: (k + 1) * a**2 * (1 - a) ** k, COUNTS, [UNIT], ["KL", "deviation"]),
    },
    HELD_OUT: {
        "Weibull": (lambda x, a: 3 * a * x**2 * exp(-a * x**3), POSITIVE, [POSITIVE], ALL),
        "Gumbel": (lambda x, m: exp(m - x - exp(m - x)), REAL, [REAL], ALL),
        "rising power": (
            lambda x, a: a * (a + 1) * x * (1 - x) ** (a - 1),
            UNIT,
            [POSITIVE],
            ["KL", "deviation"],
        ),
        "shifted Poisson": (
            lambda k, a: a ** (k + 1) / (factorial(k + 1) * (exp(a) - 1)),
            COUNTS,
            [POSITIVE],
            ["KL", "deviation"],
        ),
    },
}


def task(group, name, quantity, density, support, ranges):
    discrete = support == COUNTS
    ends = POSITIVE if discrete else support
    d = si.Parameter("d", 0, 1)
    own, first, second = (
        [si.Parameter(letter + suffix, *span) for letter, span in zip("ab", ranges, strict=False)]
        for suffix in ("", "1", "2")
    )

    def ours(clock):
        x = sp.Symbol("x", integer=True) if discrete else sp.Symbol("x", real=True)
        formula = density(x, *own)

        def work():
            model = si.Model(formula, (x, *ends), own, discrete=discrete)
            if quantity == "entropy":
                return si.Entropy(model(*first)).doit()
            members = model(*first), model(*second)
            return (si.KL(*members) if quantity == "KL" else si.Deviation(d, *members)).doit()

        return at_point(clock(work), POINT)

    # A peer is spared the masses, gets its logarithms and powers split, and need not tidy its answer.
    x = sp.Symbol("x", integer=True, nonnegative=True) if discrete else si.Parameter("x", *ends)
    p, q, total = density(x, *first), density(x, *second), sp.Sum if discrete else sp.Integral
    # On the line the truth stops where the tails are negligible, since mpmath would choke on exp(exp(x)).
    span = (x, -100, 100) if ends == REAL else (x, *ends)
    if quantity == "deviation":
        term = sp.powsimp(sp.expand_power_base(p**d * q ** (1 - d), force=True))
        posed = (1 - total(term, (x, *ends))) / (d * (1 - d))
        defined = (1 - total(p**d * q ** (1 - d), span)) / (d * (1 - d))
    else:
        logarithm = log(p) - log(q) if quantity == "KL" else -log(p)
        posed = total(p * sp.expand_log(logarithm, force=True), (x, *ends))
        defined = total(p * logarithm, span)
    peers = integrators(posed, POINT)
    kinks = -10, POINT["a1"], POINT["a2"], 10
    return Task(
        "closed form", f"{name} {quantity}", group, lambda: by_quadrature(defined, POINT, kinks), ours, peers
    )


def tasks():
    for group, families in FAMILIES.items():
        for name, (*family, quantities) in families.items():
            for quantity in quantities:
                yield task(group, name, quantity, *family)
