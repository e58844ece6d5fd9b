"""The table of complete integrals. A kernel is recognised by its form, whatever family it came from."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import NamedTuple

from sympy import Abs, Dummy, Expr, Mul, Pow, Rational, S, besselk, exp, factorial, log, oo, pi, sqrt

from symign.algebra.building import added, applied, divided, multiplied, negative, power, replaced
from symign.algebra.differentiation import differentiated
from symign.algebra.inspection import mentions
from symign.algebra.products import product, settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_negative, is_positive, refine
from symign.calculus.closed.cases import positive, sign_of
from symign.calculus.closed.constants import gamma_of, logarithm
from symign.calculus.closed.terms import Term, is_natural
from symign.core.parameters import Parameter

_HIGHEST_LOG_MOMENT = 6


class Divergent(Exception):
    """The integral of the term's absolute value is infinite."""


class Reading(NamedTuple):
    """A term as u^(s−1) · log^i u · (a + b·u^k)^t · log^j (a + b·u^k) · exp(Σ rate · u^power)."""

    high: Expr
    s: Expr
    log_orders: tuple[int, int]
    binomial: tuple[Expr, Expr, Expr] | None
    t: Expr
    rates: dict[Expr, Expr]


class Kernel(NamedTuple):
    """∫ integrand du from 0 to `high` is `normaliser`, where every one of `conditions` is positive.

    If `sharp`, it diverges elsewhere. Derivatives in the first two arguments, s and t, give log-moments.
    """

    name: str
    integrand: Callable[..., Expr]
    high: Callable[..., Expr]
    normaliser: Callable[..., Expr]
    conditions: Callable[..., list[Expr]]
    sharp: bool
    match: Callable[[Reading], tuple[Expr, ...] | None]


def _match_gamma(term: Reading) -> tuple[Expr, ...] | None:
    if term.high is not oo or term.binomial or len(term.rates) != 1:
        return None
    ((k, rate),) = term.rates.items()
    return term.s, k, negative(rate)


def _match_beta_prime(term: Reading) -> tuple[Expr, ...] | None:
    if term.high is not oo or not term.binomial or term.rates:
        return None
    a, b, k = term.binomial
    return (term.s, term.t, k, a) if b == 1 and is_positive(a) else None


def match_beta(term: Reading) -> tuple[Expr, ...] | None:
    if term.high is oo or not term.binomial or term.rates:
        return None
    a, b, k = term.binomial
    return (
        (term.s, term.t, k, term.high) if b == -1 and is_positive(k) and is_zero(a - term.high**k) else None
    )


def match_bessel(term: Reading) -> tuple[Expr, ...] | None:
    if term.high is not oo or term.binomial or len(term.rates) != 2 or any(term.log_orders):
        return None
    (k, a), (opposite, b) = sorted(term.rates.items(), key=lambda item: is_negative(item[0]))
    return (term.s, k, -a, -b) if is_positive(k) and is_zero(k + opposite) else None


def _power(base: Expr, exponent: Expr) -> Expr:
    exponent = settled(exponent)
    # SymPy is slow to take a root of a product apart.
    return product(Pow(base, exponent, evaluate=False)) if exponent.is_Rational else power(base, exponent)


def _over_size(k: Expr, *factors: Expr) -> Expr:
    return divided(multiplied(*factors), k if is_positive(k) else refine(Abs(k)))


def _beta(a: Expr, b: Expr) -> Expr:
    return divided(multiplied(gamma_of(a), gamma_of(b)), gamma_of(added(a, b)))


def bessel_k(order: Expr, z: Expr) -> Expr:
    """K is even in its order, and elementary at the odd halves."""
    order = -order if order.could_extract_minus_sign() else order
    if not is_natural(order - S.Half) or order > 12:
        return besselk(order, z)
    n = int(order)
    series = added(
        *(factorial(n + j) / (factorial(j) * factorial(n - j) * (2 * z) ** j) for j in range(n + 1))
    )
    return sqrt(pi / 2) * z ** Rational(-1, 2) * exp(-z) * series


KERNELS = (
    Kernel(
        "gamma",
        lambda u, s, k, r: u ** (s - 1) * exp(-r * u**k),
        lambda s, k, r: oo,
        lambda s, k, r: _over_size(k, gamma_of(divided(s, k)), _power(r, negative(divided(s, k)))),
        lambda s, k, r: [r, multiplied(s, k)],
        True,
        _match_gamma,
    ),
    Kernel(
        "beta prime",
        lambda u, s, t, k, a: u ** (s - 1) * (a + u**k) ** t,
        lambda s, t, k, a: oo,
        lambda s, t, k, a: _over_size(k, _power(a, t + s / k), _beta(s / k, -t - s / k)),
        lambda s, t, k, a: [s * k, -t - s / k],
        True,
        _match_beta_prime,
    ),
    Kernel(
        "beta",
        lambda u, s, t, k, h: u ** (s - 1) * (h**k - u**k) ** t,
        lambda s, t, k, h: h,
        lambda s, t, k, h: _over_size(
            k, _power(h, added(s, multiplied(k, t))), _beta(divided(s, k), added(t, S.One))
        ),
        lambda s, t, k, h: [s, t + 1],
        True,
        match_beta,
    ),
    Kernel(
        "Bessel K",
        lambda u, s, k, a, b: u ** (s - 1) * exp(-a * u**k - b / u**k),
        lambda s, k, a, b: oo,
        lambda s, k, a, b: (
            2 * _power(b / a, s / (2 * k)) * bessel_k(settled(s / k), product(S(2), sqrt(a), sqrt(b))) / k
        ),
        lambda s, k, a, b: [a, b],
        False,
        match_bessel,
    ),
)


def power_of(monomial: Expr, u: Parameter) -> Expr | None:
    """k, if `monomial` is u^k."""
    base, k = monomial.as_base_exp()
    return k if base == u and not mentions(k, u) else None


def read(term: Term, u: Parameter) -> Reading | None:
    rates = {power_of(monomial, u): rate for monomial, rate in term.rates.items()}
    others = [base for base in term.powers if base not in (u, applied(log, u))]
    bases = {base.args[0] if isinstance(base, log) else base for base in others}
    if None in rates or len(bases) > 1:
        return None
    binomial, t, log_order = None, S.Zero, S.Zero
    for base in bases:
        a, varying = base.as_independent(u, as_Add=True)
        b, monomial = varying.as_independent(u, as_Add=False)
        k = power_of(monomial, u)
        if k is None or a == 0:
            return None
        binomial, t, log_order = (
            (a, b, k),
            term.powers.get(base, t),
            term.powers.get(applied(log, base), log_order),
        )
    orders = term.powers.get(applied(log, u), S.Zero), log_order
    if not all(map(is_natural, orders)) or sum(orders) > _HIGHEST_LOG_MOMENT:
        return None
    s = settled(added(term.powers.get(u, S.Zero), S.One))
    return Reading(u.high, s, (int(orders[0]), int(orders[1])), binomial, t, rates)


@cache
def _log_moment(kernel: Kernel, orders: tuple[int, int]) -> tuple[tuple[Dummy, ...], Expr]:
    """The derivative of the normaliser in s and t, divided by the normaliser."""
    # The scale is positive in every row. The power k may be negative, but |k| cancels from the ratio.
    names = signature(kernel.normaliser).parameters
    arguments = tuple(
        Dummy(name, real=True) if name in "st" else Dummy(name, positive=True) for name in names
    )
    factors = Mul.make_args(kernel.normaliser(*arguments))
    moment = S.One
    for argument, order in zip(arguments, orders, strict=False):
        if order:
            score = added(
                *(
                    divided(differentiated(factor, argument), factor)
                    for factor in factors
                    if factor.has(argument)
                )
            )
        for _ in range(order):
            moment = added(differentiated(moment, argument), multiplied(moment, score))
    return arguments, moment


def value_of(kernel: Kernel, values: tuple[Expr, ...], log_orders: tuple[int, int]) -> Expr:
    normaliser = kernel.normaliser(*values)
    if not any(log_orders):
        return normaliser
    arguments, moment = _log_moment(kernel, log_orders)
    given = dict(zip(arguments, values, strict=True))
    logarithms = {node: logarithm(replaced(node.args[0], given)) for node in moment.atoms(log)}
    return multiplied(normaliser, replaced(moment, given | logarithms))


def complete_integral(term: Term, u: Parameter) -> Expr | None:
    """The integral of the shape of `term` over the range of u, if the table has it."""
    reading = read(term, u) if u.low == 0 else None
    if reading is None:
        return None
    for kernel in KERNELS:
        values = kernel.match(reading)
        if values is None:
            continue
        if all(positive(settled(condition)) for condition in kernel.conditions(*values)):
            return value_of(kernel, values, reading.log_orders)
        # Against a power of 1 − u, a logarithm of u vanishes at the end and can save the integral.
        if kernel.sharp and not any(reading.log_orders):
            raise Divergent
        # A negative rate makes the exponential grow at its end, whatever the power beside it.
        if kernel.match is match_bessel and any(sign_of(rate) < 0 for rate in kernel.conditions(*values)):
            raise Divergent
    return None
