"""Data as users give them, made exact and with their ties counted."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from math import isfinite
from numbers import Integral
from typing import Any

from flint import fmpq
from sympy import (
    Expr,
    Integer,
    Symbol,
)

from symign.algebra.building import as_rational
from symign.algebra.signs import is_negative
from symign.core.expressions import as_expression, exact
from symign.inference.data import Data, Observations
from symign.inference.evidence.tallies import Tally
from symign.models.model import Model
from symign.runtime.errors import InputError


def observations(model: Model, data: Any) -> Observations | None:
    """`data` as observations of the model, or None for None. Data off a fixed support are refused."""
    found = read(model.variables, data)
    if found is not None and (fault := off_support(model, found)):
        raise InputError(f"the data lie outside the support of {model.name}: {fault}")
    return found


def read(variables: tuple[Symbol, ...], data: Any) -> Observations | None:
    """`data` as observations of these variables, whatever their support."""
    if data is None or isinstance(data, Observations):
        return data
    if isinstance(data, Data):
        _check_width(data.row(1), variables)
        return Observations(variables, data.size, data)
    seen = _counted(data)
    if not seen:
        raise InputError("the data are empty: give at least one observation")
    size = Integer(sum(seen.values()))
    kinds = set(map(type, seen))
    is_plain = len(variables) == 1 and kinds <= {int, float, bool}
    # Distinct floats print as distinct decimals, but a huge one may print as another integer.
    if is_plain and (len(kinds) == 1 or max(map(abs, seen)) < 2**53):
        return Observations(variables, size, Tally([list(map(_number, seen))], list(seen.values())))
    rows: Counter[tuple[Any, ...]] = Counter()
    for point, times in seen.items():
        row = point if isinstance(point, tuple) else (point,)
        _check_width(row, variables)
        rows[tuple(map(_key, row))] += times
    if all(type(one) is tuple for row in rows for one in row):
        columns = [[fmpq(*one) for one in column] for column in zip(*rows, strict=True)]
        return Observations(variables, size, Tally(columns, list(rows.values())))
    plain = {
        tuple(as_rational(fmpq(*one)) if type(one) is tuple else one for one in row): times
        for row, times in rows.items()
    }
    return Observations(variables, size, Counter(plain))


def off_support(model: Model, data: Observations) -> str | None:
    """Why the data lie off the support, as far as its ends are fixed; None if they do not."""
    if isinstance(data.source, Data):
        return None
    for place, (variable, low, high) in enumerate(model.support):
        if model.discrete and (stray := _non_integer(data, place)) is not None:
            return f"{variable} = {stray} is not an integer"
        for side, end in enumerate((low, high)):
            if end.is_infinite or end.has(*model.parameters):
                continue
            fixed, moving = end.as_independent(*model.variables, as_Add=True)
            extreme = data.extremes(variable - moving)[side]
            if is_negative(fixed - extreme if side else extreme - fixed):
                return f"{variable - moving} = {extreme} is {('below', 'above')[side]} {fixed}"
    return None


def _non_integer(data: Observations, place: int) -> Any:
    if isinstance(data.source, Tally):
        return next((one for one in data.source.columns[place] if one.q != 1), None)
    return next((row[place] for row, _ in data.rows() if row[place].is_integer is False), None)


def _counted(data: Any) -> Mapping[Any, int]:
    if isinstance(data, Mapping):
        for outcome, times in data.items():
            if not (isinstance(times, Integral) or (isinstance(times, float) and times.is_integer())) or (
                times < 0
            ):
                raise InputError(f"the count of {outcome!r} must be a whole number, not {times!r}")
        return {outcome: int(times) for outcome, times in data.items() if times}
    if isinstance(data, set | frozenset):
        raise InputError("a set has lost the ties of the data: give a list, or a dict of counts")
    if _may_be_counts(data):
        raise InputError(
            "this Series looks like the result of value_counts(): give its .to_dict() if it holds counts "
            "by outcome, or its .tolist() if it holds the observations"
        )
    if hasattr(data, "itertuples"):
        data = data.itertuples(index=False, name=None)
    elif hasattr(data, "tolist"):
        # A short float would print differently once it was widened to a Python float.
        is_short = str(getattr(data, "dtype", "")) in ("float16", "float32")
        data = getattr(data, "values", data) if is_short else data.tolist()
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        data = [data]
    points = data if isinstance(data, list) else list(data)
    kinds = set(map(type, points))
    if any(issubclass(kind, Iterable) and not issubclass(kind, str | bytes) for kind in kinds):
        points = [tuple(one) if isinstance(one, Iterable) and type(one) is not str else one for one in points]
    try:
        return Counter(points)
    except TypeError:
        raise InputError("an observation must be a number, or a flat row of numbers") from None


def _may_be_counts(data: Any) -> bool:
    if not (hasattr(data, "to_frame") and hasattr(data, "index") and data.name == "count"):
        return False
    return not hasattr(data.index, "step") or data.is_monotonic_decreasing


def _number(value: float) -> fmpq:
    return fmpq(*_ratio(value)) if isinstance(value, float) else fmpq(int(value))


def _ratio(value: Any) -> tuple[int, int]:
    if not isfinite(value):
        raise InputError(f"an observation must be a finite real number, not {value}: drop missing values")
    return Decimal(str(value)).as_integer_ratio()


def _key(value: Any) -> tuple[int, int] | Expr:
    """A fraction as a pair in lowest terms, which is quick to hash, and anything else as an expression."""
    if isinstance(value, float | Decimal) or getattr(getattr(value, "dtype", None), "kind", "") == "f":
        return _ratio(value)
    if isinstance(value, Integral):
        return int(value), 1
    number = exact(as_expression(value, "an observation"))
    if number.is_Rational:
        return number.p, number.q
    if number.is_real is False or (number.is_number and not number.is_real):
        raise InputError(f"an observation must be a finite real number, not {number}")
    return number


def _check_width(row: Sequence[Any], variables: Sequence[Symbol]) -> None:
    if len(row) != len(variables):
        names = ", ".join(map(str, variables))
        raise InputError(f"an observation needs one value for each of ({names}), but {row!r} came")
