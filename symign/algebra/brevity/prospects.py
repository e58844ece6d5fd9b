"""Quick looks at an expression, which tell where a search for a shorter form is not worth its time."""

from collections.abc import Hashable

import sympy as sp
from sympy import Add, Expr, Mul, S

from symign.algebra.brevity.sizes import size
from symign.algebra.building import added
from symign.algebra.inspection import contents, is_arithmetic, is_linear, is_monomial, leaves

# A longer logarithm may have been merged from parts that are better grouped otherwise.
_SHORT_LOGARITHM = 3
_IRREDUCIBLE = (sp.log, sp.gamma, sp.loggamma, sp.polygamma)


def unrelated_parts(total: Expr) -> list[Expr]:
    """A sum cut into shorter ones, which have nothing to cancel or to share."""
    groups: list[tuple[set[Hashable], list[Expr]]] = []
    has_number = total.args[0].is_Rational
    for term in total.args:
        parts = list(leaves(term))
        # A number may complete a square or join a fraction.
        ties: set[Hashable] = {1} if has_number and parts != [term.as_coeff_Mul()[1]] else set()
        for part in parts:
            if (own := _ties(part)) is None:
                return [total]
            ties |= own
        kin = [group for group in groups if group[0] & ties]
        groups = [group for group in groups if not group[0] & ties]
        groups.append(
            (ties.union(*(one for one, _ in kin)), [term, *(one for _, some in kin for one in some)])
        )
    return [added(*terms) for _, terms in groups]


def _ties(leaf: Expr) -> set[Hashable] | None:
    """What two leaves have in common if the normal form can relate them; None if that is hard to tell."""
    if not leaf.args:
        return None if leaf is S.Exp1 else {leaf}
    if leaf.func not in _IRREDUCIBLE:
        return None
    argument, symbols = leaf.args[-1], contents(leaf).symbols
    if leaf.func is not sp.log:
        return (
            {(symbols, leaf.func is sp.polygamma)}
            if is_linear(argument) and not argument.as_coeff_Add()[0]
            else None
        )
    if any(part.args or part is S.Exp1 for part in leaves(argument)):
        return None
    return {sp.log}


def is_rigid(expression: Expr) -> bool:
    """(1 ± u/v)/w, where u is made of powers and functions that v and w lack. No regrouping shortens it."""
    above, below = _sides(expression)
    if len(above) != 1 or not above[0].is_Add or above[0].args[0] not in (S.One, S.NegativeOne):
        return False
    above, inner = _sides(above[0].as_coeff_Add()[1])
    others = {leaf for factor in below + inner for leaf in leaves(factor)}
    return bool(above) and all(one.args and not is_arithmetic(one) and one not in others for one in above)


def _sides(product: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors above the fraction bar and those below it, without a sign."""
    factors = [factor for factor in Mul.make_args(product) if factor is not S.NegativeOne]
    below = [factor for factor in factors if factor.is_Pow and factor.exp.is_Integer and factor.exp.p < 0]
    return [factor for factor in factors if factor not in below], below


def may_hide_relations(parts: list[Expr]) -> bool:
    """Whether two powers may share a base or a number, two logarithms share a symbol, or one is long."""
    bases = [part.as_base_exp()[0] for part in parts if part.is_Pow or part.func is sp.exp]
    if len(set(bases)) < len(bases) or sum(map(_has_content, bases)) > 1:
        return True
    logarithms = [part for part in parts if part.func is sp.log]
    symbols = [symbol for part in logarithms for symbol in part.free_symbols]
    return len(set(symbols)) < len(symbols) or any(size(part) > _SHORT_LOGARITHM for part in logarithms)


def has_kin(parts: list[Expr]) -> bool:
    """Whether the normal form may find one special function in another, as Γ(a) in Γ(a + 1)."""
    factors = {factor for part in parts for factor in leaves(part.base if part.is_Pow else part)}
    functions = [one for one in factors if one.is_Function and one.func is not sp.exp]
    if any(one.func is not sp.gamma or one.args[0].as_coeff_Add()[0] for one in functions):
        return True
    return len({contents(one).symbols for one in functions}) < len(functions)


def _has_content(base: Expr) -> bool:
    return all(term.as_coeff_Mul()[0] not in (S.One, S.NegativeOne) for term in Add.make_args(base))


def is_minimal(expression: Expr) -> bool:
    """Sums and products of different symbols, with logarithms or gamma functions of such, and one number."""
    rest = expression.as_coeff_Mul(rational=True)[1]
    seen, pending = set(), [rest if rest.is_Function else expression]
    for part in pending:
        if part.is_Symbol or part.is_Integer:
            if (key := part if part.is_Symbol else None) in seen:
                return False
            seen.add(key)
        elif part.is_Add:
            pending += part.args
        elif part.is_Mul:
            above, below = _sides(part)
            if not above or any(one.is_Number for one in above) or not all(map(is_monomial, below)):
                return False
            pending += [*above, *(one.base for one in below)]
        elif part.func in _IRREDUCIBLE and is_monomial(part.args[-1]) and not part.args[-1].is_number:
            pending.append(part.args[-1])
        else:
            return False
    return sum(part.func is sp.log for part in pending) < 2
