"""What the second variation says about a stationary point."""

from collections.abc import Sequence
from itertools import combinations

import sympy as sp
from sympy import Basic, Dummy, Eq, Expr, Matrix, Pow, S, Symbol, log, preorder_traversal

from symign.algebra.abstract import abstract_is_zero, abstract_normal, with_canonical_integrals
from symign.algebra.monomials import Splitter, product_of
from symign.algebra.rational import normal
from symign.algebra.signs import assuming, is_nonnegative, is_nonzero, is_positive
from symign.calculus.variational.variation import derivative, outermost_nodes
from symign.core.spaces import Field, Functional, SpaceIntegral, varies_over

_ENTIRE = (
    Symbol,
    sp.Add,
    sp.Mul,
    Functional,
    sp.exp,
    sp.sin,
    sp.cos,
    sp.sinh,
    sp.cosh,
    sp.tanh,
    sp.atan,
    sp.erf,
)
_ON_POSITIVES = (sp.gamma, sp.loggamma, sp.polygamma)


class SecondVariation:
    """The second variation of a functional, among changes that keep the `fixed_masses`."""

    def __init__(self, functional: Expr, unknowns: Sequence[Symbol], fixed_masses: Sequence[Symbol]) -> None:
        self._functional = functional
        self._unknowns = unknowns
        self._fixed_masses = fixed_masses

    def is_definite(self, sign: int, point: dict[Symbol, Expr]) -> bool:
        """Whether it has this sign in every direction: at `point`, or everywhere if that is empty."""
        if not any(isinstance(unknown, Field) for unknown in self._unknowns):
            hessian = sign * self._hessian(point)
            return all(
                is_positive(abstract_normal(hessian[:k, :k].det())) for k in range(1, hessian.rows + 1)
            )
        pairs = combinations(self._unknowns, 2)
        return all(self.is_definite_in(unknown, sign, point) for unknown in self._unknowns) and all(
            abstract_is_zero(derivative(self._along(first)[0], second)) for first, second in pairs
        )

    def is_unbroken(self) -> bool:
        """Whether the functional is smooth on a convex domain, with no pole or jump to part two valleys."""
        varying = (node for node in preorder_traversal(self._functional) if node.has(*self._unknowns))
        return all(map(self._is_smooth, varying))

    def _is_smooth(self, node: Basic) -> bool:
        if isinstance(node, _ENTIRE) or (node.is_Pow and node.exp.is_Integer and node.exp > 0):
            return True
        if isinstance(node, _ON_POSITIVES):
            return is_positive(node.args[-1])
        if not isinstance(node, Pow | log):
            return False
        base = node.args[0]
        if node.is_Pow and node.exp.is_integer is not False:
            return is_positive(base) or (node.exp.is_Integer and is_nonzero(base))
        # A log or a root exists only on one side of the zeros of a linear argument.
        return is_positive(base) or not any(derivative(base, u).has(*self._unknowns) for u in self._unknowns)

    def is_saddle(self, point: dict[Symbol, Expr]) -> bool:
        """Whether it is shown to be negative in some direction of the parameters."""
        if any(isinstance(unknown, Field) for unknown in self._unknowns):
            return False
        hessian = self._hessian(point)
        minors = [hessian[:k, :k].det() for k in range(1, hessian.rows + 1)]
        return any(is_positive(-abstract_normal(value)) for value in [*hessian.diagonal(), *minors])

    def is_definite_in(self, unknown: Symbol, sign: int, point: dict[Symbol, Expr]) -> bool:
        """The same as `is_definite`, with the other unknowns held fixed."""
        first, change = self._along(unknown)
        second = with_canonical_integrals(sign * derivative(first, unknown).xreplace(point))
        if not isinstance(change, Field):
            return is_positive(abstract_normal(second))
        spaces = set(change.spaces) - varies_over(self._functional)
        keeps_mass = [Eq(SpaceIntegral(change, unknown.home), 0)] if unknown in self._fixed_masses else []
        # The second variation is ∫ weight·h², plus products of integrals of h.
        hidden = {node: Dummy() for node in outermost_nodes(second, change)}
        weight = abstract_normal(second.xreplace(hidden).diff(change))
        if weight.has(*hidden.values()) or not is_positive(weight):
            return False
        with assuming(*keeps_mass):
            rest = abstract_normal(_integral(change * normal(second - weight * change), spaces))
        return is_nonnegative(rest) or _is_outweighed(rest, weight, change)

    def _along(self, unknown: Symbol) -> tuple[Expr, Expr]:
        """The first variation along an arbitrary change h, and h."""
        slope = derivative(self._functional, unknown)
        if not isinstance(unknown, Field):
            return slope, S.One
        change = Field(f"change of {unknown}", unknown.spaces)
        return _integral(slope * change, set(unknown.spaces) - varies_over(self._functional)), change

    def _hessian(self, point: dict[Symbol, Expr]) -> Matrix:
        return Matrix(
            [[self._functional.diff(a, b).xreplace(point) for a in self._unknowns] for b in self._unknowns]
        )


def _integral(integrand: Expr, spaces: set) -> Expr:
    return SpaceIntegral(integrand, spaces) if spaces else integrand


def _is_outweighed(rest: Expr, weight: Expr, change: Field) -> bool:
    """Whether ∫ weight·h² exceeds −rest = c·(∫ g·h)². By Cauchy–Schwarz it does if c·∫ g²/weight < 1."""
    terms = Splitter(lambda part: part.has(change)).terms(rest)
    if len(terms) != 1:
        return False
    ((powers, coefficient),) = terms.items()
    integral, exponent = product_of(powers).as_base_exp()
    if exponent != 2 or not isinstance(integral, SpaceIntegral) or integral.over != change.spaces:
        return False
    g = integral.integrand / change
    bound = -coefficient * SpaceIntegral(g**2 / weight, integral.over)
    return not g.has(change) and is_positive(abstract_normal(1 - bound))
