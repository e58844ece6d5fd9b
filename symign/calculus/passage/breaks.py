"""Integrals cut at a jump or a kink that moves with the variable of a limit."""

from sympy import Abs, Add, Expr, Heaviside, Integral, Max, Min, Piecewise, S, default_sort_key, sign
from sympy.core.relational import Relational

from symign.algebra.inspection import INFINITIES
from symign.calculus.passage.bounds import Passage
from symign.calculus.passage.regularity import total

_BROKEN = (Abs, Heaviside, Max, Min, sign)


def cut_at_break(integral: Integral, way: Passage) -> Expr | None:
    """An equal sum of integrals, near the point, with one linear condition fewer; None if it has none."""
    ((t, low, high),) = integral.limits
    f = integral.function.replace(
        lambda node: isinstance(node, _BROKEN) and node.has(t) and node.has(way.variable),
        lambda node: node.rewrite(node.func, Piecewise, deep=False),
    )
    for condition in sorted(f.atoms(Relational), key=default_sort_key):
        gap = condition.lhs - condition.rhs
        slope = gap.diff(t)
        if slope == 0 or not gap.is_polynomial(t) or slope.has(t) or f.has(Integral):
            continue
        cut, rise = -gap.xreplace({t: S.Zero}) / slope, way.sign(slope)
        if rise == 0 or not _below(low, high, way):
            continue
        before, after = (f.xreplace({condition: condition.func(side * rise, 0)}) for side in (-1, 1))
        if not _below(low, cut, way):
            return total(after, t, low, high)
        if not _below(cut, high, way):
            return total(before, t, low, high)
        return Add(total(before, t, low, cut), total(after, t, cut, high))
    return None


def _below(first: Expr, second: Expr, way: Passage) -> bool:
    if first in INFINITIES or second in INFINITIES:
        return first is S.NegativeInfinity or second is S.Infinity
    return way.sign(second - first) > 0
