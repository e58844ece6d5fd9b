"""From an abstract result to a model."""

from collections.abc import Mapping
from typing import Any

from sympy import (
    Dummy,
    Expr,
    ImmutableDenseNDimArray,
    ImmutableMatrix,
    Mul,
    Piecewise,
    S,
    Symbol,
    Tuple,
    piecewise_fold,
)

from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonnegative, refine
from symign.algebra.tidy import tidy
from symign.calculus.members import lower
from symign.calculus.reduce import reduce, reduce_for_numbers
from symign.calculus.supports import put
from symign.calculus.variational.optimum import Optimum
from symign.core.claims import Equal, Less, LessEqual
from symign.core.expressions import as_expression, exact
from symign.core.functionals import Deviation, Mass, Renyi
from symign.core.operators import Limit, Variation
from symign.core.parameters import range_of, with_range
from symign.core.spaces import Density, Empirical, Field, Functional, Space, as_spaces, names_of, varies_over
from symign.models import checks
from symign.models.bindings import read_setting
from symign.models.charts import Charts
from symign.models.optima import specialized_optimum
from symign.models.points import sample_points
from symign.numerics.evaluate import evaluate
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, NoValueError, PrecisionError, UnsupportedError

_MASS_DIGITS, _MASS_POINTS = 20, 3


def specialize(
    expression: Any,
    bindings: Mapping[Any, Any],
    over: Mapping[Space, Any] | None = None,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Any:
    """`expression` with its densities, functions and parameters bound, carried out and tidied.

    A density or a function is bound to a member, to a formula in the coordinates, or to a list with one
    entry for each point of a finite space. `over` gives each other space its coordinates. At an end of a
    parameter's range the limit is taken. A result that varies over finite spaces is a matrix.

    The result of `minimize` is specialized whole: its conditions are checked, and its multipliers solved for.
    """
    if not isinstance(bindings, Mapping) or not isinstance(over, Mapping | None):
        raise InputError("the bindings and over= are dictionaries, as in {p: normal(theta)}, {M: [theta]}")
    return within(timeout, lambda: _specialize(expression, bindings, over or {}))


def _specialize(expression: Any, bindings: Mapping[Any, Any], over: Mapping[Space, Any]) -> Any:
    fields = {key: value for key, value in bindings.items() if isinstance(key, Field)}
    if isinstance(expression, Optimum):
        charts, originals = read_setting(fields, over, {})
        inside = (one for chart in charts.coordinates.values() for one in chart)
        ranged = {originals.get(one, one): with_range(one.name, range_of(one)) for one in inside}
        return specialized_optimum(expression, lambda part: _specialize(part, bindings, over), ranged)
    if isinstance(expression, Equal | Less | LessEqual):
        return expression.func(*(_specialize(side, bindings, over) for side in expression.args))
    expression = exact(as_expression(expression, "what is specialized"))
    expression = expression.replace(lambda node: isinstance(node, Variation), reduce)
    _check_keys(expression, bindings)
    values = {
        key: exact(as_expression(value, f"the value of {key}"))
        for key, value in bindings.items()
        if key not in fields
    }
    limits = _limits(expression, values)
    values = {key: value for key, value in values.items() if key not in limits}
    # A coordinate that is given a value is first needed as a coordinate.
    setting = read_setting(fields, over, {})
    coordinates = {
        setting.originals.get(one, one) for chart in setting.charts.coordinates.values() for one in chart
    }
    where = {key: values.pop(key) for key in list(values) if key in coordinates}
    expression = _with_values(expression, values)
    if held := coordinates & expression.free_symbols:
        raise InputError(
            f"{names_of(held)} cannot be both a constant and a coordinate: bind a function to it"
        )
    charts, originals = read_setting(fields, over, values) if values else setting
    masses = _check_masses(charts, values)

    def finished(at: Mapping[Space, int]) -> Expr:
        result = _without_data(charts.defined_value(expression, at), charts)
        result = reduce(put(lower(result), masses))
        for parameter, end in limits.items():
            result = reduce(Limit(result, parameter, end)) if result.has(parameter) else result
        # The factors of a density go inside its support, where they can cancel.
        result = refine(piecewise_fold(result) if _has_one_support(result) else result).xreplace(originals)
        return tidy(reduce(_with_values(result, where)) if where else result)

    finite = [space for space in as_spaces(varies_over(expression)) if space not in charts.coordinates]
    entries = [finished(at) for at, _ in charts.points(finite, {})]
    shape = [len(charts.cells[space]) for space in finite]
    if len(shape) > 2:
        return ImmutableDenseNDimArray(entries, shape)
    return ImmutableMatrix(*[*shape, 1][:2], entries) if shape else entries[0]


def _has_one_support(result: Expr) -> bool:
    cases = result.atoms(Piecewise)
    return len(cases) == 1 and cases <= set(Mul.make_args(result)) and cases.pop().args[-1].expr == 0


def _check_keys(expression: Expr, bindings: Mapping[Any, Any]) -> None:
    present = {symbol.name: symbol for symbol in expression.free_symbols if isinstance(symbol, Symbol)}
    for key in bindings:
        if isinstance(key, Space):
            raise InputError(f"a space gets its coordinates through over=, as in over={{{key}: [theta]}}")
        if not isinstance(key, Symbol):
            raise InputError(f"only densities, functions and parameters can be bound, not {key!r}")
        if key not in expression.free_symbols and key.name in present and present[key.name] not in bindings:
            raise InputError(
                f"the {key} that is bound is not the {key} of the expression: they differ in kind"
            )
    if unbound := [field for field in expression.atoms(Field) if field not in bindings]:
        raise InputError(f"{names_of(unbound)} must be bound too, to a member, a formula or a list")


def _limits(expression: Expr, values: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
    """The values that are reached only as limits. The others are checked against their ranges."""
    ends = {}
    for parameter, value in values.items():
        span = range_of(parameter)
        for end, included in ((span.low, span.includes_low), (span.high, span.includes_high)):
            if not included and value == end.xreplace(values):
                ends[parameter] = value
    checks.check_values({parameter: value for parameter, value in values.items() if parameter not in ends})
    # A deviation is continuous in its order on [0, 1], and is defined at the ends as that limit.
    nodes = [node for node in expression.atoms(Deviation, Renyi) if node.order.is_polynomial()]
    inner = expression.replace(lambda node: node in nodes, lambda node: node.func(Dummy(), *node.args[1:]))
    return {
        parameter: value
        for parameter, value in ends.items()
        if inner.has(parameter) or not _is_within_unit_interval(parameter, value, nodes)
    }


def _is_within_unit_interval(parameter: Symbol, end: Expr, nodes: list[Expr]) -> bool:
    orders = [node.order for node in nodes if node.order.has(parameter)]
    inside = all(is_nonnegative(order) and is_nonnegative(1 - order) for order in orders)
    return bool(orders) and inside and bool(end.is_finite)


def _with_values(expression: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Substitute, and where that gives 0/0 take the limit."""
    if not expression.has(*values):
        return expression
    # SymPy's simultaneous substitution would let the variable of a functional capture a value.
    held = Tuple(*values.values()).free_symbols
    expression = expression.replace(
        lambda node: isinstance(node, Functional) and not held.isdisjoint(node.over),
        lambda node: node.xreplace({one: one.as_dummy() for one in held.intersection(node.over)}),
    )
    result = expression.subs(values, simultaneous=True)
    if not result.has(S.NaN, S.ComplexInfinity):
        return result
    for parameter, value in values.items():
        result = expression.subs(parameter, value)
        expression = Limit(expression, parameter, value) if result.has(S.NaN, S.ComplexInfinity) else result
    return expression


def _without_data(result: Expr, charts: Charts) -> Expr:
    """Data that no integral has used up, as a density."""
    for sample in [sample for sample in result.atoms(Empirical) if sample.home]:
        coordinate, *others = charts.coordinates[sample.home[0]]
        if others or not coordinate.is_integer:
            raise UnsupportedError("continuous data have no density: use a smoothed or a plug-in one")
        result = result.xreplace({sample: sample.frequency(coordinate)})
    return result


def _check_masses(charts: Charts, values: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
    """Refuse a binding that breaks a declared mass. A mass declared as a free parameter gets its value."""
    found: dict[Symbol, Expr] = {}
    for density in charts.tables:
        if not isinstance(density, Density) or density.mass is None:
            continue
        for at, _ in charts.points([space for space in density.given if space in charts.cells], {}):
            mass = tidy(reduce(charts.defined_value(Mass(density), at)))
            declared = put(put(charts.defined_value(density.mass, at), values), found)
            moves = mass.has(*(one for chart in charts.coordinates.values() for one in chart))
            is_free = declared == density.mass and declared.is_Symbol and not mass.has(declared)
            if is_free and not moves:
                checks.check_values({declared: mass})
                found[declared] = mass
            elif not _agree(mass, declared, density):
                raise InputError(
                    f"{density} was declared with mass {declared}, but its binding has mass {mass}"
                )
    return found


def _agree(mass: Expr, declared: Expr, density: Density) -> bool:
    if mass.is_infinite or is_zero(mass - declared):
        return not mass.is_infinite
    ratio = reduce_for_numbers(mass / declared)
    try:
        points = sample_points(ratio, _MASS_POINTS)
        numbers = [evaluate(put(ratio, point), _MASS_DIGITS + 2) for point in points]
    except (PrecisionError, NoValueError, UnsupportedError) as error:
        raise UnsupportedError(
            f"cannot check that the binding of {density} has mass {declared}: {error}"
        ) from None
    return all(abs(number - 1) < S(10) ** -_MASS_DIGITS for number in numbers)
