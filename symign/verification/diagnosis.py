"""What small change would mend a refuted claim. Each is verified before it is named."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from sympy import (
    Abs,
    And,
    Basic,
    Eq,
    Expr,
    Gt,
    Piecewise,
    Rational,
    S,
    Tuple,
    count_ops,
    default_sort_key,
    pi,
    sqrt,
)

from symign.algebra.rational import normal
from symign.core.claims import Approx, Claim, Equal
from symign.core.functionals import Mass
from symign.core.spaces import Density, Field, is_abstract
from symign.runtime.errors import NoValueError
from symign.runtime.guards import MAX_DIGITS
from symign.verification.comparisons import Outcome, printed_like
from symign.verification.constraints import holds_at
from symign.verification.judgement import judge
from symign.verification.problem import Problem
from symign.verification.requirements import requirements
from symign.verification.sampling import SPARING, Sampler
from symign.verification.survey import Failure
from symign.verification.values import (
    NO_ANSWER,
    Value,
    as_number,
    is_costly,
    is_infinite,
    may_be_equal,
    real_at,
    sign_at,
)

_MOST_SIGNS = 16
_MOST_CASES = 8
_SMALL = 4
_ROUGH_DIGITS = 10


class Remedy(NamedTuple):
    words: str
    claim: Claim
    facts: tuple[Basic, ...] = ()


def diagnose(failure: Failure, digits: int) -> str:
    problem = failure.trial.problem
    for words, claim, facts in _remedies(failure):
        with suppress(*NO_ANSWER):
            if judge(Problem(claim, (*problem.facts, *facts)), digits)[0]:
                return words
    return ""


def _remedies(failure: Failure) -> Iterator[Remedy]:
    claim, values = failure.trial.problem.claim, failure.reading.values
    is_finite = failure.reading.outcome is Outcome.FAILS and not any(map(is_infinite, values))
    if is_finite and isinstance(claim, Approx) and _is_printable(values[0]):
        printed = printed_like(as_number(values[0].real, 2 * len(claim.printed) + 10), claim.printed)
        yield Remedy(f"{'is' if '...' in printed else 'rounds to'} {printed}", Approx(claim.lhs, printed))
    yield from _unless_refuted(_conditions(failure), failure)
    if is_finite:
        yield from _masses(failure.trial.problem)
    if is_finite and isinstance(claim, Equal):
        yield from _numbers(failure)
        yield from _signs(failure)
        yield from _formulas(failure)


def _is_printable(value: Value) -> bool:
    return bool(value.contains(0) or abs(abs(value).log()) < MAX_DIGITS / 4)


def _conditions(failure: Failure) -> Iterator[Remedy]:
    """Conditions that the counterexample breaks."""
    problem, point = failure.trial.problem, failure.point
    sides = Tuple(*problem.sides)
    own = sorted(
        (s for s in sides.free_symbols if s.is_Symbol and not isinstance(s, Field)), key=default_sort_key
    )
    signless = [symbol for symbol in own if symbol in point and not symbol.is_positive]
    needs = [
        need for side in sides for need in requirements(side) if need.free_symbols <= set(own) & set(point)
    ]
    needs = list(dict.fromkeys(need for need in needs if need.free_symbols and not need.is_nonnegative))
    needy = [symbol for symbol in signless if symbol in Tuple(*needs).free_symbols]
    gap_sets = [*([symbol] for symbol in signless), *([need] for need in needs), needy, needs, signless]
    for gaps in dict.fromkeys(map(tuple, gap_sets)):
        if any(sign_at(gap, point) in (-1, 0) for gap in gaps):
            yield _provided(problem.claim, [Gt(gap, 0, evaluate=False) for gap in gaps])
    formulas = Tuple(*(failure.trial.shortcut or failure.trial.original or ()))
    cases = [branch.cond for node in formulas.atoms(Piecewise) for branch in node.args]
    cases += [Gt(node.args[0], 0, evaluate=False) for node in formulas.atoms(Abs)]
    for case in sorted(set(cases), key=default_sort_key)[:_MOST_CASES]:
        is_own = case.free_symbols <= set(own) & set(point)
        if is_own and not case.has(Eq) and not holds_at(case, point):
            yield _provided(problem.claim, sorted(And.make_args(case), key=default_sort_key))


def _unless_refuted(remedies: Iterator[Remedy], failure: Failure) -> Iterator[Remedy]:
    """A few points of the example at hand dispose of most conditions, with no new closed form to find."""
    points = list(Sampler(failure.region, SPARING).ordinary())
    for remedy in remedies:
        inside = (point for point in points if all(holds_at(fact, point) for fact in remedy.facts))
        if not any(failure.trial.seems_to_fail(point, _ROUGH_DIGITS) for point in islice(inside, 2)):
            yield remedy


def _masses(problem: Problem) -> Iterator[Remedy]:
    densities = sorted(
        (one for one in Tuple(*problem.sides).atoms(Density) if one.mass is None), key=default_sort_key
    )
    assumed = Tuple(*problem.facts).atoms(Mass)
    densities = [density for density in densities if Mass(density) not in assumed]
    for chosen in dict.fromkeys(filter(None, [*((one,) for one in densities), tuple(densities)])):
        words = " and ".join(f"c_{density} = 1" for density in chosen)
        facts = tuple(Eq(Mass(density), 1, evaluate=False) for density in chosen)
        yield Remedy(f"holds if {words}", problem.claim, facts)


def _provided(claim: Claim, facts: list[Basic]) -> Remedy:
    return Remedy(f"holds if {' and '.join(map(str, facts))}", claim, tuple(facts))


def _numbers(failure: Failure) -> Iterator[Remedy]:
    left, right = failure.trial.problem.sides
    first, second = (value.real for value in failure.reading.values)
    if not first.contains(0) and not second.contains(0):
        for factor in _simple_numbers(float(first / second)):
            yield _scaled(left, right, factor)
    if failure.point:
        for constant in _simple_numbers(float(first - second)):
            yield _shifted(left, right, constant)


def _formulas(failure: Failure) -> Iterator[Remedy]:
    problem = failure.trial.problem
    left, right = problem.reduced
    if not failure.point or any(is_costly(side) or side.has(Piecewise) for side in (left, right)):
        return
    if left != 0 and right != 0 and count_ops(ratio := normal(left / right)) < min(_SMALL, count_ops(right)):
        yield _scaled(problem.sides[0], problem.sides[1], ratio)
    if not is_abstract(left - right) and (gap := normal(left - right)).is_number:
        yield _shifted(problem.sides[0], problem.sides[1], gap)


def _scaled(left: Expr, right: Expr, factor: Expr) -> Remedy:
    words = (
        "the sides have opposite signs"
        if factor == -1
        else f"off by a factor of {factor}: multiply the right side by it"
    )
    return Remedy(words, Equal(left, factor * right))


def _shifted(left: Expr, right: Expr, constant: Expr) -> Remedy:
    return Remedy(f"off by a constant: add {constant} to the right side", Equal(left, right + constant))


def _simple_numbers(number: float) -> Iterator[Expr]:
    """A small fraction, or the root of one, times a power of √π, that is close to `number`."""
    if not 1e-6 < abs(number) < 1e6:
        return
    for unit in (S.One, pi, 1 / pi, sqrt(pi), 1 / sqrt(pi)):
        for power in (1, 2):
            target = abs(number / float(unit)) ** power
            fraction = Rational(target).limit_denominator(100)
            if abs(float(fraction) - target) < 1e-11 * target and min(fraction.p, fraction.q) <= 12:
                yield (1 if number > 0 else -1) * fraction ** Rational(1, power) * unit
                return


def _signs(failure: Failure) -> Iterator[Remedy]:
    """The changes of one sign that mend the counterexample."""
    sides, values = failure.trial.problem.sides, failure.reading.values
    flips = ((place, *flip) for place in (1, 0) for flip in _flips(sides[place]))
    for place, term, changed in islice(flips, _MOST_SIGNS):
        with suppress(*NO_ANSWER, NoValueError):
            value = real_at(failure.trial.example.plain(changed), failure.point, _ROUGH_DIGITS)
            if value is not None and may_be_equal(value, values[1 - place]):
                words = f"the sign of the term {term} on the {'right' if place else 'left'} is wrong"
                yield Remedy(words, Equal(changed, sides[1 - place]))


def _flips(node: Basic) -> Iterator[tuple[Expr, Expr]]:
    """Each term, outermost first, and `node` with its sign changed. SymPy's evaluation would be slow."""
    if node.is_Add:
        yield from ((term, node - 2 * term) for term in node.args)
    if node.is_Add or node.is_Mul or node.is_Pow or (node.is_Function and not isinstance(node, Piecewise)):
        for place, part in enumerate(node.args):
            for term, changed in _flips(part):
                # A Max or a Min refuses a part that the change has made complex.
                with suppress(ValueError):
                    yield (
                        term,
                        node.func(*node.args[:place], changed, *node.args[place + 1 :], evaluate=False),
                    )
