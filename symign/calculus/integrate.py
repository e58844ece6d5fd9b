"""Closed forms of the integrals, sums, products and derivatives in an expression, by exact rules only."""

from collections.abc import Callable
from functools import cmp_to_key, lru_cache

from sympy import (
    Abs,
    Add,
    And,
    Basic,
    Derivative,
    DiracDelta,
    Dummy,
    Expr,
    Integral,
    Max,
    Min,
    Not,
    Piecewise,
    Product,
    S,
    Subs,
    Sum,
    Symbol,
    exp,
    log,
)
from sympy.core.relational import Relational

from symign.algebra import building
from symign.algebra.inspection import INFINITIES, found_in, holds
from symign.algebra.signs import (
    assuming,
    current_facts,
    is_negative,
    is_nonzero,
    is_positive,
    is_real,
    refine,
)
from symign.algebra.tidy import tidy
from symign.calculus.closed.cases import UNKNOWN, NoForm, Replacement, by_cases, compare, positive
from symign.calculus.closed.constants import total
from symign.calculus.closed.definite import definite_integral
from symign.calculus.closed.derivatives import derivative
from symign.calculus.closed.divergence import may_be_infinite
from symign.calculus.closed.kinks import has_kink
from symign.calculus.closed.products import closed_product
from symign.calculus.closed.sums import closed_sum
from symign.calculus.closed.terms import linear
from symign.calculus.closed.variables import index_on, substitute, variable_on
from symign.calculus.members import lower
from symign.calculus.supports import put
from symign.core.expressions import exact
from symign.core.parameters import Range
from symign.core.spaces import Functional

_FEW_TERMS = 50
_INERT = (Integral, Sum, Product, Derivative, Subs)


def closed_form(expression: Expr) -> Expr:
    """`expression` with a closed form for each inert node that exact rules can give one."""
    return _tidily_closed(lower(exact(expression), _tidily_closed))


def _tidily_closed(plain: Expr) -> Expr:
    closed = _closed(plain)
    return closed if closed == plain else tidy(closed)


def _closed(node: Basic) -> Basic:
    return _closed_under(node, current_facts()) if holds(node, *_INERT) else node


@lru_cache(maxsize=1024)
def _closed_under(node: Basic, facts: object) -> Basic:
    if isinstance(node, Integral | Sum | Product):
        value = by_cases(lambda replacement: _outermost(node, replacement))
        return _with_inner_closed(node) if value is UNKNOWN else building.replaced(value, {UNKNOWN: node})
    if isinstance(node, Derivative):
        return _derivative(node)
    if isinstance(node, Piecewise):
        return _by_branch(node, _closed)
    parts = [_closed(part) for part in node.args]
    if isinstance(node, Subs) and not parts[0].has(Derivative):
        return parts[0].subs(list(zip(*parts[1:], strict=True)), simultaneous=True)
    if parts == list(node.args):
        return node
    return _rebuilt(node, parts)


def _rebuilt(node: Basic, parts: list[Basic]) -> Basic:
    """`node` with new parts. If one is infinite only in some region, the regions come outermost."""
    if not (node.is_Add or node.is_Mul or node.is_Pow or isinstance(node, log | exp)):
        return node.func(*parts)
    split = [
        part
        for part in parts
        if isinstance(part, Piecewise) and any(one.expr in INFINITIES for one in part.args)
    ]
    if split:
        return _by_branch(
            split[0],
            lambda value: _rebuilt(node, [value if part == split[0] else refine(part) for part in parts]),
        )
    others = [part for part in parts if part not in INFINITIES]
    if len(others) < len(parts):
        # What is left inert may be infinite too, or have no value.
        if any(holds(part, *_INERT, Functional) or may_be_infinite(part) for part in others):
            return node
        if node.is_Add:
            parts = [part for part in parts if part in INFINITIES]
        elif node.is_Mul:
            parts = [S.One if is_positive(one) else -S.One if is_negative(one) else one for one in others] + [
                part for part in parts if part in INFINITIES
            ]
    value = building.rebuilt(node, parts)
    # Parts that are infinite one by one say nothing of their difference or their ratio.
    return node if value.has(S.NaN, S.ComplexInfinity) else value


def _by_branch(node: Piecewise, work: Callable[[Expr], Basic]) -> Expr:
    """`work` done on each branch, with what its region tells."""
    branches = []
    earlier: list[Basic] = []
    for value, condition in node.args:
        known = [fact for part in (*earlier, condition) for fact in And.make_args(part)]
        with assuming(*(fact for fact in known if isinstance(fact, Relational))):
            done = work(value)
            branches.append((done if done == value else tidy(done), _closed(condition)))
        earlier.append(Not(condition).to_nnf(simplify=False))
    return Piecewise(*branches)


def _derivative(node: Derivative) -> Expr:
    if not all(count.is_Integer for _, count in node.variable_count):
        return node
    value = _closed(node.expr)
    for variable in node.variables:
        value = derivative(value, variable)
        if value is None:
            return node
    return _closed(value) if value.has(Integral, Sum) and not value.has(Derivative) else value


def _split(node: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    """The body, the variable and the ends of the outermost integral, sum or product."""
    *inner, limit = node.limits
    if len(limit) != 3:
        raise NoForm
    variable, low, high = limit
    return node.func(node.function, *inner) if inner else node.function, variable, _closed(low), _closed(high)


def _outermost(node: Expr, replacement: Replacement) -> Expr:
    body, variable, low, high = _split(node)
    if replacement:
        body, low, high = (put(part, replacement) for part in (body, low, high))
    if isinstance(node, Integral):
        direction = compare(high, low)
        if direction == 0:
            return S.Zero
        return direction * _integral(body, variable, *(low, high)[::direction])
    count = high - low + 1
    if not count.is_infinite and not positive(count):
        if not positive(count + 1):
            raise NoForm
        return S.Zero if isinstance(node, Sum) else S.One
    if holds(body, *_INERT):
        if isinstance(node, Sum) and count.is_Integer and count <= _FEW_TERMS:
            return Add(*(_closed(substitute(body, variable, low + step)) for step in range(count)))
        k = index_on(low, high, body)
        body, variable = _tidily_closed(substitute(body, variable, k)), k
    return (closed_sum if isinstance(node, Sum) else closed_product)(body, variable, low, high)


def _integral(body: Expr, variable: Symbol, low: Expr, high: Expr) -> Expr:
    if any(spike.has(variable) for spike in found_in(body, DiracDelta)):
        return _sifted(body, variable, low, high)
    # Lowering gave it this name too, so what was learnt there is found again.
    x = variable_on(Range(low, high), body, name=variable.name)
    try:
        return definite_integral(_tidily_closed(substitute(body, variable, x)), x)
    except NoForm:
        ends = [_chosen(end) for end in (low, high)]
        if ends == [low, high]:
            raise
    return _integral(body, variable, *ends)


def _sifted(body: Expr, variable: Symbol, low: Expr, high: Expr) -> Expr:
    """The integral of a + b·δ(line), where b is smooth and the line does not vanish at an end."""
    spike, *others = (one for one in found_in(body, DiracDelta) if one.has(variable))
    rest = body.xreplace({spike: S.Zero})
    weight = body.xreplace({spike: (height := Dummy(real=True))}).diff(height)
    line = linear(spike.args[0], variable)
    if others or len(spike.args) > 1 or line is None or weight.has(height) or not is_nonzero(line[0]):
        raise NoForm
    place = -line[1] / line[0]
    sides = compare(place, low) * compare(high, place)
    value = weight.xreplace({variable: place}) / Abs(line[0])
    if not sides or has_kink(weight, variable) or holds(weight, *_INERT) or not is_real(value):
        raise NoForm
    return total([_integral(rest, variable, low, high), value if sides > 0 else S.Zero])


def _chosen(end: Expr) -> Expr:
    """An end that is a maximum or a minimum, as the one of its arguments that it equals in this case."""
    if not isinstance(end, Max | Min):
        return end
    return (max if isinstance(end, Max) else min)(end.args, key=cmp_to_key(compare))


def _with_inner_closed(node: Expr) -> Expr:
    """An integral or a sum that has no closed form, with those nested in it carried out."""
    if len(node.limits[-1]) != 3:
        return node
    body, variable, low, high = _split(node)
    if not holds(body, *_INERT) or not (high - low is S.Infinity or is_positive(high - low)):
        return node
    x = variable_on(Range(low, high), body) if isinstance(node, Integral) else index_on(low, high, body)
    closed = _tidily_closed(substitute(body, variable, x))
    return node if closed.has(*_INERT) else node.func(closed.xreplace({x: variable}), (variable, low, high))
