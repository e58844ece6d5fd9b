"""The minimum of an objective that holds an integral, for which trapezoid rules stand in."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from flint import arb
from sympy import Add, Expr, Integral, Rational, S, Symbol, Tuple

from symign.core.parameters import range_of
from symign.inference.optima.axes import Axis
from symign.inference.optima.branch_and_bound import Search, not_shown, shown
from symign.inference.optima.descent import Low, descend, height
from symign.inference.optima.exact_rules import linear_roots
from symign.numerics.balls import ONE, as_float, midpoint_of
from symign.numerics.evaluate import enclose
from symign.numerics.landscape import Landscape, number
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

_LEVELS, _STARTS = range(8), 8


def minimum_through_integrals(
    function: Expr, unknowns: Sequence[Symbol], node: Integral, digits: int, reach: int
) -> dict[Symbol, Expr]:
    """The first rule that is right at all the starts is searched for rivals, and finer ones give digits."""
    marks = _centres(node)
    axes = [Axis(range_of(one)[:2], reach, marks) for one in unknowns]
    choices = [
        list(map(number, marks[:: len(marks) // _STARTS + 1]))
        if axis.low is None and axis.high is None
        else [axis.place(u) for u in (axis.spread.log() - 1, axis.spread.log(), ONE / 3)]
        for axis in axes
    ]
    starts = list(product(*choices))
    lows: list[Low] = []
    before: list[arb] = []
    for level in _LEVELS:
        landscape = Landscape([function], unknowns, partial(_trapezoid_rule, level=level))
        if not lows:
            coarse, heights = landscape, [height(landscape, start) for start in starts]
            size = max(abs(one).mid() for one in heights)
            is_steady = before and all(abs(a - b) < size / 1000 for a, b in zip(heights, before, strict=True))
            if is_steady and all(_covers(one, level) for one in function.atoms(Integral) if one.free_symbols):
                ranked = sorted(zip(heights, starts, strict=True), key=lambda pair: pair[0].mid())
                lows = [descend(landscape, axes, start) for _, start in ranked[:_STARTS]]
                lows.sort(key=lambda low: low.value.mid())
            before = heights
            continue
        distinct = {shown(unknowns, low): low for low in lows}
        old, lows = lows[0], [descend(landscape, axes, low.point) for low in distinct.values()]
        lows.sort(key=lambda low: low.value.mid())
        best, place = lows[0], shown(unknowns, lows[0])
        if len(unknowns) > 1:
            # A scale that shrinks onto a node gives the sum a false spike.
            raise not_shown(unknowns, axes, best)
        if not best.settled or axes[0].edge(best.point[0]):
            break
        if abs(old.point[0] - best.point[0]) < abs(best.point[0]) / 10**digits:
            if any(
                shown(unknowns, low) != place and low.value - best.value < size / 10**digits for low in lows
            ):
                raise NoValueError(f"the optimum is not unique: {place} has a tie")
            if not _has_no_rival(function, unknowns[0], Search(coarse, axes), choices[0], best):
                raise not_shown(unknowns, axes, best)
            return {unknowns[0]: as_float(best.point[0], digits)}
    near = f" near {shown(unknowns, lows[0])}" if lows else ""
    raise PrecisionError(f"the objective holds an integral, and its optimum{near} did not settle")


def _has_no_rival(function: Expr, unknown: Symbol, search: Search, starts: Sequence[arb], best: Low) -> bool:
    """Whether a sum is lowest at `best` alone, by more than it is seen to differ from the integral."""
    first, *others = search.run([best.point]) or [best]
    if not search.is_complete:
        return False
    error, (axis,) = abs(first.value - best.value), search.axes
    for x in starts:
        true = enclose(function, 5, {unknown: midpoint_of(x)})
        error = error.max(abs(true - height(search.landscape, [x])))
    is_same = abs(axis.stretched(first.point[0]) - axis.stretched(best.point[0])) < 0.01
    is_close = error * 100 < abs(best.value)
    return is_same and is_close and all(low.value > first.value + 4 * error for low in others)


def _covers(node: Integral, level: int) -> bool:
    """Whether the rule misses no part of the truth, which is the factor that holds no parameter."""
    (x, *_), factor = node.limits[0], node.function.as_independent(*node.free_symbols, as_Add=False)[0]
    if not isinstance(mass := enclose(Integral(abs(factor), *node.limits), 5), arb):
        raise UnsupportedError(
            "the search needs an integrand whose factor without parameters has finite mass"
        )
    curve = Landscape([factor], [x])
    total = sum(
        number(weight) * abs(height(curve, [number(x)])) for x, weight in _trapezoid_rule(node, level)
    )
    return bool(abs(total - mass) * 1000 < mass)


def _centres(node: Integral) -> list[Expr]:
    """Where the linear parts of the integrand vanish: for a kernel estimate, these are the observations."""
    x = node.variables[0]
    roots = linear_roots(node.function.atoms(Add), x)
    return sorted(roots | ({S.Zero} if node.function.has(x**2) else set())) or [S.Zero]


def _trapezoid_rule(node: Integral, level: int) -> Iterator[tuple[Rational, Rational]]:
    """Nodes and weights. Each level halves the step and reaches further, so that it checks the one before."""
    if len(node.limits) > 1 or Tuple(*node.limits[0][1:]).free_symbols:
        raise UnsupportedError("the search takes integrals in one variable, between fixed ends")
    axis, density = Axis(node.limits[0][1:], 10**3, _centres(node)), 4 << level
    reach = int(density * (7 + level / 32))
    for index in range(-reach, reach):
        # Off the middle, where a narrow member would stand on a node.
        t = (index + ONE / 3) / density
        x = axis.place(t + t.sinh() / 16)
        yield midpoint_of(x), midpoint_of(axis.rates(x)[0] * (1 + t.cosh() / 16) / density)
