"""Derivatives at a point. Where cases meet, or at a kink, the derivative of a branch is not the answer."""

from collections.abc import Callable, Collection
from typing import Any

from sympy import (
    Abs,
    Basic,
    Derivative,
    Dummy,
    Expr,
    Max,
    Min,
    Ne,
    Symbol,
    Tuple,
    ordered,
    preorder_traversal,
)

from symign.algebra.kinks import switches_of
from symign.algebra.signs import is_nonzero
from symign.core.operators import Limit
from symign.notation.reading.grammar import Grammar

_HIGHEST = 8
_AT_A_KINK = "this derivative may be taken where cases meet or at a kink: write it as a limit"


def derived(parser: Grammar, function: Callable[[Any], Any], point: Any, order: Any) -> Any:
    """A derivative of a function of one variable, at a point."""
    if order == 0:
        return function(point)
    if not (order.is_Integer and 0 < order <= _HIGHEST):
        raise parser.error(f"the order of this derivative must be a whole number up to {_HIGHEST}")
    variable = Dummy("t", real=True)
    return at_point(parser, Derivative(function(variable), (variable, order)), {variable: point})


def at_point(parser: Grammar, value: Any, point: dict[Symbol, Expr]) -> Any:
    """`value` with its derivatives taken, and then at `point`."""
    return taken(parser, value, point).subs(point, simultaneous=len(point) > 1)


def taken(parser: Grammar, value: Any, point: dict[Symbol, Expr]) -> Any:
    """`value` with its derivatives in a form into which `point` can be put."""
    if not value.has(Derivative):
        return value
    if not isinstance(value, Derivative):
        return value.func(*(taken(parser, part, point) for part in value.args))
    if not _meets_kink(parser, value, point):
        return from_inside(value)
    variable = value.variable_count[0][0]
    if value.derivative_count != 1 or variable not in point or value.expr.has(Derivative):
        raise parser.error(_AT_A_KINK)
    step = Dummy("h", real=True)
    there, here = (value.expr.subs(variable, variable + shift) for shift in (step, 0))
    return Limit((there.subs(point) - here.subs(point)) / step, step, 0)


def from_inside(value: Expr) -> Expr:
    """`value` with its derivatives taken branch by branch."""
    return value.replace(lambda node: isinstance(node, Derivative), lambda node: node.doit(deep=False))


def _meets_kink(parser: Grammar, derivative: Derivative, point: dict[Symbol, Expr]) -> bool:
    moving = {variable for node in derivative.atoms(Derivative) for variable, _ in node.variable_count}
    for node in ordered(set(preorder_traversal(derivative.expr))):
        for switch in (one for one in switches_of(node) if one.has(*moving)):
            if switch.free_symbols <= derivative.free_symbols:
                if not is_avoided(parser, switch.subs(point, simultaneous=len(point) > 1)):
                    return True
            elif derivative.derivative_count != 1 or not isinstance(node, Abs | Max | Min):
                raise parser.error("the derivative of an integral whose cases move with it is not read")
    return False


def is_avoided(parser: Grammar, switch: Expr) -> bool:
    """Whether a kink, where `switch` is 0, can be avoided. If that takes a condition, it is recorded."""
    if is_nonzero(switch):
        return True
    if not switch.free_symbols:
        return False
    if any(one.is_integer and Tuple(*parser.bound.values()).has(one) for one in switch.free_symbols):
        raise parser.error(_AT_A_KINK)
    parser.require(Ne(switch, 0, evaluate=False))
    return True


def move_conditions(parser: Grammar, older: Collection[Basic], point: dict[Symbol, Expr]) -> None:
    """What derivatives have asked of a variable since the `older` facts, they ask of its value."""
    for fact in [one for one in parser.record.facts if isinstance(one, Ne) and one not in older]:
        if fact.has(*point):
            del parser.record.facts[fact]
            if not is_avoided(parser, fact.lhs.subs(point)):
                raise parser.error(_AT_A_KINK)
