"""Anything that symign makes, as LaTeX: a fragment to paste, or a whole document."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

from sympy import Basic, Expr, Symbol

from symign.calculus.variational.optimum import FINITE, Optimum
from symign.core.claims import Equal
from symign.core.steps import Step
from symign.geometry.geometry import Geometry
from symign.geometry.tensors import Tensor
from symign.models.model import Model
from symign.notation.glossary import Glossary, Names
from symign.notation.printer import Printer, as_formula
from symign.notation.text import escape
from symign.reports.displays import FRAGMENT_WIDTH, PAGE_WIDTH, PREAMBLE, in_math
from symign.reports.prose import listed
from symign.reports.typeset import Typesetter, formula_of
from symign.runtime.errors import InputError, TooLargeError
from symign.verification.derivation import Derivation
from symign.verification.findings import Finding
from symign.verification.verdict import Verdict

_NARROWEST = 150


def latex(
    thing: Any,
    *,
    names: Names | None = None,
    document: bool = False,
    tag: str = "",
    label: str = "",
    title: str = "",
    preamble: str = "",
    width: float | None = None,
) -> str:
    r"""LaTeX for an expression, a claim, steps, an optimum, a verdict, a derivation or its findings.

    A formula or a tensor comes back for use in math mode, unless it gets a `tag` or a `label`. All else
    is for use in text. `names` maps symbols, expressions and notations to LaTeX of your own, and `preamble`
    can define it. Lines are broken to `width` points. A derivation is run, and `label` starts its labels.

    >>> from symign import Mean, Space
    >>> M = Space("M")
    >>> mean = Mean(M.function("f"), M.density("eta"))
    >>> print(latex(mean))
    \langle f \rangle_{\eta}
    >>> print(latex(mean, names={Mean: r"\mathbb{E}_{#2}[#1]", "eta": "w"}))
    \mathbb{E}_{w}[f]
    """
    for role, text in {"tag": tag, "label": label, "title": title, "preamble": preamble}.items():
        if not isinstance(text, str):
            raise InputError(f"{role} must be a string, not {text!r}")
    if width is None:
        width = PAGE_WIDTH if document else FRAGMENT_WIDTH
    if not isinstance(width, Real) or not width >= _NARROWEST:
        raise InputError(f"width must be a number of points, {_NARROWEST} or more, not {width!r}")
    parts = _parts(thing)
    try:
        printer = Printer(Glossary(_passages(parts), names))
        is_formula = isinstance(thing, Tensor) or (isinstance(parts[0], Basic) and len(parts) == 1)
        if is_formula and not (document or tag or label):
            return in_math(parts, printer, width)
        setter = Typesetter(printer, width)
        papers = {part.title for part in parts if isinstance(part, Finding)}
        if document and not title and len(papers) == 1:
            title = parts[0].title
        body = _body(setter, parts, tag, label, headed=len(parts) > 1 and papers != {title})
    except RecursionError:
        raise TooLargeError("the formula is nested too deeply to print") from None
    if constants := setter.prose.renamed_constants():
        body = f"\\noindent\\emph{{Notation:}} {listed(constants)}.\n\n{body}"
    if not document:
        only_a_display = body.startswith(r"\begin") and body.endswith(r"\end{align*}")
        return body if only_a_display else f"{{\\raggedright\n{body}\n\\par}}"
    heading = rf"\begin{{center}}\Large\bfseries {escape(title)}\end{{center}}" if title else ""
    blocks = [PREAMBLE, preamble, r"\begin{document}", heading, r"\raggedright", body, r"\end{document}"]
    return "\n".join(filter(None, blocks)) + "\n"


def for_sympy(thing: Any, nested: bool = False) -> str:
    """What `sympy.latex` shows, in math mode. Inside a larger formula, an operator comes in brackets."""
    if isinstance(thing, Derivation):
        return rf"\text{{{escape(repr(thing))}}}"
    if isinstance(thing, Tensor):
        return latex(thing, width=PAGE_WIDTH)
    printer = Printer(Glossary(_passages([thing])))
    if isinstance(thing, Basic):
        return printer.base(thing) if nested and isinstance(thing, Expr) else printer.doprint(thing)
    rows = (
        rf"& \text{{{escape(line)}}}" if isinstance(line, str) else f"& {printer.doprint(line)}"
        for line in _notebook_lines(thing)
    )
    return r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"


def for_notebook(thing: Any) -> str | None:
    """What a notebook shows. A derivation is not run just to be shown."""
    return None if isinstance(thing, Derivation) else rf"$\displaystyle {for_sympy(thing)}$"


def _notebook_lines(thing: Any) -> Iterator[Basic | str]:
    if isinstance(thing, Finding):
        yield thing.label
        for line in thing.lines:
            yield from _notebook_lines(line)
        yield from _notebook_lines(thing.correction) if thing.correction else ()
    elif isinstance(thing, Optimum):
        yield from (*thing.equations, thing.kind)
        yield from [f"provided that {FINITE}"] * thing.assumes_finite
        yield from ["provided that", *thing.assumed] * bool(thing.assumed)
    elif isinstance(thing, Verdict):
        yield from [] if thing.claim is None else [thing.claim]
        yield f"{thing.status}: {thing.reason}"
        yield from (f"provided: {text}" for text in thing.conditions)
        yield from filter(None, [str(thing.counterexample or ""), thing.diagnosis])
    else:
        yield from (thing.reason, as_formula(thing.formula))


def _parts(thing: Any) -> list[Any]:
    """What is to be set, as findings alone, or as results and formulas."""
    things = list(thing) if isinstance(thing, list | tuple) else [thing]
    things = [part for one in things for part in _stated(one)]
    parts = [part for one in things for part in (one.run() if isinstance(one, Derivation) else [one])]
    if not parts:
        raise InputError("there is nothing to export: the list or the derivation is empty")
    if len({isinstance(part, Finding) for part in parts}) > 1:
        raise InputError("derivations and findings cannot share a list with anything else: export them apart")
    return [
        part if isinstance(part, Finding | Optimum | Verdict | Step) else as_formula(part) for part in parts
    ]


def _stated(thing: Any) -> list[Any]:
    """A tensor, a model or a geometry as equations."""
    if isinstance(thing, Tensor):
        return thing.equations()
    if isinstance(thing, Geometry):
        return [Equal(Symbol("g"), thing.metric)]
    if isinstance(thing, Model):
        member = thing(*thing.parameters)
        return [Equal(member, member.at(member.variables))]
    return [thing]


def _body(setter: Typesetter, parts: list[Any], tag: str, label: str, headed: bool) -> str:
    if isinstance(parts[0], Finding):
        if tag:
            raise InputError("a derivation takes its tags from the labels of its claims, so leave out tag=")
        return setter.findings(parts, label or "eq:", headed)
    mark = setter.mark(tag, label)
    if not any(isinstance(part, Optimum | Verdict) for part in parts):
        return setter.lines(parts, mark)
    blocks = []
    for index, part in enumerate(parts, start=1):
        own = mark * (index == len(parts))
        if isinstance(part, Optimum):
            blocks.append(setter.optimum(part, own))
        else:
            blocks.append(
                setter.verdict(part, own) if isinstance(part, Verdict) else setter.lines([part], own)
            )
    return "\n\n".join(blocks)


def _passages(parts: list[Any]) -> list[list[Basic]]:
    if isinstance(parts[0], Finding):
        # A printed form and its correction may well declare the same letter differently.
        entries = [one for part in parts for one in (part, part.correction) if one]
        return [[formula for line in one.lines for formula in _formulas(line)] for one in entries]
    return [[formula for part in parts for formula in _formulas(part)]]


def _formulas(part: Any) -> Iterator[Basic]:
    if isinstance(part, Optimum):
        yield from (*part.equations, *part.assumed, *(step.formula for step in part.steps))
    elif (formula := formula_of(part)) is not None:
        yield formula
    if isinstance(part, Verdict):
        yield from part.assumed
