"""Exponential families, recognised from their densities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from sympy import Add, Expr, ImmutableMatrix, Integral, KroneckerDelta, Mul, S, Sum, Symbol, exp

from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import is_negative, is_positive
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.calculus.supports import put, ranged
from symign.calculus.variational.isolate import isolate
from symign.core.functionals import Mean
from symign.core.parameters import Range, fresh
from symign.geometry.elimination import solutions
from symign.geometry.volumes import mass_of
from symign.models.model import Model
from symign.models.ranks import has_full_rank, is_independent
from symign.models.statistics import separate
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, UnsupportedError


@dataclass(frozen=True)
class Chart:
    """The model's `parameters` and a `potential`, as formulas in new `coordinates`.

    They hold at the points that members have, which need not fill the ranges of the coordinates.
    """

    coordinates: tuple[Symbol, ...]
    parameters: dict[Symbol, Expr]
    potential: Expr


@dataclass(frozen=True)
class ExponentialFamily:
    """p = carrier · exp(natural · statistics − potential), with `mean` the expected statistics.

    The `dual_potential` is natural · mean − potential. All are written in the model's parameters.
    """

    model: Model = field(repr=False)
    statistics: tuple[Expr, ...]
    carrier: Expr
    natural: tuple[Expr, ...]
    mean: tuple[Expr, ...]
    potential: Expr
    dual_potential: Expr
    timeout: float | None = field(repr=False, compare=False)

    @property
    def is_curved(self) -> bool:
        """Whether there are more statistics than parameters."""
        return len(self.statistics) > len(self.model.parameters)

    @cached_property
    def in_natural(self) -> Chart:
        """The log-partition potential in the natural coordinates theta_1, theta_2, ..."""
        return within(self.timeout, lambda: self._chart("natural", "theta", self.natural, self.potential))

    @cached_property
    def in_mean(self) -> Chart:
        """The dual potential in the mean coordinates eta_1, eta_2, ..."""
        return within(self.timeout, lambda: self._chart("mean", "eta", self.mean, self.dual_potential))

    def _chart(self, kind: str, letter: str, values: Sequence[Expr], potential: Expr) -> Chart:
        if self.is_curved:
            raise InputError(f"the family is curved, so its {kind} coordinates cannot vary freely")
        beside = (self.model.density, self.model.support)
        forward = {fresh(f"{letter}_{k}", _side(one), *beside): one for k, one in enumerate(values, start=1)}
        inverse = _solved([new - value for new, value in forward.items()], self.model.parameters)
        # The steps of a solution may hold only under conditions, so the way back is checked.
        if inverse is None or not all(is_zero(put(value, forward) - old) for old, value in inverse.items()):
            raise UnsupportedError(f"found no formula for the parameters in the {kind} coordinates {values}")
        parameters = {one: inverse[one] for one in self.model.parameters}
        return Chart(tuple(forward), parameters, tidy(put(potential, inverse)))


def exponential_family(model: Model, *, timeout: float | None = DEFAULT_TIMEOUT) -> ExponentialFamily:
    """The minimal exponential form of a model of mass 1.

    >>> from symign import families
    >>> poisson = exponential_family(families.poisson)
    >>> poisson.statistics, poisson.natural, poisson.in_natural.potential
    ((k,), (log(rate),), exp(theta_1))
    """
    if not isinstance(model, Model) or not model.parameters:
        raise InputError(f"an exponential family is a Model with parameters, not {model!r}")
    return within(timeout, lambda: _recognised(model, timeout))


def _recognised(model: Model, timeout: float | None) -> ExponentialFamily:
    parameters = model.parameters
    for parameter in parameters:
        if parameter.is_integer:
            raise InputError(f"{parameter} is an integer: leave it out of the parameters, to hold it fixed")
        if model.support.has(parameter):
            raise InputError(f"the support moves with {parameter}, so this is no exponential family")
    try:
        statistics, natural, log_carrier, constant, zeros = separate(model)
    except UnsupportedError as error:
        raise UnsupportedError(f"not recognised as an exponential family: {error}") from None
    mass = mass_of(model)
    if not is_zero(mass - 1):
        refusal = UnsupportedError if mass.has(Integral, Sum) else InputError
        raise refusal(f"an exponential family needs mass 1, but the mass comes out as {mass}: divide by it")
    slopes = ImmutableMatrix(len(natural), len(parameters), lambda i, j: natural[i].diff(parameters[j]))
    if len(natural) < len(parameters) or not has_full_rank(slopes):
        raise InputError(f"the density depends only on {natural}, which is not shown to fix the parameters")
    inside = ranged(model.support, model.discrete, model.density, model.support)
    # The statistics of a table are independent by construction.
    formulas = [put(one, inside) for one in statistics if not one.has(KroneckerDelta)]
    if not (is_independent(natural, parameters) and is_independent(formulas, list(inside.values()))):
        raise UnsupportedError(f"the model is an exponential family, but {statistics} may not be minimal")
    fixed, moving = constant.expand(log=False).as_independent(*parameters, as_Add=True)
    potential = tidy(-moving)
    if len(natural) > len(parameters):
        mean = tuple(tidy(closed_form(Mean(one, model(*parameters)))) for one in statistics)
    else:
        gradient = ImmutableMatrix([potential.diff(one) for one in parameters])
        rows = slopes.T.row_join(gradient).applyfunc(normal).tolist()
        mean = tuple(tidy(one) for (one,) in solutions(rows, normal, lambda entry: not is_zero(entry)))
    carrier = tidy(Mul(*map(exp, Add.make_args((log_carrier + fixed).expand(log=False)))))
    carrier *= Mul(*(1 - KroneckerDelta(model.variables[0], outcome) for outcome in zeros))
    dual = tidy(Add(*(a * b for a, b in zip(natural, mean, strict=True))) - potential)
    return ExponentialFamily(model, statistics, carrier, natural, mean, potential, dual, timeout)


def _side(value: Expr) -> Range:
    return Range(S.Zero if is_positive(value) else -S.Infinity, S.Zero if is_negative(value) else S.Infinity)


def _solved(equations: list[Expr], unknowns: Sequence[Symbol]) -> dict[Symbol, Expr] | None:
    """One unknown at a time, from the equation that holds the fewest."""
    if not unknowns:
        return {}
    equations = sorted(equations, key=lambda one: len(one.free_symbols & set(unknowns)))
    for equation, unknown in product(equations, unknowns):
        if root := isolate(equation, unknown):
            others = [tidy(put(one, {unknown: root.value})) for one in equations if one is not equation]
            rest = _solved(others, [one for one in unknowns if one != unknown])
            return None if rest is None else {**rest, unknown: tidy(put(root.value, rest))}
    return None
