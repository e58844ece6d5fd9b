"""The region in which the atoms of an expression lie, set out for the elimination of variables."""

from contextlib import nullcontext, suppress
from functools import lru_cache
from itertools import combinations

from sympy import Abs, Basic, Expr, Pow, Rational, S

from symign.algebra.facts import current_facts, only_assuming
from symign.algebra.fields.quotients import Fractions, Polynomial, Quotient, coefficients, times, variables_of
from symign.algebra.inequalities.bounds import Bound, bounds_of, comparison
from symign.algebra.inequalities.elimination import Eliminator, End, Variable
from symign.algebra.inequalities.sign_changes import changes_sign
from symign.algebra.inequalities.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    REAL,
    RELATIONS,
    ZERO,
    SignOf,
    inside,
    is_one_sided,
    negated,
    of_product,
)
from symign.algebra.inspection import NOT_FINITE, is_integer, leaves, order_key
from symign.core.parameters import Parameter
from symign.runtime.errors import NoValueError, TooLargeError

_FEW_ATOMS = 3
_MAX_ATOMS = 40
_MAX_COMPARED = 8


def rational_sign(expression: Expr, sign: SignOf, own_sign: SignOf) -> int:
    """The sign of a rational function of atoms. `own_sign` looks only at the parts of an atom."""
    try:
        return _Region(expression, sign, own_sign).sign()
    except (TooLargeError, NoValueError):
        return ANY


class _Roots(Fractions):
    """Takes u^(p/q) as a power of the atom u^(1/q)."""

    def _leaf(self, leaf: Expr) -> Quotient:
        root = _root(leaf)
        return super()._leaf(root) ** (1 if root is leaf else leaf.exp.p)


def _root(leaf: Expr) -> Expr:
    if leaf.is_Pow and leaf.exp.is_Rational and leaf.exp.q != 1 != leaf.exp.p:
        return Pow(leaf.base, Rational(1, leaf.exp.q), evaluate=False)
    return leaf


@lru_cache(maxsize=1 << 14)
def _atoms(expression: Expr) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(map(_root, leaves(expression))))


@lru_cache(maxsize=1 << 14)
def _parts(expression: Basic) -> frozenset[Basic]:
    return frozenset([_root(expression)]).union(*map(_parts, expression.args))


def _square(atom: Expr) -> Expr | None:
    if atom.is_Pow and atom.exp is S.Half:
        return atom.base
    return atom.args[0] ** 2 if isinstance(atom, Abs) else None


@lru_cache(maxsize=1 << 14)
def _height(expression: Basic) -> int:
    """Greater than that of anything in the expression's arguments or bounds."""
    if isinstance(expression, Parameter):
        return 2 + max(_height(expression.low), _height(expression.high))
    return 1 + max(map(_height, expression.args), default=int(expression.is_Symbol))


@lru_cache(maxsize=256)
def _gaps(facts: tuple[Basic, ...]) -> list[tuple[Expr, int]]:
    """Each fact as an expression and its sign. Between integers, x > y is x − y − 1 ≥ 0."""
    gaps = []
    for fact in facts:
        if all(isinstance(side, Expr) and side not in NOT_FINITE for side in fact.args):
            gap, signs = fact.lhs - fact.rhs, RELATIONS[fact.rel_op]
            if signs in (POSITIVE, NEGATIVE) and is_integer(gap):
                gap, signs = gap - (1 if signs == POSITIVE else -1), signs | ZERO
            gaps.append((gap, signs))
    return gaps


class _Region:
    def __init__(self, expression: Expr, sign: SignOf, own_sign: SignOf) -> None:
        self._expression, self._sign, self._own_sign = expression, sign, own_sign
        self._signs: dict[Expr, int] = {}
        self._bounds: dict[Expr, list[Bound]] = {}
        self._squares: dict[Expr, Expr] = {}
        self._compared: set[Expr] = set()

    def sign(self) -> int:
        if not self._admit(self._expression):
            return ANY
        self._compare_kin()
        gaps = self._relevant_facts()
        atoms = sorted(self._bounds, key=lambda atom: (-_height(atom), order_key(atom)))
        ring = _Roots(atoms)
        variables = [Variable(self._signs[atom], is_integer(atom)) for atom in atoms]
        eliminator = Eliminator(variables)
        for atom, variable in reversed(list(zip(atoms, variables, strict=True))):
            variable.entangled = atom in self._compared
            for value, gap in self._bounds[atom]:
                _bound(eliminator, variable, ring.convert(value), gap)
            if atom in self._squares and (square := ring.convert(self._squares[atom])).denominator.is_one():
                variable.square = square.numerator
        for gap, signs in gaps:
            with suppress(TooLargeError, NoValueError):
                _impose(eliminator, ring.convert(gap), signs)
        eliminator.restart()
        value = ring.convert(self._expression)
        # A proof that is bound to fail takes longest.
        if len(atoms) > _FEW_ATOMS and changes_sign(eliminator, times(*value.sides)):
            return REAL
        return eliminator.quotient_sign(value)

    def _admit(self, expression: Expr) -> bool:
        """Take in the atoms of an expression, with those of their bounds. False unless all are real."""
        return all(self._admit_atom(atom) for atom in _atoms(expression))

    def _admit_atom(self, atom: Expr) -> bool:
        if atom in self._signs:
            return atom in self._bounds
        if len(self._signs) >= _MAX_ATOMS or atom in NOT_FINITE:
            return False
        # Facts may lead in a circle, so they are used only on parts of the expression itself.
        foreign = current_facts() and atom not in _parts(self._expression)
        with only_assuming(()) if foreign else nullcontext():
            signs = self._signs[atom] = self._own_sign(atom)
            if not inside(signs, REAL):
                return False
            bounds, square = bounds_of(atom, self._sign), _square(atom)
        self._bounds[atom] = [Bound(S.Zero, signs)] if is_one_sided(signs) else []
        self._bounds[atom] += [bound for bound in bounds if self._admit(bound.value)]
        if square is not None and self._admit(square):
            self._squares[atom] = square
        return True

    def _compare_kin(self) -> None:
        compound = [atom for atom in _atoms(self._expression) if atom.args]
        for first, second in combinations(compound[:_MAX_COMPARED], 2):
            if is_one_sided(gap := comparison(first, second, self._sign)):
                self._bounds[first].append(Bound(second, gap))
                self._bounds[second].append(Bound(first, negated(gap)))
                self._compared |= {first, second}

    def _relevant_facts(self) -> list[tuple[Expr, int]]:
        waiting, taken = list(_gaps(current_facts())), []
        while linked := [fact for fact in waiting if any(atom in self._bounds for atom in _atoms(fact[0]))]:
            waiting = [fact for fact in waiting if fact not in linked]
            taken += [fact for fact in linked if self._admit(fact[0])]
        # A fact about one atom may give the sign that another needs of a coefficient.
        return sorted(taken, key=lambda fact: len(_atoms(fact[0])))


def _positive_denominator(eliminator: Eliminator, value: Quotient) -> tuple[Polynomial, Polynomial] | None:
    eliminator.restart()
    signs = eliminator.sign(value.denominator)
    if signs == POSITIVE:
        return value.numerator, value.denominator
    return (-value.numerator, -value.denominator) if signs == NEGATIVE else None


def _bound(eliminator: Eliminator, variable: Variable, value: Quotient, gap: int) -> None:
    if fraction := _positive_denominator(eliminator, value):
        for below, side in ((True, NONNEGATIVE), (False, NONPOSITIVE)):
            if inside(gap, side):
                variable.add_end(End(*fraction, bool(gap & ZERO)), below)


def _impose(eliminator: Eliminator, gap: Quotient, signs: int) -> None:
    """Record a fact, and solve it for each variable in which it is linear."""
    eliminator.restart()
    polynomial, signs = gap.numerator, of_product(signs, eliminator.sign(gap.denominator) & ~ZERO)
    if polynomial.is_constant():
        return
    for index in variables_of(polynomial) if is_one_sided(signs) else []:
        parts, variable = coefficients(polynomial, index), eliminator.variables[index]
        eliminator.restart()
        if len(parts) == 2 and (slope := eliminator.sign(parts[1])) in (POSITIVE, NEGATIVE):
            _bound(eliminator, variable, Quotient.of(-parts[0], parts[1]), of_product(signs, slope))
            variable.entangled = True
    eliminator.facts.append((polynomial, signs))
