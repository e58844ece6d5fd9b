"""The conditions of a solution, as few and as plain as they can be made."""

from collections.abc import Callable, Iterable

from sympy import Add, Basic, Expr, Mul, Ne, Rel, S, count_ops

from symign.algebra.folding import folded
from symign.algebra.signs import assuming, decide, is_negative, is_nonzero, is_positive


def provisos(needed: Iterable[Basic], like: Expr) -> list[Basic]:
    """Relations that imply all those `needed`, none of them shown to follow from the ones before it."""
    stated: list[Basic] = []
    # An infinite factor is not zero.
    needed = [one for one in needed if not (isinstance(one, Ne) and S.ComplexInfinity in one.args)]
    for relation in sorted(needed, key=lambda one: (isinstance(one, Ne), count_ops(one))):
        with assuming(*stated):
            plain = _plain(relation, like)
            stated += [] if plain in stated or decide(plain) else [plain]
    return stated


def with_sides(relation: Basic, change: Callable[[Expr], Expr]) -> Basic:
    """The relation with each side changed, and kept from collapsing to a boolean."""
    return relation.func(*map(change, relation.args), evaluate=False)


def _plain(relation: Basic, like: Expr) -> Basic:
    as_given = with_sides(relation, lambda side: folded(side, like=like))
    sides = as_given.args
    if 0 not in sides:
        return as_given
    if isinstance(relation, Ne):
        factors = [one for one in Mul.make_args(Add(*sides)) if not is_nonzero(one)]
        return _apart(factors[0].as_base_exp()[0], "!=") if len(factors) == 1 else as_given
    unsettled, sign = [], 1
    for factor in Mul.make_args(as_given.gts - as_given.lts):
        if is_negative(factor):
            sign = -sign
        elif not is_positive(factor):
            unsettled.append(factor)
    if len(unsettled) != 1:
        return as_given
    # An odd power has the sign of its base, and a root is taken only of a positive base.
    base, exponent = unsettled[0].as_base_exp()
    is_strict = relation.rel_op in ("<", ">")
    if exponent != 1 and not (is_strict and (exponent.is_odd or (sign == 1 and not exponent.is_integer))):
        return as_given
    return _apart(sign * base, ">" if is_strict else ">=")


def _apart(gap: Expr, sign: str) -> Basic:
    """`gap` against 0, with its negative terms moved to the other side and a number on the right."""
    gap = gap.primitive()[1]
    terms = Add.make_args(gap)
    below = -Add(*(term for term in terms if term.could_extract_minus_sign()))
    relation = Rel(gap + below, below, sign, evaluate=False)
    return relation.reversed if relation.lhs.is_number else relation
