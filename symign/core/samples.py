"""Independent copies of a member, whose functionals follow from those of one copy."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from sympy import Basic, Expr, Mul, S, Symbol, Tuple

from symign.core import seam
from symign.core.expressions import Named, as_expression, exact
from symign.core.members import Member
from symign.core.parameters import Parameter, Range, fresh, range_of, with_range
from symign.runtime.errors import InputError, TooLargeError, UnsupportedError

# Each observation of a written-out sample has a variable, and exact n-th powers have n times the digits.
_MOST_COPIES, _LARGEST_SIZE = 1000, 10**6


class OfCopies(Named):
    """What is made of `size` copies of one thing. Its `value` is worked out only when it is needed."""

    is_extended_real = True

    def __new__(cls, single: Expr, size: Any) -> "OfCopies":
        return Expr.__new__(cls, single, as_size(size))

    size = property(lambda self: self.args[1])

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        return None

    def for_any_size(self, work: Callable[[Any], Expr]) -> Expr:
        """`work` done on this node with a symbol for its size, so that no power is multiplied out."""
        if not self.size.is_Integer:
            return work(self)
        n = fresh("n", Range(S.Zero, S.Infinity, integer=True), self)
        return work(self.func(self.args[0], n)).xreplace({n: self.size})


class Sample(OfCopies):
    """The joint density of `size` independent observations of a member."""

    is_extended_nonnegative = True

    member = property(lambda self: self.args[0])
    name = property(lambda self: f"{self.member}^{self.size if self.size.is_Atom else f'({self.size})'}")
    density = property(lambda self: self.value.density)
    support = property(lambda self: self.value.support)
    variables = property(lambda self: self.value.variables)
    discrete = property(lambda self: self.member.discrete)
    values = property(lambda self: self.member.values)

    @property
    def value(self) -> Member:
        """The member with a variable for each observation."""
        if not self.size.is_Integer:
            raise UnsupportedError(
                f"this needs a variable for each of the {self.size} observations: give the size a value, "
                "or ask for a mass, an entropy or a divergence between samples of one size"
            )
        if self.size > _MOST_COPIES:
            raise TooLargeError(f"this needs a variable for each observation, so at most {_MOST_COPIES}")
        one = self.member
        joint = independent([(one.density, one.support)] * int(self.size))
        return Member(*joint, one.discrete, one.name, one.values)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        if old in self.member.variables:
            return self.value._subs(old, new) if self.size == 1 else self
        numbered = old.is_Symbol and any(old.name.startswith(f"{x}_") for x in self.member.variables)
        return self.value._subs(old, new) if numbered and old not in self.free_symbols else None

    def at(self, *point: Any) -> Expr:
        return self.value.at(*point)

    def doit(self, **hints: Any) -> Expr:
        return seam.carry_out(self, **hints) if self.size.is_Integer else self


def as_size(size: Any) -> Expr:
    count = exact(as_expression(size, "the size of a sample"))
    if count.is_integer is False or count.is_positive is False or (count.is_number and not count.is_Integer):
        raise InputError(f"the size of a sample must be a positive integer, not {size!r}")
    if count.is_Integer and count > _LARGEST_SIZE:
        raise TooLargeError(f"the size of a sample is at most {_LARGEST_SIZE:,}: use a symbol for it")
    return count


def independent(parts: Sequence[tuple[Expr, Tuple]]) -> tuple[Expr, Tuple]:
    """The joint density and support of some densities and supports. Variables that clash are numbered."""
    used = Counter(symbol.name for part in parts for symbol in Tuple(*part).free_symbols)
    taken, factors, support = set(used), [], []
    for index, (density, limits) in enumerate(parts, 1):
        renaming = {}
        for variable, _, _ in limits:
            if used[variable.name] > 1:
                renaming[variable] = _renamed(variable, unused(f"{variable.name}_{index}", taken))
                taken.add(renaming[variable].name)
        factors.append(density.xreplace(renaming))
        support += limits.xreplace(renaming)
    return Mul(*factors), Tuple(*support)


def unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    return name


def _renamed(variable: Symbol, name: str) -> Symbol:
    if isinstance(variable, Parameter):
        return with_range(name, range_of(variable))
    return Symbol(name, **variable.assumptions0)
