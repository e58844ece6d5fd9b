"""Objectives that hold a sum over many observations, with no SymPy term for each where that can be helped."""

from collections.abc import Iterator, Sequence

from sympy import Add, AtomicExpr, Dummy, Expr, Integer, S, Symbol

from symign.algebra.building import as_rational
from symign.calculus.supports import put
from symign.inference.data import Observations
from symign.inference.evidence.data_sums import DataSum
from symign.inference.evidence.overlap import Overlap
from symign.inference.optima.convexity import is_convex_somehow

_SAMPLED = 9


class _Observation(AtomicExpr):
    """Any one observation, which the rules of convexity take for a constant."""

    is_commutative = is_real = True


class _PositiveObservation(_Observation):
    is_positive = True


def moving_sums(function: Expr) -> list[DataSum]:
    return [node for node in function.atoms(DataSum) if node.free_symbols]


def is_mean_of_convex_terms(function: Expr, unknowns: Sequence[Symbol]) -> bool:
    """Whether it is the mean over the data of a function that is convex whatever the observation."""
    masks = {node: Dummy() for node in moving_sums(function)}
    if len({node.tally for node in masks}) != 1 or any(n.power != 1 or len(n.variables) > 1 for n in masks):
        return False
    masked, tally = function.xreplace(masks), next(iter(masks)).tally
    if any(masked.diff(mask).has(*masks.values()) for mask in masks.values()):
        return False
    x = _PositiveObservation() if tally.extremes[0][0] > 0 else _Observation()
    terms = {
        mask: sum(tally.counts) * node.function.xreplace({node.variables[0]: x})
        for node, mask in masks.items()
    }
    return is_convex_somehow(masked.xreplace(terms), unknowns)


def rows(node: DataSum) -> Iterator[tuple[Expr, Expr]]:
    return ((x, Integer(times)) for (x,), times in node.tally.rows())


def sampled(function: Expr) -> Expr:
    """With a few observations for all, which show where the optimum may lie."""

    def few(node: DataSum) -> Expr:
        points = sorted(node.tally.columns[0])
        chosen = (points[(len(points) - 1) * k // (_SAMPLED - 1)] for k in range(_SAMPLED))
        return Add(*(put(node.function, {node.variables[0]: as_rational(x)}) for x in chosen))

    return function.xreplace({node: few(node) for node in moving_sums(function)})


def written_out(function: Expr) -> Expr:
    """With a term for each observation, where a sum over the data or an overlap holds parameters."""
    sums = {
        node: Observations(tuple(node.variables), S(sum(node.tally.counts)), node.tally).written_out(
            node.function, node.power
        )
        for node in moving_sums(function)
    }
    return function.xreplace(sums | {node: node.as_integral() for node in function.atoms(Overlap)})
