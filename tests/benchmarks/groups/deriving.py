"""Simplifying, variation, minima and specialising. Abstract results are checked on three points."""

import re

import mpmath
import sympy as sp
from formulas import at_point, by_quadrature
from harness import HELD_OUT, LATER, Task, Unsolved
from peers import by_python, simplifiers
from sympy import cos, exp, gamma, log, oo, pi, sin, sqrt

import symign as si

a, b = (si.Parameter(name, 0, oo) for name in "ab")
u, x, theta = si.Parameter("u", 0, 1), sp.Symbol("x", real=True), si.Parameter("theta")
POINT = {"a": "3/5", "b": "7/4", "u": "2/7", "theta": "4/3"}
# A formula and its short form.
SIMPLE = {
    LATER: {
        "fractions": (1 / u + 1 / (1 - u) - (1 - 2 * u) ** 2 / (u * (1 - u)), sp.Integer(4)),
        "logarithms": (log(a**2 * b) - 2 * log(a / b) + log(exp(u) / b**3), u),
        "gamma functions": (gamma(a + 3) * gamma(b) / (gamma(a + 1) * gamma(b + 1) * (a + 2)), (a + 1) / b),
        "sines": (sin(a + b) * cos(b) - cos(a + b) * sin(b), sin(a)),
        "165 terms": (sp.expand((1 + a + b + u) ** 8) / sp.expand((1 + a + b + u) ** 7), 1 + a + b + u),
    },
    HELD_OUT: {
        "logistic": (1 / (1 + exp(-a)) + 1 / (1 + exp(a)) + (exp(2 * b) - 1) / (exp(b) + 1), exp(b)),
        "roots": ((a - b) / (sqrt(a) + sqrt(b)) + sqrt(a * b) / sqrt(a), sqrt(a)),
        "partial fractions": (sum(1 / ((a + n) * (a + n + 1)) for n in range(25)), 25 / (a * (a + 25))),
    },
}

M = si.Space("M")
eta, prior, loss = M.density("eta"), M.density("pi"), M.function("ell", positive=True)
CELLS = {eta: ["1/2", "1/3", "5/4"], prior: ["1/5", "3/10", "1/2"], loss: ["1/2", "2", "3/4"]}


def total(cell):
    """A functional of η on the three points, from its term in η, π, ℓ, a and u."""
    return lambda points: mpmath.fsum(cell(*point) for point in points)


def generalised_kl(e, p):
    return p - e + e * mpmath.log(e / p)


# The functional, the same written out on points, and whether η has mass 1.
FUNCTIONALS = {
    LATER: {
        "Gibbs": (
            a * si.Mean(loss, eta) + si.KL(eta, prior),
            total(lambda e, p, l, a, _: a * l * e + generalised_kl(e, p)),
            True,
        ),
        "a deviation": (
            a * si.Mean(loss, eta) + si.Deviation(u, eta, prior),
            total(
                lambda e, p, l, a, u: a * l * e + (u * e + (1 - u) * p - e**u * p ** (1 - u)) / (u * (1 - u))
            ),
            False,
        ),
    },
    HELD_OUT: {
        "reverse KL": (
            si.Mean(loss**2, eta) + a * si.KL(prior, eta),
            total(lambda e, p, l, a, _: l**2 * e + a * generalised_kl(p, e)),
            False,
        ),
    },
}

X = si.Space("X")
p, t = X.density("p", given=M), X.density("t")
# The range and the densities of p and t, in the optimum (1 + a I_u(p : t) / 2)^−2 π.
SPECIAL = {
    LATER: {
        "normal location": (
            (-oo, oo),
            exp(-((x - theta) ** 2) / 2) / sqrt(2 * pi),
            exp(-(x**2) / 2) / sqrt(2 * pi),
        ),
        "exponential, gamma truth": ((0, oo), exp(theta - x * exp(theta)), x * exp(-x)),
    },
    HELD_OUT: {
        "Rayleigh, Maxwell truth": (
            (0, oo),
            x * exp(theta - x**2 * exp(theta) / 2),
            sqrt(2 / pi) * x**2 * exp(-(x**2) / 2),
        )
    },
}


def simplification(group, name, formula, short):
    def if_short(text, values):
        """An answer counts if it has at most two names or numbers more than the short form."""
        if len(re.findall(r"\w+", text)) > len(re.findall(r"\w+", str(short))) + 2:
            raise Unsolved(f"not simplified: {text}")
        return values

    ours = by_python(si.simplify, formula, POINT, if_short)
    return Task(
        "simplify", name, group, lambda: at_point(short, POINT), ours, simplifiers(formula, POINT, if_short)
    )


def on_cells(expression):
    bindings = {
        field: list(map(sp.Rational, cells)) for field, cells in CELLS.items() if expression.has(field)
    }
    return at_point(si.specialize(expression, bindings), POINT)


def variations(group, name, functional, written_out, normalised):
    def gradient(*cells):
        given = [at_point(CELLS[field], {}, 50) for field in (prior, loss)]
        constants = at_point([a, u], POINT, 50)

        def value(*at):
            return written_out([(*point, *constants) for point in zip(at, *given, strict=True)])

        return [mpmath.diff(value, cells, [int(i == j) for j in range(3)]) for i in range(3)]

    @mpmath.workdps(30)
    def slopes():
        return gradient(*at_point(CELLS[eta], {}, 50))

    @mpmath.workdps(30)
    def stationary():
        def conditions(*cells):
            first, second, third = gradient(*cells)
            return [first - second, second - third, sum(cells) - 1 if normalised else third]

        return list(mpmath.findroot(conditions, [0.2, 0.15, 0.35]))

    def varied(clock):
        return on_cells(clock(lambda: si.variation(functional, eta)))

    def minimised(clock):
        constraints = [si.Equal(si.Mass(eta), 1)] * normalised
        return on_cells(clock(lambda: si.minimize(functional, eta, constraints)).solution)

    yield Task("variation", name, group, slopes, varied)
    yield Task("minimize", name, group, stationary, minimised)


def specialisation(group, name, ends, theory, truth):
    def work(optimum):
        members = si.Model(theory, (x, *ends), [theta])(theta), si.Model(b * truth, (x, *ends), [b])(1)
        return si.specialize(optimum, {p: members[0], t: members[1], prior: 1}, over={M: [theta]})

    ours = by_python(work, (1 + a * si.Deviation(u, p, t) / 2) ** -2 * prior, POINT)
    deviation = (1 - sp.Integral(theory**u * truth ** (1 - u), (x, *ends))) / (u * (1 - u))
    return Task("specialize", name, group, lambda: by_quadrature((1 + a * deviation / 2) ** -2, POINT), ours)


def tasks():
    for make, sets in ((simplification, SIMPLE), (specialisation, SPECIAL)):
        for group, rows in sets.items():
            yield from (make(group, name, *row) for name, row in rows.items())
    for group, rows in FUNCTIONALS.items():
        for name, row in rows.items():
            yield from variations(group, name, *row)
