"""Functional derivatives: the chain rule, run backwards through nested integrals."""

from sympy import Add, Basic, Derivative, Dummy, Expr, Piecewise, S, Symbol

from symign.calculus.variational.jumps import refuse_jumps
from symign.core.spaces import At, Field, Functional, Node, Space, SpaceIntegral, names_of, varies_over
from symign.runtime.errors import InputError, UnsupportedError


def derivative(functional: Expr, unknown: Symbol) -> Expr:
    """The variation in a density or a function, or the derivative in a parameter, not yet simplified.

    A functional that still varies over a space is varied at each point of that space.
    """
    refuse_jumps(functional, unknown)
    if not isinstance(unknown, Field):
        return _slope(functional, unknown)
    fixed = varies_over(functional)
    for node in functional.atoms(Functional):
        if node.has(unknown) and (both := fixed.intersection(node.over)):
            raise InputError(
                f"the functional both varies over {names_of(both)} and integrates {unknown} over it: "
                f"integrate the whole of it over {names_of(both)}"
            )
    return _pulled_back(functional, unknown, S.One, frozenset())


def _slope(functional: Expr, parameter: Symbol) -> Expr:
    if isinstance(functional, Piecewise):
        # Where the functional is infinite it has no slope.
        cases = (
            (S.NaN if one.is_infinite else _slope(one, parameter), when) for one, when in functional.args
        )
        return Piecewise(*cases)
    # An integral with a kink waits to be told that the kink is no jump.
    return functional.diff(parameter).replace(
        lambda node: (
            isinstance(node, Derivative)
            and isinstance(node.expr, SpaceIntegral)
            and node.expr.is_abstract
            and node.variables == (parameter,)
        ),
        lambda node: SpaceIntegral(_slope(node.expr.integrand, parameter), node.expr.over),
    )


def check_unknown(functional: Expr, unknown: object) -> None:
    if not isinstance(unknown, Symbol):
        raise InputError(f"an unknown is a density, a function or a parameter, not {unknown!r}")
    if unknown not in functional.free_symbols:
        raise InputError(
            f"the functional does not contain {unknown}; "
            f"it depends on {', '.join(sorted(map(str, functional.free_symbols))) or 'nothing'}"
        )


def outermost_nodes(expression: Basic, unknown: Symbol) -> list[Node]:
    """The integrals and observed values that hold `unknown` and lie in no other."""
    if not expression.has(unknown):
        return []
    if isinstance(expression, Node):
        return [expression]
    return list(dict.fromkeys(node for part in expression.args for node in outermost_nodes(part, unknown)))


def _pulled_back(node: Expr, unknown: Field, weight: Expr, spaces: frozenset[Space]) -> Expr:
    """The variation of ∫ weight·node over `spaces`, with the weight held fixed."""
    if unknown not in node.free_symbols:
        return S.Zero
    if idle := spaces - varies_over(node):
        weight, spaces = SpaceIntegral(weight, idle), spaces - idle
    if node == unknown:
        return weight
    if isinstance(node, SpaceIntegral):
        return _pulled_back(node.integrand, unknown, weight, spaces.union(node.over))
    if isinstance(node, Functional):
        return _pulled_back(node.definition(), unknown, weight, spaces)
    if isinstance(node, At):
        raise UnsupportedError(f"the variation of {node}, a value at one point, is not a function")
    if isinstance(node, Node):
        raise UnsupportedError(f"cannot vary {unknown} inside {node}, which could not be carried out")
    stand_ins = {part: Dummy(real=True) for part in [*outermost_nodes(node, unknown), unknown]}
    outer, back = node.xreplace(stand_ins), {dummy: part for part, dummy in stand_ins.items()}
    return Add(
        *(
            _pulled_back(part, unknown, weight * outer.diff(dummy).xreplace(back), spaces)
            for part, dummy in stand_ins.items()
            if outer.has(dummy)
        )
    )
