"""The set of points that some ranges and relations allow."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from sympy import Basic, Eq, Expr, Rational, Symbol, default_sort_key

from symign.core.parameters import range_of
from symign.verification.assumptions import said_to_be_whole
from symign.verification.constraints import (
    Inequality,
    Plan,
    as_inequality,
    coefficients,
    gap_of,
    holds_at,
    plans_for,
)
from symign.verification.ladders import Span
from symign.verification.values import NO_ANSWER, Point, exact_at, fraction_at, sign_at, symbols_of

_MOST_IMPLIED = 40
_MOST_REDRAWS = 8
_EDGE_DIGITS = 60


class Region:
    """One piece of a domain. The `free` symbols are drawn in order, and a plan sets the others."""

    def __init__(self, symbols: Sequence[Symbol], facts: Sequence[Basic], plan: Plan) -> None:
        self.symbols = symbols
        self.facts = facts
        self._plan = plan
        assumed_whole = {said_to_be_whole(fact) for fact in facts}
        self.integers = {symbol for symbol in symbols if symbol.is_integer or symbol in assumed_whole}
        ranges = [relation for symbol in symbols for relation in _range_relations(symbol)]
        self.checks = [*ranges, *(fact for fact in facts if not is_equation(fact))]
        inequalities = list(filter(None, map(as_inequality, self.checks)))
        solved: set[Symbol] = set()
        scaled: set[Symbol] = set()
        for step in plan:
            if any(symbol in symbols_of(value) for symbol, value in step.items()) and len(step) > 1:
                scaled |= set(step)
            else:
                solved |= {symbol for symbol, value in step.items() if symbol not in symbols_of(value)}
                inequalities = [Inequality(gap.xreplace(step), strict) for gap, strict in inequalities]
        self.free = [symbol for symbol in symbols if symbol not in solved]
        # A value that is about to be rescaled need only be positive.
        usable = [each for each in inequalities if each.gap.is_Symbol or not symbols_of(each.gap) & scaled]
        self._bounds = _bounds_by_symbol(self.free, usable)
        self._fixed_spans = {
            symbol: self._span(symbol, {})
            for symbol, rows in self._bounds.items()
            if not any(symbols_of(edge) or symbols_of(slope) for edge, slope, _ in rows)
        }
        # A fact that gives no bound is tested as soon as its symbols are drawn.
        self._curved: dict[Symbol, list[Basic]] = {symbol: [] for symbol in self.free}
        for fact in self.checks:
            last = next((symbol for symbol in reversed(self.free) if symbol in symbols_of(fact)), None)
            bound = as_inequality(fact)
            is_linear = bound and last and len(coefficients(bound.gap, last)) == 2
            if last and not is_linear and not symbols_of(fact) & (solved | scaled):
                self._curved[last].append(fact)
        self.checks += [fact for fact in facts if is_equation(fact)]

    @property
    def continuous(self) -> list[Symbol]:
        return [symbol for symbol in self.free if symbol not in self.integers]

    def span(self, symbol: Symbol, point: Point) -> Span:
        """The interval for `symbol`, once the symbols before it have their values."""
        return self._fixed_spans.get(symbol) or self._span(symbol, point)

    def is_bounded_by_others(self, symbol: Symbol) -> bool:
        return symbol not in self._fixed_spans

    def in_free_symbols(self, expression: Expr) -> Expr:
        for step in self._plan:
            expression = expression.xreplace(step)
        return expression

    def _span(self, symbol: Symbol, point: Point) -> Span:
        edges: dict[int, list[tuple[Rational, bool, Expr]]] = {1: [], -1: []}
        for edge, slope, strict in self._bounds[symbol]:
            side, value = sign_at(slope, point), fraction_at(edge, point, _EDGE_DIGITS)
            if side and value is not None:
                edges[side].append((side * value, strict, edge))
        tightest = {side: max(found, key=lambda row: row[:2]) for side, found in edges.items() if found}
        low, high = (side * tightest[side][0] if side in tightest else None for side in (1, -1))
        ends = tuple(_exact_or_none(edge, point) for _, strict, edge in tightest.values() if not strict)
        return Span(low, high, tuple(end for end in ends if end is not None), symbol in self.integers)

    def draw(self, choose: Callable[[Symbol, Span], Expr | None]) -> Point | None:
        """Values for the free symbols, within the linear bounds. They have yet to be admitted."""
        point: Point = {}
        for symbol in self.free:
            span = self.span(symbol, point)
            for _ in range(_MOST_REDRAWS):
                if (value := choose(symbol, span)) is None:
                    return None
                is_stuck, point[symbol] = value == point.get(symbol), value
                if is_stuck or all(holds_at(fact, point) for fact in self._curved[symbol]):
                    break
        return point

    def admit(self, values: Point | None) -> Point | None:
        """The point that has these values for the free symbols, if it certainly lies in the region."""
        if values is None:
            return None
        point = dict(values)
        for step in reversed(self._plan):
            moved = {symbol: _exact_or_none(value, point) for symbol, value in step.items()}
            if any(value is None for value in moved.values()):
                return None
            point.update(moved)
        if not all(point[symbol].is_Integer for symbol in self.integers):
            return None
        inside = all(holds_at(fact, point) for fact in self.checks)
        return {symbol: point[symbol] for symbol in self.symbols} if inside else None


def regions_of(symbols: Iterable[Symbol], facts: Sequence[Basic], groups: Sequence[set] = ()) -> list[Region]:
    """The pieces of the domain of `symbols` and of all that their ranges and the facts mention."""
    mentioned = {*symbols, *(symbol for fact in facts for symbol in symbols_of(fact))}
    gaps = [each.gap for each in map(as_inequality, facts) if each]

    def is_easily_bounded(symbol: Symbol) -> bool:
        return all(len(coefficients(gap, symbol)) in (1, 2) for gap in gaps)

    ordered = with_bounds(sorted(mentioned, key=lambda s: (is_easily_bounded(s), default_sort_key(s))))
    residuals = [gap_of(fact) for fact in facts if is_equation(fact)]
    return [Region(ordered, facts, plan) for plan in plans_for(residuals, ordered, groups)]


def with_bounds(symbols: Iterable[Symbol]) -> list[Symbol]:
    """The symbols, each after those that its range mentions."""
    ordered: list[Symbol] = []
    for symbol in symbols:
        span = range_of(symbol)
        earlier = sorted(symbols_of(span.low) | symbols_of(span.high), key=default_sort_key)
        ordered += [*with_bounds(earlier), symbol]
    return list(dict.fromkeys(ordered))


@lru_cache(maxsize=1024)
def _range_relations(symbol: Symbol) -> list[Basic]:
    return range_of(symbol).relations(symbol)


def is_equation(fact: Basic) -> bool:
    return isinstance(fact, Eq) and said_to_be_whole(fact) is None


def _exact_or_none(expression: Expr, point: Point) -> Expr | None:
    try:
        value = exact_at(expression, point)
    except NO_ANSWER:
        return None
    return value if value.is_Rational or fraction_at(value, {}) is not None else None


def _bounds_by_symbol(
    symbols: Sequence[Symbol], inequalities: list[Inequality]
) -> dict[Symbol, list[tuple[Expr, Expr, bool]]]:
    """Each linear inequality as an edge and a slope for its last symbol (Fourier–Motzkin elimination)."""
    bounds = {}
    for symbol in reversed(symbols):
        rows = [(coefficients(gap, symbol), strict) for gap, strict in inequalities]
        bounds[symbol] = [(-row[0] / row[1], row[1], strict) for row, strict in rows if len(row) == 2]
        implied = [
            Inequality(high - low, strictly_above or strictly_below)
            for low, rising, strictly_above in bounds[symbol]
            for high, falling, strictly_below in bounds[symbol]
            if rising.is_positive and falling.is_negative
        ]
        inequalities = [each for each in inequalities if symbol not in symbols_of(each.gap)]
        inequalities += implied[:_MOST_IMPLIED]
    return bounds
