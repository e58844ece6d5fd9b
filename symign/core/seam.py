"""The one way up from `core`.

SymPy asks a node for its own `.doit()`, digits and LaTeX, but closed forms and notation live in higher
packages, which import `core`. A node reaches them through here, at call time, and nothing else may.
"""

from importlib import import_module
from typing import Any

from sympy import Basic


def carry_out(node: Basic, **hints: Any) -> Basic:
    return import_module("symign.api").doit(node, **hints)


def as_number(node: Basic, digits: int) -> Any:
    return import_module("symign.api").evaluate(node, digits)


def as_latex(thing: object, nested: bool = False) -> str:
    return import_module("symign.reports.export").for_sympy(thing, nested)


class Displayed:
    """Gives a node or a result symign's LaTeX in a notebook and under `sympy.latex`."""

    __slots__ = ()

    def _latex(self, printer: Any) -> str:
        return as_latex(self, nested=printer._print_level > 1)

    def _repr_latex_(self) -> str | None:
        return import_module("symign.reports.export").for_notebook(self)
