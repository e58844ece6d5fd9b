"""The usual spellings of named distributions, each with its rival parametrisations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sympy import Basic, Expr, Ge, Gt, Lt, Mul, S, Symbol, sqrt

from symign.models import catalogue
from symign.runtime.errors import InputError


class Law(NamedTuple):
    """The density `formula` of `variable`, from `low` to `high`."""

    variable: Symbol
    formula: Expr
    low: Expr
    high: Expr
    discrete: bool

    def at(self, point: Expr) -> Expr:
        return self.formula.xreplace({self.variable: point})


@dataclass(frozen=True)
class Form:
    """One parametrisation. `ranges` has a sign for each argument, as in `_RANGES`.

    `values` turns the arguments into those of the catalogue's `family`, whose outcomes are moved by `shift`.
    A rare form is a rival only for arguments that it `suits`.
    """

    family: str
    ranges: str
    note: str = ""
    values: Callable[..., Sequence[Any]] = lambda *arguments: arguments
    shift: Callable[..., Any] = lambda *arguments: 0
    suits: Callable[..., bool] = lambda *arguments: True

    def law(self, arguments: Sequence[Expr], variable: Symbol) -> Law:
        family, values = catalogue.FAMILIES[self.family], list(map(S, self.values(*arguments)))
        formula, support, parameters = family.formula(*([values.pop(0)] if family.constant else []))
        if support is None:
            formula, support = (
                formula[0] ** (1 - catalogue.k) * formula[1] ** catalogue.k,
                (catalogue.k, 0, 1),
            )
        own, low, high = map(S, support)
        shift = self.shift(*arguments)
        put = {own: variable - shift, **dict(zip(parameters, values, strict=True))}
        low, high = (end.xreplace(put) + shift for end in (low, high))
        return Law(variable, formula.xreplace(put), low, high, own == catalogue.k)

    def conditions(self, arguments: Sequence[Expr]) -> list[Basic]:
        """What the arguments must satisfy. Conditions on numbers come back as true or false."""
        pairs = zip(self.ranges, arguments, strict=True)
        return [fact for sign, value in pairs for fact in _RANGES[sign](value, arguments[0])]


def _positive(value: Expr, first: Expr) -> list[Basic]:
    # A variance written σ² or σ²/n speaks of σ > 0.
    parts = [part.as_base_exp() for part in Mul.make_args(value) if not part.is_positive]
    if all(base.is_Symbol for base, _ in parts):
        return [Gt(base, 0) for base, _ in parts]
    if value.is_extended_real is False:
        raise InputError(f"the parameter {value} of a distribution is not real")
    return [Gt(value, 0)]


_RANGES: dict[str, Callable[[Expr, Expr], list[Basic]]] = {
    "r": lambda value, first: [],
    "+": _positive,
    "u": lambda value, first: [Gt(value, 0), Lt(value, 1)],
    "n": lambda value, first: [Ge(value, 1), S.Integers.contains(value)],
    ">": lambda value, first: [Gt(value, first)],
}


def _spreads(family: str) -> tuple[Form, ...]:
    return (
        Form(family, "r+", "variance", lambda mean, variance: (mean, sqrt(variance))),
        Form(family, "r+", "standard deviation"),
        Form(family, "r+", "precision", lambda mean, precision: (mean, 1 / sqrt(precision))),
    )


def _scale_or_rate(family: str, ranges: str) -> tuple[Form, ...]:
    inverse = Form(family, ranges, "rate", lambda *values: (*values[:-1], 1 / values[-1]))
    return Form(family, ranges, "scale"), inverse


def _is_mean_first(first: Expr, second: Expr) -> bool:
    return str(first).partition("_")[0] in ("mu", "m", "lambda") and str(second) not in ("p", "q", "theta")


# The first word names the row. A word that two rows share, such as Be, is settled by its number of arguments.
_TABLE: dict[str, tuple[Form, ...]] = {
    "normal N norm gaussian gauss": _spreads("normal"),
    "lognormal logn lognorm lnn": _spreads("log_normal"),
    "gamma gam ga G Γ": (Form("gamma", "++", "rate"), Form("gamma_scale", "++", "scale")),
    "inversegamma invgamma invgam": _scale_or_rate("inverse_gamma", "++"),
    "ig": (
        *_scale_or_rate("inverse_gamma", "++"),
        Form(
            "inverse_gaussian",
            "++",
            "inverse Gaussian",
            suits=lambda m, k: m.is_number or _is_mean_first(m, k),
        ),
    ),
    "exponential exp expo expon E": (
        Form("exponential", "+", "rate"),
        Form("exponential", "+", "mean", lambda mean: [1 / mean]),
    ),
    "beta bet be β": (Form("beta", "++"),),
    "betaprime": (Form("beta_prime", "++"),),
    "uniform unif uni U": (Form("uniform", "r>"),),
    "chisquared chisquare chisq χ2": (Form("chi_squared", "+"),),
    "studentt student st t": (Form("student_t", "+"),),
    "laplace lap": _scale_or_rate("laplace", "r+"),
    "cauchy": (Form("cauchy", "r+"),),
    "logistic": (Form("logistic", "r+"),),
    "gumbel": (Form("gumbel", "r+"),),
    "rayleigh": (
        Form("rayleigh", "+", "scale"),
        Form("rayleigh", "+", "squared scale", lambda v: [sqrt(v)], suits=lambda v: _shows_variance(v)),
    ),
    "weibull weib wei": (
        Form("weibull", "++", "shape and scale"),
        Form("weibull", "++", "scale and shape", lambda scale, shape: (shape, scale)),
        Form("weibull", "++", "shape and rate", lambda shape, rate: (shape, 1 / rate)),
        Form("weibull", "++", "rate and shape", lambda rate, shape: (shape, 1 / rate)),
    ),
    "pareto": (
        Form("pareto", "++", "index and least value"),
        Form("pareto", "++", "least value and index", lambda least, index: (index, least)),
        Form("lomax", "++", "index and scale, from 0"),
    ),
    "inversegaussian invgauss wald": (Form("inverse_gaussian", "++"),),
    "kumaraswamy": (Form("kumaraswamy", "++"),),
    "vonmises vm": (Form("von_mises", "r+"),),
    "bernoulli bern ber be": (Form("bernoulli", "u"),),
    "binomial binom bin bi B": (Form("binomial", "nu"),),
    "poisson poiss pois poi po": (Form("poisson", "+"),),
    "geometric geom geo ge": (
        Form("geometric", "u", "trials, from 1", shift=lambda p: 1),
        Form("geometric", "u", "failures, from 0"),
        Form("geometric", "u", "ratio, from 0", lambda ratio: [1 - ratio]),
    ),
    "negativebinomial negbinomial negbinom negbin nbin nb": (
        Form("negative_binomial", "+u", "failures"),
        Form("negative_binomial", "+u", "successes", lambda n, p: (n, 1 - p)),
        Form("negative_binomial", "+u", "trials", shift=lambda n, p: n),
        Form("negative_binomial", "++", "mean and size", lambda m, n: (n, n / (n + m)), suits=_is_mean_first),
        Form(
            "negative_binomial",
            "++",
            "size and mean",
            lambda n, m: (n, n / (n + m)),
            suits=lambda n, m: _is_mean_first(m, n),
        ),
    ),
}
FORMS = {words.split()[0]: forms for words, forms in _TABLE.items()}
_ROWS = {
    (word, len(forms[0].ranges)): words.split()[0]
    for words, forms in _TABLE.items()
    for word in words.split()
}
WORDS = frozenset(word for word, _ in _ROWS)


def spelling(word: str) -> str:
    """A word as the table has it: case counts only in a single letter."""
    return word if len(word) == 1 else "".join(filter(str.isalnum, word.lower()))


def row_of(word: str, arity: int) -> str | None:
    return _ROWS.get((spelling(word), arity))


def forms_for(row: str, arguments: Sequence[Expr]) -> list[Form]:
    """The parametrisations that these arguments allow, the usual one first."""
    forms = FORMS[row]
    if forms[0].note == "variance" and _shows_variance(arguments[-1]):
        forms = forms[:1]
    return [form for form in forms if form.suits(*arguments) and S.false not in form.conditions(arguments)]


def _shows_variance(spread: Expr) -> bool:
    """Nobody writes a standard deviation or a precision as σ², σ²/n or τ⁻¹."""
    is_square = any(part.is_Pow and part.exp == 2 for part in Mul.make_args(spread))
    return is_square or (spread.is_Pow and spread.exp in (-1, -2))
