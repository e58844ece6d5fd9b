"""Gaussian elimination on formulas, or on the elements of a field of them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

Rows = Sequence[Sequence[Any]]


def pivots(rows: Rows, reduced: Callable[[Any], Any]) -> Iterator[Any]:
    """All are positive if the matrix is positive definite. After a 0, the next must not be asked for."""
    while rows:
        (pivot, *top), *rest = rows
        yield pivot
        shares = [entry / pivot if entry else entry for entry in top]
        rows = [
            [reduced(b - row[0] * a) if a else b for a, b in zip(shares, row[1:], strict=True)]
            for row in rest
        ]


def solutions(
    rows: Rows, reduced: Callable[[Any], Any], is_pivot: Callable[[Any], bool] = bool
) -> list[list[Any]]:
    """A⁻¹B, from the rows of A followed by those of B. An entry is false exactly if it is written as 0."""
    table = list(map(list, rows))
    for k in range(len(table)):
        pivot, *lead = table.pop(next(i for i in range(k, len(table)) if is_pivot(table[i][0])))
        scale = pivot**-1
        lead = [reduced(entry * scale) if entry else entry for entry in lead]
        table = [
            [reduced(a - factor * b) if factor and b else a for a, b in zip(row, lead, strict=True)]
            for factor, *row in table
        ]
        table.insert(k, lead)
    return table
