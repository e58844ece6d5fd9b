"""What an expectation is taken under: a declared law, a defined density, or an arbitrary one."""

from dataclasses import dataclass, replace

from sympy import Basic, Expr, Indexed, Piecewise, S, Sum, Symbol

from symign.core.spaces import At, SpaceIntegral, as_spaces, home_spaces
from symign.notation.reading.abstract_points import Joint, joint
from symign.notation.reading.calls import conditioned, listed, made, presume
from symign.notation.reading.cursor import Cursor, Tokens, shown, split, texts
from symign.notation.reading.declared_laws import Distribution
from symign.notation.reading.distributions import condition_name, density_at, read_law
from symign.notation.reading.grammar import Grammar
from symign.notation.reading.meanings import definitions_for
from symign.notation.reading.names import Name, parameter, read_name, whole_name
from symign.notation.reading.own_densities import as_law
from symign.notation.reading.supports import WHOLE_LINE, Supported, supported
from symign.notation.reading.vanishing import integral

DENSITY_LETTERS = {"p", "q", "P", "Q", "pi"}


@dataclass(frozen=True)
class Weight:
    """A density of `points`. One on abstract spaces has no points. `facts` may place its cases."""

    density: Expr
    points: tuple[Symbol, ...] = ()
    facts: tuple[Basic, ...] = ()

    def integral(self, integrand: Expr) -> Expr:
        if not self.points:
            return SpaceIntegral(integrand, as_spaces(list(home_spaces(self.density))))
        for point in self.points:
            if any(one.discrete and one.point == point for one in self.density.atoms(Supported)):
                count = Symbol(point.name, integer=True)
                integrand = Sum(integrand.xreplace({point: count}), (count, *WHOLE_LINE))
            else:
                integrand = integral(integrand, point, *WHOLE_LINE, self.facts)
        return integrand

    def mean(self, function: Expr) -> Expr:
        """A capital in `function` stands for the point of the same letter."""
        own = {point.name: point for point in self.points}
        symbols = [one for one in function.free_symbols if one.is_Symbol]
        own |= {name[0].upper() + name[1:]: one for name, one in own.items() if name not in map(str, symbols)}
        function = function.xreplace({one: own[one.name] for one in symbols if one.name in own})
        return self.integral(function * self.density)


def point_for(variable: Expr, *beside: Expr) -> Symbol:
    """The variable of integration for a random variable: its letter in lower case, if that is free."""
    name = str(variable.base if isinstance(variable, Indexed) else variable)
    name = name[0].lower() + name[1:] if not name[1:2].isalpha() else name
    taken = {str(one) for part in beside for one in part.atoms(Symbol) if one != variable}
    while name in taken:
        name += "'"
    return Symbol(name, real=True)


def law_weight(parser: Grammar, law: Distribution, point: Symbol) -> Weight:
    if any(value.has(point) for value in law.arguments):
        raise parser.error(f"{point} is both a parameter of the law and its variable")
    return Weight(density_at(parser, law, point), (point,))


def law_given(parser: Grammar, variable: str, given: list[Tokens]) -> Distribution | None:
    """The declared law of a variable, if it is the one under these conditions."""
    declared = parser.scope.laws
    law = declared.law_of(variable)
    named = [one for one in declared.named.values() if one.variable.lower() == variable.lower()]
    if law is None and named:
        law = named[0]
        if len(named) > 1:
            presume(parser, f"{variable} is read as having the first of its laws")
    if law is None:
        return None
    conditions = set(map(condition_name, given))
    parameters = {str(one) for value in law.arguments for one in value.free_symbols}
    if conditions - parameters - law.given or law.given - parameters - conditions:
        return None
    if held := sorted(
        one for one in parameters - conditions if one in law.given or one in declared.variables
    ):
        presume(parser, f"{held[0]} is read as fixed in the law of {variable}")
    return law


def check_subscript(parser: Grammar, below: Tokens, law: Distribution, variable: str) -> None:
    """The subscript of a mean or a probability must not ask for another law than the declared one."""
    subscript = condition_name(below)
    own = {str(one) for value in law.arguments for one in value.free_symbols}
    named_parts = {found[0].text if (found := parameter(part)) else "" for part in listed(below)}
    if named_parts <= {law.variable, variable, *own}:
        return
    named = named_law(parser, subscript)
    is_other = (named.row, named.arguments) != (law.row, law.arguments) if named else False
    is_other |= not named and any(one.parameters for one in parser.scope.definitions.get(subscript, ()))
    is_value = bool(own) and not subscript.strip("-.0123456789")
    if is_other or is_value or {"(", "sim", *own}.intersection(word.lstrip("\\") for word in texts(below)):
        raise parser.error(f"the subscript {shown(below)} may change the law of {variable}: declare that law")
    presume(parser, f"the subscript {subscript} is read as leaving the law as it is")


def named_law(parser: Grammar, name: str) -> Distribution | None:
    named = parser.scope.laws.named
    return named.get(name) or named.get(name[0].upper() + name[1:])


def read_weight(parser: Grammar, tokens: Tokens, points: tuple[Symbol, ...] = ()) -> Weight | None:
    """A density as a whole: p, P, q(z | x), N(0, 1), `z ~ q` or pη. `points` serve if it names none."""
    sides, _ = split(tokens, {r"\sim"})
    if len(sides) == 2:
        return read_weight(parser, sides[1], _points(sides[0]))
    cursor = Cursor(tokens)
    name = read_name(cursor)
    if name and not cursor.peek() and (weight := _named_weight(parser, name, tokens, points)):
        return weight
    inside = cursor.group() if name and cursor.peek() == "(" else ()
    first, given = conditioned(inside)
    if not given and (law := read_law(parser, tokens)):
        return law_weight(parser, law, points[0] if points else point_for(Symbol("x"), *law.arguments))
    own = _points(first) if inside and not cursor.peek() else ()
    with parser.binding({point.name: point for point in own}):
        density = parser.scalar(tokens)
    if isinstance(density, At) and own:
        return Weight(density, own)
    if home_spaces(density):
        return Weight(density)
    if (
        own
        and name
        and (density.has(Joint, Supported) or definitions_for(parser, name, len(own) + len(given)))
    ):
        return _checked(parser, Weight(density, own), tokens)
    return None


def _points(tokens: Tokens) -> tuple[Symbol, ...]:
    names = [whole_name(part) for part in listed(tokens)]
    return tuple(Symbol(name.text, real=True) for name in names if name) if all(names) else ()


def _named_weight(parser: Grammar, name: Name, tokens: Tokens, points: tuple[Symbol, ...]) -> Weight | None:
    declared = parser.scope.laws
    if (
        name.text in parser.bound
        or name.text in parser.scope.names
        or declared.density(name.text) is not None
    ):
        return None
    if law := named_law(parser, name.text):
        return law_weight(
            parser, law, points[0] if points else point_for(Symbol(law.variable), *law.arguments)
        )
    for definition, _ in definitions_for(parser, name, 1):
        letter = definition.parameters[0][0]
        point = points[0] if points else Symbol(letter.text, real=True)
        with parser.binding({letter.text: point}):
            density = parser.scalar([*tokens, *made("(", *_spelled(letter), ")")])
        return _checked(parser, Weight(density, (point,)), tokens)
    if name.stem not in DENSITY_LETTERS or parser.is_declared(name.text):
        return None
    own = points or (Symbol("x", real=True),)
    if name.text in ("p", "P") and len(own) == 1 and (law := law_given(parser, own[0].name, [])):
        return law_weight(parser, law, own[0])
    return Weight(joint(name.text[0].lower() + name.text[1:], list(own), []), own)


def _spelled(name: Name) -> list[str]:
    return [
        rf"\mathrm{{{name.stem}}}",
        *(["_", "{", *(one.text for one in name.index), "}"] if name.index else []),
    ]


def _checked(parser: Grammar, weight: Weight, tokens: Tokens) -> Weight:
    if weight.density.has(Joint, Supported) or weight.density is S.Zero:
        return weight
    weight = replace(weight, facts=tuple(parser.scope.facts))
    if len(weight.points) == 1 and (law := as_law(weight.density, weight.points[0])):
        if weight.density.has(Piecewise) and (law.low, law.high) == WHOLE_LINE:
            return weight
        return replace(weight, density=supported(law, weight.points[0], authored=True))
    presume(parser, f"{shown(tokens)} is read as a density on the whole line")
    return weight
