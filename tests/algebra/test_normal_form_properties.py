"""Random expressions, checked against mpmath at random points of their ranges."""

import os
import random

import mpmath
import pytest
import sympy as sp
from sympy import Rational, oo

from symign.algebra.inequalities.sign_sets import IMAGINARY, NEGATIVE, POSITIVE, ZERO
from symign.algebra.rational import expand_log, is_zero, normal
from symign.algebra.signs import assuming, refine, sign_of
from symign.algebra.tidy import tidy
from symign.core.parameters import Parameter

a, d, x, y = Parameter("a", 0, oo), Parameter("d", 0, 1), Parameter("x"), Parameter("y")
c, r, w = Parameter("c", a, oo), Parameter("r", -1, 1, closed=True), Parameter("w", -oo, 0)
n = Parameter("n", 0, oo, integer=True)
k = Parameter("k", 0, n, closed=True, integer=True)
SYMBOLS = [a, c, d, k, n, r, w, x, y]
NUMBERS = [sp.S(1), sp.S(2), sp.S(-1), sp.S(3), sp.S.Half, Rational(-3, 2), sp.pi]
FUNCTIONS = [sp.exp, sp.log, sp.sqrt] * 3 + [
    sp.Abs,
    sp.gamma,
    sp.sin,
    sp.cos,
    sp.erfc,
    sp.tanh,
    sp.atan,
    sp.Abs,
]
FACTS = [(), (), (x > y,), (x < a**2 / 2, y > 0), (x * y > 1,), (a + d <= 1,), (k < n,)]
# A longer run: SYMIGN_SEEDS=0:5000.
SEEDS = range(*map(int, os.environ.get("SYMIGN_SEEDS", "0:120").split(":")))
mp = mpmath.mp.clone()
mp.dps = 60
NAMES = {"Abs": "fabs", "polygamma": "psi"}


def expression(rng, pool, depth):
    if depth == 0:
        return rng.choice(pool if rng.random() < 0.75 else NUMBERS)
    first, second = expression(rng, pool, depth - 1), expression(rng, pool, rng.randrange(depth))
    result = rng.choice(
        [
            lambda: first + second,
            lambda: first - second,
            lambda: 1 - first,
            lambda: first * second,
            lambda: first / second,
            lambda: first ** rng.choice([2, 2, 3, -1, Rational(1, 3), Rational(-1, 2), *pool]),
            lambda: rng.choice(FUNCTIONS)(first),
            lambda: rng.choice(FUNCTIONS)(first) - rng.choice(FUNCTIONS)(second),
        ]
    )()
    return pool[0] if result.has(sp.zoo, sp.nan, oo, -oo, sp.re, sp.im, sp.arg) else result


def point(rng):
    def size():
        return Rational(rng.randint(1, 3000), rng.choice([997, 9973]))

    values = {a: size(), d: Rational(rng.randint(1, 996), 997), n: sp.S(rng.randint(1, 4)), w: -size()}
    values |= {c: values[a] + size(), k: sp.S(rng.randint(0, values[n]))}
    values[r] = rng.choice(
        [sp.S(-1), sp.S(1), sp.S(0), *(Rational(rng.randint(-99, 99), 101) for _ in range(3))]
    )
    return values | {x: size() * rng.choice([-1, 1]), y: size() * rng.choice([-1, 1])}


def number(e, values):
    """Raises where the value is infinite, or rounding could move it across a zero or a branch cut."""
    if e.is_Symbol or e.is_Rational:
        return mp.mpf(values.get(e, e).p) / values.get(e, e).q
    if e.is_Atom:
        return {sp.pi: +mp.pi, sp.E: +mp.e, sp.I: mp.j, sp.EulerGamma: +mp.euler}[e]
    parts = [number(part, values) for part in e.args]
    if e.is_Add or e.is_Mul:
        result = mp.fsum(parts) if e.is_Add else mp.fprod(parts)
    else:
        name = "power" if e.is_Pow else NAMES.get(e.func.__name__, e.func.__name__)
        if max(map(abs, parts)) > 1e4 or (name == "atan" and mp.im(parts[0])):
            raise OverflowError
        result = getattr(mp, name)(*parts)
    if not mp.isfinite(result) or 0 < abs(result) < 1e-25 or 0 < abs(mp.im(result)) < 1e-25:
        raise OverflowError
    if result == 0 and e.is_Add and min(map(abs, parts)) > 0 and not e.is_polynomial():
        raise OverflowError
    return result


def value(e, values):
    try:
        return number(e, values)
    except (ZeroDivisionError, OverflowError, ValueError):
        return None


@pytest.mark.parametrize("seed", SEEDS)
def test_every_answer_agrees_with_numbers(seed):
    rng = random.Random(seed)
    e, facts = expression(rng, rng.sample(SYMBOLS, 3), rng.choice([2, 3, 3])), rng.choice(FACTS)
    with assuming(*facts):
        forms, logarithm = [normal(e), tidy(e), refine(e)], expand_log(e)
        signs, zero = sign_of(e), is_zero(e)
        assert not is_zero(e - forms[0] + Rational(1, 10**40))
    assert sp.count_ops(forms[1]) <= 1.1 * sp.count_ops(e)
    for values in (point(rng) for _ in range(12)):
        truth = value(e, values) if all(fact.xreplace(values) for fact in facts) else None
        if truth is None:
            continue
        seen = IMAGINARY if mp.im(truth) else POSITIVE if mp.re(truth) > 0 else NEGATIVE if truth else ZERO
        assert signs & seen, (e, values)
        assert not zero or truth == 0, (e, values)
        for form, expected in [*((form, truth) for form in forms), (logarithm, truth and mp.log(truth))]:
            found = value(form, values) if truth or form is not logarithm else None
            assert found is None or abs(found - expected) <= 1e-20 * (1 + abs(expected)), (e, form, values)
