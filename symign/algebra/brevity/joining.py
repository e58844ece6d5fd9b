"""Short ways to write one product or one sum: powers joined, factors turned positive, logarithms merged."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from math import gcd

from sympy import Add, Expr, Integer, Pow, Rational, S, log, polygamma

from symign.algebra.brevity.sizes import shortest, size
from symign.algebra.building import added, applied, multiplied, negative, power
from symign.algebra.fields.extensions import Factors, merged, product_of
from symign.algebra.inspection import found_in, holds, leaves
from symign.algebra.signs import is_nonnegative, is_nonpositive, is_positive

Tidier = Callable[[Expr], Expr]

_MAX_WEIGHT = 4
_MAX_TURNED = 10
_MAX_JOINED_NUMBER = 10**6


def turned_positive(number: Expr, factors: Factors) -> tuple[Expr, Factors]:
    """The same product, with the sign taken out of each sum that is plainly negative."""
    turned = []
    for base, exponent in factors:
        if base.is_Add and exponent.is_Integer and _is_plain(base) and is_nonpositive(base):
            base, number = negative(base), -number if exponent.p % 2 else number
        turned.append((base, exponent))
    return number, turned


def joined_product(number: Expr, factors: Factors, tidy: Tidier) -> Expr:
    """The product of a number and of powers whose bases are tidy already."""
    if all(exponent.is_Integer and base.is_Symbol for base, exponent in factors):
        return product_of(factors, number)
    number, factors = turned_positive(number, factors)
    factors = [(base, tidy(exponent)) for base, exponent in merged(factors)]
    candidates = [product_of(factors, number)]
    if sum(not exponent.is_Integer for _, exponent in factors) > 1:
        candidates.append(product_of(_with_shared_exponents(factors, tidy), number))
    if any(_denominator(base) > 1 for base, _ in factors):
        candidates.append(product_of(_without_denominators(factors), number))
    for position, (base, exponent) in enumerate(factors if number.is_Rational and number.p < 0 else ()):
        if (
            base.is_Add
            and exponent.is_Integer
            and exponent.p % 2
            and not (_is_plain(base) and is_nonnegative(base))
        ):
            candidates.append(
                product_of(
                    [*factors[:position], (negative(base), exponent), *factors[position + 1 :]], -number
                )
            )
    return shortest(candidates)


def _denominator(base: Expr) -> int:
    """The one that all terms of a sum share."""
    return gcd(*(term.as_coeff_Mul(rational=True)[0].q for term in base.args)) if base.is_Add else 1


def _without_denominators(factors: Factors) -> Factors:
    """(a/2 + b/2)^x as (a + b)^x / 2^x, which may cancel."""
    pairs = []
    for base, exponent in factors:
        scale = Integer(_denominator(base))
        pairs += [(multiplied(scale, base), exponent), (scale, negative(exponent))]
    return merged(pairs)


def _is_plain(total: Expr) -> bool:
    """Whether the sign of a sum is quick to find, and plain to a reader."""
    if holds(total, log, polygamma) or size(total) >= _MAX_TURNED:
        return False
    return sum(bool(leaf.args) for leaf in leaves(total)) < 2 or (
        len(total.args) == 2 and not any(one.exp.is_Integer for one in found_in(total, Pow))
    )


def _with_shared_exponents(factors: Factors, tidy: Tidier) -> Factors:
    """a^x b^x / c^x as (ab/c)^x."""
    groups: dict[Expr, Factors] = defaultdict(list)
    result = []
    for base, exponent in factors:
        # SymPy takes a number or a symbol out of a root again.
        apart = exponent.is_Integer or base is S.Exp1 or (exponent.is_Rational and base.is_Atom)
        if apart or not is_nonnegative(base):
            result.append((base, exponent))
        elif negative(exponent) in groups and is_positive(base):
            groups[negative(exponent)].append((base, S.NegativeOne))
        else:
            groups[exponent].append((base, S.One))
    for exponent, members in groups.items():
        options = [[(base, multiplied(side, exponent)) for base, side in members]]
        if len(members) > 1:
            options.append([(tidy(product_of(members)), exponent)])
            if all(is_positive(base) for base, _ in members):
                options.append([(tidy(power(product_of(members), S.NegativeOne)), negative(exponent))])
        result += min(options, key=lambda option: size(product_of(option)))
    return result


def joined_sum(terms: list[Expr], tidy: Tidier) -> Expr:
    """The sum of tidy terms, with the logarithms that share a coefficient as one."""
    total = added(*terms)
    if not holds(total, log):
        return total
    groups: dict[Expr, list[tuple[Rational, Expr]]] = defaultdict(list)
    others = []
    for term in Add.make_args(total):
        weight, parts = term.as_coeff_mul()
        logarithms = [part for part in parts if isinstance(part, log)]
        if len(logarithms) == 1 and is_positive(logarithms[0].args[0]):
            groups[multiplied(*(part for part in parts if part is not logarithms[0]))].append(
                (weight, logarithms[0].args[0])
            )
        else:
            others.append(term)
    if all(len(members) == 1 for members in groups.values()):
        return total
    return added(*others, *(_merged_logarithms(shared, members, tidy) for shared, members in groups.items()))


def _merged_logarithms(shared: Expr, members: list[tuple[Rational, Expr]], tidy: Tidier) -> Expr:
    by_weight = defaultdict(list)
    for member in members:
        by_weight[abs(member[0])].append(member)
    apart = added(*(_one_logarithm(shared, group, tidy) for group in by_weight.values()))
    return apart if len(by_weight) == 1 else shortest([apart, _one_logarithm(shared, members, tidy)])


def _one_logarithm(shared: Expr, members: list[tuple[Rational, Expr]], tidy: Tidier) -> Expr:
    candidates = [
        added(*(multiplied(weight, shared, applied(log, argument)) for weight, argument in members))
    ]
    step = abs(reduce(Rational.gcd, (weight for weight, _ in members)))
    if len(members) > 1 and all(abs(weight) <= _MAX_WEIGHT * step for weight, _ in members):
        joined = tidy(product_of((argument, weight / step) for weight, argument in members))
        for scale, argument in ((step, joined), (-step, power(joined, S.NegativeOne))):
            number = argument.as_coeff_Mul(rational=True)[0]
            if max(abs(number.p), number.q) < _MAX_JOINED_NUMBER:
                candidates.append(multiplied(scale, shared, applied(log, argument)))
    return shortest(candidates)
