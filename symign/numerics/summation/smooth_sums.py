"""Long sums of smooth terms: term by term near the ends and the landmarks, and by an integral between."""

from functools import lru_cache
from itertools import pairwise

from flint import arb, arb_poly, ctx, fmpq
from sympy import Add, S, expand_mul

from symign.algebra.asymptotics import limit_at
from symign.numerics.balls import ONE, Ball, is_infinite, rounded_down, total_of, widened
from symign.numerics.integration.quadrature import integrate_pieces, pieces_between
from symign.numerics.origins import Origin, Place
from symign.numerics.program import ball_of
from symign.numerics.summation.terms import Terms
from symign.numerics.survey.landmarks import Surveyor
from symign.runtime.errors import PrecisionError, UnsupportedError

_MAX_RETRIES = 4
_MAX_LANDMARKS = 200

Stretch = tuple[int | None, int | None]


def smooth_sum(terms: Terms, stretches: list[Stretch], tolerance: arb) -> Ball | None:
    """None if the terms do not follow their formula between the integers."""
    margin = 16 - int(float(tolerance.log()) * 1.2)
    surveyor, parts, retries = Surveyor(tolerance), [], 0
    while stretches:
        first, last = stretches.pop()
        if first is not None and last is not None and last - first < 6 * margin:
            parts.append(terms.total(first, last))
            continue
        if first is not None:
            parts.append(terms.total(first, (first := first + margin) - 1))
        if last is not None:
            parts.append(terms.total((last := last - margin) + 1, last + margin))
        surveyor.raise_level(terms.largest)
        ends = [(end, direction) for end, direction in ((first, 1), (last, -1)) if end is not None]
        value = None
        if all(_is_gentle(terms, end, direction) for end, direction in ends):
            seen = len(surveyor.landmarks)
            places = (
                None if end is None else Place(Origin(terms.curve, number=fmpq(end))) for end in (first, last)
            )
            pieces = surveyor.partition(pieces_between(terms.curve, *places))
            if seen < len(surveyor.landmarks) <= _MAX_LANDMARKS:
                middle = rounded_down(surveyor.landmarks[seen].position())
                stretches += [(first, middle), (middle + 1, last)]
                continue
            if len(surveyor.landmarks) > _MAX_LANDMARKS:
                return None
            try:
                value = _corrected(integrate_pieces(pieces, surveyor), terms, ends, surveyor, margin)
            except PrecisionError:
                if first is None or last is not None or (value := _telescoped(terms, first)) is None:
                    raise
        if value is not None:
            parts.append(value)
        elif (retries := retries + 1) > _MAX_RETRIES:
            return None
        else:
            stretches.append((first, last))
    return total_of(parts)


def _is_gentle(terms: Terms, start: int, direction: int) -> bool:
    """Whether the formula is monotonic, in its real and its imaginary part, over the next few half steps."""
    values = [terms.between(arb(start) + direction * step / 2) for step in range(6)]
    if not all(value.is_finite() and (type(value) is arb or not terms.curve.is_real) for value in values):
        return False
    steps = [after - before for before, after in pairwise(values)]
    parts = [step.real for step in steps], [step.imag for step in steps]
    return not any(any(step > 0 for step in part) and any(step < 0 for step in part) for part in parts)


def _corrected(
    integral: Ball, terms: Terms, ends: list[tuple[int, int]], surveyor: Surveyor, most: int
) -> Ball | None:
    if is_infinite(integral):
        return integral
    surveyor.raise_level(integral.abs_lower())
    # The j-th difference loses j bits.
    with ctx.workprec(ctx.prec * 3 // 2):
        corrections = [_gregory(terms, end, direction, surveyor.level, most) for end, direction in ends]
    found = [part for part in corrections if part is not None]
    return total_of([integral, *found]) if len(found) == len(ends) else None


def _gregory(terms: Terms, start: int, direction: int, level: arb, most: int) -> Ball | None:
    """The sum minus the integral at one end, from forward differences.

    The same differences must predict the term halfway to the next integer, or the integral is no guide.
    """
    coefficients = _gregory_coefficients(most, ctx.prec)
    diagonal: list[Ball] = []
    correction, halfway, binomial, quiet = 0, 0, ONE, 0
    for order in range(most):
        difference = terms.at(start + direction * order)
        for index, earlier in enumerate(diagonal):
            diagonal[index], difference = difference, difference - earlier
        diagonal.append(difference)
        correction += coefficients[order + 1] * difference
        halfway += binomial * difference
        binomial = binomial * (0.5 - order) / (order + 1)
        quiet = quiet + 1 if difference.abs_lower() <= level else 0
        if quiet == 4:
            miss = halfway - terms.between(arb(start) + direction / 2)
            return widened(correction, level * 4) if miss.abs_lower() <= level * 16 else None
    return None


@lru_cache(maxsize=16)
def _gregory_coefficients(count: int, precision: int) -> list[arb]:
    """The Taylor coefficients of x/log(1 + x), by Newton's iteration for a reciprocal."""
    series = [arb((-1) ** n) / (n + 1) for n in range(count + 1)]
    inverse, known = arb_poly([1]), 1
    while known <= count:
        known *= 2
        excess = arb_poly((arb_poly(series[:known]) * inverse).coeffs()[:known])
        inverse = arb_poly((inverse * (2 - excess)).coeffs()[:known])
    return inverse.coeffs()


def _telescoped(terms: Terms, first: int) -> Ball | None:
    """The tail of g(k) - g(k + m), whose two parts cancel too closely for any precision."""
    if (formulas := terms.curve.formulas()) is None:
        return None
    k = terms.curve.integrand.variable
    parts = Add.make_args(expand_mul(formulas[0]))
    for shift in (1, 2, 3):
        g = Add(*(part for part in parts if expand_mul(-part.subs(k, k + shift)) in parts))
        if g != 0 and expand_mul(g - g.subs(k, k + shift)) == Add(*parts):
            try:
                end = limit_at(g, k, S.Infinity, "-")
            except UnsupportedError:
                return None
            head = Add(*(g.subs(k, first + index) for index in range(shift)))
            return ball_of(head - shift * end, terms.curve.integrand.binder)
    return None
