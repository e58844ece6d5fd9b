"""Which registers of an integrand can hide a peak, a well or a small region between two samples."""

from typing import NamedTuple

from flint import acb, arb, ctx

from symign.numerics.balls import ONE, ZERO
from symign.numerics.program import Program
from symign.numerics.steps import Step
from symign.numerics.survey.enclosures import Spans
from symign.numerics.survey.intervals import modulus, sign
from symign.numerics.survey.watches import GENTLE_EXPONENT, Kind, Watch, periodic_registers

# A part that changes by less than this factor makes no narrow feature.
CALM = 30
_MONOTONIC = frozenset({"add", "multiply", "exp", "log", "sqrt", "sinh", "tanh", "atan", "erf", "erfc"})
_STEEP = frozenset({"exp", "cosh", "sinh", "erfc", "gamma", "rgamma", "binomial"})
_KEEPING_STEEP = frozenset({"add", "multiply", "divide", "power", "sqrt", "abs", "choose", "max", "min"})
_FACTORING = frozenset({"multiply", "divide", "power", "sqrt", "abs", "exp"})


class Suspect(NamedTuple):
    """A register whose course between the samples must be bounded."""

    register: int
    kind: Kind
    is_periodic: bool
    # For a peak, the term of a sum that it is a factor of, and the rest of that sum.
    addition: tuple[int, int] | None = None


def suspects(program: Program, watched: list[Watch]) -> list[Suspect]:
    """Steep factors and their products, and the arguments whose zeros matter."""
    users: dict[int, list[Step]] = {}
    for step in program.moving_steps:
        for source in set(step.sources):
            users.setdefault(source, []).append(step)
    periodic, peaks = periodic_registers(program), _peaks(program)
    monotonic, simple = _few_turns(program)
    found = [
        Suspect(register, Kind.PEAK, register in periodic, _addition(register, users))
        for register in sorted(peaks - simple)
        if not _is_factor(register, users, peaks)
    ]
    for register, kind, _, _ in watched:
        takers = {step.operation.name for step in users.get(register, ())}
        # An exponential is bounded as a peak, and a root or a logarithm can make a well of a near miss.
        if kind is Kind.PEAK or (kind is Kind.STEP and takers <= {"exp"}):
            continue
        if kind is Kind.KINK and not takers.isdisjoint(("log", "sqrt", "power")):
            kind = Kind.POLE
        parts = _factors(program, register) if kind in (Kind.POLE, Kind.KINK) else {register}
        # A near pole shows from afar, but a shallow dip across a kink or a step does not.
        parts -= simple if kind is Kind.POLE else monotonic
        found += [Suspect(part, kind, part in periodic or kind is Kind.STAIRS) for part in sorted(parts)]
    return list(dict.fromkeys(found))


def _few_turns(program: Program) -> tuple[set[int], set[int]]:
    """The registers that never turn, and those that turn at most once, which the samples around show."""
    monotonic = {register for register, degree in program.degrees.items() if degree == 1}
    simple = {register for register, degree in program.degrees.items() if degree <= 2}
    bells: set[int] = set()
    for target, operation, sources in program.moving_steps:
        name, moving = operation.name, [source for source in sources if source in program.moving]
        if name in _MONOTONIC and len(moving) == 1:
            for kind in (monotonic, simple):
                kind.update([target] * (moving[0] in kind))
        elif name in ("multiply", "power") and len(set(moving)) == 1 and moving[0] in monotonic:
            simple.update([target] * (name == "multiply" or len(moving) == 1))
        if (name == "exp" and program.degrees.get(moving[0], 3) <= 2) or (
            name == "multiply" and bells.issuperset(moving)
        ):
            bells.add(target)
    return monotonic, simple | bells


def _peaks(program: Program) -> set[int]:
    steep, peaks = set[int](), set[int]()
    for target, operation, sources in program.moving_steps:
        name = operation.name
        exponent = program.literal(sources[-1]) if name == "power" else 0
        is_source = name in _STEEP or exponent is None or abs(exponent) >= GENTLE_EXPONENT
        if is_source or (name == "multiply" and len(steep.intersection(sources)) == 2):
            peaks.add(target)
        if is_source or (name in _KEEPING_STEEP and not steep.isdisjoint(sources)):
            steep.add(target)
    return peaks


def _factors(program: Program, register: int) -> set[int]:
    """The registers whose zeros are those of this one."""
    if (step := program.makers.get(register)) is None:
        return set()
    if step.operation.name not in _FACTORING:
        return {register}
    sources = step.sources[: {"exp": 0, "multiply": 2}.get(step.operation.name, 1)]
    return set[int]().union(*(_factors(program, source) for source in sources))


def _is_factor(register: int, users: dict[int, list[Step]], peaks: set[int]) -> bool:
    """Whether a register serves only in products that are bounded as a whole."""
    return register in users and all(
        operation.name == "multiply" and (target in peaks or _is_factor(target, users, peaks))
        for target, operation, _ in users[register]
    )


def _addition(register: int, users: dict[int, list[Step]]) -> tuple[int, int] | None:
    while len(users.get(register, ())) == 1:
        target, operation, sources = users[register][0]
        if operation.name == "add":
            return register, sources[sources[0] == register]
        if operation.name != "multiply":
            break
        register = target
    return None


def is_cleared(suspect: Suspect, spans: Spans) -> bool:
    """Whether its bounds leave no room for a feature that the two samples miss."""
    values = [end[suspect.register] for end in spans.ends]
    # What is complex, or lost in rounding at both ends, has no bounds to go by.
    if any(type(value) is acb for value in values):
        return True
    if not any(
        type(value) is arb
        and value.is_finite()
        and (value.is_exact() or not value.contains(ZERO) or suspect.kind is Kind.PEAK)
        for value in values
    ):
        return True
    span = spans[suspect.register]
    if span.is_monotonic():
        return True
    if not span.values or not (sizes := modulus(span.values)):
        return False
    if suspect.kind is Kind.STAIRS:
        return bool(span.values[0].floor() == span.values[1].floor())
    if suspect.kind is Kind.STEP:
        return bool(sizes[1] - sizes[0] < 3 or sizes[0] > ctx.prec)
    if sizes[1] < sizes[0] * CALM or (suspect.kind is Kind.KINK and sign(span.values)):
        return True
    if suspect.addition is None:
        return False
    term, rest = (modulus(spans[register].values) for register in suspect.addition)
    return bool(term and rest and term[1] < rest[0] * (ONE / 2) ** ctx.prec)
