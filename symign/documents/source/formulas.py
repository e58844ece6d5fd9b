"""Collecting one formula from expanded source."""

from symign.documents.source.files import Source
from symign.documents.source.macros import Expander
from symign.documents.source.parts import Hint, Math
from symign.documents.source.stream import HINT, BrokenError, Piece, text_of
from symign.documents.statements.layout import TEXT
from symign.notation.reading.tokens import Token, group_at, tokenize, written

_DISPLAYS = """equation align alignat flalign xalignat gather multline eqnarray displaymath dmath dgroup
    IEEEeqnarray empheq"""
DISPLAYS = {name + star for name in _DISPLAYS.split() for star in ("", "*")}
_WITH_ARGUMENT = ("alignat", "xalignat", "IEEEeqnarray", "empheq")
_TEXT = TEXT | {"\\intertext", "\\shortintertext", "\\tag", "\\footnote", "\\fbox", "\\emph", "\\textsf"}
_SHORT = ("$", "$$", "\\)")  # These formulas end with their paragraph, closed or not.
_NEVER_INSIDE = {"\\[", "\\item", "\\chapter", "\\section", "\\subsection", "\\subsubsection"}


class Formula:
    """The pieces from an opening delimiter to `closer`: a delimiter, an environment, or "" for the end."""

    def __init__(self, expander: Expander, opener: Piece, closer: str, is_display: bool) -> None:
        self._expander, self._stream = expander, expander.stream
        self._opener, self._closer, self._is_display = opener, closer, is_display
        self._pieces: list[Piece] = []
        self._braces: list[bool] = []  # For each open brace, whether it lies in text.
        self._environments: list[str] = []
        self._problem = ""
        self._last = opener

    def read(self) -> Math:
        self._stream.in_math = True
        is_done = False
        while not is_done:
            try:
                is_done = self._step(self._expander.next())
            except BrokenError as error:
                self._fail(str(error))
        self._stream.in_math = False
        if self._braces or self._environments:
            self._fail("a brace is never closed" if self._braces else f"{self._environments[-1]} never ends")
        tokens = _tokens(self._pieces)
        opener, last = self._opener, self._last
        source = opener.source.text[opener.end : last.start].strip() if last.source is opener.source else ""
        if (opener.depth and last.start <= opener.end) or not source or (opener.depth and source[0] == "{"):
            source = written(tokens)
        place = (opener.source.name, opener.line)
        return Math(tokens, self._is_display, *place, _label(tokens), source, self._problem)

    def _fail(self, problem: str) -> None:
        self._problem = self._problem or problem

    def _cut_short(self, pieces: list[Piece]) -> bool:
        self._stream.put(pieces)
        self._fail("the formula is never closed")
        return True

    def _step(self, piece: Piece | None) -> bool:
        if piece is None:
            self._last = self._last._replace(
                start=self._last.end if self._closer else len(self._last.source.text)
            )
            return not self._closer or self._cut_short([])
        self._last, text = piece, piece.text
        in_text = bool(self._braces) and self._braces[-1]
        if text in ("\\begin", "\\end"):
            return self._environment(piece)
        if text == self._closer and (text == "\\]" or (text in ("$", "\\)") and not in_text)):
            return True
        if text == "$" and self._closer == "$$" and (not in_text or self._stream.peek(False) == "$"):
            if self._stream.peek(past_spaces=False) == "$":
                return bool(self._stream.take())
            self._fail("a single $ stands in the display")
        elif self._closer and (text in _NEVER_INSIDE or (text == "\\par" and self._closer in _SHORT)):
            return self._cut_short([piece])
        elif text == "{":
            before = [earlier.text for earlier in self._pieces[-2:] if earlier.text not in " *"]
            self._braces.append(in_text or (bool(before) and before[-1] in _TEXT))
        elif text == "}" and not self._braces:
            self._fail(f"the brace on line {piece.line} closes nothing")
        elif text == "}":
            self._braces.pop()
        elif text == "\\\\" and self._closer.startswith("multline") and not self._environments:
            if self._stream.peek(past_spaces=False) == "[":
                self._stream.optional()
            text = "\\par"
        self._pieces.append(piece.saying(" ") if text == "\\par" else piece)
        return False

    def _environment(self, piece: Piece) -> bool:
        name, last = environment_name(self._expander, piece)
        spelt = [last.saying(text) for text in ("{", name, "}")]
        is_opening = piece.text == "\\begin"
        if not is_opening and name == self._closer:
            return True
        if name not in DISPLAYS and (macro := self._expander.macros.get(f"{piece.text} {name}")):
            self._expander.expand(piece, macro)
            return False
        if name in DISPLAYS and not self._closer:  # Markdown wraps display environments in dollars.
            if is_opening:
                skip_options(self._expander, name)
            return False
        if name in DISPLAYS or not (is_opening or name in self._environments[-8:]):
            if self._closer and (is_opening or not self._environments or name in DISPLAYS):
                return self._cut_short([piece, *spelt])
            self._fail(f"\\end{{{name}}} matches no \\begin")
            self._environments = self._environments[:-1][-8:]
        elif is_opening:
            self._environments.append(name)
        elif (inner := self._environments.pop()) != name:
            self._fail(f"{inner} never ends")
        self._pieces += [piece, *spelt]
        return False


def environment_name(expander: Expander, piece: Piece) -> tuple[str, Piece]:
    r"""The name after \begin or \end, and a piece that spans the whole command."""
    pieces = expander.stream.argument()
    if not (name := text_of(pieces)):
        raise BrokenError("an environment has no name")
    return name, piece if pieces[-1].depth else piece._replace(end=pieces[-1].end + 1)


def skip_options(expander: Expander, display: str) -> None:
    if display.startswith(_WITH_ARGUMENT):
        expander.stream.optional()
        expander.stream.optional("{", "}")


def _tokens(pieces: list[Piece]) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for text, source, line, *_ in pieces:
        if text == " " and (not tokens or tokens[-1].text == " "):
            continue
        if text[0] == "\\" or (len(text) == 1 and text.isascii()):
            tokens.append(Token(text, source.name, line))
        else:
            tokens += tokenize(text, source.name, line)
    return tuple(tokens[:-1] if tokens and tokens[-1].text == " " else tokens)


def _label(tokens: tuple[Token, ...]) -> str:
    commands = [token.text for token in tokens]
    at = next((commands.index(command) + 1 for command in ("\\tag", "\\label") if command in commands), None)
    return "" if at is None else written(group_at(tokens, at + (commands[at : at + 1] == ["*"]))[0])[:120]


def formula_from(expander: Expander, text: str, file: str, line: int, is_display: bool) -> Math:
    """The formula that is the whole of this text."""
    source = Source(file, text)
    expander.stream.open(source, line)
    math = Formula(expander, Piece("", source, line, 0, 0), "", is_display).read()
    expander.stream.close()
    return math


def hint_from(expander: Expander, comment: str, file: str, line: int) -> list[Hint]:
    """The hint in a comment, if it is one."""
    if not (match := HINT.match(comment)):
        return []
    line += comment.count("\n", 0, match.start(2))
    tokens = formula_from(expander, match[2], file, line, False).tokens
    return [Hint(match[1].lower(), tuple(token for token in tokens if token.text != "$"), file, line)]
