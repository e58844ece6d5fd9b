"""Sufficient conditions for an integrand to be integrable."""

from sympy import Expr, Integral, S, Sum, Symbol

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.continuity import is_regular
from symign.algebra.inspection import INFINITIES
from symign.core.parameters import Range, fresh


def is_integrable(f: Expr, variable: Symbol, low: Expr, high: Expr, discrete: bool = False) -> bool:
    """Whether the integral or the sum of |f| from `low` to `high` is shown to be finite."""
    closed = [discrete and end not in INFINITIES for end in (low, high)]
    inner = fresh(variable.name, Range(low, high, closed[0], closed[1], discrete), f)
    f = f.xreplace({variable: inner})
    ends = [(end, side) for end, side in ((low, "+"), (high, "-")) if not discrete or end in INFINITIES]
    return is_regular(f, inner) and all(tail(f, inner, end, side) is Tail.CONVERGES for end, side in ends)


def total(f: Expr, variable: Symbol, low: Expr, high: Expr, discrete: bool = False) -> Expr:
    return S.Zero if f == 0 else (Sum if discrete else Integral)(f, (variable, low, high))
