"""The kinds of passage that a document is read into."""

from dataclasses import dataclass

from symign.notation.reading.tokens import Token


@dataclass(frozen=True)
class Prose:
    """The words between formulas, without markup. A blank line in it ends a paragraph."""

    text: str
    file: str
    line: int


@dataclass(frozen=True)
class Math:
    """A formula with the author's macros expanded. `problem` says why it cannot be read, if so."""

    tokens: tuple[Token, ...]
    is_display: bool
    file: str
    line: int
    label: str = ""
    source: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Hint:
    """A comment `symign: verb ...`."""

    verb: str
    tokens: tuple[Token, ...]
    file: str
    line: int


@dataclass(frozen=True)
class Boundary:
    """The start of a chapter, section, subsection, exercise, theorem, proof or item, or an end."""

    kind: str
    title: str
    file: str
    line: int


Passage = Prose | Math | Hint | Boundary
