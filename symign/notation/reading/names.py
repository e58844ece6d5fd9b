"""The names of symbols and functions: a letter or a word with its accents, font, index, primes and stars."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Cursor, ReadError, Tokens, split, texts
from symign.notation.text import LETTERS

GREEK = {
    *LETTERS.values(),
    *[r"\ell", r"\hbar", r"\varepsilon", r"\varphi", r"\vartheta", r"\varrho", r"\varsigma", r"\varkappa"],
}
ACCENTS = {r"\hat", r"\tilde", r"\bar", r"\dot", r"\ddot", r"\check", r"\breve", r"\vec", r"\underline"}
DECORATIONS = ACCENTS | {r"\boldsymbol", r"\mathbf", r"\mathcal", r"\mathbb"}
SEPARATORS = {",", ";", "|", r"\mid", r"\|"}
CONNECTIVES = {
    "if",
    "for",
    "and",
    "or",
    "otherwise",
    "else",
    "where",
    "with",
    "when",
    "as",
    "all",
    "is",
    "then",
}
_MARKS = {"*": "*", r"\star": r"^{\star}", "+": "^+", "-": "^-", r"\dagger": "^dagger", r"\circ": "^circ"}
_IN_FONT = re.compile(r"\\math(rm|cal|bb|frak|bf)\{([A-Za-z][A-Za-z0-9.-]*|1)\}")


@dataclass(frozen=True)
class Name:
    """`power` is a superscript that came before the index, as in σ^2_1. It is no part of the name."""

    stem: str
    index: Tokens = ()
    primes: int = 0
    marks: str = ""
    power: Tokens | None = None

    @cached_property
    def text(self) -> str:
        index = "".join(_word(text) for text in texts(self.index) if text not in ("{", "}"))
        index = index and (f"_{index}" if index.isalnum() else f"_{{{index}}}")
        return self.stem + index + "'" * self.primes + self.marks

    @cached_property
    def family(self) -> str:
        """The name without its index."""
        return replace(self, index=()).text

    @property
    def is_vector(self) -> bool:
        return any(mark in self.stem for mark in (r"\mathbf", r"\boldsymbol", "_vec", r"\vec", r"\underline"))


@dataclass(frozen=True)
class Head:
    """What a definition can define: a name, or a name applied to names and powers of names."""

    name: str
    parameters: tuple[str, ...] = ()


def _word(text: str) -> str:
    upright = _IN_FONT.fullmatch(text)
    if upright and upright[1] == "rm":
        return upright[2]
    return text[1:] if text in GREEK or text in (r"\max", r"\min") else text


def is_letter(text: str) -> bool:
    if len(text) == 1:
        return text.isascii() and text.isalpha()
    return text in GREEK or (bool(_IN_FONT.fullmatch(text)) and _word(text) not in CONNECTIVES)


def read_name(cursor: Cursor) -> Name | None:
    """Take a name, if one comes next."""
    start = cursor.position
    name = _stem(cursor)
    if name is None:
        cursor.position = start
        return None
    while True:
        before = cursor.position
        if cursor.accept("'"):
            name = replace(name, primes=name.primes + 1)
        elif not name.index and cursor.accept("_"):
            name = replace(name, index=tuple(cursor.argument()))
            if not name.index:
                raise cursor.error("the subscript is empty")
        elif name.power is None and cursor.accept("^"):
            script = cursor.argument()
            words = texts(script)
            primes = next((n for n, word in enumerate(words) if word not in (r"\prime", "'")), len(words))
            if words and words[0] in _MARKS and len(set(words)) == 1:
                name = replace(name, marks=name.marks + _MARKS[words[0]] * len(words))
            elif primes or (words[:1] in (("*",), (r"\star",)) and words[1:]):
                marks = "" if primes else _MARKS[words[0]]
                power = script[primes or 1 :] or None
                name = replace(name, primes=name.primes + primes, marks=name.marks + marks, power=power)
            elif len(words) == 1 and re.fullmatch(r"\\mathrm\{\w\w+\}", words[0]):
                name = replace(name, marks=f"{name.marks}^{_word(words[0])}")
            elif cursor.peek() == "_" and not name.index:
                name = replace(name, power=script)
            else:
                cursor.position = before
                return name
        else:
            return name


def _stem(cursor: Cursor) -> Name | None:
    text = cursor.peek()
    if is_letter(text):
        cursor.take()
        return Name(text if text in (r"\mathrm{e}", r"\mathrm{i}", r"\mathrm{d}") else _word(text))
    if text in DECORATIONS:
        cursor.take()
        inner = whole_name(cursor.argument())
        if inner is None:
            return None
        if text in ACCENTS and inner.stem.isalpha():
            return replace(inner, stem=f"{inner.stem}_{text[1:]}")
        return replace(inner, stem=f"{text}{{{inner.stem}}}")
    if text == "{" and (is_letter(cursor.peek(1)) or cursor.peek(1) in DECORATIONS):
        inner = whole_name(cursor.group())
        return None if inner is None or (inner.index and cursor.peek() == "_") else inner
    return None


def whole_name(tokens: Tokens) -> Name | None:
    """The name that `tokens` are, if they are nothing more."""
    cursor = Cursor(tokens)
    name = read_name(cursor)
    return name if name and not cursor.peek() and name.power is None else None


def parameter(tokens: Tokens) -> tuple[Name, Tokens | None] | None:
    """A name, and the numerical power that it is raised to, as the σ² of N(x; μ, σ²)."""
    cursor = Cursor(tokens)
    name = read_name(cursor)
    if name is None:
        return None
    power = cursor.argument() if name.power is None and cursor.accept("^") else name.power
    if cursor.peek() or (power is not None and not re.fullmatch("-?[1-9]", "".join(texts(power)))):
        return None
    return replace(name, power=None), power


def signature(tokens: Tokens) -> tuple[Name, list[tuple[Name, Tokens | None]], list[str]] | None:
    """The name, the parameters and the signs between them, if `tokens` could be the left of a definition."""
    cursor = Cursor(tokens)
    name = read_name(cursor)
    if name is None or name.power is not None:
        return None
    if not cursor.peek():
        return name, [], []
    if cursor.peek() != "(":
        return None
    parts, separators = split(cursor.group(), SEPARATORS)
    parameters = [found for part in parts if (found := parameter(part))]
    if cursor.peek() or len({found.text for found, _ in parameters}) < len(parts):
        return None
    return name, parameters, separators


def head(tokens: Tokens) -> Head | None:
    """Whether a side is just a name, or a name applied to names."""
    try:
        found = signature(clean(tokens))
    except (ReadError, RecursionError):
        return None
    return found and Head(found[0].text, tuple(name.text for name, _ in found[1]))
