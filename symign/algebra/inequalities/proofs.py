"""The signs that an expression may have: from those of its parts, and then by elimination."""

from contextvars import ContextVar
from functools import reduce
from math import lcm
from typing import Any

import sympy as sp
from sympy import Add, Basic, Expr, Mul, Piecewise, S
from sympy.core.function import AppliedUndef

from symign.algebra.binders import BINDERS, opened
from symign.algebra.building import subtracted
from symign.algebra.facts import assuming, cached, current_facts, only_assuming
from symign.algebra.inequalities.constants import enclosed_sign
from symign.algebra.inequalities.evident import evident_sign
from symign.algebra.inequalities.function_signs import RULES, is_elementary, power_sign
from symign.algebra.inequalities.probes import takes_both_signs
from symign.algebra.inequalities.regions import rational_sign
from symign.algebra.inequalities.sign_sets import (
    ANY,
    IMAGINARY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    RELATIONS,
    ZERO,
    inside,
    is_one_sided,
    is_settled,
    of_product,
    of_sum,
)
from symign.algebra.inspection import INFINITIES, NOT_FINITE, holds
from symign.core.expressions import exact
from symign.core.functionals import Mass, Mean
from symign.core.spaces import At, SpaceIntegral, varies_over

_SPECIAL = {
    S.Infinity: POSITIVE,
    S.NegativeInfinity: NEGATIVE,
    S.ImaginaryUnit: IMAGINARY,
    S.ComplexInfinity: ANY,
    S.NaN: ANY,
}
_MAX_LOG_WEIGHT = 24
# The questions that wait for the current one, which must not lead back to any of them.
_pending: ContextVar[tuple[object, ...]] = ContextVar("pending", default=())
_MAX_PENDING = 16


def sign_of(expression: Expr) -> int:
    """The signs that the value may have, as a set from `sign_sets`."""
    return signs if is_settled(signs := evident_sign(expression)) else _proved_sign(expression)


@cached
def _proved_sign(expression: Expr) -> int:
    signs = own_sign(expression)
    if is_settled(signs) or not (expression.is_Add or expression.is_Symbol or current_facts()):
        return signs
    # All that is left to prove is that it jumps over zero, which is rare unless a fact says so.
    if (
        signs == REAL
        and all(fact.rel_op != "!=" for fact in current_facts())
        and takes_both_signs(expression)
    ):
        return signs
    pending = _pending.get()
    if len(pending) > _MAX_PENDING or (expression, current_facts()) in pending:
        return signs
    token = _pending.set((*pending, (expression, current_facts())))
    try:
        signs &= rational_sign(expression, sign_of, own_sign)
        if expression.is_Add and not is_settled(signs) and inside(signs, REAL):
            signs &= _by_exponentials(expression) & _by_logarithms(expression)
    finally:
        _pending.reset(token)
    # No sign is left only if the facts contradict each other, and then nothing is claimed.
    return signs or REAL


@cached
def own_sign(expression: Expr) -> int:
    """What follows from the signs of the arguments."""
    if expression.is_Rational or expression.is_Symbol:
        return evident_sign(expression)
    if expression.is_Float:
        return sign_of(exact(expression))
    if expression in _SPECIAL:
        return _SPECIAL[expression]
    signs = ANY if holds(expression, sp.Symbol) else enclosed_sign(expression)
    return signs if is_settled(signs) else signs & _compound_sign(expression)


def _compound_sign(expression: Expr) -> int:
    if expression.is_Add:
        return reduce(of_sum, map(sign_of, expression.args))
    if expression.is_Mul:
        return reduce(of_product, map(sign_of, expression.args))
    if expression.is_Pow:
        return power_sign(sign_of, *expression.args)
    if expression.func in RULES:
        return RULES[expression.func](sign_of, *expression.args)
    if isinstance(expression, Piecewise):
        return _piecewise_sign(expression)
    if isinstance(expression, BINDERS):
        return _binder_sign(expression)
    if isinstance(expression, At):
        return _sign_elsewhere(expression.expression)
    if isinstance(expression, SpaceIntegral | Mass | Mean) and expression.is_abstract:
        signs = _sign_elsewhere(expression.definition().integrand)
        return signs if is_one_sided(signs) else REAL
    if not isinstance(expression, Expr) or expression.has(S.ImaginaryUnit):
        return ANY
    if expression.is_Function and not isinstance(expression, AppliedUndef):
        return ANY
    if isinstance(expression, sp.Limit | sp.Derivative | sp.Subs):
        return REAL if inside(sign_of(expression.args[0]), REAL) else ANY
    if expression.is_extended_nonnegative:
        return POSITIVE if expression.is_extended_positive else NONNEGATIVE
    return NEGATIVE if expression.is_extended_negative else REAL


def _sign_elsewhere(expression: Expr) -> int:
    """At another point of a space. A fact about a density may hold only at the current one."""
    with only_assuming(tuple(fact for fact in current_facts() if not varies_over(fact))):
        return sign_of(expression)


def _piecewise_sign(expression: Piecewise) -> int:
    signs = 0
    earlier: list[Basic] = []
    for value, condition in expression.args:
        if condition.is_Symbol:
            signs |= sign_of(value)
        elif decide(condition) is not False:
            with assuming(condition, *earlier):
                signs |= sign_of(value)
        if condition.is_Relational:
            earlier.append(condition.negated)
    return signs or ANY


def _binder_sign(node: Expr) -> int:
    inner = opened(node, sign_of)
    if inner is None:
        return ANY
    with assuming(*inner.facts):
        signs = sign_of(inner.body)
    if signs & IMAGINARY:
        return ANY
    if isinstance(node, sp.Product):
        if not inside(signs, NONNEGATIVE):
            return REAL
        return NONNEGATIVE if inner.low in NOT_FINITE or inner.high in NOT_FINITE else POSITIVE | signs
    return REAL if signs & NEGATIVE and signs & POSITIVE else of_product(signs, inner.extent)


def _by_exponentials(total: Expr) -> int:
    """Σ kᵢ log uᵢ + c has the sign of e^c Π uᵢ^kᵢ − 1."""
    constant, terms = total.as_coeff_add()
    pairs = [term.as_coeff_Mul(rational=True) for term in terms]
    if not all(isinstance(rest, sp.log) and sign_of(rest.args[0]) == POSITIVE for _, rest in pairs):
        return REAL
    scale = lcm(*(weight.q for weight, _ in pairs))
    if any(abs(weight * scale) > _MAX_LOG_WEIGHT for weight, _ in pairs):
        return REAL
    powers = (rest.args[0] ** (weight * scale) for weight, rest in pairs)
    return sign_of(Mul(*powers) - sp.exp(-constant * scale))


def _by_logarithms(total: Expr) -> int:
    """The difference of two positive products has the sign of the difference of their logarithms."""
    if len(total.args) != 2:
        return REAL
    above, below = sorted(total.args, key=sign_of, reverse=True)
    factors = [(factor, side) for side, term in ((1, above), (-1, -below)) for factor in Mul.make_args(term)]
    powers: list[tuple[Expr, ...]] = [(*factor.as_base_exp(), side) for factor, side in factors]
    if all(exponent.is_Rational for _, exponent, _ in powers):
        return REAL
    if any(sign_of(base) != POSITIVE or sign_of(exponent) & IMAGINARY for base, exponent, _ in powers):
        return REAL
    logarithm = Add(*(side * exponent * sp.log(base) for base, exponent, side in powers))
    return rational_sign(logarithm, sign_of, own_sign)


def decide(condition: Any) -> bool | None:
    """Whether a condition holds on the whole domain (True) or nowhere on it (False); else None."""
    if condition in (True, False):
        return bool(condition)
    if isinstance(condition, sp.Not):
        answer = decide(condition.args[0])
        return None if answer is None else not answer
    if isinstance(condition, sp.And | sp.Or):
        answers, deciding = [decide(part) for part in condition.args], isinstance(condition, sp.Or)
        return deciding if deciding in answers else None if None in answers else not deciding
    if not condition.is_Relational or not all(isinstance(side, Expr) for side in condition.args):
        return None
    signs, wanted = difference_sign(*condition.args), RELATIONS[condition.rel_op]
    if signs & IMAGINARY:
        return condition.rel_op == "!=" if condition.rel_op in ("==", "!=") and not signs & ZERO else None
    return True if inside(signs, wanted) else None if signs & wanted else False


def difference_sign(left: Expr, right: Expr) -> int:
    if left not in NOT_FINITE and right not in NOT_FINITE:
        return sign_of(subtracted(left, right))
    if left == right and left in INFINITIES:
        return ZERO
    # Here it matters that an integral or a functional may be infinite.
    finite = all(
        side in NOT_FINITE or (is_elementary(side) and inside(sign_of(side), REAL)) for side in (left, right)
    )
    return (
        sign_of((left if left in NOT_FINITE else 0) - (right if right in NOT_FINITE else S.Zero))
        if finite
        else ANY
    )
