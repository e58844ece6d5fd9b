"""Digits of integrals, series and plain expressions. The truth is a known closed form or identity."""

import mpmath
import sympy as sp
from formulas import at_point, function
from harness import FIRST, HELD_OUT, LATER, Rising, Task
from peers import PARI, by_mpmath, by_pari
from sympy import (
    Catalan,
    Rational,
    atan,
    besseli,
    besselk,
    cos,
    erf,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
    zeta,
)

import symign as si

x, y = sp.symbols("x y", real=True)
k = sp.Symbol("k", integer=True)
half, third, quarter = (Rational(1, n) for n in (2, 3, 4))
ENDS = {oo: mpmath.inf, -oo: mpmath.ninf, pi: mpmath.pi}


def beta(a, b):
    return gamma(a) * gamma(b) / gamma(a + b)


# The integrand over (0, 1), its integral, and the ends as PARI is told them, with their exponents.
SINGULAR = {
    FIRST: [
        (sqrt((2 - x) / (x * (1 - x))), 2 * sqrt(2) * sp.elliptic_e(half), "[0, -1/2], [1, -1/2]"),
        (1 / sqrt(1 - x**4), beta(quarter, half) / 4, "0, [1, -1/2]"),
        (x**-third * (1 - x) ** (-2 * third), beta(2 * third, third), "[0, -1/3], [1, -2/3]"),
        (x ** (-3 * quarter) / (1 + x), (pi + 2 * log(1 + sqrt(2))) / sqrt(2), "[0, -3/4], 1"),
        ((1 - x**3) ** -third, beta(third, 2 * third) / 3, "0, [1, -1/3]"),
        (log(x) / sqrt(1 - x), 4 * log(2) - 4, "0, 1"),
    ],
    HELD_OUT: [
        (x**-third / sqrt(1 - x**2), beta(third, half) / 2, "[0, -1/3], [1, -1/2]"),
        (exp(-x) / sqrt(x), sqrt(pi) * erf(1), "[0, -1/2], 1"),
    ],
}
# The integrand, its range, its integral, the digits, and PARI's ends, with the decay at infinity.
INTEGRALS = {
    LATER: [
        (atan(x) / x, (0, 1), Catalan, 30, "0, 1"),
        (log(1 + x) / (1 + x**2), (0, 1), pi * log(2) / 8, 100, "0, 1"),
        (x**3 / (exp(x) - 1), (0, oo), pi**4 / 15, 30, "0, [oo, 1]"),
        (exp(-x) * log(x) ** 2, (0, oo), sp.EulerGamma**2 + pi**2 / 6, 100, "0, [oo, 1]"),
        (1 / (1 + x**4), (-oo, oo), pi / sqrt(2), 30, "-oo, oo"),
        (exp(2 * cos(x)), (0, pi), pi * besseli(0, 2), 30, "0, Pi"),
        (exp(-x - 1 / x), (0, oo), 2 * besselk(1, 2), 50, "0, [oo, 1]"),
    ],
    HELD_OUT: [
        (x * sin(x) / (1 + cos(x) ** 2), (0, pi), pi**2 / 4, 30, "0, Pi"),
        (log(1 + exp(-x)), (0, oo), pi**2 / 12, 50, "0, [oo, 1]"),
        (log(1 + x**2) / (4 + x**2), (0, oo), pi * log(3) / 2, 30, "0, oo"),
        (x**2 * atan(x), (0, 1), (pi - 2 + 2 * log(2)) / 12, 200, "0, 1"),
    ],
}
# The term from k = 1, the sum, the digits, and PARI's functions for such a series.
SMOOTH, ALTERNATING, FAST = ["sumnum", "sumnummonien", "sumpos"], ["sumalt"], ["suminf"]
SERIES = {
    LATER: [
        (1 / (k**2 + 1), (pi / sp.tanh(pi) - 1) / 2, 30, SMOOTH),
        (1 / (k**3 * (k + 1)), zeta(3) - pi**2 / 6 + 1, 100, SMOOTH),
        ((-1) ** k * log(k) / k, sp.EulerGamma * log(2) - log(2) ** 2 / 2, 30, ALTERNATING),
        (1 / (2**k * k**2), pi**2 / 12 - log(2) ** 2 / 2, 300, FAST),
        (3**k / factorial(k) ** 2, besseli(0, 2 * sqrt(3)) - 1, 30, FAST),
    ],
    HELD_OUT: [
        (1 / (k * (2 * k + 1)), 2 - 2 * log(2), 50, SMOOTH),
        ((-1) ** k / (2 * k - 1) ** 3, -(pi**3) / 32, 100, ALTERNATING),
        (factorial(k) ** 2 / (k**2 * factorial(2 * k)), pi**2 / 18, 100, FAST),
    ],
}
# The expression, another form of it, and the digits.
PLAIN = {
    LATER: [
        (4 * atan(Rational(1, 5)) - atan(Rational(1, 239)), pi / 4, 30),
        (gamma(Rational(1, 7)) * gamma(Rational(6, 7)), pi / sin(pi / 7), 1000),
        (log(2 + sqrt(3)) * exp(third), sp.acosh(2) * sp.cbrt(sp.E), 5000),
    ],
    HELD_OUT: [
        (gamma(third) * gamma(5 * third / 2), 2**third * sqrt(pi) * gamma(2 * third), 50),
        (
            log(3) + exp(2 * third) * cos(1),
            2 * sp.atanh(half) + sp.cbrt(sp.E) ** 2 * (1 - 2 * sin(half) ** 2),
            2000,
        ),
    ],
}
# The integrand over the unit square, its integral, and the digits.
DOUBLE = {
    LATER: [
        (1 / (1 + x * y), pi**2 / 12, 20),
        (exp(-((x - y) ** 2)), sqrt(pi) * erf(1) + exp(-1) - 1, 20),
        (1 / sqrt(1 + x**2 + y**2), log(2 + sqrt(3)) - pi / 6, 20),
    ],
    HELD_OUT: [
        (log(1 + x + y), 9 * log(3) / 2 - 4 * log(2) - 3 * half, 20),
        (x * cos(x * y), 1 - cos(1), 30),
    ],
}


def compiled(method, formula, variables, digits):
    """mpmath's `method` gets the formula as a Python function."""

    def work(clock):
        callback = function(formula, *variables)
        return [clock(lambda: +method(callback))]

    return by_mpmath(work, digits)


def task(kind, group, formula, value, digits, peers):
    name = f"`{getattr(formula, 'function', formula)}`, {digits} digits".replace("**", "^")

    def ours(clock):
        return at_point(clock(lambda: si.evaluate(formula, digits)), {}, digits + 5)

    return Task(kind, name, group, lambda: at_point(value, {}, digits + 10), ours, peers, digits)


def integral(kind, group, integrand, ends, value, digits, told):
    def quad(method):
        return compiled(
            lambda f: mpmath.quad(f, [ENDS.get(end, end) for end in ends], method=method),
            integrand,
            [x],
            digits,
        )

    # Gauss's rule is the faster one where it applies. Its higher precisions would only repeat a failure.
    smooth = "oo" not in told and kind == "integral"
    code = f"(x = {told}, {PARI.spell(integrand)})"
    peers = {
        "mpmath": [quad("tanh-sinh"), *[Rising(quad("gauss-legendre")[:3])] * smooth],
        "PARI": [by_pari("intnum" + code, digits), *[by_pari("intnumgauss" + code, digits)] * smooth],
    }
    return task(kind, group, sp.Integral(integrand, (x, *ends)), value, digits, peers)


def series(group, term, value, digits, sums):
    methods = ["r+s", *["alternating"] * (sums is ALTERNATING), *["direct"] * (sums is FAST)]
    peers = {
        "mpmath": [
            compiled(lambda f, way=way: mpmath.nsum(f, [1, mpmath.inf], method=way), term, [k], digits)
            for way in methods
        ],
        "PARI": [by_pari(f"{name}(k = 1, {PARI.spell(term)})", digits) for name in sums],
    }
    return task("series", group, sp.Sum(term, (k, 1, oo)), value, digits, peers)


def expression(group, formula, value, digits):
    peers = {
        "SymPy": lambda clock: at_point(clock(lambda: formula.evalf(digits)), {}, digits + 5),
        "mpmath": compiled(lambda f: f(), formula, [], digits),
        "PARI": by_pari(PARI.spell(formula), digits),
    }
    return task("plain expression", group, formula, value, digits, peers)


def double(group, integrand, value, digits):
    inner = f"(y = 0, 1, {PARI.spell(integrand)}, nodes)"
    peers = {
        "mpmath": compiled(lambda f: mpmath.quadgl(f, [0, 1], [0, 1]), integrand, [x, y], digits),
        "PARI": by_pari(
            f"nodes = intnumgaussinit(); intnumgauss(x = 0, 1, intnumgauss{inner}, nodes)", digits
        ),
    }
    return task("double integral", group, sp.Integral(integrand, (x, 0, 1), (y, 0, 1)), value, digits, peers)


def tasks():
    for group, rows in SINGULAR.items():
        for integrand, value, told in rows:
            yield integral("singular integral", group, integrand, (0, 1), value, 300, told)
    for group, rows in INTEGRALS.items():
        yield from (integral("integral", group, *row) for row in rows)
    for make, sets in ((series, SERIES), (expression, PLAIN), (double, DOUBLE)):
        for group, rows in sets.items():
            yield from (make(group, *row) for row in rows)
