"""The variables of `sympy.stats` as members. That package is slow to load, so it is never imported here."""

from sympy import Basic, Eq, Expr, Interval, Piecewise, Range, S, Symbol

from symign.core.expressions import exact
from symign.core.members import Member
from symign.runtime.errors import InputError, UnsupportedError

# SymPy declares these on a larger set than their formulas hold on.
_SUPPORTS = {
    "Frechet": lambda law: Interval(law.m, S.Infinity),
    "Kumaraswamy": lambda law: Interval(0, 1),
    "Davis": lambda law: Interval(law.mu, S.Infinity),
}


def is_random(part: Basic) -> bool:
    return bool(part.is_symbol) and hasattr(part, "pspace")


def random_parts(expression: Basic) -> list[Basic]:
    if is_random(expression):
        return [expression]
    return [found for part in expression.args for found in random_parts(part)]


def as_member(random: Expr) -> Member:
    """The density of a random variable, in a variable of the same name."""
    space = random.pspace
    law = getattr(space, "distribution", None)
    kinds = {kind.__name__ for kind in type(space).__mro__}
    if law is None or random_parts(law) or not kinds & {"SinglePSpace"}:
        raise UnsupportedError(f"{random} is not a single variable with a distribution of its own: use Model")
    name = type(law).__name__.removesuffix("Distribution")
    continuous = "SingleContinuousPSpace" in kinds
    x = Symbol(random.symbol.name, **{"real" if continuous else "integer": True})
    if any(symbol.name == x.name for symbol in law.free_symbols) and not name.endswith("Handmade"):
        raise InputError(f"{random} has the name of one of its parameters: give it another")
    if "SingleFinitePSpace" in kinds:
        density, low, high = (
            (_inside(law.pmf(x)), law.low, law.high) if law.is_symbolic else _table(law.dict, x)
        )
    else:
        density, (low, high) = (
            law.pdf(x),
            _ends(_SUPPORTS[name](law) if name in _SUPPORTS else law.set, continuous),
        )
    values = [
        value for value in law.args if (isinstance(value, Expr) and not callable(value)) or value.is_Symbol
    ]
    return exact(
        Member(density, [(x, low, high)], not continuous, name.removesuffix("DistributionHandmade"), values)
    )


def _ends(support: Basic, continuous: bool) -> tuple[Expr, Expr]:
    if continuous and isinstance(support, Interval):
        return support.start, support.end
    integers = support in (S.Naturals, S.Naturals0, S.Integers) or (
        isinstance(support, Range) and support.step == 1
    )
    if continuous or not integers:
        raise UnsupportedError(f"a support is an interval or a run of integers, not {support}: use Model")
    return support.inf, support.sup


def _inside(weight: Expr) -> Expr:
    """A formula without the test, which SymPy wraps it in, that the outcome is one of the distribution's."""
    guarded = isinstance(weight, Piecewise) and len(weight.args) == 2 and weight.args[1].expr == 0
    return weight.args[0].expr if guarded else weight


def _table(weights: dict[Expr, Expr], x: Symbol) -> tuple[Expr, Expr, Expr]:
    table = {exact(S(outcome)): weight for outcome, weight in weights.items()}
    if not all(outcome.is_Integer for outcome in table):
        raise UnsupportedError(
            f"outcomes must be integers, not {sorted(table, key=str)}: number them, with Model.finite"
        )
    branches = [(table[outcome], Eq(x, outcome)) for outcome in sorted(table)]
    return Piecewise(*branches, (0, True)), min(table), max(table)
