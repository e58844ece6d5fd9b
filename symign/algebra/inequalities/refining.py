"""Resolving the functions that choose by a sign, wherever the ranges and the facts decide it."""

import sympy as sp
from sympy import Add, Basic, Expr, Mul, Piecewise, S

from symign.algebra.binders import BINDERS, opened
from symign.algebra.building import rebuilt
from symign.algebra.facts import assuming, cached
from symign.algebra.inequalities.proofs import decide, difference_sign, sign_of
from symign.algebra.inequalities.sign_sets import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    inside,
    is_one_sided,
    is_settled,
)
from symign.algebra.inspection import holds
from symign.algebra.kinks import KINKS


@cached
def refine(expression: Expr) -> Expr:
    """Resolve Abs, sign, Max, Min, Heaviside and Piecewise wherever the ranges decide them."""
    if not holds(expression, *KINKS):
        return expression
    if isinstance(expression, Piecewise):
        return _refined_piecewise(expression)
    if isinstance(expression, BINDERS):
        inner = opened(expression, sign_of)
        if inner is None:
            return expression
        with assuming(*inner.facts):
            body = refine(inner.body)
        old = expression.limits[-1][0]
        return expression.func(
            body.xreplace({inner.variable: old}), (old, refine(inner.low), refine(inner.high))
        )
    if not (expression.is_Function or expression.func in (Add, Mul, sp.Pow, sp.Max, sp.Min)):
        return expression
    parts = [refine(part) for part in expression.args]
    if expression.func in (sp.Max, sp.Min):
        return _refined_extreme(expression.func, parts)
    if expression.func in (sp.Abs, sp.sign, sp.Heaviside):
        signs = sign_of(parts[0])
        if expression.func is sp.Abs and is_one_sided(signs):
            return parts[0] if inside(signs, NONNEGATIVE) else -parts[0]
        if is_settled(signs):
            parts[0] = S({POSITIVE: 1, NEGATIVE: -1, ZERO: 0}[signs])
    return expression if tuple(parts) == expression.args else rebuilt(expression, parts)


def _refined_extreme(kind: type, parts: list[Expr]) -> Expr:
    beaten = NONPOSITIVE if kind is sp.Max else NONNEGATIVE
    kept: list[Expr] = []
    for position, part in enumerate(parts):
        if not any(inside(difference_sign(part, rival), beaten) for rival in kept + parts[position + 1 :]):
            kept.append(part)
    return kind(*kept)


def _refined_piecewise(expression: Piecewise) -> Expr:
    pieces = []
    earlier: list[Basic] = []
    for value, condition in expression.args:
        with assuming(*earlier):
            condition = _refined_condition(condition)
            if condition is not S.false:
                with assuming(condition.is_Symbol or condition):
                    pieces.append((refine(value), condition))
        if condition is S.true:
            break
        if condition.is_Relational:
            earlier.append(condition.negated)
    return Piecewise(*pieces) if pieces and tuple(pieces) != expression.args else expression


def _refined_condition(condition: Basic) -> Basic:
    if isinstance(condition, sp.And | sp.Or):
        return condition.func(*map(_refined_condition, condition.args))
    answer = decide(condition)
    return condition if answer is None else S(answer)
