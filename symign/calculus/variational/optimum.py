"""What `minimize` returns."""

from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr, Symbol

from symign.core.claims import Equal
from symign.core.seam import Displayed
from symign.core.steps import Step

FINITE = "the integrals are finite"


@dataclass(frozen=True)
class Optimum(Displayed):
    """A stationary point, as far as it could be solved for.

    `solution` is an expression, or a dict if the unknowns came as a list. It and `value` are None where the
    conditions stay coupled or implicit. `equations` always holds the conditions: one for each unknown, and
    then each constraint whose multiplier is left in. `is_minimum` is None where the second variation does
    not tell, and `kind` says the same in words.
    """

    solution: Any
    value: Expr | None
    equations: list[Equal]
    multipliers: dict[Symbol, Expr]
    is_minimum: bool | None
    kind: str
    assumed: tuple[Basic, ...]
    assumes_finite: bool
    steps: tuple[Step, ...]

    @property
    def conditions(self) -> tuple[str, ...]:
        """What is assumed, in words. `assumed` holds the relations among these as formulas."""
        relations = (f"{one.lhs} {one.rel_op} {one.rhs}" for one in self.assumed)
        return (*[FINITE] * self.assumes_finite, *relations)

    def __repr__(self) -> str:
        lines = [*map(str, self.equations), self.kind]
        return "\n".join([*lines, *(f"provided that {condition}" for condition in self.conditions)])
