"""The iteration towards the ground state, on a table of theories by outcomes.

With η at its optimum the action is Σ π φ(I(t)) for a concave φ, and each round of (4) and (3) lowers it. At a
fixed point its Hessian in log t is congruent to 1 − BᵀB, for the matrix B of `coupling`. The largest
eigenvalue of BᵀB thus tells a minimum from a saddle, and is also the iteration's rate of convergence.
"""

from collections.abc import Sequence
from itertools import accumulate, compress, count
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpz_mat

from symign.numerics.balls import ONE, ZERO
from symign.numerics.matrices import Vector, applied, dot

MINIMUM, SADDLE, STATIONARY, UNSETTLED = "local minimum", "saddle", "stationary point", "not converged"

_FIRST_LOOK = 1e-7
_FIXED_BITS, _SQUARINGS, _HALVINGS = 80, 40, 24
# A rate this near to 1 leaves the second-order test undecided.
_FLAT = 1e-9


class State(NamedTuple):
    """`height` is the action less a constant, beside which its changes would be lost if β is large."""

    t: Vector
    deviations: Vector
    eta: Vector
    action: arb
    height: arb


class Descent(NamedTuple):
    state: State
    history: list[arb]
    kind: str
    rate: float
    escapes: int


def _log(value: arb) -> arb:
    """Zero stands in for log 0, wherever its coefficient is zero or the outcome is left out."""
    return ZERO if value.is_zero() else value.log().mid()


class Table:
    """The densities of some theories at some outcomes, with the outcomes' cell sizes and the prior masses."""

    def __init__(self, rows: Sequence[Vector], cells: Vector, prior: Vector, settings: Vector) -> None:
        self.beta, self.delta, self.nu = settings
        self.rows, self.cells, self.prior = rows, cells, prior
        self.masses = [dot(row, cells) for row in rows]
        self._own = [self._self_term(row) for row in rows]
        self._coordinates = arb_mat([self._coordinates_of(row) for row in rows])
        self._transposed = self._coordinates.transpose()
        self._vanishes = [self._is_excluded(column) for column in zip(*rows, strict=True)]
        # At δ = 1 and ν = 0, theories with outcomes of their own can lose all their weight, as log η and
        # log t there run off geometrically. Past this exponent they are given their limit, 0.
        self._collapse = arb.pos_inf()
        if self.delta == 1 and self.nu == 0 and any(p.is_zero() for row in rows for p in row):
            self._collapse = 2 ** (ctx.prec // 4) * (1 + self.beta * sum(self.masses, ZERO))

    def _coordinates_of(self, values: Vector) -> list[arb]:
        if self.delta == 0:
            return list(map(_log, values))
        return [ZERO if p.is_zero() else (p**self.delta).mid() for p in values]

    def _from_coordinate(self, mean: arb) -> arb:
        if self.delta == 0:
            return mean.exp().mid()
        return ZERO if mean.is_zero() else (mean ** (1 / self.delta)).mid()

    def _is_excluded(self, column: Vector) -> bool:
        return (any if self.delta == 0 else all)(p.is_zero() for p in column)

    def _self_term(self, row: Vector) -> arb:
        """The part of I(p : t) that does not depend on t, short of the factor 1/(δ(1 − δ))."""
        if self.delta == 1:
            return dot([p * (_log(p) - 1) for p in row], self.cells)
        return dot(row, self.cells) * (ONE if self.delta == 0 else self.delta)

    def _deviations(self, own: Vector, coordinates: arb_mat, t: Vector) -> list[arb]:
        delta, mass, factor = self.delta, dot(t, self.cells), ONE
        if delta == 0:
            dual, shared = t, dot([q * _log(q) for q in t], self.cells) - mass
        elif delta == 1:
            dual, shared = list(map(_log, t)), mass
        else:
            dual = [ZERO if q.is_zero() else q ** (1 - delta) for q in t]
            shared, factor = (1 - delta) * mass, 1 / (delta * (1 - delta))
        crossed = applied(coordinates, [q * cell for q, cell in zip(dual, self.cells, strict=True)])
        return [((a + shared - b) * factor).mid() for a, b in zip(own, crossed, strict=True)]

    def _exponent(self, deviation: arb) -> arb:
        """−log(η/π), by (3)."""
        return self.beta * deviation if self.nu == 0 else (self.beta * self.nu * deviation).log1p() / self.nu

    def after(self, eta: Vector) -> State:
        """t from η by (4), and then η from t by (3)."""
        mass = sum(eta, ZERO)
        means = zip(applied(self._transposed, eta), self._vanishes, strict=True)
        t = [ZERO if vanishes else self._from_coordinate(mean / mass) for mean, vanishes in means]
        deviations = self._deviations(self._own, self._coordinates, t)
        exponents = [self._exponent(deviation).mid() for deviation in deviations]
        rest = 1 - self.nu
        costs = list(exponents) if rest == 0 else [-(-rest * e).expm1() / rest for e in exponents]
        is_lost = [old.is_zero() or e > self._collapse for old, e in zip(eta, exponents, strict=True)]
        gains = [-cost for cost in costs] if rest == 0 else [(-rest * e).exp() for e in exponents]
        eta = [(pi * (-e).exp()).mid() for pi, e in zip(self.prior, exponents, strict=True)]
        for k in compress(count(), is_lost):
            eta[k], gains[k], costs[k] = ZERO, ZERO, ONE
        return State(t, deviations, eta, dot(self.prior, costs).mid(), -dot(self.prior, gains).mid())

    def truth_at(self, column: Vector, state: State) -> arb:
        """t at any outcome, from the theories' densities there."""
        if self._is_excluded(column):
            return ZERO
        return self._from_coordinate(dot(self._coordinates_of(column), state.eta) / sum(state.eta, ZERO))

    def likelihood_of(self, row: Vector, state: State) -> arb:
        """η/π for any theory, from its densities at the outcomes."""
        inner, outer = (state.t, row) if self.delta == 0 else (row, state.t)
        if self.delta in (0, 1) and any(a > 0 and b.is_zero() for a, b in zip(inner, outer, strict=True)):
            return ZERO
        (deviation,) = self._deviations([self._self_term(row)], arb_mat([self._coordinates_of(row)]), state.t)
        return (-self._exponent(deviation)).exp()

    def stiffness(self, state: State) -> list[arb]:
        return [1 + self.beta * self.nu * deviation for deviation in state.deviations]

    def coupling(self, state: State) -> arb_mat:
        """B: √(βη/(c_η(1 + βνI))) for each theory, times √t ((p/t)^δ − 1)/δ for each outcome."""
        mass, centre = sum(state.eta, ZERO), self._coordinates_of(state.t)
        scales = [
            ZERO if q.is_zero() else (q * cell).sqrt() / (ONE if self.delta == 0 else self.delta * u)
            for q, cell, u in zip(state.t, self.cells, centre, strict=True)
        ]
        rows = zip(self._coordinates.tolist(), state.eta, self.stiffness(state), strict=True)
        entries = []
        for row, eta, stiffness in rows:
            weight = (self.beta * eta / (mass * stiffness)).sqrt()
            entries.append(
                [(weight * s * (p - u)).mid() for p, u, s in zip(row, centre, scales, strict=True)]
            )
        return arb_mat(entries)


def descend(table: Table, digits: int, most_steps: int, escape: bool, nudge: arb) -> Descent:
    """Iterate from η = π, until the estimated error is beyond `digits` digits of each entry.

    The start favours the earlier theories by the fraction `nudge`, or else a grid's rounding errors would
    choose between minima that mirror each other, and differently on each grid.
    """
    mass = sum(table.prior, ZERO)
    shares = zip(table.prior, accumulate(table.prior), strict=True)
    state = table.after([(pi * (1 - nudge * below / mass)).mid() for pi, below in shares])
    history, escapes = [state.action], 0
    goal, needed = arb(10) ** -(digits + 5), arb(_FIRST_LOOK)
    while len(history) <= most_steps:
        before, state = state, table.after(state.eta)
        history.append(state.action)
        pairs = zip([*before.eta, *before.t], [*state.eta, *state.t], strict=True)
        changes = [abs(old / new - 1).mid() for old, new in pairs if not new.is_zero()]
        if not all(change < needed for change in changes):
            continue
        rate, direction = _softest_mode(table.coupling(state))
        kind = STATIONARY if abs(rate - 1) < _FLAT else MINIMUM if rate < 1 else SADDLE
        if kind == SADDLE and escape and (lower := _downhill(table, state, direction)):
            state, escapes, needed = lower, escapes + 1, arb(_FIRST_LOOK)
            history.append(state.action)
            continue
        # Where the second order vanishes, a step is only the cube of the distance that is left.
        needed = arb(10) ** -(3 * digits + 6) if kind == STATIONARY else goal * min(1, abs(1 - rate))
        if all(change < needed for change in changes):
            return Descent(state, history, kind, rate, escapes)
    return Descent(state, history, UNSETTLED, _softest_mode(table.coupling(state))[0], escapes)


def _softest_mode(coupling: arb_mat) -> tuple[float, list[arb]]:
    """The largest eigenvalue of BBᵀ, and its vector.

    Repeated squaring holds it between a Rayleigh quotient and a root of a trace, so no mode is overlooked.
    """
    shape, entries = (coupling.nrows(), coupling.ncols()), coupling.entries()
    size = max(abs(entry).mid() for entry in entries)
    if size < _FLAT**2:
        return 0.0, []
    unit = (size / 2**_FIXED_BITS).mid()
    fixed = fmpz_mat(*shape, [int(float(entry / unit)) for entry in entries])
    is_wide = shape[0] < shape[1]
    power = gram = fixed * fixed.transpose() if is_wide else fixed.transpose() * fixed
    order, log_upper = range(gram.nrows()), ZERO
    for squarings in range(_SQUARINGS):
        trace = sum(power[k, k] for k in order)
        log_upper += (arb(trace) / 4 ** (_FIXED_BITS * bool(squarings))).log() / 2**squarings
        power = fmpz_mat(len(order), len(order), [(e << _FIXED_BITS) // trace for e in power.entries()])
        _, best = max((power[k, k], k) for k in order)
        vector = fmpz_mat([[power[k, best]] for k in order])
        quotient = arb((vector.transpose() * (gram * vector))[0, 0]) / (vector.transpose() * vector)[0, 0]
        lower, upper = float(quotient * unit**2), float(log_upper.exp() * unit**2)
        if upper - lower < 1e-4 * min(upper, abs(1 - upper)):
            break
        power *= power
    outcomes = fixed.transpose() * vector if is_wide else vector
    return lower, applied(coupling, list(map(arb, outcomes.entries())))


def _downhill(table: Table, state: State, mode: Vector) -> State | None:
    """A lower state along the mode. Of two that are as good, the one that favours the earlier theories."""
    weights = [eta * s for eta, s in zip(state.eta, table.stiffness(state), strict=True)]
    norm = (sum(weights, ZERO) / dot(mode, mode)).sqrt()
    tilts = [ZERO if w.is_zero() else norm * v / w.sqrt() for v, w in zip(mode, weights, strict=True)]
    if dot([k * eta for k, eta in enumerate(state.eta)], tilts) > 0:
        tilts = [-tilt for tilt in tilts]
    for halvings in range(_HALVINGS):
        first, second = (
            table.after([2 * eta / (1 + (-step * a).exp()) for eta, a in zip(state.eta, tilts, strict=True)])
            for step in (ONE / 2**halvings, -ONE / 2**halvings)
        )
        best = second if first.height - second.height > abs(state.height - first.height) / 1000 else first
        if best.height < state.height:
            return best
    return None
