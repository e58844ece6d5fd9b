"""Arithmetic on constant factors, and on values that may be infinite."""

from sympy import Expr, Mul, S, exp, gamma

from symign.algebra.brevity.sizes import shortest
from symign.algebra.building import added, applied
from symign.algebra.inspection import INFINITIES
from symign.algebra.products import product, settled
from symign.algebra.rational import expand_log
from symign.algebra.signs import is_negative, is_positive
from symign.calculus.closed.cases import NoForm

_LARGEST_SHIFT = 12


def logarithm(value: Expr) -> Expr:
    return S.Zero if value is S.One else expand_log(value)


def gamma_of(argument: Expr) -> Expr:
    """Γ of a positive argument, with a whole shift taken out where that crosses no pole."""
    argument = settled(argument)
    shift, rest = argument.as_coeff_Add()
    if not shift or argument.is_number:
        return applied(gamma, argument)
    steps = int(shift // 1)
    rest += shift - steps
    if not 0 < abs(steps) <= _LARGEST_SHIFT or not is_positive(rest):
        return applied(gamma, argument)
    if steps > 0:
        return gamma(rest) * Mul(*(rest + step for step in range(steps)))
    return gamma(rest) / Mul(*(rest + step for step in range(steps, 0)))


def scaled(coefficient: Expr, value: Expr) -> Expr:
    """coefficient · value, where the value may be infinite."""
    if value not in INFINITIES:
        whole = product(coefficient, value)
        if not value.is_Add or coefficient.is_Rational:
            return whole
        # The normaliser may be in every term. What completed a square has yet to meet it.
        spread = added(*(product(coefficient, term) for term in value.args))
        return spread if isinstance(coefficient, exp) else shortest([whole, spread])
    if is_positive(coefficient):
        return value
    if is_negative(coefficient):
        return -value
    raise NoForm


def total(values: list[Expr]) -> Expr:
    """The sum of values that may be infinite. Parts that diverge both ways say nothing of the whole."""
    infinite = {value for value in values if value in INFINITIES}
    if len(infinite) > 1:
        raise NoForm
    return infinite.pop() if infinite else added(*values)
