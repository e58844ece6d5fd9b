"""Finds a natural domain on which a version of a link holds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from sympy import Basic, Eq

from symign.core.claims import Less, LessEqual
from symign.core.spaces import Density, SpaceIntegral
from symign.documents.domains import (
    Domain,
    Facts,
    customary,
    is_about_location,
    narrowings,
    needed,
    relevant,
    unknowns,
)
from symign.documents.items import Version, is_evaluation
from symign.documents.verdicts.screening import Screen
from symign.runtime.deadline import seconds_left
from symign.verification.assumptions import read_assumptions
from symign.verification.conditions import tacit_conditions
from symign.verification.values import is_costly
from symign.verification.verdict import Status, Verdict
from symign.verification.verify import verify

_MOST_NARROWINGS = 2
_MOST_SYMBOLS_TO_FREE = 10


class Attempt:
    """A version with the facts that the paper states, and those that its formulas and custom suggest."""

    def __init__(self, version: Version, digits: int) -> None:
        self.version, self.claim, self.digits = version, version.claim, digits
        self.stated = relevant(read_assumptions(version.facts).facts, self.claim)
        self.needed = needed(self.claim)
        self.customary = customary(self.claim, (*self.stated, *self.needed))
        self.obstacle = ""

    @property
    def natural(self) -> Facts:
        return (*self.stated, *self.needed, *self.customary)

    @cached_property
    def screen(self) -> Screen:
        screen = Screen(self.claim, self.natural)
        if self.customary and screen.formulas and not (screen.agreed or screen.differed):
            # The formula may call for a negative value, as a moment generating function does.
            other = Screen(self.claim, (*self.stated, *self.needed), signed=True)
            if other.agreed:
                self.customary = ()
                return other
        return screen

    def confirmation(self) -> tuple[Verdict, bool] | None:
        """The verdict on the widest domain where the claim holds, and whether that had to be inferred."""
        for facts in dict.fromkeys(self._domains()):
            domain = Domain(self.claim, facts)
            verdict = verify(domain.claim, assume=domain.facts, digits=self.digits, timeout=_share(0.75))
            if verdict:
                is_inferred = not set(domain.conditions) <= set(Domain(self.claim, self.stated).conditions)
                return self.shown(verdict, domain), is_inferred or self.version.is_guess
            self.obstacle = verdict.reason
            if verdict.status is Status.REFUTED:
                self.obstacle = f"it holds only in part: {verdict.counterexample or verdict.reason}"
        return None

    def shown(self, verdict: Verdict, domain: Domain) -> Verdict:
        """The verdict in the paper's own symbols, with every condition that it rests on."""
        assumed = read_assumptions([fact for fact in domain.conditions if not _is_margin(fact)])
        tacit = tacit_conditions(self.claim) if verdict else []
        inner = read_assumptions(domain.facts)
        implied = [
            text for text in verdict.conditions if text not in (*map(str, inner.claims), *inner.remarks)
        ]
        conditions = [*map(str, assumed.claims), *assumed.remarks, *implied, *tacit, *self.version.remarks]
        return replace(
            verdict, claim=self.claim, assumed=assumed.claims, conditions=tuple(dict.fromkeys(conditions))
        )

    def _domains(self) -> Iterator[Facts]:
        screen = self.screen
        left, right = unknowns(self.claim.lhs), unknowns(self.claim.rhs)
        are_apart = left and right and left.isdisjoint(right) and not is_evaluation(self.claim)
        if are_apart or (isinstance(self.claim, Less | LessEqual) and left != right):
            # An inferred domain could make any bound on a symbol come true, or sign(a) = sign(b).
            facts = (*self.stated, *self.needed)
            yield from [facts] * (screen.holds and Screen(self.claim, facts, signed=True, hasty=True).holds)
        elif screen.holds:
            yield self._widest()
            yield self.natural
        elif screen.agreed and not (screen.differed and isinstance(self.claim, Less | LessEqual)):
            shares = {facts: screen.share_kept(facts) for facts in narrowings(self.claim, screen.formulas)}
            likely = sorted(filter(shares.__getitem__, shares), key=lambda facts: -shares[facts])
            wider = ((*self.natural, *facts) for facts in likely[: 3 * _MOST_NARROWINGS])
            sound = (facts for facts in wider if Screen(self.claim, facts, hasty=True).holds)
            yield from islice(sound, _MOST_NARROWINGS)
            yield from [self.natural] * (not screen.differed)

    def _widest(self) -> Facts:
        """The natural domain without the customs that the claim can do without."""
        kept = (*self.stated, *self.needed)
        scales = tuple(fact for fact in self.customary if not is_about_location(fact))
        is_slow = any(map(is_costly, self.claim.args[:2])) or len(self.customary) > _MOST_SYMBOLS_TO_FREE
        for customs in [scales] if is_slow else [(), scales]:
            if customs == self.customary or self._holds_on((*kept, *customs)):
                return (*kept, *customs)
        return self.natural

    def _holds_on(self, facts: Facts) -> bool:
        return Screen(self.claim, facts, signed=True, hasty=True).holds


def _is_margin(fact: Basic) -> bool:
    """That p(x, y) integrates to p(x) is what the notation means, and no condition."""
    return isinstance(fact, Eq) and isinstance(fact.lhs, SpaceIntegral) and isinstance(fact.rhs, Density)


def _share(share: float) -> float:
    return max(share * seconds_left(), 1e-3)
