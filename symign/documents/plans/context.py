"""What a paper has said so far: its definitions, distributions and conditions, each within its scope."""

from collections import deque
from contextlib import suppress

from sympy import Basic

from symign.documents.domains import unknowns
from symign.documents.items import Link
from symign.notation.reading import distributions
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import ReadError, Tokens, texts
from symign.notation.reading.names import head
from symign.notation.reading.scope import Scope

# Bounds on what is remembered keep the cost of a formula independent of the length of the paper.
_MOST_DEFINITIONS = 120
_MOST_FACTS = 60
_MOST_TIES = 40
_MOST_KERNELS = 8
_FRESH_DISPLAYS = 5
_STALE_DISPLAYS = 15


def key_of(side: Tokens) -> str:
    """What a side is remembered by, if it is defined as a whole."""
    return "".join(texts(clean(side)))


def law_key(letter: str) -> str:
    return f"the distribution of {letter.lower()}"


class Context:
    """`hinted` holds only what hints say, and `scope` what the text says as well.

    `lines` says where each name was defined. The `pinned` names were defined by a hint, the `distant` ones in
    an earlier section or item, and the `opaque` ones by something that could not be read. The `particular`
    ones stand for a number or another name, and of those the `passing` ones only until the paragraph ends.
    `kernels` are densities, each with a formula that it is proportional to.
    """

    def __init__(self, hinted: Scope, pinned: frozenset[str] = frozenset()) -> None:
        self.hinted = hinted.copy()
        self.scope = hinted.copy()
        self.pinned = pinned
        self.lines: dict[str, int] = {}
        self.distant: set[str] = set()
        self.opaque: set[str] = set()
        self.passing: set[str] = set()
        # Functions given on part of the line or by cases, which may have other values elsewhere.
        self.partial: set[str] = set()
        self.particular: set[str] = set()
        # Functions named by a word, of their parameters alone. Such a name is not put to another use.
        self.standing: set[str] = set()
        self.ties: deque[tuple[Link, int]] = deque(maxlen=_MOST_TIES)
        self.kernels: deque[tuple[Tokens, Tokens]] = deque(maxlen=_MOST_KERNELS)
        self._stated: list[Basic] = []
        self._displays = 0
        self._births: dict[str, int] = {}
        self._item_start: int | None = None
        self._reused: set[str] = set()

    @property
    def facts(self) -> tuple[Basic, ...]:
        """Where the text and a hint bound the same symbols, the hint prevails."""
        settled = [unknowns(fact) for fact in self.hinted.facts]
        return (*self.scope.facts, *(fact for fact in self._stated if unknowns(fact) not in settled))

    def count_display(self) -> None:
        self._displays += 1

    def next_item(self) -> None:
        """What one item of a list says is not sure to hold in the next."""
        if self._item_start is not None:
            self.distant |= {name for name, birth in self._births.items() if birth > self._item_start}
        self._item_start = self._displays
        self._displays += 1

    def is_stale(self, name: str) -> bool:
        """Whether a definition, or the law of a variable, is far enough back for the name to be reused."""
        return name not in self.standing and (name in self.distant or self._age(name) > _STALE_DISPLAYS)

    def is_fresh(self, name: str) -> bool:
        """Whether a name, if it has a meaning at all, got it just now and has had no other."""
        return self._age(name) <= _FRESH_DISPLAYS and name not in self._reused and name not in self.distant

    def _age(self, name: str) -> int:
        return self._displays - self._births.get(name, self._displays)

    def _note(self, name: str) -> None:
        if self._age(name) and name not in self.distant:
            self._reused.add(name)
        self.distant.discard(name)
        self._births.pop(name, None)
        self._births[name] = self._displays

    def following(self, is_chapter: bool) -> "Context":
        """Formulas outlive a section, but only the standing functions outlive a chapter."""
        following = Context(self.hinted, self.pinned)
        for name, definitions in self.scope.definitions.items():
            is_formula = any(token.text[-1].isalpha() for token in definitions[0].body)
            if name in self.lines and is_formula and (not is_chapter or name in self.standing):
                following.scope.definitions[name] = definitions
                following.lines[name] = self.lines[name]
        following.standing = self.standing.intersection(following.lines)
        following.distant = set(following.lines)
        following.partial = self.partial & following.standing
        return following

    def define(self, left: Tokens, value: Tokens, *, as_whole: bool) -> str:
        """Define a name, or `as_whole` just this spelling, as l(A) is no function of A. Give its key."""
        named = head(left)
        name = key_of(left) if as_whole or named is None else named.name
        if as_whole:
            self.scope.abbreviations[texts(clean(left))] = tuple(clean(value))
        else:
            self.scope.define(left, value)
        self.lines.pop(name, None)
        self.lines[name] = left[0].line
        self._note(name)
        for names in (self.opaque, self.partial, self.passing, self.particular, self.standing):
            names.discard(name)
        if len(self.lines) > _MOST_DEFINITIONS:
            self.forget(next(iter(self.lines)))
        return name

    def forget(self, name: str) -> None:
        if name in self.lines and name not in self.pinned:
            self.scope.forget(name)
            del self.lines[name]
            self._births.pop(name, None)
            self.distant.discard(name)
            self.particular.discard(name)

    def end_paragraph(self) -> None:
        """Values that were only tried, as in "for n = 1", go no further."""
        for name in self.passing:
            self.forget(name)
        self.passing = set()

    def assume(self, condition: Tokens) -> list[Basic]:
        """A new condition takes the place of earlier ones on the same symbols, as in a list of cases."""
        facts = self.read_condition(condition)
        subjects = [unknowns(fact) for fact in facts]
        kept = [fact for fact in self._stated if unknowns(fact) not in subjects]
        self._stated = [*kept, *facts][-_MOST_FACTS:]
        return facts

    def read_condition(self, condition: Tokens) -> list[Basic]:
        trial = self.hinted.copy()
        facts = trial.assume(condition)
        self.scope.variables |= trial.variables & {"pi", "e", "gamma"}
        return facts

    def declare(self, left: Tokens, right: Tokens, name: str, is_independent: bool) -> bool:
        """Give a variable its distribution. What was said of its moments belongs to the old one."""
        letters = {text.lower() for text in texts(clean(left))[:1]}
        for letter in letters:
            self._note(law_key(letter))
        for key in [key for key in self.scope.abbreviations if letters & {text.lower() for text in key}]:
            self.forget("".join(key))
        del self.scope.facts[len(self.hinted.facts) : -_MOST_FACTS]
        with suppress(ReadError):
            return distributions.declare(self.scope, left, right, name, independent=is_independent)
        return False
