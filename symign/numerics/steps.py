"""Running the steps of a program: quickly on real balls, or with care on any values."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

from flint import acb, arb, fmpq
from sympy import Dummy, S, pi

from symign.algebra.building import as_rational
from symign.numerics.balls import NAN, Value, as_ball, is_infinite, narrowed
from symign.numerics.operations import Operation
from symign.runtime.errors import NoValueError, SymignError


class Step(NamedTuple):
    target: int
    operation: Operation
    sources: tuple[int, ...]


def run_carefully(steps: Sequence[Step], registers: list[Value]) -> None:
    """Fill the registers. An error is stored as a value, since a branch that is not taken may have one."""
    for target, operation, sources in steps:
        registers[target] = apply(operation, [registers[source] for source in sources])


def quick_runner(steps: Sequence[Step]) -> Callable[[list[Value]], None]:
    """Fills registers that hold only real balls. Anything unusual comes out as a ball that is not finite."""
    plan = [
        (target, operation.real, len(sources), sources[0], sources[-1], sources)
        for target, operation, sources in steps
    ]

    def run(registers: list[Value]) -> None:
        for target, function, count, first, last, sources in plan:
            if count == 2:
                registers[target] = function(registers[first], registers[last])
            elif count == 1:
                registers[target] = function(registers[first])
            else:
                registers[target] = function(*[registers[source] for source in sources])

    return run


def run_on_lists(steps: Sequence[Step], registers: list[Value], lists: dict[int, list[arb]]) -> bool:
    """Each step on many real balls at once, which `lists` holds by register. False if a constant is none."""
    for target, operation, sources in steps:
        if any(one not in lists and type(registers[one]) not in (arb, fmpq) for one in sources):
            return False
        arguments = (lists.get(one) or repeat(as_ball(registers[one])) for one in sources)
        lists[target] = list(map(operation.real, *arguments))
    return True


def apply(operation: Operation, arguments: list[Value]) -> Value:
    if operation.name not in ("choose", "both"):
        for argument in arguments:
            if isinstance(argument, SymignError):
                return argument
    if operation.raw:
        try:
            return operation.real(*arguments)
        except SymignError as error:
            return error
    kinds = set(map(type, arguments))
    if operation.exact and kinds == {fmpq} and (value := operation.exact(*arguments)) is not None:
        return value
    balls = [as_ball(argument) for argument in arguments]
    if not all(ball.is_finite() for ball in balls):
        return _at_infinity(operation, arguments) if any(map(is_infinite, balls)) else NAN
    if acb not in kinds and (value := operation.real(*balls)).is_finite():
        return value
    if operation.pole and operation.pole(*balls):
        shown = ", ".join(ball.str(6) for ball in balls)
        return NoValueError(
            "it divides by zero"
            if operation.name in ("divide", "power")
            else f"{operation.name}({shown}) is undefined"
        )
    value = operation.complex(*map(acb, balls)) if operation.complex else NAN
    return narrowed(value) if value.is_finite() else NAN


def _at_infinity(operation: Operation, arguments: list[Value]) -> Value:
    """SymPy's value where an argument is ±∞, with each finite ball known only by its sign."""
    if operation.symbolic is None or any(type(argument) is acb for argument in arguments):
        return NAN
    stand_ins = []
    for argument in arguments:
        if type(argument) is fmpq:
            stand_ins.append(as_rational(argument))
        elif is_infinite(argument):
            stand_ins.append(S.Infinity if argument > 0 else S.NegativeInfinity)
        elif argument.is_finite():
            sign = "positive" if argument > 0 else "negative" if argument < 0 else "real"
            stand_ins.append(Dummy(**{sign: True}))
        else:
            return NAN
    value = operation.symbolic(*stand_ins)
    if value in (S.Infinity, S.NegativeInfinity):
        return arb.pos_inf() if value > 0 else arb.neg_inf()
    if value in stand_ins:
        return arguments[stand_ins.index(value)]
    if value.is_Rational:
        return fmpq(value.p, value.q)
    if (turns := value / pi).is_Rational:
        return arb.pi() * fmpq(turns.p, turns.q)
    if value is S.NaN and not any(stand_in.is_Dummy for stand_in in stand_ins):
        return NoValueError("it combines infinite quantities, as in ∞ − ∞ or 0·∞")
    return NAN
