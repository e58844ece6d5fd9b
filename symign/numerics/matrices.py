"""Vectors and matrices of real balls."""

from collections.abc import Sequence

from flint import arb, arb_mat

from symign.numerics.balls import ZERO

Vector = Sequence[arb]


def dot(first: Vector, second: Vector) -> arb:
    return sum((a * b for a, b in zip(first, second, strict=True)), ZERO)


def applied(matrix: arb_mat, vector: Vector) -> list[arb]:
    """The midpoints of the product."""
    return (matrix * arb_mat(len(vector), 1, vector)).mid().entries()


def is_definite(rows: Sequence[Vector]) -> bool:
    """Whether each symmetric matrix in these balls is positive definite, by a block and its complement."""
    if len(rows) <= 1:
        return all(row[0] > ZERO for row in rows)
    half = len(rows) // 2
    corner = [row[:half] for row in rows[:half]]
    if not is_definite(corner):
        return False
    side, rest = (arb_mat([row[half:] for row in part]) for part in (rows[:half], rows[half:]))
    solved = arb_mat(corner).solve(side, nonstop=True)
    return is_definite((rest - side.transpose() * solved).tolist())
