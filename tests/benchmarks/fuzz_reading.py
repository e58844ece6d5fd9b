r"""Mutation fuzzing of the tokeniser, macro expander, chains and parser: fuzz_reading.py SECONDS [SEED].

A find is any exception but SymignError, or an input that takes over 2 s of CPU.
"""

import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

from symign.documents.source.parts import Math
from symign.documents.source.passages import passages
from symign.documents.statements.chains import chains
from symign.notation.reading.parser import parse
from symign.notation.reading.scope import Scope
from symign.notation.reading.tokens import tokenize, written
from symign.runtime.errors import SymignError

CPU_LIMIT = 2
FORMULAS = r"""
\int_0^\infty x^{a-1} e^{-bx} \, dx = \frac{\Gamma(a)}{b^a}, \quad a, b > 0
\sum_{i=1}^n (x_i - \mu)^2 &= \sum_i x_i^2 - 2 n \mu \bar{x} \\ &\quad + n \mu^2 \tag{3}
P: X \sim \mathcal{N}(\mu, \sigma^2) \Rightarrow \mathbb{E}[X^2] \overset{!}{=} \mathrm{Var}(X)
f(x) := \begin{cases} \sqrt[3]{x} & \text{if $x > 0$} \\ |x|! & \text{otherwise} \end{cases}
\lim_{t \to 0^+} \frac{\partial^2}{\partial t^2} \log_2 \left( 1 + t \right) \approx -1.44
\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} \le \left[ \sin^2 x \right]_0^{\pi} + \text{const}
\mathrm{KL}[p \| q] = \int p(x) \ln \frac{p(x)}{q(x)} dx \propto \prod_{k=1}^{9} \binom{n}{k} σ²
\m{x} + \m[2]{y} = \abs*{\pdv[2]{f}{x}} \d(1,2) \boxed{<x^2>}
""".strip().splitlines()
MACROS = r"\newcommand{\m}[2][1]{#2^{#1}}\def\d(#1,#2){#1-#2}\let\e\m\DeclareMathOperator{\tr}{tr}"
FRAMES = [
    (
        ".tex",
        "\\usepackage{physics}MACROS\n\\section{A}\\begin{align}BODY\\end{align} % symign: assume a>0\n",
    ),
    (".tex", r"MACROS\def\be{\begin{equation}}\def\ee{\end{equation}}\be BODY \ee \input{part} \verb|$|"),
    (".tex", r"MACROS\newenvironment{q}[1]{\[#1}{\]}\newif\ifa\ifa $x$\else\begin{q}{}BODY\end{q}\fi"),
    (".md", "---\na: b\n---\n# A\n$MACROS$ costs $5.\n> $$\n> BODY\n> $$\n<!-- symign: skip -->"),
    (".md", "`$` \\(BODY\\)\n\n```math\nx\n```\n1. \\begin{align}a&=b\\end{align}"),
]
EXTRAS = r"""{ } $ $$ \[ \] \\ & # #1 ^ _ % ' . , \left \right \begin \end \def\a{\a\a}\a \csname \iffalse
    \expandafter \def\b#1{\b{#1#1}}\b \text{ \input{paper} 9^{9^{9}} 99999 0 ``` <!-- \let \ensuremath"""
PIECE = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
VOCABULARY = [*PIECE.findall(" ".join(FORMULAS) + MACROS), *EXTRAS.split() * 3, "\n\n", "\r", "\u0302"]


class TooSlow(BaseException):
    pass


def mutated(text, chance):
    pieces = PIECE.findall(text)
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randrange(len(pieces) + 1)
        span = slice(start, start + chance.choice((0, 1, 1, 3, 12)))
        other = PIECE.findall(chance.choice(FORMULAS))
        repeated = pieces[span] * chance.choice((2, 2, 5, 300))
        splice = other[chance.randrange(len(other)) :][:10]
        pieces[span] = chance.choice(([], [chance.choice(VOCABULARY)], repeated, splice))
    return "".join(pieces)


def sample(seed):
    chance = random.Random(seed)
    suffix, frame = chance.choice(FRAMES)
    text = frame.replace("MACROS", MACROS).replace("BODY", mutated(chance.choice(FORMULAS), chance))
    return suffix, mutated(text, chance) if chance.random() < 0.5 else text


def exercise(path, text, counts):
    written(tokenize(text))
    path.write_text(text, encoding="utf-8")
    with suppress(SymignError):
        for math in [passage for passage in passages(path) if isinstance(passage, Math)]:
            for side in [side for chain in chains(math.tokens) for side in chain.sides]:
                counts["sides"] += 1
                with suppress(SymignError):
                    parse(side, Scope())
                    counts["parsed"] += 1


def interrupt(*_):
    raise TooSlow


def main(seconds, seed=0):
    signal.signal(signal.SIGPROF, interrupt)
    counts, end = Counter(), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < end:
            suffix, text = sample(seed)
            signal.setitimer(signal.ITIMER_PROF, CPU_LIMIT)
            try:
                exercise(Path(folder, "paper" + suffix), text, counts)
            except (Exception, TooSlow) as error:  # noqa: BLE001 - every other exception is a find
                signal.setitimer(signal.ITIMER_PROF, 0)
                counts["finds"] += 1
                frames = [f for f in traceback.extract_tb(error.__traceback__) if "symign" in f.filename]
                places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-3:]]
                print(f"seed {seed}: {error!r:.100} at {places}\n    {text!r:.600}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
            counts["documents"] += 1
            seed += 1
    print(f"{dict(counts)} in {time.process_time():.0f} s of CPU")
    return bool(counts["finds"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3])))
