"""Exact rules for the minimum in one parameter, whatever the values of the others."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from sympy import (
    Abs,
    Add,
    Basic,
    Dummy,
    Expr,
    Function,
    Integral,
    Mul,
    Ne,
    Pow,
    Rational,
    S,
    Symbol,
    default_sort_key,
    exp,
    factor_terms,
    log,
    loggamma,
)

from symign.algebra.kinks import BREAKS
from symign.algebra.rational import expand_log, normal
from symign.algebra.signs import assuming, decide, is_negative, is_nonzero, is_positive, is_real
from symign.calculus.variational.isolate import Root, isolate
from symign.core.parameters import range_of
from symign.runtime.errors import NoValueError

# With more distinct functions and denominators than this, the common denominator is dear and seldom of use.
_MOST_PARTS, _MOST_CONSTANTS, _MOST_DEGREE = 8, 5, 24


def linear_root(expression: Expr, unknown: Symbol) -> Expr | None:
    """The zero of a·unknown + b, for numbers a and b."""
    constant, rest = expression.as_independent(unknown, as_Add=True)
    slope, rest = rest.as_independent(unknown, as_Add=False)
    return -constant / slope if rest == unknown and slope.is_number and constant.is_number else None


def linear_roots(parts: Iterable[Expr], unknown: Symbol) -> set[Expr]:
    """Where those parts vanish that are linear in the unknown alone: for a location, at the observations."""
    return {linear_root(part, unknown) for part in parts if part.free_symbols == {unknown}} - {None}


def separated_terms(total: Expr, parameters: Sequence[Symbol]) -> Iterator[tuple[Expr, Expr]]:
    """The terms, as pairs of a factor without the parameters and a part that is no sum."""
    for term in Add.make_args(total):
        factor, part = term.as_independent(*parameters, as_Add=False)
        if part.is_Add:
            yield from ((factor * inner, rest) for inner, rest in separated_terms(part, parameters))
        else:
            yield factor, part


def lowest_in(expression: Expr, unknown: Symbol, others: Collection[Symbol]) -> Root | None:
    """The only minimum, which may be an end of the range. Its conditions hold none of the `others`."""
    moving = expression.as_independent(unknown, as_Add=True)[1]
    if has_breaks(moving, unknown) or any(one.has(unknown) for one in moving.atoms(Integral)):
        return None
    if any(one.has(unknown) for one in moving.atoms(Abs)):
        return _median(moving, unknown)
    if not _is_small(moving, unknown):
        return None
    slope = moving.diff(unknown)
    if not (is_real(moving) and is_real(slope)):
        return None
    span = range_of(unknown)
    for form in (slope, normal(slope)):
        if is_positive(form) or is_negative(form):
            return Root(span.low if is_positive(form) else span.high)
    root = isolate(slope, unknown)
    if root is None or any(condition.has(*others) for condition in root.conditions):
        return None
    # The only stationary point on an interval is the global minimum if it is a local one.
    bend = slope.diff(unknown)
    if not is_positive(bend):
        with assuming(*root.conditions):
            if not is_positive(normal(bend.xreplace({unknown: root.value}))):
                return None
    return Root(root.value, tuple(filter(_is_restrictive, root.conditions)))


def balanced(expression: Expr, unknown: Symbol) -> tuple[Expr, Expr] | None:
    """Where A·uᵉ − c·log uᵉ + rest is least over u > 0, and its value there, which needs no simplifying."""
    rest, moving = expression.as_independent(unknown, as_Add=True)
    if range_of(unknown)[:2] != (0, S.Infinity):
        return None
    weights: dict[Expr, list[Expr]] = {S.One: [rest], log(unknown): []}
    for factor, part in separated_terms(moving, [unknown]):
        if part.is_Pow and part.base.is_Mul and is_positive(part.base):
            inner, power = part.base.as_independent(unknown, as_Add=False)
            factor, part = factor * inner**part.exp, power**part.exp
        for outer, piece in separated_terms(part, [unknown]):
            weights.setdefault(piece, []).append(factor * outer)
    rest, slope = Add(*weights.pop(S.One)), Add(*weights.pop(log(unknown)))
    if len(weights) != 1:
        return None
    ((power, factors),) = weights.items()
    (base, exponent), size = power.as_base_exp(), Add(*factors)
    if base != unknown or exponent.has(unknown) or not is_nonzero(exponent):
        return None
    count = normal(-slope / exponent)
    if not (is_positive(count) and (all(map(is_positive, factors)) or is_positive(size))):
        return None
    parts = Mul.make_args(factor_terms(size, fraction=False))
    is_split = all(map(is_positive, parts))
    logarithm = (
        Add(*(log(one) if one.is_Add else expand_log(one) for one in parts)) if is_split else log(size)
    )
    return (count / size) ** (1 / exponent), rest + count * (1 + logarithm) - count * expand_log(count)


def _is_small(moving: Expr, unknown: Symbol) -> bool:
    parts = [one for one in moving.atoms(Function, Pow) if one.has(unknown)]
    if any(isinstance(one, loggamma) for one in parts):
        return False
    exponents = [one.exp for one in parts if isinstance(one, Pow | exp)]
    whole = sum(bool(one.is_Integer and one > 0) for one in exponents)
    high = any(abs(number.p) > _MOST_DEGREE for one in exponents for number in one.atoms(Rational))
    growing = [one for one in exponents if one.has(unknown)]
    if moving.is_Add and any(one.diff(unknown).has(unknown) for one in growing[:1]):
        return False
    if len({node for one in parts for node in one.atoms(Function) if node.is_number}) > _MOST_CONSTANTS:
        return False
    return len(parts) - whole <= _MOST_PARTS and len(growing) <= 1 and not (high and len(parts) > 2)


def has_breaks(expression: Expr, *unknowns: Symbol) -> bool:
    return any(one.has(*unknowns) for one in expression.atoms(*BREAKS))


def _is_restrictive(condition: Basic) -> bool:
    """Not so if it fails only where the formula itself reaches the end of the range, or has no value."""
    return not (isinstance(condition, Ne) or decide(getattr(condition, "weak", condition)))


def _median(moving: Expr, unknown: Symbol) -> Root | None:
    """A positive multiple of Σ wᵢ |unknown − xᵢ| is least at the weighted median."""
    kinks = {one: linear_root(one.args[0], unknown) for one in moving.atoms(Abs) if one.has(unknown)}
    if None in kinks.values():
        return None
    marks = {one: Dummy() for one in sorted(kinks, key=default_sort_key)}
    places = {mark: (kinks[one], abs(one.args[0].diff(unknown))) for one, mark in marks.items()}
    weights: dict[Expr, Expr] = {}
    factors = set()
    for term in Add.make_args(moving.xreplace(marks).expand(power_exp=False, log=False, multinomial=False)):
        factor, mark = term.as_independent(*(term.free_symbols & places.keys()), unknown, as_Add=False)
        if mark == 1:
            continue
        weight, factor = factor.as_coeff_Mul()
        if mark not in places or not weight > 0:
            return None
        factors.add(factor)
        place, slope = places[mark]
        weights[place] = weights.get(place, S.Zero) + weight * slope
    if len(factors) != 1 or not is_positive(factors.pop()):
        return None
    ordered = sorted(weights)
    totals = list(accumulate(weights[place] for place in ordered))
    middle = [place for place, total in zip(ordered, totals, strict=True) if 2 * total >= totals[-1]]
    span = range_of(unknown)
    if not (span.low.is_number and span.high.is_number):
        return None
    ends = middle[0], middle[any(2 * total == totals[-1] for total in totals)]
    first, last = (min(max(end, span.low), span.high) for end in ends)
    if first != last:
        raise NoValueError(f"the optimum is not unique: every {unknown} from {first} to {last} ties")
    return Root(first)
