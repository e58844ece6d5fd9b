"""The normal form for integrals over abstract spaces.

Every functional is opened by its definition and split by linearity. Each monomial's integral is then a
mass, an entropy or a deviation where it can be, and otherwise a nest of integrals in one fixed order.
These are atoms to the rational normal form. All integrals are taken to be finite.
"""

from functools import lru_cache
from itertools import permutations

from sympy import Add, Basic, Dummy, Eq, Expr, Pow, S, Tuple, count_ops, default_sort_key, log

from symign.algebra.inspection import found_in, holds
from symign.algebra.monomials import Monomial, Splitter, in_order, product_of
from symign.algebra.rational import is_zero, normal
from symign.algebra.signs import current_facts, is_nonnegative, is_positive
from symign.core.functionals import Deviation, Entropy, Mass, Mean, Renyi
from symign.core.spaces import (
    At,
    Density,
    Empirical,
    Field,
    Functional,
    Space,
    SpaceIntegral,
    as_spaces,
    is_abstract,
    varies_over,
)

_MOST_SPACES_TO_PERMUTE = 4


def abstract_normal(expression: Expr) -> Expr:
    """An equal expression whose integrals are canonical. Assumed equalities, such as masses, are used."""
    return normal(with_canonical_integrals(expression))


def with_canonical_integrals(expression: Expr) -> Expr:
    """The same, with the arithmetic around the integrals left as it is."""
    return _normaliser(current_facts(), False).rewritten(expression)


def abstract_is_zero(expression: Expr) -> bool:
    """True only where the two normal forms prove it."""
    if not is_abstract(expression):
        return is_zero(expression)
    forms = (_normaliser(current_facts(), thorough).rewritten(expression) for thorough in (False, True))
    return any(map(is_zero, forms))


def splitter_over(spaces: frozenset[Space]) -> Splitter:
    return Splitter(lambda part: not spaces.isdisjoint(varies_over(part)))


def dual(deviation: Deviation) -> Deviation:
    """The same deviation from the other side."""
    return Deviation(1 - deviation.order, deviation.q, deviation.p, deviation.over)


class _Normaliser:
    """Unless it is `thorough`, it keeps a deviation whole wherever opening it would lose its sign."""

    def __init__(self, known: dict[Expr, Expr], thorough: bool) -> None:
        self._known = known
        self._thorough = thorough
        self._done: dict[tuple[Basic, bool], Expr] = {}

    def rewritten(self, node: Expr, sign_matters: bool = False) -> Expr:
        if not is_abstract(node):
            return node
        if node.is_Symbol:
            return self._known.get(node, node)
        if (node, sign_matters) not in self._done:
            self._done[node, sign_matters] = self._rewrite(node, sign_matters)
        return self._done[node, sign_matters]

    def _rewrite(self, node: Expr, sign_matters: bool) -> Expr:
        if isinstance(node, At):
            return _at(self.rewritten(node.expression, sign_matters), node.space, node.point)
        if isinstance(node, SpaceIntegral) and node.is_abstract:
            value = self._integral(self.rewritten(node.integrand), frozenset(node.over))
            return node if _is_undefined_by_data(value, node) else value
        if isinstance(node, Functional) and node.is_abstract:
            if _hides_zeros_of_data(node):
                return node
            opened = normal(self.rewritten(node.definition()))
            if (
                isinstance(node, Deviation)
                and sign_matters
                and not (self._thorough or is_nonnegative(opened))
            ):
                order, p, q = (normal(self.rewritten(part)) for part in node.operands)
                return _oriented(Deviation(order, p, q, node.over))
            return opened
        if isinstance(node, Space | Empirical):
            return node
        sign_matters |= isinstance(node, log) or (node.is_Pow and not node.exp.is_Integer)
        parts = tuple(self.rewritten(part, sign_matters) for part in node.args)
        return node if parts == node.args else node.func(*parts)

    def _integral(self, integrand: Expr, spaces: frozenset[Space]) -> Expr:
        terms = splitter_over(spaces).terms(integrand)
        return Add(
            *(factor * self._best_order(*_flattened(powers, spaces)) for powers, factor in terms.items())
        )

    def _best_order(self, integrand: Expr, spaces: frozenset[Space]) -> Expr:
        """Fubini: the order of integration that gives the plainest result."""
        if len(spaces) == 1:
            return self._once(integrand, spaces)
        orders = (
            permutations(as_spaces(spaces)) if len(spaces) <= _MOST_SPACES_TO_PERMUTE else [as_spaces(spaces)]
        )
        results = [self._once(integrand, spaces)]
        for order in orders:
            result = integrand
            for space in order:
                result = self._once(result, frozenset([space]))
            results.append(result)
        return min(results, key=lambda result: (_depth(result), count_ops(result), default_sort_key(result)))

    def _once(self, integrand: Expr, spaces: frozenset[Space]) -> Expr:
        over = as_spaces(spaces)
        terms = splitter_over(spaces).terms(integrand)
        total = Add(*(factor * _monomial_integral(powers, over) for powers, factor in terms.items()))
        return total.xreplace(self._known)


@lru_cache(maxsize=64)
def _normaliser(facts: tuple[Basic, ...], thorough: bool) -> _Normaliser:
    """The normaliser that replaces one atom for each assumed equality that is linear in it."""
    known: dict[Expr, Expr] = {}
    for fact in sorted(facts, key=default_sort_key):
        if not (isinstance(fact, Eq) and is_abstract(fact)):
            continue
        gap = normal(_Normaliser(known, thorough).rewritten(fact.lhs - fact.rhs))
        atoms = gap.atoms(Functional) or gap.atoms(Field)
        for atom in sorted(atoms, key=lambda atom: (-count_ops(atom), default_sort_key(atom))):
            terms = Splitter(lambda part, atom=atom: part.has(atom)).terms(gap)  # type: ignore[misc]
            slope = terms.pop(frozenset([(atom, S.One)]), S.Zero)
            if any(terms) or not (is_positive(slope) or is_positive(-slope)):
                continue
            value = normal(-Add(*terms.values()) / slope)
            if varies_over(value) <= varies_over(atom):
                known = {old: new.xreplace({atom: value}) for old, new in known.items()} | {atom: value}
                break
    return _Normaliser(known, thorough)


def _is_undefined_by_data(value: Expr, integral: Expr) -> bool:
    """One sample may be zero at an observation of another."""
    return holds(integral, Empirical) and value.has(S.NaN, S.ComplexInfinity)


def _hides_zeros_of_data(node: Functional) -> bool:
    """Whether the definition would take 0⁰ or 0/0 for 1 at the points that the data leave out."""
    if not holds(node, Empirical):
        return False
    if isinstance(node, Mean):
        data = found_in(node.weight, Empirical)
        outside_logs = node.function.xreplace({one: Dummy() for one in found_in(node.function, log)})
        powers = found_in(outside_logs, Pow)
        return any(one.base.has(*data) and not is_nonnegative(one.exp) for one in powers)
    if not isinstance(node, Deviation | Renyi) or is_positive(node.p):
        return False
    if isinstance(node, Renyi) and node.order == 0:
        return holds(node.p, Empirical)
    shared = found_in(node.p, Empirical) & found_in(node.q, Empirical)
    return bool(shared) and node.p != node.q and not is_nonnegative(node.order * (1 - node.order))


def _flattened(powers: Monomial, spaces: frozenset[Space]) -> tuple[Expr, frozenset[Space]]:
    """The integrand and the spaces of one joint integral that takes in the inner integrals."""
    inner = [base for base, exponent in in_order(powers) if isinstance(base, SpaceIntegral) and exponent == 1]
    for integral in inner:
        rest = powers - {(integral, S.One)}
        taken = spaces.union(
            varies_over(product_of(rest)), *(other.over for other in inner if other != integral)
        )
        if integral.is_abstract and taken.isdisjoint(integral.over):
            joint = spaces.union(integral.over)
            terms = splitter_over(joint).terms(product_of(rest) * integral.integrand)
            if list(terms.values()) == [1]:
                return _flattened(next(iter(terms)), joint)
            return product_of(rest) * integral.integrand, joint
    return product_of(powers), spaces


def _monomial_integral(powers: Monomial, over: Tuple) -> Expr:
    for base, exponent in in_order(powers):
        if isinstance(base, Empirical) and base.home == over and is_positive(exponent):
            if powers == {(base, S.One)}:
                return S.One
            if over[0].discrete:
                others = product_of(powers) / base
                shares = (count * _at(others, over[0], point) for point, count in base.counts().items())
                return Add(*shares) / len(base.data)
    named = _named_integral(powers, over)
    return SpaceIntegral(product_of(powers), over) if named is None else named


def _named_integral(powers: Monomial, over: Tuple) -> Expr | None:
    """∫p, ∫p^a q^(1−a) and ∫p log q, solved from the definitions of mass, deviation and entropy."""

    def is_density(part: Expr) -> bool:
        return isinstance(part, Density) and part.home == over

    def mass(density: Density) -> Expr:
        return Mass(density, over) if density.mass is None else density.mass

    pairs = sorted(in_order(powers), key=lambda pair: not is_density(pair[0]))
    if len(pairs) not in (1, 2) or not is_density(pairs[0][0]):
        return None
    (p, a), (other, b) = pairs[0], pairs[-1]
    if len(pairs) == 1:
        return mass(p) if a == 1 else None
    if is_density(other) and is_zero(a + b - 1):
        return a * mass(p) + b * mass(other) - a * b * _oriented(Deviation(a, p, other, over))
    if a == b == 1 and isinstance(other, log) and is_density(q := other.args[0]):
        excess = S.Zero if q == p else Deviation(1, p, q, over) + mass(p) - mass(q)
        return -Entropy(p, over) - excess
    return None


def _oriented(deviation: Deviation) -> Deviation:
    """One of a deviation's two dual spellings: the simpler order, then the larger one."""

    def rank(candidate: Deviation) -> tuple[object, ...]:
        order = candidate.order
        return (
            0 if order.is_number else count_ops(order),
            default_sort_key(-order),
            default_sort_key(candidate.p),
        )

    spellings = (Deviation(normal(one.order), *one.args[1:]) for one in (deviation, dual(deviation)))
    return min(spellings, key=rank)


def _at(expression: Expr, space: Space, point: Expr) -> Expr:
    """`expression` at a point, with the point carried down to the functions themselves."""
    if space not in varies_over(expression):
        return expression
    if isinstance(expression, Empirical) and space.discrete:
        return expression.frequency(point)
    if isinstance(expression, At) and space.name < expression.space.name:
        return At(_at(expression.expression, space, point), expression.space, expression.point)
    if isinstance(expression, Field | At | Empirical | Mass | Entropy | Deviation):
        return At(expression, space, point)
    return expression.func(*(_at(part, space, point) for part in expression.args))


def _depth(expression: Basic) -> int:
    """How deeply unnamed integrals nest. A joint integral ranks behind any nest of single ones."""
    below = max(map(_depth, expression.args), default=0)
    return below + (len(expression.over) ** 2 if isinstance(expression, SpaceIntegral) else 0)
