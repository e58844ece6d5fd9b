"""Formulas as the peers take them, and as numbers. No algorithm of symign's is used here."""

import mpmath
import sympy as sp
from harness import Unsolved

from symign import Parameter

TRUTH_DIGITS = 30


def ranges(symbols):
    """Pairs (less, greater) for the finite ends of the parameters' ranges."""
    parameters = sorted((one for one in symbols if isinstance(one, Parameter)), key=str)
    pairs = [pair for one in parameters for pair in ((one.low, one), (one, one.high))]
    return [pair for pair in pairs if not any(end.is_infinite for end in pair)]


def plain(formula):
    """The formula with SymPy's own symbols for symign's parameters."""
    return formula.xreplace(
        {
            one: sp.Symbol(one.name, **{"positive" if one.is_positive else "real": True})
            for one in formula.atoms(Parameter)
        }
    )


def put(formula, point, digits=None):
    """`point` has fractions by name. With `digits` they are rounded, which spares SymPy exact radicals."""
    values = {one: sp.Rational(point[one.name]) for one in formula.free_symbols if one.name in point}
    return formula.xreplace({one: value.evalf(digits) if digits else value for one, value in values.items()})


def at_point(answer, point, digits=20):
    """The values of a closed form, or of a list or a matrix of them."""
    if isinstance(answer, list | tuple | sp.MatrixBase | sp.Tuple):
        return [value for entry in answer for value in at_point(entry, point, digits)]
    posed = put(sp.sympify(answer), point, digits + 30)
    if posed.has(sp.Integral, sp.Sum, sp.Limit):
        raise Unsolved("no closed form")
    # SymPy has no numbers for a derivative that stays unevaluated, such as that of ζ.
    with mpmath.workdps(digits + 10):
        posed = posed.replace(lambda node: isinstance(node, sp.Subs), _slope)
    value = posed.evalf(digits)
    if value is sp.nan or not all(part.is_Number for part in value.as_real_imag()):
        raise Unsolved(f"no number: {value}")
    with mpmath.workdps(digits):
        real, imaginary = (mpmath.mpf(str(part).replace("oo", "inf")) for part in value.as_real_imag())
        return [mpmath.mpc(real, imaginary) if imaginary else real]


def _slope(node):
    derivative, (variable,), (where,) = node.args
    order = derivative.derivative_count
    return sp.Float(mpmath.diff(function(derivative.expr, variable), where.evalf(mpmath.mp.dps), order))


def function(formula, *variables):
    return sp.lambdify(variables, formula, "mpmath")


@mpmath.workdps(TRUTH_DIGITS + 10)
def by_quadrature(formula, point, kinks=()):
    """The value at the point, with mpmath's quadrature for integrals and 400 terms for series."""

    def value(node):
        ((x, low, high),) = node.limits
        term = function(node.function, x)
        if isinstance(node, sp.Sum):
            return sp.Float(mpmath.fsum(term(mpmath.mpf(k)) for k in range(low, min(high, 400) + 1)))
        cuts = [low, *(cut for cut in map(sp.Rational, kinks) if low < cut < high), high]
        return sp.Float(mpmath.quad(term, at_point(cuts, {}, mpmath.mp.dps)))

    posed = put(plain(formula), point)
    return at_point(posed.replace(lambda node: isinstance(node, sp.Integral | sp.Sum), value), {})
