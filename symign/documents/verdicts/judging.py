"""Judges one item of a paper, apart from all the others."""

from dataclasses import replace

from symign.core.claims import Proportional
from symign.documents.items import CLAIM_HINT, REFUSALS, Doubt, Item, Link, Version
from symign.documents.verdicts.confirming import Attempt
from symign.documents.verdicts.proportions import drops_constant, refute_proportion, up_to_constant
from symign.documents.verdicts.refuting import NO_IDENTITY, is_no_identity, refute
from symign.runtime.deadline import seconds_left, within
from symign.runtime.errors import SymignError
from symign.verification.findings import Finding
from symign.verification.shares import with_share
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
        precise = up_to_constant(link, version) if _is_proportion(link, version) else version
        if precise is None:
            continue
        attempt = Attempt(precise, digits)
        try:
            found = with_share(0.85, attempt.confirmation)
        except SymignError as error:
            obstacle = f"it could not be evaluated: {error}"
        else:
            if found and not version.reservation:
                return replace(found[0], claim=claim), found[1]
            if found:
                obstacle = version.reservation
            elif attempt.screen.holds and attempt.obstacle and not version.reservation:
                unsettled = f"it holds at ordinary points, but no more was shown: {attempt.obstacle}"
            elif precise is not version:
                obstacle = "the sides were not shown to agree up to a constant"
        attempts += [attempt] * version.is_direct
    direct = [version for version in link.versions if version.is_direct]
    doubt = Doubt(Status.UNDECIDED, unsettled) if unsettled and not link.is_definition else link.doubt
    outcome: Verdict | Doubt
    if doubt or obstacle:
        outcome = doubt or Doubt(Status.UNDECIDED, obstacle)
        if outcome.status is Status.UNDECIDED and is_no_identity(link, [one.claim for one in direct]):
            outcome = NO_IDENTITY
    elif _is_proportion(link, direct[0]):
        outcome = refute_proportion(link, direct, digits)
    else:
        outcome = refute(link, attempts)
        if isinstance(outcome, Verdict) and drops_constant(link, direct):
            outcome = Doubt(
                Status.UNDECIDED, f"it holds only up to a constant, as its chain may; {CLAIM_HINT}"
            )
    if isinstance(outcome, Verdict):
        return outcome, False
    return Verdict(*outcome, direct[0].claim if direct else None), False


def _is_proportion(link: Link, version: Version) -> bool:
    return link.has_constant or isinstance(version.claim, Proportional)
