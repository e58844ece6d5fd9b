"""Integrals of functions that are holomorphic around a finite range, by FLINT's proven Gauss-Legendre rules.

Their error is bounded from the function's size on ellipses, so nothing can hide and no survey is needed.
"""

from collections.abc import Callable

from flint import acb, arb, ctx

from symign.numerics.balls import NAN, Ball, as_ball
from symign.numerics.integrand import Curve
from symign.numerics.steps import Step, quick_runner

_UNDEFINED = acb(NAN)
_MEROMORPHIC = frozenset(
    "add multiply divide exp sin cos sinh cosh tanh sinc erf erfc erfi si shi gamma rgamma digamma "  # noqa: SIM905
    "airy_ai airy_bi fresnel_s fresnel_c".split()
)
# Each gives no finite value on a ball that meets its branch cut.
_WITH_CUTS: dict[str, Callable[..., acb]] = {
    "log": lambda z: z.log(analytic=True),
    "sqrt": lambda z: z.sqrt(analytic=True),
    "power": lambda z, exponent: z.pow(exponent, analytic=True),
    "lgamma": lambda z: z.lgamma() if z.real > 0 else _UNDEFINED,
    "atan": lambda z: z.atan() if abs(z.imag) < 1 or abs(z.real) > 0 else _UNDEFINED,
    "asinh": lambda z: z.asinh() if abs(z.imag) < 1 or abs(z.real) > 0 else _UNDEFINED,
}
_PROBES = (0, 0.13, 0.37, 0.61, 0.89, 1)
_NEARBY = 2.0**-16


def holomorphic_integral(curve: Curve, tolerance: arb) -> Ball | None:
    """None if the function has a singular point on or near the range, or needs many nodes."""
    program, registers = curve.integrand.program, list(map(as_ball, curve.registers()))
    low, high = (registers[output] for output in program.outputs[1:])
    if not (low.is_finite() and high.is_finite()) or (steps := _on_complex(program.moving_steps)) is None:
        return None
    for register in curve.integrand.constants:
        if not isinstance(registers[register], arb | acb):
            return None
        registers[register] = acb(registers[register])
    run, variable, output = quick_runner(steps), program.variable, curve.output

    def function(z: acb, _: bool = True) -> acb:
        registers[variable] = z
        run(registers)
        return registers[output]

    length = high - low
    spread = arb(0, abs(length).upper() * _NEARBY)
    if not all(function(acb(end + spread, spread)).is_finite() for end in (low, high)):
        return None
    size = max(function(acb(low + length * share)).abs_lower() for share in _PROBES) * abs(length).lower()
    try:
        value = acb.integral(
            function,
            low,
            high,
            rel_tol=tolerance,
            abs_tol=size * tolerance,
            # Nodes of a higher degree cost more to find than they save.
            deg_limit=max(100, ctx.prec // 8),
            eval_limit=300 + 5 * ctx.prec,
        )
    except SystemError as error:
        # A time limit that strikes inside FLINT's call of `function` comes out wrapped.
        raise error.__cause__ or error from None
    if not (value.is_finite() and value.rad() <= size.max(value.abs_lower()) * tolerance * 64):
        return None
    return value.real if curve.is_real else value


def _on_complex(steps: list[Step]) -> list[Step] | None:
    changed = []
    for target, operation, sources in steps:
        function = operation.complex if operation.name in _MEROMORPHIC else _WITH_CUTS.get(operation.name)
        if function is None:
            return None
        changed.append(Step(target, operation._replace(real=function), sources))
    return changed
