"""Estimating limits from values very close to their points, as a check on the exact rules."""

from functools import lru_cache

import sympy
from flint import arb, ctx
from sympy import Abs, Basic, Expr, Rational, Symbol

from symign.algebra.binders import LIMITS, sides_of
from symign.core.parameters import Parameter
from symign.numerics.balls import PRECISION_LOCK
from symign.numerics.evaluate import enclose
from symign.runtime.errors import PrecisionError, UnsupportedError

_OFFSET = Parameter("offset from the limit")
# A removable singularity of this order loses no digit.
_DEEPEST_POLE = 3


@lru_cache(maxsize=4096)
def has_limit(expression: Basic) -> bool:
    return expression.has(*LIMITS)


def approached(expression: Expr, digits: int, point: dict[Symbol, Expr]) -> arb:
    """A ball from two offsets, of opposite signs where the limit has two sides. It proves nothing."""
    offsets = Rational(1, 10 ** (digits + 5)), Rational(-1, 10 ** (digits + 15))
    working = digits + _DEEPEST_POLE * (digits + 15)
    far, near = (enclose(_displaced(expression), working, {**point, _OFFSET: offset}) for offset in offsets)
    if not isinstance(far, arb) or not isinstance(near, arb):
        raise PrecisionError("the values close to the limit are not finite and real")
    with PRECISION_LOCK, ctx.workdps(working):
        return near.union(far).union(2 * near - far)


@lru_cache(maxsize=256)
def _displaced(expression: Expr) -> Expr:
    return expression.xreplace({node: _beside(node) for node in expression.atoms(*LIMITS)})


def _beside(node: Expr) -> Expr:
    body, variable, point, _ = node.args
    if has_limit(body):
        raise UnsupportedError("a limit of limits cannot be estimated")
    if point.is_infinite:
        return body.subs(variable, sympy.sign(point) / Abs(_OFFSET))
    return body.subs(variable, point + {"+": Abs(_OFFSET), "-": -Abs(_OFFSET), "+-": _OFFSET}[sides_of(node)])
