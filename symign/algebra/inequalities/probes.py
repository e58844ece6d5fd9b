"""The signs of an expression at a few points of its domain, which rule out most hopeless proofs."""

from functools import lru_cache
from typing import Any
from zlib import crc32

from flint import arb
from sympy import Abs, Add, Basic, Mul, Pow, S, Symbol, exp, gamma, log

from symign.algebra.facts import current_facts
from symign.algebra.inequalities.constants import combined
from symign.algebra.inequalities.sign_sets import NEGATIVE, POSITIVE, RELATIONS
from symign.algebra.inspection import INFINITIES
from symign.core.parameters import Range, range_of

_QUICK = frozenset({Add, Mul, Pow, exp, log, Abs, gamma})
_POINTS = 4
_SHARES = 97
_LARGEST = arb(1 << 64)


def is_refuted(expression: Basic, allowed: int) -> bool:
    """Whether a point that meets the ranges and the facts shows a sign that is not allowed."""
    return any(_sign(_value(expression, point)) & ~allowed for point in _points(current_facts()))


def takes_both_signs(expression: Basic) -> bool:
    """Whether both signs are seen, and no symbol is an integer, which could step over a zero."""
    both = is_refuted(expression, ~POSITIVE) and is_refuted(expression, ~NEGATIVE)
    return both and not any(symbol.is_integer for symbol in expression.free_symbols)


@lru_cache(maxsize=1024)
def _points(facts: tuple[Basic, ...]) -> list[int]:
    return [point for point in range(_POINTS) if all(_holds(fact, point) for fact in facts)]


def _holds(fact: Basic, point: int) -> bool:
    return bool(_sign(_value(fact.lhs, point) - _value(fact.rhs, point)) & RELATIONS[fact.rel_op])


def _sign(value: arb) -> int:
    """The sign where it is certain, or else none."""
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else 0


@lru_cache(maxsize=1 << 15)
def _value(node: Basic, point: int) -> arb:
    """Not a number where the value is not real, or not of a known kind."""
    if node.is_Rational:
        return arb(node.p) / node.q
    if isinstance(node, Symbol):
        return _inside(node, point)
    if node.func not in _QUICK:
        return arb.nan()
    parts = [_value(part, point) for part in node.args]
    return combined(node, parts) if all(abs(part) < _LARGEST for part in parts) else arb.nan()


def _inside(symbol: Symbol, point: int) -> arb:
    span = range_of(symbol)
    value = _between_ends(symbol, span, point)
    if not span.integer:
        return value
    whole, low = value.floor(), _value(span.low, point)
    return (
        whole
        if span.low is S.NegativeInfinity or whole > low or (span.includes_low and whole == low)
        else arb.nan()
    )


def _between_ends(symbol: Symbol, span: Range, point: int) -> arb:
    """Each odd point mirrors the one before it."""
    share = arb(1 + crc32(symbol.name.encode() * (1 + point // 2)) % (_SHARES - 1)) / _SHARES
    share = 1 - share if point % 2 else share
    low, high = (None if end in INFINITIES else _value(end, point) for end in span[:2])
    return at_share(low, high, share) if low is None or high is None or low < high else arb.nan()


def at_share(low: Any, high: Any, share: Any) -> Any:
    """The point of a range for a share between 0 and 1, in balls or in fractions. None is an infinite end."""
    if low is not None and high is not None:
        return low + share * (high - low)
    odds = share / (1 - share)
    return low + odds if low is not None else odds - 1 / odds if high is None else high - odds
