"""Truncated series in a small positive quantity w, with real exponents that may be symbolic."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sympy import Expr, S

from symign.algebra.building import added, multiplied
from symign.algebra.expansions.cases import constant_sign
from symign.algebra.rational import normal
from symign.algebra.signs import is_nonnegative
from symign.runtime.errors import UnsupportedError

_MAX_PRODUCTS = 4000


class TooFewTermsError(UnsupportedError):
    """Everything computed so far has cancelled."""


class Series(NamedTuple):
    """The sum of coefficient * w**exponent over `terms`, plus O(w**exponent) for each of `errors`.

    Coefficients, those hidden in the errors too, may vary, but more slowly than any power of w.
    Exponents are not ordered until an answer depends on it, so that no needless case arises.
    """

    terms: dict[Expr, Expr]
    errors: tuple[Expr, ...] = ()


def monomial(coefficient: Expr, exponent: Expr = S.Zero) -> Series:
    return Series({} if coefficient is S.Zero else {canonical(exponent): coefficient})


def canonical(exponent: Expr) -> Expr:
    return exponent if exponent.is_Rational else normal(exponent)


def _at_least(first: Expr, second: Expr) -> bool:
    if first.is_Rational and second.is_Rational:
        return first.p * second.q >= second.p * first.q
    return first == second or is_nonnegative(canonical(first - second))


def _lowest(exponents: Iterable[Expr]) -> tuple[Expr, ...]:
    """The exponents that may be the least."""
    kept: list[Expr] = []
    for exponent in exponents:
        if not any(_at_least(exponent, other) for other in kept):
            kept = [other for other in kept if not _at_least(other, exponent)] + [exponent]
    return tuple(kept)


def _orders(series: Series) -> tuple[Expr, ...]:
    return _lowest([*series.terms, *series.errors])


def _collect(parts: dict[Expr, list[Expr]], errors: tuple[Expr, ...]) -> Series:
    sums = {e: added(*part) for e, part in parts.items() if not any(_at_least(e, error) for error in errors)}
    return Series({e: total for e, total in sums.items() if total is not S.Zero}, errors)


def add(*summands: Series) -> Series:
    parts: dict[Expr, list[Expr]] = {}
    for series in summands:
        for exponent, coefficient in series.terms.items():
            parts.setdefault(exponent, []).append(coefficient)
    return _collect(parts, _lowest(error for series in summands for error in series.errors))


def multiply(first: Series, second: Series, errors: tuple[Expr, ...] = ()) -> Series:
    if len(first.terms) * len(second.terms) > _MAX_PRODUCTS:
        raise UnsupportedError("the expansion has too many terms")
    for one, other in ((first, second), (second, first)):
        if one.errors:
            errors += tuple(canonical(error + order) for order in _orders(other) for error in one.errors)
    errors = _lowest(errors)
    parts: dict[Expr, list[Expr]] = {}
    for left, a in first.terms.items():
        for right, b in second.terms.items():
            exponent = canonical(left + right)
            if not any(_at_least(exponent, error) for error in errors):
                parts.setdefault(exponent, []).append(multiplied(a, b))
    return _collect(parts, errors)


def whole_power(base: Series, power: int, length: int) -> Series:
    """A positive whole power, which needs no leading term."""
    if power == 1:
        return base
    half = whole_power(base, power // 2, length)
    square = multiply(half, half)
    result = multiply(square, base) if power % 2 else square
    if len(result.terms) > 2 * length and all(exponent.is_Rational for exponent in result.terms):
        return add(result, Series({}, (sorted(result.terms)[2 * length],)))
    return result


def compose(coefficient: Callable[[int], Series], small: Series, length: int) -> Series:
    """The sum of coefficient(k) * small**k, to `length` terms. `small` has only positive exponents."""
    errors = tuple(canonical(length * order) for order in _orders(small))
    parts, power = [coefficient(0), Series({}, errors)], monomial(S.One)
    for k in range(1, length):
        power = multiply(power, small, errors)
        if not power.terms:
            parts.append(power)
            break
        parts.append(multiply(coefficient(k), power))
    return add(*parts)


def split_lowest(series: Series) -> tuple[Expr, Expr, Series]:
    """The least exponent, its coefficient (which may be a hidden zero) and the rest of the series."""
    if not series.terms:
        raise TooFewTermsError("every term that was computed cancels")
    least, *others = _lowest(series.terms)
    for exponent in others:
        if constant_sign(canonical(exponent - least)) < 0:
            least = exponent
    if any(constant_sign(canonical(error - least)) <= 0 for error in series.errors):
        raise TooFewTermsError("every term that was computed cancels")
    tied = [e for e in series.terms if e == least or constant_sign(canonical(e - least)) == 0]
    rest = {exponent: value for exponent, value in series.terms.items() if exponent not in tied}
    return least, added(*(series.terms[exponent] for exponent in tied)), Series(rest, series.errors)
