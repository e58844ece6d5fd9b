"""The ways to read two sides: with and without definitions, in each parametrisation and base of log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from sympy import Basic, Derivative, Expr, S, Tuple
from sympy.core.function import AppliedUndef

from symign.core.claims import Claim, Less, LessEqual
from symign.core.spaces import Field, Functional, is_abstract
from symign.documents.domains import Facts, relevant, unknowns
from symign.documents.items import Version
from symign.documents.plans.context import Context
from symign.documents.statements.chains import UNCLEAR_BREAK
from symign.notation.reading.cursor import ReadError, Tokens
from symign.notation.reading.distributions import other_conventions
from symign.notation.reading.entries import with_entries
from symign.notation.reading.parser import Reading, parse
from symign.notation.reading.relations import claim_of
from symign.notation.reading.scope import Scope
from symign.notation.reading.tokens import tokenize

EQUALITIES = ("=", ":=", r"\equiv", "!=!")
ORDERS = ("<", r"\le", ">", r"\ge")
_MOST_GUESSES = 2
_MOST_DECIMALS = 16


class Pair(NamedTuple):
    """Both sides under one way of reading."""

    left: Reading
    right: Reading
    remarks: tuple[str, ...] = ()
    is_guess: bool = False
    reservation: str = ""


class Reader:
    """Reads the sides of one chain, each at most once in each way."""

    def __init__(self, context: Context, sides: Sequence[Tokens]) -> None:
        self.context = context
        self._sides = sides
        self.scope = self._observing(context.scope)
        self._readings: dict[tuple[Tokens, str], Reading | ReadError] = {}

    @cached_property
    def bare(self) -> Scope:
        """The scope without anything that the text has said."""
        return self._observing(self.context.hinted)

    @cached_property
    def general(self) -> Scope:
        """The scope without the particular values."""
        twin = self.scope.copy()
        for name in self.context.particular:
            twin.definitions.pop(name, None)
        return twin

    def concrete(self, side: Tokens) -> Reading | None:
        """The reading, if it is explicit and about no arbitrary density."""
        found = self.explicit(side)
        return None if found is None or is_abstract(found.expression) else found

    def reading(self, side: Tokens, way: str = "defined") -> Reading | None:
        """A side with all that is "defined" put in, or only the "general", or as "written", or "bare"."""
        found = self._outcome(side, way)
        return found if isinstance(found, Reading) else None

    def explicit(self, side: Tokens, way: str = "defined") -> Reading | None:
        """The reading, if it leaves nothing unknown but the values of its symbols."""
        found = self.reading(side, way)
        return found if found and _is_explicit(found) else None

    def fault(self, side: Tokens) -> str:
        """Why a side is not explicit, and the hint that would help."""
        found = self._outcome(side, "defined")
        if isinstance(found, ReadError) and found.token and found.token.text == UNCLEAR_BREAK:
            return "a line may or may not go on from the one before; a sign such as \\times would settle it"
        if isinstance(found, ReadError):
            return f"a side could not be read: {found}; a hint `define` can give a meaning to a notation"
        if found.unknown:
            names = ", ".join(found.unknown)
            return f"a function is not defined: {names}; a hint `define` or `density` would do that"
        return "a derivative is of a name whose formula is not known; a hint `define` would give it"

    def pairs(self, left: Tokens, right: Tokens) -> list[Pair]:
        """The likeliest come first. Undefined functions are kept only where both sides have the same."""
        found: dict[tuple[Basic, Basic], Pair] = {}
        for pair in self._pairs(left, right):
            # A value from elsewhere may have put a zero into a denominator.
            is_hidden = any(
                _hides_dependence(side.expression)
                or (side.used and side.expression.has(S.NaN, S.ComplexInfinity))
                for side in pair[:2]
            )
            if set(pair.left.unknown) == set(pair.right.unknown) and not is_hidden and _has_one_arity(pair):
                found.setdefault((pair.left.expression, pair.right.expression), pair)
        explicit = [pair for pair in found.values() if not pair.left.unknown]
        return explicit or list(found.values())[:2]

    def exhausts(self, *sides: Tokens) -> bool:
        """Whether every other way to settle the guesses is an explicit version too, so that none is left."""
        guesses = self._noted(sides)
        if len(guesses) > _MOST_GUESSES or any(map(is_arbitrary, guesses)):
            return False
        try:
            others = [parse(side, self._reversing(some)) for some in _subsets(guesses) for side in sides]
        except ReadError:
            return False
        return all(_is_explicit(one) and set(one.guesses) <= set(guesses) for one in others)

    def versions(self, left: Tokens, relation: str, right: Tokens, guard: Sequence[Basic]) -> list[Version]:
        bare = [one and one.expression for one in (self.reading(left, "bare"), self.reading(right, "bare"))]
        found: list[Version] = []
        for pair in self.pairs(left, right):
            try:
                claim, facts = _claim(pair, relation, (*self.context.facts, *guard))
            except ReadError:
                continue
            used = dict.fromkeys((*pair.left.used, *pair.right.used))
            guesses = [
                one for side in pair[:2] for one in (*side.guesses, *side.leanings) if not pair.remarks
            ]
            remarks = (*self._origins(used), *dict.fromkeys(guesses), *pair.remarks)
            is_carried = bare != [pair.left.expression, pair.right.expression]
            reservation = pair.reservation
            if self.context.particular.intersection(used) and any(_is_general(one.claim) for one in found):
                reservation = f"it holds only for particular values: {'; '.join(remarks)}"
            found.append(Version(claim, facts, remarks, is_carried, pair.is_guess, reservation=reservation))
            # A condition in the text may have been meant for another formula.
            if (
                len(found) == 1
                and (fewer := _claim(pair, relation, (*self.context.hinted.facts, *guard))[1]) != facts
            ):
                found.append(Version(claim, fewer, remarks, is_carried, pair.is_guess, is_direct=False))
        return found

    def nudged(self, left: Tokens, right: Tokens) -> tuple[Expr, ...] | None:
        """The gap between the sides, then with each decimal input moved. None if that cannot be done."""
        sides = (left, right)
        first, second = map(self.reading, sides)
        is_result = bool(first and second and second.printed and not unknowns(first.expression))
        if not any(one and one.rounded for one in (first, None if is_result else second)):
            return ()
        if any(map(self._is_carried, sides)):
            return None
        gaps = [(moved, right) for moved in _with_decimals_moved(left)]
        gaps += [] if is_result else [(left, moved) for moved in _with_decimals_moved(right)]
        if len(gaps) > _MOST_DECIMALS:
            return None
        differences = []
        for gap in (sides, *gaps):
            first, second = (self.reading(side, "written") for side in gap)
            if not first or not second or first.expression.is_Matrix or second.expression.is_Matrix:
                return None
            differences.append(first.expression - second.expression)
        return tuple(with_entries(differences))

    def _origins(self, names: Iterable[str]) -> Iterator[str]:
        by_line: dict[int | None, list[str]] = {}
        for name in names:
            by_line.setdefault(self.context.lines.get(name), []).append(name)
        for line, (*others, last) in by_line.items():
            subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
            yield f"{subject} as defined " + (f"at line {line}" if line else "by a hint")

    def _usual(self, sides: Sequence[Tokens]) -> list[Reading]:
        return [one for side in sides if (one := self.reading(side) or self.reading(side, "bare"))]

    def _noted(self, sides: Sequence[Tokens], kind: str = "guesses") -> list:
        """The guesses, leanings or choices that the usual readings rest on."""
        return list(dict.fromkeys(note for one in self._usual(sides) for note in getattr(one, kind)))

    def _reversing(self, guesses: Iterable[str]) -> Scope:
        other = self.scope.copy()
        other.reversed_guesses = frozenset(guesses)
        return other

    def _pairs(self, left: Tokens, right: Tokens) -> Iterator[Pair]:
        is_read = False
        for way in ("written", "general", "defined", "bare"):
            first, second = self.reading(left, way), self.reading(right, way)
            if first and second:
                is_read = True
                yield Pair(first, second)
                yield from _with_number_pi(first, second)
        if not is_read:
            return
        sides = left, right
        moving = [side for side in sides if self._noted([side], "choices")]
        for rival in other_conventions(self.scope, self._usual(moving)):
            yield from self._otherwise(
                sides, moving, rival, "the distributions have their other usual parameters"
            )
        for kind in ("guesses", "leanings"):
            guesses = [guess for guess in self._noted(sides, kind) if not is_arbitrary(guess)]
            for some in _subsets(guesses[:_MOST_GUESSES]):
                moving = [side for side in sides if set(some) & set(self._noted([side], kind))]
                remark = f"it is read otherwise than as usual, when {' and '.join(some)}"
                reservation = f"it needs brackets: it fails if {' and '.join(some)}" * (kind == "leanings")
                for pair in self._otherwise(sides, moving, self._reversing(some), remark):
                    yield pair._replace(reservation=reservation)
        for base in ("2", "10"):
            rebased = _in_base(left, base), _in_base(right, base)
            if rebased != sides:
                yield from self._otherwise(rebased, (), self.scope, f"log is to base {base}")

    def _is_carried(self, side: Tokens) -> bool:
        bare, here = self.reading(side, "bare"), self.reading(side)
        return not bare or not here or bare.expression != here.expression

    def _otherwise(
        self, sides: Sequence[Tokens], moving: Sequence[Tokens], scope: Scope, remark: str
    ) -> Iterator[Pair]:
        """The pairs with the `moving` sides read in another scope."""
        has_definitions = any(one and one.used for one in map(self.reading, sides))
        for way in ("written", "defined") if has_definitions else ("defined",):
            try:
                left, right = (
                    parse(side, scope, way == "defined") if side in moving else self.reading(side, way)
                    for side in sides
                )
            except ReadError:
                continue
            if left and right:
                yield Pair(left, right, (remark,), is_guess=True)

    def _outcome(self, side: Tokens, way: str) -> Reading | ReadError:
        key = tuple(side), way
        if key not in self._readings:
            fuller = self._outcome(side, "defined") if way in ("written", "general") else None
            used = set(fuller.used) if isinstance(fuller, Reading) else None
            try:
                if (
                    fuller
                    and used is not None
                    and not (used if way == "written" else used & self.context.particular)
                ):
                    self._readings[key] = fuller
                else:
                    scope = getattr(self, way if way in ("bare", "general") else "scope")
                    self._readings[key] = parse(side, scope, way != "written")
            except ReadError as error:
                self._readings[key] = error
        return self._readings[key]

    def _observing(self, scope: Scope) -> Scope:
        twin = scope.copy()
        for side in self._sides:
            twin.observe(side)
        return twin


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


def _is_explicit(reading: Reading) -> bool:
    return not reading.unknown and not _hides_dependence(reading.expression)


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
    return claim, relevant(known, claim)


def _has_one_arity(pair: Pair) -> bool:
    """Whether each undefined function is one function, which the p of p(x) and p(x, y) is not."""
    calls = Tuple(pair.left.expression, pair.right.expression).atoms(AppliedUndef)
    return len({(call.func, len(call.args)) for call in calls}) == len({call.func for call in calls})


def _hides_dependence(expression: Basic) -> bool:
    """Whether a derivative is 0 only because a name does not show what it depends on, as in dy/dx."""
    return any(
        node.expr.free_symbols and not node.expr.has(*(variable for variable, _ in node.variable_count))
        for node in expression.atoms(Derivative)
    )


def _in_base(side: Tokens, base: str) -> Tokens:
    solid = [token for token in side if token.text != " "]
    if not any(token.text == r"\log" for token in solid):
        return tuple(side)
    tokens = []
    for token, following in zip(solid, [*solid[1:], None], strict=True):
        is_bare = token.text == r"\log" and following is not None and following.text != "_"
        tokens += [token, *(tokenize(f"_{{{base}}}", token.file, token.line) if is_bare else ())]
    return tuple(tokens)


def _with_decimals_moved(side: Tokens) -> Iterator[Tokens]:
    """One decimal at a time gets a further digit: 5, or 9 if it is long enough to have been cut off."""
    for point, token in enumerate(side):
        end = point + 1
        while token.text == "." and end < len(side) and side[end].text.isdigit():
            end += 1
        if end > point + 1:
            yield (*side[:end], token._replace(text="9" if end > point + 2 else "5"), *side[end:])
