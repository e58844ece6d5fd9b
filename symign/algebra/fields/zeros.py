"""The zero test: the normal form, and then arguments that reach identities between its atoms."""

from collections import defaultdict
from collections.abc import Iterator
from math import lcm

import sympy as sp
from sympy import Add, Basic, Expr, I, Mul, S, cos, gamma, log, pi, sin

from symign.algebra.binders import BINDERS
from symign.algebra.building import as_rational
from symign.algebra.facts import assuming, cached, current_facts, only_assuming
from symign.algebra.fields.field import GIVING_UP, RationalField, normal
from symign.algebra.fields.linearity import linearised
from symign.algebra.fields.quotients import Polynomial, Quotient, coefficients, factored, variables_of
from symign.algebra.inspection import is_integer, leaves, order_key
from symign.algebra.kinks import switches_of
from symign.algebra.signs import decide, is_nonnegative, is_nonpositive, is_positive, is_real, refine
from symign.core.spaces import is_abstract, varies_over

_DEPTH = 3
_MAX_TERMS = 60


def is_zero(expression: Expr) -> bool:
    """True is a proof that `expression` is zero wherever it is defined. False says nothing.

    >>> a = sp.Symbol("a", positive=True)
    >>> is_zero(log(gamma(a + 1)) - sp.loggamma(a) - log(a)), is_zero(sp.sqrt((a - 1) ** 2) - a + 1)
    (True, False)
    """
    return _is_zero(sp.sympify(expression, strict=True), _DEPTH)


@cached
def _is_zero(expression: Expr, depth: int) -> bool:
    if expression.is_Rational:
        return expression is S.Zero
    try:
        field = RationalField([expression])
        if not field.elements[0]:
            return True
        if depth == 0:
            return False
        if (solved := _solved_equality(expression)) is not None:
            with only_assuming(solved[1]):
                return _is_zero(solved[0], depth)
        if (prepared := _continued(linearised(expression))) != expression:
            field = RationalField([prepared])
        return not field.elements[0] or _has_zero_factor(field, depth - 1) or _by_cases(prepared, depth - 1)
    except GIVING_UP:
        return False


def _solved_equality(expression: Expr) -> tuple[Expr, tuple[Basic, ...]] | None:
    """The expression and the other facts, once an assumed equality has eliminated one of its atoms."""
    # An equality may hold at one point only, and these look at its neighbours.
    for fact in () if expression.has(sp.Limit, sp.Derivative) else current_facts():
        if fact.rel_op != "==" or not all(isinstance(side, Expr) and is_real(side) for side in fact.args):
            continue
        gap = normal(fact.lhs - fact.rhs)
        for atom in sorted(leaves(gap), key=order_key, reverse=True):
            marker = sp.Dummy(real=True)
            line = gap.xreplace({atom: marker})
            plain = atom.is_Symbol or not (atom.is_number or atom.is_Pow or expression.has(*BINDERS))
            if not plain or not expression.has(atom) or varies_over(atom) or not line.is_polynomial(marker):
                continue
            slope = line.diff(marker)
            if not slope.has(marker) and (is_positive(slope) or is_positive(-slope)):
                value = -line.xreplace({marker: S.Zero}) / slope
                return expression.subs(atom, value), tuple(
                    other for other in current_facts() if other != fact
                )
    return None


def _is_generic(z: Expr) -> bool:
    """Whether z moves with a continuous symbol, so that continuity carries an identity over its poles."""
    symbols = (term.as_coeff_Mul()[1] for term in Add.make_args(z))
    return z.is_polynomial() is True and any(one.is_Symbol and not one.is_integer for one in symbols)


def _continued(expression: Expr) -> Expr:
    """Rewritings that would spoil a result, as they are complex or have no value at isolated points."""
    changes = {}
    for leaf in leaves(expression):
        z = leaf.args[0] if leaf.args else leaf
        if leaf.func is sp.exp and z.has(I):
            angle = Add(*(term / I for term in Add.make_args(z) if I in Mul.make_args(term)))
            changes[leaf] = sp.exp(z - sp.expand_mul(I * angle)) * (cos(angle) + I * sin(angle))
        elif leaf.func is sp.binomial and is_integer(leaf.args[1]) and _is_generic(z):
            changes[leaf] = gamma(z + 1) / (gamma(leaf.args[1] + 1) * gamma(z - leaf.args[1] + 1))
        elif leaf.func is gamma and _is_generic(z) and (z - z.as_coeff_Add()[0]).could_extract_minus_sign():
            changes[leaf] = pi / (sin(pi * z) * gamma(1 - z))
    return expression.xreplace(changes) if changes and not expression.has(*BINDERS) else expression


def _has_zero_factor(field: RationalField, depth: int) -> bool:
    top = field.elements[0].numerator
    if len(top) > _MAX_TERMS or all(base.is_Symbol and step is S.One for base, step in field.generators):
        return False
    tests = (_by_squaring, _by_exponentiating, _by_sines)
    return any(test(field, factor, depth) for factor, _ in factored(top)[1] for test in tests)


def _by_squaring(field: RationalField, factor: Polynomial, depth: int) -> bool:
    """a + b√u is zero if a² = b²u and the terms have opposite signs."""
    roots = [
        k
        for k in variables_of(factor)
        if field.generators[k][1] is S.Half or field.generators[k][0].func is sp.Abs
    ]
    for index in sorted(roots, key=lambda k: order_key(field.generators[k][0]))[-1:]:
        plain = Quotient(coefficients(factor, index)[0])
        rooted = Quotient(factor) - plain
        first, second = field.expression(plain), field.expression(rooted)
        if (is_nonnegative(first) and is_nonpositive(second)) or (
            is_nonpositive(first) and is_nonnegative(second)
        ):
            return _is_zero(field.expression(plain**2 - rooted**2), depth)
    return False


def _by_exponentiating(field: RationalField, factor: Polynomial, depth: int) -> bool:
    """Each sum Σ kᵢ log uᵢ that multiplies one monomial is zero if Π uᵢ^kᵢ = 1."""
    logarithms = [
        k
        for k in variables_of(factor)
        if isinstance(field.generators[k][0], log) and field.generators[k][1] is S.One
    ]
    groups = defaultdict(list)
    for powers, number in factor.terms():
        present = [k for k in logarithms if powers[k]]
        if len(present) != 1 or powers[k := present[0]] != 1 or not is_positive(*field.generators[k][0].args):
            return False
        groups[*powers[:k], 0, *powers[k + 1 :]].append((field.generators[k][0].args[0], as_rational(number)))
    for group in groups.values():
        scale = lcm(*(weight.q for _, weight in group))
        if any(abs(weight * scale) > _MAX_TERMS for _, weight in group):
            return False
        if not _is_zero(Mul(*(argument ** (weight * scale) for argument, weight in group)) - 1, depth):
            return False
    return True


def _by_sines(field: RationalField, factor: Polynomial, depth: int) -> bool:
    """An angle between −π and π is zero if its sine is."""
    kinds = {
        pi if base is pi else base.func for base, _ in map(field.generators.__getitem__, variables_of(factor))
    }
    if factor.total_degree() != 1 or kinds == {pi} or not kinds <= {pi, sp.asin, sp.atan}:
        return False
    angle = field.expanded(factor)
    angle = angle.as_independent(sp.asin, sp.atan, as_Add=True)[1].as_content_primitive()[0] ** -1 * angle
    return is_positive(pi - angle) and is_positive(pi + angle) and _is_zero(sin(angle), depth)


def _by_cases(expression: Expr, depth: int) -> bool:
    """Split the domain at a kink."""
    # A fact about x[i] or about a density would be taken to hold at every index, or at every point.
    if is_abstract(expression) or (expression.has(sp.Indexed) and expression.has(*BINDERS)):
        return False
    for gap in sorted(_kinks(refine(expression)), key=order_key)[:1]:
        for relation in (sp.Gt, sp.Lt, sp.Eq):
            case = relation(gap, 0, evaluate=False)
            if decide(case) is not False:
                with assuming(case):
                    if not _is_zero(refine(expression), depth):
                        return False
        return True
    return False


def _kinks(expression: Basic) -> Iterator[Expr]:
    yield from filter(is_real, switches_of(expression)[:1])
    for part in () if isinstance(expression, BINDERS) else expression.args:
        yield from _kinks(part)
