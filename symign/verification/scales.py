"""The sizes that a formula itself speaks of, which the usual points and precision may not reach."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sympy import (
    Basic,
    Expr,
    Function,
    Rational,
    cosh,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    loggamma,
    lowergamma,
    polygamma,
    sinh,
    tanh,
    uppergamma,
)

from symign.verification.values import Point, is_costly, real_at

_QUICK_AT_ANY_SIZE = (erf, erfc, gamma, loggamma, factorial)
_CAUTIOUS_REACH = 28
_MOST_CONSTANT_DIGITS = 1000


@lru_cache(maxsize=1024)
def digits_of_constants(formula: Basic) -> int:
    bits = max((max(abs(n.p), n.q).bit_length() for n in formula.atoms(Rational)), default=0)
    return min(math.ceil(bits * math.log10(2)), _MOST_CONSTANT_DIGITS)


@lru_cache(maxsize=1024)
def reach_of(formula: Basic) -> float:
    """The log of the largest size at which to try a formula. Special functions may be very slow out there."""
    is_quick = not is_costly(formula) and all(
        isinstance(call, _QUICK_AT_ANY_SIZE)
        or ".elementary." in str(type(call).__module__)
        or (isinstance(call, polygamma) and call.args[0].is_Integer)
        for call in formula.atoms(Function)
    )
    return math.inf if is_quick else _CAUTIOUS_REACH


def far_places(formula: Basic) -> list[float]:
    """Logs of sizes that are very large, or past every constant, or past e to every constant."""
    digits = digits_of_constants(formula) + 1
    past = min(digits * math.log(10), 690)
    return (
        [_CAUTIOUS_REACH] if is_costly(formula) else sorted({35, 92, 230, past, 10.0 ** min(digits + 4, 300)})
    )


def depth_of_terms(sides: Sequence[Expr], point: Point) -> float:
    """By how many digits a term lies below the largest one of its sum, at most."""
    depth = max(map(digits_of_constants, sides)) * 1.0
    for terms in (terms for side in sides for terms in _sums_in(side)):
        sizes = [size for term in terms if (size := _size(term, point)) is not None]
        depth = max(depth, max(sizes, default=0) - min(sizes, default=0))
    return depth


def _sums_in(node: Basic) -> Iterator[Sequence[Expr]]:
    if node.is_Add:
        yield node.args
    elif (tail := _tail(node)) is not None:
        yield Rational(1), tail
    if node.is_Add or node.is_Mul or node.is_Pow or node.is_Function:
        for part in node.args:
            yield from _sums_in(part)


def _tail(call: Basic) -> Expr | None:
    """What a function adds to a simpler one, relative to it. That is a term too, though none is written."""
    if isinstance(call, erf | erfc):
        return erfc(abs(call.args[0]), evaluate=False)
    if isinstance(call, sinh | cosh | tanh):
        return exp(-2 * abs(call.args[0]))
    if isinstance(call, lowergamma):
        return uppergamma(*call.args, evaluate=False) / gamma(call.args[0], evaluate=False)
    return None


def _size(term: Expr, point: Point) -> float | None:
    """The decimal logarithm of the term. One that needs a quadrature is taken to be of ordinary size."""
    if is_costly(term):
        return 0.0
    value = real_at(term, point, 20)
    return None if value is None or value.contains(0) else float(abs(value).log()) / math.log(10)
