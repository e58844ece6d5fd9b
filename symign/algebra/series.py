"""Taylor coefficients, also at a removable singularity."""

from sympy import Expr, S, Symbol

from symign.algebra.asymptotics import image
from symign.algebra.expansions.approach import Approach
from symign.algebra.expansions.cases import Bounded, constant_sign
from symign.algebra.expansions.expander import LEVELS, varies, with_enough_terms
from symign.algebra.expansions.truncated import Series, TooFewTermsError
from symign.algebra.inspection import INFINITIES
from symign.algebra.rational import is_zero, normal
from symign.core.expressions import exact
from symign.runtime.errors import InputError, UnsupportedError


def power_series(e: Expr, variable: Symbol, point: Expr, order: int, side: str = "+") -> list[Expr]:
    """The first `order` coefficients of `e` in powers of (variable - point), on one side of the point.

    >>> from sympy import exp
    >>> x = Symbol("x", real=True)
    >>> power_series(x / (exp(x) - 1), x, 0, 3)
    [1, -1/2, 1/12]
    """
    point = S(point)
    if point in INFINITIES:
        raise InputError(f"a power series needs a finite point, not {point}")
    approach = Approach(variable, image(point, side))
    form = approach.form(exact(S(e)))
    refusal = UnsupportedError(f"{e} is not shown to have a Taylor series at {variable} = {point}")
    if form.has(Bounded) or approach.scale(form) not in (None, *LEVELS[1:]):
        raise refusal

    def expansion(length: int) -> Series:
        series = approach.expand(form, LEVELS[1], length)
        if any(constant_sign(error - order + 1) <= 0 for error in series.errors):
            raise TooFewTermsError("too many terms cancel")
        return series

    coefficients = [S.Zero] * order
    for exponent, coefficient in with_enough_terms(expansion, max(order - 2, 0)).terms.items():
        if constant_sign(exponent - order + 1) > 0 or is_zero(coefficient):
            continue
        if varies(coefficient):
            coefficient = normal(coefficient)
        if not exponent.is_Integer or exponent < 0 or varies(coefficient):
            raise refusal
        coefficients[exponent] = -coefficient if side == "-" and exponent % 2 else coefficient
    return coefficients
