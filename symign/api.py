"""The public verbs. Each composes the packages below, and keeps to a time limit in seconds."""

from collections.abc import Callable
from typing import Any

from sympy import Basic, Expr, Integral, MatrixBase, Symbol

from symign.algebra.folding import folded
from symign.calculus.reduce import reduce, reduce_for_numbers, take_limit, take_variation
from symign.calculus.taylor import taylor_polynomial
from symign.calculus.variational import minimize as minima
from symign.calculus.variational.optimum import Optimum
from symign.calculus.variational.variation import check_unknown
from symign.core.claims import Approx, Claim, Equal
from symign.core.expressions import as_expression, exact
from symign.core.operators import Limit
from symign.core.spaces import is_abstract
from symign.geometry.tensors import Tensor
from symign.numerics import evaluate as numbers
from symign.runtime.deadline import DEFAULT_TIMEOUT, within
from symign.runtime.errors import InputError, PrecisionError, TimeLimitError, UnsupportedError
from symign.runtime.guards import check_digits, check_size


def simplify(expression: Any, *, timeout: float | None = DEFAULT_TIMEOUT) -> Any:
    """An equal, plainer expression, matrix or claim. Integrals, sums and limits are done where they can be.

    Signs come from the parameters' ranges. Abstract integrals are taken to be finite, and are folded into
    deviations, means and masses. If time runs out, the expression comes back as it was.
    """
    if isinstance(expression, Claim):
        sides = expression.args[:1] if isinstance(expression, Approx) else expression.args[:2]
        return expression.func(
            *(simplify(side, timeout=timeout) for side in sides), *expression.args[len(sides) :]
        )
    return _unless_late(expression, lambda entry: folded(reduce(entry)), timeout)


def doit(node: Basic, *, timeout: float | None = DEFAULT_TIMEOUT, **hints: Any) -> Expr:
    """What `.doit()` does on symign's own nodes."""
    return _unless_late(
        node, lambda entry: folded(reduce(entry)) if is_abstract(entry) else reduce(entry), timeout
    )


def evaluate(expression: Any, digits: int = 15, *, timeout: float | None = DEFAULT_TIMEOUT) -> Any:
    """A number with every digit right, or ±oo where divergence is shown. Anything less is an error.

    >>> from sympy import Rational
    >>> x = Symbol("x")
    >>> evaluate(Integral((x * (1 - x)) ** Rational(-1, 2), (x, 0, 1)), digits=40)
    3.141592653589793238462643383279502884197
    """
    check_digits(digits)

    def number(entry: Expr) -> Expr:
        plain = reduce_for_numbers(entry)
        if plain.free_symbols:
            names = ", ".join(sorted(map(str, plain.free_symbols)))
            raise InputError(
                f"a number needs a value for {names}: use subs, or specialize for abstract densities"
            )
        return _number(plain, digits)

    return within(timeout, lambda: _entrywise(expression, number))


def limit(
    expression: Any,
    variable: Symbol,
    point: Any,
    side: str | None = None,
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Any:
    """The limit from `side` ("+", "-" or "+-"), by default from every side that the variable's range has.

    Under an abstract integral, the limit is taken to pass inside. Of an equation, both sides are taken.
    """

    def taken(entry: Expr) -> Expr:
        node = Limit(entry, variable, point, side)
        return take_limit(node.expression, node.variable, node.point, node.side)

    if isinstance(expression, Equal):
        return within(timeout, lambda: Equal(*(_entrywise(one, taken) for one in expression.args)))
    return within(timeout, lambda: _entrywise(expression, taken))


def taylor(
    expression: Any, variable: Symbol, point: Any, degree: int, *, timeout: float | None = DEFAULT_TIMEOUT
) -> Any:
    """The Taylor polynomial of this degree, in variable − point, or in 1/variable at an infinite point.

    Its coefficients are limits, so it passes removable singularities and abstract integrals as `limit` does.
    """
    return within(
        timeout,
        lambda: _entrywise(expression, lambda entry: taylor_polynomial(entry, variable, point, degree)),
    )


def variation(functional: Any, unknown: Symbol, *, timeout: float | None = DEFAULT_TIMEOUT) -> Expr:
    """The functional derivative in a density or a function, or the derivative in a parameter."""
    functional = _prepared(functional)
    check_unknown(functional, unknown)
    return within(timeout, lambda: take_variation(functional, unknown))


def minimize(
    functional: Any, unknowns: Any, subject_to: Any = (), *, timeout: float | None = DEFAULT_TIMEOUT
) -> Optimum:
    """The stationary point in one unknown or a list of them, under `Equal` and `LessEqual` constraints.

    A density that is declared with a mass keeps it. The result has a `solution`, its `value`, the
    `equations` and `steps` behind it, the `multipliers`, the `conditions` that it needs, and `is_minimum`.

    >>> from symign import KL, Mass, Mean, Space
    >>> M = Space("M")
    >>> eta, pi, loss = M.density("eta"), M.density("pi"), M.function("ell")
    >>> minimize(Mean(loss, eta) + KL(eta, pi), eta, subject_to=[Equal(Mass(eta), 1)]).solution
    pi*exp(-ell)/Mean(exp(-ell), pi)
    """
    return within(timeout, lambda: minima.minimize(_prepared(functional), unknowns, subject_to))


def _number(plain: Expr, digits: int) -> Expr:
    """Exact rules back up quadrature. For a multiple integral they go first, as each level saved is dear."""
    nested = any(len(node.limits) > 1 or node.function.has(Integral) for node in plain.atoms(Integral))
    if nested and (value := _by_exact_rules(plain, digits)) is not None:
        return value
    try:
        return numbers.evaluate(plain, digits)
    except (PrecisionError, UnsupportedError):
        if nested or (value := _by_exact_rules(plain, digits)) is None:
            raise
        return value


def _by_exact_rules(plain: Expr, digits: int) -> Expr | None:
    try:
        closed = reduce(plain)
        return None if closed == plain else numbers.evaluate(closed, digits)
    except (PrecisionError, UnsupportedError):
        return None


def _prepared(value: Any) -> Expr:
    expression = as_expression(value, "the expression")
    check_size(expression)
    return exact(expression)


def _entrywise(value: Any, work: Callable[[Expr], Expr]) -> Any:
    if isinstance(value, MatrixBase | Tensor):
        return value.applyfunc(lambda entry: work(_prepared(entry)))
    return work(_prepared(value))


def _unless_late(value: Any, work: Callable[[Expr], Expr], timeout: float | None) -> Any:
    try:
        return within(timeout, lambda: _entrywise(value, work))
    except TimeLimitError:
        return value
