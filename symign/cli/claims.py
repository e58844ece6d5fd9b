"""`symign verify -e LATEX`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symign import read, verify
from symign.cli.reporting import Results, Settings, report
from symign.reports.paper_terminal import claims_summary
from symign.reports.records import Record, record_of
from symign.runtime.errors import InputError, SymignError
from symign.runtime.workers import outcomes
from symign.verification.findings import Finding
from symign.verification.verdict import Status, Verdict
from symign.verification.verify import check_settings


def run(formulas: tuple[str, ...], **options: Any) -> int:
    """Verify and report, and return the exit status. As in a derivation, an undecided claim fails."""
    settings = Settings(**options)
    check_settings(settings.digits, settings.timeout)
    settings.check_outputs([])
    unjudged = [
        Record("-e", number, "", Status.UNDECIDED, "", written=formula)
        for number, formula in enumerate(formulas, start=1)
    ]
    ended = dict(outcomes([(_judged, one, settings) for one in unjudged], settings.workers, settings.timeout))
    records = [ended[k].value or replace(one, reason=ended[k].failure) for k, one in enumerate(unjudged)]
    for record in records:
        if isinstance(record, InputError):
            raise record
    results = Results("Claims", records, [], records)
    return report(results, lambda columns: claims_summary(records, columns), settings)


def _judged(renew: Callable[[], None], claim: Record, settings: Settings) -> Record | InputError:
    given = {"assume": list(settings.assume), "define": list(settings.define)}
    try:
        verdict = verify(claim.written, digits=settings.digits, timeout=settings.timeout, **given)
    except InputError as error:
        return InputError(str(error))
    renew()
    lines: tuple[Verdict, ...] = (verdict,)
    # The verdict on a chain names one link. If all hold, show them all.
    with suppress(SymignError):
        if verdict and isinstance(links := read(claim.written, **given), list):
            lines = tuple(replace(verdict, claim=link) for link in links)
    return record_of(
        Finding(claim.file, claim.line, "", "", "", "", "", lines, verdict, written=claim.written)
    )
