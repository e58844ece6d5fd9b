"""What verification says about one claim."""

from dataclasses import dataclass
from enum import StrEnum

from sympy import Basic, Expr, Tuple, sstr

from symign.core.claims import Claim
from symign.core.seam import Displayed, as_latex
from symign.core.spaces import Space


class Status(StrEnum):
    """From the strongest to the weakest. Only a formula of a paper can be a definition, or be skipped."""

    PROVED = "proved"
    CONFIRMED = "confirmed"
    DEFINITION = "definition"
    SKIPPED = "skipped"
    UNDECIDED = "undecided"
    REFUTED = "refuted"

    @property
    def holds(self) -> bool:
        return self in (Status.PROVED, Status.CONFIRMED)

    @property
    def weakness(self) -> int:
        return list(Status).index(self)


@dataclass(frozen=True)
class Counterexample:
    """A point of the domain where a claim fails, with the values of both sides there.

    In `point`, a density or a function maps to a nested tuple of values and a space to its cell sizes.
    A side that has no value at the point is `nan`.
    """

    point: dict[Basic, Basic]
    lhs: Expr
    rhs: Expr

    def __str__(self) -> str:
        sides = f"the left side is {_shown(self.lhs)} and the right side is {_shown(self.rhs)}"
        where = ", ".join(_assignment(name, value) for name, value in self.point.items())
        return f"at {where}, {sides}" if where else sides


@dataclass(frozen=True, repr=False)
class Verdict(Displayed):
    """The status of a claim, and why. It is true only when the claim holds.

    `conditions` is everything that the verdict rests on, in words. It begins with the text of each claim
    in `assumed`, in the same order.
    """

    status: Status
    reason: str
    claim: Claim | None = None
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    diagnosis: str = ""
    assumed: tuple[Claim, ...] = ()

    def __bool__(self) -> bool:
        return self.status.holds

    def __repr__(self) -> str:
        details = {
            "reason": self.reason,
            "conditions": "; ".join(self.conditions),
            "counterexample": str(self.counterexample or ""),
            "diagnosis": self.diagnosis,
        }
        heading = str(self.status) if self.claim is None else f"{self.status}: {self.claim}"
        return "\n".join([heading, *(f"  {name}: {text}" for name, text in details.items() if text)])

    def _repr_latex_(self) -> str:
        # The exported form is a paragraph of a document, which a notebook cannot set as mathematics.
        claim = "" if self.claim is None else rf"{as_latex(self.claim)} \qquad "
        return rf"$\displaystyle {claim}\text{{({self.status})}}$"

    def _repr_markdown_(self) -> str:
        details = repr(self).splitlines()[1:]
        return "\n".join([self._repr_latex_(), "", *(f"    {line.strip()}" for line in details)])


def _assignment(name: Basic, value: Basic) -> str:
    bare = value
    while isinstance(bare, Tuple) and len(bare) == 1:
        bare = bare[0]
    if not isinstance(name, Space):
        return f"{name} = {value if isinstance(bare, Tuple) else bare}"
    if name.discrete:
        return (
            f"{name} with {'groups' if isinstance(bare, Tuple) else 'one group'} of {bare} like points"
            if any(size != 1 for size in value)
            else f"{name} with {len(value)} point{'s' * (len(value) > 1)}"
        )
    return f"{name} with {'cells' if isinstance(bare, Tuple) else 'one cell'} of size {bare}"


def _shown(value: Expr) -> str:
    return "undefined" if str(value) == "nan" else sstr(value, full_prec=False)
