"""Fixed nodes and weights that stand in for a range, for many integrals at once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise

from flint import arb, ctx, fmpq
from sympy import Expr, S, Symbol

from symign.numerics.balls import ONE, ZERO, Value, as_ball
from symign.numerics.binders import bind
from symign.numerics.landscape import number
from symign.numerics.program import Program
from symign.numerics.steps import run_carefully
from symign.runtime.errors import InputError, PrecisionError

Curve = Callable[[Value], arb]
Node = tuple[Value, arb]

MOST_NODES = 6000
_ZOOMS = 120


def curves(density: Expr, variable: Symbol, inputs: Sequence[Symbol] = ()) -> Callable[..., Curve]:
    """From values of the inputs to the density as a function of its variable."""
    program = Program([density], inputs, bind, variable)

    def curve(*values: Value) -> Curve:
        registers = program.start(values)

        def at(point: Value) -> arb:
            registers[program.variable] = point
            run_carefully(program.moving_steps, registers)
            value = as_ball(registers[program.outputs[0]])
            if type(value) is not arb or not value.is_finite():
                raise PrecisionError(f"{density} has no finite value at {variable} = {_shown(point)}")
            if value < 0:
                raise InputError(f"{density} is negative at {variable} = {_shown(point)}")
            return abs(value.mid())

        return at

    return curve


def _shown(point: Value) -> str:
    return as_ball(point).str(6, radius=False)


def peak(density: Curve) -> arb:
    """A high point of a density on the whole line. It only places nodes, so a poor one costs only time."""
    centre = max([ZERO, *(sign * arb(2) ** k for k in range(-20, 40) for sign in (1, -1))], key=density)
    width = abs(centre) + 1
    for _ in range(_ZOOMS):
        width /= 2
        centre = max((centre, (centre - width).mid(), (centre + width).mid()), key=density)
    return centre


def _reach(density: Curve, start: arb, sign: int) -> arb:
    """The distance from `start`, as a power of 2, at which most of the mass lies."""
    return max((arb(2) ** k for k in range(-30, 40)), key=lambda d: (d * density(start + sign * d)).mid())


def integer_nodes(density: Curve, low: Expr, high: Expr, marks: Sequence[int], small: arb) -> list[Node]:
    """The integers of a range. An endless side stops beyond the marks, where the terms have died out."""
    first = int(low) if low.is_finite else min([0 if not high.is_finite else int(high), *marks])
    last = int(high) if high.is_finite else max([first, *marks])
    if last - first > MOST_NODES:
        raise PrecisionError(f"the range {low} to {high} has more than {MOST_NODES} points: narrow it")
    nodes = [(fmpq(k), ONE) for k in range(first, last + 1)]
    if not low.is_finite:
        nodes = _marched(density, ((fmpq(k), ONE) for k in count(first - 1, -1)), small)[::-1] + nodes
    if not high.is_finite:
        nodes += _marched(density, ((fmpq(k), ONE) for k in count(last + 1)), small)
    return nodes


def real_nodes(density: Curve, cuts: Sequence[Expr | arb], step: arb, small: arb) -> list[Node]:
    """The trapezoidal rule after a change of variable, on each stretch between the cuts."""
    ends = [cut if type(cut) is arb else number(cut) if cut.is_finite else None for cut in cuts]
    nodes: list[Node] = []
    for low, high in pairwise(ends):
        place, lengths = _change_of_variable(density, low, high)
        for side, length in zip((-1, 1), lengths, strict=True):
            places = (place(side * step * (2 * k + 1) / 2) for k in count())
            ray = ((x.mid(), (step * slope).mid()) for x, slope in places)
            nodes += _marched(density, ray, small, length)[::side]
    return nodes


def _change_of_variable(
    density: Curve, low: arb | None, high: arb | None
) -> tuple[Callable[[arb], Node], tuple[arb | None, arb | None]]:
    """s ↦ (x, dx/ds), and for each side that has an end, the length that its cells must be small against."""
    if low is not None and high is not None:
        length = high - low

        def between(s: arb) -> Node:
            odds = (3 * s.sinh()).exp()
            return low + length * odds / (1 + odds), 3 * length * s.cosh() * odds / (1 + odds) ** 2

        return between, (length, length)
    start, sign = (low, 1) if high is None else (high, -1)
    if start is None:
        centre = peak(density)
        width = 3 * _reach(density, centre, 1)
        return lambda s: (centre + width * s.sinh(), width * s.cosh()), (None, None)
    scale = _reach(density, start, sign)

    def beyond(s: arb) -> Node:
        decay = (-sign * s).exp()
        distance = scale * (sign * s - decay + 1).exp()
        return start + sign * distance, distance * (1 + decay)

    return beyond, (scale, None) if sign == 1 else (None, scale)


def _marched(density: Curve, ray: Iterator[Node], small: arb, length: arb | None = None) -> list[Node]:
    nodes: list[Node] = []
    total, quiet = ZERO, 0
    while quiet < 2:
        point, cell = next(ray)
        if cell < abs(as_ball(point)) / 2 ** (ctx.prec - 24):
            break  # The node cannot be told from the end of the range.
        nodes.append((point, cell))
        total += (term := density(point) * cell)
        is_small = term <= small * total and (length is None or cell < small * length)
        quiet = quiet + 1 if is_small else 0
        if len(nodes) > MOST_NODES:
            raise PrecisionError(f"a tail has not died out after {MOST_NODES} nodes: ask for fewer digits")
    return nodes


def is_whole_line(low: Expr, high: Expr) -> bool:
    return (low, high) == (S.NegativeInfinity, S.Infinity)
