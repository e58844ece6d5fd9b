"""Writing a rational function briefly, by a greedy search among its factorings and its splits in two."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, compress

from flint import fmpq
from sympy import Expr, Integer, S, polygamma

from symign.algebra.brevity.joining import Tidier, joined_product, joined_sum
from symign.algebra.brevity.sizes import shortest, size
from symign.algebra.fields.extensions import Extension, Factors
from symign.algebra.fields.quotients import Polynomial, Quotient, factored, variables_of
from symign.core.parameters import Parameter

_MAX_TERMS = 120
# Counted in terms of the polynomials whose splits are weighed.
_EFFORT = 150
# If a split saves this much, the whole is not tried over one fraction bar.
_CLEAR_GAIN = 1


class Writer:
    def __init__(self, field: Extension, tidy: Tidier) -> None:
        self._field, self._tidy = field, tidy
        self._weights = [
            size(base) + (0 if step is S.One else 1 + size(step)) for base, step in field.generators
        ]
        self._shares = [
            index
            for index, (base, step) in enumerate(field.generators)
            if isinstance(base, Parameter) and step is S.One and base.range[:2] == (0, 1)
        ]
        self._psis = [
            index
            for index, (base, step) in enumerate(field.generators)
            if base.func is polygamma and step is S.One
        ]
        self._written: dict[tuple[str, str], Expr] = {}
        self._estimates: dict[str, float] = {}
        self._effort = _EFFORT

    def write(self, value: Quotient) -> Expr:
        key = (str(value.numerator), str(value.denominator))
        if key not in self._written:
            self._written[key] = self._write(value)
        return self._written[key]

    def _write(self, value: Quotient) -> Expr:
        top, bottom = value.sides
        whole = (bottom.is_one() and _is_irreducible(top)) or (len(bottom) == 1 and _is_best_expanded(top))
        if whole or self._effort <= 0 or not 1 < len(top) <= _MAX_TERMS:
            return self._product(*self._factors(value))
        first, second = self._best_split(value)
        common = Quotient(first.numerator.gcd(second.numerator), first.denominator.gcd(second.denominator))
        candidates = []
        gain = self.estimate(value) - self.estimate(first) - self.estimate(second)
        if gain < _CLEAR_GAIN or not _is_irreducible(top):
            candidates.append(self._product(*self._factors(value)))
        if common != 1:
            inner = self._sum(first / common, second / common)
            number, factors = self._factors(common)
            candidates.append(self._product(number, [*factors, (inner, S.One)]))
        if common == 1 or len(top) <= 4 or common.numerator.is_one():
            candidates.append(self._sum(first, second))
        return shortest(candidates)

    def _product(self, number: Expr, factors: Factors) -> Expr:
        return joined_product(number, factors, self._tidy)

    def _sum(self, first: Quotient, second: Quotient) -> Expr:
        return joined_sum([self.write(first), self.write(second)], self._tidy)

    def _factors(self, value: Quotient) -> tuple[Expr, Factors]:
        number, pairs = S.One, []
        for polynomial, side in zip(value.sides, (1, -1), strict=True):
            if polynomial.is_one():
                continue
            scale, known, sums = self._field.split(polynomial, side)
            number *= scale
            pairs += [(self._tidy(base), exponent) for base, exponent in known]
            for factor, count in _conjugates_joined(sums) if len(sums) > 1 else sums:
                pairs.append((self._polynomial(factor), Integer(side * count)))
        return number, pairs

    def _polynomial(self, polynomial: Polynomial) -> Expr:
        if len(polynomial) > _MAX_TERMS:
            return self._field.expanded(polynomial)
        if self._effort <= 0 or _is_best_expanded(polynomial):
            terms = (self._field.context.term(number, powers) for powers, number in polynomial.terms())
            return joined_sum([self.write(Quotient(term)) for term in terms], self._tidy)
        return self._sum(*self._best_split(Quotient(polynomial)))

    def _best_split(self, value: Quotient) -> tuple[Quotient, Quotient]:
        top, bottom = value.sides
        self._effort -= len(top)
        parts = self._obvious_part(top) or list(_parts(top, bottom)) if len(top) > 2 else []
        parts = parts or [top.context().from_dict(dict(list(top.terms())[: len(top) // 2]))]
        splits = [(Quotient.of(part, bottom), Quotient.of(top - part, bottom)) for part in parts]
        if len(splits) == 1:
            return splits[0]
        return min(splits, key=lambda split: sum(map(self.estimate, split)))

    def _obvious_part(self, top: Polynomial) -> list[Polynomial]:
        """A part that needs no weighing: (1 − δ)b in δa + (1 − δ)b, or the multiple of one ψ."""
        degrees, variables = top.degrees(), self._field.variables
        for index in self._shares:
            if degrees[index] == 1:
                at_zero, at_one = (top.subs({index: end}) for end in (0, 1))
                if 2 * len(at_zero) + len(at_one) == len(top) and at_zero and at_one:
                    return [at_zero - at_zero * variables[index]]
        psis = [index for index in self._psis if degrees[index] > 0]
        if not psis or any(top.derivative(k).degrees()[j] > 0 for k in psis for j in psis):
            return []
        slope = top.derivative(psis[0])
        part = slope * variables[psis[0]]
        # Whatever else has this coefficient goes with it.
        for index in variables_of(top - part):
            other = (top - part).derivative(index)
            if other * slope.leading_coefficient() == slope * other.leading_coefficient() and other:
                part += other * variables[index]
        return [part] if 1 < len(part) < len(top) else []

    def estimate(self, value: Quotient) -> float:
        return sum(map(self._estimate, value.sides))

    def _estimate(self, polynomial: Polynomial) -> float:
        """Roughly the size of the polynomial when it is factored, but no more is done."""
        if polynomial.is_one():
            return 0
        key = str(polynomial)
        if key not in self._estimates:
            content, factors = factored(polynomial)
            sizes = (
                self._plain_size(factor) + (count > 1) + (len(factor) > 1) / 4 for factor, count in factors
            )
            self._estimates[key] = sum(sizes) + (abs(content) != 1) / 2
        return self._estimates[key]

    def _plain_size(self, polynomial: Polynomial) -> float:
        total = 0.0
        for powers, number in polynomial.terms():
            present = compress(zip(self._weights, powers, strict=False), powers)
            parts = sum([1 + weight + (power > 1) for weight, power in present])
            total += parts + (abs(number) != 1) or 1
        return total


def _is_best_expanded(polynomial: Polynomial) -> bool:
    """Nobody writes a long polynomial in one variable in Horner's form."""
    return len(polynomial) > 3 and len(variables_of(polynomial)) == 1


def _is_irreducible(polynomial: Polynomial) -> bool:
    return [count for _, count in factored(polynomial)[1]] == [1]


def _conjugates_joined(factors: list[tuple[Polynomial, int]]) -> list[tuple[Polynomial, int]]:
    """(1 − x)(1 + x) as 1 − x², and so for any factors whose product has two terms."""
    for group in [tuple(factors), *combinations(factors[:8], 2)]:
        if len(group) > 1 and len({count for _, count in group}) == 1:
            whole = group[0][0]
            for factor, _ in group[1:]:
                whole = whole * factor
            if len(whole) == 2:
                return _conjugates_joined(
                    [*(one for one in factors if one not in group), (whole, group[0][1])]
                )
    return factors


def _parts(top: Polynomial, bottom: Polynomial) -> Iterator[Polynomial]:
    """Parts of a numerator that may be short to write, and leave a short remainder."""
    terms = list(top.terms())
    selections: dict[tuple[int, ...], None] = {}
    alike: dict[str, list[int]] = defaultdict(list)
    columns = list(zip(*(map(int, powers) for powers, _ in terms), strict=True))
    for index in variables_of(top):
        degrees = columns[index]
        least, most = min(degrees), max(degrees)
        chosen = tuple(k for k, degree in enumerate(degrees) if degree > least)
        selections[chosen] = selections[tuple(k for k in chosen if degrees[k] == most)] = None
        if most == least + 1:
            slope = top.derivative(index)
            alike[str(slope / slope.leading_coefficient())] += chosen
        if (least, most) == (0, 2) and (square := _completed_square(top, index)) is not None:
            yield square
    selections.update(dict.fromkeys(tuple(sorted(set(chosen))) for chosen in alike.values()))
    for chosen in selections:
        if 0 < len(chosen) < len(terms):
            yield top.context().from_dict(dict(terms[k] for k in chosen))
    for factor, _ in factored(bottom)[1]:
        remainder = top % factor
        if len(factor) > 1 and 0 < len(remainder) < len(top):
            yield remainder


def _completed_square(top: Polynomial, index: int) -> Polynomial | None:
    slope = top.derivative(index)
    square, inexact = divmod(slope * slope * fmpq(1, 2), slope.derivative(index))
    return (
        square
        if inexact.is_zero() and 0 < len(top - square) < len(top) - 2 and len(square) <= len(top)
        else None
    )
