"""The definitions and the facts under which formulas are read."""

from dataclasses import dataclass, field
from typing import Any

from sympy import Basic, Symbol

from symign.notation.reading.cleaning import clean
from symign.notation.reading.conditions import read_facts
from symign.notation.reading.cursor import ReadError, Tokens, split, texts
from symign.notation.reading.declarations import Declarations, Definition
from symign.notation.reading.names import signature, whole_name
from symign.notation.reading.parser import reading_of
from symign.notation.reading.statistics import Statistics
from symign.notation.reading.usage import observe


@dataclass
class Scope(Declarations):
    statistics: Any = field(default_factory=Statistics)

    def define(self, left: Tokens, right: Tokens) -> None:
        """Define a symbol, a function or an abbreviation. If the right cannot be read, nothing changes."""
        with reading_of(right, self) as parser:
            left = clean(left)
            if not left:
                raise ReadError("a definition needs a left side")
            found = signature(left)
            own = {name.text: Symbol(name.text, real=True) for name, _ in (found[1] if found else ())}
            with parser.binding(own):
                parser.read(parser.tokens)
        if found is None:
            self.abbreviations[texts(left)] = tuple(parser.tokens)
            return
        name, parameters, separators = found
        self.laws = self.laws.without(name.text)
        new = Definition(name, tuple(parameters), tuple(separators), tuple(parser.tokens))
        others = (old for old in self.definitions.get(name.text, ()) if _is_overloaded(old, new))
        self.definitions[name.text] = (new, *others)

    def assume(self, tokens: Tokens) -> list[Basic]:
        r"""Add the facts in, say, `0 < p < 1`, `a, b > 0` or `n \in \mathbb{N}`, and give them."""
        with reading_of(tokens, self) as parser:
            parts = split(parser.tokens, {",", "<", ">", r"\le", r"\ge", r"\ne", r"\in"})[0]
            named = {name.text for part in parts if (name := whole_name(part))}
        # In `x < \pi` the letter is still the number, but not in `0 < \pi < 1` or `e > 0`.
        subjects = named if len(named) == 1 or texts(tokens).count(",") else named - {"pi", "e"}
        trial = self.copy()
        trial.variables |= {name for name in subjects if not name.startswith(r"\math")}
        with reading_of(tokens, trial) as parser:
            facts = read_facts(parser, parser.tokens)
        self.variables, self.naturals = trial.variables, trial.naturals
        self.facts += [fact for fact in facts if fact not in self.facts]
        return facts

    def observe(self, tokens: Tokens) -> None:
        """Learn from a nearby formula, such as the other side, which names are numbers."""
        observe(self, clean(tokens))


def _is_overloaded(old: Definition, new: Definition) -> bool:
    """Whether both stay in force, as p(x) does beside p(x | θ) and p(θ)."""
    if len(old.parameters) != len(new.parameters):
        return True
    letters = [[name.text for name, _ in one.parameters] for one in (old, new)]
    return new.name.stem in ("p", "P", "q", "pi") and letters[0] != letters[1]
