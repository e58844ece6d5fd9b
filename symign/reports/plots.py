"""Posteriors and deviations, drawn on matplotlib axes. matplotlib is loaded by the first plot."""

import math
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import Any

from sympy import Expr, Rational, Symbol

from symign.calculus.reduce import reduce_for_numbers
from symign.core.expressions import as_expression, as_list, exact
from symign.core.functionals import Deviation
from symign.inference.posterior import direct_posterior
from symign.models.model import Model
from symign.numerics.evaluate import accurate, evaluate
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, NoValueError, UnsupportedError

_LETTERS = {"beta": "β", "delta": "δ", "nu": "ν"}
_DIGITS = 4
_CENTRAL_MASS = Rational(99, 100)


def plot_posteriors(
    model: Model,
    data: Any = None,
    prior: Any = None,
    *,
    beta: Any = None,
    delta: Any = 0,
    nu: Any = 0,
    truth: Any = None,
    span: Any = None,
    points: int = 120,
    ax: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Any:
    """One density of `direct_posterior` for each value of whichever of `beta`, `delta` and `nu` is a list.

    `span` is the stretch of the model's one parameter to show: by default, the bulk of every posterior.
    The time limit is for each curve.
    """
    pyplot = _pyplot()
    if not isinstance(model, Model) or len(model.parameters) != 1:
        raise InputError(f"a plot of posteriors needs a model with one parameter, not {model!r}")
    (parameter,) = model.parameters
    fixed = {"beta": beta, "delta": delta, "nu": nu}
    varied = [name for name, value in fixed.items() if isinstance(value, Iterable)]
    if len(varied) > 1:
        raise InputError(f"only one of beta, delta and nu may be a list, but {' and '.join(varied)} are")
    name = varied[0] if varied else "delta"
    if not (values := as_list(fixed.pop(name))):
        raise InputError(f"the list of values for {name} is empty")
    _check_points(points)
    ends = None if span is None else _ends(span)
    posteriors = [
        direct_posterior(model, data, prior, truth=truth, timeout=timeout, **fixed, **{name: one})
        for one in values
    ]
    # Each posterior gets points of its own, or a narrow one would fall between those of a wide one.
    bulks = [ends or within(timeout, partial(_bulk, one, parameter)) for one in posteriors]
    low, high = min(bulk[0] for bulk in bulks), max(bulk[1] for bulk in bulks)
    lines = []
    for posterior, bulk in zip(posteriors, bulks, strict=True):
        shown = sorted({*_middles(low, high, points), *_middles(*bulk, points)})
        lines.append((shown, within(timeout, partial(_heights, posterior, parameter, shown))))
    ax = pyplot.subplots()[1] if ax is None else ax
    for value, (shown, heights) in zip(values, lines, strict=True):
        ax.plot(list(map(float, shown)), heights, label=f"{_LETTERS[name]} = {value}")
    ax.set(xlabel=_plain(parameter), ylabel="posterior density")
    ax.set_ylim(0, 1.05 * max(y for line in ax.lines for y in line.get_ydata() if math.isfinite(y)) or 1)
    ax.legend()
    return ax


def plot_deviation(
    p: Any,
    q: Any,
    *,
    span: Any = (0, 1),
    points: int = 41,
    ax: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Any:
    """I_δ(p : q) against δ, ends included. Where it is infinite, a triangle marks the top of the axes."""
    pyplot = _pyplot()
    _check_points(points)
    low, high = _ends(span)
    orders = [low + (high - low) * Rational(k, points - 1) for k in range(points)]
    values = within(timeout, lambda: [_float(reduce_for_numbers(Deviation(order, p, q))) for order in orders])
    ax = pyplot.subplots()[1] if ax is None else ax
    (line,) = ax.plot(list(map(float, orders)), values, label=_plain(f"{p} : {q}"))
    if infinite := [float(order) for order, value in zip(orders, values, strict=True) if math.isinf(value)]:
        marks = {"color": line.get_color(), "transform": ax.get_xaxis_transform(), "clip_on": False}
        ax.plot(infinite, [1] * len(infinite), "^", label="infinite", **marks)
    ax.set(xlabel="δ", ylabel=r"$I_\delta(p : q)$")
    ax.legend()
    return ax


def _pyplot() -> Any:
    try:
        return import_module("matplotlib.pyplot")
    except ImportError as error:
        raise UnsupportedError("plots need matplotlib: run `pip install matplotlib`") from error


def _plain(text: object) -> str:
    """Between dollar signs, matplotlib would read a name as a formula."""
    return str(text).replace("$", r"\$")


def _check_points(points: int) -> None:
    if type(points) is not int or points < 2:
        raise InputError(f"points must be an integer of 2 or more, not {points!r}")


def _ends(span: Any) -> tuple[Rational, Rational]:
    ends = [exact(as_expression(end, "an end of the span")) for end in as_list(span)]
    if len(ends) != 2 or not all(end.is_number and end.is_real for end in ends) or ends[0] >= ends[1]:
        raise InputError(f"a span is (low, high), with finite numbers in order, not {span!r}")
    low, high = (end if end.is_Rational else Rational(float(end)) for end in ends)
    return low, high


def _middles(low: Rational, high: Rational, count: int) -> list[Rational]:
    """A density may be infinite at an end of its range, so the ends are left out."""
    return [low + (high - low) * Rational(2 * k + 1, 2 * count) for k in range(count)]


def _bulk(posterior: Any, parameter: Symbol) -> tuple[Rational, Rational]:
    ((_, first, last),) = posterior.region
    low, high = (
        _float(end) for end in posterior.interval(parameter, _CENTRAL_MASS, digits=_DIGITS, timeout=None)
    )
    margin = (high - low) / 4 or 1
    return Rational(max(low - margin, _float(first))), Rational(min(high + margin, _float(last)))


def _heights(posterior: Any, parameter: Symbol, places: list[Rational]) -> list[float]:
    ((_, first, last),) = posterior.region
    density = posterior.unnormalized / evaluate(posterior.normalizer, _DIGITS)
    heights = []
    for place in places:
        try:
            inside = first <= place <= last
            heights.append(float(accurate(density, _DIGITS, {parameter: place})) if inside else 0.0)
        except NoValueError:
            heights.append(math.nan)
    return heights


def _float(expression: Expr) -> float:
    if expression.free_symbols:
        raise InputError(f"a plot needs a value for {min(map(str, expression.free_symbols))}")
    return float(evaluate(expression, 15))
