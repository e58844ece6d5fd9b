"""The function under an integral or a sum, and its values near a chosen point."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Expr, Symbol, Tuple, default_sort_key

from symign.algebra.rational import is_zero
from symign.core.expressions import exact
from symign.numerics.balls import NAN, ZERO, Ball, Value, as_ball, as_rational
from symign.numerics.offsets import CANCELLING, offset_steps
from symign.numerics.program import Binder, Program
from symign.numerics.steps import apply, quick_runner, run_carefully, run_on_lists
from symign.numerics.survey.suspects import suspects
from symign.numerics.survey.watching import periodic_registers, watches
from symign.runtime.errors import UnsupportedError
from symign.runtime.guards import check_size

_MOST_EXTRA_BITS = 4000
_MOST_SPAN = 100_000
_WAVES = ("sin", "cos")
_GATES = ("comparison", "max", "min", "sgn", "floor")


class Integrand:
    """A function of one variable with its two bounds, compiled once for all values of its parameters."""

    def __init__(self, function: Expr, variable: Symbol, low: Expr, high: Expr, binder: Binder) -> None:
        self.parts = Tuple(function, low, high)
        self.variable = variable
        self.binder = binder
        self.symbols = sorted(self.parts.free_symbols - {variable}, key=default_sort_key)
        self.program = Program(self.parts, self.symbols, binder, variable)
        self.watches = watches(self.program)
        self.suspects = suspects(self.program, self.watches)
        periodic = periodic_registers(self.program)
        self.is_periodic = self.program.outputs[0] in periodic
        steps = self.program.moving_steps
        self._periodic_steps = [step for step in steps if step.target in periodic]
        self.phases = [step.sources[0] for step in steps if step.operation.name in _WAVES]
        # Whether an oscillation turns a term on and off, so that samples may all fall where it is off.
        self.is_gated = bool(self.phases) and any(
            step.operation.name in _GATES for step in self._periodic_steps
        )
        self.is_nested = any(step.operation.name == "binder" for step in steps)
        used = {source for step in steps for source in step.sources} | {self.program.outputs[0]}
        self.constants = sorted(used - self.program.moving)
        # Constants inside a function set the place and the width of its features; outer factors do not.
        inner: set[int] = set()
        for target, operation, sources in reversed(steps):
            if target in inner or operation.name not in ("add", "multiply"):
                inner.update(sources)
        for target, operation, sources in reversed(self.program.fixed_steps):
            if target in inner and operation.name == "add":
                inner.update(sources)
        self.scales = sorted(inner - self.program.moving)

    def envelope(self, registers: list[Value]) -> Ball:
        """A ball that holds the function at a sample, whatever the phases of its waves and stairs."""
        # A phase that is still small, as in sin(1/x), may never turn at all.
        calm = 1 if self.is_gated else 100
        registers = registers.copy()
        for target, operation, sources in self._periodic_steps:
            if (
                operation.name in _WAVES
                and type(phase := registers[sources[0]]) is arb
                and not abs(phase) < calm
            ):
                registers[target] = arb(0, 1)
            elif operation.name == "floor" and type(registers[sources[0]]) is arb:
                registers[target] = registers[sources[0]] + arb(-0.5, 0.5)
            elif operation.name != "binder":
                registers[target] = as_ball(apply(operation, [registers[source] for source in sources]))
        return number_in(registers[self.program.outputs[0]])


class Curve:
    """An integrand at given values of its parameters."""

    def __init__(self, integrand: Integrand, values: Sequence[Value] = ()) -> None:
        self.integrand = integrand
        self.output = integrand.program.outputs[0]
        self._values = values
        self._registers = {ctx.prec: integrand.program.start(values)}
        first = self._registers[ctx.prec]
        self.low, self.high = (first[register] for register in integrand.program.outputs[1:])
        for bound in (self.low, self.high):
            if isinstance(bound, Exception):
                raise bound
            if type(bound) is acb:
                raise UnsupportedError("the bounds of an integral or a sum must be real")
        # Large and small constants make features that take this many more bits to see.
        sizes = [_scale_bits(first[register]) for register in integrand.scales]
        self.extra_bits = min(2 * max(sizes, default=0), _MOST_EXTRA_BITS)
        self.is_real = all(type(first[register]) in (fmpq, arb, bool) for register in integrand.constants)

    def registers(self) -> list[Value]:
        """The constants at the current precision."""
        if ctx.prec not in self._registers:
            self._registers[ctx.prec] = self.integrand.program.start(self._values)
        return self._registers[ctx.prec]

    def exactly_at(self, point: int) -> Value:
        registers = self.registers().copy()
        registers[self.integrand.program.variable] = fmpq(point)
        run_carefully(self.integrand.program.moving_steps, registers)
        return registers[self.output]

    def point(self) -> dict[Basic, Expr] | None:
        """The values of the parameters, if those are exact."""
        return self.nearest_point() if all(type(value) is fmpq for value in self._values) else None

    def nearest_point(self) -> dict[Basic, Expr]:
        """Fractions for the parameters, at the middle of their balls. One that has none is left out."""
        return {
            symbol: as_rational(value if type(value) is fmpq else value.mid().fmpq())
            for symbol, value in zip(self.integrand.symbols, self._values, strict=True)
            if type(value) is fmpq or (type(value) is arb and value.is_finite() and _scale_bits(value) < _MOST_EXTRA_BITS)
        }

    def formulas(self) -> Basic | None:
        """The function and its bounds with the parameters put in, if those are exact."""
        if (values := self.point()) is None:
            return None
        check_size(self.integrand.parts, values)
        return exact(self.integrand.parts).subs(values)


def _scale_bits(value: Value) -> int:
    if type(value) not in (fmpq, arb) or not (ball := as_ball(value)).is_finite() or ball.contains(ZERO):
        return 0
    mantissa, exponent = ball.abs_upper().man_exp()
    return abs(int(exponent) + mantissa.bit_length())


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
        """Whether exact arithmetic shows that what seems to vanish at a bound does. It needs exact parameters."""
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
            fractions = [value.height_bits() for value in self.curve.registers() if type(value) is fmpq]
            span = max([*map(_scale_bits, at_origin), *fractions])
            self.doubtful_bits = 2 * ctx.prec + min(2 * span, _MOST_SPAN)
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


def number_in(value: Value) -> Ball:
    """A register as a ball; one that holds an error is unbounded."""
    return value if type(value) is arb or type(value) is acb else NAN
