"""Claims in LaTeX whose truth is known."""

import pytest

import symign as si

WHOLE = r"n \in \{1, 2, \ldots\}"


@pytest.mark.parametrize(
    ("latex", "assume"),
    [
        (r"$(a+b)^2 = a^2 + 2ab + b^2 \ge 4ab$.", []),
        (r"a(b+c) = ab + ac", []),
        (r"\pi = 3.14159\ldots", []),
        (r"\frac23 \approx 0.67", []),
        (r"\frac23 = 66.7\%", []),
        (r"e^{-10} \approx 4.54 \times 10^{-5}", []),
        (r"0.1 + 0.2 = \frac{3}{10}", []),
        (r"\psi(1) = -\gamma", []),
        (r"i^2 = -1", []),
        (r"\Gamma{\left(x + 1 \right)} = x \Gamma[x]", ["x > 0"]),
        (r"\sum_{x \in \{-1, 1\}} x^2 = 2", []),
        (r"\sum_{i=1}^n \frac1n = 1", [r"n \in \mathbb{N}"]),
        (r"sin(2x) = 2 sin(x) cos(x)", []),
        (r"{}_2F_1(1, 1; 2; 1/2) = 2 \ln 2", []),
        (r"1/2x = \frac{x}{2}", []),
        (r"\ln(ab) = \ln a + \ln b", ["a, b > 0"]),
        (r"|x| = x", [r"x \in [0, \infty)"]),
        (r"\sum_{k=1}^n k = \frac{n(n+1)}{2}", [WHOLE]),
        (r"\sum_{i=1}^n x_i = x_1 + \sum_{i=2}^n x_i", [WHOLE]),
        (r"\sum_{i=1}^2 \ln x_i = \ln \prod_{i=1}^2 x_i", ["x_i > 0"]),
        (r"\prod_{i=1}^n x_i \prod_{i=1}^n y_i = \prod_{i=1}^n x_i y_i", [WHOLE]),
        (r"\frac{\partial}{\partial \sigma^2} \ln \sigma^2 = \frac{1}{\sigma^2}", [r"\sigma > 0"]),
        (r"\left[ x \ln x - x \right]_0^1 = -1", []),
        (r"-\frac{(x-\mu)^2}{2} = -\frac{x^2}{2} + x\mu + \text{const}", []),
        (r"\binom{n}{2} \theta^2 (1-\theta) \propto \theta^2 - \theta^3", [r"0 < \theta < 1", "n > 2"]),
        (r"\int_{-\infty}^\infty \mathbb{1}_{[0,1]}(x) \, dx = 1", []),
    ],
)
def test_true_claims_hold(latex, assume):
    assert si.verify(latex, assume=assume)


@pytest.mark.parametrize(
    "latex",
    [
        r"(a+b)^2 = a^2 + b^2 + ab = (b+a)^2",
        r"\frac23 = 0.66",
        r"\frac23 = 0.67\dots",
        r"a/bc = a + b",
        r"x^2 = 2x^2 + \mathrm{const.}",
        r"e^{-x^2} \propto e^{-x}",
        r"t(1-t) = t + t^2",
    ],
)
def test_false_claims_are_refuted(latex):
    assert si.verify(latex).status == "refuted"


@pytest.mark.parametrize(
    "latex",
    [
        r"f(x) = x^2",
        r"u(x+y) = u(x) + u(y)",
        r"\frac{dy}{dx} = 2x",
        r"\sin x \approx x",
        r"dx = 2u\,du",
        r"\sum_{i=1}^n x_i = n \bar{x}",
        r"\lim_{n \to \infty} \sin(\pi n) = 0",
        r"I_n(\theta) = n/\theta",
        r"\Delta x = x_2 - x_1",
    ],
)
def test_what_depends_on_a_guess_is_not_refuted(latex):
    assert si.verify(latex).status == "undecided"


def test_a_definition_reaches_its_other_spellings():
    assert si.verify(r"\sigma^4 = v^2", define=r"\sigma^2 = v")
    assert si.verify(r"\sigma^2 + 1 = v", define=r"\sigma^2 = v").status == "refuted"
    assert si.verify("y_1 = 2x_1", define="y_i = 2x_i")


def test_objects_and_text_mix():
    x = si.Parameter("x")
    assert si.verify("|x| = x", assume=[si.Less(0, x)])
    assert si.verify(si.Equal(abs(x), x), assume="x > 0")


@pytest.mark.parametrize("latex", [r"x + \foo = 1", "x + 1", "", "x = ", r"a = b \\ c = d"])
def test_what_is_no_claim_is_an_error(latex):
    with pytest.raises(si.SymignError):
        si.verify(latex)


def test_assumptions_reach_the_closed_forms():
    student = r"\int_0^\infty (1 + t^2)^{-\nu} dt = \frac{\sqrt{\pi}\,\Gamma(\nu - 1/2)}{2\Gamma(\nu)}"
    assert si.verify(student, assume=r"\nu > 1").status == "proved"
    assert si.verify(student, assume=r"\nu > 1/4").status != "proved"
    assert si.verify(r"\lim_{p \to 0^+} p \ln p = 0").status == "proved"


def test_an_unusual_reading_excuses_a_failure_but_confirms_nothing():
    assert si.verify(r"\ln x \cdot y = \ln(xy)", assume="x, y > 0").status == "undecided"
    assert si.verify(r"\ln x \cdot y = x y", assume="x, y > 0").status == "refuted"


def test_a_counterexample_shows_the_exact_value_of_a_closed_form():
    found = si.verify(r"\int_0^\infty e^{-x} dx = \frac12").counterexample
    assert found.lhs.is_Integer and str(found) == "the left side is 1 and the right side is 1/2"


def test_a_reversed_guess_is_worded_plainly():
    assert si.verify("1/2x = x/2").conditions == ("what follows /2 is not read as in the denominator",)


def test_an_assumed_equation_is_not_silently_held_fixed():
    assert si.verify(r"\frac{d}{dx}(x y) = y", assume="y = x^2").status == "undecided"
    assert si.verify(r"\int_0^1 y\,dx = 1/3", assume="y = x^2").status == "undecided"
    assert si.verify(r"\int_0^1 y\,dx = 1/3", define="y = x^2")
    assert si.verify(r"\frac{d}{dm}(m - y)^2 = 0", assume="m = y")


def _cases(rows):
    return rf"\begin{{cases}} {rows} \end{{cases}}"


SMOOTH = "f(x) = " + _cases(r"(e^x - 1)/x & x \ne 0 \\ 1 & x = 0")
UNIFORMS = [r"p(x) = \frac1a \mathbb{1}\{0 \le x \le a\}", r"q(x) = \frac1b \mathbb{1}_{(0,b)}(x)"]
NORMAL = r"X \sim N(\theta, 1)"


@pytest.mark.parametrize(
    ("left", "right", "wrong", "assume", "define"),
    [
        ("H(p)", "1", "2", [], "p(x) = " + _cases(r"e^{-x} & x \ge 0 \\ 0 & \text{otherwise}")),
        (r"KL(p \| q)", r"\ln(b/a)", r"\ln(a/b)", "0 < a < b", UNIFORMS),
        ("H(1)", "0", "1", [], r"H(p) = -p \ln p - (1-p) \ln(1-p)"),
        ("f'(0)", "1/2", "0", [], SMOOTH),
        (r"\left. \frac{d}{dx} f(x) \right|_{x=0}", "1/2", "0", [], SMOOTH),
        ("f'(0)", "1", "0", [], r"f(x) = \mathrm{sgn}(x) |x|"),
        (r"\frac{d}{d\eta} \ln(1 + e^\eta)", "p", "1 - p", "0 < p < 1", r"\eta = \ln \frac{p}{1-p}"),
        (r"\frac{df}{dx}(3)", "6", "6x", [], "f(x) = x^2"),
        (r"\frac{\partial f}{\partial x}(x, x)", "2x^2", "3x^2", [], "f(x, y) = x^2 y"),
        (r"\frac{\partial f(t_0)}{\partial t}", "2t_0", "0", [], "f(t) = t^2"),
        (r"P_\theta(X > \theta)", "1/2", "1/3", NORMAL, []),
        ("E[X]", "1", "2", [r"X \sim Exp(1)", "X > 0"], []),
        ("E[X]", r"\mu", r"3\mu", r"X \sim NB(\mu, r)", []),
        ("E[X]", r"\mu", r"3\mu", r"X \sim IG(\mu, \lambda)", r"\lambda = 5"),
        ("E[X^2]", r"2\sigma^2", r"\sigma^2", r"X \sim Rayleigh(\sigma^2)", []),
        ("(-8)^{1/3}", "-2", "2", [], []),
        ("1/3 = 0.33", "0.3333", "0.3300", [], []),
        ("f(2)", "1", "0", [], "f(x) = " + _cases(r"0 & \text{otherwise} \\ 1 & x > 1")),
        ("f(2)", "1", "0", [], "f(x) = " + _cases(r"1 & x < 0, x > 1 \\ 0 & \text{otherwise}")),
        ("f(2)", "0", "1", [], "f(x) = " + _cases(r"1 & x > 0, x < 1 \\ 0 & \text{otherwise}")),
        (r"\sum_{k=1}^n 1 = n", "|n|", "-n", [], []),
    ],
)
def test_customary_notation_has_its_customary_value(left, right, wrong, assume, define):
    assert si.verify(f"{left} = {right}", assume=assume, define=define)
    assert si.verify(f"{left} = {wrong}", assume=assume, define=define).status == "refuted"


@pytest.mark.parametrize(
    ("latex", "assume", "define"),
    [
        (r"E[X \ln X] = 0", r"X \sim Bern(p)", []),
        ("f'(x) = 0", "x = 0", SMOOTH),
        (r"\lim_{n \to \infty} (1 - p)^n = e^{-1}", "p = 1/n", []),
        (r"\frac{d}{dy} x^2 = 0", "y = x^2", []),
        ("y' = 2x", [], "y = x^2"),
        ("f_x = 2xy", [], "f = x^2 y"),
        (r"\max(0, x) = x^+", [], []),
        (r"Z(2\beta) = \frac{1}{2\beta}", [], r"Z = 1/\beta"),
        ("E[XY] = 0", [r"X \sim N(0, 1)", r"Y \sim N(0, 1)", "Y = X"], []),
        (r"P(X > \theta) = 1/2", [NORMAL, "X > 0"], []),
        (r"\cot^{-1}(-1) = 3\pi/4", [], []),
    ],
)
def test_what_may_be_meant_otherwise_is_undecided(latex, assume, define):
    assert si.verify(latex, assume=assume, define=define).status == "undecided"


def test_the_links_of_a_chain_share_a_support():
    assert "0 < t" in si.verify(r"P(X > t) = e^{-t} \le 1", assume=r"X \sim Exp(1)").conditions


def test_there_is_no_derivative_at_a_kink():
    assert si.verify("f'(0) = 1/2", define=r"f(x) = \max(0, x)").status == "refuted"


def test_a_denied_guess_says_as_once():
    assert si.verify("i^2 = -1").conditions == ("i is not read as a variable, but as the imaginary unit",)


Q_LOG = [r"\ln_q(x) = \frac{x^{1-q}-1}{1-q}"]
GAS = [r"F = -NkT \ln V"]


@pytest.mark.parametrize(
    ("left", "true", "false", "define"),
    [
        (r"\sum_{s=\pm1} e^{hs}", r"2\cosh h", r"\cosh h", []),
        (r"\iint_{\mathbb{R}^2} e^{-x^2-y^2} \,dx\,dy", r"\pi", r"2\pi", []),
        (r"\iint_0^\infty e^{-x-2y} \,dx\,dy", "1/2", "2", []),
        (r"\int_0^\infty \sigma^{-6} e^{-a/\sigma^2} \,d\sigma^2", "1/a^2", "2/a^2", []),
        (r"\left(\frac{\partial F}{\partial V}\right)_{T,N}", "-NkT/V", "NkT/V", GAS),
        (r"\ln_q(1/a)", r"-\ln_{2-q} a", r"-\ln_q a", Q_LOG),
    ],
)
def test_the_spellings_of_physics(left, true, false, define):
    given = {"define": define, "assume": ["a > 0", "V > 0", "0 < q < 1"]}
    assert si.verify(f"{left} = {true}", **given)
    assert si.verify(f"{left} = {false}", **given).status == "refuted"


@pytest.mark.parametrize(
    "formula", [r"\left(\frac{\partial F}{\partial V}\right)_{S,N}", r"\int_0^4 \sigma \,d\sigma^2"]
)
def test_spellings_that_leave_too_much_open_are_refused(formula):
    with pytest.raises(si.ReadError):
        si.read(formula, define=GAS)
