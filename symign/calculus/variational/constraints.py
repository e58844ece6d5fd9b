"""The constraints of a minimum, each with its multiplier."""

from dataclasses import dataclass
from typing import Any

from sympy import Eq, Expr, Ge, Le, S, Symbol, default_sort_key

from symign.algebra.abstract import abstract_normal
from symign.algebra.signs import assuming, is_nonpositive
from symign.calculus.reduce import reduce
from symign.core.claims import Equal, LessEqual
from symign.core.expressions import exact
from symign.core.functionals import Mass
from symign.core.parameters import Multiplier, Range, fresh
from symign.core.spaces import Density, Field, SpaceIntegral, names_of, varies_over
from symign.runtime.errors import InputError, UnsupportedError


@dataclass(frozen=True)
class Constraint:
    """A `bound` stands for lhs ≤ rhs, and its `claim` says that it binds."""

    claim: Equal
    multiplier: Symbol
    bound: bool = False

    @property
    def gap(self) -> Expr:
        return self.claim.lhs - self.claim.rhs

    def mass_of(self, unknown: Symbol) -> Expr | None:
        """The mass that this constraint gives `unknown`, if that is what it says."""
        return _mass_given(self.claim, unknown)

    def penalty(self, objective: Expr) -> Expr:
        """A constraint at each point of a space has a multiplier at each point."""
        term = self.multiplier * self.gap
        spaces = varies_over(term) - varies_over(objective)
        return SpaceIntegral(term, spaces) if spaces else term


def constraints_of(objective: Expr, unknowns: list[Symbol], given: list[Any]) -> list[Constraint]:
    """Those that are `given`, and the masses that the unknowns were declared with."""
    claims = [_checked(claim, unknowns) for claim in given]
    for unknown in unknowns:
        stated = {_mass_given(claim, unknown) for claim in claims if isinstance(claim, Equal)} - {None}
        declared = {unknown.mass} - {None} if isinstance(unknown, Density) else set()
        masses = sorted(stated | declared, key=default_sort_key)
        if len(masses) > 1 or any(map(is_nonpositive, masses)):
            raise InputError(f"{unknown} needs one positive mass, but is given {names_of(masses)}")
        claims += [Equal(Mass(unknown), mass) for mass in declared - stated]
    _refuse_idle(claims, unknowns)
    constraints = []
    for number, claim in enumerate(claims, start=1):
        name = "lambda" if len(claims) == 1 else f"lambda_{number}"
        name = fresh(name, Range(S.NegativeInfinity, S.Infinity), objective, *claims).name
        spaces = varies_over(claim) | varies_over(objective)
        multiplier = Field(name, spaces) if spaces else Multiplier(name)
        constraints.append(Constraint(Equal(*claim.args), multiplier, isinstance(claim, LessEqual)))
    return constraints


def _checked(claim: Any, unknowns: list[Symbol]) -> Equal | LessEqual:
    if isinstance(claim, Eq | Le | Ge):
        claim = Equal(*claim.args) if isinstance(claim, Eq) else LessEqual(claim.lts, claim.gts)
    if not isinstance(claim, Equal | LessEqual):
        raise InputError(f"a constraint is written si.Equal(a, b) or si.LessEqual(a, b), but got {claim!r}")
    if not claim.free_symbols & set(unknowns):
        raise InputError(f"the constraint {claim} holds none of the unknowns")
    if isinstance(claim, LessEqual) and varies_over(claim):
        raise UnsupportedError(
            f"the bound {claim} may bind on only a part of {names_of(varies_over(claim))}: "
            "only a bound on an integral or a parameter is solved"
        )
    return claim.func(*(reduce(exact(side)) for side in claim.args))


def _refuse_idle(claims: list[Equal | LessEqual], unknowns: list[Symbol]) -> None:
    """Catch a plain symbol that was meant as a point of the space, as in Mean(x**2, p) = 1."""
    equalities = [claim for claim in claims if isinstance(claim, Equal)]
    masses = {claim: Eq(Mass(u), m) for claim in equalities for u in unknowns if (m := _mass_given(claim, u))}
    with assuming(*masses.values()):
        for claim in (claim for claim in equalities if claim not in masses):
            gap = abstract_normal(claim.lhs - claim.rhs)
            if gap.free_symbols and not gap.has(*unknowns):
                raise InputError(
                    f"the constraint {claim} only says that {gap} = 0, whatever {names_of(unknowns)} may be. "
                    "A plain symbol is a constant: use space.function(name), and then specialize"
                )


def _mass_given(claim: Equal, unknown: Symbol) -> Expr | None:
    if not isinstance(unknown, Density):
        return None
    mass = Mass(unknown)
    for left, right in (claim.args, claim.args[::-1]):
        if left in (mass, mass.definition()) and not right.has(unknown):
            return right
    return None
