"""What is known about the names in a formula before it is read."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self

from sympy import Basic

from symign.notation.reading.cursor import Tokens
from symign.notation.reading.declared_laws import Declared
from symign.notation.reading.names import Name


@dataclass(frozen=True)
class Definition:
    """The body is read afresh at each use, with the parameters bound to the arguments."""

    name: Name
    parameters: tuple[tuple[Name, Tokens | None], ...]
    separators: tuple[str, ...]
    body: Tokens


@dataclass
class Declarations:
    """`names` are ready-made objects by name. `variables` are known not to be functions or constants.

    `seen` are names that nearby formulas use as numbers, and `differentials` those they integrate over.
    `naturals` were said to be natural numbers, by an author who may or may not count 0 as one.
    `reversed_guesses` are the guesses, as a Reading words them, that are to go the other way.
    `statistics` reads the notation of probability, which itself rests on the parser.
    """

    definitions: dict[str, tuple[Definition, ...]] = field(default_factory=dict)
    abbreviations: dict[tuple[str, ...], Tokens] = field(default_factory=dict)
    facts: list[Basic] = field(default_factory=list)
    names: dict[str, Any] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)
    differentials: list[str] = field(default_factory=list)
    naturals: list[Basic] = field(default_factory=list)
    reversed_guesses: frozenset[str] = frozenset()
    statistics: Any = None
    laws: Declared = field(default_factory=Declared)

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update({key: copy(value) for key, value in vars(self).items()})
        return twin

    def forget(self, name: str) -> None:
        """Drop the definition of a name or of an abbreviation, and what was declared or assumed of it."""
        self.definitions.pop(name, None)
        self.laws = self.laws.without(name)
        bare = name.replace(" ", "")
        self.abbreviations = {key: body for key, body in self.abbreviations.items() if "".join(key) != bare}
        self.facts = [fact for fact in self.facts if name not in map(str, fact.free_symbols)]
        for names in (self.variables, self.seen):
            names.discard(name)

    def is_variable(self, name: str) -> bool:
        defined = self.definitions.get(name, ())
        return name in self.variables or name in self.names or any(not one.parameters for one in defined)
