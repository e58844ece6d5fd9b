"""The double-exponential changes of variable, t ↦ x, and tables of their nodes."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

from flint import arb, ctx

from symign.numerics.balls import ONE

# At t = 12 the distance to an end is below 10^-50000, and x on an infinite piece above 10^50000.
LAST = 12.0
Change = Callable[[float, arb, arb, arb], tuple[arb, arb]]


class Nodes(dict[float, tuple[arb, arb]]):
    """For each t, an exact distance and its weight, at one precision."""

    def __init__(self, change: Change) -> None:
        self._change, self._quarter_turn = change, arb.pi() / 2
        self._exponentials = cache(lambda t: arb(t).sinh_cosh())

    def __missing__(self, t: float) -> tuple[arb, arb]:
        if abs(t) < LAST:
            # By the addition theorems, from values that many nodes share.
            coarse = math.trunc(t * 8) / 8
            (s, c), (ds, dc) = self._exponentials(coarse), self._exponentials(t - coarse)
            distance, weight = self._change(t, s * dc + c * ds, c * dc + s * ds, self._quarter_turn)
        else:
            # The outer exponential loses up to 1.5·|t| bits.
            with ctx.workprec(ctx.prec + 3 * int(abs(t))):
                sinh, cosh = arb(t).sinh_cosh()
                distance, weight = self._change(t, sinh, cosh, arb.pi() / 2)
        node = self[t] = distance.mid(), weight
        return node


@lru_cache(maxsize=12)
def nodes_of(change: Change, precision: int) -> Nodes:
    return Nodes(change)


def exp_sinh(t: float, sinh: arb, cosh: arb, quarter_turn: arb) -> tuple[arb, arb]:
    distance = (quarter_turn * sinh).exp()
    return distance, distance * quarter_turn * cosh


def tanh_sinh(t: float, sinh: arb, cosh: arb, quarter_turn: arb) -> tuple[arb, arb]:
    half_turn = quarter_turn + quarter_turn
    distance = ONE / (ONE + (-half_turn * sinh).exp())
    return distance, distance * (ONE - distance) * half_turn * cosh


def exp_exp(t: float, sinh: arb, cosh: arb, quarter_turn: arb) -> tuple[arb, arb]:
    shrinkage = cosh - sinh if t < 0 else ONE / (cosh + sinh)
    distance = (t - shrinkage).exp()
    return distance, distance * (ONE + shrinkage)


def mild_parameter(t: float) -> float:
    """The t at which `Piece.mild` reaches the point that the usual infinite piece reaches at this one."""
    target = math.pi / 2 * math.sinh(t)
    mild = target if target > -1 else -math.log(-target)
    for _ in range(20):
        mild -= (mild - math.exp(-mild) - target) / (1 + math.exp(-mild))
    return mild
