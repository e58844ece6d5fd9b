"""A family of densities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Eq, Expr, Piecewise, S, Symbol, Tuple

from symign.calculus.supports import put
from symign.core.expressions import as_expression, as_list, exact
from symign.core.members import Member
from symign.core.samples import Sample, as_size, independent, unused
from symign.core.seam import Displayed, as_latex
from symign.models import checks
from symign.models.maps import checked_map
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError
from symign.runtime.guards import check_size

# A whole number up to this makes no factorial or power that is slow to work out.
_LARGE = 10**5


@dataclass(frozen=True, init=False, repr=False)
class Model(Displayed):
    """The densities that one formula gives as its `parameters` vary. They need not have mass 1.

    `support` is `(x, low, high)`, or a list of such, whose ends may hold parameters and other variables.
    A `discrete` model lives on the integers, ends included. Calling a model gives one member.

    >>> from sympy import exp, oo
    >>> from symign import Parameter
    >>> x, rate = Symbol("x", real=True), Parameter("rate", 0, oo)
    >>> exponential = Model(rate * exp(-rate * x), (x, 0, oo), [rate], name="Exp")
    >>> exponential(2), exponential(rate=0.5).density
    (Exp(2), exp(-x/2)/2)
    """

    density: Expr
    support: Tuple
    parameters: tuple[Symbol, ...]
    discrete: bool
    name: str

    def __init__(
        self, density: Any, support: Any, parameters: Any = (), discrete: bool = False, name: str = "p"
    ) -> None:
        self._fill(
            exact(as_expression(density, "a density")), as_support(support), parameters, discrete, name
        )
        checks.check_support(self.support, self.discrete)
        checks.check_parameters(self.density, self.support, self.parameters)
        checks.check_density(self.density, self.support, self.discrete)

    def _fill(self, density: Expr, support: Tuple, parameters: Any, discrete: bool, name: str) -> "Model":
        if not isinstance(name, str) or not name:
            raise InputError(f"a model's name must be a non-empty string, not {name!r}")
        if isinstance(parameters, set | frozenset) and len(parameters) > 1:
            raise InputError("the parameters need an order: give them as a list, not as a set")
        vars(self).update(
            density=density,
            support=support,
            parameters=tuple(as_list(parameters)),
            discrete=bool(discrete),
            name=name,
        )
        return self

    @classmethod
    def finite(
        cls, weights: Iterable[Any], parameters: Any = (), *, variable: Symbol | None = None, name: str = "p"
    ) -> "Model":
        """The model that gives the outcomes 0, 1, 2, ... these weights. The variable is the integer x."""
        table = [exact(as_expression(weight, "the weight of an outcome")) for weight in as_list(weights)]
        if not table:
            raise InputError("a finite model needs at least one outcome")
        if variable is None:
            taken = {symbol.name for weight in table for symbol in weight.free_symbols}
            variable = Symbol(unused("x", taken), integer=True)
        branches = [(weight, Eq(variable, k, evaluate=False)) for k, weight in enumerate(table[:-1])]
        density = Piecewise(*branches, (table[-1], True), evaluate=False) if branches else table[0]
        support = as_support((variable, 0, len(table) - 1))
        model = cls.__new__(cls)._fill(density, support, parameters, True, name)
        checks.check_support(support, True)
        checks.check_parameters(density, support, model.parameters)
        checks.check_weights(table)
        return model

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(limit[0] for limit in self.support)

    def __call__(self, *values: Any, **named: Any) -> Member:
        """The member with these values of the parameters, given in order or by name."""
        chosen = self._chosen(values, named)
        checks.check_values(chosen, self.variables)
        numbers = {one: value for one, value in chosen.items() if value.is_number}
        if large := {
            one: value for one, value in numbers.items() if value.is_Integer and abs(value) > _LARGE
        }:
            check_size(self.density, dict.fromkeys(numbers, 1) | large)
        density, support = put(self.density, chosen), put(self.support, chosen)
        if density.has(S.NaN, S.ComplexInfinity):
            raise InputError(f"the density {self.density} has no value at {chosen}")
        if support != self.support:
            checks.check_support(support, self.discrete)
        if numbers:
            checks.check_member(density, support, self.discrete)
        return Member(density, support, self.discrete, self.name, chosen.values())

    def _chosen(self, values: Sequence[Any], named: dict[str, Any]) -> dict[Symbol, Expr]:
        names = [parameter.name for parameter in self.parameters]
        listing = f"{len(names)} parameter{'s' * (len(names) != 1)} ({', '.join(names)})"
        for name in named:
            if name not in names:
                raise InputError(f"the model {self.name} has {listing}, and none is called {name}")
            if name in names[: len(values)]:
                raise InputError(f"{name} was given twice, by position and by name")
        if (count := len(values) + len(named)) != len(names):
            raise InputError(
                f"the model {self.name} has {listing}, but {count} came: give one value for each"
            )
        ordered = [*values, *(named[name] for name in names[len(values) :])]
        return {
            parameter: exact(as_expression(value, f"the value of {parameter.name}"))
            for parameter, value in zip(self.parameters, ordered, strict=True)
        }

    def require_ranges(self) -> None:
        """Refuse a model that is found to be no density somewhere in the range of a plain symbol."""
        single = self._single
        checks.check_ranges(single.density, single.support, self.discrete, self.parameters)

    def sample(self, size: Any) -> "SampleModel":
        """The model of `size` independent observations, with the same parameters. `size` may be a symbol."""
        count = as_size(size)
        if not count.is_integer or not count.is_positive:
            raise InputError(
                f"the size of a sample must be a positive integer, and {size} is not known to be one: "
                "declare it as Parameter('n', 0, oo, integer=True)"
            )
        if shared := count.free_symbols & {*self.parameters, *self._single.variables}:
            raise InputError(f"the size of a sample holds {shared.pop()}, which the model uses: rename it")
        return SampleModel(self._single, self._copies * count)

    def reparametrize(
        self, formulas: Mapping[Any, Any], parameters: Any, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> "Model":
        """The model in new `parameters`, with each old one replaced by its formula in them.

        An old parameter that stays needs no formula. Fewer parameters give a submodel.
        """
        single = self._single
        model = Model.__new__(Model)._fill(
            single.density, single.support, parameters, self.discrete, self.name
        )

        def work() -> Model:
            values = checked_map(formulas, self.parameters, model.parameters, single.variables)
            density, support = put(single.density, values), put(single.support, values)
            checks.check_parameters(density, support, model.parameters)
            checks.check_support(support, self.discrete)
            checks.check_density(density, support, self.discrete)
            return model._fill(density, support, model.parameters, self.discrete, self.name)

        changed = within(timeout, work)
        return changed if single is self else changed.sample(self._copies)

    _single = property(lambda self: self)
    _copies = property(lambda self: S.One)

    def __repr__(self) -> str:
        support = self.support[0] if len(self.support) == 1 else list(self.support)
        return f"Model({self.density}, {support}, {list(self.parameters)}{', discrete=True' * self.discrete})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self._latex(None)}$"

    def _latex(self, printer: Any) -> str:
        sign = r"\le" if self.discrete else "<"
        ends = (
            f" {sign} ".join(map(as_latex, (low, variable, high))) for variable, low, high in self.support
        )
        return r", \quad ".join([as_latex(self.density), *ends])


class SampleModel(Model):
    """`size` independent observations of the model `single`. Its density is written out only on demand."""

    single: Model
    size: Expr

    def __init__(self, single: Model, size: Expr) -> None:
        vars(self).update(
            single=single, size=size, parameters=single.parameters, discrete=single.discrete, name=single.name
        )

    _single = property(lambda self: self.single)
    _copies = property(lambda self: self.size)
    density = property(lambda self: self._joint.density)
    support = property(lambda self: self._joint.support)

    @cached_property
    def _joint(self) -> Member:
        return Sample(Member(self.single.density, self.single.support), self.size).value

    def __call__(self, *values: Any, **named: Any) -> Sample:
        return Sample(self.single(*values, **named), self.size)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SampleModel) and (self.single, self.size) == (other.single, other.size)

    def __hash__(self) -> int:
        return hash((self.single, self.size))

    def __repr__(self) -> str:
        return f"{self.single!r}.sample({self.size})"

    def _latex(self, printer: Any) -> str:
        return rf"\left[{self.single._latex(printer)}\right]^{{\otimes {as_latex(self.size)}}}"


def product(*models: Model) -> Model:
    """The model of independent variables, one from each model. A parameter that occurs in two is shared.

    Variables keep their names unless two models use the same one: then they are numbered, as x_1 and x_2.
    """
    if not models or not all(isinstance(model, Model) for model in models):
        raise InputError(f"a product is taken of one or more models, not of {models!r}")
    if len({model.discrete for model in models}) > 1:
        raise InputError("the models of a product must be all discrete or all continuous")
    density, support = independent([(model.density, model.support) for model in models])
    parameters = tuple(dict.fromkeys(parameter for model in models for parameter in model.parameters))
    checks.check_parameters(density, support, parameters)
    return Model.__new__(Model)._fill(density, support, parameters, models[0].discrete, "p")


def as_support(support: Any) -> Tuple:
    limits = as_list(support)
    if limits and isinstance(limits[0], Symbol):
        limits = [limits]
    rows = [as_list(limit) for limit in limits]
    if not rows or any(len(row) != 3 or not isinstance(row[0], Symbol) for row in rows):
        raise InputError(f"a support is (x, low, high), or a list of such, not {support!r}")
    return Tuple(
        *(Tuple(x, *(exact(as_expression(end, f"an end of {x.name}")) for end in ends)) for x, *ends in rows)
    )
