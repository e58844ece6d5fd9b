"""A name in a formula, with the superscript, the letter or the bracket that may belong to it."""

import re
from dataclasses import replace
from typing import Any

from sympy import IndexedBase, Integer

from symign.notation.reading.applications import read_application
from symign.notation.reading.cursor import Tokens, shown, texts
from symign.notation.reading.grammar import DIGITS, Grammar
from symign.notation.reading.meanings import indices_of, is_number, is_word, value_of
from symign.notation.reading.names import Name, read_name

_OPERATOR_LETTERS = {*"EVPHDfFG", r"\mathbb{E}", r"\mathbb{V}", r"\mathbb{P}", r"\mathcal{E}"}
_ORDER_SIGNS = ("O", "o", r"\mathcal{O}", "O_p", "o_p", "O_P", "o_P")
_BARE_OPERATOR = re.compile(
    r"(?i:arg-?(?:max|min)|(?:ess|lim)?(?:sup|inf)|diag|rank|vec|supp|dim|div|grad|plim)"
)
PREFIXES = ("d", "Delta")


def read_identifier(parser: Grammar, name: Name, start: int) -> Any:
    if (value := _prefixed(parser, name, start)) is not None:
        return value
    parser.refuse_cut_numeral()
    is_cut = name.marks == "^-" and parser.peek(-2) == "^" and not parser.is_spaced()
    if is_cut and (name.stem in ("e", r"\mathrm{e}") or parser.peek() in DIGITS):
        raise parser.error("TeX raises only the minus sign: put the exponent in braces")
    is_own = parser.is_declared(name.text) or name.text in parser.scope.definitions
    if name.text in _ORDER_SIGNS and parser.peek() == "(" and not is_own:
        parser.position = start
        raise parser.error("an order of magnitude is not a value")
    if _BARE_OPERATOR.fullmatch(name.stem) and parser.at_factor() and (name.index or parser.peek() != "("):
        parser.position = start
        raise parser.error(f"the operator {name.stem} is not read")
    order: Any = Integer(name.primes)
    script, before = name.power, parser.position
    if script is None and parser.peek() == "^":
        parser.take()
        script = parser.argument()
    if script is not None and _is_label(script):
        if parser.peek() == "(":
            order, script = order + parser.scalar(script), None
        elif parser.guess(f"the superscript of {parser.since(start)} is read as a label, not a power"):
            return _labelled(parser, name, script)
    # SymPy writes f{\left(x\right)}.
    is_braced = (parser.peek(), parser.peek(1)) == ("{", "(") and (
        parser.group_end(parser.position) == parser.group_end(parser.position + 1) + 1
    )
    parser.position += is_braced
    is_known = name.text == "Gamma" or name.text in parser.scope.definitions
    may_call = parser.peek() == "(" or (
        parser.peek() in ("[", r"\{") and is_known and not is_number(parser, name)
    )
    if may_call and (value := read_application(parser, name, order, script, start)) is not None:
        parser.position += is_braced
        return value
    parser.position = before
    if (
        parser.peek() in ("[", r"\{")
        and not is_number(parser, name)
        and (
            name.stem in _OPERATOR_LETTERS
            or is_word(name)
            or not parser.guess(f"{name.text} before a bracket is read as a factor")
        )
    ):
        parser.position = start
        raise parser.error(f"{name.text} is applied to something, but is not defined")
    value = value_of(parser, name, start)
    return value if name.power is None else parser.raised(value, name.power)


def _prefixed(parser: Grammar, name: Name, start: int) -> Any:
    """Δx as one symbol. For dx, which is taken for a product, only a doubt is recorded."""
    if name.text not in PREFIXES or is_number(parser, name) or name.power is not None or parser.is_spaced():
        return None
    before = parser.position
    if following := read_name(parser):
        written = parser.since(start)
        if name.text == "Delta" and following.power is None:
            if parser.guess(f"{written} is read as one symbol"):
                return value_of(parser, replace(following, stem=f"Delta_{following.stem}"), start)
            raise parser.error("a difference needs its definition")
        if not parser.guess(f"{written} is read as a product, not a differential"):
            raise parser.error("a differential is read only in an integral or a derivative")
    parser.position = before
    return None


def _is_label(script: Tokens) -> bool:
    words = texts(script)
    if len(words) < 3 or (words[0], words[-1]) != ("(", ")"):
        return False
    is_step = len(words) == 5 and words[1] in "tik" and words[2] in "+-" and words[3] == "1"
    return len(words) == 3 or is_step or all(word in DIGITS for word in words[1:-1])


def _labelled(parser: Grammar, name: Name, script: Tokens) -> Any:
    if any(text in parser.bound for text in texts([*name.index, *script])):
        indices = [*(indices_of(parser, name.index) if name.index else []), parser.scalar(script)]
        return IndexedBase(f"{name.family}^", real=True)[tuple(indices)]
    return value_of(parser, replace(name, marks=f"{name.marks}^{{{shown(script)}}}"), parser.position)
