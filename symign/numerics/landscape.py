"""Functions of a few variables with their first two derivatives, at points and bounded over boxes."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr, S, Symbol

from symign.numerics.balls import NAN, as_ball
from symign.numerics.binders import bind
from symign.numerics.program import value_of
from symign.numerics.survey.intervals import Interval, hull, plus, times
from symign.numerics.unary import ARGUMENT, at_point, over_interval
from symign.runtime.errors import UnsupportedError

# The nodes and weights of an integral or a sum, which has a `function` of one of its `variables`.
Rule = Callable[[Any], Iterable[tuple[Expr, Expr]]]

_SQUARE = ARGUMENT**2


def number(constant: Expr) -> arb:
    ball = as_ball(fmpq(constant.p, constant.q) if constant.is_Rational else value_of(constant, bind))
    if not isinstance(ball, arb):
        raise UnsupportedError(f"expected a real function, but it holds {constant}")
    return ball.mid()


class Arithmetic(NamedTuple):
    """What a constant becomes, and how sums, products and functions of `ARGUMENT` act on such values."""

    constant: Callable[[arb], Any]
    plus: Callable[[Any, Any], Any]
    times: Callable[[Any, Any], Any]
    function: Callable[[Expr], Callable[[Any], Any]]


POINTS = Arithmetic(lambda value: value, operator.add, operator.mul, at_point)
INTERVALS = Arithmetic(hull, plus, times, over_interval)


class Landscape:
    """Derivatives are taken on a list of steps, since SymPy is slow on a sum over many observations.

    Results list the values, then the gradients, then the Hessians by rows, each for one function after
    another. With `constants`, `load` has to give their values first.
    """

    def __init__(
        self,
        functions: Sequence[Expr],
        variables: Sequence[Symbol],
        rule: Rule | None = None,
        constants: Sequence[Symbol] = (),
    ) -> None:
        self._rule, self.size = rule, len(variables)
        self._steps: list[tuple[Any, ...]] = [("variable", one) for one in (*variables, *constants)]
        self._places = {step: place for place, step in enumerate(self._steps)}
        self._slopes: dict[tuple[int, int], int] = {}
        known = {step[1]: place for step, place in self._places.items()}
        self._zero, self._one = self._emit("constant", S.Zero), self._emit("constant", S.One)
        axes, values = range(self.size), [self._place(one, known) for one in functions]
        self.cost = len(self._steps)
        gradients = [[self._slope(value, i) for i in axes] for value in values]
        self._ends = [self.cost, len(self._steps), None]
        hessians = [self._slope(row[min(i, j)], max(i, j)) for row in gradients for i in axes for j in axes]
        self._outputs = [values, [slope for row in gradients for slope in row], hessians]
        self.load([NAN] * len(constants))

    def load(self, constants: Sequence[arb] = ()) -> None:
        """Work out at the current precision what does not vary."""
        values = [number(step[1]) if step[0] == "constant" else NAN for step in self._steps]
        values[self.size : self.size + len(constants)] = constants
        moving = set(range(self.size))
        self._moving: list[tuple[int, Any, int, int | None]] = []
        for place, (kind, *sources) in enumerate(self._steps):
            if kind in ("variable", "constant"):
                continue
            if moving.isdisjoint(sources):
                values[place] = _method(POINTS, kind)(*(values[source] for source in sources))
            else:
                moving.add(place)
                self._moving.append((place, kind, sources[0], sources[1] if sources[1:] else None))
        self._values = values
        self._compiled: dict[Arithmetic, tuple[list[Any], list[list[Any]]]] = {}

    def at(self, point: Sequence[arb], order: int = 0) -> list[list[arb]]:
        return self.run(POINTS, point, order)

    def over(self, box: Sequence[Interval], order: int = 0) -> list[list[Interval]]:
        return self.run(INTERVALS, box, order)

    def run(self, arithmetic: Arithmetic, inputs: Sequence[Any], order: int = 0) -> list[list[Any]]:
        if arithmetic not in self._compiled:
            code = [(place, _method(arithmetic, kind), a, b) for place, kind, a, b in self._moving]
            stages = [[step for step in code if end is None or step[0] < end] for end in self._ends]
            self._compiled[arithmetic] = list(map(arithmetic.constant, self._values)), stages
        registers, stages = self._compiled[arithmetic]
        registers[: self.size] = inputs
        for place, function, a, b in stages[order]:
            registers[place] = function(registers[a]) if b is None else function(registers[a], registers[b])
        return [[registers[place] for place in places] for places in self._outputs[: order + 1]]

    def steps_over(self, box: Sequence[Interval]) -> Iterator[tuple[Any, list[Interval], bool]]:
        """Each "+", "*" or function in the values, bounds on its arguments, and if the first is linear."""
        self.over(box)
        registers, linear = self._compiled[INTERVALS][0], set(range(self.size))
        for place, kind, *sources in self._moving:
            if place >= self.cost:
                return
            moving = [one for one in sources if one is not None and self._steps[one][0] != "constant"]
            if linear.issuperset(moving) and (kind == "+" or (kind == "*" and len(moving) == 1)):
                linear.add(place)
            yield kind, [registers[one] for one in sources if one is not None], sources[0] in linear

    def _emit(self, *step: Any) -> int:
        if step not in self._places:
            self._places[step] = len(self._steps)
            self._steps.append(step)
        return self._places[step]

    def _add(self, a: int, b: int) -> int:
        return b if a == self._zero else a if b == self._zero else self._emit("+", a, b)

    def _multiply(self, a: int, b: int) -> int:
        if self._zero in (a, b):
            return self._zero
        if a == b:
            return self._emit(_SQUARE, a)
        return b if a == self._one else a if b == self._one else self._emit("*", a, b)

    def _place(self, node: Expr, known: dict[Basic, int]) -> int:
        if node not in known:
            known[node] = self._compile(node, known)
        return known[node]

    def _compile(self, node: Expr, known: dict[Basic, int]) -> int:
        if _is_constant(node):
            return self._emit("constant", node)
        if self._rule and hasattr(node, "function"):
            terms = (
                self._multiply(
                    self._emit("constant", weight),
                    self._place(node.function, {**known, node.variables[0]: self._emit("constant", x)}),
                )
                for x, weight in self._rule(node)
            )
            return reduce(self._add, terms)
        if node.is_Add or node.is_Mul:
            places = [self._place(part, known) for part in node.args]
            return reduce(self._add if node.is_Add else self._multiply, places)
        form, argument = _outermost(node)
        return self._emit(form, self._place(argument, known))

    def _slope(self, place: int, axis: int) -> int:
        if (place, axis) not in self._slopes:
            # In order, so that a long sum needs no deep recursion.
            done = self._slopes.get((-1, axis), 0)
            for earlier in range(done, place + 1):
                self._slopes[earlier, axis] = self._derived(earlier, axis)
            self._slopes[-1, axis] = place + 1
        return self._slopes[place, axis]

    def _derived(self, place: int, axis: int) -> int:
        kind, *sources = self._steps[place]
        if kind in ("variable", "constant"):
            return self._one if place == axis else self._zero
        slopes = [self._slopes[source, axis] for source in sources]
        if kind == "+":
            return self._add(*slopes)
        if kind == "*":
            return self._add(*map(self._multiply, slopes, reversed(sources)))
        if slopes[0] == self._zero:
            return self._zero
        return self._multiply(self._place(_derivative(kind), {ARGUMENT: sources[0]}), slopes[0])


def _method(arithmetic: Arithmetic, kind: Any) -> Callable[..., Any]:
    if isinstance(kind, str):
        return arithmetic.plus if kind == "+" else arithmetic.times
    return arithmetic.function(kind)


@cache
def _derivative(form: Expr) -> Expr:
    return form.diff(ARGUMENT)


@lru_cache(maxsize=4096)
def _is_constant(node: Basic) -> bool:
    return not node.free_symbols


@lru_cache(maxsize=4096)
def _outermost(node: Expr) -> tuple[Expr, Expr]:
    """A function of `ARGUMENT`, and what it is applied to."""
    if node.is_Pow and not node.exp.is_Rational:
        return sp.exp(ARGUMENT), sp.Mul(node.exp, sp.log(node.base, evaluate=False), evaluate=False)
    moving = [part for part in node.args if part.free_symbols]
    if len(moving) != 1 or not (node.is_Pow or node.is_Function):
        raise UnsupportedError(
            f"no exact rule applies, and the numerical method cannot bound the {type(node).__name__} in the "
            "formula: it needs a closed form"
        )
    parts = (ARGUMENT if part == moving[0] else part for part in node.args)
    return node.func(*parts, evaluate=False), moving[0]
