"""What an expression is made of. Each part is looked at once, however many expressions share it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp
from sympy import Add, Basic, Dummy, Expr, Indexed, Mul, Pow, S, Symbol

from symign.core.parameters import Parameter

INFINITIES = (S.Infinity, S.NegativeInfinity)
NOT_FINITE = frozenset({*INFINITIES, S.ComplexInfinity, S.NaN})
_COMMON = frozenset(
    {Add, Mul, Pow, sp.exp, sp.log, sp.gamma, sp.loggamma, sp.polygamma, sp.factorial, sp.Abs}
)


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


@lru_cache(maxsize=1 << 14)
def is_polynomial(expression: Expr) -> bool:
    """A polynomial in symbols, with rational coefficients. It is real, whatever its sign."""
    if expression.is_Add or expression.is_Mul:
        return all(map(is_polynomial, expression.args))
    if expression.is_Pow:
        return bool(expression.exp.is_Integer and expression.exp.p > 0 and is_polynomial(expression.base))
    return bool(expression.is_Rational or type(expression) in (Symbol, Dummy, Parameter))


def is_integer(expression: Expr) -> bool:
    """Whether `expression` is plainly an integer."""
    if expression.is_Add or expression.is_Mul:
        return all(map(is_integer, expression.args))
    if expression.is_Pow:
        return bool(expression.exp.is_Integer and expression.exp.p > 0 and is_integer(expression.base))
    if expression.is_Atom or isinstance(expression, Indexed):
        return bool(expression.is_integer)
    return expression.func.__name__ in ("floor", "ceiling") and bool(expression.is_integer)


def is_arithmetic(expression: Basic) -> bool:
    return bool(expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer))


def leaves(expression: Basic) -> Iterator[Expr]:
    """The parts of which `expression` is a rational function."""
    pending, seen = [expression], set()
    while pending:
        part = pending.pop()
        if part not in seen and not (part.is_Rational or part.is_Float):
            seen.add(part)
            if is_arithmetic(part):
                pending.extend(part.args)
            else:
                yield part


@lru_cache(maxsize=1 << 15)
def order_key(expression: Basic) -> tuple[Any, ...]:
    """A total order that is the same in every run, and far quicker than SymPy's. Shallow things are first."""
    if expression.is_Rational:
        # Python refuses to write a very long integer in decimal.
        base = "d" if max(abs(expression.p), expression.q).bit_length() < 2000 else "x"
        return (0, "", f"{expression.p:{base}}/{expression.q:{base}}".removesuffix("/1"), ())
    if not expression.args:
        name = getattr(expression, "name", None) or str(expression)
        ends = tuple(map(order_key, getattr(expression, "range", ())[:2]))
        return (1, name, type(expression).__name__, ends)
    parts = tuple(map(order_key, expression.args))
    return (1 + max(part[0] for part in parts), type(expression).__name__, "", parts)
