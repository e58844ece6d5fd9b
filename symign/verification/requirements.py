"""What a formula needs in order to have a real value."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from sympy import (
    Basic,
    Expr,
    Integral,
    Mul,
    Piecewise,
    S,
    acos,
    acosh,
    asin,
    atanh,
    besseli,
    besselj,
    besselk,
    bessely,
    elliptic_e,
    elliptic_k,
    factorial,
    gamma,
    log,
    loggamma,
    zeta,
)
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef, Function

from symign.core.functionals import Deviation, Entropy, Renyi
from symign.core.members import Member
from symign.core.parameters import Range, fresh
from symign.core.spaces import Functional
from symign.verification.values import is_infinite
from symign.verification.verdict import Counterexample

# For each function, what must not be negative, in terms of its last argument.
_NEEDS = {
    **dict.fromkeys((log, loggamma, besseli, besselj, besselk, bessely), lambda u: [u]),
    **dict.fromkeys((asin, acos, atanh), lambda u: [1 - u, 1 + u]),
    **dict.fromkeys((elliptic_e, elliptic_k), lambda u: [1 - u]),
    acosh: lambda u: [u - 1],
    gamma: lambda u: [u] if u.is_integer else [],
    factorial: lambda u: [u] if u.is_integer else [],
}
_REAL_EVERYWHERE = """exp sin cos tan cot sinh cosh tanh atan asinh erf erfc Abs sign floor ceiling Heaviside
KroneckerDelta binomial beta polygamma digamma trigamma Piecewise""".split()  # noqa: SIM905


def requirements(node: Basic) -> Iterator[Expr]:
    """What must not be negative for `node` to be real but at isolated points; `nan` if that is not known."""
    if isinstance(node, Member):
        return
    if isinstance(node, ExprWithLimits):
        *inner, (variable, *ends) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        if len(ends) == 2 and not (ends[1] - ends[0]).is_extended_nonpositive:
            counted = not isinstance(node, Integral)
            low, high = ends
            span = Range(
                low, high, counted and not is_infinite(low), counted and not is_infinite(high), counted
            )
            body = body.xreplace({variable: fresh(variable.name, span, node)})
        for part in (body, *ends):
            yield from requirements(part)
        return
    if node.is_Pow and not node.exp.is_integer:
        yield node.base
    elif type(node) in _NEEDS:
        yield from _NEEDS[type(node)](node.args[-1])
    elif isinstance(node, Deviation | Renyi | Entropy):
        yield from node.operands[not isinstance(node, Entropy) :]
    elif isinstance(node, Piecewise) and node.args[-1].cond is not S.true:
        yield S.NaN
    elif isinstance(node, Function) and type(node).__name__ not in _REAL_EVERYWHERE:
        yield S.Zero if isinstance(node, AppliedUndef) else S.NaN
    for part in node.operands if isinstance(node, Functional) else node.args:
        yield from requirements(part)


@lru_cache(maxsize=1024)
def poles(expression: Expr) -> list[Expr]:
    """The factors at whose zeros a denominator vanishes, or a log or ζ is infinite."""
    bases = [node.base for node in expression.atoms(Expr) if node.is_Pow and not node.exp.is_nonnegative]
    bases += [node.args[0] for node in expression.atoms(log)]
    bases += [node.args[0] - 1 for node in expression.atoms(zeta)]
    factors = {part.as_base_exp()[0] for base in bases for part in Mul.make_args(base)}
    return [part for part in factors if part.free_symbols and part.free_symbols <= expression.free_symbols]


def is_indeterminate(sides: Sequence[Basic], found: Counterexample | None) -> bool:
    """Whether a side may lack a value only through a form such as 0 log 0, which custom gives one."""
    if found is None or S.NaN not in (found.lhs, found.rhs):
        return False
    return any(
        side.has(S.NaN)
        or any(
            factor.args[0].free_symbols - side.free_symbols
            or factor.subs(found.point).has(S.ComplexInfinity, S.NaN)
            for term in side.atoms(Mul)
            for part in term.args
            for factor in part.atoms(log)
            if factor.free_symbols & (term / part).free_symbols
        )
        for side in sides
    )
