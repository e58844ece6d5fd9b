"""Whether the sides of a claim stand in its relation at one point."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from enum import Enum, auto
from functools import lru_cache

from flint import acb, arb, ctx
from sympy import Add, Expr, I, Rational, S

from symign.core.claims import DECIMAL, Approx, Claim, Equal, Less, LessEqual, Proportional
from symign.numerics.balls import PRECISION_LOCK
from symign.runtime.errors import NoValueError, PrecisionError, TooLargeError
from symign.runtime.guards import MAX_DIGITS
from symign.verification.scales import digits_of_constants
from symign.verification.values import Point, Value, as_number, is_costly, is_infinite, sign_at, value_at

# Most inequalities are settled by this many digits of a quadrature.
_DIGITS_OF_A_BOUND = 10


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDEFINED = auto()
    # An isolated singular point, which says nothing either way.
    SKIPPED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Reading:
    outcome: Outcome
    values: tuple[Value, ...] = ()
    note: str = ""


def compare(claim: Claim, sides: Sequence[Expr], point: Point, digits: int) -> Reading:
    """A failure is reported only if it is seen again at doubled precision."""
    if isinstance(claim, Approx):
        digits = len(claim.printed) + 5
    coarse = None
    for working in _precisions(tuple(sides), digits, bool(point), isinstance(claim, Less | LessEqual)):
        reading = _compare_at(claim, sides, point, digits, working, coarse)
        if reading.outcome in (Outcome.FAILS, Outcome.UNDEFINED):
            again = _compare_at(claim, sides, point, digits, 2 * working, None)
            if again.outcome is not reading.outcome:
                raise PrecisionError("a failure was not seen again at doubled precision")
            return again
        if reading.outcome is not Outcome.UNKNOWN:
            return reading
        coarse = coarse or reading.values
    return reading


def printed_interval(printed: str) -> tuple[Rational, Rational]:
    """The numbers that round, or truncate, to a printed decimal."""
    number, scale, truncated = _parsed(printed)
    value, unit = Rational(*number.as_integer_ratio()), Rational(10) ** number.as_tuple().exponent
    if truncated:
        low = value - unit if number.is_signed() else value
        return low / scale, (low + unit) / scale
    return (value - unit / 2) / scale, (value + unit / 2) / scale


def printed_like(value: Expr, printed: str) -> str:
    """`value`, rounded or truncated at the same place as `printed`."""
    number, scale, truncated = _parsed(printed)
    context = Context(prec=MAX_DIGITS, rounding=ROUND_DOWN if truncated else ROUND_HALF_UP)
    rounded = context.quantize(Decimal(str((value * scale).evalf(len(printed) + 15))), number)
    return f"{rounded:g}{'...' * truncated}{'%' * (scale > 1)}"


def _parsed(printed: str) -> tuple[Decimal, int, bool]:
    match = DECIMAL.fullmatch(printed)
    assert match
    number = Decimal(match["number"])
    if abs(number.adjusted()) > MAX_DIGITS or len(printed) > MAX_DIGITS:
        raise TooLargeError(f"a printed number may have at most {MAX_DIGITS:,} places")
    return number, 100 if match["percent"] else 1, bool(match["truncated"])


@lru_cache(maxsize=1024)
def _precisions(sides: tuple[Expr, ...], digits: int, has_symbols: bool, is_bound: bool) -> tuple[int, ...]:
    """Formulas are cheap, so they are compared far beyond `digits` and their own smallest constants."""
    if any(map(is_costly, sides)):
        return (
            *[_DIGITS_OF_A_BOUND] * (is_bound and digits > _DIGITS_OF_A_BOUND),
            digits + 3,
            2 * digits + 8,
        )
    first = digits + (70 if has_symbols else 500) + 2 * max(map(digits_of_constants, sides))
    return first, 2 * first, 8 * first if first < 600 else 3 * first


def _compare_at(
    claim: Claim,
    sides: Sequence[Expr],
    point: Point,
    digits: int,
    working: int,
    coarse: Sequence[Value] | None,
) -> Reading:
    values, faults = [], []
    for name, side in zip(("left", "right") * 2, sides, strict=False):
        try:
            value = value_at(side, point, working)
        except NoValueError as error:
            value = S.NaN
            faults.append(f"the {name} side has no value: {error}")
        if isinstance(value, acb) and not (isinstance(claim, Equal | Proportional) and claim.has(I)):
            if value.imag.contains(0):
                value = value.real if _is_negligible(value.imag, value.real, 8) else value
            else:
                faults.append(f"the {name} side is not real")
        values.append(value)
    if faults:
        return Reading(Outcome.UNDEFINED, tuple(values), faults[0])
    if isinstance(claim, Proportional):
        outcome, note = _proportion(sides, values, point, digits, working)
    elif isinstance(claim, Approx):
        outcome, note = _rounding(claim.printed, sides[0], values[0], point, working)
    else:
        outcome, note = _order(claim, sides, values, point, digits, working, coarse)
    if outcome is Outcome.UNKNOWN and not note:
        note = f"the sides could not be told apart, nor compared to {digits} digits"
    return Reading(outcome, tuple(values), note)


def _order(
    claim: Claim,
    sides: Sequence[Expr],
    values: Sequence[Value],
    point: Point,
    digits: int,
    working: int,
    coarse: Sequence[Value] | None,
) -> tuple[Outcome, str]:
    left, right = values
    if is_infinite(left) or is_infinite(right):
        rise = 0 if left is right else 1 if right is S.Infinity or left is S.NegativeInfinity else -1
        holds = rise == 0 if isinstance(claim, Equal) else rise >= isinstance(claim, Less)
        return (Outcome.HOLDS, "") if holds else (Outcome.FAILS, "the sides are not so related")
    gap = right - left
    difference = _difference(*sides)
    if gap.contains(0) and difference is not None:
        exact_gap = value_at(difference, point, working)
        gap = gap if is_infinite(exact_gap) or exact_gap.contains(0) else exact_gap
    if not gap.contains(0):
        size = as_number(abs(gap), 3)
        if isinstance(claim, Equal):
            return Outcome.FAILS, f"the sides differ by {size!s}"
        return (
            (Outcome.HOLDS, "") if gap.real > 0 else (Outcome.FAILS, f"the left side is larger, by {size!s}")
        )
    if isinstance(claim, Less):
        tied = gap.is_zero() or sign_at(sides[1] - sides[0], point) == 0
        return (Outcome.FAILS, "the sides are equal") if tied else (Outcome.UNKNOWN, "")
    if _is_negligible(gap, left, digits):
        return Outcome.HOLDS, ""
    # A hidden zero stays around 0 while its error falls with the precision; a tiny value would come out.
    if coarse and left.contains(0) and right.contains(0):
        shrunk = gap.abs_upper() * arb(10) ** (digits // 2) <= (coarse[1] - coarse[0]).abs_upper().min(1)
        return Outcome.HOLDS if shrunk else Outcome.UNKNOWN, ""
    return Outcome.UNKNOWN, ""


def _proportion(
    sides: Sequence[Expr], values: Sequence[Value], point: Point, digits: int, working: int
) -> tuple[Outcome, str]:
    """`values` are the two sides at one place, and then at another."""
    if any(map(is_infinite, values)):
        return Outcome.UNKNOWN, "a side is infinite"
    left, right, other_left, other_right = values
    if left.contains(0) != right.contains(0) and sign_at(sides[right.contains(0)], point) == 0:
        return Outcome.FAILS, "one side is 0 and the other is not"
    if any(value.contains(0) for value in values):
        return Outcome.SKIPPED if any(value.is_zero() for value in values) else Outcome.UNKNOWN, ""
    with PRECISION_LOCK, ctx.workdps(max(digits + 10, working)):
        here, there = left / right, other_left / other_right
    if not (here - there).contains(0):
        return (
            Outcome.FAILS,
            f"the ratio of the sides is {as_number(here, 10)!s} here, but {as_number(there, 10)!s} elsewhere",
        )
    return Outcome.HOLDS if _is_negligible(here - there, here, digits) else Outcome.UNKNOWN, ""


def _rounding(printed: str, side: Expr, value: Value, point: Point, working: int) -> tuple[Outcome, str]:
    failure = (
        Outcome.FAILS,
        f"the value does not {'begin with' if _parsed(printed)[2] else 'round to'} {printed}",
    )
    if is_infinite(value):
        return failure
    inside = []
    for end, inwards in zip(printed_interval(printed), (1, -1), strict=True):
        gap = (value - value_at(end, {}, working)).real
        side_of_end = sign_at(side - end, point) if gap.contains(0) else 1 if gap > 0 else -1
        # A tie may be rounded either way, but truncation never reaches the next number.
        is_next = _parsed(printed)[2] and end * inwards < 0
        if side_of_end == -inwards or (side_of_end == 0 and is_next):
            return failure
        inside.append(side_of_end is not None)
    return Outcome.HOLDS if all(inside) else Outcome.UNKNOWN, ""


@lru_cache(maxsize=1024)
def _difference(left: Expr, right: Expr) -> Expr | None:
    """right − left, if terms cancel exactly in it."""
    difference = right - left
    terms = sum(len(Add.make_args(side)) for side in (left, right) if side != 0)
    return difference if len(Add.make_args(difference)) < terms and not difference.has(S.NaN) else None


def _is_negligible(small: Value, large: Value, digits: int) -> bool:
    return bool(small.abs_upper() * arb(10) ** digits <= large.abs_lower())
