"""The value of one sum or product, by the method that its terms call for."""

import sympy as sp
from flint import arb, ctx, fmpq
from sympy import Dummy, S

from symign.numerics.balls import Ball, Value, is_infinite, total_of
from symign.numerics.integrand import Curve
from symign.numerics.integration.quadrature import tolerance, working_precision
from symign.numerics.operations import MULTIPLY
from symign.numerics.program import ball_of
from symign.numerics.steps import apply
from symign.numerics.summation.reflection import reflected_sum
from symign.numerics.summation.regular_series import regular_series
from symign.numerics.summation.rough_sums import by_residues, fast_series, leading_model
from symign.numerics.summation.smooth_sums import Stretch, smooth_sum
from symign.numerics.summation.terms import Terms, index_range, is_small_fraction
from symign.numerics.waves import oscillating_tail
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

_SHORT = 5000
_LEADING_FACTORS = 200
_NEAR_ONE = 2.0**-30


def add_up(curve: Curve) -> Value:
    first, last = index_range(curve)
    terms, goal = Terms(curve), tolerance()
    if first is not None and last is not None and last - first < _SHORT:
        with ctx.workprec(ctx.prec + 16):
            return terms.exact_total(first, last)
    stretches: list[Stretch] = [(None, -1), (0, None)] if first is last is None else [(first, last)]
    return total_of([_long_sum(terms, stretch, goal) for stretch in stretches])


def _long_sum(terms: Terms, stretch: Stretch, goal: arb) -> Ball:
    first, last = stretch
    with ctx.workprec(working_precision(terms.curve, max(abs(end or 0) for end in stretch).bit_length())):
        if first is not None and last is None:
            if (value := regular_series(terms, first, goal)) is not None:
                return value
            if (value := reflected_sum(terms.curve, first)) is not None:
                return value
            model = leading_model(terms, first)
            if model and (value := fast_series(terms, first, 1, goal, model)) is not None:
                return value
        if _may_be_smooth(terms.curve) and (value := smooth_sum(terms, [stretch], goal)) is not None:
            return value
        if first is not None and last is not None:
            return _rough_finite_sum(terms, first, last)
        start, direction = (first, 1) if first is not None else (last or 0, -1)
        if (value := fast_series(terms, start, direction, goal)) is not None:
            return value
    if (formulas := terms.curve.formulas()) is not None:
        k, binder = Dummy("k", integer=True), terms.curve.integrand.binder
        term = formulas[0].subs(terms.curve.integrand.variable, direction * k)
        value = oscillating_tail(term, k, sp.Integer(direction * start), binder, discrete=True)
        if value is not None or (value := by_residues(term, k, direction * start, binder)) is not None:
            return value
        if not terms.curve.is_real and not terms.curve.integrand.is_periodic and not _has_phase(term, k):
            with ctx.workprec(working_precision(terms.curve, abs(start).bit_length())):
                if (value := smooth_sum(terms, [stretch], goal)) is not None and value.is_finite():
                    return value
    raise PrecisionError(
        "no digit could be established: the terms are neither smooth nor regular waves, and fall slowly"
    )


def _rough_finite_sum(terms: Terms, first: int, last: int) -> Ball:
    integrand, value = terms.curve.integrand, None
    if last - first > 20 * _SHORT and (formulas := terms.curve.formulas()) is not None:
        value = by_residues(formulas[0], integrand.variable, first, integrand.binder, last)
    return terms.total(first, last) if value is None else value


def _has_phase(term: sp.Expr, k: sp.Symbol) -> bool:
    """Whether the index is in an exponent, where it may turn a complex term round and round."""
    return any(part.exp.has(k) for part in term.atoms(sp.Pow, sp.exp))


def _may_be_smooth(curve: Curve) -> bool:
    return curve.is_real and not curve.integrand.is_periodic


def multiply_out(curve: Curve) -> Value:
    first, last = index_range(curve)
    if first is None:
        raise UnsupportedError("a product needs a finite lower bound; split it in two")
    terms, product = Terms(curve), fmpq(1)
    stop = last if last is not None and last - first < 20 * _SHORT else first + _LEADING_FACTORS
    if last is None and abs(terms.at(stop) - 1) < _NEAR_ONE:
        # The sum of logarithms needs to see its terms fall before they vanish in rounding.
        while stop > first and abs(terms.at(stop) - 1) < 0.5:
            stop -= 1
    # Factors that may be negative have no real logarithm, so they are multiplied one by one.
    reach = 2 * _LEADING_FACTORS
    while stop != last and reach < 20 * _SHORT and (last is None or first + reach < last):
        factor = terms.at(first + reach // 2)
        stop = first + reach if type(factor) is arb and factor < 0 else stop
        reach *= 2
    with ctx.workprec(ctx.prec + 24):
        for index in range(first, stop + 1):
            small = is_small_fraction(product)
            product = apply(MULTIPLY, [product, terms.exactly_at(index) if small else terms.at(index)])
    if stop == last:
        return product
    if (formulas := curve.formulas()) is None:
        raise UnsupportedError("a long product needs exact values of its parameters")
    logarithm = sp.Sum(
        sp.log(formulas[0]), (curve.integrand.variable, stop + 1, S.Infinity if last is None else last)
    )
    try:
        exponent = ball_of(logarithm, curve.integrand.binder)
    except NoValueError as error:
        raise UnsupportedError(f"the logarithms of the factors have no sum: {error}") from error
    rest = (exponent if exponent > 0 else fmpq(0)) if is_infinite(exponent) else exponent.exp()
    return apply(MULTIPLY, [product, rest])
