"""Multiple integrals of smooth functions, over all the variables at once.

A product rule sees only its nodes, so it is given only terms whose form leaves no room for a kink, a pole or
a peak hidden in a sum. Everything else is left to nested quadrature.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import sympy as sp
from flint import arb, ctx
from sympy import Add, Dummy, Expr, Mul, S, exp, log

from symign.numerics.balls import ONE, ZERO
from symign.numerics.integration.concavity import is_concave
from symign.numerics.integration.grids import confirmed, gauss_rules, lattice_rules
from symign.numerics.integration.quadrature import tolerance
from symign.numerics.integration.summits import dies_out, summit
from symign.numerics.scalar_fields import Field
from symign.numerics.survey.systems import Problem, solutions

Limits = tuple[tuple[Expr, Expr, Expr], ...]

_ENTIRE = (exp, sp.sin, sp.cos, sp.cosh, sp.sinh, sp.erf, sp.erfc)
_ON_POSITIVES = (log, sp.gamma, sp.loggamma, sp.digamma)
_MOST_TERMS = 16
# By dimension. In the plane, nested quadrature is a good second choice.
_MOST_BOXES = {2: 1000, 3: 10_000}
_CLIMBING_BITS = 400
# Over a bounded region, an argument that varies by less than this makes no narrow feature.
_GENTLE_RANGE = 40


class Term(NamedTuple):
    # On the unit cube, if the region is bounded: the function, then the arguments of its steep parts.
    on_cube: list[Expr] | None
    # On the whole space: the function, its positive factors, and their logarithm.
    on_space: list[Expr]
    variables: list[Dummy]


def cubature(function: Expr, limits: Limits) -> arb | None:
    """The integral, with `limits` outermost first; None unless every term is smooth and settles."""
    goal, total = tolerance() * 2**6, ZERO
    if (terms := _prepared(function, limits)) is None:
        return None
    with ctx.workprec(ctx.prec + 40):
        for term in terms:
            if (value := _on_cube(term, goal)) is None and (value := _on_space(term, goal)) is None:
                return None
            total += value
    return total


def is_plain(function: Expr) -> bool:
    """Whether its form leaves no room for a kink, a pole or a peak that a fixed rule could miss."""
    return _is_tame(function) and _smooth(function) is not None


def _on_cube(term: Term, goal: arb) -> arb | None:
    if term.on_cube is None:
        return None
    arguments = Field(term.on_cube[1:], term.variables).at([arb(ONE / 2, ONE / 2)] * len(term.variables))
    field = Field(term.on_cube[:1], term.variables)
    if not field.is_real or not all(type(one) is arb and one.rad() < _GENTLE_RANGE for one in arguments):
        return None
    # Poles of opposite signs on the boundary would cancel at symmetric nodes.
    return confirmed(gauss_rules(field), goal) if any(_is_bounded(field, parts) for parts in (1, 6)) else None


def _is_bounded(field: Field, parts: int) -> bool:
    marks = [(ONE * index / parts).mid() for index in range(parts + 1)]
    return all(field.over(list(box))[0] for box in product(pairwise(marks), repeat=field.size))


def _on_space(term: Term, goal: arb) -> arb | None:
    field = Field(term.on_space[:2], term.variables)
    with ctx.workprec(_CLIMBING_BITS):
        logarithm = Field(term.on_space[2:], term.variables)
        if not (field.is_real and logarithm.is_real):
            return None
        peak = summit(lambda point: logarithm.at(point)[0], field.size)
        if peak is None:
            return None
        top = field.at(peak[0])[1]
        if not dies_out(lambda point: abs(field.at(point)[0]), peak[0], top * goal**2):
            return None
    level = (top * peak[1].det() * goal / 2**10).abs_lower()
    if not (is_concave(term.on_space[2], term.variables) or _has_one_turn(term, level)):
        return None
    return confirmed(lattice_rules(field, *peak, goal), goal)


def _has_one_turn(term: Term, level: arb) -> bool:
    """Whether a search of the whole space rules out a second peak that the climb missed."""
    slopes = [term.on_space[2].diff(u) for u in term.variables]
    ranges = [(u, S.NegativeInfinity, S.Infinity) for u in term.variables]
    turns = solutions(Problem(slopes, ranges, term.on_space[0]), _MOST_BOXES[len(ranges)], ZERO, level)
    return turns is not None and len(turns) == 1


@lru_cache(maxsize=128)
def _prepared(function: Expr, limits: Limits) -> list[Term] | None:
    variables = [Dummy(real=True) for _ in limits]
    # Each range is first the image of the positive or the real numbers, where signs are easy to see.
    inner: dict[Expr, Expr] = {}
    cube: dict[Expr, Expr] = {}
    space: dict[Expr, Expr] = {}
    stretch, volume = S.One, S.One
    for u, (x, low, high) in zip(variables, limits, strict=True):
        if low is S.Infinity or high is S.NegativeInfinity or not (_is_tame(low) and _is_tame(high)):
            return None
        if not (low.is_infinite or high.is_infinite):
            volume *= (high - low).xreplace(cube)
            cube[x] = (low + (high - low) * u).xreplace(cube)
        low, high, p = low.xreplace(inner), high.xreplace(inner), Dummy(positive=True)
        if _smooth(low) is None or _smooth(high) is None:
            return None
        space[p] = exp(u)
        if low.is_infinite and high.is_infinite:
            inner[x] = u
        elif low.is_infinite or high.is_infinite:
            inner[x], stretch = high - p if low.is_infinite else low + p, stretch * p
        else:
            inner[x], stretch = (low + high * p) / (1 + p), stretch * _joined(high - low) * p / (1 + p) ** 2
    terms = []
    for part in _summands(function):
        if not _is_tame(part) or (smooth := _smooth(part.xreplace(inner))) is None:
            return None
        whole = smooth * stretch
        positive = [factor for factor in Mul.make_args(whole) if factor.free_symbols and factor.is_positive]
        logarithm = Add(*(power * log(base) for base, power in (one.as_base_exp() for one in positive)))
        steep = [node.args[0] for node in part.atoms(*_ENTIRE)]
        steep += [node.exp for node in part.atoms(sp.Pow)]
        on_cube = [part.xreplace(cube) * volume, *(one.xreplace(cube) for one in steep)]
        on_space = [one.xreplace(space) for one in (whole, Mul(*positive), logarithm)]
        terms.append(Term(on_cube if len(cube) == len(limits) else None, on_space, variables))
    return terms


def _summands(function: Expr) -> Sequence[Expr]:
    """The function with its mixtures multiplied out, since each component has a peak of its own."""
    if _is_tame(function) and not function.is_Add:
        return [function]
    if function.is_Add:
        terms = [term for part in function.args for term in _summands(part)]
    elif function.is_Mul:
        choices = [[part] if _is_tame(part) else _summands(part) for part in function.args]
        terms = [Mul(*choice) for choice, _ in zip(product(*choices), range(_MOST_TERMS + 1), strict=False)]
    else:
        return [function]
    return terms if len(terms) <= _MOST_TERMS else [function]


def _is_tame(node: Expr, in_sum: bool = False) -> bool:
    """Whether only smooth functions occur, and no sum has a term with a peak."""
    if node.is_Atom:
        return True
    if not isinstance(node, (Add, Mul, sp.Pow, *_ENTIRE, *_ON_POSITIVES)):
        return False
    if in_sum and node.free_symbols:
        if node.is_Pow and not (node.exp.is_Rational and (node.exp > 0 or not node.base.has(Add))):
            return False
        if isinstance(node, _ENTIRE) and any(node.args[0].diff(x).has(x) for x in node.free_symbols):
            return False
    # Two steps can make a narrow ridge.
    if node.is_Add and len(node.atoms(sp.erf, sp.erfc)) > 1:
        return False
    if node.is_Pow:
        return _is_tame(node.base, in_sum) and _is_tame(node.exp, in_sum=True)
    # A function of a small peak is a constant plus a peak.
    return all(_is_tame(part, in_sum or not node.is_Mul) for part in node.args)


def _joined(node: Expr) -> Expr:
    """Over one denominator, so that 1 - x keeps its sign and its digits near an end."""
    if node.is_positive:
        return node
    numerator, denominator = sp.together(node).as_numer_denom()
    return sp.factor_terms(sp.expand_mul(numerator)) / denominator


def _smooth(node: Expr) -> Expr | None:
    """An equal expression, if every denominator and the argument of every root or logarithm is positive."""
    if not node.free_symbols or node.is_Atom:
        return node
    parts = [_smooth(part) for part in node.args]
    if any(part is None for part in parts):
        return None
    if isinstance(node, _ON_POSITIVES) or (node.is_Pow and not (node.exp.is_Integer and node.exp > 0)):
        parts[0] = base = _joined(parts[0])
        if not base.is_positive:
            return None
    elif node.is_Pow and node.exp > 2:
        parts[0] = _joined(parts[0])
    elif not isinstance(node, (Add, Mul, sp.Pow, *_ENTIRE)):
        return None
    return node.func(*parts)
