import math
import subprocess
import sys

import pytest
from matplotlib.figure import Figure
from scipy import stats

import symign as si
from symign.runtime.errors import InputError, UnsupportedError

poisson, gamma = si.families.poisson, si.families.gamma


@pytest.fixture
def ax():
    return Figure().subplots()


def test_posteriors_as_beta_varies_are_gamma_densities(ax):
    assert si.plot_posteriors(poisson, [3, 1, 5], gamma(2, 1), beta=[1, 3], points=15, ax=ax) is ax
    assert [line.get_label() for line in ax.lines] == ["β = 1", "β = 3"]
    for beta, line in zip([1, 3], ax.lines, strict=True):
        law = stats.gamma(2 + 3 * beta, scale=1 / (1 + beta))
        rates, heights = line.get_xydata().T
        assert heights == pytest.approx(law.pdf(rates), rel=1e-3)
        assert law.cdf(rates[-1]) - law.cdf(rates[0]) > 0.98


def test_a_deviation_against_its_formula(ax):
    assert si.plot_deviation(poisson(1), poisson(4), points=3, ax=ax) is ax
    expected = [4 * math.log(4) - 3, 4 * (1 - math.exp(-0.5)), 3 - math.log(4)]
    assert list(ax.lines[0].get_ydata()) == pytest.approx(expected)


def test_an_infinite_deviation_is_marked(ax):
    si.plot_deviation(si.Model.finite([1, 0])(), si.Model.finite([0.5, 0.5])(), points=3, ax=ax)
    assert list(ax.lines[1].get_xdata()) == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"delta": [0], "nu": [0]}, "only one"), ({"nu": []}, "empty"), ({"span": (2, 1)}, "in order")],
)
def test_bad_input_draws_nothing(ax, options, message):
    with pytest.raises(InputError, match=message):
        si.plot_posteriors(poisson, [1], ax=ax, **options)
    assert not ax.lines


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(UnsupportedError, match="pip install matplotlib"):
        si.plot_deviation(poisson(1), poisson(2))


def test_loading_every_name_does_not_load_matplotlib():
    code = "import sys; from symign import *; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
