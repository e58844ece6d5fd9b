"""A definite integral in one variable: cut at the kinks, expand, and lead each term to a kernel."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from sympy import (
    Abs,
    Add,
    Dummy,
    Expr,
    Mul,
    Ne,
    Rel,
    S,
    beta,
    cosh,
    coth,
    csch,
    exp,
    gamma,
    log,
    oo,
    sech,
    sinh,
    tanh,
)

from symign.algebra.binders import SCOPES
from symign.algebra.building import multiplied, replaced
from symign.algebra.inspection import found_in, holds, mentions
from symign.algebra.signs import assuming, is_negative, is_nonzero, is_positive, refine
from symign.calculus.closed.cases import NoForm, compare
from symign.calculus.closed.constants import scaled, total
from symign.calculus.closed.dilogarithms import with_dilogarithms
from symign.calculus.closed.divergence import divergent_integral, may_be_infinite, signed_infinity
from symign.calculus.closed.finite_parts import cancelling_integral, in_powers_of_gap
from symign.calculus.closed.fractions import rational_integral
from symign.calculus.closed.incomplete import incomplete_beta, incomplete_integral
from symign.calculus.closed.inner import in_inner_function, in_squares, vertex
from symign.calculus.closed.kernels import Divergent, complete_integral
from symign.calculus.closed.kinks import has_kink, pieces
from symign.calculus.closed.log_moments import bessel_log_moment, half_beta, tamed_pole
from symign.calculus.closed.parts import by_parts, smoothed_step
from symign.calculus.closed.periods import unrolled
from symign.calculus.closed.quadratics import two_quadratics
from symign.calculus.closed.substitutions import Change, changes, common_change, shift
from symign.calculus.closed.terms import Term, expand, linear, monomials, multiply_out, paired
from symign.calculus.closed.variables import substitute, variable_on
from symign.calculus.closed.waves import wave_integral
from symign.core.parameters import Parameter, Range

_RULES = (
    complete_integral,
    bessel_log_moment,
    tamed_pole,
    incomplete_integral,
    incomplete_beta,
    two_quadratics,
    smoothed_step,
    wave_integral,
    rational_integral,
    half_beta,
)
_HYPERBOLIC = (sinh, cosh, tanh, coth, sech, csch)
_ANY_VARIABLE = Dummy("u")
_MOST_CHANGES = 4
_MOST_FAILURES = 14


def definite_integral(integrand: Expr, x: Parameter) -> Expr:
    """The integral over the range of x, which is not empty."""
    # Where a constant factor divides by zero there is no integrand, so that needs no case of its own.
    divisors = [
        one.base
        for one in Mul.make_args(integrand)
        if one.is_Pow and not mentions(one.base, x) and is_negative(one.exp)
    ]
    doubtful = [one for one in divisors if not is_nonzero(one)]
    with assuming(*(Ne(divisor, 0, evaluate=False) for divisor in doubtful)):
        return _across_kinks(integrand, x)


def _across_kinks(integrand: Expr, x: Parameter) -> Expr:
    if has_kink(integrand, x):
        integrand = refine(integrand)
    if not has_kink(integrand, x):
        return _smooth_integral(integrand, x)
    try:
        return _by_pieces(integrand, x)
    except NoForm:
        # A term with no kink may have a closed form only over the whole range.
        terms = [term.coefficient * term.shape for term in expand(integrand, x)]
        smooth = [term for term in terms if not has_kink(term, x)]
        kinked = [term for term in terms if has_kink(term, x)]
        if not smooth or not kinked or may_be_infinite(integrand):
            raise
    return total([_smooth_integral(Add(*smooth), x), _by_pieces(Add(*kinked), x)])


def _by_pieces(integrand: Expr, x: Parameter) -> Expr:
    values = []
    for low, high, signs in pieces(integrand, x):
        u = variable_on(Range(low, high), integrand)
        facts = [
            Rel(substitute(switch, x, u), 0, "<>"[sign > 0], evaluate=False) for switch, sign in signs.items()
        ]
        with assuming(*facts):
            piece = refine(substitute(_opened(integrand, signs), x, u))
        if not has_kink(piece, u):
            values.append(_smooth_integral(piece, u))
        elif (low, high) != (x.low, x.high):
            values.append(definite_integral(piece, u))
        else:
            raise NoForm
    return total(values)


def _opened(integrand: Expr, signs: dict[Expr, int]) -> Expr:
    """`integrand` without the absolute values whose signs are given, which spares proving them."""
    known = [node for node in found_in(integrand, Abs) if node.args[0] in signs]
    if holds(integrand, *SCOPES):
        return integrand
    return replaced(integrand, {node: multiplied(S(signs[node.args[0]]), node.args[0]) for node in known})


def _smooth_integral(integrand: Expr, x: Parameter) -> Expr:
    if integrand in (oo, -oo):
        return integrand
    if may_be_infinite(integrand):
        raise NoForm
    if holds(integrand, *_HYPERBOLIC, beta):
        integrand = _in_kernel_functions(integrand, x)
    for method in (
        _about_vertex,
        _termwise,
        _regrouped,
        cancelling_integral,
        _over_period,
        _by_inner_function,
        _with_dilogarithms,
    ):
        with suppress(NoForm):
            return method(integrand, x)
    return divergent_integral(integrand, x)


def _in_kernel_functions(integrand: Expr, x: Parameter) -> Expr:
    integrand = integrand.replace(
        lambda node: isinstance(node, _HYPERBOLIC) and mentions(node, x), lambda node: node.rewrite(exp)
    )
    # The kernels' normalisers are in gamma functions, and have to cancel against the density's.
    return integrand.replace(
        lambda node: isinstance(node, beta) and all(map(is_positive, node.args)),
        lambda node: gamma(node.args[0]) * gamma(node.args[1]) / gamma(Add(*node.args)),
    )


def _termwise(integrand: Expr, x: Parameter) -> Expr:
    return _Search().integral(*_prepared(integrand, x), ())


def _with_dilogarithms(integrand: Expr, x: Parameter) -> Expr:
    return with_dilogarithms(integrand, x, lambda terms: _Search().integral(terms, x, ()))


def _about_vertex(integrand: Expr, x: Parameter) -> Expr:
    if (found := vertex(expand(integrand, x), x)) is None:
        raise NoForm
    terms, u = _in_new_variable(integrand, x, shift(x, found[0]))
    return _Search().integral(in_squares(terms, u, found[1]), u, ())


def _by_inner_function(integrand: Expr, x: Parameter) -> Expr:
    return _across_kinks(*in_inner_function(integrand, x))


def _over_period(integrand: Expr, x: Parameter) -> Expr:
    return _termwise(*unrolled(integrand, x))


def _regrouped(integrand: Expr, x: Parameter) -> Expr:
    if x.low != 0 or x.high is oo:
        raise NoForm
    return _Search().integral(in_powers_of_gap(monomials(integrand, x), x), x, ())


def _prepared(integrand: Expr, x: Parameter) -> tuple[list[Term], Parameter]:
    """The terms and their variable, after any change that is better made on all the terms at once."""
    terms = expand(integrand, x)
    change = common_change(terms, x)
    return (terms, x) if change is None else _in_new_variable(integrand, x, change)


def _in_new_variable(integrand: Expr, x: Parameter, change: Change) -> tuple[list[Term], Parameter]:
    u = variable_on(Range(change.low, change.high), integrand, x)
    integrand = multiplied(substitute(integrand, x, change.old(u)), change.stretch(u))
    return expand(refine(integrand), u), u


class _Search:
    """Depth first through changes of variable, giving up after a fixed number of dead ends."""

    def __init__(self) -> None:
        self._failures = 0

    def integral(self, terms: list[Term], x: Parameter, path: tuple[Expr, ...]) -> Expr:
        return total([scaled(term.coefficient, self._of_shape(term, x, path)) for term in terms])

    def _of_shape(self, term: Term, x: Parameter, path: tuple[Expr, ...]) -> Expr:
        term = term._replace(coefficient=S.One)
        try:
            for rule in _RULES:
                if (value := rule(term, x)) is not None:
                    return value
        except Divergent:
            return signed_infinity(term.shape)
        shape = term.shape
        state = (replaced(shape, {x: _ANY_VARIABLE}), x.low, x.high)
        if state in path:
            raise NoForm
        for step in self._steps(term, x, (*path, state)):
            if self._failures > _MOST_FAILURES:
                break
            try:
                return step()
            except NoForm:
                self._failures += 1
        raise NoForm

    def _steps(self, term: Term, x: Parameter, path: tuple[Expr, ...]) -> Iterator[Callable[[], Expr]]:
        parts = partial(by_parts, term, x, lambda rest: self.integral(expand(rest, x), x, path))
        opened = multiply_out(term, x)
        if len(opened) > 1 or opened[0].key != term.key:
            if x**2 in term.rates and x in term.rates:
                yield partial(self._changed, term, x, next(changes(term, x), None), path)
            yield partial(self.integral, opened, x, path[:-1])
        if len(path) > _MOST_CHANGES:
            return
        if (joined := paired(term, x)) is not None:
            yield partial(self.integral, [joined], x, path)
        if x.low == 0 and x.high is not oo and log(x) in term.powers and set(term.rates) == {x}:
            yield partial(self._complement, term, x, path)
        if any(isinstance(base, log) and linear(base.args[0], x) for base in term.powers) and any(
            base.is_Add and power.is_Integer and power < -1 for base, power in term.powers.items()
        ):
            yield parts
        for change in changes(term, x):
            yield partial(self._changed, term, x, change, path)
        if not is_positive(x) and not is_negative(x):
            yield partial(self._halves, term, x, path)
        yield parts

    def _changed(self, term: Term, x: Parameter, change: Change | None, path: tuple[Expr, ...]) -> Expr:
        if change is None:
            raise NoForm
        return self.integral(*_in_new_variable(term.shape, x, change), path)

    def _complement(self, term: Term, x: Parameter, path: tuple[Expr, ...]) -> Expr:
        """The whole half line less the tail, which is clear of the logarithm's singularity."""
        if not is_negative(term.rates[x]) or term.without(x, log(x)).powers:
            raise NoForm
        spans = [Change(low, oo, lambda u: u, lambda u: S.One) for low in (S.Zero, x.high)]
        whole, beyond = (self._changed(term, x, span, path) for span in spans)
        return total([whole, -beyond])

    def _halves(self, term: Term, x: Parameter, path: tuple[Expr, ...]) -> Expr:
        """Each side of 0 on its own, so that an odd integrand gives 0 only if it converges."""
        parts = [*term.without(x).powers, *term.rates]
        if any(part.xreplace({x: -x}) != part for part in parts):
            raise NoForm
        if compare(x.low, S.Zero) >= 0 or compare(x.high, S.Zero) <= 0:
            raise NoForm
        above = Change(S.Zero, x.high, lambda u: u, lambda u: S.One)
        below = Change(S.Zero, -x.low, lambda u: -u, lambda u: S.One)
        return total([self._changed(term, x, half, path) for half in (above, below)])
