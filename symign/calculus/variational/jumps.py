"""A jump under an abstract integral moves with the unknown, and the chain rule would miss its term."""

from collections.abc import Iterable
from itertools import product

from sympy import Abs, Basic, Expr, Piecewise, Rel, S, Symbol, ordered

from symign.algebra.rational import is_zero
from symign.algebra.signs import refine
from symign.calculus.variational.isolate import isolate
from symign.core.spaces import Field, Functional, varies_over
from symign.runtime.errors import UnsupportedError


def refuse_jumps(functional: Expr, unknown: Symbol) -> None:
    for cases in {one for node in functional.atoms(Functional) for one in node.atoms(Piecewise)}:
        for switch in cases.atoms(Rel):
            if (
                switch.has(unknown)
                and varies_over(switch)
                and not branches_meet(cases, switch, ordered(switch.atoms(Field)))
            ):
                raise UnsupportedError(
                    f"{cases} is not shown to be continuous, and a jump would move with {unknown}"
                )


def branches_meet(cases: Piecewise, switch: Basic, variables: Iterable[Symbol]) -> bool:
    """Whether `cases` is shown not to jump where `switch` turns, by solving for one of the `variables`."""
    variables = list(variables)
    jump = cases.xreplace({switch: S.true}) - cases.xreplace({switch: S.false})
    gap = switch.lhs - switch.rhs
    kinks = list(gap.atoms(Abs))
    for signs in product((1, -1), repeat=len(kinks)):
        plain = gap.xreplace({kink: sign * kink.args[0] for kink, sign in zip(kinks, signs, strict=True)})
        roots = ((one, isolate(plain, one)) for one in variables)
        if not any(root and is_zero(refine(jump.xreplace({one: root.value}))) for one, root in roots):
            return False
    return True
