"""Seeded points of a region: the simplest first, then ordinary ones, the edges and the switches."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise, product
from random import Random
from typing import NamedTuple

from sympy import Expr, Integer, Rational, Symbol, cos, sin

from symign.verification.axes import Axis
from symign.verification.constraints import coefficients
from symign.verification.ladders import Span, extreme_values, generic_value, simple_values
from symign.verification.landmarks import switches
from symign.verification.landscape import Landscape
from symign.verification.region import Region
from symign.verification.scales import digits_of_constants
from symign.verification.values import Point, fraction_at, is_costly, symbols_of
from symign.verification.zeros import features

Choice = Callable[[Symbol, Span], Expr | None]

_ATTEMPTS = 12
_MOST_FAR = 20
_ROOM = 10**6
_SWEEP_POINTS = 400
_SWEEP_STEP = Rational(37, 100)


class Effort(NamedTuple):
    """The most points of each kind, the most centres, and the most lines that are scanned for zeros."""

    simple: int
    generic: int
    edges: int
    mixed: int
    centres: int
    scans: int
    mild: bool


THOROUGH = Effort(simple=14, generic=8, edges=72, mixed=16, centres=12, scans=16, mild=False)
BRIEF = Effort(simple=6, generic=4, edges=20, mixed=8, centres=0, scans=4, mild=False)
SPARING = Effort(simple=4, generic=3, edges=10, mixed=0, centres=3, scans=6, mild=True)


class Sampler:
    """`missed_zeros` are the marks with a zero in the region that no exact point was found for."""

    def __init__(self, region: Region, effort: Effort) -> None:
        self._region = region
        self._effort = effort
        self.missed_zeros: set[Expr] = set()
        self._scans = effort.scans
        self._random = Random(0)
        self._seen: set[tuple[Expr, ...]] = set()

    def ordinary(self) -> Iterator[Point]:
        """Simple and generic points of moderate size."""
        for round_ in range(self._effort.simple):
            # With several symbols, equal values come first, then staggered ones, then any.
            if len(self._region.free) == 1 or round_ < 3:
                yield from self._new(partial(self._simple, round_))
            else:
                yield from self._new(lambda _, span: self._any_of(simple_values(span)), _ATTEMPTS)
        yield from self.generic(self._effort.generic)

    def generic(self, count: int) -> Iterator[Point]:
        for _ in range(count):
            yield from self._new(self._generic, _ATTEMPTS)

    def extreme(self) -> Iterator[Point]:
        """Each symbol at each of its extremes among ordinary others, and then several extremes at once."""
        base = self._region.draw(self._generic)
        counts = {
            symbol: len(extreme_values(self._region.span(symbol, base), self._effort.mild)) if base else 4
            for symbol in self._region.free
        }
        slots = sorted(
            ((rank, symbol) for symbol, count in counts.items() for rank in range(count)),
            key=lambda slot: slot[0],
        )
        for rank, chosen in slots[: max(self._effort.edges, 2 * len(counts))]:

            def choose(symbol: Symbol, span: Span, rank: int = rank, chosen: Symbol = chosen) -> Expr | None:
                if symbol != chosen:
                    return self._generic(symbol, span)
                return _nth(extreme_values(span, self._effort.mild), rank)

            yield from self._new(choose, 3)
        for _ in range(self._effort.mixed if len(counts) > 1 else 0):
            yield from self._new(self._anything, _ATTEMPTS)

    def around(self, marks: Sequence[Expr], exact: Container[Expr] = ()) -> Iterator[Point]:
        """Points on, beside and between the zeros and the turns of `marks` and of the region's relations."""
        marks = list(dict.fromkeys([*marks, *switches(self._region.facts)]))
        for symbol in self._region.free:
            relevant = [mark for mark in marks if symbol in symbols_of(mark)]
            for base in self._bases(symbol) if relevant else ():
                for value in self._landmarks(relevant, exact, symbol, base):
                    yield from self._moved(base, symbol, value)

    def far_out(self, places: Sequence[float], reach: float) -> Iterator[Point]:
        """Each symbol at these places of its axis, towards either end."""
        base = self._region.draw(self._generic) or {}
        for place, symbol in islice(product(places, base), _MOST_FAR):
            axis = Axis(self._region.span(symbol, base), reach)
            for value in filter(None, (axis.whole(place), axis.whole(-place))):
                yield from self._moved(base, symbol, value)

    def along_waves(self, expression: Expr) -> Iterator[Point]:
        """Evenly spaced points over many periods, for each symbol whose waves may take long to repeat."""
        phases, integers = {wave.args[0] for wave in expression.atoms(sin, cos)}, self._region.integers
        symbols = [
            s for s in self._region.free if sum(phase.has(s) for phase in phases) > (s not in integers)
        ]
        for symbol in symbols:
            step = 1 if symbol in integers else _SWEEP_STEP
            for base in self._bases(symbol)[:1]:
                for count, side in product(range(1, _SWEEP_POINTS // len(symbols) // 2), (1, -1)):
                    yield from self._moved(base, symbol, base[symbol] + side * count * step)

    def _landmarks(
        self, marks: Sequence[Expr], exact: Container[Expr], symbol: Symbol, base: Point
    ) -> list[Expr]:
        span, values = self._region.span(symbol, base), []
        for mark in marks:
            is_scanned = not coefficients(mark, symbol)
            if not symbols_of(mark) <= set(base) or is_costly(mark) or (is_scanned and not self._scans):
                continue
            self._scans -= is_scanned
            found = features(Landscape(mark, self._region, relaxed=True), symbol, base, exactly=mark in exact)
            values += [value for kind in found for value in kind]
            if not span.integer and any(
                value.is_Rational and span.holds(value) for value in found.near_zeros
            ):
                self.missed_zeros.add(mark)
        digits = 20 + 2 * max(map(digits_of_constants, marks))
        near = sorted({number for value in values if (number := fraction_at(value, {}, digits)) is not None})
        if span.integer:
            return [Integer(value.p // value.q + shift) for value in near for shift in (0, 1, -1)]
        posts = sorted({*filter(span.holds, near), span.low, span.high} - {None}) if near else []
        offsets = (Rational(1, 10),) if self._effort.mild else (Rational(1, 2), Rational(1, 10**6))
        values += [(low + high) / 2 for low, high in pairwise(posts)]
        return values + [value + side * offset for value in near for offset in offsets for side in (1, -1)]

    def _bases(self, moved: Symbol) -> list[Point]:
        """A simple point, and one with large values too if the other symbols bound the one that moves."""
        places = {symbol: place for place, symbol in enumerate(self._region.free)}
        simple = self._region.draw(lambda symbol, span: _nth(simple_values(span), 1 + places[symbol] % 2))
        bases = [simple or self._region.draw(self._generic)]
        if self._region.is_bounded_by_others(moved) and not self._effort.mild:
            bases.append(self._region.draw(self._roomy))
        return [base for base in bases if base is not None]

    def _moved(self, base: Point, moved: Symbol, value: Expr) -> Iterator[Point]:
        def choose(symbol: Symbol, span: Span) -> Expr | None:
            if symbol == moved:
                return value
            return (
                base[symbol]
                if base[symbol].is_Rational and span.holds(base[symbol])
                else self._generic(symbol, span)
            )

        return self._new(choose)

    def _new(self, choose: Choice, attempts: int = 1) -> Iterator[Point]:
        """One point of the region that has not come up before, if one is found."""
        for _ in range(attempts if self._region.free else 1):
            point = self._region.admit(self._region.draw(choose))
            if point is not None and tuple(point.values()) not in self._seen:
                self._seen.add(tuple(point.values()))
                yield point
                return

    def _simple(self, round_: int, symbol: Symbol, span: Span) -> Expr | None:
        return _nth(simple_values(span), round_ + min(round_, 1) * self._region.free.index(symbol))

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
