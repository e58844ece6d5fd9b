"""Showing that an integral or a series is infinite, from what its integrand does at the ends."""

from sympy import Basic, Expr, Integral, S, Sum, oo

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.continuity import is_continuous
from symign.algebra.inspection import NOT_FINITE
from symign.algebra.signs import is_nonnegative
from symign.calculus.closed.cases import NoForm
from symign.core.parameters import Parameter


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
