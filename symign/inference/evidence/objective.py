"""The deviation of a model's members from the data, or from a density that stands for the truth."""

from dataclasses import dataclass
from typing import Any

from sympy import Add, Basic, Expr, Integer, Integral, Piecewise, S, log

from symign.algebra.signs import assuming, is_negative, is_nonnegative, is_nonpositive, is_positive, refine
from symign.calculus.integrate import closed_form
from symign.calculus.members import lower
from symign.core.expressions import as_expression, exact
from symign.core.functionals import Deviation, Mass
from symign.core.members import Member
from symign.core.spaces import Empirical
from symign.geometry.regions import Region
from symign.geometry.volumes import mass_of
from symign.inference.data import Observations
from symign.inference.evidence.likelihood import cut_region, log_likelihood, margins
from symign.inference.evidence.smoothing import smoothed, smoothed_mean_log, smoothed_overlap
from symign.inference.optima.fitted import exact_minimum
from symign.models.model import Model
from symign.runtime.errors import InputError, UnsupportedError

_CHOICES = '"plug-in" (the maximum-likelihood member), "smoothed" (a kernel estimate), a member or a density'


@dataclass(frozen=True)
class Objective:
    """I_δ(p : t) in the model's parameters. It is infinite off `region`, where the formula does not hold.

    `log_likelihood` is None without data, and holds where the support covers them. `truth` is None for
    the empirical distribution.
    """

    deviation: Expr
    log_likelihood: Expr | None
    region: Region
    up_to_constant: bool = False
    truth: Member | None = None


def objective(model: Model, data: Observations | None, delta: Any = 0, truth: Any = None) -> Objective:
    """The deviation of order `delta` from `truth`, which by default is the empirical distribution."""
    order = exact(as_expression(delta, "delta"))
    if order.is_real is False or order is S.NaN or order.has(*model.parameters, *model.variables):
        raise InputError(f"delta must be a real number, or a symbol that the model does not use, not {order}")
    if truth is not None:
        return _from_density(model, data, order, truth)
    if data is None:
        raise InputError("give data, or a density as `truth`")
    if order == 0:
        return _from_likelihood(model, data)
    if not model.discrete:
        raise InputError(
            f"the empirical distribution of continuous data is singular, so its deviation of order {order} "
            f"does not depend on the data: choose `truth`, as {_CHOICES}"
        )
    return _from_frequencies(model, data, order)


def _where(condition: Basic, value: Expr, otherwise: Expr = S.Infinity) -> Expr:
    return value if condition is S.true else Piecewise((value, condition), (otherwise, True))


def _from_likelihood(model: Model, data: Observations) -> Objective:
    region, condition = cut_region(model.parameters, margins(model, data))
    total = log_likelihood(model, data)
    deviation = mass_of(model) - Add(*(term / data.size for term in Add.make_args(total)))
    is_whole = model.discrete and not data.is_symbolic
    if is_whole:
        shares = {Integer(times) / data.size: rows for times, rows in data.multiplicities().items()}
        deviation += Add(*(rows * share * log(share) for share, rows in shares.items())) - 1
    return Objective(
        _where(condition, deviation), _where(condition, total, S.NegativeInfinity), region, not is_whole
    )


def _from_frequencies(model: Model, data: Observations, order: Expr) -> Objective:
    member, gaps = model(*model.parameters), margins(model, data)
    region, condition = cut_region(model.parameters, gaps)
    total = _where(condition, log_likelihood(model, data), S.NegativeInfinity)
    if not is_negative(order):
        region, condition = cut_region(model.parameters, [])
    if not data.is_symbolic and is_positive(1 - order) and (is_negative(order) or is_positive(order)):
        density = member.at(model.variables) if gaps and is_positive(order) else lower(model.density)
        overlap = data.total(density**order, 1 - order) / data.size ** (1 - order)
        deviation = (order * mass_of(model) + 1 - order - overlap) / (order * (1 - order))
        return Objective(_where(condition, deviation), total, region)
    if len(model.variables) > 1:
        raise UnsupportedError(f"the deviation of order {order} from these data needs a single variable")
    data.require_few()
    points = [point for point, times in data.counts().items() for _ in range(times)]
    return Objective(_finite(closed_form(Deviation(order, member, Empirical(points)))), total, region)


def _from_density(model: Model, data: Observations | None, order: Expr, truth: Any) -> Objective:
    fit = None if data is None else _from_likelihood(model, data)
    target = _truth(model, data, fit, truth)
    gaps = []
    # The zeros of a density by cases make its support smaller than its ends say.
    if not any(one.density.has(Piecewise) for one in (model, target)):
        for (_, *ours), (_, *theirs) in zip(model.support, target.support, strict=True):
            for our, their, side in zip(ours, theirs, (1, -1), strict=True):
                if our.has(*model.parameters) and not (our - their).has(*model.variables, *target.variables):
                    gaps.append(side * their if their.is_infinite else side * (their - our))
    gaps = gaps if is_nonpositive(order) else [-gap for gap in gaps] if is_nonnegative(order - 1) else []
    region, _ = cut_region(model.parameters, gaps)
    deviation = Deviation(order, model(*model.parameters), target)
    with assuming(*(gap >= 0 for gap in gaps if gap.free_symbols)):
        if data is not None and isinstance(truth, str) and truth == "smoothed":
            # No rule closes an integral over a mixture, and trying takes long.
            if mass_of(model) == 1 and (overlap := smoothed_overlap(model, data, order)) is not None:
                value = (1 - overlap) / (order * (1 - order))
            elif order == 0 and (cross := smoothed_mean_log(model, data)) is not None:
                entropy = -Integral(target.density * log(target.density), *target.support)
                value = mass_of(model) - 1 - entropy - cross
            else:
                masses = {lower(Mass(target)): S.One, lower(Mass(model(*model.parameters))): mass_of(model)}
                value = lower(deviation).xreplace(masses)
        else:
            value = closed_form(deviation)
        value = refine(value) if gaps else value
    return Objective(_finite(value), None if fit is None else fit.log_likelihood, region, truth=target)


def _truth(model: Model, data: Observations | None, fit: Objective | None, truth: Any) -> Member:
    if isinstance(truth, str):
        if truth not in ("plug-in", "smoothed"):
            raise InputError(f"`truth` is {_CHOICES}, not {truth!r}")
        if data is None or fit is None:
            raise InputError(f"truth={truth!r} is made from the data, and none came")
        if truth == "smoothed":
            return smoothed(model, data)
        best = exact_minimum(fit.deviation, fit.region)
        try:
            return model(*(best[one] for one in model.parameters))
        except InputError as error:
            raise InputError(f"the likelihood is greatest at no member of the model: {error}") from error
    if not isinstance(truth, Member):
        density = exact(as_expression(truth, "`truth`"))
        if model.support.has(*model.parameters):
            raise InputError("the model's support moves, so `truth` needs one of its own: give a member")
        names = {one.name: one for one in model.variables}
        density = density.xreplace({one: names.get(str(one), one) for one in density.free_symbols})
        truth = Model(density, model.support, [], model.discrete, "t")()
    if truth.discrete != model.discrete or len(truth.variables) != len(model.variables):
        raise InputError("`truth` and the model must both be discrete or continuous, in as many variables")
    if shared := sorted(map(str, truth.free_symbols & set(model.parameters))):
        raise InputError(f"`truth` holds the model's parameter {shared[0]}: give it a value or another name")
    return truth


def _finite(deviation: Expr) -> Expr:
    if deviation is S.Infinity:
        raise InputError(
            "the deviation is infinite for every value of the parameters, as when one of the model and "
            "the truth has mass where the other has none: take delta between 0 and 1"
        )
    return deviation
