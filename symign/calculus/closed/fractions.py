"""Integrals and sums of rational functions, by partial fractions."""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import Abs, Add, Dummy, Expr, Mul, Poly, S, apart, atan, gamma, log, oo, polygamma, sqrt

from symign.algebra.products import product, settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonzero, is_positive, refine
from symign.calculus.closed.cases import NoForm, sign_of, vanishes
from symign.calculus.closed.terms import Term
from symign.core.parameters import Parameter

_HIGHEST_DEGREE = 12


class Fraction(NamedTuple):
    """numerator / denominator^power, with a monic denominator. A polynomial has power 0."""

    numerator: Poly
    denominator: Poly
    power: int


def _fractions(function: Expr, x: Parameter) -> Iterator[Fraction]:
    # Constants other than plain symbols would send SymPy's polynomials to their slowest domain.
    names: dict[Expr, Dummy] = {}

    def masked(node: Expr) -> Expr:
        if node.is_Rational or node.is_Symbol:
            return node
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(masked, node.args))
        return names.setdefault(node, Dummy())

    parts = Add.make_args(apart(masked(function), x))
    for part in parts:
        part = part.xreplace({name: node for node, name in names.items()})
        poles = [one for one in Mul.make_args(part) if one.is_Pow and one.exp.is_negative and one.has(x)]
        if len(poles) > 1:
            raise NoForm
        base, power = poles[0].args if poles else (S.One, S.Zero)
        numerator, denominator = Poly(part / Mul(*poles), x), Poly(base, x)
        divisors = [
            one.base for one in Mul.make_args(part) if one.is_Pow and one.exp.is_negative and not one.has(x)
        ]
        if any(vanishes(divisor) for divisor in (*divisors, denominator.LC())):
            raise NoForm
        yield Fraction(numerator * denominator.LC() ** power, denominator.monic(), int(-power))


def rational_integral(term: Term, x: Parameter) -> Expr | None:
    """The integral of a rational term with no pole on the closed range, if it converges."""
    if term.rates or not all(
        power.is_Integer and base.is_polynomial(x) for base, power in term.powers.items()
    ):
        return None
    poles = [base for base, power in term.powers.items() if power < 0]
    ends = [end for end in (x.low, x.high) if not end.is_infinite]
    if (
        not poles
        or (not ends and len(poles) <= 2)
        or any(power > 0 and base != x for base, power in term.powers.items())
    ):
        return None
    if not all(
        is_nonzero(base) and all(is_nonzero(base.xreplace({x: end})) for end in ends) for base in poles
    ):
        return None
    degrees = [Poly(base, x).degree() * power for base, power in term.powers.items()]
    if (len(ends) < 2 and sum(degrees) > -2) or sum(map(abs, degrees)) > _HIGHEST_DEGREE:
        return None
    fractions = list(_fractions(term.shape, x))
    if any(fraction.denominator.degree() > 2 for fraction in fractions):
        return None
    return Add(*(_antiderivative(one, x.high) - _antiderivative(one, x.low) for one in fractions))


def _log_size(value: Expr) -> Expr:
    return log(refine(Abs(settled(value))))


def _antiderivative(fraction: Fraction, end: Expr) -> Expr:
    """At an infinite end the logarithms of all the fractions cancel, so each is left out."""
    numerator, denominator, power = fraction
    far = end.is_infinite
    if power == 0:
        return numerator.integrate().as_expr().xreplace({numerator.gen: end})
    size = S.One if far else denominator.as_expr().xreplace({numerator.gen: end})
    inverse = S.Zero if far else 1 / size
    outer = _log_size(size) if power == 1 else inverse ** (power - 1) / (1 - power)
    if denominator.degree() == 1:
        return numerator.LC() * outer
    centre = -denominator.nth(1) / 2
    height, offset = settled(denominator.nth(0) - centre**2), end - centre
    direction = sign_of(height)
    if direction == 0:
        raise NoForm
    root = refine(product(sqrt(direction * height)))
    if direction > 0:
        value = (atan(end) if far else atan(offset / root)) / root
    else:
        value = S.Zero if far else (_log_size(offset - root) - _log_size(offset + root)) / (2 * root)
    for step in range(1, power):
        value = ((0 if far else offset * inverse**step) + (2 * step - 1) * value) / (2 * step * height)
    return numerator.nth(1) * outer / 2 + (numerator.nth(0) + numerator.nth(1) * centre) * value


def rational_sum(summand: Expr, k: Parameter) -> Expr:
    """The sum of a rational function whose poles are real and lie below the range."""
    parts, residue = [], S.Zero
    for numerator, denominator, power in _fractions(summand, k):
        if power == 0 or denominator.degree() != 1 or not is_positive(k.low + denominator.nth(0)):
            raise NoForm
        weight = numerator.LC() * (-1) ** power / gamma(power)
        residue += weight if power == 1 else 0
        parts.append(weight * polygamma(power - 1, k.low + denominator.nth(0)))
        if k.high is not oo:
            parts.append(-weight * polygamma(power - 1, k.high + 1 + denominator.nth(0)))
    if k.high is oo and not is_zero(residue):
        raise NoForm
    return Add(*parts)
