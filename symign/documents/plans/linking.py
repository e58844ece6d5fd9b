"""Turns each link of a chain into something to judge, or says why there is nothing."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain as joined

from sympy import Basic

from symign.core.claims import Approx, Claim, Equal
from symign.core.spaces import is_abstract
from symign.documents.domains import one_sided, unknowns
from symign.documents.items import Doubt, Link, Version, is_evaluation
from symign.documents.plans import doubts, wording
from symign.documents.plans.context import Context, key_of, law_key
from symign.documents.plans.doubts import Setting
from symign.documents.plans.kernels import PROPORTIONS, against_kernel, subject_of
from symign.documents.plans.naming import as_understood, defined_name, is_known_function, new_name, restates
from symign.documents.plans.rounding import nudged
from symign.documents.plans.sides import Reader
from symign.documents.plans.versions import EQUALITIES, ORDERS, is_arbitrary, versions_of
from symign.documents.statements.chains import Chain
from symign.notation.reading.cursor import ReadError, Tokens
from symign.notation.reading.names import head
from symign.verification.comparisons import printed_interval
from symign.verification.values import is_costly
from symign.verification.verdict import Status, Verdict

_JUDGED = (*EQUALITIES, *ORDERS, r"\approx", r"\propto")
_MOST_TIES = 6
_LONGEST_BRIDGE = 6
_LIKELIHOOD = re.compile(r"(?:\\ell|l|(?:\\ln|\\log)?L)\(")
_LETTER_CONSTANT = re.compile(r"^[cC](?![-+^_/])|\+[cCK]$")


class Linker:
    def __init__(self, context: Context, chain: Chain, setting: Setting) -> None:
        self.context, self.chain, self.setting = context, chain, setting
        self.reader = Reader(context, chain.sides)
        self.name = defined_name(self.reader, chain)
        self._guard: list[Basic] = []
        self._guard_doubts: list[Doubt] = []
        try:
            self._guard = context.read_condition(chain.guard) if chain.guard else []
        except ReadError as error:
            reason = f"its condition could not be read: {error}; a hint `assume` would state it"
            self._guard_doubts = [Doubt(Status.SKIPPED, reason)]

    def links(self) -> list[Link | Verdict]:
        found = [self._link(place) for place in range(len(self.chain.relations))]
        for link, relation in zip(found, self.chain.relations, strict=True):
            if isinstance(link, Link) and _may_tie(link):
                self.context.ties.append((replace(link, ties=()), relation.line))
        return found

    def _link(self, place: int) -> Link | Verdict:
        reader, relation = self.reader, self.chain.relations[place].text
        sides = self.chain.sides[place : place + 2]
        if relation not in _JUDGED:
            return Verdict(Status.SKIPPED, f"a relation of this kind is not checked: {relation}")
        if not all(sides):
            return Verdict(Status.SKIPPED, "a side is missing")
        if (
            relation in EQUALITIES
            and not (place == 0 and self.name)
            and not self.setting.is_claimed
            and (any(new_name(reader, a, b) for a, b in (sides, sides[::-1])) or restates(reader, *sides))
        ):
            return Verdict(Status.DEFINITION, "a definition")
        if relation == "<" and key_of(sides[1]).lstrip("+") == r"\infty" and not self._works_out(sides[0]):
            return Verdict(Status.DEFINITION, "a condition, that something is finite")
        is_new = place == 0 and self.name and not reader.explicit(sides[0])
        versions = (
            []
            if is_new and head(sides[0])
            else versions_of(reader, sides[0], relation, sides[1], self._guard)
        )
        if place == 0 and not self.setting.is_claimed and (link := self._density(versions)) is not None:
            return link
        if place == 0 and self.name and not self.setting.is_claimed:
            return self._definition(versions)
        if place == 0 and self.name and head(sides[0]) and not self._has_value():
            return Verdict(
                Status.UNDECIDED, f"the hint `claim` cannot be followed: {self.name} has no value yet"
            )
        doubt = next(self._doubts(place, versions), None)
        if not reader.concrete(sides[0]):
            versions += self._bridge(place)
        if not versions:
            status, reason = doubt or (Status.SKIPPED, "matrices are compared only for equality")
            return Verdict(Status.UNDECIDED if self.setting.is_claimed else status, reason)
        gaps = nudged(reader, *sides) if doubt is None else ()
        if gaps is None:
            doubt = Doubt(Status.UNDECIDED, "it does not hold exactly, but its numbers may be rounded")
        own = unknowns(versions[0].claim)
        ties = [tie for tie in self.context.ties if unknowns(tie[0].versions[0].claim) <= own][-_MOST_TIES:]
        return Link(
            tuple(versions),
            doubt,
            is_claimed=self.setting.is_claimed or (place == 0 and self._is_pinned()),
            # What follows "name :=" may be the equation that the name solves.
            is_step=len(self.chain.relations) > 1 + (self.chain.relations[0].text in (":=", r"\equiv"))
            or (relation in EQUALITIES and wording.says_identity(self.setting.before)),
            is_fresh=self._is_fresh(place),
            is_generalised=any(
                one and any(map(is_arbitrary, one.guesses)) for one in map(reader.reading, sides)
            ),
            is_approximate=relation == r"\approx",
            has_constant=self._has_constant(place),
            is_loose=self._is_loose(place),
            variables=self._variables(),
            ties=tuple(ties),
            nudged=gaps or (),
        )

    def _doubts(self, place: int, versions: list[Version]) -> Iterator[Doubt]:
        sides = self.chain.sides[place : place + 2]
        yield from joined(doubts.of_reading(self.reader, sides), self._guard_doubts)
        if versions and not self.setting.is_claimed and not (place == 0 and self._is_pinned()):
            if place == 0 and is_known_function(self.reader, sides[0]):
                yield Doubt(Status.DEFINITION, "taken as the paper's own definition: it is not the usual one")
            if (
                place == 0
                and self.chain.relations[0].text == "="
                and new_name(self.reader, sides[0], sides[1], anew=True)
            ):
                yield Doubt(Status.DEFINITION, "taken as a new value of the name that is squared")
            yield from doubts.of_role(self.chain, place, self.setting, versions[0].claim)
            yield from doubts.of_symbols(self.reader, sides, versions[0].claim)

    def _density(self, versions: list[Version]) -> Link | Verdict | None:
        """A density that has no formula yet is given a kernel, or a formula that agrees with its kernel."""
        left, relation = self.chain.sides[0], self.chain.relations[0].text
        if relation not in PROPORTIONS or not subject_of(left):
            return None
        recognised = against_kernel(self.reader, self.chain, self._guard)
        is_kernel = relation == r"\propto" and not self.reader.concrete(left)
        if not is_kernel and not (recognised and self.name):
            return None
        doubt = Doubt(Status.DEFINITION, "a definition up to a factor" if is_kernel else "a definition")
        tried = [*recognised, *(one for one in versions if is_kernel or not _is_repetition(one.claim))]
        return Link(tuple(tried), doubt, variables=self._variables()) if tried else Verdict(*doubt)

    def _definition(self, versions: list[Version]) -> Link | Verdict:
        """A name that has a value already is confirmed if the new one agrees, and is redefined if not."""
        claim = as_understood(self.reader, self.chain)
        if not (versions or head(self.chain.sides[0]) or any(map(self.reader.explicit, self.chain.sides))):
            return Verdict(Status.SKIPPED, self.reader.fault(self.chain.sides[0]))
        is_general = any(is_abstract(one.claim.lhs) and is_abstract(one.claim.rhs) for one in versions)
        if not self._has_value() and not is_general:
            return Verdict(Status.DEFINITION, "a definition", claim)
        # A value that is only repeated has not been checked.
        joins = [version for version in versions if not _is_repetition(version.claim)]
        if not self._has_value():
            doubt = Doubt(Status.DEFINITION, "a definition")
            return Link(tuple(versions), doubt)
        if len(joins) < len(versions):
            return Verdict(Status.DEFINITION, "a definition", claim)
        joins = [version for version in joins if version.is_carried]
        doubt = Doubt(
            Status.DEFINITION,
            "a definition: it takes the place of an earlier one, with which it was not shown to agree; "
            "the hint `claim` would have them compared",
        )
        return (
            Link(tuple(joins), doubt, has_constant=self._has_constant(0)) if joins else Verdict(*doubt, claim)
        )

    def _bridge(self, place: int) -> list[Version]:
        """The nearest explicit side before one that is not can still confirm the side after it."""
        sides, relations = self.chain.sides, [relation.text for relation in self.chain.relations]
        for start in range(place - 1, max(place - _LONGEST_BRIDGE, -1), -1):
            if relations[start] not in EQUALITIES or not self.reader.explicit(sides[place + 1]):
                break
            if (
                self.reader.explicit(sides[start])
                and (self.reader.concrete(sides[start]) or not self.reader.concrete(sides[place + 1]))
                and not (start == 0 and self.name)
            ):
                remark = f"the side between is not known, so that at line {sides[start][0].line} stands in"
                found = versions_of(
                    self.reader, sides[start], relations[place], sides[place + 1], self._guard
                )
                return [replace(one, remarks=(*one.remarks, remark), is_direct=False) for one in found]
        return []

    def _works_out(self, side: Tokens) -> bool:
        reading = self.reader.concrete(side)
        return reading is not None and is_costly(reading.expression)

    def _has_value(self) -> bool:
        reading = self.reader.explicit(self.chain.sides[0])
        return bool(
            reading
            and reading.used
            and (self.reader.concrete(self.chain.sides[0]) or self.name in reading.used)
        )

    def _is_fresh(self, place: int) -> bool:
        sides, context = self.chain.sides[place : place + 2], self.context
        used = [name for reading in map(self.reader.reading, sides) if reading for name in reading.used]
        laws = [law_key(token.text) for side in sides for token in side]
        words = {token.text for side in sides for token in side}
        if context.partial.intersection(used) and (r"\int" not in words or r"\infty" in words):
            return False
        # A name that a limit in the chain moves no longer has the value that it was given.
        is_moving = any(token.text == r"\lim" for side in self.chain.sides for token in side)
        is_valued = bool(context.particular.intersection(used)) and (
            is_moving or len(self.chain.relations) == 1
        )
        named = head(sides[0])
        is_name = key_of(sides[0]) in context.lines or (named and not named.parameters and named.name in used)
        return (
            all(map(context.is_fresh, [*used, *laws]))
            and not is_valued
            and not is_name
            and not context.passing.intersection(used)
        )

    def _is_pinned(self) -> bool:
        reading = self.reader.reading(self.chain.sides[0])
        named = head(self.chain.sides[0])
        return bool(self.setting.is_display and reading and named and named.name in self.context.pinned)

    def _has_constant(self, place: int) -> bool:
        readings = map(self.reader.reading, self.chain.sides[place : place + 2])
        return any(reading and reading.has_constant for reading in readings)

    def _is_loose(self, place: int) -> bool:
        """Whether the chain is of a likelihood or has a ∝ or a "+ const", or both sides have a letter C."""
        return (
            bool(_LIKELIHOOD.match(key_of(self.chain.sides[0])))
            or any(relation.text == r"\propto" for relation in self.chain.relations)
            or any(map(self._has_constant, range(place)))
            or all(_LETTER_CONSTANT.search(key_of(side)) for side in self.chain.sides[place : place + 2])
        )

    def _variables(self) -> tuple[str, ...]:
        subject = subject_of(self.chain.sides[0])
        return subject.variables if subject else ()


def _is_repetition(claim: Claim) -> bool:
    if isinstance(claim, Approx):
        return claim.lhs == sum(printed_interval(claim.printed)) / 2
    return claim.lhs == claim.rhs


def _may_tie(link: Link) -> bool:
    """Whether it could be an equation between symbols, on which later steps rely."""
    version = link.versions[0]
    claim = version.claim
    if not isinstance(claim, Equal) or not version.is_direct or not unknowns(claim) or claim.lhs.is_Matrix:
        return False
    return not link.is_definition and (bool(one_sided(claim)) or not (link.is_step or is_evaluation(claim)))
