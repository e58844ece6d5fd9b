"""Expressions that lie below and above an atom: the ends of a range, tangents, the values of its kin."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, pi

from symign.algebra.inequalities.constants import rational_bounds
from symign.algebra.inequalities.sign_sets import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    REAL,
    ZERO,
    SignOf,
    inside,
    is_one_sided,
    negated,
    of_product,
)
from symign.algebra.inspection import NOT_FINITE, is_integer
from symign.core.functionals import Deviation, Mass
from symign.core.parameters import range_of
from symign.core.spaces import Density


class Bound(NamedTuple):
    value: Expr
    # The sign of the atom minus the value.
    gap: int


_INCREASING = (sp.exp, sp.log, sp.erf, sp.atan, sp.sinh, sp.tanh, sp.asinh, sp.asin, sp.atanh, sp.acosh)
_DECREASING = (sp.erfc, sp.acos)
# The ends of the values that a function takes where it is real, and whether it reaches them.
_VALUES = {
    **dict.fromkeys((sp.erf, sp.tanh), (-1, 1, False)),
    **dict.fromkeys((sp.sin, sp.cos, sp.sign), (-1, 1, True)),
    sp.erfc: (0, 2, False),
    sp.atan: (-pi / 2, pi / 2, False),
    sp.asin: (-pi / 2, pi / 2, True),
    sp.acos: (0, pi, True),
    sp.KroneckerDelta: (0, 1, True),
}


def bounds_of(atom: Expr, sign: SignOf) -> list[Bound]:
    """The bounds of a real atom. Those of no use, whose gap may have either sign, are left out."""
    if atom.is_Symbol:
        found = _of_symbol(atom)
    elif ends := rational_bounds(atom):
        found = iter([Bound(ends[0], POSITIVE), Bound(ends[1], NEGATIVE)])
    elif atom.is_Pow:
        found = _of_power(atom.base, atom.exp, sign)
    elif atom.is_Function or isinstance(atom, sp.Max | sp.Min):
        found = _of_function(atom, sign) if all(_is_real(part, sign) for part in atom.args) else iter([])
    elif isinstance(atom, Deviation):
        found = _of_deviation(atom, sign)
    else:
        return []
    return [bound for bound in found if is_one_sided(bound.gap)]


def _is_real(part: sp.Basic, sign: SignOf) -> bool:
    return isinstance(part, Expr) and inside(sign(part), REAL)


def _of_symbol(symbol: sp.Symbol) -> Iterator[Bound]:
    span = range_of(symbol)
    for end, included, step in ((span.low, span.includes_low, 1), (span.high, span.includes_high, -1)):
        if end not in NOT_FINITE:
            if span.integer and not included and is_integer(end):
                end, included = end + step, True
            yield Bound(end, (POSITIVE if step > 0 else NEGATIVE) | (ZERO if included else 0))


def _of_power(base: Expr, exponent: Expr, sign: SignOf) -> Iterator[Bound]:
    if base == -1:
        yield from (Bound(S.NegativeOne, NONNEGATIVE), Bound(S.One, NONPOSITIVE))
    if not inside(sign(base), NONNEGATIVE):
        return
    growth = sign(base - 1)
    yield Bound(S.One, of_product(growth, sign(exponent)))
    yield Bound(base, of_product(growth, sign(exponent - 1)) | sign(base) & ZERO)
    # Bernoulli's inequality.
    yield Bound(1 + exponent * (base - 1), of_product(sign(exponent), sign(exponent - 1)) | ZERO)


def _of_deviation(atom: Deviation, sign: SignOf) -> Iterator[Bound]:
    """Between the orders 0 and 1, it is largest where the two densities share nothing."""
    order, *densities = atom.operands
    plain = all(isinstance(one, Density) and one.home == atom.over for one in densities)
    if plain and sign(order) == sign(1 - order) == POSITIVE:
        p, q = (Mass(one, atom.over) if one.mass is None else one.mass for one in densities)
        yield Bound(p / (1 - order) + q / order, NONPOSITIVE)


def _of_function(atom: Expr, sign: SignOf) -> Iterator[Bound]:
    kind, x = atom.func, atom.args[-1]
    if kind in _VALUES:
        low, high, reached = _VALUES[kind]
        yield Bound(S(low), NONNEGATIVE if reached else POSITIVE)
        yield Bound(S(high), NONPOSITIVE if reached else NEGATIVE)
    if kind is sp.exp:
        yield Bound(S.One, sign(x))
        yield Bound(1 + x, POSITIVE | sign(x) & ZERO)
    elif kind is sp.log:
        yield Bound(x - 1, NEGATIVE | sign(x - 1) & ZERO)
        yield Bound(1 - 1 / x, POSITIVE | sign(x - 1) & ZERO)
    elif kind is sp.cosh or (kind is sp.besseli and atom.args[0] == 0):
        yield Bound(S.One, POSITIVE | sign(x) & ZERO)
    elif kind is sp.erfc:
        yield Bound(S.One, negated(sign(x)))
    elif kind in (sp.sin, sp.tanh, sp.atan, sp.asinh):
        yield Bound(x, negated(sign(x)))
    elif kind is sp.sinh:
        yield Bound(x, sign(x))
    elif kind in (sp.Max, sp.Min):
        yield from (Bound(part, NONNEGATIVE if kind is sp.Max else NONPOSITIVE) for part in atom.args)
    elif kind is sp.floor:
        yield from (Bound(x, NONPOSITIVE), Bound(x - 1, POSITIVE))
    elif kind is sp.ceiling:
        yield from (Bound(x, NONNEGATIVE), Bound(x + 1, NEGATIVE))
    elif kind is sp.polygamma and sign(x) == POSITIVE:
        if atom.args[0] == 0:
            yield from (Bound(sp.log(x) - 1 / x, POSITIVE), Bound(sp.log(x) - 1 / (2 * x), NEGATIVE))
        elif atom.args[0] == 1:
            yield from (Bound(1 / x + 1 / (2 * x**2), POSITIVE), Bound(1 / x + 1 / x**2, NEGATIVE))


def comparison(first: Expr, second: Expr, sign: SignOf) -> int:
    """The sign of the difference of two real atoms, where they are values of one monotonic function."""
    if first.func is not second.func or not (first.is_Function or first.is_Pow):
        return REAL
    if first.is_Pow:
        if sign(first.base) != POSITIVE or sign(second.base) != POSITIVE:
            return REAL
        if first.base == second.base:
            return of_product(sign(first.base - 1), sign(first.exp - second.exp))
        return (
            of_product(sign(first.exp), sign(first.base - second.base)) if first.exp == second.exp else REAL
        )
    if first.func in _INCREASING or first.func in _DECREASING:
        gap = sign(first.args[0] - second.args[0])
        return gap if first.func in _INCREASING else negated(gap)
    if first.func is sp.polygamma and first.args[0] == second.args[0] and first.args[0].is_Integer:
        order, x, y = first.args[0], first.args[1], second.args[1]
        if sign(x) == sign(y) == POSITIVE:
            return sign(y - x) if order % 2 else sign(x - y)
    return REAL
