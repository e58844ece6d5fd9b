"""Arbitrary densities: the `density` hint, p(x) with no definition, and symign's own notation for them."""

from dataclasses import replace

from sympy import Expr, Symbol

from symign.core.functionals import Mass
from symign.core.operators import Variation
from symign.core.spaces import (
    At,
    Density,
    Empirical,
    Field,
    Space,
    SpaceIntegral,
    as_spaces,
    home_spaces,
    varies_over,
)
from symign.notation.reading.abstract_points import joint
from symign.notation.reading.calls import conditioned, listed, presume
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Cursor, ReadError, Tokens, shown, split, texts
from symign.notation.reading.declarations import Declarations
from symign.notation.reading.declared_laws import Arbitrary
from symign.notation.reading.distributions import density_at
from symign.notation.reading.grammar import Grammar
from symign.notation.reading.names import SEPARATORS, Name, read_name, whole_name
from symign.notation.reading.tokens import tokenize, written
from symign.notation.reading.weights import DENSITY_LETTERS, law_given, named_law

_UNNORMALISED = ("unnormalised", "unnormalized")
_DELTAS = ((r"\delta",), (r"\boldsymbol", "{", r"\delta", "}"))


def declare_density(scope: Declarations, tokens: Tokens) -> None:
    r"""Take in a hint such as `p(x), q(x)` or `\eta(p) on M unnormalised`. A bare name is a density of x."""
    words = written(tokens).split()
    normalised = not any(word.strip("(),") in _UNNORMALISED for word in words)
    subjects, _, region = " ".join(
        word for word in words if word.strip("(),") not in _UNNORMALISED
    ).partition(" on ")
    declared = scope.laws
    for part in listed(clean(tokenize(subjects.rstrip(", ")))):
        cursor = Cursor(part)
        name = read_name(cursor)
        first, given = conditioned(cursor.group() if cursor.peek() == "(" else clean(tokenize("x")))
        points = [whole_name(one) for one in (*listed(first), *given)]
        if name is None or cursor.peek() or not all(points) or (len(points) > 1 and not normalised):
            raise ReadError(
                f"expected a density such as p(x), and then perhaps `unnormalised`, not `{shown(part)}`"
            )
        hint = Arbitrary(tuple(point.text for point in points if point), normalised)
        space = whole_name(clean(tokenize(region)))
        regions = {**declared.regions, **({hint.points[0]: space.text} if space else {})}
        declared = replace(
            declared.without(name.text), arbitrary={**declared.arbitrary, name.text: hint}, regions=regions
        )
        scope.definitions.pop(name.text, None)
    scope.laws = declared


def _field(parser: Grammar, name: Name) -> Expr | None:
    known = parser.bound.get(name.text, parser.scope.names.get(name.text))
    if known is not None:
        return known if isinstance(known, Field) else None
    return parser.scope.laws.density(name.text)


def has_spaces(parser: Grammar) -> bool:
    named = parser.scope.names.values()
    return bool(parser.scope.laws.arbitrary) or any(isinstance(one, Field | Space) for one in named)


def read_region(parser: Grammar, tokens: Tokens) -> list[Space] | None:
    declared = parser.scope.laws
    fields = [*parser.scope.names.values(), *map(declared.density, declared.arbitrary)]
    spaces = {space.name: space for one in fields if isinstance(one, Field) for space in one.spaces}
    spaces |= {name: one for name, one in parser.scope.names.items() if isinstance(one, Space)}
    names = [whole_name(part) for part in split(tokens, {r"\times"})[0]]
    return (
        [spaces[name.text] for name in names if name]
        if all(name and name.text in spaces for name in names)
        else None
    )


def read_named(parser: Grammar) -> Expr | None:
    """A density by its name, with its power and its points: p, p^δ(x), q(z | x), f_X(t), c_p."""
    name = read_name(parser)
    if name is None:
        return None
    if name.stem == "c" and name.index and has_spaces(parser) and name.text not in parser.scope.names:
        density = parser.scalar(name.index)
        return Mass(density) if home_spaces(density) else None
    if name.text == "t_hat" and parser.peek() == "[" and has_spaces(parser):
        return Empirical([parser.scalar(part) for part in listed(parser.group())])
    field, after = _field(parser, name), parser.position
    power = parser.argument() if name.power is None and parser.accept("^") else name.power
    is_applied = parser.peek() == "(" and not (field is not None and parser.is_spaced())
    inside = parser.group() if is_applied else ()
    value = _applied(parser, name, field, inside) if inside else None
    if value is None:
        parser.position, value, power = after, field, name.power
    return value if value is None or power is None else parser.raised(value, power)


def _applied(parser: Grammar, name: Name, field: Expr | None, inside: Tokens) -> Expr | None:
    is_hinted = isinstance(field, Density) and name.text in parser.scope.laws.arbitrary and field.mass == 1
    if field is not None and not (is_hinted and split(inside, SEPARATORS)[1]):
        return at_point(parser, field, inside)
    if name.text in parser.bound or name.text in parser.scope.names or (name.primes and name.stem != "q"):
        return None
    first, given = conditioned(inside)
    if name.text in parser.scope.definitions and _is_authored(parser, name, len(listed(first)) + len(given)):
        return None
    subject = whole_name(name.index)
    if name.stem in ("f", "p") and subject and (law := law_given(parser, subject.text, given)):
        return density_at(parser, law, parser.scalar(first))
    names = [whole_name(part) for part in (*listed(first), *given)]
    is_density = name.stem in DENSITY_LETTERS or name.text in parser.scope.laws.arbitrary
    is_marginal = name.stem == "f" and subject is not None and subject.stem.isupper()
    if not all(names) or not (is_density or is_marginal or name.text == "f") or parser.is_declared(name.text):
        return None
    points = [parser.bound.get(one.text, parser.symbol(one.text)) for one in names if one]
    count = len(listed(first))
    if count == 1 and names[0] and name.text not in parser.scope.definitions:
        law = named_law(parser, name.text) if not given else None
        if law and law.variable.lower() != names[0].text.lower():
            presume(parser, f"{name.text}({names[0].text}) is read as the density of {law.variable}")
        if law is None and name.text in ("p", "f", "P"):
            law = law_given(parser, names[0].text, given)
            if law and (name.text != "p" or (law.sample and not names[0].index)):
                presume(parser, f"{name.text}({names[0].text}) is read as the density of one {law.variable}")
        if law:
            return density_at(parser, law, parser.scalar(first))
    if (
        name.text == "f"
        or not all(isinstance(point, Symbol) for point in points)
        or len(set(points)) < len(points)
    ):
        return None
    if any(word.lstrip("\\") in parser.bound for one in (name, *names) if one for word in texts(one.index)):
        return None
    return joint(name.text, points[:count], points[count:])


def _is_authored(parser: Grammar, name: Name, count: int) -> bool:
    """Whether a definition of this letter could be meant. Then the parser decides which."""
    return any(len(one.parameters) in (0, count) for one in parser.scope.definitions[name.text])


def at_point(parser: Grammar, function: Expr, inside: Tokens) -> Expr | None:
    """The value at `x_0` or at `X = x_0`. None if the bracket is a factor."""
    sides, signs = split(inside, {"="})
    if signs:
        region = read_region(parser, sides[0])
        return At(function, region[0], parser.scalar(sides[1])) if region and len(sides) == 2 else None
    hint, name = parser.scope.laws.arbitrary.get(str(function)), whole_name(inside)
    if hint and name and name.text in hint.points and name.text not in parser.bound:
        return function
    spaces = as_spaces(list(home_spaces(function) or varies_over(function)))
    point = parser.scalar(inside)
    if len(spaces) != 1:
        return None
    if point.is_Add and not varies_over(point):
        # p(1 − δ) is a product, but p(x_0 + 1) is a value.
        is_point = any(str(one)[0] == spaces[0].name[0].lower() for one in point.free_symbols)
        role = "a point" if is_point else "a factor"
        if parser.guess(f"the bracket after {function} is read as {role}") != is_point:
            return None
    if isinstance(point, Density):
        # η(p) is η at the theory p.
        return function if spaces[0] in point.given else None
    return None if varies_over(point) else At(function, spaces[0], point)


def read_bracket_at(parser: Grammar) -> Expr | None:
    """An expression in brackets at a point, as in (p t)(X = x_0)."""
    inside = parser.group()
    point = parser.group() if parser.peek() == "(" else ()
    return at_point(parser, parser.scalar(inside), point) if split(point, {"="})[1] else None


def space_integral(parser: Grammar, integrand: Expr, below: Tokens) -> Expr | None:
    """An integral with no differential, over the region below it or else over its densities' one space."""
    region = read_region(parser, below) if below else list(home_spaces(integrand))
    return SpaceIntegral(integrand, region) if region and (below or len(region) == 1) else None


def read_variation(parser: Grammar) -> Expr | None:
    parser.take()
    top, bottom = parser.argument(), parser.argument()
    for delta in _DELTAS:
        name = whole_name(bottom[len(delta) :])
        is_variation = texts(top) == delta == texts(bottom[: len(delta)])
        if is_variation and name and (unknown := _field(parser, name)) is not None:
            return Variation(parser.factor(), unknown)
    return None
