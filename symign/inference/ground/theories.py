"""A set of theories with its prior, and the finite tables that stand in for it."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from flint import arb, fmpq
from sympy import Expr, Integral, Rational, S, Sum, Symbol, ceiling, floor

from symign.calculus.integrate import closed_form
from symign.core.expressions import as_expression, as_list, exact
from symign.core.functionals import Mass
from symign.core.members import Member
from symign.core.parameters import Range, range_of
from symign.geometry.geometry import Geometry
from symign.inference.ground.iteration import Table
from symign.inference.ground.quadrature_nodes import (
    Curve,
    Node,
    curves,
    integer_nodes,
    is_whole_line,
    peak,
    real_nodes,
)
from symign.inference.laws.priors import refuse_atoms
from symign.models.model import Model
from symign.numerics.balls import ONE, ZERO, Value, as_ball
from symign.numerics.evaluate import evaluate
from symign.numerics.landscape import number
from symign.numerics.matrices import Vector, dot
from symign.runtime.errors import InputError, PrecisionError, UnsupportedError

_MOST_ENTRIES = 600_000


class Grid(NamedTuple):
    """`defect` is the relative error of the masses that the table gives to the prior and the theories."""

    table: Table
    theories: Sequence[Curve]
    outcomes: Sequence[Value]
    defect: arb


class Theories:
    """A finite list of members, or a model with one parameter."""

    def __init__(self, model: Any, prior: Any) -> None:
        self._given = model, prior
        self.parameter: Symbol | None = None
        if isinstance(model, Model):
            if len(model.parameters) != 1:
                raise UnsupportedError(
                    f"a ground state needs one parameter, and {model.name} has {len(model.parameters)}: "
                    "fix the others with reparametrize, or give a list of members"
                )
            (self.parameter,) = model.parameters
            self.members = [Member(model.density, model.support, model.discrete)]
        else:
            self.members = _members(model)
        _check_members(self.members, self.parameter)
        if self.parameter is None:
            self.weights = _weights(prior, len(self.members))
        else:
            self.span = range_of(self.parameter)
            self.prior, self.prior_mass = _density(prior, model, self.parameter)
        self.discrete = self.members[0].discrete
        self.ends = sorted({end for member in self.members for end in member.support[0][1:]})
        self.has_finite_outcomes = self.discrete and all(end.is_finite for end in self.ends)
        self.is_exact = self.has_finite_outcomes and self.parameter is None
        self.is_single = (
            self.parameter is None
            and len(
                {
                    member.args[:2]
                    for member, weight in zip(self.members, self.weights, strict=True)
                    if weight != 0
                }
            )
            == 1
        )
        self._masses = [closed_form(Mass(member)) for member in self.members]
        inputs = [self.parameter] if self.parameter else []
        self._curves = [curves(one.density, one.variables[0], inputs) for one in self.members]

    def __reduce__(self) -> tuple[type, tuple[Any, Any]]:
        return Theories, self._given

    def mass_at(self, value: Value) -> arb:
        return curves(self._masses[0], self.parameter)()(value)

    def theory(self, *values: Value, index: int = 0) -> Curve:
        _, low, high = self.members[index].support[0]
        first, last = (number(end) if end.is_finite else arb(float(end)) for end in (low, high))
        curve = self._curves[index](*values)
        return lambda x: ZERO if as_ball(x) < first or as_ball(x) > last else curve(x)

    def grid(self, level: int, digits: int, settings: Vector) -> Grid:
        """Each level has a finer step and reaches further into the tails."""
        step, small = arb(0.25 / 1.5**level), arb(10) ** -(digits + 5 + 2 * level)
        if self.parameter is None:
            kept = [k for k, weight in enumerate(self.weights) if weight != 0]
            theories = [self.theory(index=k) for k in kept]
            prior = [number(self.weights[k]) for k in kept]
            masses, defect = [number(self._masses[k]) for k in kept], ZERO
        else:
            density = curves(self.prior, self.parameter)()
            nodes = [(v, (density(v) * cell).mid()) for v, cell in self._values(density, step, small)]
            values, prior = [v for v, w in nodes if w > 0], [w for _, w in nodes if w > 0]
            theories = list(map(self.theory, values))
            masses = list(map(curves(self._masses[0], self.parameter)(), values))
            defect = abs(sum(prior, ZERO) / number(self.prior_mass) - 1) if prior else ONE
        columns: dict[Any, list[arb]] = {}

        def column(x: Value) -> list[arb]:
            key = x if type(x) is fmpq else x.mid().man_exp()
            if key not in columns:
                if len(columns) * len(theories) > _MOST_ENTRIES:
                    raise PrecisionError(
                        f"{digits} digits were not confirmed within {_MOST_ENTRIES} grid points: ask for "
                        "fewer digits, narrow the prior, or give a list of members"
                    )
                columns[key] = [theory(x) for theory in theories]
            return columns[key]

        outcomes = self._outcomes(lambda x: dot(column(x), prior).mid(), theories, step, small)
        points, cells = zip(*outcomes, strict=True)
        table = Table(list(zip(*map(column, points), strict=True)), cells, prior, settings)
        if any(mass.is_zero() for mass in masses):
            raise InputError("a theory has mass 0: each needs a positive weight somewhere")
        missed = [abs(found - mass) for found, mass in zip(table.masses, masses, strict=True)]
        return Grid(table, theories, points, defect + dot(missed, prior) / dot(masses, prior))

    def _values(self, density: Curve, step: arb, small: arb) -> list[Node]:
        if self.span.integer:
            return integer_nodes(density, *_integer_ends(self.span), [], small)
        return real_nodes(density, self.span[:2], step, small)

    def _outcomes(self, mixture: Curve, theories: Sequence[Curve], step: arb, small: arb) -> list[Node]:
        low, high = self.ends[0], self.ends[-1]
        if self.discrete:
            marks = [int(end) for end in self.ends if end.is_finite]
            if self.parameter is None and not self.has_finite_outcomes:
                ladder = [sign * round(1.2**k) for k in range(47) for sign in (1, -1)]
                marks += [max([0, *ladder], key=partial(_at_integer, theory)) for theory in theories]
            return integer_nodes(mixture, low, high, marks, small)
        if self.parameter is None and self.ends == [low, high] and is_whole_line(low, high):
            # Theories may lie far apart, and nodes crowd towards a cut.
            peaks = {point.man_exp(): point for point in map(peak, theories)}
            return real_nodes(mixture, [low, *sorted(peaks.values()), high], step, small)
        return real_nodes(mixture, self.ends, step, small)


def _at_integer(theory: Curve, k: int) -> arb:
    return theory(fmpq(k))


def _integer_ends(span: Range) -> tuple[Expr, Expr]:
    low = ceiling(span.low) if span[2] else floor(span.low) + 1
    high = floor(span.high) if span[3] else ceiling(span.high) - 1
    return low, high


def _members(theories: Any) -> list[Member]:
    listed = as_list(theories)
    if listed and all(isinstance(one, Member) for one in listed):
        return listed
    rows = [as_list(one) for one in listed]
    if not rows or any(
        row == [one] and not isinstance(one, list) for row, one in zip(rows, listed, strict=True)
    ):
        raise InputError(f"expected a model, a list of members or a list of weight lists, not {theories!r}")
    if len(sizes := {len(row) for row in rows}) > 1:
        raise InputError(f"each theory needs a weight for every outcome, but the lengths are {sorted(sizes)}")
    return [Model.finite(row)() for row in rows]


def _check_members(members: Sequence[Member], parameter: Symbol | None) -> None:
    if len({member.discrete for member in members}) > 1:
        raise InputError("the theories must be all discrete or all continuous")
    for member in members:
        if len(member.support) > 1:
            raise UnsupportedError("a ground state needs theories of one variable")
        _check_known(member.density.free_symbols - {*member.variables, parameter})
        if parameter in member.support.free_symbols:
            raise UnsupportedError(f"the support moves with {parameter}: give a list of members instead")
        _check_known(member.support.free_symbols - {*member.variables})


def _check_known(symbols: set[Symbol]) -> None:
    if symbols:
        raise InputError(f"a ground state is numerical, so give a value for {min(map(str, symbols))}")


def _weights(prior: Any, size: int) -> list[Expr]:
    if prior is None:
        return [Rational(1, size)] * size
    weights = [exact(as_expression(weight, "a prior weight")) for weight in as_list(prior)]
    if len(weights) != size:
        raise InputError(f"the prior needs {size} weights, one for each theory, but {len(weights)} came")
    if not all(weight.is_number and weight.is_nonnegative for weight in weights) or not any(weights):
        raise InputError(
            f"the prior's weights must be finite numbers, none negative and not all 0: {weights}"
        )
    return weights


def _density(prior: Any, model: Model, parameter: Symbol) -> tuple[Expr, Expr]:
    """The prior and its mass. Only Jeffreys' prior is normalised."""
    span = range_of(parameter)
    _check_known(span.low.free_symbols | span.high.free_symbols)
    if prior is None:
        if span.integer:
            raise InputError(f"the integer {parameter} has no Jeffreys' prior: give a prior")
        density = Geometry(model, timeout=None).volume_element
    elif isinstance(prior, Member):
        if prior.discrete != span.integer:
            raise InputError(f"the prior {prior} and {parameter} must be both discrete or both continuous")
        density = prior.at(parameter)
    else:
        density = exact(as_expression(prior, "the prior"))
    refuse_atoms(density)
    _check_known(density.free_symbols - {parameter})
    total = (
        Sum(density, (parameter, *_integer_ends(span)))
        if span.integer
        else Integral(density, (parameter, *span[:2]))
    )
    mass = closed_form(total)
    size = evaluate(mass, 5)
    if not size.is_positive:
        raise InputError(
            f"the prior {density} has mass {size}, and the iteration starts from its centre: "
            f"give a prior of finite, positive mass, or narrow the range of {parameter}"
        )
    return (density / mass, S.One) if prior is None else (density, mass)
