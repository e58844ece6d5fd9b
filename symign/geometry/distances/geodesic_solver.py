"""A geodesic between two points, by Newton's method on the energy of a polynomial curve.

The energy is stationary at a geodesic, so its error is the square of the curve's, and a low degree gives many
digits. The `lagrangian` is g(v, v), as a function of the position followed by the velocity.
"""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from symign.numerics.balls import widened
from symign.numerics.landscape import Landscape
from symign.numerics.matrices import dot, is_definite
from symign.runtime.errors import PrecisionError

_SEARCH_DEGREE, _SEARCH_BITS = 8, 20
_DEGREES = (12, 18, 26, 38, 54, 76, 108, 150)
_SEARCH_STEPS, _REFINING_STEPS, _MOST_HALVINGS = 30, 10, 12


class _Curve(NamedTuple):
    """The straight line plus a polynomial that is 0 at both ends: one row of coefficients a coordinate."""

    bends: list[list[arb]]
    energy: arb
    is_minimum: bool


def geodesic_length(lagrangian: Landscape, a: list[arb], b: list[arb], bits: int) -> arb:
    """The length of a local minimum. Its radius holds the change between the last two degrees."""
    search = _Energy(lagrangian, a, b, _SEARCH_DEGREE)
    # The formulas may lose their digits along a straight line, where the metric has a removable singularity.
    found = []
    for bend in (0, 1 / 16):
        start = [[arb(bend * (k == 0)) for k in range(_SEARCH_DEGREE)] for _ in a]
        found.append(search.descend(start, _SEARCH_BITS, _SEARCH_STEPS))
        if found[-1].is_minimum:
            break
    if not (curves := [curve for curve in found if curve.energy > 0]):
        raise PrecisionError("no geodesic was found: the metric is not finite and positive on the way")
    return _refined(lagrangian, a, b, curves[-1], bits).sqrt()


def _refined(lagrangian: Landscape, a: list[arb], b: list[arb], curve: _Curve, bits: int) -> arb:
    previous, slow = None, 0
    for degree in _DEGREES:
        start = [row + [arb(0)] * (degree - len(row)) for row in curve.bends]
        last, curve = curve, _Energy(lagrangian, a, b, degree).descend(start, bits + 4, _REFINING_STEPS)
        change = abs(curve.energy.mid() - last.energy.mid()) / curve.energy.mid()
        if curve.is_minimum and last.is_minimum and previous is not None and change < arb(2) ** -bits:
            return widened(curve.energy, curve.energy * (change + arb(2) ** -bits))
        slow += (not curve.is_minimum) + (previous is not None and not change * 8 < previous)
        if slow > 2:
            break
        previous = change
    raise PrecisionError(
        "the geodesic could not be found to this many digits: the shortest curve may touch the edge of the "
        "ranges, or the points are too far apart; try fewer digits"
    )


class _Energy:
    """∫ g(x', x') dt over [0, 1] by Gauss's rule. At a geodesic it is the square of the length."""

    def __init__(self, lagrangian: Landscape, a: list[arb], b: list[arb], degree: int) -> None:
        self.lagrangian, self.a, self.degree, self.size = lagrangian, a, degree, len(a)
        self.span = [y - x for x, y in zip(a, b, strict=True)]
        self.times, self.weights, values, slopes = [], [], [], []
        count = degree + degree // 4 + 3
        for index in range(count):
            z, weight = (part.mid() for part in arb.legendre_p_root(count, index, weight=True))
            legendre = [arb(1), z]
            for k in range(1, degree + 1):
                legendre.append((((2 * k + 1) * z * legendre[k] - k * legendre[k - 1]) / (k + 1)).mid())
            self.times.append((z + 1) / 2)
            self.weights.append(weight / 2)
            values.append([(legendre[k + 2] - legendre[k]) / (4 * k + 6) for k in range(degree)])
            slopes.append(legendre[1:-1])
        # The basis and its derivative, with a row for each time.
        self.tables = values, slopes
        self.bases = [arb_mat(table).transpose() for table in self.tables]

    def _states(self, bends: list[list[arb]]) -> Iterator[list[arb]]:
        offsets, rates = (arb_mat(bends) * basis for basis in self.bases)
        for m, time in enumerate(self.times):
            position = [self.a[i] + self.span[i] * time + offsets[i, m] for i in range(self.size)]
            yield [x.mid() for x in position] + [self.span[i] + rates[i, m] for i in range(self.size)]

    def value(self, bends: list[list[arb]]) -> arb:
        squares = [self.lagrangian.at(state)[0][0] for state in self._states(bends)]
        return dot(self.weights, squares) if all(square > 0 for square in squares) else arb.nan()

    def descend(self, bends: list[list[arb]], bits: int, steps: int) -> _Curve:
        energy = self.value(bends)
        for _ in range(steps if energy.is_finite() else 0):
            jets = [self.lagrangian.at([x.mid() for x in state], 2)[1:] for state in self._states(bends)]
            if not all(_is_accurate(part) for jet in jets for part in jet):
                break
            gradient, hessian, kinetic = self._derivatives(jets)
            is_convex = is_definite(hessian)
            try:
                step = arb_mat(hessian if is_convex else kinetic).solve(gradient, algorithm="approx")
            except ZeroDivisionError:
                break
            gain = dot(step.entries(), gradient.entries())
            if abs(gain.mid()) < energy.mid() * arb(2) ** -bits:
                return _Curve(bends, energy, is_convex)
            for halvings in range(_MOST_HALVINGS):
                moved = [
                    [(c - step[i * self.degree + k, 0] / 2**halvings).mid() for k, c in enumerate(row)]
                    for i, row in enumerate(bends)
                ]
                if (lower := self.value(moved)).is_finite() and lower.mid() < energy.mid():
                    bends, energy = moved, lower
                    break
            else:
                break
            # Newton's next gain would be about the square of this one.
            if is_convex and halvings == 0 and (gain / energy).mid() ** 2 < arb(2) ** -(bits + 16):
                return _Curve(bends, energy, True)
        return _Curve(bends, energy, False)

    def _derivatives(self, jets: list[list[list[arb]]]) -> tuple[arb_mat, list[list[arb]], list[list[arb]]]:
        """In the coefficients: the gradient, the Hessian, and the Hessian's part from velocities alone."""
        n, degree = self.size, self.degree

        def block(i: int, j: int, p: int, q: int) -> arb_mat:
            factors = (
                w * jet[1][(p * n + i) * 2 * n + q * n + j] for w, jet in zip(self.weights, jets, strict=True)
            )
            rows = [
                [factor * entry for entry in row] for factor, row in zip(factors, self.tables[q], strict=True)
            ]
            return self.bases[p] * arb_mat(rows)

        gradient = []
        hessian, kinetic = ([[arb(0)] * (n * degree) for _ in range(n * degree)] for _ in range(2))
        for i in range(n):
            by_position, by_velocity = (
                basis * arb_mat([[w * jet[0][p * n + i]] for w, jet in zip(self.weights, jets, strict=True)])
                for p, basis in enumerate(self.bases)
            )
            gradient += (by_position + by_velocity).mid().tolist()
            for j in range(i + 1):
                moving = block(i, j, 1, 1)
                whole = moving + block(i, j, 0, 0) + block(i, j, 0, 1) + block(i, j, 1, 0)
                for target, part in ((hessian, whole.mid()), (kinetic, moving.mid())):
                    for r, c, piece in ((i, j, part), (j, i, part.transpose())):
                        for k, row in enumerate(piece.tolist()):
                            target[r * degree + k][c * degree : (c + 1) * degree] = row
        return arb_mat(gradient), hessian, kinetic


def _is_accurate(values: list[arb]) -> bool:
    """Newton's method works with midpoints, and would take rounding errors for a stiff minimum."""
    size = sum(map(abs, values))
    return bool(arb(size).rel_accuracy_bits() > ctx.prec // 3)
