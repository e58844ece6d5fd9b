"""Points of the line from which distances are exact, and the values of an integrand near them."""

from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from symign.algebra.rational import is_zero
from symign.core.expressions import exact
from symign.numerics.balls import NAN, ZERO, Ball, Value, as_ball, number_in, scale_bits
from symign.numerics.integrand import Curve
from symign.numerics.offsets import CANCELLING, offset_steps
from symign.numerics.steps import apply, quick_runner, run_carefully, run_on_lists

_MOST_SPAN = 4000


class Origin:
    """A point from which distances are exact: a bound (1 or 2, its place among the parts), or a number."""

    def __init__(self, curve: Curve, *, bound: int = 0, number: Value = None) -> None:
        self.curve = curve
        self.bound = bound
        self._number = number
        self._charts: dict[int, _Chart] = {}
        self._zeros: set[int] | None = None
        # The precision at which the zeros could not be told from zero; 0 if they are exact.
        self.doubtful_bits = 0

    def position(self) -> Value:
        if self.bound:
            return self.curve.registers()[self.curve.integrand.program.outputs[self.bound]]
        return self._number

    def sample(self, displacement: arb) -> list[Value]:
        """All registers at this distance from the origin, at the current precision."""
        return (self._charts.get(ctx.prec) or self._chart()).sample(displacement)

    def values(self, displacements: list[arb]) -> list[Ball]:
        """The function at many distances. It is quick, but a value may be nan where `sample` has one."""
        return (self._charts.get(ctx.prec) or self._chart()).values(displacements)

    def has_exact_zeros(self) -> bool:
        """False if what seems to vanish at an exact bound is not shown to by exact arithmetic."""
        integrand, point = self.curve.integrand, self.curve.point()
        if not self.bound or point is None:
            return True
        point[integrand.variable] = exact(integrand.parts[self.bound]).subs(point)
        nodes = integrand.program.nodes_in(self._zeros or ())
        return all(is_zero(exact(node).subs(point, simultaneous=True)) for node in nodes)

    def _at_origin(self, allowed: set[int] | None) -> tuple[list[Value], set[int], bool]:
        """The registers at the origin, those in which all digits cancel, and whether that is exact."""
        program = self.curve.integrand.program
        registers = self.curve.registers().copy()
        registers[program.variable] = self.position()
        zeros, certain = set(), True
        for target, operation, sources in program.moving_steps:
            arguments = [registers[source] for source in sources]
            value = NAN if operation.name == "binder" else apply(operation, arguments)
            # On a jump the value spans both sides, and must not pass for one that cancels.
            if operation.name in ("floor", "sgn") and type(value) is arb and not value.is_exact():
                value = NAN
            if (
                operation.name in CANCELLING
                and (allowed is None or target in allowed)
                and _vanishes(value)
                and not all(as_ball(argument).is_zero() for argument in arguments)
            ):
                zeros.add(target)
                certain &= as_ball(value).is_zero()
                value = fmpq(0)
            registers[target] = value
        return [as_ball(value) for value in registers], zeros, certain

    def _chart(self) -> "_Chart":
        at_origin, zeros, certain = self._at_origin(self._zeros)
        if self._zeros is None and not certain:
            # A value that is merely small shows itself at a precision that spans all the sizes in play.
            span = max(map(scale_bits, at_origin))
            # A bound is exact, whereas a point that was found is only as sharp as its search.
            if self.bound:
                span = 2 * max(
                    span, *(one.height_bits() for one in self.curve.registers() if type(one) is fmpq), 0
                )
            self.doubtful_bits = 2 * ctx.prec + min(span, _MOST_SPAN)
            with ctx.workprec(self.doubtful_bits):
                zeros = self._at_origin(None)[1]
            at_origin, zeros, _ = self._at_origin(zeros)
        if self._zeros is None:
            self._zeros = zeros
        chart = self._charts[ctx.prec] = _Chart(self.curve, at_origin, zeros)
        return chart


def _vanishes(value: Value) -> bool:
    if type(value) is arb:
        return value.is_finite() and value.contains(ZERO)
    return type(value) is fmpq and value == 0


class _Chart:
    def __init__(self, curve: Curve, at_origin: list[Value], zeros: set[int]) -> None:
        program = curve.integrand.program
        self._variable, self._output = program.variable, curve.output
        self._origin = at_origin[program.variable]
        self._registers = [as_ball(value) for value in curve.registers()]
        self._steps, self._displacement = offset_steps(
            program.moving_steps, self._registers, at_origin, zeros, program.variable
        )
        quick = curve.is_real and not curve.integrand.is_nested
        real = not zeros or not any(type(value) is acb for value in at_origin)
        self._run = quick_runner(self._steps) if quick and real else None

    def sample(self, displacement: arb) -> list[Value]:
        registers = self._registers.copy()
        registers[self._displacement] = displacement
        registers[self._variable] = self._origin + displacement
        if self._run:
            self._run(registers)
            if registers[self._output].is_finite():
                return registers
        run_carefully(self._steps, registers)
        return registers

    def values(self, displacements: list[arb]) -> list[Ball]:
        lists = {self._displacement: displacements, self._variable: [self._origin + d for d in displacements]}
        if self._run and displacements and run_on_lists(self._steps, self._registers, lists):
            return lists.get(self._output) or [number_in(self._registers[self._output])] * len(displacements)
        return [number_in(self.sample(d)[self._output]) for d in displacements]


class Place(NamedTuple):
    """A point of the line, as an exact offset from an origin."""

    origin: Origin
    offset: arb = ZERO

    def position(self) -> arb:
        return as_ball(self.origin.position()) + self.offset

    def __str__(self) -> str:
        return self.position().str(8, radius=False)
