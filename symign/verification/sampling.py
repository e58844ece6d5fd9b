"""Seeded points of a region: the simplest first, then ordinary ones, the edges and the switches."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import islice, product
from random import Random
from typing import NamedTuple

from sympy import Expr, Rational, Symbol, cos, sin

from symign.verification.axes import Axis
from symign.verification.ladders import Span, extreme_values, generic_value, simple_values
from symign.verification.region import Region
from symign.verification.values import Point, fraction_at

Choice = Callable[[Symbol, Span], Expr | None]

_ATTEMPTS = 12
_MOST_FAR = 20
_ROOM = 10**6
_SWEEP_POINTS = 400
_SWEEP_STEP = Rational(37, 100)


class Effort(NamedTuple):
    """The most points of each kind, centres, lines to scan for zeros, and steps of a search."""

    simple: int
    generic: int
    edges: int
    mixed: int
    centres: int
    scans: int
    steps: int
    mild: bool


THOROUGH = Effort(simple=14, generic=8, edges=72, mixed=16, centres=12, scans=16, steps=120, mild=False)
BRIEF = Effort(simple=6, generic=4, edges=20, mixed=8, centres=0, scans=4, steps=30, mild=False)
SPARING = Effort(simple=4, generic=3, edges=10, mixed=0, centres=3, scans=6, steps=16, mild=True)


class Sampler:
    def __init__(self, region: Region, effort: Effort) -> None:
        self.region = region
        self.effort = effort
        self._random = Random(0)
        self._seen: set[tuple[Expr, ...]] = set()

    def ordinary(self) -> Iterator[Point]:
        """Simple and generic points of moderate size."""
        for round_ in range(self.effort.simple):
            # With several symbols, equal values come first, then staggered ones, then any.
            if len(self.region.free) == 1 or round_ < 3:
                yield from self._new(partial(self._simple, round_))
            else:
                yield from self._new(lambda _, span: self._any_of(simple_values(span)), _ATTEMPTS)
        yield from self.generic(self.effort.generic)

    def generic(self, count: int) -> Iterator[Point]:
        for _ in range(count):
            yield from self._new(self._generic, _ATTEMPTS)

    def extreme(self) -> Iterator[Point]:
        """Each symbol at each of its extremes among ordinary others, and then several extremes at once."""
        base = self.region.draw(self._generic)
        counts = {
            symbol: len(extreme_values(self.region.span(symbol, base), self.effort.mild)) if base else 4
            for symbol in self.region.free
        }
        slots = sorted(
            ((rank, symbol) for symbol, count in counts.items() for rank in range(count)),
            key=lambda slot: slot[0],
        )
        for rank, chosen in slots[: max(self.effort.edges, 2 * len(counts))]:

            def choose(symbol: Symbol, span: Span, rank: int = rank, chosen: Symbol = chosen) -> Expr | None:
                if symbol != chosen:
                    return self._generic(symbol, span)
                return _nth(extreme_values(span, self.effort.mild), rank)

            yield from self._new(choose, 3)
        for _ in range(self.effort.mixed if len(counts) > 1 else 0):
            yield from self._new(self._anything, _ATTEMPTS)

    def far_out(self, places: Sequence[float], reach: float) -> Iterator[Point]:
        """Each symbol at these places of its axis, towards either end."""
        base = self.region.draw(self._generic) or {}
        for place, symbol in islice(product(places, base), _MOST_FAR):
            axis = Axis(self.region.span(symbol, base), reach)
            for value in filter(None, (axis.whole(place), axis.whole(-place))):
                yield from self.moved(base, symbol, value)

    def along_waves(self, expression: Expr) -> Iterator[Point]:
        """Evenly spaced points over many periods, for each symbol whose waves may take long to repeat."""
        phases, integers = {wave.args[0] for wave in expression.atoms(sin, cos)}, self.region.integers
        symbols = [s for s in self.region.free if sum(phase.has(s) for phase in phases) > (s not in integers)]
        for symbol in symbols:
            step = 1 if symbol in integers else _SWEEP_STEP
            for base in self.bases(symbol, self.region.free)[:1]:
                for count, side in product(range(1, _SWEEP_POINTS // len(symbols) // 2), (1, -1)):
                    yield from self.moved(base, symbol, base[symbol] + side * count * step)

    def bases(self, moved: Symbol, simple: Container[Symbol]) -> list[Point]:
        """A point to move from, and one with large values too if the other symbols bound the one that moves.

        `simple` values make zeros easy to find. Other symbols are generic, which hides no failure.
        """

        def choose(symbol: Symbol, span: Span) -> Expr | None:
            if symbol not in simple:
                return self._generic(symbol, span)
            return _nth(simple_values(span), 1 + self.region.free.index(symbol) % 2)

        bases = [self.region.draw(choose) or self.region.draw(self._generic)]
        if self.region.is_bounded_by_others(moved) and not self.effort.mild:
            bases.append(self.region.draw(self._roomy))
        return [base for base in bases if base is not None]

    def moved(self, base: Point, moved: Symbol, value: Expr) -> Iterator[Point]:
        """`base` with one value changed, and any other that this puts out of its span."""

        def choose(symbol: Symbol, span: Span) -> Expr | None:
            if symbol == moved:
                return value
            is_kept = not base[symbol].is_Rational or span.holds(base[symbol])
            return base[symbol] if is_kept else self._generic(symbol, span)

        return self._new(choose)

    def _new(self, choose: Choice, attempts: int = 1) -> Iterator[Point]:
        """One point of the region that has not come up before, if one is found."""
        for _ in range(attempts if self.region.free else 1):
            point = self.region.admit(self.region.draw(choose))
            if point is not None and tuple(point.values()) not in self._seen:
                self._seen.add(tuple(point.values()))
                yield point
                return

    def _simple(self, round_: int, symbol: Symbol, span: Span) -> Expr | None:
        return _nth(simple_values(span), round_ + min(round_, 1) * self.region.free.index(symbol))

    def _generic(self, symbol: Symbol, span: Span) -> Expr | None:
        return generic_value(span, self._random)

    def _roomy(self, symbol: Symbol, span: Span) -> Expr | None:
        return _nth([*filter(span.holds, span.outwards((_ROOM,))), *simple_values(span)], 0)

    def _anything(self, symbol: Symbol, span: Span) -> Expr | None:
        return self._any_of((*simple_values(span)[:4], *extreme_values(span, False)[:12]))

    def _any_of(self, values: Sequence[Expr]) -> Expr | None:
        return self._random.choice(values) if values else None


def neighbours(region: Region, point: Point, digits: int = 0) -> Iterator[Point]:
    """Points of the region that share some `digits` with `point`, in no special direction."""
    random = Random(1)
    for attempt in range(_ATTEMPTS if region.continuous else 0):
        moved = dict(point)
        for symbol in region.continuous:
            value = fraction_at(point[symbol], {}, digits + 15)
            if value is not None:
                shift = Rational(
                    random.choice((1, -1)) * random.randint(3, 97), 9973 * 10 ** (digits + attempt // 4 * 4)
                )
                moved[symbol] = value + shift * (min(abs(value), 1) or 1)
        if (found := region.admit(moved)) is not None:
            yield found


def _nth(values: Sequence[Expr], index: int) -> Expr | None:
    return values[index % len(values)] if values else None
