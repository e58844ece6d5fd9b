"""What a name stands for alone: a symbol, a constant, an entry of the data or its definition."""

from dataclasses import replace
from typing import Any

from sympy import Basic, E, EulerGamma, I, IndexedBase, KroneckerDelta, pi

from symign.notation.reading.cursor import Tokens, split, texts
from symign.notation.reading.declarations import Definition
from symign.notation.reading.grammar import DIGITS, Grammar, Record
from symign.notation.reading.names import Name, is_letter, whole_name

_CONSTANTS = {"gamma_E": EulerGamma, "e": E, r"\mathrm{e}": E, "pi": pi, r"\mathrm{i}": I}
_INDEX_LETTERS = set("ijklmnt")
IMAGINARY = r"\mathrm{i}"


def is_word(name: Name) -> bool:
    return name.stem.isalpha() and len(name.stem) > 1 and not is_letter(f"\\{name.stem}")


def is_number(parser: Grammar, name: Name) -> bool:
    return parser.is_declared(name.text) or name.text in parser.scope.seen or name.text in _CONSTANTS


def value_of(parser: Grammar, name: Name, start: int) -> Any:
    text = name.text
    if text in parser.bound:
        order = list(parser.bound)
        if {word.lstrip("\\") for word in texts(name.index)}.intersection(order[order.index(text) :]):
            raise parser.error(
                f"{text} is one entry outside the sum and each entry inside it, which is not read"
            )
        return parser.bound[text]
    is_indexed = any(word.lstrip("\\") in parser.bound for word in texts(name.index))
    for definition, values in definitions_for(parser, name, 0):
        apart = f"{text} is read as a name of its own, not a case of {definition.name.text}"
        if parser.expand and (is_indexed or not values or not parser.guess(apart)):
            parser.record.used[definition.name.text] = None
            return expansion(parser, definition, values)
    if (
        isinstance(parser.scope.names.get(name.family), IndexedBase)
        and name.index
        and text not in parser.scope.names
    ):
        return parser.scope.names[name.family][tuple(indices_of(parser, name.index))]
    if text in parser.scope.names and not is_indexed:
        if not isinstance(parser.scope.names[text], Basic):
            raise parser.error(f"{text} is a function, and needs its arguments")
        return parser.scope.names[text]
    if text == r"\boldsymbol{pi}" and "pi" in parser.scope.names:
        return pi
    if name.is_vector or name.stem.startswith(r"\mathbb") or text == r"\mathrm{d}":
        parser.position = start
        why = "vectors and matrices are read only when their entries are given"
        raise parser.error(why if name.is_vector else f"{text} is not a number here")
    if is_indexed:
        return _entry(parser, name)
    if not parser.scope.is_variable(text):
        if (constant := _constant(parser, text)) is not None:
            return constant
        if text in parser.scope.definitions:
            if not parser.guess(f"{text} is read as a number, though it is also a function"):
                return _implicit_call(parser, name)
        elif is_word(name) and not parser.guess(f"the word {text} is read as a variable"):
            raise parser.error(f"{text} is not defined")
    return parser.symbol(text)


def tied_symbols(parser: Grammar, name: Name) -> set[Basic]:
    """The symbols in the definition of a name that is about to vary. Looking leaves no record."""
    found = definitions_for(parser, name, 0) if parser.expand and name.text not in parser.bound else []
    if not found or found[0][1]:
        return set()
    record, parser.record = parser.record, Record(levels=parser.record.levels, steps=parser.record.steps)
    try:
        return {one for one in expansion(parser, *found[0]).free_symbols if str(one) != name.text}
    finally:
        record.steps, parser.record = parser.record.steps, record


def hold_fixed(parser: Grammar, name: Name, variable: Any, operand: Any, is_partial: bool = False) -> None:
    """With y = x², the x in an integral over y is no constant. With u = λx, the λ beside u may be."""
    tied = tied_symbols(parser, name)
    if shared := ", ".join(sorted(map(str, tied & operand.free_symbols))):
        is_moving = not operand.has(variable) or (len(tied) == 1 and not is_partial)
        if is_moving or not parser.guess(f"{shared} is read as fixed while {name.text} varies"):
            raise parser.error(
                f"by its definition, {name.text} moves with {shared}: write this in one of them"
            )


def _implicit_call(parser: Grammar, name: Name) -> Any:
    for definition in parser.scope.definitions.get(name.text, ()):
        if definition not in parser.expanding:
            return expansion(parser, definition, {})
    raise parser.error(f"{name.text} is a function, and needs its arguments")


def _constant(parser: Grammar, text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text == "i" and IMAGINARY in parser.scope.seen:
        return I
    if text == "i" and not parser.guess("i is read as a variable, not as the imaginary unit"):
        return I
    if text == "gamma" and not parser.guess("gamma is read as a variable, not as Euler's constant"):
        return EulerGamma
    return None


def indices_of(parser: Grammar, index: Tokens) -> list[Any]:
    parts = split(index, {","})[0]
    is_run = len(parts) == 1 and all(is_letter(text) or text in DIGITS for text in texts(index))
    if is_run and not (
        len(index) == 2
        and index[0].text == "2"
        and not parser.guess(f"the subscript 2{index[1].text} is read as two indices")
    ):
        parts = [[token] for token in index]
    return [
        parser.bound.get(name.text, parser.symbol(name.text))
        if (name := whole_name(part))
        else parser.scalar(part)
        for part in parts
    ]


def _entry(parser: Grammar, name: Name) -> Any:
    indices = indices_of(parser, name.index)
    if (
        name.family == "delta"
        and len(indices) == 2
        and parser.guess("delta with two indices is read as Kronecker's")
    ):
        return KroneckerDelta(*indices)
    if all(index.is_Integer and index >= 0 for index in indices):
        digits = [name.index[0]._replace(text=digit) for index in indices for digit in str(index)]
        return value_of(parser, replace(name, index=tuple(digits)), parser.position)
    return IndexedBase(name.family, real=True)[tuple(indices)]


def definitions_for(parser: Grammar, name: Name, count: int) -> list[tuple[Definition, dict[str, Any]]]:
    """Those with `count` parameters that fit: of this name, or else of one whose index is a parameter."""

    def usable(definitions: Any) -> list[Definition]:
        return [one for one in definitions if len(one.parameters) == count and one not in parser.expanding]

    if exact := usable(parser.scope.definitions.get(name.text, ())):
        return [(one, {}) for one in exact]
    found = []
    if name.index:
        everything = (one for group in parser.scope.definitions.values() for one in group)
        for one in usable(one for one in everything if one.name.index and one.name.family == name.family):
            formal = [whole_name(part) for part in split(one.name.index, {","})[0]]
            actual = split(name.index, {","})[0]
            mentioned = {text.lstrip("\\") for text in texts(one.body)}
            if len(formal) == len(actual) and all(
                index and index.stem in mentioned and (count or index.text in _INDEX_LETTERS)
                for index in formal
            ):
                pairs = zip(formal, actual, strict=True)
                found.append((one, {index.text: parser.scalar(part) for index, part in pairs if index}))
    return found[::-1]


def expansion(parser: Grammar, definition: Definition, values: dict[str, Any]) -> Any:
    outer = parser.expanding
    parser.expanding = (*outer, definition)
    try:
        with parser.binding(values):
            return parser.read(definition.body)
    finally:
        parser.expanding = outer
