"""Why a model or a member is refused. Only what is shown to be wrong is refused."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter

from sympy import (
    DiracDelta,
    Expr,
    Rel,
    S,
    Symbol,
    Tuple,
)

from symign.algebra.signs import decide, is_negative
from symign.calculus.supports import outermost_first, put, ranged
from symign.core.parameters import Parameter, range_of, with_range
from symign.core.spaces import Field, is_abstract, names_of
from symign.models.points import bad_point
from symign.runtime.errors import InputError


def check_support(support: Tuple, discrete: bool) -> None:
    variables = [limit[0] for limit in support]
    if len(set(variables)) < len(variables):
        raise InputError(f"the support names a variable twice: {variables}")
    outermost_first(support)
    for variable, low, high in support:
        if variable.is_integer and not discrete:
            raise InputError(f"{variable} is an integer: pass discrete=True, or use a real symbol")
        for end in (low, high):
            if end is S.NaN or end.is_extended_real is False:
                raise InputError(f"the ends of {variable} must be real, not {end}")
            if discrete and end.is_finite and end.is_integer is False:
                raise InputError(
                    f"a discrete variable runs between integers, but an end of {variable} is {end}"
                )
        if low is S.Infinity or high is S.NegativeInfinity or _fails(low, high, discrete):
            raise InputError(f"the support of {variable}, from {low} to {high}, is empty")
        # SymPy would simplify the density by what it believes of the symbol.
        span = range_of(variable)
        if _fails(span.low, low, span.includes_low or not discrete or low.is_infinite) or _fails(
            high, span.high, span.includes_high or not discrete or high.is_infinite
        ):
            raise InputError(
                f"{variable} is declared to lie in {span}, but its support is from {low} to {high}: "
                "use a real symbol"
            )
    _check_inner_ranges(support, discrete)


def _check_inner_ranges(support: Tuple, discrete: bool) -> None:
    """A range that turns round for some values of an outer variable would be integrated with a sign."""
    variables = [limit[0] for limit in support]
    for variable, low, high in support:
        width = high - low + int(discrete)
        if width.has(*variables) and not (low.is_infinite or high.is_infinite):
            inside = ranged([limit for limit in support if limit[0] != variable], discrete, support)
            if bad_point(put(width, inside)) is not None:
                raise InputError(
                    f"the range of {variable}, from {low} to {high}, runs backwards in part of the support: "
                    "narrow the ranges of the outer variables"
                )


def check_ranges(density: Expr, support: Tuple, discrete: bool, parameters: Sequence[Symbol]) -> None:
    """A volume or a posterior needs a density at every value, which a plain symbol may not give."""
    plain = {one: with_range(one.name, range_of(one)) for one in parameters if not isinstance(one, Parameter)}
    if not plain:
        return
    density, support = put(density, plain), put(support, plain)
    if bad_point(put(density, ranged(support, discrete, density, support))) is not None:
        raise InputError(
            f"{density} is not a density for all values of {names_of(plain)}: "
            "declare the range of each parameter, with Parameter(name, low, high)"
        )


def _fails(small: Expr, large: Expr, may_equal: bool) -> bool:
    """Whether it is shown that `small` does not lie below `large`."""
    if small == large:
        return not may_equal
    if small.is_infinite or large.is_infinite:
        return small is S.Infinity or large is S.NegativeInfinity
    return decide(Rel(small, large, "<=" if may_equal else "<", evaluate=False)) is False


def check_parameters(density: Expr, support: Tuple, parameters: Sequence[Symbol]) -> None:
    variables = [limit[0] for limit in support]
    present = Tuple(density, support).free_symbols
    for parameter in parameters:
        if not isinstance(parameter, Symbol) or isinstance(parameter, Field):
            raise InputError(f"a parameter must be a Parameter or a SymPy symbol, not {parameter!r}")
        if parameter in variables:
            raise InputError(f"{parameter} is both a variable and a parameter")
        if parameters.count(parameter) > 1:
            raise InputError(f"the parameter {parameter} is listed twice")
    by_name = {symbol.name: symbol for symbol in (*variables, *parameters)}
    for symbol in sorted(present | {*parameters}, key=attrgetter("name")):
        if by_name.get(symbol.name, symbol) != symbol:
            raise InputError(
                f"two different symbols are called {symbol}: their ranges or assumptions differ, so use one"
            )
    for parameter in parameters:
        if parameter not in present:
            raise InputError(f"the parameter {parameter} occurs neither in the density nor in the support")


def check_values(values: Mapping[Symbol, Expr], variables: Sequence[Symbol] = ()) -> None:
    """Refuse a value that is shown to lie outside its parameter's range."""
    for parameter, value in values.items():
        if value is S.NaN or value.is_finite is False or value.is_extended_real is False:
            raise InputError(f"the value of {parameter} must be a finite real number, not {value}")
        if captured := value.free_symbols & set(variables):
            raise InputError(f"the value of {parameter} holds {captured.pop()}, a variable of the model")
        span = range_of(parameter)
        span = span._replace(low=span.low.xreplace(values), high=span.high.xreplace(values))
        if (
            (span.integer and value.is_integer is False)
            or _fails(span.low, value, span.includes_low)
            or _fails(value, span.high, span.includes_high)
        ):
            raise InputError(f"{parameter} must lie in {span}, but its value is {value}")


def check_weights(weights: Sequence[Expr]) -> None:
    if all(weight == 0 for weight in weights):
        raise InputError("the weights are all zero")
    for outcome, weight in enumerate(weights):
        refuse_negative(weight, partial("the weight {} of outcome {}".format, weight, outcome))


def check_density(density: Expr, support: Tuple, discrete: bool) -> None:
    if density == 0:
        raise InputError("the density is zero everywhere")
    if density.has(DiracDelta):
        raise InputError("a density cannot hold a DiracDelta: use a discrete model, or Empirical")
    inside = ranged(support, discrete, density, support)
    refuse_negative(
        put(density, inside), lambda: f"the density {density}", {new: old for old, new in inside.items()}
    )


def check_member(density: Expr, support: Tuple, discrete: bool) -> None:
    """A model need be a density only for some values of its parameters, so a member is checked again."""
    if density == 0:
        raise InputError("the density is zero everywhere at these values")
    check_density(density, support, discrete)


def refuse_negative(
    value: Expr, subject: Callable[[], str], names: Mapping[Symbol, Symbol] | None = None
) -> None:
    if is_abstract(value):
        raise InputError(f"{subject()} holds an abstract density or function: give a formula")
    if value.has(S.NaN, S.ComplexInfinity) or (value.has(S.Infinity, -S.Infinity) and value.is_infinite):
        raise InputError(f"{subject()} is not finite")
    if (fault := bad_point(value)) is not None:
        where = ", ".join(
            f"{(names or {}).get(symbol, symbol)} = {number}" for symbol, number in fault.items()
        )
        kind = "negative" if is_negative(put(value, fault)) else "not real"
        remedy = f" at {where}: narrow the support or the parameters' ranges" if where else ""
        raise InputError(f"{subject()} is {kind}{remedy}")
