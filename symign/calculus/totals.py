"""The integral of a rule at some members and data.

A member is zero off its support, so the space is first cut into cells on which that is settled.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sympy import Add, And, Basic, Dummy, Expr, Integral, Pow, S, Sum, Symbol, exp, log, ordered

from symign.algebra.building import bound, replaced
from symign.algebra.inspection import found_in
from symign.algebra.rational import expand_log
from symign.algebra.signs import is_negative, is_nonnegative, is_positive
from symign.calculus.conditions import cut_by, on_variables_and_not, somewhere, witnesses
from symign.calculus.empirical import as_table, observations, require_linear, values_at
from symign.calculus.integrands import Rule, Total, Ways, cases, knowing_where_finite, with_values
from symign.calculus.supports import Cell, is_discrete, partition, put
from symign.calculus.zeros import Zeros, granted_factors
from symign.core.members import Member, free_members
from symign.core.spaces import Empirical
from symign.runtime.errors import InputError, UnsupportedError

Values = dict[Basic, Expr]


def integral(rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...]) -> Total:
    data = list(ordered({node for one in operands for node in found_in(one, Empirical) if not node.home}))
    if data:
        return _with_data(rule, operands, over, data)
    return knowing_where_finite(
        lambda: Total.sum([total for _, total in _by_cells(rule, operands, over, {})])
    )


def _members_of(operands: Sequence[Expr]) -> list[Member]:
    return list(dict.fromkeys(member for operand in operands for member in free_members(operand)))


def _as_symbols(
    members: Iterable[Member], operands: Sequence[Expr]
) -> tuple[dict[Member, Dummy], list[Expr]]:
    """Symbols in place of the members, so that substituting for a variable does not reach into them."""
    symbols = {member: Dummy(member.name, nonnegative=True) for member in members}
    return symbols, [operand.xreplace(symbols) for operand in operands]


def _ways(rule: Rule, operands: Sequence[Expr], values: Values, zeros: Zeros) -> Ways:
    """The operands' values, for each way in which the members under a logarithm or a root may vanish."""
    bent = [
        key
        for key in values
        if key.is_Symbol and not all(one.is_Symbol or one.is_polynomial(key) for one in operands)
    ]
    for condition, chosen in zeros.ways([values[key] for key in bent]):
        here = values | dict(zip(bent, chosen, strict=True))
        densities = [with_values(operand, here) for operand in operands[rule.functions :]]
        if any(density != 0 for density in densities):
            yield condition, [*(with_values(one, here) for one in operands[: rule.functions]), *densities]


def _at_point(rule: Rule, operands: Sequence[Expr], values: Values, granted: frozenset[Expr]) -> Total:
    terms = rule.terms(partial(_ways, rule, operands, values), Zeros(granted=granted))
    return Total.sum([term.where(condition) for condition, term in terms])


def _by_cells(
    rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...], absent: Values
) -> Iterator[tuple[Cell, Total]]:
    members = _members_of(operands)
    symbols, plain = _as_symbols(members, operands)
    granted = granted_factors(members)
    for cell in partition(members, over):
        values = {symbols[member]: value for member, value in cell.values.items()} | absent
        if not rule.is_linear:
            for shown, density in zip(operands, plain, strict=True):
                _refuse_negative(shown, density, cell, values)
        if (point := cell.point()) is not None:
            yield cell, _at_point(rule, *_moved(plain, values, point), granted).where(cell.occupied())
        elif (
            not cell.values or any(cell.values.values()) or _at_point(rule, plain, values, granted) != Total()
        ):
            yield from _over_cell(rule, plain, values, cell, granted)


def _moved(operands: Sequence[Expr], values: Values, point: dict[Symbol, Expr]) -> tuple[list[Expr], Values]:
    return [put(one, point) for one in operands], {key: put(value, point) for key, value in values.items()}


def _refuse_negative(shown: Expr, density: Expr, cell: Cell, values: Values) -> None:
    """Members are not negative, but a difference of them may be."""
    if density.is_Symbol or is_nonnegative(density) or cell.occupied() is not S.true:
        return
    value = with_values(density, values)
    for point in witnesses(cell):
        if is_negative(put(value, point)):
            where = ", ".join(f"{variable} = {number}" for variable, number in point.items())
            raise InputError(f"a density cannot be negative, but {shown} is at {where}")


def _over_cell(
    rule: Rule, operands: Sequence[Expr], values: Values, cell: Cell, granted: frozenset[Expr]
) -> Iterator[tuple[Cell, Total]]:
    """The parts into which the densities' zeros cut the cell, and the integral over each."""
    with cell.inside(*operands, *values.values()) as names:
        variables = list(names.values())
        ways = partial(_ways, rule, *_moved(operands, values, names))
        granted = frozenset(put(factor, names) for factor in granted)
        terms = [
            (condition, term, _with_logs_split(term.finite, variables))
            for condition, term in rule.terms(ways, Zeros(variables, cell.discrete, granted))
            if term != Total()
        ]
    back = {name: variable for variable, name in names.items()}
    for condition, term, integrand in terms:
        for part, rest in cut_by(cell, condition.xreplace(back)):
            ends = [somewhere(part, And(rest, end.xreplace(back))) for end in (term.plus, term.minus)]
            finite = _integrated(replaced(integrand, back), part, rest)
            yield part, Total(finite, *ends).where(part.occupied())


def _integrated(integrand: Expr, cell: Cell, condition: Basic) -> Expr:
    """The integral over those points of the cell at which `condition` holds."""
    if integrand == 0:
        return integrand
    inner, outer = on_variables_and_not(condition, cell)
    integrand = cases((integrand, inner), (S.Zero, S.true))
    if (point := cell.point()) is not None:
        return Total(put(integrand, point)).where(outer).finite
    whole = bound(Sum if cell.discrete else Integral, integrand, *reversed(cell.limits()))
    return Total(whole).where(outer).finite


def _with_logs_split(integrand: Expr, variables: list[Symbol]) -> Expr:
    logs = [node for node in found_in(integrand, log) if node.has(*variables)]
    # The kernels know 1 + x³, but not its factors.
    sums = (one for node in logs for one in found_in(node.args[0], Add) if one.has(*variables))
    kept = {one: Dummy(positive=True) for one in sums if _is_factored_binomial(one)}
    back = {name: one for one, name in kept.items()}
    return replaced(
        integrand, {node: replaced(expand_log(replaced(node.args[0], kept)), back) for node in logs}
    )


def _is_factored_binomial(total: Expr) -> bool:
    if len(total.args) != 2 or not total.has(Pow, exp) or not is_positive(total):
        return False
    factors = [node.args[0] for node in found_in(expand_log(total), log) if node.args[0].is_Add]
    return len(factors) > 1 and sum(len(factor.args) for factor in factors) > 4


def _with_data(
    rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...], data: list[Empirical]
) -> Total:
    """The integral as if there were no data, corrected at each observation."""
    if len(over) > 1:
        raise UnsupportedError(f"data have one coordinate each, but the space has {len(over)}")
    members, functions = _members_of(operands), rule.functions
    discrete, granted = is_discrete(members, over), granted_factors(members)
    absent: Values = dict.fromkeys(data, S.Zero)
    if not discrete:
        require_linear(operands[:functions], operands[functions:], data)
    cells = list(_by_cells(rule, operands, over, absent))
    parts = [total for _, total in cells]
    if discrete and (infinite := Total.sum(parts).infinite) is not S.false:
        # It matters whether the data leave a point of the support unseen, and tables show that.
        if all(point.is_Integer for sample in data for point in sample.data):
            tables = {sample: as_table(sample, over[0]) for sample in data}
            return integral(rule, [operand.xreplace(tables) for operand in operands], over)
        endless = Total.sum(
            [total for cell, total in cells if not (cell.lows[over[0]] and cell.highs[over[0]])]
        )
        if endless.infinite not in (S.true, infinite):
            raise UnsupportedError("the result depends on whether the data cover the support: give integers")
    symbols, operands = _as_symbols(members, operands)
    for point, shares, weight in observations(data):
        here = [put(operand, {over[0]: point}) for operand in operands]
        for condition, found in values_at(members, point):
            values = {symbols[member]: value for member, value in found.items()}
            seen, unseen = {**values, **shares}, {**values, **absent}
            if discrete:
                counted = _at_point(rule, here, unseen, granted).finite
                term = _at_point(rule, here, seen, granted) + Total(-counted)
            else:
                # Beside an atom, a continuous density counts for nothing.
                atoms = [with_values(one, seen) - with_values(one, unseen) for one in here[functions:]]
                term = _at_point(rule, [*here[:functions], *atoms], values, granted)
            parts.append(term.times(weight).where(condition))
    return Total.sum(parts)
