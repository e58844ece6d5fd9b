"""The domains that an author may have had in mind, where a paper states none."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations

from sympy import (
    And,
    Basic,
    Dummy,
    Eq,
    Expr,
    Indexed,
    Lt,
    Piecewise,
    Product,
    S,
    Sum,
    Symbol,
    Tuple,
    beta,
    binomial,
    default_sort_key,
    factorial,
    gamma,
    polygamma,
)

from symign.core.claims import Claim
from symign.core.parameters import Parameter
from symign.core.spaces import Field
from symign.verification.assumptions import said_to_be_whole, whole
from symign.verification.constraints import as_inequality
from symign.verification.requirements import requirements
from symign.verification.values import is_costly

Facts = tuple[Basic, ...]

_COUNTS = frozenset("nNkKmM")
_LOCATIONS = frozenset({"mu", "m", "x", "y", "z", "X", "Y", "Z"})


def stem(symbol: Basic) -> str:
    """The letter of a name, without its subscript."""
    return str(symbol).partition("_")[0].lstrip("\\")


def ordered(things: Iterable[Basic]) -> list:
    return sorted(things, key=default_sort_key)


def unknowns(expression: Basic) -> set[Basic]:
    """The free symbols, with data such as x[i] counted once, by their name."""
    indices = {symbol for datum in expression.atoms(Indexed) for symbol in Tuple(*datum.indices).free_symbols}
    return {symbol for symbol in expression.free_symbols if symbol.is_Symbol} - indices


def one_sided(claim: Claim) -> set[Basic]:
    return unknowns(claim.lhs) ^ unknowns(claim.rhs)


def scalars(expression: Basic) -> list[Symbol]:
    """The free symbols that stand for one number each."""
    data = {datum.base.label for datum in expression.atoms(Indexed)}
    return ordered(
        s for s in unknowns(expression) - data if isinstance(s, Symbol) and not isinstance(s, Field)
    )


def relevant(facts: Iterable[Basic], expression: Basic) -> Facts:
    """The facts that speak only of what the expression holds."""
    own = unknowns(expression)
    data = {datum.base for datum in expression.atoms(Indexed)}
    labels = {base.label for base in data}
    return tuple(
        fact
        for fact in dict.fromkeys(facts)
        if (said := unknowns(fact))
        and said <= own
        and not labels.intersection(scalars(fact))
        and {datum.base for datum in fact.atoms(Indexed)} <= data
    )


def needed(claim: Claim) -> Facts:
    """What the logs, roots and factorials of a claim need in order to be real."""
    own = set(scalars(claim))
    gaps = [gap for side in claim.args[:2] if isinstance(side, Expr) for gap in requirements(side)]
    gaps += [node.args[-1] for node in ordered(claim.atoms(gamma, polygamma))]
    gaps += [argument for node in ordered(claim.atoms(beta)) for argument in node.args]
    gaps += [node.args[0] + 1 for node in ordered(claim.atoms(factorial))]
    usable = [gap for gap in gaps if gap.free_symbols and gap.free_symbols <= own and not is_costly(gap)]
    usable = [gap for gap in usable if not gap.has(S.ImaginaryUnit)]
    return tuple(dict.fromkeys(_positive(gap) for gap in usable if not gap.is_nonnegative))


def customary(claim: Claim, stated: Facts) -> Facts:
    """Every symbol positive unless it is said not to be, and every count an integer."""
    counted = [*claim.atoms(factorial, binomial), *(node.args[1] for node in claim.atoms(Sum, Product))]
    counts = Tuple(*counted).free_symbols
    bounded = {symbol for symbol, (low, high) in _bounds(stated).items() if low.is_finite or high <= 0}
    facts: list[Basic] = []
    for symbol in scalars(claim):
        facts += [_positive(symbol)] * (symbol not in bounded and not symbol.is_positive)
        is_count = symbol in counts or (stem(symbol) in _COUNTS and symbol not in bounded)
        facts += [whole(symbol)] * (is_count and not symbol.is_integer)
    return (*facts, *(_positive(datum) for datum in ordered(claim.atoms(Indexed)) if _is_general(datum)))


def is_about_location(fact: Basic) -> bool:
    names = {stem(symbol) for symbol in unknowns(fact)}
    return names <= _LOCATIONS


def narrowings(claim: Claim, formulas: Sequence[Expr]) -> Iterator[Facts]:
    """Further conditions under which integrals converge, or a formula takes one of its branches."""
    symbols = scalars(claim)
    named = {symbol: Symbol(symbol.name, real=True) for symbol in scalars(Tuple(*formulas))}
    named = {inner: own for inner in named for own in symbols if own.name == inner.name}
    for node in ordered(Tuple(*formulas).atoms(Piecewise)):
        for _, condition in node.args:
            if condition.free_symbols and condition.free_symbols <= set(named) and not condition.has(Eq):
                yield tuple(ordered(And.make_args(condition.xreplace(named))))
    reals = [symbol for symbol in symbols if stem(symbol) not in _COUNTS]
    yield from ((Lt(symbol, 1, evaluate=False),) for symbol in reals)
    yield from ((Lt(low, symbol, evaluate=False),) for low in (1, 2, 3, 4) for symbol in symbols)
    yield from ((Lt(*pair, evaluate=False),) for pair in permutations(symbols, 2))
    yield from ((Lt(a + b, 1, evaluate=False),) for a, b in combinations(reals, 2))
    yield tuple(Lt(symbol, 1, evaluate=False) for symbol in reals)
    yield tuple(Lt(1, symbol, evaluate=False) for symbol in symbols)


class Domain:
    """A claim whose symbols carry the ranges that the facts give them, since closed forms rely on ranges.

    The ranges of real symbols are open: a paper's formula is seldom meant at the very ends.
    """

    def __init__(self, claim: Claim, facts: Facts) -> None:
        integers = {said_to_be_whole(fact) for fact in facts}
        bounds = _bounds(facts, integers)
        self.renamed: dict[Basic, Basic] = {}
        for symbol in scalars(claim):
            low, high = bounds.get(symbol, (S.NegativeInfinity, S.Infinity))
            is_whole = symbol in integers
            if type(symbol) is Symbol and low < high and not _is_also_bound(symbol, claim):
                self.renamed[symbol] = Parameter(symbol.name, low, high, closed=is_whole, integer=is_whole)
        self.claim = claim.xreplace(self.renamed)
        others = [fact for fact in facts if _subject(fact) not in self.renamed]
        self.facts = tuple(fact for fact in map(self.spoken, others) if fact is not S.true)
        self.conditions = tuple(
            [fact for own in self.renamed for fact in _range_of(own, self.renamed[own])]
            + [fact for fact in others if self.spoken(fact) is not S.true]
        )

    def spoken(self, fact: Basic) -> Basic:
        return fact.xreplace(self.renamed)


def _range_of(symbol: Basic, parameter: Parameter) -> list[Basic]:
    return parameter.range.relations(symbol) + [whole(symbol)] * parameter.range.integer


def _positive(gap: Expr) -> Basic:
    return Lt(0, gap, evaluate=False)


def _is_general(datum: Indexed) -> bool:
    return all(index.is_Symbol for index in datum.indices)


def _is_also_bound(symbol: Symbol, claim: Claim) -> bool:
    return any(is_costly(side) and side.subs(symbol, Dummy()).has(symbol) for side in claim.args[:2])


def _subject(fact: Basic) -> Basic | None:
    """The symbol whose range takes the fact in."""
    edge = _edge(fact)
    return edge[0] if edge else said_to_be_whole(fact)


def _edge(fact: Basic) -> tuple[Symbol, Expr, bool, bool] | None:
    """A bound on one symbol by a number: the symbol, the number, whether it is below, and if strictly."""
    inequality = as_inequality(fact)
    if not inequality or len(inequality.gap.free_symbols) != 1:
        return None
    (symbol,) = inequality.gap.free_symbols
    constant, term = inequality.gap.as_independent(symbol, as_Add=True)
    slope, rest = term.as_independent(symbol, as_Add=False)
    if rest != symbol or not slope.is_comparable or not constant.is_comparable:
        return None
    return symbol, -constant / slope, bool(slope > 0), inequality.strict


def _bounds(facts: Facts, integers: Iterable[Basic | None] = ()) -> dict[Symbol, tuple[Expr, Expr]]:
    bounds: dict[Symbol, tuple[Expr, Expr]] = {}
    for symbol, edge, is_below, is_strict in filter(None, map(_edge, facts)):
        low, high = bounds.get(symbol, (S.NegativeInfinity, S.Infinity))
        step = int(is_strict and symbol in integers and edge.is_Integer)
        bounds[symbol] = (max(low, edge + step), high) if is_below else (low, min(high, edge - step))
    return bounds
