"""Integrals, and what they share with sums: a bound variable, and its range where none is written."""

import re
from dataclasses import replace
from typing import Any

from sympy import Symbol, oo

from symign.notation.reading.conditions import interval
from symign.notation.reading.cursor import Cursor, Tokens, outermost, shown, split, texts
from symign.notation.reading.grammar import RELATIONS, TIMES, Grammar
from symign.notation.reading.meanings import hold_fixed
from symign.notation.reading.names import Name, read_name, whole_name
from symign.notation.reading.vanishing import integral

DIFFERENTIALS = ("d", r"\mathrm{d}")
INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}


def bound_symbol(parser: Grammar, name: str, integer: bool = False) -> Symbol:
    """The symbol for a new bound variable, which captures nothing that is already in force."""
    taken = {str(symbol) for value in parser.bound.values() for symbol in value.free_symbols}
    if name not in taken and isinstance(parser.scope.names.get(name), Symbol):
        return parser.scope.names[name]
    while name in taken:
        name += "'"
    return Symbol(name, integer=True) if integer else Symbol(name, real=True)


def support(parser: Grammar, variable: Symbol, operand: Any, kind: str) -> tuple[Any, Any]:
    if ends := parser.scope.statistics.support(variable, operand, kind):
        return ends
    raise parser.error(f"the {kind} over {variable} has no limits, and nothing gives its range")


def differential_at(tokens: Tokens, place: int) -> tuple[Name, int] | None:
    """The variable of a differential that starts at `place`, and where it ends. Only σ may be squared."""
    if tokens[place].text not in DIFFERENTIALS:
        return None
    cursor = Cursor(tokens, place + 1)
    if cursor.peek() in DIFFERENTIALS and cursor.peek(1).lstrip("\\").isalpha():
        return None
    name = read_name(cursor)
    if name is None:
        return None
    power = cursor.argument() if name.power is None and cursor.accept("^") else name.power
    if power is not None and (name.stem != "sigma" or texts(power) != ("2",)):
        return None
    return replace(name, power=power), cursor.position


def _find_differential(parser: Grammar) -> tuple[Name, int, int, bool] | None:
    """The variable of the integral just opened, the span of its differential, and if that is in braces."""
    tokens, inner = parser.tokens, 0
    places = []
    for place, text in outermost(tokens, parser.position):
        if text in RELATIONS:
            break
        places.append((place, False))
        is_fraction = text == r"\frac" and place + 2 < len(tokens) and tokens[place + 1].text == "{"
        if is_fraction or (text == "{" and tokens[place - 1].text not in ("}", r"\frac", r"\sqrt")):
            opening = place + is_fraction
            end = parser.group_end(opening)
            is_derivative = texts(tokens[end + 1 : end + 3]) in [("{", mark) for mark in DIFFERENTIALS]
            if not (is_fraction and is_derivative):
                places += [(inside, True) for inside, _ in outermost(tokens, opening + 1)]
    is_upright = any(tokens[place].text == r"\mathrm{d}" for place, _ in places)
    for place, is_enclosed in places:
        inner += INTEGRALS.get(tokens[place].text, 0)
        if tokens[place].text == "d" and is_upright:
            continue
        if found := differential_at(tokens, place):
            if not inner:
                return found[0], place, found[1], is_enclosed
            inner -= 1
    return None


def _without_differential(parser: Grammar, below: Tokens | None, above: Tokens | None) -> Any:
    error = parser.error("the integral has no differential, such as dx")
    value = parser.scope.statistics.integral(parser, parser.term(), below or ()) if above is None else None
    if value is None:
        raise error
    return value


def read_integral(parser: Grammar) -> Any:
    start = parser.position
    sign = parser.take()
    below, above = parser.scripts()
    if INTEGRALS[sign.text] > 1:
        count, scripts = INTEGRALS[sign.text], parser.tokens[start + 1 : parser.position]
        if above is None and shown(below or ()).replace("^{", "^").rstrip("}") == rf"\mathbb{{R}}^{count}":
            scripts = [sign._replace(text=text) for text in ("_", r"\mathbb{R}")]
        elif scripts and r"\infty" not in texts(above or ()):
            raise parser.error("a multiple integral is read only with limits on each sign")
        signs = [sign._replace(text=r"\int"), *scripts] * count
        parser.tokens = [*parser.tokens[:start], *signs, *parser.tokens[parser.position :]]
        parser.position = start
        return read_integral(parser)
    differential = _find_differential(parser)
    if differential is None:
        return _without_differential(parser, below, above)
    name, opening, end, is_enclosed = differential
    name, is_squared = replace(name, power=None), name.power is not None
    if name.is_vector:
        raise parser.error("an integral over a vector is not read")
    ends = _integral_ends(parser, name, below, above)
    # On this range alone it does not matter whether the limits are those of σ or of σ².
    if is_squared and ends != (0, oo):
        raise parser.error("an integral over a variance is read only from 0 to infinity")
    variable = bound_symbol(parser, name.text)
    tokens, first = parser.tokens, parser.position
    with parser.binding({name.text: variable}):
        if opening == first or is_enclosed:
            one = [sign._replace(text=text) for text in "{1}"]
            parser.tokens = [*tokens[:opening], *one, *tokens[end:]]
            integrand = parser.term()
            if parser.position < opening + len(one):
                raise parser.error("the integrand needs brackets")
            parser.position += end - opening - len(one)
            parser.tokens = tokens
        else:
            integrand = parser.read(tokens[first : opening - (tokens[opening - 1].text in TIMES)])
            parser.position = end
            if parser.peek() == "(" and not parser.is_spaced() and whole_name(Cursor(tokens[end:]).group()):
                raise parser.error("an integral against a measure is not read")
    integrand = scalar_operand(parser, integrand) * (2 * variable if is_squared else 1)
    hold_fixed(parser, name, variable, integrand)
    low, high = ends or support(parser, variable, integrand, "integral")
    return integral(integrand, variable, low, high, parser.scope.facts)


def scalar_operand(parser: Grammar, operand: Any) -> Any:
    if operand.is_Matrix:
        raise parser.error("an operator on a matrix is not read")
    return operand


def _integral_ends(parser: Grammar, name: Name, below: Tokens | None, above: Tokens | None) -> Any:
    if below is not None and above is not None:
        *named, low = split(below, {"="})[0]
        *named_above, high = split(above, {"="})[0]
        if any((one := whole_name(part)) is None or one.text != name.text for part in named + named_above):
            raise parser.error(f"the limits are not those of {name.text}")
        return parser.scalar(low), parser.scalar(high)
    if above is not None:
        raise parser.error("the integral has no lower limit")
    if below is None:
        return None
    region = split(below, {r"\in"})[0][-1]
    if (span := interval(parser, region)) and not span.integer:
        return span.low, span.high
    if not is_everywhere(parser, region, name):
        raise parser.error(f"the region {shown(below)} is not an interval, and may be only part of the space")
    return None


def is_everywhere(parser: Grammar, region: Tokens, variable: Name) -> bool:
    """Whether a region is named as the whole space of a variable is: X or 𝒳 for x, Θ for θ, or Ω."""
    name = whole_name(region)
    if name is None:
        return False
    letter, own = (re.sub(r"\\[a-z]+\{|\}", "", one.stem).lower() for one in (name, variable))
    is_own = letter == own and texts(name.index) in ((), texts(variable.index))
    is_usual = letter in ("omega", "theta", "chi", "x") and not name.index
    return is_own or is_usual or name.text in (*parser.scope.laws.regions.values(), *parser.scope.names)
