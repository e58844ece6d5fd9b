"""Nodes that bind a variable, and the range that it has inside them."""

from typing import NamedTuple

from sympy import Basic, Derivative, DiracDelta, Expr, Indexed, Integral, Limit, Product, S, Subs, Sum, Symbol

from symign.algebra.facts import current_facts
from symign.algebra.inequalities.sign_sets import NONNEGATIVE, POSITIVE, REAL, ZERO, SignOf, inside
from symign.algebra.inspection import contents, found_in, is_integer, mentions
from symign.core import operators
from symign.core.parameters import Parameter, Range, fresh, range_of
from symign.core.spaces import Functional
from symign.runtime.errors import InputError

BINDERS = (Integral, Sum, Product)
LIMITS = (operators.Limit, Limit)
# All the nodes in which a plain replacement could reach a variable that is not free.
SCOPES = (*BINDERS, *LIMITS, Derivative, Subs, Functional)


class Opened(NamedTuple):
    body: Expr
    variable: Symbol
    low: Expr
    high: Expr
    # The sign of the length, or of the number of terms.
    extent: int
    # What the facts about x[i] say of each term.
    facts: tuple[Basic, ...]


def opened(node: Expr, sign_of: SignOf) -> Opened | None:
    """The outermost binder of `node`, in a variable of its own. None without real limits, or at a spike."""
    *inner, outer = node.limits
    if len(outer) != 3 or any(len(limit) != 3 for limit in inner) or not outer[0].is_Symbol:
        return None
    variable, low, high = outer
    # A spike at an end would vanish once the variable has an open range.
    if any(mentions(spike, variable) for spike in found_in(node, DiracDelta)):
        return None
    discrete = not isinstance(node, Integral)
    if not inside(sign_of(low) | sign_of(high), REAL):
        return None
    if discrete and not (is_integer(low) or (low is S.NegativeInfinity and is_integer(high))):
        return None if (low, high) != (S.NegativeInfinity, S.Infinity) else _in_range(node, POSITIVE)
    endless = low is S.NegativeInfinity or high is S.Infinity
    extent = POSITIVE if endless else sign_of(high - low + int(discrete))
    return _in_range(node, extent | ZERO if discrete and not endless and not is_integer(high) else extent)


def _in_range(node: Expr, extent: int) -> Opened | None:
    *inner, (old, low, high) = node.limits
    discrete = not isinstance(node, Integral)
    ends = (low, high) if inside(extent, NONNEGATIVE) else (S.NegativeInfinity, S.Infinity)
    body = node.func(node.function, *inner) if inner else node.function
    try:
        taken = symbols_with_bounds(node, *current_facts())
        variable = fresh(old.name, Range(*ends, discrete, discrete, discrete), *taken)
    except InputError:
        return None
    facts = tuple(
        fact.func(*(side.xreplace({old: variable}) for side in fact.args), evaluate=False)
        for fact in current_facts()
        if discrete and _only_indexes(old, fact)
    )
    return Opened(body.xreplace({old: variable}), variable, low, high, extent, facts)


def sides_of(limit: Expr) -> str:
    """From where the point of a limit is approached: "+", "-" or "+-"."""
    _, variable, point, side = limit.args
    if point.is_infinite:
        return "-" if point is S.Infinity else "+"
    span = range_of(variable)
    return str(side) or ("+" if point == span.low else "-" if point == span.high else "+-")


def symbols_with_bounds(*expressions: Basic) -> set[Symbol]:
    """The symbols of some expressions, with those in their ranges."""
    symbols = set().union(*(contents(expression).symbols for expression in expressions))
    return symbols.union(
        *(symbols_with_bounds(one.low, one.high) for one in symbols if isinstance(one, Parameter))
    )


def _only_indexes(symbol: Symbol, fact: Basic) -> bool:
    def is_bare(part: Basic) -> bool:
        return part == symbol or (not isinstance(part, Indexed) and any(map(is_bare, part.args)))

    return fact.has(symbol) and not is_bare(fact)
