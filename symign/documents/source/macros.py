"""Expanding the author's macros. Nothing is executed: text is only replaced by text, within limits."""

from collections.abc import Callable

from symign.documents.source.definers import DEFINERS, NO_VALUE, Macro, Parameter
from symign.documents.source.files import Source
from symign.documents.source.packages import PRELUDE
from symign.documents.source.stream import BrokenError, Piece, RunawayError, Stream, text_of

MAX_DEPTH = 100
MAX_EXPANSION = 50_000
_FINAL = -1  # The depth of a piece that is not to be expanded.
# An author who redefines one of these changes how it looks, and not what it means.
_STRUCTURE = r"""\begin \end \item \chapter \section \subsection \subsubsection \paragraph \label \tag \ref
    \eqref \input \include \par \left \right \\ \text \def \let \else \fi \newcommand \renewcommand
    \sum \prod \int \lim \frac \sqrt"""
_PROTECTED = set(_STRUCTURE.split())
_NOT_CONDITIONS = {"\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool", "\\ifstrempty", "\\ifstrequal"}


class Expander:
    """Gives the pieces of a stream with definitions, macros and conditions carried out."""

    def __init__(self) -> None:
        self.stream = Stream()
        self.macros: dict[str, Macro] = {}
        self._scopes: list[dict[str, Macro | None]] = []
        self._conditions: list[bool | None] = []
        self._spent: dict[tuple[Source, int], tuple[str, int]] = {}
        self._runaway: set[str] = set()
        self._given: dict[str, Macro] = {}
        self._primitives: dict[str, Callable[[Piece], object]] = {
            "\\let": self._let,
            "\\newif": self._new_condition,
            "\\else": self._else,
            "\\fi": lambda _: self._conditions and self._conditions.pop(),
            "\\csname": self._named,
            "\\expandafter": self._expand_after,
            "\\ensuremath": self._ensure_math,
            "\\begingroup": lambda _: self.enter(),
            "\\endgroup": lambda _: self.leave(),
            "\\IfNoValueTF": lambda _: self._choose(self._word() == NO_VALUE),
            "\\IfValueTF": lambda _: self._choose(self._word() != NO_VALUE),
            "\\IfValueT": lambda _: self._choose(self._word() != NO_VALUE, has_else=False),
            "\\IfBooleanTF": lambda _: self._choose(self._word() == "*"),
            "\\ifstrempty": lambda _: self._choose(not self._word()),
            "\\@ifundefined": lambda _: self._choose("\\" + self._word() not in self.macros),
            "\\@ifstar": lambda _: self._look_ahead("*", self.stream.accept),
            "\\@ifnextchar": lambda _: self._look_ahead(self._word(), lambda c: self.stream.peek() == c),
        }
        self.load(PRELUDE)

    def load(self, definitions: str) -> None:
        """Take a package's definitions, where the author has none."""
        own = {name: macro for name, macro in self.macros.items() if self._given.get(name) is not macro}
        self.stream.open(Source("", definitions))
        while self.next():
            pass
        self.stream.close()
        self._given |= {name: macro for name, macro in self.macros.items() if name not in own}
        self.macros |= own

    def next(self) -> Piece | None:
        """The next piece that is not expandable. After a BrokenError, reading can go on."""
        while piece := self.stream.take():
            if piece.text[0] != "\\" or piece.depth == _FINAL or not self._carry_out(piece):
                return piece
        return None

    def enter(self) -> None:
        self._scopes.append({})

    def leave(self) -> None:
        for name, macro in (self._scopes.pop() if self._scopes else {}).items():
            if macro is None:
                self.macros.pop(name, None)
            else:
                self.macros[name] = macro

    def expand(self, use: Piece, macro: Macro) -> None:
        if macro.is_alias:
            self.stream.put([use._replace(text=str(macro.body[0]), depth=_FINAL)])
            return
        place = (use.source, use.start)
        root, spent = self._spent.get(place, (use.text, 0))
        if use.depth > MAX_DEPTH or spent > MAX_EXPANSION or use.text in self._runaway:
            self._give_up(use, root)
        taken = [self._argument(use, parameter) for parameter in macro.parameters]
        arguments = [pieces for pieces in taken if pieces is not None]
        source, line, start, end, depth = use.source, use.line, use.start, use.end, max(use.depth, 0) + 1
        spent -= sum(map(len, arguments))
        pieces: list[Piece] = []
        for part in macro.body:
            if isinstance(part, str):
                pieces.append(Piece(part, source, line, start, end, depth))
            elif part < len(arguments):
                pieces += arguments[part]
            if spent + len(pieces) > MAX_EXPANSION:
                self._give_up(use, root)
        self._spent[place] = (root, spent + len(pieces) + 1)
        self.stream.put(pieces)

    def _give_up(self, use: Piece, root: str) -> None:
        self._runaway.add(root)
        waiting = self.stream.waiting
        while waiting and waiting[-1].source is use.source and waiting[-1].start == use.start:
            waiting.pop()
        limits = f"{MAX_DEPTH} levels or {MAX_EXPANSION:,} tokens"
        raise RunawayError(f"the macro {root} expands without end, or beyond {limits}", use)

    def _carry_out(self, piece: Piece) -> bool:
        name = piece.text
        if name in self.macros:
            self.expand(piece, self.macros[name])
        elif name in DEFINERS:
            self._read_definition(name)
        elif name in self._primitives:
            self._primitives[name](piece)
        elif name.startswith("\\if") and name not in _NOT_CONDITIONS:
            self._condition(name)
        else:
            return False
        return True

    def _read_definition(self, definer: str) -> None:
        # A body may open what another closes, so the ends of formulas mean nothing in it.
        in_math, self.stream.in_math = self.stream.in_math, False
        try:
            definitions = DEFINERS[definer](self.stream)
        finally:
            self.stream.in_math = in_math
        for name, macro in definitions.items():
            is_taken = self.macros.get(name) is not self._given.get(name)
            if not (is_taken and definer.lower().startswith("\\provide")):
                self._define(name, macro, is_global=definer in ("\\gdef", "\\xdef"))

    def _define(self, name: str, macro: Macro, is_global: bool = False) -> None:
        if name in _PROTECTED or not name.startswith("\\"):
            return
        if self._scopes and not is_global:
            self._scopes[-1].setdefault(name, self.macros.get(name))
        self.macros[name] = macro
        self._runaway.discard(name)

    def _argument(self, use: Piece, parameter: Parameter) -> list[Piece] | None:
        stream, (kind, tokens) = self.stream, parameter
        if kind == "m":
            return stream.argument()
        if kind == "s":
            return [use.saying("*")] if stream.accept("*") else []
        if kind in "og":
            given = stream.optional() if kind == "o" else stream.optional("{", "}")
            default = [use._replace(text=text, depth=use.depth + 1) for text in tokens]
            return default if given is None else given
        if kind == "l" and stream.accept(tokens[0]):
            return None
        if kind == "u" and (found := stream.until(list(tokens))) is not None:
            return found
        raise BrokenError(f"the use of {use.text} does not match its definition")

    def _word(self) -> str:
        return text_of(self.stream.argument())

    def _let(self, _: Piece) -> None:
        name = self.stream.single()
        self.stream.accept("=")
        if (meaning := self.stream.single()) and name:
            self._define(name.text, self.macros.get(meaning.text) or Macro((), (meaning.text,), True))

    def _named(self, piece: Piece) -> None:
        name = self.stream.until(["\\endcsname"]) or []
        self.stream.put([piece._replace(text="\\" + (text_of(name) or "relax"), depth=piece.depth + 1)])

    def _expand_after(self, _: Piece) -> None:
        first, second = self.stream.single(), self.stream.single()
        if second and second.text == "\\csname":
            self._named(second)
        elif second and second.text in self.macros:
            self.expand(second, self.macros[second.text])
        elif second:
            self.stream.put([second])
        self.stream.put([first] if first else [])

    def _ensure_math(self, piece: Piece) -> None:
        inside = self.stream.argument()
        opener, closer = (piece._replace(text=text, depth=_FINAL) for text in ("\\(", "\\)"))
        self.stream.put(inside if self.stream.in_math else [opener, *inside, closer])

    def _choose(self, holds: bool, has_else: bool = True) -> None:
        yes, no = self.stream.argument(), self.stream.argument() if has_else else []
        self.stream.put(yes if holds else no)

    def _look_ahead(self, text: str, comes: Callable[[str], bool]) -> None:
        yes, no = self.stream.argument(), self.stream.argument()
        self.stream.put(yes if comes(text) else no)

    def _new_condition(self, _: Piece) -> None:
        name = self._word()[3:]
        self._define(f"\\if{name}", Macro((), ("\\iffalse",)))
        for value in ("true", "false"):
            self._define(f"\\{name}{value}", Macro((), ("\\def", f"\\if{name}", "{", f"\\if{value}", "}")))

    def _condition(self, name: str) -> None:
        """Follow a condition whose value is plain. Of any other, both branches are read."""
        holds = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": self.stream.in_math}.get(name)
        if name == "\\ifdefined":
            holds = self._word() in self.macros
        elif name == "\\ifx":
            self.stream.single(), self.stream.single()
        if holds is not False or self._skip_branch():
            self._conditions.append(holds)
        if holds is None and self.stream.in_math:
            raise BrokenError(f"it depends on the condition {name}, which only TeX can decide")

    def _else(self, _: Piece) -> None:
        if self._conditions and self._conditions[-1] and not self._skip_branch():
            self._conditions.pop()

    def _skip_branch(self) -> bool:
        r"""Pass over a branch, and tell whether \else ended it. One without an end is not skipped."""
        skipped: list[Piece] = []
        depth, hints = 0, len(self.stream.hints)
        while piece := self.stream.take():
            skipped.append(piece)
            if depth == 0 and piece.text in ("\\else", "\\fi"):
                del self.stream.hints[hints:]
                return piece.text == "\\else"
            if piece.text == "\\fi":
                depth -= 1
            elif piece.text.startswith("\\if") and piece.text not in _NOT_CONDITIONS:
                depth += len(skipped) < 2 or skipped[-2].text != "\\newif"
        self.stream.put(skipped)
        return False
