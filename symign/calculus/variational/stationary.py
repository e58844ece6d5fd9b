"""Solving the stationarity conditions of a Lagrangian, and eliminating its multipliers."""

from dataclasses import replace
from operator import methodcaller

from sympy import Basic, Expr, Ge, Gt, Symbol, pretty

from symign.algebra.abstract import abstract_is_zero, abstract_normal, splitter_over, with_canonical_integrals
from symign.algebra.folding import folded
from symign.algebra.monomials import product_of
from symign.algebra.signs import assuming, is_nonzero
from symign.calculus.variational.constraints import Constraint
from symign.calculus.variational.isolate import Root, isolate
from symign.calculus.variational.provisos import with_sides
from symign.calculus.variational.variation import outermost_nodes
from symign.core.claims import Equal
from symign.core.spaces import Field, SpaceIntegral, varies_over
from symign.core.steps import Step
from symign.runtime.errors import InputError


class InfeasibleError(InputError):
    """No stationary point meets the constraints."""


class System:
    """The conditions `slopes[unknown]` = 0 and the constraints, solved as far as exact steps go.

    `updates` gives each unknown that could be isolated, perhaps in terms of others. `slopes` and
    `constraints` keep what is still unsolved.
    """

    def __init__(self, slopes: dict[Symbol, Expr], constraints: list[Constraint], like: Expr) -> None:
        self.slopes = dict(slopes)
        self.constraints = list(constraints)
        self.updates: dict[Symbol, Expr] = {}
        self.multipliers: dict[Symbol, Expr] = {}
        self.conditions: list[Basic] = []
        self.steps: list[Step] = []
        self._unknowns = list(slopes)
        self._like = like
        for unknown in self._unknowns:
            self._solve_for(unknown)
        for constraint in constraints:
            self._eliminate(constraint)

    @property
    def is_solved(self) -> bool:
        return not self.slopes and not any(value.has(*self._unknowns) for value in self.updates.values())

    @property
    def left_in(self) -> list[Symbol]:
        """The multipliers that were not eliminated."""
        return [constraint.multiplier for constraint in self.constraints]

    def equations(self) -> list[Equal]:
        """The optimality conditions, each as far as it was solved."""
        conditions = [
            Equal(unknown, self.updates[unknown])
            if unknown in self.updates
            else Equal(self.slopes[unknown], 0)
            for unknown in self._unknowns
        ]
        if not self.is_solved:
            return conditions + [constraint.claim for constraint in self.constraints]
        return conditions + [
            Equal(*(self._folded(side.xreplace(self.updates)) for side in constraint.claim.args))
            for constraint in self.constraints
        ]

    def _folded(self, expression: Expr) -> Expr:
        return folded(expression, like=self._like)

    def _solve_for(self, unknown: Symbol) -> None:
        slope = with_canonical_integrals(self.slopes[unknown])
        integrals = {node: _stand_in(node) for node in outermost_nodes(slope, unknown)}
        root = isolate(slope.xreplace(integrals), unknown)
        if root is None or not varies_over(root.value) <= varies_over(unknown) | varies_over(self._like):
            return
        back = {constant: node for node, constant in integrals.items()}
        self._record(f"solve for {pretty(unknown, use_unicode=True)}", unknown, root.value.xreplace(back))
        root = self._normalised(unknown, root, back) or _self_consistent(unknown, root, back)
        value = self._folded(root.value.xreplace(back))
        own = {} if value.has(unknown) else {unknown: value}
        self.conditions += [
            with_sides(one, lambda side: side.xreplace(back).xreplace(own)) for one in root.conditions
        ]
        self._record("put in the constants", unknown, value)
        del self.slopes[unknown]
        self.updates[unknown] = value
        # Among parameters this is elimination. Coupled functions are better left as a pair of updates.
        if not value.has(unknown) and not (isinstance(unknown, Field) and value.has(*self._unknowns)):
            self._substitute(unknown, value)

    def _normalised(self, unknown: Symbol, root: Root, integrals: dict[Symbol, Expr]) -> Root | None:
        """The root scaled to its required mass, if the constants in it only set its scale."""
        constraint = next((one for one in self.constraints if one.mass_of(unknown) is not None), None)
        if constraint is None:
            return None
        terms = splitter_over(frozenset(unknown.home)).terms(root.value)
        shape = product_of(next(iter(terms)))
        if len(terms) != 1 or shape.has(constraint.multiplier, *integrals):
            return None
        mass = constraint.mass_of(unknown)
        value = mass * shape / SpaceIntegral(shape, unknown.home)
        # The candidate is stationary if the multiplier that it calls for is constant on the space.
        needed = isolate(
            abstract_normal(self.slopes[unknown].xreplace({unknown: value})), constraint.multiplier
        )
        if needed is None or needed.conditions or not varies_over(needed.value).isdisjoint(unknown.home):
            return None
        self.constraints.remove(constraint)
        self._found_multiplier(constraint, needed.value)
        kept = [one for one in root.conditions if not one.has(constraint.multiplier, *integrals)]
        return Root(value, tuple(kept))

    def _eliminate(self, constraint: Constraint) -> None:
        if constraint not in self.constraints or not self.is_solved:
            return
        inequalities = [one for one in self.conditions if isinstance(one, Gt | Ge)]
        with assuming(*inequalities):
            gap = abstract_normal(constraint.gap.xreplace(self.updates))
            if abstract_is_zero(gap):
                return
            if is_nonzero(gap):
                raise InfeasibleError(
                    f"no stationary point meets the constraint {constraint.claim} and the others"
                )
            for other in self.constraints:
                multiplier = other.multiplier
                root = None if outermost_nodes(gap, multiplier) else isolate(gap, multiplier)
                if root and varies_over(root.value) <= varies_over(multiplier):
                    break
            else:
                return
        # The constraint that is left takes over the multiplier that is left.
        self.constraints = [
            replace(one, multiplier=constraint.multiplier) if one == other else one
            for one in self.constraints
            if one != constraint
        ]
        self.conditions += root.conditions
        self._found_multiplier(other, root.value)
        for unknown, value in self.updates.items():
            self._record("put the multiplier back", unknown, value)

    def _found_multiplier(self, constraint: Constraint, value: Expr) -> None:
        multiplier, value = constraint.multiplier, self._folded(value)
        self._record("the constraint fixes its multiplier", multiplier, value)
        self._substitute(multiplier, value)
        self.multipliers[multiplier] = value

    def _substitute(self, symbol: Symbol, value: Expr) -> None:
        for table in (self.slopes, self.updates, self.multipliers):
            for key, expression in table.items():
                if key != symbol and expression.has(symbol):
                    table[key] = self._folded(expression.xreplace({symbol: value}))
        self.conditions = [
            with_sides(one, lambda side: side.xreplace({symbol: value})) for one in self.conditions
        ]

    def _record(self, reason: str, symbol: Symbol, value: Expr) -> None:
        equation = Equal(symbol, self._folded(value))
        if all(step.formula != equation for step in self.steps):
            self.steps.append(Step(reason, equation))


def _stand_in(integral: Expr) -> Symbol:
    """A symbol for an integral of the unknown, which is constant while one solves point by point."""
    positive = bool(integral.is_extended_positive)
    return Field(f"value of {integral}", varies_over(integral), positive=positive)


def _self_consistent(unknown: Symbol, root: Root, integrals: dict[Symbol, Expr]) -> Root:
    """The root with its integrals of the unknown worked out, if each one's own equation can be solved."""
    solved = root
    for constant, integral in integrals.items():
        gap = abstract_normal(integral.xreplace({unknown: solved.value})) - constant
        found = None if outermost_nodes(gap, constant) else isolate(gap, constant)
        if found is None:
            return root
        put = methodcaller("xreplace", {constant: found.value})
        conditions = (with_sides(one, put) for one in solved.conditions)
        solved = Root(put(solved.value), (*conditions, *found.conditions))
    return solved
