"""Observations, as numbers or as symbols, and sums over them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import (
    Add,
    Basic,
    Expr,
    Function,
    IndexedBase,
    Integer,
    Max,
    Min,
    Poly,
    S,
    Sum,
    Symbol,
    ceiling,
    exp,
    floor,
    log,
)

from symign.algebra.kinks import KINKS
from symign.calculus.supports import put
from symign.core.samples import as_size, unused
from symign.inference.evidence.data_sums import data_sum
from symign.inference.evidence.tallies import Tally
from symign.models.model import Model
from symign.runtime.errors import InputError, TooLargeError

Row = tuple[Expr, ...]

# Up to these numbers of distinct rows a sum is written out, which shows its peaks and kinks to quadrature.
_FEW_CONSTANTS, _FEW_ELEMENTARY, _FEW_TERMS, _MOST_TERMS = 12, 8, 200, 5000
_SMALL_VALUE = 1000
_KINKS = (*KINKS, floor, ceiling)


@dataclass(frozen=True)
class Data:
    """A symbolic sample x[1], ..., x[n]. For several variables, give a name for each.

    >>> from symign import Parameter
    >>> Data("x", Parameter("n", 0, S.Infinity, integer=True))[1]
    x[1]
    """

    name: str | Sequence[str]
    size: Any

    def __post_init__(self) -> None:
        names = tuple(self.name) if isinstance(self.name, list | tuple) else (self.name,)
        if not all(isinstance(one, str) and one for one in names) or len(set(names)) < len(names):
            raise InputError(f"a sample needs a name, or a different one per variable, not {self.name!r}")
        size = as_size(self.size)
        if not (size.is_integer and size.is_positive):
            raise InputError(
                f"the size of a sample must be a positive integer, and {size} is not known to be one: "
                "declare it as Parameter('n', 0, oo, integer=True)"
            )
        vars(self).update(size=size, name=names[0] if len(names) == 1 else names)

    def row(self, index: Any) -> Row:
        names = [self.name] if isinstance(self.name, str) else self.name
        # The extra assumption keeps the label apart from a model's variable of the same name.
        return tuple(IndexedBase(Symbol(name, real=True, observed=True))[index] for name in names)

    def __getitem__(self, index: Any) -> Expr | Row:
        return _unpacked(self.row(index))

    __iter__ = None


@dataclass(frozen=True)
class Observations:
    """Independent observations of `variables`: fractions in a tally, other rows by count, or a `Data`."""

    variables: tuple[Symbol, ...]
    size: Expr
    source: Tally | Counter[Row] | Data

    @property
    def is_symbolic(self) -> bool:
        if isinstance(self.source, Counter):
            return any(one.free_symbols for row in self.source for one in row)
        return isinstance(self.source, Data)

    def rows(self) -> list[tuple[Row, int]]:
        """Each distinct row with its count, as SymPy objects: for small data only."""
        source = self.source
        if isinstance(source, Data):
            if not self.size.is_Integer:
                raise InputError(f"a sample of size {self.size} cannot be listed: give a number as its size")
            return [(source.row(k + 1), 1) for k in range(_writable(int(self.size)))]
        return list(source.rows() if isinstance(source, Tally) else source.items())

    def counts(self) -> dict[Expr | Row, int]:
        """The count of each distinct observation, which is a tuple if there are several variables."""
        return {_unpacked(row): times for row, times in self.rows()}

    def multiplicities(self) -> Counter[int]:
        """How many distinct observations have each count."""
        return Counter(self.source.counts if isinstance(self.source, Tally) else self.counts().values())

    def at(self, function: Expr, row: Row) -> Expr:
        return put(function, dict(zip(self.variables, row, strict=True)))

    def require_few(self) -> None:
        """Refuse data with too many distinct rows to have a term each."""
        _writable(self.multiplicities().total())

    def written_out(self, function: Expr, power: Expr = S.One) -> Expr:
        """`total`, with a term for each distinct row."""
        self.require_few()
        return Add(*(Integer(times) ** power * self.at(function, row) for row, times in self.rows()))

    def total(self, function: Expr, power: Expr = S.One) -> Expr:
        """Σ count^power · function over the distinct rows, which by default is the sum over the data."""
        source = self.source
        if power == 1 and not function.has(*self.variables):
            return self.size * function
        if isinstance(source, Data) and power == 1:
            taken = {one.name for part in (function, self.size, *source.row(1)) for one in part.atoms(Symbol)}
            i = Symbol(unused("i", taken), integer=True)
            return Sum(self.at(function, source.row(i)), (i, 1, self.size))
        if not isinstance(source, Tally):
            return self.written_out(function, power)
        if power == 1 and function.is_polynomial(*self.variables):
            return Add(*(c * source.moment(k) for k, c in Poly(function, *self.variables).terms()))
        others = function.free_symbols - set(self.variables)
        if others:
            # Quadrature cannot vouch for its digits across kinks that it does not see.
            kinked = any(one.has(*others) and one.has(*self.variables) for one in function.atoms(*_KINKS))
            is_elementary = power == 1 and all(isinstance(one, exp | log) for one in function.atoms(Function))
            is_short = kinked or len(source.counts) <= (_FEW_ELEMENTARY if is_elementary else _FEW_TERMS)
        else:
            is_short = len(source.counts) <= _FEW_CONSTANTS and all(
                abs(end) <= _SMALL_VALUE for ends in source.extremes for end in ends
            )
        if is_short:
            return self.written_out(function, power)
        return data_sum(function, self.variables, source, power)

    def facts(self, model: Model) -> tuple[Basic, ...]:
        """What lying in the model's support says of symbolic data."""
        facts = []
        for place, (x, low, high) in enumerate(model.support if self.is_symbolic else ()):
            if isinstance(self.source, Data):
                values = [(self.total(x), self.size)]
            else:
                values = [(row[place], S.One) for row, _ in self.rows()]
            for end, side in ((low, 1), (high, -1)):
                if not (end.is_infinite or end.has(*model.parameters, *model.variables)):
                    gaps = [side * (value - count * end) for value, count in values]
                    facts += [gap >= 0 if model.discrete else gap > 0 for gap in gaps]
        return tuple(fact for fact in facts if fact.is_Relational)

    def extremes(self, function: Expr) -> tuple[Expr, Expr]:
        """The least and the greatest value over the data of a function of the variables."""
        if isinstance(self.source, Tally) and function in self.variables:
            return self.source.extremes[self.variables.index(function)]
        values = [self.at(function, row) for row, _ in self.rows()]
        if all(value.is_Rational for value in values):
            return min(values), max(values)
        return Min(*values), Max(*values)


def _writable(terms: int) -> int:
    if terms > _MOST_TERMS:
        raise TooLargeError(
            f"this needs a term for each of {terms} distinct observations, and the limit is {_MOST_TERMS}: "
            "round the data, so that they tie"
        )
    return terms


def _unpacked(row: Row) -> Expr | Row:
    return row[0] if len(row) == 1 else row
