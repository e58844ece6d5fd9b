"""Symbols that know their range."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sympy import Basic, Expr, Rel, S, Symbol, ceiling, floor

from symign.core.expressions import as_expression, exact
from symign.runtime.errors import InputError

Closed = bool | Literal["left", "right"]


class Range(NamedTuple):
    low: Expr
    high: Expr
    includes_low: bool = False
    includes_high: bool = False
    integer: bool = False

    def __str__(self) -> str:
        opening, closing = "[" if self.includes_low else "(", "]" if self.includes_high else ")"
        return f"{'the integers in ' if self.integer else ''}{opening}{self.low}, {self.high}{closing}"

    def relations(self, value: Expr) -> list[Basic]:
        """The inequalities, unevaluated, that put `value` between the ends."""
        relations = []
        if self.low is not S.NegativeInfinity:
            relations.append(Rel(self.low, value, "<=" if self.includes_low else "<", evaluate=False))
        if self.high is not S.Infinity:
            relations.append(Rel(value, self.high, "<=" if self.includes_high else "<", evaluate=False))
        return relations


class Parameter(Symbol):
    """A real symbol with a range, which is open unless `closed` is True, "left" or "right".

    A bound may hold other parameters. The name and the range together are the parameter's identity.

    >>> a = Parameter("a", 0, 1)
    >>> Parameter("b", a, 2).is_positive
    True
    """

    __slots__ = ("range",)
    range: Range

    def __new__(
        cls,
        name: str,
        low: Any = S.NegativeInfinity,
        high: Any = S.Infinity,
        *,
        closed: Closed = False,
        integer: bool = False,
    ) -> "Parameter":
        if not isinstance(name, str) or not name:
            raise InputError(f"a parameter's name must be a non-empty string, not {name!r}")
        if closed not in (True, False, "left", "right"):
            raise InputError(f'closed must be True, False, "left" or "right", not {closed!r}')
        low, high = (exact(as_expression(end, f"a bound of {name}")) for end in (low, high))
        span = Range(
            low,
            high,
            closed in (True, "left") and low is not S.NegativeInfinity,
            closed in (True, "right") and high is not S.Infinity,
            bool(integer),
        )
        if any(end is S.NaN or end.is_extended_real is False for end in (low, high)):
            raise InputError(f"the bounds of {name} must be real, not {low} and {high}")
        if _is_empty(span):
            raise InputError(f"the range of {name} is empty: nothing lies in {span}")
        # `__xnew__` stays out of Symbol's cache, which knows nothing of ranges.
        parameter = Symbol.__xnew__(cls, name, **_assumptions(span))
        parameter.range = span
        return parameter

    @property
    def low(self) -> Expr:
        return self.range.low

    @property
    def high(self) -> Expr:
        return self.range.high

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.name, *self.range)

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        span = self.range
        return (self.name, span.low, span.high), {"closed": _closed(span), "integer": span.integer}

    def _sympyrepr(self, printer: Any) -> str:
        ends = f"{printer._print(self.low)}, {printer._print(self.high)}"
        return (
            f"Parameter({self.name!r}, {ends}, closed={_closed(self.range)!r}, integer={self.range.integer})"
        )


class Multiplier(Parameter):
    """A Lagrange multiplier. Its constraint fixes it, so it moves with the other parameters."""

    __slots__ = ()


def range_of(symbol: Symbol) -> Range:
    """The range of a parameter, or the one that a plain symbol's assumptions give. Symbols are real."""
    if isinstance(symbol, Parameter):
        return symbol.range
    above, below = bool(symbol.is_nonnegative), bool(symbol.is_nonpositive)
    return Range(
        S.Zero if above else S.NegativeInfinity,
        S.Zero if below else S.Infinity,
        above and not symbol.is_positive,
        below and not symbol.is_negative,
        bool(symbol.is_integer),
    )


@lru_cache(maxsize=4096)
def with_range(name: str, span: Range) -> Parameter:
    return Parameter(name, span.low, span.high, closed=_closed(span), integer=span.integer)


def fresh(name: str, span: Range, *beside: Basic) -> Parameter:
    """A parameter whose name none of the expressions `beside` uses. The choice is repeatable."""
    taken = {
        symbol.name for expression in (*beside, span.low, span.high) for symbol in expression.atoms(Symbol)
    }
    while name in taken:
        name += "'"
    return with_range(name, span)


def _closed(span: Range) -> Closed:
    if span.includes_low == span.includes_high:
        return span.includes_low
    return "left" if span.includes_low else "right"


def _is_empty(span: Range) -> bool:
    low, high = span.low, span.high
    if low is S.Infinity or high is S.NegativeInfinity:
        return True
    if low is S.NegativeInfinity or high is S.Infinity:
        return False
    if span.integer and low.is_number and high.is_number:
        first = ceiling(low) if span.includes_low else floor(low) + 1
        last = floor(high) if span.includes_high else ceiling(high) - 1
        return bool(first > last)
    if span.includes_low and span.includes_high:
        return bool((high - low).is_negative)
    return bool((high - low).is_nonpositive) or _lies_below(high, low)


def _lies_below(small: Expr, large: Expr) -> bool:
    """Whether following the bounds of parameters shows that small ≤ large."""
    if isinstance(small, Parameter) and small.high.is_finite and _lies_below(small.high, large):
        return True
    if isinstance(large, Parameter) and large.low.is_finite and _lies_below(small, large.low):
        return True
    return bool((large - small).is_nonnegative)


def _assumptions(span: Range) -> dict[str, bool]:
    facts = {"integer" if span.integer else "real": True}
    if span.low.is_nonnegative:
        facts["positive" if span.low.is_positive or not span.includes_low else "nonnegative"] = True
    elif span.high.is_nonpositive:
        facts["negative" if span.high.is_negative or not span.includes_high else "nonpositive"] = True
    return facts
