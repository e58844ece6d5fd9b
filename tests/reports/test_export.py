import re
import shutil
import subprocess

import pytest
import sympy as sp
from sympy import exp, log, oo, sqrt

import symign as si
from symign.verification.running import run_each, shipped

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

x, y, sigma = sp.symbols("x y sigma", real=True)
a = si.Parameter("a", 0, oo)
M = si.Space("M")
eta, prior, loss = M.density("eta"), M.density("pi", mass=1), M.function("ell")
AWKWARD = '100% & more_#1 \\input{x} $^~ {[<|>]} "é ñ ß ą" δ≤π η̂ x₁² ℝ ½ Ж 漢 🙂 \x00 --'


def assert_compiles(document, folder):
    (folder / "report.tex").write_text(document, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=100)
    assert run.returncode == 0, run.stdout[-2000:]
    transcript = (folder / "report.log").read_text(errors="replace")
    assert not re.findall(r"Overfull.*|Missing character.*|.*multiply defined", transcript)


@pytest.fixture(scope="module")
def findings():
    paper = si.Derivation("Squares", source="A. Author")
    paper.section("Expansions")
    square = (x + 1) ** 2
    paper.claim(
        "(1)", [si.Step("expand", si.Equal(square, x * (x + 2) + 1)), si.Equal(square, square.expand())]
    )
    paper.erratum(
        "(2)", si.Equal(square, x**2 + 1), si.Equal(square, x**2 + 2 * x + 1), note="A term is lost."
    )
    paper.claim("root", si.Equal(sqrt(y**2), y), assume=[si.Less(0, y)])
    paper.claim("prior", si.Equal(sp.pi * si.Mass(prior), sp.pi))
    paper.claim("mass", si.Equal(si.Mass(eta), 1))
    return paper.run()


def test_a_model_and_its_geometry_export_as_equations():
    assert r"\text{if } x \geq 0" in si.latex(si.families.exponential)
    assert r"\frac{2}{\sigma^{2}}" in si.latex(si.Geometry(si.families.normal))


def test_a_derivation_has_tags_labels_conditions_and_errata(findings):
    tex = si.latex(findings)
    assert r"\tag{1}\label{eq:1}" in tex
    assert r"\emph{Conditions:} $0 < y$" in tex
    erratum = tex[tex.index(r"\textbf{(2)}") : tex.index(r"\textbf{root}")]
    assert re.search(
        r"As printed.*x\^\{2\} \+ 1.*Counterexample.*Correction.*x\^\{2\} \+ 2 x \+ 1", erratum, re.S
    )
    assert r"$\boldsymbol{\pi}$ is the ratio" in tex
    assert r"\documentclass" not in tex


def test_a_formula_is_bare_unless_it_is_tagged():
    claim = si.Equal(x, y)
    assert si.latex(claim) == "x = y"
    assert si.latex(claim, tag="(3)", label="eq:same") == (
        "\\begin{align*}\nx &= y \\tag{3}\\label{eq:same}\n\\end{align*}"
    )


def test_a_chain_is_aligned():
    assert "x &= y \\\\\n&< a" in si.latex([si.Equal(x, y), si.Less(y, a)])


def test_a_spelling_holds_throughout_a_document():
    tex = si.latex([si.Equal(sp.pi, x), si.Equal(prior, y)])
    assert r"\boldsymbol{\pi} &= x" in tex
    assert "\n\\pi &= y" in tex


@pytest.mark.parametrize(
    "call", [{"thing": []}, {"thing": object()}, {"thing": x, "width": 0}, {"thing": x, "tag": 3}]
)
def test_bad_calls_are_refused(call):
    with pytest.raises(si.SymignError):
        si.latex(**call)


@needs_tex
def test_findings_compile(findings, tmp_path):
    assert_compiles(si.latex(findings, document=True), tmp_path)


@needs_tex
def test_fragments_fit_a_plain_article(findings, tmp_path):
    best = si.minimize(si.Mean(loss, eta) + si.KL(eta, prior), eta)
    long = sp.expand((x + sigma + 1) ** 6)
    parts = [si.latex(findings), si.latex(best, label="best"), si.latex(findings[1].verdict)]
    parts += [rf"\[{si.latex(long)}\]", rf"\[{sp.latex(findings[2].verdict)}\]", si.latex(best.steps)]
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\allowdisplaybreaks\begin{document}"
    assert_compiles("\n\n".join([start, *parts, r"\end{document}"]), tmp_path)


@needs_tex
def test_long_formulas_stay_on_the_page(tmp_path):
    long = sp.expand((x - sigma + 1) ** 7)
    formulas = [
        long / (1 + long**2),
        sqrt(long) * exp(long) * log(long),
        x**long,
        sp.sin(long) + sp.gamma(long) * sp.Abs(long) + sp.floor(long) + sp.elliptic_e(long, x),
        si.Mean(long * loss, eta) + si.Deviation(a, long**2 * eta, prior),
        sp.Integral(long, (x, 0, long.subs(x, 2))),
        sp.Piecewise((long, x > 0), (0, True)),
        sp.ImmutableMatrix([[long, 1], [x, long]]),
        sp.Mul(*(x + k for k in range(40))),
        sp.pi.evalf(1000) + sp.Rational(7**400, 3**300) * x,
        si.Empirical(range(100)),
        sp.Symbol("W" * 120) + sp.Symbol("é% " * 60),
        sp.Add(*(sp.Symbol(name) ** k for name in ("M", "m", "Omega", "omega", "w_W") for k in range(1, 15))),
    ]
    rows = [*formulas, *(si.Equal(one, one) for one in formulas[:3]), si.Equal(x, long)]
    assert_compiles(si.latex(rows, document=True, tag="(12)"), tmp_path)


@needs_tex
def test_any_text_compiles(tmp_path):
    names = [
        *AWKWARD.split(),
        AWKWARD,
        "x_",
        "_",
        "x__y",
        "x'^*'",
        "a_b_c^d^e",
        "{",
        "\\",
        "x_{a%}",
        r"\hat{}",
        " ",
    ]
    total = sp.Add(*(sp.Symbol(name) ** 2 for name in names))
    paper = si.Derivation(AWKWARD, source=AWKWARD)
    paper.section(AWKWARD)
    for label in (AWKWARD, "a b", "a%b", "[x]", "*", "w" * 200):
        paper.claim(label, [si.Step(label, total), si.Equal(x, x)], note=label)
    tex = si.latex(paper, document=True)
    assert r"\input" not in tex
    assert_compiles(tex, tmp_path)


@needs_tex
def test_users_macros_compile(tmp_path):
    macro = r"\newcommand{\E}[2]{\mathbb{E}_{#2}[#1]}"
    tex = si.latex(si.Mean(loss, eta), names={si.Mean: r"\E{#1}{#2}"}, preamble=macro, document=True)
    assert r"\E{\ell}{\eta}" in tex
    assert_compiles(tex, tmp_path)


@needs_tex
def test_the_shipped_derivations_compile(tmp_path):
    findings = [one for found in run_each(shipped(), 1, 120, 30, lambda done, total: None) for one in found]
    assert_compiles(si.latex(findings, document=True), tmp_path)
