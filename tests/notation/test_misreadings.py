"""Spellings that are easy to misread, or slow to read."""

import pytest
from sympy import Rational

import symign as si


def test_a_case_is_chosen_at_its_own_point():
    table = r"f(x) = \begin{cases} 1/13 & x = -2 \\ 5/13 & x = 0 \\ 0 & \text{otherwise} \end{cases}"
    values = [si.read(f"f({point})", define=[table]) for point in (-2, 0, 1)]
    assert values == [Rational(1, 13), Rational(5, 13), 0]


def test_a_bracketed_fraction_may_be_an_argument():
    assert si.verify(r"t_\mathrm{mix}(1/4) = t_\mathrm{mix}").status == "undecided"


@pytest.mark.parametrize("command", [r"\sin ", r"\sin^2 ", r"\bar "])
def test_a_long_run_without_brackets_is_refused(command):
    with pytest.raises(si.SymignError, match="in a row"):
        si.read(command * 100 + "x")


def test_a_case_outside_the_assumptions_does_not_hold_up_a_proof():
    claim = r"\int_0^\infty x^{-1/2} e^{(t - c) x - a^2/x}\,dx = \sqrt{\frac{\pi}{c - t}} e^{-2a\sqrt{c - t}}"
    assert si.verify(claim, assume=["a > 0", "t < c"], timeout=60).status == "proved"


@pytest.mark.parametrize(
    ("latex", "given", "remedy"),
    [
        ("f''(0)", {"define": "f(x) = x|x|"}, "as a limit"),
        ("f'(x)|_{x=0}", {"define": "f(x) = |x|"}, "as a limit"),
        (r"\int_0^1 x^2 dy", {"define": "y = x^2"}, "moves with x"),
        (r"\frac{d}{dy} x^2", {"define": "y = x^2"}, "moves with x"),
        (r"\lim_{\beta \to \infty} T", {"define": r"\beta = 1/T"}, "moves with T"),
        (r"\frac{d}{dx} \ln f(3)", {"define": "f(x) = x^2"}, "at a point"),
        (r"\frac{\partial}{\partial x_i} \sum_{i=1}^n x_i", {}, "one entry"),
        (r"P_{\theta=0}(X > 0)", {"assume": r"X \sim N(\theta, 1)"}, "declare that law"),
        (r"E_{\theta_0}[X]", {"assume": r"X \sim N(\theta, 1)"}, "declare that law"),
        ("Var(X)", {"assume": r"X \sim \mathrm{Unif}\{1, 6\}"}, "known law"),
        (r"KL(N(0, 1) \| p)", {"define": r"p(x) = e^{-x} [x > 0]"}, "may be infinite"),
        ("a", {"define": ["a = 1", "a = 2"]}, "two definitions"),
        (r"\log10(100)", {}, "for a base"),
        (r"3\frac{1}{2}", {}, "before the fraction"),
        *((cut, {}, "in braces") for cut in (r"\sqrt 16", r"\log_10 9", r"\int_0^10 dx", "4^1.5", "e^-1")),
    ],
)
def test_what_would_get_a_false_value_is_refused(latex, given, remedy):
    with pytest.raises(si.ReadError, match=remedy):
        si.read(latex, **given)
