"""Expressions compiled to straight lines of ball operations, with each subexpression computed once."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import TypeAlias

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from symign.algebra.kinks import ALLOWED_SIGNS
from symign.core.expressions import exact
from symign.numerics import operations as op
from symign.numerics.balls import Ball, Value, as_ball
from symign.numerics.definitions import DEFINITIONS
from symign.numerics.operations import FUNCTIONS, Operation
from symign.numerics.steps import Step, run_carefully
from symign.numerics.zeta_derivatives import ZetaDerivative
from symign.runtime.errors import InputError, NoValueError, UnsupportedError

# For an integral, a sum or the like: an equal expression, or an operation with its arguments.
Meaning: TypeAlias = Basic | tuple[Operation, Sequence[Basic]]
Binder = Callable[[Basic], Meaning | None]

# Up to here, products are quicker than a power, above all near a zero.
_SMALL_POWER = 6
_COMPARISONS = {relation: op.comparison(signs) for relation, signs in ALLOWED_SIGNS.items()}
# The values of the last argument at which a function has a pole or a branch point.
_SINGULAR_POINTS = {
    **dict.fromkeys((sp.Ei, sp.Ci, sp.Chi, sp.expint, sp.uppergamma, sp.besselk, sp.bessely), (0,)),
    **dict.fromkeys((sp.li, sp.Li, sp.polylog, sp.elliptic_k), (1,)),
    **dict.fromkeys((sp.asin, sp.acos, sp.acosh, sp.atanh), (-1, 1)),
}
_CUT_ALONG_REALS = {sp.log, sp.arg, sp.loggamma, sp.LambertW, *_SINGULAR_POINTS}
_GAMMAS = (sp.gamma, sp.loggamma, sp.digamma, sp.polygamma)


class Program:
    """Registers and the steps that fill them. The steps that depend on `variable` are kept apart."""

    def __init__(
        self,
        outputs: Sequence[Basic],
        inputs: Sequence[Basic],
        binder: Binder,
        variable: Symbol | None = None,
    ) -> None:
        self._binder = binder
        self._places: dict[object, int] = {symbol: place for place, symbol in enumerate(inputs)}
        self._initial: list[Value] = [None] * len(inputs)
        self.fixed_steps: list[Step] = []
        self.moving_steps: list[Step] = []
        self.variable = self._places[variable] = self._store(None)
        self._symbol = variable
        self.moving = {self.variable}
        # Registers whose zeros are kinks of a maximum or a minimum, or singular points of a function.
        self.ties: list[int] = []
        self.outputs = [self._place(output) for output in outputs]
        self.makers = {step.target: step for step in self.moving_steps}
        self.degrees = self._degrees()

    def _degrees(self) -> dict[int, int]:
        """The degree of each register that is a polynomial in the variable."""
        degrees = {self.variable: 1}
        for target, operation, sources in self.moving_steps:
            if all(source in degrees or source not in self.moving for source in sources):
                first, last = (degrees.get(sources[end], 0) for end in (0, -1))
                if operation.name in ("add", "multiply"):
                    degrees[target] = max(first, last) if operation.name == "add" else first + last
                elif operation.name == "power" and (n := self.literal(sources[1])) and n.q == 1 and n > 0:
                    degrees[target] = first * int(n.p)
        return degrees

    def start(self, values: Sequence[Value]) -> list[Value]:
        """The registers at the current precision, filled as far as they can be without the variable."""
        registers = [*values, *self._initial[len(values) :]]
        run_carefully(self.fixed_steps, registers)
        return registers

    def literal(self, register: int) -> Value:
        """The fraction that a register always holds, or None."""
        return self._initial[register]

    def nodes_in(self, registers: Collection[int]) -> list[Expr]:
        """The subexpressions that these registers hold."""
        return [node for node, place in self._places.items() if place in registers and isinstance(node, Expr)]

    def _store(self, value: Value) -> int:
        self._initial.append(value)
        return len(self._initial) - 1

    def _emit(self, operation: Operation, *sources: int) -> int:
        key = (operation, sources)
        if key not in self._places:
            target = self._places[key] = self._store(None)
            moves = not self.moving.isdisjoint(sources)
            (self.moving_steps if moves else self.fixed_steps).append(Step(target, operation, sources))
            if moves:
                self.moving.add(target)
        return self._places[key]

    def _fold(self, operation: Operation, places: Sequence[int]) -> int:
        # Constants first, so that they are combined once.
        ordered = sorted(places, key=self.moving.__contains__)
        return reduce(lambda left, right: self._emit(operation, left, right), ordered)

    def _place(self, node: Basic) -> int:
        if node not in self._places:
            self._places[node] = self._compile(node)
        return self._places[node]

    def _compile(self, node: Basic) -> int:
        if node.is_Rational:
            return self._store(fmpq(node.p, node.q))
        if node.is_Float:
            return self._place(exact(node))
        if node in op.CONSTANTS:
            return self._emit(Operation("constant", op.CONSTANTS[node], raw=True))
        if node in (S.NaN, S.ComplexInfinity):
            return self._store(NoValueError(f"it holds {node}, which is undefined"))
        if node.is_Symbol:
            raise InputError(f"a number needs a value for {node}; substitute one first")
        if node.is_Add:
            return self._sum(node)
        if node.is_Mul:
            return self._product(node.args)
        if node.is_Pow:
            return self._power(node.base, node.exp)
        if isinstance(node, sp.Piecewise):
            return self._cases(node)
        if isinstance(node, sp.logic.boolalg.Boolean):
            return self._condition(node)
        return self._function(node)

    def _sum(self, node: Expr) -> int:
        constant, rest = node.as_coeff_Add()
        factor, function = rest.as_coeff_Mul()
        if isinstance(function, sp.zeta) and len(function.args) == 1 and factor == -constant:
            self._mark_singular_points(function)
            tail = self._emit(op.ZETA_TAIL, self._place(function.args[0]))
            return self._emit(op.MULTIPLY, self._place(factor), tail)
        return self._fold(op.ADD, [self._place(term) for term in node.args])

    def _mark_singular_points(self, node: Basic) -> None:
        points: Sequence[int]
        if node.func in _CUT_ALONG_REALS:
            self._mark_cut(node.args[-1])
        if isinstance(node, sp.zeta):
            argument, points = node.args[0], (1,)
        elif isinstance(node, ZetaDerivative):
            argument, points = node.args[1], (1,)
        elif isinstance(node, sp.hyper):
            argument, points = node.argument, (1,)
        elif isinstance(node, sp.atan2):
            argument, points = node.args[0], (0,)
        elif node.func in _SINGULAR_POINTS or node.func in _GAMMAS:
            argument, points = node.args[-1], _SINGULAR_POINTS.get(node.func, ())
        else:
            return
        if (place := self._place(argument)) in self.moving:
            self.ties += [self._difference(place, self._place(S(point))) for point in points]
            if not points:
                self.ties.append(self._emit(op.GAMMA_POLES, place))

    def _mark_cut(self, argument: Expr) -> None:
        """A complex argument jumps across a branch cut where its imaginary part vanishes."""
        if self._symbol is not None and argument.has(sp.I) and argument.has(self._symbol):
            real = {symbol: sp.Dummy(real=True) for symbol in argument.free_symbols}
            height = sp.im(argument.xreplace(real)).xreplace(
                {dummy: symbol for symbol, dummy in real.items()}
            )
            self.ties.append(self._difference(self._place(height), self._place(S.Zero)))

    def _product(self, factors: Sequence[Expr]) -> int:
        # Factors that oscillate come last, so that the rest has a register of its own to be watched.
        waves = [factor for factor in factors if self._symbol is not None and factor.has(sp.sin, sp.cos)]
        ordered = [factor for factor in factors if factor not in waves] + waves
        return self._fold(op.MULTIPLY, [self._place(factor) for factor in ordered])

    def _power(self, base: Expr, exponent: Expr) -> int:
        if exponent == -1 and isinstance(base, sp.gamma | sp.factorial):
            shift = int(isinstance(base, sp.factorial))
            return self._emit(op.RECIPROCAL_GAMMA, self._place(base.args[0] + shift))
        place = self._place(base)
        if exponent.is_Integer and 2 <= exponent <= _SMALL_POWER:
            halves = (exponent // 2, exponent - exponent // 2)
            return self._emit(
                op.MULTIPLY, *(place if half == 1 else self._power(base, half) for half in halves)
            )
        if not exponent.is_Integer:
            self._mark_cut(base)
        if exponent == S.Half:
            return self._emit(op.SQRT, place)
        if exponent in (-1, -S.Half):
            return self._emit(
                op.DIVIDE, self._place(S.One), place if exponent == -1 else self._power(base, S.Half)
            )
        operation = op.rational_power(exponent.p, exponent.q) if exponent.is_Rational else op.POWER
        return self._emit(operation, place, self._place(exponent))

    def _cases(self, node: sp.Piecewise) -> int:
        place = self._store(NoValueError("no case of a Piecewise applies"))
        for value, condition in reversed(node.args):
            chosen = self._place(value)
            place = (
                chosen
                if condition is S.true
                else self._emit(op.CHOOSE, self._place(condition), chosen, place)
            )
        return place

    def _difference(self, left: int, right: int) -> int:
        return self._fold(op.ADD, [left, self._emit(op.MULTIPLY, self._place(S.NegativeOne), right)])

    def _condition(self, node: Basic) -> int:
        if node in (S.true, S.false):
            return self._store(bool(node))
        if isinstance(node, Relational):
            difference = self._difference(self._place(node.lhs), self._place(node.rhs))
            return self._emit(_COMPARISONS[node.rel_op], difference)
        if isinstance(node, sp.Not):
            return self._emit(op.NOT, self._place(node.args[0]))
        if isinstance(node, sp.And):
            return self._fold(op.BOTH, [self._place(part) for part in node.args])
        if isinstance(node, sp.Or):
            denials = [self._emit(op.NOT, self._place(part)) for part in node.args]
            return self._emit(op.NOT, self._fold(op.BOTH, denials))
        if isinstance(node, sp.ITE | sp.Xor | sp.Implies):
            return self._place(node.to_nnf(simplify=False))
        raise UnsupportedError(f"the condition {node} cannot be decided numerically")

    def _extreme(self, operation: Operation, left: int, right: int) -> int:
        self.ties.append(self._difference(left, right))
        return self._emit(operation, left, right)

    def _function(self, node: Basic) -> int:
        key = (node.func, len(node.args))
        self._mark_singular_points(node)
        if isinstance(node, sp.Max | sp.Min):
            operation = FUNCTIONS[node.func, 2]
            return reduce(lambda a, b: self._extreme(operation, a, b), map(self._place, node.args))
        if isinstance(node, sp.polygamma) and node.args[0] == 0:
            return self._emit(FUNCTIONS[sp.digamma, 1], self._place(node.args[1]))
        if isinstance(node, sp.hyper):
            arguments = (node.argument, *node.ap, *node.bq)
            return self._emit(op.hypergeometric(len(node.ap)), *map(self._place, arguments))
        if key in FUNCTIONS:
            return self._emit(FUNCTIONS[key], *map(self._place, node.args))
        meaning = DEFINITIONS[key](*node.args) if key in DEFINITIONS else self._binder(node)
        if meaning is None or meaning == node:
            raise UnsupportedError(f"there is no numerical method for {type(node).__name__}")
        if isinstance(meaning, Basic):
            return self._place(meaning)
        return self._emit(meaning[0], *map(self._place, meaning[1]))


def value_of(expression: Basic, binder: Binder) -> Value:
    """The value of a closed expression at the current precision."""
    program = Program([expression], [], binder)
    value = program.start([])[program.outputs[0]]
    if isinstance(value, Exception):
        raise value
    return value


def ball_of(expression: Basic, binder: Binder) -> Ball:
    return as_ball(value_of(expression, binder))
