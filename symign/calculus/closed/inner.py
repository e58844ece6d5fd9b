"""Changes to an inner function as the variable. They take a whole integrand, whose terms may not close."""

from itertools import permutations

from sympy import Expr, S, acos, asin, asinh, atan, atanh, erf, log

from symign.algebra.building import added, applied, divided, replaced
from symign.algebra.inspection import found_in, order_key
from symign.algebra.products import settled
from symign.algebra.signs import is_negative, is_positive, is_real
from symign.calculus.closed.cases import NoForm
from symign.calculus.closed.terms import Term, expand, linear, merged_terms, paired
from symign.calculus.closed.variables import variable_on
from symign.core.parameters import Parameter, Range

# Functions that are monotone wherever they are real.
_MONOTONE = (asinh, atanh, asin, acos, atan, erf)


def in_inner_function(integrand: Expr, x: Parameter) -> tuple[Expr, Parameter]:
    """f(g(x))·|g'(x)| as f(u), for a monotone function g of a line."""
    for inner in sorted(found_in(integrand, *_MONOTONE), key=order_key):
        line = linear(inner.args[0], x)
        if line is None or not (is_positive(line[0]) or is_negative(line[0])) or not is_real(inner):
            continue
        slope, intercept = line
        direction = 1 if is_positive(slope) else -1
        ends = [
            direction * end if end.is_infinite else settled(slope * end + intercept) for end in x.range[:2]
        ]
        direction *= -1 if inner.func is acos else 1
        low, high = [inner.func(end) for end in ends][::direction]
        u = variable_on(Range(low, high), integrand, x)
        terms = expand(divided(replaced(integrand, {inner: u}), direction * inner.diff(x)), x)
        if not any(term.powers or term.rates for term in terms):
            return added(*(term.coefficient for term in terms)), u
    raise NoForm


def vertex(terms: list[Term], x: Parameter) -> tuple[Expr, Expr] | None:
    """An end of the range, and h, if like powers of two lines vanish at a distance h on either side of it."""
    powers = terms[0].powers if terms else {}
    lines = {base: line for base, n in powers.items() if not n.is_Integer and (line := linear(base, x))}
    for (rising, up), (falling, down) in permutations(lines.items(), 2):
        if (up[0], down[0]) == (1, -1) and settled(powers[rising] - powers[falling]).is_Integer:
            middle = settled((down[1] - up[1]) / 2)
            if middle in (x.low, x.high):
                return middle, settled((down[1] + up[1]) / 2)
    return None


def in_squares(terms: list[Term], u: Parameter, h: Expr) -> list[Term]:
    """The terms with h − u and h + u joined as h² − u², in powers and in logarithms."""
    if not (is_positive(h - u) and is_positive(h + u)):
        raise NoForm
    rising = applied(log, h + u)
    shares = [
        Term(S(sign), {applied(log, base): S.One}, {}) for sign, base in ((1, h**2 - u**2), (-1, h - u))
    ]
    joined = []
    for term in terms:
        even = paired(term, u)
        if even is None:
            raise NoForm
        joined += (
            [even.without(rising).times(share) for share in shares]
            if even.powers.get(rising) == 1
            else [even]
        )
    return merged_terms(joined)
