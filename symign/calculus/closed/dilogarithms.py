"""Integrals of the logarithm of one line over another line, between finite ends."""

from collections.abc import Callable

from sympy import Expr, S, log

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.building import dilogarithm
from symign.algebra.products import settled
from symign.algebra.signs import is_nonzero, is_positive
from symign.calculus.closed.cases import NoForm, sign_of, vanishes
from symign.calculus.closed.constants import logarithm
from symign.calculus.closed.divergence import may_be_infinite
from symign.calculus.closed.terms import Term, expand, linear
from symign.core.parameters import Parameter


def with_dilogarithms(integrand: Expr, x: Parameter, integral: Callable[[list[Term]], Expr]) -> Expr:
    """The terms of other kinds go to `integral`.

    Poles at x = 0 must cancel between the terms, so that the logarithm of that end can be left out of each.
    """
    terms = expand(integrand, x)
    if x.low.is_infinite or x.high.is_infinite or not any(_lines(term, x) for term in terms):
        raise NoForm
    if x.low == 0 and tail(integrand, x, S.Zero, "+") is not Tail.CONVERGES:
        raise NoForm
    values, others = [], []
    for term in terms:
        if lines := _lines(term, x):
            values.append(term.coefficient * (_primitive(*lines, x, x.high) - _primitive(*lines, x, x.low)))
        elif x.low == 0 and term.powers == {x: -1} and not term.rates:
            values.append(term.coefficient * logarithm(x.high))
        else:
            others.append(term)
    if may_be_infinite(rest := integral(others)):
        raise NoForm
    return sum(values, rest)


def _lines(term: Term, x: Parameter) -> tuple[Expr, Expr] | None:
    """Two different positive lines, if the term is log(first)/second."""
    bases = {power: base for base, power in term.powers.items()}
    if term.rates or len(term.powers) != 2 or set(bases) != {1, -1} or not isinstance(bases[1], log):
        return None
    first, second = bases[1].args[0], bases[-1]
    for base in (first, second):
        if not (line := linear(base, x)) or not is_nonzero(line[0]) or not is_positive(base):
            return None
    return None if first == second else (first, second)


def _primitive(first: Expr, second: Expr, x: Parameter, end: Expr) -> Expr:
    ratio = second.diff(x) / first.diff(x)
    # The value of the second line where the first vanishes.
    offset = settled(second - ratio * first)
    inner, below = (settled(line.xreplace({x: end})) for line in (first, second))
    left_out = second == x and end == 0
    if not (side := sign_of(offset)) or (not left_out and vanishes(below)):
        raise NoForm
    size = S.Zero if left_out else logarithm(below)
    if side < 0:
        value = logarithm(settled(-offset / ratio)) * size - dilogarithm(settled(below / offset))
    elif vanishes(inner):
        value = S.Zero
    else:
        value = logarithm(inner) * (size - logarithm(offset)) + dilogarithm(settled(1 - below / offset))
    return value / second.diff(x)
