"""Rational functions of atoms between which some relations are known: powers, roots and squares."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from math import lcm
from typing import NamedTuple, TypeAlias

from flint import fmpq_mat
from sympy import Expr, Integer, Mul, Rational, S

from symign.algebra.building import added, as_rational, multiplied, power
from symign.algebra.fields.quotients import Fractions, Polynomial, Quotient, coefficients, factored, times
from symign.algebra.inspection import NOT_FINITE, is_integer, leaves, order_key
from symign.runtime.errors import NoValueError, TooLargeError

_MAX_GENERATORS = 400
_LINKING_ROUNDS = 6
# Up to here exp(2x) is the square of a generator, so that exp(2x) − 1 has its factors.
_SMALL_MULTIPLE = 12


class Atom(NamedTuple):
    expression: Expr
    # Whether the generator is the reciprocal, which stays finite at the poles of Γ.
    inverted: bool = False


class Power(NamedTuple):
    """base^(multiple · unit). The powers of one base and unit share a generator."""

    base: Expr
    unit: Expr
    multiple: Rational


# A leaf is an atom, a product of powers, or equal to an expression in simpler leaves.
Meaning: TypeAlias = Atom | list[Power] | Expr
Factors = list[tuple[Expr, Expr]]


class Theory(NamedTuple):
    meaning: Callable[[Expr], Meaning]
    # Some of the atoms that occur together, in terms of the others.
    links: Callable[[list[Expr]], dict[Expr, Expr]]
    # The square of an atom, where the atoms present give it.
    square: Callable[[Expr, list[Expr]], Expr | None]


class Extension(Fractions):
    """One ring that holds all of `expressions`. Each variable is a generator base^exponent."""

    def __init__(self, expressions: Iterable[Expr], theory: Theory) -> None:
        self.theory = theory
        self._meanings: dict[Expr, Meaning] = {}
        self._found: dict[Expr, Atom] = {}
        self._links: dict[Expr, Expr] = {}
        for expression in expressions:
            self._collect(expression)
        for _ in range(_LINKING_ROUNDS):
            links = theory.links(self._free_atoms())
            self._links.update(links)
            for expression in links.values():
                self._collect(expression)
            if not links:
                break
        self._relate_units()
        self._build(self._free_atoms())

    def _free_atoms(self) -> list[Expr]:
        return sorted((atom for atom in self._found if atom not in self._links), key=order_key)

    def _collect(self, expression: Expr) -> None:
        for leaf in leaves(expression):
            if leaf in self._meanings:
                continue
            if leaf in NOT_FINITE:
                raise NoValueError(f"{leaf} is not a finite number")
            if len(self._meanings) > _MAX_GENERATORS:
                raise TooLargeError("an expression has too many different parts")
            meaning = self._meanings[leaf] = Atom(leaf) if leaf.is_Symbol else self.theory.meaning(leaf)
            if isinstance(meaning, Atom):
                self._found[meaning.expression] = meaning
                if (square := self.theory.square(meaning.expression, [])) is not None:
                    self._collect(square)
            elif isinstance(meaning, list):
                for base, _, _ in meaning:
                    if base is not S.Exp1:
                        self._collect(base)
            else:
                self._collect(meaning)

    def _multiples(self) -> dict[tuple[Expr, Expr], list[Rational]]:
        multiples = defaultdict(list)
        for meaning in self._meanings.values():
            for base, unit, multiple in meaning if isinstance(meaning, list) else ():
                multiples[base, unit].append(multiple)
        return multiples

    def _relate_units(self) -> None:
        """Exponents such as 1/a, 1/(1 − a) and 1/(a − a²) are not independent."""
        units: dict[Expr, set[Expr]] = defaultdict(lambda: {S.One})
        for base, unit in self._multiples():
            units[base].add(unit)
        relations = {
            (base, unit): combination
            for base, family in units.items()
            if len(family) > 2
            and any(part.is_Pow and part.base.is_Add for u in family for part in Mul.make_args(u))
            for unit, combination in _linear_relations(sorted(family, key=order_key)).items()
        }
        for leaf, meaning in self._meanings.items() if relations else ():
            if isinstance(meaning, list):
                self._meanings[leaf] = [
                    Power(base, other, multiple * share)
                    for base, unit, multiple in meaning
                    for other, share in relations.get((base, unit), [(unit, S.One)])
                ]

    def _build(self, atoms: list[Expr]) -> None:
        self._steps = {key: _step(*key, multiples) for key, multiples in self._multiples().items()}
        keys = [key for key, step in self._steps.items() if step != 1 or not _is_root(*key)]
        keys.sort(key=lambda key: (order_key(key[0]), order_key(key[1])))
        super().__init__([*atoms, *keys])
        self.generators: Factors = [
            (atom, S.NegativeOne if self._found[atom].inverted else S.One) for atom in atoms
        ]
        self.generators += [(base, multiplied(unit, self._steps[base, unit])) for base, unit in keys]
        relations = [
            (atom, 2, square) for atom in atoms if (square := self.theory.square(atom, atoms)) is not None
        ]
        for base, unit in keys:
            step = self._steps[base, unit]
            if _is_root(base, unit):
                relations.append(((base, unit), step.q, base))
            elif base == -1 and is_integer(unit):
                relations.append(((base, unit), 2 * step.q, S.One))
        # Each relation is converted when it is first needed.
        self._relations = [(self.index[key], degree, value) for key, degree, value in relations]
        self._roots = [(self.index[key], self._steps[key].q) for key in keys if _is_root(*key)]

    def _leaf(self, leaf: Expr) -> Quotient:
        # A relation may name an atom that was met only in another spelling.
        meaning = self._meanings[leaf] if leaf in self._meanings else self._found[leaf]
        if isinstance(meaning, Atom):
            if meaning.expression in self._links:
                return self.convert(self._links[meaning.expression])
            return super()._leaf(meaning.expression) ** (-1 if meaning.inverted else 1)
        if not isinstance(meaning, list):
            return self.convert(meaning)
        result = self.convert(S.One)
        for base, unit, multiple in meaning:
            step = self._steps[base, unit]
            count = multiple.p * step.q // (multiple.q * step.p)
            if _is_root(base, unit):
                whole, count = divmod(count, step.q)
                result *= self.convert(base) ** whole if whole else 1
            if count:
                result *= super()._leaf((base, unit)) ** count
        return result

    def _convert(self, expression: Expr) -> Quotient:
        return self.reduced(super()._convert(expression))

    def reduced(self, value: Quotient) -> Quotient:
        """`value` with the relations applied, which arithmetic alone does not do."""
        while self._relations:
            above, below = value.numerator.degrees(), value.denominator.degrees()
            for index, degree, equal in self._relations:
                if max(above[index], below[index]) >= degree:
                    top, bottom = (self._lowered(side, index, degree, equal) for side in value.sides)
                    value = top / bottom
                    break
            else:
                shared = value.denominator.term_content().degrees()
                root = next(((index, order) for index, order in self._roots if shared[index]), None)
                if root is None:
                    break
                value = self._without_root_below(value, *root)
        return value

    def _lowered(self, polynomial: Polynomial, index: int, degree: int, equal: Expr) -> Quotient:
        parts, variable, result = coefficients(polynomial, index), self.variables[index], self.convert(S.Zero)
        for start in reversed(range(0, len(parts), degree)):
            block = sum(part * variable**k for k, part in enumerate(parts[start : start + degree]))
            result = result * self.convert(equal) + Quotient(block)
        return result

    def _without_root_below(self, value: Quotient, index: int, order: int) -> Quotient:
        root = self.variables[index]
        moved = Quotient.of(value.numerator * root ** (order - 1), value.denominator / root)
        return moved / self.convert(self.generators[index][0])

    def powers(self, counts: Iterable[int]) -> Factors:
        """The bases and exponents of a monomial that holds each generator so many times."""
        pairs = zip(self.generators, counts, strict=False)
        return [(base, multiplied(step, Integer(int(count)))) for (base, step), count in pairs if count]

    def monomial(self, counts: Iterable[int]) -> Expr:
        return product_of(merged(self.powers(counts)))

    def expanded(self, polynomial: Polynomial) -> Expr:
        return added(
            *(multiplied(as_rational(number), self.monomial(powers)) for powers, number in polynomial.terms())
        )

    def factors(self, value: Quotient) -> tuple[Rational, Factors]:
        """A number and the bases and exponents whose product is `value`. No base comes twice."""
        number, pairs = S.One, []
        for polynomial, side in zip(value.sides, (1, -1), strict=True):
            scale, known, sums = self.split(polynomial, side)
            number *= scale
            pairs += known + [(self.expanded(factor), Integer(side * count)) for factor, count in sums]
        return number, sorted(merged(pairs), key=lambda pair: order_key(pair[0]))

    def split(
        self, polynomial: Polynomial, side: int
    ) -> tuple[Rational, Factors, list[tuple[Polynomial, int]]]:
        """polynomial^side as a number, powers of the known bases, and the factors that are left."""
        content, factors = factored(polynomial)
        number, pairs, sums = S.One if content == 1 else as_rational(content**side), [], []
        for factor, count in factors:
            if len(factor) == 1:
                base, step = self.generators[factor.degrees().index(1)]
                pairs.append((base, multiplied(step, Integer(side * count))))
            elif known := self._as_base(factor):
                number *= known[0] ** (side * count)
                pairs.append((known[1], Integer(side * count)))
            else:
                sums.append((factor, count))
        return number, pairs, sums

    def _as_base(self, factor: Polynomial) -> tuple[Rational, Expr] | None:
        """A factor as a multiple of the base of a generator, so that the two can merge."""
        for base in dict.fromkeys(base for base, _ in self.generators if base.is_Add):
            known = self.convert(base)
            if known.denominator.is_one() and len(known.numerator) == len(factor):
                scale = factor.leading_coefficient() / known.numerator.leading_coefficient()
                if known.numerator * scale == factor:
                    return as_rational(scale), base
        return None

    def expression(self, value: Quotient) -> Expr:
        number, pairs = self.factors(self.reduced(value))
        return product_of(pairs, number)


def product_of(pairs: Iterable[tuple[Expr, Expr]], number: Expr = S.One) -> Expr:
    return multiplied(number, *(power(base, exponent) for base, exponent in pairs))


def merged(pairs: Iterable[tuple[Expr, Expr]]) -> Factors:
    exponents: dict[Expr, Expr] = {}
    for base, exponent in pairs:
        exponents[base] = added(exponents[base], exponent) if base in exponents else exponent
    return [pair for pair in exponents.items() if pair[1] is not S.Zero]


def _is_root(base: Expr, unit: Expr) -> bool:
    return unit is S.One and base is not S.Exp1


def _step(base: Expr, unit: Expr, multiples: list[Rational]) -> Rational:
    """The exponent of the generator, in units."""
    step = Rational(1, lcm(*(multiple.q for multiple in multiples)))
    if _is_root(base, unit) or base == -1 or all(abs(one.p) <= _SMALL_MULTIPLE for one in multiples):
        return step
    return abs(reduce(Rational.gcd, multiples))


def _linear_relations(units: list[Expr]) -> dict[Expr, list[tuple[Expr, Rational]]]:
    """Each unit that is a rational combination of earlier ones."""
    ring = Fractions.of(*units)
    values = [ring.convert(unit) for unit in units]
    common = reduce(lambda a, b: times(a, b / a.gcd(b)), (value.denominator for value in values))
    columns = [times(value.numerator, common / value.denominator).to_dict() for value in values]
    monomials = sorted(set().union(*columns))
    matrix, rank = fmpq_mat([[column.get(powers, 0) for column in columns] for powers in monomials]).rref()
    rows = matrix.tolist()[:rank]
    pivots = [next(k for k, entry in enumerate(row) if entry) for row in rows]
    return {
        unit: [(units[pivot], as_rational(row[k])) for pivot, row in zip(pivots, rows, strict=True) if row[k]]
        for k, unit in enumerate(units)
        if k not in pivots
    }
