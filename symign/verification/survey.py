"""Trying a claim at points of its domain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from sympy import Expr, Tuple, default_sort_key

from symign.algebra.signs import assuming, is_nonnegative
from symign.core.claims import Approx, Less, LessEqual, Proportional
from symign.verification.assumptions import relations_among
from symign.verification.comparisons import Outcome, Reading
from symign.verification.guide import Guide
from symign.verification.landmarks import centres, factors, jumps, peaks, switches, turns
from symign.verification.problem import Problem, Trial
from symign.verification.region import Region
from symign.verification.sampling import BRIEF, SPARING, THOROUGH, Sampler, neighbours
from symign.verification.scales import depth_of_terms, digits_of_constants, far_places, reach_of
from symign.verification.shares import OUT_OF_TIME
from symign.verification.values import Point, fraction_at, is_costly, is_infinite, may_be_equal, sign_at
from symign.verification.worst_case import WorstCase

_SPOT_DIGITS = 10
_MOST_UNKNOWN = 4
_MOST_LANDMARKS = 200
_SHORT_CONSTANT = 5
_MODERATE = 10**6
# Further digits for a close look at a formula, and the most that a formula or a quadrature is given.
_CLOSE_LOOK = 500
_DEEPEST_FORMULA = 5000
_DEEPEST_QUADRATURE = 120
_FAILURES = (Outcome.FAILS, Outcome.UNDEFINED)


class Failure(NamedTuple):
    trial: Trial
    region: Region
    point: Point
    reading: Reading


@dataclass
class Survey:
    """`doubts` are the reasons why the points that agreed do not settle the claim."""

    agreed: int = 0
    unreached: int = 0
    failure: Failure | None = None
    doubts: list[str] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        return self.failure is not None or len(self.doubts) >= _MOST_UNKNOWN


def spot_check(problem: Problem) -> Survey:
    """A few generic points, evaluated without closed forms."""
    found = Survey()
    for trial in problem.trials():
        wanted = 1 if trial.is_costly(independent=True) else 4
        for region in trial.regions:
            sampler = Sampler(region, SPARING)
            for points in (sampler.generic(wanted + 2), sampler.ordinary(), Guide(sampler).around(())):
                for point in points:
                    reading = trial.read(region, point, _SPOT_DIGITS, independent=True)
                    _record(found, Failure(trial, region, point, reading))
                    if found.is_settled or found.agreed >= wanted:
                        return found
        if found.agreed:
            break
    return found


def survey(problem: Problem, digits: int, *, independent: bool = False) -> Survey:
    """Points spread over the domain, until one fails. If `independent`, each is also read directly."""
    found = Survey()
    for rank, trial in enumerate(problem.trials()):
        for region in trial.regions:
            _Visit(found, trial, region, digits, rank == 0).run(independent)
            if found.is_settled:
                return found
    if found.unreached > found.agreed / 2:
        found.doubts.append(
            f"{found.unreached} points towards the edges of the domain could not be evaluated"
        )
    return found


class _Visit:
    """The survey of one region. The first example of a problem is looked at hardest."""

    def __init__(self, found: Survey, trial: Trial, region: Region, digits: int, is_first: bool) -> None:
        self._found, self._trial, self._region, self._digits = found, trial, region, digits
        self._is_first = is_first
        self._claim = trial.problem.claim
        self._formulas = Tuple(*trial.formulas)
        self._held: list[tuple[Point, Reading]] = []

    def run(self, independent: bool) -> None:
        trial = self._trial
        costly = trial.is_costly(independent=False) or (independent and trial.is_costly(independent=True))
        effort = SPARING if costly else THOROUGH if self._is_first or trial.example.is_large else BRIEF
        sampler = Sampler(self._region, effort)
        guide = Guide(sampler)
        for point, is_ordinary in self._points(sampler, guide):
            self._try(point, is_ordinary, independent)
            if self._found.is_settled:
                return
        if self._region.continuous and 0 < len(self._held) < 3:
            self._found.doubts.append("too few points of the domain could be found and evaluated")
        if missed := sorted(guide.missed_zeros & set(self._isolated_cases()), key=default_sort_key):
            self._found.doubts.append(
                f"the point where {missed[0]} = 0 is a case of its own, and is not known exactly"
            )
        if hidden := self._narrow_branches(guide):
            self._found.doubts.append(f"no point was found where {hidden[0]} < 0, and there may be a few")
        # Much cannot be evaluated at the points that follow, so only a failure counts.
        close_looks = self._close_looks() if self._is_first and not isinstance(self._claim, Approx) else ()
        for point, deeper in chain(close_looks, ((point, 0) for point in self._last_resorts(sampler))):
            if trial.seems_to_fail(point, self._digits + deeper):
                reading = trial.read(self._region, point, self._digits, deeper=deeper)
                if reading.outcome is Outcome.FAILS:
                    self._found.failure = Failure(trial, self._region, point, reading)
                    return

    def _points(self, sampler: Sampler, guide: Guide) -> Iterator[tuple[Point, bool]]:
        """Points, and whether it is a doubt if the claim cannot be evaluated there."""
        ordinary = list(sampler.ordinary())
        yield from ((point, True) for point in ordinary)
        formulas = [*(self._trial.original or ()), *(self._trial.shortcut or ())]
        summits = [one for one in peaks(formulas) if digits_of_constants(one) > _SHORT_CONSTANT]
        inner = [*summits, *centres(formulas)][: sampler.effort.centres]
        marks = [*self._isolated_cases(), *switches(formulas), *inner]
        landmarks = guide.around(marks, marks if isinstance(self._claim, Less) else self._isolated_cases())
        yield from ((point, _is_moderate(point)) for point in islice(landmarks, _MOST_LANDMARKS))
        yield from ((point, False) for point in sampler.extreme())
        if self._is_first:
            yield from ((point, True) for point in guide.on_other_branches(formulas, ordinary))

    def _narrow_branches(self, guide: Guide) -> list[Expr]:
        """Branches that were not reached, and whose long constants could hide them from any search."""
        narrow = [mark for mark in guide.missed_branches if digits_of_constants(mark) > _SHORT_CONSTANT]
        with assuming(*relations_among(self._region.facts)):
            return [mark for mark in narrow if not is_nonnegative(mark)]

    def _isolated_cases(self) -> list[Expr]:
        """The marks at whose zeros alone the claim may fail."""
        sides = self._formulas[:2] if isinstance(self._claim, Proportional) else ()
        return [*jumps(self._formulas), *(part for side in sides for part in factors(side))]

    def _try(self, point: Point, is_ordinary: bool, independent: bool) -> None:
        reading = self._read(point, independent)
        # A point is never passed over for lack of time, or a busy machine could hide a failure.
        if reading.outcome is Outcome.UNKNOWN and not is_ordinary and reading.note != OUT_OF_TIME:
            self._found.unreached += 1
            return
        if reading.outcome is Outcome.UNKNOWN and reading.note != OUT_OF_TIME and not self._is_special(point):
            # The point may sit on a hidden singularity, so one beside it stands in.
            point = next(neighbours(self._region, point), point)
            reading = self._read(point, independent) if self._region.continuous else reading
        _record(self._found, Failure(self._trial, self._region, point, reading))
        if reading.outcome is Outcome.HOLDS:
            self._held.append((point, reading))

    def _is_special(self, point: Point) -> bool:
        marks = [*self._isolated_cases(), *switches(self._region.checks)]
        return isinstance(self._claim, Less) or not all(sign_at(mark, point) for mark in marks)

    def _read(self, point: Point, independent: bool) -> Reading:
        if independent and self._trial.shortcut:
            direct = self._trial.read(self._region, point, _SPOT_DIGITS, independent=True)
            if direct.outcome in _FAILURES:
                return direct
        return self._trial.read(self._region, point, self._digits)

    def _last_resorts(self, sampler: Sampler) -> Iterator[Point]:
        """The turns of waves, very far values, and the worst cases of an inequality."""
        is_plain, is_inequality = self._trial.example.is_trivial, isinstance(self._claim, Less | LessEqual)
        is_cheap = is_plain and not sampler.effort.mild
        if is_cheap:
            marks = turns(self._formulas)
            yield from islice(Guide(sampler).around(marks, marks), _MOST_LANDMARKS)
        if is_cheap or (is_plain and is_inequality):
            yield from sampler.far_out(far_places(self._formulas), reach_of(self._formulas))
        if is_inequality and self._held and self._region.free:
            search = WorstCase(self._region, *self._formulas, strict=isinstance(self._claim, Less))
            yield from search.points([point for point, _ in self._held], sampler.effort.steps, is_cheap)
            self._found.doubts += search.doubts
            if is_costly(self._formulas) and digits_of_constants(self._formulas) > _SHORT_CONSTANT:
                self._found.doubts.append("a constant sets a scale that quadrature may not reach")

    def _close_looks(self) -> Iterator[tuple[Point, int]]:
        """A few ties, with enough digits to see the smallest term of the claim."""
        ties = [
            point
            for point, reading in self._held
            if not any(map(is_infinite, reading.values))
            and (len(reading.values) > 2 or may_be_equal(*reading.values))
        ]
        costly = is_costly(self._formulas)
        deepest = _DEEPEST_QUADRATURE if costly else _DEEPEST_FORMULA
        depths = [(depth_of_terms(self._formulas, point), point) for point in ties[:3]]
        if depths and all(depth > deepest for depth, _ in depths):
            self._found.doubts.append(
                "a term is too small beside the others for numbers to show whether it belongs"
            )
        for depth, point in depths[: 1 if costly else None]:
            if depth <= deepest and (not costly or depth > self._digits / 2):
                yield point, math.ceil(depth) + _CLOSE_LOOK * (not costly)


def _is_moderate(point: Point) -> bool:
    numbers = (fraction_at(value, {}) for value in point.values())
    return all(number is not None and abs(number) < _MODERATE for number in numbers)


def _record(found: Survey, sample: Failure) -> None:
    if sample.reading.outcome in _FAILURES:
        found.failure = sample
    elif sample.reading.outcome is Outcome.HOLDS:
        found.agreed += 1
    elif sample.reading.outcome is Outcome.UNKNOWN:
        where = ", ".join(
            f"{name} = {value}" for name, value in sample.trial.example.described(sample.point).items()
        )
        found.doubts.append(f"at {where}, {sample.reading.note}" if where else sample.reading.note)
