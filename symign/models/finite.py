"""Abstract expressions on finite spaces, as explicit sums."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from sympy import Add, Basic, Dummy, Eq, Expr, Mul, S

from symign.algebra.inspection import INFINITIES
from symign.algebra.signs import is_negative
from symign.calculus import integrands
from symign.calculus.integrands import Rule, Total, by_order, cases, knowing_where_finite, with_values
from symign.calculus.zeros import Zeros
from symign.core.expressions import as_expression, exact
from symign.core.functionals import Deviation, Entropy, Mean, Renyi
from symign.core.operators import Limit, Variation
from symign.core.spaces import At, Empirical, Field, Functional, Space, is_abstract, names_of, varies_over
from symign.runtime.errors import InputError, NoValueError

Point = Mapping[Space, int]


class FiniteSpaces:
    """Cell sizes and tables of values, which give every abstract expression a plain value.

    A table is nested sequences, indexed in the order of its field's `spaces`. An observed point is the number
    of a cell, from 0, and `at` gives the cell of each space that an expression still varies over.
    """

    def __init__(self, cells: Mapping[Space, Sequence[Expr]], values: Mapping[Field, Any]) -> None:
        self.cells = {space: [S(size) for size in sizes] for space, sizes in cells.items()}
        self.tables = values
        self._known: dict[tuple[Basic, frozenset[tuple[Space, int]]], Expr] = {}
        # A variation replaces one entry by a symbol.
        self._varied: dict[tuple[Field, tuple[int, ...]], Dummy] = {}

    def defined_value(self, expression: Expr, at: Point) -> Expr:
        value = self.value(expression, at)
        if value.has(S.NaN, S.ComplexInfinity):
            raise NoValueError(f"{expression} has no value for these densities")
        return value

    def value(self, expression: Expr, at: Point) -> Expr:
        values = {}
        for node in _abstract_nodes(expression):
            key = (node, frozenset((space, at[space]) for space in varies_over(node) if space in at))
            if key not in self._known:
                self._known[key] = self._node(node, at)
            values[node] = self._known[key]
        value = with_values(expression, values)
        return _unless_weights_vanish(value, expression, values) if value in INFINITIES else value

    def points(self, spaces: Sequence[Space], at: Point) -> Iterator[tuple[Point, Expr]]:
        """`at`, moved to each cell of `spaces` in turn, with the size of that cell."""
        for cell in product(*(enumerate(self._sizes(space)) for space in spaces)):
            moved = {space: index for space, (index, _) in zip(spaces, cell, strict=True)}
            yield {**at, **moved}, Mul(*(size for _, size in cell))

    def _sizes(self, space: Space) -> list[Expr]:
        if space not in self.cells:
            raise InputError(f"the space {space} has no cells")
        return self.cells[space]

    def _indices(self, node: Basic, spaces: Sequence[Space], at: Point) -> tuple[int, ...]:
        if missing := [space for space in spaces if space not in at]:
            raise InputError(f"{node} varies over {names_of(missing)}, but no cell of it was chosen")
        return tuple(at[space] for space in spaces)

    def _node(self, node: Expr, at: Point) -> Expr:
        if isinstance(node, Field):
            return self._field(node, at)
        if isinstance(node, Functional):
            return self._functional(node, at)
        if isinstance(node, At):
            return self._at(node, at)
        if isinstance(node, Empirical):
            return self._empirical(node, at)
        if isinstance(node, Limit):
            point = self.value(node.point, at)
            return Limit(self.value(node.expression, at), node.variable, point, node.side)
        return self._variation(node, at)

    def _field(self, field: Field, at: Point) -> Expr:
        if field not in self.tables:
            raise InputError(f"{field} has no value: bind it")
        indices = self._indices(field, [space for space in field.spaces if space in self.cells], at)
        if (field, indices) in self._varied:
            return self._varied[field, indices]
        entry = self.tables[field]
        for index in indices:
            entry = entry[index]
        return exact(as_expression(entry, f"a value of {field}"))

    def _cell_number(self, point: Expr, space: Space) -> Expr:
        count = len(self._sizes(space))
        if point.is_number and not (point.is_Integer and 0 <= point < count):
            raise InputError(f"the points of {space} are the integers from 0 to {count - 1}, not {point}")
        return point

    def _at(self, node: At, at: Point) -> Expr:
        point = self._cell_number(node.point, node.space)
        if point.is_Integer:
            return self.value(node.expression, {**at, node.space: int(point)})
        *others, last = (self.value(node.expression, moved) for moved, _ in self.points([node.space], at))
        return cases(*((value, Eq(point, index)) for index, value in enumerate(others)), (last, S.true))

    def _empirical(self, node: Empirical, at: Point) -> Expr:
        (index,), (space,) = self._indices(node, node.home, at), node.home
        for point in node.counts():
            self._cell_number(point, space)
        return node.frequency(S(index)) / self._sizes(space)[index]

    def _functional(self, node: Functional, at: Point) -> Expr:
        densities = node.operands[1:] if isinstance(node, Deviation | Renyi | Mean) else node.operands
        rows = [
            (point, size, [self.value(density, point) for density in densities])
            for point, size in self.points(node.over, at)
        ]

        def total(rule: Rule, step: int = 1) -> Total:
            return knowing_where_finite(
                lambda: Total.sum([rule.at(values[::step], Zeros()).times(size) for _, size, values in rows])
            )

        def deviation(order: Expr) -> Expr:
            order, step = (S.One, -1) if order == 0 else (order, 1)
            return total(Rule(integrands.deviation_term, order), step).expression()

        if isinstance(node, Deviation | Renyi | Entropy):
            for density, value in (
                (one, value) for row in rows for one, value in zip(densities, row[2], strict=True)
            ):
                if not isinstance(density, Field) and is_negative(value):
                    raise InputError(f"a density cannot be negative, but {density} takes the value {value}")
        if isinstance(node, Deviation):
            return by_order(self.value(node.order, at), (0, 1), deviation)
        if isinstance(node, Renyi):
            mass = Add(*(size * p for _, size, (p, _) in rows))
            return integrands.renyi(self.value(node.order, at), total, mass)
        if isinstance(node, Mean):
            rows = [(p, size, [self.value(node.function, p), w]) for p, size, (w,) in rows if w != 0]
            return total(integrands.MEAN).expression()
        return total(integrands.ENTROPY if isinstance(node, Entropy) else integrands.MASS).expression()

    def _variation(self, node: Variation, at: Point) -> Expr:
        unknown = node.unknown
        if not isinstance(unknown, Field):
            return self.value(node.functional, at).diff(unknown)
        indices = self._indices(node, unknown.spaces, at)
        symbol = Dummy(unknown.name, **{"positive" if unknown.is_positive else "real": True})
        varied = FiniteSpaces(self.cells, self.tables)
        varied._varied = {**self._varied, (unknown, indices): symbol}
        slope = varied.value(node.functional, at).diff(symbol)
        integrated = [space for space in unknown.spaces if space not in varies_over(node.functional)]
        size = Mul(*(self._sizes(space)[at[space]] for space in integrated))
        entry = self._field(unknown, at)
        return (slope.subs(symbol, entry) if slope.has(Limit) else with_values(slope, {symbol: entry})) / size


def _unless_weights_vanish(infinity: Expr, expression: Expr, values: Mapping[Basic, Expr]) -> Expr:
    """An infinite value was found with every density taken as positive that is not plainly zero."""
    densities = [node for node in values if node.is_extended_nonnegative]
    branches = []
    for condition, chosen in Zeros(strict=True).ways([values[node] for node in densities]):
        # 0/0 has no value that the result could contradict.
        with suppress(NoValueError):
            value = with_values(expression, {**values, **dict(zip(densities, chosen, strict=True))})
            branches += [(value, condition)] * (value != infinity)
    return cases(*branches, (infinity, S.true))


def _abstract_nodes(expression: Basic) -> Iterator[Expr]:
    """The outermost parts that speak of a space."""
    if isinstance(expression, Functional):
        is_node = expression.is_abstract
    else:
        is_node = isinstance(expression, Field | At | Empirical | Limit | Variation) and is_abstract(
            expression
        )
    if is_node:
        yield expression
    else:
        for part in expression.args:
            yield from _abstract_nodes(part)
