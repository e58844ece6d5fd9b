"""Formulas that depend on the region of the parameters.

A rule just asks for the sign that it needs. Where the ranges leave it open, the question unwinds to
`by_cases`, which does the work again under each answer and joins the results in a Piecewise.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from sympy import Abs, And, Basic, Dummy, Expr, I, Piecewise, Pow, Rel, S, exp, log

from symign.algebra.boundaries import as_difference, solved
from symign.algebra.building import replaced, subtracted
from symign.algebra.inspection import found_in
from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import (
    assuming,
    decide,
    is_negative,
    is_nonnegative,
    is_nonpositive,
    is_nonzero,
    is_positive,
    is_real,
)
from symign.algebra.tidy import tidy

Signs = frozenset[int]
Replacement = dict[Basic, Expr]

_PLUS, _ZERO, _MINUS = frozenset({1}), frozenset({0}), frozenset({-1})
_ANY = _PLUS | _ZERO | _MINUS
_OPERATORS = {
    _PLUS: ">",
    _ZERO: "==",
    _MINUS: "<",
    _ANY - _PLUS: "<=",
    _ANY - _ZERO: "!=",
    _ANY - _MINUS: ">=",
}
_MOST_QUESTIONS = 5
_MOST_CASES = 40
# Stands for the inert node in a region where no rule gives its value.
UNKNOWN = Dummy("unknown")

_answers: ContextVar[tuple[tuple[Expr, Signs], ...]] = ContextVar("answers", default=())


class NoForm(Exception):
    """No rule gives a closed form."""


class _Question(Exception):
    def __init__(self, quantity: Expr, answers: list[Signs]) -> None:
        self.quantity, self.answers = quantity, answers


class _Case(NamedTuple):
    signs: Signs
    value: Expr


def positive(quantity: Expr) -> bool:
    return is_positive(quantity) or _ask(quantity, [_PLUS, _ANY - _PLUS]) == _PLUS


def vanishes(quantity: Expr) -> bool:
    if quantity.is_number and quantity.is_zero is not None:
        return quantity.is_zero
    return not is_nonzero(quantity) and _ask(quantity, [_ANY - _ZERO, _ZERO]) == _ZERO


def sign_of(quantity: Expr) -> int:
    return 1 if is_positive(quantity) else min(_ask(quantity, [_PLUS, _MINUS, _ZERO]))


def compare(left: Expr, right: Expr) -> int:
    """The sign of left − right. Either may be infinite."""
    if left == right:
        return 0
    if left is S.Infinity or right is S.NegativeInfinity:
        return 1
    if left is S.NegativeInfinity or right is S.Infinity:
        return -1
    return sign_of(subtracted(left, right))


def _ask(quantity: Expr, answers: list[Signs]) -> Signs:
    if quantity.has(I):
        raise NoForm
    possible = _possible_signs(quantity)
    left = [answer for answer in answers if answer & possible]
    if len(left) == 1:
        return left[0]
    if not left or not quantity.free_symbols:
        raise NoForm
    raise _Question(quantity, left)


def _possible_signs(quantity: Expr) -> Signs:
    if is_negative(quantity):
        return _MINUS
    if is_zero(quantity):
        return _ZERO
    possible = _ANY
    for earlier, signs in _answers.get():
        if is_zero(quantity - earlier):
            possible &= signs
        elif is_zero(quantity + earlier):
            possible &= {-sign for sign in signs}
    plain = _unwrapped(quantity)
    for test, excluded in ((is_nonnegative, _MINUS), (is_nonpositive, _PLUS), (is_nonzero, _ZERO)):
        if test(quantity) or (plain is not quantity and test(plain)):
            possible -= excluded
    return possible


def by_cases(work: Callable[[Replacement], Expr]) -> Expr:
    """The result of `work` in every region, with `UNKNOWN` where it has none.

    On a boundary between regions, `work` is handed the replacement that puts the parameters there.
    """
    cases_left = _MOST_CASES

    def explore(replacement: Replacement, depth: int) -> Expr:
        nonlocal cases_left
        cases_left -= 1
        try:
            value = work(replacement)
            if value.has(S.NaN, S.ComplexInfinity):
                return UNKNOWN
            # Only here are the facts of a case at hand.
            return tidy(value) if depth else value
        except NoForm:
            return UNKNOWN
        except _Question as question:
            quantity, answers = question.quantity, question.answers
        if depth == _MOST_QUESTIONS or cases_left <= 0:
            return UNKNOWN
        shown = _essential(quantity)
        if _ANY - _ZERO in answers and shown.is_Pow and shown.exp.is_Integer and shown.exp > 0:
            shown = shown.base
        cases: list[_Case] = []
        for signs in answers:
            # A value on a boundary alone is not worth a Piecewise.
            if signs == _ZERO and all(case.value is UNKNOWN for case in cases):
                return UNKNOWN
            root = solved(shown) if signs == _ZERO else {}
            moved = {symbol: value.xreplace(root) for symbol, value in replacement.items()} | root
            token = _answers.set((*_answers.get(), (quantity, signs)))
            try:
                with assuming(*([] if root else [_relation(shown, signs)])):
                    cases.append(_Case(signs, explore(moved, depth + 1)))
            finally:
                _answers.reset(token)
        return _joined(shown, cases)

    return explore({}, 0)


def _essential(quantity: Expr) -> Expr:
    """A simple quantity of the same sign."""
    kept = S.One
    for factor in normal(quantity).as_ordered_factors():
        if not is_positive(factor):
            kept *= -1 if is_negative(factor) else _unwrapped(factor)
    return kept


def _unwrapped(difference: Expr) -> Expr:
    """a − b for log a − log b or e^a − e^b, which has its sign."""
    if difference.is_Add and len(difference.args) == 2:
        for first, second in (difference.args, difference.args[::-1]):
            if isinstance(first, log) and isinstance(-second, log):
                a, b = first.args[0], (-second).args[0]
                if is_positive(a) and is_positive(b):
                    return normal(a - b)
            if isinstance(first, exp) and isinstance(-second, exp):
                a, b = first.exp, (-second).exp
                if is_real(a) and is_real(b):
                    return normal(a - b)
    return difference


def _relation(quantity: Expr, signs: Signs) -> Basic:
    if quantity.could_extract_minus_sign() and signs in (_ZERO, _ANY - _ZERO):
        quantity = -quantity
    left, right = as_difference(quantity)
    relation = Rel(tidy(left), tidy(right), _OPERATORS[signs], evaluate=False)
    return relation.reversed if left.is_number else relation


def _same(first: Expr, second: Expr) -> bool:
    if first == second:
        return True
    if isinstance(first, Piecewise) and isinstance(second, Piecewise):
        return len(first.args) == len(second.args) and all(
            one.cond == other.cond and _same(one.expr, other.expr)
            for one, other in zip(first.args, second.args, strict=True)
        )
    unusual = (Piecewise, UNKNOWN, S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity)
    return not first.has(*unusual) and not second.has(*unusual) and is_zero(first - second)


def _at_root(value: Expr, root: Replacement) -> Expr:
    """`value` on a boundary, with any denominator that vanishes there exposed."""
    moved = replaced(value, root)
    hidden = any(power.exp.is_negative and is_zero(power.base) for power in found_in(moved, Pow))
    return S.NaN if hidden else moved


def _joined(quantity: Expr, cases: list[_Case]) -> Expr:
    if all(case.value == cases[0].value for case in cases):
        return cases[0].value
    if len(cases) == 3:
        above, below, boundary = cases
        if _same(above.value, below.value):
            cases = [_Case(_ANY - _ZERO, above.value), boundary]
        elif (even := _as_even(quantity, above.value, below.value)) is not None:
            cases = [_Case(_ANY - _ZERO, even), boundary]
    if cases[-1].signs == _ZERO and (root := solved(quantity)):
        for index, case in enumerate(cases[:-1]):
            if _same(_at_root(case.value, root), cases[-1].value):
                cases = [*cases[:index], _Case(case.signs | _ZERO, case.value), *cases[index + 1 : -1]]
                break
    if len(cases) == 1:
        return cases[0].value
    cases.sort(key=lambda case: case.value is UNKNOWN)
    otherwise = cases[-1].value
    branches = []
    for signs, value in cases[:-1]:
        if value != otherwise:
            branches += _branches(value, _relation(quantity, signs), otherwise)
    return Piecewise(*branches, *_branches(otherwise, S.true, None))


def _branches(value: Expr, condition: Basic, otherwise: Expr | None) -> list[tuple[Expr, Basic]]:
    if not isinstance(value, Piecewise):
        return [(value, condition)]
    branches = [(branch.expr, _both(condition, branch.cond)) for branch in value.args]
    if branches[-1][0] == otherwise and not isinstance(otherwise, Piecewise):
        branches.pop()
    return branches


def _both(outer: Basic, inner: Basic) -> Basic:
    if inner is S.true:
        return outer
    with assuming(inner):
        return inner if decide(outer) else And(outer, inner)


def _as_even(quantity: Expr, above: Expr, below: Expr) -> Expr | None:
    """One formula in |quantity|, if the two sides mirror each other."""
    gap = Dummy("gap", positive=True)
    forward, backward = solved(quantity, gap), solved(quantity, -gap)
    if not forward or not _same(replaced(above, forward), replaced(below, backward)):
        return None
    return tidy(replaced(above, forward)).xreplace({gap: Abs(quantity)})
