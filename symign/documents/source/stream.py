"""The tokens of TeX source, read on demand, and the arguments that commands take from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from symign.documents.source.files import Source
from symign.notation.reading.characters import CLUSTER
from symign.runtime.errors import InputError, TooLargeError


class Piece(NamedTuple):
    """A token, or a run of letters, with its span in the source.

    One that comes from a macro has the place of the use, and `depth` counts the macros in between.
    """

    text: str
    source: Source
    line: int
    start: int
    end: int
    depth: int = 0

    def saying(self, text: str) -> "Piece":
        return Piece(text, *self[1:])


class BrokenError(InputError):
    """A fault in the source that costs only the formula that it touches."""


class RunawayError(BrokenError):
    """A macro whose expansion is over the limits."""

    def __init__(self, message: str, use: Piece) -> None:
        super().__init__(message)
        self.use = use


HINT = re.compile(r"\s*symign\s*:\s*([a-zA-Z-]*)(.*)", re.DOTALL)
_PIECE = re.compile(
    r"(?P<verbatim>\\begin ?\{(?P<name>[a-zA-Z*]{1,40})\})"
    r"|(?P<code>\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s{\[]).{0,300}?(?P=mark)"
    r"|\\(?:url|href|lstinline)\{[^{}\n]{0,500}\})"
    r"|\\[a-zA-Z@]+|\\[\s\S]|(?P<comment>%.*(?:\n[ \t]*+(?!\n))?)|(?P<space>\s+)"
    rf"|{CLUSTER}|[a-zA-Z]+(?![\u0300-\u030f])|."
)
_VERBATIM = "verbatim verbatim* Verbatim lstlisting minted comment alltt filecontents filecontents* pycode"
_FORMULA_ENDS = {"\\par", "\\]", "\\)", "\\item", "\\section", "\\subsection"}
_FREE_WORK, _WORK_PER_CHARACTER = 200_000, 10


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces).strip()


class Stream:
    """A stack of open files, under the pieces that were put back."""

    def __init__(self) -> None:
        self.waiting: list[Piece] = []
        self.hints: list[Piece] = []
        self.verbatim = set(_VERBATIM.split())
        self.in_math = False
        self._files: list[tuple[Iterator[Piece], list[Piece]]] = []
        self._unclosed: set[Piece] = set()
        self._allowance = _FREE_WORK

    def open(self, source: Source, line: int = 1) -> None:
        self._allowance += _WORK_PER_CHARACTER * len(source.text)
        self._files.append((self._scan(source, line), self.waiting))
        self.waiting = []

    def close(self) -> bool:
        """Leave the current file, and tell whether another is still open."""
        self.waiting = self._files.pop()[1]
        return bool(self._files)

    def take(self) -> Piece | None:
        """The next piece, or None at the end of the current file."""
        return self.waiting.pop() if self.waiting else next(self._files[-1][0], None)

    def put(self, pieces: Sequence[Piece]) -> None:
        self._allowance -= len(pieces)
        if self._allowance < 0:
            raise TooLargeError(
                f"{pieces[0].source.name}:{pieces[0].line}: macros expand to over "
                f"{_WORK_PER_CHARACTER} times the paper's length: look for recursion or unclosed braces"
            )
        self.waiting += reversed(pieces)

    def peek(self, past_spaces: bool = True) -> str:
        space = None
        while (piece := self.take()) and past_spaces and piece.text == " ":
            space = piece
        self.waiting += filter(None, (piece, space))
        return piece.text if piece else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.single() is not None

    def single(self) -> Piece | None:
        """The next token that is not a space: of a run of letters, only the first."""
        while (piece := self.take()) and piece.text == " ":
            pass
        if piece and len(piece.text) > 1 and piece.text.isascii() and piece.text.isalpha():
            self._allowance -= len(piece.text) // 100
            self.put([piece.saying(piece.text[1:])])
            return piece.saying(piece.text[0])
        return piece

    def argument(self) -> list[Piece]:
        piece = self.single()
        if piece is None or piece.text == "}" or (self.in_math and piece.text in {"$", *_FORMULA_ENDS}):
            self.put([piece] if piece else [])
            raise BrokenError("a command lacks an argument")
        if piece.text != "{":
            return [piece]
        inside = None if piece in self._unclosed else self.until(["}"], piece)
        if inside is None:
            self.put([piece])
            raise BrokenError(f"the brace on line {piece.line} is never closed")
        return inside

    def optional(self, opener: str = "[", closer: str = "]") -> list[Piece] | None:
        if self.peek() != opener or not (piece := self.single()):
            return None
        inside = self.until([closer])
        if inside is None:
            self.put([piece])
        return inside

    def until(self, ending: list[str], opener: Piece | None = None) -> list[Piece] | None:
        """What comes before these tokens, outside braces. If they never come, nothing is consumed."""
        pieces: list[Piece] = []
        braces: list[Piece] = []
        environments = 0
        while piece := self.take():
            pieces.append(piece)
            text = piece.text
            if not braces and text == ending[-1] and [p.text for p in pieces[-len(ending) :]] == ending:
                return pieces[: -len(ending)]
            if text == "{":
                braces.append(piece)
            elif text == "}":
                if not braces:
                    break
                braces.pop()
            elif self.in_math:
                environments += (text == "\\begin") - (text == "\\end")
                if text in _FORMULA_ENDS or environments < 0:
                    break
            elif text == "\\par" and ending == ["]"]:
                break
        else:
            self._unclosed.update(braces, [opener] if opener else [])
        self.put(pieces)
        return None

    def _scan(self, source: Source, line: int) -> Iterator[Piece]:
        text, start = source.text, 0
        endless: set[str] = set()
        while match := _PIECE.match(text, start):
            kind, found, end = match.lastgroup, match[0], match.end()
            if kind == "verbatim":
                name = match["name"]
                if name in self.verbatim and name not in endless:
                    closed = text.find(f"\\end{{{name}}}", end)
                    if closed < 0:
                        endless.add(name)
                    else:
                        kind, end = "code", closed + len(name) + 6
                if kind == "verbatim":
                    found, end = "\\begin", start + 6
            if kind == "comment":
                if HINT.match(words := found.lstrip("%")):
                    self.hints.append(Piece(words.strip(), source, line, start, end))
            elif kind == "space" or kind == "code":
                is_blank = kind == "space" and found.count("\n") > 1
                yield Piece("\\par" if is_blank else " ", source, line, start, end)
            else:
                yield Piece("\\ " if found[1:].isspace() else found, source, line, start, end)
            line += text.count("\n", start, end)
            start = end
