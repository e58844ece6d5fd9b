"""Solving one equation for one unknown, by steps that can each be undone."""

from typing import NamedTuple

from sympy import Basic, Expr, Gt, LambertW, Mul, Ne, S, Symbol, exp, log, sqrt

from symign.algebra.monomials import ONE, Monomial, Splitter, Terms, in_order, product_of, quotient
from symign.algebra.rational import normal
from symign.algebra.signs import decide, is_nonzero, is_positive
from symign.core.parameters import range_of

_MOST_STEPS = 8


class Root(NamedTuple):
    """The only solution in the unknown's range, provided that the conditions hold."""

    value: Expr
    conditions: tuple[Basic, ...] = ()


def isolate(expression: Expr, unknown: Symbol) -> Root | None:
    """The solution of `expression` = 0, or None if no single one is found."""
    root = _isolate(expression, unknown, _MOST_STEPS)
    if root is None:
        return None
    return _provided(root, *range_of(unknown).relations(root.value))


def _isolate(expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    if not steps or not expression.has(unknown):
        return None
    terms = Splitter(lambda part: part.has(unknown)).terms(expression)
    for rule in (_one_term, _two_terms, _two_logs, _numerator, _quadratic, _log_and_power):
        if root := rule(terms, expression, unknown, steps - 1):
            return root
    return None


def _one_term(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    if len(terms) != 1:
        return None
    ((powers, coefficient),) = terms.items()
    vanishing = [(base, exponent) for base, exponent in powers if not is_nonzero(base)]
    if len(vanishing) != 1 or not is_positive(vanishing[0][1]):
        return None
    return _provided(_equal_to(vanishing[0][0], S.Zero, unknown, steps), _nonzero(coefficient))


def _two_terms(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    """a·m + b·n = 0, where m/n is a power of one base, or of the ratio of two."""
    if len(terms) != 2:
        return None
    (top, a), (bottom, b) = terms.items()
    ratio = quotient(top, bottom)
    if len(ratio) == 2:
        (upper, exponent), (lower, opposite) = in_order(ratio)
        if normal(exponent + opposite) != 0 or not all(map(is_positive, (upper, lower, -b / a))):
            return None
        root = (
            _isolate(upper - (-b / a) ** (1 / exponent) * lower, unknown, steps) if exponent**2 != 1 else None
        )
        return _provided(root, _nonzero(exponent)) if _never_zero(bottom) else None
    if len(ratio) != 1:
        return None
    ((base, exponent),) = ratio
    if exponent.could_extract_minus_sign():
        top, bottom, a, b, exponent = bottom, top, b, a, -exponent
    if not _never_zero(bottom):
        return None
    value = normal(-b / a)
    if exponent == 1:
        return _provided(_equal_to(base, value, unknown, steps), _nonzero(a))
    if not is_positive(base):
        return None
    if not is_positive(value.as_numer_denom()[1]):
        value, exponent = 1 / value, -exponent
    root = _equal_to(base, value ** (1 / exponent), unknown, steps)
    return _provided(root, _nonzero(a), _nonzero(exponent), Gt(value, 0, evaluate=False))


def _two_logs(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    """a·log u − a·log v + b = 0."""
    logs = [(product_of(powers), coefficient) for powers, coefficient in terms.items() if powers]
    if len(logs) != 2 or not all(isinstance(term, log) for term, _ in logs):
        return None
    (first, a), (second, b) = logs
    if normal(a + b) != 0:
        return None
    ratio = exp(-terms.get(ONE, S.Zero) / a)
    return _provided(_isolate(first.args[0] - ratio * second.args[0], unknown, steps), _nonzero(a))


def _numerator(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    """Clear the denominators, and drop the factors that cannot vanish."""
    top, bottom = normal(expression).as_numer_denom()
    factors = Mul.make_args(top.factor())
    vanishing = [factor for factor in factors if factor.has(unknown) and not is_nonzero(factor)]
    if len(vanishing) != 1 or not (bottom.has(unknown) or sum(f.has(unknown) for f in factors) > 1):
        return None
    constant = Mul(*(factor for factor in factors if not factor.has(unknown)))
    return _provided(_isolate(vanishing[0], unknown, steps), _nonzero(constant))


def _quadratic(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    """A quadratic with only one root that can lie in the range."""
    coefficients = {product_of(powers): coefficient for powers, coefficient in terms.items()}
    c, b, a = (coefficients.pop(unknown**degree, S.Zero) for degree in range(3))
    if coefficients or not is_nonzero(a) or not is_positive(discriminant := normal(b * b - 4 * a * c)):
        return None
    if unknown.is_positive and is_positive(-c / a):
        return Root(-b / (2 * a) + sqrt(discriminant / (4 * a * a)))
    roots = (Root((sign * sqrt(discriminant) - b) / (2 * a)) for sign in (1, -1))
    inside = [root for root in roots if _provided(root, *range_of(unknown).relations(root.value))]
    return inside[0] if len(inside) == 1 else None


def _log_and_power(terms: Terms, expression: Expr, unknown: Symbol, steps: int) -> Root | None:
    """a·log u + b·u^k + c = 0 where both terms rise or both fall: w = (bk/a)·u^k has w + log w given."""
    coefficients = {product_of(powers): coefficient for powers, coefficient in terms.items()}
    a, c = coefficients.pop(log(unknown), None), coefficients.pop(S.One, S.Zero)
    if a is None or len(coefficients) != 1 or not unknown.is_positive:
        return None
    ((power, b),) = coefficients.items()
    base, k = power.as_base_exp()
    if base != unknown or k.has(unknown) or not is_positive(scale := b * k / a):
        return None
    return Root((LambertW(scale * exp(-c * k / a)) / scale) ** (1 / k))


def _equal_to(base: Expr, value: Expr, unknown: Symbol, steps: int) -> Root | None:
    if base == unknown:
        return Root(value)
    if isinstance(base, log):
        return _isolate(base.args[0] - exp(value), unknown, steps)
    if isinstance(base, exp) and value != 0:
        return _provided(_isolate(base.exp - log(value), unknown, steps), Gt(value, 0, evaluate=False))
    return _isolate(base - value, unknown, steps) if base.is_Add else None


def _never_zero(powers: Monomial) -> bool:
    return all(is_nonzero(base) or is_positive(-exponent) for base, exponent in powers)


def _nonzero(value: Expr) -> Basic:
    return Ne(value, 0, evaluate=False)


def _provided(root: Root | None, *conditions: Basic) -> Root | None:
    """The root with those conditions that are still open, or None if one of them fails."""
    verdicts = {condition: decide(condition) for condition in conditions}
    if root is None or False in verdicts.values():
        return None
    open_ones = [condition for condition, verdict in verdicts.items() if verdict is None]
    return Root(root.value, tuple(dict.fromkeys([*root.conditions, *open_ones])))
