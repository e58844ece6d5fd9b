"""Derivatives: as fractions of differentials, with a subscript, and as in the physics package."""

from typing import Any

from sympy import Derivative, Function, Indexed, S, Symbol

from symign.notation.reading import building
from symign.notation.reading.cursor import Cursor, Tokens, outermost, shown, texts
from symign.notation.reading.functions import BRACKETS
from symign.notation.reading.grammar import RELATIONS, Grammar
from symign.notation.reading.names import read_name, whole_name

_MARKS = ("d", r"\mathrm{d}", r"\partial")
_HIGHEST = 20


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
    return _derivative(parser, top[cursor.position :], counted[::-1])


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
    parser.take()
    parser.accept("*")
    order = parser.scalar(parser.group()) if parser.peek() == "[" else S.One
    arguments = [parser.argument()]
    while parser.peek() == "{" and len(arguments) < 3:
        arguments.append(parser.argument())
    operand = arguments.pop(0) if len(arguments) > 1 else ()
    return _derivative(parser, operand, [(variable, order) for variable in arguments])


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


def _derivative(parser: Grammar, operand: Tokens, variables: list[tuple[Tokens, Any]]) -> Any:
    names = [name for tokens, _ in variables if (name := _first_name(tokens))]
    is_plain = [not any(text in parser.bound for text in texts(name.index)) for name in names]
    given = {name.text: parser.bound[name.text] for name in names if name.text in parser.bound}
    # Inside a definition the variable may stand for a value, which goes in after the derivative is taken.
    points = {name: value for name, value in given.items() if not value.is_Symbol or value.name != name}
    own = {
        name.text: Symbol(f"{name.text}''", real=True) if name.text in points else parser.symbol(name.text)
        for name, plain in zip(names, is_plain, strict=True)
        if plain and (name.text in points or name.text not in given)
    }
    with parser.binding(own):
        function = whole_name(operand)
        if function and not parser.is_declared(function.text) and function.text in parser.scope.definitions:
            parser.record.used[function.text] = None
            operand = parser.scope.definitions[function.text][0].body
        value = parser.read(operand) if operand else _operand(parser)
        if value.is_Matrix:
            raise parser.error("the derivative of a matrix is not read")
        for tokens, order in variables:
            value = _by(parser, value, parser.scalar(tokens), order)
    return value.doit().subs({own[name]: point for name, point in points.items()}) if points else value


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
    if symbol.name.partition("_")[0] in stems:
        raise parser.error(f"a derivative in one entry, {symbol}, of the data is not read")
    if variable == symbol:
        return Derivative(value, (symbol, order))
    if not order.is_Integer:
        raise parser.error(f"a derivative in {variable} needs a numerical order")
    for _ in range(order):
        value = building.product([Derivative(value, symbol), 1 / variable.diff(symbol)])
    return value
