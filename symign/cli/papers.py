"""Plans and judges papers in workers, so that no formula can hang or bring down the rest."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from symign.documents.items import Item
from symign.documents.plans.planning import plan
from symign.documents.verdicts.judging import judge
from symign.reports.records import Record, record_of
from symign.runtime.errors import InputError
from symign.runtime.workers import outcomes
from symign.verification.hosting import pickled
from symign.verification.verdict import Status, Verdict

_READING_SECONDS = 300.0


@dataclass(frozen=True)
class Task:
    """A pickled item, and the record that stands if it is not judged. A settled item has its record alone."""

    record: Record
    item: bytes = b""


def plan_papers(
    paths: Sequence[Path], assume: Sequence[str], define: Sequence[str], jobs: int, timeout: float
) -> list[list[Task]]:
    """The tasks of each paper."""
    calls = [(_planned, path, assume, define) for path in paths]
    planned = dict(outcomes(calls, jobs, max(timeout, _READING_SECONDS)))
    for index, path in enumerate(paths):
        if failure := planned[index].failure:
            raise InputError(failure if path.name in failure else f"cannot check {path}: {failure}")
    return [planned[index].value for index in range(len(paths))]


def judge_papers(
    papers: Sequence[Sequence[Task]],
    jobs: int,
    timeout: float,
    digits: int,
    on_progress: Callable[[int, int], None],
) -> list[list[Record]]:
    """The records of each paper, in reading order however many jobs there are."""
    records = [[task.record for task in tasks] for tasks in papers]
    places = [(n, k) for n, tasks in enumerate(papers) for k, task in enumerate(tasks) if task.item]
    calls = [(_judged, papers[n][k].item, timeout, digits) for n, k in places]
    with closing(outcomes(calls, jobs, timeout)) as ended:
        for done, (index, outcome) in enumerate(ended, start=1):
            n, k = places[index]
            records[n][k] = outcome.value or replace(records[n][k], reason=outcome.failure)
            on_progress(done, len(calls))
    return records


def _planned(
    renew: Callable[[], None], path: Path, assume: Sequence[str], define: Sequence[str]
) -> list[Task]:
    return [_task(item) for item in plan(path, assume, define)]


def _task(item: Item) -> Task:
    """No formula is printed here, where a failure would cost the whole paper."""
    if item.settled is not None and item.settled.claim is None:
        return Task(record_of(item.finding(item.settled)))
    record = record_of(item.finding(Verdict(Status.UNDECIDED, "the formula is too deeply nested")))
    try:
        return Task(record, pickled(item))
    except RecursionError:
        return Task(record)


def _judged(renew: Callable[[], None], item: bytes, timeout: float, digits: int) -> Record:
    finding = judge(pickle.loads(item), timeout, digits)
    renew()
    return record_of(finding)
