"""A few points between the bounds of some variables, to give up at once on a sign that changes."""

import math
import random
from collections.abc import Iterator

from flint import fmpq

from symign.algebra.fields.quotients import Polynomial, variables_of
from symign.algebra.inequalities.elimination import Eliminator, End, Variable
from symign.algebra.inequalities.probes import at_share
from symign.algebra.inequalities.sign_sets import NEGATIVE, POSITIVE, of_number

_POINTS = 12
_SHARES = (fmpq(1, 50), fmpq(49, 50), fmpq(1, 3), fmpq(3, 4), fmpq(1, 1000), fmpq(999, 1000))


def changes_sign(eliminator: Eliminator, polynomial: Polynomial) -> bool:
    seen = 0
    for point in _points(eliminator):
        seen |= of_number(polynomial(*point))
        if seen & POSITIVE and seen & NEGATIVE:
            return True
    return False


def _points(eliminator: Eliminator) -> Iterator[list[fmpq]]:
    variables, rng = eliminator.variables, random.Random(0)
    # The ends that are known once the later variables have their values.
    ready = [
        [[end for end in ends if _comes_after(end, index)] for ends in (variable.lows, variable.highs)]
        for index, variable in enumerate(variables)
    ]
    for _ in range(_POINTS):
        point = [fmpq(1)] * len(variables)
        try:
            for index in reversed(range(len(variables))):
                lows, highs = ([_at(end, point) for end in ends] for ends in ready[index])
                point[index] = _choice(variables[index], lows, highs, point, rng.choice(_SHARES))
            if all(_admits(*pair, point) for pair in zip(variables, point, strict=True)) and all(
                of_number(fact(*point)) & signs for fact, signs in eliminator.facts
            ):
                yield point
        except (ZeroDivisionError, OverflowError):
            continue


def _comes_after(end: End, index: int) -> bool:
    return min(variables_of(end.numerator) + variables_of(end.denominator), default=index + 1) > index


def _at(end: End, point: list[fmpq]) -> fmpq:
    return end.numerator(*point) / end.denominator(*point)


def _choice(variable: Variable, lows: list[fmpq], highs: list[fmpq], point: list[fmpq], share: fmpq) -> fmpq:
    if variable.square is not None:
        return fmpq(*math.sqrt(abs(float(variable.square(*point)))).as_integer_ratio())
    value = at_share(max(lows, default=None), min(highs, default=None), share)
    return fmpq(value.floor()) if variable.integer else value


def _admits(variable: Variable, value: fmpq, point: list[fmpq]) -> bool:
    above = all(_at(end, point) <= value for end in variable.lows)
    return above and all(value <= _at(end, point) for end in variable.highs)
