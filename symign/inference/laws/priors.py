"""What users give as a prior, as a formula on a region of the parameters."""

from typing import Any

from sympy import DiracDelta, Expr, Max, Min, S, Tuple

from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonpositive, refine
from symign.calculus.supports import put
from symign.core.expressions import as_expression, exact
from symign.core.members import Member
from symign.geometry.geometry import Geometry
from symign.geometry.regions import Limits, Region, ranges
from symign.models import checks
from symign.models.model import Model
from symign.runtime.errors import InputError, UnsupportedError


def intersection(first: Region, second: Region) -> list[Limits]:
    ends = {variable: (low, high) for variable, low, high in second}
    region = [
        (variable, refine(Max(low, ends[variable][0])), refine(Min(high, ends[variable][1])))
        for variable, low, high in first
    ]
    for variable, low, high in region:
        if not (low.is_infinite or high.is_infinite) and is_nonpositive(high - low):
            raise InputError(f"the prior gives no mass to the values of {variable} that are possible")
    return region


def as_prior(model: Model, prior: Any) -> tuple[Expr, list[Limits]]:
    """The prior's formula in the model's parameters, and the region off which it is zero."""
    if prior is None:
        return _jeffreys(model), ranges(model.parameters)
    if isinstance(prior, Model):
        raise InputError(
            f"a prior is one density, not a model: call {prior.name} with its parameters' values"
        )
    formula = exact(as_expression(prior, "the prior"))
    refuse_atoms(formula)
    if isinstance(formula, Member):
        return _from_member(model, formula)
    if formula.has(Member):
        raise InputError("a prior is one member or a formula: inside a formula, write member.at(parameter)")
    check_symbols(model, formula, "the prior")
    if formula.has(S.NaN, S.ComplexInfinity) or formula.is_infinite or is_zero(formula):
        raise InputError(f"a prior must be finite, and positive somewhere, but it is {formula}")
    checks.check_density(formula, Tuple(*ranges(model.parameters)), False)
    return formula, ranges(model.parameters)


def refuse_atoms(prior: Expr) -> None:
    if prior.has(DiracDelta):
        raise UnsupportedError(
            "a prior must be a density, with no DiracDelta: take each point mass as a model of its own"
        )


def check_symbols(model: Model, formula: Any, role: str) -> None:
    """Refuse the model's variables, and namesakes of its parameters, which would pass for constants."""
    names = {one.name for one in model.parameters}
    for symbol in sorted(formula.free_symbols - set(model.parameters), key=str):
        if str(symbol) in names:
            raise InputError(
                f"{role} holds a symbol {symbol} that is not the model's parameter of that name, as its "
                "range differs: take it from model.parameters"
            )
        if symbol in model.variables:
            raise InputError(f"{role} must be in the parameters {model.parameters}, but it holds {symbol}")


def _jeffreys(model: Model) -> Expr:
    try:
        return Geometry(model, timeout=None).jeffreys_prior()
    except (InputError, UnsupportedError) as error:
        raise type(error)(f"Jeffreys' prior is not available, so give a prior: {error}") from error


def _from_member(model: Model, member: Member) -> tuple[Expr, list[Limits]]:
    if member.discrete or len(member.variables) != len(model.parameters):
        raise InputError(
            f"the prior must be a continuous density with one variable for each of {model.parameters}, "
            f"and {member} is not"
        )
    if shared := (member.free_symbols - set(member.variables)) & set(model.parameters):
        raise InputError(f"the prior {member} has the model's parameter {min(shared, key=str)} as a constant")
    renaming = dict(zip(member.variables, model.parameters, strict=True))
    support = [tuple(put(part, renaming) for part in limits) for limits in member.support]
    return put(member.density, renaming), intersection(ranges(model.parameters), support)
