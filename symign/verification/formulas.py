"""Decide a claim that may be written in LaTeX, without refuting what the author did not mean."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from sympy import Basic, Le, Symbol, Tuple, default_sort_key

from symign.core.claims import Approx, Claim, Equal, Proportional
from symign.core.spaces import varies_over
from symign.notation.reading.cursor import ReadError
from symign.notation.reading.distributions import rivals
from symign.notation.reading.names import head
from symign.notation.reading.parser import Reading, parse
from symign.notation.reading.relations import Link, by_name, claim_of, links_of, listed, scope_of, tokens_of
from symign.notation.reading.scope import Scope
from symign.runtime.deadline import within
from symign.runtime.errors import InputError, TimeLimitError
from symign.verification.assumptions import read_assumptions
from symign.verification.conditions import implied_by_sums
from symign.verification.findings import combined
from symign.verification.misgivings import ignored_assumption, undefined_kin
from symign.verification.requirements import is_indeterminate
from symign.verification.verdict import Status, Verdict
from symign.verification.verify import DEFAULT_DIGITS, DEFAULT_TIMEOUT, check_settings
from symign.verification.verify import verify as verify_claim

_MOST_GUESSES = 4
_SHORTEST_TRY = 0.01
_USUAL_VARIABLES = ("x", "theta")


def verify(
    claim: Claim | str,
    *,
    define: Any = (),
    assume: Any = (),
    names: Any = (),
    digits: int = DEFAULT_DIGITS,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verdict:
    r"""Whether `claim` holds wherever its parameters' ranges and `assume` allow.

    A claim, or a chain of them, may be LaTeX, and so may assumptions. `define` and `names` are as in `read`.

    >>> verdict = verify(r"\log \sigma^2 = 2 \log \sigma")
    >>> print(verdict.status, "|", verdict.diagnosis)
    refuted | holds if sigma > 0
    >>> bool(verify(verdict.claim, assume=r"\sigma > 0"))
    True
    """
    check_settings(digits, timeout)
    given, define = listed(assume), listed(define)
    written = [one for one in given if isinstance(one, str)]
    if not isinstance(claim, str):
        if define:
            raise InputError("define= is for a claim written in LaTeX")
        if not written:
            return verify_claim(claim, assume=given, digits=digits, timeout=timeout)
    facts = read_assumptions([one for one in given if not isinstance(one, str)]).facts
    objects = Tuple(*facts, *([claim] if isinstance(claim, Claim) else []))
    trial = _Trial(digits, None if timeout is None else time.monotonic() + timeout)
    try:
        scope = within(timeout, lambda: _scope(define, written, names, objects))
        scope.facts += facts
        if not isinstance(claim, str):
            return trial.of(claim, scope.facts)
        return _verify_chain(claim, scope, trial)
    except TimeLimitError as error:
        return Verdict(Status.UNDECIDED, f"{error}: a longer timeout may help")


def _scope(define: Any, written: list[str], names: Any, objects: Basic) -> Scope:
    """Symbols that come as objects are the ones that the text means by their names."""
    symbols = sorted((one for one in objects.free_symbols if isinstance(one, Symbol)), key=default_sort_key)
    return scope_of(define, written, by_name(symbols) | by_name(names))


@dataclass(frozen=True)
class _Trial:
    """The settings, with one deadline for all the links and readings of a formula."""

    digits: int
    deadline: float | None

    @property
    def seconds(self) -> float | None:
        return (
            None if self.deadline is None else max(round(self.deadline - time.monotonic(), 2), _SHORTEST_TRY)
        )

    def of(self, claim: Claim, facts: list[Basic]) -> Verdict:
        return verify_claim(claim, assume=facts, digits=self.digits, timeout=self.seconds)

    def sides(self, link: Link, scope: Scope) -> tuple[Reading, Reading]:
        return within(self.seconds, lambda: (parse(link.left, scope), parse(link.right, scope)))


def _verify_chain(latex: str, scope: Scope, trial: _Trial) -> Verdict:
    tokens = tokens_of(latex)
    scope.observe(tokens)
    links = links_of(tokens)
    if not links:
        within(trial.seconds, lambda: parse(tokens, scope))
        raise InputError(f"expected a claim such as a = b or a < b, but {latex} is only an expression")
    readings = [trial.sides(link, scope) for link in links]
    for place in range(1, len(links)):
        # In x = 0.33 = 0.3300, both decimals are roundings of x.
        if (
            all(side.printed for side in readings[place])
            and links[place - 1].sign == links[place].sign == "="
        ):
            links[place] = replace(links[place], left=links[place - 1].left)
            readings[place] = readings[place - 1][0], readings[place][1]
    if len(links) > 1:
        scope.facts += _shared_domain(links, readings, scope)
    verdicts = []
    for number, (link, sides) in enumerate(zip(links, readings, strict=True), 1):
        verdict = _verify_link(link, sides, scope, trial)
        if len(links) > 1 and not verdict:
            verdict = replace(verdict, reason=f"in link {number} of {len(links)}, {verdict.reason}")
        verdicts.append(verdict)
        if verdict.status is Status.REFUTED:
            break
    return combined(verdicts)


def _shared_domain(links: list[Link], readings: list[tuple[Reading, Reading]], scope: Scope) -> list[Basic]:
    """What one side needs in order to have a meaning holds all along its chain."""
    needs = []
    for link, (left, right) in zip(links, readings, strict=True):
        claim, facts = claim_of(left, link.sign, right)
        needs += facts + implied_by_sums(claim, scope.facts)
    return needs


def _verify_link(link: Link, sides: tuple[Reading, Reading], scope: Scope, trial: _Trial) -> Verdict:
    """A refutation stands only if every other reading of the link is refuted too."""
    verdict = _verify_reading(link, sides, scope, trial)
    if verdict.claim is not None and (reason := ignored_assumption(verdict.claim, scope)):
        return Verdict(Status.UNDECIDED, reason, verdict.claim)
    guesses = _guesses(sides)
    if verdict.status is not Status.REFUTED:
        return _resting_on(verdict, guesses) if verdict else verdict
    doubt = _doubtful(verdict, f"it fails if {' and '.join(guesses)}, but that is a guess")
    if len(guesses) > _MOST_GUESSES:
        return doubt
    for rival in rivals(scope, link.left, link.right)[1:]:
        others = trial.sides(link, rival)
        if (
            others != sides
            and (other := _verify_reading(link, others, rival, trial)).status is not Status.REFUTED
        ):
            remark = "a law or a logarithm is read by a convention other than the usual one"
            return _resting_on(other, [remark]) if other else other
    for reversed_guesses in _subsets(guesses):
        rival = scope.copy()
        rival.reversed_guesses = frozenset(reversed_guesses)
        try:
            others = trial.sides(link, rival)
            other = _verify_reading(link, others, rival, trial)
        except ReadError:
            return doubt
        # The rival of a usual reading may excuse a failure, but never confirm.
        is_unusual = any(one in side.leanings for side in sides for one in reversed_guesses)
        if other and not is_unusual:
            kept = [guess for guess in _guesses(others) if guess not in reversed_guesses]
            return _resting_on(other, [*kept, *map(_denied, reversed_guesses)])
        if other.status is not Status.REFUTED or not (is_unusual or set(_guesses(others)) <= set(guesses)):
            return doubt
    return verdict


def _guesses(sides: tuple[Reading, Reading]) -> list[str]:
    return list(dict.fromkeys(guess for side in sides for guess in (*side.guesses, *side.leanings)))


def _denied(guess: str) -> str:
    """Each guess says that something "is read as" one thing, and may add ", not" the other."""
    subject, _, reading = guess.partition(" read as ")
    usual, _, other = reading.replace(", not as ", ", not ").partition(", not ")
    return f"{subject} not read as {usual}" + (f", but as {other}" if other else "")


def _subsets(guesses: list[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(guesses)):
        yield from combinations(guesses, size + 1)


def _resting_on(verdict: Verdict, conditions: list[str]) -> Verdict:
    return replace(verdict, conditions=tuple(dict.fromkeys([*verdict.conditions, *conditions])))


def _doubtful(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, status=Status.UNDECIDED, reason=reason, counterexample=None, diagnosis="")


def _verify_reading(link: Link, sides: tuple[Reading, Reading], scope: Scope, trial: _Trial) -> Verdict:
    left, right = sides
    claim, facts = claim_of(left, link.sign, right, scope.facts)
    is_vague = link.sign == r"\approx" and isinstance(claim, Equal)
    if is_vague and claim.rhs.is_Integer:
        claim = Approx(claim.lhs, str(claim.rhs))
    if isinstance(claim, Proportional) and not varies_over(claim.lhs) | varies_over(claim.rhs):
        verdict = _verify_proportion(claim, facts, link, trial)
    else:
        verdict = trial.of(claim, facts)
    point = verdict.counterexample.point if verdict.counterexample else {}
    if any(point.get(number) == 0 for number in scope.naturals):
        positive = scope.copy()
        positive.facts += [
            Le(1, number, evaluate=False) for number in scope.naturals if point.get(number) == 0
        ]
        positive.naturals = [number for number in scope.naturals if point.get(number) != 0]
        return _verify_reading(link, sides, positive, trial)
    verdict = _resting_on(verdict, [*left.conventions, *right.conventions])
    if verdict.status is not Status.REFUTED:
        return verdict
    if not scope.reversed_guesses and is_indeterminate(claim.args[:2], verdict.counterexample):
        return _doubtful(verdict, "a side may hold a form such as 0 log 0: give its value there by cases")
    if unknown := dict.fromkeys([*left.unknown, *right.unknown, *undefined_kin(claim, scope)]):
        return _doubtful(
            verdict, f"it depends on what {', '.join(unknown)} may be: give a definition with define="
        )
    if is_vague:
        return _doubtful(verdict, "the sides differ, and the approximation does not say by how much they may")
    return verdict


def _verify_proportion(claim: Claim, facts: list[Basic], link: Link, trial: _Trial) -> Verdict:
    """The text does not say what varies: a left side such as p(x | θ) tells, or else what the sides share."""
    shared = [one for one in claim.lhs.free_symbols & claim.rhs.free_symbols if isinstance(one, Symbol)]
    shared.sort(key=default_sort_key)
    named = head(link.left)
    usual = [one for one in shared if one.name in (named.parameters[:1] if named else _USUAL_VARIABLES)]
    readings = [shared, *([one] for one in shared if len(shared) > 1)]
    verdicts = []
    for over in readings if shared else [[]]:
        verdict = trial.of(Proportional(claim.lhs, claim.rhs, over), facts)
        varying = ", ".join(map(str, over))
        if verdict and over in (shared, usual):
            return _resting_on(verdict, [f"only {varying} varies"] if over else [])
        verdicts.append((verdict, varying))
    for verdict, varying in verdicts:
        if verdict:
            return _doubtful(
                verdict, f"it holds as a function of {varying}, but not of all that the sides share"
            )
    return min((verdict for verdict, _ in verdicts), key=lambda verdict: verdict.status.weakness)
