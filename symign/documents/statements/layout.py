"""Removing what only lays a formula out."""

import re
from collections.abc import Sequence

from symign.notation.reading.cleaning import ATOM_CLASSES
from symign.notation.reading.tokens import Token, group_at, written

TEXT = {"\\text", "\\mbox", "\\hbox", "\\textrm", "\\textit", "\\textbf", "\\textnormal", "\\textup"}
_SILENT = r"""\nonumber \notag \displaystyle \textstyle \qedhere \qed \blacksquare \square \Box \checkmark
    \hline \mathopen \mathclose \numberthis \IEEEnonumber \IEEEyesnumber"""
_DROPPED = set(_SILENT.split())
_ASIDES = ("\\footnote", "\\cite", "\\citep")
_ROWS = {"split", "aligned", "alignedat", "gathered", "multlined", "array", "subequations"}
_POINTS = {"pt": 1.0, "em": 10.0, "ex": 4.3, "mm": 2.8, "cm": 28.0, "in": 72.0, "mu": 0.55, "px": 0.75}
_LENGTH = re.compile(rf"\s*(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*({'|'.join(_POINTS)})\s*")
_SPACES = {"\\ ", "\\;", "~", "\\:", "\\enspace"}


def without_layout(formula: Sequence[Token]) -> list[Token]:
    """The tokens without boxes, numbering and the environments that only align rows."""
    tokens = _without_commands(formula)
    for _ in range(3):
        tokens = _unwrapped(tokens)
    return _with_gaps(_rejoined_brackets(tokens))


def _without_commands(tokens: Sequence[Token]) -> list[Token]:
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        text = token.text
        if text in ("\\tag", "\\hspace", "\\\\") and at < len(tokens) and tokens[at].text == "*":
            at += 1
        if text in ("\\hspace", "\\mspace"):
            inside, at = group_at(tokens, at)
            length = _LENGTH.fullmatch(written(inside))
            is_narrow = length and float(length[1]) * _POINTS[length[2]] < 8
            kept.append(token._replace(text="\\;" if is_narrow else "\\quad"))
        elif text in ("\\intertext", "\\shortintertext", *_ASIDES):
            at = group_at(tokens, at)[1]
            kept += [] if text in _ASIDES else [token._replace(text="\\\\")]
        elif text in ATOM_CLASSES and written(tokens[at : at + 2]) == "{}":
            at += 2
        elif text in ATOM_CLASSES and written(tokens[at : at + 3]) in ("{;}", "{,}"):
            kept.append(tokens[at + 1])
            at += 3
        elif text in TEXT:
            inside, at = group_at(tokens, at)
            kept += _text_and_math(token, inside)
        elif text not in _DROPPED:
            kept.append(token)
            ahead = "".join(token.text for token in tokens[at : at + 12]) if text == "\\\\" else ""
            if skip := re.match(rf" ?\[{_LENGTH.pattern}\]", ahead):
                at += len(skip[0])
    return kept


def _text_and_math(command: Token, inside: Sequence[Token]) -> list[Token]:
    r"""\text{for $x > 0$} as \text{for } x > 0."""
    runs: list[list[Token]] = [[]]
    for token in inside:
        if token.text in ("$", "\\(", "\\)"):
            runs.append([])
        else:
            runs[-1].append(token)
    opener, closer = command._replace(text="{"), command._replace(text="}")
    if len(runs) > 1 and written(runs[0]).startswith("("):
        return [command, opener, *(token for run in runs for token in run), closer]
    kept: list[Token] = []
    for number, run in enumerate(runs):
        is_math = number % 2 or written(run) in ("", ",", ".", ";")
        kept += run if is_math else [command, opener, *run, closer]
    return kept


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """One level less of the boxes, braces and row environments that hold whole statements."""
    kept: list[Token] = []
    at, before = 0, ""
    while at < len(tokens):
        text, end = tokens[at].text, at + 1
        is_start = before in ("", "\\\\", "\\quad", "\\qquad", ",", "\\Rightarrow", "\\implies")
        inside: Sequence[Token] | None = None
        if text in ("\\boxed", "\\fbox", "\\Aboxed", "{"):
            content, end = group_at(tokens, at + (text != "{"))
            is_whole = all(token.text in " .," for token in tokens[end : end + 3])
            if text == "{":
                is_stacked = any(token.text in ("\\over", "\\choose", "\\atop", "\\bf") for token in content)
                inside = content if is_start and is_whole and not is_stacked else None
            elif is_start or (is_whole and before in ("=", "&")) or any(t.text == "=" for t in content):
                inside = content
        elif text in ("\\label", "\\tag"):
            end = group_at(tokens, end)[1]
        elif text == "\\begin":
            inside, end = _rows(tokens, at, is_start)
        kept += tokens[at:end] if inside is None else inside
        if text not in (" ", "\\,", "\\;", "\\label", "\\tag"):
            before = text
        at = end
    return kept


def _rows(tokens: list[Token], start: int, is_start: bool) -> tuple[list[Token] | None, int]:
    """The rows of the environment here, if it only aligns them, and where it ends."""
    letters, first = group_at(tokens, start + 1)
    name, depth, last = written(letters), 1, first
    while last < len(tokens):
        depth += (tokens[last].text == "\\begin") - (tokens[last].text == "\\end")
        if depth == 0:
            break
        last += 1
    end = group_at(tokens, last + 1)[1]
    if name not in _ROWS or not (is_start or name in ("split", "multlined")):
        return None, end
    if written(tokens[first : first + 3]) in ("[t]", "[b]", "[c]"):
        first += 3
    if name in ("array", "alignedat"):
        first = group_at(tokens, first)[1]
    return [token for token in tokens[first:last] if name != "multlined" or token.text != "\\\\"], end


def _rejoined_brackets(tokens: list[Token]) -> list[Token]:
    r"""Without the `\right. \\ \left.` that carries a bracket over a line break."""
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        if tokens[at].text == "\\right" and written(tokens[at + 1 : at + 2]) == ".":
            ahead = [token.text for token in tokens[at : at + 40]]
            between = ahead[2 : ahead.index("\\left")] if "\\left" in ahead else []
            is_break = "\\\\" in between and "=" not in between
            if is_break and ahead[len(between) + 3 : len(between) + 4] == ["."]:
                inner = tokens[at + 2 : at + 2 + len(between)]
                kept += [token for token in inner if token.text not in ("\\\\", "&", "\\quad", "\\qquad")]
                at += len(between) + 4
                continue
        kept.append(tokens[at])
        at += 1
    return kept


def _with_gaps(tokens: list[Token]) -> list[Token]:
    r"""Three wide spaces in a row part statements as a \quad does."""
    run = 0
    for at, token in enumerate(tokens):
        run = run + 1 if token.text in _SPACES else run * (token.text == " ")
        if run == 3 and token.text != " ":
            tokens[at] = token._replace(text="\\quad")
    return tokens
