"""Functionals of members, as plain integrals and sums."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from sympy import Basic, Expr, Integral, S, Sum, Symbol

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.building import added, divided, multiplied, negative, rebuilt, replaced, subtracted
from symign.algebra.inspection import contents, holds
from symign.algebra.signs import current_facts
from symign.calculus import integrands
from symign.calculus.empirical import apart_from_data
from symign.calculus.integrands import ENTROPY, LOG_RATIO, MASS, MEAN, Rule, Total, by_order, with_values
from symign.calculus.supports import is_discrete, partition, put
from symign.calculus.totals import integral
from symign.core.expressions import exact
from symign.core.functionals import Deviation, Entropy, Mass, Mean, Renyi
from symign.core.members import Member, free_members
from symign.core.parameters import range_of
from symign.core.spaces import Empirical, Functional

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
    operands, over = apart_from_data([exact(_lower(operand, keep_members=True)) for operand in given], over)
    if kind is Deviation:
        return by_order(
            operands[0], (0, 1), lambda order: _deviation(order, operands[1], operands[2], over, close)
        )
    if kind is Renyi:
        mass = integral(MASS, operands[1:2], over).expression()
        return integrands.renyi(operands[0], lambda rule: integral(rule, operands[1:], over), mass)
    if kind is Entropy:
        if holds(operands[0], Empirical) and not is_discrete(free_members(operands[0]), over):
            return S.NegativeInfinity
        return integral(ENTROPY, operands, over).expression()
    return integral(MEAN if kind is Mean else MASS, operands, over).expression()


def _deviation(order: Expr, p: Expr, q: Expr, over: tuple[Symbol, ...], close: Integrator) -> Expr:
    if order == 0:
        order, p, q = S.One, q, p
    if p == q:
        return S.Zero
    mass_p = _finite_mass(p, p, over, close)
    if mass_p is None or (mass_q := _finite_mass(q, p if _is_renamed(q, p) else q, over, close)) is None:
        return integral(Rule(integrands.deviation_term, order), [p, q], over).expression()
    # Each mass is then an integral over a whole support, which is likelier to have a closed form.
    if order == 1:
        return (integral(LOG_RATIO, [p, q], over) + Total(subtracted(mass_q, mass_p))).expression()
    overlap = integral(Rule(integrands.overlap_term, order), [p, q], over)
    rest = subtracted(S.One, order)
    gap = added(multiplied(order, mass_p), multiplied(rest, mass_q), negative(overlap.finite))
    return Total(divided(gap, multiplied(order, rest)), overlap.plus).expression()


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
