"""From the failure that was found first to the one that is best shown."""

from contextlib import suppress
from functools import partial

from symign.runtime.errors import SymignError, TimeLimitError
from symign.verification.examples import Examples
from symign.verification.ladders import roundings, simple_values
from symign.verification.problem import Trial
from symign.verification.sampling import BRIEF, Sampler
from symign.verification.shares import with_share
from symign.verification.survey import Failure
from symign.verification.values import Point, is_infinite


def simplest(failure: Failure, digits: int) -> Failure:
    """A failure of the same kind, on one cell if that is enough, and with simple values."""
    problem = failure.trial.problem
    # Two densities that are equal are a degenerate reason for a quantity not to be infinite.
    apart = any(map(is_infinite, problem.sides))
    with suppress(SymignError):
        if apart and not _keeps_apart(failure.trial, failure.point):
            failure = with_share(0.4, lambda: _found_on(failure.trial, failure, digits, apart)) or failure
    with suppress(SymignError):
        if example := Examples(problem.sides, problem.facts).with_one_cell(failure.trial.example):
            smaller = with_share(0.4, lambda: _found_on(Trial(problem, example), failure, digits, apart))
            failure = smaller or failure
    return _with_simple_values(failure, digits, apart and _keeps_apart(failure.trial, failure.point))


def _found_on(trial: Trial, failure: Failure, digits: int, apart: bool) -> Failure | None:
    for region in trial.regions:
        for point in Sampler(region, BRIEF).ordinary():
            if not apart or _keeps_apart(trial, point):
                reading = trial.read(region, point, digits)
                if reading.outcome is failure.reading.outcome:
                    return Failure(trial, region, point, reading)
    return None


def _keeps_apart(trial: Trial, point: Point) -> bool:
    described = trial.example.described(point)
    return len({described[field] for field in trial.example.tables}) == len(trial.example.tables)


def _with_simple_values(failure: Failure, digits: int, apart: bool) -> Failure:
    trial, region = failure.trial, failure.region
    budget = 4 if trial.is_costly(independent=True) else 60
    # A known mass rescales these, so they are kept apart from the point itself.
    values = failure.point
    with suppress(TimeLimitError):
        for symbol in region.free:
            simple = simple_values(region.span(symbol, failure.point))[:4]
            for value in dict.fromkeys([*simple, *roundings(values[symbol])]):
                if value == values[symbol] or budget == 0:
                    break
                point = region.admit({**values, symbol: value})
                if point is not None and (not apart or _keeps_apart(trial, point)):
                    budget -= 1
                    reading = with_share(0.5, partial(trial.read, region, point, digits))
                    if reading.outcome is failure.reading.outcome:
                        failure, values = Failure(trial, region, point, reading), {**values, symbol: value}
                        break
    return failure
