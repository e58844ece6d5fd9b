"""Whole processes, with their start-up and their workers: imports, and each use of the command."""

import compileall
import json
import sys
import tempfile
from pathlib import Path

import sympy as sp
from formulas import at_point
from harness import FIRST, HELD_OUT, LATER, Task, Unsolved

import symign as si

PYTHON, SYMIGN = [sys.executable, "-c"], [sys.executable, "-m", "symign"]
REPEATS = 3
# The arguments, and what the output must hold.
START_UP = {
    "`import symign`": ([*PYTHON, "import symign; print(symign.__name__)"], "symign"),
    "`import symign`, then `Parameter`": (
        [*PYTHON, "import symign; print(symign.Parameter('alpha'))"],
        "alpha",
    ),
    "`import symign`, then `verify`": ([*PYTHON, "import symign; print(symign.verify.__name__)"], "verify"),
    "`symign --help`": ([*SYMIGN, "--help"], "describe"),
    "`symign verify -e`": ([*SYMIGN, "verify", "-e", "(x + y)^3 = x^3 + 3 x^2 y + 3 x y^2 + y^3"], "proved"),
}
# The LaTeX, the digits, the value, and the same for mpmath and for PARI.
NUMBERS = {
    LATER: [
        (
            r"\int_0^\infty e^{-x^2} dx",
            50,
            sp.sqrt(sp.pi) / 2,
            "quad(lambda x: exp(-x**2), [0, inf])",
            "intnum(x = 0, [oo, 1], exp(-x^2))",
        ),
    ],
    HELD_OUT: [
        (
            r"\sum_{k=1}^\infty \frac{1}{k^2 (k + 1)}",
            100,
            sp.pi**2 / 6 - 1,
            "nsum(lambda k: 1 / (k**2 * (k + 1)), [1, inf])",
            "sumnum(k = 1, 1 / (k^2 * (k + 1)))",
        )
    ],
}
# The arguments, a point, and there the entropy and the first component of the metric.
SHEETS = {
    LATER: {
        "gamma": (["gamma"], {"shape": "2", "rate": "3"}, [1 + sp.EulerGamma - sp.log(3), sp.pi**2 / 6 - 1]),
        "a density in LaTeX": (
            ["--density", r"a e^{-a x}", "--support", "x > 0", "--assume", "a > 0"],
            {"a": "3"},
            [1 - sp.log(3), sp.Rational(1, 9)],
        ),
    },
    HELD_OUT: {"beta": (["beta"], {"a": "2", "b": "1"}, [sp.S.Half - sp.log(2), sp.Rational(1, 4)])},
}
SECTION = r"""
\section{Case @}
Let $a > 0$ and $f(x) = x^{@} + a$. Then
\begin{align}
  \int_0^1 f(x) \, dx &= \frac{1}{@ + 1} + a \\ &= \frac{1 + a + @ a}{@ + 1},
\end{align}
and $(y + @)^2 = y^2 + 2 \cdot @ y + @^2$. Likewise
\[ \int_0^\infty x e^{-(a + @) x} \, dx = \frac{1}{(a + @)^2}. \]
"""
NOTE = r"""
# Waiting time @

Let $\lambda > 0$ and $X \sim \mathrm{Exp}(\lambda)$. Its moments follow from

$$\int_0^\infty x^{@} \lambda e^{-\lambda x} \, dx = \frac{@!}{\lambda^{@}}.$$

A student wrote

$$\int_0^\infty e^{-@ \lambda x} \, dx = \frac{2}{@ \lambda}.$$
"""
MOMENTS = r"""
\section{Order @}
For $\sigma > 0$, let $g(x) = e^{-x^2 / (@ \sigma^2)}$. Then
\begin{align}
  \int_0^\infty x g(x) \, dx &= \frac{@ \sigma^2}{2}, \\
  \sum_{k=0}^\infty \frac{k}{@^k} &= \frac{@}{(@ - 1)^2}, \\
  \int_0^1 t^{@} \log t \, dt &= \frac{1}{(@ + 1)^2}.
\end{align}
"""
# A section in which @ is its number, the file's suffix, the numbers of sections, and which claims hold.
PAPERS = {
    FIRST: {"powers": (SECTION, ".tex", [15, 150], [True] * 4)},
    LATER: {"waiting times": (NOTE, ".md", [5], [True, False])},
    HELD_OUT: {"moments": (MOMENTS, ".tex", [10], [True, True, False])},
}


def printing(arguments, expected):
    return [lambda clock: expected in clock.command(arguments)] * REPEATS


def evaluation(group, latex, digits, value, in_mpmath, in_pari):
    def number(*arguments):
        return lambda clock: [clock.command(arguments).strip()]

    peers = {
        "mpmath": number(*PYTHON, f"from mpmath import *; mp.dps = {digits + 5}; print({in_mpmath})"),
        "PARI": number("sh", "-c", f"echo '{in_pari}' | gp -q -f -D realprecision={digits + 5}"),
    }
    ours = number(*SYMIGN, "evaluate", latex, f"--digits={digits}")
    return Task(
        "symign evaluate", f"`{latex}`", group, lambda: at_point(value, {}, digits + 5), ours, peers, digits
    )


def sheet(group, name, arguments, point, values):
    def ours(clock):
        items = json.loads(clock.command([*SYMIGN, "describe", *arguments, "--json"]))["items"]
        sides = [next(iter(items[item]["formulas"].values()))["text"] for item in ("entropy", "metric")]
        return at_point(
            [sp.sympify(side, {name: sp.Symbol(name) for name in point}) for side in sides], point
        )

    return Task("symign describe", name, group, lambda: at_point(values, {}), ours)


def records(clock, *files):
    return json.loads(clock.command([*SYMIGN, "verify", "--jobs=1", "--json", *files]))["claims"]


def paper(group, name, section, suffix, count, truths):
    def ours(clock):
        text = "".join(section.replace("@", str(number + 2)) for number in range(count))
        if suffix == ".tex":
            text = rf"\documentclass{{article}}\begin{{document}}{text}\end{{document}}"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "paper" + suffix)
            path.write_text(text, "utf-8")
            statuses = [
                record["status"] for record in records(clock, path) if record["status"] != "definition"
            ]
        if {"skipped", "undecided"} & set(statuses):
            raise Unsolved(f"not all are decided: {statuses}")
        return [si.Status(status).holds for status in statuses]

    return Task(
        "symign verify FILE", f"{name}, {count * len(truths)} claims", group, lambda: truths * count, ours
    )


def shipped(clock):
    claims = records(clock)
    return bool(claims) and all(claim["passed"] for claim in claims)


def tasks():
    # An installed package has its bytecode, as SymPy does, even where Python is told not to write any.
    compileall.compile_dir(Path(si.__file__).parent, quiet=2)
    for name, row in START_UP.items():
        peers = {"SymPy": printing([*PYTHON, "import sympy; print(sympy.__name__)"], "sympy")}
        yield Task("start-up", name, FIRST, lambda: True, printing(*row), peers)
    for group, rows in NUMBERS.items():
        yield from (evaluation(group, *row) for row in rows)
    for group, rows in SHEETS.items():
        yield from (sheet(group, name, *row) for name, row in rows.items())
    for group, rows in PAPERS.items():
        for name, (section, suffix, counts, truths) in rows.items():
            yield from (paper(group, name, section, suffix, count, truths) for count in counts)
    yield Task("symign verify", "the derivations that ship", FIRST, lambda: True, shipped)
