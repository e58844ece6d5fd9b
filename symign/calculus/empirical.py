"""Data as a density: its atoms, and the values that members take at them."""

from collections.abc import Iterator, Sequence
from itertools import product

from sympy import And, Basic, Dummy, Eq, Expr, Piecewise, Rational, S, Symbol

from symign.algebra.inspection import found_in
from symign.algebra.rational import is_zero
from symign.calculus.conditions import disjoint_branches
from symign.core.members import Member
from symign.core.parameters import fresh, range_of
from symign.core.spaces import Empirical
from symign.runtime.errors import UnsupportedError


def observations(data: Sequence[Empirical]) -> Iterator[tuple[Expr, dict[Basic, Expr], Expr]]:
    """Each distinct observation, the share of each sample that lies there, and the weight of its term.

    Symbolic observations may tie, and those that do share one term between them.
    """
    counts = {sample: sample.counts() for sample in data}
    points = list(dict.fromkeys(point for sample in data for point in counts[sample]))
    if all(point.is_Rational for point in points):
        for point in points:
            yield point, {one: Rational(counts[one][point], len(one.data)) for one in data}, S.One
        return
    distinct = Empirical(points)
    for point in points:
        yield (
            point,
            {one: one.frequency(point) for one in data},
            1 / (len(points) * distinct.frequency(point)),
        )


def values_at(members: Sequence[Member], point: Expr) -> Iterator[tuple[Basic, dict[Member, Expr]]]:
    """The members' values at a point, for each way in which it may lie on or off their supports."""
    for choice in product(*(disjoint_branches(member.at(point)) for member in members)):
        condition = And(*(case for _, case in choice))
        if condition is not S.false:
            yield condition, {member: value for member, (value, _) in zip(members, choice, strict=True)}


def apart_from_data(
    operands: Sequence[Expr], over: tuple[Symbol, ...]
) -> tuple[list[Expr], tuple[Symbol, ...]]:
    """The operands and their variables, with a new name for a variable that an observation also holds."""
    data = {sample for operand in operands for sample in found_in(operand, Empirical)}
    names = {
        variable: fresh(variable.name, range_of(variable), *operands)
        for variable in over
        if any(sample.data.has(variable) for sample in data)
    }
    if not names:
        return list(operands), over
    renaming = {**names, **{sample: sample for sample in data}}
    return [operand.xreplace(renaming) for operand in operands], tuple(names.get(one, one) for one in over)


def as_table(sample: Empirical, variable: Symbol) -> Member:
    """Integer data as a discrete member."""
    counts = sample.counts()
    shares = [(Rational(count, len(sample.data)), Eq(variable, point)) for point, count in counts.items()]
    return Member(Piecewise(*shares, (0, True)), [(variable, min(counts), max(counts))], discrete=True)


def require_linear(functions: Sequence[Expr], densities: Sequence[Expr], data: Sequence[Empirical]) -> None:
    """On a continuous space data are a measure with no density, so they can only be scaled and added."""
    symbols = {sample: Dummy() for sample in data}
    pairs = list(product(symbols.values(), repeat=2))
    bent = [function for function in functions if function.has(*data)]
    bent += [
        one for one in densities if any(not is_zero(one.xreplace(symbols).diff(*pair)) for pair in pairs)
    ]
    if bent:
        raise UnsupportedError(
            f"{bent[0]} has no meaning, as continuous data have no density: use a smoothed or plug-in one"
        )
