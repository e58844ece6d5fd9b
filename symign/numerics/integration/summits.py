"""The peak of a positive function on the whole space, with its widths and correlations."""

from collections.abc import Callable
from itertools import combinations, product

from flint import arb, arb_mat, ctx

from symign.numerics.balls import ONE, ZERO

Point = list[arb]
Height = Callable[[Point], arb]

_MOST_STEPS = 60
_FAR = 10**4


def summit(height: Height, size: int) -> tuple[Point, arb_mat] | None:
    """A maximum of a log-density, and the Cholesky factor of the covariance there."""
    if (top := _climb(height, [ONE / 7] * size)) is None:
        return None
    shape = _cholesky(top[1].inv())
    return None if shape is None else (top[0], shape)


def dies_out(size_at: Height, top: Point, level: arb) -> bool:
    """Whether a function is negligible and still falling, very far from the summit in each direction."""
    for direction in filter(any, product((-1, 0, 1), repeat=len(top))):
        near, far = (
            size_at([x + sign * distance for x, sign in zip(top, direction, strict=True)])
            for distance in (_FAR, 2 * _FAR)
        )
        if not (near < level and far < level) or far * 2 > near:
            return False
    return True


def _climb(height: Height, point: Point) -> tuple[Point, arb_mat] | None:
    """Newton's method, damped where the function is not concave."""
    size = len(point)
    for _ in range(_MOST_STEPS):
        here = height(point)
        slope, curvature = _derivatives(height, point, here)
        if not all(entry.is_finite() for entry in curvature.entries()):
            return None
        damped, damping = curvature, ONE / 1024
        while _cholesky(damped) is None:
            damped, damping = arb_mat(curvature), damping * 8
            for i in range(size):
                damped[i, i] += damping * (abs(curvature[i, i]) + abs(slope[i, 0]) + ONE / 2**40)
        move = damped.solve(slope, algorithm="approx")
        if damped is curvature and (slope.transpose() * move)[0, 0] * 1000 < 1:
            return point, curvature
        if (higher := _along(height, point, move.entries(), here)) is None:
            return None
        point = higher
    return None


def _along(height: Height, point: Point, move: Point, here: arb) -> Point | None:
    """A higher point on a line. The move is halved until it gains, or doubled while it does."""
    best, length = None, ONE
    for attempt in range(100):
        trial = [(x + length * d).mid() for x, d in zip(point, move, strict=True)]
        if (value := height(trial)) > here:
            best, here = trial, value
            if attempt and length < 1:
                break
            length *= 2
        elif best is None:
            length /= 4
        else:
            break
    return best


def _derivatives(height: Height, point: Point, here: arb) -> tuple[arb_mat, arb_mat]:
    """The gradient, and minus the Hessian."""
    size, step = len(point), (ONE / 2) ** (ctx.prec // 4)

    def moved(by: arb, *axes: int) -> arb:
        return height([x + by if axis in axes else x for axis, x in enumerate(point)])

    ahead, behind = ([moved(by, axis) for axis in range(size)] for by in (step, -step))
    curvature = arb_mat(size, size)
    for i in range(size):
        curvature[i, i] = 2 * here - ahead[i] - behind[i]
    for i, j in combinations(range(size), 2):
        curvature[i, j] = curvature[j, i] = ahead[i] + ahead[j] - here - moved(step, i, j)
    slope = arb_mat([[(a - b) / (2 * step)] for a, b in zip(ahead, behind, strict=True)])
    return slope.mid(), (curvature / step**2).mid()


def _cholesky(matrix: arb_mat) -> arb_mat | None:
    factor = arb_mat(matrix.nrows(), matrix.nrows())
    for i in range(matrix.nrows()):
        for j in range(i + 1):
            rest = matrix[i, j] - sum((factor[i, k] * factor[j, k] for k in range(j)), ZERO)
            if i == j and not rest > 0:
                return None
            factor[i, j] = (rest.sqrt() if i == j else rest / factor[j, j]).mid()
    return factor
