"""Taylor polynomials, whose coefficients are limits. So they pass removable singularities and integrals."""

from numbers import Integral

from sympy import Dummy, Expr, S, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits

from symign.calculus.reduce import reduce, take_limit
from symign.core.operators import Limit
from symign.runtime.errors import InputError, NoValueError, UnsupportedError


def taylor_polynomial(expression: Expr, variable: Symbol, point: Expr, degree: int) -> Expr:
    """The polynomial in h that leaves o(h^degree), for h = variable − point, or 1/variable at infinity."""
    if isinstance(degree, bool) or not isinstance(degree, Integral) or degree < 0:
        raise InputError(f"the degree must be a whole number, 0 or more, not {degree!r}")
    point = Limit(expression, variable, point).point
    step = 1 / variable if point.is_infinite else variable - point
    closed, polynomial = reduce(expression), S.Zero
    for power in range(degree + 1):
        refusal = f"there is no finite term of degree {power} in {step}"
        try:
            coefficient = take_limit((closed - polynomial) / step**power, variable, point)
        except NoValueError as error:
            raise NoValueError(f"{refusal}: {error}") from None
        if coefficient in (S.Infinity, S.NegativeInfinity):
            raise NoValueError(refusal)
        # The ends of an integral may well be infinite.
        outside = coefficient.xreplace({node: Dummy() for node in coefficient.atoms(ExprWithLimits)})
        if outside.has(S.Infinity, S.NegativeInfinity):
            raise UnsupportedError(f"{refusal} for some values of the parameters: narrow their ranges")
        polynomial += coefficient * step**power
    return polynomial
