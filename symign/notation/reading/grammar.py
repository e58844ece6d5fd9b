"""Sums of products of powers. What stands between the operations is left to `primary`."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sympy import Basic, Expr, Rational, S, Symbol, binomial, factorial, factorial2

from symign.notation.reading import building
from symign.notation.reading.cleaning import Spaced
from symign.notation.reading.cursor import CLOSING, Cursor, Tokens, outermost, shown, texts
from symign.notation.reading.declarations import Declarations
from symign.notation.reading.names import CONNECTIVES

MAX_LEVELS = 200
MAX_STEPS = 200_000
MAX_NUMERAL = 4_000

RELATIONS = {"=", ":=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\propto", r"\equiv", r"\in", r"\sim"}
TIMES = (r"\cdot", r"\times", "*")
DIGITS = frozenset("0123456789")
EULER_IN_NUMERAL = "Euler's number"
NOT_MIXED = "a product, not a mixed number"
_ENDS = {"", "+", "-", ",", ";", "&", r"\\", r"\mid", r"\to", r"\pm", r"\mp", *CLOSING, *RELATIONS}
_ENDS |= {rf"\mathrm{{{word}}}" for word in CONNECTIVES}
_LOGARITHMS = {form for name in ("log", "ln", "lg") for form in (rf"\{name}", rf"\mathrm{{{name}}}")}
_TRANSPOSES = {(r"\top",), (r"\mathrm{T}",), ("T",), (r"\mathrm{t}",)}


@dataclass
class Record:
    """What happened while one side was read. The dictionaries are ordered sets."""

    used: dict[str, None] = field(default_factory=dict)
    guesses: dict[str, None] = field(default_factory=dict)
    leanings: dict[str, None] = field(default_factory=dict)
    conventions: dict[str, None] = field(default_factory=dict)
    unknown: dict[str, None] = field(default_factory=dict)
    choices: dict[str, int] = field(default_factory=dict)
    facts: dict[Basic, None] = field(default_factory=dict)
    rounded: list[str] = field(default_factory=list)
    steps: int = 0
    levels: int = 0


class Grammar(Cursor):
    """`bound` gives the values of the indices, variables of integration and parameters now in force."""

    def __init__(self, tokens: Tokens, scope: Declarations, expand: bool = True) -> None:
        super().__init__(tokens)
        self.scope = scope
        self.expand = expand
        self.record = Record()
        self.bound: dict[str, Any] = {}
        self.expanding: tuple[Any, ...] = ()
        self.open_bars = 0

    def primary(self) -> Any:
        raise NotImplementedError

    def guess(self, reading: str) -> bool:
        """Record a choice made by default. False if the scope asks for the other reading."""
        self.record.guesses[reading] = None
        return reading not in self.scope.reversed_guesses

    def lean(self, reading: str) -> bool:
        """Record the usual reading of a form that a loose writer may mean otherwise. As `guess`."""
        self.record.leanings[reading] = None
        return reading not in self.scope.reversed_guesses

    def choose(self, convention: str, count: int) -> int:
        """Which of `count` usual conventions is in force. That there was a choice is recorded."""
        if count > 1:
            self.record.choices[convention] = max(count, self.record.choices.get(convention, 0))
        return min(self.scope.laws.choices.get(convention, 0), count - 1)

    def require(self, fact: Basic) -> None:
        """Record a condition without which the formula has no meaning."""
        self.record.facts[fact] = None

    def symbol(self, name: str) -> Any:
        return self.scope.names[name] if name in self.scope.names else Symbol(name, real=True)

    def is_declared(self, name: str) -> bool:
        return name in self.bound or self.scope.is_variable(name)

    @contextmanager
    def binding(self, values: Mapping[str, Any]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **values}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def inside(self, tokens: Tokens) -> Iterator[None]:
        """Read `tokens`, to their end, and then come back."""
        outer = self.tokens, self.position, self.open_bars
        self.tokens, self.position, self.open_bars = tokens, 0, 0
        try:
            yield
            self.finish()
        finally:
            self.tokens, self.position, self.open_bars = outer

    def read(self, tokens: Tokens) -> Any:
        """The value of `tokens`, such as a group or an argument that has been taken."""
        with self.inside(tokens):
            for place, text in outermost(tokens):
                if text in (r"\over", r"\choose"):
                    top, bottom = self.read(tokens[:place]), self.read(tokens[place + 1 :])
                    self.position = len(tokens)
                    if text == r"\over":
                        return self.quotient(top, bottom)
                    return building.applied(binomial, (top, bottom), building.MAX_ARGUMENT)
            return self.expression()

    def scalar(self, tokens: Tokens) -> Expr:
        value = self.read(tokens)
        if value.is_Matrix:
            raise self.error("expected a number before this, not a matrix")
        return value

    def quotient(self, top: Any, bottom: Any) -> Any:
        if bottom.is_Matrix:
            raise self.error("a matrix cannot be a denominator")
        return building.product([top, building.power(bottom, S.NegativeOne)])

    def expression(self) -> Any:
        terms = [self.term()]
        while self.peek() in ("+", "-"):
            terms.append(self.term())
        return building.total(terms)

    def term(self) -> Any:
        return building.product(self.factors())

    def factors(self, stop: Callable[[], bool] = lambda: False) -> list[Any]:
        """The factors of a term, with its sign. `stop` may end it early, after any factor."""
        factors = [*self._signs(), self.factor()]
        while not stop():
            if self.accept(*TIMES):
                factors += [*self._signs(), self._factor_after(factors)]
            elif self.accept("/"):
                factors.append(self.quotient(S.One, self._denominator()))
            elif self.at_factor():
                factors.append(self._factor_after(factors))
            else:
                break
        return factors

    def _factor_after(self, factors: list[Any]) -> Any:
        is_logarithm = self.peek() in _LOGARITHMS
        value = self.factor()
        if is_logarithm and value.has(S.ComplexInfinity, S.NaN) and S.Zero in factors:
            self.record.conventions["0 log 0 is read as 0"] = None
            return S.Zero
        return value

    def _signs(self) -> list[Expr]:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign == "-"
        return [S.NegativeOne] * negative

    def _denominator(self) -> Any:
        start = self.position
        factors = [*self._signs(), self.factor()]
        while self.at_factor():
            first, following = self.since(start), self.peek()
            is_close = not self.is_spaced() and (following.isalpha() or not following.startswith(r"\frac"))
            is_close &= following not in (r"\sum", r"\int", r"\prod", r"\exp", r"\log", r"\ln", "(", "[")
            place = "in" if is_close else "outside"
            if self.guess(f"what follows /{first} is read as {place} the denominator") != is_close:
                break
            factors.append(self.factor())
        return building.product(factors)

    def is_spaced(self) -> bool:
        return bool(self.peek()) and isinstance(self.tokens[self.position], Spaced)

    def refuse_cut_numeral(self) -> None:
        """After an argument without braces, which may have been the first digit of a number."""
        if self.peek(-1) in DIGITS and not self.is_spaced() and self.peek(self.peek() == ".") in DIGITS:
            raise self.error("TeX takes only one digit here: put the number in braces")

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        found = super().scripts()
        if found != (None, None):
            self.refuse_cut_numeral()
        return found

    def at_factor(self) -> bool:
        """Whether another factor follows with no sign before it."""
        text = self.peek()
        if text == "|":
            return not self.open_bars and self.peek(1) not in ("_", "^")
        return text not in _ENDS and text not in TIMES and text != "/"

    def factor(self) -> Any:
        self.record.levels += 1
        self.record.steps += 1
        try:
            if self.record.levels > MAX_LEVELS + 1:
                raise self.error(f"a formula may have at most {MAX_LEVELS} levels")
            if self.record.steps > MAX_STEPS:
                raise self.error("the definitions expand to too long a formula")
            return self.postfix(self.primary())
        finally:
            self.record.levels -= 1

    def postfix(self, value: Any) -> Any:
        """`value` with the powers, factorials and per cent signs that follow."""
        raised = False
        while True:
            if self.peek() == "^":
                if raised:
                    raise self.error("a second superscript needs brackets")
                self.take()
                value, raised = self.raised(value, self.argument()), True
                self.refuse_cut_numeral()
            elif self.accept("!"):
                function = factorial2 if self.accept("!") else factorial
                if function is factorial2 and value.is_number and not (value.is_Integer and value >= -1):
                    raise self.error("a double factorial needs a whole number")
                value, raised = building.applied(function, [value], building.MAX_ARGUMENT), False
            elif self.accept(r"\%"):
                value = value / 100
            elif value.is_Matrix and self.accept("'"):
                value = value.T
            else:
                return value

    def raised(self, base: Any, script: Tokens) -> Any:
        words = texts(script)
        if words == (r"\circ",):
            return base * S.Pi / 180
        if words in _TRANSPOSES and base.is_Matrix:
            return base.T
        if words in _TRANSPOSES and base is not S.Exp1 and not base.is_number:
            is_power = words == ("T",) and (self.is_declared("T") or "T" in self.scope.seen)
            if not is_power and (
                words != ("T",)
                or self.at_factor()
                or not self.guess("^T is read as a power, not a transpose")
            ):
                raise self.error("vectors and matrices are read only when their entries are given")
        exponent = self.read(script)
        is_odd_root = not base.is_Matrix and exponent.is_Rational and exponent.q % 2 and exponent.q > 1
        if (
            is_odd_root
            and base.is_negative
            and not self.guess(f"a power of {base} is read as the principal one, not the real one")
        ):
            return S.NegativeOne**exponent.p * building.power(-base, exponent)
        return building.power(base, exponent)

    def number(self) -> Expr:
        start = self.position
        follows_argument = self.peek(-2) in ("^", "_", r"\sqrt", r"\frac") or self.peek(-3) == r"\frac"
        if self.peek(-1) in DIGITS and self.is_spaced() and not follows_argument:
            raise self.error("two numbers stand side by side")
        digits = self._digits()
        if self.peek() == "." and self.peek(1) in DIGITS:
            self.take()
            digits += "." + self._digits()
            self.record.rounded.append(digits)
        if not digits or len(digits) > MAX_NUMERAL:
            raise self.error(f"expected a number of 1 to {MAX_NUMERAL:,} digits")
        whole, _, decimals = digits.partition(".")
        value = Rational(int(whole + decimals), 10 ** len(decimals))
        if (exponent := self._exponent(digits)) is not None:
            return building.product([value, building.power(S(10), exponent)])
        mixed = self.peek() == r"\frac" and re.match(
            r"\\frac(\{\d+\}|\d)(\{\d+\}|\d)(?!\^)", shown(self.tokens[self.position : self.position + 14])
        )
        if mixed and not self.guess(f"{self.since(start)}{mixed[0]} is read as {NOT_MIXED}"):
            return value + self.primary()
        return value

    def _exponent(self, mantissa: str) -> Expr | None:
        """The −3 of 1e-3. In 2e-1 the e is as likely to be Euler's number."""
        start = self.position
        if self.accept("e") and not self.is_spaced():
            sign = self.accept("+", "-")
            digits = "" if self.is_spaced() else self._digits()
            if 0 < len(digits) < 5 and not self.at_factor():
                is_usual = mantissa == "1" or "." in mantissa or not sign or len(digits) > 1
                meaning = "a power of ten" if is_usual else EULER_IN_NUMERAL
                if self.guess(f"the e of {mantissa}{self.since(start)} is read as {meaning}") == is_usual:
                    return S(int(sign + digits))
        self.position = start
        return None

    def _digits(self) -> str:
        digits = ""
        while True:
            gap = 3 * ((self.peek(), self.peek(1), self.peek(2)) == ("{", ",", "}"))
            if digits and (gap or self.is_spaced()):
                if [self.peek(gap + ahead) in DIGITS for ahead in range(3)] != [True] * 3:
                    return digits
                if gap and self.peek(gap + 3) in DIGITS:
                    return digits
                self.position += gap
            if self.peek() not in DIGITS:
                return digits
            digits += self.take().text
