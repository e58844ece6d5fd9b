"""Processes that run one call at a time, and are killed if it overstays its time or outgrows its memory."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from symign.runtime.errors import SymignError

MEMORY_LIMIT = min(4 * 2**30, psutil.virtual_memory().total // 2)

# A forked worker has SymPy loaded already, which saves most of its cost. Only Linux forks safely.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
_POLL_SECONDS = 0.1
# Time for a call's own, gentler limit to act first.
_GRACE_SECONDS = 1.5
_LONGEST_WAIT = 1e6


@dataclass(frozen=True)
class Outcome:
    """What a call returned, or else why it did not."""

    value: Any = None
    failure: str = ""


class Worker:
    """Calls get `renew` as their first argument, which starts their time limit afresh."""

    def __init__(self, memory_limit: int = MEMORY_LIMIT) -> None:
        self.connection, theirs = _PROCESSES.Pipe()
        self.alive = True
        self._memory_limit = memory_limit
        self._seconds = self._started = 0.0
        self._process = _PROCESSES.Process(target=_serve, args=(theirs, self.connection))
        self._process.start()
        theirs.close()
        self._watched = psutil.Process(self._process.pid)

    def start(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> None:
        self._seconds, self._started = seconds, time.monotonic()
        # If the worker has died, `outcome` says so.
        with suppress(OSError):
            self.connection.send((seconds, function, arguments))

    def outcome(self) -> Outcome | None:
        """How the call ended, or None while it may go on. A worker that broke a limit is killed."""
        try:
            while self.connection.poll():
                if (message := self.connection.recv()) is not None:
                    return message
                self._started = time.monotonic()
            if time.monotonic() - self._started > self._seconds + _GRACE_SECONDS:
                failure = f"no answer within the time limit of {self._seconds:g} s"
            elif self._watched.memory_info().rss > self._memory_limit:
                failure = f"it needed more than {self._memory_limit / 2**30:.2g} GiB of memory"
            elif self._process.is_alive() or self.connection.poll():
                return None
            else:
                failure = self._cause_of_death()
        except (EOFError, OSError, psutil.NoSuchProcess):
            failure = self._cause_of_death()
        self.kill()
        return Outcome(failure=failure)

    def kill(self) -> None:
        """End the worker, and any process that its calls started."""
        if self._process.is_alive():
            with suppress(psutil.NoSuchProcess):
                for child in self._watched.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
        self._process.kill()
        self._process.join()
        self.connection.close()
        self.alive = False

    def _cause_of_death(self) -> str:
        self._process.join(_GRACE_SECONDS)
        code = self._process.exitcode or 0
        return f"its process ended with {f'signal {-code}' if code < 0 else f'exit status {code}'}"


def finished(workers: Iterable[Worker]) -> list[tuple[Worker, Outcome]]:
    """The calls that have ended, after a short wait for one."""
    workers = list(workers)
    wait([worker.connection for worker in workers], _POLL_SECONDS)
    return [(worker, outcome) for worker in workers if (outcome := worker.outcome())]


def outcomes(
    calls: Sequence[tuple[Any, ...]], jobs: int, seconds: float
) -> Generator[tuple[int, Outcome], None, None]:
    """The outcome of each `(function, *arguments)` with its index, as it ends. A lost worker is replaced."""
    waiting = deque(enumerate(calls))
    idle: list[Worker] = []
    busy: dict[Worker, int] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker = idle.pop() if idle else Worker()
                busy[worker], call = waiting.popleft()
                worker.start(seconds, *call)
            for worker, outcome in finished(busy):
                idle += [worker] * worker.alive
                yield busy.pop(worker), outcome
    finally:
        for worker in (*idle, *busy):
            worker.kill()


def _serve(connection: Connection, parents_end: Connection) -> None:
    parents_end.close()
    # Ctrl-C is for the parent to act on, and standard output is for its report alone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(2, 1)
    # A spawned worker does not inherit the right to write very long numbers.
    sys.set_int_max_str_digits(0)
    sys.stdout = sys.stderr
    with open(os.devnull, "w") as nowhere, suppress(EOFError, OSError):

        def renew() -> None:
            # Should the parent be killed outright, this timer ends the worker, even inside a call to C.
            patience = min(seconds, _LONGEST_WAIT) + 4 * _GRACE_SECONDS
            faulthandler.dump_traceback_later(patience, file=nowhere, exit=True)
            connection.send(None)

        while True:
            seconds, function, arguments = connection.recv()
            renew()
            try:
                outcome = Outcome(function(renew, *arguments))
            except BaseException as error:  # noqa: BLE001 - a user's code may even call sys.exit
                outcome = Outcome(failure=describe(error))
            faulthandler.cancel_dump_traceback_later()
            connection.send(outcome)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, SymignError) else f"{type(error).__name__}: {error}".rstrip(": ")
