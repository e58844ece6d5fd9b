"""Showing that an integral or a series is infinite, from what its integrand does at the ends."""

from sympy import (
    Abs,
    Basic,
    Expr,
    Integral,
    Max,
    Min,
    S,
    Sum,
    atan,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    gamma,
    log,
    loggamma,
    oo,
    sin,
    sinh,
    tanh,
)

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.inspection import NOT_FINITE
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive
from symign.calculus.closed.cases import NoForm
from symign.core.parameters import Parameter

_ENTIRE = (exp, sin, cos, sinh, cosh, tanh, atan, erf, erfc, Abs, Max, Min)
_ON_POSITIVES = (log, gamma, loggamma)


def is_continuous(expression: Expr, *variables: Basic) -> bool:
    """Whether `expression` is shown to be finite and continuous on the ranges of the variables."""
    if expression in variables or not expression.has(*variables):
        return True
    if expression.is_Pow:
        base, power = expression.args
        if power.is_integer:
            defined = is_nonnegative(power) or is_nonzero(base)
        else:
            defined = is_positive(base) or (is_positive(power) and is_nonnegative(base))
    elif isinstance(expression, _ON_POSITIVES):
        defined = is_positive(expression.args[0])
    else:
        defined = expression.is_Add or expression.is_Mul or isinstance(expression, _ENTIRE)
    return bool(defined) and all(is_continuous(part, *variables) for part in expression.args)


def may_be_infinite(expression: Basic) -> bool:
    """Whether an infinity occurs as a value, and not merely as the end of a range."""
    if expression.is_Atom:
        return expression in NOT_FINITE
    if isinstance(expression, Integral | Sum):
        return may_be_infinite(expression.function)
    return any(may_be_infinite(part) for part in expression.args)


def signed_infinity(shape: Expr) -> Expr:
    """The integral or sum of a term that does not converge absolutely, if it keeps one sign."""
    if is_nonnegative(shape):
        return oo
    if is_nonnegative(-shape):
        return -oo
    raise NoForm


def infinite_value(tails: list[Tail]) -> Expr:
    """The value of an integral with these tails, if that is infinite."""
    unsettled = set(tails) - {Tail.CONVERGES}
    if unsettled == {Tail.PLUS_INFINITY}:
        return oo
    if unsettled == {Tail.MINUS_INFINITY}:
        return S.NegativeInfinity
    raise NoForm


def divergent_integral(integrand: Expr, x: Parameter) -> Expr:
    if not is_continuous(integrand, x):
        raise NoForm
    tails = [tail(integrand, x, x.low, "+"), tail(integrand, x, x.high, "-")]
    if Tail.PLUS_INFINITY in tails and is_nonnegative(integrand):
        return oo
    return infinite_value(tails)
