"""The signs that the form of an expression and the ranges show at a glance. No fact is used."""

from functools import lru_cache, reduce

from sympy import Abs, Expr, Rational, S, Symbol, exp, gamma

from symign.algebra.inequalities.function_signs import RULES, power_sign
from symign.algebra.inequalities.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    REAL,
    ZERO,
    of_number,
    of_product,
    of_sum,
)
from symign.core.parameters import range_of


@lru_cache(maxsize=1 << 15, typed=True)
def evident_sign(expression: Expr) -> int:
    if expression.is_Rational:
        return of_number(expression.p)
    if expression.is_Symbol:
        return _beside(expression, S.Zero) & (REAL & ~ZERO if expression.is_zero is False else REAL)
    if expression.is_Mul:
        return reduce(of_product, map(evident_sign, expression.args))
    if expression.is_Add:
        number, *terms = expression.args
        if number.is_Rational and len(terms) == 1:
            slope, rest = terms[0].as_coeff_Mul(rational=True)
            if rest.is_Symbol:
                return of_product(of_number(slope.p), _beside(rest, -number / slope))
        return reduce(of_sum, map(evident_sign, expression.args))
    if expression.is_Pow:
        return power_sign(evident_sign, *expression.args)
    if type(expression) in (exp, gamma, Abs):
        return RULES[type(expression)](evident_sign, *expression.args)
    return POSITIVE if expression is S.Pi or expression is S.Exp1 else ANY


def _beside(symbol: Symbol, level: Rational) -> int:
    """The sign of symbol − level."""
    low, high, includes_low, includes_high, _ = range_of(symbol)
    signs = REAL
    if low.is_Rational:
        signs &= of_sum(
            of_number(low.p * level.q - level.p * low.q), NONNEGATIVE if includes_low else POSITIVE
        )
    if high.is_Rational:
        signs &= of_sum(
            of_number(high.p * level.q - level.p * high.q), NONPOSITIVE if includes_high else NEGATIVE
        )
    return signs
