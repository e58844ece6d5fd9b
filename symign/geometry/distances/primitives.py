"""Antiderivatives that hold on a coordinate's whole range, found by matching a shape after a substitution."""

from collections.abc import Callable, Iterator

import sympy as sp
from sympy import Add, Expr, Function, Integral, Pow, S, Symbol, asin, asinh, atan, atanh, log, sqrt

from symign.algebra.rational import normal
from symign.algebra.signs import is_nonzero, is_positive, is_real
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.calculus.supports import put
from symign.core.parameters import fresh, range_of
from symign.geometry.distances.patches import free_of
from symign.geometry.regions import between

Formula = Callable[[Expr], Expr]

# A metric in u, its arc length, and what must be positive for that to hold.
_ARCS: list[tuple[Formula, Formula, Callable[[Expr], list[Expr]]]] = [
    (lambda u: 1 / (1 - u**2), asin, lambda u: [1 - u, 1 + u]),
    (lambda u: 1 / (1 - u**2) ** 2, atanh, lambda u: [1 - u, 1 + u]),
    (lambda u: 1 / (1 + u**2), asinh, lambda u: []),
    (lambda u: 1 / (1 + u**2) ** 2, atan, lambda u: []),
    (lambda u: 1 + u**2, lambda u: (u * sqrt(1 + u**2) + asinh(u)) / 2, lambda u: []),
    (lambda u: 1 / (u * (1 - u)), lambda u: 2 * asin(sqrt(u)), lambda u: [u, 1 - u]),
    (lambda u: 1 / (u * (1 - u) ** 2), lambda u: 2 * atanh(sqrt(u)), lambda u: [u, 1 - u]),
    (lambda u: 1 / (u * (1 + u)), lambda u: 2 * asinh(sqrt(u)), lambda u: [u]),
    (lambda u: 1 / (u * (1 + u) ** 2), lambda u: 2 * atan(sqrt(u)), lambda u: [u]),
    (lambda u: 1 / (u**2 * (1 + u)), lambda u: 2 * asinh(1 / sqrt(u)), lambda u: [u]),
    (lambda u: (1 + u) / u, lambda u: sqrt(u * (1 + u)) + asinh(sqrt(u)), lambda u: [u]),
    (lambda u: (1 + u) / u**2, lambda u: 2 * (sqrt(1 + u) - asinh(1 / sqrt(u))), lambda u: [u]),
    (
        lambda u: (1 + u**2) / (1 - u**2) ** 2,
        lambda u: sqrt(2) * atanh(u * sqrt(2 / (1 + u**2))) - asinh(u),
        lambda u: [1 - u, 1 + u],
    ),
]
_ELEMENTARY = (sp.exp, log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh)


def arc_length(metric: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """A constant c and a monotone function F with metric = c·F'²."""
    if (constant := free_of(metric, [x])) is not None:
        return constant, x
    if all(isinstance(call, _ELEMENTARY) for call in metric.atoms(Function) if call.has(x)):
        pulled = [(u, normal(metric / u.diff(x) ** 2)) for u in _substitutions(metric, x)]
        for u, shape in pulled:
            if found := _as_power(shape, u, x):
                constant, power = found[0], found[1] / 2 + 1
                return (constant, log(u)) if power == 0 else (constant / power**2, u**power)
        for u, shape in pulled:
            for square, arc, conditions in _ARCS:
                constant = free_of(shape / square(u), [x])
                if constant is not None and all(map(is_positive, conditions(u))):
                    return constant, arc(u)
    integral = _by_integration(tidy(sqrt(metric)), x)
    return None if integral is None else (S.One, integral)


def primitive(function: Expr, x: Symbol) -> Expr | None:
    """A function whose derivative in x is `function`."""
    if (constant := free_of(function, [x])) is not None:
        return constant * x
    for u in _substitutions(function, x):
        if found := _as_power(normal(function / u.diff(x)), u, x):
            constant, power = found[0], found[1] + 1
            return constant * (log(u) if power == 0 else u**power / power)
    return _by_integration(function, x)


def _as_power(shape: Expr, u: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """c and k with shape = c·u^k."""
    power = free_of(shape.diff(x) * u / (shape * u.diff(x)), [x])
    if power is None or not power.is_Rational or not (power == 0 or is_positive(u)):
        return None
    constant = free_of(shape / u**power, [x])
    return None if constant is None else (constant, power)


def _substitutions(function: Expr, x: Symbol) -> Iterator[Expr]:
    """Monotone functions of x that the parts of `function` suggest."""
    parts = [x]
    for part in sorted(
        sp.Tuple(function, sp.together(function)).atoms(Add, Function), key=sp.default_sort_key
    ):
        constant, rest = part.as_independent(x, as_Add=True)
        parts.append(part)
        if rest != 0 and is_nonzero(constant):
            ratio = rest / constant
            parts += [ratio, 1 + ratio, 1 / ratio]
            factor, square = ratio.as_independent(x, as_Add=False)
            if isinstance(square, Pow) and square.exp == 2:
                parts.append(sqrt(abs(factor)) * square.base)
    for u in dict.fromkeys(sign * part for part in parts for sign in (1, -1)):
        if u.has(x) and is_real(u) and is_nonzero(u.diff(x)):
            yield u


def _by_integration(function: Expr, x: Symbol) -> Expr | None:
    t = fresh("t", range_of(x), function, x)
    found = closed_form(Integral(put(function, {x: t}), (t, between(*range_of(x)[:2]), x)))
    return None if found.has(Integral, sp.Sum, sp.Piecewise, S.Infinity, S.NegativeInfinity) else found
