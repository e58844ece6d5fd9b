r"""Named distributions: as densities, in `X \sim ...`, and under their rival parametrisations."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, product
from typing import TypeVar

from sympy import Dummy, Expr, S, Symbol

from symign.notation.reading import laws
from symign.notation.reading.abstract_points import Joint
from symign.notation.reading.calls import Call, conditioned, listed, made, presume, read_word, whole_call
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Cursor, ReadError, Tokens, shown, texts
from symign.notation.reading.declarations import Declarations, Definition
from symign.notation.reading.declared_laws import Distribution
from symign.notation.reading.grammar import Grammar
from symign.notation.reading.identifiers import read_identifier
from symign.notation.reading.names import Name, read_name, whole_name
from symign.notation.reading.parser import Reading, parse, reading_of
from symign.notation.reading.supports import Supported, supported

AnyScope = TypeVar("AnyScope", bound=Declarations)
_SURE_LETTERS = {"N", "U", "t", "χ", "Γ"}
_SAMPLE_INDICES = {"i", "j", "k", "n", "t"}
_MATRICES = {"I", "I_n", "I_d", "I_D", "I_p", "I_k", "Sigma", "Lambda", "K", "C"}
_MOST_RIVALS = 12


def read_density(parser: Grammar, call: Call) -> Expr | None:
    """A density such as Gam(x | a, b). Single letters, as in B(x; a, b), are too often other functions."""
    point, given = conditioned(call.inside)
    row = laws.row_of(call.word, len(given))
    is_letter = len(call.word) == 1 and call.word != "N"
    if (
        row is None
        or call.below
        or not call.bracket
        or _is_discrete_uniform(row, call)
        or len(listed(point)) > 1
        or (is_letter and call.font != "cal")
    ):
        return None
    if is_letter and call.word != "U" and _definition(parser.scope, call.head, len(given) + 1):
        return None
    law = Distribution(row, tuple(call.head), tuple(map(parser.scalar, given)))
    value = density_at(parser, law, parser.scalar(point))
    return value if call.above is None else parser.raised(value, call.above)


def read_law(parser: Grammar, tokens: Tokens) -> Distribution | None:
    """A distribution such as Gam(a, b) or χ²_n. A point, as in N(x | 0, 1), is passed over."""
    call = whole_call(tokens)
    if call is None or call.above or (call.below and call.bracket):
        return None
    arguments = conditioned(call.inside)[1] or listed(call.inside if call.bracket else call.below or ())
    row = laws.row_of(call.word, len(arguments))
    if row is None or not all(arguments) or _is_discrete_uniform(row, call):
        return None
    return Distribution(row, tuple(call.head), tuple(map(parser.scalar, arguments)))


def _is_discrete_uniform(row: str, call: Call) -> bool:
    return row == "uniform" and call.bracket == r"\{"


def density_at(parser: Grammar, law: Distribution, point: Expr) -> Expr:
    """The author's own definition wins over the table, which then gives only the support."""
    forms = laws.forms_for(law.row, law.arguments)
    definition = _definition(parser.scope, law.word, len(law.arguments) + 1)
    for guess in law.guesses:
        presume(parser, guess)
    for matrix in sorted(_MATRICES & {str(one) for value in law.arguments for one in value.free_symbols}):
        presume(parser, f"{matrix} is read as a number, not a matrix")
    if definition:
        rivals = [form.law(law.arguments, Dummy()) for form in forms or laws.FORMS[law.row]]
        if len({(one.low, one.high) for one in rivals}) > 1:
            presume(parser, f"{shown(law.word)} is read as starting at {rivals[0].low}")
        formula = _authored(parser, definition, law, point)
        return supported(rivals[0]._replace(formula=formula), point, authored=True)
    if not forms:
        raise parser.error(f"the parameters of {shown(law.word)} are outside their ranges")
    word = read_word(Cursor(law.word))[0]
    if len(word) == 1 and word not in _SURE_LETTERS:
        presume(parser, f"{shown(law.word)} is read as the {law.row} distribution")
    form = forms[parser.choose(law.row, len(forms))]
    for fact in form.conditions(law.arguments):
        parser.require(fact)
    return supported(form.law(law.arguments, Dummy()), point)


def _definition(scope: Declarations, word: Tokens, count: int) -> Definition | None:
    name = whole_name(word)
    found = scope.definitions.get(name.text, ()) if name else ()
    return next((one for one in found if len(one.parameters) == count), None)


def _authored(parser: Grammar, definition: Definition, law: Distribution, point: Expr) -> Expr:
    values = {f"argument{place}": value for place, value in enumerate((point, *law.arguments))}
    signs = ["(", *definition.separators]
    words = [word for sign, name in zip(signs, values, strict=True) for word in (sign, rf"\mathrm{{{name}}}")]
    with parser.binding(values), parser.inside([*law.word, *made(*words, ")")]):
        name = read_name(parser)
        assert name
        return read_identifier(parser, name, 0)


def declare(
    scope: Declarations, left: Tokens, right: Tokens, name: str = "", independent: bool = False
) -> bool:
    r"""Take in `left \sim right`, a law that may have a `name`. An unknown law only drops the older one."""
    subjects, given = conditioned(clean(left))
    parts = listed(subjects)
    found = [whole_name(part) for part in parts if texts(part) != (r"\dots",)]
    variables = [one for one in found if one and not one.is_vector]
    law = _stated_law(scope, right) if variables and len(variables) == len(found) else None
    for variable in variables:
        declared = scope.laws
        if not name:
            declared = declared.without(variable.text).without(variable.text.lower()).without(variable.family)
        scope.laws = declared
        if law is None or any(
            str(one) == variable.text for value in law.arguments for one in value.free_symbols
        ):
            continue
        is_sample = len(found) < len(parts) or _is_sample(variable, law)
        key = variable.family if is_sample else variable.text
        conditions = frozenset(map(condition_name, given))
        own = replace(law, variable=key, given=conditions, sample=is_sample, independent=independent)
        if name:
            scope.laws = replace(declared, named={**declared.named, name: own})
        else:
            scope.laws = replace(declared, variables={**declared.variables, key: own})
    return law is not None


def condition_name(tokens: Tokens) -> str:
    name = whole_name(tokens)
    return name.text if name else shown(tokens)


def _is_sample(variable: Name, law: Distribution) -> bool:
    index = shown(variable.index)
    symbols = [str(one) for value in law.arguments for one in value.free_symbols]
    return index in _SAMPLE_INDICES and not any(index in (one, one.partition("_")[2]) for one in symbols)


def _stated_law(scope: Declarations, right: Tokens) -> Distribution | None:
    try:
        with reading_of(right, scope) as parser:
            name = whole_name(parser.tokens)
            law = (name and scope.laws.named.get(name.text)) or read_law(parser, parser.tokens)
    except ReadError:
        return None
    forms = laws.forms_for(law.row, law.arguments) if law else []
    if (
        not law
        or not forms
        or parser.record.unknown
        or any(value.has(Joint, Supported) for value in law.arguments)
    ):
        return None
    facts = forms[0].conditions(law.arguments)
    scope.facts += [fact for fact in dict.fromkeys(facts) if fact is not S.true and fact not in scope.facts]
    scope.seen |= {one.name for value in law.arguments for one in value.atoms(Symbol)}
    return replace(law, guesses=(*law.guesses, *parser.record.guesses))


def bind_density(scope: Declarations, left: Tokens, right: Tokens) -> bool:
    """Take in `P = N(0, 1)`, or `p(x) = N(x | 0, 1)`, which for the letter p also gives x its law."""
    cursor = Cursor(clean(left))
    name = read_name(cursor)
    inside = cursor.group() if cursor.peek() == "(" else ()
    call = whole_call(clean(right))
    if name is None or cursor.peek() or call is None or (len(call.word) == 1 and call.word != "N"):
        return False
    point, given = conditioned(call.inside)
    if not inside:
        return not given and declare(scope, made("x"), right, name.text)
    if not given or texts(point) != texts(conditioned(inside)[0]):
        return False
    return declare(scope, inside, right, name.text) and (name.text != "p" or declare(scope, inside, right))


def rivals(scope: AnyScope, *formulas: Tokens) -> list[AnyScope]:
    """The scope under each parametrisation of the laws that `formulas` use, the usual one first."""
    return [scope, *other_conventions(scope, [parse(formula, scope) for formula in formulas])]


def other_conventions(scope: AnyScope, readings: Iterable[Reading]) -> list[AnyScope]:
    """Those that differ from the usual reading in one law come first."""
    counts = dict(sorted(choice for reading in readings for choice in reading.choices))
    choices = sorted(islice(product(*map(range, counts.values())), 4096), key=lambda one: sum(map(bool, one)))
    scopes = []
    for choice in choices[1:_MOST_RIVALS]:
        scopes.append(scope.copy())
        scopes[-1].laws = replace(scope.laws, choices=dict(zip(counts, choice, strict=True)))
    return scopes
