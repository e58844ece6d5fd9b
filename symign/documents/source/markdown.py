"""The passages of a Markdown document."""

import html
import re

from symign.documents.source.files import Source
from symign.documents.source.formulas import DISPLAYS, formula_from, hint_from
from symign.documents.source.macros import Expander
from symign.documents.source.parts import Boundary, Math, Passage, Prose

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\s*[\w#-]+ ?[:\w ]).*?\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_QUOTES = re.compile(r"(?:[ \t]{0,8}>[ ]?)+")
_MARK = re.compile(
    r"^[ \t]*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?P<language>.*)"
    r"|^[ ]{0,3}(?P<heading>\#{1,6})[ \t](?=(?P<title>.*))"
    r"|^(?=(?P<underlined>[^\s$\\=].{0,200})\n(?:===+|---+)[ \t]*$)(?P<setext>[^\s`<])"
    r"|^[ ]{0,3}(?P<item>[0-9]{1,3}[.)]|[-*+])[ \t]"
    r"|^(?:\*\*|__)(?P<run_in>Theorem|Lemma|Proposition|Corollary|Proof|Solution|Exercise|Problem|Example)"
    r"|(?<=\n\n)(?P<indented>(?:[ ]{4}|\t))"
    r"|(?P<comment><!--)|<(?P<element>pre|code|script|style)\b[^<>\n]{0,200}>|(?P<liquid>\{%-? ?highlight)"
    r"|(?P<code>`+)|(?P<opener>\$\$|\$`|\$|\\\\?[(\[])|\\\\?begin\{(?P<environment>[a-zA-Z]+\*?)\}"
    r"|(?P<macro>^\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b.*)|\\.",
    re.MULTILINE,
)
_BLANK = re.compile(r"\n[ \t]*\n")
_DOLLAR = re.compile(r"\\(?:text|mbox)\w{0,6}\{[^{}\n]{0,200}\}|\\.|\$|\n[ \t]*\n", re.DOTALL)
_BLOCK = re.compile(r"\n(?:\#{1,6} |```)")
_SENTENCE = re.compile(r"(?<![\\\w{])[A-Za-z][a-z]+,? [a-z]{2,},? [a-z]{2,}")
_MARKUP = re.compile(r"\]\([^()\s]{0,300}\)|</?[a-zA-Z][^<>\n]{0,200}>|\{%[^{}\n]{0,200}%\}|[*\[\]]|\b_+|_\b")
_INNER = {"aligned", "split", "gathered"}
_RUN_IN = {"Proof": "proof", "Solution": "proof"} | dict.fromkeys(
    ("Exercise", "Problem", "Example"), "exercise"
)
_LEVELS = {1: "chapter", 2: "section"}


class MarkdownReader:
    """Scans for the marks that start a formula, a heading, a comment or code."""

    def __init__(self, source: Source) -> None:
        self._file = source.name
        self._text = _unquoted(source.text)
        self._expander = Expander()
        self._passages: list[Passage] = []
        self._done, self._line = 0, 1
        self._next: dict[str, int] = {}
        self._in_list = False

    def read(self) -> list[Passage]:
        front = _FRONT_MATTER.match(self._text)
        at = self._pass(0, front.end() if front else 0)
        while mark := _MARK.search(self._text, at):
            at = self._follow(mark)
        self._pass(len(self._text), len(self._text))
        return self._passages

    def _pass(self, start: int, end: int) -> int:
        """Note the prose before `start`, and move on to `end`."""
        text = self._text[self._done : start]
        words = html.unescape(_MARKUP.sub("", text))
        if words.strip() or _BLANK.search(words):
            line = self._line + text.count("\n", 0, len(text) - len(text.lstrip()))
            self._passages.append(Prose(words, self._file, line))
        self._line += self._text.count("\n", self._done, end)
        self._done = end
        return end

    def _find(self, closer: str, start: int) -> int:
        """Where this text next comes, or the end. Remembered, so that unclosed marks cost one search."""
        if self._next.get(closer, -1) < start:
            found = self._text.find(closer, start)
            self._next[closer] = found if found >= 0 else len(self._text)
        return self._next[closer]

    def _follow(self, mark: re.Match[str]) -> int:
        text, start, end = self._text, mark.start(), mark.end()
        if mark["fence"]:
            return self._fence(mark)
        if mark["opener"]:
            return self._delimited(mark["opener"], start, end)
        if (name := mark["environment"]) in DISPLAYS or name in _INNER:
            closed = self._find(f"\\end{{{name}}}", end)
            if closed == len(text) or self._find(mark[0], end) < closed:
                return self._unclosed(start, end)
            closed += len(name) + 6
            return self._formula(start, start, closed, closed, True)
        if mark["macro"]:
            return self._formula(start, start, end, end, False)
        if mark["comment"] and (closed := self._find("-->", end)) < len(text):
            self._pass(start, end)
            self._passages += hint_from(self._expander, text[end:closed], self._file, self._line)
            return self._pass(end, closed + 3)
        if mark["element"] or mark["liquid"]:
            closer = f"</{mark['element']}>" if mark["element"] else "endhighlight"
            if (closed := self._find(closer, end)) == len(text):
                return end
            if "math/tex" in mark[0]:
                return self._formula(start, end, closed, closed + len(closer), "display" in mark[0])
            return self._pass(start, closed + len(closer))
        if mark["code"] and (closed := self._find(mark["code"][:9], end)) < self._find("\n\n", end):
            return self._pass(start, min(closed + len(mark["code"]), len(text)))
        if mark["indented"] and not self._in_list:
            block = text[end : self._find("\n\n", end)]
            if not re.search(r"\$\$|\\[a-zA-Z\[]{2}|\\\[|symign", block):
                return self._pass(start, end + len(block))
        return self._boundary(mark)

    def _boundary(self, mark: re.Match[str]) -> int:
        if mark["heading"]:
            kind, title = _LEVELS.get(len(mark["heading"]), "subsection"), mark["title"].strip(" #")
        elif mark["setext"]:
            kind, title = "section", mark["underlined"]
        elif mark["item"]:
            kind, title = "item", mark["item"]
        elif mark["run_in"]:
            kind, title = _RUN_IN.get(mark["run_in"], "theorem"), mark["run_in"]
        else:
            return mark.end()
        self._in_list = kind == "item"
        self._pass(mark.start(), mark.start() if mark["setext"] or mark["run_in"] else mark.end())
        self._passages.append(Boundary(kind, title, self._file, self._line))
        return mark.end()

    def _fence(self, mark: re.Match[str]) -> int:
        fence, end = mark["fence"], mark.end()
        closing = re.compile(rf"^[ \t]*+{fence[0]}{{{len(fence)},}}+[ \t]*$", re.MULTILINE)
        closed = closing.search(self._text, end)
        stop, after = closed.span() if closed else (len(self._text), len(self._text))
        if mark["language"].strip(" {}") == "math":
            return self._formula(mark.start(), end, stop, after, True)
        return self._pass(mark.start(), after)

    def _delimited(self, opener: str, start: int, end: int) -> int:
        text = self._text
        if opener == "$":
            return self._dollar(start, end)
        closer = opener[::-1] if "$" in opener else opener.replace("(", ")").replace("[", "]")
        closed, after = self._find(closer, end), self._find(closer, end) + len(closer)
        is_display = opener == "$$" or opener.endswith("[")
        is_closed = closed < len(text) and (
            opener == "$$" or closed <= self._find(opener, end) or _is_gap(text, self._find(opener, end))
        )
        if is_closed and self._find("\n\n", end) < closed:
            inside = text[end:closed]
            outside_text = re.sub(r"\{[^{}]*\}", "", inside)
            is_closed = is_display and not _BLOCK.search(inside) and not _SENTENCE.search(outside_text)
        if not is_closed:
            return self._unclosed(start, end) if is_display else end
        if opener == "\\[" and re.fullmatch(r"[\w\s,.-]*", text[end:closed]):
            return end  # Escaped brackets, as in a citation.
        if opener == "$$" and self._find("\n", end) > closed:
            before, behind = text[max(start - 80, 0) : start].rpartition("\n")[2], text[after : after + 80]
            alone = not re.search(r"[^\W\d]|\$", _MARKUP.sub("", before + behind.partition("\n")[0]))
            is_display = alone or "\\tag" in text[end:closed]
        return self._formula(start, end, closed, after, is_display)

    def _dollar(self, start: int, end: int) -> int:
        text = self._text
        found = next((m for m in _DOLLAR.finditer(text, end) if m[0][0] != "\\"), None)
        if not found or found[0] != "$":
            return end
        inside, behind = text[end : found.start()], text[found.end() : found.end() + 1]
        is_loose = inside[-1:].isspace() or inside[:1].isspace()
        is_price = inside[:1].isdigit() and (
            behind.isdigit() or (is_loose and not re.search(r"[\\=^_<>]", inside))
        )
        is_words = is_loose and _SENTENCE.search(inside) and "\\" not in inside
        if is_price or is_words or "`" in inside or (behind == "$" and inside[-1:].isspace()):
            return end
        return self._formula(start, end, found.start(), found.end(), False)

    def _unclosed(self, start: int, end: int) -> int:
        self._pass(start, end)
        source = self._text[end : min(self._find("\n\n", end), end + 200)].strip()
        self._passages.append(
            Math((), True, self._file, self._line, "", source, "the formula is never closed")
        )
        return end

    def _formula(self, start: int, first: int, last: int, after: int, is_display: bool) -> int:
        self._pass(start, first)
        math = formula_from(
            self._expander, _unescaped(self._text[first:last]), self._file, self._line, is_display
        )
        comments, self._expander.stream.hints = self._expander.stream.hints, []
        for comment in comments:
            self._passages += hint_from(self._expander, comment.text, self._file, comment.line)
        if math.tokens or math.problem:
            self._passages.append(math)
        return self._pass(first, after)


def _is_gap(text: str, at: int) -> bool:
    r"""Whether this \[ is the end of a row's \\[2pt], and so opens nothing."""
    return bool(re.match(r"\\*\[-?[\d.]+ ?[a-z]{2}\]", text[at : at + 16]))


def _unquoted(text: str) -> str:
    """The text without the marks of block quotes. In an open display, a leading > is a relation."""
    lines = []
    in_plain_display = False
    for line in text.split("\n"):
        quotes = None if in_plain_display else _QUOTES.match(line)
        if not line.strip():
            line, in_plain_display = "", False
        elif not quotes and (line.count("$$") % 2 or line.strip() in ("\\[", "\\]")):
            in_plain_display = not in_plain_display
        lines.append(line[quotes.end() :].rstrip() if quotes else line)
    return "\n".join(lines)


def _unescaped(formula: str) -> str:
    """A formula without the escapes that carry it through a Markdown processor."""
    is_doubled = re.search(r"(?<!\\)\\\\[a-zA-Z]{2}", formula) and not re.search(
        r"(?<!\\)\\[a-zA-Z]", formula
    )
    if is_doubled:
        formula = formula.replace("\\\\", "\\")
    elif "\\\\{" in formula and "\\\\}" in formula:
        formula = re.sub(r"(?<!\\)\\\\([{}])", r"\\\1", formula)
    formula = re.sub(r"(?<!\\)\\\\([,;!])", r"\\\1", formula)
    formula = re.sub(r"\\{3,}+(?=\s|$)", r"\\\\", formula)
    formula = re.sub(r"(?<!\\)\\([_*])", r"\1", formula)
    formula = re.sub(r"(?<=\d)( ?)%", r"\1\\%", formula)
    return re.sub(r"&(?:lt|gt|amp);", lambda entity: html.unescape(entity[0]), formula)
