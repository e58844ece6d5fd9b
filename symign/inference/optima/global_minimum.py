"""The global minimum of an expression over a region: exact where rules give it, else to N digits."""

from sympy import And, Basic, Expr, Function, Piecewise, Pow, S, Symbol, gamma, log, loggamma

from symign.algebra.rational import expand_log, normal
from symign.algebra.signs import decide, is_positive, refine
from symign.algebra.tidy import tidy
from symign.calculus.limits import limit
from symign.core.expressions import exact
from symign.core.parameters import range_of
from symign.geometry.regions import Region, as_box
from symign.inference.optima.exact_rules import balanced, lowest_in
from symign.inference.optima.long_sums import is_mean_of_convex_terms, moving_sums, written_out
from symign.inference.optima.numerical_minimum import End, no_optimum, numeric_minimum
from symign.numerics.balls import as_float
from symign.numerics.evaluate import accurate
from symign.runtime.errors import NoValueError, UnsupportedError
from symign.runtime.guards import check_digits


def global_minimum(expression: Expr, region: Region, digits: int = 15) -> dict[Symbol, Expr]:
    """The only lowest point. A finite end of a range counts, if the expression has a finite limit there.

    Ties, and an infimum that is only approached, raise `NoValueError`.

    >>> from symign import Parameter
    >>> p = Parameter("p", 0, 1)
    >>> global_minimum(-2 * log(p) - log(1 - p), [(p, 0, 1)])
    {p: 2/3}
    """
    check_digits(digits)
    if isinstance(expression, Piecewise) and [case.expr for case in expression.args[1:]] == [S.Infinity]:
        formula, condition = expression.args[0]
        best = global_minimum(formula, region, digits)
        if not decide(condition.xreplace({one: exact(value) for one, value in best.items()})):
            raise UnsupportedError(f"cannot find the optimum under the constraint {condition}")
        return best
    if whole := [one for one, _, _ in region if range_of(one).integer]:
        raise UnsupportedError(f"{whole[0]} is an integer, and only real parameters can be optimised")
    box = as_box([(one, exact(S(low)), exact(S(high))) for one, low, high in region])
    places = {one: place for one, (_, place, _) in box.items()}
    unknowns = [new for new, place, _ in box.values() if place.has(new)]
    function = exact(expression).xreplace(places)
    if not (function.free_symbols <= set(unknowns) and is_mean_of_convex_terms(function, unknowns)):
        function = _opened(refine(written_out(exact(expression)).xreplace(places)))
    # Each step rests on the conditions of those before it.
    assumed: list[Basic] = []
    conditions: dict[Symbol, Basic] = {}
    rounded: dict[Symbol, Expr] = {}
    while live := [one for one in unknowns if function.has(one)]:
        profile = None
        for unknown in () if moving_sums(function) else live:
            if pair := len(live) > 1 and balanced(function, unknown):
                value, profile = pair
                break
            if root := lowest_in(function, unknown, live):
                value = root.value
                assumed += root.conditions
                conditions |= {one: And(*assumed) for one, place in places.items() if place.has(unknown)}
                break
        else:
            found = numeric_minimum(function, live, digits)
            if not isinstance(found, End):
                rounded = {one: exact(value) for one, value in found.items() if value.is_Float}
                known = {one: value for one, value in found.items() if one not in rounded}
                places = {one: place.xreplace(known) for one, place in places.items()}
                break
            unknown, value = found
        function = _opened(_settled(written_out(function), unknown, value) if profile is None else profile)
        places = {one: place.xreplace({unknown: value}) for one, place in places.items()}
    answer = {}
    for parameter, place in places.items():
        if place.has(*(one for one in unknowns if one not in rounded)):
            span = "from {} to {}".format(*range_of(place)[:2]) if place in unknowns else "in some range"
            raise NoValueError(f"the optimum is not unique: every {parameter} {span} ties")
        # Put in exactly, a long fraction in an exponent would ask SymPy for a huge root.
        value = as_float(accurate(place, digits + 3, rounded), digits) if place.has(*rounded) else tidy(place)
        answer[parameter] = Piecewise((value, conditions.get(parameter, True)))
    return {parameter: answer[parameter] for parameter, _, _ in region}


def _opened(function: Expr) -> Expr:
    """With logarithms split, which separates the unknowns and keeps the numbers small."""

    def split(node: Expr) -> Expr:
        inner = node.args[0]
        is_nested = any(one.exp == -1 and one.base.is_Add for one in inner.atoms(Pow))
        is_mixed = len(inner.free_symbols) > 1 and _is_multilinear(inner)
        if inner.is_Add and (is_mixed or (is_nested and len(inner.args) == 2 and not inner.atoms(Function))):
            inner = normal(inner).factor()
        return node if inner.is_Add or inner.is_number else expand_log(inner)

    function = function.xreplace({node: split(node) for node in function.atoms(log)})
    gammas = [node for node in function.atoms(log) if isinstance(node.args[0], gamma) and node.free_symbols]
    return function.xreplace(
        {node: loggamma(node.args[0].args[0]) for node in gammas if is_positive(node.args[0].args[0])}
    )


def _is_multilinear(term: Expr) -> bool:
    return term.is_Atom or ((term.is_Add or term.is_Mul) and all(map(_is_multilinear, term.args)))


def _settled(function: Expr, unknown: Symbol, value: Expr) -> Expr:
    """The function once the unknown has its best value."""
    span = range_of(unknown)
    if value.is_infinite:
        raise no_optimum(unknown, value)
    result = function.xreplace({unknown: value})
    if value in (span.low, span.high) and result.has(
        S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity
    ):
        result = limit(function, unknown, value, "+" if value == span.low else "-")
        if result is S.Infinity:
            raise UnsupportedError(f"the optimum lies too near {unknown} = {value} to be found")
        if result.has(S.Infinity, S.NegativeInfinity):
            raise no_optimum(unknown, value, unbounded=True)
    return result
