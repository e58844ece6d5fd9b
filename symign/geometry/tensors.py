"""Arrays of components in given coordinates, which keep and show only what symmetry leaves distinct."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

from sympy import Expr, ImmutableDenseNDimArray, S, Symbol, Tuple
from sympy.core.symbol import Str

from symign.core.claims import Equal
from symign.core.seam import Displayed
from symign.runtime.errors import InputError

Index = tuple[int, ...]


class Layout(NamedTuple):
    letter: str
    rank: int
    # How many of the indices, from the first, are upper ones.
    raised: int = 0
    # The places whose indices may be exchanged, and the factor that an exchange brings.
    exchanged: slice = slice(0)
    sign: int = 1

    def canonical(self, index: Index) -> tuple[Index, int]:
        ordered = list(index)
        ordered[self.exchanged] = sorted(index[self.exchanged])
        return tuple(ordered), 1 if tuple(ordered) == index else self.sign

    def distinct(self, size: int) -> Iterator[Index]:
        for index in product(range(size), repeat=self.rank):
            part = index[self.exchanged]
            if list(part) == sorted(part if self.sign > 0 else set(part)):
                yield index


SKEWNESS = Layout("T", 3, 0, slice(0, 3))
FIRST_KIND = Layout("Gamma", 3, 0, slice(0, 2))
SECOND_KIND = Layout("Gamma", 3, 1, slice(1, 3))
RIEMANN = Layout("R", 4, 1, slice(2, 4), -1)
RICCI = Layout("R", 2)
SYMMETRIC_RICCI = Layout("R", 2, 0, slice(0, 2))


class Component(Displayed, Expr):
    """The name of one component: a letter, the upper coordinates and the lower ones."""

    is_commutative = True

    def _sympystr(self, printer: Any) -> str:
        letter, upper, lower = self.args
        indices = ", ".join(map(printer._print, (*upper, *lower)))
        return f"{letter}[{indices}]" if indices else str(letter)


class _IndexError(InputError, IndexError):
    """An index that names no component."""


@dataclass(frozen=True, repr=False)
class Tensor(Displayed):
    """Components, indexed by positions or by coordinates. `components` has the distinct non-zero ones."""

    layout: Layout = field(hash=False)
    coordinates: tuple[Symbol, ...]
    components: Mapping[Index, Expr] = field(hash=False)
    # The order of the connection that it belongs to, unless that is Levi-Civita's.
    delta: Expr | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        kept = {index: value for index, value in sorted(self.components.items()) if value != 0}
        object.__setattr__(self, "components", kept)

    @property
    def shape(self) -> Index:
        return (len(self.coordinates),) * self.layout.rank

    @property
    def free_symbols(self) -> set[Symbol]:
        return Tuple(*self.components.values()).free_symbols

    def __getitem__(self, key: Any) -> Expr:
        if not isinstance(key, tuple) or len(key) != self.layout.rank:
            raise _IndexError(f"a component takes {self.layout.rank} indices, not {key!r}")
        index, sign = self.layout.canonical(tuple(map(self._position, key)))
        value = self.components.get(index, S.Zero)
        return value if sign > 0 else -value

    def _position(self, index: Any) -> int:
        size = len(self.coordinates)
        if isinstance(index, Integral) and -size <= int(index) < size:
            return int(index) % size
        if isinstance(index, Symbol) and index in self.coordinates:
            return self.coordinates.index(index)
        raise _IndexError(
            f"an index is one of {list(self.coordinates)} or a position from 0 to {size - 1}, not {index!r}"
        )

    def __len__(self) -> int:
        return len(self.coordinates)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.as_array())

    def applyfunc(self, function: Callable[[Expr], Expr]) -> "Tensor":
        """The tensor with `function` applied to each distinct non-zero component."""
        return replace(self, components={index: function(value) for index, value in self.components.items()})

    def subs(self, *changes: Any, **options: Any) -> "Tensor":
        """Substitute in the components, as SymPy does. The indices keep their names."""
        values = Tuple(*self.components.values()).subs(*changes, **options)
        delta = None if self.delta is None else self.delta.subs(*changes, **options)
        return replace(self, components=dict(zip(self.components, values, strict=True)), delta=delta)

    def as_array(self) -> ImmutableDenseNDimArray:
        indices = product(*map(range, self.shape))
        return ImmutableDenseNDimArray([self[index] for index in indices], self.shape)

    def equations(self) -> list[Equal]:
        """One line for each distinct non-zero component, or the one line that all vanish."""
        lines = [Equal(self._name(index), value) for index, value in self.components.items()]
        return lines or [Equal(self._name(()), S.Zero)]

    def _name(self, index: Sequence[int]) -> Component:
        names, raised = [self.coordinates[position] for position in index], self.layout.raised
        return Component(Str(self.layout.letter), Tuple(*names[:raised]), Tuple(*names[raised:]))

    def __repr__(self) -> str:
        heading = [] if self.delta is None or self.delta.is_Symbol else [f"For delta = {self.delta}:"]
        return "\n".join([*heading, *(f"{line.lhs} = {line.rhs}" for line in self.equations())])
