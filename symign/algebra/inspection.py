"""What an expression is made of. Each part is looked at once, however many expressions share it."""

from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Abs, Add, Basic, Expr, Mul, Pow, Symbol, exp, factorial, gamma, log, loggamma, polygamma

_COMMON = frozenset({Add, Mul, Pow, exp, log, gamma, loggamma, polygamma, factorial, Abs})


class Contents(NamedTuple):
    kinds: frozenset[type]
    # Bound or free.
    symbols: frozenset[Symbol]
    # Made of symbols, finite exact numbers, arithmetic and common functions.
    ordinary: bool


@lru_cache(maxsize=1 << 16, typed=True)
def contents(node: Basic) -> Contents:
    kinds, symbols = frozenset([type(node)]), frozenset([node] if node.is_Symbol else ())
    if node.is_Symbol:
        ordinary = bool(node.is_commutative) and not node.is_zero and node.is_finite is not False
    else:
        ordinary = type(node) in _COMMON or bool(node.is_Rational or node.is_NumberSymbol)
    for inner_kinds, inner_symbols, inner_ordinary in map(contents, node.args):
        kinds |= inner_kinds
        symbols |= inner_symbols
        ordinary &= inner_ordinary
    return Contents(kinds, symbols, ordinary)


def mentions(node: Basic, symbol: Symbol) -> bool:
    """`node.has(symbol)`."""
    return symbol in contents(node).symbols


def holds(node: Basic, *kinds: type) -> bool:
    """`node.has(*kinds)`, for classes."""
    return _any_subclass(contents(node).kinds, kinds)


@lru_cache(maxsize=1 << 15)
def _any_subclass(present: frozenset[type], kinds: tuple[type, ...]) -> bool:
    return any(issubclass(kind, kinds) for kind in present)


def found_in(node: Basic, *kinds: type) -> set[Any]:
    """`node.atoms(*kinds)`."""
    found, pending = set(), [node]
    for part in pending:
        if holds(part, *kinds):
            pending += part.args
            if isinstance(part, kinds):
                found.add(part)
    return found


def is_monomial(node: Basic) -> bool:
    """A rational number times whole powers of symbols."""
    return all(
        one.is_Symbol or one.is_Rational or (one.is_Pow and one.base.is_Symbol and one.exp.is_Integer)
        for one in Mul.make_args(node)
    )


def is_linear(node: Expr) -> bool:
    """A sum of rational multiples of symbols and of 1."""
    return all(
        term.is_Rational or term.as_coeff_Mul(rational=True)[1].is_Symbol for term in Add.make_args(node)
    )
