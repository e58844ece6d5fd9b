"""Derivatives: as fractions of differentials, with a subscript, and as in the physics package."""

import re
from typing import Any

from sympy import Derivative, Function, Indexed, S, Symbol
from sympy.core.function import AppliedUndef

from symign.notation.reading import building
from symign.notation.reading.applications import is_plain, mentions
from symign.notation.reading.cursor import Cursor, Tokens, outermost, shown, split, texts
from symign.notation.reading.functions import BRACKETS
from symign.notation.reading.grammar import DIGITS, RELATIONS, Grammar
from symign.notation.reading.meanings import definitions_for, hold_fixed, value_of
from symign.notation.reading.names import SEPARATORS, Name, read_name, whole_name
from symign.notation.reading.slopes import at_point, move_conditions

_MARKS = ("d", r"\mathrm{d}", r"\partial")
_HIGHEST = 20
_AT_A_POINT = r"for a derivative at a point, write \left. ... \right|_{x=a}"


def is_derivative(parser: Grammar, top: Tokens, bottom: Tokens) -> bool:
    if not top or len(bottom) < 2 or top[0].text not in _MARKS:
        return False
    if top[0].text != "d":
        return bottom[0].text in (*_MARKS, "(")
    is_sum = any(text in ("+", "-") for _, text in outermost(bottom))
    has_order_first = len(bottom) > 3 and texts(bottom[:3]) == texts(top[:3])
    if bottom[0].text != "d" or is_sum or (bottom[1].text in ("^", "_") and not has_order_first):
        return False
    return not parser.is_declared("d") or not parser.guess("d is read as a variable, not a differential")


def read_quotient(parser: Grammar, top: Tokens, bottom: Tokens) -> Any:
    cursor = Cursor(top)
    cursor.take()
    order = parser.scalar(cursor.argument()) if cursor.accept("^") else S.One
    if bottom[0].text == "(":
        raise parser.error(f"the differential {shown(bottom)} is not read")
    marks = [place for place, text in outermost(bottom) if text == bottom[0].text]
    pieces = [bottom[low + 1 : high] for low, high in zip(marks, [*marks[1:], len(bottom)], strict=True)]
    counted = [_counted(parser, piece) if order != len(pieces) else (piece, S.One) for piece in pieces]
    if sum(count for _, count in counted) != order:
        raise parser.error("the orders above and below the line differ")
    return _derivative(parser, top[cursor.position :], counted[::-1], top[0].text)


def _counted(parser: Grammar, piece: Tokens) -> tuple[Tokens, Any]:
    """The variable and the order in the x^2 of dx^2."""
    cursor = Cursor(piece)
    if cursor.accept("^"):
        order = parser.scalar(cursor.argument())
        return piece[cursor.position :], order
    carets = [place for place, text in outermost(piece) if text == "^"]
    if not carets or whole_name(piece):
        return piece, S.One
    cursor.position = carets[-1] + 1
    order = parser.scalar(cursor.argument())
    return [*piece[: carets[-1]], *piece[cursor.position :]], order


def read_command(parser: Grammar) -> Any:
    r"""\dv{x}, \dv{f}{x}, \pdv[2]{f}{x} and \pdv{f}{x}{y}."""
    mark = r"\partial" if parser.take().text == r"\pdv" else "d"
    parser.accept("*")
    order = parser.scalar(parser.group()) if parser.peek() == "[" else S.One
    arguments = [parser.argument()]
    while parser.peek() == "{" and len(arguments) < 3:
        arguments.append(parser.argument())
    operand = arguments.pop(0) if len(arguments) > 1 else ()
    return _derivative(parser, operand, [(variable, order) for variable in arguments], mark)


def read_slashed(parser: Grammar) -> Any:
    """∂f/∂x and ∂²f/∂x², or None."""
    start, bars = parser.position, (r"\partial", "+", "-", "|", *RELATIONS)
    ends = (place for place, text in outermost(parser.tokens, start + 1) if text in ("/", *bars))
    slash = next(ends, None)
    if (
        slash is None
        or texts(parser.tokens[slash : slash + 2]) != ("/", r"\partial")
        or parser.peek(1) == "_"
    ):
        return None
    parser.position = slash + 1
    while parser.accept(r"\partial"):
        if read_name(parser) is None:
            raise parser.error("a derivative needs its variable")
        parser.scripts()
    return read_quotient(parser, parser.tokens[start:slash], parser.tokens[slash + 1 : parser.position])


def read_subscripted(parser: Grammar) -> Any:
    """∂_x and ∂_x^2."""
    parser.take()
    below, above = parser.scripts()
    if below is None:
        raise parser.error("a derivative needs its variable")
    return _derivative(parser, (), [(below, S.One if above is None else parser.scalar(above))])


def _derivative(
    parser: Grammar, operand: Tokens, variables: list[tuple[Tokens, Any]], mark: str = r"\partial"
) -> Any:
    names = [name for tokens, _ in variables if (name := _first_name(tokens))]
    plain = [name for name in names if not any(text in parser.bound for text in texts(name.index))]
    operand, place = _place(parser, operand, names)
    # The variable may stand for a value, which goes in after the derivative is taken.
    given = {name.text: parser.bound[name.text] for name in plain if name.text in parser.bound}
    points = {name: value for name, value in given.items() if not value.is_Symbol or value.name != name}
    defined = [name for name in plain if name.text not in given | place and _is_defined(parser, name)]
    points |= {name.text: value_of(parser, name, parser.position) for name in defined} | place
    own = {name.text: parser.symbol(name.text) for name in plain if name.text not in given}
    own |= {name: Symbol(f"{name}''", real=True) for name in points}
    older = set(parser.record.facts)
    with parser.binding(own):
        function, start = whole_name(operand), parser.position
        if function and not parser.is_declared(function.text) and function.text in parser.scope.definitions:
            parser.record.used[function.text] = None
            operand = parser.scope.definitions[function.text][0].body
        value = inside = parser.read(operand) if operand else _operand(parser)
        if value.is_Matrix:
            raise parser.error("the derivative of a matrix is not read")
        for name in plain:
            _refuse_hidden_point(parser, operand or parser.tokens[start : parser.position], name, value)
        for tokens, order in variables:
            value = _by(parser, value, parser.scalar(tokens), order)
    for name in defined:
        hold_fixed(parser, name, own[name.text], inside, is_partial=mark == r"\partial")
    if not points:
        return value
    point = {own[name]: one for name, one in points.items()}
    move_conditions(parser, older, point)
    return at_point(parser, value, point)


def _is_defined(parser: Grammar, name: Name) -> bool:
    return parser.expand and any(not values for _, values in definitions_for(parser, name, 0))


def _place(parser: Grammar, operand: Tokens, names: list[Name]) -> tuple[Tokens, dict[str, Any]]:
    """The function and the point of df/dx (3) or df(3)/dx. Any other operand comes back, with no point."""
    cursor, start = Cursor(operand), parser.position
    function = read_name(cursor)
    if function is None or function.power is not None:
        return operand, {}
    head, source = operand[: cursor.position], cursor if cursor.peek() else parser
    if source.peek() != "(" or (source is parser and parser.is_spaced()):
        return operand, {}
    parts = split(source.group(), SEPARATORS)[0]
    found = [one for one, values in definitions_for(parser, function, len(parts)) if not values]
    formal = [name.text for name, power in found[0].parameters if power is None] if len(found) == 1 else []
    if source is cursor:
        is_place = not cursor.peek() and not any(mentions(operand[len(head) :], name) for name in names)
        is_place &= {name.text for name in names} <= set(formal)
    else:
        formal = formal or [name.text for name in names[:1] if len(names) == 1 and function.text != name.text]
        is_place = len(parts) > 1 or (is_plain(parts[0]) and parser.peek() not in ("^", "!"))
        if len(parts) == 1 and function.text in parser.scope.definitions and not (found and is_place):
            meaning = "a point, not a factor" if is_place else "a factor, not a point"
            is_place = (
                parser.guess(f"{parser.since(start)} after a derivative is read as {meaning}") == is_place
            )
    if not is_place or len(formal) != len(parts):
        parser.position = start
        return operand, {}
    if found:
        if not all(name.text in formal or mentions(found[0].body, name) for name in names):
            raise parser.error(f"{function.text} is defined in other letters: use those, or a prime")
        parser.record.used[function.text] = None
    place = dict(zip(formal, map(parser.scalar, parts), strict=True))
    if len(parts) == 1 and str(place[formal[0]]) == formal[0]:
        place = {}
    return found[0].body if found else head, place


def _refuse_hidden_point(parser: Grammar, operand: Tokens, variable: Name, value: Any) -> None:
    """∂ ln p(θ₀)/∂θ is the derivative at θ₀, and not that of a constant."""
    if value.has(parser.bound.get(variable.text, parser.symbol(variable.text))) or mentions(
        operand, variable
    ):
        return
    cursor = Cursor(operand)
    while cursor.peek():
        if (name := read_name(cursor)) is None:
            cursor.take()
        elif cursor.peek() == "(":
            inside = texts(Cursor(operand, cursor.position).group())
            definitions = parser.scope.definitions.get(name.text, ())
            is_its = any(variable.text == own.text for one in definitions for own, _ in one.parameters)
            is_kin = variable.stem in (word.lstrip("\\") for word in inside) or set(inside) <= DIGITS
            if is_its or (is_kin and (value.has(AppliedUndef) or any(one.parameters for one in definitions))):
                raise parser.error(_AT_A_POINT)


def _first_name(tokens: Tokens) -> Any:
    cursor = Cursor(tokens)
    while cursor.peek():
        if name := read_name(cursor):
            if name.is_vector:
                raise cursor.error("a derivative in a vector is not read")
            return name
        cursor.take()
    return None


def _operand(parser: Grammar) -> Any:
    start = parser.position
    if parser.peek() not in BRACKETS:
        return parser.term()
    first = parser.factor()
    if not (parser.at_factor() or parser.peek() in (r"\cdot", r"\times", "/")):
        return first
    is_closed = parser.peek(-1) in (")", "]", r"\}") and parser.peek() != "/"
    is_pointed = (
        is_closed and parser.peek() == "(" and is_plain(Cursor(parser.tokens, parser.position).group())
    )
    if is_pointed and not parser.guess("a bracket after a derivative is read as a factor, not a point"):
        raise parser.error(_AT_A_POINT)
    reach = "alone" if is_closed else "and the factors after it"
    if parser.guess(f"the derivative is read as acting on {parser.since(start)} {reach}") == is_closed:
        return first
    parser.position = start
    return parser.term()


def _by(parser: Grammar, value: Any, variable: Any, order: Any) -> Any:
    if order.is_number and not (order.is_Integer and 0 < order <= _HIGHEST):
        raise parser.error(f"the order of a derivative is a whole number up to {_HIGHEST}")
    symbols = variable.free_symbols
    if isinstance(variable, Indexed) or len(symbols) != 1:
        raise parser.error(f"a derivative in {variable} is not read")
    (symbol,) = symbols
    if symbol not in value.free_symbols:
        if value.is_Symbol:
            parser.record.unknown[value.name] = None
            value = Function(value.name, real=True)(symbol)
        elif value.free_symbols and not parser.guess(f"{value} is read as not depending on {symbol}"):
            raise parser.error(f"nothing says how {value} depends on {symbol}")
    stems = {entry.base.name for entry in value.atoms(Indexed)}
    stem, _, index = symbol.name.partition("_")
    is_numbered = any(re.fullmatch(rf"{re.escape(stem)}_\d+", str(one)) for one in value.free_symbols)
    if stem in stems or (index in ("i", "j", "k") and is_numbered and not value.has(symbol)):
        raise parser.error(f"a derivative in one entry, {symbol}, of the data is not read")
    if variable == symbol:
        return Derivative(value, (symbol, order))
    if not order.is_Integer:
        raise parser.error(f"a derivative in {variable} needs a numerical order")
    for _ in range(order):
        value = building.product([Derivative(value, symbol), 1 / variable.diff(symbol)])
    return value
