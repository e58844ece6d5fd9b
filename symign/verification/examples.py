"""Small examples, on which a claim about any space, any data or any function becomes a plain formula."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from sympy import (
    Add,
    Basic,
    Eq,
    Expr,
    Indexed,
    Integer,
    Integral,
    Lambda,
    Product,
    S,
    Sum,
    Symbol,
    Tuple,
    default_sort_key,
    exp,
    sin,
)
from sympy.core.function import AppliedUndef

from symign.calculus.reduce import reduce_for_numbers
from symign.core.functionals import Mass
from symign.core.parameters import Parameter
from symign.core.spaces import At, Density, Empirical, Field, Space, is_abstract, varies_over
from symign.models.finite import FiniteSpaces
from symign.runtime.errors import InputError, UnsupportedError
from symign.verification.approach import has_limit
from symign.verification.constraints import as_inequality, holds_at
from symign.verification.data_sums import THE_REST, indices_in, lengths_in, open_length, unrolled
from symign.verification.region import Region, regions_of, with_bounds
from symign.verification.values import Point

_CELLS = (2, 3, 1, 5)
_COUNTS = (2, 1, 3, 5, 0, 4, *range(6, 31))
_MOST_VALUES = 60


class Example:
    """Sizes for the spaces, values for the lengths and indices, and a form for the arbitrary functions.

    Each value in a cell, each datum and each coefficient of a function becomes a symbol of its own. In a
    `large` example, a cell of a discrete space is any number of points, and a datum is repeated at will.
    """

    def __init__(
        self, source: "Examples", cells: int, counts: Point, variant: int = 0, large: bool = False
    ) -> None:
        everything, self.counts, self.is_large = source.everything, counts, large
        self._lengths = source.open_length if large else []
        self.sizes = {
            space: [
                S.One
                if space.discrete and not large
                else Parameter(f"|{space}|{cell}", 0, integer=space.discrete)
                for cell in range(max(cells, _cells_named(everything, space) + (variant == 1), 1))
            ]
            for space in _spaces_in(everything)
        }
        fields = _sorted(everything.atoms(Field))
        self.tables = {
            field: self._table(field, f"{field}#{k}", field.spaces) for k, field in enumerate(fields)
        }
        calls = {call.func: call for call in _sorted(everything.atoms(AppliedUndef))}
        decaying = variant % 2 == 1 or everything.has(Integral)
        self.functions = {
            name: _function_like(call, decaying, name in source.positive) for name, call in calls.items()
        }
        self.data: dict[Indexed, Symbol] = {}
        self._finite = FiniteSpaces(self.sizes, self.tables)

    @property
    def is_trivial(self) -> bool:
        return not (self.sizes or self.counts or self.functions or self.data)

    @property
    def has_one_cell(self) -> bool:
        return all(len(cells) == 1 for cells in self.sizes.values())

    def plain(self, expression: Expr, at: dict[Space, int] | None = None, keep_limits: bool = False) -> Expr:
        """`expression` on this example, in the first cell of each space unless `at` says otherwise."""
        expression = unrolled(
            expression.subs(self.counts) if self.counts else expression, bool(self._lengths)
        )
        for name, function in self.functions.items():
            expression = expression.replace(name, function)
        if is_abstract(expression):
            try:
                expression = self._finite.value(expression, {**dict.fromkeys(self.sizes, 0), **(at or {})})
            except InputError as error:
                raise UnsupportedError(f"no finite example could be built: {error}") from None
        for datum in _sorted(expression.atoms(Indexed)):
            if not all(index.is_Integer or index == THE_REST for index in datum.indices):
                raise UnsupportedError(f"no finite example gives a value to {datum}")
            self.data.setdefault(datum, _symbol_like(datum, str(datum)))
        expression = expression.xreplace(self.data)
        return expression if keep_limits and has_limit(expression) else reduce_for_numbers(expression)

    def regions(self, symbols: set[Symbol], facts: Sequence[Basic]) -> list[Region]:
        """Where `symbols` may lie, given the facts, which hold in every cell and for every datum."""
        masses = [
            Eq(Mass(field), field.mass, evaluate=False)
            for field in self.tables
            if isinstance(field, Density) and field.mass is not None
        ]
        plain = [
            self._plain_fact(one, at)
            for fact in (*masses, *self._lengths, *facts)
            for one, at in self._cases(fact)
        ]
        # The range of another symbol may mention a length.
        plain += [
            Eq(one, count, evaluate=False)
            for one, count in self.counts.items()
            if one in with_bounds(symbols)
        ]
        groups = [table.free_symbols for field, table in self.tables.items() if field.is_positive]
        return regions_of(symbols, [fact for fact in dict.fromkeys(plain) if fact is not S.true], groups)

    def described(self, point: Point) -> dict[Basic, Basic]:
        """`point`, in the claim's own terms. What it leaves open does not matter, and is shown as 1."""
        parts: dict[Basic, Basic] = {space: Tuple(*sizes) for space, sizes in self.sizes.items()}
        parts |= self.tables | self.functions | {datum: self.data[datum] for datum in _sorted(self.data)}
        made = set().union(*(part.free_symbols for part in parts.values()))
        values = dict.fromkeys(made, S.One) | point
        own = {symbol: value for symbol, value in point.items() if symbol not in made}
        return {**self.counts, **own, **{name: _at_values(part, values) for name, part in parts.items()}}

    def _table(self, field: Field, name: str, spaces: Sequence[Space]) -> Basic:
        if not spaces:
            return _symbol_like(field, name)
        return Tuple(
            *(self._table(field, f"{name},{k}", spaces[1:]) for k in range(len(self.sizes[spaces[0]])))
        )

    def _cases(self, fact: Basic) -> Iterator[tuple[Basic, dict[Space, int]]]:
        lengths = set().union(*(node.free_symbols for node in fact.atoms(Sum, Product)))
        indices = _sorted(indices_in(fact) - lengths)
        used = _sorted({index for datum in self.data for index in datum.indices})
        spaces = _sorted(varies_over(fact))
        for values in product(used, repeat=len(indices)):
            for cells in product(*(range(len(self.sizes[space])) for space in spaces)):
                yield (
                    fact.subs(dict(zip(indices, values, strict=True))) if indices else fact,
                    dict(zip(spaces, cells, strict=True)),
                )

    def _plain_fact(self, fact: Basic, at: dict[Space, int]) -> Basic:
        if fact.is_Relational:
            return fact.func(*(self.plain(side, at) for side in fact.args), evaluate=False)
        return fact.func(*(self._plain_fact(part, at) for part in fact.args)) if fact.args else fact


class Examples:
    """The examples for one claim. A plain claim is its own example."""

    def __init__(self, sides: Sequence[Expr], facts: Sequence[Basic]) -> None:
        self._sides, self._facts = Tuple(*sides), facts
        stated = Tuple(*sides, *facts)
        self.everything = stated + Tuple(*(one.mass or S.One for one in _sorted(stated.atoms(Density))))
        counted = lengths_in(self.everything) | _observed_symbols(self.everything)
        self._counters = _sorted(counted & self.everything.free_symbols | indices_in(self._sides))
        self.open_length = open_length(self.everything, *self._counters) if len(self._counters) == 1 else []
        self.positive = _positive_functions(self._sides, facts)

    def small(self) -> Iterator[Example]:
        """A few, of which the first is not degenerate."""
        counts, cells = self._counts(), self._cells()
        for variant in range(max(len(cells), len(counts), 2 * self.everything.has(AppliedUndef))):
            yield Example(self, cells[variant % len(cells)], counts[variant % len(counts)], variant)

    def large(self) -> Iterator[Example]:
        """One of any size, if the claim has data or a discrete space."""
        has_length = not lengths_in(self.everything).isdisjoint(self._counters)
        if has_length and not self.open_length and self._named() >= max(_COUNTS):
            raise UnsupportedError(f"it names the number {self._named()}, but no example has that many data")
        is_discrete = any(space.discrete for space in _spaces_in(self.everything))
        if (self.open_length or is_discrete) and not self.everything.has(Empirical):
            yield Example(self, self._cells()[0], {} if self.open_length else self._counts()[0], large=True)

    def with_one_cell(self, larger: Example) -> Example | None:
        """`larger` with a single cell in each space, if the claim allows that and it is not so already."""
        example = None if larger.has_one_cell else Example(self, 1, larger.counts)
        return example if example and example.has_one_cell else None

    def _named(self, below: float = math.inf) -> int:
        return max((abs(n.p) for n in self._sides.atoms(Integer) if abs(n.p) < below), default=0)

    def _cells(self) -> list[int]:
        fields = self.everything.atoms(Field)
        room = {size: _MOST_VALUES / (size // 5 * 4 + 1) for size in _CELLS}
        sizes = [size for size in _CELLS if sum(size ** len(field.spaces) for field in fields) <= room[size]]
        return (sizes if 2 in sizes else [2, 1]) if is_abstract(self.everything) else [0]

    def _counts(self) -> list[Point]:
        admissible = _admissible_counts(self._counters, self._facts, self.everything)
        choices = list(islice(admissible, 6))
        if not choices:
            raise UnsupportedError(
                f"no small values of {', '.join(map(str, self._counters))} meet the assumptions"
            )
        # A claim that names a number may well hold up to that size and no further.
        named = self._named(below=max(_COUNTS))
        if len(self._counters) == 1 and all(max(counts.values()) <= named for counts in choices):
            choices += islice((counts for counts in admissible if max(counts.values()) > named), 1)
        return choices


def _positive_functions(sides: Tuple, facts: Sequence[Basic]) -> set[type]:
    """The functions assumed positive everywhere: no other fact about all their values can be met."""
    positive = set()
    for fact in facts:
        calls = [call for call in fact.atoms(AppliedUndef) if call.free_symbols & fact.free_symbols]
        bound = as_inequality(fact)
        if bound and bound.gap in calls and all(argument.is_Symbol for argument in bound.gap.args):
            positive.add(bound.gap.func)
        elif any(not call.free_symbols <= sides.free_symbols for call in calls):
            raise UnsupportedError(f"no example could be built of a function with {fact} everywhere")
    return positive


def _admissible_counts(counters: list[Symbol], facts: Sequence[Basic], everything: Tuple) -> Iterator[Point]:
    if not counters:
        yield {}
        return
    observed = _observed_symbols(everything)
    bounds = [bound for one in counters if isinstance(one, Parameter) for bound in one.range.relations(one)]
    checks = [fact for fact in (*facts, *bounds) if fact.free_symbols <= set(counters)]
    ladders = [
        [Integer(k) for k in ((0, 1) if one in observed else _COUNTS) if k or not one.is_positive]
        for one in counters
    ]
    # Low ranks first, so that every counter varies early.
    for rank in range(len(_COUNTS) if len(counters) < 3 else 4):
        for places in product(*(range(min(rank + 1, len(ladder))) for ladder in ladders)):
            counts = {one: ladder[k] for one, ladder, k in zip(counters, ladders, places, strict=True)}
            if max(places) == rank and all(holds_at(fact, counts) for fact in checks):
                yield counts


def _at_values(part: Basic, values: Point) -> Basic:
    """Only free symbols take values: the variable of a made-up function may share its name with one."""
    return part.xreplace({symbol: values[symbol] for symbol in part.free_symbols})


def _observed(everything: Tuple, space: Space | None = None) -> list[Expr]:
    points = [node.point for node in everything.atoms(At) if space in (None, node.space)]
    samples = [
        node for node in everything.atoms(Empirical) if space in node.home or (node.home and not space)
    ]
    return points + [point for sample in samples for point in sample.data]


def _observed_symbols(everything: Tuple) -> set[Symbol]:
    return Tuple(*_observed(everything)).free_symbols


def _cells_named(everything: Tuple, space: Space) -> int:
    needed = [int(point) + 1 if point.is_Integer else 2 for point in _observed(everything, space)]
    if max(needed, default=0) > _MOST_VALUES:
        raise UnsupportedError(
            f"the observed points of {space} are too large to number the cells of an example"
        )
    return max(needed, default=0)


def _spaces_in(everything: Tuple) -> list[Space]:
    return _sorted(everything.atoms(Space).union(*(field.spaces for field in everything.atoms(Field))))


def _symbol_like(value: Expr, name: str) -> Symbol:
    low = S.Zero if value.is_nonnegative else S.NegativeInfinity
    high = S.Zero if value.is_nonpositive else S.Infinity
    return Parameter(name, low, high, closed=value.is_zero is None, integer=bool(value.is_integer))


def _function_like(call: Expr, decaying: bool, positive: bool) -> Lambda:
    """A smooth function with free coefficients, which is positive if it is said to be."""
    variables = [Symbol(f"u_{k + 1}" if k else "u", real=True) for k in range(len(call.args))]
    first, second, third, *slopes = (Parameter(f"{call.func}:{k}") for k in range(3 + len(variables)))
    line = Add(*(slope * variable for slope, variable in zip(slopes, variables, strict=True)))
    body = first + line + second * sin(line + variables[0]) + (0 if decaying else third * variables[-1] ** 3)
    envelope = exp(-Add(*(variable**2 for variable in variables))) if decaying else 1
    return Lambda(tuple(variables), (exp(body) if positive or call.is_nonnegative else body) * envelope)


def _sorted(things: Iterable[Basic]) -> list[Basic]:
    return sorted(things, key=default_sort_key)
