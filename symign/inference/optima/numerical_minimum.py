"""Sets up the numerical search for a minimum, and judges what it finds."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from flint import ctx
from sympy import Abs, Add, Expr, Integral, Rational, S, Symbol

from symign.algebra.rational import is_zero
from symign.core.parameters import range_of
from symign.inference.optima.axes import Axis
from symign.inference.optima.branch_and_bound import Search, not_shown, shown
from symign.inference.optima.convexity import is_convex_somehow
from symign.inference.optima.descent import Low, descend, height
from symign.inference.optima.exact_rules import has_breaks, linear_roots
from symign.inference.optima.integral_sums import minimum_through_integrals
from symign.inference.optima.long_sums import moving_sums, rows, sampled, written_out
from symign.inference.optima.outskirts import is_unbounded
from symign.numerics.balls import ONE, PRECISION_LOCK, as_float, bits_for
from symign.numerics.landscape import Landscape, number
from symign.numerics.tight_forms import tightened
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

_MOST_UNKNOWNS = 3
# Other parameters may be formulas in those that are found here.
_SPARE_DIGITS = 15
# Boxes cover a window that reaches e^50 beyond the sizes of the constants, and cones cover the rest.
_REACH = 50
_MOST_LANDMARKS = 100


class End(NamedTuple):
    """The function is lowest as this unknown tends to this end of its range."""

    unknown: Symbol
    value: Expr


def no_optimum(unknown: Symbol, end: Expr, *, unbounded: bool = False, where: str = "") -> NoValueError:
    verb = "is unbounded" if unbounded else "keeps improving"
    return NoValueError(f"there is no optimum: the objective {verb} as {unknown} tends to {end}{where}")


def numeric_minimum(function: Expr, unknowns: Sequence[Symbol], digits: int) -> dict[Symbol, Expr] | End:
    ends = [end for one in unknowns for end in range_of(one)[:2]]
    function = function.as_independent(*unknowns, as_Add=True)[1]
    if extra := function.free_symbols.union(*(end.free_symbols for end in ends)) - set(unknowns):
        names = ", ".join(sorted(map(str, extra)))
        raise UnsupportedError(f"no exact rule finds the optimum, and a search needs numbers for {names}")
    if len(unknowns) > _MOST_UNKNOWNS:
        raise UnsupportedError(f"the search takes up to {_MOST_UNKNOWNS} parameters, not {len(unknowns)}")
    if has_breaks(function, *unknowns):
        raise UnsupportedError("the search needs one formula for the objective, without cases or jumps")
    if integrals := sorted((one for one in function.atoms(Integral) if one.free_symbols), key=str):
        with PRECISION_LOCK, ctx.workprec(2 * bits_for(digits) + 160):
            return minimum_through_integrals(function, unknowns, integrals[0], digits + 3, _REACH)
    digits += _SPARE_DIGITS
    # A sum over the data is left as one node only if it is known to be convex.
    few, is_long = sampled(function), bool(moving_sums(function))
    marks = [_inner_roots(few.atoms(Add), one) for one in unknowns]
    kinks = [_inner_roots({node.args[0] for node in function.atoms(Abs)}, one) for one in unknowns]
    sizes = [abs(math.log(abs(one.p)) - math.log(one.q)) for one in few.atoms(Rational) if one]
    reach = _REACH + math.ceil(max(sizes, default=0))

    def laid_out() -> list[Axis]:
        return [Axis(range_of(one)[:2], reach, marks[i], kinks[i]) for i, one in enumerate(unknowns)]

    with PRECISION_LOCK, ctx.workprec(5 * reach):
        landscape = Landscape([function if is_long else tightened(function)], unknowns, rows)
        axes = laid_out()
        starts = [list(map(number, some[:: len(some) // _MOST_LANDMARKS + 1])) for some in marks]
        if not (is_convex := is_long or is_convex_somehow(function, unknowns)):
            _refuse_spikes(function, landscape, unknowns, marks, axes)
        search = Search(landscape, axes)
        lows = search.run(starts, is_convex)
        if not lows:
            raise UnsupportedError("the objective has no finite value at any point that was tried")
        if not search.is_complete:
            raise not_shown(unknowns, axes, lows[0])
        best = _only(search, unknowns)
        if isinstance(best, End):
            return best
        pinned = {
            one: some[axis.kinks.index(x)]
            for one, some, axis, x in zip(unknowns, kinks, axes, best.point, strict=True)
            if x in axis.kinks
        }
        for one, axis, x in zip(unknowns, axes, best.point, strict=True):
            near_zero = abs(x) < axis.rates(x)[0] * (ONE / 2) ** (2 * reach)
            if near_zero and is_zero(written_out(function).diff(one).xreplace({one: S.Zero})):
                pinned[one] = S.Zero
        points = [best.point]
        for factor in (2, 3):
            with ctx.workprec(factor * (bits_for(digits) + 3 * reach)):
                landscape.load()
                axes = laid_out()
                start = [
                    number(pinned[u]) if u in pinned else x for u, x in zip(unknowns, points[-1], strict=True)
                ]
                low = descend(landscape, axes, start)
                points.append(low.point)
        for one, first, second in zip(unknowns, *points[1:], strict=True):
            if not (low.settled and (one in pinned or abs(first - second) < abs(second) / 10**digits)):
                raise PrecisionError(
                    f"the optimum is near {shown(unknowns, best)}, but its digits did not settle"
                )
        return {one: pinned.get(one, as_float(x, digits)) for one, x in zip(unknowns, low.point, strict=True)}


def _inner_roots(parts: set[Expr], unknown: Symbol) -> list[Expr]:
    span = range_of(unknown)
    return sorted(root for root in linear_roots(parts, unknown) if span.low < root < span.high)


def _refuse_spikes(
    function: Expr,
    whole: Landscape,
    unknowns: Sequence[Symbol],
    marks: Sequence[Sequence[Expr]],
    axes: Sequence[Axis],
) -> None:
    """A scale that shrinks onto one observation may win only far beyond the window, so go there."""
    scales = [i for i, one in enumerate(unknowns) if range_of(one).low == 0]
    for location, some in zip(unknowns, marks, strict=True):
        if not some or not (others := [i for i in scales if unknowns[i] != location]):
            continue
        # An observation with many ties holds the deepest spike.
        deep = [(ONE / 2) ** 1000 if i in others[:1] else axis.place(ONE / 3) for i, axis in enumerate(axes)]
        depths = {}
        for mark in some[:: len(some) // _MOST_LANDMARKS + 1]:
            deep[unknowns.index(location)] = number(mark)
            depths[mark] = height(whole, deep).mid()
        deepest = min(depths, key=depths.__getitem__)
        for mark in dict.fromkeys((some[0], some[len(some) // 2], some[-1], deepest)):
            landscape = Landscape([function.xreplace({location: mark})], unknowns)
            # The other parameters matter: a tail may have to be heavy for the spike to win.
            for i, u in product(others, (ONE / 3, -12 * ONE, 12 * ONE)):
                if is_unbounded(landscape, axes, [axis.place(u) for axis in axes], i):
                    raise no_optimum(unknowns[i], S.Zero, unbounded=True, where=f" at {location} = {mark}")


def _only(search: Search, unknowns: Sequence[Symbol]) -> Low | End:
    """The lowest of the lows, unless another one ties with it."""
    lows, axes = search.lows, search.axes
    slack = abs(lows[0].value) * (ONE / 2) ** (ctx.prec * 3 // 4)
    level = [low for low in lows if not low.value > lows[0].value + slack]
    outer = [
        End(one, range_of(one)[side > 0])
        for low in level
        for one, axis, x in zip(unknowns, axes, low.point, strict=True)
        if (side := axis.edge(x))
    ]
    inner = [low for low in level if not any(map(Axis.edge, axes, low.point))]
    settled = [low for low in inner if low.settled]
    if not settled and (way_out := search.way_out(lows[0])):
        if len({end for end in outer if end.unknown == outer[0].unknown and end.value.is_finite}) > 1:
            raise NoValueError(f"the optimum is not unique: both ends of the range of {outer[0].unknown} tie")
        return End(unknown := unknowns[way_out[0]], range_of(unknown)[way_out[1] > 0])
    best = (settled or inner)[0]
    for other in level:
        gaps = (
            abs(axis.stretched(a) - axis.stretched(b))
            for axis, a, b in zip(axes, best.point, other.point, strict=True)
        )
        if any(gap > 2.0**-30 for gap in gaps):
            first, second = sorted(shown(unknowns, low) for low in (best, other))
            raise NoValueError(
                f"the optimum is not unique, to {ctx.prec // 5} digits: {first} ties with {second}"
            )
    if not best.settled:
        raise PrecisionError(
            f"the best point found is {shown(unknowns, best)}, but it is no isolated optimum"
        )
    return best
