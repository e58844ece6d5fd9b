"""The named families. Each is a density, a support and ranges; all else is derived."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from sympy import (
    Abs,
    Add,
    Expr,
    Mul,
    S,
    Symbol,
    besseli,
    binomial,
    cos,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sqrt,
    zeta,
)

from symign.core.expressions import as_expression, exact
from symign.core.parameters import Parameter
from symign.models import checks
from symign.models.model import Model
from symign.runtime.errors import InputError, TooLargeError

_MOST_OUTCOMES = 50

x, y, k = Symbol("x", real=True), Symbol("y", real=True), Symbol("k", integer=True)
mu, mu_x, mu_y, low = (Parameter(name) for name in ("mu", "mu_x", "mu_y", "low"))
a, b, m, nu, kappa = (Parameter(name, 0, oo) for name in ("a", "b", "m", "nu", "kappa"))
rate, scale, shape, tau = (Parameter(name, 0, oo) for name in ("rate", "scale", "shape", "tau"))
sigma, sigma_x, sigma_y = (Parameter(name, 0, oo) for name in ("sigma", "sigma_x", "sigma_y"))
p, rho, s, high = (
    Parameter("p", 0, 1),
    Parameter("rho", -1, 1),
    Parameter("s", 1, oo),
    Parameter("high", low, oo),
)
LINE, HALF_LINE, UNIT = (x, -oo, oo), (x, 0, oo), (x, 0, 1)


@dataclass(frozen=True)
class Family:
    """`formula` gives the density, or the weights of a table, and then the support and the parameters.

    It takes the value of `constant`, if there is one: a size or a count, which is no coordinate.
    """

    title: str
    note: str
    formula: Callable[..., tuple[Any, Any, list[Parameter]]]
    constant: Parameter | None = None

    def model(self, constant: Any = None) -> Model:
        if self.constant is None:
            if constant is not None:
                raise InputError(f"the family {self.title} has no constant, but {constant!r} came")
            return _built(self)
        value = exact(as_expression(constant, f"the constant {self.constant} of {self.title}"))
        checks.check_values({self.constant: value}, [k])
        # A constant that is also a parameter would be replaced in every member.
        if shared := value.free_symbols & set(self.formula(value)[2]):
            raise InputError(f"{shared.pop()} is a parameter of {self.title}: give the constant another name")
        return _built(self, value)


@lru_cache(maxsize=256)
def _built(family: Family, *constant: Expr) -> Model:
    density, support, parameters = family.formula(*constant)
    if support is None:
        return Model.finite(density, parameters, variable=k, name=family.title)
    return Model(density, support, parameters, discrete=support[0] == k, name=family.title)


def _beta(first: Expr, second: Expr) -> Expr:
    return gamma(first) * gamma(second) / gamma(first + second)


def _indices(size: Expr) -> range:
    if not size.is_Integer:
        raise InputError(f"the number of outcomes must be a given integer, not {size}")
    if size > _MOST_OUTCOMES:
        raise TooLargeError(f"each outcome has a parameter, so there are at most {_MOST_OUTCOMES}")
    return range(1, int(size) + 1)


def _categorical(size: Expr) -> tuple[Any, Any, list[Parameter]]:
    weights: list[Parameter] = []
    for index in _indices(size)[:-1]:
        weights.append(Parameter(f"p_{index}", 0, 1 - Add(*weights)))
    return [*weights, 1 - Add(*weights)], None, weights


def _dirichlet(size: Expr) -> tuple[Any, Any, list[Parameter]]:
    shapes = [Parameter(f"a_{index}", 0, oo) for index in _indices(size)]
    shares = [Symbol(f"x_{index}", real=True) for index in _indices(size)[:-1]]
    pairs = zip([*shares, 1 - Add(*shares)], shapes, strict=True)
    density = gamma(Add(*shapes)) * Mul(*(share ** (one - 1) / gamma(one) for share, one in pairs))
    return density, [(share, 0, 1 - Add(*shares[:index])) for index, share in enumerate(shares)], shapes


def _bivariate_normal() -> tuple[Any, Any, list[Parameter]]:
    u, v = (x - mu_x) / sigma_x, (y - mu_y) / sigma_y
    kernel = exp(-(u**2 - 2 * rho * u * v + v**2) / (2 * (1 - rho**2)))
    density = kernel / (2 * pi * sigma_x * sigma_y * sqrt(1 - rho**2))
    return density, [LINE, (y, -oo, oo)], [mu_x, mu_y, sigma_x, sigma_y, rho]


_OUTCOMES = Parameter("size", 1, oo, integer=True)

FAMILIES = {
    "normal": Family(
        "Normal",
        "Mean and standard deviation.",
        lambda: (exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sigma * sqrt(2 * pi)), LINE, [mu, sigma]),
    ),
    "normal_precision": Family(
        "NormalPrecision",
        "Mean and precision, which is 1/variance.",
        lambda: (sqrt(tau / (2 * pi)) * exp(-tau * (x - mu) ** 2 / 2), LINE, [mu, tau]),
    ),
    "laplace": Family(
        "Laplace", "Location and scale.", lambda: (exp(-Abs(x - mu) / scale) / (2 * scale), LINE, [mu, scale])
    ),
    "logistic": Family(
        "Logistic",
        "Location and scale.",
        lambda: (exp(-(x - mu) / scale) / (scale * (1 + exp(-(x - mu) / scale)) ** 2), LINE, [mu, scale]),
    ),
    "cauchy": Family(
        "Cauchy",
        "Median and half width.",
        lambda: (scale / (pi * ((x - mu) ** 2 + scale**2)), LINE, [mu, scale]),
    ),
    "student_t": Family(
        "StudentT",
        "Degrees of freedom; centred, with scale 1.",
        lambda: ((1 + x**2 / nu) ** (-(nu + 1) / 2) / (sqrt(nu) * _beta(nu / 2, S.Half)), LINE, [nu]),
    ),
    "gumbel": Family(
        "Gumbel",
        "Mode and scale, for maxima.",
        lambda: (exp(-(x - mu) / scale - exp(-(x - mu) / scale)) / scale, LINE, [mu, scale]),
    ),
    "generalized_normal": Family(
        "GeneralizedNormal",
        "Exponent and scale; centred.",
        lambda: (
            shape * exp(-((Abs(x) / scale) ** shape)) / (2 * scale * gamma(1 / shape)),
            LINE,
            [shape, scale],
        ),
    ),
    "exponential": Family(
        "Exponential", "Rate, which is 1/mean.", lambda: (rate * exp(-rate * x), HALF_LINE, [rate])
    ),
    "gamma": Family(
        "Gamma",
        "Shape and rate.",
        lambda: (rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape), HALF_LINE, [shape, rate]),
    ),
    "gamma_scale": Family(
        "GammaScale",
        "Shape and scale.",
        lambda: (
            x ** (shape - 1) * exp(-x / scale) / (scale**shape * gamma(shape)),
            HALF_LINE,
            [shape, scale],
        ),
    ),
    "inverse_gamma": Family(
        "InverseGamma",
        "Shape and scale: 1/x is gamma, with this scale as its rate.",
        lambda: (
            scale**shape * x ** (-shape - 1) * exp(-scale / x) / gamma(shape),
            HALF_LINE,
            [shape, scale],
        ),
    ),
    "chi_squared": Family(
        "ChiSquared",
        "Degrees of freedom.",
        lambda: (x ** (nu / 2 - 1) * exp(-x / 2) / (2 ** (nu / 2) * gamma(nu / 2)), HALF_LINE, [nu]),
    ),
    "chi": Family(
        "Chi",
        "Degrees of freedom.",
        lambda: (x ** (nu - 1) * exp(-(x**2) / 2) / (2 ** (nu / 2 - 1) * gamma(nu / 2)), HALF_LINE, [nu]),
    ),
    "half_normal": Family(
        "HalfNormal",
        "The standard deviation of the normal that is folded.",
        lambda: (sqrt(2 / pi) * exp(-(x**2) / (2 * sigma**2)) / sigma, HALF_LINE, [sigma]),
    ),
    "half_cauchy": Family(
        "HalfCauchy",
        "Scale, which is the median.",
        lambda: (2 * scale / (pi * (x**2 + scale**2)), HALF_LINE, [scale]),
    ),
    "rayleigh": Family(
        "Rayleigh",
        "Scale, which is the mode.",
        lambda: (x * exp(-(x**2) / (2 * sigma**2)) / sigma**2, HALF_LINE, [sigma]),
    ),
    "maxwell": Family(
        "Maxwell",
        "The standard deviation of each of the three components.",
        lambda: (sqrt(2 / pi) * x**2 * exp(-(x**2) / (2 * sigma**2)) / sigma**3, HALF_LINE, [sigma]),
    ),
    "nakagami": Family(
        "Nakagami",
        "Shape and spread, which is the mean of x².",
        lambda: (2 * (m / b) ** m * x ** (2 * m - 1) * exp(-m * x**2 / b) / gamma(m), HALF_LINE, [m, b]),
    ),
    "weibull": Family(
        "Weibull",
        "Shape and scale.",
        lambda: (
            shape * x ** (shape - 1) * exp(-((x / scale) ** shape)) / scale**shape,
            HALF_LINE,
            [shape, scale],
        ),
    ),
    "frechet": Family(
        "Frechet",
        "Shape and scale.",
        lambda: (
            shape * scale**shape * x ** (-shape - 1) * exp(-((scale / x) ** shape)),
            HALF_LINE,
            [shape, scale],
        ),
    ),
    "log_normal": Family(
        "LogNormal",
        "Mean and standard deviation of log x.",
        lambda: (
            exp(-((log(x) - mu) ** 2) / (2 * sigma**2)) / (x * sigma * sqrt(2 * pi)),
            HALF_LINE,
            [mu, sigma],
        ),
    ),
    "log_logistic": Family(
        "LogLogistic",
        "Shape and scale, which is the median.",
        lambda: (
            shape * x ** (shape - 1) / (scale**shape * (1 + (x / scale) ** shape) ** 2),
            HALF_LINE,
            [shape, scale],
        ),
    ),
    "inverse_gaussian": Family(
        "InverseGaussian",
        "Mean and shape; the variance is m³/shape.",
        lambda: (
            sqrt(shape / (2 * pi)) * x ** (-3 * S.Half) * exp(-shape * (x - m) ** 2 / (2 * m**2 * x)),
            HALF_LINE,
            [m, shape],
        ),
    ),
    "levy": Family(
        "Levy",
        "Scale; the location is 0.",
        lambda: (sqrt(scale / (2 * pi)) * x ** (-3 * S.Half) * exp(-scale / (2 * x)), HALF_LINE, [scale]),
    ),
    "lomax": Family(
        "Lomax",
        "Tail index and scale.",
        lambda: (shape * (1 + x / scale) ** (-shape - 1) / scale, HALF_LINE, [shape, scale]),
    ),
    "beta_prime": Family(
        "BetaPrime",
        "Two shapes: x/(1 + x) is beta.",
        lambda: (x ** (a - 1) * (1 + x) ** (-a - b) / _beta(a, b), HALF_LINE, [a, b]),
    ),
    "pareto": Family(
        "Pareto",
        "Tail index and least value.",
        lambda: (shape * scale**shape * x ** (-shape - 1), (x, scale, oo), [shape, scale]),
    ),
    "uniform": Family("Uniform", "The two ends.", lambda: (1 / (high - low), (x, low, high), [low, high])),
    "beta": Family(
        "Beta",
        "Two shapes; the mean is a/(a + b).",
        lambda: (x ** (a - 1) * (1 - x) ** (b - 1) / _beta(a, b), UNIT, [a, b]),
    ),
    "kumaraswamy": Family(
        "Kumaraswamy",
        "Inner and outer shape.",
        lambda: (a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), UNIT, [a, b]),
    ),
    "power": Family(
        "Power", "Shape; the distribution function is x^a.", lambda: (a * x ** (a - 1), UNIT, [a])
    ),
    "von_mises": Family(
        "VonMises",
        "Mean direction and concentration.",
        lambda: (exp(kappa * cos(x - mu)) / (2 * pi * besseli(0, kappa)), (x, -pi, pi), [mu, kappa]),
    ),
    "bivariate_normal": Family(
        "BivariateNormal", "Two means, two standard deviations and the correlation.", _bivariate_normal
    ),
    "dirichlet": Family(
        "Dirichlet", "One shape for each share; the last share is 1 less the others.", _dirichlet, _OUTCOMES
    ),
    "bernoulli": Family("Bernoulli", "The probability of 1.", lambda: ([1 - p, p], None, [p])),
    "categorical": Family(
        "Categorical",
        "The probabilities of all outcomes but the last, counted from 0.",
        _categorical,
        _OUTCOMES,
    ),
    "binomial": Family(
        "Binomial",
        "Successes in n trials, each of probability p.",
        lambda n: (binomial(n, k) * p**k * (1 - p) ** (n - k), (k, 0, n), [p]),
        Parameter("n", 0, oo, integer=True),
    ),
    "negative_binomial": Family(
        "NegativeBinomial",
        "Failures before success number n, which may be any positive number.",
        lambda n: (gamma(k + n) * p**n * (1 - p) ** k / (gamma(n) * factorial(k)), (k, 0, oo), [p]),
        Parameter("n", 0, oo),
    ),
    "geometric": Family(
        "Geometric",
        "Failures before the first success, of probability p.",
        lambda: (p * (1 - p) ** k, (k, 0, oo), [p]),
    ),
    "poisson": Family(
        "Poisson",
        "Rate, which is the mean.",
        lambda: (rate**k * exp(-rate) / factorial(k), (k, 0, oo), [rate]),
    ),
    "logarithmic": Family(
        "Logarithmic",
        "The ratio p of the series for −log(1 − p).",
        lambda: (-(p**k) / (k * log(1 - p)), (k, 1, oo), [p]),
    ),
    "zeta": Family("Zeta", "The exponent of the power law.", lambda: (k ** (-s) / zeta(s), (k, 1, oo), [s])),
}


def lookup(name: str) -> Family:
    """The record of a family. Case, spaces, hyphens and underscores do not count."""
    if not isinstance(name, str):
        raise InputError(f"the name of a family must be a string, not {name!r}")
    keys = {_letters(key): key for key in FAMILIES} | {"gaussian": "normal"}
    if _letters(name) in keys:
        return FAMILIES[keys[_letters(name)]]
    near = [keys[match] for match in get_close_matches(_letters(name), keys, cutoff=0.7)]
    hint = f"did you mean {' or '.join(near)}?" if near else f"the families are {', '.join(sorted(FAMILIES))}"
    raise InputError(f"no family is called {name!r}: {hint}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
