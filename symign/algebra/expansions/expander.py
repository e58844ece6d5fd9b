"""Limits and leading terms at infinity, by expansion in the most rapidly varying subexpression.

The method is Gruntz's, with the iterated logarithms of the variable as symbols of their own. A *scale* is a
monomial g that tends to infinity, and expansions are in powers of w = exp(-g). Expressions must come from
`Approach.form`, which leaves only exp, log, constant powers, and functions where they are smooth.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce, wraps
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from sympy import Abs, Derivative, Dummy, Expr, Function, Mul, S, default_sort_key, exp, factorial, log

from symign.algebra.building import applied, divided, replaced
from symign.algebra.building import power as raised
from symign.algebra.expansions.cases import Bounded, OffDomainError, constant_sign, known_sign
from symign.algebra.expansions.remainders import Remainder
from symign.algebra.expansions.truncated import (
    Series,
    TooFewTermsError,
    add,
    canonical,
    compose,
    monomial,
    multiply,
    split_lowest,
    whole_power,
)
from symign.algebra.inspection import INFINITIES
from symign.algebra.products import exponential
from symign.algebra.rational import is_zero, normal
from symign.runtime.errors import UnsupportedError

T = TypeVar("T")

# The variable, its logarithm, the logarithm of that, and so on.
LEVELS = tuple(Dummy(f"level{depth}", positive=True) for depth in range(8))
X = LEVELS[0]
_LOGARITHMS = {log(level): deeper for level, deeper in pairwise(LEVELS)}
_LENGTHS = (2, 3, 5, 8, 13, 20)
_MAX_DEPTH = 120
_MAX_STEPS = 40_000


class Leading(NamedTuple):
    """coefficient * exp(logarithm), where the logarithm is a sum of multiples of scales."""

    coefficient: Expr
    logarithm: Expr = S.Zero
    monomial: Expr = S.One


def varies(e: Expr) -> bool:
    return e.has(*LEVELS)


def remembered(method: Callable[..., T]) -> Callable[..., T]:
    """Caches a method of `Expander`, and counts it against the budget."""

    @wraps(method)
    def cached(self: "Expander", *arguments: Any) -> T:
        key = (method, *arguments)
        if key not in self.known:
            self.steps += 1
            if self.depth > _MAX_DEPTH or self.steps > _MAX_STEPS:
                raise UnsupportedError("the expansion is too long or too deeply nested")
            self.depth += 1
            try:
                self.known[key] = method(self, *arguments)
            finally:
                self.depth -= 1
        return self.known[key]

    return cached


def with_enough_terms(work: Callable[[int], T], least: int = 0) -> T:
    for length in _LENGTHS[:-1]:
        try:
            return work(least + length)
        except TooFewTermsError:
            continue
    try:
        return work(least + _LENGTHS[-1])
    except TooFewTermsError as error:
        raise UnsupportedError(f"no leading term was found: {error}") from None


class Expander:
    """Holds what is known under one set of assumptions."""

    def __init__(self) -> None:
        self.known: dict[tuple[Any, ...], Any] = {}
        self.steps = self.depth = 0

    @remembered
    def limit(self, e: Expr) -> Expr:
        scale = self.scale(e)
        if scale is None:
            return e
        return with_enough_terms(lambda length: self._limit_of(self.expand(e, scale, length)))

    def _limit_of(self, series: Series) -> Expr:
        large = {power: value for power, value in series.terms.items() if known_sign(power) != 1}
        series = Series(large, tuple(error for error in series.errors if known_sign(error) != 1))
        while series.terms:
            if not all(e.is_Rational for e in series.terms) and self._all_small(series):
                return S.Zero
            exponent, coefficient, series = split_lowest(series)
            if is_zero(coefficient):
                continue
            size = constant_sign(exponent)
            if size >= 0:
                return S.Zero if size else self.limit(coefficient)
            if sign := self.sign(coefficient):
                return sign * S.Infinity
        if not self._all_small(series):
            raise TooFewTermsError("every term that was computed cancels")
        return S.Zero

    @staticmethod
    def _all_small(series: Series) -> bool:
        return all(constant_sign(exponent) > 0 for exponent in (*series.terms, *series.errors))

    @remembered
    def sign(self, e: Expr) -> int:
        """The sign that `e` has from some point on."""
        if isinstance(e, exp) or e in LEVELS:
            return 1
        if e.is_Mul and varies(e):
            return int(Mul(*map(self.sign, e.args)))
        scale = self.scale(e)
        if scale is None:
            return constant_sign(e)
        return self.sign(self._dominant(e, scale, True)[1])

    def _dominant(self, e: Expr, scale: Expr, shown_nonzero: bool) -> tuple[Expr, Expr]:
        """The first exponent and coefficient of the expansion in `scale`."""
        if e.is_Add and is_zero(e):
            return S.Zero, S.Zero
        return with_enough_terms(lambda n: self._first_term(self.expand(e, scale, n), shown_nonzero))[:2]

    @remembered
    def leading(self, e: Expr, shown_nonzero: bool) -> Leading:
        """The leading term. Unless `shown_nonzero`, its coefficient may vanish, so it is only a bound."""
        scale = self.scale(e)
        if scale is None:
            return Leading(e)
        exponent, coefficient = self._dominant(e, scale, shown_nonzero)
        inner = self.leading(coefficient, shown_nonzero)
        factor = (
            LEVELS[LEVELS.index(scale) - 1] ** -exponent
            if scale in LEVELS[1:]
            else applied(exp, -exponent * scale)
        )
        return Leading(inner.coefficient, inner.logarithm - exponent * scale, inner.monomial * factor)

    def _first_term(self, series: Series, shown_nonzero: bool = True) -> tuple[Expr, Expr, Series]:
        while series.terms or series.errors:
            exponent, coefficient, series = split_lowest(series)
            if not is_zero(coefficient) and (not shown_nonzero or self.sign(coefficient)):
                return exponent, coefficient, series
        return S.Zero, S.Zero, series

    @remembered
    def scale(self, e: Expr) -> Expr | None:
        """The logarithm, up to a constant factor, of the subexpression that varies most rapidly."""
        if e in LEVELS:
            if e == LEVELS[-1]:
                raise UnsupportedError("the logarithms are nested too deeply")
            return LEVELS[LEVELS.index(e) + 1]
        if not varies(e):
            return None
        scales = [scale for argument in e.args if (scale := self.scale(argument)) is not None]
        if isinstance(e, exp) and self.limit(e.args[0]) in INFINITIES:
            scales.append(self.leading(e.args[0], True).monomial)
            if scales[-1].has(Bounded):
                raise UnsupportedError("the rate of growth itself oscillates")
        return reduce(lambda best, other: other if self._slower(best, other) else best, scales)

    def _slower(self, first: Expr, second: Expr) -> bool:
        if first in LEVELS and second in LEVELS:
            return LEVELS.index(first) > LEVELS.index(second)
        return first != second and self.limit(second / first) is S.Infinity

    @remembered
    def expand(self, e: Expr, scale: Expr, length: int) -> Series:
        """`e` in powers of exp(-scale), with `length` terms of each function's own series."""
        own = self.scale(e)
        if own is None or self._slower(own, scale):
            return monomial(e)
        if e in LEVELS:
            return self._slow_exponential(own, scale)
        if e.is_Add:
            return add(*(self.expand(term, scale, length) for term in e.args))
        if e.is_Mul:
            return reduce(multiply, (self.expand(factor, scale, length) for factor in e.args))
        if isinstance(e, exp):
            start, small = self._centre(e.args[0], scale, length)
            series = compose(lambda k: monomial(1 / factorial(k)), small, length)
            return multiply(self._slow_exponential(start, scale), series)
        if e.is_Pow and not varies(e.exp):
            return self._power(self.expand(e.base, scale, length), e.exp, length)
        if isinstance(e, log):
            exponent, coefficient, small = self._factor(self.expand(e.args[0], scale, length))
            start = replaced(applied(log, coefficient), _LOGARITHMS) - exponent * scale
            return compose(lambda k: monomial(S.NegativeOne ** (k + 1) / k if k else start), small, length)
        if isinstance(e, Abs):
            return self.expand(self.sign(e.args[0]) * e.args[0], scale, length)
        if isinstance(e, Function):
            return self._smooth(e, scale, length)
        raise UnsupportedError(f"no expansion is known for {e.func.__name__}")

    def _slow_exponential(self, argument: Expr, scale: Expr) -> Series:
        if not varies(argument):
            return monomial(exponential(argument))
        rate = self.limit(argument / scale)
        if rate in INFINITIES:
            raise UnsupportedError("the rates of growth could not be ordered")
        return monomial(exp(_cancelled(argument - rate * scale)), -rate)

    def _centre(self, e: Expr, scale: Expr, length: int) -> tuple[Expr, Series]:
        """The term of order 0 and the smaller ones, for an expression that has no larger."""
        series = self.expand(e, scale, length)
        if any(constant_sign(error) <= 0 for error in series.errors):
            raise TooFewTermsError("every term that was computed cancels")
        signs = {exponent: constant_sign(exponent) for exponent in series.terms}
        start, small, large = (
            {exponent: value for exponent, value in series.terms.items() if signs[exponent] == sign}
            for sign in (0, 1, -1)
        )
        if self._first_term(Series(large))[1] is not S.Zero:
            raise UnsupportedError("the rates of growth could not be ordered")
        return _cancelled(sum(start.values(), S.Zero)), Series(small, series.errors)

    def _factor(self, series: Series) -> tuple[Expr, Expr, Series]:
        """(p, c, u) such that the series is c * w**p * (1 + u)."""
        exponent, coefficient, rest = self._first_term(series)
        if coefficient is S.Zero:
            raise OffDomainError("the expression divides by zero, or takes its logarithm")
        coefficient = _cancelled(coefficient)
        return exponent, coefficient, multiply(rest, monomial(divided(S.One, coefficient), -exponent))

    def _power(self, base: Series, power: Expr, length: int) -> Series:
        if power.is_Integer and 0 < power <= 64:
            return whole_power(base, int(power), length)
        exponent, coefficient, small = self._factor(base)
        series = compose(
            lambda k: monomial(Mul(*(power - j for j in range(k))) / factorial(k)), small, length
        )
        return multiply(monomial(raised(coefficient, power), canonical(exponent * power)), series)

    def _smooth(self, e: Expr, scale: Expr, length: int) -> Series:
        centres = {i: self._centre(a, scale, length) for i, a in enumerate(e.args) if varies(a)}
        if isinstance(e, Remainder) and not varies(centres[0][0]):
            return compose(lambda k: monomial(e.taylor_coefficient(k)), centres[0][1], length)
        template = e.func(*(_slot(i) if i in centres else a for i, a in enumerate(e.args)), evaluate=False)
        values = {_slot(i): centre for i, (centre, _) in centres.items()}

        def taylor(function: Expr, places: list[int]) -> Series:
            if not places:
                value = function.subs(values) if function.has(Derivative) else function.xreplace(values)
                if value.has(S.NaN, S.ComplexInfinity, *INFINITIES):
                    raise UnsupportedError(f"no expansion is known for {e.func.__name__} at this point")
                return monomial(value)
            place, *others = places
            return compose(
                lambda k: taylor(_derivative(function, place, k) / factorial(k), others),
                centres[place][1],
                length,
            )

        return taylor(template, list(centres))


def _cancelled(e: Expr) -> Expr:
    """`e` as one cancelled fraction. Functions stay whole: exp(a - b) may vary more slowly than exp(a)."""
    if e.is_Atom or (e.free_symbols and not varies(e)):
        return e
    functions = sorted((f for f in e.atoms(Function) if varies(f)), key=default_sort_key)
    masks = {function: _slot(-1 - index) for index, function in enumerate(functions)}
    return normal(e.xreplace(masks)).xreplace({mask: function for function, mask in masks.items()})


@cache
def _slot(place: int) -> Dummy:
    return Dummy("s", real=True)


@lru_cache(maxsize=4096)
def _derivative(function: Expr, place: int, order: int) -> Expr:
    return _derivative(function, place, order - 1).diff(_slot(place)) if order else function
