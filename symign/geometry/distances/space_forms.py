"""Distances in metrics of constant curvature.

Each rule proves an isometry onto a part of its space, and that this part is convex. Otherwise it gives None.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from sympy import Add, Expr, ImmutableMatrix, Mul, S, Symbol, acos, asinh, cos, exp, pi, sqrt

from symign.algebra.inspection import INFINITIES
from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import is_nonnegative, is_nonzero, is_positive
from symign.algebra.tidy import tidy
from symign.core.parameters import range_of
from symign.geometry.distances.patches import Patch, edges, free_of
from symign.geometry.distances.primitives import arc_length, primitive


def euclidean(patch: Patch) -> Expr | None:
    """A constant metric, on a region with straight sides."""
    coordinates = patch.coordinates
    slopes = [end.diff(x) for one in coordinates for end in range_of(one)[:2] for x in coordinates]
    if any(part.has(*coordinates) for part in (patch.metric, *slopes)):
        return None
    return sqrt(_quadratic(patch.metric, [patch.change(one) for one in coordinates]))


def warped_plane(patch: Patch) -> Expr | None:
    """Two coordinates, in which the metric is φ(y)² dv² + h(y) dy² for some function v(x, y)."""
    if len(patch.coordinates) != 2 or not patch.is_box:
        return None
    found = (_warped_plane(patch, i, 1 - i) for i in (0, 1))
    return next((one for one in found if one is not None), None)


def _warped_plane(patch: Patch, i: int, j: int) -> Expr | None:
    x, y = patch.coordinates[i], patch.coordinates[j]
    e, f, g = patch.metric[i, i], patch.metric[i, j], patch.metric[j, j]
    h = free_of(g - f**2 / e, [x])
    if h is None:
        return None
    # φ'/φ, from the condition that dv = √e (dx + f/e dy) / φ is closed.
    growth = free_of((e.diff(y) - 2 * f.diff(x) + f * e.diff(x) / e) / (2 * e), [x])
    if growth is None:
        return None
    rate = free_of(growth**2 / h, [y])
    is_cone = rate is None and is_zero(2 * growth**2 + 2 * growth.diff(y) - growth * h.diff(y) / h)
    if (rate is None and not is_cone) or (logarithm := primitive(growth, y)) is None:
        return None
    warp = Mul(*(exp(term) for term in Add.make_args(logarithm.expand(log=False)) if term.has(y)))
    if not is_positive(warp) or (found := _across(normal(e / warp**2), f / e, x, y)) is None:
        return None
    scale, v = found
    if not is_zero(scale * (warp * v.diff(x)) ** 2 - e) or not is_zero(v.diff(y) * e - v.diff(x) * f):
        return None
    # The region must be a strip between two lines of constant v.
    sides = [side if side in INFINITIES else free_of(side, [y]) for side in edges(v, x) if side is not S.NaN]
    if len(sides) < 2 or None in sides:
        return None
    if rate is None:
        return _on_cone(patch, y, warp, growth**2 * warp**2 / h, scale, v, sides)
    if rate != 0:
        return _on_half_space(patch, y, warp, rate, tidy(rate * scale) * patch.change(v) ** 2)
    arc = arc_length(h, y)
    return arc and sqrt(scale * patch.change(v) ** 2 + arc[0] * patch.change(arc[1]) ** 2)


def _across(square: Expr, slope: Expr, x: Symbol, y: Symbol) -> tuple[Expr, Expr] | None:
    """A constant c and a function v with c·v_x² = `square` and v_y = `slope`·v_x."""
    if (arc := arc_length(square, x)) is None:
        return None
    scale, moving = tidy(arc[0]).as_independent(y, as_Add=False)
    if not is_positive(scale):
        scale, moving = -scale, -moving
    v = tidy(sqrt(moving)) * arc[1]
    rest = free_of(slope * v.diff(x) - v.diff(y), [x])
    shift = None if rest is None else primitive(rest, y)
    return None if shift is None else (scale, tidy(v + shift))


def _on_cone(
    patch: Patch, y: Symbol, warp: Expr, slope: Expr, scale: Expr, v: Expr, sides: Sequence[Expr]
) -> Expr | None:
    """Polar coordinates of the plane. A sector is convex if it reaches its tip and spans at most π."""
    steepness = free_of(slope, [y])
    if steepness is None or any(side in INFINITIES for side in sides) or S.Zero not in edges(warp, y):
        return None
    turn = tidy(sqrt(steepness * scale))
    if not is_nonnegative(pi - turn * abs(sides[1] - sides[0])):
        return None
    first, second = patch.at_ends(warp)
    return sqrt((first**2 + second**2 - 2 * first * second * cos(turn * patch.change(v))) / steepness)


def half_space(patch: Patch) -> Expr | None:
    """Several locations with one scale: φ(y)² times a constant metric, plus h(y) dy²."""
    metric, coordinates = patch.metric, patch.coordinates
    for j, y in enumerate(coordinates if patch.is_box else ()):
        rest = [i for i in range(len(coordinates)) if i != j]
        if any(metric[i, j] != 0 or metric.has(coordinates[i]) for i in rest):
            continue
        square = metric[rest[0], rest[0]].as_independent(y, as_Add=False)[1]
        rate = free_of((square.diff(y) / square) ** 2 / (4 * metric[j, j]), [y])
        flat = [free_of(entry / square, [y]) for entry in metric.extract(rest, rest)]
        if rate is not None and None not in flat and is_positive(square):
            steps = [patch.change(coordinates[i]) for i in rest]
            across = _quadratic(rate * ImmutableMatrix(len(rest), len(rest), flat), steps)
            return _on_half_space(patch, y, sqrt(square), rate, across)
    return None


def _on_half_space(patch: Patch, y: Symbol, warp: Expr, rate: Expr, across: Expr) -> Expr | None:
    """The curvature is -`rate`. The height 1/`warp` must be unbounded, as geodesics arch upwards."""
    if not is_nonzero(rate) or S.Zero not in edges(warp, y):
        return None
    first, second = patch.at_ends(tidy(1 / warp))
    return tidy(2 / sqrt(rate)) * asinh(sqrt((across + (second - first) ** 2) / (first * second)) / 2)


def simplex(patch: Patch) -> Expr | None:
    """A multiple of Σ dp²/p on the whole simplex, which p ↦ √p maps onto an orthant of a sphere."""
    metric, coordinates = patch.metric, patch.coordinates
    for shares in (
        _mixtures(patch) if not patch.is_box else (*_sticks(patch), *_odds(patch), *_mixtures(patch))
    ):
        slopes = [[share.diff(one) for share in shares] for one in coordinates]
        pairs = [(i, j) for i in range(len(coordinates)) for j in range(i + 1)]
        sphere = [
            Add(*(s * t / p for s, t, p in zip(slopes[i], slopes[j], shares, strict=True))) for i, j in pairs
        ]
        size = free_of(metric[0, 0] / sphere[0], coordinates)
        if size is not None and all(
            is_zero(metric[pair] - size * entry) for pair, entry in zip(pairs, sphere, strict=True)
        ):
            return tidy(2 * sqrt(size)) * acos(Add(*(sqrt(Mul(*patch.at_ends(share))) for share in shares)))
    return None


def _mixtures(patch: Patch) -> Iterator[list[Expr]]:
    """The coordinates are the probabilities."""
    earlier: list[Expr] = []
    for one in sorted(patch.coordinates, key=lambda one: len(range_of(one).high.free_symbols)):
        if range_of(one)[:2] not in ((0, 1), (0, 1 - Add(*earlier))):
            return
        earlier.append(one)
    yield [*earlier, 1 - Add(*earlier)]


def _sticks(patch: Patch) -> Iterator[list[Expr]]:
    """Each coordinate splits one share in two, so the metric is diagonal."""
    metric, coordinates = patch.metric, patch.coordinates
    if not metric.is_diagonal():
        return
    shares, size = [S.One], None
    for i in sorted(range(len(coordinates)), key=lambda i: sum(map(metric[i, i].has, coordinates))):
        one = coordinates[i]
        for share, cut in product(shares, _cuts(one)):
            ratio = free_of(metric[i, i] * cut * (1 - cut) / (share * cut.diff(one) ** 2), coordinates)
            if ratio is not None and (size is None or is_zero(ratio - size)):
                shares, size = [p for p in shares if p != share] + [share * cut, share * (1 - cut)], ratio
                break
        else:
            return
    yield shares


def _cuts(x: Symbol) -> list[Expr]:
    """Maps of the range of x onto (0, 1)."""
    low, high = range_of(x)[:2]
    if low.is_infinite and high.is_infinite:
        return [1 / (1 + exp(-x))]
    if low.is_infinite or high.is_infinite:
        gap = high - x if low.is_infinite else x - low
        return [1 / (1 + gap), exp(-gap)]
    part = (x - low) / (high - low)
    return [part, part**2, cos(pi * part / 2) ** 2]


def _odds(patch: Patch) -> Iterator[list[Expr]]:
    """Each coordinate sets the odds of one outcome against the last: g_ij = -N·A_i·A_j, A = ∇ log Σ odds."""
    g, coordinates = patch.metric, patch.coordinates
    if any(entry == 0 for entry in g):
        return
    if len(coordinates) > 2:
        others = [[j for j in range(3) if j != i][:2] for i in range(len(coordinates))]
        squares = [-g[i, j] * g[i, k] / g[j, k] for i, (j, k) in enumerate(others)]
    else:
        # A_i is -2 times the Christoffel symbol Γ^j_ij.
        rises = [g[0, 0].diff(coordinates[1]), g[1, 1].diff(coordinates[0])]
        slopes = [normal(g[i, i] * rises[1 - i] - g[0, 1] * rises[i]) for i in (0, 1)]
        if S.Zero in slopes:
            return
        squares = [-g[0, 1] * slopes[i] / slopes[1 - i] for i in (0, 1)]
    if any(is_zero(square + g[i, i]) for i, square in enumerate(squares)):
        return
    shares = [normal(square / (square + g[i, i])) for i, square in enumerate(squares)]
    last = normal(1 - Add(*shares))
    if last == 0:
        return
    for one, share in zip(coordinates, shares, strict=True):
        odds = free_of(share / last, [other for other in coordinates if other != one])
        if odds is None or not is_positive(odds) or set(edges(odds, one)) != {S.Zero, S.Infinity}:
            return
    yield [*shares, last]


def _quadratic(matrix: ImmutableMatrix, steps: Sequence[Expr]) -> Expr:
    pairs = product(range(len(steps)), repeat=2)
    return Add(*(Mul(tidy(matrix[i, j]), steps[i], steps[j]) for i, j in pairs))
