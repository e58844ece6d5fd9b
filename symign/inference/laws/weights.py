"""The weight that a direct posterior gives the prior, as a constant times a function of the parameters."""

from collections.abc import Sequence

from sympy import Add, Expr, Mul, Piecewise, S, Symbol, exp, log

from symign.inference.action import direct_likelihood
from symign.inference.optima.exact_rules import separated_terms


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
