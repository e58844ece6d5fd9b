import runpy
from collections import Counter
from pathlib import Path

import pytest

from symign.documents.source.parts import Boundary, Hint, Math
from symign.documents.source.passages import passages
from symign.documents.statements.chains import chains
from symign.notation.reading.tokens import tokenize, written
from symign.runtime.errors import InputError, TooLargeError


def tight(tokens):
    return written(tokens).replace(" ", "")


def read(folder, text, name="paper.tex", kind=Math):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [passage for passage in passages(folder / name) if isinstance(passage, kind)]


def shown(folder, text, name="paper.tex"):
    return ["?" if math.problem else tight(math.tokens) for math in read(folder, text, name)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\p}[2][2]{#2^{#1}} $\p x + \p[3]{y}$", ["x^{2}+y^{3}"]),
        (r"\def\d(#1,#2){#1-#2}\let\e\d\def\d{z} \(\e(a,b)\d\)", ["a-bz"]),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee", ["a=b"]),
        (r"\newenvironment{q}{\[}{\]}\begin{q}a\end{q}", ["a"]),
        (r"\DeclarePairedDelimiter\f{(}{)}\providecommand\f{x} $\f*{a}$", [r"\left(a\right)"]),
        (r"\usepackage{physics} $\pdv[2]{f}{x}$", [r"\frac{\partial^{2}f}{\partialx^{2}}"]),
        ("% $a$\n\\iffalse $b$ \\else $c$ \\fi \\verb|$| \\begin{verbatim}$d$\\end{verbatim}", ["c"]),
        (r"\def\a{\a\a} \[ \a \] \[ b \]", ["?", "b"]),
        (r"\def\a#1{\a{#1#1}} \[ \a x \] \[ b \]", ["?", "b"]),
        (r"\def\v#1{#1} \[ \v{a \] \[ b} \] \[ c \]", ["?", "?", "c"]),
        ("$a\n\n\\begin{align} b \\[ c \\] \\input{gone} \\input{paper} $d$", ["?", "?", "c", "?", "?", "d"]),
        (r"\[ a = b \] \[ + c \] \[ -d = e \]", [r"a=b\\+c", "-d=e"]),
        ("$σ² ≤ x₁$", [r"\sigma^{2}\lex_{1}"]),
    ],
)
def test_latex(tmp_path, text, expected):
    assert shown(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nt: $a$\n---\nFrom $5 to $6, `$b$`.\n\n$c$\n```\n$d$\n```\n```math\ne\n```", ["c", "e"]),
        ("> $$\n> a\\_1\n> $$\n\n$$\nb\n> c\n$$", ["a_1", "b>c"]),
        (r"\\(\\alpha\\) $\def\m{\mu}$ \begin{align}\m\end{align}", [r"\alpha", r"\mu"]),
        ("$$ a\n\nand so it goes on\n\n$$ b $$", ["?", "b"]),
    ],
)
def test_markdown(tmp_path, text, expected):
    assert shown(tmp_path, text, "paper.md") == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, ending):
    (math,) = read(tmp_path, f"Café, voilà{ending}{ending}$a × b$".encode(encoding))
    assert (tight(math.tokens), math.line) == (r"a\timesb", 3)


def test_places_hints_and_boundaries(tmp_path):
    (tmp_path / "own.sty").write_text("\\def\\s{\\sigma}")
    (tmp_path / "part.tex").write_text(
        "\\begin{proof}\n% symign: assume \\s > 0\n\\[ a\n=\\s \\]\\end{proof}"
    )
    start, hint, math, end = read(tmp_path, r"\usepackage{own}\input{part}", kind=(Math, Hint, Boundary))
    assert (start.kind, hint.verb, tight(hint.tokens), end.kind) == ("proof", "assume", r"\sigma>0", "end")
    assert (math.tokens[-1], math.source) == ((r"\sigma", str(tmp_path / "part.tex"), 4), "a\n=\\s")


def test_refusals(tmp_path):
    (folder := tmp_path / "paper").mkdir()
    (tmp_path / "other.tex").write_text("$x$")
    (folder / "link.tex").symlink_to(tmp_path / "other.tex")
    found = read(folder, r"\input{../other}\input{link}")
    assert ["outside" in math.problem for math in found] == [True, True]
    with pytest.raises(TooLargeError, match="10 MB"):
        read(folder, b"a" * 10_000_001)
    with pytest.raises(InputError, match="not text"):
        read(folder, b"%PDF-1.5")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"a &= b \nonumber \\ &\quad + c \\[2pt] &\leq d. \label{x}", [r"a = b+c \le d"]),
        (r"a &= b & c &= d \\ &= e & &= f", ["a = b = e", "c = d = f"]),
        (r"a &= b && \text{since } c = 0 \\ &= d", ["a = b = d", "c = 0"]),
        (r"a &= \left( b \right. \\ & \left. + c \right)", [r"a = \left(b+c\right)"]),
        (r"y = x^2 \text{ if } x > 0", ["y = x^2 if x>0"]),
        (r"x_i = 0, \quad i = 1, \ldots, n", [r"x_i = 0 if i=1,\ldots,n"]),
        (r"f &= x & x > 0 \\ &= 0 & \text{otherwise}", ["f = x if x>0", r"f = 0 if \text{otherwise}"]),
        (r"a \overset{!}{=} 0 \implies b \triangleq P(X = 1)", ["a !=! 0", "b := P(X=1)"]),
        (r"a, b > 0", ["a,b > 0"]),
    ],
)
def test_chains(formula, expected):
    def spelt(chain):
        links = zip(chain.relations, chain.sides[1:], strict=True)
        text = tight(chain.sides[0]) + "".join(f" {sign.text} {tight(side)}" for sign, side in links)
        return text + (f" if {tight(chain.guard)}" if chain.guard else "")

    assert [spelt(chain) for chain in chains(tuple(tokenize(formula)))] == expected


def test_mutated_documents_raise_only_our_errors(tmp_path):
    fuzz, counts = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/fuzz_reading.py")), Counter()
    for suffix, text in map(fuzz["sample"], range(100)):
        fuzz["exercise"](tmp_path / f"paper{suffix}", text, counts)
    assert counts["parsed"] > 20
