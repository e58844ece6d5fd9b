"""The passages of a LaTeX document."""

import re
from collections.abc import Callable

from symign.documents.source.files import Files
from symign.documents.source.formulas import DISPLAYS, Formula, environment_name, hint_from, skip_options
from symign.documents.source.macros import Expander
from symign.documents.source.packages import PACKAGES
from symign.documents.source.parts import Boundary, Math, Passage, Prose
from symign.documents.source.stream import BrokenError, Piece, RunawayError, text_of
from symign.runtime.errors import InputError

_HEADINGS = {"part": "chapter", "chapter": "chapter", "section": "section", "subsection": "subsection"}
_HEADINGS |= {"subsubsection": "subsection", "paragraph": "item", "frametitle": "item"}
_HEADINGS |= dict.fromkeys(("exercise", "problem", "question", "Exercise", "Problem"), "exercise")
_ENVIRONMENTS = {
    "proof": re.compile(r"proof|sol(?:ution|n)?s?$|answer|^ans$|loesung|^pf$"),
    "exercise": re.compile(r"exerc|^exe?r?$|problem|^prob$|question|example|^exm?p$|task|aufgabe"),
    "theorem": re.compile(r"theorem|^thm|^lem|^prop|^cor|^def|^claim|^rem|^fact|^conj"),
    "item": re.compile(r"homeworksection|^part$|^frame$"),
}
_PICTURES = {"tikzpicture", "picture", "pspicture", "tikzcd", "circuitikz", "thebibliography", "asy"}
_SHIPPED_WITH_TEX = ("glyphtounicode", "epsf", "xy", "xypic")
_UNSPOKEN = "label cite citep citet includegraphics hspace setlength setcounter bibliography pagestyle"
_SPOKEN = {"\\par": "\n\n", "~": " ", "\\\\": " ", "\\ ": " ", "\\,": " ", "{": "", "}": "", "\\$": "$"}
_SPOKEN |= {"\\%": "%"}


class TexReader:
    """Walks through a paper as TeX would, and notes prose, formulas, hints and boundaries."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._expander = Expander()
        self._stream = self._expander.stream
        self._passages: list[Passage] = []
        self._words: list[str] = []
        self._first_word: Piece | None = None
        self._theorems: dict[str, str] = {}
        self._packages: set[str] = set()
        self._in_preamble = False
        commands: dict[str, Callable[[Piece], object]] = {
            "begin": self._begin,
            "end": self._end,
            "[": lambda piece: self._formula(piece, "\\]", True),
            "(": lambda piece: self._formula(piece, "\\)", False),
            "item": self._item,
            "newtheorem": self._new_theorem,
            "endinput": lambda _: self._skip_file(),
            **dict.fromkeys(("ref", "eqref", "cref", "autoref"), self._reference),
            **dict.fromkeys(("input", "include", "subfile", "import", "subimport"), self._input),
            **dict.fromkeys(("usepackage", "RequirePackage", "documentclass"), self._use_packages),
            **dict.fromkeys(("lstnewenvironment", "DefineVerbatimEnvironment", "excludecomment"), self._code),
            **dict.fromkeys(_HEADINGS, self._heading),
            **dict.fromkeys(_UNSPOKEN.split(), lambda _: self._title()),
        }
        self._commands = {"\\" + name: act for name, act in commands.items()} | {"$": self._dollar}

    def read(self) -> list[Passage]:
        self._stream.open(self._files.main)
        while True:
            try:
                piece = self._expander.next()
                self._note_hints()
                if piece is None:
                    self._end_prose()
                    if not self._stream.close():
                        return self._passages
                elif piece.text in self._commands:
                    self._commands[piece.text](piece)
                else:
                    self._say(_SPOKEN.get(piece.text, "" if piece.text[0] == "\\" else piece.text), piece)
            except RunawayError as error:
                self._report(error.use, error.use.text, str(error))
            except BrokenError:
                continue  # Nothing was consumed but the command: its formulas are still read.

    def _say(self, words: str, piece: Piece) -> None:
        if not self._in_preamble and not _is_package(piece):
            self._words.append(words)
            if not self._first_word and words.strip():
                self._first_word = piece

    def _end_prose(self) -> None:
        text = "".join(self._words)
        if first := self._first_word:
            self._passages.append(Prose(text, first.source.name, first.line))
        elif "\n\n" in text and self._passages:
            self._passages.append(Prose("\n\n", self._passages[-1].file, self._passages[-1].line))
        self._words, self._first_word = [], None

    def _add(self, passage: Passage) -> None:
        self._end_prose()
        self._passages.append(passage)

    def _note_hints(self) -> None:
        if self._stream.hints:
            comments, self._stream.hints = self._stream.hints, []
            for comment in comments:
                for hint in hint_from(self._expander, comment.text, comment.source.name, comment.line):
                    self._add(hint)

    def _report(self, piece: Piece, source: str, problem: str) -> None:
        if not _is_package(piece):
            self._add(Math((), True, piece.source.name, piece.line, "", source, problem))

    def _boundary(self, kind: str, title: str, piece: Piece) -> None:
        if not _is_package(piece):
            self._add(Boundary(kind, title, piece.source.name, piece.line))

    def _dollar(self, piece: Piece) -> None:
        if self._stream.peek(past_spaces=False) == "$" and (second := self._stream.take()):
            self._formula(second, "$$", True)
        else:
            self._formula(piece, "$", False)

    def _formula(self, opener: Piece, closer: str, is_display: bool) -> None:
        if not _is_package(opener):
            math = Formula(self._expander, opener, closer, is_display).read()
            self._note_hints()
            if math.tokens or math.problem:
                self._add(math)

    def _kind(self, environment: str) -> str:
        name = self._theorems.get(environment.rstrip("*"), environment.rstrip("*")).lower()
        kind = next((kind for kind, pattern in _ENVIRONMENTS.items() if pattern.search(name)), "")
        return kind or ("theorem" if environment in self._theorems else "")

    def _begin(self, piece: Piece) -> None:
        name, piece = environment_name(self._expander, piece)
        if name in DISPLAYS or name == "math":
            skip_options(self._expander, name)
            self._formula(piece, name, name != "math")
        elif name in _PICTURES:
            self._skip_environment(name)
        elif name == "document":
            self._in_preamble = False
        else:
            self._expander.enter()
            macro, kind = self._expander.macros.get(f"\\begin {name}"), self._kind(name)
            if kind:
                self._boundary(kind, name if macro else text_of(self._stream.optional() or []) or name, piece)
            if macro and not (kind and _is_layout(macro.body)):
                self._expander.expand(piece, macro)
            elif macro:
                arguments = tuple(part for part in macro.body if isinstance(part, int))
                self._expander.expand(piece, macro._replace(body=arguments))

    def _end(self, piece: Piece) -> None:
        name, piece = environment_name(self._expander, piece)
        if name in DISPLAYS:
            self._report(piece, f"\\end{{{name}}}", "a display ends here whose start was not found")
        elif name == "document":
            self._skip_file()
        else:
            macro, kind = self._expander.macros.get(f"\\end {name}"), self._kind(name)
            self._expander.leave()
            if kind and kind != "item":
                self._boundary("end", kind, piece)
            if macro and not kind:
                self._expander.expand(piece, macro)

    def _skip_file(self) -> None:
        hints = len(self._stream.hints)
        while self._stream.take():
            pass
        del self._stream.hints[hints:]

    def _skip_environment(self, name: str) -> None:
        skipped: list[Piece] = []
        while piece := self._stream.take():
            skipped.append(piece)
            if piece.text == "}" and text_of(skipped[-4:]) == f"\\end{{{name}}}":
                return
        self._stream.put(skipped)

    def _title(self) -> list[Piece]:
        self._stream.accept("*")
        self._stream.optional()
        return self._stream.argument() if self._stream.peek() == "{" else []

    def _heading(self, piece: Piece) -> None:
        title = self._title()
        is_exam_part = piece.text == "\\part" and not title
        self._boundary("item" if is_exam_part else _HEADINGS[piece.text[1:]], text_of(title)[:200], piece)
        self._stream.put([*title, piece.saying("\\par")])

    def _item(self, piece: Piece) -> None:
        self._boundary("item", text_of(self._stream.optional() or []), piece)

    def _reference(self, piece: Piece) -> None:
        self._say(f"({text_of(self._title())})", piece)

    def _new_theorem(self, _: Piece) -> None:
        name = text_of(self._title())
        self._theorems[name] = text_of(self._title())

    def _code(self, _: Piece) -> None:
        self._stream.verbatim.add(text_of(self._title()))

    def _file_name(self) -> str:
        if self._stream.peek() == "{":
            pieces = self._stream.argument()
        else:
            pieces = list(filter(None, [self._stream.single()]))
            while self._stream.peek(past_spaces=False)[:1] not in " \\}" and (piece := self._stream.take()):
                pieces.append(piece)
        macros = self._expander.macros
        parts = (macros[piece.text].body if piece.text in macros else (piece.text,) for piece in pieces[:200])
        return "".join(str(text) for part in parts for text in part[:200]).strip(' "')

    def _input(self, piece: Piece) -> None:
        name = self._file_name()
        if piece.text.endswith("import"):
            name = name.rstrip("/") + "/" + self._file_name()
        if not self._include(piece, name, ".tex") and name not in _SHIPPED_WITH_TEX:
            self._report(
                piece, f"{piece.text}{{{name}}}", f"the file {name} is missing, so it was not checked"
            )

    def _use_packages(self, piece: Piece) -> None:
        self._in_preamble |= piece.text == "\\documentclass"
        for name in reversed(text_of(self._title()).replace(" ", "").split(",")):
            if name and name not in self._packages:
                self._packages.add(name)
                if name in PACKAGES:
                    self._expander.load(PACKAGES[name])
                else:
                    self._include(piece, name, ".cls" if piece.text == "\\documentclass" else ".sty")

    def _include(self, piece: Piece, name: str, suffix: str) -> bool:
        """Go on in this file, or report why it is refused. False if there is no such file."""
        try:
            if not (path := self._files.find(name, suffix, piece.source)):
                return False
            self._end_prose()
            self._stream.open(self._files.include(path, piece.source))
        except InputError as error:
            self._report(piece, f"{piece.text}{{{name}}}", str(error))
        return True


def _is_package(piece: Piece) -> bool:
    return piece.source.name.endswith((".sty", ".cls"))


def _is_layout(body: tuple[str | int, ...]) -> bool:
    """Whether the start of a theorem-like environment only prints its heading, and defines nothing."""
    return not any(part in ("\\def", "\\newcommand", "\\renewcommand") for part in body)
