"""The signs of powers and of known functions, from the signs of their arguments."""

from collections.abc import Callable
from functools import reduce
from operator import or_

import sympy as sp
from sympy import Expr, S, pi

from symign.algebra.building import added
from symign.algebra.inequalities.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    REAL,
    ZERO,
    SignOf,
    inside,
    negated,
    of_power,
)
from symign.algebra.inspection import NOT_FINITE, is_integer, is_polynomial

# Near the minimum of Γ, where ψ changes sign.
_BELOW_DIGAMMA_ROOT, _ABOVE_DIGAMMA_ROOT = sp.Rational(146, 100), sp.Rational(147, 100)


def power_sign(sign: SignOf, base: Expr, exponent: Expr) -> int:
    signs = sign(base)
    if exponent.is_Integer:
        result = of_power(signs, exponent.p)
    elif not _all(sign, REAL, exponent):
        result = NONZERO | signs & ZERO
    elif inside(signs, NONNEGATIVE):
        result = POSITIVE | (signs & ZERO if signs & ZERO and sign(exponent) & POSITIVE else 0)
    elif is_integer(exponent) and inside(signs, REAL):
        parity = 0 if is_integer(exponent / 2) else 1 if is_integer((exponent - 1) / 2) else None
        result = POSITIVE | signs & ZERO | (0 if parity == 0 else NEGATIVE)
    else:
        result = NONZERO | signs & ZERO
    # 1/Γ is zero at the poles of Γ.
    if base.func in (sp.gamma, sp.factorial) and signs != POSITIVE:
        result |= ZERO
    return result


def _all(sign: SignOf, allowed: int, *expressions: Expr) -> bool:
    return all((allowed == REAL and is_polynomial(one)) or inside(sign(one), allowed) for one in expressions)


def is_elementary(expression: sp.Basic) -> bool:
    known = expression.is_Atom or expression.func in RULES or expression.func in (sp.Add, sp.Mul, sp.Pow)
    return known and expression not in NOT_FINITE and all(map(is_elementary, expression.args))


def _real(sign: SignOf, *arguments: Expr) -> int:
    return REAL if _all(sign, REAL, *arguments) else ANY


def _odd(sign: SignOf, x: Expr) -> int:
    return sign(x) if _all(sign, REAL, x) else ANY


def _positive(sign: SignOf, x: Expr) -> int:
    return POSITIVE if _all(sign, REAL, x) else ANY


def _of_positives(sign: SignOf, *arguments: Expr) -> int:
    return POSITIVE if _all(sign, POSITIVE, *arguments) else _real(sign, *arguments)


def _sine(sign: SignOf, x: Expr) -> int:
    if not _all(sign, REAL, x):
        return ANY
    for turn in (0, -1, 1, -2):
        after, before = sign(x - turn * pi), sign((turn + 1) * pi - x)
        if inside(after | before, NONNEGATIVE):
            return (NEGATIVE if turn % 2 else POSITIVE) | (after | before) & ZERO
    return REAL


def _tangent(sign: SignOf, x: Expr) -> int:
    sine, cosine = _sine(sign, x), _sine(sign, x + pi / 2)
    return sine if inside(cosine, NONNEGATIVE) else negated(sine) if inside(cosine, NONPOSITIVE) else cosine


def _polygamma(sign: SignOf, order: Expr, x: Expr) -> int:
    if not (is_integer(order) and _all(sign, NONNEGATIVE, order) and _all(sign, REAL, x)):
        return ANY
    if not order.is_Integer or sign(x) != POSITIVE:
        return REAL
    if order != 0:
        return POSITIVE if order.p % 2 else NEGATIVE
    if _all(sign, NONNEGATIVE, x - _ABOVE_DIGAMMA_ROOT):
        return POSITIVE
    return NEGATIVE if _all(sign, NONPOSITIVE, x - _BELOW_DIGAMMA_ROOT) else REAL


def _bessel_i(sign: SignOf, order: Expr, x: Expr) -> int:
    if order.is_Integer and _all(sign, REAL, x):
        return POSITIVE if order == 0 else of_power(sign(x), abs(order.p))
    if not (_all(sign, NONNEGATIVE, x) and _all(sign, REAL, order)):
        return ANY
    return POSITIVE | sign(x) if is_integer(order) or _all(sign, NONNEGATIVE, order + 1) else REAL


def _binomial(sign: SignOf, n: Expr, k: Expr) -> int:
    if _all(sign, POSITIVE, n + 1, k + 1, n - k + 1):
        return POSITIVE
    return (
        NONNEGATIVE if is_integer(n) and is_integer(k) and _all(sign, NONNEGATIVE, n) else _real(sign, n, k)
    )


def _maximum(signs: list[int]) -> int:
    if not inside(reduce(or_, signs), REAL):
        return ANY
    floor = max(one & -one for one in signs)
    return reduce(or_, signs) & ~(floor - 1)


def _floor(sign: SignOf, x: Expr) -> int:
    if not _all(sign, REAL, x):
        return ANY
    return POSITIVE if _all(sign, NONNEGATIVE, x - 1) else sign(x) | (ZERO if sign(x) & POSITIVE else 0)


def _within_one(sign: SignOf, x: Expr) -> bool:
    return _all(sign, NONNEGATIVE, 1 - x, 1 + x)


RULES: dict[type, Callable[..., int]] = {
    sp.exp: lambda sign, x: POSITIVE if _all(sign, REAL, x) else NONZERO,
    sp.log: lambda sign, x: sign(added(x, S.NegativeOne)) if _all(sign, NONNEGATIVE, x) else ANY,
    sp.Abs: lambda sign, x: POSITIVE | sign(x) & ZERO,
    **dict.fromkeys((sp.sign, sp.sinh, sp.tanh, sp.coth, sp.csch, sp.asinh, sp.atan, sp.erf, sp.erfi), _odd),
    **dict.fromkeys((sp.cosh, sp.sech, sp.erfc), _positive),
    **dict.fromkeys((sp.gamma, sp.beta), _of_positives),
    **dict.fromkeys((sp.re, sp.im, sp.arg), lambda sign, x: REAL),
    **dict.fromkeys((sp.atan2, sp.acot, sp.sinc, sp.Si, sp.Mod, sp.FallingFactorial), _real),
    **dict.fromkeys((sp.asin, sp.atanh, sp.erfinv), lambda sign, x: sign(x) if _within_one(sign, x) else ANY),
    sp.acos: lambda sign, x: sign(1 - x) if _within_one(sign, x) else ANY,
    sp.acosh: lambda sign, x: sign(x - 1) if _all(sign, NONNEGATIVE, x - 1) else ANY,
    sp.sin: _sine,
    sp.cos: lambda sign, x: _sine(sign, x + pi / 2),
    sp.tan: _tangent,
    sp.cot: lambda sign, x: _tangent(sign, pi / 2 - x),
    sp.factorial: lambda sign, x: _of_positives(sign, x + 1),
    sp.factorial2: lambda sign, x: POSITIVE if is_integer(x) and _all(sign, POSITIVE, x + 2) else ANY,
    sp.RisingFactorial: lambda sign, x, k: _of_positives(sign, x, x + k),
    sp.binomial: _binomial,
    sp.loggamma: lambda sign, x: sign((x - 1) * (x - 2)) if sign(x) == POSITIVE else ANY,
    sp.polygamma: _polygamma,
    sp.zeta: lambda sign, s, a=S.One: POSITIVE if _all(sign, POSITIVE, s - 1, a) else ANY,
    sp.polylog: lambda sign, s, z: sign(z) if _all(sign, POSITIVE, s, 1 - z) else ANY,
    sp.lowergamma: lambda sign, a, x: sign(x) if sign(a) == POSITIVE and _all(sign, NONNEGATIVE, x) else ANY,
    sp.uppergamma: lambda sign, a, x: _positive(sign, a) if sign(x) == POSITIVE else ANY,
    sp.expint: lambda sign, a, x: _positive(sign, a) if sign(x) == POSITIVE else ANY,
    sp.besseli: _bessel_i,
    sp.besselk: lambda sign, order, x: _positive(sign, order) if _all(sign, NONNEGATIVE, x) else ANY,
    sp.besselj: lambda sign, order, x: _real(sign, order) if _all(sign, NONNEGATIVE, x) else ANY,
    sp.elliptic_k: lambda sign, m: POSITIVE if _all(sign, NONNEGATIVE, 1 - m) else ANY,
    sp.LambertW: lambda sign, x, branch=0: sign(x) if branch == 0 and _all(sign, NONNEGATIVE, x) else ANY,
    sp.Max: lambda sign, *xs: _maximum([sign(x) for x in xs]),
    sp.Min: lambda sign, *xs: negated(_maximum([negated(sign(x)) for x in xs])),
    sp.floor: _floor,
    sp.ceiling: lambda sign, x: negated(_floor(sign, -x)),
    sp.Heaviside: lambda sign, x, middle=S.Half: NONNEGATIVE | (sign(middle) if sign(x) & ZERO else 0),
    sp.KroneckerDelta: lambda sign, *indices: NONNEGATIVE,
}
