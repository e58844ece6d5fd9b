"""Changes of variable, suggested by the term itself. Each is monotone on the whole range."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sympy import Add, Expr, I, S, acos, asin, atan, cos, exp, log, oo, pi, sin, sqrt, tan

from symign.algebra.building import added, applied, divided, multiplied, subtracted
from symign.algebra.inspection import mentions
from symign.algebra.products import settled
from symign.algebra.signs import is_negative, is_nonnegative, is_positive
from symign.calculus.closed.cases import sign_of
from symign.calculus.closed.constants import logarithm
from symign.calculus.closed.kernels import power_of
from symign.calculus.closed.terms import Term, is_natural, linear
from symign.core.parameters import Parameter


class Change(NamedTuple):
    """x = old(u) for u from `low` to `high`, where |dx/du| = stretch(u)."""

    low: Expr
    high: Expr
    old: Callable[[Expr], Expr]
    stretch: Callable[[Expr], Expr]


def _moved(end: Expr, offset: Expr) -> Expr:
    return end if end.is_infinite else settled(end + offset)


def shift(x: Parameter, origin: Expr) -> Change:
    """The distance from `origin`, measured towards the range if that lies below it."""
    low, high = _moved(x.low, -origin), _moved(x.high, -origin)
    if high is not oo and is_nonnegative(-high):
        return Change(-high, -low, lambda u: subtracted(origin, u), lambda u: S.One)
    return Change(low, high, lambda u: added(origin, u), lambda u: S.One)


def _exponential(x: Parameter, slope: Expr) -> Change:
    direction = 1 if is_positive(slope) else -1
    ends = [exp(direction * end) if end.is_infinite else exp(slope * end) for end in (x.low, x.high)]
    low, high = ends[::direction]
    return Change(low, high, lambda u: log(u) / slope, lambda u: direction / (slope * u))


def _logarithmic(x: Parameter) -> Change:
    low, high = -oo if x.low == 0 else logarithm(x.low), oo if x.high is oo else logarithm(x.high)
    return Change(low, high, exp, exp)


def _power(x: Parameter, k: Expr) -> Change:
    direction = 1 if is_positive(k) else -1
    extremes = {S.Zero: S.Zero, oo: oo} if direction > 0 else {S.Zero: oo, oo: S.Zero}
    ends = [extremes[end] if end in extremes else end**k for end in (x.low, x.high)]
    low, high = ends[::direction]
    return Change(low, high, lambda u: u ** (1 / k), lambda u: direction * u ** (1 / k - 1) / k)


def _odds(x: Parameter) -> Change:
    width = x.high - x.low
    return Change(S.Zero, oo, lambda u: x.low + width * u / (1 + u), lambda u: width / (1 + u) ** 2)


def _has_sign(value: Expr) -> bool:
    return not value.has(I) and (is_positive(value) or is_negative(value))


def _origins(parts: list[Expr], x: Parameter) -> Iterator[Expr]:
    """The zeros of the linear expressions within `parts`."""
    for part in parts:
        line = linear(part, x)
        if line is None:
            yield from _origins([inner for inner in part.args if isinstance(inner, Expr)], x)
        elif part.is_Add and _has_sign(line[0]):
            yield settled(-line[1] / line[0])


def common_change(terms: list[Term], x: Parameter) -> Change | None:
    """A change that suits every term: under it their parts cancel, or their constants stay small."""
    end = x.high if x.low.is_infinite else x.low
    if end != 0 and not end.is_infinite and all(_is_exponential_polynomial(term, x) for term in terms):
        return shift(x, end)
    if x.high is not oo and x.low is not -oo:
        far = applied(log, x.high - x)
        if all(any(monomial.has(far) for monomial in term.rates) for term in terms):
            return _odds(x)
    return None


def _is_exponential_polynomial(term: Term, x: Parameter) -> bool:
    return set(term.rates) == {x} and all(
        is_natural(n) and linear(base, x) for base, n in term.powers.items()
    )


def changes(term: Term, x: Parameter) -> Iterator[Change]:
    """The changes worth trying, the likeliest first."""
    # A polynomial weight is a moment: it says nothing of the kernel.
    kernel = [base for base, power in term.powers.items() if not is_natural(power)]
    inner = [*kernel, *term.rates, *(base for base in term.powers if not base.is_Add and base not in kernel)]
    if term.shape.has(I):
        # A complex shift moves the path, which is sound only for an entire function that dies out.
        entire = not kernel and all(linear(base, x) for base in term.powers) and set(term.rates) == {x, x**2}
        if entire and x.low is -oo and x.high is oo and is_negative(term.rates[x**2]):
            yield shift(x, _centre(term, x))
        return
    if is_negative(x):
        yield shift(x, S.Zero)
        return
    if x**2 in term.rates and x in term.rates and sign_of(term.rates[x**2]):
        yield shift(x, _centre(term, x))
    growths = [linear(node.exp, x) for part in inner for node in sorted(part.atoms(exp), key=str)]
    slopes = [line[0] for line in growths if line and _has_sign(line[0])]
    if slopes:
        yield _exponential(x, slopes[0])
    origins = list(dict.fromkeys(_origins(inner, x)))
    for origin in sorted(origins, key=lambda origin: origin not in (x.low, x.high)):
        yield shift(x, origin)
    if origins and x.low != 0 and not x.low.is_infinite and x.low not in origins:
        yield shift(x, x.low)
    if is_positive(x):
        yield from _changes_of_scale(term, x, kernel, inner)
    yield from _trigonometric(inner, x)


def _centre(term: Term, x: Parameter) -> Expr:
    """That of the Gaussian."""
    return settled(multiplied(-S.Half, divided(term.rates[x], term.rates[x**2])))


def _changes_of_scale(term: Term, x: Parameter, kernel: list[Expr], inner: list[Expr]) -> Iterator[Change]:
    if x.low != 0 and not is_positive(x.low):
        return
    logarithms = {node for part in [*kernel, *term.rates] for node in part.atoms(log) if mentions(node, x)}
    if logarithms == {log(x)}:
        yield _logarithmic(x)
    elif x.high is not oo and x.low == 0 and log(x.high - x) in logarithms:
        yield _odds(x)
    summands = [summand for part in inner if part != x for summand in _summands(part)]
    powers = [power_of(summand.as_independent(x, as_Add=False)[1], x) for summand in summands]
    for k in dict.fromkeys(k for k in powers if k is not None and k != 1 and _has_sign(k)):
        yield _power(x, k)
    if x.low != 0 and x.high is oo and any(base.is_Add for base in inner) and not term.rates:
        yield _power(x, S.NegativeOne)


def _summands(part: Expr) -> tuple[Expr, ...]:
    return Add.make_args(part.args[0] if isinstance(part, log) else part)


def _trigonometric(inner: list[Expr], x: Parameter) -> Iterator[Change]:
    if x.low.is_infinite or x.high.is_infinite or not any(part.has(sin(x), cos(x), tan(x)) for part in inner):
        return
    if is_nonnegative(x.low + pi / 2) and is_nonnegative(pi / 2 - x.high):
        yield Change(sin(x.low), sin(x.high), asin, lambda u: 1 / sqrt(1 - u**2))
        ends = [-oo if end == -pi / 2 else oo if end == pi / 2 else tan(end) for end in (x.low, x.high)]
        yield Change(ends[0], ends[1], atan, lambda u: 1 / (1 + u**2))
    elif is_nonnegative(x.low) and is_nonnegative(pi - x.high):
        yield Change(cos(x.high), cos(x.low), acos, lambda u: 1 / sqrt(1 - u**2))
