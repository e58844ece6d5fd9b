"""Turning what users pass into SymPy expressions."""

from collections.abc import Iterable
from typing import Any

from mpmath.libmp import prec_to_dps, to_str
from sympy import Basic, Expr, Float, Rational, Symbol, SympifyError, sympify
from sympy.core.symbol import Str

from symign.core.seam import Displayed
from symign.runtime.errors import InputError

_DOUBLE_PRECISION = 53


class Named(Displayed, Expr):
    """A value that is written by a short name, such as "Z" or "p(A | x = 0)". Exports define it once."""

    is_commutative = True
    is_number = False

    def __new__(cls, name: str | Str, value: Any) -> "Named":
        if not isinstance(name, str | Str) or not str(name).strip():
            raise InputError(f"a name must be a non-empty string, not {name!r}")
        return super().__new__(cls, Str(str(name)), as_expression(value, f"the value of {name}"))

    name = property(lambda self: self.args[0].name)
    value = property(lambda self: self.args[1])

    def doit(self, **hints: Any) -> Expr:
        return self.value.doit(**hints)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        # Another value has no right to the name.
        value = self.value._subs(old, new)
        return self if value == self.value else value

    def _eval_derivative(self, symbol: Basic) -> Expr:
        return self.value.diff(symbol)

    def _sympystr(self, printer: Any) -> str:
        return self.name


def as_expression(value: Any, role: str) -> Expr:
    """A SymPy expression for `value`. Strings are refused, since SymPy would execute them."""
    try:
        expression = sympify(value, strict=True)
    except SympifyError:
        expression = None
    if not isinstance(expression, Expr):
        hint = ": call the model, to get one of its members" * (hasattr(value, "support") and callable(value))
        raise InputError(f"{role} must be a number or a SymPy expression, not {value!r}{hint}")
    return expression


def decimal_text(number: Float) -> str:
    """The decimal that a user typed to get `number`, as far as that can be told."""
    if number._prec == _DOUBLE_PRECISION and Float(float(number)) == number:
        return repr(float(number))
    return to_str(number._mpf_, prec_to_dps(number._prec))


def exact(expression: Basic) -> Basic:
    """What `expression` stands for: a decimal is the fraction that it spells, and a name is its value."""
    if expression.is_Symbol or expression.is_Rational:
        return expression
    meanings = {
        part: exact(part.value) if isinstance(part, Named) else Rational(decimal_text(part))
        for part in expression.atoms(Float, Named)
    }
    return expression.xreplace(meanings) if meanings else expression


def by_name(expression: Expr, variables: Iterable[Symbol], beside: Basic) -> Expr:
    """`expression` with each variable in the place of its namesakes, other than those that `beside` holds."""
    named = {variable.name: variable for variable in variables}
    strangers = [one for one in expression.free_symbols - beside.free_symbols if isinstance(one, Symbol)]
    return expression.xreplace({one: named[one.name] for one in strangers if one.name in named})


def as_list(things: Any) -> list[Any]:
    """One thing or several, as a list."""
    return list(things) if isinstance(things, Iterable) and not isinstance(things, str) else [things]
