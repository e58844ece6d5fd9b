"""Limits of plain expressions: the sides follow from the range, and cases come back as a Piecewise."""

from contextlib import suppress

import sympy
from sympy import Basic, Dummy, Expr, Pow, S, Symbol, expand_mul, log

from symign.algebra.asymptotics import differ, eventual_sign, image
from symign.algebra.expansions.cases import OffDomainError, cases, constant_sign, known_sign, piecewise
from symign.algebra.inspection import INFINITIES, order_key
from symign.algebra.tidy import tidy
from symign.calculus.passage.integrals import limit_with_integrals
from symign.core.expressions import exact
from symign.core.operators import Limit
from symign.core.parameters import range_of
from symign.runtime.errors import InputError, NoValueError, UnsupportedError

_SIDE_NAMES = {"+": "above", "-": "below"}


def limit(e: Expr, variable: Symbol, point: Expr, side: str | None = None) -> Expr:
    """The limit of `e`. Without a `side`, it is taken from each side that the variable's range allows.

    >>> from sympy import oo
    >>> from symign.core.parameters import Parameter
    >>> x, a = Parameter("x", 0, oo), Parameter("a", 0, oo)
    >>> limit((a**x - 1) / x, x, 0)
    log(a)
    """
    node = Limit(e, variable, point, side)
    e, point = take_limits(exact(node.expression)), node.point
    if point is S.NaN or point.is_extended_real is False:
        raise InputError(f"the point of a limit must be real or ±oo, not {point}")
    room = _room(variable, point, node.side or "+-")
    for symbol in sorted(e.free_symbols | point.free_symbols, key=order_key):
        room = {side: gap for side, gap in room.items() if _stays_inside(symbol, variable, point, side)}
        if not room:
            raise InputError(
                f"{symbol} lies in {range_of(symbol)}, so it cannot stay fixed while {variable} tends to"
                f" {point}; write it as a function of {variable}"
            )

    def work(f: Expr, at: Expr, *gaps: Expr) -> Expr:
        return _from_sides(f, variable, at, dict(zip(room, gaps, strict=True)))

    return piecewise(cases(work, e, point, *room.values()))


def take_limits(e: Basic) -> Basic:
    """`e` with every inert limit taken, SymPy's own included."""
    if not e.has(Limit, sympy.Limit):
        return e
    if isinstance(e, Limit):
        return limit(e.expression, e.variable, e.point, e.side)
    if isinstance(e, sympy.Limit):
        body, variable, point, direction = e.args
        return limit(body, variable, point, None if point in INFINITIES else str(direction))
    return e.func(*map(take_limits, e.args))


def _stays_inside(symbol: Symbol, variable: Symbol, point: Expr, side: str) -> bool:
    """False if a parameter, which is held fixed, is shown to be left outside its range on this side."""
    span = range_of(symbol)
    if not (span.low.has(variable) or span.high.has(variable) or symbol == variable):
        return True
    if all(end.is_Number for end in (span.low, span.high, point)):
        return True
    for gap in (span.high - symbol, symbol - span.low):
        if gap.has(variable):
            with suppress(UnsupportedError):
                if eventual_sign(gap, variable, point, side) < 0:
                    return False
    return True


def _room(variable: Symbol, point: Expr, asked: str) -> dict[str, Expr]:
    """For each side that may be open, how far the variable's range reaches beyond the point."""
    span = range_of(variable)

    def refusal(how: str = "") -> InputError:
        return InputError(f"{variable} lies in {span}, so it cannot tend to {point}{how}")

    if point in INFINITIES:
        if point not in (span.low, span.high):
            raise refusal()
        return {"-" if point is S.Infinity else "+": S.One}
    if span.integer:
        raise InputError(f"{variable} is an integer, so it cannot tend to {point}; make it real, or use subs")
    room = {"+": span.high - point, "-": point - span.low}
    room = {side: S.One if gap.has(S.Infinity) else gap for side, gap in room.items()}
    if any(known_sign(gap) == -1 for gap in room.values()):
        raise refusal()
    room = {side: room[side] for side in asked if known_sign(room[side]) != 0}
    if not room:
        raise refusal(f" from {_SIDE_NAMES.get(asked, 'either side')}")
    return room


def _from_sides(e: Expr, variable: Symbol, point: Expr, room: dict[str, Expr]) -> Expr:
    signs = {side: constant_sign(gap) for side, gap in room.items()}
    sides = [] if -1 in signs.values() else [side for side in signs if signs[side]]
    values = {}
    for side in sides:
        try:
            values[side] = _from_side(e, variable, point, side)
        except OffDomainError:
            # As with x log x at 0, the expression's own domain leaves one side.
            continue
    if not values:
        raise OffDomainError(f"{e} has no real value near {variable} = {point}")
    if len(values) == 2 and differ(values["+"], values["-"]):
        above, below = _tidied(values["+"]), _tidied(values["-"])
        raise NoValueError(
            f"there is no limit at {variable} = {point}: it is {below} from below and {above} from above"
        )
    return _tidied(next(iter(values.values())))


def _from_side(e: Expr, variable: Symbol, point: Expr, side: str) -> Expr:
    try:
        return limit_with_integrals(e, variable, point, side)
    except OffDomainError as refusal:
        # The parts may be complex and the whole real, as with cos(sqrt(x)) below 0.
        large = Dummy("large", positive=True, integer=variable.is_integer or None)
        try:
            change = {variable: image(point, side, large)}
            whole = e.subs(change).replace(log, _principal_log)
            poles = any(part.subs(change).has(S.ComplexInfinity) for part in e.atoms(Pow, log))
        except (TypeError, ValueError):
            # SymPy will not compare a complex value, in a condition or a maximum.
            raise refusal from None
        whole = expand_mul(whole) if whole.has(S.ImaginaryUnit) else whole
        if (
            poles
            or whole.has(S.ImaginaryUnit, S.NaN, S.ComplexInfinity)
            or any(map(_is_complex, whole.atoms(Pow)))
        ):
            raise
        return limit_with_integrals(whole, large, S.Infinity, "-")


def _principal_log(u: Expr) -> Expr:
    return log(-u) + S.ImaginaryUnit * S.Pi if u.is_negative else log(u)


def _is_complex(power: Pow) -> bool:
    return bool(power.base.is_negative) and not power.exp.is_integer


def _tidied(value: Expr) -> Expr:
    return value if value.is_Atom else tidy(value)
