"""A sum over the integers of a range: term by term from the tables, or by telescoping."""

from sympy import (
    Add,
    Expr,
    Pow,
    S,
    bernoulli,
    cos,
    digamma,
    gamma,
    log,
    loggamma,
    oo,
    polygamma,
    polylog,
    sin,
    zeta,
)

from symign.algebra.asymptotics import limit_at, tail
from symign.algebra.continuity import is_continuous
from symign.algebra.products import settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive, refine
from symign.calculus.closed.cases import NoForm, compare, positive, vanishes
from symign.calculus.closed.constants import scaled, total
from symign.calculus.closed.data import has_data, sum_over_data
from symign.calculus.closed.divergence import infinite_value, may_be_infinite, signed_infinity
from symign.calculus.closed.fractions import rational_sum
from symign.calculus.closed.kernels import Divergent
from symign.calculus.closed.kinks import has_kink, integer_kinks
from symign.calculus.closed.summands import Summand, hypergeometric_sum, read_summand, with_gammas
from symign.calculus.closed.terms import Term, is_natural, linear, monomials
from symign.calculus.closed.trees import tree_sum
from symign.calculus.closed.variables import index_on, substitute, variable_on
from symign.core.parameters import Parameter, Range
from symign.runtime.errors import NoValueError, UnsupportedError

_MOST_TERMS = 5000
_FEW_TERMS = 3
_LONGEST_TELESCOPE = 4
_HIGHEST_DEGREE = 40


def closed_sum(summand: Expr, index: Parameter, low: Expr, high: Expr) -> Expr:
    """The sum from `low` to `high`, which is empty if high = low − 1."""
    count = settled(high - low + 1)
    if not count.is_infinite and (not positive(count + 1) or count.is_integer is False):
        raise NoForm
    listed = count.is_Integer and count <= _MOST_TERMS
    if not listed or (count > _FEW_TERMS and summand.free_symbols - {index} and not has_data(summand, index)):
        try:
            return _by_rules(summand, index, low, high)
        except NoForm:
            if not listed:
                raise
    return Add(*(substitute(summand, index, low + step) for step in range(count)))


def _by_rules(summand: Expr, index: Parameter, low: Expr, high: Expr) -> Expr:
    if any(end.is_finite and end.is_integer is False for end in (low, high)):
        raise NoForm
    if low is -oo:
        middle = S.NegativeOne if high is oo else high
        mirror = variable_on(Range(-oo, oo, integer=True), summand)
        below = closed_sum(substitute(summand, index, -mirror), mirror, -middle, oo)
        return total([below, closed_sum(summand, index, S.Zero, oo)]) if high is oo else below
    k = index_on(low, high, summand)
    summand = refine(substitute(summand, index, k))
    if may_be_infinite(summand):
        raise NoForm
    if has_data(summand, k):
        return sum_over_data(summand, k, lambda term: _of_shape(term, k))
    if has_kink(summand, k):
        return _across_kink(summand, k)
    summand = with_gammas(summand, k)
    for method in (_termwise, _telescoped, _rational, _divergent):
        try:
            return method(summand, k)
        except NoForm:
            continue
    raise NoForm


def _across_kink(summand: Expr, k: Parameter) -> Expr:
    for cut in integer_kinks(summand, k):
        if compare(cut, k.low) >= 0 and compare(k.high, cut) >= 0:
            sides = [(k.low, cut - 1), (cut + 1, k.high)]
            values = [closed_sum(summand, k, *side) for side in sides if compare(side[1], side[0]) >= 0]
            return total([refine(substitute(summand, k, cut)), *values])
    raise NoForm


def _termwise(summand: Expr, k: Parameter) -> Expr:
    return total([scaled(term.coefficient, _of_shape(term, k)) for term in monomials(summand, k)])


def _of_shape(term: Term, k: Parameter) -> Expr:
    try:
        for rule in (_power_sum, tree_sum):
            if (value := rule(term, k)) is not None:
                return value
        summand = read_summand(term, k)
        if summand is None:
            raise NoForm
        if k.high is not oo and not summand.rising and all(one.slope > 0 for one in summand.gammas):
            antidifference = _antidifference(summand, k)
            return antidifference.xreplace({k: k.high + 1}) - antidifference.xreplace({k: k.low})
        return hypergeometric_sum(summand, k)
    except Divergent:
        return signed_infinity(term.shape)


def _power_sum(term: Term, k: Parameter) -> Expr | None:
    """Sums of (k + c)^p and of log(k + c), and the polylogarithm."""
    if len(term.powers) > 2 or not term.powers:
        return None
    signs = {base: power for base, power in term.powers.items() if base.is_Pow and base.exp.has(k)}
    rest = term.without(*signs).powers
    if len(rest) != 1:
        return None
    ((base, power),) = rest.items()
    inner = base.args[0] if isinstance(base, log) else base
    if (linear(inner, k) or (0,))[0] != 1 or not is_positive(inner):
        return None
    first, beyond = inner.xreplace({k: k.low}), inner.xreplace({k: k.high + 1})
    growth = read_summand(Term(S.One, signs, term.rates), k)
    if growth is None:
        return None
    if isinstance(base, log):
        plain = power == 1 and growth.ratio == 1 and k.high is not oo
        return growth.constant * (loggamma(beyond) - loggamma(first)) if plain else None
    if is_natural(power):
        return None
    if growth.ratio != 1:
        if k.high is not oo or first != 1 or power == -1:
            return None
        z = growth.ratio
        if not (positive(-power) if z == -1 else positive(1 - z) and positive(1 + z) and is_nonzero(z)):
            raise NoForm
        if z == -1 and not is_nonzero(power + 1):
            raise NoForm
        return growth.weight(k.low) * polylog(-power, z) / z
    if k.high is oo:
        if not positive(-power - 1):
            raise Divergent
        return growth.constant * _hurwitz(-power, first)
    if power == -1:
        return growth.constant * (digamma(beyond) - digamma(first))
    return (
        growth.constant * (_hurwitz(-power, first) - _hurwitz(-power, beyond))
        if is_positive(-power - 1)
        else None
    )


def _hurwitz(s: Expr, a: Expr) -> Expr:
    if a.is_Integer and a <= _HIGHEST_DEGREE:
        return zeta(s) - Add(*(S(j) ** -s for j in range(1, a)))
    return (-1) ** s * polygamma(s - 1, a) / gamma(s) if s.is_Integer else zeta(s, a)


def _antidifference(summand: Summand, k: Parameter) -> Expr:
    """A function T with T(k + 1) − T(k) equal to the summand."""
    constant, degree, ratio, gammas, _ = summand
    if degree > _HIGHEST_DEGREE:
        raise NoForm
    if gammas:
        shapes = sorted(gammas, key=lambda one: -one.power)
        if degree or ratio != 1 or [(one.slope, one.power) for one in shapes] != [(1, 1), (1, -1)]:
            raise NoForm
        a, b = (one.offset for one in shapes)
        if vanishes(settled(a - b + 1)):
            raise NoForm
        return constant * gamma(k + a) / gamma(k + b - 1) / settled(a - b + 1)
    if vanishes(settled(ratio - 1)):
        return constant * bernoulli(degree + 1, k) / (degree + 1)
    if not is_nonzero(ratio) and not is_nonnegative(k.low):
        raise NoForm
    parts, difference = [], k**degree
    for order in range(degree + 1):
        parts.append((-ratio) ** order * difference / (ratio - 1) ** (order + 1))
        difference = (difference.xreplace({k: k + 1}) - difference).expand()
    return constant * ratio**k * Add(*parts)


def _on_reals(summand: Expr, k: Parameter) -> tuple[Expr, Parameter]:
    """The summand between the integers too, where it has no pole."""
    alternates = any(power.exp.has(k) and not is_positive(power.base) for power in summand.atoms(Pow))
    if alternates or not is_continuous(summand, k):
        raise NoForm
    x = variable_on(Range(k.low, oo), summand)
    return substitute(summand, k, x), x


def _telescoped(summand: Expr, k: Parameter) -> Expr:
    """Terms that are shifts of one another leave only the ends, if their weights cancel."""
    groups: list[tuple[Expr, list[tuple[int, Expr]]]] = []
    for term in monomials(summand, k):
        for shape, members in groups:
            steps = range(-_LONGEST_TELESCOPE, _LONGEST_TELESCOPE + 1)
            step = next((j for j in steps if is_zero(substitute(shape, k, k + j) - term.shape)), None)
            if step is not None:
                members.append((step, term.coefficient))
                break
        else:
            groups.append((term.shape, [(0, term.coefficient)]))
    parts = []
    for shape, members in groups:
        if not is_zero(Add(*(weight for _, weight in members))):
            raise NoForm
        least = min(step for step, _ in members)
        parts += [
            weight * substitute(shape, k, k + j) for step, weight in members for j in range(least, step)
        ]
    antidifference = Add(*parts)
    if not is_continuous(summand, k):
        raise NoForm
    start = substitute(antidifference, k, k.low)
    if k.high is not oo:
        return substitute(antidifference, k, k.high + 1) - start
    try:
        return limit_at(*_on_reals(antidifference, k), oo, "-") - start
    except (NoValueError, UnsupportedError):
        raise NoForm from None


def _rational(summand: Expr, k: Parameter) -> Expr:
    if not summand.is_rational_function(k) or not is_continuous(summand, k):
        raise NoForm
    return rational_sum(summand, k)


def _divergent(summand: Expr, k: Parameter) -> Expr:
    if k.high is not oo or summand.has(sin, cos):
        raise NoForm
    return infinite_value([tail(*_on_reals(summand, k), oo, "-")])
