"""Printed arithmetic, whole or broken into lines, is read by the usual conventions and keeps its value."""

import cmath
import random
import re

import pytest
import sympy as sp

import symign as si
from symign.notation.breaking import broken

VALUES = {"x": 0.7, "y": 1.3, r"\beta": 0.4, r"\pi": cmath.pi, "e": cmath.e}
SYMBOLS = {sp.Symbol(name.lstrip("\\"), positive=True): VALUES[name] for name in ("x", "y", r"\beta")}
FUNCTIONS = {r"\sqrt": cmath.sqrt, r"\exp": cmath.exp, r"\log": cmath.log}


class Reader:
    def __init__(self, tex):
        tex = re.sub(r"\\(left|right|[bB]ig[lr]?|,|cdot|times)", " ", tex).replace(r"\mathbin{\uparrow}", "^")
        self.tokens = [*re.findall(r"\\[a-z]+|\d+|\S", tex.replace("{", "(").replace("}", ")")), ")"]

    def sum(self):
        total = 0
        while self.tokens[0] != ")":
            sign = -1 if self.tokens[0] in "+-" and self.tokens.pop(0) == "-" else 1
            term = self.power()
            while self.tokens[0] not in "+-)":
                dividing = self.tokens[0] == "/" and self.tokens.pop(0)
                term = term / self.power() if dividing else term * self.power()
            total += sign * term
        self.tokens.pop(0)
        return complex(total.real, 0) if abs(total.imag) < 1e-30 else total

    def power(self):
        base = self.atom()
        return base ** self.atom() if self.tokens[0] == "^" and self.tokens.pop(0) else base

    def atom(self):
        token = self.tokens.pop(0)
        if token == "(":
            return self.sum()
        if token == r"\frac":
            return self.atom() / self.atom()
        if token in FUNCTIONS:
            return FUNCTIONS[token](self.atom())
        return VALUES.get(token) or int(token)


def positive(rng, depth):
    if not depth:
        return rng.choice([*SYMBOLS, sp.pi, sp.Rational(rng.randint(1, 5), rng.randint(1, 4))])
    a, b = positive(rng, depth - 1), positive(rng, depth - 1)
    small = positive(rng, 0) / positive(rng, 0) - positive(rng, 0)
    return rng.choice(
        [
            lambda: a + b,
            lambda: a * b,
            lambda: a / b,
            lambda: a / (1 + b),
            lambda: sp.sqrt(a) + b,
            lambda: a**small * b,
            lambda: sp.exp(-a / (a + b)),
            lambda: sp.log(2 + a) * b,
        ]
    )()


@pytest.mark.parametrize("seed", range(40))
def test_value_survives_printing_and_breaking(seed):
    rng = random.Random(seed)
    formula = positive(rng, 2 + seed % 3) - positive(rng, 2)
    expected = complex(formula.xreplace({symbol: sp.Float(value) for symbol, value in SYMBOLS.items()}))
    tex = si.latex(formula, width=float("inf"))
    assert Reader(tex).sum() == pytest.approx(expected, rel=1e-8)
    assert Reader(" ".join(broken(tex, 150))).sum() == pytest.approx(expected, rel=1e-8)
