"""Reading a summand whose consecutive terms have a rational ratio as a hypergeometric series."""

from typing import NamedTuple

from sympy import (
    Add,
    Expr,
    FallingFactorial,
    RisingFactorial,
    S,
    beta,
    binomial,
    ceiling,
    factorial,
    factorial2,
    gamma,
    oo,
    pi,
    sqrt,
)
from sympy.functions.combinatorial.numbers import stirling

from symign.algebra.building import added, applied, divided, multiplied, replaced
from symign.algebra.inspection import found_in, mentions
from symign.algebra.products import exponential, product, settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.constants import gamma_of
from symign.calculus.closed.hypergeometric import cancelled, falling_moment
from symign.calculus.closed.terms import Term, is_natural, linear
from symign.core.parameters import Parameter

_MOST_EXTRA_TERMS = 24
_MOST_PARAMETERS = 8
_HIGHEST_MOMENT = 12


class _Gamma(NamedTuple):
    """Γ(slope·k + offset)^power."""

    slope: int
    offset: Expr
    power: int

    def argument(self, k: Expr) -> Expr:
        return settled(self.slope * k + self.offset)


class Summand(NamedTuple):
    """constant · k^degree · ratio^k · Π gammas · Π (a)_k over a in `rising`."""

    constant: Expr
    degree: int
    ratio: Expr
    gammas: list[_Gamma]
    rising: list[Expr]

    def weight(self, k: Expr) -> Expr:
        gammas = (gamma_of(factor.argument(k)) ** factor.power for factor in self.gammas)
        return product(self.constant, self.ratio**k, *gammas, *(RisingFactorial(a, k) for a in self.rising))


def read_summand(term: Term, k: Parameter) -> Summand | None:
    if set(term.rates) - {k}:
        return None
    constant, degree, ratio = S.One, 0, exponential(term.rates.get(k, S.Zero))
    gammas: list[_Gamma] = []
    rising = []
    for base, power in term.powers.items():
        inner = base.args[0] if isinstance(base, gamma) else base.exp if base.is_Pow else base
        line = linear(inner, k)
        if base == k and is_natural(power):
            degree = int(power)
        elif isinstance(base, binomial | RisingFactorial) and base.args[1] == k and power == 1:
            if base.args[0].has(k) or not is_nonnegative(k):
                return None
            falls = isinstance(base, binomial)
            rising.append(-base.args[0] if falls else base.args[0])
            if falls:
                ratio, gammas = -ratio, [*gammas, _Gamma(1, S.One, -1)]
        elif not (line and line[0].is_Integer and power.is_Integer):
            return None
        elif base.is_Pow:
            if mentions(base.base, k) or not (
                line[1].is_Integer and (line[1] * power >= 0 or is_nonzero(base.base))
            ):
                return None
            constant, ratio = (
                constant * base.base ** (line[1] * power),
                ratio * base.base ** (line[0] * power),
            )
        elif not is_positive(inner):
            return None
        else:
            gammas.append(
                _Gamma(int(line[0]), line[1], int(power) if isinstance(base, gamma) else -int(power))
            )
            if not isinstance(base, gamma):
                gammas.append(_Gamma(int(line[0]), line[1] + 1, int(power)))
    if sum(abs(factor.slope * factor.power) for factor in gammas) > _MOST_PARAMETERS:
        return None
    return Summand(constant, degree, product(ratio), gammas, rising)


def _natural_range(summand: Summand, k: Parameter) -> tuple[Expr, Expr]:
    """The range that the factorials suggest, where it is only a few terms wider than that of k."""
    whole = [one for one in summand.gammas if one.slope > 0 and one.offset.is_Integer]
    starts = [ceiling((1 - one.offset) / one.slope) for one in whole] + [S.Zero] * len(summand.rising)
    stops = [one.offset - 1 for one in summand.gammas if one.slope == -1 and one.power < 0]

    def reachable(end: Expr, extra: Expr) -> bool:
        near = is_natural(extra) and extra <= _MOST_EXTRA_TERMS
        return near and (extra == 0 or all(is_positive(one.argument(end)) for one in summand.gammas))

    first = max(starts) if starts and reachable(max(starts), k.low - max(starts)) else k.low
    if k.high is oo:
        return first, oo
    for stop in stops + [-a for a in summand.rising]:
        if reachable(stop, settled(stop - k.high)):
            return first, stop
    raise NoForm


def hypergeometric_sum(summand: Summand, k: Parameter) -> Expr:
    first, last = _natural_range(summand, k)
    if summand.degree > _HIGHEST_MOMENT or (not is_nonzero(summand.ratio) and not is_natural(first)):
        raise NoForm
    upper, z = [S.One, *(a + first for a in summand.rising)], summand.ratio
    lower: list[Expr] = []
    for factor in summand.gammas:
        size, start = abs(factor.slope), factor.argument(first)
        start, power = (start, factor.power) if factor.slope > 0 else (1 - start, -factor.power)
        z *= S(factor.slope) ** (size * power)
        (upper if power > 0 else lower).extend([(start + i) / size for i in range(size)] * abs(power))
    if last is not oo:
        upper.sort(key=lambda a: not is_zero(a + last - first))
    series = cancelled(upper, lower, z, last is not oo)
    # k^degree in powers of j = k − first, and those in falling factorials.
    degree, lead, parts = summand.degree, summand.weight(first), []
    for order in range(degree + 1):
        share = Add(
            *(
                binomial(degree, m) * first ** (degree - m) * stirling(m, order)
                for m in range(order, degree + 1)
            )
        )
        if share != 0:
            parts.append(share * product(lead, falling_moment(series, order)))
    extra = [first + i for i in range(k.low - first)]
    extra += [] if last is oo else [last - i for i in range(settled(last - k.high))]
    return Add(*parts) - Add(*(point**degree * summand.weight(point) for point in extra))


def with_gammas(summand: Expr, k: Parameter) -> Expr:
    """`summand` with its factorials as gamma functions, where their arguments are positive."""

    def rewritten(node: Expr) -> Expr:
        if isinstance(node, factorial):
            above, below = [added(node.args[0], S.One)], []
        elif isinstance(node, binomial):
            above, below = [node.args[0] + 1], [node.args[1] + 1, node.args[0] - node.args[1] + 1]
        elif isinstance(node, RisingFactorial):
            above, below = [node.args[0] + node.args[1]], [node.args[0]]
        elif isinstance(node, FallingFactorial):
            above, below = [node.args[0] + 1], [node.args[0] - node.args[1] + 1]
        elif isinstance(node, beta):
            above, below = list(node.args), [Add(*node.args)]
        else:
            return _double_factorial(node, k)
        if not all(map(is_positive, above + below)):
            return node
        return divided(*(multiplied(*(applied(gamma, one) for one in side)) for side in (above, below)))

    kinds = (factorial, factorial2, binomial, RisingFactorial, FallingFactorial, beta)
    return replaced(
        summand, {node: rewritten(node) for node in found_in(summand, *kinds) if mentions(node, k)}
    )


def _double_factorial(node: Expr, k: Parameter) -> Expr:
    n, line = node.args[0], linear(node.args[0], k)
    if not line or not line[0].is_even or not line[1].is_Integer or not is_positive(n + 2):
        return node
    return 2 ** (n / 2) * gamma(n / 2 + 1) * (sqrt(2 / pi) if line[1] % 2 else 1)
