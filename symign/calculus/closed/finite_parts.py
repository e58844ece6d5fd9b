"""Integrals that converge as a whole although their terms do not, such as Frullani's."""

from sympy import Add, Expr, S, digamma, factorial, gamma, oo

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.products import product, settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_positive
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.constants import logarithm
from symign.calculus.closed.kernels import read
from symign.calculus.closed.terms import Term, is_natural, monomials
from symign.core.parameters import Parameter

_DEEPEST_POLE = 8


def cancelling_integral(integrand: Expr, u: Parameter) -> Expr:
    """The integral over the half line of a sum of terms u^(s−1)·exp(−r·u^k) whose poles at 0 cancel.

    Against u^ε it is analytic at ε = 0, so it is the sum of the constant terms of the Laurent series.
    """
    if u.low != 0 or u.high is not oo:
        raise NoForm
    values = [term.coefficient * _finite_part(term, u) for term in monomials(integrand, u)]
    if tail(integrand, u, S.Zero, "+") is not Tail.CONVERGES:
        raise NoForm
    return Add(*values)


def _finite_part(term: Term, u: Parameter) -> Expr:
    reading = read(term, u)
    if reading is None or reading.binomial or any(reading.log_orders) or len(reading.rates) > 1:
        raise NoForm
    if not reading.rates:
        # What a bare power gives above 1, its continuation takes away below 1.
        if not is_positive(-reading.s):
            raise NoForm
        return S.Zero
    ((k, rate),) = reading.rates.items()
    shape = settled(reading.s / k)
    if not is_positive(k) or not is_positive(-rate):
        raise NoForm
    if is_natural(-shape) and -shape <= _DEEPEST_POLE:
        return rate**-shape / factorial(-shape) * (digamma(1 - shape) - logarithm(-rate)) / k
    if shape.is_integer is False or is_positive(shape) or (is_positive(shape + 1) and is_positive(-shape)):
        return product(gamma(shape), (-rate) ** -shape) / k
    raise NoForm


def in_powers_of_gap(terms: list[Term], u: Parameter) -> list[Term]:
    """Terms u^(s + n·k) · (h − u^k)^t with u^k written as h − (h − u^k), so that poles at u^k = h cancel."""
    readings = [reading for term in terms if (reading := read(term, u)) and not reading.rates]
    binomials = {reading.binomial for reading in readings if reading.binomial}
    if len(readings) < len(terms) or len(binomials) != 1:
        raise NoForm
    ((h, b, k),) = binomials
    steps = [settled((reading.s - readings[0].s) / k) for reading in readings]
    if b != -1 or not all(step.is_Integer and abs(step) <= _DEEPEST_POLE for step in steps):
        raise NoForm
    alike: dict[object, Term] = {}
    for term, step in zip(terms, steps, strict=True):
        n = int(step - min(steps))
        for j in range(n + 1):
            weight = (-1) ** j * h ** (n - j) * factorial(n) / (factorial(j) * factorial(n - j))
            part = term.times(Term(weight, {u: -n * k} if n else {}, {}))
            part = part.times(Term(S.One, {h - u**k: S(j)} if j else {}, {}))
            earlier = alike[part.key].coefficient if part.key in alike else 0
            alike[part.key] = part._replace(coefficient=earlier + part.coefficient)
    return [term for term in alike.values() if not is_zero(term.coefficient)]
