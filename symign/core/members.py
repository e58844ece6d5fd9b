"""One concrete density: a member of a model."""

from typing import Any

from sympy import And, Basic, Eq, Expr, Piecewise, S, Symbol, Tuple, floor, sympify
from sympy.core.symbol import Str

from symign.core.expressions import as_expression, as_list
from symign.core.parameters import range_of
from symign.core.spaces import Functional, Node
from symign.runtime.errors import InputError


class Member(Node):
    """A density that equals `density` on its support and zero off it.

    `support` holds one `(variable, low, high)` for each variable; a discrete member lives on the integers
    from `low` to `high`, ends included. `name` and `values` serve only for display, as in "Gamma(23, 9)".
    """

    is_extended_nonnegative = True

    def __new__(
        cls, density: Any, support: Any, discrete: Any = False, name: str | Str = "p", values: Any = ()
    ) -> "Member":
        limits = Tuple(*(Tuple(*limit) for limit in support))
        density = as_expression(density, "a density")
        name = name if isinstance(name, Str) else Str(name)
        return super().__new__(cls, density, limits, sympify(bool(discrete)), name, Tuple(*values))

    density = property(lambda self: self.args[0])
    support = property(lambda self: self.args[1])
    discrete = property(lambda self: bool(self.args[2]))
    name = property(lambda self: self.args[3].name)
    values = property(lambda self: self.args[4])

    @property
    def variables(self) -> Tuple:
        return Tuple(*(limit[0] for limit in self.support))

    def at(self, point: Any, *more: Any) -> Expr:
        """The value at a point, which is zero off the support."""
        coordinates = [as_expression(coordinate, "a point") for coordinate in (*as_list(point), *more)]
        if len(coordinates) != len(self.support):
            raise InputError(f"a point of {self} has {len(self.support)} coordinates, not {len(coordinates)}")
        moved = dict(zip(self.variables, coordinates, strict=True))
        inside = []
        for variable, low, high in self.support:
            value = moved[variable]
            inside += [value >= low.xreplace(moved)] if low is not S.NegativeInfinity else []
            inside += [value <= high.xreplace(moved)] if high is not S.Infinity else []
            inside += [Eq(floor(value), value)] if self.discrete else []
        condition = And(*inside)
        if condition is S.false:
            return S.Zero
        return Piecewise((self.density.subs(moved, simultaneous=True), condition), (0, True))

    def in_variables(self, variables: Tuple) -> "Member":
        """The same member, written in other variables."""
        renaming = dict(zip(self.variables, variables, strict=True))
        clash = (self.free_symbols - set(self.variables)) & set(variables)
        if clash:
            raise InputError(f"{clash.pop()} is both a variable of one member and a parameter of {self}")
        for (_, low, high), new in zip(self.support, variables, strict=True):
            span = range_of(new)
            fits = span.low in (S.NegativeInfinity, low) or (low - span.low).is_extended_nonnegative
            if not (fits and (span.high in (S.Infinity, high) or (span.high - high).is_extended_nonnegative)):
                raise InputError(
                    f"{self} reaches beyond {span}, the range of {new}: use a variable that may be any real"
                )
        return self.xreplace(renaming)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        if old in self.variables and not isinstance(new, Symbol):
            if len(self.support) > 1:
                raise InputError(f"give all the coordinates of a point of {self} at once, with .at()")
            return self.at(new)
        if new.is_number and self.density.has(old) and self.density._subs(old, new) == 0:
            raise InputError(f"{self} is zero everywhere at {old} = {new}: take a limit there")
        return None

    def _sympystr(self, printer: Any) -> str:
        return f"{self.name}({', '.join(map(printer._print, self.values))})"


def free_members(expression: Basic) -> list[Member]:
    """The members that are not yet integrated away, in order of appearance."""
    if isinstance(expression, Member):
        return [expression]
    if isinstance(expression, Functional) and not expression.is_abstract:
        return []
    return list(dict.fromkeys(member for part in expression.args for member in free_members(part)))
