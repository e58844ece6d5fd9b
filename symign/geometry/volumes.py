"""Integrals of a density or a volume element, and whether they are finite."""

from sympy import Expr, Integral, Mul, Piecewise, S, Sum, sqrt

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.building import multiplied, power
from symign.algebra.signs import is_positive
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.core.functionals import Mass
from symign.geometry.regions import Region, free_ends, integral
from symign.models.model import Model
from symign.numerics.evaluate import evaluate
from symign.runtime.errors import PrecisionError, UnsupportedError


def root(square: Expr) -> Expr:
    """The square root, taken factor by factor where all are positive, as SymPy's own is slow and untidy."""
    square = tidy(square)
    pairs = [factor.as_base_exp() for factor in Mul.make_args(square)]
    if all(is_positive(base) for base, _ in pairs):
        return tidy(multiplied(*(power(base, exponent / 2) for base, exponent in pairs)))
    return tidy(sqrt(square))


def mass_of(model: Model) -> Expr:
    """As a formula in the parameters, closed if it can be."""
    return closed_form(Mass(model(*model.parameters)))


def volume(element: Expr, region: Region) -> Expr:
    """The integral of a positive function: closed, oo, or inert."""
    value = tidy(closed_form(integral(element, region)))
    if not value.has(Integral) or element.has(Integral, Sum, Piecewise):
        return value
    return (
        S.Infinity if any(tail(element, *end) is Tail.PLUS_INFINITY for end in free_ends(region)) else value
    )


def is_finite(value: Expr) -> bool | None:
    """Whether a positive quantity is finite. None if that is not known, or depends on its symbols."""
    if value.has(Integral, Sum) and not value.free_symbols:
        try:
            value = evaluate(value, 3)
        except (PrecisionError, UnsupportedError):
            return None
    return False if value is S.Infinity else None if value.has(Integral, Sum, S.Infinity) else True
