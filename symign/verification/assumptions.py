"""What `assume=` says, as SymPy conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import (
    And,
    Basic,
    Contains,
    Derivative,
    Eq,
    Integral,
    Interval,
    Not,
    Or,
    Product,
    Rel,
    S,
    Sum,
    floor,
    ordered,
)
from sympy.core.relational import Relational

from symign.core.claims import Claim, Equal, Less, LessEqual
from symign.core.expressions import exact
from symign.core.operators import Limit
from symign.core.parameters import Range
from symign.runtime.errors import InputError

_OPERATORS = {Equal: "==", Less: "<", LessEqual: "<="}
_CLAIMS = {operator: kind for kind, operator in _OPERATORS.items()}
_NUMBER_SETS = {
    S.Reals: Range(S.NegativeInfinity, S.Infinity),
    S.Integers: Range(S.NegativeInfinity, S.Infinity, integer=True),
    S.Naturals0: Range(S.Zero, S.Infinity, includes_low=True, integer=True),
    S.Naturals: Range(S.One, S.Infinity, includes_low=True, integer=True),
}


@dataclass(frozen=True)
class Assumptions:
    """`facts` all hold. `claims` are those that can be written as claims, and `remarks` word the others."""

    facts: tuple[Basic, ...]
    claims: tuple[Claim, ...]
    remarks: tuple[str, ...]


def read_assumptions(assume: Any) -> Assumptions:
    given = list(assume) if isinstance(assume, list | tuple | Iterator) else [assume]
    facts = tuple(dict.fromkeys(fact for assumption in given for fact in _facts_of(assumption)))
    claims = {fact: _as_claim(fact) for fact in facts}
    return Assumptions(
        facts,
        tuple(claim for claim in claims.values() if claim is not None),
        tuple(_in_words(fact) for fact, claim in claims.items() if claim is None),
    )


def as_relation(claim: Claim) -> Relational:
    return Rel(exact(claim.lhs), exact(claim.rhs), _OPERATORS[type(claim)], evaluate=False)


def whole(expression: Basic) -> Relational:
    """The fact that `expression` is an integer."""
    return Eq(floor(expression, evaluate=False), expression, evaluate=False)


def said_to_be_whole(fact: Basic) -> Basic | None:
    """What `fact` says is an integer, if it says that."""
    if isinstance(fact, Eq):
        for rounded, plain in (fact.args, fact.args[::-1]):
            if isinstance(rounded, floor) and rounded.args[0] == plain:
                return plain
    return None


def _facts_of(assumption: Any) -> list[Basic]:
    # SymPy turns `sigma > 0` into True when sigma is already positive.
    if assumption is True or assumption is S.true:
        return []
    if assumption is False or assumption is S.false:
        return [S.false]
    if type(assumption) in _OPERATORS and not any(side.is_Matrix for side in assumption.args):
        return [as_relation(assumption)]
    if isinstance(assumption, Relational):
        return [Rel(*map(exact, assumption.args), assumption.rel_op, evaluate=False)]
    if isinstance(assumption, And):
        return [fact for part in assumption.args for fact in _facts_of(part)]
    if isinstance(assumption, Or | Not) and assumption.atoms(Relational):
        return [exact(assumption)]
    if isinstance(assumption, Contains):
        element, numbers = assumption.args
        if isinstance(numbers, Interval):
            ends = exact(numbers.start), exact(numbers.end)
            return Range(*ends, not numbers.left_open, not numbers.right_open).relations(element)
        if numbers in _NUMBER_SETS:
            span = _NUMBER_SETS[numbers]
            return [whole(element)] * span.integer + span.relations(element)
    raise InputError(
        f"an assumption is an equality or an inequality, such as Less(0, x) or x > 0, not {assumption!r}"
    )


def _as_claim(fact: Basic) -> Claim | None:
    if not isinstance(fact, Relational) or fact.rel_op == "!=" or said_to_be_whole(fact) is not None:
        return None
    if fact.rel_op in _CLAIMS:
        return _CLAIMS[fact.rel_op](fact.lhs, fact.rhs)
    return _CLAIMS[fact.rel_op.replace(">", "<")](fact.rhs, fact.lhs)


def _in_words(fact: Basic) -> str:
    if (number := said_to_be_whole(fact)) is not None:
        return f"{number} is an integer"
    return f"{fact.lhs} != {fact.rhs}" if isinstance(fact, Relational) else str(fact)


def relations_among(facts: Sequence[Basic]) -> list[Basic]:
    """The facts that signs can be decided from."""
    return [fact for fact in facts if fact.is_Relational and said_to_be_whole(fact) is None]


def tie_under_operator(claim: Claim, facts: Sequence[Basic]) -> Basic | None:
    """An assumed equation by which a symbol under an operator may depend on the operator's variable.

    One such as mu = xbar, with the variable alone on its left, only says where a derivative is taken.
    """
    for node in ordered(claim.atoms(Derivative, Integral, Sum, Product, Limit)):
        moving = set(map(str, [node.variable] if isinstance(node, Limit) else node.variables))
        inside = set(map(str, node.args[0].free_symbols))
        for fact in (one for one in facts if isinstance(one, Eq)):
            is_a_place = isinstance(node, Derivative) and str(fact.lhs) in moving & inside
            tied = set(map(str, fact.free_symbols))
            if tied & moving and tied & inside - moving and not is_a_place:
                return fact
    return None
