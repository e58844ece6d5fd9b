"""Abstract spaces, and the functions and densities on them.

No point of a space is ever named. An expression stands for its value at "the current point" of each space
that it varies over, and an integral over a space binds that point.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sympy import Add, Basic, Expr, KroneckerDelta, Rel, S, Symbol, Tuple, sympify
from sympy.core.symbol import Str

from symign.core import seam
from symign.core.expressions import as_expression, as_list, exact
from symign.runtime.errors import InputError


class _Region(seam.Displayed, Basic):
    """What a space and a product of spaces have in common."""

    @property
    def factors(self) -> tuple["Space", ...]:
        raise NotImplementedError

    def __mul__(self, other: "_Region") -> "ProductSpace":
        if not isinstance(other, _Region):
            return NotImplemented
        return ProductSpace(*self.factors, *other.factors)

    def density(self, name: str, *, given: Any = (), mass: Any = None) -> "Density":
        """A positive density, one for each point of `given`, and of any mass unless `mass` is set."""
        return Density(name, self, given=given, mass=mass)

    def function(self, name: str, *, given: Any = (), positive: bool = False) -> "Field":
        """An arbitrary real function on this space."""
        return Field(name, as_spaces([self, *as_list(given)]), positive=positive)

    def integral(self, integrand: Any) -> "SpaceIntegral":
        """The integral over this space, with respect to its reference measure."""
        return SpaceIntegral(integrand, self)


class Space(_Region):
    """A measure space. Its reference measure is arbitrary, or counts points if it is `discrete`."""

    def __new__(cls, name: str | Str, discrete: bool = False) -> "Space":
        if not isinstance(name, str | Str) or not str(name):
            raise InputError(f"a space's name must be a non-empty string, not {name!r}")
        return super().__new__(cls, Str(str(name)), sympify(bool(discrete)))

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def discrete(self) -> bool:
        return bool(self.args[1])

    @property
    def factors(self) -> tuple["Space", ...]:
        return (self,)

    def _sympystr(self, printer: Any) -> str:
        return self.name


class ProductSpace(_Region):
    def __new__(cls, *spaces: Space) -> "ProductSpace":
        if len(set(spaces)) < len(spaces):
            raise InputError("a product needs different spaces: make a second Space for the second copy")
        return super().__new__(cls, *as_spaces(spaces))

    @property
    def factors(self) -> tuple[Space, ...]:
        return self.args

    def _sympystr(self, printer: Any) -> str:
        return "*".join(space.name for space in self.factors)


def as_spaces(regions: Any) -> Tuple:
    """A space, a product or a collection of either, as a sorted tuple of spaces."""
    spaces: set[Space] = set()
    for region in as_list(regions):
        if not isinstance(region, _Region):
            raise InputError(f"expected a Space, not {region!r}")
        spaces.update(region.factors)
    return Tuple(*sorted(spaces, key=lambda space: (space.name, space.discrete)))


def names_of(things: Iterable[Basic]) -> str:
    return " and ".join(sorted(map(str, things))) or "no space"


class Field(Symbol):
    """An arbitrary function on some spaces."""

    __slots__ = ("spaces",)
    spaces: Tuple

    def __new__(cls, name: str, spaces: Any, *, positive: bool = False) -> "Field":
        if not isinstance(name, str) or not name:
            raise InputError(f"the name of a density or a function must be a non-empty string, not {name!r}")
        field = Symbol.__xnew__(cls, name, **{"positive" if positive else "real": True})
        field.spaces = as_spaces(spaces)
        return field

    def at(self, point: Any, on: Space | None = None) -> "At":
        """The value at an observed point of the space `on`, which is needed only if there are several."""
        choices = self._observable()
        if on is None and len(choices) != 1:
            raise InputError(f"{self} lives on {names_of(choices)}: say which the point is in, with on=")
        if on is not None and on not in self.spaces:
            raise InputError(f"{self} does not vary over {on}")
        return At(self, on or choices[0], point)

    def _observable(self) -> Tuple:
        return self.spaces

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.name, self.spaces, bool(self.is_positive))

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.spaces), {"positive": bool(self.is_positive)}

    def _sympyrepr(self, printer: Any) -> str:
        arguments, options = self.__getnewargs_ex__()
        parts = [repr(self.name), printer._print(arguments[1])]
        parts += [f"{key}={printer._print(value)}" for key, value in options.items()]
        return f"{type(self).__name__}({', '.join(parts)})"


class Density(Field):
    """A positive density on its `home` spaces, one for each point of the `given` ones."""

    __slots__ = ("given", "home", "mass")
    home: Tuple
    given: Tuple
    mass: Expr | None

    def __new__(cls, name: str, home: Any, *, given: Any = (), mass: Any = None) -> "Density":
        home, given = as_spaces(home), as_spaces(given or ())
        if set(home) & set(given):
            raise InputError(f"{name} cannot be both a density on and conditional on {names_of(given)}")
        if mass is not None:
            mass = exact(as_expression(mass, f"the mass of {name}"))
            if mass is S.NaN or mass.is_positive is False:
                raise InputError(f"the mass of {name} must be positive and finite, not {mass}")
            if not varies_over(mass) <= set(given):
                raise InputError(f"the mass of {name} can vary only over the spaces that it is given")
        density = super().__new__(cls, name, [*home, *given], positive=True)
        density.home, density.given, density.mass = home, given, mass
        return density

    def _observable(self) -> Tuple:
        return self.home

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.name, self.home, self.given, Tuple() if self.mass is None else Tuple(self.mass))

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.home), {"given": self.given, "mass": self.mass}


class Node(seam.Displayed, Expr):
    """An inert scalar of symign's own."""

    is_commutative = True
    # SymPy would otherwise try to get digits from a node without free symbols.
    is_number = False

    def doit(self, **hints: Any) -> Expr:
        return seam.carry_out(self, **hints)

    def evalf(self, n: int = 15, subs: Any = None, **options: Any) -> Expr:
        """The digits that `evaluate` gives, if no symbol is left."""
        node = self.subs(subs or {})
        return node if node.free_symbols else seam.as_number(node, n)

    n = evalf

    def __float__(self) -> float:
        return super().__float__() if self.free_symbols else float(self.evalf(17))

    def _eval_evalf(self, precision: int) -> None:
        return None


class At(Node):
    """An expression at one named point of a space."""

    def __new__(cls, expression: Any, space: Space, point: Any) -> "At":
        return super().__new__(
            cls, as_expression(expression, "a function"), space, as_expression(point, "a point")
        )

    expression = property(lambda self: self.args[0])
    space = property(lambda self: self.args[1])
    point = property(lambda self: self.args[2])

    def _eval_is_extended_positive(self) -> bool | None:
        return self.expression.is_extended_positive

    def _eval_is_real(self) -> bool | None:
        return self.expression.is_real

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        if self.point.has(symbol) or isinstance(symbol, Field):
            return None
        return At(self.expression.diff(symbol), self.space, self.point)

    def _sympystr(self, printer: Any) -> str:
        shown = printer._print(self.expression)
        return f"{shown if self.expression.is_Symbol else f'({shown})'}({printer._print(self.point)})"


class Empirical(Node):
    """The empirical distribution of some data, of mass 1. A functional puts it on its other side's space."""

    is_nonnegative = True

    def __new__(cls, data: Any, over: Any = ()) -> "Empirical":
        points = [exact(as_expression(point, "an observation")) for point in as_list(data)]
        if not points:
            raise InputError("the data are empty")
        if any(point is S.NaN or point.is_finite is False for point in points):
            raise InputError("the data hold a NaN or an infinite value")
        spaces = as_spaces(over)
        if len(spaces) > 1:
            raise InputError(f"data lie in one space, not in {names_of(spaces)}")
        return super().__new__(cls, Tuple(*points), spaces)

    data = property(lambda self: self.args[0])
    home = property(lambda self: self.args[1])

    def counts(self) -> Counter[Expr]:
        return Counter(self.data)

    def frequency(self, point: Expr) -> Expr:
        """The share of the data at `point`. Symbolic observations may tie."""
        ties = (count * KroneckerDelta(value, point) for value, count in self.counts().items())
        return Add(*ties) / len(self.data)

    def _sympystr(self, printer: Any) -> str:
        return f"Empirical({printer._print(list(self.data))})"


class Functional(Node):
    """A node that integrates something away. Its last argument, `over`, says what.

    `over` holds either abstract spaces, or the variables of concrete members.
    """

    over = property(lambda self: self.args[-1])
    operands = property(lambda self: self.args[:-1])

    @property
    def is_abstract(self) -> bool:
        return isinstance(self.over[0], Space)

    @property
    def free_symbols(self) -> set[Basic]:
        return set().union(*(operand.free_symbols for operand in self.operands)) - set(self.over)

    def definition(self) -> Expr:
        """This functional in terms of `SpaceIntegral`."""
        raise NotImplementedError

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        if self.is_abstract:
            return None
        if old.free_symbols & set(self.over) and not isinstance(old, Node):
            return self
        captured = new.free_symbols & set(self.over) if not isinstance(old, Node) else set()
        if captured and self.has(old):
            return self.xreplace({variable: variable.as_dummy() for variable in captured})._subs(old, new)
        return None

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        # The derivative in a function is a variation, and a member's support may move with the symbol.
        if isinstance(symbol, Field) or not self.is_abstract:
            return None
        return self.definition().diff(symbol)

    def _sympystr(self, printer: Any) -> str:
        shown = list(map(printer._print, self.operands))
        if self.is_abstract and home_spaces(self.operands[-1]) != set(self.over):
            shown.append(f"over={'*'.join(map(printer._print, self.over))}")
        return f"{type(self).__name__}({', '.join(shown)})"


class SpaceIntegral(Functional):
    """The integral over abstract spaces, or over the variables of the members in the integrand."""

    def __new__(cls, integrand: Any, over: Any) -> "SpaceIntegral":
        over = as_over(over)
        return super().__new__(cls, settle(as_expression(integrand, "an integrand"), over), over)

    integrand = property(lambda self: self.args[0])

    def definition(self) -> Expr:
        return self

    def _eval_is_extended_positive(self) -> bool | None:
        return (self.is_abstract and self.integrand.is_extended_positive) or None

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self.integrand.is_extended_nonnegative or None

    def _eval_is_extended_real(self) -> bool | None:
        return self.integrand.is_extended_real or None

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        if isinstance(symbol, Field) or not self.is_abstract:
            return None
        # A jump that moves with the symbol adds a term, so `simplify` must first show that there is none.
        if any(switch.has(symbol) and varies_over(switch) for switch in self.integrand.atoms(Rel)):
            return None
        return SpaceIntegral(self.integrand.diff(symbol), self.over)

    def _sympystr(self, printer: Any) -> str:
        region = "*".join(map(printer._print, self.over))
        return (
            f"{region if len(self.over) == 1 else f'({region})'}.integral({printer._print(self.integrand)})"
        )


def as_over(over: Any) -> Tuple:
    """What a functional integrates: spaces, which are sorted, or variables, which keep their order."""
    things = as_list(over)
    if not things:
        raise InputError("there is nothing to integrate over: name a space with over=")
    return Tuple(*things) if all(isinstance(thing, Symbol) for thing in things) else as_spaces(things)


def settle(expression: Expr, over: Tuple) -> Expr:
    """Put each empirical distribution that has no space yet on the one that is being integrated."""
    if len(over) != 1 or not isinstance(over[0], Space):
        return expression
    homeless = (node for node in expression.atoms(Empirical) if not node.home)
    return expression.xreplace({node: Empirical(node.data, over) for node in homeless})


@lru_cache(maxsize=16384)
def varies_over(expression: Basic) -> frozenset[Space]:
    """The spaces on whose current point the value depends."""
    if isinstance(expression, Field):
        return frozenset(expression.spaces)
    if isinstance(expression, Empirical):
        return frozenset(expression.home)
    return frozenset().union(*map(varies_over, expression.args)) - _bound_by(expression)


def home_spaces(expression: Basic) -> frozenset[Space]:
    """The home spaces of the densities that are not yet integrated away."""
    if isinstance(expression, Density | Empirical):
        return frozenset(expression.home)
    return frozenset().union(*map(home_spaces, expression.args)) - _bound_by(expression)


def is_abstract(expression: Basic) -> bool:
    """Whether `expression` speaks of an abstract space."""
    return expression.has(Field, Space)


def _bound_by(expression: Basic) -> frozenset[Space]:
    if isinstance(expression, Functional):
        return frozenset(expression.over)
    return frozenset([expression.space] if isinstance(expression, At) else [])
