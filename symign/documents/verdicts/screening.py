"""A quick look at a claim at a few ordinary points, which tells what is worth a full verification."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from random import Random

from sympy import Basic, Expr, Integer, Rational, Symbol

from symign.core.claims import Claim
from symign.documents.domains import Domain, Facts, ordered, stem
from symign.runtime.errors import SymignError
from symign.verification.comparisons import Outcome, compare
from symign.verification.constraints import holds_at
from symign.verification.ladders import Span, generic_value
from symign.verification.problem import Problem
from symign.verification.shares import with_share
from symign.verification.values import Point, is_infinite, may_be_equal, symbols_of, value_at

_DIGITS = 10
# Each row is one point: the intervals that its values are drawn from.
_SMALL, _MIDDLE, _LARGE, _NEGATIVE = (0.1, 0.45), (1.1, 2.9), (4.1, 6.9), (-2.9, -0.1)
_MIXED = (_SMALL, (0.55, 0.9), _MIDDLE, _LARGE)
_POINTS = [(_SMALL,), (_LARGE,), _MIXED, (_MIDDLE,), *[_MIXED] * 10]
_SIGNED_POINTS = [(_NEGATIVE,), ((-0.9, -0.1),), *[(_NEGATIVE, _SMALL, _MIDDLE)] * 6]
_COSTLY_POINTS = 4
_ATTEMPTS = 12
_SHARES = ("p", "q", "r", "w", "pi", "theta", "lambda", "phi")


class Screen:
    """The points of a domain where a claim holds, where it fails between finite values, and the rest."""

    def __init__(self, claim: Claim, facts: Facts, *, signed: bool = False, hasty: bool = False) -> None:
        """A `signed` screen favours negative values. A `hasty` one stops where the claim does not hold."""
        self.domain = Domain(claim, facts)
        self.agreed: list[Point] = []
        self.differed: list[Point] = []
        self.void: list[Point] = []
        self.formulas: tuple[Expr, ...] = ()
        self.obstacle = "no point was found where both sides have a finite value"
        try:
            self._look(_SIGNED_POINTS if signed else _POINTS, hasty)
        except SymignError as error:
            self.obstacle = str(error)

    @property
    def holds(self) -> bool:
        return bool(self.agreed) and not self.differed and not self.void

    @property
    def fails(self) -> bool:
        return bool(self.differed) and not self.agreed

    def share_kept(self, facts: Facts) -> int:
        """How many points meet the facts, if the claim holds at them all."""
        spoken = [self.domain.spoken(fact) for fact in facts]

        def meets(point: Point) -> bool:
            return all(fact.free_symbols <= set(point) and holds_at(fact, point) for fact in spoken)

        return 0 if any(map(meets, self.differed + self.void)) else sum(map(meets, self.agreed))

    def influences(self) -> tuple[set[Symbol], ...]:
        """For each side, the symbols that change its value, at a point where the claim fails."""
        point = self.differed[0]
        return tuple(
            {symbol for symbol in symbols_of(side) if self._changes(side, point, symbol)}
            for side in self.formulas[:2]
        )

    def shares(self) -> list[Symbol]:
        """Symbols that make the claim hold if they add up to 1, as probabilities do without saying."""
        point = self.differed[0]
        reals = [symbol for symbol in ordered(point) if stem(symbol).partition("[")[0] in _SHARES]
        kin = [[other for other in reals if stem(other) == stem(symbol)] for symbol in reals]
        for group in [*map(list, combinations(reals[:8], 2)), *(group for group in kin if len(group) > 2)]:
            total = sum(point[symbol] for symbol in group)
            scaled = {symbol: point[symbol] / total for symbol in group} if total else {}
            if self._outcome(point | scaled) is Outcome.HOLDS:
                return group
        return []

    def _look(self, rows: list, hasty: bool) -> None:
        self.trial = next(Problem(self.domain.claim, self.domain.facts).trials())
        regions, self.formulas = self.trial.regions, self.trial.formulas
        if not regions:
            return
        self.region = regions[0]
        for point in self._points(rows[:_COSTLY_POINTS] if self.trial.is_costly(independent=False) else rows):
            outcome = self._outcome(point)
            {Outcome.HOLDS: self.agreed, Outcome.FAILS: self.differed}.get(outcome, self.void).append(point)
            if hasty and outcome is not Outcome.HOLDS:
                return

    def _points(self, rows: list) -> Iterator[Point]:
        random = Random(0)
        for intervals in rows if self.region.free else rows[:1]:
            for attempt in range(_ATTEMPTS):
                choose = partial(_value, random, intervals if attempt < _ATTEMPTS // 3 else _MIXED)
                if (point := self.region.admit(self.region.draw(choose))) is not None:
                    yield point
                    break

    def _outcome(self, point: Point) -> Outcome:
        work = partial(compare, self.domain.claim, self.formulas, point, _DIGITS)
        try:
            reading = with_share(0.3, work) if self.trial.is_costly(independent=False) else work()
        except SymignError as error:
            self.obstacle = str(error)
            return Outcome.UNKNOWN
        if reading.outcome is Outcome.FAILS and any(map(is_infinite, reading.values)):
            return Outcome.UNKNOWN
        return reading.outcome

    @staticmethod
    def _changes(side: Expr, point: Point, symbol: Basic) -> bool:
        moved = point[symbol] + 1 if symbol.is_integer else point[symbol] * Rational(96, 97)
        try:
            values = [value_at(side, place, 2 * _DIGITS) for place in (point, point | {symbol: moved})]
        except SymignError:
            return True
        return not may_be_equal(*values)


def _value(random: Random, intervals: tuple, _: Symbol, span: Span) -> Expr | None:
    """A value that is special in no way: some errors vanish at 1 or at 2."""
    low, high = random.choice(intervals)
    value = (
        Integer(random.randint(3, 9))
        if span.integer
        else Rational(round(101 * random.uniform(low, high)), 101)
    )
    return value if span.holds(value) else generic_value(span, random)
