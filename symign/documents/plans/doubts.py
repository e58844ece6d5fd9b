"""Signs in a link, or in the words around it, that its failure would be no error."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Add, Derivative, I, Integral, Piecewise, Tuple, pi

from symign.core.claims import Approx, Claim
from symign.core.spaces import is_abstract
from symign.documents.domains import stem, unknowns
from symign.documents.items import CLAIM_HINT, Doubt, is_evaluation
from symign.documents.plans import wording
from symign.documents.plans.context import key_of, law_key
from symign.documents.plans.sides import Reader
from symign.documents.plans.versions import exhausts_guesses, is_arbitrary
from symign.documents.statements.chains import Chain
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Tokens, texts
from symign.notation.reading.names import head
from symign.verification.verdict import Status

_NUMBER = re.compile(r"[-+]?[\d.,{}]+(\\%)?")
_ACCENT = re.compile(r"_(?:bar|hat|tilde)")
_PLAIN_LEADS = ("", "and", "so", "then", "thus", "hence", "therefore", "since", "because", "but")
# Letters that are often matrices, events, operators or orders of size, for which arithmetic differs.
_UNSAFE_LETTERS = frozenset({*"AHIJOPQUWdo", "Sigma", "Lambda", "Delta"})
_SETTLED_FUNCTIONS = ("psi", "B", "Phi")
_COMPLEMENT_OF_PI = re.compile(r"1-\\pi(?![_^/])")
# Spellings that are read as arithmetic, but often mean something else. A space parts the tokens.
_LETTER = r"(?:[A-Za-z]|\\(?:alpha|beta|mu|nu|sigma|omega))"
_OTHER_MEANINGS = (
    (re.compile(rf"(?<!ln|og) {_LETTER} (?:' )?\\cdot {_LETTER} (?![(^_])"), "its dot may join vectors"),
    (re.compile(r"(?<!_) [A-Za-df-z] \^ (?:0|\{ (?:[a-z] )?0 (?:[a-z] )?\}) "), "its power may be an index"),
    (re.compile(r"(?:\||\\lvert) \\\{"), "its bars may count a set"),
)
_WIDE_SPACES = ("\\ ", r"\;", "~")
_TRIGONOMETRY = re.compile(r"\\(?:arc)?(?:sin|cos|tan)(?!h)")


@dataclass(frozen=True)
class Setting:
    """The sentence before a formula, and the words after it up to the next formula."""

    before: str = ""
    after: str = ""
    is_display: bool = True
    is_claimed: bool = False
    # The whole sentence, with the words inside the formula and those beyond later formulas.
    sentence: str = ""


def of_reading(reader: Reader, sides: Sequence[Tokens]) -> Iterator[Doubt]:
    """What even a hint `claim` cannot remove."""
    readings = [reading for side in sides if (reading := reader.explicit(side))]
    for side in sides:
        if not reader.explicit(side):
            yield Doubt(Status.SKIPPED, reader.fault(side))
    for reading in readings:
        is_alone = not all(is_abstract(one.expression) for one in readings)
        if is_alone and any(map(is_arbitrary, reading.guesses)):
            yield Doubt(
                Status.SKIPPED, r"a distribution is not known; a hint `assume X \sim ...` would give it"
            )
        elif (guesses := [one for one in reading.guesses if not is_arbitrary(one)]) and not exhausts_guesses(
            reader, *sides
        ):
            yield Doubt(
                Status.UNDECIDED,
                f"it does not hold as read, but the reading is a guess: {guesses[0]}; "
                "a hint `assume` or `define` would say what the name is",
            )
        elif any(len(limit) < 3 for node in reading.expression.atoms(Integral) for limit in node.limits):
            yield Doubt(Status.SKIPPED, "an integral has no limits; write them to have it checked")


def of_role(chain: Chain, place: int, setting: Setting, claim: Claim) -> Iterator[Doubt]:
    """What the relation and the words say."""
    relation = chain.relations[place].text
    if relation == r"\approx" and (unknowns(claim) or not isinstance(claim, Approx)):
        yield _skipped("an approximation, whose accuracy is not stated")
    if relation == "!=!":
        yield _skipped("taken as an equation to solve")
    if relation == ":=":
        yield Doubt(Status.DEFINITION, "a definition")
    if words := wording.disowns(setting.sentence):
        yield _skipped(f'it may not be meant to hold exactly: the text says "{words}"')
    words = wording.names_regime(setting.sentence)
    if words and unknowns(claim) and not any(r"\lim" in texts(side) for side in chain.sides):
        yield _skipped(f'it may be meant only in a limit: the text says "{words}"')
    if len(chain.relations) == 1 and unknowns(claim):
        words = wording.poses_equation(setting.before) or ("" if chain.lead in _PLAIN_LEADS else chain.lead)
        is_result = is_evaluation(claim) and not claim.has(Derivative) and bool(unknowns(claim.rhs))
        if words and not (is_result and setting.is_display and wording.follows_premise(setting.before)):
            yield _skipped(f'taken as a condition or an equation to solve: it follows "{words}"')
    keys = [key_of(side) for side in chain.sides[place : place + 2]]
    if all(map(_NUMBER.fullmatch, keys)):
        yield _skipped("it only sets one number beside another")
    if not setting.is_display and place == 0 and wording.ends_in_operation(setting.before):
        yield _skipped("its left side may begin in the text")
    is_last = place == len(chain.relations) - 1
    if (
        not setting.is_display
        and is_last
        and _NUMBER.fullmatch(keys[1])
        and wording.may_be_unit(setting.after)
    ):
        yield _skipped("the word after it may be a unit")
    if claim.has(I) and not any("i" in texts(side) for side in chain.sides):
        yield _skipped("a side is not real as read")
    if claim.has(pi) and any(_COMPLEMENT_OF_PI.search(key_of(side)) for side in chain.sides):
        yield _skipped("its π may be a probability")
    yield from map(_skipped, _other_meanings(chain, place, claim))
    if place == 0 and wording.stipulates(setting.before):
        yield _skipped("the text may make it true by definition")
    if not unknowns(claim) and any(map(_TRIGONOMETRY.search, keys)):
        yield _skipped("its angles may be in degrees")


def _other_meanings(chain: Chain, place: int, claim: Claim) -> Iterator[str]:
    sides = chain.sides[place : place + 2]
    spelled = [f" {' '.join(texts(clean(side)))} " for side in sides]
    yield from (reason for pattern, reason in _OTHER_MEANINGS if any(map(pattern.search, spelled)))
    if len({tuple(sorted(text.lstrip(" -").split())) for text in spelled}) == 1 and not claim.has(Add):
        yield "its factors or indices may not commute"
    if chain.relations[place].text == r"\equiv" and not unknowns(claim):
        yield "it may be a congruence"
    for side in set(sides).intersection(chain.sides[1:-1]):
        if any(token.text in _WIDE_SPACES and head(side[at + 1 :]) for at, token in enumerate(side) if at):
            yield "a new statement may begin after a space"
    for node in claim.atoms(Integral):
        edges = Tuple(*(case.cond for cases in node.atoms(Piecewise) for case in cases.args)).free_symbols
        ends = Tuple(*node.limits).free_symbols
        if edges - ends and len(ends) > len(node.limits):
            yield "its limits may lie in a certain order with the edges of its cases"


def of_symbols(reader: Reader, sides: Sequence[Tokens], claim: Claim) -> Iterator[Doubt]:
    """Symbols that are not accounted for."""
    context = reader.context
    readings = [reading for side in sides if (reading := reader.reading(side))]
    symbols = set().union(*(unknowns(reading.expression) for reading in readings))
    names = sorted(map(str, symbols))
    used = [name for reading in readings for name in reading.used]
    conventions = [words.partition(" ")[0] for reading in readings for words in reading.conventions]
    for name in conventions:
        if name not in _SETTLED_FUNCTIONS:
            yield _unaccounted(name, "may not be the special function of that name")
    for name in [*names, *conventions]:
        if name in context.opaque:
            yield _unaccounted(name, "was defined by something that could not be read")
    for side in sides:
        written, bare = reader.explicit(side, "written"), reader.explicit(side, "bare")
        if not written or not bare or written.expression != bare.expression:
            called = written.used if written else used
            for name in filter(context.is_stale, [*called, *(law_key(token.text) for token in side)]):
                yield _unaccounted(name, "was given too far back")
    if _is_unbalanced(reader, sides):
        for name in filter(context.is_stale, used):
            yield _unaccounted(name, "was given too far back")
    for name in names:
        has_kin = any(other != name and stem(other) == stem(name) for other in names)
        if has_kin and (_ACCENT.search(name) or claim.has(Derivative)):
            yield _unaccounted(name, "may depend on the other symbols")
        if (law := reader.scope.laws.variables.get(name)) and law.row == "bernoulli":
            yield _unaccounted(name, "is only 0 or 1")
        if stem(name) in _UNSAFE_LETTERS:
            yield _unaccounted(name, "may not be a number")


def _is_unbalanced(reader: Reader, sides: Sequence[Tokens]) -> bool:
    """Whether it takes definitions to give both sides the same symbols."""
    left, right = (reader.explicit(side, "written") for side in sides)
    return not left or not right or unknowns(left.expression) != unknowns(right.expression)


def _skipped(reason: str) -> Doubt:
    return Doubt(Status.SKIPPED, f"{reason}; {CLAIM_HINT}")


def _unaccounted(name: str, why: str) -> Doubt:
    return Doubt(
        Status.SKIPPED,
        f"a symbol is not accounted for: {name} {why}; a hint `define` or `claim` would settle it",
    )
