"""Real functions of several variables, at points and over boxes."""

from collections.abc import Sequence

from flint import arb
from sympy import Basic, Expr

from symign.numerics.balls import ONE, as_ball
from symign.numerics.program import Program
from symign.numerics.steps import Step, quick_runner
from symign.numerics.survey.intervals import NOTHING, Interval
from symign.numerics.survey.spans import Span, values_of

Box = list[tuple[arb, arb]]


class Field:
    """Steps are grouped by the innermost variable that they need, so that a grid need not repeat them."""

    def __init__(self, outputs: Sequence[Expr], variables: Sequence[Basic]) -> None:
        program = Program(outputs, variables, lambda _: None)
        self.outputs, self.size = program.outputs, len(variables)
        self.registers = [as_ball(value) for value in program.start([ONE / 3] * self.size)]
        depths = {index: index for index in range(self.size)}
        self.levels: list[list[Step]] = [[] for _ in variables]
        for step in program.fixed_steps:
            if moving := [depths[source] for source in step.sources if source in depths]:
                depths[step.target] = max(moving)
                self.levels[max(moving)].append(step)
        self.is_real = all(value is None or type(value) is arb for value in self.registers)
        self.runners = [quick_runner(steps) for steps in self.levels]
        self._spans = [
            Span((value, value), NOTHING, NOTHING) if type(value) is arb and value.is_finite() else Span()
            for value in self.registers
        ]

    def at(self, point: Sequence[arb]) -> list[arb]:
        self.registers[: self.size] = point
        for run in self.runners:
            run(self.registers)
        return [self.registers[output] for output in self.outputs]

    def over(self, box: Box) -> list[Interval]:
        """Intervals that hold the values."""
        spans = self._spans
        spans[: self.size] = map(Span, box)
        for steps in self.levels:
            for target, operation, sources in steps:
                spans[target] = Span(values_of(operation, [spans[source] for source in sources]))
        return [spans[output].values for output in self.outputs]
