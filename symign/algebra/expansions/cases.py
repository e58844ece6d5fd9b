"""Signs of the constants in an expansion, and the split into cases where a sign is open."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar, copy_context
from typing import Generic, NamedTuple, TypeVar

import sympy as sp
from sympy import Add, And, Basic, Eq, Expr, Mul, Ne, Or, Piecewise, Rel, S, exp, log

from symign.algebra import boundaries
from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import (
    assuming,
    decide,
    is_negative,
    is_nonnegative,
    is_nonpositive,
    is_positive,
    is_real,
)
from symign.core.parameters import Parameter, range_of
from symign.core.spaces import Field
from symign.runtime.errors import NoValueError, UnsupportedError

T = TypeVar("T")

_MAX_SPLITS = 5
_UNDEFINED = (S.NaN, S.ComplexInfinity)
_ODD_INCREASING = (sp.atan, sp.tanh, sp.erf, sp.sinh, sp.asinh)
_chosen: ContextVar[tuple[tuple[Expr, int], ...]] = ContextVar("chosen", default=())


class Bounded(Parameter):
    """Stands for a function of which only a closed range is known, such as sin(x) at infinity.

    An expansion treats it as a constant. That is uniform as long as every sign used holds on the whole range.
    """

    __slots__ = ()


class Vanishing(Bounded):
    """Stands for a function that tends to 0 at an unknown rate."""

    __slots__ = ()


def vanishing(name: str) -> Vanishing:
    return Vanishing(name, -S.One / 10**9, S.One / 10**9, closed=True)


def settled(e: Expr) -> Expr:
    return e.xreplace(dict.fromkeys(e.atoms(Vanishing), S.Zero))


class OpenSignError(UnsupportedError):
    """The answer depends on a sign that the ranges leave open."""

    def __init__(self, quantity: Expr) -> None:
        abstract = any(isinstance(symbol, Field) for symbol in quantity.free_symbols)
        remedy = "specialize to a model first" if abstract else "narrow the parameters' ranges"
        super().__init__(f"the answer depends on the sign of {quantity}; {remedy}")
        self.quantity = quantity


class OffDomainError(UnsupportedError):
    """The expression has no real value near the point."""


def known_sign(constant: Expr) -> int | None:
    """The sign where it takes no split, and otherwise None."""
    if constant.is_Rational:
        return (constant.p > 0) - (constant.p < 0)
    if is_positive(constant):
        return 1
    if is_negative(constant):
        return -1
    if is_zero(constant):
        return 0
    for quantity, sign in _chosen.get():
        if is_zero(constant - quantity):
            return sign
        if is_zero(constant + quantity):
            return -sign
    return None


def constant_sign(constant: Expr) -> int:
    """-1, 0 or 1. Where the parameters decide it, `cases` catches the error and tries each sign."""
    sign = known_sign(constant)
    if sign is not None:
        return sign
    for simpler in _same_sign(constant):
        if simpler != constant:
            return constant_sign(simpler)
    if constant.is_Mul:
        signs = [known_sign(factor) for factor in constant.args]
        return 0 if 0 in signs else int(Mul(*map(constant_sign, constant.args)))
    if constant.is_Pow and constant.exp.is_Integer:
        sign = constant_sign(constant.base)
        if sign == 0 and constant.exp < 0:
            raise OffDomainError(f"{constant} divides by zero")
        return sign ** abs(int(constant.exp))
    if constant.is_Add and constant.could_extract_minus_sign():
        return -constant_sign(-constant)
    if constant.has(Bounded) or not constant.free_symbols or not is_real(constant):
        raise UnsupportedError(f"cannot tell the sign of {constant}")
    raise OpenSignError(constant)


def _same_sign(constant: Expr) -> Iterator[Expr]:
    terms = [term.as_coeff_Mul() for term in Add.make_args(constant)]
    if all(isinstance(f, log) and c.is_Integer and abs(c) < 5 and is_positive(f.args[0]) for c, f in terms):
        above, below = (Mul(*(f.args[0] ** abs(c) for c, f in terms if c * side > 0)) for side in (1, -1))
        yield above - below
    if isinstance(constant, _ODD_INCREASING):
        yield constant.args[0]
    if isinstance(constant, exp) and is_real(constant.args[0]):
        yield S.One
    if constant.is_Add:
        product = normal(constant)
        if product.is_Pow or (product.is_Mul and -product != product.args[-1]):
            yield product


class Case(NamedTuple, Generic[T]):
    """The value of some work where each quantity has the sign beside it."""

    signs: tuple[tuple[Expr, int], ...]
    solved: dict[Basic, Expr]
    value: T | NoValueError


def cases(work: Callable[..., T], *arguments: Expr) -> list[Case[T]]:
    """`work(*arguments)` in each region of the parameters that it tells apart and where it is defined."""
    found = list(_explore(work, arguments, (), {}))
    if not found:
        raise OffDomainError(f"{arguments[0]} has no real value near the point")
    return found


def _explore(
    work: Callable[..., T],
    arguments: tuple[Expr, ...],
    signs: tuple[tuple[Expr, int], ...],
    solved: dict[Basic, Expr],
) -> Iterator[Case[T]]:
    chosen = tuple((_where(quantity, solved), sign) for quantity, sign in signs)
    if any(quantity.has(*_UNDEFINED) or quantity.is_real is False for quantity, _ in chosen):
        return
    facts = _facts(signs, solved)
    if S.false in facts or (solved and any(decide(fact) is False for fact in facts)):
        return

    def attempt() -> Case[T] | list[tuple[Expr, int]]:
        _chosen.set(_chosen.get() + chosen)
        with assuming(*(fact for fact in facts if fact.is_Relational)):
            special = [_where(argument, solved) for argument in arguments]
            # A piece that is undefined here may well lie away from the point.
            if solved and special[0].has(*_UNDEFINED) and not special[0].has(Piecewise):
                return []
            try:
                return Case(signs, solved, work(*special))
            except NoValueError as error:
                return Case(signs, solved, error)
            except OffDomainError:
                return []
            except OpenSignError as error:
                if len(signs) >= _MAX_SPLITS:
                    raise UnsupportedError(str(error)) from None
                quantity = error.quantity
                barred = {1: is_nonpositive(quantity), 0: False, -1: is_nonnegative(quantity)}
                return [(quantity, sign) for sign in barred if not barred[sign]]

    outcome = copy_context().run(attempt)
    if isinstance(outcome, Case):
        yield outcome
        return
    for quantity, sign in outcome:
        root = {} if sign else boundaries.solved(quantity)
        further = {symbol: value.xreplace(root) for symbol, value in solved.items()} | root
        yield from _explore(work, arguments, (*signs, (quantity, sign)), further)


def _where(e: Expr, solved: dict[Basic, Expr]) -> Expr:
    """`e` at the solved values. SymPy raises if one of them makes it compare an undefined value."""
    try:
        return e.xreplace(solved)
    except (TypeError, ValueError):
        if e.has(Piecewise):
            raise UnsupportedError(
                f"a condition of {e} is undefined at {solved}; narrow the ranges"
            ) from None
        return S.NaN


def _facts(signs: tuple[tuple[Expr, int], ...], solved: dict[Basic, Expr]) -> list[Basic]:
    facts = [_relation(quantity.xreplace(solved), {sign}) for quantity, sign in signs]
    return facts + [r.xreplace(solved) for symbol in solved for r in range_of(symbol).relations(symbol)]


def _relation(quantity: Expr, signs: set[int]) -> Basic:
    if len(signs) == 3:
        return S.true
    left, right = boundaries.as_difference(quantity)
    if signs in ({0}, {1, -1}):
        return (Eq if 0 in signs else Ne)(left, right)
    return Rel(left, right, (">" if 1 in signs else "<") + ("=" if 0 in signs else ""))


def piecewise(found: list[Case[Expr]]) -> Expr:
    """One expression for all the cases, with those merged that agree."""
    failures = [case for case in found if isinstance(case.value, NoValueError)]
    if len(failures) == len(found):
        raise failures[0].value
    found = [case for case in found if case not in failures]
    # Where the formula is itself undefined, it makes no claim.
    failures = [
        failure
        for failure in failures
        if not all(_where(S(case.value), failure.solved) in _UNDEFINED for case in found)
    ]
    if failures:
        region = And(*(_relation(quantity, {sign}) for quantity, sign in failures[0].signs))
        raise UnsupportedError(f"where {region}, {failures[0].value}; narrow the parameters' ranges")
    pieces = _pieces(_by_one_quantity(found) or found, 0)
    return pieces[0][0] if pieces[0][1] is S.true else Piecewise(*pieces)


def _by_one_quantity(found: list[Case[Expr]]) -> list[Case[Expr]] | None:
    """The same cases as a single split, if one sign alone decides the value."""
    quantities = dict.fromkeys(quantity for case in found for quantity, _ in case.signs)
    for quantity in quantities if len(quantities) > 1 else ():
        merged: dict[int, Case[Expr]] = {}
        for case in sorted(found, key=lambda case: len(case.solved)):
            with assuming(*(fact for fact in _facts(case.signs, case.solved) if fact.is_Relational)):
                sign = dict(case.signs).get(quantity, known_sign(quantity.xreplace(case.solved)))
            if sign is None:
                break
            general = merged.setdefault(
                sign, Case(((quantity, sign),), {} if sign else boundaries.solved(quantity), case.value)
            )
            if not _meets((general.value, S.true), (case.value, S.true), case.solved):
                break
        else:
            return list(merged.values())
    return None


def _pieces(found: list[Case[Expr]], depth: int) -> list[tuple[Expr, Basic]]:
    if len(found[0].signs) == depth:
        return [(found[0].value, S.true)]
    quantity = found[0].signs[depth][0]
    groups: list[tuple[set[int], list[tuple[Expr, Basic]]]] = []
    for sign in (1, -1, 0):
        members = [case for case in found if case.signs[depth][1] == sign]
        if not members:
            continue
        pieces = _pieces(members, depth + 1)
        root = members[0].solved if sign == 0 and len(members) == 1 else {}
        for signs, others in groups:
            if others == pieces or (len(others) == len(pieces) == 1 and _meets(others[0], pieces[0], root)):
                signs.add(sign)
                break
        else:
            groups.append(({sign}, pieces))
    # A value that holds only on a boundary, with nothing defined beside it, keeps its condition.
    if len(groups) == 1 and groups[0][0] != {0}:
        return groups[0][1]
    regions: dict[Expr, list[Basic]] = {}
    for signs, pieces in groups:
        for value, condition in pieces:
            regions.setdefault(value, []).append(And(_relation(quantity, signs), condition))
    return [(value, Or(*conditions)) for value, conditions in regions.items()]


def _meets(general: tuple[Expr, Basic], special: tuple[Expr, Basic], root: dict[Basic, Expr]) -> bool:
    if general[1] is not S.true or special[1] is not S.true:
        return False
    values = _where(general[0], root), special[0]
    if any(value.has(*_UNDEFINED, S.Infinity, S.NegativeInfinity) for value in values):
        return values[0] == values[1]
    return is_zero(values[0] - values[1])
