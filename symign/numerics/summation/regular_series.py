"""Series whose term is a product of powers of polynomials, logarithms, exponentials and gamma functions.

From some index on, the slope of the logarithm of such a term has bounds that hold all the way to infinity.
So a geometric tail is bounded, and an alternating one is known to be smooth, with no survey.
"""

from typing import NamedTuple

from flint import arb, arb_poly, ctx

from symign.numerics.balls import LOG_2, ONE, ZERO, Ball, as_ball, widened
from symign.numerics.summation.terms import Terms

_MOST_DEGREE = 12
_TERMS_PER_BIT = 20
_FIRST_BLOCK = 16
# The logarithm of 3 + √8, by which each further term divides the error of an alternating sum.
_GAIN = 1.76


class Decay(NamedTuple):
    """For k ≥ n, the slope of log |term| lies in rate + growth·log(k/n)."""

    rate: arb = ZERO
    growth: arb = ZERO
    # The term is about k to this power times logarithms; nan if it is not.
    power: arb = ZERO
    # The sign is that of (-1)^(turns·k).
    turns: arb = ZERO

    def plus(self, other: "Decay") -> "Decay":
        return Decay(*(a + b for a, b in zip(self, other, strict=True)))

    def times(self, exponent: arb) -> "Decay":
        scaled = Decay(*(part * exponent for part in self))
        return scaled if exponent.is_integer() or self.turns.is_zero() else scaled._replace(turns=arb.nan())


def regular_series(terms: Terms, first: int, tolerance: arb) -> Ball | None:
    """The sum from `first` to ∞; None for a term of another form, or one that is not yet regular."""
    far = _decay(terms, first + _TERMS_PER_BIT * ctx.prec)
    if far is None or not far.growth <= 0:
        return None
    if far.rate * _TERMS_PER_BIT < -2 * LOG_2:
        return _geometric(terms, first, tolerance)
    return (
        _alternating(terms, first, tolerance)
        if far.power < 0 and (far.turns / 2 + 0.5).is_integer()
        else None
    )


def _geometric(terms: Terms, first: int, tolerance: arb) -> Ball | None:
    total, start, count = ZERO, first, _FIRST_BLOCK
    while start < first + 2 * _TERMS_PER_BIT * ctx.prec:
        total += terms.total(start, (start := start + count) - 1)
        count = max(count, (start - first) // 3)
        size, level = terms.at(start).abs_upper(), terms.largest * tolerance
        decay = _decay(terms, start) if size <= level else None
        if decay and decay.growth <= 0 and size < level * 16 * -decay.rate.upper().expm1():
            return widened(total, level * 16)
    return None


def _alternating(terms: Terms, first: int, tolerance: arb) -> Ball | None:
    """By the weights of Cohen, Rodriguez Villegas and Zagier, from two starts that must agree."""
    nats = int(-float(tolerance.log()))
    # From here, a root of a polynomial is too far from the terms to matter.
    start, count = max(first, 0) + 2 * nats, int(nats / _GAIN) + 4
    if start - first > _TERMS_PER_BIT * ctx.prec or _decay(terms, start - 3 * nats // 2) is None:
        return None
    head, tail = terms.total(first, start - 1), terms.each(start, start + count + 2)
    one, other = (sum(tail[:shift], ZERO) + _accelerated(tail[shift:][:count]) for shift in (0, 3))
    gap = (one - other).abs_upper()
    return widened(head + other, gap + terms.largest * tolerance) if gap < terms.largest * tolerance else None


def _accelerated(terms: list[Ball]) -> Ball:
    """Each term counts by the share of a Chebyshev polynomial's coefficients that lie beyond it."""
    n, coefficient, coefficients = len(terms), 1, [1]
    for j in range(n):
        coefficient = coefficient * 2 * (n + j) * (n - j) // ((2 * j + 1) * (j + 1))
        coefficients.append(coefficient)
    whole = beyond = sum(coefficients)
    total = ZERO
    for term, coefficient in zip(terms, coefficients, strict=False):
        beyond -= coefficient
        total += term * beyond
    return total / whole


def _decay(terms: Terms, n: int) -> Decay | None:
    program, values = terms.curve.integrand.program, list(map(as_ball, terms.curve.registers()))
    if n < 1 or not terms.curve.is_real or max(program.degrees.values()) > _MOST_DEGREE:
        return None
    # Polynomials in k - n.
    shifted = {
        register: arb_poly([values[register]])
        for register in terms.curve.integrand.constants
        if type(values[register]) is arb
    }
    shifted[program.variable] = arb_poly([n, 1])
    decays: dict[int, Decay | None] = {}

    def decay_of(register: int) -> Decay | None:
        return _polynomial(shifted[register]) if register in shifted else decays.get(register)

    for target, operation, sources in program.moving_steps:
        name, (a, b) = operation.name, (shifted.get(sources[end]) for end in (0, -1))
        if target in program.degrees:
            if a is None or b is None:
                return None
            shifted[target] = (
                a + b if name == "add" else a * b if name == "multiply" else a ** int(b[0].unique_fmpz())
            )
        elif name in ("multiply", "divide"):
            left, right = map(decay_of, sources)
            decays[target] = left and right and left.plus(right if name == "multiply" else right.times(-ONE))
        elif name == "sqrt" or (name == "power" and sources[1] not in program.moving):
            base = decay_of(sources[0])
            decays[target] = base and base.times(ONE / 2 if name == "sqrt" else values[sources[1]])
        elif a is not None and b is not None:
            decays[target] = _function(name, a, b, n)
    return decay_of(terms.curve.output)


def _polynomial(p: arb_poly) -> Decay | None:
    """With coefficients of one sign, p'/p is a weighted mean of these ratios and 0."""
    c = p.coeffs()
    if not (c and (all(one > 0 for one in c) or all(one < 0 for one in c))):
        return None
    most = max((((i + 1) * c[i + 1] / c[i]).upper() for i in range(len(c) - 1)), default=ZERO)
    return Decay(most.union(ZERO), power=arb(p.degree()))


def _function(name: str, a: arb_poly, b: arb_poly, n: int) -> Decay | None:
    """For a function whose first and last arguments are polynomials."""
    if name == "exp" and a.degree() == 1:
        return Decay(a[1], power=arb.nan())
    if name == "power" and a.degree() == 0 and b.degree() == 1 and abs(a[0]) > 0:
        rate = b[1] * abs(a[0]).log()
        return Decay(rate, ZERO, ZERO if rate.is_zero() else arb.nan(), b[1] if a[0] < 0 else ZERO)
    if name == "log" and a[0] > 2 and (inner := _polynomial(a)):
        return Decay(inner.rate / a[0].log())
    gammas = {"gamma": [(a, 1)], "rgamma": [(a, -1)], "binomial": [(a + 1, 1), (b + 1, -1), (a - b + 1, -1)]}
    if name not in gammas or not all(u.degree() <= 1 and u[0] > 0 and u[1] >= 0 for u, _ in gammas[name]):
        return None
    total = Decay(power=arb.nan())
    for u, sign in gammas[name]:
        if u.degree() == 1:
            # ψ(u) is within 1/u below log u, and u/k moves from its value at n to its slope.
            digamma = u[0].union(u[1] * n).log() - (1 / u[0]).union(ZERO)
            total = total.plus(Decay(digamma, ONE).times(sign * u[1]))
    return total
