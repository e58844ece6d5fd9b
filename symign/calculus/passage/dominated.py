"""Limits passed under an integral or a sum, and only where a theorem allows it.

Each method gives the integral as a size times a constant, with a stand-in for the error. So mass that
escapes, as in n exp(-n x), is either followed by a change of variable or makes the method refuse.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import (
    Abs,
    Add,
    Expr,
    Mul,
    Pow,
    Rational,
    S,
    Symbol,
    atan,
    cos,
    cosh,
    erf,
    exp,
    factor_terms,
    log,
    sin,
    tanh,
)

from symign.algebra.asymptotics import Tail, leading_term, limit_at, one_limit, tail
from symign.algebra.continuity import is_regular
from symign.algebra.expansions.cases import OpenSignError
from symign.algebra.inspection import INFINITIES
from symign.algebra.rational import normal
from symign.algebra.series import power_series
from symign.algebra.signs import is_negative, is_nonnegative, is_nonpositive, is_positive
from symign.calculus.passage.bounds import Passage
from symign.calculus.passage.regularity import is_integrable, total
from symign.core.parameters import Range, fresh
from symign.runtime.errors import NoValueError, UnsupportedError

# Monotonicity is needed only from here on.
LARGE_FROM = S(16)
_RATES = (S.One, S.Half, S(2), Rational(1, 3), Rational(1, 4))
_BOUNDED = (sin, cos, atan, tanh, erf)


class Family(NamedTuple):
    """The integral or sum of `f` in `t`, as `large` tends to infinity. Only the ends of a sum may move."""

    f: Expr
    t: Symbol
    low: Expr
    high: Expr
    large: Symbol
    discrete: bool = False

    def ranged(self, closed: bool = False) -> "Family":
        ends = [(closed or self.discrete) and end not in INFINITIES for end in (self.low, self.high)]
        t = fresh("t", Range(self.low, self.high, ends[0], ends[1], self.discrete), self.f, self.large)
        return self._replace(f=self.f.xreplace({self.t: t}), t=t)

    @property
    def is_compact(self) -> bool:
        return self.low not in INFINITIES and self.high not in INFINITIES

    def total(self, f: Expr) -> Expr:
        return total(f, self.t, self.low, self.high, self.discrete)


def by_taylor_series(family: Family, way: Passage, count: int) -> Expr | None:
    """On a compact range, an analytic integrand can be expanded term by term."""
    if not family.is_compact:
        return None
    family = family.ranged(closed=True)
    h = fresh("h", Range(S.Zero, S.One), family.f)
    size, f = factor_terms(family.f.xreplace({family.large: 1 / h})).as_independent(family.t, as_Add=False)
    if not is_regular(f, family.t, {h: S.Zero}):
        return None
    terms = [way.constant(family.total(c)) * h**k for k, c in enumerate(power_series(f, h, S.Zero, count))]
    return (size * (Add(*terms) + way.small() * h ** (count - S.One / 10))).xreplace({h: 1 / family.large})


def by_riemann_sum(family: Family, way: Passage) -> Expr | None:
    large = family.large
    low, high = (one_limit(end / large, large, S.Infinity, "-") for end in (family.low, family.high))
    if low in INFINITIES or high in INFINITIES or not is_positive(high - low):
        return None
    u = fresh("t", Range(low, high, True, True), family.f)
    h = fresh("h", Range(S.Zero, S.One), family.f, u)
    f = family.f.xreplace({family.t: u / h, large: 1 / h})
    size, f = factor_terms(normal(f).factor(deep=True)).as_independent(u, as_Add=False)
    if not is_regular(f, u, {h: S.Zero}):
        return None
    integral = total(f.xreplace({h: S.Zero}), u, low, high)
    return size.xreplace({h: 1 / large}) * large * _roughly(integral, way)


def by_domination(family: Family, way: Passage) -> Expr | None:
    """Dominated convergence, in the first variable that keeps the mass in view."""
    bound = None
    for scaled, factors in _rescalings(family):
        try:
            found = _dominated(scaled, factors)
        except OpenSignError as error:
            if not error.quantity.has(scaled.t):
                raise
            continue
        except (UnsupportedError, NoValueError):
            continue
        if found is None:
            continue
        size, pointwise = found
        if pointwise != 0:
            return size * _roughly(scaled.total(pointwise), way)
        bound = size * way.small() if bound is None else bound
    return bound


def by_integral_test(family: Family, way: Passage) -> Expr | None:
    """A sum of positive, decreasing terms exceeds its integral by at most the first term."""
    if family.low in INFINITIES or family.high is not S.Infinity:
        return None
    smooth = family._replace(discrete=False).ranged(closed=True)
    if not (is_regular(smooth.f, smooth.t) and is_positive(smooth.f)):
        return None
    if not is_nonpositive(normal(smooth.f.diff(smooth.t) / smooth.f)):
        return None
    integral = by_domination(smooth, way)
    if integral is None:
        return None
    return integral + smooth.f.xreplace({smooth.t: family.low}) * way.small() * log(log(family.large))


def by_riemann_lebesgue(family: Family, way: Passage) -> Expr | None:
    """An integrable function times an ever faster wave has an integral that tends to 0."""
    size, f = family.f.as_independent(family.t, as_Add=False)
    steady, wave = f.as_independent(family.large, as_Add=False)
    if family.discrete or not isinstance(wave, sin | cos):
        return None
    frequency = wave.args[0].diff(family.t)
    if frequency.has(family.t) or one_limit(frequency, family.large, S.Infinity, "-") not in INFINITIES:
        return None
    return size * way.small() if is_integrable(steady, family.t, family.low, family.high) else None


def by_fatou(family: Family) -> Expr | None:
    """±oo, if the integrand keeps its sign and its limit has an infinite integral."""
    family = family.ranged()
    sign = 1 if is_nonnegative(family.f) else -1 if is_nonpositive(family.f) else 0
    if not sign:
        return None
    pointwise = limit_at(family.f, family.large, S.Infinity)
    if pointwise in INFINITIES:
        return pointwise
    ends = [e for e in ((family.low, "+"), (family.high, "-")) if not family.discrete or e[0] in INFINITIES]
    if any(tail(pointwise, family.t, *end) in (Tail.PLUS_INFINITY, Tail.MINUS_INFINITY) for end in ends):
        return sign * S.Infinity
    return None


def _roughly(integral: Expr, way: Passage) -> Expr:
    value = way.constant(integral)
    return value * (1 + way.small()) if is_positive(value) or is_negative(value) else value + way.small()


class _Factor(NamedTuple):
    value: Expr
    is_bounded: bool
    # A power of a positive base, which exp(power * (base - 1)) bounds even where the range moves.
    is_exponential: bool


def _rescalings(family: Family) -> Iterator[tuple[Family, list[_Factor]]]:
    """The family in new variables, each over a fixed range that holds the true one and is its limit."""
    closed, family = family.ranged(closed=True), family.ranged()
    factors = []
    for value in Mul.make_args(family.f):
        steady = family.is_compact and not value.has(family.large)
        base, power = value.as_base_exp()
        factors.append(
            _Factor(
                value,
                steady and is_regular(value.xreplace({family.t: closed.t}), closed.t),
                value.is_Pow and power.has(family.large) and is_positive(base) and is_positive(power),
            )
        )
    yield family, factors
    low, high = family.low, family.high
    if family.discrete:
        return
    for centre in _centres(family):
        if _travels(centre, family):
            u = fresh("t", Range(S.NegativeInfinity, S.Infinity), family.f)
            # Signs that were read from the old range do not hold on the whole line.
            moved = [_Factor(f.value.xreplace({family.t: centre + u}), False, False) for f in factors]
            yield family._replace(f=S.One, t=u, low=S.NegativeInfinity, high=S.Infinity), moved
    anchors = [(end, way, S.Zero) for end, way in ((low, 1), (high, -1)) if end not in INFINITIES]
    for centre in _centres(family):
        if (
            not centre.has(family.large)
            and (low in INFINITIES or is_positive(centre - low))
            and (high in INFINITIES or is_positive(high - centre))
        ):
            anchors.append((centre, 1, S.NegativeInfinity))
    for rate in _RATES:
        for anchor, direction, start in anchors:
            widens = not family.is_compact and (start == 0 or (low in INFINITIES and high in INFINITIES))
            for width in (family.large**-rate, family.large**rate)[: 1 + widens]:
                u = fresh("t", Range(start, S.Infinity), family.f)
                change = {family.t: anchor + direction * width * u}
                scaled = [factor._replace(value=factor.value.xreplace(change)) for factor in factors]
                yield (
                    Family(S.One, u, start, S.Infinity, family.large),
                    [_Factor(width, False, False), *scaled],
                )


def _centres(family: Family) -> list[Expr]:
    """0, and the points that even functions in the integrand are centred on."""
    centres = [S.Zero]
    for even in sorted(family.f.atoms(Pow, Abs, cosh), key=str):
        slope = even.args[0].diff(family.t)
        if (not even.is_Pow or even.exp.is_even) and slope != 0 and not slope.has(family.t):
            centre = normal(family.t - even.args[0] / slope)
            if centre not in centres:
                centres.append(centre)
    return centres


def _travels(centre: Expr, family: Family) -> bool:
    """Whether `centre` runs off towards an infinite end."""
    if not centre.has(family.large):
        return False
    end = one_limit(centre, family.large, S.Infinity, "-")
    return end in INFINITIES and end in (family.low, family.high)


def _dominated(family: Family, factors: list[_Factor]) -> tuple[Expr, Expr] | None:
    """A size, and the pointwise limit of integrand / size, if an integrable function bounds that."""
    size, pointwise, bound = S.One, S.One, S.One
    for factor in factors:
        value = factor.value
        if not value.has(family.t):
            size *= value
            continue
        own = _size(value, family)
        end = limit_at(value / own, family.large, S.Infinity)
        if end.has(*INFINITIES):
            return None
        if own == 1 and value.has(family.large) and (factor.is_bounded or isinstance(value, _BOUNDED)):
            above: Expr | None = S.One
        else:
            above = _upper_bound(value / own, end, family)
        if above is None and own == 1 and factor.is_exponential:
            larger = exp(normal(value.exp * (value.base - 1)))
            above = _upper_bound(larger, limit_at(larger, family.large, S.Infinity), family)
        if above is None and isinstance(value, sin | atan | tanh):
            larger = value.args[0] / own
            above = _upper_bound(larger, limit_at(larger, family.large, S.Infinity), family)
        if above is None or above.has(*INFINITIES):
            return None
        size, pointwise, bound = size * own, pointwise * end, bound * above
    if not is_integrable(bound, family.t, family.low, family.high, family.discrete):
        return None
    return size, pointwise


def _size(value: Expr, family: Family) -> Expr:
    """How fast `value` grows or falls, if that is the same at every point; else 1."""
    try:
        term = leading_term(value, family.large, S.Infinity)
    except UnsupportedError:
        return S.One
    size = term.as_independent(family.large, as_Add=False)[1]
    return S.One if term == 0 or size.has(family.t) else size


def _upper_bound(value: Expr, end: Expr, family: Family) -> Expr | None:
    """A bound on |value| for all large values of the parameter, if it tends to `end` monotonically."""
    if not value.has(family.large):
        return value
    if not is_regular(value, family.large):
        return None
    start, slope = value.xreplace({family.large: LARGE_FROM}), value.diff(family.large)
    if is_positive(value):
        slope = normal(slope / value)
        return end if is_nonnegative(slope) else start if is_nonpositive(slope) else None
    return Abs(start) + Abs(end) if is_nonnegative(slope) or is_nonpositive(slope) else None
