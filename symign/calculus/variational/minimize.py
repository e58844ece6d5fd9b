"""The minimum of a functional under constraints, with the steps that lead to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from sympy import Add, Basic, Eq, Expr, Gt, Le, Ne, Pow, Rel, Symbol, Tuple, default_sort_key, ordered, pretty

from symign.algebra.abstract import abstract_normal
from symign.algebra.folding import folded
from symign.algebra.signs import assuming, decide
from symign.calculus.reduce import reduce
from symign.calculus.variational.constraints import Constraint, constraints_of
from symign.calculus.variational.convexity import SecondVariation
from symign.calculus.variational.end_orders import with_end_orders
from symign.calculus.variational.optimum import Optimum
from symign.calculus.variational.provisos import provisos, with_sides
from symign.calculus.variational.stationary import InfeasibleError, System
from symign.calculus.variational.variation import check_unknown, derivative
from symign.core.claims import Equal
from symign.core.expressions import as_list, exact
from symign.core.functionals import Deviation, Mass
from symign.core.operators import Variation
from symign.core.parameters import Parameter
from symign.core.spaces import Field, Functional, as_spaces, names_of, varies_over
from symign.core.steps import Step
from symign.runtime.errors import InputError, NoValueError, UnsupportedError

_UNKNOWN = None, "whether a stationary point is a minimum is not known"


def minimize(functional: Expr, unknowns: Any, subject_to: Any = ()) -> Optimum:
    symbols = as_list(unknowns)
    if not symbols or len(set(symbols)) < len(symbols):
        raise InputError("name at least one unknown, and each only once")
    for unknown in symbols:
        check_unknown(functional, unknown)
        if unknown.is_integer:
            raise UnsupportedError(f"{unknown} is an integer: make it real, and compare the two neighbours")
    objective = reduce(exact(functional))
    if objective.is_infinite:
        raise NoValueError(f"the functional is {objective} whatever {names_of(symbols)} may be")
    constraints = constraints_of(objective, symbols, as_list(subject_to))
    held = {
        node: _HeldDeviation(str(node), varies_over(node))
        for node in objective.atoms(Deviation)
        if not node.has(*symbols) and not isinstance(abstract_normal(node), Deviation)
    }
    best = _within_bounds(objective.xreplace(held), symbols, constraints)
    best = _restored(best, {stand_in: node for node, stand_in in held.items()})
    if not (best.solution and isinstance(unknowns, Symbol)):
        return best
    best = replace(best, solution=best.solution[unknowns])
    if not isinstance(unknowns, Field):
        return best
    return _with_ends(best, objective, unknowns, lambda end: minimize(end, unknowns, subject_to))


def _with_ends(best: Optimum, objective: Expr, unknown: Field, solve: Callable[[Expr], Optimum]) -> Optimum:
    """With a case for each order, 0 or 1, at which the general solution is undefined."""
    needed = list(best.assumed)

    def special(functional: Expr) -> Expr | None:
        end = solve(functional)
        needed.extend(end.assumed)
        return end.solution

    solution = with_end_orders(objective, best.solution, special)
    if solution == best.solution:
        return best
    covered = [~case.cond for case in solution.args[:-1]]
    assumed = tuple(one for one in dict.fromkeys(needed) if one not in covered)
    return replace(best, solution=solution, value=objective.xreplace({unknown: solution}), assumed=assumed)


class _HeldDeviation(Field):
    """Stands for a deviation that holds no unknown, and whose sign would be lost if it were opened."""

    def __new__(cls, name: str, spaces: Any) -> "_HeldDeviation":
        field = Symbol.__xnew__(cls, name, nonnegative=True)
        field.spaces = as_spaces(spaces)
        return field


def _restored(thing: Any, deviations: dict[Symbol, Expr]) -> Any:
    if isinstance(thing, Optimum | Step):
        return type(thing)(**_restored(vars(thing), deviations))
    if isinstance(thing, dict):
        return {key: _restored(value, deviations) for key, value in thing.items()}
    if isinstance(thing, list | tuple):
        return type(thing)(_restored(part, deviations) for part in thing)
    if isinstance(thing, Rel):
        return with_sides(thing, lambda side: side.xreplace(deviations))
    return thing.xreplace(deviations) if isinstance(thing, Basic) else thing


def _within_bounds(objective: Expr, symbols: list[Symbol], constraints: list[Constraint]) -> Optimum:
    """The choice of binding bounds that is shown right, or else the largest that is not shown wrong."""
    bounds = [one for one in constraints if one.bound]
    if not bounds:
        return _optimum(objective, symbols, constraints, [])[0]
    possible = []
    for slack in (chosen for count in range(len(bounds), -1, -1) for chosen in combinations(bounds, count)):
        try:
            best, fits = _optimum(objective, symbols, [one for one in constraints if one not in slack], slack)
        except InfeasibleError:
            continue
        if fits and best.is_minimum:
            return best
        possible.append(best)
    if not possible:
        raise UnsupportedError("no stationary point was found that keeps the bounds")
    return max(reversed(possible), key=lambda best: best.is_minimum is not False)


def _optimum(
    objective: Expr, symbols: list[Symbol], constraints: list[Constraint], slack: Sequence[Constraint]
) -> tuple[Optimum, bool]:
    """The point at which the `constraints` are equalities, and whether it is shown to suit the bounds."""
    lagrangian = objective + Add(*(constraint.penalty(objective) for constraint in constraints))
    masses, fixed = _masses(symbols, constraints), _masses(symbols, [c for c in constraints if not c.bound])
    pressing = [one.multiplier for one in constraints if one.bound]
    steps = [Step("add each constraint with a multiplier", lagrangian)] if constraints else []
    with assuming(*masses.values()):
        slopes = {unknown: folded(derivative(lagrangian, unknown), like=objective) for unknown in symbols}
        steps += [
            Step(f"vary {pretty(unknown, use_unicode=True)}", Equal(Variation(lagrangian, unknown), slope))
            for unknown, slope in slopes.items()
        ]
        system = System(slopes, constraints, like=objective)
        point = system.updates if system.is_solved else {}
        suited = [Gt(system.multipliers.get(one, one), 0, evaluate=False) for one in pressing]
        suited += [Le(*one.claim.args, evaluate=False) for one in slack]
        suited = [with_sides(one, lambda side: folded(side.xreplace(point), objective)) for one in suited]
        fits = all(map(decide, suited))
        needed = [*suited, *system.conditions, *_divisors(system), *_in_range(lagrangian, point)]
        stated = provisos((with_sides(one, lambda side: side.xreplace(point)) for one in needed), objective)
    stated[:0] = provisos([Gt(fact.rhs, 0, evaluate=False) for fact in masses.values()], objective)
    if failed := [relation for relation in stated if decide(relation) is False]:
        raise InfeasibleError(f"no stationary point lies inside the ranges: it would need {failed[0]}")
    # Where two bounds bind only by coincidence, one of them alone gives the same point.
    if pressing and point and not all(one.has(*system.left_in) for one in system.equations()[len(symbols) :]):
        raise InfeasibleError("these bounds do not bind together")
    with assuming(*fixed.values(), *(Gt(multiplier, 0) for multiplier in pressing)):
        second = SecondVariation(lagrangian.xreplace({} if point else system.multipliers), symbols, [*fixed])
        is_minimum, kind = _classified(second, symbols, point and point | system.multipliers, constraints)
    # Against a bound, a point can be a minimum whatever the second variation.
    if pressing and is_minimum is False:
        is_minimum, kind = _UNKNOWN
    best = Optimum(
        solution=point or None,
        value=folded(objective.xreplace(point), like=objective) if point else None,
        equations=system.equations(),
        multipliers={one.multiplier: one.multiplier for one in constraints} | system.multipliers,
        is_minimum=is_minimum,
        kind=kind,
        assumed=tuple(stated),
        assumes_finite=lagrangian.has(Functional),
        steps=(*steps, *system.steps),
    )
    return best, fits


def _masses(unknowns: list[Symbol], constraints: list[Constraint]) -> dict[Symbol, Basic]:
    """For each unknown whose mass the constraints give, that fact."""
    return {
        u: Eq(Mass(u), mass, evaluate=False)
        for u in unknowns
        for one in constraints
        if (mass := one.mass_of(u))
    }


def _classified(
    second: SecondVariation,
    unknowns: list[Symbol],
    point: dict[Symbol, Expr],
    constraints: Sequence[Constraint],
) -> tuple[bool | None, str]:
    if second.is_definite(1, {}) and second.is_unbroken():
        return (
            True,
            "the second variation is positive everywhere, so a stationary point is the global minimum",
        )
    if second.is_definite(-1, {}) or (point and second.is_definite(-1, point)):
        return False, "the second variation is negative, so this is a maximum, not a minimum"
    if point and second.is_definite(1, point):
        return True, "the second variation is positive here, so this is a local minimum"
    if point and not constraints and second.is_saddle(point):
        return False, "the second variation is negative in some direction, so this is not a minimum"
    if len(unknowns) > 1 and all(second.is_definite_in(unknown, 1, {}) for unknown in unknowns):
        return None, "a minimum in each unknown alone; whether it is a joint minimum is not known"
    return _UNKNOWN


def _in_range(lagrangian: Expr, point: dict[Symbol, Expr]) -> list[Basic]:
    """That each parameter whose range moves with an unknown stays inside it."""
    bounded = (one for one in ordered(lagrangian.atoms(Parameter)) if Tuple(one.low, one.high).has(*point))
    return [relation for one in bounded for relation in one.range.relations(one)]


def _divisors(system: System) -> list[Basic]:
    powers = (power for value in system.updates.values() for power in value.atoms(Pow))
    bases = {power.base for power in powers if power.exp.is_negative}
    return [Ne(base, 0, evaluate=False) for base in sorted(bases, key=default_sort_key)]
