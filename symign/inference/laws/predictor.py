"""The δ-predictor: the density whose δ-coordinates are the mean of the model's."""

from sympy import And, Expr, Piecewise, S, Symbol, exp

from symign.algebra.rational import expand_log
from symign.algebra.signs import is_positive
from symign.calculus.integrate import closed_form
from symign.calculus.supports import put, ranged
from symign.core.members import Member
from symign.core.samples import unused
from symign.geometry.regions import integral, integral_where, margins
from symign.inference.evidence.likelihood import widest_support
from symign.inference.laws.law import Law, tidied, where
from symign.models.model import Model
from symign.runtime.errors import NoValueError, UnsupportedError


def predictor(model: Model, law: Law, delta: Expr) -> Member:
    """⟨p^δ⟩^(1/δ), or exp⟨log p⟩ at δ = 0, with means under `law`."""
    parameters, support = model.parameters, widest_support(model)
    inside = ranged(support, model.discrete, model.density, integral(law.kernel, law.region))
    moving = [put(margin, inside) >= 0 for margin in margins(model.support) if margin.has(*parameters)]
    if delta != 0 and not is_positive(delta):
        raise UnsupportedError(f"the predictor needs to know whether delta is 0, but it is {delta}")
    if moving and delta == 0:
        raise UnsupportedError("where the support moves with the parameters, the predictor needs delta > 0")

    def averaged(density: Expr) -> Expr:
        if isinstance(density, Piecewise) and not any(one.cond.has(*parameters) for one in density.args):
            return Piecewise(*((averaged(value), case) for value, case in density.args))
        if density == 0:
            return density
        if moving:
            total = closed_form(integral_where(density**delta * law.kernel, law.region, And(*moving)))
            return where(tidied((total * law.reciprocal) ** (1 / delta)), law.condition)
        mean, condition = law.mean(expand_log(density) if delta == 0 else density**delta)
        if condition is S.false:
            raise NoValueError(f"the predictor of order {delta} does not exist: its integral diverges")
        return where(tidied(exp(mean) if delta == 0 else mean ** (1 / delta)), condition)

    # An observation may bear the name of the model's variable.
    taken = integral(law.kernel, law.region).free_symbols
    names = {str(one) for one in taken | model.density.free_symbols}
    outside = {
        x: Symbol(unused(x.name, names), **({"integer": True} if model.discrete else {"real": True}))
        for x in model.variables
        if x in taken
    }
    density = put(averaged(put(model.density, inside)), {new: outside.get(x, x) for x, new in inside.items()})
    return Member(density, [[put(part, outside) for part in one] for one in support], model.discrete, "t")
