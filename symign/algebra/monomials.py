"""An expression as a linear combination of monomials in whatever varies.

This is the first half of the normal form for abstract integrals: once the integrand is such a combination,
linearity pulls the coefficients out. Solving for an unknown uses the same split.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from sympy import Add, Expr, Mul, S, count_ops, default_sort_key, div, exp, floor, log

from symign.algebra.rational import normal
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive
from symign.runtime.errors import TooLargeError

Monomial = frozenset[tuple[Expr, Expr]]
Terms = dict[Monomial, Expr]

ONE: Monomial = frozenset()
_MOST_TERMS = 5000
_MOST_DIVISIONS = 200


def monomial(powers: Iterable[tuple[Expr, Expr]]) -> Monomial:
    """The product of (base, exponent) pairs, with each base once."""
    exponents: dict[Expr, Expr] = {}
    for base, exponent in powers:
        exponents[base] = _canonical(exponents[base] + exponent) if base in exponents else exponent
    return frozenset(pair for pair in exponents.items() if pair[1] != 0)


def quotient(top: Monomial, bottom: Monomial) -> Monomial:
    return monomial([*top, *((base, _canonical(-exponent)) for base, exponent in bottom)])


def product_of(powers: Monomial) -> Expr:
    return Mul(*(base**exponent for base, exponent in in_order(powers)))


def sum_of(terms: Terms) -> Expr:
    return Add(*(coefficient * product_of(powers) for powers, coefficient in terms.items()))


def in_order(powers: Monomial) -> list[tuple[Expr, Expr]]:
    return sorted(powers, key=default_sort_key)


class Splitter:
    """Splits expressions into terms. `varies` tells the monomials' parts from the coefficients'."""

    def __init__(self, varies: Callable[[Expr], bool]) -> None:
        self.varies = varies
        self._known: dict[Expr, Terms] = {}

    def terms(self, expression: Expr) -> Terms:
        """The canonical terms: sums under a power or in a denominator are reduced against the rest."""
        pending, done = list(self._split(expression).items()), []
        divisions = 0
        while pending:
            powers, coefficient = pending.pop()
            rewritten = self._multiplied_out(powers)
            if rewritten is None and divisions < _MOST_DIVISIONS:
                rewritten = self._divided(powers)
                divisions += rewritten is not None
            if rewritten is None:
                done.append((powers, coefficient))
            else:
                pending += [(other, coefficient * factor) for other, factor in rewritten.items()]
        return _collected(done)

    def _split(self, expression: Expr) -> Terms:
        if not self.varies(expression):
            return {ONE: expression} if expression != 0 else {}
        if expression not in self._known:
            self._known[expression] = self._split_varying(expression)
        return self._known[expression]

    def _split_varying(self, expression: Expr) -> Terms:
        if expression.is_Add:
            return _collected(term for part in expression.args for term in self._split(part).items())
        if expression.is_Mul:
            return _product(self._split(part) for part in expression.args)
        if isinstance(expression, exp):
            return self._exponential(expression.exp)
        if isinstance(expression, log):
            return self._logarithm(expression.args[0])
        if expression.is_Pow and not self.varies(expression.exp):
            return self._power(expression.base, _canonical(expression.exp))
        if expression.is_Pow and is_positive(expression.base):
            return self._exponential(expression.exp * log(expression.base))
        return _atom(expression)

    def _exponential(self, argument: Expr) -> Terms:
        factors = []
        for powers, coefficient in self.terms(argument).items():
            inner = product_of(powers)
            if not powers:
                factors.append({ONE: exp(coefficient)})
            elif isinstance(inner, log):
                factors.append(self._power(inner.args[0], coefficient))
            else:
                factors.append(_atom(exp(inner, evaluate=False), coefficient))
        return _product(factors)

    def _logarithm(self, argument: Expr) -> Terms:
        positive, rest = self._factors(argument)
        logs = [] if rest == 1 else list(self._log_of_base(rest).items())
        for base, exponent in positive:
            logs += [(powers, exponent * factor) for powers, factor in self._log_of_base(base).items()]
        return _collected(logs)

    def _log_of_base(self, base: Expr) -> Terms:
        if isinstance(base, exp):
            return self._split(base.exp)
        return _atom(log(base, evaluate=False)) if self.varies(base) else {ONE: log(base)}

    def _power(self, base: Expr, exponent: Expr) -> Terms:
        factors, rest = self._factors(base, any_sign=bool(exponent.is_Integer))
        raised = [(part, _canonical(power * exponent)) for part, power in factors] + [(rest, exponent)]
        constant = Mul(*(part**power for part, power in raised if not self.varies(part)))
        return {monomial(pair for pair in raised if self.varies(pair[0])): constant}

    def _factors(self, expression: Expr, any_sign: bool = False) -> tuple[list[tuple[Expr, Expr]], Expr]:
        """The factors that a power or a log may be distributed over, and the product of the others."""
        terms = self._split(expression)
        if len(terms) > 1:
            terms = self.terms(expression)
        if not terms:
            return [], S.Zero
        if len(terms) == 1:
            ((powers, coefficient),) = terms.items()
        else:
            powers, coefficient = _content(terms)
            primitive = {quotient(key, powers): _canonical(c / coefficient) for key, c in terms.items()}
            powers = monomial([*powers, (sum_of(primitive), S.One)])
        free: list[tuple[Expr, Expr]] = []
        rest: list[tuple[Expr, Expr]] = []
        for base, exponent in [(coefficient, S.One), *in_order(powers)]:
            (free if any_sign or is_nonnegative(base) else rest).append((base, exponent))
        return free, Mul(*(base**exponent for base, exponent in rest))

    def _multiplied_out(self, powers: Monomial) -> Terms | None:
        """u^(a+1) as u^a·u, with the sum u multiplied out."""
        for base, exponent in in_order(powers):
            if (base.is_Add or base.is_Mul) and _whole_part(exponent) > 0:
                if exponent.is_Integer and exponent > _MOST_TERMS:
                    raise TooLargeError(f"a sum to the power {exponent} is too large to multiply out")
                lowered = {quotient(powers, frozenset([(base, S.One)])): S.One}
                return _product([lowered, self._split(base)])
        return None

    def _divided(self, powers: Monomial) -> Terms | None:
        """One step of long division: x/(1 + x) becomes 1 − 1/(1 + x)."""
        for base, exponent in in_order(powers):
            if not base.is_Add or _whole_part(exponent) >= 0:
                continue
            divisor = self._split(base)
            lead = max(divisor, key=_degree)
            if lead and _divides(lead, powers) and is_nonzero(divisor[lead]):
                lead_in_others = {key: -value for key, value in divisor.items() if key != lead} | _atom(base)
                return _product([{quotient(powers, lead): 1 / divisor[lead]}, lead_in_others])
        return None


def _atom(base: Expr, exponent: Expr = S.One) -> Terms:
    return {frozenset([(base, exponent)]): S.One}


def _canonical(constant: Expr) -> Expr:
    return constant if constant.is_Atom else normal(constant)


def _collected(terms: Iterable[tuple[Monomial, Expr]]) -> Terms:
    grouped = defaultdict(list)
    for powers, coefficient in terms:
        grouped[powers].append(coefficient)
    totals = {powers: _canonical(Add(*parts)) for powers, parts in grouped.items()}
    return {powers: total for powers, total in totals.items() if total != 0}


def _product(factors: Iterable[Terms]) -> Terms:
    result: Terms = {ONE: S.One}
    for factor in factors:
        if len(result) * len(factor) > _MOST_TERMS:
            raise TooLargeError(f"multiplying out gives more than {_MOST_TERMS} terms")
        result = _collected(
            (monomial([*left, *right]), a * b) for left, a in result.items() for right, b in factor.items()
        )
    return result


def _content(terms: Terms) -> tuple[Monomial, Expr]:
    """The monomial and the constant to take out of a sum, so that its multiples share one base."""
    common = []
    for base, exponent in next(iter(terms)):
        excesses = [_canonical(dict(powers).get(base, S.Zero) - exponent) for powers in terms]
        if all(base in dict(powers) for powers in terms) and all(excess.is_Rational for excess in excesses):
            common.append((base, _canonical(exponent + min(excesses))))
    first = terms[min(terms, key=_degree)]
    scale = first if is_positive(first) else -first if is_positive(-first) else S.One
    scaled = sum(count_ops(_canonical(value / scale)) for value in terms.values())
    worthwhile = scale.is_Rational or scaled <= sum(map(count_ops, terms.values()))
    return frozenset(common), scale if worthwhile else S.One


def _whole_part(exponent: Expr) -> int:
    """The integer k for which every exponent that differs by integers has the same `exponent` − k."""
    top, bottom = exponent.as_numer_denom()
    if not bottom.is_Rational and top.is_polynomial() and bottom.is_polynomial() and not exponent.is_number:
        exponent = div(top, bottom)[0]
    return int(floor(exponent.expand().as_coeff_Add(rational=True)[0]))


def _degree(powers: Monomial) -> tuple[bool, Expr, object]:
    degree = Add(*(abs(exponent.as_coeff_Mul()[0]) for _, exponent in powers))
    return bool(powers), degree, default_sort_key(product_of(powers))


def _divides(divisor: Monomial, powers: Monomial) -> bool:
    exponents = dict(powers)
    ratios = (_canonical(exponents.get(base, S.Zero) / exponent) for base, exponent in divisor)
    return all(ratio.is_Rational and ratio >= 1 for ratio in ratios)
