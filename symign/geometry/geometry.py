"""A model as a Riemannian manifold."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from sympy import Add, Expr, ImmutableMatrix, Integral, MatrixBase, Mul, S, Sum, Symbol, sqrt

from symign.algebra.fields.field import GIVING_UP
from symign.algebra.fields.quotients import NOT_FINITE
from symign.algebra.inequalities.probes import is_refuted
from symign.algebra.inequalities.sign_sets import NEGATIVE, ZERO
from symign.algebra.rational import RationalField, is_zero, normal
from symign.algebra.signs import is_nonpositive
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.calculus.supports import outermost_first, put, ranged
from symign.core.claims import Equal
from symign.core.expressions import as_expression, as_list, exact
from symign.core.parameters import range_of
from symign.core.seam import as_latex
from symign.geometry.curvature import Connection, sampled_values
from symign.geometry.distance import distance
from symign.geometry.exponential import ExponentialFamily, exponential_family
from symign.geometry.fisher import fisher_metric, skewness_tensor
from symign.geometry.geodesics import geodesic_equations
from symign.geometry.tensors import Tensor
from symign.models import checks
from symign.models.model import Model, SampleModel, as_support
from symign.models.points import sample_points
from symign.numerics.evaluate import evaluate
from symign.runtime.deadline import DEFAULT_TIMEOUT, seconds_left, within
from symign.runtime.errors import InputError, PrecisionError, TimeLimitError, UnsupportedError

T = TypeVar("T")


class Geometry:
    """The geometry that the Fisher metric gives a model, in its parameters as coordinates.

    Results are closed forms where exact rules find them, and otherwise integrals that `evaluate` takes.
    Each is computed when it is first asked for, within `timeout` seconds.

    >>> from symign import Model, Parameter
    >>> t = Parameter("t", 0, 1)
    >>> Geometry(Model.finite([t, 1 - t], [t])).length()
    pi
    """

    def __init__(self, model: Model, *, timeout: float | None = DEFAULT_TIMEOUT) -> None:
        if not isinstance(model, Model):
            raise InputError(f"expected a Model, not {model!r}: for a matrix, use Geometry.from_metric")
        self._fill(model, model.parameters, lambda: fisher_metric(model), timeout)

    @classmethod
    def from_metric(
        cls, metric: Any, coordinates: Any, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> "Geometry":
        """The geometry of a symmetric, positive definite matrix, over the ranges of its coordinates."""
        rows = (
            metric.tolist() if isinstance(metric, MatrixBase) else [as_list(row) for row in as_list(metric)]
        )
        size = len(as_list(coordinates))
        if len(rows) != size or any(len(row) != size for row in rows):
            raise InputError(f"the metric must be a {size} by {size} matrix, one row for each coordinate")
        entries = [exact(as_expression(entry, "an entry of a metric")) for row in rows for entry in row]
        matrix = ImmutableMatrix(size, size, entries)
        mirrored = [(entries[i * size + j], entries[j * size + i]) for i in range(size) for j in range(i)]
        if not all(a == b or is_zero(a - b) for a, b in mirrored):
            raise InputError("the metric must be symmetric")
        geometry = cls.__new__(cls)
        geometry._fill(None, as_list(coordinates), lambda: matrix, timeout)
        return geometry

    def _fill(
        self,
        model: Model | None,
        coordinates: Any,
        derive: Callable[[], ImmutableMatrix],
        timeout: float | None,
    ) -> None:
        if not coordinates:
            raise InputError("a geometry needs at least one parameter")
        for coordinate in coordinates:
            if (
                not isinstance(coordinate, Symbol)
                or coordinate.is_integer
                or coordinates.count(coordinate) > 1
            ):
                raise InputError(
                    f"coordinates must be different real parameters, and {coordinate!r} is not one"
                )
        self.model, self.coordinates, self._derive, self._timeout = model, tuple(coordinates), derive, timeout

    @cached_property
    def _metric_and_pivots(self) -> tuple[ImmutableMatrix, list[Expr]]:
        def work() -> tuple[ImmutableMatrix, list[Expr]]:
            metric = self._derive()
            rows = metric.tolist()
            try:
                field = RationalField(dict.fromkeys(entry for row in rows for entry in row))
                elements = [list(map(field.convert, row)) for row in rows]
                return metric, self._pivots(elements, field.reduced, field.expression)
            except GIVING_UP:
                return metric, self._pivots(rows, normal, normal)

        return within(self._timeout, work)

    def _pivots(
        self, rows: list[list[Any]], reduced: Callable[[Any], Any], written: Callable[[Any], Expr]
    ) -> list[Expr]:
        """Those of Gaussian elimination, which are all positive if the matrix is positive definite."""
        pivots = []
        for k, coordinate in enumerate(self.coordinates):
            (pivot, *top), *rest = rows
            pivots.append(written(pivot))
            is_doubtful = not _is_positive_somewhere(pivots[k])
            if is_doubtful and is_zero(pivots[k]):
                others = ", ".join(map(str, self.coordinates[:k]))
                cause = f"can be undone by {others}" if others else "has no effect"
                raise InputError(f"the metric is singular: a change of {coordinate} {cause}")
            if is_doubtful and self.model is None and is_nonpositive(pivots[k]):
                raise InputError("the metric is not positive definite")
            shares = [a / pivot for a in top]
            rows = [[reduced(b - row[0] * a) for a, b in zip(shares, row[1:], strict=True)] for row in rest]
        return pivots

    @property
    def metric(self) -> ImmutableMatrix:
        return self._metric_and_pivots[0]

    @cached_property
    def skewness(self) -> Tensor:
        """The Amari-Chentsov tensor, T[i, j, k] = ∫ p ∂_i log p ∂_j log p ∂_k log p."""
        model = self._model_for("the skewness tensor, and so any delta but 1/2,")
        return within(self._timeout, lambda: skewness_tensor(model))

    def christoffel(self, delta: Any = S.Half, *, kind: int = 2) -> Tensor:
        """The δ-connection: Γ^k_ij at [k, i, j], or with `kind=1`, Γ_ij,k at [i, j, k].

        It is the one in which the δ-coordinates p**δ/δ are affine: exponential at 0, Levi-Civita's at 1/2
        and mixture at 1. Its dual is that of 1 − δ, and Amari's α is 1 − 2δ.
        """
        if kind not in (1, 2):
            raise InputError(f"Christoffel symbols are of kind 1 or 2, not {kind!r}")
        return self._of_connection(delta, 1, lambda connection: connection.christoffel(kind))

    def riemann(self, delta: Any = S.Half) -> Tensor:
        """R^h_ijk = ∂_j Γ^h_ki − ∂_k Γ^h_ji + Γ^h_jm Γ^m_ki − Γ^h_km Γ^m_ji, at [h, i, j, k]."""
        return self._of_connection(delta, 2, Connection.riemann)

    def ricci(self, delta: Any = S.Half) -> Tensor:
        """R_ik = R^j_ijk. It need not be symmetric, unless δ = 1/2."""
        return self._of_connection(delta, 2, Connection.ricci)

    def scalar_curvature(self, delta: Any = S.Half) -> Expr:
        """g^ik R_ik, which is 2 on the unit sphere."""
        return self._of_connection(delta, 2, Connection.scalar_curvature)

    def is_flat(self, delta: Any = S.Half) -> bool:
        """True if the Riemann tensor is proved to vanish, False if it does not at some point, or an error."""
        return self._of_connection(delta, 2, Connection.is_flat)

    def _of_connection(self, delta: Any, order: int, result: Callable[[Connection], T]) -> T:
        delta = exact(as_expression(delta, "delta"))
        if delta.has(*self.coordinates):
            raise InputError(f"delta must not vary with the coordinates, as {delta} does: rename one of them")
        if delta.has(*NOT_FINITE) or delta.is_extended_real is False:
            raise InputError(f"delta must be a finite real number or a symbol, not {delta}")

        def work() -> T:
            metric, shift = self.metric, delta - S.Half
            if order == 2 and len(self.coordinates) == 1:
                # A line has no curvature, whatever its metric and its connection.
                metric, shift = ImmutableMatrix([[1]]), S.Zero
            skewness = None if shift == 0 else self.skewness
            return result(Connection(metric, self.coordinates, skewness, shift, order))

        return within(self._timeout, work)

    def geodesic_equations(self, delta: Any = S.Half) -> list[Equal]:
        """The differential equations of the δ-geodesics, one for each coordinate."""
        return within(self._timeout, lambda: geodesic_equations(self.christoffel(delta), self.coordinates))

    def distance(self, a: Any, b: Any) -> Expr:
        """The length of the shortest curve between two points, each given by its coordinates."""
        single = self.model.single if isinstance(self.model, SampleModel) else self.model
        density = single.density if single else None
        return within(self._timeout, lambda: distance(self.metric, self.coordinates, a, b, density))

    def exponential_family(self) -> ExponentialFamily:
        """The natural and the mean coordinates, with their potentials, if the model is such a family."""
        model = self._model_for("an exponential family")
        return exponential_family(model, timeout=self._timeout)

    def _model_for(self, purpose: str) -> Model:
        if self.model is None:
            raise InputError(f"{purpose} needs a density, and this geometry has only a metric")
        return self.model

    @cached_property
    def volume_element(self) -> Expr:
        """√det g."""
        pivots = self._metric_and_pivots[1]
        return within(self._timeout, lambda: tidy(sqrt(tidy(Mul(*pivots)))))

    @cached_property
    def _volume(self) -> Expr:
        limits = {one: (one, *range_of(one)[:2]) for one in self.coordinates}
        order = outermost_first(list(limits.values()))
        return self._integral(self.volume_element, *(limits[one] for one in reversed(order)))

    def volume(self) -> Expr:
        """The integral of the volume element over the ranges of the coordinates. It may be oo."""
        return self._volume

    def jeffreys_prior(self) -> Expr:
        """The uniform density: of mass 1 where the volume is shown to be finite, else the volume element."""
        volume = self.volume()
        if not within(self._timeout, lambda: _is_finite(volume)):
            return self.volume_element
        return within(self._timeout, lambda: tidy(self.volume_element / volume))

    def speed(self, curve: Any, time: Symbol) -> Expr:
        """ds/d`time` along a curve, which gives each coordinate as a formula in `time`."""
        path = [exact(as_expression(one, "a coordinate of a curve")) for one in as_list(curve)]
        if len(path) != len(self.coordinates):
            raise InputError(f"a curve needs {len(self.coordinates)} coordinates, but it has {len(path)}")
        if not isinstance(time, Symbol):
            raise InputError(f"a curve is a formula in a parameter or a symbol, not in {time!r}")
        metric = self.metric

        def work() -> Expr:
            for point in sample_points(time, 7):
                checks.check_values({one: put(value, point) for one, value in along.items()})
            rates = [one.diff(time) for one in path]
            pairs = ((i, j) for i in range(len(path)) for j in range(len(path)))
            square = Add(*(put(metric[i, j], along) * rates[i] * rates[j] for i, j in pairs))
            return tidy(sqrt(tidy(square)))

        along = dict(zip(self.coordinates, path, strict=True))
        return within(self._timeout, work)

    def length(self, curve: Any = None, over: Any = None) -> Expr:
        """The length of `curve` as `over` runs: a parameter with its range, or `(time, start, end)`.

        With one coordinate, the curve may be left out, and with it `over`, for the length of the whole model.
        """
        if curve is None:
            if len(self.coordinates) > 1:
                raise InputError(
                    f"a length in {len(self.coordinates)} dimensions needs a curve; or use volume()"
                )
            if over is None:
                return self.volume()
        if over is None:
            raise InputError("say what runs along the curve: a parameter, or (time, start, end)")
        limits = as_support((over, *range_of(over)[:2]) if isinstance(over, Symbol) else over)
        if len(limits) > 1:
            raise InputError(f"one variable runs along a curve, not {len(limits)}")
        time, start, end = limits[0]
        if start == end:
            return S.Zero
        checks.check_support(limits, discrete=False)
        path = [
            exact(as_expression(one, "a coordinate of a curve"))
            for one in as_list(time if curve is None else curve)
        ]
        inside = (
            time
            if (start, end) == range_of(time)[:2] and time.is_real
            else ranged(limits, False, *path)[time]
        )
        speed = self.speed([put(one, {time: inside}) for one in path], inside)
        return self._integral(speed.xreplace({inside: time}), limits[0])

    def _integral(self, integrand: Expr, *limits: Any) -> Expr:
        return within(self._timeout, lambda: tidy(closed_form(Integral(integrand, *limits))))

    def __repr__(self) -> str:
        return f"Geometry({self.model.name if self.model else 'metric'} in {list(self.coordinates)})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle g = {as_latex(self.metric)}$"


def _is_positive_somewhere(pivot: Expr) -> bool:
    """One cheap value spares the search for a proof that the pivot is zero or negative."""
    if is_refuted(pivot, NEGATIVE | ZERO):
        return True
    return not pivot.has(Integral, Sum) and any(value > 0 for value in sampled_values(pivot, 1))


def _is_finite(volume: Expr) -> bool:
    if not volume.has(Integral, Sum):
        return not volume.has(S.Infinity)
    try:
        return not volume.free_symbols and bool(
            within(seconds_left() / 2, lambda: evaluate(volume, 5)).is_finite
        )
    except (PrecisionError, TimeLimitError, UnsupportedError):
        return False
