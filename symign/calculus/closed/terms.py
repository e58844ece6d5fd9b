"""An integrand or a summand as a sum of terms c · Π base^power · exp(Σ rate · monomial).

Bases are put in one form, monic and positive where their sign is known, so that equal ones merge. What does
not depend on the variable is never expanded.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Expr, I, Mul, Pow, S, Symbol, exp, log

from symign.algebra.building import added, applied, divided, multiplied, negative
from symign.algebra.fields.extensions import product_of
from symign.algebra.inequalities.probes import is_refuted
from symign.algebra.inequalities.sign_sets import ZERO
from symign.algebra.inspection import NOT_FINITE, holds, mentions
from symign.algebra.products import exponential, product, settled
from symign.algebra.signs import current_facts, is_negative, is_nonnegative, is_positive
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.constants import logarithm

_MOST_TERMS = 400
_HIGHEST_POWER = 64


class Term(NamedTuple):
    coefficient: Expr
    powers: dict[Expr, Expr]
    rates: dict[Expr, Expr]

    @property
    def shape(self) -> Expr:
        """The term without its coefficient."""
        growth = applied(exp, added(*(multiplied(rate, monomial) for monomial, rate in self.rates.items())))
        return product_of(self.powers.items(), growth)

    @property
    def key(self) -> tuple[Any, ...]:
        return frozenset(self.powers.items()), frozenset(self.rates.items())

    def times(self, other: "Term") -> "Term":
        return Term(
            multiplied(self.coefficient, other.coefficient),
            _added(self.powers, other.powers),
            _added(self.rates, other.rates),
        )

    def without(self, *bases: Expr) -> "Term":
        return self._replace(powers={base: power for base, power in self.powers.items() if base not in bases})


ONE = Term(S.One, {}, {})


def is_natural(number: Expr) -> bool:
    return bool(number.is_Integer and number.p >= 0)


def _added(first: dict[Expr, Expr], second: dict[Expr, Expr]) -> dict[Expr, Expr]:
    if not second:
        return first
    merged = dict(first)
    for key, value in second.items():
        merged[key] = settled(added(merged[key], value)) if key in merged else value
        if merged[key] == 0:
            del merged[key]
    return merged


def merged_terms(terms: list[Term]) -> list[Term]:
    if len(terms) > _MOST_TERMS:
        raise NoForm
    alike: dict[tuple[Any, ...], list[Term]] = {}
    for term in terms:
        alike.setdefault(term.key, []).append(term)
    merged = [
        group[0]._replace(coefficient=added(*(term.coefficient for term in group)))
        for group in alike.values()
    ]
    return [
        term
        for term, group in zip(merged, alike.values(), strict=True)
        if term.coefficient != 0 and not (len(group) > 1 and _cancels(term.coefficient))
    ]


def _cancels(total: Expr) -> bool:
    return not is_refuted(total, ZERO) and settled(total) == 0


def _multiplied(first: list[Term], second: list[Term]) -> list[Term]:
    return merged_terms([one.times(other) for one in first for other in second])


def expand(expression: Expr, x: Symbol) -> list[Term]:
    """The terms of `expression`. Powers of a linear base stay whole: `multiply_out` opens those."""
    return _expand(expression, x, current_facts())


@lru_cache(maxsize=4096)
def _expand(expression: Expr, x: Symbol, facts: object) -> list[Term]:
    if not mentions(expression, x):
        return [] if expression == 0 else [Term(expression, {}, {})]
    if expression.is_Add:
        return merged_terms([term for part in expression.args for term in expand(part, x)])
    whole, sums = ONE, []
    for factor in Mul.make_args(expression):
        base, power = factor.args if factor.is_Pow else (factor, S.One)
        opens = isinstance(base, log) or (base.is_Add and linear(base, x) is None)
        # A line with logarithms for coefficients is a logarithm of a density, and no base of a kernel.
        opens = opens or (base.is_Add and power is S.One and holds(base, log))
        if opens and is_natural(power) and mentions(base, x):
            sums.append((_logarithm(base.args[0], x) if isinstance(base, log) else expand(base, x), power))
        else:
            whole = whole.times(factored(factor, x))
    terms = [whole]
    for parts, power in sums:
        terms = _times_power(terms, parts, power)
    return terms


def _times_power(terms: list[Term], parts: list[Term], power: Expr) -> list[Term]:
    if power > _HIGHEST_POWER:
        raise NoForm
    for _ in range(int(power)):
        terms = _multiplied(terms, parts)
    return terms


def multiply_out(term: Term, x: Symbol) -> list[Term]:
    """`term` with every sum that has a whole positive power opened."""
    bases = [base for base, power in term.powers.items() if is_natural(power) and (base.is_Add or base == -x)]
    terms = [term.without(*bases)]
    for base in bases:
        parts = monomials(base, x) if base != -x else [Term(S.NegativeOne, {x: S.One}, {})]
        terms = _times_power(terms, parts, term.powers[base])
    return terms


def paired(term: Term, x: Symbol) -> Term | None:
    """`term` with (h − x)^p (h + x)^q as a power of h² − x², if p and q differ by a whole number."""
    for falling, p in term.powers.items():
        rising = falling + 2 * x
        if (falling + x).has(x) or rising not in term.powers or p.is_Integer:
            continue
        excess = settled(term.powers[rising] - p)
        if excess.is_Integer and is_positive(falling) and is_positive(rising):
            spare = Term(S.One, {rising if excess > 0 else falling: abs(excess)} if excess else {}, {})
            square = Term(S.One, {(falling + x) ** 2 - x**2: p + min(excess, 0)}, {})
            return term.without(falling, rising).times(square).times(spare)
    return None


def monomials(expression: Expr, x: Symbol) -> list[Term]:
    """The terms of `expression`, fully multiplied out."""
    return merged_terms([part for term in expand(expression, x) for part in multiply_out(term, x)])


def linear(expression: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if `expression` is plainly linear in x."""
    if expression == x:
        return S.One, S.Zero
    if not mentions(expression, x):
        return S.Zero, expression
    if expression.is_Add:
        parts = [line for part in expression.args if (line := linear(part, x))]
        if len(parts) == len(expression.args):
            return added(*(slope for slope, _ in parts)), added(*(intercept for _, intercept in parts))
    elif expression.is_Mul:
        varying = [factor for factor in expression.args if mentions(factor, x)]
        if len(varying) == 1 and (line := linear(varying[0], x)):
            scale = multiplied(*(factor for factor in expression.args if factor is not varying[0]))
            return multiplied(scale, line[0]), multiplied(scale, line[1])
    return None


def polynomial(terms: list[Term], x: Symbol) -> dict[int, Expr] | None:
    """The coefficient of each degree, if these monomials make a polynomial."""
    degrees = [term.powers.get(x, S.Zero) for term in terms]
    if any(term.rates or term.without(x).powers for term in terms) or not all(map(is_natural, degrees)):
        return None
    return {int(degree): term.coefficient for degree, term in zip(degrees, terms, strict=True)}


def factored(expression: Expr, x: Symbol) -> Term:
    """`expression` as a single term."""
    return _factored(expression, x, current_facts())


@lru_cache(maxsize=4096)
def _factored(expression: Expr, x: Symbol, facts: object) -> Term:
    if not mentions(expression, x):
        return Term(expression, {}, {})
    if expression.is_Mul:
        whole = ONE
        for factor in expression.args:
            whole = whole.times(factored(factor, x))
        return whole
    if isinstance(expression, exp):
        return _exponential(monomials(expression.exp, x))
    if expression.is_Pow:
        base, power = expression.args
        if not mentions(power, x):
            return _raised(factored(base, x), power)
        if is_positive(base):
            return _exponential(_multiplied(monomials(power, x), _logarithm(base, x)))
    if expression.is_Add:
        return _factored_sum(monomials(expression, x), x)
    if isinstance(expression, log):
        parts = _logarithm(expression.args[0], x)
        if len(parts) != 1:
            return _factored_sum(parts, x)
        return Term(parts[0].coefficient, {}, {}).times(_oriented(parts[0].shape))
    return Term(S.One, {expression: S.One}, {})


def _oriented(base: Expr) -> Term:
    if not is_positive(base) and is_negative(base):
        return Term(S.NegativeOne, {negative(base): S.One}, {})
    return Term(S.One, {base: S.One}, {})


def _exponential(exponent: list[Term]) -> Term:
    whole = ONE
    for term in exponent:
        monomial = term.shape
        if monomial == 1:
            whole = whole.times(Term(exponential(term.coefficient), {}, {}))
        elif isinstance(monomial, log):
            whole = whole.times(Term(S.One, {monomial.args[0]: settled(term.coefficient)}, {}))
        else:
            whole = whole.times(Term(S.One, {}, {monomial: term.coefficient}))
    return whole


def _split_positive(term: Term) -> tuple[Term, Expr]:
    """The part of `term` whose every factor is positive, and the rest."""
    if any(rate.has(I) or monomial.has(I) for monomial, rate in term.rates.items()):
        return ONE, term.coefficient * term.shape
    doubtful = [base for base in term.powers if not is_positive(base)]
    rest = product_of((base, term.powers[base]) for base in doubtful)
    if is_positive(term.coefficient):
        return term.without(*doubtful), rest
    return term.without(*doubtful)._replace(coefficient=S.One), multiplied(rest, term.coefficient)


def _raised(term: Term, power: Expr) -> Term:
    sure, rest = (term, S.One) if power.is_Integer else _split_positive(term)
    raised = Term(
        product(Pow(sure.coefficient, power, evaluate=False)),
        {base: settled(multiplied(own, power)) for base, own in sure.powers.items()},
        {monomial: multiplied(rate, power) for monomial, rate in sure.rates.items()},
    )
    if len(sure.powers) < len(term.powers) or len(sure.rates) < len(term.rates):
        return raised.times(Term(S.One, {rest: power}, {}))
    return raised.times(Term(S.One if rest is S.One and not power.has(*NOT_FINITE) else rest**power, {}, {}))


def _logarithm(argument: Expr, x: Symbol) -> list[Term]:
    sure, rest = _split_positive(factored(argument, x))
    terms = [Term(logarithm(sure.coefficient), {}, {})]
    terms += [Term(power, {applied(log, base): S.One}, {}) for base, power in sure.powers.items()]
    for monomial, rate in sure.rates.items():
        terms += _multiplied([Term(rate, {}, {})], monomials(monomial, x))
    terms.append(
        Term(S.One, {log(rest): S.One}, {}) if mentions(rest, x) else Term(applied(log, rest), {}, {})
    )
    return merged_terms(terms)


def _factored_sum(terms: list[Term], x: Symbol) -> Term:
    if len(terms) <= 1:
        return terms[0] if terms else Term(S.Zero, {}, {})
    common = _common_powers(terms)
    if common:
        inverse = Term(S.One, {base: -power for base, power in common.items()}, {})
        reduced = merged_terms([part for term in terms for part in multiply_out(term.times(inverse), x)])
        return Term(S.One, common, {}).times(_factored_sum(reduced, x))
    degrees = polynomial(terms, x)
    varying = [term for term in terms if term.powers or term.rates]
    leading = degrees[max(degrees)] if degrees else varying[0].coefficient
    if not is_positive(leading) and not is_negative(leading):
        leading = S.One
    if degrees and max(degrees) == 2 and leading == degrees[2]:
        centre = settled(degrees.get(1, S.Zero) / (2 * leading))
        height = settled(degrees.get(0, S.Zero) / leading - centre**2)
        if height == 0:
            return Term(leading, {}, {}).times(_raised(_oriented(x + centre), S(2)))
        base = (x + centre) ** 2 + height
    else:
        base = added(*(multiplied(settled(divided(term.coefficient, leading)), term.shape) for term in terms))
    return Term(leading, {}, {}).times(_oriented(base))


def _common_powers(terms: list[Term]) -> dict[Expr, Expr]:
    """The lowest power of each base among the terms, where it is known and not zero."""
    common = {}
    for base in dict.fromkeys(base for term in terms for base in term.powers):
        powers = [term.powers.get(base, S.Zero) for term in terms]
        if all(power.is_Integer for power in powers) or is_positive(base):
            lowest = next((low for low in powers if all(is_nonnegative(one - low) for one in powers)), S.Zero)
            if lowest != 0:
                common[base] = lowest
    return common
