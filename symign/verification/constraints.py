"""Relations between symbols, put in forms that a sampler can meet."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from sympy import Add, And, Basic, Expr, Not, Or, S, Symbol, factor, sqrt
from sympy.core.relational import Relational

from symign.algebra.kinks import ALLOWED_SIGNS
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonzero
from symign.calculus.variational.isolate import isolate
from symign.core.parameters import Range, range_of
from symign.runtime.errors import UnsupportedError
from symign.verification.assumptions import said_to_be_whole
from symign.verification.values import Point, is_arithmetic, is_infinite, sign_at, symbols_of

# Replacements that meet some equalities when they are applied to any point, from the last to the first.
Plan = tuple[dict[Symbol, Expr], ...]

_LARGEST_DEGREE = 8


class Inequality(NamedTuple):
    """gap > 0, or gap ≥ 0 if it is not strict."""

    gap: Expr
    strict: bool


def as_inequality(fact: Basic) -> Inequality | None:
    if not isinstance(fact, Relational) or fact.rel_op in ("==", "!=") or any(map(is_infinite, fact.args)):
        return None
    return Inequality(fact.gts - fact.lts, "=" not in fact.rel_op)


@lru_cache(maxsize=4096)
def gap_of(relation: Relational) -> Expr:
    return relation.lhs - relation.rhs


def holds_at(fact: Basic, point: Point) -> bool:
    """Whether `fact` certainly holds."""
    if isinstance(fact, And | Or):
        return (all if isinstance(fact, And) else any)(holds_at(part, point) for part in fact.args)
    if isinstance(fact, Not):
        return holds_at(fact.to_nnf(), point)
    if isinstance(fact, Relational):
        return sign_at(gap_of(fact), point) in ALLOWED_SIGNS[fact.rel_op]
    return fact is S.true


@lru_cache(maxsize=4096)
def coefficients(expression: Expr, symbol: Symbol) -> tuple[Expr, ...]:
    """The coefficients of the powers of `symbol`, from the constant up; none if it is no small polynomial."""
    if symbol not in symbols_of(expression):
        return (expression,)
    if expression == symbol:
        return (S.Zero, S.One)
    parts = expression.args
    if expression.is_Pow and expression.exp.is_Integer and 0 < expression.exp <= _LARGEST_DEGREE:
        parts = (expression.base,) * int(expression.exp)
    elif not (expression.is_Add or expression.is_Mul):
        return ()
    rows = [coefficients(part, symbol) for part in parts]
    if not all(rows):
        return ()
    if expression.is_Add:
        return tuple(Add(*column) for column in zip_longest(*rows, fillvalue=S.Zero))
    if sum(len(row) - 1 for row in rows) > _LARGEST_DEGREE:
        return ()
    product: tuple[Expr, ...] = (S.One,)
    for row in rows:
        product = tuple(
            Add(*(value * row[power - i] for i, value in enumerate(product) if 0 <= power - i < len(row)))
            for power in range(len(product) + len(row) - 1)
        )
    return product


def assumed_range(symbol: Symbol, facts: Sequence[Basic]) -> Range | None:
    """The range of `symbol` under the facts that bound it by fractions; None if little or nothing is left."""
    span = range_of(symbol)
    for gap, strict in filter(None, map(as_inequality, facts)):
        row = coefficients(gap, symbol)
        if len(row) == 2 and all(number.is_Rational for number in row) and row[1] != 0:
            edge = -row[0] / row[1]
            if row[1] > 0 and edge >= span.low and (edge > span.low or strict):
                span = span._replace(low=edge, includes_low=not strict)
            elif row[1] < 0 and edge <= span.high and (edge < span.high or strict):
                span = span._replace(high=edge, includes_high=not strict)
    integer = span.integer or symbol in map(said_to_be_whole, facts)
    return span._replace(integer=integer) if span.low + int(integer) < span.high else None


def linear_solution(residual: Expr, symbol: Symbol) -> Expr | None:
    """The value of `symbol` at every zero of `residual`, if that is linear in it."""
    row = coefficients(residual, symbol)
    if len(row) == 2 and (is_nonzero(row[1]) or is_nonzero(row[0])):
        return -row[0] / row[1]
    return None


def plans_for(residuals: Sequence[Expr], symbols: Sequence[Symbol], groups: Sequence[set]) -> list[Plan]:
    """Plans that between them reach every common zero. `groups` are positive symbols that scale together."""
    if not residuals:
        return [()]
    first, *others = residuals
    if first.is_Rational and first != 0:
        return []
    return [
        (step, *plan) if step else plan
        for step in _solutions(first, symbols, groups)
        for plan in plans_for([other.xreplace(step) for other in others], symbols, groups)
    ]


def _solutions(residual: Expr, symbols: Sequence[Symbol], groups: Sequence[set]) -> list[dict[Symbol, Expr]]:
    present = [symbol for symbol in reversed(symbols) if symbol in symbols_of(residual)]
    present.sort(key=lambda symbol: bool(symbol.is_integer))
    for group in groups:
        if scaling := _scaling(residual, group & symbols_of(residual)):
            return [scaling]
    if is_zero(residual):
        return [{}]
    if not present and sign_at(residual, {}):
        return []
    for form in (residual, residual.as_numer_denom()[0]):
        for symbol in present:
            if (value := linear_solution(form, symbol)) is not None:
                return [{symbol: value}]
    if is_arithmetic(form) and (product := factor(form)).is_Mul:
        factors = [part.as_base_exp()[0] for part in product.args if not is_nonzero(part)]
        if len(factors) > 1:
            return [step for part in factors for step in _solutions(part, symbols, groups)]
    for symbol in present:
        row = coefficients(form, symbol)
        if len(row) == 3 and is_nonzero(row[2]):
            root = sqrt(row[1] ** 2 - 4 * row[0] * row[2])
            return [{symbol: (side * root - row[1]) / (2 * row[2])} for side in (1, -1)]
    for symbol in present:
        if (only := isolate(residual, symbol)) and not only.conditions:
            return [{symbol: only.value}]
    raise UnsupportedError(f"the assumption {residual} = 0 could not be solved: write it as symbol = value")


def _scaling(residual: Expr, cells: set[Symbol]) -> dict[Symbol, Expr]:
    """The rescaling of `cells` that makes a weighted sum of them take its value, as for a known mass."""
    terms = Add.make_args(residual)
    varying = [term for term in terms if cells & symbols_of(term)]
    target = -Add(*(term for term in terms if term not in varying))
    if not varying or target == 0:
        return {}
    for term in varying:
        weight, cell = term.as_independent(*cells, as_Add=False)
        if cell not in cells or not (weight * target).is_positive:
            return {}
    return {cell: cell * target / Add(*varying) for cell in cells}
