"""Where the kinks and peaks inside an inner integral lie, as seen from the outer variable.

The outer rule samples only the values of the inner integral, and could step over a small region or a narrow
peak. For small polynomials these begin and end at zeros of discriminants and resultants, which the survey can
watch. For other curves a search finds the same places.
"""

from collections.abc import Iterator
from itertools import combinations

import sympy as sp
from flint import arb
from sympy import Dummy, Expr, Integral, Symbol, default_sort_key

from symign.algebra.kinks import switches_of
from symign.numerics.survey.systems import Problem, Range, solutions
from symign.runtime.errors import PrecisionError

_MOST_DEGREE = 4
_MOST_BOXES = 5000


def with_shadows(function: Expr, variable: Symbol) -> Expr:
    """The same function, written as cases that meet wherever a feature that samples may miss lies."""
    shadows = {shadow for node in function.atoms(Integral) for shadow in _shadows(node, variable)}
    shadows = {one for one in shadows if one.free_symbols <= function.free_symbols}
    cases = [(function, sp.Gt(one, 0, evaluate=False)) for one in sorted(shadows, key=default_sort_key)]
    return sp.Piecewise(*cases, (function, True), evaluate=False) if cases else function


def _shadows(node: Integral, x: Symbol) -> set[Expr]:
    curves = _curves(node.function, in_sum=False)
    if not curves or not node.has(x) or any(len(limit) != 3 for limit in node.limits):
        return set()
    variables = [x, *node.variables]
    others = {curve for curve in curves if not _is_small_polynomial(curve, variables, _MOST_DEGREE)}
    curves -= others
    for y, *ends in node.limits:
        moving = sorted((curve for curve in curves if curve.has(y)), key=default_sort_key)
        polynomials = [curve for curve in moving if curve.is_polynomial(y)]
        curves -= set(moving)
        curves |= {curve.subs(y, end) for curve in moving for end in ends if not end.is_infinite}
        curves |= {sp.discriminant(curve, y) for curve in polynomials}
        curves |= {sp.resultant(first, second, y) for first, second in combinations(polynomials, 2)}
        graphs = {height for curve in (*others, *moving) if (height := _height(curve, y)) is not None}
        sides = {curve.subs(y, end) for curve in others for end in {*ends, *graphs} if not end.is_infinite}
        sides |= {curve.subs(y, _height(one, y)) for curve in moving for one in others if _height(one, y)}
        others = {curve for curve in others if not curve.has(y)} | sides
    return {
        curve
        for curve in curves | others
        if curve.has(x) and not curve.has(*node.variables, sp.zoo, sp.nan, sp.oo, -sp.oo, Integral)
    }


def hidden_places(function: Expr, outer: Range, tolerance: arb) -> list[arb]:
    """The values of the outer variable at the features of curves that are no small polynomials."""
    places = []
    for node in sorted(function.atoms(Integral), key=default_sort_key):
        ranges = [outer, *node.limits[::-1]]
        variables = {limit[0] for limit in ranges if len(limit) == 3}
        if len(variables) < len(ranges) or node.free_symbols != {outer[0]}:
            continue
        # Only a factor of the outer integrand has a mass that can be compared with the whole.
        is_factor = node in sp.Mul.make_args(function)
        whole = function.xreplace({node: node.function}) if is_factor else None
        for problem, least in _problems(node.function, ranges, whole):
            if (found := solutions(problem, _MOST_BOXES, tolerance)) is None:
                raise PrecisionError(
                    "no digit could be established: narrow peaks or small regions could not be ruled out"
                )
            places += found if len(found) >= least else []
    return places


def _problems(function: Expr, ranges: list[Range], whole: Expr | None) -> Iterator[tuple[Problem, int]]:
    """Each with the number of solutions from which one could be missed: samples show a lone, open peak."""
    variables = [limit[0] for limit in ranges]
    hidden, edges = _curves(function, in_sum=False), _curves(function, in_sum=False, peaks=False)
    places, boxed, volume = _straightened(ranges)
    whole = None if whole is None else whole.xreplace(places) * volume
    curves = [
        curve
        for curve in sorted(_curves(function, in_sum=True), key=default_sort_key)
        if not _is_small_polynomial(curve, variables, _MOST_DEGREE if curve in hidden else 2)
    ]
    exponents = {node.exp for node in function.atoms(sp.exp)}
    for curve in curves:
        # A curve in fewer variables is the same all along the others.
        straight = curve.xreplace(places)
        if not (own := [limit for limit in boxed if straight.has(limit[0])]) or own[0] != boxed[0]:
            continue
        weight = whole if own == boxed else None
        if curve in edges:
            if len(own) > 1:
                yield Problem([straight, *(straight.diff(x) for x, _, _ in own[1:])], own, weight), 1
            continue
        height = straight.as_real_imag()[0] if curve in exponents and curve.has(sp.I) else straight
        exponent = height if curve in exponents else sp.log(abs(height))
        height = height if curve in hidden else _ridge(height)
        problem = Problem([height.diff(x) for x, _, _ in own], own, weight, exponent)
        yield problem, 1 if curve in hidden else 2
    for pair in combinations(sorted(edges, key=default_sort_key), 2):
        if (
            len(ranges) == 2
            and not set(curves).isdisjoint(pair)
            and all(curve.has(variables[1]) and _height(curve, variables[1]) is None for curve in pair)
        ):
            yield Problem([curve.xreplace(places) for curve in pair], boxed, whole), 1


def _ridge(height: Expr) -> Expr:
    """The g in a + b·g^n. All of g = 0 is stationary, but it is one open ridge, which samples show."""
    moving = [part for part in height.args if part.free_symbols]
    is_wrapper = height.is_Add or height.is_Mul or (height.is_Pow and height.exp.is_number)
    return _ridge(moving[0]) if is_wrapper and len(moving) == 1 else height


def _height(curve: Expr, y: Symbol) -> Expr | None:
    """The y at which a curve vanishes, if the curve is a graph."""
    rest, moving = curve.as_independent(y, as_Add=True)
    return -rest / (moving / y) if moving != 0 and (moving / y).is_number else None


def _straightened(ranges: list[Range]) -> tuple[dict[Symbol, Expr], list[Range], Expr]:
    """A change of variables that makes the region a box, the new ranges, and the Jacobian."""
    places: dict[Symbol, Expr] = {}
    boxed, volume = [], sp.S.One
    for x, low, high in ranges:
        u, (start, end) = Dummy(real=True), (bound.xreplace(places) for bound in (low, high))
        if low.is_number and high.is_number:
            places[x], ends = u, (low, high)
        elif low.is_infinite or high.is_infinite:
            places[x], ends = u + (end if low.is_infinite else start), (0, low if low.is_infinite else high)
        else:
            places[x], ends, volume = start + (end - start) * u, (0, 1), volume * (end - start)
        boxed.append((u, *map(sp.S, ends)))
    return places, boxed, volume


def _curves(node: sp.Basic, in_sum: bool, peaks: bool = True) -> set[Expr]:
    """Expressions that vanish at a kink, or are least at a peak which another term may hide."""
    found = {curve for part in node.args for curve in _curves(part, peaks and (in_sum or node.is_Add), peaks)}
    found.update(*map(_factors, switches_of(node)))
    if in_sum and isinstance(node, sp.exp):
        found.add(node.exp)
    elif in_sum and node.is_Pow and node.exp.is_negative:
        found.add(node.base)
    return found


def _factors(curve: Expr) -> set[Expr]:
    """Curves with the same zeros, which are simple ones as far as the form shows."""
    return {part.base if part.is_Pow and part.exp.is_number else part for part in sp.Mul.make_args(curve)}


def _is_small_polynomial(curve: Expr, variables: list[Symbol], degree: int) -> bool:
    if not curve.is_polynomial(*variables) or any(
        power.exp > degree for power in curve.atoms(sp.Pow) if power.base.has(*variables)
    ):
        return False
    return bool(sp.total_degree(curve, *variables) <= degree)
