"""What a verdict takes for granted beyond the stated assumptions."""

from collections.abc import Sequence

import sympy
from sympy import Basic, Derivative, Integral, Le, Product, Sum, Tuple, default_sort_key
from sympy.core.function import AppliedUndef

from symign.algebra.signs import assuming, is_nonnegative
from symign.core.claims import Claim
from symign.core.operators import Limit, Variation
from symign.core.spaces import Field, Functional
from symign.verification.assumptions import whole
from symign.verification.constraints import as_inequality
from symign.verification.values import is_infinite


def implied_by_sums(claim: Claim, stated: Sequence[Basic]) -> list[Basic]:
    """What a sum or a product needs in order to have one meaning: whole ends, in order.

    An empty range counts only where the stated domain, by itself, keeps the ends from running backwards.
    """
    facts = []
    for node in sorted(claim.atoms(Sum, Product), key=default_sort_key):
        for _, low, high in node.limits:
            ends = Tuple(low, high)
            if not ends.free_symbols or not ends.free_symbols <= claim.free_symbols:
                continue
            counts = [end.as_coeff_Add()[1] for end in ends]
            facts += [whole(count) for count in counts if count.is_Symbol and not count.is_integer]
            with assuming(*filter(as_inequality, stated)):
                if not any(map(is_infinite, ends)) and not is_nonnegative(high - low + 1):
                    facts.append(Le(low, high, evaluate=False))
    return facts


def tacit_conditions(claim: Claim) -> list[str]:
    found = {
        "the integrals are finite": bool(_abstract_integrals(claim)),
        "the limit passes under the integrals": _acts_inside(claim, Limit, sympy.Limit),
        "the derivative passes under the integrals": _acts_inside(claim, Variation, Derivative),
        "the functions are smooth": any(node.has(AppliedUndef) for node in claim.atoms(Derivative)),
    }
    return [words for words, applies in found.items() if applies]


def _abstract_integrals(expression: Basic) -> list[Basic]:
    integrals = [node for node in expression.atoms(Integral) if node.has(AppliedUndef, Field)]
    return integrals + [node for node in expression.atoms(Functional) if node.is_abstract]


def _acts_inside(claim: Claim, *operators: type) -> bool:
    return any(
        integral.free_symbols & set(node.variables if isinstance(node, Derivative) else node.args[1:2])
        for node in claim.atoms(*operators)
        for integral in _abstract_integrals(node.args[0])
    )
