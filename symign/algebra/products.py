"""Products in which the powers of each base are merged, so that a normaliser cancels against its like."""

from sympy import Add, Expr, Mul, S, exp, log

from symign.algebra.building import added, applied, divided, multiplied, power
from symign.algebra.inspection import NOT_FINITE, holds
from symign.algebra.rational import normal
from symign.algebra.signs import is_positive


def settled(value: Expr) -> Expr:
    """`value` in normal form, at no cost where it plainly is."""
    return (
        value
        if value.is_Atom or (holds(value, *map(type, NOT_FINITE)) and value.is_infinite)
        else normal(value)
    )


def product(*factors: Expr) -> Expr:
    """The product, with the powers of each base merged."""
    exponents: dict[Expr, list[Expr]] = {}
    for factor in factors:
        _gather(factor, S.One, exponents)
    merged = []
    for base, parts in exponents.items():
        exponent = parts[0] if len(parts) == 1 else settled(added(*parts))
        merged.append(power(base, exponent))
    return multiplied(*merged)


def _gather(base: Expr, exponent: Expr, exponents: dict[Expr, list[Expr]]) -> None:
    whole = exponent.is_Integer
    if base.is_Mul:
        rest = []
        for factor in base.args:
            if whole or is_positive(factor):
                _gather(factor, exponent, exponents)
            elif factor.is_Rational:
                _gather(-factor, exponent, exponents)
                rest.append(S.NegativeOne)
            else:
                rest.append(factor)
        if rest:
            exponents.setdefault(multiplied(*rest), []).append(exponent)
    elif isinstance(base, exp) and (whole or is_positive(base)):
        exponents.setdefault(S.Exp1, []).append(multiplied(base.exp, exponent))
    elif base.is_Pow and (whole or is_positive(base.base)):
        _gather(base.base, multiplied(base.exp, exponent), exponents)
    elif base.is_Rational and not whole and base.q != 1 and base.p > 0:
        exponents.setdefault(S(base.p), []).append(exponent)
        exponents.setdefault(S(base.q), []).append(-exponent)
    elif base is not S.One:
        exponents.setdefault(base, []).append(exponent)


def exponential(value: Expr) -> Expr:
    """e^value, with each c·log b in it as the power b^c."""
    factors = []
    for term in Add.make_args(value):
        logarithms = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        sums = [factor for factor in Mul.make_args(term) if factor.is_Add and factor.has(log)]
        if len(logarithms) == 1 and not sums:
            factors.append(power(logarithms[0].args[0], divided(term, logarithms[0])))
        elif len(sums) == 1 and not logarithms:
            factors += [exponential(part * (term / sums[0])) for part in sums[0].args]
        else:
            factors.append(applied(exp, term))
    return product(*factors)
