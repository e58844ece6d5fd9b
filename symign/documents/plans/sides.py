"""The sides of a chain, read with more or less of what the paper has said."""

from collections.abc import Sequence
from functools import cached_property

from sympy import Basic, Derivative

from symign.core.spaces import is_abstract
from symign.documents.plans.context import Context
from symign.documents.statements.chains import UNCLEAR_BREAK
from symign.notation.reading.cursor import ReadError, Tokens
from symign.notation.reading.parser import Reading, parse
from symign.notation.reading.scope import Scope


class Reader:
    """Reads the sides of one chain, each at most once in each way."""

    def __init__(self, context: Context, sides: Sequence[Tokens]) -> None:
        self.context = context
        self._sides = sides
        self.scope = self._observing(context.scope)
        self._readings: dict[tuple[Tokens, str], Reading | ReadError] = {}

    @cached_property
    def bare(self) -> Scope:
        """The scope without anything that the text has said."""
        return self._observing(self.context.hinted)

    @cached_property
    def general(self) -> Scope:
        """The scope without the particular values."""
        twin = self.scope.copy()
        for name in self.context.particular:
            twin.definitions.pop(name, None)
        return twin

    def concrete(self, side: Tokens) -> Reading | None:
        """The reading, if it is explicit and about no arbitrary density."""
        found = self.explicit(side)
        return None if found is None or is_abstract(found.expression) else found

    def reading(self, side: Tokens, way: str = "defined") -> Reading | None:
        """A side with all that is "defined" put in, or only the "general", or as "written", or "bare"."""
        found = self._outcome(side, way)
        return found if isinstance(found, Reading) else None

    def explicit(self, side: Tokens, way: str = "defined") -> Reading | None:
        """The reading, if it leaves nothing unknown but the values of its symbols."""
        found = self.reading(side, way)
        return found if found and is_explicit(found) else None

    def fault(self, side: Tokens) -> str:
        """Why a side is not explicit, and the hint that would help."""
        found = self._outcome(side, "defined")
        if isinstance(found, ReadError) and found.token and found.token.text == UNCLEAR_BREAK:
            return "a line may or may not go on from the one before; a sign such as \\times would settle it"
        if isinstance(found, ReadError):
            return f"a side could not be read: {found}; a hint `define` can give a meaning to a notation"
        if found.unknown:
            names = ", ".join(found.unknown)
            return f"a function is not defined: {names}; a hint `define` or `density` would do that"
        return "a derivative is of a name whose formula is not known; a hint `define` would give it"

    def is_carried(self, side: Tokens) -> bool:
        """Whether a side owes its meaning to what the text has said."""
        bare, here = self.reading(side, "bare"), self.reading(side)
        return not bare or not here or bare.expression != here.expression

    def _outcome(self, side: Tokens, way: str) -> Reading | ReadError:
        key = tuple(side), way
        if key not in self._readings:
            try:
                self._readings[key] = self._parsed(side, way)
            except ReadError as error:
                self._readings[key] = error
        return self._readings[key]

    def _parsed(self, side: Tokens, way: str) -> Reading:
        """A side that uses nothing which this way leaves out is not read again."""
        full = self.reading(side) if way in ("written", "general") else None
        if full and not (full.used if way == "written" else self.context.particular.intersection(full.used)):
            return full
        return parse(side, getattr(self, way) if way in ("bare", "general") else self.scope, way != "written")

    def _observing(self, scope: Scope) -> Scope:
        twin = scope.copy()
        for side in self._sides:
            twin.observe(side)
        return twin


def is_explicit(reading: Reading) -> bool:
    return not reading.unknown and not hides_dependence(reading.expression)


def hides_dependence(expression: Basic) -> bool:
    """Whether a derivative is 0 only because a name does not show what it depends on, as in dy/dx."""
    return any(
        node.expr.free_symbols and not node.expr.has(*(variable for variable, _ in node.variable_count))
        for node in expression.atoms(Derivative)
    )
