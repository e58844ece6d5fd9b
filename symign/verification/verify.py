"""Decide a claim: proved, confirmed, refuted or undecided."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Basic, Float, ImmutableMatrix, Integer, MatrixSymbol, S, Tuple, default_sort_key
from sympy.logic.boolalg import Boolean

from symign.core.claims import Approx, Claim, Equal, Proportional
from symign.core.expressions import decimal_text, exact
from symign.core.members import Member
from symign.core.parameters import Parameter, range_of
from symign.core.spaces import Field, names_of, varies_over
from symign.runtime.deadline import within
from symign.runtime.errors import InputError, SymignError, TimeLimitError, UnsupportedError
from symign.runtime.guards import check_digits, check_size
from symign.verification.assumptions import read_assumptions
from symign.verification.comparisons import printed_interval
from symign.verification.conditions import implied_by_sums, tacit_conditions
from symign.verification.counterexamples import simplest
from symign.verification.diagnosis import diagnose
from symign.verification.findings import combined
from symign.verification.judgement import judge, refutation
from symign.verification.problem import Problem
from symign.verification.survey import Failure
from symign.verification.verdict import Counterexample, Status, Verdict

DEFAULT_DIGITS = 30
DEFAULT_TIMEOUT = 10.0

Judgement = tuple[Verdict, Failure | None]


def verify(
    claim: Claim, *, assume: Any = (), digits: int = DEFAULT_DIGITS, timeout: float | None = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether `claim` holds wherever its parameters' ranges and `assume` allow.

    >>> from sympy import log
    >>> sigma = Parameter("sigma")
    >>> verdict = verify(Equal(log(sigma**2), 2 * log(sigma)))
    >>> print(verdict.status, "|", verdict.diagnosis)
    refuted | holds if sigma > 0
    >>> bool(verify(verdict.claim, assume=sigma > 0))
    True
    """
    _check_claim(claim)
    check_settings(digits, timeout)
    stated = read_assumptions(assume).facts
    assumptions = read_assumptions([*stated, *implied_by_sums(claim, stated)])
    start = time.monotonic()
    try:
        verdict, failure = within(timeout, lambda: _decide(claim, assumptions.facts, digits))
    except TimeLimitError as error:
        verdict, failure = Verdict(Status.UNDECIDED, f"{error}: a longer timeout may help"), None
    except SymignError as error:
        verdict, failure = Verdict(Status.UNDECIDED, str(error)), None
    except RecursionError:
        verdict, failure = Verdict(Status.UNDECIDED, "the claim is too deeply nested"), None
    if failure is not None:
        spare = DEFAULT_TIMEOUT if timeout is None else timeout - (time.monotonic() - start)
        verdict = _explained(verdict, failure, digits, spare)
    conditions = [*map(str, assumptions.claims), *assumptions.remarks]
    conditions += tacit_conditions(claim) if verdict else []
    return replace(
        verdict, claim=claim, conditions=tuple(dict.fromkeys(conditions)), assumed=assumptions.claims
    )


def check_settings(digits: int, timeout: float | None) -> None:
    check_digits(digits)
    within(timeout, lambda: None)


def _check_claim(claim: Any) -> None:
    if isinstance(claim, bool) or claim is S.true or claim is S.false:
        raise InputError(
            f"expected a claim, but got {claim}: `==`, `Eq` and `<` decide at once, and at times wrongly. "
            "Write Equal(a, b), Less(a, b) or LessEqual(a, b)"
        )
    if not isinstance(claim, Claim):
        kind = "a SymPy condition" if isinstance(claim, Boolean) and claim.args else type(claim).__name__
        raise InputError(f"expected a claim such as Equal(a, b) or Less(a, b), not {kind}: {claim!r}")
    if any(getattr(side, "is_Matrix", False) for side in claim.args[:2]) and not isinstance(claim, Equal):
        raise InputError("matrices can be compared only with Equal")


def _decide(claim: Claim, facts: Sequence[Basic], digits: int) -> Judgement:
    if any(fact is S.false for fact in facts):
        raise UnsupportedError("an assumption is false, so there is nothing to verify")
    if isinstance(claim, Equal) and (claim.lhs.is_Matrix or claim.rhs.is_Matrix):
        return _decide_matrices(claim, facts, digits)
    claim = _with_rounding(claim)
    check_size(Tuple(*claim.args, *facts))
    if isinstance(claim, Approx):
        printed_interval(claim.printed)
    if isinstance(claim, Proportional) and not claim.over:
        return _decide_proportion(claim, facts, digits)
    verdict, failure = judge(Problem(claim, facts), digits)
    if verdict and (at_end := _refuted_at_an_end(claim, facts, digits)) is not None:
        return at_end, None
    return verdict, failure


def _refuted_at_an_end(claim: Claim, facts: Sequence[Basic], digits: int) -> Verdict | None:
    """Where a member's weight vanishes, its formulas have a mere pole, but the functional has a value."""
    held = Tuple(*claim.atoms(Member)).free_symbols & claim.free_symbols
    for parameter in sorted(held, key=default_sort_key):
        span = range_of(parameter)
        for end in (end for end, included in zip(span[:2], span[2:4], strict=True) if included):
            there = [fact.subs(parameter, end) for fact in facts]
            with suppress(SymignError):
                if S.false in there or (special := claim.subs(parameter, end)).has(S.NaN, S.ComplexInfinity):
                    continue
                verdict, _ = _decide(special, [fact for fact in there if fact is not S.true], digits)
                if (found := verdict.counterexample) and S.NaN not in (found.lhs, found.rhs):
                    return replace(
                        verdict, counterexample=replace(found, point={parameter: end, **found.point})
                    )
    return None


def _with_rounding(claim: Claim) -> Claim:
    """A decimal that is a whole side of an equality is a rounded number. Of two, the shorter is."""
    decimals = [side for side in claim.args[::-1] if isinstance(side, Float)]
    if not isinstance(claim, Equal) or not decimals:
        return claim
    printed = min(decimals, key=lambda number: len(decimal_text(number)))
    return Approx(claim.lhs if printed is claim.rhs else claim.rhs, printed)


def _decide_matrices(claim: Claim, facts: Sequence[Basic], digits: int) -> Judgement:
    if not (claim.lhs.is_Matrix and claim.rhs.is_Matrix) or claim.has(MatrixSymbol):
        raise UnsupportedError("a matrix can be compared only with another whose entries are given")
    left, right = (ImmutableMatrix(exact(side).as_explicit()) for side in claim.args)
    if left.shape != right.shape:
        sizes = Counterexample({}, Tuple(*map(Integer, left.shape)), Tuple(*map(Integer, right.shape)))
        return Verdict(Status.REFUTED, "the matrices have different shapes", counterexample=sizes), None
    places: dict[Claim, tuple[int, int]] = {}
    for place, entries in enumerate(zip(left, right, strict=True)):
        places.setdefault(Equal(*entries), divmod(place, left.cols))
    verdicts = []
    for entry, (row, column) in places.items():
        verdict, _ = _decide(entry, facts, digits)
        if not verdict:
            verdict = replace(verdict, reason=f"in row {row + 1}, column {column + 1}, {verdict.reason}")
        verdicts.append(verdict)
        if verdict.status is Status.REFUTED:
            break
    return combined(verdicts), None


def _decide_proportion(claim: Claim, facts: Sequence[Basic], digits: int) -> Judgement:
    """With no `over`, a guess is made, and a refutation stands only if no other reading holds."""
    left, right = claim.lhs, claim.rhs
    spaces = sorted(varies_over(left) | varies_over(right), key=default_sort_key)
    symbols = [s for s in left.free_symbols | right.free_symbols if s.is_Symbol and not isinstance(s, Field)]
    symbols.sort(key=default_sort_key)
    guess = spaces or [symbol for symbol in symbols if not isinstance(symbol, Parameter)] or symbols
    verdict, failure = judge(Problem(Proportional(left, right, guess), facts), digits)
    if verdict.status is not Status.REFUTED:
        return replace(
            verdict, reason=f"as a function of {names_of(guess)}, {verdict.reason}"
        ) if guess else verdict, None
    for other in spaces or [symbol for symbol in symbols if left.has(symbol) and right.has(symbol)]:
        if [other] != guess:
            reading, _ = judge(Problem(Proportional(left, right, other), facts), digits)
            if reading.status is not Status.REFUTED:
                outcome = f"fails in {names_of(guess)}, but {'holds' if reading else 'may hold'} in {other}"
                return Verdict(
                    Status.UNDECIDED, f"the proportion {outcome}: say which is meant, with over="
                ), None
    return verdict, failure


def _explained(verdict: Verdict, failure: Failure, digits: int, seconds: float) -> Verdict:
    """The refutation with a simpler counterexample and a diagnosis, as far as time allows."""
    with suppress(SymignError):
        verdict = within(seconds / 4, lambda: refutation(simplest(failure, digits)))
    with suppress(SymignError):
        verdict = replace(verdict, diagnosis=within(seconds / 2, lambda: diagnose(failure, digits)))
    return verdict
