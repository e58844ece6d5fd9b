"""The ground state: the truth t and the prior η that minimise the action together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Expr, S

from symign.core.expressions import as_expression, exact
from symign.inference.action import checked_settings
from symign.inference.ground.iteration import UNSETTLED, Descent, State, descend
from symign.inference.ground.quadrature_nodes import curves
from symign.inference.ground.theories import Grid, Theories
from symign.numerics.balls import PRECISION_LOCK, ZERO, Value, as_float, bits_for
from symign.numerics.landscape import number
from symign.numerics.matrices import dot
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, PrecisionError
from symign.runtime.guards import check_digits

Values = tuple[Expr, ...] | Callable[[Any], Expr]

_LEVELS = 11


@dataclass(frozen=True, repr=False)
class GroundState:
    """`t` and `eta` are tuples on a finite set, and otherwise functions of a number.

    Unless `converged`, they and `action` are those of the last step, and not those of a fixed point.
    """

    t: Values
    eta: Values
    action: Expr
    history: tuple[Expr, ...]
    kind: str
    rate: float
    escapes: int

    @property
    def converged(self) -> bool:
        return self.kind != UNSETTLED

    def __repr__(self) -> str:
        slow = "" if self.converged else f" after {len(self.history) - 1} steps at rate {self.rate:.3g}"
        return f"GroundState({self.kind}{slow}, action {self.action})"


def ground_state(
    model: Any,
    prior: Any = None,
    *,
    beta: Any,
    delta: Any,
    nu: Any,
    digits: int = 15,
    steps: int = 5000,
    escape: bool = True,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> GroundState:
    """Iterate η = (1 + βνI)^(−1/ν) π and t^δ = ∫p^δ η / c_η from η = π, for at most `steps` steps.

    `model` is a list of members, a list of weight lists, or a model with one parameter. The prior is by
    default uniform on a list, and Jeffreys' on a model. A saddle is left downhill, unless `escape` is false.

    >>> ground_state([[1, 0], [0, 1]], beta=0.5, delta=0.5, nu=0.5, digits=5)
    GroundState(local minimum, action 0.40000)
    """
    check_digits(digits)
    settings = checked_settings(beta, delta, nu)
    if not all(value.is_number for value in settings):
        raise InputError(f"a ground state needs numbers for beta, delta and nu, not {settings}")
    if type(steps) is not int or steps < 1:
        raise InputError(f"steps must be a positive integer, not {steps!r}")
    return within(
        timeout, lambda: _Solver(Theories(model, prior), settings, digits, steps, escape, timeout).result()
    )


class _Solver:
    """Solves on finer and finer grids, and gives a number only when two in a row agree on it."""

    def __init__(
        self,
        theories: Theories,
        settings: tuple[Expr, ...],
        digits: int,
        steps: int,
        escape: bool,
        timeout: float | None,
    ) -> None:
        self.theories, self.settings, self.digits = theories, settings, digits
        self.steps, self.escape, self.timeout = steps, escape, timeout
        _, delta, nu = settings
        # The formulas divide by these, and lose as many bits to cancellation.
        divisors = [value for value in (*settings, 1 - delta, 1 - nu) if value != 0]
        with self._precision(64):
            lost = sum(abs(float(abs(number(value)).log())) for value in divisors)
        self.bits = bits_for(3 * digits + 25 + (0 if theories.is_exact else 2 * _LEVELS)) + int(3 * lost)
        self.grids: dict[int, Grid] = {}
        self.descents: dict[int, Descent] = {}
        self.level = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"grids": {}, "descents": {}}

    @contextmanager
    def _precision(self, bits: int) -> Iterator[None]:
        with PRECISION_LOCK, ctx.workprec(bits):
            yield

    def _grid(self, level: int) -> Grid:
        if level not in self.grids:
            self.grids[level] = self.theories.grid(level, self.digits, list(map(number, self.settings)))
        return self.grids[level]

    def _descent(self, level: int) -> Descent:
        if level not in self.descents:
            nudge = arb(10) ** -(self.digits + 2) if self.escape and not self.theories.is_exact else ZERO
            self.descents[level] = descend(
                self._grid(level).table, self.digits, self.steps, self.escape, nudge
            )
        return self.descents[level]

    def _confirmed(self, read: Callable[[Grid, State], list[arb]], subject: str) -> tuple[int, list[arb]]:
        tolerance, previous = arb(10) ** -(self.digits + 1), None
        for level in range(self.level, _LEVELS):
            grid = self._grid(level)
            if not grid.defect < tolerance:
                previous = None
                continue
            values = read(grid, self._descent(level).state)
            if self.theories.is_exact or (
                previous is not None
                and all(abs(a - b).mid() <= tolerance * abs(b) for a, b in zip(previous, values, strict=True))
            ):
                return level, values
            previous = values
        raise PrecisionError(
            f"{self.digits} digits of {subject} were not confirmed by finer grids, as happens at a kink, "
            "a narrow peak or far in a tail: ask for fewer digits"
        )

    def _floats(self, values: Any) -> tuple[Expr, ...]:
        return tuple(S.Zero if value.is_zero() else as_float(value, self.digits) for value in values)

    def result(self) -> GroundState:
        theories = self.theories

        def summary(grid: Grid, state: State) -> list[arb]:
            t = state.t if theories.has_finite_outcomes else []
            eta = state.eta if theories.parameter is None else [sum(state.eta, ZERO)]
            return [self._action(grid, state.action), *t, *eta]

        with self._precision(self.bits):
            level, _ = self._confirmed(summary, "the ground state")
            self.level = max(0, level - 1)
            found = self._descent(level)
            history = self._floats(self._action(self._grid(level), value) for value in found.history)
            t: Values = self._floats(found.state.t) if theories.has_finite_outcomes else self.truth
            eta: Values = self.prior
            if theories.parameter is None:
                kept = iter(self._floats(found.state.eta))
                eta = tuple(S.Zero if weight == 0 else next(kept) for weight in theories.weights)
        return GroundState(t, eta, history[-1], history, found.kind, found.rate, found.escapes)

    def _action(self, grid: Grid, action: arb) -> arb:
        table = grid.table
        if self.theories.is_single:
            return ZERO
        scale = table.beta * sum(table.prior, ZERO) * max(mass.mid() for mass in table.masses)
        if not action > scale * arb(10) ** -(2 * self.digits + 15):
            raise PrecisionError("the action of theories so alike cannot be told from 0: ask for more digits")
        return action

    def _value(self, point: Any, name: str, read: Callable[[Value, Grid, State], arb]) -> Expr:
        def work() -> Expr:
            with self._precision(self.bits):
                place = fmpq(point.p, point.q) if point.is_Rational else number(point)
                _, values = self._confirmed(lambda *at: [read(place, *at)], f"{name}({point})")
                return self._floats(values)[0]

        return within(self.timeout, work)

    def truth(self, x: Any) -> Expr:
        """t at the outcome x."""
        point = _real(x)
        if self.theories.discrete and not point.is_integer:
            return S.Zero
        return self._value(
            point, "t", lambda x, grid, state: grid.table.truth_at([p(x) for p in grid.theories], state)
        )

    def prior(self, value: Any) -> Expr:
        """The density η at a value of the parameter."""
        point, theories = _real(value), self.theories
        low, high = theories.span[:2]
        if point < low or point > high or (theories.span.integer and not point.is_integer):
            return S.Zero

        def read(place: Value, grid: Grid, state: State) -> arb:
            row = list(map(theories.theory(place), grid.outcomes))
            mass = theories.mass_at(place)
            if not abs(dot(row, grid.table.cells) - mass) <= mass * arb(10) ** -(self.digits + 1):
                # The grid misses part of this theory, and the next one may miss it alike.
                return arb.nan()
            return curves(theories.prior, theories.parameter)()(place) * grid.table.likelihood_of(row, state)

        return self._value(point, "eta", read)


def _real(value: Any) -> Expr:
    point = exact(as_expression(value, "a point"))
    if not (point.is_number and point.is_real):
        raise InputError(f"expected a finite real number, not {point}")
    return point
