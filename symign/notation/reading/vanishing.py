"""Where a density that is given by cases is zero, so is its product with anything: 0 log 0 is 0."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from sympy import And, Basic, Eq, Expr, Integral, Not, Or, Piecewise, Rel, S, Symbol, ordered, to_dnf

from symign.algebra.signs import assuming, decide
from symign.runtime.errors import InputError

_MOST_COMBINATIONS = 64
_UNDEFINED = (S.NaN, S.ComplexInfinity)


def is_impossible(condition: Basic, facts: Iterable[Basic]) -> bool:
    """Whether `condition` is shown to hold nowhere."""
    known = [fact for fact in facts if fact.is_Relational]

    def is_contradicted(part: Basic, parts: frozenset[Basic]) -> bool:
        others = [one for one in ordered(parts - {part}) if one.is_Relational]
        values = {one.lhs: one.rhs for one in others if isinstance(one, Eq) and one.lhs.is_Symbol}
        if (part := part.xreplace(values)) is S.false:
            return True
        with assuming(*known, *others):
            return part.is_Relational and decide(part) is False

    clauses = map(And.make_args, Or.make_args(to_dnf(condition)))
    return all(any(is_contradicted(part, parts) for part in parts) for parts in clauses)


def integral(integrand: Expr, variable: Symbol, low: Expr, high: Expr, facts: Iterable[Basic]) -> Expr:
    """SymPy multiplies the cases of an integrand out, and would leave nan where a factor is zero."""
    plain = Integral(integrand, (variable, low, high))
    cases = [one for one in ordered(integrand.atoms(Piecewise)) if one.has(variable)]
    cases = [one for one in cases if one.free_symbols <= integrand.free_symbols]
    if not cases or not plain.has(*_UNDEFINED):
        return plain
    if prod(len(one.args) for one in cases) > _MOST_COMBINATIONS:
        raise InputError("the integrand has too many cases: write an integral for each")
    known = [fact for fact in facts if not fact.has(variable)]
    with assuming(*(fact for fact in known if fact.is_Relational)):
        is_in_order = low is S.NegativeInfinity or high is S.Infinity or decide(low <= high)
    inside = And(*(end for end in (variable > low, variable < high) if is_in_order))
    pieces = []
    for choice in product(*map(_branches, cases)):
        value = _put(integrand, {case: value for case, (value, _) in zip(cases, choice, strict=True)})
        condition = And(*(condition for _, condition in choice))
        if value == 0 or is_impossible(_interior(And(condition, inside), variable), known):
            continue
        if value.has(*_UNDEFINED):
            raise InputError("the integrand may be infinite or undefined where one of its cases is zero")
        pieces.append((value, condition))
    return Integral(Piecewise(*pieces, (S.Zero, True)), (variable, low, high))


def _branches(cases: Piecewise) -> Iterator[tuple[Expr, Basic]]:
    """Each value with just the condition on which it is taken."""
    rest = S.true
    for value, condition in cases.args:
        yield value, And(rest, condition)
        rest = And(rest, Not(condition))
    if rest is not S.false:
        yield S.NaN, rest


def _interior(condition: Basic, variable: Symbol) -> Basic:
    """Single points do not count in an integral."""
    condition = to_dnf(condition)
    moving = [one for one in condition.atoms(Rel) if variable in one.args and one.rel_op in ("<=", ">=")]
    return condition.xreplace({one: one.strict for one in moving})


def _put(node: Basic, values: dict[Basic, Expr]) -> Basic:
    if node in values:
        return _put(values[node], values)
    if not node.has(*values):
        return node
    parts = [_put(part, values) for part in node.args]
    return S.Zero if node.is_Mul and S.Zero in parts else node.func(*parts)
