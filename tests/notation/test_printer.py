import pytest
import sympy as sp
from sympy import Rational, exp, log, oo, sqrt

import symign as si
from symign.core.members import Member
from symign.notation.spelling import spell

beta, delta, nu = si.Parameter("beta", 0, oo), si.Parameter("delta", 0, 1), si.Parameter("nu", 0, 1)
X, M = si.Space("X"), si.Space("M")
p, t, eta, prior = X.density("p", given=M), X.density("t"), M.density("eta"), M.density("pi")
f = M.function("f")
I = si.Deviation(delta, p, t)
x, n, a, sigma = sp.symbols("x n a sigma")
decay = Member(a * exp(-a * x), [(x, 0, oo)], False, "Exp", [a])

NOTATION = [
    ((1 + beta * nu * I) ** (-1 / nu) * prior, r"\left(1 + \beta \nu I_{\delta}(p : t)\right)^{-1/\nu} \pi"),
    (1 - delta, r"1 - \delta"),
    (n**2 - 2 * n + 1, "n^{2} - 2 n + 1"),
    (si.Mean(f, eta) / si.Mass(eta), r"\frac{\langle f \rangle_{\eta}}{c_{\eta}}"),
    (si.Deviation(delta, p * eta, t * eta), r"I_{\delta}(p \eta : t \eta)"),
    (si.KL(p, t).definition(), r"\int_{X} \left(t - p + p \log\left(\frac{p}{t}\right)\right)"),
    (X.integral(p) ** 2, r"\left(\int_{X} p\right)^{2}"),
    (X.integral(p**2), r"\int_{X} p^{2}"),
    (X.integral(p) * eta, r"\eta \int_{X} p"),
    (X.integral(t) * M.integral(eta), r"\left(\int_{M} \eta\right) \int_{X} t"),
    (si.Mass(p, over=M), r"\int_{M} p"),
    (si.Entropy(p, over=X * M), r"H^{[M \times X]}(p)"),
    (si.Renyi(2, p, t), "R_{2}(p : t)"),
    (p.at(x) ** delta, r"p(x)^{\delta}"),
    (p.at(x, on=M), "p(M = x)"),
    (si.Empirical([1, 0]), r"\hat{t}\left[1, 0\right]"),
    (si.Limit(I, delta, 0, "+"), r"\lim_{\delta \to 0^{+}} I_{\delta}(p : t)"),
    (si.Variation(si.Mass(eta), eta), r"\frac{\delta}{\delta \eta} c_{\eta}"),
    (si.Variation(I, t), r"\frac{\boldsymbol{\delta}}{\boldsymbol{\delta} t} I_{\delta}(p : t)"),
    (si.Mean(x, decay), r"\langle x \rangle_{\mathrm{Exp}(a)}"),
    (decay, r"\mathrm{Exp}(x \mid a)"),
    (sp.Integral(x + 1, (x, 0, oo)), r"\int_{0}^{\infty} \left(x + 1\right) \, dx"),
    (1 / sqrt(2 * sp.pi), r"\frac{1}{\sqrt{2 \pi}}"),
    (sp.beta(sigma, Rational(1, 2)), r"\operatorname{B}\left(\sigma, \frac{1}{2}\right)"),
    (si.Approx(x, "47.3%"), r"x \approx 47.3\%"),
    (si.Proportional(eta, prior, over=M), r"\eta \propto_{M} \pi"),
    (si.LessEqual(0, I), r"0 \leq I_{\delta}(p : t)"),
    (sp.Limit(log(x), x, sigma**2), r"\lim_{x \to \left(\sigma^{2}\right)^{+}} \log x"),
    (sp.Float("2.5e-20") ** beta, r"\left(2.5 \cdot 10^{-20}\right)^{\beta}"),
    (sp.Symbol("a^*") ** 2, r"\left(a^{*}\right)^{2}"),
    (sp.Symbol("gamma") - sp.EulerGamma, r"\gamma - \gamma_{\mathrm{E}}"),
]


@pytest.mark.parametrize(("formula", "tex"), NOTATION)
def test_notation(formula, tex):
    assert si.latex(formula, width=float("inf")) == tex


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        ("sigma_{1}", r"\sigma_{1}"),
        ("σ₁", r"\sigma_{1}"),
        ("theta0", r"\theta_{0}"),
        (r"\hat{\theta}_n", r"\hat{\theta}_{n}"),
        ("xbar", r"\bar{x}"),
        ("x_{i,j}'", "x_{i,j}'"),
        ("t_pi", r"t_{\pi}"),
        ("beta_star", r"\beta^{*}"),
        (r"\mathcal{A}", r"\mathcal{A}"),
        ("a&b", r"\text{``a\&b''}"),
    ],
)
def test_spelling(name, tex):
    assert spell(name) == tex


ALIKE = [
    (prior, sp.pi),
    (sp.Symbol("e"), sp.E),
    (sp.Symbol("i"), sp.I),
    (sp.Symbol("θ"), sp.Symbol("theta")),
    (sp.Symbol("x_1"), sp.Symbol("x1")),
    (sp.Symbol("x_1"), sp.IndexedBase("x")[1]),
    (sp.Symbol("sigma^2"), sigma**2),
    (sp.Symbol("2"), sp.Integer(2)),
    (sp.Symbol("c_t"), si.Mass(t)),
    (x, sp.Symbol("x", positive=True)),
    (x, sp.Dummy("x")),
    (sp.Function("Gamma")(x), sp.gamma(x)),
    (sp.Function("psi")(x), sp.digamma(x)),
    (sp.Function("H")(t), si.Entropy(t)),
    (decay, Member(exp(-x / a) / a, [(x, 0, oo)], False, "Exp", [a])),
]


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_distinct_things_print_apart(one, other):
    left, right = si.latex(si.Equal(one, other)).split(" = ")
    assert left != right


def test_a_bound_variable_keeps_its_letter():
    positive = sp.Symbol("x", positive=True)
    assert "'" not in si.latex(si.Equal(sp.Integral(x, (x, 0, 1)), sp.Integral(positive, (positive, 0, 1))))


def test_users_notation():
    names = {si.Deviation: r"\Dev{#1}{#2}{#3}", "t": r"p^*", 1 + beta: "B", p: "q"}
    assert si.latex((1 + beta) * I, names=names) == r"B \Dev{\delta}{q}{p^*}"


@pytest.mark.parametrize("names", [["x"], {x: 3}, {int: "a"}, {si.Mass: "#2"}])
def test_bad_names_are_refused(names):
    with pytest.raises(si.SymignError):
        si.latex(x, names=names)


def test_text_is_not_parsed():
    with pytest.raises(si.SymignError, match="expected an expression"):
        si.latex("x + 1")


def test_sympy_and_notebooks_bracket_operators():
    assert sp.latex(X.integral(p) ** 2) == r"\left(\int_{X} p\right)^{2}"
    assert r"\left(\int_{X} p\right)" in sp.latex(X.integral(p) * M.integral(eta))
    assert I._repr_latex_() == r"$\displaystyle I_{\delta}(p : t)$"


def test_printing_evaluates_nothing(monkeypatch):
    length = sp.Integral(sqrt(1 + x**3), (x, 0, 1))
    formula = sp.Mul(sp.pi, sp.Pow(sp.pi + length, -1, evaluate=False), evaluate=False)
    monkeypatch.setattr(sp.Integral, "evalf", lambda *_, **__: pytest.fail("the integral was evaluated"))
    assert si.latex(formula, width=float("inf")) == r"\frac{\pi}{\pi + \int_{0}^{1} \sqrt{x^{3} + 1} \, dx}"
