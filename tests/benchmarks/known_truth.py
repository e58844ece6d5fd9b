"""Verify seeded claims of known truth, and count the wrong verdicts: known_truth.py [COUNT [FIRST_SEED]].

Two claims in three are traps from known_traps.py, true or false by construction. The others are textbook
rules from known_rules.py with random formulas in their slots, or such a rule with a small change, kept only
if mpmath finds a point of the domain where it fails. A false claim may not be confirmed, however small its
error. One claim in three goes through LaTeX. Ctrl-C prints the counts so far.
"""

import argparse
import random
import re
import runpy
import sys
import time
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import mpmath
import sympy
from sympy import Rational, oo

import symign as si
from symign.core.members import Member
from symign.core.spaces import Field
from symign.runtime.workers import outcomes

RULES = runpy.run_path(str(Path(__file__).with_name("known_rules.py")))
TRAPS = {
    name.lower(): lines.strip().splitlines()
    for name, lines in runpy.run_path(str(Path(__file__).with_name("known_traps.py"))).items()
    if name.isupper()
}
FiniteWorld = runpy.run_path(str(Path(__file__).parents[1] / "conftest.py"))["FiniteWorld"]
AREAS = ["algebra"] * 8 + ["inequalities"] * 3 + ["abstract"] * 3 + ["integrals", "sums", "limits"] * 2
RESULTS = ("proved", "confirmed", "refuted", "undecided", "refused", "WRONG", "CRASH")
FAULTS = RESULTS[-2:]
RELATIONS = {
    " = ": si.Equal,
    " <= ": si.LessEqual,
    " < ": si.Less,
    " ~ ": partial(si.Proportional, over=RULES["NAMES"]["c"]),
    " ≈ ": si.Approx,
}
SWAPS = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh", "Abs": "Id", "Max": "Min", "Min": "Max"}
# The slots that a change may widen, and what they then hold.
WIDER = {"P": "A", "Q": "B", "U": "P", "a": "c", "u": "b", "m": "n", "r": "p", "s": "q", "w": "eta", "g": "f"}

mp = mpmath.mp.clone()
mp.dps = 120
FUNCTIONS = {
    "Add": lambda *terms: mp.fsum(terms),
    "Mul": lambda *factors: mp.fprod(factors),
    "Pow": mp.power,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "ceiling": mp.ceil,
    "polygamma": lambda order, x: mp.psi(int(order), x),
}


class Case(NamedTuple):
    area: str
    claim: sympy.Basic
    truth: bool
    assume: tuple = ()


class Row(NamedTuple):
    area: str
    route: str
    truth: bool
    result: str
    seconds: float
    text: str


def value(node, point):
    """The value by mpmath alone. It raises ArithmeticError unless every part is of modest size."""
    if node.is_Symbol:
        return point[node]
    if node.is_Rational:
        return mp.mpf(node.p) / node.q
    if node.is_NumberSymbol:
        return +{"pi": mp.pi, "E": mp.e, "EulerGamma": mp.euler}[str(node)]
    name = type(node).__name__
    result = (FUNCTIONS.get(name) or getattr(mp, name))(*(value(part, point) for part in node.args))
    if not abs(result) < 1e30:
        raise ArithmeticError(node)
    return result


def draw(parameter, rng):
    low, high = (float(end) for end in parameter.range[:2])
    low, high = (min(high, 0) - 6 if low == -oo else low), (max(low, 0) + 6 if high == oo else high)
    return mp.mpf(rng.randint(int(low), int(high)) if parameter.is_integer else rng.uniform(low, high))


def fails(relation, left, right, rng):
    """Whether a point is found where a side is not real, or the relation fails by far more than rounding."""
    symbols = sorted(left.free_symbols | right.free_symbols, key=str)
    for _ in range(12):
        try:
            point = {symbol: draw(symbol, rng) for symbol in symbols if not isinstance(symbol, Field)}
            if len(point) < len(symbols):
                world = FiniteWorld(rng.random(), cells=rng.choice([2, 3]))
                world.parameters.update(point)
                a, b = world.value(left), world.value(right)
            else:
                a, b = value(left, point), value(right, point)
        except (ArithmeticError, ValueError, TypeError):  # A pole, or the larger of two complex numbers.
            continue
        if max(abs(a.imag), abs(b.imag)) > 1e-10:
            return True
        if isinstance(a - b, mp.mpc):
            continue
        if (abs(a - b) if relation is si.Equal else a - b) > 1e-24 * (1 + abs(a)):
            return True
    return False


def rounded(number, places, off):
    """The decimal nearest to `number`, moved by `off` units of its last place."""
    units = int(mp.nint(value(number, {}) * 10 ** int(places))) + int(off)
    return f"{Decimal(f'{units}e-{places}'):f}"


class Slots(dict):
    """The names that a rule uses, each filled at random when it is first read."""

    def __init__(self, rng):
        super().__init__(RULES["NAMES"])
        self.rng = rng
        self["rounded"] = rounded
        self["x"], self["y"] = (si.Parameter(name, *rng.choice(RULES["RANGES"])) for name in "xy")

    def __missing__(self, name):
        self[name] = self.fill(RULES["KINDS"][name], self.rng.choice([0, 0, 1, 1, 2]))
        return self[name]

    def fill(self, kind, depth):
        leaves, branches = RULES["FILLINGS"][kind]
        text = self.rng.choice(branches if depth and branches else leaves)
        inner = {
            name: self.fill(RULES["KINDS"][name], max(depth - 1, 0))
            for name in RULES["KINDS"]
            if name in compile(text, "filling", "eval").co_names
        }
        return self.read(text, {**self, **inner})

    def read(self, text, names=None):
        code = sympy.parsing.sympy_parser.stringify_expr(
            text, {}, {}, [sympy.parsing.sympy_parser.auto_number]
        )
        result = eval(code, {}, self if names is None else names)
        return result if isinstance(result, str) else sympy.S(result)


def changed(side, rng):
    """The side with one small change: in a number, a sign, a function or a term."""
    node = rng.choice([side, *(one for one in sympy.preorder_traversal(side) if isinstance(one, sympy.Expr))])
    tiny = Rational(rng.choice([1, -1]), 10 ** rng.choice([1, 3, 9, 20]))
    choices = [-node, node + 1, 2 * node, node + tiny, node * (1 + tiny), abs(node)]
    if type(node).__name__ in SWAPS:
        choices += [getattr(sympy, SWAPS[type(node).__name__])(*node.args)] * 6
    if node.is_Add:
        choices += [node - rng.choice(node.args)] * 2
    if side.atoms(Field):
        return rng.choice([side * (1 + tiny), side + tiny, side - 2 * rng.choice(sympy.Add.make_args(side))])
    return side.xreplace({node: rng.choice(choices)})


def attempt(area, truth, rng):
    rule = rng.choice(RULES[area.upper()].strip().splitlines())
    sign = next(sign for sign in RELATIONS if sign in rule)
    relation, slots = RELATIONS[sign], Slots(rng)
    is_formula = area in ("integrals", "sums", "limits")
    widen = not truth and not is_formula and rng.random() < 0.4
    if widen:
        slots.update({name: slots[wider] for name, wider in WIDER.items() if rng.random() < 0.6})
    left, right = (slots.read(text) for text in rule.split(sign))
    if area == "algebra":
        left, right = disguised(left, right, slots)
    # An integral, a sum or a limit is worth what its rule says.
    worth = right if is_formula else left
    if not truth and not widen:
        right = changed(right, rng)
    if left == right or sympy.Tuple(left, right).has(sympy.I, sympy.zoo, sympy.nan, sympy.AccumBounds):
        return None
    if right.has(oo, -oo, sympy.re, sympy.im, sympy.arg) or worth.has(sympy.re, sympy.im, sympy.arg):
        return None
    if not truth and not fails(relation, worth, right, rng):
        return None
    return Case(area, relation(left, right), truth)


def disguised(left, right, slots):
    """Both sides under one function, or one of them multiplied out."""
    outer = slots.rng.choice(RULES["OUTER"])
    slots["hole"] = left
    left = slots.read(outer)
    slots["hole"] = right
    right = slots.read(outer)
    return left, sympy.expand_mul(right) if slots.rng.random() < 0.3 else right


def spelled(line, truth, slots):
    statement, *facts = re.sub(r"\{(.*?)\|(.*?)\}", r"\1" if truth else r"\2", line).split(" if ")
    text, *parts = statement.split(" where ")
    for part in parts:
        name, formula = part.split(" = ")
        slots[name] = slots.read(formula)
    sign = next(sign for sign in RELATIONS if sign in text)
    claim = RELATIONS[sign](*(slots.read(side.strip()) for side in text.split(sign)))
    return claim, tuple(map(slots.read, facts))


def trap(area, line, truth, rng):
    slots = Slots(rng)
    claim, facts = spelled(line, truth, slots)
    # With some fillings the change that should make a claim false vanishes.
    is_trivial = isinstance(claim, si.Equal) and claim.lhs == claim.rhs
    return Case(area, claim, truth or is_trivial or (claim, facts) == spelled(line, True, slots), facts)


def generate(seed):
    rng = random.Random(seed)
    truth = rng.random() < 0.4
    if rng.random() < 2 / 3:
        return trap(*rng.choice([(area, line) for area in TRAPS for line in TRAPS[area]]), truth, rng)
    area = rng.choice(AREAS)
    while (case := attempt(area, truth, rng)) is None:
        pass
    return case


def in_latex(claim):
    """The arguments of `verify` for the claim as text. Only abstract densities come as objects."""
    assume, parameters = [], [one for one in claim.free_symbols if isinstance(one, si.Parameter)]
    parameters += sympy.Tuple(*(end for one in parameters for end in one.range[:2])).free_symbols
    for one in sorted(set(parameters), key=str):
        assume += [sympy.latex(fact) for fact in one.range.relations(one)]
        assume += [rf"{one} \in \mathbb{{Z}}"] if one.is_integer else []
    fields = sorted(claim.atoms(Field), key=str)
    return {"claim": si.latex(claim), "assume": assume, "names": [RULES["SPACE"], *fields] if fields else []}


def route_of(case, seed):
    """Text cannot carry a model, a second space, or the symbol that a proportion is in."""
    is_object = case.claim.has(Member, RULES["DISCRETE"], si.Proportional) or any(
        RULES["DISCRETE"] in field.spaces for field in case.claim.atoms(Field)
    )
    return "LaTeX" if seed % 3 == 0 and not (is_object or case.assume) else "Python"


def outcome(case, route, timeout):
    """A status, "refused" for a SymignError, or "WRONG". Any other exception passes through."""
    try:
        arguments = in_latex(case.claim) if route == "LaTeX" else {"claim": case.claim, "assume": case.assume}
        verdict = si.verify(**arguments, timeout=timeout)
    except si.SymignError:
        return "refused"
    status = str(verdict.status)
    return status if status == "undecided" or bool(verdict) == case.truth else "WRONG"


def trial(renew, seed, timeout):
    start, case = time.process_time(), generate(seed)
    route, remark = route_of(case, seed), ""
    try:
        result = outcome(case, route, timeout)
    except Exception as error:  # noqa: BLE001 - a crash is one of the things counted
        result, remark = "CRASH", f" ({error!r})"
    text = f"{case.claim}{''.join(f' if {fact}' for fact in case.assume)}{remark}"
    return Row(case.area, route, case.truth, result, time.process_time() - start, text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=500)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("--jobs", type=int, default=1, help="processes to use")
    parser.add_argument("--timeout", type=float, default=5.0, help="seconds for each verdict")
    parser.add_argument("--verbose", action="store_true", help="print every verdict, not only faults")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    calls = [(trial, seed, options.timeout) for seed in seeds]
    tally, spent = Counter(), 0.0
    with suppress(KeyboardInterrupt):
        # A worker is killed if its claim outlasts every time limit, which counts as a crash.
        for index, ended in outcomes(calls, options.jobs, 10 + 3 * options.timeout):
            row = ended.value or Row("", "", None, "CRASH", 0, ended.failure)
            if row.result in FAULTS or options.verbose:
                where = f"seed {seeds[index]}, {row.route}, {row.seconds:.2f} s"
                print(f"{row.result}: {where}, {row.truth}: {row.text}", flush=True)
            tally.update(product((row.area, row.route, "all"), (str(row.truth), row.result)))
            spent += row.seconds
    columns = ("True", "False", *RESULTS)
    print(" " * 13, *(f"{column:>9}" for column in columns))
    for group in dict.fromkeys([*TRAPS, *AREAS, "Python", "LaTeX", "all"]):
        print(f"{group:13}", *(f"{tally[group, column]:9}" for column in columns))
    print(f"{spent:.0f} s of CPU")
    return any(tally["all", fault] for fault in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
