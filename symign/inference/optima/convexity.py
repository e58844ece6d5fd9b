"""Showing that a function is convex in some coordinates, so that a strict local minimum is the only one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations

from sympy import Abs, Add, Expr, Mul, Pow, S, Symbol, cosh, exp, expand_mul, log, loggamma

from symign.algebra.continuity import has_no_singular_point
from symign.algebra.rational import expand_log, normal
from symign.algebra.signs import is_nonnegative, is_positive
from symign.core.parameters import Parameter, Range, fresh, range_of

_LINE, _HALF_LINE = Parameter("z°"), Parameter("z°", 0, S.Infinity)
# With more functions than this in one term, the sign of a second derivative is dear and seldom found.
_MOST_PARTS = 6


def is_convex_somehow(function: Expr, unknowns: Sequence[Symbol]) -> bool:
    """Whether it is a sum of convex functions of linear forms, after a one-to-one change of coordinates."""
    return not function.has(Abs) and any(_is_convex(function, change) for change in _changes(unknowns))


def _changes(unknowns: Sequence[Symbol]) -> Iterator[dict[Symbol, Expr]]:
    """The coordinates in which a log-concave density, of x or of log x, has a concave log-likelihood."""
    yield {}
    positives = [one for one in unknowns if is_positive(one)]
    slope, shift = fresh("slope", Range(S.Zero, S.Infinity)), fresh("shift", range_of(_LINE))
    for scale in positives:
        yield from ({scale: 1 / slope, one: shift / slope} for one in unknowns if one != scale)
        yield from ({scale: 1 / slope}, {scale: exp(shift)})
    for scale, shape in permutations(positives, 2):
        yield {scale: exp(shift / shape)}


def _is_convex(function: Expr, change: dict[Symbol, Expr]) -> bool:
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(Add(*_terms(function, change))):
        factor, part = term.as_independent(*term.free_symbols, as_Add=False)
        if _linear(part) is not None:
            continue
        forms: set[Expr] = set()
        outer = _outer(part, forms)
        if len(forms) != 1:
            return False
        form = forms.pop()
        groups[form] = groups.get(form, S.Zero) + factor * outer
    _remove_log_beta(groups)
    return all(_bends_up(outer, bool(is_positive(form))) for form, outer in groups.items())


def _terms(function: Expr, change: dict[Symbol, Expr]) -> Iterator[Expr]:
    for term in Add.make_args(function):
        moved = term.xreplace(change)
        logs = {one: expand_log(one.args[0]) for one in moved.atoms(log) if not one.args[0].is_Add}
        yield from Add.make_args(expand_mul(moved.xreplace(logs)))


def _linear(node: Expr) -> Expr | None:
    terms = Add.make_args(form := expand_mul(node))
    parts = (term.as_independent(*term.free_symbols, as_Add=False)[1] for term in terms if term.free_symbols)
    return form if all(part.is_Symbol for part in parts) else None


def _outer(node: Expr, forms: set[Expr]) -> Expr:
    """The node with one symbol for all its linear forms, which are added to `forms`."""
    if not node.free_symbols:
        return node
    if (form := _linear(node)) is not None:
        forms.add(form)
        return _LINE
    is_product = isinstance(node, Mul | Pow | exp) and is_positive(node)
    if is_product and (form := _linear(expand_log(node))) is not None:
        forms.add(form)
        return exp(_LINE)
    if not isinstance(node, Add | Mul | Pow | exp | log | loggamma | cosh):
        forms |= {S.Zero, S.One}
        return node
    return node.func(*(_outer(part, forms) for part in node.args))


def _remove_log_beta(groups: dict[Expr, Expr]) -> None:
    """Σ log Γ(aᵢ) − log Γ(Σ aᵢ) is convex for positive aᵢ, by Hölder's inequality."""
    atom = loggamma(_LINE)
    for total in list(groups):
        weight, parts = -groups[total].coeff(atom), Add.make_args(total)
        if weight.is_Rational and weight > 0 and total.is_Add and all(map(is_positive, parts)):
            groups[total] += weight * atom
            for part in parts:
                groups[part] = groups.get(part, S.Zero) - weight * atom


@lru_cache(maxsize=256)
def _bends_up(outer: Expr, on_half_line: bool) -> bool:
    z = _HALF_LINE if on_half_line else _LINE
    outer = outer.xreplace({_LINE: z})
    if len(outer.atoms(log, exp)) > _MOST_PARTS or not has_no_singular_point(outer, z):
        return False
    weight = outer.coeff(loggamma(z))
    if weight.is_Rational and weight > 0:
        # The second derivative of log Γ exceeds 1/z + 1/(2z²).
        outer = expand_mul(outer - weight * loggamma(z)) + weight * (z - S.Half) * log(z)
    bend = outer.diff(z, 2)
    return bool(is_nonnegative(bend) or is_nonnegative(normal(bend)))
