"""Spellings of LaTeX, against the expressions that they are known to mean."""

import random

import pytest
import sympy as sp
from sympy import Abs, Derivative, E, Integral, Rational, Sum, cos, exp, factorial, log, oo, pi, sin, sqrt

import symign as si
from symign.notation.reading.cleaning import clean
from symign.notation.reading.parser import parse
from symign.notation.reading.scope import Scope
from symign.notation.reading.tokens import tokenize

a, b, c, d, n, t, x, y, mu, sigma = sp.symbols("a b c d n t x y mu sigma", real=True)
i, k = sp.symbols("i k", integer=True)
data = sp.IndexedBase("x", real=True)


def symbol(name):
    return sp.Symbol(name, real=True)


MEANINGS = {
    r"\frac12 x + \dfrac ab - {a \over b+c}": x / 2 + a / b - a / (b + c),
    r"\Bigl( a + b \Bigr)^2 \left[ c \right] \big\{ d \big\}": (a + b) ** 2 * c * d,
    r"{n \choose 2} + \tbinom n3": sp.binomial(n, 2) + sp.binomial(n, 3),
    r"\sqrt[3]{8} \sqrt2 x^\frac12": 2 * sqrt(2) * sqrt(x),
    r"\sqrt[3]{-8}": -2,
    r"\mu' - \mu^{\prime} + a^* - a^{\ast} + \bar{x}_1 - \overline{x_1}": 0,
    r"\sigma^2_1 + {\sigma}_{1}^{2}": 2 * symbol("sigma_1") ** 2,
    r"\hat\mu \mu'^2": symbol("mu_hat") * symbol("mu'") ** 2,
    r"x^{(1)} - x": symbol("x^{(1)}") - x,
    r"\sin^2 x + \cos 2x \sin y": sin(x) ** 2 + cos(2 * x) * sin(y),
    r"\ln\ln x + \log_2 y + \log x^2": log(log(x)) + log(y) / log(2) + log(x**2),
    r"\tan^{-1} x + \operatorname{arsinh}(y)": sp.atan(x) + sp.asinh(y),
    r"\exp{\left(x\right)} {\rm e}^y \text{exp}[a]": exp(x) * exp(y) * exp(a),
    r"\ln n! + (2n)!!": log(factorial(n)) + sp.factorial2(2 * n),
    r"|x| |y| + \left| a - |b| \right| + \lvert c \rvert": Abs(x) * Abs(y) + Abs(a - Abs(b)) + Abs(c),
    r"\ln|x|": log(Abs(x)),
    r"\lfloor x \rfloor + \left\lceil y \right\rceil": sp.floor(x) + sp.ceiling(y),
    r"\max\{a, b\} - \min(a, 0)": sp.Max(a, b) - sp.Min(a, 0),
    r"1{,}000 + 2\,000 + 5\% + 0.25": Rational(30003, 10),
    r"2 \times 10^{-3} x": x / 500,
    r"t(1-t) + a d": t * (1 - t) + a * d,
    r"2\pi e": 2 * pi * E,
    r"e^{i\pi}": -1,
    r"\Gamma(a) \psi'(b) \zeta(2)": sp.gamma(a) * sp.polygamma(1, b) * pi**2 / 6,
    r"\psi^{(2)}(b) + \mathrm{B}(a, b)": sp.polygamma(2, b) + sp.beta(a, b),
    r"\int_0^1 x \mathop{}\!\mathrm{d}x": Integral(x, (x, 0, 1)),
    r"\int\limits_0^1 dx \, x + 1": Integral(x, (x, 0, 1)) + 1,
    r"\int_1^2 \frac{dx}{x}": Integral(1 / x, (x, 1, 2)),
    r"\int_1^2 \frac{x \, {\rm d}x}{1+x}": Integral(x / (1 + x), (x, 1, 2)),
    r"\int_0^1 x + a \,\text{d}x": Integral(x + a, (x, 0, 1)),
    r"\int_0^1 \int_0^y x y \, dx \, dy": Integral(x * y, (x, 0, y), (y, 0, 1)),
    r"\int_{\mathbb{R}^+} e^{-x} \operatorname{d}\!x": Integral(exp(-x), (x, 0, oo)),
    r"\int_0^1 \frac{d}{dx} x^2 dx": Integral(Derivative(x**2, x), (x, 0, 1)),
    r"\sum_{k \ge 0} a^k": Sum(a**k, (k, 0, oo)),
    r"\sum_{i=1}^n x_i + a": Sum(data[i], (i, 1, n)) + a,
    r"\sum_{i=1}^n x_i - x_1": Sum(data[i], (i, 1, n)) - data[1],
    r"\sum_{i=1}^2 x_i": symbol("x_1") + symbol("x_2"),
    r"\sum_i x_i": Sum(data[i], (i, 1, n)),
    r"\lim_{x \to 0^+} x \ln x": si.Limit(x * log(x), x, 0, "+"),
    r"\frac{\partial^2}{\partial x \partial y} x^y": Derivative(x**y, y, x),
    r"\frac{d^2 \sin x}{dx^2} + \pdv[2]{x^3}{x}": Derivative(sin(x), x, 2) + Derivative(x**3, x, 2),
    r"\left[ x^2 \right]_1^3 + \left. t^3 \right|_{t=2}": 16,
    r"x^2 \Big|_0^a": a**2,
    r"\mathbb{1}\{x > 0\}": sp.Piecewise((1, x > 0), (0, True)),
    r"\begin{cases} x, & \text{if } x > 0 \\ 0 & \text{otherwise.} \end{cases}": sp.Piecewise(
        (x, x > 0), (0, True)
    ),
    r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix}": a * d - b * c,
    r"\begin{bmatrix} a \\ b \end{bmatrix}^\top \begin{bmatrix} c \\ d \end{bmatrix}": a * c + b * d,
}


@pytest.mark.parametrize("latex", MEANINGS)
def test_spellings(latex):
    assert si.read(latex) == MEANINGS[latex]


@pytest.mark.parametrize(
    ("latex", "said"),
    [
        (r"x + \foo y", r"\foo"),
        (r"1 + 2 + \cdots + n", "ellipsis"),
        (r"\mathbf{x} + 1", "vectors"),
        (r"x^T y", "vectors"),
        (r"(a + b", "never closed"),
        (r"a + b)", "not expected"),
        (r"a +", "expected an expression"),
        (r"a \pm b", "pm"),
        (r"x^2^3", "superscript"),
        (r"10^10", "braces"),
        (r"50% + 1", "per cent"),
        (r"9^{9^{9^9}}", "too large"),
        (r"|e^{e^{e^{e^{e^e}}}} - 3|", "too large"),
        (r"\hat{" * 3000 + "x" + "}" * 3000, "200 levels"),
        (r"10^{10}!", "too large"),
        (r"(2x)^{10^{12}}", "too large"),
        (r"e^{10^{12} \ln 2}", "too large"),
        ("(" * 201 + "x" + ")" * 201, "200 levels"),
        ("x+" * 10_001 + "x", "20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_nothing_is_read_in_part(latex, said):
    with pytest.raises(si.ReadError) as error:
        si.read(latex)
    assert said in str(error.value)


def test_two_hundred_levels_are_read():
    assert si.read("(" * 200 + "x" + ")" * 200) == x
    assert si.read(r"\lfloor " * 40 + "x" + r"\rfloor " * 40).subs(x, Rational(5, 2)) == 2


@pytest.mark.parametrize("latex", ["a/bc", "a(b+c)", "x^{(i)}", "x^T", r"\ln x y"])
def test_an_ambiguity_is_recorded(latex):
    assert parse(tokenize(latex), Scope()).guesses


def test_declarations_decide():
    assert si.read("e^2", assume="e > 0") == symbol("e") ** 2
    assert si.read("a(b+c)", define="a(x) = x^2") == (b + c) ** 2
    assert si.read("f'(2t)", define="f(x) = x^3") == 12 * t**2
    assert si.read(r"p_{2}(y)", define=r"p_\sigma(x) = x/\sigma") == y / 2
    assert si.read("f{(2)} + f(x = 3)", define="f(x) = x^2") == 13
    assert si.read(r"\frac{df}{dx}", define="f(x) = x^2").doit() == 2 * x
    assert si.read("y^T y + 1", define="y^T y = c") == c + 1


def test_a_definition_captures_no_variable():
    assert si.read("f(t)", define=r"f(x) = \int_0^1 x t \, dt").doit() == t / 2


def test_names_are_reused():
    scale = si.Parameter("σ₁", 0, oo)
    assert si.read(r"\sqrt{\sigma_1^2}", names=[scale]) == scale


def _expression(chance, depth):
    if not depth:
        names = ["x", "a", "f", "mu", "sigma_1", "x_bar", "theta'"]
        return chance.choice([*map(symbol, names), sp.Integer(2), sp.Integer(-3), Rational(2, 5), pi])
    u, v = _expression(chance, depth - 1), _expression(chance, chance.randrange(depth))
    function = chance.choice([exp, log, sin, sqrt, Abs, sp.gamma, sp.erf, sp.atan, sp.tanh, sp.digamma])
    return chance.choice([u + v, u - v, u * v, u * v, u / v, u**2, u**x, function(u), function(u) * v])


@pytest.mark.parametrize("seed", range(6))
def test_what_is_written_reads_back(seed):
    chance = random.Random(seed)
    for _ in range(40):
        expression = _expression(chance, 3)
        if expression.has(sp.nan, sp.zoo):
            continue
        names = sorted(expression.free_symbols, key=str)
        latex = si.latex(expression)
        back = si.read(latex, names=names)
        point = {name: Rational(chance.randrange(11, 97), 101) for name in names}
        if back != expression:
            assert complex(back.evalf(subs=point)) == pytest.approx(complex(expression.evalf(subs=point))), (
                latex
            )


def test_any_tokens_give_a_reading_or_an_error():
    pieces = sorted({token.text for latex in MEANINGS for token in tokenize(latex)})
    chance = random.Random(1)
    outcomes = set()
    for _ in range(1500):
        words = [token.text for token in tokenize(chance.choice(list(MEANINGS)))]
        for _ in range(chance.randrange(1, 4)):
            place = chance.randrange(len(words) + 1)
            words[place : place + chance.randrange(2)] = chance.choices(pieces, k=chance.randrange(2))
        tokens = tokenize(" ".join(words))
        try:
            outcomes.add(isinstance(parse(tokens, Scope()).expression, sp.Basic))
        except si.ReadError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("latex", MEANINGS)
def test_cleaning_twice_changes_nothing(latex):
    once = clean(tokenize(latex))
    assert clean(once) == once


def test_special_functions_and_long_numerals_read_back():
    x, a, b = names = sp.symbols("x a b", positive=True)
    for expression in (
        sp.expint(a, x),
        sp.expint(1, x),
        sp.betainc(a, b, 0, x),
        sp.betainc_regularized(a, b, x / 2, x),
        (10**90 + 7) * x,
        sp.Rational(10**70 + 7, 3**90),
    ):
        assert si.read(si.latex(expression), names=names) == expression


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-3", Rational(1, 1000)), ("2.5e4", 25000), ("2e - 1", 2 * E - 1), ("0.5e - 1", E / 2 - 1)],
)
def test_scientific_notation(text, value):
    assert si.read(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "5e-3",
        "cos(pi)",
        "gamma(n+1)",
        "sqrt(4)",
        "x**2",
        r"\operatorname{argmax}_x x",
        r"\operatorname{Law_3}(x)",
    ],
)
def test_what_would_pass_for_a_product_is_refused(text):
    with pytest.raises(si.ReadError):
        si.read(text)
