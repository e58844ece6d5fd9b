"""The terms of a series that lie between its probes: bounded, or found and added."""

import math

from flint import arb

from symign.numerics.balls import ZERO, Ball, Value, number_in, size_of, widened
from symign.numerics.origins import Origin
from symign.numerics.summation.terms import Terms
from symign.numerics.survey.enclosures import Spans
from symign.numerics.survey.suspects import is_cleared

_MOST_GAPS = 3000
_FEW = 64


def late_terms(
    terms: Terms, start: int, direction: int, steps: tuple[int, int], tolerance: arb
) -> Ball | None:
    """The sum of the terms from the first to the last of `steps` after `start`; None if the work runs out."""
    curve, total = terms.curve, ZERO
    if not (suspects := curve.integrand.suspects):
        return total
    origin = Origin(curve, number=arb(start))
    samples: dict[int, list[Value]] = {step: origin.sample(arb(direction * step)) for step in steps}
    waiting = [steps]
    for _ in range(_MOST_GAPS):
        if not waiting:
            return total
        near, far = waiting.pop()
        ends, level = (samples[near], samples[far]), terms.largest * tolerance / 64
        distances = [arb(direction * near), arb(direction * far)]
        spans = Spans(curve.integrand.program, ends, distances, logarithmic=far > 1000 * near)
        if (mass := spans.mass(curve.output)) is not None and mass <= level:
            total = widened(total, mass * 2)
            continue
        sizes = [number_in(end[curve.output]) for end in ends]
        is_seen = any(not size.contains(0) and size_of(size) * (far - near) > level for size in sizes)
        if not is_seen and all(is_cleared(suspect, spans) for suspect in suspects):
            continue
        if far - near <= _FEW:
            total += terms.total(*sorted((start + direction * near, start + direction * (far - 1))))
            continue
        middle = math.isqrt(near * far)
        samples[middle] = origin.sample(arb(direction * middle))
        waiting += [(middle, far), (near, middle)]
    return None
