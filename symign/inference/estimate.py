"""The δ-projection of the data onto a model."""

from typing import Any

from sympy import Basic, Expr, Sum, Symbol

from symign.algebra.signs import assuming, is_nonnegative, is_positive
from symign.core.expressions import as_expression, exact
from symign.geometry.regions import ranges
from symign.geometry.volumes import mass_of
from symign.inference.data import Observations
from symign.inference.evidence.objective import objective
from symign.inference.intake import observations
from symign.inference.optima.global_minimum import global_minimum
from symign.models.model import Model
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, NoValueError, UnsupportedError
from symign.runtime.guards import check_digits


def estimate(
    model: Model,
    data: Any,
    delta: Any = 0,
    truth: Any = None,
    *,
    digits: int = 15,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> dict[Symbol, Expr]:
    """The parameters at which I_δ(p : t) is least. At δ = 0 that is maximum likelihood.

    For continuous data with δ > 0 and no `truth`, Σ p(x_i)^δ is maximised, which suits location models only.

    >>> from symign import families
    >>> estimate(families.bernoulli, [1, 1, 0], delta=0.5)
    {p: 2/3}
    """
    if not isinstance(model, Model) or not model.parameters:
        raise InputError(f"expected a model with parameters to estimate, not {model!r}")
    check_digits(digits)
    order = exact(as_expression(delta, "delta"))
    return within(timeout, lambda: _estimate(model, observations(model, data), order, truth, digits))


def _estimate(
    model: Model, data: Observations | None, order: Expr, truth: Any, digits: int
) -> dict[Symbol, Expr]:
    if data is not None and truth is None and order != 0 and not model.discrete:
        return _by_bare_sum(model, data, order, digits)
    target = objective(model, data, order, truth)
    if isinstance(truth, str) and truth == "plug-in":
        # A member of the model is its own projection.
        target = objective(model, data)
    with assuming(*_facts(model, data, target.deviation)):
        return global_minimum(target.deviation, target.region, digits)


def _by_bare_sum(model: Model, data: Observations, order: Expr, digits: int) -> dict[Symbol, Expr]:
    """Ties count in full: for continuous data they come from rounding, and are no atoms."""
    remedy = 'the sum of p(x_i)^delta suits location models only; give `truth`, such as "plug-in"'
    if not (is_positive(order) and is_nonnegative(1 - order)):
        raise InputError(f"for continuous data without `truth`, delta must lie in [0, 1], but it is {order}")
    if model.support.has(*model.parameters) or mass_of(model).has(*model.parameters):
        raise UnsupportedError(f"the support or the mass of {model.name} is not shown to be fixed: {remedy}")
    total = data.written_out(model.density**order)
    try:
        return global_minimum(-total, ranges(model.parameters), digits)
    except NoValueError as error:
        if "unbounded" not in str(error):
            raise
        raise NoValueError(f"{error}: {remedy}") from error


def _facts(model: Model, data: Observations | None, deviation: Expr) -> list[Basic]:
    """What the support and the Cauchy-Schwarz inequality say of symbolic data."""
    if data is None or not data.is_symbolic:
        return []
    sums = {one.function: one for one in sorted(deviation.atoms(Sum), key=str)}
    spreads = [sums[f**2] * data.size - one**2 >= 0 for f, one in sums.items() if f**2 in sums]
    return [*data.facts(model), *spreads]
