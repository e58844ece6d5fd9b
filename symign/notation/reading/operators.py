"""Integrals, sums, products and limits."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sympy import (
    Add,
    Basic,
    Indexed,
    Integer,
    Integral,
    Mul,
    Pow,
    Product,
    S,
    Sum,
    Symbol,
    cos,
    floor,
    sin,
    tan,
)

from symign.core.operators import Limit
from symign.notation.reading import building
from symign.notation.reading.conditions import interval
from symign.notation.reading.cursor import Cursor, Tokens, nesting, outermost, shown, split, texts
from symign.notation.reading.functions import BRACKETS
from symign.notation.reading.grammar import RELATIONS, TIMES, Grammar
from symign.notation.reading.names import Name, read_name, whole_name

DIFFERENTIALS = ("d", r"\mathrm{d}")
INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_BINDERS = {r"\sum", r"\prod", r"\lim", *INTEGRALS}
_ONE_SIDED = {r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-", r"\to": ""}
_MOST_UNROLLED = 24


def bound_symbol(parser: Grammar, name: str, integer: bool = False) -> Symbol:
    """The symbol for a new bound variable, which captures nothing that is already in force."""
    taken = {str(symbol) for value in parser.bound.values() for symbol in value.free_symbols}
    if name not in taken and isinstance(parser.scope.names.get(name), Symbol):
        return parser.scope.names[name]
    while name in taken:
        name += "'"
    return Symbol(name, integer=True) if integer else Symbol(name, real=True)


def _support(parser: Grammar, variable: Symbol, operand: Any, kind: str) -> tuple[Any, Any]:
    for extension in parser.scope.extensions:
        if hasattr(extension, "support") and (ends := extension.support(variable, operand, kind)):
            return ends
    raise parser.error(f"the {kind} over {variable} has no limits, and nothing gives its range")


def differential_at(tokens: Tokens, place: int) -> tuple[Name, int] | None:
    """The variable of a differential that starts at `place`, and where it ends."""
    if tokens[place].text not in DIFFERENTIALS:
        return None
    cursor = Cursor(tokens)
    cursor.position = place + 1
    if cursor.peek() in DIFFERENTIALS and cursor.peek(1).lstrip("\\").isalpha():
        return None
    name = read_name(cursor)
    if name is None or name.power is not None or cursor.peek() == "^":
        return None
    return name, cursor.position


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
    extensions = [one for one in parser.scope.extensions if hasattr(one, "integral")]
    if above is None and extensions:
        integrand = parser.term()
        for extension in extensions:
            if (value := extension.integral(parser, integrand, below or ())) is not None:
                return value
    raise error


def read_integral(parser: Grammar) -> Any:
    start = parser.position
    sign = parser.take()
    below, above = parser.scripts()
    if INTEGRALS[sign.text] > 1:
        if below is not None or above is not None:
            raise parser.error("a multiple integral is read only with limits on each sign")
        signs = [sign._replace(text=r"\int")] * INTEGRALS[sign.text]
        parser.tokens, parser.position = [*parser.tokens[:start], *signs, *parser.tokens[start + 1 :]], start
        return read_integral(parser)
    differential = _find_differential(parser)
    if differential is None:
        return _without_differential(parser, below, above)
    name, opening, end, is_enclosed = differential
    if name.is_vector:
        raise parser.error("an integral over a vector is not read")
    ends = _integral_ends(parser, name, below, above)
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
    integrand = _scalar(parser, integrand)
    return Integral(integrand, (variable, *(ends or _support(parser, variable, integrand, "integral"))))


def _scalar(parser: Grammar, operand: Any) -> Any:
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
    if not _is_everywhere(parser, region, name):
        raise parser.error(f"the region {shown(below)} is not an interval, and may be only part of the space")
    return None


def _is_everywhere(parser: Grammar, region: Tokens, variable: Name) -> bool:
    """Whether a region is named as the whole space of a variable is: X or 𝒳 for x, Θ for θ, or Ω."""
    name = whole_name(region)
    if name is None:
        return False
    letter, own = (re.sub(r"\\[a-z]+\{|\}", "", one.stem).lower() for one in (name, variable))
    is_own = letter == own and texts(name.index) in ((), texts(variable.index))
    is_usual = letter in ("omega", "theta", "chi", "x") and not name.index
    return is_own or is_usual or name.text in (*parser.scope.laws.regions.values(), *parser.scope.names)


def _next_term(parser: Grammar) -> tuple[str, ...]:
    ends = (place for place, text in outermost(parser.tokens, parser.position + 1) if _ends_term(text))
    return texts(parser.tokens[parser.position + 1 : next(ends, None)])


def _term_mentions(parser: Grammar, name: Name) -> bool:
    """Whether the next term uses a bound name without binding it itself, as in Σ_i x_i + y_i."""
    words = _next_term(parser)
    return not name.index and not _BINDERS & set(words) and name.stem in (word.lstrip("\\") for word in words)


def _ends_term(text: str) -> bool:
    return text in ("+", "-", ",", "&", r"\\") or text in RELATIONS or nesting(text) < 0


def _operand(
    parser: Grammar, name: Name, variable: Any, kind: str, is_finite: bool = False
) -> tuple[Any, list[Any]]:
    """What an operator acts on, and the factors after it that turn out to be outside."""
    start = parser.position

    def at_next_operator() -> bool:
        ahead = int(parser.peek() in (*TIMES, "/"))
        following = [parser.peek(ahead + n).lstrip("\\") for n in range(4)]
        return following[0] in ("sum", "prod", "lim") and name.stem in following[2:] and following[1] == "_"

    with parser.binding({name.text: variable}):
        factors = parser.factors(at_next_operator)
        outside: list[Any] = []
        if kind == "product" and variable.is_Symbol:
            last = max((n for n, one in enumerate(factors) if one.has(variable)), default=len(factors)) + 1
            if factors[last:]:
                is_inside = not any(one.has(Product) for one in factors[last:])
                place = "inside" if is_inside else "outside"
                if parser.guess(f"{Mul(*factors[last:])} is read as {place} the product") != is_inside:
                    factors, outside = factors[:last], factors[last:]
        terms = [building.product(factors)]
        while kind != "product" and parser.peek() in ("+", "-") and _term_mentions(parser, name):
            if not parser.guess(f"later terms in {name.text} are read as inside the {kind}"):
                break
            terms.append(parser.term())
        # One who brackets a summand would have put all of it into the brackets.
        is_bare = not any(text in BRACKETS for _, text in outermost(parser.tokens[start : parser.position]))
        while (
            is_finite and is_bare and parser.peek() in ("+", "-") and not _BINDERS & set(_next_term(parser))
        ):
            if parser.lean("a term after a sum is read as outside it"):
                break
            terms.append(parser.term())
    return _scalar(parser, building.total(terms)), outside


def _index_range(parser: Grammar, below: Tokens, above: Tokens | None) -> tuple[list[Name], Any]:
    sides, signs = split(below, RELATIONS)
    is_between = len(signs) == 2 and set(signs) <= {"<", r"\le"}
    names = [whole_name(part) for part in split(sides[is_between], {","})[0]]
    top = None if above is None else parser.scalar(split(above, {"="})[0][-1])
    ends: Any = None
    if is_between and top is None:
        ends = parser.scalar(sides[0]) + int(signs[0] == "<"), parser.scalar(sides[2]) - int(signs[1] == "<")
    elif signs == ["="] and top is not None:
        ends = parser.scalar(sides[1]), top
    elif signs in ([r"\ge"], [">"]):
        ends = parser.scalar(sides[1]) + int(signs == [">"]), S.Infinity if top is None else top
    elif signs in ([r"\in"], ["="]) and top is None:
        braces = [below[0]._replace(text=text) for text in (r"\{", r"\}")]
        is_list = signs == ["="] and split(sides[1], {","})[1]
        span = interval(parser, [braces[0], *sides[1], braces[1]] if is_list else sides[1])
        if span and span.integer:
            is_doubtful = texts(sides[1]) == (r"\mathbb{N}",)
            skipped = is_doubtful and not parser.guess("the natural numbers are read as starting at 0")
            ends = span.low + int(skipped), span.high
        elif signs == ["="] or whole_name(sides[1]) is None:
            names = []
    elif not signs and top is not None:
        ends = Integer(parser.guess(f"a sum up to {top} is read as starting at 1")), top
    elif signs:
        names = []
    if not names or None in names or (is_between and len(names) > 1 and top is not None):
        raise parser.error(f"the range {shown(below)} is not read")
    return [name for name in names if name], ends


def read_sum(parser: Grammar) -> Any:
    kind, build, join = ("sum", Sum, Add) if parser.take().text == r"\sum" else ("product", Product, Mul)
    below, above = parser.scripts()
    if below is None:
        raise parser.error(f"the {kind} has no index")
    if above is None and (listing := _listed_values(parser, below)):
        name, values = listing
        first = parser.position
        _, outside = _operand(parser, name, bound_symbol(parser, name.text), kind)
        if outside:
            raise parser.error(f"the reach of the {kind} is not clear: use brackets")
        return join(*(_at(parser, parser.tokens[first : parser.position], name, value) for value in values))
    names, ends = _index_range(parser, below, above)
    *member, region = split(below, {r"\in"})[0]
    subset = region if member and not ends and not _is_everywhere(parser, region, names[0]) else ()
    variables = [bound_symbol(parser, name.text, integer=True) for name in names]
    first = parser.position
    with parser.binding({name.text: one for name, one in zip(names[:-1], variables, strict=False)}):
        is_finite = kind == "sum" and bool(ends) and not any(end.is_infinite for end in ends)
        operand, outside = _operand(parser, names[-1], variables[-1], kind, is_finite)
    is_short = ends and all(end.is_Integer for end in ends) and 0 <= ends[1] - ends[0] < _MOST_UNROLLED
    if is_short and len(names) == 1 and not outside and operand.has(Indexed) and len(parser.bound) < 2:
        # Read again at each index, so that x_i becomes the x_1 that is defined or used elsewhere.
        body = parser.tokens[first : parser.position]
        return join(*(_at(parser, body, names[0], Integer(n)) for n in range(ends[0], ends[1] + 1)))
    for variable in reversed(variables):
        operand = build(operand, (variable, *(ends or _sum_ends(parser, variable, operand, kind, subset))))
    return building.product([operand, *outside])


def _listed_values(parser: Grammar, below: Tokens) -> tuple[Name, list[Any]] | None:
    """The index and its values in `x \\in \\{-1, 1\\}`."""
    sides = split(below, {r"\in"})[0]
    name, words = whole_name(sides[0]), texts(sides[-1])
    if name is None or words[:1] + words[-1:] != (r"\{", r"\}") or r"\dots" in words:
        return None
    values = [parser.scalar(part) for part in split(sides[-1][1:-1], {","})[0]]
    return (name, list(dict.fromkeys(values))) if all(value.is_Rational for value in values) else None


def _at(parser: Grammar, body: Tokens, name: Name, value: Basic) -> Any:
    with parser.binding({name.text: value}):
        return parser.read(body)


def _sum_ends(parser: Grammar, variable: Symbol, operand: Any, kind: str, subset: Tokens) -> tuple[Any, Any]:
    if not any(variable in entry.indices for entry in operand.atoms(Indexed)):
        if subset:
            raise parser.error(f"the set {shown(subset)} is not known, and may be only part of the space")
        return _support(parser, variable, operand, "sum")
    sizes = [Name("n", subset).text] if subset else [name for name in ("n", "N") if name != variable.name]
    size = next((name for name in sizes if parser.is_declared(name) or name in parser.scope.seen), sizes[0])
    if not parser.guess(f"a {kind} over the data with no limits is read as from 1 to {size}"):
        raise parser.error(f"the {kind} over {variable} has no limits")
    return S.One, parser.symbol(size)


def read_limit(parser: Grammar) -> Any:
    parser.take()
    below, above = parser.scripts()
    sides, arrows = split(below or (), _ONE_SIDED)
    name = whole_name(sides[0])
    if texts(sides[0][:1]) == (r"\Delta",) and (changed := whole_name(sides[0][1:])):
        name = replace(changed, stem=f"Delta_{changed.stem}")
    if above is not None or len(arrows) != 1 or name is None:
        raise parser.error(r"expected a limit such as \lim_{x \to 0}")
    target, side = sides[1], _ONE_SIDED[arrows[0]]
    if len(target) > 1 and target[-1].text in ("+", "-"):
        target, side = target[: -2 if target[-2].text in ("^", "_") else -1], target[-1].text
    point = parser.scalar(target)
    variable = bound_symbol(parser, name.text)
    operand = _operand(parser, name, variable, "limit")[0]
    is_uneven = operand.has(sin, cos, tan, floor) or any(one.base.is_negative for one in operand.atoms(Pow))
    may_be_sequence = point.is_infinite and is_uneven and name.text in ("n", "N", "k", "m")
    if may_be_sequence and not parser.guess(f"{name.text} is read as growing through all real numbers"):
        raise parser.error("the limit of a sequence that oscillates is not read")
    return Limit(operand, variable, point, side or None)


READERS: dict[str, Callable[[Grammar], Any]] = {
    **dict.fromkeys(INTEGRALS, read_integral),
    r"\sum": read_sum,
    r"\prod": read_sum,
    r"\lim": read_limit,
}
