"""Cutting a range where the integrand changes its formula."""

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from sympy import (
    Abs,
    Expr,
    Heaviside,
    Max,
    Min,
    Mul,
    S,
    exp,
    floor,
    log,
    ordered,
    sign,
    sqrt,
)
from sympy.core.relational import Relational

from symign.algebra.inspection import found_in, mentions
from symign.algebra.kinks import KINKS
from symign.algebra.products import settled
from symign.algebra.signs import is_negative, is_positive
from symign.calculus.closed.cases import compare, positive
from symign.calculus.closed.terms import linear, monomials, polynomial
from symign.core.parameters import Parameter


def has_kink(expression: Expr, x: Parameter) -> bool:
    return any(mentions(node, x) for node in found_in(expression, *KINKS))


def _switches(expression: Expr, x: Parameter) -> Iterator[Expr]:
    """The quantities on whose signs the formula depends."""
    for node in ordered(expression.atoms(Abs, sign, Heaviside, Max, Min, Relational)):
        if isinstance(node, Relational):
            candidates = [node.lhs - node.rhs]
        elif isinstance(node, Max | Min):
            candidates = [one - other for index, one in enumerate(node.args) for other in node.args[:index]]
        else:
            candidates = [node.args[0]]
        yield from (candidate for candidate in candidates if mentions(candidate, x))


def _crossing(quantity: Expr, x: Parameter, level: Expr = S.Zero) -> tuple[Expr, int] | None:
    """Where a monotone `quantity` passes `level`, and whether it rises (1) or falls (−1)."""
    if quantity == x:
        return settled(level), 1
    if line := linear(quantity, x):
        scale, offset, core = line[0], line[1], x
    else:
        offset, varying = quantity.as_independent(x, as_Add=True)
        scale, core = varying.as_independent(x, as_Add=False)
    if not is_positive(scale) and not is_negative(scale):
        return None
    level, direction = (level - offset) / scale, 1 if is_positive(scale) else -1
    found: tuple[Expr, int] | None
    if core == x:
        found = settled(level), 1
    elif isinstance(core, log):
        found = _crossing(core.args[0], x, exp(level))
    elif isinstance(core, exp) and is_positive(level):
        found = _crossing(core.exp, x, log(level))
    elif core.is_Pow and not mentions(core.exp, x) and is_positive(core.base) and is_positive(level):
        direction *= 1 if is_positive(core.exp) else -1 if is_negative(core.exp) else 0
        found = _crossing(core.base, x, level ** (1 / core.exp))
    else:
        return None
    return (found[0], found[1] * direction) if found and direction else None


def _zeros(quantity: Expr, x: Parameter) -> list[Expr]:
    """Points where `quantity` may change sign. None has to be right: the ranges decide the signs."""
    if crossing := _crossing(quantity, x):
        return [crossing[0]]
    if quantity.is_Mul or (quantity.is_Pow and not mentions(quantity.exp, x)):
        parts = Mul.make_args(quantity) if quantity.is_Mul else [quantity.base]
        return [zero for part in parts if mentions(part, x) for zero in _zeros(part, x)]
    degrees = None if has_kink(quantity, x) else polynomial(monomials(quantity, x), x)
    if degrees and max(degrees) == 2 and (is_positive(degrees[2]) or is_negative(degrees[2])):
        centre = -degrees.get(1, S.Zero) / (2 * degrees[2])
        spread = settled(centre**2 - degrees.get(0, S.Zero) / degrees[2])
        if positive(spread):
            return [settled(centre + side * sqrt(spread)) for side in (-1, 1)]
    return []


def pieces(expression: Expr, x: Parameter) -> list[tuple[Expr, Expr, dict[Expr, int]]]:
    """The range of x cut at the kinks: the ends of each piece, and the signs of some switches on it."""
    switches = list(dict.fromkeys(_switches(expression, x)))
    cuts: list[Expr] = []
    for zero in (zero for switch in switches for zero in _zeros(switch, x)):
        if compare(zero, x.low) > 0 and compare(x.high, zero) > 0 and all(compare(zero, cut) for cut in cuts):
            cuts.append(zero)
    cuts.sort(key=cmp_to_key(compare))
    crossings = [(switch, found) for switch in switches if (found := _crossing(switch, x))]
    return [
        (
            low,
            high,
            {switch: way if compare(low, zero) >= 0 else -way for switch, (zero, way) in crossings},
        )
        for low, high in pairwise([x.low, *cuts, x.high])
    ]


def integer_kinks(expression: Expr, k: Parameter) -> list[Expr]:
    """The last integer at or before each kink."""
    zeros = [zero for switch in _switches(expression, k) for zero in _zeros(switch, k)]
    return [floor(zero) for zero in zeros if zero.is_integer or zero.is_number]
