"""Where a density vanishes inside its declared support, as a condition on its variables and parameters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import sympy
from sympy import Abs, And, Basic, Eq, Expr, Max, Min, Mul, Ne, Or, Piecewise, Rel, S, Symbol, ordered

from symign.algebra.building import replaced
from symign.algebra.inspection import contents, found_in, holds, is_integer
from symign.algebra.kinks import KINKS, STAIRS
from symign.algebra.signs import current_facts, decide, is_nonnegative, is_nonzero
from symign.calculus.branches import as_cases
from symign.calculus.conditions import disjoint_branches, opposite
from symign.calculus.supports import put, settled
from symign.core.members import Member
from symign.core.parameters import Parameter, range_of

# A formula with none of these is analytic: it vanishes everywhere, or almost nowhere.
_BREAKS = (*KINKS, *STAIRS, sympy.KroneckerDelta, sympy.arg, sympy.re, sympy.im)
_NEVER_ZERO = (sympy.exp, sympy.gamma, sympy.factorial)
_TERMS_SEARCHED = 8


@dataclass(frozen=True)
class Zeros:
    """The zeros that count on a stretch of `variables`, which are parameters that range over it.

    Those of a continuous density count only if they fill a set of positive measure. Unless `strict`, zeros
    that need special values of real parameters are passed over: a formula reads 0 log 0 or 1/0 there.
    The factors in `granted` are known not to vanish.
    """

    variables: Sequence[Symbol] = ()
    discrete: bool = False
    granted: frozenset[Expr] = frozenset()
    strict: bool = False

    def ways(self, values: Sequence[Expr]) -> Iterator[tuple[Basic, list[Expr]]]:
        """Each way in which some of the values may vanish: its condition, and the values with those zeros."""
        choices = []
        for value in values:
            present = self.avoided(value)
            both = [(present, value), (opposite(present), S.Zero)]
            choices.append([way for way in both if way[0] is not S.false])
        for choice in product(*choices):
            conditions = [condition for condition, _ in choice if condition is not S.true]
            if (condition := And(*conditions) if conditions else S.true) is not S.false:
                yield condition, [value for _, value in choice]

    def avoided(self, value: Expr) -> Basic:
        """The condition under which `value` is not zero."""
        if value.is_Rational:
            return S(value != 0)
        if value in self.granted or isinstance(value, _NEVER_ZERO):
            return S.true
        if not (self.strict or self.discrete or holds(value, *_BREAKS) or _has_equations()):
            return S.true
        if value.is_Mul:
            conditions = [one for one in map(self.avoided, value.args) if one is not S.true]
            return And(*conditions) if conditions else S.true
        if value.is_Pow:
            return self._of_power(*value.args)
        if isinstance(value, Abs):
            return self.avoided(value.args[0])
        if isinstance(cases := as_cases(value), Piecewise):
            return self._of_cases(disjoint_branches(cases))
        if not self._moves(value) and not (self.strict or holds(value, *_BREAKS)):
            return S(not (_has_equations() and decide(Eq(value, 0, evaluate=False))))
        if is_nonzero(value):
            return S.true
        if value.is_Add and all(map(is_nonnegative, value.args)):
            return Or(*map(self.avoided, value.args))
        if isinstance(value, sympy.binomial | sympy.ff | sympy.rf) and all(map(is_integer, value.args)):
            n, k = value.args
            n = -n if isinstance(value, sympy.rf) else n
            if not isinstance(value, sympy.binomial):
                return Or(_is(n - k, ">="), _is(n, "<")) if is_nonnegative(k) else _is(value, "!=")
            return And(_is(k, ">="), Or(_is(n - k, ">="), _is(n, "<")))
        if not self._moves(value):
            return _is(value, "!=")
        if holds(value, *_BREAKS):
            return self._of_kinks(value)
        return self._of_sequence(value) if self.discrete else self._of_analytic(value)

    def _moves(self, value: Expr) -> bool:
        return not contents(value).symbols.isdisjoint(self.variables)

    def _of_power(self, base: Expr, exponent: Expr) -> Basic:
        if exponent.is_Rational and exponent < 0:
            if not isinstance(base, sympy.gamma | sympy.factorial) or not is_integer(base.args[0]):
                return S.true
            return _is(base.args[0], ">" if isinstance(base, sympy.gamma) else ">=")
        condition = self.avoided(base)
        return condition if condition is S.true else Or(condition, _is(exponent, "<="))

    def _of_kinks(self, value: Expr) -> Basic:
        """By the cases of one absolute value, maximum or minimum at a time."""
        node = next(ordered(found_in(value, Abs, Max, Min)), None)
        if node is None:
            return _is(value, "!=")
        first, *others = node.args
        second = node.func(*others) if others else -first
        wins = _is(second - first if isinstance(node, Min) else first - second, ">=")
        sides = ((first, wins), (second, opposite(wins)))
        return self._of_cases([(replaced(value, {node: side}), case) for side, case in sides])

    def _of_cases(self, branches: list[tuple[Expr, Basic]]) -> Basic:
        ways = [(case, self.avoided(formula)) for formula, case in branches if case is not S.false]
        return S.true if all(kept is S.true for _, kept in ways) else Or(*(And(*way) for way in ways))

    def _of_analytic(self, value: Expr) -> Basic:
        if not self.strict or value.free_symbols <= set(self.variables):
            return S.true
        if value.is_polynomial(*self.variables):
            return Or(*map(self.avoided, sympy.Poly(value, *self.variables).coeffs()))
        return _is(value, "!=")

    def _of_sequence(self, value: Expr) -> Basic:
        if value.is_polynomial(*self.variables):
            if value.is_Add and not (factored := sympy.factor(value)).is_Add:
                return And(*(self._of_factor(part.as_base_exp()[0]) for part in Mul.make_args(factored)))
            return self._of_factor(value)
        if self.strict:
            return _is(value, "!=")
        # Nothing solves this. A zero beyond the first terms leaves the formula without a value.
        for variable in self.variables:
            low, high = range_of(variable)[:2]
            start, step = (low, 1) if low.is_finite else (high, -1) if high.is_finite else (S.Zero, 1)
            zeros = [j for j in range(_TERMS_SEARCHED) if put(value, {variable: start + step * j}) == 0]
            if zeros:
                return _is(variable - start if zeros == [0] else value, "!=")
        return S.true

    def _of_factor(self, factor: Expr) -> Basic:
        """For a polynomial that has no factors."""
        if not self._moves(factor):
            return self.avoided(factor)
        if len(factor.free_symbols) == 1 and sympy.degree(factor, *factor.free_symbols) > 1:
            return S.true
        counts = self.strict or all(symbol.is_integer for symbol in factor.free_symbols)
        return _is(factor, "!=") if counts else S.true


def granted_factors(members: Iterable[Member]) -> frozenset[Expr]:
    """Factors that vanish only with their whole member, where it is taken not to exist.

    A constant that holds a `Parameter` is not among them, since it may be meant as a weight.
    """
    return frozenset(
        factor
        for member in members
        for factor in Mul.make_args(member.density)
        if (
            not (member.discrete or holds(factor, *_BREAKS))
            if factor.has(*member.variables)
            else not holds(factor, Parameter)
        )
    )


def _is(quantity: Expr, relation: str) -> Basic:
    """`quantity` compared with zero."""
    if relation != "!=":
        return settled(Rel(quantity, 0, relation, evaluate=False))
    number, rest = (-quantity if quantity.could_extract_minus_sign() else quantity).as_coeff_Add()
    return settled(Ne(rest, -number, evaluate=False).canonical)


def _has_equations() -> bool:
    return any(fact.rel_op == "==" for fact in current_facts())
