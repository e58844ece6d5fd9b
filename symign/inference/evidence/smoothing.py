"""A kernel estimate of the density of continuous data."""

from sympy import Dummy, Expr, Integral, Rational, S, Tuple, exp, pi, sqrt

from symign.calculus.integrate import closed_form
from symign.calculus.members import lower
from symign.calculus.supports import put
from symign.core.members import Member
from symign.geometry.regions import Limits, stretched, unstretched
from symign.inference.data import Observations
from symign.inference.evidence.likelihood import log_terms, widest_support
from symign.inference.evidence.overlap import Kernels, Overlap
from symign.models.model import Model
from symign.numerics.evaluate import evaluate
from symign.numerics.integration.cubature import is_plain
from symign.runtime.errors import InputError, UnsupportedError

_NORMAL_QUARTILES = 1.34


def smoothed(model: Model, data: Observations) -> Member:
    """Gaussian kernels of Silverman's width, on the scale that stretches the support to the whole line."""
    (x, low, high), scale, kernels = _kernels(model, data)
    return Member(kernels.density(scale) * scale.diff(x), [(x, low, high)], name="smoothed")


def smoothed_overlap(model: Model, data: Observations, order: Expr) -> Expr | None:
    """∫ p^δ t^(1−δ) as one node, for a model of mass 1 that is plain enough for a fixed lattice."""
    if not (order.is_Rational and 0 < order < 1) or model.support.has(*model.parameters):
        return None
    (x, low, high), _, kernels = _kernels(model, data)
    y = Dummy("y", dummy_index=0, real=True)
    place = unstretched(y, low, high)
    density = put(lower(model.density), {x: place}) * place.diff(y)
    return Overlap(density, Tuple(y), kernels, order) if is_plain(density) else None


def smoothed_mean_log(model: Model, data: Observations) -> Expr | None:
    """∫ t log p in closed form, if the sufficient statistics have means under one kernel."""
    terms = log_terms(model, lower(model.density))
    if model.support.has(*model.parameters) or any(one.has(*model.parameters) for one, _ in terms):
        return None
    (x, low, high), scale, kernels = _kernels(model, data)
    centre, z = Dummy(real=True), Dummy(real=True)
    place, bell = unstretched(centre + kernels.width * z, low, high), exp(-(z**2) / 2) / sqrt(2 * pi)
    total = S.Zero
    for statistic, factor in terms:
        mean = closed_form(Integral(put(statistic, {x: place}) * bell, (z, S.NegativeInfinity, S.Infinity)))
        if mean.has(Integral, S.Infinity, S.NegativeInfinity):
            return None
        total += factor * data.total(put(mean, {centre: scale})) / data.size
    return total


def _kernels(model: Model, data: Observations) -> tuple[Limits, Expr, Kernels]:
    if model.discrete or len(model.variables) > 1 or data.is_symbolic:
        raise UnsupportedError('truth="smoothed" needs numerical data of one continuous variable')
    ((x, low, high),) = widest_support(model)
    if any(end in (low, high) for end in data.extremes(x)):
        raise InputError("an observation on the edge of the support cannot be smoothed: give a density")
    scale = stretched(x, low, high)
    data.require_few()
    points = [(data.at(scale, row), times) for row, times in data.rows()]
    return (x, low, high), scale, Kernels(points, _width(points))


def _width(points: list[tuple[Expr, int]]) -> Rational:
    """0.9 min(standard deviation, interquartile range/1.34) n^(-1/5), to two digits."""
    if len(points) < 2:
        raise InputError("smoothing needs at least two distinct observations")
    values = sorted((float(evaluate(point - points[0][0], 15)), times) for point, times in points)
    size = sum(times for _, times in points)
    mean = sum(value * times for value, times in values) / size
    spread = (sum((value - mean) ** 2 * times for value, times in values) / (size - 1)) ** 0.5
    quartiles = _quantile(values, 3 * size / 4) - _quantile(values, size / 4)
    return Rational(f"{0.9 * min(spread, quartiles / _NORMAL_QUARTILES or spread) * size**-0.2:.1e}")


def _quantile(values: list[tuple[float, int]], rank: float) -> float:
    for value, times in values:
        if (rank := rank - times) <= 0:
            return value
    return values[-1][0]
