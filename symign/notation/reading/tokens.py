"""LaTeX source as TeX's tokens, each with its place."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symign.notation.reading.characters import CLUSTER, spelling


class Token(NamedTuple):
    """One control sequence, one character, or " " for a run of white space."""

    text: str
    file: str = ""
    line: int = 1


_PIECE = re.compile(rf"\\[a-zA-Z]+|\\.|%[^\n]*\n?[ \t]*|\s+|{CLUSTER}|.", re.DOTALL)
_WORD = re.compile(r"\\[a-zA-Z]+")


def tokenize(source: str, file: str = "", line: int = 1) -> list[Token]:
    """The tokens of a formula, without its comments. Unicode signs become their commands."""
    tokens = []
    for piece in _PIECE.findall(source):
        if piece.isspace():
            tokens.append(Token(" ", file, line))
        elif piece[0] == "\\":
            tokens.append(Token("\\ " if piece[1:].isspace() else piece, file, line))
        elif piece[0] != "%":
            texts = (piece,) if piece.isascii() else _PIECE.findall(spelling(piece))
            tokens += [Token(text, file, line) for text in texts]
        line += piece.count("\n")
    return tokens


def group_at(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token], int]:
    """The argument that starts here, without its braces, and where it ends."""
    while at < len(tokens) and tokens[at].text == " ":
        at += 1
    if at >= len(tokens) or tokens[at].text != "{":
        return tokens[at : at + 1], min(at + 1, len(tokens))
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if depth == 0:
            return tokens[at + 1 : end], end + 1
    return tokens[at + 1 :], len(tokens)


def written(tokens: Iterable[Token]) -> str:
    """Source text that gives these tokens."""
    pieces: list[str] = []
    for token in tokens:
        if pieces and token.text[:1].isalpha() and _WORD.fullmatch(pieces[-1]):
            pieces.append(" ")
        pieces.append(token.text)
    return "".join(pieces).strip()
