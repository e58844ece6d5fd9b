"""From proof and sampling to one of the four statuses, for a claim about scalars."""

from collections.abc import Callable

from flint import arb
from sympy import Expr, S

from symign.core.claims import Approx, Claim, Equal, Less, LessEqual, Proportional
from symign.core.members import Member
from symign.runtime.errors import SymignError
from symign.verification.approach import has_limit
from symign.verification.comparisons import Outcome, printed_interval
from symign.verification.problem import Problem
from symign.verification.proof import is_defined, is_proved
from symign.verification.requirements import is_indeterminate
from symign.verification.shares import with_share
from symign.verification.survey import Failure, Survey, spot_check, survey
from symign.verification.values import (
    Point,
    Value,
    as_fraction,
    as_number,
    is_costly,
    is_infinite,
    may_be_equal,
    sign_at,
    value_at,
)
from symign.verification.verdict import Counterexample, Status, Verdict

_PROOF_SHARE = 0.35
_SHOWN_DIGITS = 10
_SMALL = 10**6
_NO_POINT = (
    "no point was found that meets the assumptions and gives both sides a value: "
    "check that the assumptions can hold together"
)
_CONFLICT = "exact rules and numbers disagree, which is a fault in symign"
_CONFIRMATIONS: dict[type, str] = {
    Equal: "the sides agree to {digits} digits{where}",
    Proportional: "the ratio of the sides is constant to {digits} digits{where}",
    Approx: "the value has the printed digits{where}",
    **dict.fromkeys((Less, LessEqual), "the inequality holds{where}"),
}


def judge(problem: Problem, digits: int) -> tuple[Verdict, Failure | None]:
    """The verdict, without its conditions or a diagnosis, and the failure behind a refutation."""
    claim = problem.claim
    # Closed forms are found first, so that they have a share of the time to themselves.
    was_reduced = not isinstance(claim, Approx) and problem.reduced != problem.sides
    shown, defined = _attempt(lambda: is_proved(problem)), _attempt(lambda: is_defined(problem))
    checked = spot_check(problem) if shown else Survey()
    proved = shown and defined and checked.agreed > 0
    if proved and not checked.failure and not _may_diverge(problem):
        return _proof(), None
    found = survey(problem, digits, independent=not defined)
    if was_reduced and not shown and found.agreed and not found.failure:
        checked = spot_check(problem)
    if failure := found.failure or checked.failure:
        if shown and defined and failure.reading.outcome is Outcome.FAILS and not _has_infinity(failure):
            return Verdict(Status.UNDECIDED, _CONFLICT), None
        verdict = refutation(failure)
        # With members, 0 log 0 is 0 by convention.
        if claim.has(Member) and is_indeterminate(problem.sides, verdict.counterexample):
            return Verdict(Status.UNDECIDED, f"{verdict.reason}, but that may be a 0 log 0"), None
        return verdict, failure
    # A finite limit is not confirmed on the word of the exact rules alone.
    if has_limit(claim) and not checked.agreed and not any(map(is_infinite, problem.sides)):
        found.doubts += checked.doubts
    if found.doubts:
        lead = "exact rules bear it out, but numbers could not" if shown else "no proof was found"
        return Verdict(Status.UNDECIDED, f"{lead}: {found.doubts[0]}"), None
    if not found.agreed:
        return Verdict(Status.UNDECIDED, _NO_POINT), None
    return _proof() if proved else _confirmation(claim, found, digits), None


def _confirmation(claim: Claim, found: Survey, digits: int) -> Verdict:
    where = f" at {found.agreed} points of the domain" if found.agreed > 1 else ""
    if where and isinstance(claim, Less | LessEqual):
        where += ", and survives a search for its worst point"
    if found.unreached:
        where += f" ({found.unreached} extreme points could not be evaluated)"
    return Verdict(Status.CONFIRMED, _CONFIRMATIONS[type(claim)].format(digits=digits, where=where))


def refutation(failure: Failure) -> Verdict:
    trial, point, reading = failure.trial, failure.point, failure.reading
    claim = trial.problem.claim
    digits = _digits_that_differ(reading.values[:2], len(claim.printed) if isinstance(claim, Approx) else 0)
    sides = [
        _shown(formula, value, point, digits)
        for formula, value in zip(trial.formulas[:2], reading.values, strict=False)
    ]
    if isinstance(claim, Approx):
        low, high = printed_interval(claim.printed)
        middle = (
            min(low, high, key=abs) if "." * 3 in claim.printed or "…" in claim.printed else (low + high) / 2
        )
        sides.append(middle.evalf(max(15, len(claim.printed))))
    reason = (
        trial.obstacle if S.NaN in (trial.original or trial.formulas) and trial.obstacle else reading.note
    )
    return Verdict(
        Status.REFUTED, reason, counterexample=Counterexample(trial.example.described(point), *sides)
    )


def _proof() -> Verdict:
    return Verdict(Status.PROVED, "exact rules show it on the whole domain, and a numeric check agrees")


def _attempt(rule: Callable[[], bool]) -> bool:
    try:
        return with_share(_PROOF_SHARE, rule)
    except SymignError:
        return False


def _may_diverge(problem: Problem) -> bool:
    """Rules treat an integral that they cannot do as finite, which only sampling can bear out."""
    return any(is_costly(side) and side.free_symbols for side in problem.reduced)


def _has_infinity(failure: Failure) -> bool:
    return any(map(is_infinite, failure.reading.values))


def _shown(formula: Expr, value: Value, point: Point, digits: int) -> Expr:
    """A small fraction if the value is shown to be one, and else a decimal."""
    if value is S.NaN or is_infinite(value):
        return value
    if isinstance(value, arb) and (value.contains(0) or 1 / _SMALL < abs(value) < _SMALL):
        small = S.Zero if value.contains(0) else as_fraction(value, 15).limit_denominator(_SMALL)
        is_close = may_be_equal(value, value_at(small, {}, 30))
        if is_close and (
            value.is_exact()
            or (not is_costly(formula) and _attempt(lambda: sign_at(formula - small, point) == 0))
        ):
            return small
    return as_number(value, digits)


def _digits_that_differ(values: tuple[Value, ...], least: int) -> int:
    if len(values) == 2 and all(value is not S.NaN for value in values):
        for digits in (_SHOWN_DIGITS, 20, 45, 70):
            if as_number(values[0], digits) != as_number(values[1], digits):
                return digits
    return max(_SHOWN_DIGITS, least + 2)
