"""The Fisher metric and the skewness tensor of a model, from its density."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement

import sympy
from sympy import (
    Abs,
    Add,
    Expr,
    ImmutableMatrix,
    Integral,
    Max,
    Min,
    Mul,
    Piecewise,
    Pow,
    S,
    Sum,
    Symbol,
    ordered,
)

from symign.algebra.continuity import is_unbroken_angle
from symign.algebra.inspection import NOT_FINITE
from symign.algebra.kinks import STAIRS, switching_part
from symign.algebra.rational import expand_log, is_zero, normal
from symign.algebra.signs import is_positive
from symign.algebra.tidy import tidy
from symign.calculus.integrands import Total
from symign.calculus.integrate import closed_form
from symign.calculus.members import lower
from symign.calculus.supports import Cell, partition, put
from symign.core.members import Member
from symign.geometry.slopes import ROUGH, slope
from symign.geometry.tensors import SKEWNESS, Index, Tensor
from symign.geometry.volumes import mass_of
from symign.models.model import Model, SampleModel
from symign.runtime.errors import InputError, UnsupportedError

_JUMPS = (Piecewise, *STAIRS, sympy.DiracDelta)


def fisher_metric(model: Model) -> ImmutableMatrix:
    """g_ij = ∫ p ∂_i log p ∂_j log p, which is also right at kinks and where the mass varies."""
    entries, size = _score_moments(model, 2), len(model.parameters)
    for i, parameter in enumerate(model.parameters):
        if entries[i, i] is S.Infinity:
            raise InputError(f"the information about {parameter} is infinite, so there is no Fisher metric")
    return ImmutableMatrix(size, size, lambda i, j: entries[min(i, j), max(i, j)])


def skewness_tensor(model: Model) -> Tensor:
    """T_ijk = ∫ p ∂_i log p ∂_j log p ∂_k log p."""
    entries = _score_moments(model, 3)
    if not NOT_FINITE.isdisjoint(entries.values()):
        raise InputError("a third moment of the scores is not finite, so only delta = 1/2 has a connection")
    return Tensor(SKEWNESS, tuple(model.parameters), entries)


def _score_moments(model: Model, order: int) -> dict[Index, Expr]:
    """The integrals of p times `order` scores, whose indices are in rising order."""
    if isinstance(model, SampleModel):
        return _of_sample(model.single, model.size, order)
    # Symbols are real, and SymPy differentiates |u| as one expects only if it knows that.
    member = Member(_between_special_values(lower(model.density), model), model.support, model.discrete)
    real = {one: sympy.Dummy(one.name, real=True) for one in member.free_symbols if not one.is_extended_real}
    member, parameters = member.xreplace(real), [one.xreplace(real) for one in model.parameters]
    cells = partition([member], member.variables)
    _check_regular(member, cells, parameters)
    indices = list(combinations_with_replacement(range(len(parameters)), order))
    parts = [
        _in_cell(cell, cell.values[member], parameters, indices) for cell in cells if cell.values[member] != 0
    ]
    back = {dummy: symbol for symbol, dummy in real.items()}
    return {index: tidy(Add(*(part[index] for part in parts))).xreplace(back) for index in indices}


def _between_special_values(density: Expr, model: Model) -> Expr:
    """The density without its cases at single values of the parameters, whose own slopes mean nothing."""
    switches = density.atoms(sympy.Rel, sympy.Heaviside, sympy.sign)
    own = [one for one in ordered(switches) if one.has(*model.parameters) and not one.has(*model.variables)]
    if steps := [one for one in own if not isinstance(one, sympy.Eq | sympy.Ne)]:
        raise UnsupportedError(f"cannot tell whether the density jumps with the parameters, at {steps[0]}")
    return density.xreplace({one: S(isinstance(one, sympy.Ne)) for one in own})


def _of_sample(model: Model, n: Expr, order: int) -> dict[Index, Expr]:
    """The scores of n copies add up, and those of two copies are correlated only through the mass."""
    own, mass = _score_moments(model, order), mass_of(model)
    if mass.has(S.Infinity):
        raise UnsupportedError("the mass may be infinite, and then a sample has no Fisher metric")
    slopes = [tidy(mass.diff(parameter)) for parameter in model.parameters]
    metric = _score_moments(model, 2) if order == 3 and any(one != 0 for one in slopes) else {}

    def entry(index: Index) -> Expr:
        # By the number of different copies from which the scores come.
        terms = {1: own[index], order: Mul(*(slopes[i] for i in index))}
        if metric:
            terms[2] = Add(*(slopes[i] * metric[rest] for i, rest in _each_apart(index)))
        ways = {1: n, 2: n * (n - 1), 3: n * (n - 1) * (n - 2)}
        return tidy(Add(*(ways[k] * mass ** (n - k) * term for k, term in terms.items())))

    return {index: entry(index) for index in own}


def _each_apart(index: Index) -> list[tuple[int, Index]]:
    return [(i, index[:place] + index[place + 1 :]) for place, i in enumerate(index)]


def _in_cell(
    cell: Cell, density: Expr, parameters: Sequence[Symbol], indices: Sequence[Index]
) -> dict[Index, Expr]:
    """What one cell of the support adds to each entry."""
    occupied = cell.occupied()
    if cell.point() is not None:
        slopes = [density.diff(parameter) for parameter in parameters]
        scale = density ** (1 - len(indices[0]))
        return {
            index: Total(Mul(scale, *(slopes[i] for i in index))).where(occupied).finite
            if all(slopes[i] != 0 for i in index)
            else S.Zero
            for index in indices
        }
    limits = cell.limits()
    with cell.inside(density) as names:
        inside = put(density, names)
        is_smooth = _is_smooth(inside, parameters, list(names.values()))
        logarithm = expand_log(inside).xreplace({name: variable for variable, name in names.items()})
    is_smooth = is_smooth and not any(end.has(*parameters) for _, *ends in limits for end in ends)

    @cache
    def derivative(function: Expr, index: Index) -> Expr:
        return derivative(function, index[:-1]).diff(parameters[index[-1]]) if index else function

    def integral(function: Expr) -> Expr:
        if function == 0:
            return S.Zero
        return closed_form((Sum if cell.discrete else Integral)(function * density, *reversed(limits)))

    mass = integral(S.One) if is_smooth else S.NaN
    is_smooth = is_smooth and not mass.has(Integral, Sum, Piecewise, Abs, sympy.sign, S.Infinity)
    mass = tidy(mass) if is_smooth else mass

    @cache
    def bend(index: Index) -> Expr:
        """∂…∂ ∫ p − ∫ p ∂…∂ log p, whose integrand is as a rule simpler than a product of scores."""
        return integral(-derivative(logarithm, index)) + derivative(mass, index)

    def entry(index: Index) -> Expr:
        if is_smooth and not bend(index).has(Integral, Sum, *NOT_FINITE):
            if len(index) == 2:
                return bend(index)
            # T_ijk = ∂_i g_jk + ∂_j g_ik + ∂_k g_ij − 2 bend_ijk.
            parts = [(i, tidy(bend(rest))) for i, rest in _each_apart(index)]
            if not any(part.has(Integral, Sum, *ROUGH, *NOT_FINITE) for _, part in parts):
                rates = [slope(part, parameters[i]) for i, part in parts]
                return normal(Add(*rates) - 2 * bend(index))
        return integral(Mul(*(derivative(logarithm, (i,)) for i in index)))

    return {index: Total(entry(index)).where(occupied).finite for index in indices}


def _is_smooth(density: Expr, parameters: Sequence[Symbol], variables: Sequence[Symbol]) -> bool:
    """Whether no kink or cusp moves with the parameters."""

    def moves(part: Expr) -> bool:
        return part.has(*parameters) and part.has(*variables)

    if any(map(moves, density.atoms(Abs, Max, Min))):
        return False
    bases = [power.base for power in density.atoms(Pow) if not (power.exp.is_Integer and power.exp > 0)]
    bases += [node.args[0] for node in density.atoms(sympy.log)]
    return all(is_positive(base) for base in bases if moves(base))


def _check_regular(member: Member, cells: Sequence[Cell], parameters: Sequence[Symbol]) -> None:
    """The metric exists only if no edge of the support and no jump of the density moves."""
    edges = [member.support, *(sympy.Tuple(*cell.limits()) for cell in cells if cell.values[member] == 0)]
    for parameter in parameters:
        if any(edge.has(parameter) for edge in edges):
            raise InputError(
                f"the support moves with {parameter}, so the model has no Fisher metric: "
                f"leave {parameter} out of the parameters, to hold it fixed"
            )
    jumps: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for cell in cells:
        value = cell.values[member]
        for node in value.atoms(*_JUMPS):
            if switching_part(node).has(*parameters):
                raise UnsupportedError(f"cannot tell whether {node} jumps as the parameters vary")
        for node in value.atoms(sympy.atan, sympy.acot, sympy.atan2, sympy.arg):
            if node.has(*parameters) and not is_unbroken_angle(node):
                raise UnsupportedError(f"cannot tell whether {node} jumps as the parameters vary")
        for variable, low, high in cell.limits():
            for end, sign in ((low, 1), (high, -1)):
                if end.has(*parameters):
                    jumps[end] += sign * put(value, {variable: end})
    for end, jump in jumps.items():
        if member.discrete or not is_zero(jump):
            raise UnsupportedError(
                f"a Fisher metric needs the density to be continuous at the moving point {end}"
            )
