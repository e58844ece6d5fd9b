"""Curves in a metric: their speed and length, and the differential equations of geodesics."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from sympy import Add, Expr, Function, Heaviside, ImmutableMatrix, Piecewise, Rel, S, Symbol, sign

from symign.algebra.kinks import STAIRS
from symign.algebra.signs import is_nonnegative
from symign.calculus.supports import put, ranged
from symign.calculus.variational.jumps import branches_meet
from symign.core.claims import Equal
from symign.core.expressions import as_expression, as_list, exact
from symign.core.parameters import range_of
from symign.geometry.regions import ranges
from symign.geometry.volumes import root, volume
from symign.models.checks import check_support, check_values
from symign.models.model import as_support
from symign.models.points import sample_points
from symign.runtime.errors import InputError, UnsupportedError

_CHECKED_POINTS = 7


def speed(metric: ImmutableMatrix, coordinates: Sequence[Symbol], curve: Any, time: Symbol) -> Expr:
    path = _path(curve)
    if len(path) != len(coordinates):
        raise InputError(f"a curve needs {len(coordinates)} coordinates, but it has {len(path)}")
    if not isinstance(time, Symbol):
        raise InputError(f"a curve is a formula in a parameter or a symbol, not in {time!r}")
    along, rates = dict(zip(coordinates, path, strict=True)), [one.diff(time) for one in path]
    for point in sample_points(time, _CHECKED_POINTS):
        check_values({one: put(value, point) for one, value in along.items()})
    pairs = product(range(len(path)), repeat=2)
    return root(Add(*(put(metric[i, j], along) * rates[i] * rates[j] for i, j in pairs)))


def length(metric: ImmutableMatrix, coordinates: Sequence[Symbol], curve: Any, over: Any) -> Expr:
    """With no `curve`, the time is the one coordinate."""
    if curve is None and len(coordinates) > 1:
        raise InputError(f"a length in {len(coordinates)} dimensions needs a curve; or use volume()")
    if over is None:
        raise InputError("say what runs along the curve: a parameter, or (time, start, end)")
    limits = as_support(ranges([over]) if isinstance(over, Symbol) else over)
    if len(limits) > 1:
        raise InputError(f"one variable runs along a curve, not {len(limits)}")
    ((time, start, end),) = limits
    if start == end:
        return S.Zero
    check_support(limits, discrete=False)
    path = _path(time if curve is None else curve)
    _refuse_leaps(path, time)
    is_whole = (start, end) == range_of(time)[:2] and time.is_real
    inside = time if is_whole else ranged(limits, False, *path)[time]
    rate = speed(metric, coordinates, [put(one, {time: inside}) for one in path], inside)
    value = volume(rate.xreplace({inside: time}), [(time, start, end)])
    is_ordered = start.is_infinite or end.is_infinite or is_nonnegative(end - start)
    return value if is_ordered else Piecewise((value, start <= end))


def _refuse_leaps(path: list[Expr], time: Symbol) -> None:
    steps = (node for one in path for node in one.atoms(Heaviside, sign, *STAIRS))
    leaps = [node for node in steps if node.has(time)]
    for cases in (node for one in path for node in one.atoms(Piecewise)):
        switches = (switch for switch in cases.atoms(Rel) if switch.has(time))
        leaps += [cases] * (not all(branches_meet(cases, switch, [time]) for switch in switches))
    if leaps:
        raise UnsupportedError(f"a curve must be continuous, and {leaps[0]} is not shown to be")


def _path(curve: Any) -> list[Expr]:
    return [exact(as_expression(one, "a coordinate of a curve")) for one in as_list(curve)]


def geodesic_equations(christoffel: Any, coordinates: Sequence[Symbol]) -> list[Equal]:
    """x_k'' + Σ Γ^k_ij x_i' x_j' = 0 for each k, where `christoffel[k, i, j]` is Γ^k_ij.

    The coordinates become functions of the time s, which gains a prime if its name is taken.
    """
    indices = range(len(coordinates))
    symbols = {index: christoffel[index] for index in product(indices, repeat=3)}
    taken = {str(one) for entry in (*coordinates, *symbols.values()) for one in entry.free_symbols}
    name = "s"
    while name in taken:
        name += "'"
    time = Symbol(name, real=True)
    path = {one: Function(one.name, real=True)(time) for one in coordinates}
    rates = [one.diff(time) for one in path.values()]

    def bending(k: int) -> Any:
        pairs = ((i, j) for i, j in product(indices, repeat=2) if symbols[k, i, j] != 0)
        return Add(*(put(symbols[k, i, j], path) * rates[i] * rates[j] for i, j in pairs))

    return [Equal(rates[k].diff(time) + bending(k), 0) for k in indices]
