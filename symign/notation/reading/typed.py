"""A formula as someone types it on its own, with or without delimiters, as tokens."""

import re
from typing import Any

from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import ReadError, Tokens, shown, texts
from symign.notation.reading.grammar import DIGITS, RELATIONS, TIMES
from symign.notation.reading.names import GREEK
from symign.notation.reading.parser import MAX_CHARACTERS
from symign.notation.reading.tokens import Token, tokenize
from symign.runtime.errors import InputError

_DELIMITERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}
_DISPLAYS = [
    name + star for name in ("equation", "align", "aligned", "split", "multline") for star in ("", "*")
]
_LAYOUT = {"&", r"\\"}
_JOINTS = {*RELATIONS, *TIMES, "+", "-", "/", r"\left."}
_NAMES = re.compile(
    r"(?:\\(?:text|math|operatorname|mbox|label|tag|rm)[a-z]*\*?\s*|_)\{[^{}]*\}|\\rm [^{}]*|%.*\n"
    r"|(?i:gamma|beta)(?=\s*(?:\\left)?\([^()]*[,;])|\\sim\s*\w+"
)
_LETTERS = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]+")
_COMMAND_WORDS = {"sqrt", "frac", "binom", "sum", "prod", "int", "lim", "infty", "inf", "oo"}
# A numeral this long goes on after a line break.
_LONG_NUMERAL = 20


def tokens_of(latex: Any) -> Tokens:
    """The cleaned tokens of a formula, without its delimiters, alignment and closing punctuation."""
    if not isinstance(latex, str):
        raise InputError(f"expected a formula as LaTeX text, not {type(latex).__name__}: {latex!r}")
    if len(latex) > MAX_CHARACTERS:
        raise ReadError(f"a formula may have at most {MAX_CHARACTERS:,} characters, not {len(latex):,}")
    if stray := next((character for character in "\a\b\f\v" if character in latex), None):
        raise ReadError(
            f"the formula holds the control character {stray!r}: write it as a raw string, r'...'"
        )
    if "%" in latex.replace(r"\%", "").rpartition("\n")[2]:
        raise ReadError(r"a % would hide the rest of the formula: write \% for per cent")
    if word := _plain_word(latex):
        command = "infty" if word in ("oo", "inf") else word
        raise ReadError(rf"stopped at `{word}`: LaTeX is expected: write \{command}, or part the letters")
    if based := re.search(r"log(2|10)(?:\\left)?\(", latex):
        raise ReadError(
            rf"stopped at `{based[0]}`: write \log_{{{based[1]}}} for a base, or \log({based[1]})"
        )
    latex = re.sub(r"(?<=\$)[.,;]$", "", latex.strip())
    for opening, closing in _DELIMITERS.items():
        if latex.startswith(opening) and latex.endswith(closing) and len(latex) > 2 * len(opening):
            latex = latex[len(opening) : -len(closing)]
    tokens = clean(tokenize(latex))
    while texts(tokens[:1] + tokens[-1:]) in [(rf"\begin{{{one}}}", rf"\end{{{one}}}") for one in _DISPLAYS]:
        tokens = tokens[1:-1]
    while tokens and tokens[-1].text in (".", ",", ";", r"\\"):
        tokens = tokens[:-1]
    return _on_one_line(tokens)


def _plain_word(latex: str) -> str:
    """A command without its backslash, whose letters must not pass for a product. Beta(a, b) is a law."""
    words = _LETTERS.findall(_NAMES.sub(" ", latex))
    return next((word for word in words if word in _COMMAND_WORDS or f"\\{word}" in GREEK), "")


def _on_one_line(tokens: Tokens) -> Tokens:
    """Without the alignment marks and line breaks that are outside matrices and cases."""
    kept: list[Token] = []
    depth = 0
    for place, token in enumerate(tokens):
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        is_resumed = token.text == r"\left." and texts(kept[-1:]) == (r"\right.",)
        if is_resumed and tokens[place - 1].text in _LAYOUT:
            kept.pop()
        elif (
            token.text in DIGITS
            and tokens[place - 1].text in _LAYOUT
            and not depth
            and _is_long_numeral(kept)
        ):
            kept.append(Token(*token))
        elif depth or token.text not in _LAYOUT:
            kept.append(token)
        elif token.text == r"\\":
            following = next((one.text for one in tokens[place:] if one.text not in _LAYOUT), "")
            if not {following, tokens[place - 1].text} & _JOINTS and not _is_long_numeral(kept):
                raise ReadError(
                    f"stopped at `{shown(tokens[place : place + 12])}`: give one formula at a time"
                )
    return kept


def _is_long_numeral(kept: Tokens) -> bool:
    return len(kept) >= _LONG_NUMERAL and set(texts(kept[-_LONG_NUMERAL:])) <= DIGITS
