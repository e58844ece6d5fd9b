"""Regions of the parameters: their ends, points inside them, and integrals over them and their parts."""

from collections.abc import Iterator, Sequence
from itertools import product

from sympy import And, Basic, Expr, Integral, Max, Min, Or, Piecewise, S, Symbol, exp, log

from symign.algebra.rational import normal
from symign.algebra.signs import assuming, is_negative, is_positive, refine
from symign.calculus.supports import outermost_first, put, settled
from symign.core.parameters import Parameter, Range, fresh, range_of

Limits = tuple[Symbol, Expr, Expr]
Region = Sequence[Limits]


def ranges(parameters: Sequence[Symbol]) -> list[Limits]:
    return [(one, range_of(one).low, range_of(one).high) for one in parameters]


def ordered(region: Region) -> list[Limits]:
    """The limits from the outermost to the innermost."""
    limits = {one[0]: one for one in region}
    return [limits[variable] for variable in outermost_first(region)]


def integral(body: Expr, region: Region) -> Expr:
    return Integral(body, *reversed(ordered(region))) if region else body


def margins(region: Region) -> list[Expr]:
    """Expressions that are all positive exactly inside the region."""
    above = [variable - end for variable, low, _ in region for end in _bounds(low, Max)]
    return above + [end - variable for variable, _, high in region for end in _bounds(high, Min)]


def _bounds(end: Expr, tightest: type) -> tuple[Expr, ...]:
    return () if end.is_infinite else end.args if end.func is tightest else (end,)


def between(low: Expr, high: Expr) -> Expr:
    if low.is_infinite:
        return S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def inner_point(region: Region) -> dict[Symbol, Expr]:
    point: dict[Symbol, Expr] = {}
    for variable, low, high in ordered(region):
        point[variable] = between(put(low, point), put(high, point))
    return point


def stretched(x: Expr, low: Expr, high: Expr) -> Expr:
    """A rising map of the range onto the whole line."""
    if low.is_infinite and high.is_infinite:
        return x
    return (0 if low.is_infinite else log(x - low)) - (0 if high.is_infinite else log(high - x))


def unstretched(u: Expr, low: Expr, high: Expr) -> Expr:
    if low.is_infinite:
        return u if high.is_infinite else high - exp(-u)
    return low + (exp(u) if high.is_infinite else (high - low) / (1 + exp(-u)))


def as_box(region: Region, *beside: Basic) -> dict[Symbol, tuple[Symbol, Expr, Expr]]:
    """For each variable: a new one whose range is fixed, the old in all the new, and the new in the old."""
    found: dict[Symbol, tuple[Symbol, Expr, Expr]] = {}
    for x, low, high in ordered(region):
        places = {one: place for one, (_, place, _) in found.items()}
        first, last = (refine(put(end, places)) for end in (low, high))
        if first == last:
            found[x] = x, first, x
        elif not any(end.has(*(new for new, _, _ in found.values())) for end in (first, last)):
            found[x] = (new := Parameter(x.name, first, last)), new, x
        elif low.is_infinite or high.is_infinite:
            new = fresh(f"the gap at {x}", Range(S.Zero, S.Infinity), *beside)
            found[x] = (new, last - new, high - x) if low.is_infinite else (new, first + new, x - low)
        else:
            new = fresh(f"the share of {x}", Range(S.Zero, S.One), *beside)
            found[x] = new, first + (last - first) * new, (x - low) / (high - low)
    return {x: found[x] for x, _, _ in region}


def free_ends(region: Region) -> Iterator[tuple[Symbol, Expr, str]]:
    """The ends, with their sides, of each variable on which no other's ends depend. Infinite ones come first.

    By Tonelli's theorem, a positive integral is infinite if each slice diverges at one of them.
    """
    ends = [
        (variable, end, side)
        for variable, low, high in region
        if not any(end.has(variable) for limits in region for end in limits[1:])
        for end, side in ((low, "+"), (high, "-"))
    ]
    yield from sorted(ends, key=lambda one: not one[1].is_infinite)


def solved(positives: Sequence[Expr], order: Sequence[Symbol]) -> tuple[list[Limits], Basic] | None:
    """Limits, outermost first, within which all are positive, and the condition that there is such a point.

    This is Fourier-Motzkin elimination. It gives None unless each is linear in its innermost variable.
    """
    limits: list[Limits] = []
    for variable in reversed(order):
        lows: list[Expr] = []
        highs: list[Expr] = []
        others = []
        for margin in dict.fromkeys(positives):
            if not margin.has(variable):
                others.append(margin)
                continue
            slope = normal(margin.diff(variable))
            if not margin.is_polynomial(variable) or slope.has(variable):
                return None
            if not (is_positive(slope) or is_negative(slope)):
                return None
            (lows if is_positive(slope) else highs).append(-put(margin, {variable: S.Zero}) / slope)
        limits.insert(0, (variable, Max(*lows), Min(*highs)))
        positives = others + [high - low for low, high in product(lows, highs)]
    for index, (variable, low, high) in enumerate(limits):
        with assuming(*(margin > 0 for margin in margins(limits[:index]) if not is_positive(margin))):
            limits[index] = (variable, refine(low), refine(high))
    return limits, And(*(settled(margin > 0) for margin in positives))


def integral_where(body: Expr, region: Region, condition: Basic) -> Expr:
    """The integral over the part of the region in which `condition`, free of negations, holds."""
    if condition in (S.true, S.false):
        return integral(body, region) if condition else S.Zero
    if isinstance(condition, Or):
        first, rest = condition.args[0], Or(*condition.args[1:])
        either = integral_where(body, region, first) + integral_where(body, region, rest)
        return either - integral_where(body, region, And(first, rest))
    parts = And.make_args(condition)
    if all(hasattr(part, "gts") for part in parts):
        positives = margins(region) + [part.gts - part.lts for part in parts]
        if cut := solved(positives, [variable for variable, _, _ in ordered(region)]):
            return Piecewise((integral(body, cut[0]), cut[1]), (0, True))
    return integral(Piecewise((body, condition), (0, True)), region)
