"""The quick constructors against SymPy's own."""

import random

import pytest
from sympy import (
    Abs,
    Add,
    E,
    I,
    Mul,
    Pow,
    Rational,
    S,
    Symbol,
    exp,
    gamma,
    log,
    loggamma,
    oo,
    pi,
    polygamma,
    sqrt,
    symbols,
)

from symign.algebra.building import added, applied, multiplied, power, replaced
from symign.algebra.differentiation import differentiated
from symign.algebra.inspection import found_in, holds
from symign.runtime.errors import TooLargeError

a, b = symbols("a b", positive=True)
x, k = Symbol("x", real=True), Symbol("k", integer=True)
LEAVES = [a, b, x, k, a, x, 1 - a, S(2), S(3), S(-1), S(-2), S.Half, Rational(-3, 2), pi, E, sqrt(2), 2**x]


def formula(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    left, right = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    kind = rng.randrange(7)
    if kind < 2:
        return (exp, log)[kind](left)
    return left ** rng.choice(LEAVES) if kind == 2 else (Add, Mul)[kind % 2](left, right)


@pytest.mark.parametrize("seed", range(8))
def test_the_same_trees_as_sympy(seed):
    rng = random.Random(seed)
    for _ in range(100):
        first, second, third = (formula(rng, rng.randrange(3)) for _ in range(3))
        assert multiplied(first, second, third) == Mul(first, second, third)
        assert added(first, second, -first, 3 * second, third) == Add(
            first, second, -first, 3 * second, third
        )
        assert multiplied(first, S.Zero) == first * 0
        assert applied(loggamma, first) == loggamma(first)
        assert holds(first, log, Pow) == first.has(log, Pow)
        assert found_in(first, Symbol, exp) == first.atoms(Symbol, exp)
        assert power(first, second) == first**second
        assert applied(exp, first) == exp(first)
        assert applied(log, first) == log(first)
        assert applied(Abs, first) == Abs(first)
        assert applied(log, first * pi) == log(first * pi)
        assert replaced(first, {a: second, x: b}) == first.xreplace({a: second, x: b})


@pytest.mark.parametrize("value", [S.Zero, S.One, oo, -oo, I, S.NaN, S(0.5)])
def test_special_values(value):
    for expression in (a * log(a), b / a, a**x * exp(-a), (1 - a) ** b / (a + b)):
        assert replaced(expression, {a: value}) == expression.xreplace({a: value})


@pytest.mark.parametrize("function", [gamma(a + b) / b**a, a**a * log(1 + a), exp(-(a**2)) * abs(a - 3)])
def test_derivatives(function):
    gap = differentiated(differentiated(function, a), a) - function.diff(a, 2)
    assert abs(gap.subs({a: 0.7, b: 1.3})) < 1e-12


@pytest.mark.parametrize("halves", range(-1, 9))
def test_digamma_at_halves(halves):
    assert replaced(polygamma(0, x), {x: Rational(halves, 2)}) == polygamma(0, Rational(halves, 2))


def test_a_deep_root_of_a_composite_number():
    root = power(24 * a, 1 - Rational(1, 10**6))
    assert float(root.subs(a, 0.5)) == pytest.approx(12 ** (1 - 1e-6), rel=1e-12)


def test_a_huge_power_is_refused():
    with pytest.raises(TooLargeError):
        power(S(7 * 10**12), S(7 * 10**12))


def test_an_exponential_that_is_a_huge_power_is_refused():
    a = Symbol("a", positive=True)
    with pytest.raises(TooLargeError):
        applied(exp, 10**40 * log(7 * a) + 1)
    assert applied(exp, 200 * log(2 * a)) == 2**200 * a**200
