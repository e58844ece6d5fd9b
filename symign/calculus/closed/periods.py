"""An integral over one whole period, carried to the real line by the tangent of the half angle."""

from sympy import Expr, Pow, cos, expand_trig, log, oo, ordered, pi, sin

from symign.algebra.products import settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_negative, is_real
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.terms import linear
from symign.calculus.closed.variables import variable_on
from symign.core.parameters import Parameter, Range

_HIGHEST_HARMONIC = 4


def unrolled(integrand: Expr, x: Parameter) -> tuple[Expr, Parameter]:
    """A function of u = tan(θ/2), and u, with the same integral. θ is the angle of the innermost wave."""
    waves = [wave for wave in ordered(integrand.atoms(sin, cos)) if wave.has(x)]
    if not waves or x.low.is_infinite or x.high.is_infinite:
        raise NoForm
    holders = [node.base for node in integrand.atoms(Pow) if node.exp.is_negative] or integrand.atoms(log)
    angle = next((wave for wave in waves if any(node.has(wave) for node in holders)), waves[0]).args[0]
    line = linear(angle, x)
    if line is not None and is_negative(line[0]):
        line = -line[0], -line[1]
    if line is None or not is_real(angle) or not is_zero(line[0] * (x.high - x.low) - 2 * pi):
        raise NoForm
    u = variable_on(Range(-oo, oo), integrand, x)
    circle = {cos(u): (1 - u**2) / (1 + u**2), sin(u): 2 * u / (1 + u**2)}
    rational = {}
    for wave in waves:
        own = linear(wave.args[0], x)
        harmonic = settled(own[0] / line[0]) if own else oo
        if own is None or not harmonic.is_Integer or abs(harmonic) > _HIGHEST_HARMONIC:
            raise NoForm
        phase = settled(own[1] - harmonic * line[1])
        along, across = (expand_trig(part(harmonic * u)).xreplace(circle) for part in (cos, sin))
        rational[wave] = along * wave.func(phase) + across * wave.func(phase + pi / 2)
    integrand = integrand.xreplace(rational)
    if integrand.has(x):
        raise NoForm
    return integrand * 2 / (line[0] * (1 + u**2)), u
