"""Formulas in the notation of information geometry."""

import re
from typing import Any

from sympy import Basic, Expr, ImmutableMatrix, MatrixBase, Mul, Symbol, SympifyError, Tuple, sympify

from symign.core.claims import DECIMAL, Approx, Claim, Proportional
from symign.core.distances import Distance
from symign.core.expressions import Named
from symign.core.functionals import Deviation, Entropy, Mass, Mean, OfSamples, Renyi
from symign.core.members import Member
from symign.core.operators import Variation
from symign.core.samples import Sample
from symign.core.spaces import At, Empirical, Functional, ProductSpace, Space, SpaceIntegral, home_spaces
from symign.geometry.tensors import Component
from symign.notation.analysis import AnalysisPrinter
from symign.notation.arithmetic import applied, bracketed, is_tall
from symign.notation.spelling import spell_phrase
from symign.runtime.errors import InputError

_DISTANCES = {
    "Hellinger": r"D_{\mathrm{H}}",
    "Bhattacharyya": r"D_{\mathrm{B}}",
    "ChiSquared": r"D_{\chi^{2}}",
    "CrossEntropy": r"H_{\times}",
}
_RELATIONS = {"=": "=", ":=": ":=", "<": "<", "<=": r"\leq", "∝": r"\propto", "≈": r"\approx"}


def as_formula(thing: Any) -> Basic:
    if isinstance(thing, MatrixBase):
        return ImmutableMatrix(thing)
    if isinstance(thing, list | tuple):
        return Tuple(*map(as_formula, thing))
    try:
        formula = sympify(thing, strict=True)
    except SympifyError:
        formula = None
    if not isinstance(formula, Basic):
        raise InputError(
            f"expected an expression, a claim, a result, a verdict or a derivation, not {thing!r}"
        )
    return formula


class Printer(AnalysisPrinter):
    closed = (*AnalysisPrinter.closed, Functional, Member, Empirical, At, Named)

    def sides(self, claim: Claim) -> tuple[str, str, str]:
        """The left side, the relation and the right side."""
        relation = _RELATIONS[claim.sign]
        if isinstance(claim, Proportional) and claim.over:
            relation += f"_{{{self.listed(claim.over)}}}"
        right = _decimal(claim.printed) if isinstance(claim, Approx) else self._print(claim.rhs)
        return self._print(claim.lhs), relation, right

    def is_open(self, expr: Basic) -> bool:
        if isinstance(expr, Mass | Mean) and _as_integral(expr):
            return not self.is_named(expr)
        return super().is_open(expr)

    def _notation(self, kind: type, usual: str, *arguments: str) -> str:
        """The usual notation, or the user's template with the arguments for #1, #2 and so on."""
        template = self.glossary.names.get(kind)
        return re.sub(r"#([1-9])", lambda mark: arguments[int(mark[1]) - 1], template) if template else usual

    def _operand(self, density: Expr) -> str:
        """A density as a whole, so a member goes without its variables."""
        if isinstance(density, Member):
            name = self.glossary[density]
            return applied(name, self.listed(density.values)) if density.values else name
        return self._print(density)

    def _region(self, spaces: Any) -> str:
        return r" \times ".join(map(self._print, spaces))

    def _over(self, node: Functional, density: Expr) -> str:
        return "" if _has_usual_domain(node, density) else f"^{{[{self._region(node.over)}]}}"

    def _print_Claim(self, claim: Claim) -> str:
        return " ".join(self.sides(claim))

    def _print_Named(self, node: Named) -> str:
        return self.glossary.names.get(node.name) or spell_phrase(node.name)

    def _print_Space(self, space: Space) -> str:
        return self.glossary[space]

    def _print_ProductSpace(self, product: ProductSpace) -> str:
        return self._region(product.factors)

    def _print_Member(self, member: Member) -> str:
        given = rf" \mid {self.listed(member.values)}" if member.values else ""
        return applied(self.glossary[member], self.listed(member.variables) + given)

    def _print_Sample(self, node: Sample) -> str:
        return rf"{self._operand(node.member)}^{{\otimes {self.script(node.size)}}}"

    def _print_OfSamples(self, node: OfSamples) -> str:
        # The constructor would fold the samples back into `node`.
        return self._print(Expr.__new__(type(node.single), *node.operands, node.single.over))

    def _print_Distance(self, node: Distance) -> str:
        p, q = map(self._operand, node.sides)
        over = "" if isinstance(node.pair, OfSamples) else self._over(node.pair, node.pair.p)
        return applied(_DISTANCES[node.kind] + over, f"{p} : {q}")

    def _print_GeodesicDistance(self, node: Any) -> str:
        points = ", ".join(bracketed(self.listed(point)) for point in node.points)
        given = f"; {self.listed(node.constants)}" if node.constants else ""
        return applied(r"d_{\mathrm{FR}}", points + given)

    def _print_At(self, node: At) -> str:
        function, point = node.expression, self._print(node.point)
        if isinstance(function, Symbol) and node.space in (getattr(function, "home", None) or ()):
            if len(function.home) == 1:
                return applied(self._print(function), point)
        elif tuple(getattr(function, "spaces", ())) == (node.space,):
            return applied(self._print(function), point)
        return applied(self.base(function), f"{self._print(node.space)} = {point}")

    def _print_Empirical(self, node: Empirical) -> str:
        data = self.listed(node.data)
        return self._notation(Empirical, rf"\hat{{t}}\left[{data}\right]", data)

    def _print_SpaceIntegral(self, node: SpaceIntegral) -> str:
        integrand, region = self.factor(node.integrand), self._region(node.over)
        if node.is_abstract:
            usual = rf"\int_{{{region}}} {integrand}"
        elif any(member.discrete for member in node.integrand.atoms(Member)):
            usual = rf"\sum_{{{self.listed(node.over)}}} {integrand}"
        else:
            usual = r"\int " * len(node.over) + integrand + "".join(map(self.differential, node.over))
        return self._notation(SpaceIntegral, usual, integrand, region)

    def _print_Mass(self, node: Mass) -> str:
        if _as_integral(node):
            return self._print(node.definition())
        density = self._operand(node.density)
        return self._notation(
            Mass, self.glossary.unused(f"c_{{{density}}}", rf"\mathrm{{c}}_{{{density}}}"), density
        )

    def _print_Mean(self, node: Mean) -> str:
        if _as_integral(node):
            return self._print(node.definition())
        function, weight = self._print(node.function), self._operand(node.weight)
        left, right = (r"\left", r"\right") if is_tall(function) else ("", "")
        return self._notation(
            Mean, rf"{left}\langle {function} {right}\rangle_{{{weight}}}", function, weight
        )

    def _print_Deviation(self, node: Deviation) -> str:
        return self._divergence(node, "I")

    def _print_Renyi(self, node: Renyi) -> str:
        return self._divergence(node, "R")

    def _divergence(self, node: Deviation | Renyi, letter: str) -> str:
        order, p, q = self.script(node.order), self._operand(node.p), self._operand(node.q)
        over = self._over(node, node.p) or self._over(node, node.q)
        usual = applied(f"{letter}_{{{order}}}{over}", f"{p} : {q}")
        return usual if over else self._notation(type(node), usual, order, p, q)

    def _print_Entropy(self, node: Entropy) -> str:
        density, over = self._operand(node.density), self._over(node, node.density)
        usual = applied(self.glossary.unused("H", r"\mathrm{H}") + over, density)
        return usual if over else self._notation(Entropy, usual, density)

    def _print_Variation(self, node: Variation) -> str:
        sign = self.glossary.unused(r"\delta", r"\boldsymbol{\delta}")
        if not hasattr(node.unknown, "spaces"):
            sign = r"\partial"
        unknown = self._print(node.unknown)
        usual = rf"\frac{{{sign}}}{{{sign} {unknown}}} {self.base(node.functional)}"
        return self._notation(Variation, usual, self._print(node.functional), unknown)

    def _print_Component(self, node: Component) -> str:
        letter, upper, lower = node.args
        above, below = (r"\,".join(map(self._print, indices)) for indices in (upper, lower))
        return spell_phrase(letter.name) + f"^{{{above}}}{{}}" * bool(above) + f"_{{{below}}}" * bool(below)

    def _print_Tuple(self, things: Tuple) -> str:
        return bracketed(self.listed(things))


def _has_usual_domain(node: Functional, density: Expr) -> bool:
    return not node.is_abstract or home_spaces(density) == set(node.over)


def _as_integral(node: Mass | Mean) -> bool:
    """Whether the weight is too large for a subscript, or does not tell what is integrated."""
    weight = node.density if isinstance(node, Mass) else node.weight
    small = all(isinstance(part, Symbol | Member | Empirical | Named) for part in Mul.make_args(weight))
    long_data = any(len(empirical.data) > 4 for empirical in weight.atoms(Empirical))
    return not small or long_data or not _has_usual_domain(node, weight)


def _decimal(printed: str) -> str:
    parts = DECIMAL.fullmatch(printed)
    assert parts
    digits, _, power = parts["number"].lower().partition("e")
    dots, percent = r"\ldots" * bool(parts["truncated"]), r"\%" * bool(parts["percent"])
    return digits + dots + (rf" \cdot 10^{{{int(power)}}}" if power else "") + percent
