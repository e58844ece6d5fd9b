"""A name before a bracket: a defined function, a customary one, an undefined one, or only a factor."""

import re
from dataclasses import replace
from typing import Any

from sympy import Basic, Function, Mul, S, Symbol

from symign.notation.reading import building
from symign.notation.reading.cursor import Cursor, ReadError, Tokens, shown, split, texts
from symign.notation.reading.functions import bracketed, customary
from symign.notation.reading.grammar import DIGITS, RELATIONS, Grammar
from symign.notation.reading.meanings import definitions_for, expansion, indices_of, is_number, is_word
from symign.notation.reading.names import SEPARATORS, Name, is_letter, read_name, whole_name
from symign.notation.reading.slopes import derived

_USUAL_FUNCTIONS = {*"fghFGH", "phi", "varphi", "Phi", "psi", "ell", r"\mathcal{L}"}


def is_defined_call(parser: Grammar) -> bool:
    """Whether a call such as p_2(x) comes next, whose subscript is a parameter of its definition."""
    if parser.peek(1) != "_" or not parser.scope.definitions:
        return False
    cursor = Cursor(parser.tokens, parser.position)
    name = read_name(cursor)
    if name is None or cursor.peek() != "(":
        return False
    return any(
        values for _, values in definitions_for(parser, name, len(split(cursor.group(), SEPARATORS)[0]))
    )


def _root(parser: Grammar, value: Any, power: Tokens | None) -> Any:
    """The parameter whose power is `value`. Of σ², it is σ: a scale is not negative."""
    if power is None:
        return value
    exponent = parser.scalar(power)
    factors = [factor.as_base_exp() for factor in Mul.make_args(value)]
    if all(base.is_Symbol and order == exponent and _is_positive(parser, base) for base, order in factors):
        return Mul(*(base for base, _ in factors))
    return building.power(value, 1 / exponent)


def _is_positive(parser: Grammar, symbol: Symbol) -> bool:
    strict = (fact for fact in parser.scope.facts if getattr(fact, "rel_op", "") in ("<", ">"))
    return bool(symbol.is_positive) or any(fact.gts == symbol and fact.lts.is_nonnegative for fact in strict)


def _defined_call(parser: Grammar, name: Name, parts: list[Tokens], signs: list[str], order: Any) -> Any:
    found = definitions_for(parser, name, len(parts))
    if found and order == name.primes:
        order = S.Zero
    elif len(parts) == 1:
        found = definitions_for(parser, replace(name, primes=0), 1)
    if not found:
        return None
    written = [one.text if (one := whole_name(part)) else "" for part in parts]
    # Statisticians overload: p(x) and p(θ) are two functions, told apart by the letters of their arguments.
    found.sort(
        key=lambda pair: -sum(a.text == b for (a, _), b in zip(pair[0].parameters, written, strict=True))
    )
    definition, values = found[0]
    formal = [one.text for one, _ in definition.parameters]
    is_other = any(actual and actual != own for own, actual in zip(formal, written, strict=True))
    is_swapped = any(actual != own and actual in formal for own, actual in zip(formal, written, strict=True))
    is_regrouped = [sign == "," for sign in signs] != [sign == "," for sign in definition.separators]
    is_density = name.stem in ("p", "P", "q", "pi", "f")
    if (is_density and (is_regrouped or (is_swapped and set(signs) - {","}))) or (
        is_other and len(found) > 1
    ):
        return None
    may_be_another = name.text in ("p", "P") and written[0] not in ("", formal[0])
    if may_be_another and not parser.guess(
        f"{name.text}({written[0]}) is read as the function defined as {name.text}({formal[0]})"
    ):
        return None
    parser.record.used[definition.name.text] = None
    arguments = [parser.read(_given(part, own)) for part, own in zip(parts, formal, strict=True)]

    def at(first: Any) -> Any:
        pairs = zip(definition.parameters, [first, *arguments[1:]], strict=True)
        given = {one.text: _root(parser, value, power) for (one, power), value in pairs}
        return expansion(parser, definition, values | given)

    return derived(parser, at, arguments[0], order)


def _given(argument: Tokens, parameter: str) -> Tokens:
    """The 1 of p(x = 1)."""
    sides = split(argument, {"="})[0]
    name = whole_name(sides[0])
    return sides[1] if len(sides) == 2 and name and name.text == parameter else argument


def mentions(tokens: Tokens, name: Name) -> bool:
    """Whether `name` is used in `tokens` as a number."""
    cursor = Cursor(tokens)
    while cursor.peek():
        found = read_name(cursor)
        if found is None:
            cursor.take()
        elif found.text == name.text and cursor.peek() != "(":
            return True
    return False


def read_application(parser: Grammar, name: Name, order: Any, power: Tokens | None, start: int) -> Any:
    """The value of a name before a bracket, or None if it is only a factor."""
    is_spaced = parser.is_spaced()
    inside = bracketed(parser)
    parts, signs = split(inside, SEPARATORS)
    if signs.count("|") % 2 == 0 and any(not part or part[-1].text in "+-/" for part in parts):
        parts, signs = split(inside, SEPARATORS - {"|"})
    if not signs and (name.text in parser.bound or mentions(inside, name)) and not is_plain(inside):
        return None
    value = _defined_call(parser, name, parts, signs, order)
    if (
        value is None
        and callable(known := parser.scope.names.get(name.text))
        and not isinstance(known, Basic)
    ):
        value = known(*map(parser.scalar, parts))
    # Gamma(x; a, b) leaves Γ(a) alone, and B(a, b; x) leaves B(a, b).
    defined = parser.scope.definitions.get(name.text, ())
    is_own = any(len(one.parameters) in (0, len(parts)) for one in defined)
    if value is None and not is_own and set(signs) <= {","} and (signs or not parser.is_declared(name.text)):
        value = customary(parser, name, parts, order)
    if value is None:
        if not signs and not _is_function(parser, name, inside, is_spaced or power is not None, start):
            return None
        value = _undefined(parser, name, parts, signs, order)
    if power is not None and texts(power) == ("-", "1"):
        parser.position = start
        raise parser.error("the inverse of a function is not read")
    return value if power is None else building.power(value, parser.scalar(power))


def is_plain(inside: Tokens) -> bool:
    """Whether brackets around this would be idle in a product."""
    return whole_name(inside) is not None or all(text in DIGITS or text in "./" for text in texts(inside))


def _is_function(parser: Grammar, name: Name, inside: Tokens, is_apart: bool, start: int) -> bool:
    if split(inside, RELATIONS)[1]:
        return True
    if is_plain(inside) and parser.peek() not in ("^", "!"):
        if not (is_apart and is_number(parser, name)) and not parser.is_declared(name.text):
            return True
        return not parser.guess(f"{parser.since(start)} is read as a product, not a call")
    is_formula = any(
        any(map(is_letter, texts(one.body))) for one, _ in definitions_for(parser, name, 0) if parser.expand
    )
    if is_formula and (name.stem.isupper() or not split(inside[1:], {"+", "-"})[1]):
        # With Z = 1/β, Z(2β) may be its value at 2β.
        return not parser.lean(f"{parser.since(start)} is read as a product, not a call")
    if parser.is_declared(name.text) or (is_number(parser, name) and name.stem not in _USUAL_FUNCTIONS):
        return False
    if not is_number(parser, name) and (
        f"{name.text}()" in parser.scope.seen
        or name.stem in _USUAL_FUNCTIONS
        or is_word(name)
        or re.match("(p|q|pi)_{?[A-Z]", name.text)
        or (name.text == "delta" and any(map(is_letter, texts(inside[:1]))))
        or name.text in parser.scope.definitions
    ):
        return True
    return not parser.guess(f"{parser.since(start)} is read as a product, not a call")


def _undefined(parser: Grammar, name: Name, parts: list[Tokens], signs: list[str], order: Any) -> Any:
    if any(split(part, RELATIONS)[1] for part in parts):
        raise ReadError(f"stopped at `{name.text}({shown(parts[0])}`: {name.text} of an event is not defined")
    # An unknown function may as well be one of a vector.
    arguments = [
        Symbol(one.text, real=True) if (one := whole_name(part)) and one.is_vector else parser.scalar(part)
        for part in parts
    ]
    if any(word.lstrip("\\") in parser.bound for word in texts(name.index)):
        arguments = [*indices_of(parser, name.index), *arguments]
    label = name.text + (f"^({order})" if order != name.primes else "")
    parser.record.unknown[label] = None
    # p(x | y) and p(x, y) are not one function.
    label += "".join(f"|{place + 1}" for place, sign in enumerate(signs) if sign != ",")
    return building.applied(Function(label, real=True), arguments)
