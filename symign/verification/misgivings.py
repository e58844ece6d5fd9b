"""Signs that a claim which was read from LaTeX is not the one that its author meant."""

import re

from sympy import Basic, Expr, IndexedBase, Integral, Sum, ordered

from symign.algebra.signs import assuming, decide
from symign.core.claims import Claim
from symign.notation.reading.laws import forms_for
from symign.notation.reading.scope import Scope
from symign.verification.assumptions import said_to_be_whole, tie_under_operator

_DECORATED = re.compile(r"([^_'^*]+)([_'^*].*)")
# These mostly stand for an operation, even on a letter that has no definition.
_OPERATIONS = ("^+", "^-", "_dot", "_ddot")


def ignored_assumption(claim: Claim, scope: Scope) -> str:
    """Why no verdict can stand, if an assumption is about something that an operator moves."""
    if (tie := tie_under_operator(claim, scope.facts)) is not None:
        reason = f"by {tie.lhs} = {tie.rhs}, a symbol may move inside a derivative, integral, sum or limit"
        return f"{reason}: if it does, give that as a definition"
    free = set(map(str, claim.free_symbols))
    for fact in scope.facts if claim.has(Integral, Sum) else ():
        for variable in ordered(fact.free_symbols):
            if str(variable) not in free and _narrows_law(fact, variable, scope):
                return f"an assumption restricts {variable}, which has a law: declare the law that is meant"
    return ""


def _narrows_law(fact: Basic, variable: Expr, scope: Scope) -> bool:
    declared = scope.laws.law_of(str(variable))
    if declared is None or declared.variable[0] != str(variable)[0]:
        return False
    law = forms_for(declared.row, declared.arguments)[0].law(declared.arguments, variable)
    if said_to_be_whole(fact) == variable:
        return not law.discrete
    ends = (
        (law.low <= variable, variable <= law.high)
        if law.discrete
        else (law.low < variable, variable < law.high)
    )
    others = [one for one in scope.facts if not one.has(variable)]
    with assuming(*(one for one in (*ends, *others) if one.is_Relational)):
        return not (fact.is_Relational and decide(fact))


def undefined_kin(claim: Claim, scope: Scope) -> list[str]:
    """The symbols that look derived from something known, as y' does from a defined y, or x̄ from the x_i."""
    free = set(map(str, claim.free_symbols))
    means = {f"{data.name}_bar" for data in claim.atoms(IndexedBase)}
    return sorted(
        name
        for name in free - scope.names.keys()
        if name in means
        or (
            (parts := _DECORATED.fullmatch(name))
            and (parts[1] in scope.definitions or (parts[1] in free and parts[2] in _OPERATIONS))
        )
    )
