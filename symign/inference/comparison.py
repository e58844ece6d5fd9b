"""Models compared by their volumes in the Fisher metric."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

from sympy import Add, Expr, Integral, Mul, S, Sum, Symbol

from symign.algebra.rational import is_zero
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.core.expressions import as_list
from symign.core.seam import as_latex
from symign.geometry.geometry import Geometry
from symign.geometry.metrics import sampled_values
from symign.geometry.regions import integral, ranges
from symign.geometry.volumes import is_finite, mass_of
from symign.inference.data import Observations
from symign.inference.intake import read
from symign.models.model import Model
from symign.numerics.evaluate import evaluate
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, SymignError, UnsupportedError

_CHECKED_MEMBERS = 5
_HEADINGS = ("volume", "prior", "evidence", "posterior")
_SHOWN_DIGITS, _SECONDS_TO_SHOW = 6, 2


@dataclass(frozen=True, repr=False)
class Comparison:
    """One entry for each model, in their order. With no data, each evidence is 1."""

    models: tuple[Model, ...]
    volumes: tuple[Expr, ...]
    priors: tuple[Expr, ...]
    evidences: tuple[Expr, ...]
    posteriors: tuple[Expr, ...]

    def _rows(self) -> list[tuple[str, list[Expr]]]:
        columns = (self.volumes, self.priors, self.evidences, self.posteriors)
        return [(one.name, [_shown(column[k]) for column in columns]) for k, one in enumerate(self.models)]

    def __repr__(self) -> str:
        rows = [["model", *_HEADINGS], *([name, *map(str, values)] for name, values in self._rows())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_latex_(self) -> str:
        rows = [["", *(rf"\text{{{heading}}}" for heading in _HEADINGS)]]
        rows += [[as_latex(Symbol(name)), *map(as_latex, values)] for name, values in self._rows()]
        body = r" \\ ".join(map(" & ".join, rows))
        return rf"$\displaystyle \begin{{array}}{{lllll}} {body} \end{{array}}$"


def compare_models(models: Any, data: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Comparison:
    """The probabilities of models, if a member is drawn uniformly by volume from all of them together.

    `data` lists or counts independent observations.
    Results are exact, or integrals that `evaluate` takes.

    >>> from symign import families
    >>> compare_models([families.binomial(1), families.binomial(4)], data=[1]).priors
    (1/3, 2/3)
    """
    models = as_list(models)
    if not models or not all(isinstance(model, Model) for model in models):
        raise InputError(f"expected a list of one or more models, not {models!r}")
    if len(sizes := {len(model.parameters) for model in models}) > 1:
        raise InputError(
            f"the models have dimensions {sorted(sizes)}, and volumes of different dimensions have no ratio: "
            "it would change with the scale of the metric"
        )
    if len({(model.discrete, len(model.variables)) for model in models}) > 1:
        raise InputError("the models must be all discrete or all continuous, in equally many variables")
    return within(timeout, lambda: _compared(models, data))


def _compared(models: Sequence[Model], data: Any) -> Comparison:
    seen = read(models[0].variables, None if isinstance(data, Sized) and not len(data) else data)
    if seen is not None and seen.is_symbolic:
        raise InputError("an observation must be a finite real number, not a symbol")
    volumes, weights = zip(*(_weighed(model, seen) for model in models), strict=True)
    if all(weight == 0 for weight in weights):
        raise InputError("none of the models can produce the data: each gives them probability 0")
    evidences = tuple(tidy(weight / volume) for weight, volume in zip(weights, volumes, strict=True))
    return Comparison(tuple(models), volumes, _shares(volumes), evidences, _shares(weights))


def _weighed(model: Model, data: Observations | None) -> tuple[Expr, Expr]:
    """The volume, and the integral of the likelihood over it."""
    member = model(*model.parameters)
    mass = mass_of(model)
    if not _is_one(mass):
        raise InputError(f"the model {model.name} has mass {mass}, and a comparison needs mass 1")
    geometry = Geometry(model, timeout=None)
    volume = _finite(geometry.volume(), f"the volume of {model.name}")
    if data is None:
        return volume, volume
    likelihood = Mul(*(member.at(row) ** times for row, times in data.rows()))
    if likelihood.has(S.NaN, S.ComplexInfinity, S.Infinity):
        raise InputError(f"the density of {model.name} has no finite value at one of the observations")
    if is_zero(likelihood):
        return volume, S.Zero
    weight = closed_form(integral(likelihood * geometry.volume_element, ranges(model.parameters)))
    return volume, _finite(tidy(weight), f"the evidence for {model.name}")


def _is_one(mass: Expr) -> bool:
    """Proved for a closed form, and checked at some members otherwise."""
    if not mass.has(Integral, Sum):
        return is_zero(mass - 1)
    balls = list(sampled_values(mass, _CHECKED_MEMBERS))
    return bool(balls) and all(ball.contains(1) for ball in balls)


def _finite(value: Expr, subject: str) -> Expr:
    if (known := is_finite(value)) is None:
        raise UnsupportedError(f"cannot tell whether {subject} is finite: it is {value}")
    if not known:
        raise InputError(f"{subject} is infinite, so it gives no probability: narrow the parameters' ranges")
    return value


def _shares(weights: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(tidy(weight / Add(*weights)) for weight in weights)


def _shown(value: Expr) -> Expr:
    if value.is_Integer or value.free_symbols:
        return value
    try:
        return within(_SECONDS_TO_SHOW, lambda: evaluate(value, _SHOWN_DIGITS))
    except SymignError:
        return value
