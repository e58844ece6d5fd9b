"""An abstract minimum in a model: its conditions are checked, and its multipliers are solved for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from sympy import (
    Abs,
    And,
    Basic,
    Expr,
    Integral,
    Mul,
    Piecewise,
    Rel,
    S,
    Sum,
    Symbol,
    default_sort_key,
    flatten,
    ordered,
    piecewise_fold,
)

from symign.algebra.signs import assuming, decide, is_nonzero, refine
from symign.algebra.tidy import tidy
from symign.calculus.reduce import reduce
from symign.calculus.variational.isolate import isolate
from symign.calculus.variational.optimum import Optimum
from symign.calculus.variational.provisos import provisos, with_sides
from symign.core.claims import Equal
from symign.core.parameters import Multiplier
from symign.core.spaces import Functional, varies_over
from symign.core.steps import Step
from symign.models.points import bad_point
from symign.runtime.errors import NoValueError, UnsupportedError

Bind = Callable[[Basic], Any]


def specialized_optimum(best: Optimum, bind: Bind, coordinates: Mapping[Symbol, Symbol]) -> Optimum:
    """`bind` specializes one expression, and `coordinates` lead to symbols that know their ranges."""
    if best.solution is None:
        raise UnsupportedError("these conditions have no explicit solution: specialize each of .equations")
    abstract = best.solution if isinstance(best.solution, dict) else {best.equations[0].lhs: best.solution}
    finite = _finiteness([*abstract.values(), *best.equations, best.value], bind)
    with assuming(*finite):
        solution = {unknown: bind(value) for unknown, value in abstract.items()}
        found, left, needed = _solved([bind(equation) for equation in best.equations[len(abstract) :]])
        multipliers = {one: bind(value) for one, value in best.multipliers.items()}
        value = bind(best.value)
        needed += finite
        for relation in best.assumed:
            needed += _in_the_model(relation, abstract, lambda part: bind(part).xreplace(found), coordinates)
    assumed = provisos([with_sides(one, lambda side: side.xreplace(found)) for one in needed], S.Zero)
    for relation in assumed:
        if decide(relation) is False:
            raise NoValueError(f"the solution does not hold here, since it needs {relation}")

    def settled(thing: Any) -> Any:
        if not _is_scalar(thing):
            return thing.applyfunc(settled)
        return tidy(refine(reduce(thing.xreplace(found))))

    with assuming(*(relation for relation in assumed if not relation.has(*coordinates))):
        solution = {unknown: settled(formula) for unknown, formula in solution.items()}
        multipliers = {one: settled(formula) for one, formula in multipliers.items()}
        value = settled(value)
    equations = [Equal(unknown, formula) for unknown, formula in solution.items()]
    return replace(
        best,
        solution=solution if isinstance(best.solution, dict) else equations[0].rhs,
        value=value,
        equations=equations + left,
        multipliers=multipliers,
        assumed=tuple(assumed),
        assumes_finite=any(thing.has(Integral, Sum) for thing in (value, *equations)),
        steps=tuple(Step("the constraints fix a multiplier", Equal(one, multipliers[one])) for one in found),
    )


def _finiteness(formulas: list[Basic], bind: Bind) -> list[Basic]:
    """Conditions under which each integral is finite, as far as its closed form shows them."""
    integrals = {node for formula in formulas for node in formula.atoms(Functional) if not varies_over(node)}
    known: list[Basic] = []
    for node in ordered(integrals):
        with assuming(*known):
            value = piecewise_fold(bind(node))
        if value.is_infinite:
            raise NoValueError(f"the solution does not hold here, since {node} is infinite")
        if isinstance(value, Piecewise) and any(case.is_infinite for case, _ in value.args):
            first, condition = value.args[0]
            parts = And.make_args(~condition if first.is_infinite else condition)
            known += sorted((part for part in parts if part.is_Relational), key=default_sort_key)
    return known


def _solved(equations: list[Equal]) -> tuple[dict[Symbol, Expr], list[Equal], list[Basic]]:
    """The multipliers that can be isolated in turn, the equations that are left, and the conditions."""
    found: dict[Symbol, Expr] = {}
    left: list[Equal] = []
    conditions: list[Basic] = []
    for equation in equations:
        gap = (equation.lhs - equation.rhs).xreplace(found)
        unknowns = [] if gap.is_Matrix else sorted(gap.atoms(Multiplier), key=default_sort_key)
        for multiplier in unknowns:
            if root := isolate(tidy(gap), multiplier):
                found = {one: value.xreplace({multiplier: root.value}) for one, value in found.items()}
                found[multiplier] = root.value
                conditions += root.conditions
                break
        else:
            if not gap.is_Matrix and is_nonzero(gap):
                raise NoValueError(f"the constraints cannot be met here, since they need {equation}")
            left.append(equation)
    return found, [equation.xreplace(found) for equation in left], conditions


def _in_the_model(
    relation: Basic, solution: Mapping[Symbol, Expr], bind: Bind, coordinates: Mapping[Symbol, Symbol]
) -> list[Basic]:
    """What is left of a condition, point by point on a finite space. One that is found to fail is refused."""
    gap = bind(relation.lhs - relation.rhs)
    gaps = [gap] if _is_scalar(gap) else flatten(gap)
    relations = [Rel(one, 0, relation.rel_op, evaluate=False) for one in gaps]
    verdicts = [decide(with_sides(one, lambda side: side.xreplace(coordinates))) for one in relations]
    if False in verdicts or (_is_scalar(gap) and _fails_somewhere(relation, solution, bind, coordinates)):
        raise NoValueError(f"the solution needs {relation}, which fails in this model")
    return [one for one, verdict in zip(relations, verdicts, strict=True) if not verdict]


def _fails_somewhere(
    relation: Basic, solution: Mapping[Symbol, Expr], bind: Bind, coordinates: Mapping[Symbol, Symbol]
) -> bool:
    """Whether an inequality is found to fail at some point of the solution's support."""
    spaces = varies_over(relation)
    if not spaces or relation.rel_op == "!=":
        return False
    weight = Mul(*(Abs(value) for unknown, value in solution.items() if varies_over(unknown) == spaces))
    witness = bind(weight * (relation.gts - relation.lts))
    return witness.free_symbols <= set(coordinates) and bad_point(witness.xreplace(coordinates)) is not None


def _is_scalar(thing: Any) -> bool:
    return isinstance(thing, Expr) and not thing.is_Matrix
