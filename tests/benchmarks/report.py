"""Measurements as Markdown. A row is a task with its results by solver."""

from collections import Counter
from statistics import median

from harness import OURS, SETS

# The description, the kind, the task if only one, and the least ratio of SymPy's time to symign's.
TARGETS = [
    ("Limits of deviations, 10 times faster than `sympy.limit`", "limit of a deviation", "", 10),
    ("`import symign` within 1.3 times `import sympy`", "start-up", "`import symign`", 1 / 1.3),
    ("The same, with a first name used", "start-up", "`import symign`, then `Parameter`", 1 / 1.3),
    ("`symign --help` faster than `import sympy`", "start-up", "`symign --help`", 1),
    ("`symign verify -e` within 3 times `import sympy`", "start-up", "`symign verify -e`", 1 / 3),
]


def table(head, lines):
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in [head, ["---"] * len(head), *lines])


def figure(value):
    return f"{float(f'{value:.2g}'):g}"


def duration(seconds):
    return f"{figure(1000 * seconds)} ms" if seconds < 0.995 else f"{seconds:.1f} s"


def cell(result):
    if result is None:
        return ""
    if result.status == "capped":
        return f"> {duration(result.seconds)}"
    return duration(result.seconds) if result.status == "right" else result.status


def ratio(results, peer):
    """The peer's time over symign's, if both are right."""
    if peer in results and results[peer].status == results[OURS].status == "right":
        return results[peer].seconds / results[OURS].seconds
    return None


def fastest(results):
    right = [name for name, result in results.items() if name != OURS and result.status == "right"]
    return min(right, key=lambda name: results[name].seconds, default=None)


def lead(results):
    return ratio(results, fastest(results))


def middle(values, show=figure):
    known = [value for value in values if value is not None]
    return show(median(known)) if known else ""


def by_kind(rows):
    kinds = {}
    for task, results in rows:
        kinds.setdefault(task.kind, []).append((task, results))
    return kinds


def peers_of(outcomes):
    return list(dict.fromkeys(name for results in outcomes for name in results if name != OURS))


def record(outcomes, name):
    counts = Counter(results[name].status for results in outcomes if name in results)
    return f"{counts['right']}/{counts.total()}" + f", {counts['wrong']} wrong" * bool(counts["wrong"])


def summary(rows):
    def line(kind, outcomes):
        winners = Counter(filter(None, map(fastest, outcomes)))
        each = (
            f"{name} {middle(ratio(results, name) for results in outcomes)} ({record(outcomes, name)})"
            for name in peers_of(outcomes)
        )
        return [
            kind,
            record(outcomes, OURS),
            middle((one[OURS].seconds for one in outcomes if one[OURS].status == "right"), duration),
            winners.most_common(1)[0][0] if winners else "",
            middle(map(lead, outcomes), lambda value: f"**{figure(value)}**"),
            "; ".join(each).replace("  ", " "),
        ]

    head = ["Kind", "Solved", "symign", "Fastest peer", "Ratio", "Each peer's ratio (solved)"]
    return table(head, [line(kind, [one for _, one in some]) for kind, some in by_kind(rows).items()])


def summaries(rows):
    chosen = {name: [row for row in rows if row[0].set == name] for name in reversed(SETS)}
    return [f"### {name.capitalize()} tasks\n\n{summary(some)}" for name, some in chosen.items() if some]


def details(rows):
    for kind, some in by_kind(rows).items():
        names = [OURS, *peers_of(results for _, results in some)]
        lines = [
            [task.name, task.set, *(cell(results.get(name)) for name in names), middle([lead(results)])]
            for task, results in some
        ]
        yield f"### {kind[0].upper()}{kind[1:]}\n\n" + table(["Task", "Set", *names, "Ratio"], lines)


def behind(rows):
    """For each kind, the tasks on which a peer is faster, or right where symign has no answer."""
    lines = []
    for kind, some in by_kind(rows).items():
        lost = [(task, one) for task, one in some if fastest(one) and (lead(one) or 0) < 1]
        if lost:
            task, worst = min(lost, key=lambda row: lead(row[1]) or 0)
            peer = fastest(worst)
            lines.append(
                [
                    kind,
                    f"{len(lost)}/{len(some)}",
                    task.name,
                    cell(worst[OURS]),
                    f"{peer} {cell(worst[peer])}",
                ]
            )
    head = ["Kind", "Tasks", "The widest gap", "symign", "Peer"]
    return ["### Where a peer is ahead\n\n" + table(head, lines)] if lines else []


def targets(rows):
    lines = []
    for text, kind, name, least in TARGETS:
        chosen = [
            (task.set, results) for task, results in rows if task.kind == kind and name in ("", task.name)
        ]
        for group in reversed(SETS):
            ratios = [ratio(results, "SymPy") for one, results in chosen if one == group]
            if known := [value for value in ratios if value is not None]:
                value = median(known)
                shown = f"{value:.1f} times faster" if value > 1 else f"{1 / value:.2f} times as long"
                label = text if name else f"{text}: {group} tasks"
                lines.append([label, shown, "met" if value >= least else "missed"])
    return ["### Targets\n\n" + table(["Target", "Measured", "Outcome"], lines)] if lines else []
