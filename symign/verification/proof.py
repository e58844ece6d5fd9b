"""Proof by exact rules. Failing to find one says nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sympy import (
    Abs,
    Add,
    And,
    Basic,
    Expr,
    Max,
    Min,
    Mul,
    Not,
    Or,
    Piecewise,
    S,
    Symbol,
    Tuple,
    default_sort_key,
    to_dnf,
)
from sympy.concrete.expr_with_limits import ExprWithLimits

from symign.algebra.abstract import abstract_is_zero, abstract_normal
from symign.algebra.asymptotics import eventual_sign
from symign.algebra.binders import LIMITS, sides_of
from symign.algebra.rational import expand_log
from symign.algebra.signs import assuming, decide, is_nonnegative, is_nonzero, is_positive, refine
from symign.core.claims import Approx, Equal, Less, Proportional
from symign.core.spaces import Field, Node, is_abstract, varies_over
from symign.verification.assumptions import relations_among
from symign.verification.comparisons import printed_interval
from symign.verification.constraints import linear_solution
from symign.verification.problem import Problem
from symign.verification.region import is_equation
from symign.verification.requirements import requirements
from symign.verification.values import is_infinite

Rule = Callable[[Expr, Expr], bool]

_DEEPEST_SPLIT = 5


def is_proved(problem: Problem) -> bool:
    """Whether the claim holds wherever its sides are defined."""
    claim = problem.claim
    if isinstance(claim, Approx):
        low, high = printed_interval(claim.printed)
        return bool(problem.sides[0].is_Rational and low < problem.sides[0] < high)
    sides, facts = _with_ranges(problem, problem.reduced)
    if isinstance(claim, Proportional):
        return _holds(partial(_in_proportion, problem), sides, facts, 0)
    rule = _equal if isinstance(claim, Equal) else _less if isinstance(claim, Less) else _at_most
    return _holds(rule, sides, facts, _DEEPEST_SPLIT)


def is_defined(problem: Problem) -> bool:
    """Whether the sides are shown to be real on the domain, but for isolated points."""
    sides, facts = _with_ranges(problem, problem.sides)
    needs = dict.fromkeys(need for side in sides for need in requirements(side))
    with assuming(*relations_among(facts)):
        return all(
            need is not S.NaN and (_at_most(S.Zero, need) or _is_met_in_the_limit(need, Tuple(*sides)))
            for need in needs
        )


def _with_ranges(problem: Problem, sides: Sequence[Expr]) -> tuple[list[Expr], list[Basic]]:
    facts = (fact.xreplace(problem.ranged) for fact in problem.facts)
    return [side.xreplace(problem.ranged) for side in sides], [fact for fact in facts if fact is not S.true]


def _is_met_in_the_limit(need: Expr, sides: Tuple) -> bool:
    """What stands under a limit has to be real only close to its point."""
    limits = [node for node in sides.atoms(*LIMITS) if need.has(node.args[1])]
    if len(limits) != 1 or sides.xreplace({limits[0]: S.One}).has(limits[0].args[1]):
        return False
    body, variable, point, _ = limits[0].args
    is_plain = not any(variable in node.variables for node in body.atoms(ExprWithLimits))
    return is_plain and all(eventual_sign(need, variable, point, side) > 0 for side in sides_of(limits[0]))


def _equal(left: Expr, right: Expr) -> bool:
    return left == right or (_are_finite(left, right) and abstract_is_zero(left - right))


def _less(left: Expr, right: Expr) -> bool:
    return _are_finite(left, right) and any(map(is_positive, _forms(right - left)))


def _at_most(left: Expr, right: Expr) -> bool:
    if right is S.Infinity or left is S.NegativeInfinity:
        return True
    return _are_finite(left, right) and any(map(is_nonnegative, _forms(right - left)))


def _in_proportion(problem: Problem, left: Expr, right: Expr) -> bool:
    def is_constant(expression: Expr) -> bool:
        if varies_over(expression) & set(problem.spaces):
            return False
        return abstract_is_zero(expression - expression.subs(problem.twins))

    if not _are_finite(left, right) or right == 0:
        return False
    # A sign is known only where the formula is defined, so a zero of the right side needs its own check.
    if any(is_nonzero(one) and is_nonzero(1 / one) and is_constant(one) for one in _forms(left / right)):
        return True
    positive = is_positive(left) and is_positive(right)
    return positive and is_constant(abstract_normal(expand_log(left) - expand_log(right)))


def _forms(expression: Expr) -> Iterator[Expr]:
    yield expression
    yield abstract_normal(expression)


def _are_finite(*sides: Expr) -> bool:
    terms = [term for side in sides for term in Add.make_args(side)]
    return not any(is_infinite(factor) for term in terms for factor in Mul.make_args(term))


def _holds(rule: Rule, sides: Sequence[Expr], facts: Sequence[Basic], splits: int) -> bool:
    """Whether `rule` shows the claim under `facts`, at once or case by case."""
    with assuming(*relations_among(facts)):
        sides = [refine(side) for side in _substituted(sides, facts)]
        if any(side.has(S.NaN, S.ComplexInfinity) for side in sides) and not any(
            s.has(Piecewise) for s in sides
        ):
            return False
        split = next((node for side in sides for node in _switching(side)), None)
        if not isinstance(split, Piecewise) and rule(*sides):
            return True
        if split is None or not splits:
            return split is not None and rule(*sides)
        try:
            cases = [
                ([side.xreplace({split: value}) for side in sides], case)
                for value, case in _branches(split)
                if decide(And(*case)) is not False
            ]
        except (TypeError, ValueError):
            # SymPy refuses to order what is not real, in a comparison or in a Max.
            return False
    return all(_holds(rule, settled, [*facts, *case], splits - 1) for settled, case in cases)


def _substituted(sides: Sequence[Expr], facts: Sequence[Basic]) -> Sequence[Expr]:
    """The sides, with one symbol eliminated by each equality that is linear in one."""
    for fact in filter(is_equation, facts):
        if is_abstract(fact) and not isinstance(fact.lhs, Symbol):
            continue
        for symbol in sorted(fact.free_symbols, key=lambda s: (s != fact.lhs, default_sort_key(s))):
            value = linear_solution(fact.lhs - fact.rhs, symbol) if symbol.is_Symbol else None
            if value is not None and (isinstance(symbol, Field) or not varies_over(value)):
                sides = [side.subs(symbol, value) for side in sides]
                break
    return sides


def _switching(node: Basic) -> Iterator[Expr]:
    """The parts that are defined by cases, outside any integral or sum."""
    if isinstance(node, Piecewise | Abs | Max | Min):
        yield node
    elif not isinstance(node, ExprWithLimits | Node):
        for part in node.args:
            yield from _switching(part)


def _branches(node: Expr) -> Iterator[tuple[Expr, tuple[Basic, ...]]]:
    """Values, each with relations under which `node` has it. Between them they cover every point."""
    if isinstance(node, Abs):
        (inner,) = node.args
        pairs = (
            [(inner, inner >= 0), (-inner, S.true)] if not inner.has(S.ImaginaryUnit) else [(node, S.true)]
        )
    elif isinstance(node, Max | Min):
        first, rest = node.args[0], node.func(*node.args[1:])
        pairs = [(first, first >= rest if isinstance(node, Max) else first <= rest), (rest, S.true)]
    else:
        pairs = [*node.args, (S.NaN, S.true)]
    remaining = S.true
    for value, condition in pairs:
        for case in Or.make_args(to_dnf(And(remaining, condition))):
            if case is not S.false:
                yield value, tuple(sorted(And.make_args(case), key=default_sort_key))
        remaining = And(remaining, Not(condition))
