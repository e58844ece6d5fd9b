"""Signs, from the ranges of the parameters and the current facts.

A true answer is a proof, for every point of the domain at which the expression is defined. A false one
says nothing. Symbols are real, and a node that is not known here is taken as finite and real.

>>> from sympy import exp, oo
>>> from symign.core.parameters import Parameter
>>> d, a = Parameter("d", 0, 1), Parameter("a", 0, oo)
>>> is_positive(1 - d**a * exp(-a)), is_positive(a - d)
(True, False)
>>> with assuming(a >= 1):
...     is_positive(a - d)
True
"""

from typing import Any

import sympy as sp

from symign.algebra.facts import assuming, current_facts
from symign.algebra.inequalities.evident import evident_sign
from symign.algebra.inequalities.probes import is_refuted
from symign.algebra.inequalities.proofs import decide, own_sign, sign_of
from symign.algebra.inequalities.refining import refine
from symign.algebra.inequalities.sign_sets import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    REAL,
    inside,
    is_settled,
)
from symign.algebra.inspection import NOT_FINITE, is_polynomial, leaves

__all__ = [
    "assuming",
    "current_facts",
    "decide",
    "is_negative",
    "is_nonnegative",
    "is_nonpositive",
    "is_nonzero",
    "is_positive",
    "is_real",
    "refine",
    "sign_of",
]


def is_positive(expression: Any) -> bool:
    return _is(expression, POSITIVE)


def is_nonnegative(expression: Any) -> bool:
    return _is(expression, NONNEGATIVE)


def is_negative(expression: Any) -> bool:
    return _is(expression, NEGATIVE)


def is_nonpositive(expression: Any) -> bool:
    return _is(expression, NONPOSITIVE)


def is_nonzero(expression: Any) -> bool:
    return _is(expression, NONZERO)


def is_real(expression: Any) -> bool:
    """Real and finite."""
    expression = sp.sympify(expression, strict=True)
    if is_polynomial(expression):
        return True
    return _is(expression, REAL) and not any(leaf in NOT_FINITE for leaf in leaves(expression))


def _is(expression: Any, allowed: int) -> bool:
    expression = sp.sympify(expression, strict=True)
    if inside(evident := evident_sign(expression), allowed) or is_settled(evident):
        return inside(evident, allowed)
    if expression.args and allowed != REAL and is_refuted(expression, allowed):
        return False
    return inside(own_sign(expression), allowed) or inside(sign_of(expression), allowed)
