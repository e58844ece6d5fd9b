"""How far the rounding of its decimals can move the gap between two sides."""

from collections.abc import Iterator

from sympy import Expr

from symign.documents.domains import unknowns
from symign.documents.plans.sides import Reader
from symign.notation.reading.cursor import Tokens
from symign.notation.reading.entries import with_entries

_MOST_DECIMALS = 16


def nudged(reader: Reader, left: Tokens, right: Tokens) -> tuple[Expr, ...] | None:
    """The gap between the sides, then with each decimal input moved. None if that cannot be done."""
    sides = (left, right)
    first, second = map(reader.reading, sides)
    is_result = bool(first and second and second.printed and not unknowns(first.expression))
    if not any(one and one.rounded for one in (first, None if is_result else second)):
        return ()
    if any(map(reader.is_carried, sides)):
        return None
    gaps = [(moved, right) for moved in _with_decimals_moved(left)]
    gaps += [] if is_result else [(left, moved) for moved in _with_decimals_moved(right)]
    if len(gaps) > _MOST_DECIMALS:
        return None
    differences = []
    for gap in (sides, *gaps):
        first, second = (reader.reading(side, "written") for side in gap)
        if not first or not second or first.expression.is_Matrix or second.expression.is_Matrix:
            return None
        differences.append(first.expression - second.expression)
    return tuple(with_entries(differences))


def _with_decimals_moved(side: Tokens) -> Iterator[Tokens]:
    """One decimal at a time gets a further digit: 5, or 9 if it is long enough to have been cut off."""
    for point, token in enumerate(side):
        end = point + 1
        while token.text == "." and end < len(side) and side[end].text.isdigit():
            end += 1
        if end > point + 1:
            yield (*side[:end], token._replace(text="9" if end > point + 2 else "5"), *side[end:])
