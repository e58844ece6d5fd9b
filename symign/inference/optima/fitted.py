"""The coordinates of an optimum as constants, whose digits are found when they are asked for."""

from collections.abc import Sequence
from typing import Any

from flint import arb, ctx
from sympy import Basic, Expr, Float, Integer, Symbol

from symign.core.expressions import exact
from symign.core.spaces import Node
from symign.geometry.regions import Region
from symign.inference.evidence.tallies import Sealed
from symign.inference.optima.global_minimum import global_minimum
from symign.numerics.balls import widened
from symign.numerics.binders import bind
from symign.numerics.operations import Operation
from symign.numerics.program import ball_of

_FIRST_DIGITS, _DOUBTFUL_DIGITS = 100, 3


def exact_minimum(expression: Expr, region: Region) -> dict[Symbol, Expr]:
    """`global_minimum`, with a `Fitted` in place of each rounded value."""
    problem = _Problem(expression, region)
    return {
        one: Fitted(problem, Integer(place)) if value.has(Float) else value
        for place, (one, value) in enumerate(problem.best(_FIRST_DIGITS).items())
    }


class _Problem(Sealed):
    title = "likelihood"

    def __init__(self, expression: Expr, region: Region) -> None:
        self._task = expression, region
        self._known: tuple[int, dict[Symbol, Expr]] = 0, {}

    def best(self, digits: int) -> dict[Symbol, Expr]:
        if digits > self._known[0]:
            digits = max(digits, 2 * self._known[0])
            self._known = digits, global_minimum(*self._task, digits)
        return self._known[1]


class Fitted(Node):
    """One coordinate of a minimum that has no closed form."""

    is_number = True

    def _entry(self, digits: int = 1) -> tuple[Symbol, Expr]:
        return list(self.args[0].best(digits).items())[self.args[1]]

    def doit(self, **hints: Any) -> Expr:
        return self

    def _eval_is_real(self) -> bool:
        return True

    def _eval_is_extended_positive(self) -> bool:
        return bool(self._entry()[1] > 0)

    def _eval_is_extended_negative(self) -> bool:
        return bool(self._entry()[1] < 0)

    def _eval_evalf(self, prec: int) -> Expr:
        return Float(self._entry(prec // 3 + _DOUBTFUL_DIGITS)[1], precision=prec)

    def _sympystr(self, printer: Any) -> str:
        return f"Fitted({self._entry()[0]})"

    def _latex(self, printer: Any) -> str:
        return rf"\widehat{{{printer._print(self._entry()[0])}}}"

    def numerical_method(self) -> tuple[Operation, Sequence[Basic]]:
        def ball() -> arb:
            value = ball_of(exact(self._entry(ctx.dps + 2 * _DOUBTFUL_DIGITS)[1]), bind)
            return widened(value, value / 10 ** (ctx.dps + _DOUBTFUL_DIGITS))

        return Operation("constant", ball, raw=True), ()
