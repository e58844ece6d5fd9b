"""Nodes that bind a variable: integrals, sums, products, limits and derivatives."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, default_sort_key

from symign.algebra.asymptotics import limit_at
from symign.algebra.binders import BINDERS, LIMITS, sides_of
from symign.algebra.building import as_rational
from symign.algebra.inspection import holds
from symign.algebra.rational import is_zero
from symign.core.expressions import exact
from symign.numerics.balls import Ball, Value, as_ball
from symign.numerics.derivatives import derivative_of, differentiated, refuse_spikes
from symign.numerics.integrand import Curve, Integrand
from symign.numerics.integration.cubature import cubature
from symign.numerics.integration.integrals import integrate
from symign.numerics.integration.quadrature import tolerance
from symign.numerics.integration.shadows import hidden_places, with_shadows
from symign.numerics.memory import remembering
from symign.numerics.operations import Operation
from symign.numerics.program import Meaning, Program, ball_of, value_of
from symign.numerics.summation.sums import add_up, multiply_out
from symign.numerics.zeta_derivatives import ZETA_DERIVATIVE, ZetaDerivative
from symign.runtime.errors import InputError, NoValueError, UnsupportedError
from symign.runtime.guards import check_size

_METHODS: dict[type, Callable[[Curve], Ball]] = {
    sp.Integral: integrate,
    sp.Sum: add_up,
    sp.Product: multiply_out,
}


@lru_cache(maxsize=512)
def bind(node: Basic) -> Meaning | None:
    # A node of a higher package supplies its own digits: `numerical_method()` returns its `Meaning`.
    if hasattr(node, "numerical_method"):
        return node.numerical_method()
    if holds(node, sp.Derivative) and holds(node, sp.Integral):
        refuse_spikes(node)
    if isinstance(node, BINDERS):
        return _over_range(node)
    if isinstance(node, LIMITS):
        symbols = sorted(node.free_symbols, key=default_sort_key)
        return Operation("limit", lambda *values: _limit(node, symbols, values), raw=True), symbols
    if isinstance(node, ZetaDerivative):
        return ZETA_DERIVATIVE, node.args
    if isinstance(node, sp.Derivative):
        return derivative_of(node, bind)
    if isinstance(node, sp.Subs) and node.expr.has(sp.Derivative) and node.expr.has(*BINDERS):
        symbols = sorted(node.expr.free_symbols, key=default_sort_key)
        program = Program([node.expr], symbols, bind)
        point = dict(zip(node.variables, node.point, strict=True))
        operation = Operation("binder", lambda *values: program.start(values)[program.outputs[0]], raw=True)
        return operation, [point.get(symbol, symbol) for symbol in symbols]
    if isinstance(node, sp.Subs):
        inner = differentiated(node.expr)
        value = inner.subs(list(zip(node.variables, node.point, strict=True)), simultaneous=True)
        if node.has(sp.Derivative) and value.has(sp.nan, sp.zoo):
            raise UnsupportedError(f"the formula for {node.expr} has no value there; take a limit")
        return value
    return None


def _over_range(node: Basic) -> Meaning:
    kind = next(kind for kind in BINDERS if isinstance(node, kind))
    *inner, outer = node.limits
    if len(outer) != 3:
        raise InputError(f"a number needs both bounds of the integral over {outer[0]}")
    function = node.function
    for limit in inner:
        # Factors that an inner variable does not touch are computed outside its loop.
        outside, inside = (1, function) if kind is sp.Product else _separated(function, limit[0])
        function = outside * kind(inside, limit)
    variable = outer[0]
    if variable in outer[1].free_symbols | outer[2].free_symbols:
        variable = variable.as_dummy()
        function = function.xreplace({outer[0]: variable})
    method = _METHODS[kind]
    if kind is sp.Integral and any(variable in part.free_symbols for part in function.atoms(sp.Integral)):
        method = partial(_multiple_integral, node, function)
        function = with_shadows(function, variable)
    integrand = Integrand(function, variable, outer[1], outer[2], bind)
    value = remembering(lambda values: method(Curve(integrand, values)))
    return Operation("binder", value, raw=True), integrand.symbols


def _separated(function: Expr, variable: Basic) -> tuple[Expr, Expr]:
    """The factors without and with the variable. An exponential is split if that leaves no other variable."""
    split = sp.Mul(*(sp.expand_power_exp(factor, deep=False) for factor in sp.Mul.make_args(function)))
    outside, inside = split.as_independent(variable, as_Add=False)
    if inside.free_symbols == {variable}:
        return outside, inside
    return function.as_independent(variable, as_Add=False)


def _multiple_integral(node: sp.Integral, nested: Expr, curve: Curve) -> Ball:
    """By a product rule where the integrand is smooth, and otherwise as the integral of `nested`."""
    point = curve.nearest_point()
    check_size(node, point)
    function, *limits = exact(sp.Tuple(*node.args)).subs(point)
    variables = set(node.variables)
    is_plain = 2 <= len(variables) == len(limits) <= 3 and variables.isdisjoint(point)
    if (
        is_plain
        and curve.point() is not None
        and (value := cubature(function, tuple(limits[::-1]))) is not None
    ):
        return value
    outside, inside = function.as_independent(*node.variables[:-1], as_Add=False)
    inner = outside * sp.Integral(inside, *limits[:-1]) if is_plain else exact(nested).subs(point)
    outer = curve.integrand.variable, limits[-1][1], limits[-1][2]
    return integrate(curve, hidden_places(inner, outer, tolerance() / 2**10))


def _limit(node: Basic, symbols: Sequence[Basic], values: Sequence[Value]) -> Value:
    if node.has(*BINDERS) or any(type(value) is not fmpq for value in values):
        raise UnsupportedError("a limit inside or around an integral or a sum has no numerical method")
    limit = exact(node).subs(dict(zip(symbols, map(as_rational, values), strict=True)))
    function, variable, point, _ = limit.args
    first, *others = (limit_at(function, variable, point, side) for side in sides_of(limit))
    value = value_of(first, bind)
    for other in others:
        if other != first and (first.is_infinite or other.is_infinite or not is_zero(other - first)):
            if as_ball(value).overlaps(ball_of(other, bind)):
                raise UnsupportedError("the limits from the two sides could not be shown to agree")
            raise NoValueError(f"the limit is {first} from above and {other} from below")
    return value
