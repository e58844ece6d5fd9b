"""Finding where a base, a denominator or a condition vanishes, which may be a kink, a pole or a step."""

from collections.abc import Callable
from itertools import pairwise

from flint import arb, ctx

from symign.numerics.balls import ZERO, as_ball, number_in, sign_of, size_of
from symign.numerics.integration.pieces import Piece, Sample
from symign.numerics.origins import Origin, Place
from symign.numerics.survey.brackets import NARROW, Cut, is_sharp, summits, width, zoom
from symign.numerics.survey.roots import bracketed_root
from symign.numerics.survey.watches import Kind, Watch

_STEEP_JUMP = 20
_SHARP_DIP = 4


def cut_at_zero(piece: Piece, level: arb) -> Cut | None:
    for watch in piece.curve.integrand.watches:
        if watch.kind is not Kind.PEAK and (
            cut := cut_at_crossing(piece, watch, level) or _dip(piece, watch, level)
        ):
            return cut
    return None


def cut_at_phase(piece: Piece, level: arb) -> Cut | None:
    """A place where the samples are too far apart to see an oscillation turn on a term that matters."""
    integrand = piece.curve.integrand
    for left, right in sorted(pairwise(piece.samples), key=lambda pair: abs(pair[0].t)):
        turns = (number_in(left.registers[i]) - number_in(right.registers[i]) for i in integrand.phases)
        coarse = abs(left.t) < 3 and any(abs(turn) > 1 for turn in turns)
        if coarse and not _is_negligible(piece, level, left, right):
            return Cut(piece.place_at(left.t), is_landmark=False)
    return None


def _is_negligible(piece: Piece, level: arb, *samples: Sample) -> bool:
    integrand = piece.curve.integrand
    if integrand.is_gated and not all(
        size_of(integrand.envelope(sample.registers)) * sample.weight <= level for sample in samples
    ):
        return False
    return all(size_of(sample.term) <= level for sample in samples)


def cut_at_crossing(piece: Piece, watch: Watch, level: arb) -> Cut | None:
    stairs = watch.kind is Kind.STAIRS
    known = []
    for sample in piece.samples:
        value = sample.registers[watch.register]
        if type(value) is arb and (not value.contains_integer() if stairs else sign_of(value)):
            known.append((sample, value, value.floor() if stairs else sign_of(value)))
    changes = [(first, second) for first, second in pairwise(known) if first[2] != second[2]]
    for (left, a, low), (right, b, high) in sorted(changes, key=lambda pair: abs(pair[0][0].t)):
        if watch.kind is Kind.STEP and not abs(a - b) > _STEEP_JUMP:
            continue
        # Where samples vanish exactly, the other side of a jump need not.
        telling = piece.curve.integrand.is_gated or not left.term.is_zero()
        skippable = watch.periodic and watch.kind is not Kind.POLE and telling
        if skippable and _is_negligible(piece, level, left, right):
            continue
        target = (arb(low + high + 1) / 2).floor() if stairs else ZERO
        if cut := _root(piece, left.t, right.t, watch.register, target):
            return cut
    return None


def _root(piece: Piece, left: float, right: float, register: int, target: arb) -> Cut | None:
    first = sign_of(piece.sample(left).registers[register] - target)
    while abs(piece.locate(right, left > 0)[1] / piece.locate(left, left > 0)[1]).log().abs_lower() > 1:
        middle = (left + right) / 2
        side = sign_of(number_in(piece.sample(middle).registers[register]) - target)
        if not side or middle in (left, right):
            break
        left, right = (middle, right) if side == first else (left, middle)
    return _refined_cut(piece, left, right, lambda origin, d: number_in(origin.sample(d)[register]) - target)


def _refined_cut(
    piece: Piece, left: float, right: float, function: Callable[[Origin, arb], arb]
) -> Cut | None:
    (origin, offset), near, _ = piece.locate(left, left > 0)
    far = piece.locate(right, left > 0)[1]
    bits = 2 * ctx.prec
    if not origin.bound and not as_ball(origin.position()).is_exact():
        # Otherwise each root would inherit the error of the one before.
        origin = Origin(piece.curve, number=as_ball(origin.position()).mid())
    with ctx.workprec(ctx.prec * 4):
        root = bracketed_root(lambda distance: function(origin, offset + distance), near, far, bits)
        if root is None:
            return None
        position = as_ball(origin.position()) + offset + root
    # The variable itself has no rule for its distance from a ball around zero.
    position = ZERO if position.contains(0) else position
    return Cut(Place(Origin(piece.curve, number=position)), piece.scale.max(abs(root)).mid())


def _dip(piece: Piece, watch: Watch, level: arb) -> Cut | None:
    """A zero without a change of sign, two zeros close together, or a near miss."""
    if watch.kind is Kind.STAIRS or (watch.kind is Kind.STEP and not watch.periodic):
        return None

    def depth(sample: Sample) -> arb:
        size = size_of(sample.registers[watch.register])
        return arb.pos_inf() if size.is_zero() else 1 / size

    for bracket in summits(piece.samples, depth, _SHARP_DIP):
        if not (
            is_sharp(bracket[0].registers[watch.register]) and is_sharp(bracket[2].registers[watch.register])
        ):
            continue
        if watch.kind is Kind.STEP and all(depth(sample) * _STEEP_JUMP > 1 for sample in bracket):
            continue
        # The samples beside a steep dip say nothing of the term at its bottom.
        if watch.periodic and watch.kind is not Kind.STEP and _is_negligible(piece, level, *bracket):
            continue
        before, top, after = bracket = zoom(piece, bracket, depth, arb(NARROW / 8))
        if not width(piece, bracket) < NARROW:
            continue
        if (
            watch.periodic
            and watch.kind is Kind.STEP
            and _is_negligible(piece, level, zoom(piece, bracket, depth, ZERO)[1])
        ):
            continue
        for left, right in pairwise(bracket):
            crosses = number_in(left.registers[watch.register]) * number_in(right.registers[watch.register])
            if (
                type(crosses) is arb
                and crosses < 0
                and (cut := _root(piece, left.t, right.t, watch.register, ZERO))
            ):
                return cut
        step = (abs(piece.locate(top.t)[1]) * arb(0.5) ** (ctx.prec + 8)).mid()

        def slope(origin: Origin, distance: arb, step: arb = step) -> arb:
            ahead, behind = (number_in(origin.sample(distance + d)[watch.register]) for d in (step, -step))
            return abs(ahead) - abs(behind)

        if cut := _refined_cut(piece, before.t, after.t, slope):
            return cut
        # The error of an outer variable drowns the slope. Samples crowd at a cut, and find the zeros near it.
        if piece.curve.point() is None and is_sharp(top.registers[watch.register]):
            return Cut(piece.place_at(top.t), is_landmark=False)
    return None
