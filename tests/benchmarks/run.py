"""Time symign beside its peers, and check every answer. docs/benchmarks.md gives the method."""

import argparse
import os
import pkgutil
import platform
import re
import sys
from importlib import import_module
from pathlib import Path

import report
import sympy
from harness import HELD_OUT, OURS, SETS, measurements
from peers import INSTALLED

import symign

GROUPS = sorted(path.stem for path in Path(__file__).with_name("groups").glob("*.py"))
PAGE = Path(__file__).parents[2] / "docs" / "benchmarks.md"
MARKED = re.compile(r"(<!-- results -->).*(<!-- end of results -->)", re.DOTALL)
# What SymPy imports on first use.
LAZY = [
    "integrals.manualintegrate",
    "integrals.heurisch",
    "integrals.risch",
    "physics.units",
    "tensor.tensor",
]


def load_libraries():
    """Imports are timed in the group `commands`, and nowhere else."""
    for name in LAZY:
        import_module(f"sympy.{name}")
    for module in pkgutil.walk_packages(symign.__path__, "symign."):
        if not module.name.startswith(("symign.cli", "symign.derivations", "symign.reports.p", "symign._")):
            import_module(module.name)


def machine(peers):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {processor[1] if processor else platform.machine()} ({os.cpu_count()} cores), "
        f"with Python {platform.python_version()} and SymPy {sympy.__version__}. "
        f"Peers: {', '.join(peers) or 'none'}."
    )


def run(tasks, peers, jobs=1, write=False):
    """Print the tables, and return the exit status: 1 if symign was wrong or crashed."""
    rows, faults = [], []
    for task, results in zip(tasks, measurements(tasks, peers, jobs), strict=True):
        rows.append((task, results))
        cells = (f"{name} {report.cell(one)} {one.note[:80]}".strip() for name, one in results.items())
        print(f"{task.kind}, {task.name}: {'; '.join(cells)}", file=sys.stderr)
        if results[OURS].status in ("wrong", "crashed"):
            faults.append(f"symign failed on {task.kind}, {task.name}: {results[OURS].note}")
    summaries, ending = report.summaries(rows), [*report.behind(rows), *report.targets(rows)]
    print(machine(peers), *summaries, *report.details(rows), *ending, *faults, sep="\n\n")
    if write and not faults:
        section = "\n\n".join([machine(peers), *reversed(ending), *summaries])
        page = MARKED.sub(lambda marks: f"{marks[1]}\n\n{section}\n\n{marks[2]}", PAGE.read_text("utf-8"))
        PAGE.write_text(page, "utf-8")
    return int(bool(faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; all by default")
    parser.add_argument("-k", default="", metavar="PATTERN", help="only tasks whose 'kind, name' matches")
    parser.add_argument("--set", choices=SETS, help="only this set of tasks")
    parser.add_argument(
        "--peers", nargs="*", choices=INSTALLED, default=INSTALLED, help="only these, or none"
    )
    parser.add_argument("--write", action="store_true", help="put the summary into docs/benchmarks.md")
    parser.add_argument("--jobs", type=int, help="tasks at a time: 2 in a whole run, and otherwise 1")
    options = parser.parse_args()
    is_part = bool(options.groups or options.k or options.set)
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group {min(unknown)}: choose from {', '.join(GROUPS)}")
    if options.write and is_part:
        parser.error("--write needs a run of all the tasks")
    sys.set_int_max_str_digits(0)
    load_libraries()
    # Whoever works on a part must not see its held-out tasks by accident.
    sets = [options.set] if options.set else set(SETS) - {HELD_OUT} if is_part else SETS
    tasks = [
        task
        for group in options.groups or GROUPS
        for task in import_module(f"groups.{group}").tasks()
        if re.search(options.k, f"{task.kind}, {task.name}") and task.set in sets
    ]
    if not tasks:
        parser.error("no task matches")
    sympy.core.cache.clear_cache()
    return run(tasks, options.peers, options.jobs or (1 if is_part else 2), options.write)


if __name__ == "__main__":
    sys.exit(main())
