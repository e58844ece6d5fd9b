"""Functionals of members, as plain integrals and sums.

A member is zero off its support, so the space is first cut into cells on which that is settled.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from sympy import Add, And, Basic, Dummy, Expr, Integral, Not, Pow, Rel, S, Sum, Symbol, exp, log, ordered

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.building import added, bound, divided, multiplied, negative, rebuilt, replaced, subtracted
from symign.algebra.inspection import contents, found_in, holds
from symign.algebra.rational import expand_log
from symign.algebra.signs import assuming, current_facts, is_positive
from symign.calculus import integrands
from symign.calculus.empirical import as_table, observations, require_linear, values_at
from symign.calculus.integrands import Total, by_order, with_values
from symign.calculus.supports import Cell, is_discrete, partition, put
from symign.core.expressions import exact
from symign.core.functionals import Deviation, Entropy, Mass, Mean, Renyi
from symign.core.members import Member, free_members
from symign.core.parameters import range_of
from symign.core.spaces import Empirical, Functional
from symign.runtime.errors import UnsupportedError

Rule = Callable[..., Total]
Integrator = Callable[[Expr], Expr] | None


def lower(expression: Basic, close: Integrator = None) -> Basic:
    """`expression` with no member left: functionals become integrals or sums, and bare members values.

    A caller that is after closed forms passes its integrator, which then also shows masses to be finite.
    """
    return _lower(expression, False, close)


def _lower(expression: Basic, keep_members: bool, close: Integrator = None) -> Basic:
    if not holds(expression, Member, Functional):
        return expression
    if isinstance(expression, Member):
        member = exact(Member(lower(expression.density), *expression.args[1:]))
        return member if keep_members else member.at(member.variables)
    if isinstance(expression, Functional) and not expression.is_abstract:
        return lower_functional(type(expression), expression.operands, expression.over, close)
    keep_members = keep_members and not isinstance(expression, Integral | Sum)
    parts = tuple(_lower(part, keep_members, close) for part in expression.args)
    return expression if parts == expression.args else rebuilt(expression, parts)


def lower_functional(
    kind: type, operands: Sequence[Expr], over: Sequence[Symbol], close: Integrator = None
) -> Expr:
    """The functional `kind` of these operands, with the variables `over` integrated away and no others."""
    return _lowered(kind, tuple(operands), tuple(over), close, current_facts())


@lru_cache(maxsize=512)
def _lowered(
    kind: type, given: tuple[Expr, ...], over: tuple[Symbol, ...], close: Integrator, facts: object
) -> Expr:
    operands = [exact(_lower(operand, keep_members=True)) for operand in given]
    if kind is Deviation:
        return by_order(
            operands[0], (0, 1), lambda order: _deviation(order, operands[1], operands[2], over, close)
        )
    if kind is Renyi:
        return by_order(operands[0], (1,), lambda order: _renyi(order, operands[1], operands[2], over))
    if kind is Entropy:
        if holds(operands[0], Empirical) and not is_discrete(free_members(operands[0]), over):
            return S.NegativeInfinity
        return _integral(integrands.entropy_term, operands, over).expression()
    if kind is Mean:
        return _integral(integrands.mean_term, operands, over, functions=1).expression()
    return _integral(Total.of, operands, over).expression()


def _deviation(order: Expr, p: Expr, q: Expr, over: tuple[Symbol, ...], close: Integrator) -> Expr:
    if order == 0:
        order, p, q = S.One, q, p
    if p == q:
        return S.Zero
    mass_p = _finite_mass(p, p, over, close)
    if mass_p is None or (mass_q := _finite_mass(q, p if _is_renamed(q, p) else q, over, close)) is None:
        return _integral(partial(integrands.deviation_term, order), [p, q], over).expression()
    # Each mass is then an integral over a whole support, which is likelier to have a closed form.
    if order == 1:
        return (
            _integral(integrands.log_ratio_term, [p, q], over) + Total(subtracted(mass_q, mass_p))
        ).expression()
    overlap = _integral(partial(integrands.overlap_term, order), [p, q], over)
    rest = subtracted(S.One, order)
    gap = added(multiplied(order, mass_p), multiplied(rest, mass_q), negative(overlap.finite))
    return Total(divided(gap, multiplied(order, rest)), overlap.plus).expression()


def _renyi(order: Expr, p: Expr, q: Expr, over: tuple[Symbol, ...]) -> Expr:
    mass = _integral(Total.of, [p], over).expression()
    if order == 1:
        return _integral(integrands.log_ratio_term, [p, q], over).times(1 / mass).expression()
    overlap = _integral(partial(integrands.overlap_term, order), [p, q], over)
    # Infinite exactly where the two share some points.
    shared = _integral(lambda p, q: Total(plus=S(p != 0 and q != 0)), [p, q], over)
    return integrands.renyi(order, overlap, mass, shared.plus)


def _finite_mass(density: Expr, twin: Expr, over: tuple[Symbol, ...], close: Integrator) -> Expr | None:
    """The mass, if its closed form or the ends of the support show it to be finite.

    `twin` is the same density but for the names of its parameters, so that one answer serves for two members.
    """
    if not isinstance(density, Empirical):
        if len(over) > 1 or holds(density, Empirical):
            return None
        if close:
            mass = close(lower_functional(Mass, [twin], over))
            # Anything less plain may hide a condition or a pole.
            if mass.is_Rational:
                return mass
        if not _tails_converge(twin, over, current_facts()):
            return None
    return lower_functional(Mass, [density], over)


def _is_renamed(first: Expr, second: Expr) -> bool:
    """Whether two members differ only in the names of their parameters, whose ranges are alike and fixed."""
    if current_facts() or not (isinstance(first, Member) and isinstance(second, Member)):
        return False
    names = dict(zip(first.values, second.values, strict=False))
    if not all(
        old.is_Symbol and new.is_Symbol and range_of(old) == range_of(new) for old, new in names.items()
    ):
        return False
    symbols = contents(first).symbols
    if len({names.get(one, one) for one in symbols}) < len(symbols):
        return False
    fixed = all(end.is_number for one in symbols for end in range_of(one)[:2])
    return fixed and tuple(replaced(part, names) for part in first.args[:3]) == second.args[:3]


@lru_cache(maxsize=512)
def _tails_converge(density: Expr, over: tuple[Symbol, ...], facts: object) -> bool:
    (variable,) = over
    for cell in partition(free_members(density), over):
        value = with_values(density, cell.values)
        ((_, low, high),) = cell.limits()
        ends = [
            (end, side) for end, side in ((low, "+"), (high, "-")) if end.is_infinite or not cell.discrete
        ]
        if value != 0 and ends:
            with cell.inside(value) as names:
                name, value = names[variable], put(value, names)
                if any(tail(value, name, end, side) is not Tail.CONVERGES for end, side in ends):
                    return False
    return True


def _integral(rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...], functions: int = 0) -> Total:
    """The integral of `rule` at the operands' values. The first `functions` operands are no densities."""
    data = list(ordered({node for one in operands for node in found_in(one, Empirical) if not node.home}))
    if data:
        return _with_data(rule, operands, over, functions, data)
    total = _over_cells(rule, operands, over, functions, {})
    if total.infinite in (S.true, S.false):
        return total
    # Where the integral is finite, more is known about the order of the ends.
    finite = And.make_args(Not(total.infinite).to_nnf(simplify=False))
    with assuming(*(fact for fact in finite if isinstance(fact, Rel))):
        return Total(_over_cells(rule, operands, over, functions, {}).finite, total.plus, total.minus)


def _members_of(operands: Sequence[Expr]) -> list[Member]:
    return list(dict.fromkeys(member for operand in operands for member in free_members(operand)))


def _apply(rule: Rule, operands: Sequence[Expr], functions: int, values: dict[Basic, Expr]) -> Total:
    densities = [with_values(operand, values) for operand in operands[functions:]]
    if all(density == 0 for density in densities):
        return Total()
    return rule(*(with_values(operand, values) for operand in operands[:functions]), *densities)


def _over_cells(
    rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...], functions: int, absent: dict[Basic, Expr]
) -> Total:
    cells = partition(_members_of(operands), over)
    return Total.sum([_over_cell(rule, operands, functions, cell, absent) for cell in cells])


def _as_symbols(
    members: Iterable[Member], operands: Sequence[Expr]
) -> tuple[dict[Member, Dummy], list[Expr]]:
    """Symbols in place of the members, so that substituting for a variable does not reach into them."""
    symbols = {member: Dummy(member.name, nonnegative=True) for member in members}
    return symbols, [operand.xreplace(symbols) for operand in operands]


def _over_cell(
    rule: Rule, operands: Sequence[Expr], functions: int, cell: Cell, absent: dict[Basic, Expr]
) -> Total:
    symbols, operands = _as_symbols(cell.values, operands)

    def term_at(point: dict[Symbol, Expr]) -> Total:
        values = {symbols[member]: put(value, point) for member, value in cell.values.items()}
        return _apply(rule, [put(operand, point) for operand in operands], functions, {**values, **absent})

    if (point := cell.point()) is not None:
        return term_at(point).where(cell.occupied())
    if cell.values and not any(cell.values.values()) and term_at({}) == Total():
        return Total()
    with cell.inside(*operands, *cell.values.values()) as names:
        term = term_at(names)
        integrand = _with_logs_split(term.finite, list(names.values()))
    if term.infinite is not S.false and any(map(cell.is_ragged, names)):
        raise UnsupportedError("cannot tell whether one of these curved supports reaches beyond the other")
    if integrand != 0:
        integrand = replaced(integrand, {name: variable for variable, name in names.items()})
        integrand = bound(Sum if cell.discrete else Integral, integrand, *reversed(cell.limits()))
    return Total(integrand, term.plus, term.minus).where(cell.occupied())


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
    rule: Rule, operands: Sequence[Expr], over: tuple[Symbol, ...], functions: int, data: list[Empirical]
) -> Total:
    """The integral as if there were no data, corrected at each observation."""
    if len(over) > 1:
        raise UnsupportedError(f"data have one coordinate each, but the space has {len(over)}")
    members = _members_of(operands)
    discrete = is_discrete(members, over)
    absent: dict[Basic, Expr] = dict.fromkeys(data, S.Zero)
    if not discrete:
        require_linear(operands[:functions], operands[functions:], data)
    total = _over_cells(rule, operands, over, functions, absent)
    if discrete and total.infinite is not S.false:
        # It matters whether the data leave a point of the support unseen, and tables show that.
        if all(point.is_Integer for sample in data for point in sample.data):
            tables = {sample: as_table(sample, over[0]) for sample in data}
            return _integral(rule, [operand.xreplace(tables) for operand in operands], over, functions)
        if not all(member.support.has(S.Infinity, S.NegativeInfinity) for member in members):
            raise UnsupportedError("the result depends on whether the data cover the support: give integers")
    symbols, operands = _as_symbols(members, operands)
    parts = [total]
    for point, shares, weight in observations(data):
        here = [put(operand, {over[0]: point}) for operand in operands]
        for condition, found in values_at(members, point):
            values = {symbols[member]: value for member, value in found.items()}
            seen, unseen = {**values, **shares}, {**values, **absent}
            if discrete:
                term = _apply(rule, here, functions, seen) + Total(
                    -_apply(rule, here, functions, unseen).finite
                )
            else:
                # Beside an atom, a continuous density counts for nothing.
                atoms = [with_values(one, seen) - with_values(one, unseen) for one in here[functions:]]
                term = _apply(rule, [*here[:functions], *atoms], functions, values)
            parts.append(term.times(weight).where(condition))
    return Total.sum(parts)
