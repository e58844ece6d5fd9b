"""Entropies and divergences, as integrals and sums, or as symign's functionals of abstract densities."""

from sympy import Expr, S, Symbol, log

from symign.core import distances
from symign.core.functionals import Deviation, Entropy, Renyi
from symign.core.spaces import ProductSpace, is_abstract
from symign.notation.reading.abstract import has_spaces, read_region
from symign.notation.reading.abstract_points import joint
from symign.notation.reading.calls import Call, conditioned, listed, presume
from symign.notation.reading.cursor import Tokens, shown, split, texts
from symign.notation.reading.grammar import Grammar
from symign.notation.reading.meanings import definitions_for
from symign.notation.reading.names import whole_name
from symign.notation.reading.supports import Supported, overhangs
from symign.notation.reading.weights import Weight, law_given, law_weight, point_for, read_weight

_DISTANCES = {
    ("D", r"\mathrm{H}"): distances.Hellinger,
    ("D", r"\mathrm{B}"): distances.Bhattacharyya,
    ("D", r"\chi^2"): distances.ChiSquared,
    ("H", r"\times"): distances.CrossEntropy,
}


def _in_units(parser: Grammar, nats: Expr) -> Expr:
    return nats / log(2) if parser.choose("unit of information", 2) else nats


def _pair(tokens: Tokens, separators: set[str]) -> list[Tokens]:
    """The two sides of a divergence, between which `||` is two tokens."""
    parts, signs = split(tokens, separators | {"|", r"\mid"})
    if len(parts) == 3 and not parts[1]:
        return [parts[0], parts[2]]
    return parts if len(parts) == 2 and (signs[0] in separators or "," in separators) else []


def _weights(parser: Grammar, sides: list[Tokens]) -> tuple[Weight, Weight]:
    first = read_weight(parser, sides[0])
    second = first and read_weight(parser, sides[1], first.points)
    if first and second and first.points != second.points:
        first = read_weight(parser, sides[0], second.points)
    if not first or not second or first.points != second.points:
        raise parser.error(
            f"{shown(sides[0])} and {shown(sides[1])} are not known as densities of one variable"
        )
    if len({one.discrete for weight in (first, second) for one in weight.density.atoms(Supported)}) > 1:
        raise parser.error("one of the laws is discrete and the other continuous")
    return first, second


def _relative_entropy(p: Weight, q: Weight) -> Expr:
    return (
        S.Infinity if overhangs(p.density, q.density) else p.integral(p.density * log(p.density / q.density))
    )


def read_information(parser: Grammar, call: Call) -> Expr | None:
    below = shown(call.below or ())
    if not call.bracket:
        return None
    if len(sides := split(call.inside, {":"})[0]) == 2 and call.below and "KL" not in below:
        return _read_own(parser, call, sides)
    is_kl = call.word in ("KL", "DKL") or (call.word in ("D", "d") and "KL" in below)
    if is_kl or (call.word == "D" and not below):
        sides = _pair(call.inside, {r"\|", r"\parallel", *([",", ":", ";"] if is_kl else [])})
        if not sides or call.above:
            return None
        p, q = _weights(parser, sides)
        return _in_units(parser, _relative_entropy(p, q))
    if call.word in parser.scope.definitions or (not call.font and parser.is_declared(call.word)):
        return None
    if call.word == "I" and not below and not call.above and len(sides := split(call.inside, {";"})[0]) == 2:
        whole, rest = _entropy_of(parser, sides[0], []), _entropy_of(parser, sides[0], listed(sides[1]))
        return None if whole is None or rest is None else _in_units(parser, whole - rest)
    return _read_entropy(parser, call) if call.word in ("H", "h") else None


def _over(parser: Grammar, call: Call) -> ProductSpace | None:
    if call.above is None:
        return None
    region = read_region(parser, call.above[1:-1]) if call.above[0].text == "[" else None
    if not region:
        raise parser.error(f"the superscript of {call.word} is no region")
    return ProductSpace(*region)


def _read_own(parser: Grammar, call: Call, sides: list[Tokens]) -> Expr | None:
    """I_δ(p : q), R_α(p : q) and the classical distances."""
    assert call.below
    distance = _DISTANCES.get((call.word, "".join(texts(call.below))))
    if distance is None and call.word not in ("I", "R"):
        return None
    is_concrete = any((name := whole_name(side)) and definitions_for(parser, name, 1) for side in sides)
    if has_spaces(parser) and not is_concrete:
        p, q = map(parser.scalar, sides)
        if is_abstract(p) or is_abstract(q):
            if distance:
                return distance(p, q, _over(parser, call))
            kind = Deviation if call.word == "I" else Renyi
            return kind(parser.scalar(call.below), p, q, _over(parser, call))
    if call.word != "I" or call.above:
        return None
    order, (first, second) = parser.scalar(call.below), _weights(parser, sides)
    presume(parser, "I is read as the δ-information deviation")
    if order == 0:
        order, first, second = order + 1, second, first
    p, q = first.density, second.density
    if order == 1:
        return second.integral(q) - first.integral(p) + _relative_entropy(first, second)
    if not order.is_number:
        # The formula has no value at 0 and 1, and beyond them its last integral may diverge.
        parser.require(order > 0)
        parser.require(order < 1)
    masses = order * first.integral(p) + (1 - order) * second.integral(q)
    return (masses - first.integral(p**order * q ** (1 - order))) / (order * (1 - order))


def _read_entropy(parser: Grammar, call: Call) -> Expr | None:
    subject, given = conditioned(call.inside)
    parts = listed(subject)
    is_marked = bool(call.font) or (call.bracket == "[" and call.word == "H")
    names = [whole_name(part) for part in parts]
    is_vector = all(name and name.is_vector for name in names)
    if call.below:
        points = tuple(point_for(Symbol(name.text)) for name in names if name)
        is_plain = is_marked and all(names) and not given and not call.above
        weight = read_weight(parser, call.below, points) if is_plain else None
        return weight and _in_units(parser, -weight.integral(weight.density * log(weight.density)))
    if (
        not given
        and len(parts) <= 2
        and (call.word == "H" or is_marked)
        and not is_vector
        and (weight := read_weight(parser, parts[0]))
    ):
        if len(parts) == 1 and not weight.points:
            return Entropy(weight.density, _over(parser, call))
        p, q = _weights(parser, parts) if len(parts) == 2 else (weight, weight)
        return None if call.above else _in_units(parser, -p.integral(p.density * log(q.density)))
    if call.above or not (
        is_marked
        or (is_vector and call.word == "H")
        or all(name and len(name.stem) == 1 and name.stem.isupper() for name in names)
    ):
        return None
    if call.word == "h" and not is_marked:
        presume(parser, f"h({shown(call.inside)}) is read as an entropy")
    value = _entropy_of(parser, subject, given)
    return None if value is None else _in_units(parser, value)


def _entropy_of(parser: Grammar, subject: Tokens, given: list[Tokens]) -> Expr | None:
    """The entropy of variables, which given others is also averaged over them."""
    found = [whole_name(part) for part in (*listed(subject), *given)]
    names = [name.text for name in found if name and name.text not in parser.scope.definitions]
    if len(names) < len(found):
        return None
    points = [point_for(Symbol(name)) for name in names]
    if len(names) == 1 and (law := law_given(parser, names[0], [])):
        weight = law_weight(parser, law, point_for(Symbol(names[0]), *law.arguments))
        return -weight.integral(weight.density * log(weight.density))
    count = len(points) - len(given)
    weight = Weight(joint("p", points, []), tuple(dict.fromkeys(points)))
    return -weight.integral(weight.density * log(joint("p", points[:count], points[count:])))
