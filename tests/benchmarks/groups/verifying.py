"""Claims of known truth in LaTeX and in Python, derivations, and reading and writing LaTeX."""

import sympy as sp
from formulas import at_point
from harness import FIRST, HELD_OUT, LATER, Task, Unsolved
from peers import simplifiers
from sympy import Integral, Sum, atan, cos, exp, factorial, gamma, log, oo, pi, sin, sqrt, tanh
from sympy.parsing.latex import parse_latex

import symign as si

POSITIVE = ["a", "b", "s", "t", r"\lambda", r"\sigma"]
POINT = {
    "a": "3/5",
    "b": "7/4",
    "s": "4/5",
    "t": "5/4",
    "lambda": "2/3",
    "sigma": "9/7",
    "x": "1/3",
    "y": "5/6",
}
TRUE = {
    FIRST: [
        r"(x + y)^3 = x^3 + 3 x^2 y + 3 x y^2 + y^3",
        r"\frac{1}{a} - \frac{1}{a + b} = \frac{b}{a^2 + a b}",
        r"\frac{1}{1 + e^{-x}} = \frac{1}{2} + \frac{1}{2} \tanh\left(\frac{x}{2}\right)",
        r"\ln\left(\frac{a^2}{b}\right) = 2 \ln(a) - \ln(b)",
        r"\sin(3 x) = 3 \sin(x) - 4 \sin^3(x)",
        r"\frac{(x - y)^2}{2 s} + \frac{y^2}{2 t} = \frac{s + t}{2 s t}"
        r" \cdot \left(y - \frac{t x}{s + t}\right)^2 + \frac{x^2}{2 s + 2 t}",
        r"\frac{d}{dx} \ln(1 + e^{x}) = \frac{1}{1 + e^{-x}}",
        r"\frac{d}{dx} \left(x^2 e^{-a x}\right) = (2 x - a x^2) e^{-a x}",
        r"\int_0^\infty x \lambda e^{-\lambda x} dx = \frac{1}{\lambda}",
        r"\int_0^\infty x^3 e^{-b x} dx = \frac{6}{b^4}",
        r"\int_{-\infty}^\infty e^{-\frac{x^2}{2 \sigma^2}} dx = \sigma \sqrt{2 \pi}",
        r"\int_{-\infty}^\infty x^2 e^{-a x^2} dx = \frac{\sqrt{\pi}}{2 a \sqrt{a}}",
        r"\int_{-\infty}^\infty e^{-x^2 + y x} dx = \sqrt{\pi} e^{\frac{y^2}{4}}",
        r"\int_0^\infty x^{a - 1} e^{-b x} dx = \frac{\Gamma(a)}{b^a}",
        r"\int_0^1 x^{a - 1} \cdot (1 - x)^{b - 1} dx = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}",
        r"\int_{-\infty}^\infty \frac{s}{x^2 + s^2} dx = \pi",
        r"\int_0^1 x^a \ln(x) dx = -\frac{1}{(a + 1)^2}",
        r"\int_0^\infty e^{-a x} \cos(b x) dx = \frac{a}{a^2 + b^2}",
        r"\int_0^\infty \sqrt{a b} e^{-\frac{a + b}{2} x} dx = \frac{2 \sqrt{a b}}{a + b}",
        r"\int_0^\infty \frac{x}{e^x - 1} dx = \frac{\pi^2}{6}",
        r"\sum_{k=0}^\infty \frac{k \lambda^k}{k!} e^{-\lambda} = \lambda",
        r"\sum_{k=1}^\infty \frac{k}{2^k} = 2",
        r"\sum_{k=1}^\infty \frac{1}{k^4} = \frac{\pi^4}{90}",
        r"\lim_{t \to 0} \frac{a^t - 1}{t} = \ln(a)",
    ],
    HELD_OUT: [
        r"\frac{a}{a + b} \cdot \frac{b}{a + b} = \frac{1}{4} - \frac{(a - b)^2}{4 (a + b)^2}",
        r"\frac{d}{dx} \arctan(\frac{x}{s}) = \frac{s}{s^2 + x^2}",
        r"\int_0^\infty x^3 e^{-\frac{x^2}{2 \sigma^2}} dx = 2 \sigma^4",
        r"\int_0^\infty \frac{\ln(x)}{x^2 + a^2} dx = \frac{\pi \ln(a)}{2 a}",
        r"\sum_{k=1}^\infty \frac{1}{k^2 + 2 k} = \frac{3}{4}",
    ],
}
FALSE = {
    FIRST: [
        r"(x - y)^2 = x^2 - y^2",
        r"\ln(a + b) = \ln(a) + \ln(b)",
        r"\frac{d}{dx} e^{-x^2} = -x e^{-x^2}",
        r"\int_0^\infty x^2 \lambda e^{-\lambda x} dx = \frac{1}{\lambda^2}",
        r"\int_{-\infty}^\infty e^{-a x^2} dx = \sqrt{\frac{2 \pi}{a}}",
        r"\sum_{k=0}^\infty \frac{k^2 \lambda^k}{k!} e^{-\lambda} = \lambda^2",
    ],
    HELD_OUT: [
        r"\cos(2 x) = 1 - \sin^2(x)",
        r"\int_1^\infty \frac{a \ln(x)}{x^{a + 1}} dx = \frac{1}{a^2}",
    ],
}

a, b, x = (si.Parameter(name, 0, oo) for name in "abx")
k, delta = sp.Symbol("k", integer=True), si.Parameter("delta", 0, 1)
# The two sides of an equation, and whether it is true.
EQUATIONS = {
    LATER: {
        "a cube": ((a + b) ** 3 - (a - b) ** 3, 2 * b * (3 * a**2 + b**2), True),
        "165 terms": ((1 + a + b + x) ** 8, sp.expand((1 + a + b + x) ** 8), True),
        "tanh": (tanh(a / 2), (exp(a) - 1) / (exp(a) + 1), True),
        "a Laplace transform": (
            Integral(x * exp(-a * x) * sin(b * x), (x, 0, oo)),
            2 * a * b / (a**2 + b**2) ** 2,
            True,
        ),
        "a Poisson moment": (Sum(k * (k - 1) * a**k / factorial(k), (k, 0, oo)), a**2 * exp(a), True),
        "a wrong sign": (cos(a + b), cos(a) * cos(b) + sin(a) * sin(b), False),
        "a wrong factor": (Integral(1 / (a**2 + x**2), (x, 0, oo)), pi / a, False),
    },
    HELD_OUT: {
        "softplus": (log(1 + exp(a)) - log(1 + exp(-a)), a, True),
        "a beta integral": (Integral(x**a / (1 + x) ** (a + 3), (x, 0, oo)), 1 / ((a + 1) * (a + 2)), True),
        "a wrong power": (Integral(x**2 * exp(-x / b), (x, 0, oo)), 2 * b**2, False),
    },
}
X = si.Space("X")
p, q = X.density("p"), X.density("q")
# Claims that no peer can state.
ABSTRACT = {
    LATER: {
        "duality": (si.Equal(si.Deviation(delta, p, q), si.Deviation(1 - delta, q, p)), True),
        "KL as a limit": (si.Equal(si.Limit(si.Deviation(delta, p, q), delta, 1), si.KL(p, q)), True),
        "Hellinger below KL": (si.LessEqual(X.integral((sqrt(p) - sqrt(q)) ** 2), si.KL(p, q)), True),
        "KL is symmetric": (si.Equal(si.KL(p, q), si.KL(q, p)), False),
    },
    HELD_OUT: {
        "scaling": (si.Equal(si.Deviation(delta, a * p, a * q), a * si.Deviation(delta, p, q)), True),
        "a lost mass": (si.Equal(si.KL(p, q), X.integral(p * log(p / q))), False),
    },
}
# A formula in LaTeX, and in Python.
FORMULAS = {
    LATER: {
        "a density": (
            r"\frac{1}{b \sqrt{2 \pi}} e^{-\frac{(x - a)^2}{2 b^2}}",
            exp(-((x - a) ** 2) / (2 * b**2)) / (b * sqrt(2 * pi)),
        ),
        "special functions": (r"\ln(\Gamma(a)) - \arctan(\frac{a}{b})", log(gamma(a)) - atan(a / b)),
        "60 terms": (
            " + ".join(rf"\frac{{x^{{{n}}}}}{{a + {n}}}" for n in range(1, 61)),
            sum(x**n / (a + n) for n in range(1, 61)),
        ),
    },
    HELD_OUT: {
        "a divergence": (
            r"\ln(\frac{b}{a}) + \frac{a^2 + (x - 1)^2}{2 b^2} - \frac{1}{2}",
            log(b / a) + (a**2 + (x - 1) ** 2) / (2 * b**2) - sp.S.Half,
        ),
        "30 sines": (
            " + ".join(rf"e^{{-{n} a}} \sin({n} x)" for n in range(1, 31)),
            sum(exp(-n * a) * sin(n * x) for n in range(1, 31)),
        ),
    },
}


def decided(verdict):
    if verdict.status == "undecided":
        raise Unsolved(verdict.reason)
    return bool(verdict)


def vanishes(text, values):
    """A peer shows an equation by reaching 0. It refutes one by a closed form that is not 0 at the point."""
    if text != "0" and abs(values[0]) < 1e-9:
        raise Unsolved(f"not simplified: {text}")
    return text == "0"


def parsed(latex):
    """SymPy's parser knows no constants, ranges or gamma function, so it is given them."""
    names = {sp.Symbol(name): sp.Symbol(name, positive=True) for name in (n.lstrip("\\") for n in POSITIVE)}
    names |= {sp.Symbol("e"): sp.E, sp.Symbol("pi"): sp.pi}
    return parse_latex(latex).xreplace(names).replace(sp.Function("Gamma"), sp.gamma)


def with_parser(clock, work):
    parse_latex("1")  # This loads it.
    return clock(work)


def in_latex(group, equation, is_true):
    def ours(clock):
        return decided(clock(lambda: si.verify(equation, assume=[f"{name} > 0" for name in POSITIVE])))

    def by_sympy(clock):
        left, right = equation.split(" = ")
        difference = with_parser(clock, lambda: sp.simplify((parsed(left) - parsed(right)).doit()))
        return vanishes(str(difference), at_point(difference, POINT))

    name = f"`{equation.split(' = ')[0][:50]}`"
    return Task("verify LaTeX", name, group, lambda: is_true, ours, {"SymPy": by_sympy})


def in_python(kind, group, name, claim, is_true, peers):
    return Task(
        kind, name, group, lambda: is_true, lambda clock: decided(clock(lambda: si.verify(claim))), peers
    )


def derivation(group):
    """All the claims of a set in one derivation, which is run and exported."""
    claims = {
        name: (si.Equal(left, right), is_true) for name, (left, right, is_true) in EQUATIONS[group].items()
    }
    claims |= ABSTRACT[group]

    def work():
        paper = si.Derivation("Claims")
        for name, (claim, _) in claims.items():
            paper.claim(name, claim)
        findings = paper.run()
        return findings, si.latex(findings, document=True)

    def ours(clock):
        findings, document = clock(work)
        return [decided(finding.verdict) for finding in findings] + [all(name in document for name in claims)]

    truth = [is_true for _, is_true in claims.values()] + [True]
    return Task("derivation", f"{len(claims)} claims", group, lambda: truth, ours)


def notation(group, name, latex, formula):
    def written_by(printer):
        return lambda clock: at_point(si.read(clock(lambda: printer(formula))), POINT)

    def truth():
        return at_point(formula, POINT)

    reader = {"SymPy": lambda clock: at_point(with_parser(clock, lambda: parsed(latex)), POINT)}
    yield Task(
        "read", name, group, truth, lambda clock: at_point(clock(lambda: si.read(latex)), POINT), reader
    )
    yield Task("latex", name, group, truth, written_by(si.latex), {"SymPy": written_by(sp.latex)})


def tasks():
    for sets, is_true in ((TRUE, True), (FALSE, False)):
        for group, equations in sets.items():
            yield from (in_latex(group, equation, is_true) for equation in equations)
    for group, rows in EQUATIONS.items():
        for name, (left, right, is_true) in rows.items():
            peers = simplifiers(left - right, POINT, vanishes)
            yield in_python("verify Python", group, name, si.Equal(left, right), is_true, peers)
    for group, rows in ABSTRACT.items():
        yield from (in_python("verify abstract", group, name, *row, {}) for name, row in rows.items())
        yield derivation(group)
    for group, rows in FORMULAS.items():
        for name, row in rows.items():
            yield from notation(group, name, *row)
