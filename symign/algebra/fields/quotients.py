"""Quotients of FLINT polynomials, whose variables stand for SymPy expressions."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import compress
from math import comb
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Expr

from symign.algebra.inspection import NOT_FINITE, is_arithmetic, leaves, order_key
from symign.core.expressions import exact
from symign.runtime.errors import NoValueError, TooLargeError

Polynomial: TypeAlias = fmpq_mpoly

# A call into FLINT cannot be interrupted, so each is kept to a fraction of a second.
_MAX_TERMS = 60_000
_MAX_PRODUCTS = 4_000_000
_MAX_DEGREE = 2_000
_MAX_BITS = 200_000
_MAX_FACTORED_TERMS = 1_500
_MAX_FACTORED_DEGREE = 100


class Quotient:
    """A rational function in lowest terms, with a monic denominator. Integers mix with it freely."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Polynomial, denominator: Polynomial | None = None) -> None:
        """The two must have no common factor: `of` cancels."""
        if denominator is None:
            denominator = numerator.context().constant(1)
        elif denominator.is_zero():
            raise NoValueError("a denominator is identically zero")
        elif not denominator.is_one() and (leading := denominator.leading_coefficient()) != 1:
            numerator, denominator = numerator / leading, denominator / leading
        self.numerator, self.denominator = numerator, denominator

    @staticmethod
    def of(numerator: Polynomial, denominator: Polynomial) -> "Quotient":
        return Quotient(*_cancelled(numerator, denominator))

    @property
    def sides(self) -> tuple[Polynomial, Polynomial]:
        return self.numerator, self.denominator

    def _lifted(self, other: Any) -> "Quotient":
        return other if isinstance(other, Quotient) else Quotient(self.numerator.context().constant(other))

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __eq__(self, other: object) -> bool:
        other = self._lifted(other)
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    def __neg__(self) -> "Quotient":
        return Quotient(-self.numerator, self.denominator)

    def __add__(self, other: Any) -> "Quotient":
        other = self._lifted(other)
        if self.denominator == other.denominator:
            return Quotient.of(self.numerator + other.numerator, self.denominator)
        mine, theirs = _cancelled(self.denominator, other.denominator)
        numerator = times(self.numerator, theirs) + times(other.numerator, mine)
        numerator, shared = _cancelled(numerator, self.denominator / mine)
        return Quotient(numerator, times(times(mine, theirs), shared))

    def __sub__(self, other: Any) -> "Quotient":
        return self + -other

    def __rsub__(self, other: Any) -> "Quotient":
        return -self + other

    def __mul__(self, other: Any) -> "Quotient":
        other = self._lifted(other)
        if self.denominator.is_one() and other.denominator.is_one():
            return Quotient(times(self.numerator, other.numerator), self.denominator)
        first, fourth = _cancelled(self.numerator, other.denominator)
        third, second = _cancelled(other.numerator, self.denominator)
        return Quotient(times(first, third), times(second, fourth))

    def __truediv__(self, other: Any) -> "Quotient":
        return self * self._lifted(other) ** -1

    def __rtruediv__(self, other: Any) -> "Quotient":
        return self**-1 * other

    def __pow__(self, exponent: int) -> "Quotient":
        above, below = raised(self.numerator, abs(exponent)), raised(self.denominator, abs(exponent))
        return Quotient(above, below) if exponent >= 0 else Quotient(below, above)

    __radd__, __rmul__ = __add__, __mul__


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) <= _MAX_PRODUCTS and len(product := first * second) <= _MAX_TERMS:
        return product
    raise TooLargeError("a product has too many terms to expand")


def raised(polynomial: Polynomial, exponent: int) -> Polynomial:
    if exponent == 1 or polynomial.is_one():
        return polynomial
    size = len(polynomial)
    if size and exponent:
        bits = exponent * (max(number.height_bits() for number in polynomial.coeffs()) + size.bit_length())
        if bits > _MAX_BITS or exponent * polynomial.total_degree() > _MAX_DEGREE:
            raise TooLargeError("a power is too high to expand")
        dense = 1
        for degree in polynomial.degrees():
            dense *= exponent * int(degree) + 1
        terms = min(dense, comb(exponent + size - 1, size - 1))
        if terms > _MAX_TERMS or terms * bits > 500 * _MAX_BITS:
            raise TooLargeError("a power has too many terms to expand")
    return polynomial**exponent


def _cancelled(first: Polynomial, second: Polynomial) -> tuple[Polynomial, Polynomial]:
    if second.is_constant():
        return first, second
    common = first.gcd(second)
    if common.is_one():
        return first, second
    # Dividing x^n − 1 by x − 1, in several variables at once, turns a few terms into very many.
    if len(common) > 1 and sum(degree > _MAX_FACTORED_DEGREE for degree in (first + second).degrees()) > 1:
        raise TooLargeError("a quotient has too high a degree to cancel")
    return first / common, second / common


def factored(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """The content and the factors. Of a very large polynomial, only a monomial is split off."""
    if len(polynomial) <= 1:
        return polynomial.leading_coefficient(), [] if polynomial.is_constant() else _variables_in(polynomial)
    return _factored(_ByValue(polynomial))


class _ByValue(tuple[int, str]):
    """A key that stands for a polynomial, since FLINT's cannot be hashed."""

    polynomial: Polynomial

    def __new__(cls, polynomial: Polynomial) -> "_ByValue":
        key = super().__new__(cls, (id(polynomial.context()), str(polynomial)))
        key.polynomial = polynomial
        return key


@lru_cache(maxsize=4096)
def _factored(key: _ByValue) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    polynomial = key.polynomial
    if found := _plainly_factored(polynomial):
        return found
    if len(polynomial) <= _MAX_FACTORED_TERMS and polynomial.total_degree() <= _MAX_FACTORED_DEGREE:
        content, factors = polynomial.factor()
        return content, [(factor, int(count)) for factor, count in factors]
    monomial = polynomial.term_content()
    factors = _variables_in(monomial)
    content = polynomial.leading_coefficient()
    rest = polynomial / monomial / content
    return content, factors if rest.is_one() else [*factors, (rest, 1)]


def _plainly_factored(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]] | None:
    """With no monomial factor, m·x + r is irreducible if m is a monomial. FLINT takes longer to see that."""
    monomial = polynomial.term_content()
    rest = polynomial if monomial.is_one() else polynomial / monomial
    if not any(sum(column) == 1 for column in zip(*rest.monoms(), strict=True)):
        return None
    numbers = rest.coeffs()
    content = reduce(fmpq.gcd, numbers) * (1 if numbers[0] > 0 else -1)
    return content, [(rest / content, 1), *_variables_in(monomial)]


def _variables_in(monomial: Polynomial) -> list[tuple[Polynomial, int]]:
    degrees = monomial.degrees()
    return list(compress(zip(_ring(len(degrees))[1], map(int, degrees), strict=True), degrees))


def coefficients(polynomial: Polynomial, index: int) -> list[Polynomial]:
    """The coefficients of the powers of one variable, from the constant term up."""
    groups: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(max(polynomial.degrees()[index], 0) + 1)]
    for powers, number in polynomial.terms():
        groups[powers[index]][(*powers[:index], 0, *powers[index + 1 :])] = number
    return [polynomial.context().from_dict(group) for group in groups]


def variables_of(polynomial: Polynomial) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


@lru_cache(maxsize=512)
def _ring(count: int) -> tuple[fmpq_mpoly_ctx, tuple[Polynomial, ...]]:
    context = fmpq_mpoly_ctx.get(("x", count), "lex")
    return context, context.gens()


class Fractions:
    """The rational functions of some atoms, between which no relation is known."""

    def __init__(self, atoms: Iterable[Expr]) -> None:
        self.atoms = list(atoms)
        self.context, self.variables = _ring(max(len(self.atoms), 1))
        self._converted: dict[Expr, Quotient] = {}
        self.index = {atom: index for index, atom in enumerate(self.atoms)}

    @staticmethod
    def of(*expressions: Expr) -> "Fractions":
        atoms = dict.fromkeys(leaf for expression in expressions for leaf in leaves(expression))
        return Fractions(sorted(atoms, key=order_key))

    def convert(self, expression: Expr) -> Quotient:
        if expression not in self._converted:
            self._converted[expression] = self._convert(expression)
        return self._converted[expression]

    def _convert(self, expression: Expr) -> Quotient:
        if expression.is_Rational:
            return Quotient(self.context.constant(fmpq(expression.p, expression.q)))
        if expression.is_Float:
            return self.convert(exact(expression))
        if expression in NOT_FINITE:
            raise NoValueError(f"{expression} is not a finite number")
        if not is_arithmetic(expression):
            return self._leaf(expression)
        if expression.is_Pow:
            return self.convert(expression.base) ** int(expression.exp)
        result, *others = map(self.convert, expression.args)
        for other in others:
            result = result + other if expression.is_Add else result * other
        return result

    def _leaf(self, leaf: Expr) -> Quotient:
        return Quotient(self.variables[self.index[leaf]])
