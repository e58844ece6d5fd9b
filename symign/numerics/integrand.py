"""The function under an integral or a sum, and its values near a chosen point."""

from collections.abc import Sequence

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Expr, Symbol, Tuple, default_sort_key

from symign.core.expressions import exact
from symign.numerics.balls import Ball, Value, as_ball, midpoint_of, number_in, scale_bits
from symign.numerics.program import Binder, Program
from symign.numerics.steps import apply, run_carefully
from symign.numerics.survey.suspects import suspects
from symign.numerics.survey.watches import periodic_registers, watches
from symign.runtime.errors import UnsupportedError
from symign.runtime.guards import check_size

_MOST_EXTRA_BITS = 4000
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
        sizes = [scale_bits(first[register]) for register in integrand.scales]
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
            symbol: midpoint_of(value)
            for symbol, value in zip(self.integrand.symbols, self._values, strict=True)
            if type(value) is fmpq
            or (type(value) is arb and value.is_finite() and scale_bits(value) < _MOST_EXTRA_BITS)
        }

    def formulas(self) -> Basic | None:
        """The function and its bounds with the parameters put in, if those are exact."""
        if (values := self.point()) is None:
            return None
        check_size(self.integrand.parts, values)
        return exact(self.integrand.parts).subs(values)
