"""Values and signs of plain expressions at a point."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from typing import Any

from flint import acb, arb, fmpq
from sympy import Abs, Basic, Expr, Float, I, Integral, Product, Rational, S, Sum, Symbol, cos, exp, sign, sin
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational

from symign.algebra.binders import LIMITS
from symign.algebra.rational import is_zero
from symign.numerics.evaluate import enclose
from symign.runtime.errors import NoValueError, PrecisionError, TooLargeError, UnsupportedError
from symign.verification.approach import approached, has_limit

Point = dict[Symbol, Expr]
# An arb or acb ball, or SymPy's ±oo.
Value = Any

NO_ANSWER = (UnsupportedError, PrecisionError, TooLargeError)
# Past e to this power, and below its inverse, a value is never written out as a fraction.
LARGEST_EXPONENT = 700
_LARGEST_EXACT_POWER = 12
_LARGEST_DECIMAL_EXPONENT = 10**5


@lru_cache(maxsize=4096)
def symbols_of(expression: Basic) -> frozenset[Symbol]:
    return frozenset(expression.free_symbols)


@lru_cache(maxsize=4096)
def is_costly(expression: Basic) -> bool:
    """Whether each value needs a quadrature, a summation, a limit or a node's own method."""
    own = any(hasattr(node, "numerical_method") for node in expression.atoms(Expr))
    return own or expression.has(Integral, Sum, Product, *LIMITS)


@lru_cache(maxsize=4096)
def is_arithmetic(expression: Basic, loosely: bool = False) -> bool:
    """Whether fractions give an exact value quickly: a fraction, or `loosely` one with roots and waves."""
    if expression.is_Pow:
        base, exponent = expression.args
        is_plain = (2 * exponent if loosely else exponent).is_Integer
        return is_plain and abs(exponent) <= _LARGEST_EXACT_POWER and is_arithmetic(base, loosely)
    if expression.is_Add or expression.is_Mul or (loosely and isinstance(expression, sin | cos | Abs)):
        return all(is_arithmetic(part, loosely) for part in expression.args)
    return expression.is_Symbol or expression.is_Rational or (loosely and expression.is_NumberSymbol)


def is_infinite(value: Value) -> bool:
    return value is S.Infinity or value is S.NegativeInfinity


def may_be_equal(first: Value, second: Value) -> bool:
    if is_infinite(first) or is_infinite(second):
        return first is second
    return bool((first - second).contains(0))


def value_at(expression: Expr, point: Point, digits: int) -> Value:
    """A finite ball that holds the value, or ±oo."""
    used = {symbol: value for symbol, value in point.items() if symbol in symbols_of(expression)}
    # Only an exact substitution can land on a switch that lies at an irrational value.
    irrational = {s: used.pop(s) for s, v in list(used.items()) if not (v.is_Rational or _is_astronomic(v))}
    if irrational:
        expression = _substituted(_with_switches_set(expression, point).subs, irrational)
    if expression is S.NaN or expression is S.ComplexInfinity:
        raise NoValueError("it is undefined")
    value = (approached if has_limit(expression) else enclose)(expression, digits, used)
    if not is_infinite(value) and not value.is_finite():
        raise PrecisionError(f"no digit of it could be found at a precision of {digits} digits")
    return value


def _with_switches_set(expression: Expr, point: Point) -> Expr:
    """SymPy misjudges the sign of a zero that is not manifest, so it is not asked."""
    bound = {one for node in expression.atoms(ExprWithLimits) for one in node.variables}
    bound |= {node.args[1] for node in expression.atoms(*LIMITS)}
    settled = {}
    for node in expression.atoms(Relational, sign):
        if symbols_of(node) <= set(point) - bound:
            side = sign_at(node.lhs - node.rhs if node.is_Relational else node.args[0], point)
            if side is None:
                raise PrecisionError(f"{node} could not be decided there")
            settled[node] = node.func(side, 0) if node.is_Relational else S(side)
    return expression.xreplace(settled)


def real_at(expression: Expr, point: Point, digits: int) -> arb | None:
    """A ball that holds the value, if that is found and is real and finite."""
    try:
        value = value_at(expression, point, digits)
    except (*NO_ANSWER, NoValueError):
        return None
    return value if isinstance(value, arb) else None


def _is_astronomic(value: Expr) -> bool:
    return any(abs(power.exp) > LARGEST_EXPONENT for power in value.atoms(exp))


def quick_fraction(expression: Expr, point: Point) -> Rational | None:
    """The exact value, if arithmetic on fractions gives it."""
    number = _computed(expression, point)
    return None if number is None else Rational.from_coprime_ints(int(number.p), int(number.q))


def _computed(expression: Expr, point: Point) -> fmpq | None:
    if not is_arithmetic(expression):
        return None
    try:
        used = {symbol: point[symbol] for symbol in symbols_of(expression)}
        if all(value.is_Rational for value in used.values()):
            return _compiled(expression)({symbol: fmpq(value.p, value.q) for symbol, value in used.items()})
    except (KeyError, ZeroDivisionError):
        pass
    return None


@lru_cache(maxsize=4096)
def _compiled(expression: Expr) -> Callable[[dict[Symbol, fmpq]], fmpq]:
    """Sampling evaluates every bound at every point, and SymPy's substitution is far too slow for that."""
    if expression.is_Symbol:
        return itemgetter(expression)
    if expression.is_Rational:
        number = fmpq(expression.p, expression.q)
        return lambda values: number
    if expression.is_Pow:
        base, exponent = _compiled(expression.base), int(expression.exp)
        return lambda values: base(values) ** exponent if exponent > 0 else 1 / base(values) ** -exponent
    combine: Any = sum if expression.is_Add else math.prod
    parts = [_compiled(part) for part in expression.args]
    return lambda values: combine([part(values) for part in parts])


def exact_at(expression: Expr, point: Point) -> Expr:
    """The exact value. Where that would be a power with thousands of digits, it is refused."""
    if (number := quick_fraction(expression, point)) is not None:
        return number
    for value in (point[symbol] for symbol in symbols_of(expression) if symbol in point):
        is_long = value.is_Rational and max(abs(value.p), value.q) > 10**4
        if (is_long or _is_astronomic(value)) and not is_arithmetic(expression, loosely=is_long):
            raise TooLargeError("the exact value is too large")
    return _substituted(expression.subs if is_costly(expression) else expression.xreplace, point)


def _substituted(substitute: Callable[[Point], Expr], point: Point) -> Expr:
    try:
        return substitute(point)
    except (TypeError, ValueError):
        # SymPy's Max, Min and Piecewise refuse such values as soon as they get them.
        raise UnsupportedError("it compares values that are not shown to be real") from None


def sign_at(expression: Expr, point: Point) -> int | None:
    """The sign, where it is certain."""
    if (number := _computed(expression, point)) is not None:
        return (number > 0) - (number < 0)
    try:
        for digits in (20, 80):
            value = value_at(expression, point, digits)
            if isinstance(value, acb):
                return None
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
            if value.is_zero():
                return 0
        return 0 if is_zero(exact_at(expression, point)) else None
    except (*NO_ANSWER, NoValueError):
        return None


def fraction_at(expression: Expr, point: Point, digits: int = 15) -> Rational | None:
    """The value if it is a fraction that is quick to find, else a close one; None if it is not real."""
    if (number := quick_fraction(expression, point)) is not None:
        return number
    value = real_at(expression, point, digits + 5)
    if value is None or not abs(value) < 1e300:
        return None
    return S.Zero if abs(value) < 1e-300 or value.contains(0) else as_fraction(value, digits)


def as_fraction(ball: arb, digits: int) -> Rational:
    return Rational.from_coprime_ints(*Decimal(ball.mid().str(digits, radius=False)).as_integer_ratio())


def decimal(number: float) -> Rational:
    return as_fraction(arb(number), 10)


def as_number(value: Value, digits: int) -> Expr:
    """A ball as a SymPy number of at most `digits` digits, all of which it holds."""
    if is_infinite(value):
        return value
    if isinstance(value, acb):
        return as_number(value.real, digits) + I * as_number(value.imag, digits)
    if value.contains(0):
        return S.Zero
    digits = max(1, min(digits, int(value.rel_accuracy_bits() * 0.3)))
    mantissa, exponent = map(int, value.mid().man_exp())
    if abs(exponent) > _LARGEST_DECIMAL_EXPONENT:
        # Reading it from a decimal would write out the power of ten.
        return Float(mantissa, digits) * Float(2, digits) ** exponent
    return Float(value.mid().str(digits, radius=False), digits)
