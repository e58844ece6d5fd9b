"""Powers, exponentials, logarithms and absolute values, split into factors wherever signs allow.

Every rule holds on the principal branch, so nothing depends on an expression being real unless it is shown.
"""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Abs, Expr, I, Mul, Pow, Rational, S, log, pi

from symign.algebra.building import added, applied, multiplied, prime_powers
from symign.algebra.fields.extensions import Atom, Factors, Meaning, Power, product_of
from symign.algebra.signs import is_nonnegative, is_nonpositive, is_positive, is_real


class Forms(NamedTuple):
    """The normal form, which the rules need for arguments."""

    normal: Callable[[Expr], Expr]
    factors: Callable[[Expr], tuple[Rational, Factors]]
    # A sum of rational multiples of units.
    terms: Callable[[Expr], list[tuple[Rational, Expr]]]


def split(expression: Expr, forms: Forms) -> Factors:
    """Non-negative bases with real exponents, and at most one other factor, to the power 1."""
    number, factors = forms.factors(expression)
    if number == 0:
        return [(S.Zero, S.One)]
    sign, pieces, rest = 1 if number > 0 else -1, prime_powers(abs(number)), []
    for base, exponent in factors:
        if is_nonnegative(base) and is_real(exponent):
            pieces.append((base, exponent))
        elif exponent.is_Integer and is_nonpositive(base):
            pieces.append((-base, exponent))
            sign *= (-1) ** (exponent.p % 2)
        elif exponent.is_Integer and exponent.p % 2 == 0 and is_real(base):
            pieces.append((Abs(base), exponent))
        else:
            rest.append((base, exponent))
    if len(rest) == 1 and rest[0][1].is_Integer and is_real(rest[0][0]) and is_positive(expression):
        return [*pieces, (sign * rest[0][0], rest[0][1])]
    return pieces if sign == 1 and not rest else [*pieces, (product_of(rest, S(sign)), S.One)]


def power_meaning(base: Expr, exponent: Expr, forms: Forms) -> Meaning:
    pieces = [(base, S.One)] if base is S.Exp1 else split(base, forms)
    if pieces == [(0, 1)]:
        return S.Zero if is_positive(exponent) else Atom(Pow(0, forms.normal(exponent), evaluate=False))
    powers = []
    for piece, inner in pieces:
        total = multiplied(inner, exponent)
        if piece is not S.Exp1 and total.has(log) and is_positive(piece):
            piece, total = S.Exp1, total * log(piece)
        for multiple, unit in forms.terms(total):
            powers.append(_exponential(multiple, unit) if piece is S.Exp1 else Power(piece, unit, multiple))
    return powers


def _exponential(multiple: Rational, unit: Expr) -> Power:
    """exp(a log u) is u^a, and iπ is log(−1)."""
    parts = Mul.make_args(unit)
    logarithms = [part for part in parts if isinstance(part, log)]
    if len(logarithms) == 1:
        return Power(logarithms[0].args[0], unit / logarithms[0], multiple)
    if I in parts and pi in parts:
        return Power(S.NegativeOne, Mul(*(part for part in parts if part not in (I, pi))), multiple)
    return Power(S.Exp1, unit, multiple)


def log_meaning(argument: Expr, forms: Forms) -> Meaning:
    pieces = split(argument, forms)
    total = added(*(multiplied(exponent, applied(log, base)) for base, exponent in pieces))
    return Atom(total) if isinstance(total, log) and len(pieces) == 1 else total


def abs_meaning(argument: Expr, forms: Forms) -> Meaning:
    if is_nonnegative(argument) or is_nonpositive(argument):
        return argument if is_nonnegative(argument) else -argument
    number, factors = forms.factors(argument)
    total = abs(number) * Mul(*(_size(base, exponent) for base, exponent in factors))
    return Atom(total) if isinstance(total, Abs) and len(factors) == 1 else total


def _size(base: Expr, exponent: Expr) -> Expr:
    if not is_real(exponent):
        return Abs(base**exponent)
    return (base if is_nonnegative(base) else -base if is_nonpositive(base) else Abs(base)) ** exponent
