"""The functions that change their formula somewhere, and the quantities that decide where."""

from itertools import combinations

import sympy as sp
from sympy import Basic, Expr

from symign.algebra.inspection import NOT_FINITE

KINKS = (sp.Abs, sp.sign, sp.Heaviside, sp.Max, sp.Min, sp.Piecewise)
STAIRS = (sp.floor, sp.ceiling, sp.frac, sp.Mod)
# A modulus is left out, as it has a derivative of its own, which has no value at the kink.
BREAKS = tuple(kind for kind in (*KINKS, *STAIRS) if kind is not sp.Abs)
# The signs of lhs − rhs at which each relation holds.
ALLOWED_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}


def switches_of(node: Basic) -> list[Expr]:
    """The quantities at whose zeros this very node changes branch. A Piecewise does so by its relations."""
    if isinstance(node, sp.Abs | sp.sign | sp.Heaviside):
        return [node.args[0]]
    if not (node.is_Relational or isinstance(node, sp.Max | sp.Min)):
        return []
    sides = [side for side in node.args if isinstance(side, Expr) and side not in NOT_FINITE]
    return [first - second for first, second in combinations(sides, 2)]


def switching_part(node: Basic) -> Basic:
    """What decides the branch of a kinked node: the conditions of a Piecewise, and else the whole."""
    return sp.Tuple(*(case.cond for case in node.args)) if isinstance(node, sp.Piecewise) else node
