"""The direct posterior: the most ignorant prior, at an estimate of the truth."""

from dataclasses import dataclass
from typing import Any

from sympy import Expr, Integral, Piecewise, S, Sum, Symbol

from symign.algebra.signs import assuming, is_positive
from symign.algebra.tidy import tidy
from symign.core.expressions import as_expression, as_list
from symign.core.functionals import Deviation, Mass
from symign.core.parameters import range_of
from symign.core.spaces import Density, Empirical
from symign.geometry.volumes import mass_of
from symign.inference.action import checked_settings, direct_likelihood
from symign.inference.evidence.objective import Objective, objective
from symign.inference.intake import observations
from symign.inference.laws.law import Law
from symign.inference.laws.priors import as_prior, intersection
from symign.inference.laws.weights import exponentiated, weight
from symign.inference.model_posterior import Posterior
from symign.models.model import Model
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, NoValueError


@dataclass(frozen=True)
class AbstractPosterior:
    """`unnormalized` is (1 + βν I_δ(p : t))^(−1/ν) π, and `density` is that over its mass."""

    unnormalized: Expr

    @property
    def normalizer(self) -> Expr:
        return Mass(self.unnormalized)

    @property
    def density(self) -> Expr:
        return self.unnormalized / self.normalizer


def direct_posterior(
    model: Model | Density,
    data: Any = None,
    prior: Any = None,
    beta: Any = None,
    delta: Any = S.Zero,
    nu: Any = S.Zero,
    truth: Any = None,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Posterior | AbstractPosterior:
    """The posterior (1 + βν I_δ(p : t̂))^(−1/ν) π. The defaults, β = n and δ = ν = 0, are Bayes' theorem.

    The prior is a formula in the parameters or a member, and by default Jeffreys'. `truth` is t̂: by default
    the empirical distribution, or else "plug-in", "smoothed", a member or a density.

    >>> from symign import families
    >>> direct_posterior(families.poisson, [3, 1, 4, 1, 5, 2, 3, 2], families.gamma(2, 1))
    Posterior(rate ~ Gamma(23, 9))
    """
    if isinstance(model, Model):
        return within(timeout, lambda: _on_model(model, data, prior, (beta, delta, nu), truth, timeout))
    if not isinstance(model, Density) or not model.given:
        raise InputError(f"expected a model, or a density that is given a space of theories, not {model!r}")
    if prior is None:
        raise InputError("an abstract model has no Jeffreys' prior: give a density on its space of theories")
    points = [] if data is None else as_list(data)
    beta, delta, nu = _settings(len(points), beta, delta, nu)
    deviation = Deviation(delta, model, Empirical(points) if truth is None else truth)
    return AbstractPosterior(direct_likelihood(deviation, beta, nu) * as_expression(prior, "the prior"))


def _settings(size: Any, beta: Any, delta: Any, nu: Any) -> tuple[Expr, Expr, Expr]:
    if beta is None and size == 0:
        raise InputError("without data, beta has no default: give it a value")
    return checked_settings(size if beta is None else beta, delta, nu)


def _on_model(
    model: Model, data: Any, prior: Any, settings: tuple[Any, Any, Any], truth: Any, timeout: float | None
) -> Posterior:
    parameters = model.parameters
    if not parameters or any(range_of(one).integer for one in parameters):
        raise InputError(f"a posterior needs one or more continuous parameters, not {list(parameters)}")
    seen = observations(model, data)
    if seen is None and truth is None:
        raise InputError("give data, or a density as `truth`")
    beta, delta, nu = _settings(0 if seen is None else seen.size, *settings)
    if any(one.has(*parameters, *model.variables) for one in (beta, delta, nu)):
        raise InputError("beta, delta and nu must not hold the model's parameters or variables")
    fit = objective(model, seen, delta, truth)
    if fit.up_to_constant and nu != 0:
        raise InputError(
            "the deviation from continuous or symbolic data is known only up to a constant, which matters "
            'unless nu = 0: choose `truth`, as "plug-in", "smoothed", a member or a density'
        )
    formula, prior_region = as_prior(model, prior)
    region = intersection(fit.region, prior_region)
    # Of the terms that the truth alone gives, its mass is known even where its entropy is not.
    log_scale, factor = weight(fit.deviation, beta, nu, parameters)
    log_scale += beta if fit.up_to_constant else 0
    log_bayes_scale = None
    if seen and truth is None and (beta, delta, nu) == (seen.size, 0, 0):
        log_bayes_scale = _log_bayes_scale(fit, beta, parameters)
    facts, before = seen.facts(model) if seen else (), Law(formula, prior_region)
    with assuming(*facts):
        is_bounded = _is_bounded(model, delta)
        law = Law(factor * formula, region, before if is_bounded else None)
        if law.condition is S.false:
            cause = "for 0 < delta < 1 the deviation is bounded, so " if is_bounded else "give more data, or "
            raise NoValueError(
                f"the posterior is improper, as its mass is infinite: {cause}take a proper prior"
            )
        if not law.match and law.mass == 0:
            raise NoValueError("the posterior has mass 0: the prior allows no member that fits the data")
    return Posterior(
        model, beta, delta, nu, fit.up_to_constant, law, before, log_scale, log_bayes_scale, facts, timeout
    )


def _is_bounded(model: Model, delta: Expr) -> bool:
    """Whether I_δ(p : t), which is at most c_p/(1 − δ) + c_t/δ, is bounded over the model."""
    if not (is_positive(delta) and is_positive(1 - delta)):
        return False
    return not mass_of(model).has(*model.parameters, Integral, Sum, S.Infinity)


def _log_bayes_scale(fit: Objective, size: Expr, parameters: tuple[Symbol, ...]) -> Expr:
    """The logarithm of the constant that turns the weight into the likelihood."""
    if not isinstance(fit.log_likelihood, Piecewise):
        return exponentiated(fit.log_likelihood, parameters)[0]
    # A weight by cases keeps its constant.
    return tidy(fit.log_likelihood.args[0].expr + size * fit.deviation.args[0].expr)
