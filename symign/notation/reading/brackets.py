"""Brackets of every kind: groups, absolute values, floors, indicators and evaluation at the ends."""

from typing import Any

from sympy import Abs, Derivative, Integral, Piecewise, Pow, S, Sum, Symbol, ceiling, floor, rf, sign

from symign.core.operators import Limit
from symign.notation.reading import building
from symign.notation.reading.conditions import interval, membership, read_condition
from symign.notation.reading.cursor import Cursor, Tokens, shown, split, texts
from symign.notation.reading.functions import bracketed
from symign.notation.reading.grammar import RELATIONS, Grammar
from symign.notation.reading.meanings import hold_fixed
from symign.notation.reading.names import Name, whole_name
from symign.notation.reading.slopes import from_inside, move_conditions, taken
from symign.runtime.guards import check_size

INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\mathrm{I}", "I", "1", r"\chi")
_ROUNDINGS = {r"\lfloor": (floor, r"\rfloor"), r"\lceil": (ceiling, r"\rceil")}
_STATE_VARIABLES = {*"TVPpSNUEHM", "mu"}
_USUAL_VARIABLES = ("x", "t", "u", "y", "z", "r", "s")


def read_group(parser: Grammar) -> Any:
    is_visible = parser.peek() != "{"
    inside = bracketed(parser)
    if is_visible and split(inside, RELATIONS)[1] and parser.peek(-1) == "]":
        return _indicator(read_condition(parser, inside))
    if parser.peek(-1) == ")" and parser.peek() == "_":
        is_slope = texts(inside[:3]) == (r"\frac", "{", r"\partial")
        if (value := (_held_fixed if is_slope else _rising)(parser, inside)) is not None:
            return value
    is_evaluated = Cursor(parser.tokens, parser.position).scripts()[0] is not None
    return evaluated(parser, inside) if is_visible and is_evaluated else parser.read(inside)


def _held_fixed(parser: Grammar, inside: Tokens) -> Any:
    """A partial derivative with the variables that stay fixed as its subscript, or None."""
    start = parser.position
    below, above = parser.scripts()
    names = [whole_name(part) for part in split(below or (), {","})[0]]
    if above is not None or not all(names):
        parser.position = start
        return None
    value = parser.scalar(inside)
    moving = {one for node in value.atoms(Derivative) for one in node.variables}
    others, held = set(map(str, value.free_symbols - moving)), {name.text for name in names if name}
    if not held <= others or (others - held) & _STATE_VARIABLES:
        raise parser.error("the function must be written in the variable and those that are held fixed")
    return value


def _rising(parser: Grammar, inside: Tokens) -> Any:
    """Pochhammer's symbol (a)_n, or None."""
    start = parser.position
    below, above = parser.scripts()
    if (
        below is None
        or above is not None
        or split(below, {"=", ",", "+"})[1] not in ([], ["+"])
        or len(below) == 2
    ):
        parser.position = start
        return None
    if not parser.guess(f"({shown(inside)})_{shown(below)} is read as a rising factorial"):
        raise parser.error("a bracket with a subscript has many meanings")
    return building.applied(rf, [parser.scalar(inside), parser.scalar(below)], building.MAX_ORDER)


def read_bars(parser: Grammar) -> Any:
    if parser.peek() == r"\lvert":
        inside = parser.group()
        if parser.peek(-1) != r"\rvert":
            raise parser.error("the bar before this is never closed")
        value = parser.read(inside)
    else:
        parser.take()
        parser.open_bars += 1
        value = parser.expression()
        parser.open_bars -= 1
        parser.expect("|")
    return building.determinant(value) if value.is_Matrix else Abs(value)


def read_rounding(parser: Grammar) -> Any:
    function, closing = _ROUNDINGS[parser.peek()]
    inside = parser.group()
    if parser.peek(-1) != closing:
        raise parser.error(f"expected {closing} before this")
    value = parser.scalar(inside)
    return function(value, evaluate=value.is_Rational)


def read_invisible(parser: Grammar) -> Any:
    r"""\left. F \right|_a^b."""
    inside = parser.group()
    if parser.peek(-1) == r"\right.":
        return parser.read(inside)
    return evaluated(parser, inside)


def evaluated(parser: Grammar, inside: Tokens) -> Any:
    """The value of `inside` at the point, or between the ends, that the scripts to come give."""
    below, above = parser.scripts()
    if below is None:
        raise parser.error("expected the point or the ends at which to evaluate")
    *named, low = split(below, {"="})[0]
    name = whole_name(named[0]) if len(named) == 1 else None
    if (named and name is None) or (above is None and name is None):
        raise parser.error("expected ends such as _0^1, or a point such as _{x=0}, before this")
    ends = [parser.scalar(low), *([] if above is None else [parser.scalar(split(above, {"="})[0][-1])])]
    text = name.text if name else _variable(parser, parser.scalar(inside), ends)
    variable = (
        Symbol(f"{text}'", real=True) if any(text in map(str, end.free_symbols) for end in ends) else None
    )
    variable = parser.symbol(text) if variable is None else variable
    older = set(parser.record.facts)
    with parser.binding({text: variable}):
        value = parser.scalar(inside)
    hold_fixed(parser, name or Name(text), variable, value)
    if above is None:
        move_conditions(parser, older, {variable: ends[0]})
        return _at(taken(parser, value, {variable: ends[0]}), variable, ends[0], None)
    is_reversed = bool((ends[1] - ends[0]).is_negative)
    upper, lower = ("+", "-") if is_reversed else ("-", "+")
    return _at(value, variable, ends[1], upper) - _at(value, variable, ends[0], lower)


def _variable(parser: Grammar, value: Any, ends: list[Any]) -> str:
    names = sorted(symbol.name for symbol in value.free_symbols if symbol.is_Symbol)
    integrated = [name for name in dict.fromkeys(parser.scope.differentials) if name in names]
    in_ends = {str(symbol) for end in ends for symbol in end.free_symbols}
    free = [name for name in names if name not in in_ends] or names
    for candidates in (integrated, free):
        if len(candidates) == 1:
            return candidates[0]
    for name in [*integrated, *(name for name in _USUAL_VARIABLES if name in free)]:
        if parser.guess(f"the bracket is read as evaluated in {name}"):
            return name
    raise parser.error("the bracket does not say which variable takes these values: write _{x=a}^{b}")


def _at(value: Any, variable: Symbol, point: Any, side: str | None) -> Any:
    """The value at a point, or its limit from one side where plain substitution could mislead."""
    value = from_inside(value)
    if point.is_infinite:
        return Limit(value, variable, point)
    check_size(value, {variable: point})
    if side and value.has(Piecewise, floor, ceiling, sign, Integral, Sum):
        return Limit(value, variable, point, side)
    parts = (part.subs(variable, point) for part in value.atoms(Pow) if part.has(variable))
    result = value.subs(variable, point)
    is_singular = any(
        part.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity) or (part.is_Pow and part.base == 0)
        for part in (result, *parts)
    )
    return Limit(value, variable, point, side) if is_singular else result


def _indicator(condition: Any) -> Any:
    return Piecewise((S.One, condition), (S.Zero, True))


def read_indicator(parser: Grammar) -> Any:
    """1{x > 0}, I(x > 0), 1_{x > 0} and 1_{[0, 1]}(x), or None."""
    start = parser.position
    parser.take()
    is_subscript = bool(parser.accept("_"))
    if is_subscript or parser.peek() in ("(", "[", r"\{"):
        inside = parser.argument() if is_subscript else parser.group()
        if (
            inside
            and inside[0].text == r"\{"
            and inside[-1].text == r"\}"
            and split(inside[1:-1], RELATIONS)[1]
        ):
            inside = inside[1:-1]
        if split(inside, RELATIONS)[1]:
            return _indicator(read_condition(parser, inside))
        if is_subscript and parser.peek() == "(" and interval(parser, inside):
            point, *others = split(bracketed(parser), {","})[0]
            if not others:
                return building.product(
                    list(map(_indicator, membership(parser, parser.scalar(point), inside)))
                )
    parser.position = start
    return None
