"""Gives each named thing in a document one spelling, which nothing beside it shares."""

from collections.abc import Iterable, Mapping
from typing import Any

from sympy import Basic, Dummy, Lambda, S, Subs, Symbol
from sympy import Limit as SympyLimit
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef, UndefinedFunction

from symign.core.functionals import Deviation, Entropy, Mass, Mean, Renyi
from symign.core.members import Member
from symign.core.operators import Limit, Variation
from symign.core.spaces import Empirical, Functional, Space, SpaceIntegral
from symign.notation.ordering import structure
from symign.notation.spelling import primed, spell
from symign.runtime.errors import InputError

Names = Mapping[Any, str]

# Each notation that a user can replace, and how many arguments its template gets.
TEMPLATES = {
    Deviation: 3,
    Renyi: 3,
    Mean: 2,
    Mass: 1,
    Entropy: 1,
    SpaceIntegral: 2,
    Variation: 2,
    Empirical: 1,
}
# A constant's usual spelling, the one it takes when a symbol has that, and its name in words.
CONSTANTS = {
    S.Pi: (r"\pi", r"\boldsymbol{\pi}", "the ratio of a circle to its diameter"),
    S.Exp1: ("e", r"\mathrm{e}", "the base of natural logarithms"),
    S.ImaginaryUnit: ("i", r"\mathrm{i}", "the imaginary unit"),
    S.EulerGamma: (r"\gamma", r"\gamma_{\mathrm{E}}", "Euler's constant"),
    S.Catalan: ("G", r"\mathrm{G}", "Catalan's constant"),
    S.GoldenRatio: (r"\phi", r"\boldsymbol{\phi}", "the golden ratio"),
}
_BINDERS = (ExprWithLimits, SympyLimit, Limit, Functional, Subs, Lambda)


class Glossary:
    """The spellings for a document, which is given as passages: the formulas that are read together.

    Two things of one name, such as a δ in (0, 1) and a δ in [0, 1], share their letter unless they meet in
    a passage. Then the later one gets a prime, throughout the document.
    """

    def __init__(self, passages: Iterable[Iterable[Basic]], names: Names | None = None) -> None:
        self.names = _checked(names)
        self.constants: set[Basic] = set()
        self._neighbours: dict[Any, set[Any]] = {}
        self._free: set[Any] = set()
        for passage in passages:
            free = set().union(*map(self._visit, passage))
            self._free |= free
            self._meet(free)
        self._spellings: dict[Any, str] = {}
        wishes = {thing: self._wish(thing) for thing in self._neighbours}
        self.taken = set(wishes.values()) | set(self.names.values())
        for thing in sorted(wishes, key=self._priority):
            beside = {
                self._spellings.get(other) for other in self._neighbours[thing] if _rivals(thing, other)
            }
            tex = wishes[thing]
            while tex in beside or (tex != wishes[thing] and tex in wishes.values()):
                tex = primed(tex)
            self._spellings[thing] = tex
        self.taken |= set(self._spellings.values())

    def __getitem__(self, thing: Any) -> str:
        return self._spellings.get(thing) or self._wish(thing)

    def constant(self, constant: Basic) -> str:
        return self.names.get(constant) or self.unused(*CONSTANTS[constant][:2])

    def unused(self, usual: str, otherwise: str) -> str:
        """The usual spelling of a piece of notation, or another if a symbol has it."""
        if usual not in self.taken:
            return usual
        while otherwise in self.taken:
            otherwise = primed(otherwise)
        return otherwise

    def _visit(self, node: Any) -> set[Any]:
        """The named things that are free in `node`. Those under a binder meet only each other."""
        if isinstance(node, Symbol | Space):
            return {node}
        if not isinstance(node, Basic):
            return set()
        if node in CONSTANTS:
            self.constants.add(node)
        found = set().union(*map(self._visit, node.args))
        if isinstance(node, Member):
            found.add(node)
        elif isinstance(node, AppliedUndef):
            found.add(node.func)
        elif isinstance(node, _BINDERS):
            self._meet(found)
            free = node.free_symbols
            return {thing for thing in found if not isinstance(thing, Symbol) or thing in free}
        return found

    def _meet(self, things: set[Any]) -> None:
        for thing in things:
            self._neighbours.setdefault(thing, set()).update(things - {thing})

    def _wish(self, thing: Any) -> str:
        # Γ(a, b) is the incomplete gamma function.
        usual = (
            r"\mathrm{Gamma}" if isinstance(thing, Member) and thing.name == "Gamma" else spell(thing.name)
        )
        return self.names.get(thing) or self.names.get(thing.name) or usual

    def _priority(self, thing: Any) -> tuple[Any, ...]:
        kind = (isinstance(thing, Member), isinstance(thing, Dummy), not isinstance(thing, Symbol))
        details = getattr(thing, "dummy_index", 0), _identity(thing)
        return thing not in self.names, thing not in self._free, kind, thing.name, details


def _identity(thing: Any) -> str:
    if isinstance(thing, Member):
        return str(structure(thing))
    return str(thing._kwargs if isinstance(thing, UndefinedFunction) else thing._hashable_content())


def _rivals(one: Any, other: Any) -> bool:
    """Whether two things would be confused under one spelling. Members also show their values."""
    if isinstance(one, Member) and isinstance(other, Member):
        return one.values == other.values and _shape(one) != _shape(other)
    return True


def _shape(member: Member) -> Basic:
    return member.xreplace({variable: Symbol(f"#{i}") for i, variable in enumerate(member.variables)})


def _checked(names: Names | None) -> dict[Any, str]:
    if not isinstance(names, Mapping | None):
        raise InputError(f"names must be a dict from symbols or notations to LaTeX, not {names!r}")
    for key, tex in (names or {}).items():
        if not isinstance(key, str | Basic | UndefinedFunction) and key not in TEMPLATES:
            kinds = ", ".join(kind.__name__ for kind in TEMPLATES)
            raise InputError(
                f"a key of names is a symbol, its name, an expression or one of {kinds}, not {key!r}"
            )
        if not isinstance(tex, str) or not tex.strip():
            raise InputError(f"the name for {key} must be a LaTeX string, not {tex!r}")
        if key in TEMPLATES and f"#{TEMPLATES[key] + 1}" in tex:
            raise InputError(
                f"a template for {key.__name__} has the arguments #1 to #{TEMPLATES[key]}: {tex}"
            )
    return dict(names or {})
