"""Sums, products and powers as LaTeX, with brackets wherever a reader could go wrong."""

import re
from collections.abc import Iterable
from typing import Any

import gmpy2
from sympy import (
    Abs,
    Basic,
    Expr,
    Function,
    Indexed,
    Integer,
    Mul,
    Pow,
    S,
    Symbol,
    beta,
    exp,
    factorial,
    factorial2,
    gamma,
)
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.printing.latex import LatexPrinter

from symign.core.seam import Displayed
from symign.notation.glossary import CONSTANTS, Glossary
from symign.notation.ordering import OPERATORS, is_subtracted, ordered_factors, ordered_terms
from symign.notation.text import escape

_TALL = re.compile(r"\\(frac|int|sum|prod|lim|left|begin|binom)")
_HEAD = re.compile(r"\\[a-zA-Z]+|[a-zA-Z]")
_LONGEST_SLASHED = 24


def bracketed(tex: str) -> str:
    return rf"\left({tex}\right)"


def applied(head: str, arguments: str) -> str:
    return head + (bracketed(arguments) if is_tall(arguments) else f"({arguments})")


def is_tall(tex: str) -> bool:
    return bool(_TALL.search(tex))


class ArithmeticPrinter(LatexPrinter):
    # The `_latex` of symign's own nodes leads back here, so `_print` calls only that of others.
    printmethod = None
    # What can carry an exponent without brackets.
    closed: tuple[type, ...] = (Symbol, Indexed, AppliedUndef, Abs, gamma, beta)

    def __init__(self, glossary: Glossary) -> None:
        super().__init__({"inv_trig_style": "full", "mat_delim": "(", "min": -5})
        self.glossary = glossary
        self._in_script = False
        self._written: dict[tuple[Any, ...], str] = {}

    def _print(self, expr: Any, **options: Any) -> str:
        if not isinstance(expr, Basic):
            return super()._print(expr, **options)
        key = (expr, self._in_script, *options.items())
        if key not in self._written:
            self._written[key] = self._write(expr, **options)
        return self._written[key]

    def _write(self, expr: Basic, **options: Any) -> str:
        if expr in CONSTANTS:
            return self.glossary.constant(expr)
        if self.is_named(expr):
            return self.glossary.names[expr]
        foreign = getattr(type(expr), "_latex", Displayed._latex) is not Displayed._latex
        tex = expr._latex(self) if foreign else super()._print(expr, **options)
        if isinstance(expr, Function) and not isinstance(expr, AppliedUndef | factorial | factorial2):
            # A special function gives up its letter to a symbol, and goes by its full name.
            head = _HEAD.match(tex)
            if head and head[0] in self.glossary.taken:
                return applied(rf"\operatorname{{{escape(expr.func.__name__)}}}", self.listed(expr.args))
        return tex

    def is_named(self, expr: Basic) -> bool:
        """Whether the user gave this compound expression a name."""
        return not isinstance(expr, Symbol) and expr in self.glossary.names

    def listed(self, things: Iterable[Basic]) -> str:
        return ", ".join(map(self._print, things))

    def script(self, expr: Basic) -> str:
        """A subscript or an exponent, where short fractions take a slash."""
        outer, self._in_script = self._in_script, True
        try:
            return self._print(expr)
        finally:
            self._in_script = outer

    def is_open(self, expr: Basic) -> bool:
        """Whether `expr` is written as an operator, which would swallow a factor after it."""
        return isinstance(expr, OPERATORS) and not self.is_named(expr)

    def factor(self, expr: Basic) -> str:
        """`expr` as the last factor of a term, or as what an operator acts on."""
        tex = self._print(expr)
        loose = expr.is_Add or expr.is_Piecewise or not isinstance(expr, Expr) or tex.startswith("-")
        return bracketed(tex) if (loose or expr.func.__name__ == "Mod") and not self.is_named(expr) else tex

    def base(self, expr: Basic) -> str:
        """`expr` as it must be written to carry an exponent."""
        tex = self._print(expr)
        whole = expr.is_Number and re.fullmatch(r"[0-9.]+", tex)
        closed = isinstance(expr, self.closed) or expr in CONSTANTS or self.is_named(expr)
        raised = tex.endswith("'") or ("^" in tex.rpartition(r"\rangle")[2] and not tex.endswith((")", "|")))
        return tex if whole or (closed and not raised and not self.is_open(expr)) else bracketed(tex)

    def _print_Add(self, expr: Expr, order: Any = None) -> str:
        terms = (
            bracketed(self._print(term)) if term.is_Add or term.is_Piecewise else self._print(term)
            for term in ordered_terms(expr.args)
        )
        signed = (f"- {tex[1:].lstrip()}" if tex.startswith("-") else f"+ {tex}" for tex in terms)
        return re.sub(r"^\+ |(?<=^-) ", "", " ".join(signed))

    def _print_Mul(self, expr: Expr) -> str:
        factors, sign = list(Mul.make_args(expr)), ""
        if is_subtracted(expr):
            factors[0], sign = -factors[0], "-"
        above: list[Expr] = []
        below: list[Expr] = []
        operators: list[Expr] = []
        for index, factor in enumerate(factors):
            if factor.is_Rational and index == 0:
                above += [Integer(factor.p)] * (factor.p != 1)
                below += [Integer(factor.q)] * (factor.q != 1)
            elif _is_reciprocal(factor) and not self.is_named(factor):
                below.append(
                    factor.base if factor.exp == -1 else Pow(factor.base, -factor.exp, evaluate=False)
                )
            else:
                (operators if self.is_open(factor) else above).append(factor)
        if not below:
            return sign + self._product(above + operators)
        above, below = _under_one_root(above, below)
        if any(part.has(*OPERATORS) or self.is_open(part) for part in below):
            above, operators = above + operators, []
        # A tall exponential reads better beside the fraction than on top of it.
        beside = [part for part in above if isinstance(part, exp) and is_tall(self._print(part))]
        above, operators = [part for part in above if part not in beside], beside + operators
        fraction = self._fraction(above, below, slash=self._in_script and not operators)
        return sign + fraction + (f" {self._product(operators)}" if operators else "")

    def _fraction(self, above: list[Expr], below: list[Expr], slash: bool) -> str:
        top, bottom = (
            self._print(part[0]) if len(part) == 1 else self._product(part) for part in (above, below)
        )
        plain = not is_tall(top + bottom) and not re.search(r"/|\\log", top + bottom)
        if slash and plain and len(top + bottom) <= _LONGEST_SLASHED:
            top = f"({top})" if len(above) == 1 and above[0].is_Add else top
            single = len(below) == 1 and " " not in bottom
            return f"{top}/{bottom if single else f'({bottom})'}"
        return rf"\frac{{{top}}}{{{bottom}}}"

    def _product(self, factors: list[Expr]) -> str:
        tex = previous = ""
        for index, factor in enumerate(ordered_factors(factors)):
            shown = self.factor(factor)
            if (
                factor.is_Mul
                or (factor.is_Rational and not factor.is_Integer)
                or (self.is_open(factor) and index < len(factors) - 1)
            ):
                shown = bracketed(self._print(factor))
            if tex and (shown[0].isdigit() or (previous[-1].isdigit() and shown.startswith(r"\frac"))):
                tex += r" \cdot "
            elif tex:
                wordy = any(re.match(r"\\(mathrm|text)\{[^}]{2}", part) for part in (previous, shown))
                tex += r" \, " if wordy or previous.startswith(r"\sqrt") else " "
            tex += shown
            previous = shown
        return tex or "1"

    def _print_Pow(self, expr: Pow) -> str:
        base, power = expr.args
        if _is_reciprocal(expr):
            return self._print_Mul(expr)
        if power is S.Half:
            return rf"\sqrt{{{self._print(base)}}}"
        if isinstance(base, TrigonometricFunction | HyperbolicFunction) and power.is_Integer:
            return self._print_Function(base, self._print(power))
        return f"{self.base(base)}^{{{self.script(power)}}}"

    def _print_Rational(self, expr: Expr) -> str:
        # Python refuses to write out a very long integer.
        sign, top, bottom = "-" * (expr.p < 0), gmpy2.digits(abs(expr.p)), gmpy2.digits(expr.q)
        if expr.q == 1:
            return sign + top
        return f"{sign}{top}/{bottom}" if self._in_script else rf"{sign}\frac{{{top}}}{{{bottom}}}"

    def _print_UnevaluatedExpr(self, expr: Expr) -> str:
        return self.base(expr.args[0])


def _under_one_root(above: list[Expr], below: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    """SymPy holds 1/√(2π) as √2/(2√π). This undoes that."""
    roots = [[part for part in side if part.is_Pow and part.exp is S.Half] for side in (above, below)]
    top = next((root for root in roots[0] if root.base.is_Integer and root.base > 0), None)
    bottom = next((root for root in roots[1] if root.base is S.Pi), None)
    if top is None or bottom is None or not below[0].is_Integer or below[0] % top.base:
        return above, below
    merged = Pow(top.base * S.Pi, S.Half, evaluate=False)
    rest = [merged if part is bottom else part for part in below[1:]]
    return [part for part in above if part is not top], [below[0] / top.base] * (below[0] != top.base) + rest


def _is_reciprocal(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative and factor.is_commutative)
