"""Which registers of an integrand can betray a kink, a pole, a step or a hidden peak."""

from enum import Enum
from typing import NamedTuple

from symign.numerics.program import Program


class Kind(Enum):
    POLE = "its zero may be a pole"
    KINK = "its zero is a kink or a branch point"
    STEP = "its zero is a step, if it is crossed steeply"
    STAIRS = "each of its integer values is a jump"
    PEAK = "it may have a peak that the samples of the whole integrand miss"


class Watch(NamedTuple):
    register: int
    kind: Kind
    periodic: bool
    # For a peak, the sum in which it is a term.
    total: int | None = None


_KINDS = {
    **dict.fromkeys(("log", "sqrt", "abs", "sgn", "comparison"), Kind.KINK),
    **dict.fromkeys(("exp", "tanh", "erf", "erfc", "atan", "cosh"), Kind.STEP),
    "divide": Kind.POLE,
    "power": Kind.POLE,
    "floor": Kind.STAIRS,
}
_PERIODIC = frozenset({"sin", "cos", "sinc", "floor", "bessel_j", "bessel_y"})
# Peaks made by these alone are seen as dips of a denominator.
_TAME = frozenset({"add", "multiply", "log", "sqrt", "abs", "comparison", "both", "not"})
GENTLE_EXPONENT = 8


def periodic_registers(program: Program) -> set[int]:
    periodic: set[int] = set()
    for target, operation, sources in program.moving_steps:
        if operation.name in _PERIODIC or not periodic.isdisjoint(sources):
            periodic.add(target)
    return periodic


def watches(program: Program) -> list[Watch]:
    """Inner registers come first, since their zeros explain those of the outer ones."""
    periodic = periodic_registers(program)
    steep: set[int] = set()
    found: dict[tuple[int, Kind], int | None] = {}
    for target, operation, sources in program.moving_steps:
        name = operation.name
        exponent = program.literal(sources[-1]) if name == "power" else None
        natural = exponent is not None and exponent.q == 1 and exponent > 0
        gentle = exponent is not None and exponent < GENTLE_EXPONENT
        if name in _KINDS and not natural:
            kind = Kind.KINK if exponent is not None and exponent > 0 else _KINDS[name]
            found[sources[-1 if name == "divide" else 0], kind] = None
        if name == "power" and target in periodic and not gentle:
            found[target, Kind.PEAK] = None
        if target in program.ties:
            found[target, Kind.KINK] = None
        if not (name in _TAME or (natural and gentle)) or not steep.isdisjoint(sources):
            steep.add(target)
        if name not in ("multiply", "divide", "power", "sqrt", "log") or target in periodic:
            for source in steep.intersection(sources) - periodic:
                shared = (source, Kind.PEAK) in found
                found[source, Kind.PEAK] = target if name == "add" and not shared else None
    if program.outputs[0] not in periodic:
        found[program.outputs[0], Kind.PEAK] = None
    return [
        Watch(register, kind, register in periodic or kind is Kind.STAIRS, total)
        for (register, kind), total in sorted(found.items(), key=lambda item: item[0][0])
        if register in program.moving
    ]
