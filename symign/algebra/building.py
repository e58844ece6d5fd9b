"""The expressions that SymPy's constructors give, built without their questions about assumptions.

Those questions cost more than all the algebra, and they matter only for numbers, infinities and a few
patterns. Such cases are left to SymPy.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import is_
from typing import Any

from flint import fmpq, fmpz
from sympy import (
    Abs,
    Add,
    Basic,
    Expr,
    FiniteSet,
    Integer,
    Mul,
    Pow,
    Rational,
    S,
    Tuple,
    exp,
    factorial,
    gamma,
    log,
    loggamma,
    polygamma,
    polylog,
)
from sympy.core.basic import ordering_of_classes

from symign.algebra.inspection import contents, is_linear
from symign.runtime.guards import check_size

_remembered = lru_cache(maxsize=1 << 15, typed=True)
_SMALL_EXPONENT = 100
_FACTORED_BITS = 80
_ONE_ARGUMENT = FiniteSet(1)
_TWO_ARGUMENTS = FiniteSet(2)
_VALUES = {(log, S.One): S.Zero, (log, S.Exp1): S.One, (exp, S.Zero): S.One}
_WITH_POLES = frozenset({gamma, loggamma, polygamma, factorial})
_RANKS = {name: rank for rank, name in enumerate(ordering_of_classes)}


@_remembered
def _place(node: Basic) -> tuple[Any, ...]:
    """A sort key for the order of `Basic.compare`, in which sums and products keep their arguments."""
    name, content = type(node).__name__, node._hashable_content()
    parts = [_place(part) if isinstance(part, Basic) else part for part in content]
    return _RANKS.get(name, len(_RANKS)), name, len(parts), parts


def _node(kind: type, *parts: Expr) -> Expr:
    """A node of exactly these arguments."""
    node = Basic.__new__(kind, *parts)
    node.is_commutative = True
    return node


def _is_ordinary(node: Basic) -> bool:
    return contents(node).ordinary


def _is_symbolic(node: Basic) -> bool:
    _, symbols, ordinary = contents(node)
    return ordinary and bool(symbols)


def _has_log(node: Basic) -> bool:
    return log in contents(node).kinds


def _may_undo_exp(term: Expr) -> bool:
    """Whether a term of an exponent may be a number times a logarithm."""
    inert = (one.is_Pow or not _has_log(one) for one in Mul.make_args(term) if _is_symbolic(one))
    return _has_log(term) and not any(inert)


def _stays(function: Any, argument: Expr) -> bool:
    if function is log and (argument is S.Pi or (argument.is_Integer and argument.p > 1)):
        return True
    if function is log and argument.is_Mul and argument.args[-1] is S.Pi and len(argument.args) == 2:
        return bool(argument.args[0].is_Rational and argument.args[0].p > 0)
    if not _is_symbolic(argument):
        return False
    if function is Abs:
        return _takes_both_signs(argument) and not argument.could_extract_minus_sign()
    if function is exp:
        return not any(map(_may_undo_exp, Add.make_args(argument)))
    if function is loggamma:
        return not any(symbol.is_rational for symbol in argument.free_symbols) and is_linear(argument)
    return function is gamma or (function is log and type(argument) is not exp)


def _takes_both_signs(total: Expr) -> bool:
    """Whether it is a linear sum of real symbols, one of which SymPy knows no sign of."""
    symbols = contents(total).symbols
    if not (total.is_Add and is_linear(total) and all(one.is_real for one in symbols)):
        return False
    return any(one.is_positive is None and one.is_negative is None for one in symbols)


@_remembered
def applied(function: Any, argument: Expr) -> Expr:
    """`function(argument)`."""
    if (function, argument) in _VALUES:
        return _VALUES[function, argument]
    if function is Abs and _is_ordinary(argument) and _stays(Abs, negative(argument)):
        argument = negative(argument)
    if not _stays(function, argument):
        if function is exp:
            _refuse_huge_powers(argument)
        return function(argument)
    node = Expr.__new__(function, argument)
    node.nargs = _ONE_ARGUMENT
    return node


def _refuse_huge_powers(exponent: Expr) -> None:
    """SymPy would write e^(n log 7) as the number 7ⁿ, also deep inside the exponent."""
    for term in (one for one in exponent.atoms(Mul) if _has_log(one)):
        count = term.as_coeff_Mul(rational=True)[0]
        for node in (
            (one for one in term.args if isinstance(one, log)) if abs(count.p) > _SMALL_EXPONENT else ()
        ):
            check_size(Pow(node.args[0].as_coeff_Mul(rational=True)[0], count, evaluate=False))


def digamma(argument: Expr) -> Expr:
    if argument.is_Rational and argument.q <= 2 and 0 < argument.p < 50:
        steps = (Rational(argument.q, p) for p in range(argument.p - argument.q, 0, -argument.q))
        return added(negative(S.EulerGamma), multiplied(S(2 - 2 * argument.q), applied(log, S(2))), *steps)
    if not _is_symbolic(argument):
        return polygamma(0, argument)
    node = Expr.__new__(polygamma, S.Zero, argument)
    node.nargs = _TWO_ARGUMENTS
    return node


def dilogarithm(argument: Expr) -> Expr:
    """SymPy would call `equals`, to see whether the argument is 1."""
    return polylog(2, argument, evaluate=not _is_symbolic(argument))


@_remembered
def power(base: Expr, exponent: Expr) -> Expr:
    """`base**exponent`."""
    if exponent is S.One:
        return base
    if base is S.One and _is_ordinary(exponent):
        return base
    if base is S.Exp1:
        return applied(exp, exponent)
    if exponent is S.Zero or not _is_ordinary(exponent) or _has_log(exponent):
        return Pow(base, exponent)
    if exponent.is_Rational and max(abs(exponent.p), exponent.q) > _SMALL_EXPONENT:
        number, rest = base.as_coeff_Mul(rational=True)
        check_size(Pow(number, exponent, evaluate=False))
        if exponent.q > _SMALL_EXPONENT and number.p > 0 and number is not S.One:
            # For a deep root of 24, SymPy would write out a power of 2 times a power of 3, and factor it.
            roots = (Pow(prime, count * exponent) for prime, count in prime_powers(number))
            return multiplied(*roots, power(rest, exponent))
    if not _is_symbolic(base):
        stays = base is S.Pi or (
            base.is_Integer
            and base.p > 1
            and (_is_symbolic(exponent) or (exponent is S.Half and base.p < 100 and fmpz(base.p).is_prime()))
        )
    elif base.is_Pow or type(base) is exp:
        inner, own = base.args if base.is_Pow else (S.Exp1, base.args[0])
        if exponent.is_Integer or (inner is S.Exp1 and own.is_Symbol and own.is_real):
            return power(inner, multiplied(own, exponent))
        stays = False
    elif base.is_Mul:
        if exponent.is_Integer:
            return multiplied(*(power(factor, exponent) for factor in base.args))
        stays = _is_symbolic(exponent)
    else:
        stays = type(base) is not Abs
    return _node(Pow, base, exponent) if stays else Pow(base, exponent)


def prime_powers(number: Rational) -> list[tuple[Expr, Expr]]:
    pieces = []
    for whole, side in ((fmpz(number.p), 1), (fmpz(number.q), -1)):
        primes = whole.factor() if whole.bit_length() <= _FACTORED_BITS else whole.factor(trial_limit=1000)
        pieces += [(Integer(int(prime)), Integer(side * int(count))) for prime, count in primes]
    return pieces


def multiplied(*factors: Expr) -> Expr:
    """`Mul(*factors)`."""
    others = [factor for factor in factors if factor is not S.One]
    if len(others) > 1:
        return _product(*others)
    return others[0] if others else S.One


@_remembered
def _product(*factors: Expr) -> Expr:
    if not all(map(_is_ordinary, factors)):
        return Mul(*factors)
    number, constants = S.One, []
    alike: dict[tuple[Expr, Expr], list[Expr]] = {}
    for factor in [part for whole in factors for part in (whole.args if whole.is_Mul else (whole,))]:
        if factor.is_Rational:
            number = factor if number is S.One else number * factor
        elif factor.is_Pow and factor.base.is_Number:
            if not factor.base.is_Integer:
                return Mul(*factors)
            constants.append(factor)
        else:
            alike.setdefault(_as_power(factor)[0], []).append(factor)
    if number is S.Zero:
        return (
            number if all(_WITH_POLES.isdisjoint(contents(one).kinds) for one in factors) else Mul(*factors)
        )
    parts = []
    for (base, unit), group in alike.items():
        if len(group) == 1 and not group[0].is_Mul:
            parts += group
        elif (multiple := added(*(_as_power(factor)[1] for factor in group))) is not S.Zero:
            part = power(base, multiplied(multiple, unit))
            if part.is_Mul or part.is_Number or part.as_base_exp()[0] != base:
                return Mul(*factors)
            parts.append(part)
    if len(constants) == 1 and (constants[0].exp is S.Half or _is_symbolic(constants[0].exp)):
        parts += constants
    elif constants:
        number, rest = Mul(number, *constants).as_coeff_mul()
        parts += rest
    if number is not S.One and len(parts) == 1 and parts[0].is_Add:
        return added(*[multiplied(number, term) for term in parts[0].args])
    return _ordered(Mul, number, parts)


@_remembered
def _as_power(factor: Expr) -> tuple[tuple[Expr, Expr], Expr]:
    """(base, unit) and the multiple, of base^(multiple · unit)."""
    base, exponent = factor.as_base_exp()
    multiple, unit = exponent.as_coeff_Mul()
    return (base, unit), multiple


def _ordered(kind: Any, number: Expr, parts: list[Expr]) -> Expr:
    if len(parts) > 1:
        parts.sort(key=_place)
    if number is not kind.identity or not parts:
        parts.insert(0, number)
    return _node(kind, *parts) if len(parts) > 1 else parts[0]


def added(*terms: Expr) -> Expr:
    """`Add(*terms)`."""
    others = [term for term in terms if term is not S.Zero]
    if len(others) > 1:
        return _sum(*others)
    return others[0] if others else S.Zero


@_remembered
def _sum(*terms: Expr) -> Expr:
    if not all(map(_is_ordinary, terms)):
        return Add(*terms)
    number = S.Zero
    alike: dict[tuple[Expr, ...], list[Expr]] = {}
    for term in [part for whole in terms for part in (whole.args if whole.is_Add else (whole,))]:
        if term.is_Rational:
            number = term if number is S.Zero else number + term
        elif term.is_Add:
            return Add(*terms)
        else:
            unit = term.args if term.is_Mul else (term,)
            alike.setdefault(unit[1:] if unit[0].is_Rational else unit, []).append(term)
    parts = []
    for unit, group in alike.items():
        if len(group) == 1:
            parts += group
        elif (weight := sum([term.as_coeff_Mul()[0] for term in group], S.Zero)) is not S.Zero:
            parts.append(multiplied(weight, *unit))
            if parts[-1].is_Add:
                return Add(*terms)
    return _ordered(Add, number, parts)


def bound(kind: type, body: Expr, *limits: tuple[Expr, Expr, Expr]) -> Expr:
    """`Integral(body, *limits)`, or the `Sum`."""
    if not _is_ordinary(body):
        return kind(body, *limits)
    return _node(kind, body, *(Basic.__new__(Tuple, *limit) for limit in limits))


def negative(value: Expr) -> Expr:
    return multiplied(S.NegativeOne, value)


def subtracted(first: Expr, second: Expr) -> Expr:
    return added(first, negative(second))


def divided(top: Expr, bottom: Expr) -> Expr:
    return multiplied(top, power(bottom, S.NegativeOne))


def replaced(node: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """`node.xreplace(values)`."""
    kinds = set(map(type, values))

    def visit(part: Basic) -> Basic:
        if type(part) in kinds and part in values:
            return values[part]
        old = part.args
        if not old or kinds.isdisjoint(contents(part).kinds):
            return part
        new = list(map(visit, old))
        return part if all(map(is_, new, old)) else rebuilt(part, new)

    return visit(node)


def rebuilt(node: Basic, parts: Sequence[Basic]) -> Basic:
    """`node.func(*parts)`."""
    if type(node) is Mul:
        return multiplied(*parts)
    if type(node) is Add:
        return added(*parts)
    if type(node) is polygamma and parts[0] is S.Zero:
        return digamma(parts[1])
    if type(node) is Pow:
        return power(*parts)
    if type(node) is polylog and parts[0] == 2:
        return dilogarithm(parts[1])
    return applied(node.func, *parts) if node.func in (exp, log, gamma, loggamma, Abs) else node.func(*parts)


def as_rational(number: fmpq) -> Rational:
    return Rational(int(number.p), int(number.q))
