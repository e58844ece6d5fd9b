"""Decides whether a link that holds nowhere is an error, or has an innocent explanation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Derivative, Expr, Function, Indexed, Rational

from symign.algebra.rational import normal
from symign.core.claims import Approx, Claim, Equal, Less, LessEqual, Proportional
from symign.core.expressions import exact
from symign.documents.domains import Domain, one_sided, ordered, stem, unknowns
from symign.documents.items import CLAIM_HINT, Doubt, Link, Version, is_evaluation
from symign.documents.verdicts.confirming import Attempt
from symign.documents.verdicts.screening import Screen
from symign.runtime.errors import SymignError
from symign.verification.comparisons import Outcome, printed_interval
from symign.verification.counterexamples import simplest
from symign.verification.diagnosis import diagnose
from symign.verification.judgement import refutation
from symign.verification.shares import with_share
from symign.verification.survey import Failure
from symign.verification.values import Point, is_costly, is_infinite, value_at
from symign.verification.verdict import Status, Verdict

_NEAR_MISSES = ("the sides have opposite signs", "the sign of the term", "off by a")
# A whole number or a fraction this close to the value may be a rounded one.
_CLOSE = 0.01
NO_IDENTITY = Doubt(Status.SKIPPED, f"taken as a condition or an equation to solve; {CLAIM_HINT}")
_CONSTANTS = frozenset("cCkKAZ")


def refute(link: Link, attempts: Sequence[Attempt]) -> Verdict | Doubt:
    """`attempts` are the direct versions, none of which was confirmed."""
    for attempt in attempts:
        if not attempt.screen.fails:
            if is_no_identity(link, [other.claim for other in attempts]):
                return NO_IDENTITY
            return Doubt(Status.UNDECIDED, attempt.obstacle or _obstacle(attempt.screen))
    doubts = []
    # The other readings have had their chance to excuse the link, and are not what is refuted.
    usual = [one for one in attempts if not one.version.is_guess] or attempts
    for attempt in sorted(usual, key=lambda one: link.is_claimed and len(one_sided(one.claim))):
        if doubt := next(_innocent_readings(link, attempt), None):
            doubts.append(doubt)
            continue
        verdict = _refutation(attempt)
        doubt = next(_excuses(link, attempts, attempt, verdict), None)
        return verdict if doubt is None else doubt
    return doubts[0]


def is_no_identity(link: Link, claims: Sequence[Claim]) -> bool:
    """Whether each reading is a lone bound, or has a symbol on one side only."""

    def is_condition(claim: Claim) -> bool:
        is_bound = isinstance(claim, Less | LessEqual) and not link.is_step
        is_loose = link.has_constant or isinstance(claim, Proportional)
        return not is_evaluation(claim) and (is_bound or (bool(one_sided(claim)) and not is_loose))

    return bool(claims) and not link.is_claimed and all(map(is_condition, claims))


def _obstacle(screen: Screen) -> str:
    if screen.agreed:
        return "it holds only in part: a hint `assume` would say where it is meant"
    return f"it could not be evaluated: {screen.obstacle}"


def _innocent_readings(link: Link, attempt: Attempt) -> Iterator[Doubt]:
    """What a version may be other than an identity, as its form shows."""
    if link.is_claimed:
        return
    claim = attempt.claim
    left, right = (*attempt.screen.influences(), set())[:2]
    if not left and not right:
        if link.is_generalised:
            yield _undecided("it fails for arbitrary distributions, but particular ones may be meant")
        if attempt.version.is_carried and not link.is_fresh:
            yield _undecided("it fails with values carried from earlier formulas, which may no longer apply")
        if isinstance(claim, Less | LessEqual):
            yield _undecided("it compares numbers, and may be meant as a test")
    elif not left or not right:
        yield NO_IDENTITY
    elif left != right and not (right < left and _loses_symbols(link, attempt)):
        names = ", ".join(map(str, ordered(one_sided(claim)))) or "some of the values"
        yield Doubt(
            Status.SKIPPED,
            f"taken as a definition, a substitution or an equation: only one side depends on {names}; "
            "a hint `define` would say what that stands for",
        )
    elif isinstance(claim, Less | LessEqual) and not link.is_step:
        yield Doubt(Status.SKIPPED, f"taken as a condition; {CLAIM_HINT}")


def _excuses(link: Link, attempts: Sequence[Attempt], attempt: Attempt, verdict: Verdict) -> Iterator[Doubt]:
    """What else could explain the failure of a version that has the form of an identity."""
    claim, screen = attempt.claim, attempt.screen
    if verdict.status is not Status.REFUTED:
        yield Doubt(Status.UNDECIDED, verdict.reason)
    if _is_within_rounding(link, attempt):
        yield Doubt(Status.UNDECIDED, "the sides differ by no more than rounded numbers could explain")
    if link.is_claimed:
        return
    if link.is_approximate:
        yield Doubt(
            Status.UNDECIDED, f"an approximation, whose digits are not all right: {verdict.counterexample}"
        )
    for other in attempts:
        for signed in (True, False) if other.stated else (True,) * bool(other.customary):
            if Screen(other.claim, other.needed, signed=signed).agreed:
                yield Doubt(
                    Status.UNDECIDED, "it holds only in part: a hint `assume` would say where it is meant"
                )
    for tie, line in link.ties:
        if _is_constraint(tie, attempt.digits):
            yield _undecided(f"it may use an earlier equation: the one at line {line}")
    if not screen.differed[0] or not any(screen.influences()):
        return
    is_near_miss = verdict.diagnosis.startswith(_NEAR_MISSES) and not _names_a_symbol(verdict.diagnosis)
    if is_near_miss:
        return
    if link.is_generalised:
        yield _undecided("it fails for arbitrary distributions, but particular ones may be meant")
    if shares := screen.shares():
        yield _undecided(
            f"it holds under a constraint that is not stated: {' + '.join(map(str, shares))} = 1"
        )
    if not link.is_step and not is_evaluation(claim) and not _differ_by_one_term(claim):
        yield Doubt(Status.SKIPPED, f"taken as an equation to solve; {CLAIM_HINT}")
    if claim.has(Indexed) and isinstance(claim, Equal):
        yield _undecided("it fails for arbitrary data, but the data may meet a condition")
    needs_names = bool(one_sided(attempts[0].claim))
    if attempt.version.is_carried and not link.is_fresh and (needs_names or len(unknowns(claim)) < 2):
        yield _undecided("it fails with definitions carried from earlier formulas, which may no longer apply")


def _is_constraint(tie: Link, digits: int) -> bool:
    """Whether an earlier equation is neither an identity nor an error."""
    if not Attempt(Version(tie.versions[0].claim), digits).screen.fails:
        return False
    attempts = [Attempt(version, digits) for version in tie.versions if version.is_direct]
    return bool(tie.doubt or tie.has_constant) or isinstance(refute(tie, attempts), Doubt)


def _loses_symbols(link: Link, attempt: Attempt) -> bool:
    """Whether a closed form lacks a parameter of what it works out, other than a constant to be found."""
    claim = attempt.claim
    is_sure = not link.is_generalised and (link.is_fresh or not attempt.version.is_carried)
    is_closed = is_evaluation(claim) and not is_costly(claim.rhs) and not claim.has(Indexed, Derivative)
    is_plain = not _CONSTANTS.intersection(map(stem, one_sided(claim))) and not link.is_step
    return isinstance(claim, Equal) and is_sure and is_closed and is_plain


def _differ_by_one_term(claim: Claim) -> bool:
    """Whether the difference is one product, so that as an equation it would have only trivial solutions."""
    if not isinstance(claim, Equal) or claim.has(Indexed, Function):
        return False
    top, _ = normal(claim.lhs - claim.rhs).as_numer_denom()
    is_long = any(side.has(Add) for side in claim.args) and len(unknowns(claim)) > 1
    is_expansion = (
        claim.rhs.is_Add and claim.lhs.has(Add) and not claim.lhs.is_Add and claim.lhs.is_polynomial()
    )
    return bool(is_long or is_expansion) and not top.has(Add)


def _undecided(reason: str) -> Doubt:
    return Doubt(Status.UNDECIDED, f"{reason}; {CLAIM_HINT}")


def _names_a_symbol(diagnosis: str) -> bool:
    """A missing factor of n is no near miss, since the claim holds at n = 1."""
    factor = diagnosis.partition("off by a factor of ")[2].partition(":")[0]
    letters = factor.replace("sqrt", "").replace("pi", "")
    return any(map(str.isalpha, letters))


def _refutation(attempt: Attempt) -> Verdict:
    """The failure is read again at full precision, and without closed forms where that can be done."""
    screen = attempt.screen
    point = screen.differed[0]
    reading = screen.trial.read(screen.region, point, attempt.digits)
    if reading.outcome is not Outcome.FAILS:
        return Verdict(Status.UNDECIDED, f"a failure could not be borne out: {reading.note}")
    failure = Failure(screen.trial, screen.region, point, reading)
    verdict = refutation(failure)
    with suppress(SymignError):
        simple = with_share(0.2, lambda: simplest(failure, attempt.digits))
        # An infinite side would suggest that only a condition is missing.
        if simple.reading.outcome is Outcome.FAILS and not any(map(is_infinite, simple.reading.values)):
            verdict = refutation(simple)
    with suppress(SymignError):
        verdict = replace(verdict, diagnosis=with_share(0.3, lambda: diagnose(failure, attempt.digits)))
    if isinstance(attempt.claim, Less | LessEqual) and not verdict.diagnosis:
        verdict = replace(
            verdict, diagnosis="it fails at every point tried, so the inequality may be reversed"
        )
    # The counterexample stands whatever was inferred in the search for it.
    return attempt.shown(replace(verdict, conditions=()), Domain(attempt.claim, attempt.stated))


def _is_within_rounding(link: Link, attempt: Attempt) -> bool:
    screen, claim = attempt.screen, attempt.claim
    point = screen.differed[0]
    values = [_number(side, point) for side in screen.formulas[:2]]
    slack = 0.0
    if link.nudged:
        plain = [screen.trial.example.plain(exact(screen.domain.spoken(gap))) for gap in link.nudged]
        gaps = [_number(gap, point) for gap in plain]
        slack = sum(abs(gap - gaps[0]) for gap in gaps[1:])
    if isinstance(claim, Approx):
        low, high = map(float, printed_interval(claim.printed))
        # The printed number may have been cut off, not rounded.
        cut = (high - low) / 2 * (not link.is_claimed)
        return low - slack - cut * (low < 0) <= values[0] <= high + slack + cut * (high > 0)
    gap = abs(values[0] - values[1])
    is_close = gap <= _CLOSE * abs(values[0]) or (gap < 1 and abs(values[0]) > 10)
    is_rounded = sum(isinstance(side, Rational) for side in claim.args) == 1 or any(
        side.is_Integer and not other.is_Integer for side, other in (claim.args, claim.args[::-1])
    )
    return gap <= slack or (is_close and is_rounded and not link.is_claimed)


def _number(expression: Expr, point: Point) -> float:
    return float(value_at(expression, point, 15).real)
