"""The search for branches of a formula that no sampled point has reached."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sympy import Expr, S, default_sort_key

from symign.algebra.signs import is_nonnegative
from symign.verification.landmarks import switches
from symign.verification.landscape import Landscape
from symign.verification.region import Region
from symign.verification.requirements import poles, requirements
from symign.verification.sampling import THOROUGH, Sampler
from symign.verification.values import Point, is_costly, symbols_of

_MOST_MARKS = 6
_MOST_LANDMARKS = 30
_STEPS_PER_SYMBOL = 40


def crossings(region: Region, formulas: Sequence[Expr], tried: Sequence[Point]) -> Iterator[Point]:
    """Points where a switch, a radicand or a denominator has a sign that it has at none of those tried."""
    if not tried or not region.free:
        return
    needs = [need for formula in formulas for need in requirements(formula) if need is not S.NaN]
    # Past a pole of its closed form, a series or an integral may diverge.
    needs += sorted({pole for formula in formulas for pole in poles(formula)}, key=default_sort_key)
    marks = [
        mark
        for mark in dict.fromkeys([*switches(formulas), *needs])
        if not (mark.is_Atom or is_costly(mark)) and symbols_of(mark) <= set(tried[0])
    ]
    lands = (Landscape(kept, region) for mark in marks for kept in (mark, -mark))
    one_sided = (land for land in lands if not any(spot.height < 0 for spot in land.lowest(tried)))
    for land in islice((land for land in one_sided if not is_nonnegative(land.formula)), _MOST_MARKS):
        yield from _where_negative(land, region)


def _where_negative(land: Landscape, region: Region) -> Iterator[Point]:
    sampler = Sampler(region, THOROUGH)
    for start in land.lowest([*sampler.ordinary(), *islice(sampler.around([land.formula]), _MOST_LANDMARKS)]):
        budget = _STEPS_PER_SYMBOL * min(len(region.free), 3)
        spot = start if start.height < 0 else land.bottom(start, region.free, budget)
        if spot.height < 0:
            yield spot.point
