"""A place in a list of cleaned tokens, and the error that says where reading stopped."""

import re
from collections.abc import Collection, Iterator, Sequence

from symign.notation.reading.tokens import Token
from symign.runtime.errors import InputError

Tokens = Sequence[Token]

OPENING = {"{", "(", "[", r"\{", r"\lvert", r"\left.", r"\langle", r"\lfloor", r"\lceil"}
_DEEPEST_BARE_ARGUMENT = 6
CLOSING = {"}", ")", "]", r"\}", r"\rvert", r"\right.", r"\rangle", r"\rfloor", r"\rceil"}
_SHOWN = 12


class ReadError(InputError):
    """A formula cannot be read to its end. The message says where and why."""

    def __init__(self, message: str, token: Token | None = None) -> None:
        super().__init__(message)
        self.token = token


def nesting(text: str) -> int:
    """1 for a token that opens a group, -1 for one that closes it."""
    return (text in OPENING or text.startswith(r"\begin{")) - (text in CLOSING or text.startswith(r"\end{"))


def texts(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def shown(tokens: Tokens) -> str:
    """Cleaned tokens as LaTeX."""
    return re.sub(r"(\\[a-zA-Z]+)\0(?=[a-zA-Z])", r"\1 ", "\0".join(texts(tokens))).replace("\0", "")


def outermost(tokens: Tokens, start: int = 0) -> Iterator[tuple[int, str]]:
    """The places and texts outside all groups, up to and with the token that closes the surrounding one."""
    depth = 0
    for place in range(start, len(tokens)):
        text = tokens[place].text
        if not depth and (place == start or tokens[place - 1].text not in ("^", "_")):
            yield place, text
        # An evaluation bar has no partner.
        is_bar = text == r"\rvert" and not depth
        depth += 0 if is_bar else nesting(text)
        if depth < 0:
            return


def split(tokens: Tokens, separators: Collection[str]) -> tuple[list[Tokens], list[str]]:
    """The parts between the outermost `separators`, and the separators found."""
    cuts = [place for place, text in outermost(tokens) if text in separators]
    parts = [tokens[low + 1 : high] for low, high in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return parts, [tokens[place].text for place in cuts]


class Cursor:
    def __init__(self, tokens: Tokens, position: int = 0) -> None:
        self.tokens = tokens
        self.position = position

    def peek(self, ahead: int = 0) -> str:
        """The text of a token, or "" past the end."""
        place = self.position + ahead
        return self.tokens[place].text if 0 <= place < len(self.tokens) else ""

    def take(self) -> Token:
        if self.position >= len(self.tokens):
            raise self.error("something is missing")
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *options: str) -> str:
        """Take the next token if it is one of `options`, and give its text."""
        return self.take().text if self.peek() in options else ""

    def expect(self, *options: str) -> str:
        if self.peek() not in options:
            raise self.error(f"expected {' or '.join(options)}")
        return self.take().text

    def finish(self) -> None:
        if self.peek():
            raise self.error(f"{self.peek()} was not expected")

    def group_end(self, start: int) -> int:
        """The place of the token that closes the group opened at `start`."""
        depth = 0
        for place in range(start, len(self.tokens)):
            depth += nesting(self.tokens[place].text)
            if depth <= 0:
                return place
        self.position = start
        raise self.error(f"{self.peek()} is never closed")

    def group(self) -> Tokens:
        """Take a group in any kind of brackets, and give what is inside."""
        start = self.position
        if nesting(self.peek()) != 1:
            raise self.error("expected an opening bracket")
        self.position = self.group_end(start) + 1
        return self.tokens[start + 1 : self.position - 1]

    def argument(self, depth: int = 0) -> Tokens:
        """Take an argument as TeX does: a group in braces, or one token."""
        if self.peek() == "{":
            inside = self.group()
            if self.peek(-1) != "}":
                raise self.error("the brackets before this do not match")
            return inside
        if depth > _DEEPEST_BARE_ARGUMENT:
            raise self.error(f"more than {_DEEPEST_BARE_ARGUMENT} commands in a row have no braces")
        start = self.position
        for _ in range(
            {r"\frac": 2, r"\sqrt": 1, r"\bar": 1, r"\hat": 1, r"\tilde": 1}.get(self.take().text, 0)
        ):
            self.argument(depth + 1)
        return self.tokens[start : self.position]

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """Take a subscript and a superscript, in either order."""
        found: dict[str, Tokens] = {}
        while self.peek() in ("_", "^") and self.peek() not in found:
            mark = self.take().text
            found[mark] = self.argument()
        return found.get("_"), found.get("^")

    def since(self, start: int) -> str:
        return shown(self.tokens[start : self.position])

    def error(self, why: str) -> ReadError:
        rest = self.tokens[self.position :]
        if rest:
            return ReadError(f"stopped at `{shown(rest[:_SHOWN])}`: {why}", rest[0])
        if self.tokens:
            return ReadError(f"stopped after `{shown(self.tokens[-_SHOWN:])}`: {why}", self.tokens[-1])
        return ReadError("stopped at an empty formula or group: expected an expression")
