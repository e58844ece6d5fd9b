"""The log-likelihood, and the parameters at which the support holds the data."""

from collections.abc import Iterable, Sequence

from sympy import (
    Abs,
    Add,
    And,
    Basic,
    Expr,
    KroneckerDelta,
    Max,
    Min,
    Mul,
    Piecewise,
    S,
    Symbol,
    expand_mul,
    log,
)

from symign.algebra.inspection import NOT_FINITE
from symign.algebra.rational import expand_log
from symign.algebra.signs import assuming, decide, is_negative, is_nonnegative, is_positive, refine
from symign.calculus.members import lower
from symign.calculus.supports import outermost_first, put, ranged
from symign.core.parameters import range_of
from symign.geometry.regions import Limits, Region
from symign.inference.data import Observations
from symign.inference.evidence.data_sums import DataSum
from symign.models.model import Model
from symign.models.statistics import separate
from symign.numerics.evaluate import enclose
from symign.runtime.errors import InputError, NoValueError, UnsupportedError


def log_likelihood(model: Model, data: Observations) -> Expr:
    """Σ log p(x_i) wherever the support holds the data, by sufficient statistics as far as there are any."""
    density = lower(model.density)
    if model.discrete and density.has(Piecewise, KroneckerDelta) and not data.is_symbolic:
        values = [(data.at(density, row), times) for row, times in data.rows()]
        total = Add(*(times * expand_log(value) if value != 0 else S.NaN for value, times in values))
    else:
        total = Add(*(factor * data.total(statistic) for statistic, factor in log_terms(model, density)))
    if total.has(*NOT_FINITE) or not all(map(_has_value, total.atoms(DataSum))):
        raise InputError(
            f"the density of {model.name} is zero or has no finite value at one of the observations, "
            "which so lies outside the support or on its edge"
        )
    return total


def log_terms(model: Model, density: Expr) -> list[tuple[Expr, Expr]]:
    """The log density, as pairs of a function of the variables and a factor that is free of them."""
    try:
        split = separate(model)
    except UnsupportedError:
        terms = Add.make_args(_logarithm(model, density))
        return [term.as_independent(*model.variables, as_Add=False)[::-1] for term in terms]
    pairs = zip(split.statistics, split.coefficients, strict=True)
    return [*pairs, (split.of_variables, S.One), (S.One, expand_mul(split.of_parameters, deep=False))]


def _logarithm(model: Model, density: Expr) -> Expr:
    """The log density, with (x − μ)² and the like left whole: multiplied out, they would cancel."""
    inside = ranged(model.support, model.discrete, density, model.support)
    terms = []
    for factor in Mul.make_args(put(density, inside)):
        base, exponent = factor.as_base_exp()
        if base is S.Exp1:
            terms.append(exponent)
        elif not (is_nonnegative(base) or exponent.is_integer):
            terms.append(log(Abs(factor)))
        elif not is_nonnegative(base):
            terms.append(exponent * log(Abs(base)))
        elif base.has(*inside.values()) and base.has(*model.parameters):
            terms.append(exponent * log(base))
        else:
            terms.append(exponent * expand_log(base))
    return Add(*terms).xreplace({new: old for old, new in inside.items()})


def _has_value(node: DataSum) -> bool:
    try:
        if node.free_symbols:
            if len(node.variables) > 1:
                return True
            ends = (put(node.function, {node.variables[0]: end}) for end in node.tally.extremes[0])
            return not any(value.has(*NOT_FINITE) for value in ends)
        enclose(node, 15)
    except NoValueError:
        return False
    return True


def widest_support(model: Model) -> list[Limits]:
    """The support, with each end that moves with the parameters put at infinity."""
    moving = model.parameters
    return [
        (x, S.NegativeInfinity if low.has(*moving) else low, S.Infinity if high.has(*moving) else high)
        for x, low, high in model.support
    ]


def margins(model: Model, data: Observations) -> list[Expr]:
    """What must not be negative if a moving support is to hold the data."""
    found = []
    for variable, low, high in model.support:
        for side, end in enumerate((low, high)):
            if not end.has(*model.parameters):
                continue
            if end.has(*model.variables):
                gaps = [data.at(variable - end, row) for row, _ in data.rows()]
            else:
                gaps = [data.extremes(variable)[side] - end]
            found += [-gap if side else gap for gap in gaps]
    return found


def cut_region(parameters: Sequence[Symbol], gaps: Iterable[Expr]) -> tuple[Region, Basic]:
    """The ranges, cut to where no gap is negative, and the condition that is left over."""
    cuts: dict[Symbol, tuple[list[Expr], list[Expr]]] = {one: ([], []) for one in parameters}
    left, facts = [], []
    for gap in gaps:
        if gap is S.Infinity or is_nonnegative(gap):
            continue
        if gap.has(S.NegativeInfinity) or is_negative(gap):
            raise _nowhere()
        moved = [one for one in parameters if one in gap.free_symbols]
        slope = gap.diff(moved[0]) if len(moved) == 1 else S.Zero
        if slope.is_number and slope != 0:
            root = -put(gap, {moved[0]: S.Zero}) / slope
            cuts[moved[0]][0 if is_positive(slope) else 1].append(root)
            facts.append(gap >= 0)
        else:
            left.append(gap >= 0)
    ranges = {one: (one, *range_of(one)[:2]) for one in parameters}
    for one in outermost_first(list(ranges.values())):
        _, low, high = ranges[one]
        with assuming(*(fact for fact in facts if not fact.has(one))):
            low = refine(Max(low, *cuts[one][0])) if cuts[one][0] else low
            high = refine(Min(high, *cuts[one][1])) if cuts[one][1] else high
            if any(cuts[one]) and decide(low >= high):
                raise _nowhere()
        # An end that moves with another parameter may cross the cut.
        if any(cuts[one]) and (low.has(*parameters) or high.has(*parameters)):
            high = high if high.is_infinite or low.is_infinite else Max(low, high)
        ranges[one] = (one, low, high)
    return tuple(ranges.values()), And(*left)


def _nowhere() -> InputError:
    return InputError(
        "the data or the truth lie outside the support for every value of the parameters (or all but one), "
        "so the deviation is infinite"
    )
