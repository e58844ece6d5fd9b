"""A formula's LaTeX as nested boxes, each with an estimate of its width in points at a size of 10."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

RELATIONS = {"=", "<", ">", ":", r"\leq", r"\geq", r"\neq", r"\approx", r"\propto", r"\mid", r"\to", r"\in"}
BINARY = {"+", "-", r"\cdot", r"\times"}
WORDS = {
    "log",
    "exp",
    "lim",
    "max",
    "min",
    "sin",
    "cos",
    "tan",
    "cot",
    "sec",
    "csc",
    "arg",
    "det",
    "sinh",
    "cosh",
}
WORDS |= {"tanh", "coth", "arcsin", "arccos", "arctan"}

_TOKEN = re.compile(
    r"\s*(\\(?:begin|end)\{\w+\}|\\(?:left|right|middle)(?![a-z])\s*(?:\\[a-zA-Z]+|\\?.)|\\[a-zA-Z]+|\\.|\S)",
    re.DOTALL,
)
_ARGUMENTS = {"^": 1, "_": 1, r"\frac": 2, r"\binom": 2} | {
    f"\\{name}": 1
    for name in ("sqrt", "text", "operatorname", "mathrm", "boldsymbol", "hat", "bar", "tilde", "overline")
}
# Computer Modern's widths, rounded up. A sign's width includes the space around it.
_WIDTHS = {
    **dict.fromkeys("0123456789/*acegosvz", 5.05),
    **dict.fromkeys("bdfhknpquxy", 5.9),
    **dict.fromkeys("ijlt()[]", 3.9),
    "r": 4.8,
    "m": 8.8,
    "w": 7.5,
    "M": 10.8,
    "W": 10.9,
    "I": 5.2,
    ".": 2.8,
    ",": 4.5,
    "'": 2.9,
    "|": 2.8,
    **dict.fromkeys(RELATIONS, 13.4),
    **dict.fromkeys(BINARY, 12.3),
    **{f"\\{word}": 4.6 * len(word) + 4 for word in WORDS},
    r"\int": 12,
    r"\sum": 16.2,
    r"\prod": 14.5,
    r"\infty": 10,
    r"\quad": 10,
    r"\qquad": 20,
    r"\,": 1.7,
    r"\to": 15.6,
    r"\ldots": 13.4,
    r"\langle": 3.9,
    r"\rangle": 3.9,
    ":": 8.4,
    r"\mid": 8.4,
    r"\cdot": 7.3,
    r"\delta": 4.9,
    r"\theta": 5,
    r"\nu": 5.6,
    r"\eta": 5.4,
    r"\%": 8.4,
    r"\&": 7.8,
    r"\#": 8.4,
    "$": 0,
}
_SCRIPT_SIZE = 0.82


class Box(NamedTuple):
    """`tex` is the source, with the space before it. `head` is its first token, and `parts` its contents."""

    tex: str
    head: str
    width: float
    parts: tuple[tuple["Box", ...], ...] = ()
    closer: str = ""


@lru_cache(maxsize=64)
def parse(tex: str) -> tuple[Box, ...]:
    tokens = ((match[0], match[1]) for match in _TOKEN.finditer(tex))
    return _sequence(tokens, "")[0]


def width(tex: str) -> float:
    return total(parse(tex))


def total(boxes: tuple[Box, ...]) -> float:
    return sum(box.width for box in boxes)


def source(boxes: tuple[Box, ...]) -> str:
    return "".join(box.tex for box in boxes)


def cells(boxes: tuple[Box, ...]) -> list[list[tuple[Box, ...]]]:
    """The rows of a matrix or of cases."""
    rows: list[list[list[Box]]] = [[[]]]
    for box in boxes:
        if box.head == r"\\":
            rows.append([[]])
        elif box.head == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(box)
    return [[tuple(cell) for cell in row] for row in rows]


def _sequence(tokens: Iterator[tuple[str, str]], until: str) -> tuple[tuple[Box, ...], str]:
    boxes: list[Box] = []
    for tex, head in tokens:
        if until and head.startswith(until) and not head.startswith(r"\rightarrow"):
            return tuple(boxes), tex
        boxes.append(_box(tex, head, tokens))
    return tuple(boxes), ""


def _box(tex: str, head: str, tokens: Iterator[tuple[str, str]]) -> Box:
    fenced = head.startswith(r"\left") and not head[5:6].isalpha()
    if until := "}" if head == "{" else r"\right" if fenced else r"\end{" * head.startswith(r"\begin{"):
        inside, closer = _sequence(tokens, until)
        size = _table_width(inside) if until == r"\end{" else total(inside) + fenced * _fences(source(inside))
        return Box(tex + source(inside) + closer, head, size, (inside,), closer.strip())
    if head not in _ARGUMENTS:
        return Box(tex, head, _glyph(head))
    arguments = tuple(_box(*next(tokens, ("", "")), tokens) for _ in range(_ARGUMENTS[head]))
    parts = tuple(argument.parts[0] if argument.head == "{" else (argument,) for argument in arguments)
    size = max(map(total, parts))
    if head in ("^", "_"):
        # Signs have no space around them in a script.
        size = _SCRIPT_SIZE * (size - 4.4 * sum(box.head in ("+", "-", "=") for box in parts[0])) + 0.6
    elif head == r"\text":
        size += 3.4 * source(parts[0]).count(" ")
    size += {r"\frac": 2.4, r"\binom": 15, r"\sqrt": 10, r"\operatorname": 3.4}.get(head, 0)
    return Box(tex + source(arguments), head, size * (1.15 if head == r"\boldsymbol" else 1), parts)


def _glyph(head: str) -> float:
    return _WIDTHS.get(head, 8.6 if head.lstrip("\\")[:1].isupper() else 6.6)


def _fences(inside: str) -> float:
    """A pair of brackets grows wider with the height of what it holds."""
    if re.search(r"\\(frac|int|sum|prod|begin|binom|lim)", inside):
        return 19
    return 13.6 if "^" in inside or r"\sqrt" in inside else 9.6


def _table_width(inside: tuple[Box, ...]) -> float:
    rows = cells(inside)
    columns = range(max(map(len, rows)))
    return sum(10 + max(total(row[column]) for row in rows if column < len(row)) for column in columns)
