"""The direct posterior on a model's parameters, and what can be asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar

from sympy import And, Basic, Eq, Expr, Function, Le, Lt, Ne, Piecewise, S, Symbol, exp
from sympy.logic.boolalg import Boolean, to_nnf

from symign.algebra.rational import expand_log, is_zero
from symign.algebra.signs import assuming, decide
from symign.core.claims import Less, LessEqual, Proportional
from symign.core.expressions import as_expression, exact
from symign.core.members import Member
from symign.core.seam import as_latex
from symign.geometry.regions import integral_where, margins, ranges
from symign.geometry.volumes import mass_of
from symign.inference.action import checked_settings
from symign.inference.laws import quantiles
from symign.inference.laws.law import Law, tidied, where
from symign.inference.laws.predictor import predictor
from symign.inference.laws.priors import check_symbols
from symign.inference.optima.global_minimum import global_minimum
from symign.models.model import Model
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, NoValueError
from symign.runtime.guards import check_digits

T = TypeVar("T")
_LONGEST_SHOWN = 400


@dataclass(frozen=True, repr=False, eq=False)
class Posterior:
    """A proper posterior. Results are exact, or hold integrals that `evaluate` takes.

    `up_to_constant` says that the deviation from the data had no known entropy term, as for continuous
    data. Then `unnormalized` is Π p(xᵢ)^(β/n) exp(β − βc_p) π, and `normalizer` is the mass of that.
    """

    model: Model
    beta: Expr
    delta: Expr
    nu: Expr
    up_to_constant: bool
    _law: Law
    _prior: Law
    # The logarithm of the factor that the law's kernel leaves out of (9), and out of Bayes' theorem.
    _log_scale: Expr
    _log_bayes_scale: Expr | None
    _facts: tuple[Basic, ...]
    _timeout: float | None

    parameters = property(lambda self: self.model.parameters)
    region = property(lambda self: tuple(self._law.region))

    @property
    def name(self) -> str | None:
        """The family and its values, as in "Gamma(23, 9)", if the posterior is in the catalogue."""
        return self._law.match.name if self._law.match else None

    @property
    def unnormalized(self) -> Expr:
        """(1 + βνI)^(−1/ν) π."""
        return self._run(self._timeout, lambda: self._on_region(exp(self._log_scale) * self._law.kernel))

    @property
    def normalizer(self) -> Expr:
        """Z, the mass of `unnormalized`."""
        return self._run(self._timeout, lambda: self._scaled(self._log_scale, S.One))

    @property
    def density(self) -> Expr:
        law = self._law
        return self._run(self._timeout, lambda: where(self._on_region(law.density), law.condition))

    def marginal_likelihood(self, *, timeout: float | None = DEFAULT_TIMEOUT) -> Expr:
        """The probability, or the density, of the data in their order, under the prior scaled to mass 1."""
        if (log_scale := self._log_bayes_scale) is None:
            raise InputError(
                "the marginal likelihood is Bayes': it needs beta = n, delta = nu = 0 and no truth"
            )

        def work() -> Expr:
            if not is_zero((mass := mass_of(self.model)) - 1):
                raise InputError(f"the marginal likelihood needs a model of mass 1, but its mass is {mass}")
            if self._prior.condition is S.false:
                raise NoValueError("the prior is improper, so the marginal likelihood has no scale")
            return where(self._scaled(log_scale, self._prior.mass), self._prior.condition)

        return self._run(timeout, work)

    def mean(self, function: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Expr:
        """The mean of a parameter, or of a formula in the parameters."""
        formula = self._formula(function)
        return self._run(timeout, lambda: where(*self._moment(formula, f"the mean of {formula}")))

    def variance(self, function: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Expr:
        formula = self._formula(function)

        def work() -> Expr:
            mean = self._moment(formula, subject := f"the variance of {formula}")[0]
            centre = self._law.centre(mean)
            square, condition = self._moment((formula - centre) ** 2, subject)
            with assuming(*(one for one in And.make_args(condition) if one.is_Relational)):
                value = square - (self._moment(formula, subject)[0] - centre) ** 2
                value = tidied(value)
            return where(value, condition)

        return self._run(timeout, work)

    def mode(self, *, digits: int = 15, timeout: float | None = DEFAULT_TIMEOUT) -> dict[Symbol, Expr]:
        """Where the density is greatest: exact if that can be solved for, and else to `digits` digits."""
        check_digits(digits)
        law = self._law
        return self._run(timeout, lambda: global_minimum(-expand_log(law.kernel), list(law.region), digits))

    def interval(
        self,
        parameter: Any = None,
        level: Any = 0.95,
        *,
        digits: int = 15,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> tuple[Expr, Expr]:
        """The equal-tailed credible interval, to `digits` digits."""
        check_digits(digits)
        if isinstance(parameter, Real) and level == 0.95:
            parameter, level = None, parameter
        symbol, share = self._formula(parameter), exact(as_expression(level, "the level"))
        if symbol not in self.parameters:
            raise InputError(f"an interval is for one of the parameters {self.parameters}, not for {symbol}")
        if not (share.is_number and share.is_real and 0 < share < 1):
            raise InputError(f"the level must be a number between 0 and 1, such as 0.95, not {level}")
        law = self._law
        return self._run(timeout, lambda: quantiles.interval(law.kernel, law.region, symbol, share, digits))

    def probability(self, condition: Any, *, timeout: float | None = DEFAULT_TIMEOUT) -> Expr:
        """The probability of inequalities in the parameters, which may be joined by &, | and ~."""
        if isinstance(condition, Less | LessEqual):
            condition = (Lt if isinstance(condition, Less) else Le)(*condition.args[:2])
        if isinstance(condition, Symbol) or not isinstance(condition, bool | Boolean):
            raise InputError(f"expected an inequality in the parameters, such as a > 1, not {condition!r}")
        event = to_nnf(exact(S(condition)), simplify=False)
        if event.has(Eq, Ne):
            raise InputError("a posterior gives no mass to single values: ask for inequalities")
        check_symbols(self.model, event, "the condition")
        law = self._law

        def work() -> Expr:
            if event in (S.true, S.false):
                return S.One if event else S.Zero
            return where(law.share(integral_where(law.kernel, law.region, event)), law.condition)

        return self._run(timeout, work)

    def predictor(self, delta: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Member:
        """The density ⟨p^δ⟩^(1/δ), by default at the posterior's own δ. Its mass need not be 1.

        At δ = 1 it is Bayes' predictive density, and at δ = 0 it is exp⟨log p⟩.
        """
        order = self.delta if delta is None else checked_settings(1, delta, 0)[1]
        return self._run(timeout, lambda: predictor(self.model, self._law, order))

    def _run(self, timeout: float | None, work: Callable[[], T]) -> T:
        def informed() -> T:
            with assuming(*self._facts):
                return work()

        return within(timeout, informed)

    def _formula(self, function: Any) -> Expr:
        if function is None and len(self.parameters) > 1:
            raise InputError(f"say which of the parameters {self.parameters} is meant")
        if function is None:
            return self.parameters[0]
        named = {one.name: one for one in self.parameters}
        if isinstance(function, str) and function in named:
            return named[function]
        formula = exact(as_expression(function, "a function of the parameters"))
        check_symbols(self.model, formula, "the function")
        return formula

    def _moment(self, formula: Expr, subject: str) -> tuple[Expr, Basic]:
        value, condition = self._law.mean(formula)
        if condition is S.false or decide(condition) is False:
            raise NoValueError(f"{subject} does not exist under this posterior: its integral diverges")
        return value, condition

    def _scaled(self, log_scale: Expr, divisor: Expr) -> Expr:
        value = exp(log_scale) * self._law.mass / divisor
        return where(tidied(value), self._law.condition)

    def _on_region(self, formula: Expr) -> Expr:
        cuts = [one >= 0 for one in margins(self.region) if one not in margins(ranges(self.parameters))]
        return Piecewise((formula, And(*cuts)), (0, True))

    def __repr__(self) -> str:
        names = ", ".join(map(str, self.parameters))
        if self.name:
            return f"Posterior({names} ~ {self.name})"
        kernel = str(self._law.kernel)
        kernel = kernel if len(kernel) <= _LONGEST_SHOWN else f"{kernel[:_LONGEST_SHOWN]} ..."
        ends = ", ".join(f"{low} < {one} < {high}" for one, low, high in self.region)
        return f"Posterior(proportional to {kernel} on {ends})"

    def _sympy_(self) -> Basic:
        """What `latex` sets: the density of a named family, and otherwise its shape."""
        eta = Function("eta")(*self.parameters)
        if self.name:
            return Eq(eta, self.density, evaluate=False)
        return Proportional(eta, self._on_region(self._law.kernel))

    def _repr_latex_(self) -> str:
        names, match = ", ".join(map(as_latex, self.parameters)), self._law.match
        if match:
            values = ", ".join(as_latex(match.values[one]) for one in match.template.parameters)
            return rf"$\displaystyle {names} \sim \mathrm{{{match.template.title}}}\left({values}\right)$"
        ends = r", \quad ".join(" < ".join(map(as_latex, (low, one, high))) for one, low, high in self.region)
        return rf"$\displaystyle \eta({names}) \propto {as_latex(self._law.kernel)}, \quad {ends}$"
