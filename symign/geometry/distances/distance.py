"""The Fisher–Rao distance: the length of the shortest curve between two points."""

from collections.abc import Sequence
from typing import Any

from sympy import Abs, Add, Expr, ImmutableMatrix, Integral, Max, Min, Pow, Symbol, sqrt

from symign.algebra.signs import is_nonzero
from symign.algebra.tidy import tidy
from symign.calculus.supports import put
from symign.core.expressions import as_expression, as_list, exact
from symign.core.parameters import fresh, range_of
from symign.geometry.distances import space_forms
from symign.geometry.distances.angles import shorter_way_round
from symign.geometry.distances.inert import GeodesicDistance
from symign.geometry.distances.patches import Patch
from symign.geometry.distances.primitives import arc_length
from symign.geometry.metrics import kinks
from symign.models.checks import check_values
from symign.runtime.errors import InputError

_RULES = (space_forms.euclidean, space_forms.warped_plane, space_forms.half_space, space_forms.simplex)


def distance(metric: Any, coordinates: Sequence[Symbol], a: Any, b: Any, density: Expr | None = None) -> Expr:
    """The distance from `a` to `b` within the ranges of the coordinates: closed, or inert for `evaluate`.

    A model's `density` serves only to tell which coordinates are angles.

    >>> from symign import Parameter
    >>> t = Parameter("t", 0, 1)
    >>> distance([[1 / (t * (1 - t))]], [t], 0.25, 0.75)
    pi/3
    """
    whole = Patch(ImmutableMatrix(metric), tuple(coordinates), _point(a, coordinates), _point(b, coordinates))
    if density is not None:
        whole = shorter_way_round(whole, density)
    parts = [_irreducible(part) for part in whole.factors() if part.a != part.b]
    return parts[0] if len(parts) == 1 else sqrt(Add(*(part**2 for part in parts)))


def _point(values: Any, coordinates: Sequence[Symbol]) -> tuple[Expr, ...]:
    point = tuple(exact(as_expression(one, "a coordinate of a point")) for one in as_list(values))
    if len(point) != len(coordinates):
        raise InputError(f"a point needs a value for each of {list(coordinates)}, but it has {len(point)}")
    check_values(dict(zip(coordinates, point, strict=True)))
    return point


def _irreducible(patch: Patch) -> Expr:
    if len(patch.coordinates) == 1:
        return _along_line(patch)
    # The rules know signs wherever a formula has a value, and so would step over a pole.
    poles = (
        one.base for one in patch.metric.atoms(Pow) if one.exp.is_negative and one.has(*patch.coordinates)
    )
    for rule in _RULES if all(map(is_nonzero, poles)) and not kinks(*patch[:2]) else ():
        if (found := rule(patch)) is not None:
            return found
    if patch.is_box:
        return GeodesicDistance.between(patch)
    return distance(*patch.boxed())


def _along_line(patch: Patch) -> Expr:
    metric, (x,), (a,), (b,) = patch
    if arc := arc_length(metric[0], x):
        return tidy(sqrt(arc[0])) * Abs(patch.change(arc[1]))
    t = fresh("t", range_of(x), metric, a, b)
    # With its ends in order the integral needs no Abs, whose sign SymPy would seek by its own quadrature.
    return Integral(put(tidy(sqrt(metric[0])), {x: t}), (t, Min(a, b), Max(a, b)))
