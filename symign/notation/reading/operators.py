"""Sums, products and limits, and how far they reach."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sympy import Add, Basic, Indexed, Integer, Mul, Pow, Product, S, Sum, Symbol, cos, floor, sin, tan

from symign.core.operators import Limit
from symign.notation.reading import building
from symign.notation.reading.conditions import interval
from symign.notation.reading.cursor import Tokens, nesting, outermost, shown, split, texts
from symign.notation.reading.functions import BRACKETS
from symign.notation.reading.grammar import RELATIONS, TIMES, Grammar
from symign.notation.reading.integrals import (
    INTEGRALS,
    bound_symbol,
    is_everywhere,
    read_integral,
    scalar_operand,
    support,
)
from symign.notation.reading.meanings import hold_fixed
from symign.notation.reading.names import Name, whole_name

_BINDERS = {r"\sum", r"\prod", r"\lim", *INTEGRALS}
_ONE_SIDED = {r"\downarrow": "+", r"\searrow": "+", r"\uparrow": "-", r"\nearrow": "-", r"\to": ""}
_MOST_UNROLLED = 24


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
    return scalar_operand(parser, building.total(terms)), outside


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
    subset = region if member and not ends and not is_everywhere(parser, region, names[0]) else ()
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
    """The index and its values in `x \\in \\{-1, 1\\}` or `x = \\pm 1`."""
    signed = [token for token in below if token.text not in (r"\{", r"\}")]
    if texts(signed[-3:]) in [(sign, r"\pm", "1") for sign in ("=", r"\in")] and (
        spin := whole_name(signed[:-3])
    ):
        return spin, [S.NegativeOne, S.One]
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
        return support(parser, variable, operand, "sum")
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
    hold_fixed(parser, name, variable, operand)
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
