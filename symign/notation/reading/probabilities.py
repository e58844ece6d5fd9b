"""Probabilities of intervals, and distribution functions."""

from sympy import Abs, Expr, Integral, Le, S, Sum, Symbol, ceiling, erf, exp, floor, pi, sqrt

from symign.algebra.signs import assuming, is_negative, is_positive
from symign.notation.reading.calls import Call, conditioned, listed, presume
from symign.notation.reading.cursor import split
from symign.notation.reading.declared_laws import Distribution
from symign.notation.reading.distributions import density_at
from symign.notation.reading.expectations import Expectation, name_of
from symign.notation.reading.grammar import RELATIONS, Grammar
from symign.notation.reading.names import whole_name
from symign.notation.reading.supports import WHOLE_LINE, Supported
from symign.notation.reading.weights import check_subscript, law_given, point_for


def read_probability(parser: Grammar, call: Call) -> Expr | None:
    """The probability that a linear function of one declared variable lies in an interval."""
    event, given = conditioned(call.inside)
    parts, signs = split(event, RELATIONS)
    if not signs or not set(signs) <= {"=", "<", ">", r"\le", r"\ge"} or len(listed(event)) > 1 or call.above:
        return None
    sides = [parser.scalar(part) for part in parts]
    finder = Expectation(parser, None, given, *sides)
    found = {one for side in sides for one in finder.variables(side)}
    laws = {one: law_given(parser, name_of(one), given) for one in sorted(found, key=str)}
    if len(found) > 1:
        laws = {one: law for one, law in laws.items() if law or name_of(one)[0].isupper()}
    if len(laws) != 1 or not all(laws.values()):
        raise parser.error("a probability is read only of one variable with a declared law")
    [(variable, law)] = laws.items()
    assert law
    if call.below:
        check_subscript(parser, call.below, law, name_of(variable))
    if len(sides) == 2 and isinstance(sides[0], Abs) and not sides[1].has(variable) and signs != ["="]:
        if signs[0] not in ("<", r"\le"):
            sign = r"\le" if signs == [">"] else "<"
            return 1 - _probability(
                parser, law, variable, [-sides[1], sides[0].args[0], sides[1]], [sign] * 2
            )
        sides, signs = [-sides[1], sides[0].args[0], sides[1]], signs * 2
    return _probability(parser, law, variable, sides, signs)


def _probability(
    parser: Grammar, law: Distribution, variable: Expr, sides: list[Expr], signs: list[str]
) -> Expr:
    cuts = []
    point = point_for(variable, *sides)
    for left, sign, right in zip(sides, signs, sides[1:], strict=False):
        gap = (right - left if sign in ("<", r"\le") else left - right).xreplace({variable: point})
        slope = gap.diff(point)
        with assuming(*(fact for fact in parser.scope.facts if fact.is_Relational)):
            is_lower, is_upper = is_positive(slope), is_negative(slope)
        if slope.has(point) or not (is_lower or is_upper):
            raise parser.error("the event is not read as an interval")
        cuts.append((-gap.xreplace({point: S.Zero}) / slope, is_upper, sign in ("<", ">")))
    if signs == ["="]:
        density = density_at(parser, law, cuts[0][0])
        if isinstance(density, Supported) and density.discrete:
            return density
        presume(parser, f"one value of {variable} is read as having probability 0, not its density")
        return S.Zero
    if "=" in signs or len({is_upper for _, is_upper, _ in cuts}) < len(cuts):
        raise parser.error("the event is not read as an interval")
    return probability_between(parser, law, variable, cuts)


def probability_between(
    parser: Grammar, law: Distribution, variable: Expr, cuts: list[tuple[Expr, bool, bool]]
) -> Expr:
    """Each cut is a value, whether it is the upper end, and whether it is left out."""
    point = point_for(variable, *(cut[0] for cut in cuts), *law.arguments)
    density = density_at(parser, law, point)
    ends = list(WHOLE_LINE)
    for cut, is_upper, is_strict in cuts:
        ends[is_upper] = _whole_end(parser, cut, is_upper, is_strict) if density.discrete else cut
    if len(cuts) == 2:
        in_order = Le(*ends)
        if in_order is S.false:
            return S.Zero
        parser.require(in_order)
    if not density.discrete:
        return Integral(density, (point, *ends))
    count = Symbol(point.name, integer=True)
    return Sum(density.xreplace({point: count}), (count, *ends))


def _whole_end(parser: Grammar, cut: Expr, is_upper: bool, is_strict: bool) -> Expr:
    if not cut.is_number:
        parser.require(S.Integers.contains(cut))
        return cut + (-1 if is_upper else 1) * is_strict
    if is_upper:
        return ceiling(cut) - 1 if is_strict else floor(cut)
    return floor(cut) + 1 if is_strict else ceiling(cut)


def read_standard_normal(parser: Grammar, call: Call) -> Expr | None:
    name = whole_name(call.head)
    assert name
    is_taken = parser.is_declared(name.text) or name.text in {*parser.scope.definitions, *parser.scope.seen}
    if is_taken or call.bracket != "(" or call.below or call.above:
        return None
    if conditioned(call.inside)[1] or len(listed(call.inside)) > 1:
        return None
    kind = "density" if call.word == "φ" else "distribution function"
    if not parser.guess(f"{name.text} is read as the standard normal {kind}"):
        return None
    point = parser.scalar(call.inside)
    return exp(-(point**2) / 2) / sqrt(2 * pi) if call.word == "φ" else (1 + erf(point / sqrt(2))) / 2


def read_distribution_function(parser: Grammar, call: Call) -> Expr | None:
    subject = whole_name(call.below or ())
    if not subject or call.bracket != "(" or call.above or f"F_{subject.text}" in parser.scope.definitions:
        return None
    first, given = conditioned(call.inside)
    law = law_given(parser, subject.text, given)
    if law is None:
        return None
    return probability_between(parser, law, Symbol(subject.text), [(parser.scalar(first), True, False)])
