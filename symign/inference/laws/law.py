"""The distribution that a kernel defines on a region: its mass and its means, where they are finite."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from flint import arb
from sympy import Abs, Add, And, Basic, Expr, Integral, Not, Or, Piecewise, Pow, S, Sum, Symbol

from symign.algebra.asymptotics import Tail, tail
from symign.algebra.continuity import has_no_singular_point
from symign.algebra.inspection import NOT_FINITE
from symign.algebra.signs import assuming, refine
from symign.algebra.tidy import tidy
from symign.calculus.integrate import closed_form
from symign.calculus.supports import put
from symign.core.expressions import exact
from symign.core.parameters import Range, fresh
from symign.geometry.regions import Region, free_ends, inner_point, integral
from symign.inference.evidence.data_sums import DataSum
from symign.inference.evidence.overlap import Overlap
from symign.inference.laws.conjugate import Match, recognised
from symign.numerics.balls import as_float
from symign.numerics.evaluate import enclose
from symign.runtime.errors import NoValueError, PrecisionError, UnsupportedError

_ROUGH_DIGITS, _USUAL_DIGITS, _HIGHEST_DEGREE, _MOST_PARTS = 3, 18, 5000, 12
_CENTRE_DIGITS, _FAR = 6, 200
# An incomplete gamma or beta function of whole order is written out, with a term for each degree.
_HIGHEST_INCOMPLETE_DEGREE = 200


@dataclass(frozen=True)
class Law:
    """The density proportional to `kernel` on `region`.

    `envelope`, if given, is a simpler kernel whose ratio to this one is bounded above and away from zero,
    so that the same integrals are finite for both.
    """

    kernel: Expr
    region: Region
    envelope: "Law | None" = None
    # By the function that is averaged: a variance asks for the mean again, and each mean for the mass.
    _integrals: dict[Expr, Expr] = field(default_factory=dict, compare=False, repr=False)
    _conditions: dict[Expr, Basic] = field(default_factory=dict, compare=False, repr=False)

    @property
    def variables(self) -> list[Symbol]:
        return [variable for variable, _, _ in self.region]

    @cached_property
    def match(self) -> Match | None:
        return recognised(self.kernel, self.region)

    @cached_property
    def condition(self) -> Basic:
        """What free symbols must meet for a finite mass, as far as is known. False if it is infinite."""
        return self.match.condition if self.match else self._condition_for(S.One)

    @cached_property
    def mass(self) -> Expr:
        if self.match is None:
            return _finite_part(self._integral(S.One))[0]
        ratio = tidy(self.kernel / self.match.member.density)
        return tidy(put(ratio, inner_point(self.region))) if ratio.has(*self.variables) else ratio

    def share(self, inert: Expr) -> Expr:
        """An integral of the kernel over its mass."""
        part = self._closed(inert, _HIGHEST_INCOMPLETE_DEGREE)
        if part == inert and self.match:
            return part / integral(self.kernel, self.region)
        return tidied(part * self.reciprocal)

    @cached_property
    def density(self) -> Expr:
        return self.match.member.density if self.match else self.kernel * self.reciprocal

    def mean(self, function: Expr) -> tuple[Expr, Basic]:
        """The mean, and the condition under which it exists, which may be false."""
        if not function.has(*self.variables):
            return function, self.condition
        value, condition = self._mean_in_family(function) or self._mean_by_integral(function)
        return value, And(condition, self.condition)

    def _mean_in_family(self, function: Expr) -> tuple[Expr, Basic] | None:
        """The family's formula, which is as quick for a million observations as for one."""
        if self.match is None:
            return None
        template, values = self.match.template, self.match.values
        own = put(function, {variable: name for name, variable in self.match.variables.items()})
        general = closed_form(integral(own * template.density, template.support))
        with assuming(*(one for one in And.make_args(self.condition) if one.is_Relational)):
            value, condition = _finite_part(refine(put(general, values)))
        if value.has(Integral) or (condition is S.false and not general.has(S.Infinity, S.NegativeInfinity)):
            return None
        return tidy(value), condition

    def _mean_by_integral(self, function: Expr) -> tuple[Expr, Basic]:
        if function not in self._conditions:
            self._conditions[function] = self._condition_for(function)
        if (condition := self._conditions[function]) is S.false:
            return S.NaN, condition
        return tidied(_finite_part(self._integral(function))[0] * self.reciprocal), condition

    def _integral(self, function: Expr) -> Expr:
        if function not in self._integrals:
            inert = integral(function * self.kernel, self.region)
            # Where the mass is left to quadrature, so is every mean.
            is_open = function != 1 and not inert.free_symbols and not self.match and self.mass.has(Integral)
            self._integrals[function] = inert if is_open else self._closed(inert, _HIGHEST_DEGREE)
        return self._integrals[function]

    def _closed(self, inert: Expr, highest: int) -> Expr:
        """An integral of the kernel in closed form, unless it has none itself or that would be huge."""
        degrees = (abs(power.exp) for power in self.kernel.atoms(Pow) if power.exp.is_Rational)
        nodes = (self.kernel, *self.kernel.atoms(Add))
        is_long = any(sum(part.has(*self.variables) for part in one.args) > _MOST_PARTS for one in nodes)
        if self._holds(Integral, Sum, Overlap, DataSum) or is_long or max(degrees, default=0) > highest:
            return inert
        return closed_form(inert)

    @cached_property
    def _probing_digits(self) -> int:
        """A single integral costs little more in full, and is then known when its digits are asked for."""
        is_nested = len(self.region) > 1 or self._holds(Integral, Sum, Overlap)
        return _ROUGH_DIGITS if is_nested else _USUAL_DIGITS

    def centre(self, mean: Expr) -> Expr:
        """A short fraction near a mean that needs quadrature, about which a variance does not cancel."""
        if mean.has(Integral) and not mean.free_symbols:
            with suppress(PrecisionError, UnsupportedError):
                ball = enclose(mean, self._probing_digits)
                if isinstance(ball, arb) and not ball.contains(0) and abs(ball.abs_upper().log()) < _FAR:
                    return exact(as_float(ball, _CENTRE_DIGITS))
        return S.Zero

    def _holds(self, *kinds: type) -> bool:
        return any(node.free_symbols & {*self.variables} for node in self.kernel.atoms(*kinds))

    def _condition_for(self, function: Expr) -> Basic:
        if self.envelope:
            return self.envelope.condition if function == 1 else self.envelope.mean(function)[1]
        value, condition = _finite_part(self._integral(function))
        if condition is S.false or not value.has(Integral):
            return condition
        ends = self._ends(function)
        if Tail.PLUS_INFINITY in ends:
            return S.false
        if value.free_symbols or self._converges(function, ends):
            return condition
        try:
            with suppress(PrecisionError, UnsupportedError):
                return S(not isinstance(enclose(value, self._probing_digits), Basic))
        except NoValueError:
            return S.false
        return condition

    def _ends(self, function: Expr) -> list[Tail]:
        return [_tail(function, self.kernel, *end) for end in free_ends(self.region)]

    def _converges(self, function: Expr, ends: list[Tail]) -> bool:
        if len(self.region) > 1 or set(ends) != {Tail.CONVERGES}:
            return False
        (variable, low, high), formula = self.region[0], function * self.kernel
        inside = fresh(variable.name, Range(low, high), formula)
        return has_no_singular_point(put(formula, {variable: inside}), inside)

    @cached_property
    def reciprocal(self) -> Expr:
        """1/mass. If values given later may make the mass infinite, it is written to be oo/oo then, not 0."""
        mass, simple = self.mass, self.envelope or self
        is_open = mass.has(Integral) and simple.mass.has(Integral) and simple.mass.free_symbols
        if is_open and not simple._converges(S.One, simple._ends(S.One)):
            return (mass + 1) / (mass**2 + mass)
        return 1 / mass


@lru_cache(maxsize=256)
def _plain_tail(body: Expr, variable: Symbol, end: Expr, side: str) -> Tail:
    return tail(body, variable, end, side)


def _tail(function: Expr, kernel: Expr, variable: Symbol, end: Expr, side: str) -> Tail:
    """A polynomial is bounded at a finite end, so there the kernel's own convergence is enough."""
    is_bounded = kernel.free_symbols == {variable} and end.is_Rational and function.is_polynomial(variable)
    if is_bounded and _plain_tail(kernel, variable, end, side) is Tail.CONVERGES:
        return Tail.CONVERGES
    return tail(Abs(function) * kernel, variable, end, side)


def where(value: Expr, condition: Basic) -> Expr:
    """`value`, which becomes nan if a substitution breaks the condition."""
    return value if condition is S.true else Piecewise((value, condition))


def tidied(value: Expr) -> Expr:
    return value if value.has(Integral) else tidy(value)


def _finite_part(value: Expr) -> tuple[Expr, Basic]:
    """The branches that are not infinite, and the condition for being on one."""
    if value in NOT_FINITE:
        return S.NaN, S.false
    if not isinstance(value, Piecewise):
        return value, S.true
    branches, cases, earlier = [], [], S.true
    for branch, case in value.args:
        part, condition = _finite_part(branch)
        if condition is not S.false:
            branches.append((part, case))
            cases.append(And(earlier, case, condition))
        earlier = And(earlier, Not(case))
    if not branches:
        return S.NaN, S.false
    everywhere = len(branches) == len(value.args) and not any(one.expr.is_Piecewise for one in value.args)
    condition = S.true if everywhere and earlier is S.false else Or(*cases)
    return Piecewise(*branches[:-1], (branches[-1][0], True)), condition
