"""Limits that a value and a slope decide: at a regular point, or at a simple pole that cancels."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Add, Dummy, Expr, Mul, S, Symbol, log

from symign.algebra.building import added, divided, multiplied, power, rebuilt, replaced, subtracted
from symign.algebra.differentiation import differentiated
from symign.algebra.expansions.cases import Bounded
from symign.algebra.expansions.expander import LEVELS
from symign.algebra.inspection import contents, holds, is_linear, mentions
from symign.algebra.rational import expand_log, is_zero
from symign.algebra.signs import is_nonzero, is_positive, is_real

# Where each function is analytic in its last argument.
_SMOOTH: dict[type, Callable[[Expr], bool]] = {
    **dict.fromkeys((sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc), is_real),
    **dict.fromkeys((log, sp.gamma, sp.loggamma, sp.polygamma, sp.besseli, sp.besselk), is_positive),
}
_SLOT = Dummy("slot", positive=True)


class _Tangent(NamedTuple):
    value: Expr
    slope: Expr


class _NotSmooth(Exception):
    """The expression is not shown to be analytic at the point."""


def tangent_limit(e: Expr, x: Symbol, point: Expr) -> Expr | None:
    """The limit from both sides, or None if it takes a longer expansion."""
    if not contents(point).ordinary or mentions(point, x) or holds(e, Bounded) or e.has(*LEVELS):
        return None
    residues, values = [], []
    try:
        for term in Add.make_args(e):
            poles = [one for one in Mul.make_args(term) if _is_simple_pole(one, x, point)]
            others = [one for one in Mul.make_args(term) if one not in poles[:1]]
            value, slope = _product([_tangent(one, x, point) for one in others])
            if poles:
                scale = _tangent(poles[0].base, x, point).slope
                residues.append(divided(value, scale))
                value = divided(slope, scale)
            values.append(value)
    except _NotSmooth:
        return None
    return added(*values) if is_zero(added(*residues)) else None


def _is_simple_pole(factor: Expr, x: Symbol, point: Expr) -> bool:
    if not (factor.is_Pow and factor.exp is S.NegativeOne and mentions(factor, x) and is_linear(factor.base)):
        return False
    return replaced(factor.base, {x: point}) is S.Zero


def _tangent(e: Expr, x: Symbol, point: Expr) -> _Tangent:
    if not mentions(e, x):
        if not (contents(e).ordinary or e.func in _SMOOTH or e.is_Pow or e.is_Mul) or not is_real(e):
            raise _NotSmooth
        return _Tangent(e, S.Zero)
    if e == x:
        return _Tangent(point, S.One)
    if not (e.is_Add or e.is_Mul or e.is_Pow or e.func in _SMOOTH):
        raise _NotSmooth
    parts = [_tangent(part, x, point) for part in e.args]
    if e.is_Add:
        return _Tangent(*(added(*column) for column in zip(*parts, strict=True)))
    if e.is_Mul:
        return _product(parts)
    if e.is_Pow:
        return _power(parts[0], parts[1], e.exp.is_Integer)
    centre, slope = parts[-1]
    if any(mentions(part, x) for part in e.args[:-1]) or not _SMOOTH[e.func](centre):
        raise _NotSmooth
    outer = differentiated(rebuilt(e, [*e.args[:-1], _SLOT]), _SLOT)
    return _Tangent(rebuilt(e, [*e.args[:-1], centre]), multiplied(replaced(outer, {_SLOT: centre}), slope))


def _product(factors: list[_Tangent]) -> _Tangent:
    values = [factor.value for factor in factors]
    terms = [
        multiplied(slope, *values[:k], *values[k + 1 :])
        for k, (_, slope) in enumerate(factors)
        if slope is not S.Zero
    ]
    return _Tangent(multiplied(*values), added(*terms))


def _power(base: _Tangent, exponent: _Tangent, whole: bool) -> _Tangent:
    if whole and (exponent.value.p > 0 or is_nonzero(base.value)):
        lower = power(base.value, subtracted(exponent.value, S.One))
        return _Tangent(power(base.value, exponent.value), multiplied(exponent.value, lower, base.slope))
    if not is_positive(base.value):
        raise _NotSmooth
    value, rates = power(base.value, exponent.value), []
    if base.slope is not S.Zero:
        rates.append(divided(multiplied(exponent.value, base.slope), base.value))
    if exponent.slope is not S.Zero:
        rates.append(multiplied(exponent.slope, expand_log(base.value)))
    return _Tangent(value, multiplied(value, added(*rates)))
