"""Judges one item of a paper, apart from all the others."""

from dataclasses import replace

from symign.core.claims import Proportional
from symign.documents.items import REFUSALS, Doubt, Item, Link
from symign.documents.verdicts.confirming import Attempt, up_to_constant
from symign.documents.verdicts.refuting import refute
from symign.runtime.deadline import seconds_left, within
from symign.runtime.errors import SymignError
from symign.verification.findings import Finding
from symign.verification.problem import with_share
from symign.verification.verdict import Status, Verdict
from symign.verification.verify import verify


def judge(item: Item, timeout: float, digits: int) -> Finding:
    """What the item comes to, in at most `timeout` seconds."""
    if item.link is None:
        assert item.settled is not None
        return item.finding(item.settled)
    link = item.link
    try:
        return item.finding(*within(timeout, lambda: _judged(link, digits)))
    except REFUSALS as error:
        return item.undecided(f"it could not be evaluated: {error}")


def _judged(link: Link, digits: int) -> tuple[Verdict, bool]:
    attempts, obstacle, unsettled = [], "", None
    for version in link.versions:
        claim = version.claim
        if claim.lhs.is_Matrix or getattr(claim.rhs, "is_Matrix", False):
            verdict = verify(claim, digits=digits, timeout=seconds_left() / 2)
            if verdict or (link.is_claimed and len(link.versions) == 1):
                return replace(verdict, conditions=(*verdict.conditions, *version.remarks)), version.is_guess
            obstacle = f"the matrices were not shown to be equal: {verdict.reason}"
            continue
        if link.has_constant or isinstance(claim, Proportional):
            obstacle = "the sides were not shown to agree up to a constant"
            precise = up_to_constant(version, link.has_constant)
            if precise is None:
                continue
            version = precise
        attempt = Attempt(version, digits)
        try:
            if found := with_share(0.85, attempt.confirmation):
                if not version.is_special:
                    return replace(found[0], claim=claim), found[1]
                obstacle = f"it holds only for particular values: {'; '.join(version.remarks)}"
        except SymignError as error:
            obstacle = f"it could not be evaluated: {error}"
        else:
            if attempt.screen.holds and attempt.obstacle and not version.is_special:
                unsettled = Doubt(
                    Status.UNDECIDED,
                    f"it holds at ordinary points, but no more was shown: {attempt.obstacle}",
                )
        attempts += [attempt] * version.is_direct
    outcome = (
        unsettled or link.doubt or (Doubt(Status.UNDECIDED, obstacle) if obstacle else refute(link, attempts))
    )
    if isinstance(outcome, Verdict):
        return outcome, False
    direct = [version.claim for version in link.versions if version.is_direct]
    return Verdict(*outcome, direct[0] if direct else None), False
