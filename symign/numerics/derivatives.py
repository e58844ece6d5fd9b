"""Derivatives by their formulas, which fail under an integral or a sum that does not converge uniformly.

The integral of x³·exp(-x²y) over y > 0 is x, yet the integrand's derivative in x is 0 at x = 0. Such points
are those at which some part of the formula vanishes, and they show as a jump.
"""

from collections.abc import Sequence

import sympy as sp
from flint import fmpq
from sympy import Basic, Dummy, Expr, S, default_sort_key, preorder_traversal

from symign.algebra.binders import BINDERS
from symign.algebra.kinks import BREAKS, switching_part
from symign.numerics.balls import Value, as_ball, number_in
from symign.numerics.operations import Operation
from symign.numerics.program import Binder, Meaning, Program
from symign.numerics.zeta_derivatives import with_zeta_derivatives
from symign.runtime.errors import UnsupportedError

_WAVES = (sp.sin, sp.cos, sp.sinc, sp.besselj, sp.bessely, sp.I)
_STEPS = (fmpq(1, 2**20), fmpq(1, 2**32))


def differentiated(expression: Expr) -> Expr:
    """With each derivative carried out."""
    return expression.replace(lambda part: isinstance(part, sp.Derivative), _derivative)


def derivative_of(node: sp.Derivative, binder: Binder) -> Meaning:
    last = _derivative(node)
    if not node.has(*BINDERS):
        return last
    stages = [differentiated(node.expr)]
    for variable in node.variables[:-1]:
        stages.append(_derivative(sp.Derivative(stages[-1], variable)))
    return _checked([*stages, last], list(dict.fromkeys(node.variables)), binder)


def refuse_spikes(node: Basic) -> None:
    """Under an integral, the derivative of the jump u/|u| has a mass at u = 0 that no formula shows."""
    real = {one: Dummy(real=True) for one in node.atoms(sp.Symbol) if not one.is_real}
    integrated = {real.get(one, one) for integral in node.atoms(sp.Integral) for one in integral.variables}
    for part in node.atoms(sp.Derivative) if integrated else ():
        function = differentiated(part.expr).xreplace(real)
        if not (function.has(sp.Abs) and S(part.derivative_count).is_Integer):
            continue
        for variable in (real.get(one, one) for one in part.variables):
            poles = {abs(power.base) for power in function.atoms(sp.Pow) if power.exp.is_negative}
            if any(kink.has(variable) and kink.has(*integrated) for kink in function.atoms(sp.Abs) & poles):
                raise UnsupportedError(f"{part} may have a spike under the integral; split it at the kink")
            function = _derivative(sp.Derivative(function, variable))


def _derivative(node: sp.Derivative) -> Expr:
    function = differentiated(node.expr)
    for variable, order in node.variable_count:
        if not (variable.is_Symbol and order.is_Integer):
            raise UnsupportedError(f"there is no numerical method for {node}")
        real = variable if variable.is_real else Dummy(real=True)
        function = with_zeta_derivatives(function.xreplace({variable: real}))
        for _ in range(order):
            _check_differentiable(function, real)
            # The derivative of |u| does not exist where u = 0, though SymPy's sign(u) does.
            function = function.diff(real).replace(sp.sign, lambda u: u / sp.Abs(u))
        function = function.xreplace({real: variable})
    if function.has(sp.Derivative):
        raise UnsupportedError(f"there is no formula for {node}")
    return function


def _check_differentiable(function: Expr, variable: Basic) -> None:
    for part in preorder_traversal(function):
        if variable not in part.free_symbols:
            continue
        if isinstance(part, BREAKS) and switching_part(part).has(variable):
            raise UnsupportedError(
                f"{part} may have no derivative in {variable}; differentiate it case by case"
            )
        if isinstance(part, BINDERS) and part.has(S.Infinity, S.NegativeInfinity) and part.has(*_WAVES):
            raise UnsupportedError("an oscillating integral or series cannot be differentiated term by term")


def _checked(
    stages: Sequence[Expr], variables: Sequence[Basic], binder: Binder
) -> tuple[Operation, list[Basic]]:
    """The value of the last of `stages`: a function and its successive formal derivatives."""
    free = stages[0].free_symbols
    symbols = sorted(free, key=default_sort_key)
    places = [symbols.index(variable) for variable in variables if variable in free]
    pieces = [
        part
        for part in preorder_traversal(stages[0])
        if isinstance(part, Expr)
        and not part.is_number
        and part.free_symbols <= free
        and part.has(*variables)
        if not any(hasattr(inner, "limits") for inner in preorder_traversal(part))
    ]
    last, every, parts = (Program(outputs, symbols, binder) for outputs in (stages[-1:], stages, pieces))

    def run(program: Program, values: Sequence[Value]) -> list[Value]:
        registers = program.start(values)
        return [as_ball(registers[output]) for output in program.outputs]

    def has_no_jump(values: Sequence[Value], place: int, side: int, here: list[Value]) -> bool | None:
        """None if the function has no finite value on that side."""
        gaps = []
        for step in _STEPS:
            there = run(every, [*values[:place], values[place] + side * step, *values[place + 1 :]])
            gaps.append([number_in(a) - number_in(b) for a, b in zip(here, there, strict=True)])
            if not all(gap.is_finite() for gap in gaps[-1]):
                return None
        return all(near.abs_lower() * 2 <= far.abs_upper() for far, near in zip(*gaps, strict=True))

    def value(*values: Value) -> Value:
        if not any(number_in(part).is_finite() and part.contains(0) for part in run(parts, values)):
            return run(last, values)[0]
        here = run(every, values)
        if not number_in(here[0]).is_finite():
            return here[0] if isinstance(here[0], Exception) else here[-1]
        for place in places:
            sides = [has_no_jump(values, place, side, here) for side in (1, -1)]
            if False in sides or True not in sides:
                raise UnsupportedError(
                    "the integral or the sum cannot be differentiated term by term at this point; "
                    "take the limit of the difference quotient"
                )
        return here[-1]

    return Operation("binder", value, raw=True), symbols
