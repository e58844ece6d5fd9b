"""Arbitrary densities of named points, such as p(x, z), as densities on abstract spaces."""

from contextlib import suppress
from dataclasses import dataclass, field

from sympy import Basic, Derivative, Eq, Expr, Function, Integral, Product, Subs, Sum, Symbol
from sympy import Limit as SympyLimit
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from symign.core.operators import Limit
from symign.core.spaces import At, Density, Field, Space, SpaceIntegral, as_spaces, varies_over
from symign.notation.reading.declared_laws import Declared
from symign.notation.reading.supports import WHOLE_LINE, Supported

_MOST_POINTS = 4


class Joint(Function):
    """The marker of an arbitrary density: its name, and then the points that it is the joint density of."""

    name = property(lambda self: self.args[0].name)
    points = property(lambda self: self.args[1:])


def joint(name: str, points: list[Symbol], given: list[Symbol]) -> Expr:
    """A conditional density is a ratio, so that the product rule and Bayes' theorem need no rule."""

    def of(symbols: list[Symbol]) -> Expr:
        # A label that is no Symbol keeps the name out of reach of substitutions.
        return Joint(Str(name), *sorted(set(symbols), key=str))

    return of(points + given) / of(given) if given else of(points)


def is_arbitrary_in(integrand: Expr, variable: Symbol) -> bool:
    return any(variable in one.points for one in integrand.atoms(Joint)) or any(
        one.point == variable for one in integrand.atoms(At)
    )


def _labelled(name: str, points: tuple[Symbol, ...]) -> str:
    """Without the points in its name, f(x, y) would be f(y, x)."""
    return f"{name}_{{{','.join(map(str, points))}}}"


class _ConcreteError(Exception):
    """A point is used in a way that has no meaning on an abstract space."""


@dataclass
class Abstraction:
    """Turns points into spaces. `facts` say that each joint density has its margins."""

    declared: Declared
    facts: list[Basic] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def whole(self, expression: Expr) -> Expr:
        if not expression.has(Joint, Field):
            return expression
        spaces = {point: self._space(point) for one in expression.atoms(Joint) for point in one.points}
        hinted = {point for hint in self.declared.arbitrary.values() for point in hint.points}
        symbols = (one for one in expression.atoms(Symbol) if not isinstance(one, Field))
        spaces |= {one: self._space(one) for one in symbols if one.name in hinted}
        is_clear = len(set(spaces.values())) == len(set(map(str, spaces)))
        with suppress(_ConcreteError):
            if is_clear and all(point.is_Symbol for point in spaces):
                return self._of(expression, spaces)
        self.facts.clear()
        self.guesses[:] = ["an arbitrary density is left as an unknown function"]
        self.unknown += sorted(one.name for one in expression.atoms(Joint))
        return expression.replace(Joint, lambda label, *points: Function(label.name, real=True)(*points))

    def _space(self, point: Expr) -> Space:
        return self.declared.space(str(point))

    def _of(self, node: Basic, spaces: dict[Symbol, Space]) -> Basic:
        if isinstance(node, Joint):
            hint = self.declared.arbitrary.get(node.name)
            if not hint or not set(map(str, node.points)) <= set(hint.points):
                self.guesses.append(f"the law {node.name} is taken as arbitrary")
            return self._density(node.name, node.points)
        if isinstance(node, At) and spaces.get(node.point) == node.space:
            return self._of(node.expression, spaces)
        if node in spaces:
            return self._function(node.name, [spaces[node]])
        if isinstance(node, AppliedUndef) and all(part in spaces for part in node.args):
            return self._function(_labelled(node.name, node.args), [spaces[one] for one in node.args])
        if isinstance(node, Integral | Sum):
            return self._binder(node, spaces)
        if isinstance(node, Derivative | Subs | Product | Limit | SympyLimit) and node.has(*spaces):
            raise _ConcreteError
        if isinstance(node, Supported | At) and node.point.has(*spaces):
            raise _ConcreteError
        parts = tuple(self._of(part, spaces) for part in node.args)
        return node if parts == node.args else node.func(*parts)

    def _binder(self, node: Expr, spaces: dict[Symbol, Space]) -> Expr:
        *inner, (variable, *ends) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        homes = {one.space for one in body.atoms(At) if one.point == variable}
        if homes and variable not in spaces:
            if len(homes) > 1 or homes <= {spaces[point] for point in spaces if body.has(point)}:
                raise _ConcreteError
            spaces = {**spaces, variable: homes.pop()}
        if variable not in spaces:
            return node.func(self._of(body, spaces), (variable, *(self._of(end, spaces) for end in ends)))
        if tuple(ends) != WHOLE_LINE:
            raise _ConcreteError
        if isinstance(node, Sum):
            self.guesses.append(f"the sum over {variable} is taken as an integral over any space")
        return SpaceIntegral(self._of(body, spaces), [spaces[variable]])

    def _function(self, name: str, spaces: list[Space]) -> Field:
        self.guesses.append(f"{name} is taken as an arbitrary function")
        return Field(name, spaces)

    def _density(self, name: str, points: tuple[Symbol, ...]) -> Expr:
        if len(points) > _MOST_POINTS:
            raise _ConcreteError
        spaces = [self._space(point) for point in points]
        known = self.declared.density(name)
        if known is not None and varies_over(known) == set(spaces):
            return known
        density = Density(_labelled(name, points), as_spaces(spaces), mass=1)
        for point, space in zip(points, spaces, strict=True) if len(points) > 1 else ():
            margin = self._density(name, tuple(other for other in points if other != point))
            self.facts.append(Eq(SpaceIntegral(density, [space]), margin, evaluate=False))
        return density
