"""A product over the integers of a range, factor by factor."""

from sympy import Expr, Mul, Product, exp, log

from symign.algebra.products import exponential, settled
from symign.algebra.signs import is_positive
from symign.calculus.closed.cases import NoForm, positive
from symign.calculus.closed.constants import gamma_of
from symign.calculus.closed.data import has_data, inert
from symign.calculus.closed.sums import closed_sum
from symign.calculus.closed.terms import factored, linear
from symign.calculus.closed.variables import index_on, substitute
from symign.core.parameters import Parameter

_MOST_FACTORS = 2000


def closed_product(body: Expr, index: Parameter, low: Expr, high: Expr) -> Expr:
    count = settled(high - low + 1)
    if count.is_infinite or not positive(count + 1) or count.is_integer is False:
        raise NoForm
    if count.is_Integer and count <= _MOST_FACTORS:
        return Mul(*(substitute(body, index, low + step) for step in range(count)))
    k = index_on(low, high, body)
    term = factored(substitute(body, index, k), k)
    factors = [term.coefficient**count]
    for monomial, rate in term.rates.items():
        factors.append(exponential(rate * closed_sum(monomial, k, low, high)))
    for base, power in term.powers.items():
        factors.append(_of_power(base, power, k))
    return Mul(*factors)


def _of_power(base: Expr, power: Expr, k: Parameter) -> Expr:
    line = linear(base, k)
    if line and line[0] in (1, -1) and is_positive(base):
        least, greatest = [base.xreplace({k: end}) for end in (k.low, k.high)][:: int(line[0])]
        return (gamma_of(greatest + 1) / gamma_of(least)) ** power
    if not has_data(base, k):
        raise NoForm
    if is_positive(base):
        return exp(power * closed_sum(log(base), k, k.low, k.high))
    return inert(Product, base, k) ** power if power.is_Integer else inert(Product, base**power, k)
