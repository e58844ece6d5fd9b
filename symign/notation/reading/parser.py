"""One side of a relation, from tokens to an expression: all of it, or an error that says where it stopped."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sympy import Abs, Basic, S, binomial

from symign.notation.reading import brackets, building, derivatives, environments, operators
from symign.notation.reading.applications import is_defined_call
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import ReadError, Tokens, nesting, outermost, split, texts
from symign.notation.reading.declarations import Declarations
from symign.notation.reading.functions import function_name, read_function, read_hypergeometric
from symign.notation.reading.grammar import DIGITS, MAX_LEVELS, Grammar
from symign.notation.reading.identifiers import read_identifier
from symign.notation.reading.names import head, read_name
from symign.notation.reading.usage import observe
from symign.runtime.errors import SymignError

__all__ = ["Reading", "head", "parse", "reading_of"]

MAX_CHARACTERS = 20_000
_FRAMES_A_LEVEL = 40
_CONSTANT = re.compile(r"\\mathrm\{(const(ant)?s?|cst|cte|Const)\.?\}\.?|const(ant)?\.?")
_DECIMAL = re.compile(
    r"(?P<number>[+-]?\d*\.?\d+)(?P<dots>\\dots)?"
    r"(?:(?:\\(?:times|cdot)10\^\{?|e)(?P<exponent>[+-]?\d{1,4})\}?)?(?P<percent>\\%)?"
)
_REFUSALS = {
    r"\dots": "an ellipsis is not read: write the sum or the product with an index",
    r"\pm": "a choice of signs is two formulas",
    r"\mp": "a choice of signs is two formulas",
    r"\|": "norms and vectors are not read",
    r"\nabla": "gradients are not read",
    r"\Pr": "the probability of this event is not read",
    "*": "LaTeX is expected: write a power as x^2",
    "'": "a prime here does not say in which variable the derivative is taken",
}


@dataclass(frozen=True)
class Reading:
    """An expression, and what it rests on.

    `used` names the definitions that were expanded, and `unknown` the undefined functions that are applied.
    `guesses` are ambiguities settled by default: put one in a scope's `reversed_guesses` for the other
    reading. `leanings` are reversed in the same way, but their other reading can only excuse a failure.
    `conventions` are letters taken for special functions. `rounded` holds the decimals, which are exact in
    the expression. `printed` is the text for `Approx` if the whole side is a decimal. `facts` are
    the ranges that its distributions imply. `choices` counts the rivals of each convention that it uses.
    """

    expression: Any
    used: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    has_constant: bool = False
    rounded: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    printed: str = ""
    facts: tuple[Basic, ...] = ()
    leanings: tuple[str, ...] = ()
    choices: tuple[tuple[str, int], ...] = ()


def _fraction(parser: Grammar) -> Any:
    parser.take()
    top, bottom = parser.argument(), parser.argument()
    parser.refuse_cut_numeral()
    if derivatives.is_derivative(parser, top, bottom):
        return derivatives.read_quotient(parser, top, bottom)
    return parser.quotient(parser.read(top), parser.read(bottom))


def _root(parser: Grammar) -> Any:
    parser.take()
    degree = parser.scalar(parser.group()) if parser.peek() == "[" else S(2)
    radicand = parser.scalar(parser.argument())
    parser.refuse_cut_numeral()
    may_be_negative = degree.is_odd and not radicand.is_nonnegative
    if may_be_negative and (
        radicand.is_negative or not parser.guess("an odd root is read as that of a positive number")
    ):
        return radicand / Abs(radicand) * building.power(Abs(radicand), 1 / degree)
    return building.power(radicand, 1 / degree)


def _binomial(parser: Grammar) -> Any:
    parser.take()
    arguments = [parser.scalar(parser.argument()) for _ in range(2)]
    parser.refuse_cut_numeral()
    return building.applied(binomial, arguments, building.MAX_ARGUMENT)


def _infinity(parser: Grammar) -> Any:
    parser.take()
    return S.Infinity


def _annotated(parser: Grammar) -> Any:
    """A brace over or under a part of the formula, with its remark."""
    mark = "_" if parser.take().text == r"\underbrace" else "^"
    inside = parser.argument()
    if parser.accept(mark):
        parser.argument()
    if split(inside[1:], {"+", "-"})[1] and not parser.guess("a sum under a brace is read as in brackets"):
        raise parser.error("a brace may or may not group its terms")
    return parser.read(inside)


def _absolute(parser: Grammar) -> Any:
    parser.take()
    return Abs(parser.scalar(parser.group()))


_READERS: dict[str, Callable[[Grammar], Any]] = {
    **operators.READERS,
    **dict.fromkeys((*DIGITS, "."), Grammar.number),
    **dict.fromkeys(("(", "[", r"\{", "{"), brackets.read_group),
    **dict.fromkeys(("|", r"\lvert"), brackets.read_bars),
    **dict.fromkeys((r"\lfloor", r"\lceil"), brackets.read_rounding),
    **dict.fromkeys((r"\dv", r"\pdv", r"\odv"), derivatives.read_command),
    **dict.fromkeys((r"\underbrace", r"\overbrace"), _annotated),
    r"\left.": brackets.read_invisible,
    r"\partial": derivatives.read_subscripted,
    "_": read_hypergeometric,
    r"\frac": _fraction,
    r"\sqrt": _root,
    r"\binom": _binomial,
    r"\infty": _infinity,
    r"\abs": _absolute,
}


class Parser(Grammar):
    """The grammar, with what stands between its operations."""

    def term(self) -> Any:
        bar = self._evaluation_bar()
        if bar is None:
            return super().term()
        negative = self.accept("+", "-") == "-"
        inside, self.position = self.tokens[self.position : bar], bar + 1
        factors = [S.NegativeOne] * negative + [brackets.evaluated(self, inside)]
        if self.accept(r"\cdot", r"\times") or self.at_factor():
            factors.append(self.term())
        return building.product(factors)

    def _evaluation_bar(self) -> int | None:
        """The place of a bar with a subscript that ends the term which starts here."""
        bars = 0
        for place, text in outermost(self.tokens, self.position):
            if (text in ("+", "-") and place > self.position) or text in (r"\int", r"\sum"):
                break
            following = texts(self.tokens[place + 1 : place + 2])
            if (
                text in ("|", r"\rvert")
                and not bars % 2
                and not self.open_bars
                and following in (("_",), ("^",))
            ):
                if self.position and not self.guess("an evaluation bar is read as acting on the last term"):
                    raise self.error("the reach of the evaluation bar is not clear: use brackets")
                return place
            bars += text == "|"
        return None

    def primary(self) -> Any:
        start, text = self.position, self.peek()
        if (value := self._abbreviation()) is not None:
            return value
        if not is_defined_call(self) and (value := self.scope.statistics.read(self)) is not None:
            return value
        self.position = start
        if text in brackets.INDICATORS and (value := brackets.read_indicator(self)) is not None:
            return value
        if function_name(text) and text != r"\abs" and text[8:-1] not in self.scope.definitions:
            return read_function(self)
        if text == r"\partial" and (value := derivatives.read_slashed(self)) is not None:
            return value
        if name := read_name(self):
            return read_identifier(self, name, start)
        if text.startswith(r"\begin{"):
            return environments.read_environment(self)
        if text == r"\{" and self.tokens[self.group_end(start)].text == r"\right.":
            return environments.read_braced_cases(self)
        if text in _READERS and (text != "_" or self.peek(2) == "F"):
            return _READERS[text](self)
        is_command = text[1:].isalpha() and not nesting(text) and self.at_factor()
        why = f"the command {text} is not known here" if is_command else "expected an expression"
        raise self.error(_REFUSALS.get(text, why))

    def _abbreviation(self) -> Any:
        for key, body in self.scope.abbreviations.items():
            end = self.position + len(key)
            if (
                key[0] != self.peek()
                or key in self.expanding
                or texts(self.tokens[self.position : end]) != key
            ):
                continue
            following = self.peek(len(key))
            is_whole = self.position == 0 and not following
            is_sum = any(text in ("+", "-", "/") for _, text in outermost(self.tokens[self.position : end]))
            is_cut = following in ("_", "'", "(") or (following in ("^", "!") and nesting(key[-1]) >= 0)
            is_cut |= key[-1] in DIGITS and following in DIGITS
            is_bound = any(word.lstrip("\\") in self.bound for word in key)
            if is_whole or not (is_sum or is_cut or self.peek(-1) == "/"):
                if is_bound or not self.expand:
                    continue
                self.record.used["".join(key)] = None
                self.position, outer = end, self.expanding
                self.expanding = (*outer, key)
                try:
                    return self.read(body)
                finally:
                    self.expanding = outer
        return None


@contextmanager
def reading_of(tokens: Tokens, scope: Declarations, expand: bool = True) -> Iterator[Parser]:
    """A parser at the start of `tokens`. Whatever goes wrong inside becomes a ReadError."""
    if sum(len(token.text) for token in tokens) > MAX_CHARACTERS:
        raise ReadError(f"a formula may have at most {MAX_CHARACTERS:,} characters", tokens[0])
    parser = Parser(clean(tokens), scope, expand)
    depth = 0
    while parser.peek():
        depth += nesting(parser.take().text)
        if depth > MAX_LEVELS:
            raise parser.error(f"a formula may have at most {MAX_LEVELS} levels")
    parser.position = 0
    limit, before = sys.getrecursionlimit(), (scope.seen, scope.differentials)
    sys.setrecursionlimit(max(limit, _FRAMES_A_LEVEL * MAX_LEVELS))
    try:
        scope.seen, scope.differentials = set(scope.seen), list(scope.differentials)
        observe(scope, parser.tokens)
        yield parser
    except RecursionError:
        raise parser.error(f"a formula may have at most {MAX_LEVELS} levels") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError, NotImplementedError) as error:
        # SymPy refuses senseless arguments, such as the maximum of complex numbers, with any of these.
        if isinstance(error, ReadError):
            raise
        why = (
            str(error) if isinstance(error, SymignError) else f"this has no value ({str(error).strip()[:80]})"
        )
        raise ReadError(f"stopped in `{parser.error('').args[0].split('`')[1]}`: {why}", tokens[0]) from error
    finally:
        sys.setrecursionlimit(limit)
        scope.seen, scope.differentials = before


def parse(tokens: Tokens, scope: Declarations, expand: bool = True) -> Reading:
    """Read one side. With `expand=False`, defined symbols stay as they are; functions are still expanded."""
    with reading_of(tokens, scope, expand) as parser:
        body, has_constant = _without_constant(parser.tokens)
        printed = _DECIMAL.fullmatch("".join(texts(body)).replace("{,}", ""))
        if printed and printed["dots"]:
            body = [token for token in body if token.text != r"\dots"]
        expression = scope.statistics.finish(parser, parser.read(body))
    record = parser.record
    return Reading(
        expression,
        tuple(record.used),
        tuple(record.guesses),
        tuple(record.unknown),
        has_constant,
        tuple(record.rounded),
        tuple(record.conventions),
        _as_printed(printed) if printed and expression.is_Rational else "",
        tuple(record.facts),
        tuple(record.leanings),
        tuple(record.choices.items()),
    )


def _without_constant(tokens: Tokens) -> tuple[Tokens, bool]:
    terms, _ = split(tokens, {"+", "-"})
    kept: list[Any] = []
    start = 0
    for term in terms:
        if not _CONSTANT.fullmatch("".join(texts(term))):
            kept += tokens[max(start - 1, 0) : start + len(term)]
        start += len(term) + 1
    if not any(_CONSTANT.fullmatch("".join(texts(term))) for term in terms):
        return tokens, False
    return kept or [tokens[0]._replace(text="0")], True


def _as_printed(match: re.Match[str]) -> str:
    if "." not in match["number"] and not match["percent"]:
        return ""
    exponent = f"e{match['exponent']}" if match["exponent"] else ""
    return match["number"] + exponent + "..." * bool(match["dots"]) + "%" * bool(match["percent"])
