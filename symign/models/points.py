"""Rational points of the symbols' ranges, and a search among them for one where a formula is no density."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, product

from sympy import (
    Add,
    Basic,
    Expr,
    Integral,
    Poly,
    Pow,
    Rational,
    S,
    Sum,
    Symbol,
    Tuple,
    ceiling,
    floor,
    ordered,
)

from symign.algebra.signs import is_nonnegative
from symign.calculus.supports import put
from symign.core.parameters import Parameter, Range, range_of

_MOST_POINTS, _HIGHEST_DEGREE = 49, 20
_FRACTIONS = tuple(Rational(k, 97) for k in (45, 1, 96, 20, 76, 33, 60))
_DISTANCES = tuple(Rational(k, 97) for k in (110, 2, 420, 45, 230, 3000))


def bad_point(value: Expr) -> dict[Symbol, Expr] | None:
    """A point of the ranges at which `value` is negative or not real, if a search finds one."""
    if value.has(Integral, Sum) or is_nonnegative(value):
        return None
    symbols = _with_bounds(value)
    # A plain symbol has no declared range, so its model is taken to exist wherever it is a density.
    undeclared = [one for one in symbols if not isinstance(one, Parameter)]
    faults = []
    for setting in islice(_points(undeclared, {}), 6):
        free = [one for one in symbols if one not in setting]
        grid = list(islice(_points(free, setting), _MOST_POINTS))
        points = chain(grid, *(_between_roots(value, one, point) for point in grid[:1] for one in free))
        fault = next((point for point in points if _is_no_density(put(value, point))), None)
        if fault is None:
            return None
        faults.append(fault)
    return faults[0] if faults else None


def sample_points(value: Basic, count: int) -> list[dict[Symbol, Expr]]:
    """Some rational values for the symbols of `value`, inside their ranges. The choice is repeatable."""
    return list(islice(_points(_with_bounds(value), {}), count))


def points_with(symbols: Sequence[Symbol], setting: dict[Symbol, Expr]) -> Iterator[dict[Symbol, Expr]]:
    """Points of the ranges of `symbols`, at which every symbol in `setting` keeps its value."""
    return _points([one for one in _with_bounds(Tuple(*symbols)) if one not in setting], setting)


def _between_roots(value: Expr, symbol: Symbol, point: dict[Symbol, Expr]) -> Iterator[dict[Symbol, Expr]]:
    """`point`, with `symbol` moved into each stretch on which a polynomial part of `value` keeps its sign."""
    others = {one: number for one, number in point.items() if one != symbol}
    ends = [end.xreplace(point) for end in range_of(symbol)[:2]]
    for part in ordered(value.atoms(Add)):
        if not part.has(symbol) or not part.is_polynomial(symbol):
            continue
        if any(power.exp.is_Integer and power.exp > _HIGHEST_DEGREE for power in part.atoms(Pow)):
            continue
        polynomial = Poly(part.xreplace(others), symbol)
        if not (polynomial.domain.is_QQ or polynomial.domain.is_ZZ) or polynomial.degree() < 1:
            continue
        roots = [Rational(low) for (low, _), _ in polynomial.intervals(eps=Rational(1, 10**12))]
        marks = sorted({*roots, *(end for end in ends if end.is_Rational)})
        beside = [root + step for root in roots for step in (-1, 1)]
        for number in [(low + high) / 2 for low, high in pairwise(marks)] + beside:
            moved = {**point, symbol: floor(number) if symbol.is_integer else number}
            relations = (relation for one in moved for relation in range_of(one).relations(one))
            if all(relation.xreplace(moved) is S.true for relation in relations):
                yield moved


def _is_no_density(number: Expr) -> bool:
    return number.is_number and bool(number.is_finite) and number.is_nonnegative is False


def _with_bounds(value: Basic) -> list[Symbol]:
    """The symbols of `value` and of their ranges, each after those that its range holds."""
    found: dict[Symbol, None] = {}
    for symbol in sorted(value.free_symbols, key=str):
        if isinstance(symbol, Symbol):
            found.update(dict.fromkeys(_with_bounds(Tuple(*range_of(symbol)[:2]))))
            found[symbol] = None
    return list(found)


def _points(symbols: Sequence[Symbol], setting: dict[Symbol, Expr]) -> Iterator[dict[Symbol, Expr]]:
    """Points of the ranges. The earliest already differ in every coordinate."""
    count = len(_FRACTIONS)
    # Each line through the grid takes every value of each coordinate once.
    turns = [range(1, count + 1) if len(symbols) > k else [0] for k in (2, 1, 0)]
    for stride, shift, start in product(*turns):
        point = dict(setting)
        for k, symbol in enumerate(symbols):
            span = range_of(symbol)
            choices = _values(span._replace(low=span.low.xreplace(point), high=span.high.xreplace(point)))
            if not choices:
                break
            point[symbol] = choices[(start - 1 + shift * k + stride * k * k) % len(choices)]
        else:
            yield point


def _values(span: Range) -> list[Expr]:
    low, high = span.low, span.high
    if not (low.is_comparable and high.is_comparable) or low > high:
        return []
    if low.is_finite and high.is_finite:
        values = [low + (high - low) * fraction for fraction in _FRACTIONS]
    elif low.is_finite or high.is_finite:
        values = [low + distance if low.is_finite else high - distance for distance in _DISTANCES]
    else:
        values = [distance * (-1) ** k for k, distance in enumerate((*_DISTANCES, _DISTANCES[2]))]
    if span.integer:
        values = [floor(value) if k % 2 else ceiling(value) for k, value in enumerate(values)]
    return [value for value in values if all(relation.doit() for relation in span.relations(value))]
