"""Limits with symbolic parameters. The truth is the formula very near the point, at 200 digits."""

import mpmath
import sympy as sp
from formulas import function, plain, put
from harness import FIRST, HELD_OUT, LATER, Task
from peers import GIAC, MAXIMA, by_python, by_sympy
from sympy import besseli, cos, exp, gamma, log, oo, sin, sqrt, zeta

import symign as si

d, u, v = (si.Parameter(name, 0, 1) for name in "duv")
a, b, r, s, x = (si.Parameter(name, 0, oo) for name in "abrsx")
POINT = {"a": "3/5", "b": "7/4", "r": "4/5", "s": "5/4", "u": "2/7", "v": "3/4"}


def mix(first, second):
    return d * first + (1 - d) * second


def exponential_family(normaliser, *pairs):
    """∫ p^d q^(1 − d), from the normaliser as a function of the natural parameters."""
    first, second = zip(*pairs, strict=True)
    return normaliser(*map(mix, first, second)) / (normaliser(*first) ** d * normaliser(*second) ** (1 - d))


shape, rate = mix(a, b), mix(r, s)
# The overlaps ∫ p^d q^(1 − d) of two members of a family.
OVERLAPS = {
    FIRST: {
        "exponential": r**d * s ** (1 - d) / rate,
        "normal": sqrt(r**d * s ** (1 - d) / rate) * exp(-d * (1 - d) * r * s * (a - b) ** 2 / (2 * rate)),
        "gamma": (r**a / gamma(a)) ** d * (s**b / gamma(b)) ** (1 - d) * gamma(shape) / rate**shape,
        "Poisson": exp(a**d * b ** (1 - d) - shape),
        "von Mises": exponential_family(lambda k: besseli(0, k), (a, b)),
    },
    LATER: {
        "Bernoulli": u**d * v ** (1 - d) + (1 - u) ** d * (1 - v) ** (1 - d),
        "binomial": (u**d * v ** (1 - d) + (1 - u) ** d * (1 - v) ** (1 - d)) ** 12,
        "geometric": u**d * v ** (1 - d) / (1 - (1 - u) ** d * (1 - v) ** (1 - d)),
        "beta": exponential_family(lambda m, n: gamma(m) * gamma(n) / gamma(m + n), (a, b), (r, s)),
        "chi": exponential_family(lambda n: 2 ** (n / 2) * gamma(n / 2), (a, b)),
        "Rayleigh": exponential_family(lambda k: 1 / k, (1 / r**2, 1 / s**2)),
        "cut exponential": exponential_family(lambda k: (1 - exp(-k)) / k, (a, b)),
        "inverse Gaussian": exponential_family(lambda m, n: exp(-sqrt(m * n)) / sqrt(n), (a, b), (r, s)),
        "Laplace": ((1 - d) * exp(-d * a) - d * exp(-(1 - d) * a)) / (1 - 2 * d),
        "zeta": exponential_family(lambda k: zeta(k + 1), (a, b)),
    },
    HELD_OUT: {
        "Weibull": exponential_family(lambda k: 1 / k, (a**3, b**3)),
        "positive Poisson": (exp(a**d * b ** (1 - d)) - 1) / ((exp(a) - 1) ** d * (exp(b) - 1) ** (1 - d)),
        "logarithmic": log(1 - u**d * v ** (1 - d)) / -((-log(1 - u)) ** d * (-log(1 - v)) ** (1 - d)),
        "Fisher's sphere": exponential_family(lambda k: sp.sinh(k) / k, (a, b)),
        "Nakagami": exponential_family(lambda m, w: gamma(m) / w**m, (a, b), (a / r, b / s)),
    },
}
# Other limits: the formula, its variable and the point.
OTHERS = {
    FIRST: {"Rényi": (log(a ** (1 - d) * r**d + b ** (1 - d) * s**d) / d - log(a + b) / d, d, 0)},
    LATER: {
        "power mean": ((u * a**x + (1 - u) * b**x) ** (1 / x), x, 0),
        "Student's constant": (gamma((x + 1) / 2) / (sqrt(x) * gamma(x / 2)), x, oo),
        "fourth order": ((cos(sin(a * x)) - cos(a * x)) / x**4, x, 0),
    },
    HELD_OUT: {
        "compound interest": (x * (exp(a) - (1 + a / x) ** x), x, oo),
        "gamma near its pole": (gamma(a * x) - 1 / (a * x), x, 0),
    },
}


def task(kind, group, name, formula, variable, end):
    side = "-" if end == 1 else "+"

    @mpmath.workdps(200)
    def truth():
        step = mpmath.mpf(10) ** -25
        near = {0: step, 1: 1 - step, oo: 1 / step}[end]
        return [function(put(plain(formula), POINT), plain(variable))(near)]

    def program(peer, template):
        call = template.format(f=peer.spell(formula), x=variable, at=peer.spell(sp.sympify(end)))
        return peer.solver(call, formula.free_symbols, POINT)

    words = {"+": (", plus", ", 1"), "-": (", minus", ", -1")}[side] if end != oo else ("", "")
    peers = {
        "SymPy": by_sympy(lambda posed: sp.limit(posed, plain(variable), end, side), formula, POINT),
        "Maxima": [
            program(MAXIMA, verb + "({f}, {x}, {at}" + words[0] + ")") for verb in ("limit", "tlimit")
        ],
        "giac": program(GIAC, "limit({f}, {x}, {at}" + words[1] + ")"),
    }
    ours = by_python(lambda posed: si.limit(posed, variable, end), formula, POINT)
    return Task(kind, name, group, truth, ours, peers)


def tasks():
    for group, overlaps in OVERLAPS.items():
        for name, overlap in overlaps.items():
            deviation = (1 - overlap) / (d * (1 - d))
            for end in (0, 1):
                label = LATER if (group, end) == (FIRST, 1) else group
                yield task("limit of a deviation", label, f"{name} at {end}", deviation, d, end)
    for group, limits in OTHERS.items():
        for name, limit in limits.items():
            yield task("other limit", group, name, *limit)
