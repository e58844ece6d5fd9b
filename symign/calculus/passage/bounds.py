"""Integrals and sums whose bounds move, by asymptotic antiderivatives."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sympy import Expr, S, Symbol, log

from symign.algebra.asymptotics import Tail, eventual_sign, image, leading_term, one_limit, preimage, tail
from symign.algebra.continuity import is_regular
from symign.algebra.expansions.cases import OpenSignError, constant_sign
from symign.algebra.inspection import INFINITIES
from symign.algebra.rational import normal
from symign.calculus.passage.regularity import is_integrable, total
from symign.core.parameters import Range, fresh
from symign.runtime.errors import UnsupportedError

_TERMS_SET_ASIDE = 3


class Passage(NamedTuple):
    """A variable on its way to a point, and the makers of stand-ins for what is known only roughly."""

    variable: Symbol
    point: Expr
    side: str
    small: Callable[[], Expr]
    constant: Callable[[Expr | None], Expr]

    def end(self, e: Expr) -> Expr:
        return e if e in INFINITIES else one_limit(e, self.variable, self.point, self.side)

    def sign(self, e: Expr) -> int:
        return eventual_sign(e, self.variable, self.point, self.side)


class _End(NamedTuple):
    """Where a bound tends, and there an antiderivative: its part that grows and the whole, at the bound."""

    point: Expr
    side: str | None = None
    growing: Expr = S.Zero
    value: Expr = S.Zero


def moving_bounds(
    f: Expr, t: Symbol, low: Expr, high: Expr, discrete: bool, way: Passage, count: int
) -> Expr:
    """The integral or sum of `f`, which is free of the moving variable, to `count` terms at each end."""
    if discrete:
        low -= 1
    first, last = (_end(f, t, bound, discrete, way, count) for bound in (low, high))
    change = last.value - first.value
    direction = _order(first.point, last.point)
    if direction == 0:
        if first.side != last.side and (first.growing != 0 or last.growing != 0):
            raise UnsupportedError("the integral passes through a point where it diverges")
        return change
    if direction < 0:
        if discrete:
            raise UnsupportedError("the range of the sum is empty")
        first, last = last, first
    if (first.growing != 0 and first.side == "-") or (last.growing != 0 and last.side == "+"):
        raise UnsupportedError("the integral passes through a point where it diverges")
    return change + direction * _constant(f, t, first, last, discrete, way)


def _order(first: Expr, last: Expr) -> int:
    if first == last:
        return 0
    if first in INFINITIES or last in INFINITIES:
        return 1 if last is S.Infinity or first is S.NegativeInfinity else -1
    return constant_sign(last - first)


def _constant(f: Expr, t: Symbol, first: _End, last: _End, discrete: bool, way: Passage) -> Expr:
    """The constant of integration."""
    low, high = first.point + (1 if discrete else 0), last.point
    growing = first.growing + last.growing
    if growing == 0:
        if is_integrable(f, t, low, high, discrete):
            return way.constant(total(f, t, low, high, discrete))
        raise UnsupportedError(f"cannot show that {f} is integrable from {low} to {high}")
    inner = fresh(t.name, Range(low, high, discrete and low not in INFINITIES, False, discrete), f)
    steady = [(end.point, side) for end, side in ((first, "+"), (last, "-")) if end.growing == 0]
    if not is_regular(f.xreplace({t: inner}), inner) or any(
        tail(f, t, *end) is not Tail.CONVERGES for end in steady if not discrete or end[0] in INFINITIES
    ):
        raise UnsupportedError(f"cannot show that {f} is integrable between {low} and {high}")
    if discrete and steady and low not in INFINITIES:
        start, rest = low + _TERMS_SET_ASIDE, f - growing + growing.xreplace({t: t - 1})
        if is_integrable(rest, t, start, high, True):
            head = sum(f.xreplace({t: low + k}) for k in range(_TERMS_SET_ASIDE))
            return head - growing.xreplace({t: start - 1}) + way.constant(total(rest, t, start, high, True))
    elif steady and not discrete and is_integrable(rest := f - growing.diff(t), t, low, high):
        offset = one_limit(growing.xreplace({t: inner}), inner, *steady[0])
        if offset not in INFINITIES:
            return way.constant(total(rest, t, low, high)) + (offset if last.growing == 0 else -offset)
    return way.constant(None)


def _end(f: Expr, t: Symbol, bound: Expr, discrete: bool, way: Passage, count: int) -> _End:
    if not bound.has(way.variable):
        return _End(bound)
    point = way.end(bound)
    if discrete and point is not S.Infinity:
        raise UnsupportedError("the moving bound of a sum must tend to +oo")
    side = "-" if point is S.Infinity or (point not in INFINITIES and way.sign(bound - point) < 0) else "+"
    y = fresh("y", Range(S.One, S.Infinity), f, bound)
    place = image(point, side, y)
    terms: list[Expr] = []
    try:
        for term in _antiderivative(f.xreplace({t: place}) * place.diff(y), y, discrete):
            terms.append(term)
            if len(terms) == count:
                break
        else:
            terms.append(S.Zero)
    except OpenSignError:
        raise
    except UnsupportedError:
        if not terms:
            if tail(f, t, point, side) is not Tail.CONVERGES:
                raise
            return _End(point, side, S.Zero, way.small())
    growing = sum((term for term in terms if one_limit(term, y, S.Infinity, "-") != 0), S.Zero)
    value = sum(terms) + terms[-1] * way.small()
    return _End(
        point,
        side,
        growing.xreplace({y: preimage(t, point, side)}),
        value.xreplace({y: preimage(bound, point, side)}),
    )


def _antiderivative(f: Expr, y: Symbol, discrete: bool) -> Iterator[Expr]:
    """The terms of an antiderivative or antidifference, largest first. Each tends to 0 or to infinity."""
    while (term := leading_term(f, y, S.Infinity)) != 0:
        term = _antidifference(term, y) if discrete else _primitive(term, y)
        yield term
        f -= term - term.xreplace({y: y - 1}) if discrete else term.diff(y)


def _primitive(term: Expr, y: Symbol) -> Expr:
    """A monomial whose derivative is asymptotic to `term`. By L'Hôpital's rule, so is it to the integral."""
    rate = normal(term.diff(y) / term)
    weights = [y, y * log(y), y * log(y) * log(log(y))]
    for weight in weights:
        ratio = one_limit(weight.diff(y) + weight * rate, y, S.Infinity, "-")
        if ratio in INFINITIES and weight == y:
            return leading_term(term / rate, y, S.Infinity)
        if ratio in INFINITIES:
            break
        if constant_sign(ratio):
            return term * weight / ratio
    raise UnsupportedError(f"no asymptotic antiderivative of {term} was found")


def _antidifference(term: Expr, y: Symbol) -> Expr:
    ratio = one_limit(term.xreplace({y: y - 1}) / term, y, S.Infinity, "-")
    if ratio is S.Infinity:
        return -term.xreplace({y: y + 1})
    return term / (1 - ratio) if constant_sign(ratio - 1) else _primitive(term, y)
