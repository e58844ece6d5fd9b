"""One spelling for each thing that TeX can spell in many ways. Cleaning twice changes nothing."""

import re
from collections.abc import Sequence

from symign.notation.reading.tokens import Token, group_at


class Spaced(Token):
    """A token that the author set apart from the one before it."""

    __slots__ = ()


def _commands(text: str) -> set[str]:
    return set(text.split())


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: usual for usual, spellings in rows.items() for spelling in spellings.split()}


_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SYNONYMS = _table(
    {
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\cdot": r"\cdotp \centerdot",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots",
        r"\le": r"\leq \leqslant \leqq",
        r"\ge": r"\geq \geqslant \geqq",
        r"\ne": r"\neq",
        r"\to": r"\rightarrow \longrightarrow",
        r"\approx": r"\simeq \approxeq \thickapprox",
        r"\propto": r"\varpropto",
        r"\top": r"\intercal",
        r"\|": r"\Vert \lVert \rVert",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\\": r"\cr",
        r"\int": r"\intop",
        r"\mathrm{d}": r"\dd \dif \diff \ud \rmd \d \differential",
        r"\mathbb{R}": r"\R \Reals \reals",
        r"\bar": r"\overline",
        r"\hat": r"\widehat",
        r"\tilde": r"\widetilde",
        r"\boldsymbol": r"\bm \pmb",
        r"\mathbb": r"\mathds \mathbbm \Bbb",
        r"\mathcal": r"\mathscr",
        ":=": r"\coloneqq \triangleq \coloneq",
        "|": r"\vert",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "(": r"\lparen",
        ")": r"\rparen",
        "<": r"\lt",
        ">": r"\gt",
        "*": r"\ast",
        r"\underbrace": r"\underbracket",
        r"\overbrace": r"\overbracket",
        r"\operatorname": r"\operatornamewithlimits",
        **{rf"\{name}": rf"\var{name}" for name in _CAPITALS.split()},
        "/": r"\div \slash",
    }
)
_SPACES = _commands(r"\, \; \: \> ~ \quad \qquad \thinspace \enspace \medspace \thickspace") | {"\\ "}
ATOM_CLASSES = _commands(r"\mathop \mathord \mathinner \mathopen \mathclose \mathpunct \mathrel \mathbin")
_SILENT = ATOM_CLASSES | _commands(
    r"\! \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag "
    r"\negthinspace \allowbreak \mathstrut \strut \relax \boxed \ensuremath \/ \nonscript"
)
_SILENT_WITH_ARGUMENT = _commands(
    r"\label \tag \phantom \vphantom \hphantom \hspace \vspace \color \textcolor "
)
_UPRIGHT = _commands(
    r"\mathrm \operatorname \text \textrm \mathsf \textnormal \textup \mbox \textsf \mathtt \textsc"
)
_PUNCTUATION = (",", ";", ":", "|", r"\vert", r"\mid", r"\|", r"\Vert")
_ITALIC = {r"\mathit", r"\textit"}
_SWITCHES = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\sf": r"\mathrm"}
_FONTS = {r"\mathcal", r"\mathbb", r"\mathfrak", r"\mathbf"}
# Authors forget the backslash, and the letters must not pass for a product.
_BARE_WORD = re.compile(r"((?:arc)?(?:sin|cos|tan)h?|exp|log|ln|erfc?|max|min|det|Var|Cov|KL)(?=[ (\[\\^_])")
_IN_NUMERAL = re.compile(r"\d \d|\de [-+\d]")
_SIZE = re.compile(r"\\(?:(left|right|middle)|[bB]igg?([lrm]?))")
_SIZED = {
    ("l", "|"): r"\lvert",
    ("r", "|"): r"\rvert",
    ("m", "|"): r"\mid",
    ("l", "."): r"\left.",
    ("r", "."): r"\right.",
    ("l", "<"): r"\langle",
    ("r", ">"): r"\rangle",
}
_PAIRS: dict[tuple[str, ...], str] = {
    (":", "="): ":=",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    (r"\not", "="): r"\ne",
    (r"\mathbb{V}", r"\mathrm{ar}"): r"\mathrm{Var}",
    (r"\mathbb{C}", r"\mathrm{ov}"): r"\mathrm{Cov}",
    (".", "."): "..",
    ("..", "."): r"\dots",
}


def clean(tokens: Sequence[Token]) -> list[Token]:
    r"""Without spaces and sizes, and with a word in a font as one token, such as `\mathrm{erf}`."""
    cleaned: list[Token] = []
    position, spaced = 0, False
    while position < len(tokens):
        token = tokens[position]
        text, position = _next(tokens, position)
        if text == " ":
            # A space ends a numeral, and tells 2e - 1 from 2e-1.
            around = "".join(one.text for one in cleaned[-2:]) + " " + _text(tokens, position)
            spaced |= bool(_IN_NUMERAL.search(around))
        elif text in _SPACES:
            spaced = True
        elif text:
            kind = Spaced if spaced or isinstance(token, Spaced) else Token
            cleaned.append(kind(text, token.file, token.line))
            spaced = _tidy_end(cleaned) and _text(tokens, _skip(tokens, position)).isdigit()
    return cleaned


def _tidy_end(cleaned: list[Token]) -> bool:
    """Join or drop what the last token completes. True if that takes the braces off a script."""
    end = tuple(token.text for token in cleaned[-4:])
    if end[-2:] in _PAIRS:
        cleaned[-2:] = [cleaned[-2]._replace(text=_PAIRS[end[-2:]])]
    elif end[-3:] == ("_", "{", "}") and len(end) == 4:
        del cleaned[-3:]
    elif end[-2:] == ("{", "}") and end[-3:-2] not in (("}",), (r"\frac",), ("^",), ("_",)):
        del cleaned[-2:]
    elif end[-3:] == ("{", r"\mathrm{d}", "}") and end[-4:-3] not in (("}",), (r"\frac",)):
        cleaned[-3:] = [cleaned[-2]]
    elif len(end) == 4 and end[0] in ("^", "_") and end[1] == "{" and end[3] == "}" and end[2] != "}":
        cleaned[-3:] = [cleaned[-2]]
        return True
    return False


def _next(tokens: Sequence[Token], position: int) -> tuple[str, int]:
    text = _text(tokens, position)
    after = position + 1
    if text in ATOM_CLASSES:
        word, end = _argument(tokens, after)
        if word.strip() in ("", *_PUNCTUATION):
            return _SYNONYMS.get(word.strip(), word.strip()), end
    starts_word = text.isalpha() and not (position and tokens[position - 1].text.isalpha())
    if starts_word and (
        bare := _BARE_WORD.match("".join(one.text[0] for one in tokens[position : position + 8]))
    ):
        return rf"\mathrm{{{bare[1]}}}", position + len(bare[1])
    if text in _SILENT:
        return "", after
    if size := _SIZE.fullmatch(text):
        after = _skip(tokens, after)
        side, delimiter = (size[1] or size[2])[:1], _text(tokens, after)
        if delimiter == "." and not side:
            return "", after + 1
        return _SIZED.get((side, delimiter), delimiter or text), after + 1
    if text in _SILENT_WITH_ARGUMENT:
        return "", _argument(tokens, after + (_text(tokens, after) == "*"))[1]
    if text == "{" and _text(tokens, after) in _SWITCHES:
        word, end = _argument(tokens, position)
        switch = _text(tokens, after)
        if (letters := word.removeprefix(switch).strip(" {}")).isalpha():
            return f"{_SWITCHES[switch]}{{{letters}}}", end
    if text in (r"\begin", r"\end"):
        word, end = _argument(tokens, after)
        return f"{text}{{{word}}}", end
    if text in _UPRIGHT or text in _ITALIC or text in _FONTS:
        word, end = _argument(tokens, after + (_text(tokens, after) == "*"))
        word = " ".join(re.sub(r"\\[,;: ]|~", " ", word).split())
        if not word:
            return r"\,", end
        if word in (",", ".", r"\%") or (text in _ITALIC and len(word) == 1):
            return word, end
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9 .,-]*", word) or (text in _FONTS and word.isdigit()):
            return (text if text in _FONTS else r"\mathrm") + f"{{{word}}}", end
        # The letters of a name such as `Student_3` must not pass for a product.
        is_name = re.match("[A-Za-z]{3}", word) and not _BARE_WORD.match(word)
        if text in (r"\mathrm", r"\mathit", r"\operatorname") and not is_name:
            return "", after
    return text, after


def _text(tokens: Sequence[Token], position: int) -> str:
    text = tokens[position].text if position < len(tokens) else ""
    return _SYNONYMS.get(text, text)


def _skip(tokens: Sequence[Token], position: int) -> int:
    while _text(tokens, position) == " ":
        position += 1
    return position


def _argument(tokens: Sequence[Token], position: int) -> tuple[str, int]:
    """The argument as text, and where it ends. A brace that is never closed stays for the parser to find."""
    inside, end = group_at(tokens, position)
    braces = [token.text for token in tokens[position:end]]
    if braces.count("{") > braces.count("}"):
        return "{", _skip(tokens, position)
    return "".join(token.text for token in inside), end
