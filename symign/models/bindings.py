"""Reading what a user binds spaces, densities and functions to."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sympy import Expr, MatrixBase, S, Symbol, Tuple

from symign.calculus.members import lower
from symign.calculus.supports import put
from symign.core.expressions import as_expression, as_list, by_name, exact
from symign.core.members import Member, free_members
from symign.core.parameters import Range, range_of, with_range
from symign.core.spaces import Density, Field, Space, is_abstract, names_of
from symign.models import checks
from symign.models.charts import Charts
from symign.models.model import Model, as_support
from symign.runtime.errors import InputError


class Setting(NamedTuple):
    charts: Charts
    # A coordinate may have been exchanged for a symbol that knows its range. This leads back.
    originals: dict[Symbol, Symbol]


class _Table(NamedTuple):
    """The entries of a nested list by their indices. A single expression has the empty index."""

    shape: tuple[int, ...]
    entries: dict[tuple[int, ...], Expr]


def read_setting(
    fields: Mapping[Field, Any], over: Mapping[Space, Any], values: Mapping[Symbol, Expr]
) -> Setting:
    """The spaces and the fields as bound, with the parameters' `values` put in."""
    for space in over:
        if not isinstance(space, Space):
            raise InputError(f"over= maps each Space to its coordinates, but {space!r} is no Space")
    tables = {field: _as_table(field, value, values) for field, value in fields.items()}
    given = {space: as_list(chart) for space, chart in over.items() if not isinstance(chart, int)}
    counts = {space: chart for space, chart in over.items() if isinstance(chart, int)}
    if any(count < 1 for count in counts.values()):
        raise InputError("a finite space needs at least one point")
    given = {**_charts_of_members(tables, {*given, *counts}), **given}
    for field, table in tables.items():
        _count_cells(field, table, set(given), counts)
    pairs = {space: _coordinates(space, chart, tables, values) for space, chart in given.items()}
    named = [symbol for chart in pairs.values() for symbol, _ in chart]
    if len(set(named)) < len(named):
        raise InputError(f"{names_of(pairs)} need different coordinates, but they have {named}")
    ranged = {symbol: inside for chart in pairs.values() for symbol, inside in chart if symbol != inside}
    coordinates = {space: tuple(inside for _, inside in chart) for space, chart in pairs.items()}
    nested = {}
    for field, table in tables.items():
        entries = {key: _placed(field, entry, coordinates, ranged) for key, entry in table.entries.items()}
        nested[field] = _nested(field, _Table(table.shape, entries), counts)
    cells = {space: [S.One] * count for space, count in counts.items()}
    return Setting(Charts(cells, coordinates, nested), {inside: symbol for symbol, inside in ranged.items()})


def _as_table(field: Field, value: Any, values: Mapping[Symbol, Expr]) -> _Table:
    if isinstance(value, Model):
        raise InputError(f"{field} is bound to a whole model: call it, to get one of its members")
    if isinstance(value, MatrixBase):
        value = list(value) if 1 in value.shape else value.tolist()
    rows = as_list(value)
    if not rows:
        raise InputError(f"the list of values of {field} is empty")
    if rows[0] is value:
        entry = exact(as_expression(value, f"the value of {field}"))
        if is_abstract(entry):
            raise InputError(
                f"{field} must be bound to a member, a formula or a list, but {entry} is abstract"
            )
        return _Table((), {(): entry.subs(values, simultaneous=True) if entry.has(*values) else entry})
    parts = [_as_table(field, row, values) for row in rows]
    if len({part.shape for part in parts}) > 1:
        raise InputError(f"the rows of {field} differ in length")
    entries = {(k, *key): entry for k, part in enumerate(parts) for key, entry in part.entries.items()}
    return _Table((len(parts), *parts[0].shape), entries)


def _members_on(space: Space, tables: Mapping[Field, _Table]) -> Iterator[Member]:
    for field, table in tables.items():
        if isinstance(field, Density) and field.home == (space,):
            yield from (member for entry in table.entries.values() for member in free_members(entry))


def _charts_of_members(tables: Mapping[Field, _Table], settled: set[Space]) -> dict[Space, list[Any]]:
    """A space takes its coordinates from the members that live on it: from the least restricted ones."""
    charts = {}
    for space in dict.fromkeys(space for field in tables for space in field.spaces if space not in settled):
        if members := list(_members_on(space, tables)):
            widest = min(members, key=lambda one: sum(len(range_of(x).relations(x)) for x in one.variables))
            charts[space] = list(widest.variables)
    return charts


def _list_order(field: Field) -> list[Space]:
    """A conditional density is a list of densities, so the spaces that it is given come first."""
    return [*field.given, *field.home] if isinstance(field, Density) else list(field.spaces)


def _count_cells(field: Field, table: _Table, charted: set[Space], counts: dict[Space, int]) -> None:
    if not table.shape:
        return
    spaces = [space for space in _list_order(field) if space not in charted]
    if len(spaces) != len(table.shape):
        raise InputError(
            f"{field} needs one level of lists for each finite space ({names_of(spaces)}), "
            f"but it has {len(table.shape)}"
        )
    for space, count in zip(spaces, table.shape, strict=True):
        if counts.setdefault(space, count) != count:
            raise InputError(f"{space} has {counts[space]} points, but {field} gives it {count}")


def _coordinates(
    space: Space, chart: Sequence[Any], tables: Mapping[Field, _Table], values: Mapping[Symbol, Expr]
) -> list[tuple[Symbol, Symbol]]:
    """Each coordinate, beside a symbol that knows its range and whether it counts."""
    if len(chart) == 3 and isinstance(chart[0], Symbol) and not all(isinstance(one, Symbol) for one in chart):
        chart = [chart]
    kinds = {member.discrete for member in _members_on(space, tables)}
    if len(kinds) > 1 or (space.discrete and False in kinds):
        raise InputError(f"{space} cannot be both discrete and continuous")
    if not chart:
        raise InputError(f"{space} needs at least one coordinate")
    pairs: list[tuple[Symbol, Symbol]] = []
    for entry in chart:
        symbol, *ends = [entry] if isinstance(entry, Symbol) else as_support([entry])[0]
        if isinstance(symbol, Field):
            raise InputError(f"a coordinate must be a Parameter or a SymPy symbol, not {symbol}")
        counted = space.discrete or True in kinds or bool(symbol.is_integer)
        span = Range(ends[0], ends[1], counted, counted) if ends else range_of(symbol)
        low, high = (put(end, {**values, **dict(pairs)}) for end in span[:2])
        span = span._replace(low=low, high=high, integer=counted)
        pairs.append((symbol, symbol if span == range_of(symbol) else with_range(symbol.name, span)))
    return pairs


def _placed(
    field: Field, entry: Expr, coordinates: Mapping[Space, Sequence[Symbol]], ranged: Mapping[Symbol, Symbol]
) -> Expr:
    """One value of a field, written in the coordinates and checked."""
    allowed = {one for space in field.spaces for one in coordinates.get(space, ())}
    home = field.home if isinstance(field, Density) else field.spaces
    target = Tuple(*(one for space in home for one in coordinates.get(space, ())))
    moved = {}
    for member in free_members(entry):
        variables = member.variables.xreplace(ranged)
        in_place = set(variables) == set(target) or (member is not entry and set(variables) <= allowed)
        if not in_place and len(variables) != len(target):
            raise InputError(f"{field} has {len(target)} coordinates, but {member} has {len(variables)}")
        moved[member] = member.in_variables(variables if in_place else target)
    entry = entry.xreplace(moved).xreplace(ranged)
    entry = by_name(entry, allowed, Tuple(*free_members(entry)))
    for member in free_members(entry):
        checks.check_support(member.support, member.discrete)
    for space, chart in coordinates.items():
        if strangers := (set(chart) - allowed) & entry.free_symbols:
            raise InputError(f"{field} does not vary over {space}, but its value holds {names_of(strangers)}")
    if field.is_positive and not isinstance(entry, Member):
        checks.refuse_negative(lower(entry), partial("the value {} of {}".format, entry, field))
    return entry


def _nested(field: Field, table: _Table, counts: Mapping[Space, int]) -> Any:
    """Nested lists in the order of the field's spaces. A single value stands for every cell."""
    listed = [space for space in _list_order(field) if space in counts]
    stored = [space for space in field.spaces if space in counts]

    def build(point: dict[Space, int]) -> Any:
        if len(point) == len(stored):
            return table.entries[tuple(point[space] for space in listed) if table.shape else ()]
        space = stored[len(point)]
        return [build({**point, space: index}) for index in range(counts[space])]

    return build({})
