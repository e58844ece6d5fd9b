"""One-sided limits, leading terms and the convergence of integrals and series at an end."""

from collections.abc import Callable
from enum import Enum
from itertools import product
from typing import TypeVar

import sympy as sp
from sympy import Dummy, Expr, Rational, S, Symbol, log, pi

from symign.algebra.expansions.approach import Approach, PeriodicError
from symign.algebra.expansions.cases import (
    Bounded,
    OffDomainError,
    OpenSignError,
    cases,
    constant_sign,
    known_sign,
    piecewise,
    settled,
)
from symign.algebra.expansions.expander import LEVELS, X
from symign.algebra.expansions.tangents import tangent_limit
from symign.algebra.inspection import INFINITIES
from symign.algebra.kinks import STAIRS
from symign.algebra.rational import is_zero, normal
from symign.core.expressions import exact
from symign.runtime.errors import InputError, NoValueError, TooLargeError, UnsupportedError

T = TypeVar("T")

_MAX_PERIOD = 24
_PERIODIC = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, *STAIRS)
_COMMON_PERIOD = 12
_OFFSETS = (S.Zero, S.Half, Rational(3, 2), Rational(1, 4))
_CIRCLE = (
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (Rational(3, 5), Rational(4, 5)),
    (Rational(-3, 5), Rational(4, 5)),
)


class Tail(Enum):
    """What the integral of a function does at one end of its range."""

    CONVERGES = "converges"
    PLUS_INFINITY = "+oo"
    MINUS_INFINITY = "-oo"
    UNKNOWN = "unknown"


def image(point: Expr, side: str, large: Expr = X) -> Expr:
    """A value that tends to `point` from `side` as `large` tends to infinity. Infinity has only one side."""
    if side not in ("+", "-"):
        raise InputError(f'a side is "+" or "-", not {side!r}')
    if point in INFINITIES:
        return large if point is S.Infinity else -large
    return point + 1 / large if side == "+" else point - 1 / large


def preimage(value: Expr, point: Expr, side: str) -> Expr:
    """The inverse of `image`."""
    if point in INFINITIES:
        return value if point is S.Infinity else -value
    return 1 / (value - point) if side == "+" else 1 / (point - value)


def _along(work: Callable[[Approach], T], variable: Symbol, point: Expr, side: str) -> list[T]:
    """The result of `work` on the way to the point; for a sequence, one for each residue class."""
    if not (variable.is_integer and point in INFINITIES):
        return [work(Approach(variable, image(point, side)))]
    period = 1
    while period <= _MAX_PERIOD:
        try:
            return [work(Approach(variable, image(point, side, period * X + r), True)) for r in range(period)]
        except PeriodicError as error:
            period *= error.period
    raise UnsupportedError(f"the sequence has a period above {_MAX_PERIOD}")


def limit_at(e: Expr, variable: Symbol, point: Expr, side: str = "+") -> Expr:
    """The limit from one side, as a Piecewise where the parameters decide it.

    >>> from sympy import exp, oo
    >>> x = Symbol("x", positive=True)
    >>> limit_at(exp(x + exp(-x)) - exp(x), x, oo)
    1
    """
    return piecewise(cases(lambda f, at: one_limit(f, variable, at, side), exact(S(e)), S(point)))


def one_limit(e: Expr, variable: Symbol, point: Expr, side: str) -> Expr:
    """`limit_at` within one case: it leaves an `OpenSignError` to the caller's `cases`."""
    if not e.has(variable, Bounded):
        return e
    if (value := tangent_limit(e, variable, point)) is not None:
        return value
    try:
        values = _along(lambda approach: _limit(approach, e), variable, point, side)
    except (OpenSignError, OffDomainError):
        raise
    except UnsupportedError:
        if not variable.is_integer and e.has(*_PERIODIC):
            _refute_along_progressions(e, variable, point, side)
        raise
    for value in values[1:]:
        if differ(values[0], value):
            raise NoValueError(f"there is no limit: subsequences tend to {values[0]} and to {value}")
    return values[0]


def _refute_along_progressions(e: Expr, variable: Symbol, point: Expr, side: str) -> None:
    """Raises NoValueError if two sequences in step with the waves or the jumps have different limits."""
    values: list[Expr] = []
    for unit, offset in product((pi, S.One), _OFFSETS):
        approach = Approach(variable, image(point, side, unit * (_COMMON_PERIOD * X + offset)), True)
        try:
            value = settled(approach.end(e))
            apart = not value.has(Bounded) and bool(values) and differ(values[0], value)
        except UnsupportedError:
            continue
        if apart:
            raise NoValueError(f"there is no limit: the values come near both {values[0]} and {value}")
        if not value.has(Bounded):
            values.append(value)


def differ(first: Expr, second: Expr) -> bool:
    """Whether two limits differ. Either answer is shown, within the current case."""
    if first in INFINITIES or second in INFINITIES:
        return first != second
    return constant_sign(first - second) != 0


def _limit(approach: Approach, e: Expr) -> Expr:
    e = approach.piece(e)
    if e in INFINITIES:
        return e
    form = approach.form(e)
    try:
        value = settled(approach.limit(form))
    except OpenSignError:
        raise
    except UnsupportedError:
        if not approach.whole:
            _refute(approach, form)
        raise
    if not value.has(Bounded):
        return value
    for cosine, sine in approach.phases.values():
        value = normal(value).subs(sine**2, 1 - cosine**2)
    steady = value.xreplace(dict.fromkeys(value.atoms(Bounded), S.One))
    if is_zero(value - steady):
        return steady
    # The multiples of a rational number come as close as one likes to every phase.
    if not approach.whole or all((phase / X).is_Rational for phase in approach.phases):
        _refute(approach, value)
    raise UnsupportedError(f"cannot tell whether the oscillation of {e} dies out")


def _refute(approach: Approach, form: Expr) -> None:
    """Raises NoValueError if the limits along two sequences of constant phase differ."""
    if len(approach.phases) != 1:
        return
    ((phase, stand_ins),) = approach.phases.items()
    if phase.has(Bounded):
        return
    values: list[Expr] = []
    for place in _CIRCLE:
        try:
            value = settled(approach.end(form.xreplace(dict(zip(stand_ins, map(S, place), strict=True)))))
        except OpenSignError:
            raise
        except UnsupportedError:
            continue
        if not value.has(Bounded):
            values.append(value)
            if differ(values[0], value):
                raise NoValueError(f"there is no limit: the values come near both {values[0]} and {value}")


def eventual_sign(e: Expr, variable: Symbol, point: Expr, side: str = "+") -> int:
    """The sign, -1, 0 or 1, that `e` keeps near the point."""
    signs = set(_along(lambda approach: approach.eventual_sign(e), variable, S(point), side))
    if len(signs) > 1:
        raise UnsupportedError(f"{e} keeps changing its sign")
    return signs.pop()


def leading_term(e: Expr, variable: Symbol, point: Expr, side: str = "+") -> Expr:
    """A non-zero constant times powers, logarithms and exponentials, whose ratio to `e` tends to 1.

    It is 0 only if `e` vanishes near the point.

    >>> from sympy import sin
    >>> x = Symbol("x", positive=True)
    >>> leading_term(sin(x) - x, x, 0)
    -x**3/6
    """
    point = S(point)
    approach = Approach(variable, image(point, side))
    term = approach.leading(approach.form(exact(S(e))), True)
    if constant_sign(term.coefficient) == 0:
        return S.Zero
    result = settled(term.coefficient) * term.monomial
    if result.has(Bounded):
        raise UnsupportedError(f"{e} oscillates, so it has no leading term")
    large = preimage(variable, point, side)
    levels = [large, log(large) if point in INFINITIES else -log(1 / large)]
    while len(levels) < len(LEVELS) and result.has(*LEVELS[len(levels) :]):
        levels.append(log(levels[-1]))
    if point not in INFINITIES:
        distance = Dummy("distance", positive=True)
        result = result.xreplace({X: 1 / distance}).xreplace({distance: 1 / large})
    return result.xreplace(dict(zip(LEVELS, levels, strict=False)))


def tail(e: Expr, variable: Symbol, point: Expr, side: str = "+") -> Tail:
    """What the integral of `e` does near the point, or its series if the variable is an integer.

    CONVERGES means absolutely. The infinities give the sign of `e`, whichever end the point is.
    """

    def work(f: Expr, end: Expr) -> set[Tail]:
        stretch = S.One if end in INFINITIES else X**-2
        return set(_along(lambda approach: _tail(approach, approach.form(f) * stretch), variable, end, side))

    try:
        found = cases(work, exact(S(e)), S(point))
    except (TooLargeError, UnsupportedError):
        return Tail.UNKNOWN
    outcomes = set()
    for case in found:
        if isinstance(case.value, NoValueError):
            return Tail.UNKNOWN
        outcomes |= case.value - {Tail.CONVERGES} or {Tail.CONVERGES}
    return outcomes.pop() if len(outcomes) == 1 else Tail.UNKNOWN


def _tail(approach: Approach, form: Expr) -> Tail:
    bound = approach.leading(form, False)
    if known_sign(bound.coefficient) == 0 and bound.logarithm == 0 and approach.sign(form) == 0:
        return Tail.CONVERGES
    if _integrable(approach, bound.logarithm):
        return Tail.CONVERGES
    term = approach.leading(form, True)
    sign = constant_sign(term.coefficient)
    if sign == 0 or _integrable(approach, term.logarithm):
        return Tail.CONVERGES
    return Tail.PLUS_INFINITY if sign > 0 else Tail.MINUS_INFINITY


def _integrable(approach: Approach, logarithm: Expr) -> bool:
    """Bertrand's test: compare with 1/x, then with 1/(x log x), and so on."""
    for level in LEVELS[1:-1]:
        logarithm += level
        rate = approach.limit(logarithm / level)
        sign = (1 if rate > 0 else -1) if rate in INFINITIES else constant_sign(rate)
        if sign:
            return sign < 0
    raise UnsupportedError("the logarithms are nested too deeply")
