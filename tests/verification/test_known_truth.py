"""A slice of tests/benchmarks/known_truth.py: no claim of known truth gets a wrong verdict."""

import runpy
from collections import Counter
from pathlib import Path

from sympy import Max, Min, Rational, cos, log, pi, polygamma, sin, sqrt

import symign as si

GENERATOR = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "known_truth.py"))


def test_claims_of_known_truth_get_no_wrong_verdict():
    results = {seed: GENERATOR["trial"](None, seed, 5).result for seed in range(60)}
    assert [seed for seed, result in results.items() if result in GENERATOR["FAULTS"]] == []
    counts = Counter(results.values())
    assert counts["proved"] + counts["confirmed"] >= 15 and counts["refuted"] >= 20


def test_a_wrong_verdict_is_noticed():
    case = GENERATOR["generate"](0)
    assert GENERATOR["outcome"](case._replace(truth=not case.truth), "Python", 10) == "WRONG"


def test_a_cosine_met_only_in_another_spelling():
    u = si.Parameter("u", 0, 1)
    left = (polygamma(0, u) - polygamma(0, 1 - u)) ** 2
    for scale, holds in ((1, True), (Rational(1001, 1000), False)):
        angle = pi * (1 - scale * u)
        verdict = si.verify(si.Equal(left, (pi * cos(angle) / sin(angle)) ** 2))
        assert verdict if holds else verdict.status == "refuted"


def test_a_long_quotient_is_read_across_its_line_break():
    assert si.verify(r"\begin{aligned} x + 1 &= (2 x + 2) \\ &/(2) \end{aligned}").status == "proved"


def test_the_size_of_a_logarithm_that_is_not_real():
    x, u = si.Parameter("x"), si.Parameter("u", 0, 1)
    assert si.verify(si.Equal(abs(log(u / (x**2 + 2))), abs(log(-u) - log(x**2 + 2)))).status == "refuted"
    product = x * log(u + 1)
    assert si.verify(si.Equal(abs(log(product**2)) / 2, abs(log(product)))).status == "refuted"


def test_the_extremum_of_a_root_that_is_not_real():
    x, u = si.Parameter("x"), si.Parameter("u", 0, 1)
    assert si.verify(si.Equal(Min(sqrt(1 - u / 2), 1 - u / 2), 1 - 3 * u / 5)).status == "refuted"
    assert not si.verify(si.Less(0, Max(sqrt(x + 3), 2 + sin(x))))
    assert not si.verify(si.LessEqual(Min(sqrt(cos(x / 30)), 2), 1))
