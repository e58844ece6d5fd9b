"""A model as a Riemannian manifold."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from sympy import Expr, ImmutableMatrix, Mul, S, Symbol

from symign.algebra.inspection import NOT_FINITE
from symign.algebra.tidy import tidy
from symign.core.claims import Equal
from symign.core.expressions import as_expression, as_list, exact
from symign.core.seam import as_latex
from symign.geometry import curves
from symign.geometry.curvature import Connection
from symign.geometry.distances.distance import distance
from symign.geometry.exponential import ExponentialFamily, exponential_family
from symign.geometry.fisher import fisher_metric, skewness_tensor
from symign.geometry.metrics import as_coordinates, as_metric, kinks, positive_pivots
from symign.geometry.regions import ranges
from symign.geometry.removable import generic, with_removable_points
from symign.geometry.tensors import Tensor
from symign.geometry.volumes import is_finite, root, volume
from symign.models.model import Model, SampleModel
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, UnsupportedError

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
        self.model: Model | None = model
        self.coordinates, self._timeout = as_coordinates(model.parameters), timeout
        self._given: ImmutableMatrix | None = None

    @classmethod
    def from_metric(
        cls, metric: Any, coordinates: Any, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> "Geometry":
        """The geometry of a symmetric, positive definite matrix, over the ranges of its coordinates."""
        matrix, geometry = as_metric(metric, len(as_list(coordinates))), cls.__new__(cls)
        geometry.model, geometry._given = None, matrix
        geometry.coordinates, geometry._timeout = as_coordinates(coordinates), timeout
        return geometry

    @cached_property
    def _metric_and_pivots(self) -> tuple[ImmutableMatrix, list[Expr]]:
        def work() -> tuple[ImmutableMatrix, list[Expr]]:
            metric = fisher_metric(self.model) if self.model else self._given
            return metric, positive_pivots(metric, self.coordinates, self.model is not None)

        return within(self._timeout, work)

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

        def work() -> Any:
            metric, shift = self.metric, delta - S.Half
            if order == 2 and len(self.coordinates) == 1:
                # A line has no curvature, whatever its metric and its connection.
                metric, shift = ImmutableMatrix([[1]]), S.Zero
            if order == 2 and (turns := kinks(metric, self.coordinates)):
                raise UnsupportedError(
                    f"the metric may have no curvature where {turns[0]} is 0: narrow the ranges to one side"
                )
            skewness = None if shift == 0 else self.skewness

            def found(metric: ImmutableMatrix, skewness: Tensor | None) -> T:
                return result(Connection(metric, self.coordinates, skewness, shift, order))

            value = with_removable_points(found, metric, skewness, self.coordinates)
            return replace(value, delta=delta) if isinstance(value, Tensor) and shift != 0 else value

        return within(self._timeout, work)

    def geodesic_equations(self, delta: Any = S.Half) -> list[Equal]:
        """The differential equations of the δ-geodesics, one for each coordinate."""
        return within(
            self._timeout, lambda: curves.geodesic_equations(self.christoffel(delta), self.coordinates)
        )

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
        return within(self._timeout, lambda: root(Mul(*pivots)))

    @cached_property
    def _volume(self) -> Expr:
        def work() -> Expr:
            # Removable singularities have no volume.
            plain = self.metric.applyfunc(lambda entry: generic(entry, self.coordinates))
            whole = (
                self if plain == self.metric else Geometry.from_metric(plain, self.coordinates, timeout=None)
            )
            return volume(whole.volume_element, ranges(self.coordinates))

        return within(self._timeout, work)

    def volume(self) -> Expr:
        """The integral of the volume element over the ranges of the coordinates. It may be oo."""
        return self._volume

    def jeffreys_prior(self) -> Expr:
        """The uniform density: of mass 1 where the volume is shown to be finite, else the volume element."""

        def work() -> Expr:
            return (
                tidy(self.volume_element / self._volume) if is_finite(self._volume) else self.volume_element
            )

        return within(self._timeout, work)

    def speed(self, curve: Any, time: Symbol) -> Expr:
        """ds/d`time` along a curve, which gives each coordinate as a formula in `time`."""
        return within(self._timeout, lambda: curves.speed(self.metric, self.coordinates, curve, time))

    def length(self, curve: Any = None, over: Any = None) -> Expr:
        """The length of `curve` as `over` runs: a parameter with its range, or `(time, start, end)`.

        With one coordinate, the curve may be left out, and with it `over`, for the length of the whole model.
        """
        if curve is None and over is None and len(self.coordinates) == 1:
            return self.volume()
        return within(self._timeout, lambda: curves.length(self.metric, self.coordinates, curve, over))

    def __repr__(self) -> str:
        return f"Geometry({self.model.name if self.model else 'metric'} in {list(self.coordinates)})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle g = {as_latex(self.metric)}$"
