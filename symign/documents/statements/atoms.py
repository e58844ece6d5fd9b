"""A formula as its top-level atoms: terms, relations, separators and words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symign.documents.statements.layout import TEXT, without_layout
from symign.notation.reading.tokens import Token, group_at, written


class Atom(NamedTuple):
    """`kind` is term, sign, relation, arrow, text, comma, gap, space, label, & or row."""

    kind: str
    tokens: tuple[Token, ...]
    text: str


_SPELLINGS = {
    "=": r"= == \eq",
    ":=": r":= ::= \coloneqq \coloneq \colonequals \Coloneqq \triangleq \defeq \eqdef \doteq \colon=",
    "=:": r"=: \eqqcolon \eqcolon",
    "\\equiv": r"\equiv",
    "\\approx": r"\approx \simeq \cong \approxeq \thickapprox \fallingdotseq",
    "\\propto": r"\propto \varpropto",
    "<": "<",
    ">": ">",
    "\\le": r"\le \leq \leqslant \leqq <=",
    "\\ge": r"\ge \geq \geqslant \geqq >=",
    "\\ne": r"\ne \neq \not= \not\equiv",
    "\\sim": r"\sim \thicksim",
    "\\in": r"\in",
    "\\to": r"\to \rightarrow \longrightarrow \xrightarrow",
}
RELATIONS = {spelling: relation for relation, all_ in _SPELLINGS.items() for spelling in all_.split()}
_KINDS = {
    "arrow": r"\Rightarrow \Longrightarrow \implies \Leftrightarrow \Longleftrightarrow \iff \Leftarrow "
    r"\Longleftarrow \impliedby \therefore \because \forall \leftrightarrow \longleftrightarrow \leadsto",
    "sign": r"+ - \times \cdot \pm \mp / \div * \ast",
    "comma": ", ;",
    "gap": r"\quad \qquad",
    "space": r"\, \; \: \! \> ~ \enspace \thinspace \space",
    "&": "&",
    "row": r"\\ \newline",
}
_KIND = {text: kind for kind, texts in _KINDS.items() for text in texts.split()}
_KIND |= {" ": "space", "\\ ": "space"}
_OPENERS = {"(", "[", "\\{", "\\lbrace", "\\lbrack", "\\langle", "\\lfloor", "\\lceil"}
_CLOSERS = {")", "]", "\\}", "\\rbrace", "\\rbrack", "\\rangle", "\\rfloor", "\\rceil"}
_STACKS = {"\\overset", "\\stackrel", "\\underset"}
_WRAPPERS = {"\\mathrel", "\\mathbin", "\\mathop"}
# What a note on an equals sign makes of it. Equality in law or up to a constant is no identity.
_NOTES = (
    (re.compile(r"def\.?|definition|Delta|triangle|vartriangle|Def\.?|df"), ":="),
    (re.compile(r"[dDLc+]|dist\.?|law|\+[cC]|const\.?"), "\\sim"),
    (re.compile(r"[!?]|set|want|.*(?:=|to|rightarrow|approx|H_?0).*"), "!=!"),
)


def atoms(formula: Sequence[Token]) -> list[Atom]:
    tokens = without_layout(formula)
    found: list[Atom] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        relation, end = _relation(tokens, at)
        if relation:
            found.append(Atom("relation", (token._replace(text=relation),), relation))
        elif token.text in TEXT or token.text in ("\\tag", "\\label"):
            inside, end = group_at(tokens, at + 1)
            atom = Atom("text" if token.text in TEXT else "label", (*tokens[at:end],), written(inside))
            is_member = (atom.kind, atom.text) == ("text", "in") and "\\mathbb" in (
                t.text for t in tokens[end : end + 3]
            )
            found.append(Atom("relation", (token._replace(text="\\in"),), "\\in") if is_member else atom)
        else:
            end = _term_end(tokens, at)
            kept = tuple(tokens[at:end])
            if token.text in _OPENERS or token.text == "\\left":
                kept = _unbroken(kept)
            found.append(Atom(_KIND.get(token.text, "term"), kept, token.text))
        at = end
    return _with_angle_brackets(found)


def _relation(tokens: Sequence[Token], at: int, levels: int = 4) -> tuple[str, int]:
    """The relation that starts here, if any, and where it ends."""
    text, note = tokens[at].text, ""
    if text in _STACKS or text in _WRAPPERS or text == "{":
        end = at + (text != "{")
        if text in _STACKS:
            above, end = group_at(tokens, end)
            note = written(above)
        inside, end = group_at(tokens, end)
        inside = [token for token in inside if _KIND.get(token.text) != "space"]
        relation, stop = _relation(inside, 0, levels - 1) if inside and levels else ("", 0)
        return (_noted(relation, note), end) if relation and stop == len(inside) else ("", at)
    if text not in RELATIONS and text not in (":", "\\not", "\\colon"):
        return "", at
    ahead = [place for place in range(at, min(at + 5, len(tokens))) if tokens[place].text != " "]
    for length in (3, 2, 1):
        if relation := RELATIONS.get("".join(tokens[place].text for place in ahead[:length]), ""):
            end = ahead[:length][-1] + 1
            if text == "\\xrightarrow":
                if end < len(tokens) and tokens[end].text == "[":
                    end = _term_end(tokens, end)
                end = group_at(tokens, end)[1]
            while end < len(tokens) and tokens[end].text in ("^", "_"):
                script, end = group_at(tokens, end + 1)
                note = written(script)
            return _noted(relation, note), end
    return "", at


def _noted(relation: str, note: str) -> str:
    if relation != "=" or not note:
        return relation
    words = re.sub(
        r"\\(?:text|math|script|mbox|rm|tiny)[a-z]*|\\(?:eq)?ref\{[^{}]*\}|[\\{}\s]", "", note[:200]
    )
    return next((meaning for pattern, meaning in _NOTES if pattern.fullmatch(words)), relation)


def _term_end(tokens: Sequence[Token], start: int) -> int:
    """The end of the token or bracketed group here. An unclosed bracket stops at the next aligned link."""
    if tokens[start].text in ("^", "_"):
        return group_at(tokens, start + 1)[1]
    groups = brackets = 0
    at = start
    while at < len(tokens):
        text = tokens[at].text
        if text in ("{", "\\begin"):
            groups += 1
        elif text == "}":
            groups -= 1
        elif text == "\\end":
            groups, at = groups - 1, group_at(tokens, at + 1)[1] - 1
        elif groups > 0:
            pass
        elif text in ("\\left", "\\right"):
            brackets, at = brackets + (1 if text == "\\left" else -1), group_at(tokens, at + 1)[1] - 1
        elif brackets and text in ("\\\\", "&") and _starts_link(tokens, at):
            return at
        else:
            brackets += (text in _OPENERS) - (text in _CLOSERS)
        at += 1
        if groups <= 0 and brackets <= 0:
            break
    return at


def _starts_link(tokens: Sequence[Token], at: int) -> bool:
    ahead = range(at + 1, min(at + 8, len(tokens)))
    place = next((place for place in ahead if _KIND.get(tokens[place].text) not in ("space", "&")), None)
    return place is not None and bool(_relation(tokens, place)[0])


def _unbroken(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """A bracketed group without the line breaks in it, but for those of its matrices and stacks."""
    kept, groups = [], 0
    for token in tokens:
        groups += (token.text in ("{", "\\begin")) - (token.text in ("}", "\\end"))
        if groups > 0 or token.text not in ("\\\\", "&"):
            kept.append(token)
    return tuple(kept)


def _with_angle_brackets(found: list[Atom]) -> list[Atom]:
    """Reads < and > as brackets where the < has nothing to compare, as in `<x^2> - <x>^2`."""
    opener, before = None, "row"
    for at, atom in enumerate(found):
        if atom.kind == "relation" and atom.text == ">" and opener is not None:
            for place, text in ((opener, "\\langle"), (at, "\\rangle")):
                found[place] = Atom("term", (found[place].tokens[0]._replace(text=text),), text)
        if atom.kind in ("relation", "row", "gap"):
            opener = at if atom.text == "<" and before != "term" else None
        if atom.kind not in ("space", "&"):
            before = found[at].kind
    return found
