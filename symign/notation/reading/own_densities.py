"""A formula that an author calls a density is one on the usual support where its mass is 1."""

from collections.abc import Iterator
from functools import lru_cache

from sympy import Expr, Indexed, Integer, Integral, Rational, S, Sum, Symbol, binomial
from sympy.core.function import AppliedUndef

from symign.core.spaces import is_abstract
from symign.notation.reading.laws import Law
from symign.numerics.evaluate import evaluate
from symign.runtime.errors import SymignError, TimeLimitError

_INTERVALS = ((S.NegativeInfinity, S.Infinity), (S.Zero, S.Infinity), (S.Zero, S.One))
_COUNTS = ((S.Zero, S.One), (S.Zero, S.Infinity), (S.One, S.Infinity))
_DIGITS = 8


@lru_cache(maxsize=256)
def as_law(formula: Expr, point: Symbol) -> Law | None:
    """The mass is taken at parameters that are special in no way: above 1, and then below it."""
    if not formula.has(point) or is_abstract(formula) or formula.has(AppliedUndef, Indexed, Integral, Sum):
        return None
    sizes = sorted(
        {node.args[0] for node in formula.atoms(binomial) if node.args[0].is_Symbol} - {point}, key=str
    )
    parameters = sorted(formula.free_symbols - {point, *sizes}, key=str)
    for start in (Rational(23, 17), Rational(5, 17))[: 1 + bool(parameters)]:
        values = {one: start + Rational(place, 19) for place, one in enumerate(parameters)}
        values |= dict.fromkeys(sizes, Integer(5))
        for law in _candidates(formula, point, sizes):
            if _has_mass_one(law.at(point).xreplace(values), law, law.high.xreplace(values)):
                return law
    return None


def _candidates(formula: Expr, point: Symbol, sizes: list[Symbol]) -> Iterator[Law]:
    yield from (Law(point, formula, S.Zero, size, True) for size in sizes)
    yield from (Law(point, formula, *ends, False) for ends in _INTERVALS)
    yield from (Law(point, formula, *ends, True) for ends in _COUNTS)


def _has_mass_one(density: Expr, law: Law, high: Expr) -> bool:
    variable = Symbol("k", integer=True) if law.discrete else law.variable
    mass = (Sum if law.discrete else Integral)(
        density.xreplace({law.variable: variable}), (variable, law.low, high)
    )
    try:
        return bool(abs(evaluate(mass, _DIGITS) - 1) < Rational(1, 10 ** (_DIGITS - 1)))
    except TimeLimitError:
        raise
    except SymignError:
        return False
