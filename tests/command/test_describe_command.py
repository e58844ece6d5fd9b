import json
import shutil
import subprocess
import sys

import pytest
import sympy

import symign as si
from symign.cli.densities import model_from
from symign.reports.sheet import sheet_of


def describe(*arguments):
    command = [sys.executable, "-m", "symign", "describe", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_of_a_binomial():
    items = json.loads(describe("binomial", "--n", "4", "--json", "--timeout", "60").stdout)["items"]
    assert items["mass"]["formulas"]["c"]["text"] == "1"
    assert items["volume"]["formulas"]["V"]["text"] == "2*pi"


def test_the_rest_goes_on_where_the_support_moves():
    items = {item.key: item for item in sheet_of(si.families.pareto, None).items}
    assert items["metric"].status == items["distance"].status == "undefined"
    assert "support moves" in items["metric"].reason and items["entropy"].status == "derived"


def test_each_item_has_its_own_time_limit():
    sheet = sheet_of(si.families.log_logistic, 1e-4)
    assert len(sheet.items) == 9 and "not finished" in sheet.as_text()


def test_no_name_lists_the_families():
    assert "dirichlet --size N" in describe().stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gama"], "did you mean gamma"), (["categorical"], "--size"), (["binomial", "--n", "2.5"], "integers")],
)
def test_wrong_calls(arguments, cause):
    result = describe(*arguments)
    assert result.returncode == 2 and cause in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["normal", "uniform"])
def test_the_document_compiles(name, tmp_path):
    (tmp_path / "sheet.tex").write_text(sheet_of(si.families.lookup(name), None).as_latex(), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "sheet.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def formula(items, key, name):
    return items[key]["formulas"][name]["text"]


def test_a_density_from_its_latex():
    ranges = ["--support", "t > 0", "--assume", "r > 0"]
    sheet = json.loads(describe("--density", r"p(t \mid r) = r e^{-r t}", *ranges, "--json").stdout)
    assert (sheet["support"], sheet["parameters"]) == ({"t": "(0, oo)"}, {"r": "(0, oo)"})
    assert formula(sheet["items"], "entropy", "H(p)") == "1 - log(r)"
    assert formula(sheet["items"], "metric", "g(1, 1)") == "r**(-2)"


def test_a_discrete_density_with_a_known_constant():
    assume = ["0 < q < 1", r"n \in \mathbb{N}", r"k \in \mathbb{Z}"]
    model = model_from(r"\binom{n}{k} q^k (1 - q)^{n - k}", "k", r"0 \le k < n + 1", None, assume, [])
    (q,), ((k, low, high),) = model.parameters, model.support
    assert (model.discrete, k.name, low, high.name) == (True, "k", 0, "n")
    assert (si.Geometry(model).metric[0] - high / (q * (1 - q))).equals(0)


@pytest.mark.parametrize(
    ("density", "support", "assume", "cause"),
    [
        ("e^{-t}", "t > 0", [], "--variable"),
        ("e^{-a x}", "x^2 < a", [], "alone on one side"),
        ("e^{-a b x}", "x > 0", ["b > a", "b > 1", "a > 0"], "two bounds"),
    ],
)
def test_ranges_that_cannot_be_used_are_refused(density, support, assume, cause):
    with pytest.raises(si.SymignError, match=cause):
        model_from(density, None, support, None, assume, [])


def test_the_order_of_the_deviation_is_no_parameter_of_the_model():
    delta, x = si.Parameter("delta", 0, sympy.oo), sympy.Symbol("x", real=True)
    sheet = sheet_of(si.Model(delta * sympy.exp(-delta * x), (x, 0, sympy.oo), [delta]), None)
    deviation = sheet.items[2].formulas["I_alpha(p, q)"]
    values = {"alpha": sympy.Rational(1, 2), "delta": 1, "delta'": 4}
    assert deviation.subs({one: values[one.name] for one in deviation.free_symbols}) == sympy.Rational(4, 5)
