"""A log density as a sum of statistic(x) · coefficient(parameters)."""

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Add, Expr, Integer, KroneckerDelta, Matrix, Piecewise, S, Symbol, cos, expand_trig, log, sin

from symign.algebra.monomials import ONE, Splitter, in_order, product_of
from symign.algebra.rational import expand_log, is_zero, normal
from symign.algebra.tidy import tidy
from symign.calculus.members import lower
from symign.calculus.supports import put, ranged
from symign.models.model import Model
from symign.runtime.errors import UnsupportedError

_LONGEST_TABLE = 1000


class Separation(NamedTuple):
    """log p = Σ statistics[i] · coefficients[i] + of_variables + of_parameters, wherever p is not zero.

    `zeros` lists the outcomes of a table at which it is.
    """

    statistics: tuple[Expr, ...]
    coefficients: tuple[Expr, ...]
    of_variables: Expr
    of_parameters: Expr
    zeros: tuple[Expr, ...] = ()


def separate(model: Model) -> Separation:
    """Split the log density, with as few statistics as the linear relations that show in it allow.

    The support is not looked at, so the statistics are sufficient only if it does not move.
    """
    density = lower(model.density)
    (_, low, high), *others = model.support
    is_short = model.discrete and not others and (high - low).is_Integer and high - low < _LONGEST_TABLE
    if is_short and density.has(Piecewise, KroneckerDelta):
        return _of_table(model, density)
    found = _of_formula(model, density)
    # On few points, different formulas are the same function.
    return _of_table(model, density) if is_short and len(found.statistics) > high - low else found


def _of_formula(model: Model, density: Expr) -> Separation:
    inside = ranged(model.support, model.discrete, density, model.support)
    back = {new: old for old, new in inside.items()}
    logarithm = expand_log(put(density, inside))
    cases = [one for one in logarithm.atoms(log) if isinstance(one.args[0], Piecewise)]
    logarithm = logarithm.xreplace({one: _log_by_cases(one.args[0], model.parameters) for one in cases})
    waves = [wave for wave in logarithm.atoms(sin, cos) if wave.has(*back) and wave.has(*model.parameters)]
    logarithm = logarithm.xreplace({wave: expand_trig(wave.expand()) for wave in waves})
    terms = dict(Splitter(lambda part: part.has(*back)).terms(logarithm))
    constant = terms.pop(ONE, S.Zero)
    pairs = [(product_of(powers).xreplace(back), terms[powers]) for powers in terms]
    pairs.sort(key=lambda pair: (pair[0].count_ops(), str(pair[0])))
    for statistic, _ in pairs:
        if statistic.has(*model.parameters):
            raise UnsupportedError(
                f"the log density holds {statistic}, which does not split into functions of "
                f"{', '.join(map(str, model.variables))} times functions of the parameters"
            )
    return _merged(pairs, constant, model.parameters)


def _log_by_cases(cases: Piecewise, parameters: Sequence[Symbol]) -> Expr:
    """The logarithm with an indicator for each case, if the cases are fixed and none is zero."""
    values, conditions = zip(*cases.args, strict=True)
    if conditions[-1] != S.true or any(one.has(*parameters) for one in conditions) or 0 in values:
        return log(cases)
    *logs, last = map(expand_log, values)
    marks = (Piecewise(*((int(i == k), one) for i, one in enumerate(conditions))) for k in range(len(logs)))
    return last + Add(*(mark * (one - last) for mark, one in zip(marks, logs, strict=True)))


def _of_table(model: Model, density: Expr) -> Separation:
    ((x, low, high),) = model.support
    weights = {low + k: put(density, {x: low + k}) for k in map(Integer, range(high - low + 1))}
    logs = {outcome: expand_log(weight) for outcome, weight in weights.items() if not is_zero(weight)}
    first, *rest = logs
    marks = {outcome: KroneckerDelta(x, outcome) for outcome in rest}
    found = _merged([(marks[one], logs[one] - logs[first]) for one in rest], logs[first], model.parameters)

    def plain(statistic: Expr) -> Expr:
        line = put(statistic, {x: rest[0]}) * (x - first) / (rest[0] - first)
        return line if all(is_zero(put(statistic - line, {x: one})) for one in rest) else statistic

    return found._replace(
        statistics=tuple(map(plain, found.statistics)), zeros=tuple(one for one in weights if one not in logs)
    )


def _merged(pairs: Sequence[tuple[Expr, Expr]], constant: Expr, parameters: Sequence[Symbol]) -> Separation:
    """A statistic whose coefficient is an affine function of earlier ones is shared out among theirs."""
    splitter = Splitter(lambda part: part.has(*parameters))
    columns = [splitter.terms(coefficient) for _, coefficient in pairs]
    basis = sorted({key for column in columns for key in column} - {ONE}, key=lambda key: str(in_order(key)))
    table = Matrix(len(basis), len(pairs), lambda i, j: columns[j].get(basis[i], S.Zero))
    shares, pivots = table.rref(iszerofunc=is_zero, simplify=normal)
    statistics = [Add(*(shares[i, j] * pair[0] for j, pair in enumerate(pairs))) for i in range(len(pivots))]
    offsets = [column.get(ONE, S.Zero) for column in columns]
    rest = Add(*(offset * pair[0] for offset, pair in zip(offsets, pairs, strict=True)))
    rest -= Add(*(offsets[j] * statistic for j, statistic in zip(pivots, statistics, strict=True)))
    return Separation(
        tuple(statistics), tuple(tidy(pairs[j][1]) for j in pivots), tidy(rest.expand(log=False)), constant
    )
