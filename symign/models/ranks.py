"""Linear independence, shown by values at points."""

from collections.abc import Iterable, Sequence
from itertools import islice

from flint import arb, arb_mat, ctx
from sympy import Expr, ImmutableMatrix, Symbol, Tuple

from symign.calculus.supports import put
from symign.models.points import points_with, sample_points
from symign.numerics.evaluate import evaluate
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

_DIGITS, _BITS, _TRIES, _SPARE_POINTS = 60, 256, 3, 12


def has_full_rank(matrix: ImmutableMatrix) -> bool:
    """Whether the columns are shown to be independent at some point of the ranges."""
    return any(_spans(put(Tuple(*row), point) for row in matrix.tolist()) for point in _settings(matrix))


def is_independent(functions: Sequence[Expr], symbols: Sequence[Symbol]) -> bool:
    """Whether it is shown that no combination of these functions of `symbols` is constant."""
    row = Tuple(1, *functions)
    for setting in _settings(Tuple(row, *symbols)):
        fixed = {one: value for one, value in setting.items() if one not in symbols}
        points = islice(points_with(symbols, fixed), 4 * len(row) + _SPARE_POINTS)
        if _spans(put(row, point) for point in points):
            return True
    return False


def _settings(value: Tuple | ImmutableMatrix) -> list[dict[Symbol, Expr]]:
    return sample_points(value, _TRIES if value.free_symbols else 1)


def _spans(rows: Iterable[Tuple]) -> bool:
    """Whether the Gram determinant of the columns is certainly positive."""
    with ctx.workprec(_BITS):
        balls = []
        for row in dict.fromkeys(rows):
            try:
                balls.append([_ball(entry) for entry in row])
            except (NoValueError, PrecisionError, UnsupportedError):
                continue
        matrix = arb_mat(balls) if balls else None
        return matrix is not None and bool((matrix.transpose() * matrix).det() > 0)


def _ball(number: Expr) -> arb:
    value = evaluate(number, _DIGITS) if number.is_finite is not False else number
    if not value.is_real:
        raise NoValueError(f"{number} is no real number")
    return arb(str(value)) * arb(1, f"1e-{_DIGITS - 2}")
