"""Derivatives by their formulas, which can fail under an integral or a sum.

The integral of x³·exp(-x²y) over y > 0 is x, yet the integrand's derivative in x is 0 at x = 0. A jump or
a kink that moves with x also adds a term. So where some part of the formula vanishes, or has a branch that
moves, the result is checked against difference quotients.
"""

from collections.abc import Sequence

import sympy as sp
from flint import ctx, fmpq
from sympy import Basic, Dummy, Expr, S, default_sort_key, preorder_traversal

from symign.algebra.binders import BINDERS
from symign.algebra.kinks import BREAKS, switching_part
from symign.numerics.balls import Value, as_ball, number_in
from symign.numerics.operations import Operation
from symign.numerics.program import Binder, Meaning, Program
from symign.numerics.zeta_derivatives import with_zeta_derivatives
from symign.runtime.errors import UnsupportedError

_WAVES = (sp.sin, sp.cos, sp.sinc, sp.besselj, sp.bessely, sp.I)
_ANGLES = {
    sp.acot: lambda u: sp.atan(1 / u),
    sp.atan2: lambda y, x: 2 * sp.atan(y / (sp.sqrt(x**2 + y**2) + x)),
}
_UNBRANCHED = (sp.Symbol, sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc)
_NOT_TERMWISE = (
    "the integral or the sum cannot be differentiated term by term at this point; "
    "take the limit of the difference quotient"
)
_CHECK_BITS = 80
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
    return _checked([*stages, last], node.variables, binder)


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
        function = _with_jumps_shown(with_zeta_derivatives(function.xreplace({variable: real})), real)
        for _ in range(order):
            _check_differentiable(function, real)
            # The derivative of |u| does not exist where u = 0, though SymPy's sign(u) does.
            function = function.diff(real).replace(sp.sign, lambda u: u / sp.Abs(u))
        function = function.xreplace({real: variable})
    if function.has(sp.Derivative):
        raise UnsupportedError(f"there is no formula for {node}")
    return function


def _with_jumps_shown(function: Expr, variable: Basic) -> Expr:
    """Angles in forms whose derivatives have no value at the jump, as SymPy's own do."""
    for kind, form in _ANGLES.items():
        function = function.replace(
            lambda part, kind=kind: isinstance(part, kind) and part.has(variable),
            lambda part, form=form: form(*part.args),
        )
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
    has_branch = any(_moves_a_branch(node, variables) for node in stages[0].atoms(*BINDERS))
    pieces = [
        part
        for part in preorder_traversal(stages[0])
        if isinstance(part, Expr)
        and not part.is_number
        and part.free_symbols <= free
        and part.has(*variables)
        if not any(hasattr(inner, "limits") for inner in preorder_traversal(part))
    ]
    programs, parts = [Program([one], symbols, binder) for one in stages], Program(pieces, symbols, binder)

    def run(program: Program, values: Sequence[Value]) -> list[Value]:
        registers = program.start(values)
        return [as_ball(registers[output]) for output in program.outputs]

    def slope_agrees(stage: int, values: Sequence[Value], side: int) -> bool | None:
        """Whether the quotients of a stage close in on the next. None if it has no values on that side."""
        place = symbols.index(variables[stage])
        (here,), (slope,) = (run(program, values) for program in programs[stage : stage + 2])
        gaps = []
        for step in _STEPS:
            moved = [*values[:place], values[place] + side * step, *values[place + 1 :]]
            rise = number_in(run(programs[stage], moved)[0]) - number_in(here)
            gaps.append(rise / (side * step) - number_in(slope))
            if not gaps[-1].is_finite():
                return None
        return bool(gaps[1].abs_lower() * 2 <= gaps[0].abs_upper())

    def value(*values: Value) -> Value:
        (function,), (result,) = run(programs[0], values), run(programs[-1], values)
        if not number_in(function).is_finite():
            if isinstance(function, Exception):
                return function
            raise UnsupportedError("the integral or the sum is not finite here, so it has no derivative")
        if not number_in(result).is_finite():
            raise UnsupportedError(_NOT_TERMWISE)
        if has_branch or any(number_in(part).is_finite() and part.contains(0) for part in run(parts, values)):
            with ctx.workprec(max(ctx.prec, _CHECK_BITS)):
                for stage in (k for k, variable in enumerate(variables) if variable in free):
                    sides = [slope_agrees(stage, values, side) for side in (1, -1)]
                    if False in sides or True not in sides:
                        raise UnsupportedError(_NOT_TERMWISE)
        return result

    return Operation("binder", value, raw=True), symbols


def _moves_a_branch(node: Expr, variables: Sequence[Basic]) -> bool:
    """Whether a part that may have a jump or a kink holds both the bound variable and one of `variables`."""

    def is_suspect(part: Basic) -> bool:
        if part.is_Pow:
            part = S.One if part.exp.is_Integer else part.base
        elif isinstance(part, _UNBRANCHED):
            return False
        return part.has(*variables) and part.has(*node.variables)

    return any(map(is_suspect, preorder_traversal(node.function)))
