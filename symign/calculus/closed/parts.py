"""Integration by parts, for a logarithm, an error function or an arc tangent times something elementary."""

from collections.abc import Callable

from sympy import Add, Expr, S, atan, erf, erfc, exp, ff, log, oo, pi, sqrt

from symign.algebra.asymptotics import limit_at
from symign.algebra.continuity import is_continuous
from symign.algebra.products import settled
from symign.algebra.signs import is_nonzero, is_positive, is_real
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.divergence import may_be_infinite
from symign.calculus.closed.terms import Term, is_natural, linear
from symign.core.parameters import Parameter
from symign.runtime.errors import NoValueError, UnsupportedError

_SIMPLER_WHEN_DIFFERENTIATED = (log, erf, erfc, atan)


def _is_whole_line(x: Parameter) -> bool:
    return x.low is -oo and x.high is oo


def smoothed_step(term: Term, x: Parameter) -> Expr | None:
    """A Gaussian against an error function, over the whole line."""
    if not _is_whole_line(x) or set(term.rates) != {x**2} or list(term.powers.values()) != [1]:
        return None
    (step,), a = term.powers, -term.rates[x**2]
    line = linear(step.args[0], x) if isinstance(step, erf | erfc) else None
    if line is None or not is_positive(a) or not is_real(step.args[0]):
        return None
    return sqrt(pi / a) * step.func(line[1] * sqrt(a) / sqrt(a + line[0] ** 2))


def by_parts(term: Term, x: Parameter, integral: Callable[[Expr], Expr]) -> Expr:
    chosen = [base for base in term.powers if isinstance(base, _SIMPLER_WHEN_DIFFERENTIATED)]
    others = term.without(*chosen).powers
    if len(chosen) != 1 or not is_natural(term.powers[chosen[0]]) or len(others) > 1:
        raise NoForm
    base = next(iter(others), x)
    if (base - x).has(x) or (base != x and term.rates):
        raise NoForm
    factor, s = chosen[0] ** term.powers[chosen[0]], settled(others.get(base, S.Zero) + 1)
    rate = next(iter(term.rates.values()), s)
    if not is_nonzero(rate):
        raise NoForm
    remainder = S.Zero
    if not term.rates:
        primitive = base**s / s
        if base != x and x.low == 0 and chosen[0] == log(x) and s.is_Integer and is_positive(base - x):
            # The primitive that vanishes where the logarithm is infinite.
            primitive = (primitive - (base - x) ** s / s).factor()
    elif set(term.rates) == {x} and is_natural(s - 1):
        parts = ((-1) ** j * ff(s - 1, j) * x ** (s - 1 - j) / rate ** (j + 1) for j in range(s))
        primitive = exp(rate * x) * Add(*parts)
    elif set(term.rates) == {x**2} and is_natural(s - 2):
        primitive = x ** (s - 2) * exp(rate * x**2) / (2 * rate)
        remainder = (s - 2) * primitive / x
    else:
        raise NoForm
    if not is_continuous(primitive * factor, x):
        raise NoForm
    rest = integral(primitive * factor.diff(x) + remainder * factor)
    try:
        ends = [limit_at(primitive * factor, x, *end) for end in ((x.high, "-"), (x.low, "+"))]
    except (NoValueError, UnsupportedError):
        raise NoForm from None
    if any(map(may_be_infinite, (rest, *ends))):
        raise NoForm
    return ends[0] - ends[1] - rest
