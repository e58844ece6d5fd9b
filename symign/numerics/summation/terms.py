"""The terms of a sum, one by one."""

from functools import reduce

from flint import arb, ctx, fmpq

from symign.numerics.balls import ZERO, Ball, Value, as_ball, is_infinite, number_in
from symign.numerics.integrand import Curve
from symign.numerics.operations import ADD
from symign.numerics.origins import Origin
from symign.numerics.steps import apply
from symign.runtime.errors import TooLargeError, UnsupportedError

MAX_TERMS = 2_000_000
_BLOCK = 500
_EXACT_TERMS = 2000
_EXACT_BITS = 50_000


class Terms:
    """`largest` is the greatest size of a term added so far."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.origin = Origin(curve, number=fmpq(0))
        self.largest = ZERO

    def between(self, point: arb) -> Ball:
        """The term's formula at a point that need not be an integer."""
        return number_in(self.origin.sample(point)[self.curve.output])

    def at(self, index: int) -> Ball:
        return self.each(index, index)[0]

    def each(self, first: int, last: int) -> list[Ball]:
        indices, sharp = range(first, last + 1), ctx.prec // 2
        # Conditions and integer parts may need exact fractions.
        return [
            term if term.is_finite() and term.rel_accuracy_bits() > sharp else as_ball(self.exactly_at(index))
            for index, term in zip(indices, self.origin.values(list(map(arb, indices))), strict=True)
        ]

    def exactly_at(self, index: int) -> Value:
        term = self.curve.exactly_at(index)
        if isinstance(term, Exception):
            raise term
        return term

    def total(self, first: int, last: int) -> Ball:
        if last - first >= MAX_TERMS:
            raise TooLargeError(f"this sum would need more than {MAX_TERMS:,} terms to be added one by one")
        total = ZERO
        for start in range(first, last + 1, _BLOCK):
            terms = self.each(start, min(start + _BLOCK - 1, last))
            finite = [term for term in terms if term.is_finite()]
            self.largest = max([self.largest, *(term.abs_lower() for term in finite)])
            total = reduce(
                _added, [sum(finite, ZERO), *(term for term in terms if not term.is_finite())], total
            )
        return total

    def exact_total(self, first: int, last: int) -> Value:
        """A fraction, as long as the terms are fractions and few."""
        total = fmpq(0)
        while first <= last < first + _EXACT_TERMS and is_small_fraction(total):
            total, first = _added(total, self.exactly_at(first)), first + 1
        return _added(total, self.total(first, last)) if first <= last else total


def is_small_fraction(value: Value) -> bool:
    return type(value) is fmpq and value.height_bits() < _EXACT_BITS


def _added(first: Value, second: Value) -> Value:
    total = apply(ADD, [first, second])
    if isinstance(total, Exception):
        raise total
    return total


def index_range(curve: Curve) -> tuple[int | None, int | None]:
    """The first and the last index; None where there is no end."""
    low, high = as_ball(curve.low), as_ball(curve.high)
    if not all(is_infinite(bound) or bound.is_integer() for bound in (low, high)):
        raise UnsupportedError(
            f"a sum or a product runs between integers, not from {low.str(8)} to {high.str(8)}"
        )
    if low > high + 1 or (is_infinite(low) and low == high):
        raise UnsupportedError("conventions differ on a sum or a product whose bounds are reversed")
    if any(bound.is_finite() and abs(bound) > 2**3000 for bound in (low, high)):
        raise TooLargeError("a bound of a sum or a product is too large")
    first, last = (
        None if is_infinite(bound) else int(bound.p if type(bound) is fmpq else bound.unique_fmpz())
        for bound in (curve.low, curve.high)
    )
    return first, last
