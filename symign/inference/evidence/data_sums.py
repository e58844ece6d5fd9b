"""A sum over the data as one node, with its digits and its bounds."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from math import prod
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol, Tuple, default_sort_key

from symign.core.spaces import Node
from symign.geometry.slopes import ROUGH
from symign.inference.evidence.clusters import MOST_BITS, SERIES_RULES, taylor_series
from symign.inference.evidence.tallies import BLOCK, Tally
from symign.numerics.balls import ONE, ZERO, Value, as_ball, identity
from symign.numerics.binders import bind
from symign.numerics.memory import Memory
from symign.numerics.operations import ADD, Operation
from symign.numerics.program import Program
from symign.numerics.steps import Step, apply, run_carefully, run_on_lists
from symign.numerics.survey.intervals import NOTHING, Interval, hull, meet, plus, sign, times
from symign.numerics.survey.spans import Span, span_of

_CONSTANT_BITS = 192
_FEW_FOR_SLOPES, _FEW_FOR_MOMENTS = 200, 4000
_MOST_KNOWN = 10_000
# A slope of zero. NOTHING itself would say that the value is a single number.
_FLAT = (arb(0), arb(0))


class DataSum(Node):
    """Σ count^power · function(row) over the distinct rows of a tally."""

    def __new__(cls, function: Expr, variables: Tuple, tally: Tally, power: Expr = S.One) -> "DataSum":
        return super().__new__(cls, function, variables, tally, power)

    function = property(lambda self: self.args[0])
    variables = property(lambda self: self.args[1])
    tally = property(lambda self: self.args[2])
    power = property(lambda self: self.args[3])

    @property
    def free_symbols(self) -> set[Basic]:
        return (self.function.free_symbols - set(self.variables)) | self.power.free_symbols

    def doit(self, **hints: Any) -> Expr:
        return self

    def _eval_is_positive(self) -> bool | None:
        return self.function.is_positive or None

    def _eval_is_real(self) -> bool | None:
        return self.function.is_real or None

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        if self.power.has(symbol):
            return None
        slope = self.function.diff(symbol)
        return S.Zero if slope == 0 else DataSum(slope, *self.args[1:])

    def _sympystr(self, printer: Any) -> str:
        weight = "" if self.power == 1 else f", count**({printer._print(self.power)})"
        return f"DataSum({printer._print(self.function)}{weight})"

    def _latex(self, printer: Any) -> str:
        rows = ", ".join(map(printer._print, self.variables))
        term = rf"\left({printer._print(self.function)}\right)"
        if self.power == 1:
            return rf"\left[\sum_{{{rows} \in \text{{data}}}} {term}\right]"
        return rf"\left[\sum_{{{rows}}} n_{{{rows}}}^{{{printer._print(self.power)}}} {term}\right]"

    def numerical_method(self) -> tuple[Operation, Sequence[Basic]]:
        summation = _Summation(self)
        return Operation("data_sum", summation, raw=True), summation.symbols


def data_sum(function: Expr, variables: Sequence[Symbol], tally: Tally, power: Expr = S.One) -> Expr:
    """A `DataSum` for each term of `function`, in variables that no substitution can reach."""
    bound = {one: Dummy(one.name, dummy_index=k, real=True) for k, one in enumerate(variables)}
    terms = (term.as_independent(*variables, as_Add=False) for term in Add.make_args(function))
    return Add(
        *(
            Mul(factor, DataSum(rest.xreplace(bound), Tuple(*bound.values()), tally, power))
            for factor, rest in terms
        )
    )


class _Summation:
    """The value of a `DataSum`: each step of its function is mapped over a block of rows at a time."""

    def __init__(self, node: DataSum) -> None:
        self.symbols = sorted(node.free_symbols, key=default_sort_key)
        self._node, self._tally = node, node.tally
        self._program = Program([node.function, node.power], [*self.symbols, *node.variables], bind)
        self._places = range(len(self.symbols), len(self.symbols) + len(node.variables))
        moving = set(self._places)
        self._fixed: list[Step] = []
        self._moving: list[Step] = []
        for step in self._program.fixed_steps:
            if not moving.isdisjoint(step.sources):
                self._moving.append(step)
                moving.add(step.target)
            else:
                self._fixed.append(step)
        self._constants = {one for step in self._moving for one in step.sources} - moving
        self._expands = (
            len(node.variables) == 1
            and len(node.tally.counts) > _FEW_FOR_MOMENTS
            and bool(self._moving)
            and all(step.operation.name in SERIES_RULES for step in self._moving)
        )
        self._is_plain = [step.target for step in self._moving[-1:]] == self._program.outputs[:1] and not any(
            step.operation.raw for step in self._moving
        )
        # The integrals of one posterior ask for the sum at the same points.
        self._memory = Memory(_MOST_KNOWN)
        self._constant: tuple[int, Value] = (0, None)

    def __call__(self, *values: Value) -> Value:
        if values:
            return self._memory.recall(tuple(map(identity, values)), lambda: self._total(values))
        if self._constant[0] < ctx.prec:
            with ctx.workprec(max(2 * ctx.prec, _CONSTANT_BITS)):
                self._constant = (ctx.prec, self._total(values))
        return self._constant[1]

    def _total(self, values: Sequence[Value]) -> Value:
        registers = self._program.start([*values, *(column[0] for column in self._tally.columns)])
        power = registers[self._program.outputs[1]]
        if isinstance(power, Exception):
            return power
        total: Value = ZERO
        with ctx.workprec(ctx.prec + len(self._tally.counts).bit_length()):
            for count, part in self._parts(registers, bool(values)):
                if isinstance(part, Exception):
                    return part
                total += part * arb(count) ** as_ball(power)
        return total

    def _parts(self, registers: list[Value], is_repeated: bool) -> Iterator[tuple[int, Value]]:
        """Sums over rows that share a count. Moments cost many passes, so they serve only repeated sums."""
        constants = [registers[one] for one in self._constants]
        if not (
            is_repeated
            and self._expands
            and ctx.prec <= MOST_BITS
            and all(type(one) in (arb, fmpq) for one in constants)
        ):
            yield from ((count, self._block(registers, columns)) for count, columns in self._tally.blocks)
            return
        balls = list(map(as_ball, registers))
        series = partial(taylor_series, self._moving, balls, self._places[0], self._program.outputs[0])
        for count, cluster in self._tally.clusters:
            rest: list[fmpq] = []
            yield count, sum(cluster.expand(series, rest), ZERO)
            for start in range(0, len(rest), BLOCK):
                yield count, self._block(registers, [rest[start : start + BLOCK]])

    def _block(self, registers: list[Value], columns: list[list[fmpq]]) -> Value:
        total = self._quickly(registers, columns)
        return self._carefully(registers.copy(), columns) if total is None else total

    def span(self, *sources: Span) -> Span:
        """Bounds on the sum and its slope, from boxes of rows, so that quadrature can miss no mode."""
        key = tuple(part and (part is NOTHING, *map(identity, part)) for one in sources for part in one[:3])
        return self._memory.recall(("span", key), lambda: self._sharpened(self._span(sources), sources))

    def _sharpened(self, crude: Span, sources: Sequence[Span]) -> Span:
        """Near a peak the boxes' slopes cancel, so there one slope is summed and the next one bounded."""
        if len(sources) > 1 or sign(crude.slope) or not (ends := sources[0].values) or not self._slope:
            return crude
        bend = self._slope._span([Span(ends, (ONE, ONE))]).slope
        middle = ((ends[0] + ends[1]) / 2).mid()
        radius = (ends[1] - middle).upper()
        if not bend or type(rate := self._slope(middle)) is not arb:
            return crude
        rates = plus((rate.lower(), rate.upper()), times(bend, (-radius, radius)))
        return crude._replace(slope=meet(crude.slope, times(rates, sources[0].slope)))

    @cached_property
    def _slope(self) -> "_Summation | None":
        if len(self._tally.counts) < _FEW_FOR_SLOPES:
            return None
        derivative = self._node._eval_derivative(self.symbols[0])
        if not isinstance(derivative, DataSum) or not derivative.free_symbols or derivative.has(*ROUGH):
            return None
        return _Summation(derivative)

    def _span(self, sources: Sequence[Span]) -> Span:
        program, power = self._program, self._program.literal(self._program.outputs[1])
        if power is None:
            return Span()
        spans = dict(enumerate(sources))
        registers = program.start([*(ZERO for _ in sources), *(column[0] for column in self._tally.columns)])
        for step in self._fixed:
            if not spans.keys().isdisjoint(step.sources):
                spans[step.target] = _span_of(step, spans, registers)
        values: Interval = (ZERO, ZERO)
        slope = values
        for counts, box in self._tally.bins:
            for place, ends in zip(self._places, box, strict=True):
                spans[place] = Span((arb(ends[0]).lower(), arb(ends[1]).upper()), _FLAT, _FLAT)
            for step in self._moving:
                spans[step.target] = _span_of(step, spans, registers)
            weight = hull(sum((rows * arb(count) ** arb(power) for count, rows in counts.items()), ZERO))
            term = spans[program.outputs[0]]
            values, slope = plus(values, times(weight, term.values)), plus(slope, times(weight, term.slope))
        return Span(values, slope)

    def _quickly(self, registers: list[Value], columns: list[list[fmpq]]) -> arb | None:
        """The sum in real balls, or None if anything unusual comes up."""
        if not self._is_plain:
            return None
        lists = {place: list(map(arb, column)) for place, column in zip(self._places, columns, strict=True)}
        *inner, last = self._moving
        if not run_on_lists(inner, registers, lists):
            return None
        if last.operation.name == "log" and all(map(ZERO.__lt__, factors := lists[last.sources[0]])):
            total = prod(factors, start=arb(1)).log()
        elif run_on_lists([last], registers, lists):
            total = sum(lists[last.target], ZERO)
        else:
            return None
        return total if total.is_finite() else None

    def _carefully(self, registers: list[Value], columns: list[list[fmpq]]) -> Value:
        total: Value = ZERO
        for row in zip(*columns, strict=True):
            registers[self._places.start : self._places.stop] = row
            run_carefully(self._moving, registers)
            total = apply(ADD, [total, registers[self._program.outputs[0]]])
        return total


def _span_of(step: Step, spans: dict[int, Span], registers: list[Value]) -> Span:
    sources = []
    for one in step.sources:
        if one not in spans and type(registers[one]) not in (arb, fmpq):
            return Span()
        sources.append(spans[one] if one in spans else Span(hull(as_ball(registers[one])), NOTHING, NOTHING))
    if step.sources[0] == step.sources[-1]:
        sources[-1] = sources[0]
    return span_of(step.operation.name, sources)
