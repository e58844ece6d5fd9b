"""Series whose terms oscillate or jump, so that no integral follows them."""

import math

import sympy as sp
from flint import arb, ctx
from sympy import Dummy, Expr, S, Sum, Symbol

from symign.algebra.asymptotics import Tail, leading_term, limit_at, tail
from symign.numerics.balls import ZERO, Ball, Value, number_in, size_of, total_of, widened
from symign.numerics.divergence import may_turn_late
from symign.numerics.integrand import Curve, Integrand
from symign.numerics.program import Binder, ball_of
from symign.numerics.summation.late_terms import late_terms
from symign.numerics.summation.terms import Terms
from symign.numerics.survey.watches import Kind
from symign.runtime.errors import NoValueError, UnsupportedError

_CLUSTER = 4
_PROBES = [int(1.5**power) for power in range(8, 60)] + [2**power for power in (36, 40, 48, 64, 96)]
_MOST_TERMS = 300_000
_MOST_RESIDUES = 60
_LOST = 100_000
_MODEL_MARGIN = 16


def fast_series(
    terms: Terms, start: int, direction: int, tolerance: arb, model: Terms | None = None
) -> Ball | None:
    """Term by term, if probes far along the series show that the rest is negligible.

    `model` is the leading term at infinity, which stands in where a term is lost in cancellation.
    """
    integrand = terms.curve.integrand
    names = {step.operation.name for step in integrand.program.moving_steps}
    if "comparison" in names:
        return None
    # A large constant can put off the growth of the terms as far as its own size, or a power of it.
    reach = terms.curve.extra_bits
    probes = _PROBES + [2**power for power in (reach, 2 * reach) if power > _PROBES[-1].bit_length() + 8]
    with ctx.workprec(ctx.prec + probes[-1].bit_length() + 32):
        clusters = [
            [terms.origin.sample(arb(start + direction * (probe + index))) for index in range(_CLUSTER)]
            for probe in probes
        ]
    masses = [
        sum(_size(terms, registers, model) for registers in cluster) * probe
        for probe, cluster in zip(probes, clusters, strict=True)
    ]
    if not (masses[-1] == 0 or masses[-1] * 4 < masses[-2]) or ("floor" in names and ZERO in masses):
        return None
    # The last peak of any part of the term must be passed, however small the term is around it.
    done = 0
    for watch in integrand.watches:
        if not watch.periodic and watch.kind is not Kind.STEP:
            sizes = [size_of(cluster[0][watch.register]) for cluster in clusters]
            sizes = sizes if watch.kind is Kind.PEAK else [-size for size in sizes]
            tops = [
                i for i in range(1, len(sizes) - 1) if sizes[i - 1] < sizes[i] and sizes[i + 1] < sizes[i]
            ]
            done = max([done, *(top + 1 for top in tops)])
    total, count = ZERO, 0
    for index in range(done, len(_PROBES)):
        rest = sum(masses[index:])
        hopeless = (
            not sum(masses[_PROBES.index(int(1.5**31)) :]) <= terms.largest.max(max(masses)) * tolerance
        )
        if _PROBES[index] > _MOST_TERMS or (count and hopeless):
            return None
        total += terms.total(*sorted((start + direction * count, start + direction * (_PROBES[index] - 1))))
        count = _PROBES[index]
        if rest <= terms.largest * tolerance:
            with ctx.workprec(ctx.prec + probes[-1].bit_length() + 32):
                late = late_terms(terms, start, direction, (count, probes[-1]), tolerance)
            if late is None or _grows_at_last(terms.curve, direction):
                return None
            return widened(total + late, rest + terms.largest * tolerance)
    return None


def _grows_at_last(curve: Curve, direction: int) -> bool:
    """Whether asymptotics show that the terms, with their waves taken out, rise again beyond all probes."""
    if not (may_turn_late(curve) or curve.integrand.parts.has(sp.gamma, sp.factorial)) or not (
        formulas := curve.formulas()
    ):
        return False
    k = Dummy("k", positive=True)
    size = formulas[0].subs(curve.integrand.variable, direction * k)
    size = size.xreplace(
        {node: abs(node.base) ** node.exp for node in size.atoms(sp.Pow) if node.base.is_negative}
    )
    size = size.xreplace(
        {node: S.One for node in size.atoms(sp.sin, sp.cos) if node.args[0].is_polynomial(k)}
    )
    return tail(size, k, S.Infinity, "-") in (Tail.PLUS_INFINITY, Tail.MINUS_INFINITY)


def _size(terms: Terms, registers: list[Value], model: Terms | None) -> arb:
    integrand = terms.curve.integrand
    term = number_in(registers[terms.curve.output])
    if model and term.is_finite() and term.contains(0):
        return size_of(term).min(
            size_of(model.between(registers[integrand.program.variable])) * _MODEL_MARGIN
        )
    if integrand.is_periodic and (bound := integrand.envelope(registers)).is_finite():
        return size_of(bound)
    return size_of(term)


def leading_model(terms: Terms, start: int) -> Terms | None:
    """The leading term at +∞, if the terms are lost in cancellation and followed it until they were."""
    far = terms.between(arb(start + _LOST))
    if not (far.is_finite() and far.contains(0)) or far.is_zero() or not (formulas := terms.curve.formulas()):
        return None
    integrand, k = terms.curve.integrand, Dummy("k", positive=True)
    try:
        leading = leading_term(formulas[0].subs(integrand.variable, k), k, S.Infinity, "-")
    except (NoValueError, UnsupportedError):
        return None
    model = Terms(Curve(Integrand(leading, k, S.One, S.Infinity, integrand.binder)))
    sharp = [start + probe for probe in _PROBES if terms.between(arb(start + probe)).rel_accuracy_bits() > 4]
    follows = sharp and abs(terms.at(sharp[-1])) < abs(model.between(arb(sharp[-1]))) * _MODEL_MARGIN / 4
    return model if follows else None


def by_residues(term: Expr, k: Symbol, start: int, binder: Binder, last: int | None = None) -> Ball | None:
    """One series for each residue of the index, where that removes every remainder and integer part."""
    slopes = [part.args[0].diff(k) for part in term.atoms(sp.floor, sp.ceiling, sp.frac)]
    slopes += [part.args[0].diff(k) / part.args[1] for part in term.atoms(sp.Mod)]
    slopes += [part.args[0].diff(k) / (2 * sp.pi) for part in term.atoms(sp.sin, sp.cos)]
    slopes += [part.exp.diff(k) / 2 for part in term.atoms(sp.Pow) if part.base.is_negative]
    if not all(slope.is_Rational for slope in slopes):
        return None
    period = math.lcm(*(slope.q for slope in slopes))
    if not 1 < period <= _MOST_RESIDUES:
        return None
    j = Dummy("j", integer=True, nonnegative=True)
    parts = [term.subs(k, start + residue + period * j) for residue in range(period)]
    ends = [S.Infinity if last is None else (last - start - residue) // period for residue in range(period)]
    try:
        sums = [Sum(part, (j, 0, end)) for part, end in zip(parts, ends, strict=True)]
        return total_of([ball_of(total, binder) for total in sums])
    except NoValueError as error:
        if last is not None:
            raise
        # Terms that tend to zero may be added a whole period at a time.
        if all(limit_at(part, j, S.Infinity, "-") == 0 for part in parts):
            return ball_of(Sum(sp.Add(*parts), (j, 0, S.Infinity)), binder)
        raise UnsupportedError(
            "the series does not converge absolutely, and its signs follow no known pattern"
        ) from error
