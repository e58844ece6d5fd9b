"""A whole formula from text: an expression, or a chain of claims."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from sympy import Basic, Eq, EulerGamma, I, Indexed, Tuple, exp

from symign.core.claims import Approx, Claim, Equal, Less, LessEqual, Proportional
from symign.notation.reading.cursor import ReadError, Tokens, shown, split, texts
from symign.notation.reading.distributions import bind_density, declare
from symign.notation.reading.entries import for_each_entry, with_entries
from symign.notation.reading.grammar import EULER_IN_NUMERAL, NOT_MIXED, RELATIONS
from symign.notation.reading.names import whole_name
from symign.notation.reading.parser import Reading, parse
from symign.notation.reading.scope import Scope
from symign.notation.reading.typed import tokens_of
from symign.notation.spelling import spell
from symign.runtime.deadline import within
from symign.runtime.errors import InputError

_EQUALITIES = ("=", ":=", r"\equiv")
_ORDERS = {"<": (Less, 1), r"\le": (LessEqual, 1), ">": (Less, -1), r"\ge": (LessEqual, -1)}
_LETTERED = {"gamma": EulerGamma, "i": I}
_UNCLEAR_NUMERALS = {
    EULER_IN_NUMERAL: r"write \times 10^{n}, or put a space after e",
    NOT_MIXED: r"write + or \cdot before the fraction",
}
_SECONDS = 10.0


@dataclass(frozen=True)
class Link:
    """Two neighbouring sides of a chain, and the sign between them."""

    left: Tokens
    sign: str
    right: Tokens


def listed(things: Any) -> list[Any]:
    return list(things) if isinstance(things, Iterable) and not isinstance(things, str | Basic) else [things]


def by_name(names: Any) -> dict[str, Any]:
    """Objects under the names that the reader gives to their spellings. A mapping has its own spellings."""
    found = {}
    pairs = names.items() if isinstance(names, Mapping) else [(None, one) for one in listed(names)]
    for spelling, thing in pairs:
        if spelling is None and not hasattr(thing, "name"):
            raise InputError(f"names are symbols, parameters, functions, spaces or densities, not {thing!r}")
        name = whole_name(tokens_of(spell(thing.name) if spelling is None else spelling))
        found[name.text if name else spelling or thing.name] = thing
    return found


def scope_of(define: Any, assume: Any, names: dict[str, Any]) -> Scope:
    """The scope that the arguments of `read` give. Of `assume`, only the text is used."""
    scope = Scope(names=names)
    bodies: dict[tuple[str, ...], tuple[str, ...]] = {}
    for tokens in map(tokens_of, listed(define)):
        sides, signs = split(tokens, RELATIONS)
        if signs == [r"\sim"]:
            _declare(scope, tokens)
            continue
        if len(signs) != 1 or signs[0] not in _EQUALITIES:
            raise ReadError(f"stopped at `{shown(tokens)}`: expected a definition such as f(x) = x^2")
        if bodies.setdefault(texts(sides[0]), texts(sides[1])) != texts(sides[1]):
            raise ReadError(f"stopped at `{shown(tokens)}`: {shown(sides[0])} has two definitions: give one")
        try:
            scope.define(*sides)
        except ReadError:
            # A law, as in P = N(0, 1), has no value.
            if not bind_density(scope, *sides):
                raise
        else:
            bind_density(scope, *sides)
            scope.facts += _tie(scope, *sides) if texts(sides[0]) in scope.abbreviations else []
        scope.observe(sides[1])
    for text in listed(assume):
        if isinstance(text, str):
            tokens = tokens_of(text)
            _declare(scope, tokens) if split(tokens, {r"\sim"})[1] else scope.assume(tokens)
    return scope


def _tie(scope: Scope, left: Tokens, right: Tokens) -> list[Basic]:
    """An abbreviation such as σ² = v also binds the σ that is written without its square."""
    try:
        sides = [parse(left, Scope(names=scope.names)), parse(right, scope)]
    except ReadError:
        return []
    if any(side.unknown or side.expression.is_Matrix for side in sides):
        return []
    return [Eq(*(side.expression for side in sides), evaluate=False)]


def _declare(scope: Scope, tokens: Tokens) -> None:
    left, right, *more = split(tokens, {r"\sim"})[0]
    if more or not declare(scope, left, right):
        raise ReadError(
            rf"stopped at `{shown(tokens)}`: expected a known law, as in X \sim \mathcal{{N}}(0, 1)"
        )


def links_of(tokens: Tokens) -> list[Link]:
    sides, signs = split(tokens, RELATIONS)
    for sign in signs:
        if sign not in (*_EQUALITIES, *_ORDERS, r"\approx", r"\propto"):
            raise ReadError(
                rf"stopped at `{sign}`: a claim is made with =, <, \le, >, \ge, \approx or \propto"
            )
    return [Link(*link) for link in zip(sides, signs, sides[1:], strict=False)]


def claim_of(
    left: Reading, sign: str, right: Reading, facts: Iterable[Basic] = ()
) -> tuple[Claim, list[Basic]]:
    r"""The claim that two sides make, and the facts for it.

    Equality up to a constant is the proportion of the exponentials. An `\approx` with no decimal is an
    equality, whose failure means nothing.
    """
    facts = for_each_entry(list(facts), Tuple(left.expression, right.expression))
    lhs, rhs, *known = with_entries([left.expression, right.expression, *facts, *left.facts, *right.facts])
    has_constant = left.has_constant or right.has_constant
    if (lhs.is_Matrix or rhs.is_Matrix) and (has_constant or sign not in _EQUALITIES):
        raise ReadError("matrices can be compared only with =")
    if has_constant and sign not in _EQUALITIES:
        raise ReadError(f"a constant can be added only in an equality, not beside {sign}")
    if sign in _ORDERS:
        kind, direction = _ORDERS[sign]
        return kind(*(lhs, rhs)[::direction]), known
    if has_constant:
        return Proportional(exp(lhs, evaluate=False), exp(rhs, evaluate=False)), known
    if sign == r"\propto":
        return Proportional(lhs, rhs), known
    decimals = [(one.printed, other) for one, other in ((right, lhs), (left, rhs)) if one.printed]
    if decimals and not (lhs.is_Matrix or rhs.is_Matrix):
        printed, other = min(decimals, key=lambda pair: _places(pair[0]))
        return Approx(other, printed), known
    return Equal(lhs, rhs), known


def _places(printed: str) -> int:
    number, _, exponent = printed.rstrip(".%").partition("e")
    return len(number.partition(".")[2]) + 2 * printed.endswith("%") - int(exponent or 0)


def read(latex: str, *, define: Any = (), assume: Any = (), names: Any = ()) -> Any:
    r"""The expression or the claim that `latex` is. A chain of relations gives a list of claims.

    `define` and `assume` are LaTeX, and `names` are existing symbols, parameters and densities to reuse.

    >>> read(r"\frac12 \log 2\pi e")
    log(2*E*pi)/2
    >>> read(r"f(2t) \ge 0", define="f(x) = x^2")
    0 <= 4*t**2
    """
    return within(_SECONDS, lambda: _read(tokens_of(latex), scope_of(define, assume, by_name(names))))


def _read(tokens: Tokens, scope: Scope) -> Any:
    scope.observe(tokens)
    links = links_of(tokens)
    if not links:
        reading = parse(tokens, scope)
        if reading.has_constant:
            raise ReadError("stopped at `const`: a constant can be added only in an equality")
        for guess, (ending, remedy) in product(reading.guesses, _UNCLEAR_NUMERALS.items()):
            if guess.endswith(ending):
                raise ReadError(f"stopped at a guess, that {guess}: {remedy}")
        expression = with_entries([reading.expression])[0]
        # If every other symbol was named, a gamma or an i that was not is the constant.
        unnamed = {str(one): one for one in expression.free_symbols if str(one) not in scope.variables}
        unnamed = {name: one for name, one in unnamed.items() if one not in scope.names.values()}
        if scope.names and unnamed and unnamed.keys() <= _LETTERED.keys() and not expression.has(Indexed):
            return expression.subs({one: _LETTERED[name] for name, one in unnamed.items()})
        return expression
    claims = []
    for link in links:
        left, right = parse(link.left, scope), parse(link.right, scope)
        if link.sign == r"\approx" and not (left.printed or right.printed):
            if not right.expression.is_Integer:
                raise ReadError(r"stopped at `\approx`: an approximation is a claim only beside a decimal")
            right = replace(right, printed=str(right.expression))
        claims.append(claim_of(left, link.sign, right)[0])
    return claims[0] if len(claims) == 1 else claims
