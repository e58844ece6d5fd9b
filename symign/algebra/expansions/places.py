"""Where the arguments of a special function tend: the questions that every asymptotic rule asks."""

from typing import Protocol

import sympy as sp
from sympy import Expr

from symign.algebra.expansions.cases import constant_sign
from symign.algebra.expansions.expander import varies
from symign.algebra.inspection import INFINITIES
from symign.runtime.errors import UnsupportedError

MAX_SHIFT = 200


class Place(Protocol):
    def end(self, e: Expr) -> Expr: ...
    def eventual_sign(self, e: Expr) -> int: ...
    def bounded(self, key: object, low: int = -1) -> Expr: ...
    def small(self, key: object) -> Expr: ...


def require_fixed(*constants: Expr) -> None:
    if any(map(varies, constants)):
        raise UnsupportedError("no expansion is known for a special function whose order varies as well")


def side_of(end: Expr, mark: Expr | int = 0) -> int:
    """The sign of end - mark, for an end that may be infinite."""
    return int(sp.sign(end)) if end in INFINITIES else constant_sign(end - mark)


def require_finite(at: Place, *arguments: Expr) -> None:
    if any(at.end(argument) in INFINITIES for argument in arguments):
        raise UnsupportedError("no expansion is known for this special function at infinity")


def pole_at(end: Expr) -> int | None:
    """m if `end` is the pole -m of Γ, and None if it is no pole."""
    if side_of(end) > 0:
        return None
    for m in range(MAX_SHIFT if end.is_number else 2):
        if (side := side_of(end, -m)) >= 0:
            return None if side else m
    raise UnsupportedError(f"cannot tell whether {end} is a pole of the gamma function")
