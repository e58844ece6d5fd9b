"""The formulas of one model, each derived under its own time limit."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations_with_replacement

from sympy import Expr, Integral, S, Sum, Symbol, Tuple, pretty

from symign.calculus.reduce import reduce
from symign.core.claims import Equal
from symign.core.expressions import Named
from symign.core.functionals import KL, Deviation, Entropy, Mass
from symign.core.parameters import Range, fresh, range_of
from symign.core.spaces import Functional
from symign.core.steps import Step
from symign.geometry.distances.inert import GeodesicDistance
from symign.geometry.geometry import Geometry
from symign.models.model import Model
from symign.notation.text import escape
from symign.reports.export import latex
from symign.reports.prose import listed
from symign.runtime.deadline import within
from symign.runtime.errors import InputError, SymignError, TimeLimitError

Formulas = dict[str, Expr]

# The order of the deviation takes the first of these names that the model does not use.
_ORDERS = ("delta", "alpha", "epsilon")


@dataclass(frozen=True)
class Item:
    """Formulas by their names, or the `reason` why there are none."""

    key: str
    title: str
    status: str
    formulas: Formulas = field(default_factory=dict)
    reason: str = ""


@dataclass(frozen=True)
class Sheet:
    """The member p has the model's parameters, and q has the `primed` ones."""

    model: Model
    primed: tuple[Symbol, ...]
    items: tuple[Item, ...]

    def as_text(self) -> str:
        ranges = ", ".join(f"{one} in {span}" for one, span in self._ranges().items())
        lines = [self.model.name, f"  p = {self.model.density}", f"  {ranges}"]
        if self.primed:
            lines.append(
                f"  p has the coordinates {list(self.model.parameters)}, and q has {list(self.primed)}"
            )
        for item in self.items:
            body = [f"{name} = {value}" for name, value in item.formulas.items()]
            lines += ["", item.title, *(f"  {line}" for line in body or [_excuse(item)])]
        return "\n".join(lines)

    def as_json(self) -> str:
        items = {
            item.key: {
                "status": item.status,
                "reason": item.reason,
                "formulas": {
                    name: {"text": str(value), "latex": latex(value)} for name, value in item.formulas.items()
                },
            }
            for item in self.items
        }
        record = {
            "name": self.model.name,
            "density": {"text": str(self.model.density), "latex": latex(self.model.density)},
            "support": {str(x): str(span) for x, span in self._support().items()},
            "parameters": {str(one): str(range_of(one)) for one in self.model.parameters},
            "items": items,
        }
        return json.dumps(record, indent=2)

    def as_latex(self) -> str:
        steps = [Step("Density", Equal(Named("p", self.model.density), self.model.density))]
        for item in self.items:
            for k, (name, value) in enumerate(item.formulas.items()):
                steps.append(Step("" if k else item.title, Equal(Named(name, value), value)))
        body, end, _ = latex(steps, document=True, title=self.model.name).rpartition(r"\end{document}")
        gaps = (escape(f"{item.title}: {_excuse(item)}.") for item in self.items if not item.formulas)
        ranges = listed([f"${latex(one)} \\in {_interval(span)}$" for one, span in self._ranges().items()])
        setting = f"Here {ranges}."
        if self.primed:
            own, primed = (", ".join(map(latex, one)) for one in (self.model.parameters, self.primed))
            setting += f" The coordinates of $p$ are $({own})$, and those of $q$ are $({primed})$."
        return "\n\n".join([body.rstrip(), setting, *gaps, end])

    def _support(self) -> dict[Symbol, Range]:
        whole = self.model.discrete
        return {
            x: Range(low, high, whole and low != -S.Infinity, whole and high != S.Infinity, whole)
            for x, low, high in self.model.support
        }

    def _ranges(self) -> dict[Symbol, Range]:
        support = self._support()
        constants = Tuple(self.model.density, self.model.support).free_symbols - set(support)
        return support | {one: range_of(one) for one in (*self.model.parameters, *sorted(constants, key=str))}


def sheet_of(model: Model, timeout: float | None) -> Sheet:
    primed: dict[Symbol, Symbol] = {}
    for one in model.parameters:
        span = range_of(one)
        span = span._replace(low=span.low.xreplace(primed), high=span.high.xreplace(primed))
        primed[one] = fresh(one.name, span, model.density, model.support, *primed.values())
    p, q = model(*primed), model(*primed.values())
    used = {one.name for one in Tuple(model.density, model.support).free_symbols}
    name = next((name for name in _ORDERS if name not in used), "order")
    order = fresh(name, Range(S.Zero, S.One), model.density, model.support, *primed.values())
    integrals: list[tuple[str, str, Callable[[], Formulas]]] = [
        ("mass", "Mass", lambda: {"c": reduce(Mass(p))}),
        ("entropy", "Entropy", lambda: {"H(p)": reduce(Entropy(p))}),
        (
            "deviation",
            f"Deviation, for {pretty(order, use_unicode=True)} between 0 and 1",
            lambda: {f"I_{order}(p, q)": reduce(Deviation(order, p, q))},
        ),
        ("kl", "Kullback-Leibler divergence", lambda: {"KL(p, q)": reduce(KL(p, q))}),
    ]
    items = [_item(*row, timeout) for row in integrals]
    return Sheet(model, tuple(primed.values()), (*items, *_geometry(model, list(primed.values()), timeout)))


def _geometry(model: Model, primed: list[Symbol], timeout: float | None) -> list[Item]:
    geometry = cache(lambda: Geometry(model, timeout=None))

    def components() -> Formulas:
        g = geometry().metric
        pairs = combinations_with_replacement(range(g.rows), 2)
        return {f"g({i + 1}, {j + 1})": g[i, j] for i, j in pairs if g[i, j] != 0}

    def follows(key: str, title: str, name: str, work: Callable[[Geometry], Expr]) -> Item:
        if not metric.formulas:
            return Item(key, title, metric.status, reason="it needs the Fisher metric")
        return _item(key, title, lambda: {name: work(geometry())}, timeout)

    metric = _item("metric", "Fisher metric, its distinct non-zero components", components, timeout)
    volume = follows("volume", "Volume", "V", Geometry.volume)
    if volume.formulas and not volume.formulas["V"].has(S.Infinity):
        prior = follows("jeffreys_prior", "Jeffreys prior", "J", Geometry.jeffreys_prior)
    else:
        prior = follows("jeffreys_prior", "Jeffreys prior, not normalised", "J", lambda g: g.volume_element)
    curvature = follows("curvature", "Scalar curvature", "R", lambda g: g.scalar_curvature())
    distance = follows(
        "distance", "Fisher-Rao distance", "d(p, q)", lambda g: g.distance(model.parameters, primed)
    )
    return [metric, volume, prior, curvature, distance]


def _item(key: str, title: str, work: Callable[[], Formulas], timeout: float | None) -> Item:
    try:
        formulas = within(timeout, work)
    except TimeLimitError as error:
        return Item(key, title, "timeout", reason=str(error))
    except SymignError as error:
        # Only the metric can lack a meaning. Any other refusal is that of a method.
        is_meaningless = key == "metric" and isinstance(error, InputError)
        return Item(key, title, "undefined" if is_meaningless else "unknown", reason=str(error))
    if any(value.has(Integral, Sum, Functional, GeodesicDistance) for value in formulas.values()):
        return Item(key, title, "unknown", reason="an integral, a sum or a geodesic is left to solve")
    return Item(key, title, "derived", formulas)


def _excuse(item: Item) -> str:
    words = {"undefined": "not defined", "unknown": "no closed form found", "timeout": "not finished"}
    return f"{words[item.status]} ({item.reason})"


def _interval(span: Range) -> str:
    opening, closing = "[" if span.includes_low else "(", "]" if span.includes_high else ")"
    return f"{opening}{latex(span.low)}, {latex(span.high)}{closing}" + r" \cap \mathbb{Z}" * span.integer
