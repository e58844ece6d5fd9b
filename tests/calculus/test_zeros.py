"""Densities that vanish inside their declared supports, against sums and quadrature of the definitions."""

import math
import random

import mpmath
import pytest
from sympy import (
    Abs,
    Max,
    Min,
    Piecewise,
    Rational,
    S,
    Symbol,
    binomial,
    cos,
    erf,
    exp,
    floor,
    log,
    oo,
    pi,
    sqrt,
)

import symign as si

x, y, k = Symbol("x", real=True), Symbol("y", real=True), Symbol("k", integer=True)
c, m, b = si.Parameter("c", 0, 1, closed=True), si.Parameter("m"), si.Parameter("b", 0, oo)
half = Rational(1, 2)
F, coin = si.families, si.Model.finite([1 - c, c], [c])
ORDERS = [-1, 0, half, 1, 2]


def line(density, low=-oo, high=oo):
    return si.Model(density, (x, low, high))()


def counts(density):
    return si.Model(density, (k, 0, oo), discrete=True)()


def by_definition(kind, order, cells, total):
    """`cells` are pairs of densities, with None for zero. `total(term, cell)` sums a term over one."""
    only_p = any(p and not q for p, q, _ in cells)
    only_q = any(q and not p for p, q, _ in cells)
    both = [cell for cell in cells if cell[0] and cell[1]]
    mass_p = sum(total(lambda p, q: p, cell) for cell in cells if cell[0])
    mass_q = sum(total(lambda p, q: q, cell) for cell in cells if cell[1])
    order = float(order)
    if kind is si.Deviation and order == 0:
        if only_q:
            return math.inf
        return mass_p - mass_q + sum(total(lambda p, q: q * mpmath.log(q / p), cell) for cell in both)
    if order < 0 and only_q:
        return math.inf if kind is si.Deviation else -math.inf
    if order >= 1 and only_p:
        return math.inf
    if order == 1:
        ratio = sum(total(lambda p, q: p * mpmath.log(p / q), cell) for cell in both)
        return ratio + mass_q - mass_p if kind is si.Deviation else ratio / mass_p
    overlap = sum(total(lambda p, q: p**order * q ** (1 - order), cell) for cell in both)
    if kind is si.Deviation:
        return (order * mass_p + (1 - order) * mass_q - overlap) / (order * (1 - order))
    return mpmath.log(overlap / mass_p) / (order - 1) if both else math.inf


def test_tables_whose_weights_vanish_at_some_parameters():
    chance, space = random.Random(3), si.Space("X")
    abstract = space.density("p"), space.density("q")
    weights = [S.Zero, S.Zero, S.One, half, c, 1 - c, c**2, c * (1 - c), m**2, c + m**2]
    compared = 0
    for _ in range(60):
        tables = [[*chance.choices(weights, k=3), S.One] for _ in range(2)]
        kind, order = chance.choice([si.Deviation, si.Renyi]), chance.choice(ORDERS)
        members = [si.Model.finite(table)() for table in tables]
        formulas = [
            kind(order, *members).doit(),
            si.specialize(kind(order, *abstract), dict(zip(abstract, tables, strict=True))),
        ]
        for point in ({c: one, m: other} for one in (0, half, 1) for other in (0, 2)):
            cells = [(float(p.subs(point)), float(q.subs(point)), None) for p, q in zip(*tables, strict=True)]
            expected = by_definition(kind, order, cells, lambda term, cell: term(*cell[:2]))
            for found in (formula.subs(point) for formula in formulas):
                # A formula may read 0 log 0 or 1/0 at a special value, but any number is the right one.
                if found.has(S.NaN, S.ComplexInfinity):
                    assert point != {c: half, m: 2}
                    continue
                assert float(found) == pytest.approx(float(expected), abs=1e-9), (tables, kind, order, point)
                compared += 1
    assert compared > 500


def test_bumps_in_every_arrangement():
    chance = random.Random(5)

    def bump():
        """A density on the line, the same as a function, and the ends of where it is positive."""
        middle, reach = chance.randint(-1, 1), chance.randint(1, 3)
        gap = reach**2 - (x - middle) ** 2
        density, function = chance.choice(
            [
                (Max(0, gap), lambda t: reach**2 - (t - middle) ** 2),
                (Piecewise((2, gap > 0), (0, True)), lambda t: 2),
                (Piecewise((0, gap <= 0), (1 + x**2, True)), lambda t: 1 + t**2),
                (Max(0, reach - Abs(x - middle)), lambda t: reach - abs(t - middle)),
            ]
        )
        return line(density), lambda t: function(t) if abs(t - middle) < reach else 0

    for _ in range(30):
        (p, f), (q, g) = bump(), bump()
        kind, order = chance.choice([si.Deviation, si.Renyi]), chance.choice([0, 0, half, 1, 1])
        cells = [(f(start + 0.5), g(start + 0.5), start) for start in range(-4, 4)]

        def total(term, cell, f=f, g=g):
            with mpmath.workdps(20):
                ends = [cell[2] + mpmath.mpf(10) ** -14, cell[2] + 1 - mpmath.mpf(10) ** -14]
                return mpmath.quad(lambda t: term(f(t), g(t)), ends)

        expected = float(by_definition(kind, order, cells, total))
        assert float(si.evaluate(kind(order, p, q), 12)) == pytest.approx(expected, abs=1e-8), (
            p.density,
            q.density,
        )


@pytest.mark.parametrize(
    "density", [Piecewise((1 - x**2, x**2 < 1), (0, True)), Max(0, 1 - x**2), 1 - Min(1, x**2)]
)
def test_the_epanechnikov_kernel(density):
    kernel = line(3 * density / 4)
    assert si.simplify(si.KL(kernel, F.uniform(-1, 1)).doit() - log(6)) == -Rational(5, 3)
    assert si.Renyi(0, kernel, F.normal(0, 1)).doit() == -log(erf(sqrt(2) / 2))
    assert si.KL(F.normal(0, 1), kernel).doit() == -si.Mean(log(kernel), F.normal(0, 1)).doit() == oo


def test_curved_and_wavy_supports():
    disc = si.Model(Piecewise((1 / pi, x**2 + y**2 < 1), (0, True)), [(x, -oo, oo), (y, -oo, oo)])()
    square = si.Model(Rational(1, 4), [(x, -1, 1), (y, -1, 1)])()
    assert float(si.evaluate(si.KL(disc, square), 10)) == pytest.approx(math.log(4 / math.pi))
    assert (si.KL(square, disc).doit(), si.Entropy(disc).doit()) == (oo, log(pi))
    assert si.KL(line(Max(0, cos(x)) / 2, -pi, pi), F.uniform(-2, 2)).doit() == 2 * log(2) - 1


def test_a_condition_that_is_not_solved_is_searched_or_refused():
    cap = line(Max(0, 2 - exp(x**2)))
    assert si.KL(cap, F.uniform(0, 1)).doit() is si.KL(F.uniform(-1, 1), cap).doit() is oo
    with pytest.raises(si.SymignError, match="cannot be told"):
        si.KL(line(floor(x), 0, 2), F.uniform(1, 2)).doit()


def test_a_kink_is_no_zero():
    s = Symbol("s", real=True)
    tent = si.Model((1 + s * Abs(x)) / 4, (x, -1, 1))
    assert si.KL(F.uniform(-1, 1), line(x + Abs(x), -1, 1)).doit() is oo
    expected = mpmath.quad(lambda t: mpmath.log(2 / (1 + 2 * t)), [0, 1])
    assert float(si.evaluate(si.KL(F.uniform(-1, 1), tent()).doit().subs(s, 2))) == pytest.approx(expected)


def test_sequences_that_vanish():
    three, biased = counts(binomial(3, k) / 8), counts(k / 2 ** (k + 1))
    assert si.KL(three, F.binomial(3, half)).doit() == 0
    assert si.KL(F.poisson(1), three).doit() is si.KL(F.geometric(half), biased).doit() is oo
    assert si.Renyi(0, biased, F.geometric(half)).doit() == log(2)
    assert si.Mean(1 / k, biased).doit() == half
    assert si.KL(F.poisson(1), counts((k - 100) ** 2 / 2**k)).doit() is oo


def test_a_weight_that_may_vanish():
    wide, narrow = F.uniform(0, 2), F.uniform(0, 1)
    for p, at_zero in ((c * wide + (1 - c) * narrow, 0), (c * wide, 1)):
        formula = si.KL(p, narrow).doit()
        assert (formula.subs(c, 0), formula.subs(c, half)) == (at_zero, oo)
    assert si.Renyi(m, coin(c), coin(half)).doit().subs({m: 0, c: 0}, simultaneous=True) == log(2)
    assert si.specialize(si.KL(coin(half), coin(c)), {c: 0}) is oo
    assert si.verify(si.Equal(si.KL(coin(c), coin(0)), oo)).status == "refuted"


def test_a_negative_difference_is_no_density():
    for family in (F.uniform, F.normal):
        with pytest.raises(si.SymignError, match="cannot be negative"):
            si.KL(2 * family(0, 1) - family(0, 2), family(0, 2)).doit()
    assert si.Mass(F.uniform(0, 1) - F.uniform(0, 2)).doit() == 0


def test_a_support_whose_ends_may_cross_is_then_empty():
    mass = si.Mass(si.Model(1, (x, 0, 1 - b))()).doit()
    assert (mass.subs(b, half), mass.subs(b, 2)) == (half, 0)


def test_an_observation_may_have_the_name_of_the_variable():
    formula = si.KL(si.Empirical([k]), F.poisson(2)).doit()
    assert float(formula.subs(k, 3)) == pytest.approx(-math.log(8 * math.exp(-2) / 6))


def test_data_on_an_abstract_space_vanish_where_nothing_was_seen():
    space = si.Space("D", discrete=True)
    p, data, other = space.density("p"), si.Empirical([1, 2], over=space), si.Empirical([1, 3], over=space)
    table = {p: [Rational(1, 8), Rational(1, 4), Rational(1, 4), Rational(3, 8)]}
    for functional, expected in ((si.Renyi(0, data, p), log(2)), (si.Mean(p / data, data), half)):
        assert si.specialize(si.simplify(functional), table) == expected
    assert si.specialize(si.simplify(si.KL(data, other)), {}, over={space: 4}) is oo
