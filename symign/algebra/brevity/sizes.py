"""How long an expression is to read: close to SymPy's `count_ops`, but far quicker."""

from functools import lru_cache

from sympy import Basic, Expr, Mul, Pow, S, log

from symign.algebra.building import negative


@lru_cache(maxsize=1 << 15)
def size(expression: Basic, strict: bool = False) -> float:
    """Unless `strict`, a form that reads well counts for less than its operations."""
    inner = _strict_size if strict else size
    if expression.is_Rational:
        return (expression.p < 0) + (expression.q != 1)
    if expression.is_Add:
        if not strict and _is_complement(expression):
            return size(negative(expression.args[1])) - 0.25
        signs = [_is_negated(term) for term in expression.args]
        return (
            sum(map(inner, expression.args))
            - sum(signs) * (1 if strict else 63 / 64)
            + all(signs)
            + len(signs)
            - 1
        )
    if expression.is_Mul:
        number, parts = expression.as_coeff_mul()
        below = [part for part in parts if _is_reciprocal(part)]
        count = len(parts) + (abs(number.p) != 1 or len(below) == len(parts)) + (number.q != 1)
        return sum(map(inner, parts)) - len(below) + count - 1 + (number.p < 0)
    if expression.is_Pow and expression.exp is S.NegativeOne:
        return 1 + inner(expression.base)
    if not strict and expression.is_Pow and expression.exp is S.Half:
        return 1.5 + size(expression.base) + 2 * _is_all_below(expression.base)
    # log(1/u) and √(1/u) save nothing worth having.
    if not strict and expression.func in (log, Pow) and _is_all_below(expression.args[0]):
        return 3 + sum(map(inner, expression.args))
    return 1 + sum(map(inner, expression.args)) if expression.args else 0


def _strict_size(expression: Basic) -> float:
    return size(expression, True)


def _is_complement(total: Expr) -> bool:
    """1 − δ reads as one symbol, so that δa + (1 − δ)b is no longer than b + δ(a − b)."""
    first, second = total.args[0], total.args[-1]
    return len(total.args) == 2 and first is S.One and _is_negated(second) and _is_monomial(negative(second))


def _is_monomial(term: Expr) -> bool:
    return bool(term.is_Symbol or (term.is_Pow and term.base.is_Symbol and term.exp == 2))


def _is_negated(term: Expr) -> bool:
    number = term.args[0] if term.is_Mul else term
    return bool(number.is_Rational and number.p < 0)


def _is_reciprocal(factor: Expr) -> bool:
    return bool(factor.is_Pow and _is_negated(factor.exp))


def _is_all_below(product: Expr) -> bool:
    return not product.is_Rational and all(
        _is_reciprocal(one) or (one.is_Rational and one.p == 1) for one in Mul.make_args(product)
    )


def shortest(candidates: list[Expr]) -> Expr:
    """The first of the shortest."""
    return min(candidates, key=size) if len(candidates) > 1 else candidates[0]
