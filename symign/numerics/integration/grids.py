"""Product rules for smooth functions of several variables, each confirmed by a rule with other nodes."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import product

from flint import arb, arb_mat, ctx

from symign.numerics.balls import ONE, ZERO, Value, widened
from symign.numerics.scalar_fields import Field

_MOST_NODES = 1_200_000
# In the plane, nested quadrature is the better way beyond this.
_PLANE_NODES_PER_BIT = 800
_MOST_ON_AN_AXIS = 130
# The lattice is even for about so many standard deviations, and spreads out exponentially beyond.
_EVEN_REACH = 3

# An integral, and that of the modulus.
Estimate = tuple[arb, arb]


def confirmed(estimates: Iterable[Estimate], tolerance: arb) -> arb | None:
    """The first estimate that repeats the one before it."""
    previous = None
    for value, mass in estimates:
        if not value.is_finite():
            break
        if previous is not None and (gap := abs(value - previous)) < mass * tolerance:
            return widened(value, gap + mass * tolerance)
        previous = value
    return None


@lru_cache(maxsize=64)
def _legendre(count: int, precision: int) -> list[tuple[arb, arb]]:
    roots = (arb.legendre_p_root(count, index, weight=True) for index in range(count))
    return [((root + 1) / 2, weight / 2) for root, weight in roots]


def gauss_rules(field: Field) -> Iterable[Estimate]:
    """Gauss-Legendre rules of growing order on the unit cube."""
    registers, output = field.registers, field.outputs[0]

    def over(axis: int, nodes: list[tuple[arb, arb]]) -> Estimate:
        total = mass = ZERO
        run, is_last = field.runners[axis], axis == field.size - 1
        for registers[axis], weight in nodes:
            run(registers)
            value, size = (registers[output], abs(registers[output])) if is_last else over(axis + 1, nodes)
            total, mass = total + value * weight, mass + size * weight
        return total, mass

    count = 7
    while count <= _MOST_ON_AN_AXIS and count**field.size * 10 <= _MOST_NODES:
        yield over(0, _legendre(count, ctx.prec))
        count = count * 4 // 3 + 1


def lattice_rules(field: Field, summit: Sequence[arb], shape: arb_mat, tolerance: arb) -> Iterable[Estimate]:
    """Trapezoidal rules of shrinking step in z, at summit + shape·sinh(z); `shape` is lower triangular."""
    # At the first step, the rule is half as sharp as needed on a Gaussian.
    step = 6 / math.sqrt(-float(tolerance.log()))
    budget = _PLANE_NODES_PER_BIT * ctx.prec if field.size == 2 else _MOST_NODES
    while True:
        terms = _Lattice(field, summit, shape, step).flood(tolerance / 2**10, budget)
        if terms is None:
            return
        volume = shape.det() * arb(step) ** field.size
        yield sum(terms, ZERO) * volume, sum(map(abs, terms), ZERO) * volume
        step, budget = step * 0.75, budget - len(terms)
        if len(terms) / 0.75**field.size > budget:
            return


class _Lattice:
    """A node is one integer, whose digits in the base `_BASE` are its indices."""

    _BASE = 4096

    def __init__(self, field: Field, summit: Sequence[arb], shape: arb_mat, step: float) -> None:
        self._field, self._summit, self._shape = field, summit, shape.tolist()

        @cache
        def node(index: int) -> tuple[arb, arb]:
            # Off centre, so that no symmetry makes two rules agree.
            sinh, cosh = ((index - self._BASE // 2 + ONE / 7) * step / _EVEN_REACH).sinh_cosh()
            return sinh * _EVEN_REACH, cosh

        self._node: Callable[[int], tuple[arb, arb]] = node

    def _row(self, key: int) -> tuple[list[Value], arb, arb]:
        """The registers along a line of the last variable, its middle and its weight."""
        last = self._field.size - 1
        nodes = [self._node(key // self._BASE**power % self._BASE) for power in reversed(range(last))]
        registers = self._field.registers.copy()
        for axis, (middle, slopes) in enumerate(zip(self._summit, self._shape, strict=True)):
            registers[axis] = sum((slope * z for slope, (z, _) in zip(slopes, nodes, strict=False)), middle)
        for run in self._field.runners[:last]:
            run(registers)
        return registers, registers[last], math.prod((weight for _, weight in nodes), start=ONE)

    def flood(self, share: arb, budget: int) -> list[arb] | None:
        """The terms that matter, in the function or in its envelope, found from neighbour to neighbour."""
        field, base, node = self._field, self._BASE, self._node
        last, run, slope = field.size - 1, field.runners[-1], self._shape[-1][-1]
        output, envelope = field.outputs
        strides = [sign * base**power for sign, power in product((1, -1), range(field.size))]
        queue = [sum(base // 2 * base**power for power in range(field.size))]
        seen, row = set(queue), cache(self._row)
        terms, level, floor = [], ZERO, field.at(self._summit)[1] * share
        for key in queue:
            registers, middle, row_weight = row(key // base)
            z, weight = node(key % base)
            registers[last] = middle + slope * z
            run(registers)
            weight *= row_weight
            terms.append(term := registers[output] * weight)
            if not term.is_finite() or len(queue) > budget:
                return None
            if len(terms) < 4**field.size:
                level = level.max(term.abs_lower() * share).mid()
            if abs(term) < level and registers[envelope] * weight < floor:
                continue
            for stride in strides:
                if (neighbour := key + stride) not in seen:
                    seen.add(neighbour)
                    queue.append(neighbour)
        return terms
