"""One link, definition or skip of a paper, with all that it needs to be judged alone."""

from dataclasses import dataclass
from typing import NamedTuple

from sympy import Basic, Derivative, Expr, Indexed, Integral, Limit, Sum

from symign.core import operators
from symign.core.claims import Claim
from symign.core.spaces import Functional
from symign.runtime.errors import SymignError
from symign.verification.findings import Finding
from symign.verification.verdict import Status, Verdict

# SymPy refuses a senseless formula with any of these, which must cost only that formula.
REFUSALS = (SymignError, RecursionError, TypeError, ValueError, ArithmeticError, NotImplementedError)
CLAIM_HINT = "a comment `% symign: claim` before it would have it checked"


def is_evaluation(claim: Claim) -> bool:
    """Whether it works out an integral, a sum, a limit or a derivative, and so is seldom an equation."""
    operations = claim.atoms(Integral, Sum, Limit, operators.Limit, Derivative, Functional)
    return any(not node.has(Indexed) for node in operations)


class Doubt(NamedTuple):
    """Why a link that does not hold is no error, and the status that it gets instead."""

    status: Status
    reason: str


@dataclass(frozen=True)
class Version:
    """One way to read a link. `remarks` say what it takes for granted, and `is_guess` if the paper does not.

    A version `is_carried` if it owes its meaning to an earlier formula. Only an `is_direct` one reads the
    link's own two sides: any other can confirm it, but its failure says nothing.
    """

    claim: Claim
    facts: tuple[Basic, ...] = ()
    remarks: tuple[str, ...] = ()
    is_carried: bool = False
    is_guess: bool = False
    is_direct: bool = True
    # Why it can excuse the link but not confirm it: it takes particular values, or an unusual reading.
    reservation: str = ""


@dataclass(frozen=True)
class Link:
    """Two sides and their relation. It holds if one version does, and is refuted only if every one fails."""

    versions: tuple[Version, ...]
    doubt: Doubt | None = None
    # The author vouches for it with a hint, so it is no equation to solve.
    is_claimed: bool = False
    # It is a step of a calculation, as a link of a longer chain is, or the text calls it an identity.
    is_step: bool = False
    # It was read as about arbitrary densities, though the author may mean particular ones.
    is_generalised: bool = False
    # What it takes from earlier formulas was said just before, and only once.
    is_fresh: bool = False
    is_approximate: bool = False
    # It holds up to an added constant.
    has_constant: bool = False
    # Its chain is only up to a constant, so that even its "=" may drop one.
    is_loose: bool = False
    # What a constant factor or term may be constant in, if the chain says.
    variables: tuple[str, ...] = ()
    # Earlier equations that may tie its symbols together, each with its line.
    ties: tuple[tuple["Link", int], ...] = ()
    # The left side less the right, and then the same with each decimal moved as far as rounding allows.
    nudged: tuple[Expr, ...] = ()

    @property
    def is_definition(self) -> bool:
        """Whether it is one unless it is confirmed."""
        return self.doubt is not None and self.doubt.status is Status.DEFINITION


@dataclass(frozen=True)
class Item:
    """`source` is the link as written. It has a `link` to judge, or else its verdict is `settled`."""

    file: str
    line: int
    label: str
    source: str
    section: str = ""
    settled: Verdict | None = None
    link: Link | None = None

    def finding(self, verdict: Verdict, inferred: bool = False) -> Finding:
        place = self.file, self.line, self.label
        return Finding(*place, "", "", "", self.section, (verdict,), verdict, None, self.source, inferred)

    def undecided(self, reason: str) -> Finding:
        """The finding for a link whose judgement could not be run to its end."""
        assert self.link is not None
        doubt = self.link.doubt if self.link.is_definition else None
        return self.finding(Verdict(*(doubt or (Status.UNDECIDED, reason)), self.link.versions[0].claim))
