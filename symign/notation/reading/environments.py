"""Cases and matrices."""

import re
from typing import Any

from sympy import ImmutableMatrix, Or, Piecewise, S, Symbol

from symign.notation.reading import building
from symign.notation.reading.conditions import read_condition
from symign.notation.reading.cursor import Cursor, Tokens, shown, split
from symign.notation.reading.grammar import RELATIONS, Grammar
from symign.notation.reading.vanishing import is_impossible

_MATRIX = re.compile(r"([pbv]?(small)?matrix|array)\*?")
_CASES = re.compile(r"[dr]?cases\*?")
_OTHERWISE = re.compile(r",?(\\mathrm\{(otherwise|else|elsewhere|o\.?w)[.,]?\})[.,;]?")


def read_environment(parser: Grammar, as_cases: bool = False) -> Any:
    kind = parser.peek()[len(r"\begin{") : -1]
    if not (_MATRIX.fullmatch(kind) or _CASES.fullmatch(kind) or (as_cases and "aligned" in kind)):
        raise parser.error(f"the environment {kind} is not read inside a formula")
    cursor = Cursor(parser.group())
    if parser.peek(-1) != rf"\end{{{kind}}}":
        raise parser.error(f"the environment {kind} is never closed")
    if kind in ("array", "alignedat"):
        cursor.argument()
    lines = (_without_gap(line) for line in split(cursor.tokens[cursor.position :], {r"\\"})[0])
    rows = [split(line, {"&"})[0] for line in lines if line]
    if as_cases or _CASES.fullmatch(kind):
        return _cases(parser, rows)
    if len({len(row) for row in rows}) != 1 or max(len(rows), len(rows[0])) > building.MAX_MATRIX:
        raise parser.error(
            f"a matrix has rows of one length, and at most {building.MAX_MATRIX} rows and columns"
        )
    matrix = ImmutableMatrix([[parser.scalar(_bare(entry)) for entry in row] for row in rows])
    return building.determinant(matrix) if kind.startswith("v") else matrix


def read_braced_cases(parser: Grammar) -> Any:
    r"""\left\{ \begin{array} ... \end{array} \right."""
    parser.take()
    value = read_environment(parser, as_cases=True)
    parser.expect(r"\right.")
    return value


def _without_gap(line: Tokens) -> Tokens:
    gap = re.match(r"\[-?[0-9.]+(pt|em|ex|mm|cm)\]", shown(line[:10]))
    return line[gap.end() :] if gap else line


def _bare(tokens: Tokens) -> Tokens:
    while tokens and tokens[-1].text in (",", ".", ";"):
        tokens = tokens[:-1]
    return tokens


def _cases(parser: Grammar, rows: list[list[Tokens]]) -> Any:
    pieces: list[tuple[Any, Any]] = []
    others: list[tuple[Any, Any]] = []
    for row in rows:
        value, *rest = [cell for cell in row if cell] or row
        condition = [token for cell in rest for token in cell]
        if condition and condition[0].text == ",":
            condition = condition[1:]
        is_last = _OTHERWISE.fullmatch(shown(condition))
        pieces.append((parser.scalar(_bare(value)), S.true if is_last else _condition(parser, condition)))
        others += [pieces.pop()] if is_last else []
    if not pieces + others:
        raise parser.error("there are no cases")
    return Piecewise(*pieces, *others)


def _condition(parser: Grammar, tokens: Tokens) -> Any:
    """A comma means "and", but "or" between conditions that cannot hold together, as in x < 0, x > 1."""
    parts = split(_bare(tokens), {","})[0]
    if len(parts) > 1 and all(split(part, RELATIONS)[1] for part in parts):
        # The parameter of a definition has a value by now, which must not decide how the comma is read.
        with parser.binding({name: Symbol(name, real=True) for name in parser.bound}):
            is_choice = is_impossible(read_condition(parser, tokens), parser.scope.facts)
        if is_choice:
            return Or(*(read_condition(parser, part) for part in parts))
    return read_condition(parser, tokens)
