"""Many exact observations with their counts, and no SymPy object for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, groupby, repeat
from math import asinh
from operator import mul
from typing import Any

from flint import arb, fmpq
from sympy import Atom, Expr, Rational

from symign.algebra.building import as_rational
from symign.inference.evidence.clusters import Cluster

# Rows are worked through in blocks, so that the memory of a sum does not grow with the data.
BLOCK = 2048
_MOST_FINENESS, _FAR = 4, 1e9
_SERIALS = count()


class Sealed(Atom):
    """Python data inside an expression, out of the reach of substitution, and equal only to itself."""

    title: str
    _serial: int
    _contents: tuple[Any, ...]

    def __new__(cls, *contents: Any) -> Any:
        sealed = super().__new__(cls)
        sealed._serial, sealed._contents = next(_SERIALS), contents
        return sealed

    def __reduce_ex__(self, protocol: Any) -> tuple[type, tuple[Any, ...]]:
        return type(self), self._contents

    def _hashable_content(self) -> tuple[int]:
        return (self._serial,)

    def __deepcopy__(self, memo: Any) -> "Sealed":
        return self

    def _sympystr(self, printer: Any) -> str:
        return self.title


class Tally(Sealed):
    """Distinct rows of fractions, stored by column, and how often each was seen."""

    title = "data"

    def __init__(self, columns: Sequence[Sequence[fmpq]], counts: Sequence[int]) -> None:
        self.columns, self.counts = columns, counts

    def rows(self) -> Iterator[tuple[tuple[Expr, ...], int]]:
        for *row, times in zip(*self.columns, self.counts, strict=True):
            yield tuple(map(as_rational, row)), times

    @cached_property
    def extremes(self) -> list[tuple[Expr, Expr]]:
        return [(as_rational(min(column)), as_rational(max(column))) for column in self.columns]

    @cached_property
    def blocks(self) -> list[tuple[int, list[list[fmpq]]]]:
        """The columns, cut into blocks of rows that share their count."""
        places: dict[int, list[int]] = {}
        for place, times in enumerate(self.counts):
            places.setdefault(times, []).append(place)
        return [
            (times, [[column[k] for k in rows[start : start + BLOCK]] for column in self.columns])
            for times, rows in places.items()
            for start in range(0, len(rows), BLOCK)
        ]

    @cached_property
    def clusters(self) -> list[tuple[int, Cluster]]:
        """The points of a single column, in one cluster for each count."""
        points: dict[int, list[fmpq]] = {}
        for times, (column,) in self.blocks:
            points.setdefault(times, []).extend(column)
        return [(times, Cluster(_in_order(column))) for times, column in points.items()]

    @cached_property
    def bins(self) -> list[tuple[Counter[int], list[tuple[fmpq, fmpq]]]]:
        """Boxes of neighbouring rows: how many rows have each count, and the ends of each column."""
        keys = [_rough(value) for value in self.columns[0]]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        first, middle, last = (keys[order[len(order) * k // 4]] for k in (1, 2, 3))
        # Boxes widen with their distance from the middle, as a loose one in a tail would spoil the sum.
        spread, fineness = (last - first) / 2 or 1.0, min(len(order) ** 0.25 / 2, _MOST_FINENESS)
        places = [round(fineness * asinh(min(max((key - middle) / spread, -_FAR), _FAR)), 0) for key in keys]
        found = []
        for _, group in groupby(order, places.__getitem__):
            rows = list(group)
            columns = ([column[k] for k in rows] for column in self.columns)
            found.append((Counter(self.counts[k] for k in rows), [(min(c), max(c)) for c in columns]))
        return found

    def moment(self, powers: Sequence[int]) -> Rational:
        """The exact sum of a monomial over all observations."""
        total = fmpq(0)
        for times, columns in self.blocks:
            terms: Any = repeat(1, len(columns[0]))
            for column, power in zip(columns, powers, strict=True):
                for _ in range(power):
                    terms = map(mul, column, terms)
            total += times * sum(terms)
        return as_rational(total)


def _rough(value: fmpq) -> float:
    return float(arb(value))


def _in_order(values: list[fmpq]) -> list[fmpq]:
    # Floats compare quickly, and leave the exact pass next to nothing to do.
    return sorted(sorted(values, key=_rough))
