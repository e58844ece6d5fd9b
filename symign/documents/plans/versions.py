"""The ways to read two sides: with and without definitions, in each parametrisation and base of log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from sympy import Basic, S, Tuple
from sympy.core.function import AppliedUndef

from symign.core.claims import Claim, Less, LessEqual
from symign.core.spaces import Field, Functional
from symign.documents.domains import Facts, relevant, unknowns
from symign.documents.items import Version
from symign.documents.plans.sides import Reader, hides_dependence, is_explicit
from symign.notation.reading.cursor import ReadError, Tokens
from symign.notation.reading.distributions import other_conventions
from symign.notation.reading.parser import Reading, parse
from symign.notation.reading.relations import claim_of
from symign.notation.reading.scope import Scope
from symign.notation.reading.tokens import tokenize

EQUALITIES = ("=", ":=", r"\equiv", "!=!")
ORDERS = ("<", r"\le", ">", r"\ge")
_MOST_GUESSES = 2


class Pair(NamedTuple):
    """Both sides under one way of reading."""

    left: Reading
    right: Reading
    remarks: tuple[str, ...] = ()
    is_guess: bool = False
    reservation: str = ""


def versions_of(
    reader: Reader, left: Tokens, relation: str, right: Tokens, guard: Sequence[Basic]
) -> list[Version]:
    bare = [one and one.expression for one in (reader.reading(left, "bare"), reader.reading(right, "bare"))]
    found: list[Version] = []
    for pair in _distinct_pairs(reader, left, right):
        try:
            claim, facts = _claim(pair, relation, (*reader.context.facts, *guard))
        except ReadError:
            continue
        used = dict.fromkeys((*pair.left.used, *pair.right.used))
        guesses = [one for side in pair[:2] for one in (*side.guesses, *side.leanings) if not pair.remarks]
        remarks = (*_origins(reader, used), *dict.fromkeys(guesses), *pair.remarks)
        is_carried = bare != [pair.left.expression, pair.right.expression]
        reservation = pair.reservation
        if reader.context.particular.intersection(used) and any(_is_general(one.claim) for one in found):
            reservation = f"it holds only for particular values: {'; '.join(remarks)}"
        found.append(Version(claim, facts, remarks, is_carried, pair.is_guess, reservation=reservation))
        # A condition in the text may have been meant for another formula.
        if (
            len(found) == 1
            and (fewer := _claim(pair, relation, (*reader.context.hinted.facts, *guard))[1]) != facts
        ):
            found.append(Version(claim, fewer, remarks, is_carried, pair.is_guess, is_direct=False))
    return found


def exhausts_guesses(reader: Reader, *sides: Tokens) -> bool:
    """Whether every other way to settle the guesses is an explicit version too, so that none is left."""
    guesses = _noted(reader, sides)
    if len(guesses) > _MOST_GUESSES or any(map(is_arbitrary, guesses)):
        return False
    try:
        others = [parse(side, _reversing(reader, some)) for some in _subsets(guesses) for side in sides]
    except ReadError:
        return False
    return all(is_explicit(one) and set(one.guesses) <= set(guesses) for one in others)


def _distinct_pairs(reader: Reader, left: Tokens, right: Tokens) -> list[Pair]:
    """The likeliest come first. Undefined functions are kept only where both sides have the same."""
    found: dict[tuple[Basic, Basic], Pair] = {}
    for pair in _pairs(reader, left, right):
        # A value from elsewhere may have put a zero into a denominator.
        is_hidden = any(
            hides_dependence(side.expression) or (side.used and side.expression.has(S.NaN, S.ComplexInfinity))
            for side in pair[:2]
        )
        if set(pair.left.unknown) == set(pair.right.unknown) and not is_hidden and _has_one_arity(pair):
            found.setdefault((pair.left.expression, pair.right.expression), pair)
    explicit = [pair for pair in found.values() if not pair.left.unknown]
    return explicit or list(found.values())[:2]


def _pairs(reader: Reader, left: Tokens, right: Tokens) -> Iterator[Pair]:
    is_read = False
    for way in ("written", "general", "defined", "bare"):
        first, second = reader.reading(left, way), reader.reading(right, way)
        if first and second:
            is_read = True
            yield Pair(first, second)
            yield from _with_number_pi(first, second)
    if not is_read:
        return
    sides = left, right
    moving = [side for side in sides if _noted(reader, [side], "choices")]
    for rival in other_conventions(reader.scope, _usual(reader, moving)):
        yield from _otherwise(
            reader, sides, moving, rival, "the distributions have their other usual parameters"
        )
    for kind in ("guesses", "leanings"):
        guesses = [guess for guess in _noted(reader, sides, kind) if not is_arbitrary(guess)]
        for some in _subsets(guesses[:_MOST_GUESSES]):
            moving = [side for side in sides if set(some) & set(_noted(reader, [side], kind))]
            remark = f"not in the usual reading, where {' and '.join(some)}"
            reservation = f"it needs brackets: it fails if {' and '.join(some)}" * (kind == "leanings")
            for pair in _otherwise(reader, sides, moving, _reversing(reader, some), remark):
                yield pair._replace(reservation=reservation)
    for base in ("2", "10"):
        rebased = _in_base(left, base), _in_base(right, base)
        if rebased != sides:
            yield from _otherwise(reader, rebased, (), reader.scope, f"log is to base {base}")


def _otherwise(
    reader: Reader, sides: Sequence[Tokens], moving: Sequence[Tokens], scope: Scope, remark: str
) -> Iterator[Pair]:
    """The pairs with the `moving` sides read in another scope."""
    has_definitions = any(one and one.used for one in map(reader.reading, sides))
    for way in ("written", "defined") if has_definitions else ("defined",):
        try:
            left, right = (
                parse(side, scope, way == "defined") if side in moving else reader.reading(side, way)
                for side in sides
            )
        except ReadError:
            continue
        if left and right:
            yield Pair(left, right, (remark,), is_guess=True)


def _origins(reader: Reader, names: Iterable[str]) -> Iterator[str]:
    by_line: dict[int | None, list[str]] = {}
    for name in names:
        by_line.setdefault(reader.context.lines.get(name), []).append(name)
    for line, (*others, last) in by_line.items():
        subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        yield f"{subject} as defined " + (f"at line {line}" if line else "by a hint")


def _usual(reader: Reader, sides: Sequence[Tokens]) -> list[Reading]:
    return [one for side in sides if (one := reader.reading(side) or reader.reading(side, "bare"))]


def _noted(reader: Reader, sides: Sequence[Tokens], kind: str = "guesses") -> list:
    """The guesses, leanings or choices that the usual readings rest on."""
    return list(dict.fromkeys(note for one in _usual(reader, sides) for note in getattr(one, kind)))


def _reversing(reader: Reader, guesses: Iterable[str]) -> Scope:
    other = reader.scope.copy()
    other.reversed_guesses = frozenset(guesses)
    return other


def _with_number_pi(left: Reading, right: Reading) -> Iterator[Pair]:
    """A prior called π is the number again in a formula that has no other density."""
    fields = Tuple(left.expression, right.expression).atoms(Field)
    if [field.name for field in fields] == ["pi"]:
        number = dict.fromkeys(fields, S.Pi)
        if not any(side.expression.has(Functional) for side in (left, right)):
            first, second = (
                replace(side, expression=side.expression.xreplace(number)) for side in (left, right)
            )
            yield Pair(first, second, ("pi is the number here",))


def is_arbitrary(guess: str) -> bool:
    """Whether a guess only takes a density or a variable to be any at all."""
    return "arbitrary" in guess


def _subsets(guesses: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (some for size in range(len(guesses)) for some in combinations(guesses, size + 1))


def _is_general(claim: Claim) -> bool:
    """Whether it has the form of an identity or a bound, which one set of values does not bear out."""
    left, right = unknowns(claim.lhs), unknowns(claim.rhs)
    return bool(left & right) if isinstance(claim, Less | LessEqual) else bool(left) and left == right


def _claim(pair: Pair, relation: str, facts: Sequence[Basic]) -> tuple[Claim, Facts]:
    """An added constant is left out here, since the symbols that it is free of have yet to be found."""
    left, right = (replace(side, has_constant=False) for side in (pair.left, pair.right))
    if relation == r"\approx" and right.expression.is_Integer and not right.printed:
        right = replace(right, printed=str(right.expression))
    claim, known = claim_of(left, "=" if relation in EQUALITIES else relation, right, facts)
    # A condition that the text repeats does not prove itself.
    others = [fact for fact in known if not (hasattr(fact, "lts") and (fact.lts, fact.gts) == claim.args)]
    return claim, relevant(others, claim)


def _has_one_arity(pair: Pair) -> bool:
    """Whether each undefined function is one function, which the p of p(x) and p(x, y) is not."""
    calls = Tuple(pair.left.expression, pair.right.expression).atoms(AppliedUndef)
    return len({(call.func, len(call.args)) for call in calls}) == len({call.func for call in calls})


def _in_base(side: Tokens, base: str) -> Tokens:
    solid = [token for token in side if token.text != " "]
    if not any(token.text == r"\log" for token in solid):
        return tuple(side)
    tokens = []
    for token, following in zip(solid, [*solid[1:], None], strict=True):
        is_bare = token.text == r"\log" and following is not None and following.text != "_"
        tokens += [token, *(tokenize(f"_{{{base}}}", token.file, token.line) if is_bare else ())]
    return tuple(tokens)
