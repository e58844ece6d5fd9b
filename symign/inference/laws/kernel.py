"""The weight that a direct posterior gives the prior, as a constant times a function of the parameters."""

from collections.abc import Sequence

from sympy import Add, Basic, Expr, Mul, Piecewise, S, Symbol, exp, log

from symign.inference.action import direct_likelihood
from symign.inference.data import Data, Observations
from symign.inference.optima.profiles import separated_terms
from symign.models.model import Model


def weight(deviation: Expr, beta: Expr, nu: Expr, parameters: Sequence[Symbol]) -> tuple[Expr, Expr]:
    """The logarithm of the constant, which may be huge, and the function."""
    if deviation is S.Infinity:
        return S.Zero, S.Zero
    if isinstance(deviation, Piecewise):
        branches = [(weight(value, beta, nu, parameters), case) for value, case in deviation.args]
        return S.Zero, Piecewise(*((exp(constant) * rest, case) for (constant, rest), case in branches))
    if nu != 0:
        return S.Zero, direct_likelihood(deviation, beta, nu)
    return exponentiated(-beta * deviation, parameters)


def exponentiated(exponent: Expr, parameters: Sequence[Symbol]) -> tuple[Expr, Expr]:
    """The constant part of `exponent`, and exp of the rest with its logarithms turned into powers."""
    factors: dict[Expr, list[Expr]] = {S.One: []}
    for factor, part in separated_terms(exponent, parameters):
        factors.setdefault(part, []).append(factor)
    constant = Add(*factors.pop(S.One))
    powers = [part.args[0] ** Add(*times) for part, times in factors.items() if isinstance(part, log)]
    rest = Add(*(Add(*times) * part for part, times in factors.items() if not isinstance(part, log)))
    return constant, Mul(*powers) * exp(rest)


def facts_about(model: Model, data: Observations | None) -> tuple[Basic, ...]:
    """What lying in the support says of symbolic data."""
    if data is None or not data.is_symbolic:
        return ()
    facts = []
    for place, (x, low, high) in enumerate(model.support):
        if isinstance(data.source, Data):
            values = [(data.total(x), data.size)]
        else:
            values = [(row[place], S.One) for row, _ in data.rows()]
        for end, side in ((low, 1), (high, -1)):
            if not (end.is_infinite or end.has(*model.parameters, *model.variables)):
                gaps = [side * (value - count * end) for value, count in values]
                facts += [gap >= 0 if model.discrete else gap > 0 for gap in gaps]
    return tuple(fact for fact in facts if fact.is_Relational)
