"""Coordinates that are angles. The metric cannot show them, but the density does."""

from sympy import Expr, S, Symbol, cos, default_sort_key, floor, pi, sin, tan

from symign.algebra.rational import is_zero
from symign.algebra.signs import is_positive
from symign.calculus.supports import put
from symign.core.parameters import range_of
from symign.geometry.distances.patches import Patch
from symign.geometry.regions import between
from symign.runtime.errors import UnsupportedError


def shorter_way_round(patch: Patch, density: Expr) -> Patch:
    """The same members, with each angle whose range holds a full turn changing by at most half a turn."""
    a, b = list(patch.a), list(patch.b)
    for i, one in enumerate(patch.coordinates):
        low, high = range_of(one)[:2]
        period = _period(density, one)
        if period is None or (low.is_finite and high.is_finite and is_positive(period - high + low)):
            continue
        # Only for a pure rotation does the distance grow with the angle, wherever that starts.
        has_mirror = any(
            is_zero(put(density, {one: axis - one}) - density) for axis in (S.Zero, period / 4, period / 2)
        )
        is_tied = any(entry != 0 for j, entry in enumerate(patch.metric.row(i)) if j != i)
        if has_mirror or is_tied or patch.metric.has(one) or not patch.is_box:
            raise UnsupportedError(
                f"several values of {one} give the same member; narrow its range to less than a period"
            )
        change = b[i] - a[i]
        change -= period * floor(change / period + S.Half)
        if low.is_finite != high.is_finite:
            middle = low + period if low.is_finite else high - period
        else:
            middle = between(low, high)
        a[i], b[i] = middle - change / 2, middle + change / 2
    return patch._replace(a=tuple(a), b=tuple(b))


def _period(density: Expr, x: Symbol) -> Expr | None:
    for wave in sorted(density.atoms(sin, cos, tan), key=default_sort_key):
        rate = wave.args[0].diff(x)
        if rate.is_number and rate != 0:
            for period in (pi / abs(rate), 2 * pi / abs(rate)):
                if is_zero(put(density, {x: x + period}) - density):
                    return period
    return None
