"""Masses, means, deviations and entropies, of abstract densities and of members alike."""

from typing import Any, Self

from sympy import Eq, Expr, Piecewise, S, Tuple, log, piecewise_fold

from symign.core import seam
from symign.core.expressions import as_expression, by_name, exact
from symign.core.members import Member, free_members
from symign.core.parameters import fresh, range_of
from symign.core.random_variables import as_member, is_random, random_parts
from symign.core.samples import OfCopies, Sample
from symign.core.spaces import Empirical, Functional, SpaceIntegral, as_over, home_spaces, names_of, settle
from symign.runtime.errors import InputError


class Mass(Functional):
    """c_f, the integral of a density."""

    def __new__(cls, density: Any, over: Any = None) -> "Mass":
        return _of_samples(cls, [], [density], over) or super().__new__(cls, *_with_domain([density], over))

    density = property(lambda self: self.args[0])

    def definition(self) -> Expr:
        return SpaceIntegral(self.density, self.over)

    def _eval_is_extended_positive(self) -> bool | None:
        return self.definition().is_extended_positive

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self.definition().is_extended_nonnegative


class Mean(Functional):
    """⟨f⟩_η, the integral of f·η. It is the expectation of f when η has mass 1."""

    def __new__(cls, function: Any, weight: Any, over: Any = None) -> "Mean":
        function = _written_out(as_expression(function, "the function of a mean"))
        is_chosen = over is not None
        density, over = _with_domain([weight], over)
        if isinstance(weight, Expr) and is_random(weight):
            function = function.xreplace({weight: over[0]})
        if not is_chosen:
            function = by_name(function, [one for one in over if one.is_Symbol], density)
        if strangers := random_parts(function):
            raise InputError(
                f"the function holds the random variable {strangers[0]}, which is not the weight"
            )
        return super().__new__(cls, _aligned(function, over), density, over)

    function = property(lambda self: self.args[0])
    weight = property(lambda self: self.args[1])

    def definition(self) -> Expr:
        return SpaceIntegral(self.function * self.weight, self.over)

    def _eval_is_extended_positive(self) -> bool | None:
        return self.definition().is_extended_positive

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self.definition().is_extended_nonnegative

    def _eval_is_extended_real(self) -> bool | None:
        return self.definition().is_extended_real


class _Divergence(Functional):
    """A functional of an order and two densities."""

    def __new__(cls, order: Any, p: Any, q: Any, over: Any = None) -> Self:
        order = _as_order(order)
        return _of_samples(cls, [order], [p, q], over) or super().__new__(
            cls, order, *_with_domain([p, q], over)
        )

    order = property(lambda self: self.args[0])
    p = property(lambda self: self.args[1])
    q = property(lambda self: self.args[2])


class Deviation(_Divergence):
    """I_δ(p : q) = ∫ [δp + (1−δ)q − p^δ q^(1−δ)] / (δ(1−δ)), for real δ. Orders 0 and 1 are limits."""

    is_extended_nonnegative = True

    def definition(self) -> Expr:
        """For a symbolic order, the formula that holds away from 0 and 1."""
        order, p, q, over = self.args
        if order == 0:
            return Deviation(1, q, p, over).definition()
        if order == 1:
            return SpaceIntegral(q - p + p * log(p / q), over)
        means_gap = order * p + (1 - order) * q - p**order * q ** (1 - order)
        return SpaceIntegral(means_gap, over) / (order * (1 - order))


class Entropy(Functional):
    """−∫ p log p, with respect to the reference measure."""

    is_extended_real = True

    def __new__(cls, density: Any, over: Any = None) -> "Entropy":
        return _of_samples(cls, [], [density], over) or super().__new__(cls, *_with_domain([density], over))

    density = property(lambda self: self.args[0])

    def definition(self) -> Expr:
        return -SpaceIntegral(self.density * log(self.density), self.over)


class Renyi(_Divergence):
    """log(∫ p^α q^(1−α) / ∫ p) / (α − 1): Rényi's divergence, with his rule for a p whose mass is not 1."""

    is_extended_real = True

    def definition(self) -> Expr:
        """For a symbolic order, the formula that holds away from 1."""
        order, p, q, over = self.args
        if order == 1:
            return SpaceIntegral(p * log(p / q), over) / SpaceIntegral(p, over)
        return log(SpaceIntegral(p**order * q ** (1 - order), over) / SpaceIntegral(p, over)) / (order - 1)


class OfSamples(OfCopies):
    """A mass, an entropy or a divergence of samples, held as the same functional of one observation."""

    single = property(lambda self: self.args[0])
    name = property(lambda self: f"{type(self.single).__name__}({', '.join(map(str, self.operands))})")

    @property
    def operands(self) -> list[Expr]:
        return [Sample(one, self.size) if isinstance(one, Member) else one for one in self.single.operands]

    @property
    def value(self) -> Expr:
        one, n = self.args
        if isinstance(one, Mass):
            return one**n
        if isinstance(one, Renyi):
            return n * one
        if isinstance(one, Entropy):
            return n * Mass(one.density) ** (n - 1) * one
        return self._deviation([(one, S.true)])

    def doit(self, **hints: Any) -> Expr:
        return self.for_any_size(lambda node: node._carried_out(**hints))

    def _carried_out(self, **hints: Any) -> Expr:
        if isinstance(self.single, Deviation) and self.single.order not in (0, 1):
            # Where one observation gives oo so do all, and that must be known before any arithmetic.
            one = piecewise_fold(self.single.doit(**hints))
            if not one.has(Functional):
                cases = one.args if isinstance(one, Piecewise) else [(one, S.true)]
                return seam.carry_out(self._deviation(cases), **hints)
        return seam.carry_out(self, **hints)

    def _deviation(self, cases: Any) -> Expr:
        """The deviation of the samples, from that of one observation under each condition."""
        (order, p, q), n = self.single.operands, self.size
        if p == q:
            return S.Zero
        branches = [
            (Mass(v) ** n - Mass(u) ** n + n * Mass(u) ** n * Renyi(1, u, v), Eq(order, end))
            for end, u, v in ((0, q, p), (1, p, q))
            if not order.is_Symbol
            or all(fact.doit() is not S.false for fact in range_of(order).relations(end))
        ]
        weight = order * (1 - order)
        for one, condition in cases if weight != 0 else ():
            overlap = order * Mass(p) + (1 - order) * Mass(q) - weight * one
            gap = order * Mass(p) ** n + (1 - order) * Mass(q) ** n - overlap**n
            branches.append((one if one is S.Infinity else gap / weight, condition))
        return Piecewise(*branches)


def _of_samples(kind: type, orders: list[Expr], densities: list[Any], over: Any) -> Any:
    """The functional, if its densities are samples of one size."""
    if over is not None or not all(isinstance(density, Sample) for density in densities):
        return None
    sizes = {density.size for density in densities}
    members = [density.member for density in densities]
    if len(sizes) > 1 or len({len(member.support) for member in members}) > 1:
        return None
    return OfSamples(kind(*orders, *members), sizes.pop())


def as_density(density: Any) -> Expr:
    """A density in which samples and random variables have become members."""
    expression = as_expression(density, "a density")
    if is_random(expression):
        return as_member(expression)
    if random_parts(expression):
        raise InputError(f"{expression} is a function of random variables, not a density: use Model")
    return _written_out(expression)


def _written_out(expression: Expr) -> Expr:
    return expression.xreplace({sample: sample.value for sample in expression.atoms(Sample)})


def KL(p: Any, q: Any, over: Any = None) -> Deviation:
    """I_1(p : q) = ∫ (q − p + p log p/q), which is ∫ p log p/q when the masses agree."""
    return Deviation(1, p, q, over)


def coordinates(order: Any, density: Any) -> Expr:
    """The δ-coordinates of a density: p^δ/δ, and log p at δ = 0."""
    order, density = _as_order(order), as_density(density)
    return log(density) if order == 0 else density**order / order


def _as_order(order: Any) -> Expr:
    order = exact(as_expression(order, "an order"))
    if order is S.NaN or order.is_finite is False or order.is_extended_real is False:
        raise InputError(f"an order must be a finite real number, not {order}")
    return order


def _with_domain(densities: list[Any], over: Any) -> tuple[Any, ...]:
    """The densities, followed by what they are integrated over."""
    sides = [as_density(density) for density in densities]
    if over is None:
        for side in sides:
            if side.is_extended_negative:
                raise InputError(f"a density cannot be negative, but {side} is")
    over = _default_domain(sides) if over is None else as_over(over)
    return (*(_aligned(side, over) for side in sides), over)


def _default_domain(sides: list[Expr]) -> Tuple:
    members = [member for side in sides for member in free_members(side)]
    # Data take the space of the other side.
    placed = [side for side in sides if not (isinstance(side, Empirical) and not side.home)]
    if members:
        for side in placed:
            if not free_members(side) or home_spaces(side):
                raise InputError(f"{members[0]} is a member of a model, but {side} is not: use specialize")
        if len({(len(member.support), member.discrete) for member in members}) > 1:
            kinds = ", ".join(
                f"{one} is {'discrete' if one.discrete else 'continuous'} in {names_of(one.variables)}"
                for one in members
            )
            raise InputError(f"the densities are on different spaces: {kinds}")
        # SymPy simplifies with a variable's sign, so the others are rewritten in the least restricted one.
        variables = min((member.variables for member in members), key=_restrictions)
        # An observation may be called x too.
        data = Tuple(*(node.data for side in sides for node in side.atoms(Empirical)))
        return Tuple(*(fresh(x.name, range_of(x), *sides) if data.has(x) else x for x in variables))
    homes = [home_spaces(side) for side in placed]
    if len(set(homes)) > 1:
        where = ", but ".join(
            f"{side} is on {names_of(home)}" for side, home in zip(placed, homes, strict=True)
        )
        raise InputError(f"the densities are on different spaces: {where}")
    if not homes or not homes[0]:
        raise InputError(f"{sides[0]} is not a density on any space: say what to integrate over, with over=")
    return as_over(homes[0])


def _restrictions(variables: Tuple) -> int:
    return sum(len(range_of(variable).relations(variable)) for variable in variables)


def _aligned(expression: Expr, over: Tuple) -> Expr:
    """`expression` with its data on the space `over`, or with its members in the variables `over`."""
    strangers = [
        member
        for member in free_members(expression)
        if over[0].is_Symbol and len(member.support) == len(over) and member.variables != over
    ]
    return settle(expression, over).xreplace({member: _in_step(member, over) for member in strangers})


def _in_step(member: Member, over: Tuple) -> Member:
    """Variables go by name if the names are the same, and otherwise by position."""
    limits = {limit[0].name: limit for limit in member.support}
    if set(limits) == {variable.name for variable in over}:
        member = member.func(member.density, [limits[one.name] for one in over], *member.args[2:])
    return member.in_variables(over)
