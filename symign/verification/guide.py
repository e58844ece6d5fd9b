"""The points that a formula itself suggests: where its parts vanish, turn, or take another branch."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from sympy import And, Expr, Integer, Rational, S, Symbol, Tuple, default_sort_key

from symign.algebra.signs import is_nonnegative
from symign.verification.constraints import coefficients
from symign.verification.landmarks import switches
from symign.verification.landscape import Landscape
from symign.verification.region import regions_of
from symign.verification.requirements import poles, requirements
from symign.verification.sampling import THOROUGH, Sampler
from symign.verification.scales import digits_of_constants
from symign.verification.values import NO_ANSWER, Point, fraction_at, is_costly, sign_at, symbols_of
from symign.verification.zeros import Features, features

_MOST_BRANCHES = 6
_MOST_STARTS = 30
_STEPS_PER_SYMBOL = 40


class Guide:
    """`missed_zeros` are the marks with a zero in the region for which no exact point was found.

    `missed_branches` are those that were found with one sign only, though that is not proved.
    """

    def __init__(self, sampler: Sampler) -> None:
        self.missed_zeros: set[Expr] = set()
        self.missed_branches: list[Expr] = []
        self._sampler = sampler
        self._region = sampler.region
        self._scans_left = sampler.effort.scans
        self._known: dict[tuple[Expr, Symbol, tuple[Expr, ...]], Features] = {}

    def around(self, marks: Sequence[Expr], exact: Container[Expr] = ()) -> Iterator[Point]:
        """Points on, beside and between the zeros and the turns of `marks` and of the region's relations."""
        walls = switches(self._region.facts)
        marks = list(dict.fromkeys([*marks, *walls]))
        marks = [
            mark for mark in marks if not is_costly(mark) and symbols_of(mark) <= set(self._region.symbols)
        ]
        for symbol in self._region.free:
            relevant = [mark for mark in marks if symbol in symbols_of(self._free_form(mark))]
            named = set().union(*(symbols_of(self._free_form(mark)) for mark in relevant))
            for base in self._sampler.bases(symbol, named) if relevant else ():
                found = [self._features(mark, symbol, base, mark in exact) for mark in relevant]
                digits = 50 + 2 * max(map(digits_of_constants, relevant))
                # No search gets as close to a curved wall as to the end of a span.
                is_walled = any(len(coefficients(wall, symbol)) not in (1, 2) for wall in walls)
                offsets = (1,) if self._sampler.effort.mild else (0, 6, *[digits - 5] * is_walled)
                for value in self._values_about(found, symbol, base, digits, offsets):
                    yield from self._sampler.moved(base, symbol, value)
        if marks and len(self._region.continuous) > 1 and self._sampler.effort.centres:
            yield from self._common_zero(marks, exact)

    def on_other_branches(self, formulas: Sequence[Expr], tried: Sequence[Point]) -> Iterator[Point]:
        """Points where a condition, a radicand or a denominator is as it is at none of those `tried`."""
        if not tried or not self._region.free:
            return
        everything = set(tried[0])
        conditions = sorted(Tuple(*formulas).atoms(And), key=default_sort_key)
        for condition in [one for one in conditions if symbols_of(one) <= everything][:_MOST_BRANCHES]:
            with suppress(*NO_ANSWER):
                for part in regions_of(everything, [*self._region.facts, *condition.args]):
                    yield from Sampler(part, self._sampler.effort).generic(1)
        needs = [need for formula in formulas for need in requirements(formula) if need is not S.NaN]
        # Past a pole of its closed form, a series or an integral may diverge.
        needs += sorted({pole for formula in formulas for pole in poles(formula)}, key=default_sort_key)
        lands = (
            Landscape(kept, self._region)
            for mark in dict.fromkeys([*switches(formulas), *needs])
            if not (mark.is_Atom or is_costly(mark)) and symbols_of(mark) <= everything
            for kept in (mark, -mark)
        )
        one_sided = (land for land in lands if not any(spot.height < 0 for spot in land.lowest(tried)))
        for land in islice((one for one in one_sided if not is_nonnegative(one.formula)), _MOST_BRANCHES):
            found = list(self._where_negative(land))
            self.missed_branches += [land.formula] * (not found)
            yield from found

    def _where_negative(self, land: Landscape) -> Iterator[Point]:
        sampler, free = Sampler(self._region, THOROUGH), self._region.free
        starts = [*sampler.ordinary(), *islice(Guide(sampler).around([land.formula]), _MOST_STARTS)]
        for start in land.lowest(starts):
            if (spot := land.bottom(start, free, _STEPS_PER_SYMBOL * min(len(free), 3))).height < 0:
                yield spot.point

    def _common_zero(self, marks: Sequence[Expr], exact: Container[Expr]) -> Iterator[Point]:
        """Each mark in turn takes a symbol to its zero, which finds the centre of a sum of squares."""
        loose = list(self._region.continuous)
        for base in self._sampler.bases(loose[0], loose)[:1]:
            for mark in sorted(marks, key=lambda mark: (len(symbols_of(mark)), mark.count_ops())):
                for symbol in [one for one in loose if one in symbols_of(mark)][:1]:
                    found = self._features(mark, symbol, base, bool(exact))
                    for value in self._inside([*found.zeros, *found.near_zeros], symbol, base)[:1]:
                        base = {**base, symbol: value}
                        loose.remove(symbol)
            yield from self._sampler.moved(base, self._region.free[0], base[self._region.free[0]])
            for mark in (mark for mark in marks if mark in exact and len(symbols_of(mark)) > 1):
                land = Landscape(mark, self._region)
                if (
                    (spot := land.at(base))
                    and land.touches(spot, self._region.continuous)
                    and sign_at(mark, spot.point)
                ):
                    self.missed_zeros.add(mark)

    def _free_form(self, mark: Expr) -> Expr:
        return mark if symbols_of(mark) <= set(self._region.free) else self._region.in_free_symbols(mark)

    def _features(self, mark: Expr, symbol: Symbol, base: Point, exactly: bool) -> Features:
        formula = self._free_form(mark)
        key = (
            formula,
            symbol,
            tuple(value for one, value in base.items() if one in symbols_of(formula) - {symbol}),
        )
        if key not in self._known or (exactly and self._known[key].near_zeros):
            if not coefficients(formula, symbol):
                if not self._scans_left:
                    return Features([], [], [])
                self._scans_left -= 1
            land = Landscape(formula, self._region, relaxed=True)
            self._known[key] = features(land, symbol, base, exactly=exactly)
        if symbol not in self._region.integers and self._inside(self._known[key].near_zeros, symbol, base):
            self.missed_zeros.add(mark)
        return self._known[key]

    def _inside(self, values: Sequence[Expr], symbol: Symbol, base: Point) -> list[Expr]:
        span = self._region.span(symbol, base)
        return [
            value for value in values if (number := fraction_at(value, {})) is not None and span.holds(number)
        ]

    def _values_about(
        self, found: Sequence[Features], symbol: Symbol, base: Point, digits: int, offsets: Sequence[int]
    ) -> list[Expr]:
        span = self._region.span(symbol, base)
        values = [value for each in found for kind in each for value in kind]
        near = sorted({number for value in values if (number := fraction_at(value, {}, digits)) is not None})
        if span.integer:
            return [Integer(value.p // value.q + shift) for value in near for shift in (0, 1, -1)]
        posts = sorted({*filter(span.holds, near), *(end for end in span[:2] if end is not None and near)})
        values += [(low + high) / 2 for low, high in pairwise(posts)]
        return values + [
            value + Rational(side, 2 * 10**k) for value in near for k in offsets for side in (1, -1)
        ]
