"""What a text has said about its random variables and densities. It never changes, so scopes share it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr

from symign.core.spaces import Density, Space
from symign.notation.reading.tokens import Token


@dataclass(frozen=True)
class Distribution:
    """A row of the table of laws, spelled `word`, with its `arguments`.

    It is the law of `variable` given the names `given`. That of a `sample` holds for every subscript.
    """

    row: str
    word: tuple[Token, ...]
    arguments: tuple[Expr, ...]
    variable: str = "x"
    given: frozenset[str] = frozenset()
    sample: bool = False
    independent: bool = False
    guesses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Arbitrary:
    """A density that is declared to be any density of `points`."""

    points: tuple[str, ...]
    normalised: bool


@dataclass(frozen=True)
class Declared:
    """`choices` says which parametrisation each row has, and `regions` names the space of a point."""

    variables: Mapping[str, Distribution] = field(default_factory=dict)
    named: Mapping[str, Distribution] = field(default_factory=dict)
    arbitrary: Mapping[str, Arbitrary] = field(default_factory=dict)
    regions: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, int] = field(default_factory=dict)

    def without(self, name: str) -> "Declared":
        if name not in self.variables and name not in self.named:
            return self
        variables, named = (
            {key: value for key, value in table.items() if key != name}
            for table in (self.variables, self.named)
        )
        return replace(self, variables=variables, named=named)

    def law_of(self, name: str) -> Distribution | None:
        """The law of a variable, in which x stands for X and X_2 is one of the X_i."""
        stem, _, index = name.partition("_")
        for spelling in (stem, stem.upper() if len(stem) == 1 else stem):
            if exact := self.variables.get(f"{spelling}_{index}" if index else spelling):
                return exact
            if (
                (member := self.variables.get(spelling))
                and member.sample
                and (len(index) < 2 or index.isdigit())
            ):
                return member
        return None

    def space(self, point: str) -> Space:
        return Space(self.regions.get(point) or (point.upper() if len(point) == 1 else point))

    def density(self, name: str) -> Density | None:
        """A density that is the point of another, as p is in η(p), varies over that one's space."""
        hint = self.arbitrary.get(name)
        if hint is None or len(hint.points) != 1:
            return None
        is_point = any(name in other.points for other in self.arbitrary.values())
        given = [self.space(name)] if is_point else []
        return Density(name, self.space(hint.points[0]), given=given, mass=1 if hint.normalised else None)
