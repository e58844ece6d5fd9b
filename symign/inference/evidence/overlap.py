"""The overlap of a model with a kernel estimate, on one lattice for all values of the parameters."""

from collections.abc import Hashable, Sequence
from operator import mul
from typing import Any

from flint import arb, ctx
from sympy import Add, Basic, Expr, Integral, S, Symbol, Tuple, default_sort_key, exp, pi, sqrt

from symign.core.spaces import Node
from symign.inference.evidence.tallies import Sealed
from symign.numerics.balls import ONE, ZERO, Value, rounded_down, widened
from symign.numerics.binders import bind
from symign.numerics.integration.quadrature import tolerance
from symign.numerics.memory import remembering
from symign.numerics.operations import Operation
from symign.numerics.program import Program, ball_of
from symign.numerics.steps import run_on_lists

# The step starts at half the kernels' width.
_MOST_HALVINGS = 9


class Kernels(Sealed):
    """The mean of normal densities of one width, around centres with their counts."""

    title = "smoothed"

    def __init__(self, centres: Sequence[tuple[Expr, int]], width: Expr) -> None:
        self.centres, self.width = centres, width
        self._norm = sum(times for _, times in centres) * width * sqrt(2 * pi)
        self._lattices: dict[Hashable, tuple[list[arb], list[arb]]] = {}

    def density(self, y: Expr) -> Expr:
        bells = (times * exp(-((centre - y) ** 2) / (2 * self.width**2)) for centre, times in self.centres)
        return Add(*bells) / self._norm

    def lattice(self, power: Expr, level: int) -> tuple[list[arb], list[arb]]:
        """The nodes that are new at this level, and density^power there, as far out as that can matter."""
        if (key := (ctx.prec, power, level)) not in self._lattices:
            width, norm, exponent = (ball_of(one, bind) for one in (self.width, self._norm, power))
            step, sums = width / (2 << level), dict[int, arb]()
            # What a kernel has beyond its reach is below 2^-precision, even to this power.
            reach = int(float((ctx.prec * 1.4 / exponent).sqrt() + 1) * (2 << level))
            for centre, times in self.centres:
                place = ball_of(centre, bind) / step
                middle = rounded_down(place)
                for k in range((middle - reach) | bool(level), middle + reach, 2 if level else 1):
                    sums[k] = sums.get(k, ZERO) + times * ((k - place) * (place - k) / (8 << 2 * level)).exp()
            heights = [(total / norm) ** exponent for total in sums.values()]
            self._lattices[key] = [k * step for k in sums], heights
        return self._lattices[key]


class Overlap(Node):
    """∫ p^δ t^(1−δ) over the line, for 0 < δ < 1, kernels t and a smooth p of mass 1 without hidden peaks."""

    def __new__(cls, density: Expr, variables: Tuple, kernels: Kernels, order: Expr) -> "Overlap":
        return super().__new__(cls, density, variables, kernels, order)

    is_real = is_positive = True

    @property
    def free_symbols(self) -> set[Basic]:
        return self.args[0].free_symbols - set(self.args[1])

    def doit(self, **hints: Any) -> Expr:
        return self

    def as_integral(self) -> Expr:
        density, (y,), kernels, order = self.args
        body = density**order * kernels.density(y) ** (1 - order)
        return Integral(body, (y, S.NegativeInfinity, S.Infinity))

    def _sympystr(self, printer: Any) -> str:
        return f"Overlap({', '.join(printer._print(self.args[place]) for place in (0, 2, 3))})"

    def _latex(self, printer: Any) -> str:
        density, y, order, rest = map(
            printer._print, (self.args[0], self.args[1][0], self.args[3], 1 - self.args[3])
        )
        return rf"\left[\int \left({density}\right)^{{{order}}} \hat{{t}}({y})^{{{rest}}} \, d{y}\right]"

    def numerical_method(self) -> tuple[Operation, Sequence[Basic]]:
        symbols: list[Symbol] = sorted(self.free_symbols, key=default_sort_key)
        program = Program([self.args[0] ** self.args[3]], symbols, bind, self.args[1][0])

        def value(values: Sequence[Value]) -> Value:
            if (quick := self._on_lattice(program, values)) is not None:
                return quick
            general = Program([self.as_integral()], symbols, bind)
            return general.start(values)[general.outputs[0]]

        return Operation("binder", remembering(value), raw=True), symbols

    def _on_lattice(self, program: Program, values: Sequence[Value]) -> arb | None:
        """None if the member is too narrow for the lattice. Hölder's inequality bounds what lies off it."""
        _, _, kernels, order = self.args
        goal, registers, total = tolerance() / 2**10, program.start(values), ZERO
        with ctx.workprec(-(-(ctx.prec + 24) // 64) * 64):
            for level in range(_MOST_HALVINGS):
                nodes, weights = kernels.lattice(1 - order, level)
                lists = {program.variable: nodes}
                if not run_on_lists(program.moving_steps, registers, lists):
                    return None
                heights, step = (
                    lists[program.outputs[0]],
                    arb(kernels.width.p) / kernels.width.q / (2 << level),
                )
                new = sum(map(mul, heights, weights), ZERO)
                gap, total = abs(new - total) * step, total + new
                if not total.is_finite():
                    return None
                if not level or not gap.lower() < goal:
                    continue
                # A small gap says nothing if all nodes miss the member, unless it peaks where t has no mass.
                top = max(range(len(nodes)), key=lambda k: heights[k].mid())
                if gap * 1000 < total * step or weights[top] * step ** (ONE - float(order)) < goal:
                    return widened(total * step, gap.upper() + goal)
        return None
