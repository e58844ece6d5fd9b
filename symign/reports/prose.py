"""The sentences of a LaTeX report: conditions, counterexamples and what the symbols stand for."""

from collections.abc import Iterable

from sympy import Basic, S, Symbol, Tuple, ordered, pretty

from symign.core.functionals import Mass
from symign.core.members import Member
from symign.core.parameters import range_of
from symign.core.spaces import Density, Field, Space
from symign.notation.glossary import CONSTANTS
from symign.notation.ordering import structure
from symign.notation.printer import Printer
from symign.notation.text import escape
from symign.reports.displays import in_text
from symign.verification.verdict import Counterexample, Verdict


class Prose:
    def __init__(self, printer: Printer, width: float) -> None:
        self.printer = printer
        self.width = width

    def math(self, formula: Basic | str) -> str:
        return in_text(formula if isinstance(formula, str) else self.printer.script(formula), self.width)

    def reason(self, words: str, formula: Basic) -> str:
        """The words that lead to a formula. If they end with one of its symbols, that is set as such."""
        start, _, last = words.rpartition(" ")
        named = [one for one in ordered(_free(formula)) if pretty(one, use_unicode=True) == last]
        if start and named:
            return f"{sentence(start).removesuffix('.')} {self.math(named[0])}:"
        return sentence(words).removesuffix(".") + ":"

    def domain(self, formulas: Iterable[Basic]) -> list[str]:
        """The declared range of each free parameter, and each declared mass."""
        symbols = ordered({symbol for formula in formulas for symbol in _free(formula)})
        facts = (self._declared(symbol) for symbol in symbols)
        return list(dict.fromkeys(self.math(fact) for fact in facts if fact))

    def conditions(self, verdict: Verdict) -> list[str]:
        return [*map(self.math, verdict.assumed), *map(escape, verdict.conditions[len(verdict.assumed) :])]

    def counterexample(self, found: Counterexample) -> str:
        places = [
            f"{self.math(name)} has cells of size {self.math(value)}"
            if isinstance(name, Space)
            else self.math(f"{self.printer.doprint(name)} = {self.printer.script(value)}")
            for name, value in found.point.items()
        ]
        left, right = ("undefined" if side is S.NaN else self.math(side) for side in (found.lhs, found.rhs))
        start = f"Where {listed(places)}, the" if places else "The"
        return f"{start} left side is {left} and the right side is {right}."

    def members(self, formulas: Iterable[Basic]) -> list[str]:
        """The density behind each model's name, shown for one of its members."""
        found = {member for formula in formulas for member in formula.atoms(Member)}
        shown: dict[str, Member] = {}
        for member in sorted(found, key=lambda member: (-len(member.values.free_symbols), structure(member))):
            shown.setdefault(self.printer.glossary[member], member)
        return [self._member(member) for member in shown.values()]

    def renamed_constants(self) -> list[str]:
        glossary = self.printer.glossary
        return [
            f"${glossary.constant(constant)}$ is {escape(words)}"
            for constant, (usual, _, words) in CONSTANTS.items()
            if constant in glossary.constants and glossary.constant(constant) != usual
        ]

    def _member(self, member: Member) -> str:
        show = self.printer.script
        sign = r"\leq" if member.discrete else "<"
        support = [
            self.math(f"{show(low)} {sign} {show(variable)} {'<' if high.is_infinite else sign} {show(high)}")
            for variable, low, high in member.support
        ]
        formula = self.math(rf"{show(member)} = {show(member.density)}")
        return f"{formula} for {'integers ' * member.discrete}{listed(support)}"

    def _declared(self, symbol: Symbol) -> str:
        show = self.printer.script
        if isinstance(symbol, Density):
            return "" if symbol.mass is None else f"{show(Mass(symbol))} = {show(symbol.mass)}"
        if isinstance(symbol, Field):
            return f"{show(symbol)} > 0" * bool(symbol.is_positive)
        span, tex = range_of(symbol), show(symbol)
        tex += r" \in \mathbb{Z}" * span.integer
        above, below = (r"\leq" if included else "<" for included in (span.includes_low, span.includes_high))
        if span.low is S.NegativeInfinity and span.high is S.Infinity:
            return tex * span.integer
        start = rf"{tex},\ " * span.integer
        if span.high is S.Infinity:
            sign = r"\geq" if span.includes_low else ">"
            return f"{start}{show(symbol)} {sign} {show(span.low)}"
        low = "" if span.low is S.NegativeInfinity else f"{show(span.low)} {above} "
        return f"{start}{low}{show(symbol)} {below} {show(span.high)}"


def listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def sentence(text: str) -> str:
    """Plain text as LaTeX, with a full stop, and a capital unless it starts with a symbol."""
    text = text.strip()
    word = text.partition(" ")[0].rstrip(",:")
    if word.isascii() and word.isalpha() and (len(word) > 1 or word == "a"):
        text = text[0].upper() + text[1:]
    return escape(text if not text or text[-1] in ".!?" else text + ".")


def _free(formula: Basic) -> set[Symbol]:
    return {symbol for symbol in Tuple(formula).free_symbols if isinstance(symbol, Symbol)}
