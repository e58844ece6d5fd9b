"""Reading the notation of probability and statistics."""

from typing import Any

from sympy import Expr, S, Symbol
from sympy.core.function import AppliedUndef

from symign.algebra.signs import assuming
from symign.core.spaces import Field
from symign.notation.reading import abstract, expectations, probabilities
from symign.notation.reading.abstract_points import Abstraction, is_arbitrary_in
from symign.notation.reading.calls import Call, presume, read_call, read_word
from symign.notation.reading.cursor import Tokens, texts
from symign.notation.reading.distributions import read_density
from symign.notation.reading.grammar import Grammar
from symign.notation.reading.information import read_information
from symign.notation.reading.laws import WORDS, spelling
from symign.notation.reading.supports import WHOLE_LINE, Ends, Supported, Unmarking, common_support

_OPERATORS = {*"EVPFHhDdIRφΦ", "var", "cov", "corr", "sd", "std", "kl", "dkl", "pr", "prob", "χ"}


class Statistics:
    """It has no state: what is declared is in the scope's `laws`."""

    def read(self, parser: Grammar) -> Expr | None:
        start, text = parser.position, parser.peek()
        if text == r"\langle":
            return expectations.read_angles(parser)
        if text == r"\frac":
            return abstract.read_variation(parser) if abstract.has_spaces(parser) else None
        if text == "E" and (value := expectations.read_bare_mean(parser)) is not None:
            return value
        parser.position = start
        word = spelling(read_word(parser)[0])
        if (word in _OPERATORS or word in WORDS) and text not in parser.bound:
            parser.position = start
            if (value := _read_call(parser, read_call(parser))) is not None:
                return value
        parser.position = start
        if text == "(" and abstract.has_spaces(parser):
            return abstract.read_bracket_at(parser)
        return abstract.read_named(parser)

    def integral(self, parser: Grammar, integrand: Expr, below: Tokens) -> Expr | None:
        return abstract.space_integral(parser, integrand, below)

    def support(self, variable: Symbol, integrand: Expr, kind: str) -> Ends | None:
        if is_arbitrary_in(integrand, variable):
            return WHOLE_LINE
        is_unknown = kind == "integral" and any(variable in one.args for one in integrand.atoms(AppliedUndef))
        return common_support(integrand, variable, kind == "sum") or (WHOLE_LINE if is_unknown else None)

    def finish(self, parser: Grammar, expression: Any) -> Any:
        """The expression without the markers that reading put in."""
        if expression.is_Matrix:
            return expression.applyfunc(lambda entry: self.finish(parser, entry))
        abstraction, unmarking = Abstraction(parser.scope.laws), Unmarking()
        expression = abstraction.whole(expression)
        parser.record.unknown |= dict.fromkeys(abstraction.unknown)
        if expression.has(Supported):
            with assuming(
                *(fact for fact in (*parser.scope.facts, *parser.record.facts) if fact.is_Relational)
            ):
                expression = unmarking.of(expression, {})
        for fact in (*abstraction.facts, *unmarking.facts):
            parser.require(fact)
        for guess in (*abstraction.guesses, *unmarking.guesses):
            presume(parser, guess)
        # What a law asks of a variable of integration is no condition on the claim.
        inner = expression.atoms(Symbol) - expression.free_symbols
        parser.record.facts = {
            fact: None for fact in parser.record.facts if fact is not S.true and not fact.free_symbols & inner
        }
        return expression


def _is_order(parser: Grammar, below: Tokens | None) -> bool:
    """Whether a subscript holds only digits and the caller's symbols, as in an exponential integral."""
    words = [text.lstrip("\\") for text in texts(below or ())]
    symbols = [
        word
        for word, one in parser.scope.names.items()
        if isinstance(one, Symbol) and not isinstance(one, Field)
    ]
    return bool(words and symbols) and all(
        word in symbols or not word.isalpha() or word == "frac" for word in words
    )


def _read_call(parser: Grammar, call: Call) -> Expr | None:
    if call.word == "E" and call.font == "rm" and call.bracket == "(" and _is_order(parser, call.below):
        return None
    if expectations.is_moment(parser, call):
        return expectations.read_moment(parser, call)
    if call.word in ("P", "Pr", "Prob") and call.bracket:
        return probabilities.read_probability(parser, call)
    if call.word in ("φ", "Φ"):
        return probabilities.read_standard_normal(parser, call)
    if call.word == "F":
        return probabilities.read_distribution_function(parser, call)
    value = read_density(parser, call)
    return read_information(parser, call) if value is None else value
