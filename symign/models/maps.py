"""Why a change of parameters is refused."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sympy import Expr, ImmutableMatrix, Mul, Rational, S, Symbol, Tuple

from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import decide, is_negative, is_nonzero, is_positive
from symign.calculus.supports import put
from symign.calculus.variational.isolate import isolate
from symign.core.expressions import as_expression, exact
from symign.core.parameters import range_of
from symign.models import checks
from symign.models.points import sample_points
from symign.runtime.errors import InputError

_POINTS, _NEAR, _FAR = 21, Rational(1, 10**9), 1000


def checked_map(
    formulas: Any, old: Sequence[Symbol], new: Sequence[Symbol], variables: Sequence[Symbol]
) -> dict[Symbol, Expr]:
    """A formula for each old parameter. Only what is shown to be wrong is refused."""
    if not isinstance(formulas, Mapping):
        raise InputError(f"a change of parameters is a dict {{old: formula in new}}, not {formulas!r}")
    if not new or not all(isinstance(one, Symbol) for one in new):
        raise InputError(f"the new parameters must be one or more symbols, not {list(new)}")
    names = {one.name: one for one in old}
    values: dict[Symbol, Expr] = {one: one for one in old if one in new}
    for key, formula in formulas.items():
        parameter = names.get(key) if isinstance(key, str) else key
        if parameter not in old:
            raise InputError(f"{key} is not one of the model's parameters {list(old)}, with their ranges")
        values[parameter] = exact(as_expression(formula, f"the formula for {key}"))
    mentioned = Tuple(*values.values(), *(end for one in new for end in range_of(one)[:2]))
    for one in old:
        if one not in values:
            raise InputError(f"{one} needs a formula, or a place among the new parameters")
        if one not in new and mentioned.has(one):
            raise InputError(f"{one} is replaced, so no formula and no new range may hold it")
    checks.check_values(values, variables)
    points = list(_probes(Tuple(*values.values(), *new)))
    _check_regular(ImmutableMatrix([values[one] for one in old]).jacobian(new), new, points)
    for point in points:
        try:
            checks.check_values({one: put(value, point) for one, value in values.items()})
        except InputError as error:
            raise InputError(f"the map leaves the ranges at {_spelt(point)}: {error}") from None
    return values


def _probes(formulas: Tuple) -> Iterator[dict[Symbol, Expr]]:
    """A grid, and points near the ends of each range and at 0."""
    grid = sample_points(formulas, _POINTS)
    yield from grid
    for point in grid[:1]:
        for symbol in (one for one in point if not one.is_integer):
            low, high = (end.xreplace(point) for end in range_of(symbol)[:2])
            ends = [low + _NEAR if low.is_finite else -_FAR, high - _NEAR if high.is_finite else _FAR]
            moves = ({**point, symbol: Rational(1) * value} for value in (*ends, 0))
            yield from filter(_is_inside, moves)


def _is_inside(point: dict[Symbol, Expr]) -> bool:
    """Off the ends too, where a map such as sin² may well be singular."""
    spans = {one: range_of(one)._replace(includes_low=False, includes_high=False) for one in point}
    return all(decide(fact.xreplace(point)) for one, span in spans.items() for fact in span.relations(one))


def _check_regular(slopes: ImmutableMatrix, new: Sequence[Symbol], points: list[dict[Symbol, Expr]]) -> None:
    determinant = normal((slopes if slopes.is_square else slopes.T * slopes).det(method="berkowitz"))
    if is_zero(determinant):
        raise InputError(f"the map is singular: some change of {list(new)} leaves the old parameters fixed")
    factors = (factor for part in determinant.as_numer_denom() for factor in Mul.make_args(part.factor()))
    bases = [base for factor in factors if not is_nonzero(base := factor.as_base_exp()[0])]
    roots = [(one, root.value) for base in bases for one in new if (root := isolate(base, one))]
    suspects = [{**point, one: put(value, point)} for one, value in roots for point in points]
    for point in filter(_is_inside, [*points, *suspects]):
        value = put(determinant, point)
        if value.has(S.ComplexInfinity, S.NaN) or is_zero(value):
            raise InputError(f"the map is singular at {_spelt(point)}: narrow the new ranges")
    signs = [put(determinant, point) for point in points]
    if determinant.free_symbols <= set(new) and any(map(is_positive, signs)) and any(map(is_negative, signs)):
        raise InputError(f"the map is singular where {determinant} changes sign: narrow the new ranges")


def _spelt(point: Mapping[Symbol, Expr]) -> str:
    return ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
