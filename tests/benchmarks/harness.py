"""Time one cold call in a forked process, under a cap, and check its answer. It needs Linux."""

import gc
import multiprocessing
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import mpmath
import psutil

from symign import SymignError

# The sets of tasks, from the most tuned to the least.
FIRST, LATER, HELD_OUT = SETS = ("first", "later", "held out")
OURS = "symign"
OUR_CAP, PEER_CAP, TRUTH_CAP = 10, 2, 15
# Limits on the wall clock, which only a fault should reach: for a whole solver, and for reading its answer.
STALL_SECONDS, READING_SECONDS = 300, 20


class Unsolved(Exception):
    """A solver gave up, or its answer is no closed form."""


class Rising(tuple):
    """One method at rising precisions. The first that is right counts, and the others cost nothing."""


@dataclass
class Task:
    """A solver takes a `Clock`, and returns numbers or booleans to compare with `truth()`.

    A list of solvers holds a peer's idioms, of which the fastest right one counts.
    """

    kind: str
    name: str
    set: str
    truth: Callable
    ours: Callable | list
    peers: dict = field(default_factory=dict)
    digits: int = 10


@dataclass
class Result:
    status: str  # right, wrong, unsolved, capped or crashed
    seconds: float | None = None
    note: str = ""


class Clock:
    """A solver passes the part that counts through its clock, once."""

    def __init__(self, pipe):
        self.pipe, self.seconds = pipe, None

    def __call__(self, work, pid=None):
        """Time `work` in this process, or time the program `pid` while `work` waits for it."""
        if pid is None:
            # This writes to the inherited objects, so that copying their pages is not counted as work.
            gc.collect()
            pid = os.getpid()
        self.pipe.send((pid, cpu_seconds(pid)))
        start = cpu_seconds(pid)
        answer = work()
        self.seconds = cpu_seconds(pid) - start
        self.pipe.send((None, None))
        return answer

    def command(self, arguments):
        """Time a whole process with its workers, and return what it prints."""
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
            output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
        self.seconds = usage.ru_utime + usage.ru_stime
        return output


def cpu_seconds(pid):
    """The clock of clock_getcpuclockid(3), which counts nanoseconds over all threads."""
    return time.clock_gettime(~pid << 3 | 2)


def forked(solver, cap):
    """The result of a solver, as yet unchecked, and its answer."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        clock = Clock(sender)
        try:
            answer = solver(clock)
            sender.send((Result("answered", clock.seconds), answer))
        except Exception as error:  # noqa: BLE001 (peers fail in every way, and the cause is reported)
            status = "unsolved" if isinstance(error, Unsolved | SymignError) else "crashed"
            sender.send((Result(status, note=f"{type(error).__name__}: {error}"[:200]), None))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    pid, start, stalled = None, None, time.monotonic() + STALL_SECONDS
    try:
        while time.monotonic() < stalled:
            if receiver.poll(0.05):
                message = receiver.recv()
                if isinstance(message[0], Result):
                    return message
                pid, start = message
                stalled = stalled if pid else time.monotonic() + READING_SECONDS
            elif pid and cpu_seconds(pid) - start > cap:
                return Result("capped", cap), None
        return Result("crashed", note="it stalled"), None
    except (EOFError, OSError):
        return Result("crashed", note="the process died"), None
    finally:
        for descendant in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                descendant.kill()
        process.kill()
        process.join()
        receiver.close()


def agree(answer, truth, digits):
    """Equal booleans, numbers within a unit or so of the last digit, or lists of those."""
    if isinstance(truth, list):
        return len(answer) == len(truth) and all(
            agree(one, true, digits) for one, true in zip(answer, truth, strict=True)
        )
    if isinstance(truth, bool):
        return answer is truth
    with mpmath.workdps(digits + 10):
        answer, truth = mpmath.mpmathify(answer), mpmath.mpmathify(truth)
        return abs(answer - truth) <= mpmath.mpf(10) ** (1 - digits) * (abs(truth) or 1)


def attempt(solver, truth, digits, cap):
    if isinstance(solver, Rising):
        for rung in solver:
            if (result := attempt(rung, truth, digits, cap)).status != "wrong":
                break
        return result
    if isinstance(solver, list):
        results = [attempt(idiom, truth, digits, cap) for idiom in solver]
        right = [result for result in results if result.status == "right"]
        return min(right, key=lambda result: result.seconds) if right else results[0]
    result, answer = forked(solver, cap)
    if result.status != "answered":
        return result
    if agree(answer, truth, digits):
        return Result("right", result.seconds)
    return Result("wrong", result.seconds, f"{answer!s:.100}, not {truth!s:.100}")


def measure(task, peers):
    """The results of symign and of those of `peers` that can take the task, by name."""
    found, truth = forked(lambda clock: clock(task.truth, os.getpid()), TRUTH_CAP)
    if found.status != "answered":
        raise RuntimeError(f"the truth of {task.name} could not be computed: {found}")
    runs = task.ours if isinstance(task.ours, list) else [task.ours]
    # Unlike a peer, symign is right only if every run is.
    ours = min(
        (attempt(run, truth, task.digits, OUR_CAP) for run in runs),
        key=lambda result: (result.status != "wrong", result.status == "right", result.seconds or 0),
    )
    # The cap must not stop a peer that would have beaten symign.
    cap = max(PEER_CAP, 2 * ours.seconds if ours.status == "right" else 0)
    theirs = {
        name: attempt(one, truth, task.digits, cap) for name, one in task.peers.items() if name in peers
    }
    return {OURS: ours, **theirs}


def measurements(tasks, peers, jobs):
    """The results of each task, in order. Tasks hold closures, so the workers inherit them by forking."""
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(jobs, context, _inherited.extend, (tasks,)) as pool:
        yield from pool.map(partial(_measure_inherited, peers), range(len(tasks)))


_inherited = []


def _measure_inherited(peers, index):
    return measure(_inherited[index], peers)
