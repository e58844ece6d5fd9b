"""What a value may be, as a set of bits: negative, zero, positive, or not real."""

from collections.abc import Callable
from typing import Any

NEGATIVE, ZERO, POSITIVE, IMAGINARY = 1, 2, 4, 8
NONNEGATIVE, NONPOSITIVE = ZERO | POSITIVE, ZERO | NEGATIVE
REAL = NEGATIVE | ZERO | POSITIVE
ANY = REAL | IMAGINARY
NONZERO = ANY & ~ZERO
RELATIONS = {
    ">": POSITIVE,
    ">=": NONNEGATIVE,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": REAL ^ ZERO,
}

# The rules call back into the one cached function that applies them all.
SignOf = Callable[[Any], int]


def inside(signs: int, allowed: int) -> bool:
    return not signs & ~allowed


def is_settled(signs: int) -> bool:
    return signs in (0, NEGATIVE, ZERO, POSITIVE)


def is_one_sided(signs: int) -> bool:
    return inside(signs, NONNEGATIVE) or inside(signs, NONPOSITIVE)


def of_number(number: Any) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else ZERO


def negated(signs: int) -> int:
    return signs & (ZERO | IMAGINARY) | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def of_sum(first: int, second: int) -> int:
    either = first | second
    if either & IMAGINARY:
        return ANY
    if either & NEGATIVE and either & POSITIVE:
        return first if second == ZERO else second if first == ZERO else REAL
    return either & ~ZERO | first & second & ZERO


def of_product(first: int, second: int) -> int:
    zero = (first | second) & ZERO
    if (first | second) & IMAGINARY:
        return NONZERO | zero
    return zero | (second if first & POSITIVE else 0) | (negated(second) if first & NEGATIVE else 0)


def of_power(base: int, exponent: int) -> int:
    """Of an integer power, where it is defined."""
    if exponent < 0:
        base = base & ~ZERO or ANY
    if base & IMAGINARY:
        return base | NONZERO
    return base if exponent % 2 else base & ZERO | (POSITIVE if base & ~ZERO else 0)
