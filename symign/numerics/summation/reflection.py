"""Series with a gamma function of a falling argument, which hides a factor (-1)^k."""

from functools import partial

import sympy as sp
from sympy import Dummy, Expr, S

from symign.numerics.balls import Ball
from symign.numerics.integrand import Curve
from symign.numerics.program import ball_of

_gamma = partial(sp.gamma, evaluate=False)


def reflected_sum(curve: Curve, first: int) -> Ball | None:
    """The sum from `first` to ∞ after the reflection formula; None if the term has no such function."""
    kinds = sp.gamma, sp.factorial, sp.binomial
    if not (curve.integrand.parts.has(*kinds) and (formulas := curve.formulas())):
        return None
    k = Dummy("k", integer=True)
    term = formulas[0].subs(curve.integrand.variable, k)
    changes = {node: new for node in term.atoms(*kinds) if (new := _rewritten(node, k, first)) is not None}
    if not changes:
        return None
    series = sp.Sum(sp.powsimp(term.xreplace(changes)), (k, first, S.Infinity))
    return ball_of(series, curve.integrand.binder)


def _rewritten(node: Expr, k: Dummy, first: int) -> Expr | None:
    if not isinstance(node, sp.binomial):
        return _reflected(node.args[0] + int(isinstance(node, sp.factorial)), k)
    n, m = node.args
    if n.has(k) or not m.subs(k, first).is_nonnegative or (rest := _reflected(n - m + 1, k)) is None:
        return None
    return _gamma(n + 1) / _gamma(m + 1) / rest


def _reflected(u: Expr, k: Dummy) -> Expr | None:
    """Γ(u), if u falls by whole steps and misses the poles."""
    slope, start = u.diff(k), u.subs(k, 0)
    if not (slope.is_Integer and slope < 0 and start.is_integer is False):
        return None
    return (-1) ** (-slope * k) * sp.pi / sp.sin(sp.pi * start) / _gamma(1 - u)
