"""Identities between atoms, used only where the atoms occur together: Γ(2z) stays unless Γ(z) is there."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

import sympy as sp
from sympy import Add, Expr, Rational, S, cos, exp, gamma, log, pi, polygamma, sin, sqrt

from symign.algebra.building import added, negative, subtracted
from symign.algebra.fields.identities import MAX_SHIFT, bessel_step, offset, shifted_gamma, shifted_polygamma
from symign.algebra.fields.powers import Forms
from symign.algebra.inspection import is_integer
from symign.algebra.signs import is_nonzero, is_positive, is_real

Links = Iterator[tuple[Expr, Expr]]

_BESSELS = (sp.besseli, sp.besselk, sp.besselj, sp.bessely)
_INCOMPLETE = (sp.lowergamma, sp.uppergamma)
_ANGLES = (sp.asin, sp.atan)
_MAX_TURNS = 12


def links(atoms: list[Expr], forms: Forms) -> dict[Expr, Expr]:
    """Some of `atoms` in terms of the others, by the first kind of identity that applies."""
    functions = [atom for atom in atoms if atom.is_Function and not isinstance(atom, log)]
    for rule in (_shifts, _duplications, _reflections, _angles) if functions else ():
        if found := dict(rule(functions, forms)):
            return found
    gammas = [atom.args[0] for atom in atoms if atom.func is log and atom.args[0].func is gamma]
    return {log(atom): log(value) for atom, value in _duplications(gammas, forms)}


def square(atom: Expr, atoms: list[Expr]) -> Expr | None:
    if isinstance(atom, sp.Abs) and is_real(atom.args[0]):
        return atom.args[0] ** 2
    if isinstance(atom, sin) and cos(*atom.args) in atoms:
        return 1 - cos(*atom.args) ** 2
    return None


def _shifts(atoms: list[Expr], forms: Forms) -> Links:
    """Recurrences go towards the largest argument, which is clear of the poles if any of them is."""
    families: dict[tuple[object, ...], dict[int, Expr]] = defaultdict(dict)
    for atom in atoms if len(atoms) > 1 else ():
        if atom.func in (gamma, polygamma, *_BESSELS, *_INCOMPLETE):
            moving, *fixed = reversed(atom.args) if atom.func is polygamma else atom.args
            start, whole = offset(moving, forms)
            families[atom.func, start, *fixed][whole] = atom
    for family in families.values():
        top = max(family)
        for whole, atom in family.items():
            if 0 < top - whole <= MAX_SHIFT and (value := _from_above(atom, top - whole)) is not None:
                yield atom, value


def _from_above(atom: Expr, distance: int) -> Expr | None:
    first, last = atom.args[0], atom.args[-1]
    if atom.func is gamma:
        return shifted_gamma(last + distance, -distance)
    if atom.func is polygamma:
        return (
            shifted_polygamma(first, last + distance, -distance) if first.is_Integer and first >= 0 else None
        )
    if atom.func in _BESSELS:
        return _bessel_from_above(atom) if distance > 1 and is_nonzero(last) else None
    if not (is_nonzero(first) and is_positive(last)):
        return None
    side = 1 if atom.func is sp.lowergamma else -1
    return (atom.func(first + 1, last) + side * last**first * exp(-last)) / first


def _bessel_from_above(atom: Expr) -> Expr | None:
    value = bessel_step(atom.func, atom.args[0], atom.args[1], 1)
    # SymPy turns negative orders round, and the recurrence would then lead back to its start.
    orders = {part.args[0] - atom.args[0] for part in value.atoms(atom.func)}
    return value if orders == {1, 2} else None


def _duplications(atoms: list[Expr], forms: Forms) -> Links:
    kin = [atom for atom in atoms if atom.func in (gamma, polygamma) and is_positive(atom.args[-1])]
    for atom in kin if len(kin) > 1 else ():
        *order, z = atom.args
        halves = [other.args[-1] for other in kin if other.args[:-1] == tuple(order)]
        if z.is_Rational or not any(_differ_by_integer(added(half, half), z, forms) for half in halves):
            continue
        if atom.func is gamma:
            yield atom, 2 ** (z - 1) * gamma(z / 2) * gamma((z + 1) / 2) / sqrt(pi)
        elif order[0].is_Integer and order[0] >= 0:
            mean = (polygamma(*order, z / 2) + polygamma(*order, (z + 1) / 2)) / 2 ** (order[0] + 1)
            yield atom, mean + (log(2) if order[0] == 0 else 0)


def _differ_by_integer(first: Expr, second: Expr, forms: Forms) -> bool:
    """The two are in normal form, in which no symbol cancels."""
    return first.free_symbols == second.free_symbols and forms.normal(subtracted(first, second)).is_Integer


def _reflections(atoms: list[Expr], forms: Forms) -> Links:
    kin = [
        atom for atom in atoms if atom.func is gamma or (atom.func is polygamma and atom.args[0] in (0, 1))
    ]
    for position, atom in enumerate(kin):
        z = atom.args[-1]
        mirrors = (other.args[-1] for other in kin[:position] if other.args[:-1] == atom.args[:-1])
        if any(_differ_by_integer(z, negative(mirror), forms) for mirror in mirrors) and _is_fractional(z):
            if atom.func is gamma:
                yield atom, pi / (sin(pi * z) * gamma(1 - z))
            elif atom.args[0] == 0:
                yield atom, polygamma(0, 1 - z) - pi * cos(pi * z) / sin(pi * z)
            else:
                yield atom, (pi / sin(pi * z)) ** 2 - polygamma(1, 1 - z)


def _is_fractional(z: Expr) -> bool:
    """Whether z is never an integer."""
    return is_nonzero(sin(pi * z)) or any(is_positive(z - k) and is_positive(k + 1 - z) for k in (-1, 0, 1))


def _angles(atoms: list[Expr], forms: Forms) -> Links:
    """Sines and cosines of related angles, by the addition formulas."""
    waves = [atom for atom in atoms if atom.func in (sin, cos)]
    angles = {atom.args[0]: forms.terms(atom.args[0]) for atom in waves}
    multiples = defaultdict(list)
    for terms in angles.values():
        for multiple, unit in terms:
            multiples[unit].append(multiple)
    for atom in waves:
        terms = angles[atom.args[0]]
        if all(len(multiples[unit]) == 1 and unit.func not in _ANGLES for _, unit in terms):
            continue
        turns = [_turns(multiple, unit, multiples[unit]) for multiple, unit in terms]
        if (len(turns) > 1 or abs(turns[0][0]) > 1) and sum(abs(count) for count, _ in turns) <= _MAX_TURNS:
            cosine, sine = S.One, S.Zero
            for count, angle in turns:
                across, up = cos(angle), sin(angle) * (1 if count > 0 else -1)
                for _ in range(abs(count)):
                    cosine, sine = Add(cosine * across, -sine * up), Add(sine * across, cosine * up)
            yield atom, sine if atom.func is sin else cosine


def _turns(multiple: Rational, unit: Expr, multiples: list[Rational]) -> tuple[int, Expr]:
    """A term of an angle, as a whole number of the steps that its kin share."""
    if unit is pi or is_integer(unit / pi):
        return 1, multiple * unit
    step = abs(reduce(Rational.gcd, multiples, S.One if unit.func in _ANGLES else multiple))
    return int(multiple / step), step * unit
