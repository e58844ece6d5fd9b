"""Densities known up to a factor, and the laws that a paper then recognises in them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sympy import Basic

from symign.documents.items import Version
from symign.documents.plans.context import key_of
from symign.documents.plans.sides import Reader
from symign.documents.plans.versions import EQUALITIES, versions_of
from symign.documents.statements.chains import Chain
from symign.notation.reading.calls import conditioned, listed, made, whole_call
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Cursor, ReadError, Tokens
from symign.notation.reading.laws import row_of
from symign.notation.reading.names import GREEK, read_name, whole_name

PROPORTIONS = (*EQUALITIES, r"\propto")
_USUAL_LETTERS = ("p", "P", "f", "pi")


class Subject(NamedTuple):
    """A density such as p(θ | y): its letter, what it is a density of, and what is given."""

    letter: str
    points: list[Tokens]
    given: list[Tokens]

    @property
    def variables(self) -> tuple[str, ...]:
        """What varies in a proportion. The likelihood p(y | θ) is as often a function of θ."""
        is_parameter = any(part[0].text in GREEK for part in self.points)
        parts = [*self.points, *(part for part in self.given if part[0].text in GREEK and not is_parameter)]
        return tuple(name.text for part in parts if (name := whole_name(_base(part))))

    def follows_from(self, other: "Subject") -> bool:
        """Whether it is proportional to the other, as p(θ | y) is to p(θ, y)."""
        mine, theirs = ([set(map(key_of, parts)) for parts in one[1:]] for one in (self, other))
        return (
            self.letter == other.letter
            and mine[0] <= theirs[0]
            and mine[0] | mine[1] == theirs[0] | theirs[1]
        )


def subject_of(side: Tokens, is_variable: bool = False) -> Subject | None:
    """The density that a side is, or is the logarithm of; or that of a variable such as θ | y."""
    with suppress(ReadError):
        cursor = Cursor(clean(side))
        if is_variable:
            letter, inside = "p", cursor.tokens
        else:
            cursor.accept(r"\ln", r"\log")
            name = read_name(cursor)
            inside = cursor.group() if cursor.peek() == "(" else ()
            letter = name.text if name and not cursor.peek() else ""
        first, given = conditioned(inside)
        if letter and all([*listed(first), *given]):
            return Subject("p" if letter in _USUAL_LETTERS else letter, listed(first), given)
    return None


def remember_kernel(reader: Reader, chain: Chain) -> None:
    """Keep the last explicit side that a density is proportional to. A joint one is so to its value."""
    subject, signs = subject_of(chain.sides[0]), [relation.text for relation in chain.relations]
    if subject is None or _is_logarithm(chain.sides[0]) or not set(signs) <= set(PROPORTIONS):
        return
    if r"\propto" in signs or (len(subject.points) > 1 and not subject.given):
        kernel = next((side for side in chain.sides[:0:-1] if reader.concrete(side)), None)
        reader.context.kernels += [(chain.sides[0], kernel)] if kernel else []


def against_kernel(reader: Reader, chain: Chain, guard: Sequence[Basic] = ()) -> list[Version]:
    """The first link as a proportion between its right side and an earlier kernel. It can only confirm."""
    left, right = chain.sides[:2]
    subject = subject_of(left, chain.relations[0].text == r"\sim")
    if subject is None or len(subject.points) != 1 or _is_logarithm(left):
        return []
    density = _at_point(right, subject.points[0])
    for side, kernel in reversed(reader.context.kernels):
        earlier = subject_of(side)
        if (
            earlier
            and subject.follows_from(earlier)
            and key_of(kernel) != key_of(right)
            and reader.concrete(density)
        ):
            remark = f"the density is proportional to the formula at line {kernel[0].line}"
            return [
                replace(one, remarks=(*one.remarks, remark), is_direct=False)
                for one in versions_of(reader, kernel, r"\propto", density, guard)
            ]
    return []


def _at_point(law: Tokens, point: Tokens) -> Tokens:
    """Beta(a, b) as Beta(θ; a, b). Anything else stays."""
    with suppress(ReadError):
        call = whole_call(clean(law))
        if (
            call
            and call.bracket
            and row_of(call.word, len(listed(call.inside)))
            and not conditioned(call.inside)[1]
        ):
            return (*call.head, *made("("), *point, *made(";"), *call.inside, *made(")"))
    return law


def _base(part: Tokens) -> Tokens:
    """The σ of σ²."""
    return part[:-2] if len(part) > 2 and part[-2].text == "^" and part[-1].text.isdigit() else part


def _is_logarithm(side: Tokens) -> bool:
    return side[0].text in (r"\ln", r"\log")
