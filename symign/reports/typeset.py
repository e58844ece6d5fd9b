"""Results, verdicts and findings as LaTeX for use in text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from sympy import Basic, postorder_traversal

from symign.calculus.variational.optimum import FINITE, Optimum
from symign.core.claims import Claim, Equal
from symign.core.expressions import Named
from symign.core.steps import Step
from symign.notation.printer import Printer, as_formula
from symign.notation.text import escape
from symign.reports.displays import Row, display
from symign.reports.outcomes import outcome, tally
from symign.reports.prose import Prose, listed, sentence
from symign.verification.findings import Finding
from symign.verification.verdict import Verdict

_LONGEST_TAG = 24


class _Definition(Claim):
    sign = ":="


class Typesetter:
    """Sets the parts of one document, and keeps their labels apart."""

    def __init__(self, printer: Printer, width: float) -> None:
        self.printer = printer
        self.width = width
        self.prose = Prose(printer, width)
        self._labels: set[str] = set()
        self._meanings: dict[str, Basic] = {}

    def mark(self, tag: str, label: str, primed: bool = False) -> str:
        r"""The `\tag` and `\label` of a row."""
        text = re.sub(r"^\((.+)\)$", r"\1", tag)
        text = escape(text if len(text) <= _LONGEST_TAG else text[:_LONGEST_TAG] + "…") + "$'$" * primed
        if not label:
            return rf" \tag{{{text}}}" * bool(tag)
        key = stem = slug(label)
        while key in self._labels:
            key = f"{stem}-{len(self._labels)}" if key == stem else f"{key}x"
        self._labels.add(key)
        number = rf"\tag{{{text}}}" if tag else r"\refstepcounter{equation}\tag{\theequation}"
        return rf" {number}\label{{{key}}}"

    def lines(self, lines: Sequence[Step | Verdict | Basic], mark: str = "") -> str:
        """One display. The mark goes on the last claim, or on the last formula if none was verified."""
        shown = [(line, formula) for line in lines if (formula := formula_of(line)) is not None]
        verdicts = [index for index, (line, _) in enumerate(shown) if isinstance(line, Verdict)]
        last = verdicts[-1] if verdicts else len(shown) - 1
        rows = list(self._definitions([formula for _, formula in shown]))
        for index, (line, formula) in enumerate(shown):
            words = self.prose.reason(line.reason, formula) if isinstance(line, Step) and line.reason else ""
            if isinstance(line, Verdict) and not line and len(verdicts) > 1:
                words = rf"\emph{{The next line is {line.status}.}}"
            own = mark * (index == last)
            if isinstance(formula, Equal) and formula.lhs == formula.rhs and rows and not words:
                above = rows[-1]
                # The line above has already arrived at exactly this formula.
                if isinstance(above.formula, Equal) and above.formula.rhs == formula.lhs:
                    rows[-1] = Row(above.formula, above.words, above.mark + own)
                    continue
            rows.append(Row(formula, words, own))
        return display(rows, self.printer, self.width) if rows else ""

    def _definitions(self, formulas: list[Basic]) -> Iterator[Row]:
        """A row for each name that is new, or that has come to mean something else."""
        for node in (node for formula in formulas for node in postorder_traversal(formula)):
            if isinstance(node, Named) and self._meanings.get(node.name) != node.value:
                self._meanings[node.name] = node.value
                if Equal(node, node.value) not in formulas:
                    yield Row(_Definition(node, node.value), "", "")

    def optimum(self, best: Optimum, mark: str) -> str:
        results = [
            equation for equation in best.equations if all(step.formula != equation for step in best.steps)
        ]
        assumed = [*[FINITE] * best.assumes_finite, *map(self.prose.math, best.assumed)]
        conditions = _remark("Conditions", [*self.prose.domain(best.equations), *assumed])
        value = [] if best.value is None else [Step("the value there", best.value)]
        value = [
            step
            for step in value
            if all(step.formula not in (s.formula, *s.formula.args[1:2]) for s in best.steps)
        ]
        parts = [
            self.lines([*best.steps, *results], mark),
            self.lines(value),
            sentence(best.kind),
            conditions,
        ]
        return "\n".join(filter(None, parts))

    def verdict(self, verdict: Verdict, mark: str) -> str:
        status = rf"\textbf{{{verdict.status.capitalize()}.}}"
        remarks = self._remarks([verdict], verdict, explained=True)
        return "\n".join(filter(None, [self.lines([verdict], mark), status, *remarks]))

    def findings(self, findings: Sequence[Finding], prefix: str, headed: bool) -> str:
        """Each derivation in turn. With `headed`, each begins with its title."""
        papers = [list(group) for _, group in groupby(findings, lambda one: (one.title, one.source))]
        blocks: list[str] = []
        for paper in papers:
            blocks += [rf"\section*{{\raggedright {escape(paper[0].title)}}}"] * headed
            blocks += self._overview(paper)
            start = f"{prefix}{slug(paper[0].title)}:" if len(papers) > 1 else prefix
            for section, group in groupby(paper, lambda one: one.section):
                blocks += [rf"\subsection*{{\raggedright {escape(section)}}}"] * bool(section)
                blocks += [self._finding(finding, start + slug(finding.label)) for finding in group]
        return "\n\n".join(blocks)

    def _overview(self, paper: list[Finding]) -> Iterator[str]:
        if paper[0].source:
            yield rf"\noindent\emph{{{sentence(paper[0].source)}}}"
        if len(paper) > 1:
            failed = [escape(one.label) for one in paper if not one.passed]
            errata = [escape(one.label) for one in paper if one.passed and one.correction]
            parts = [
                sentence(tally(paper)),
                _remark("In need of attention", failed),
                _remark("Errata", errata),
            ]
            yield r"\smallskip\noindent " + " ".join(filter(None, parts))

    def _finding(self, finding: Finding, label: str) -> str:
        heading = rf"\textbf{{{escape(finding.label)}}}\quad\textsf{{[{outcome(finding)}]}}"
        parts = [rf"\par\addvspace{{\bigskipamount}}\noindent {heading}\quad {sentence(finding.note)}"]
        if finding.correction is None:
            parts += self._body(finding, self.mark(finding.label, label))
        else:
            parts += [r"\par\nopagebreak\smallskip\noindent\emph{As printed.}"]
            parts += self._body(finding, self.mark(finding.label, label))
            parts += [r"\par\smallskip\noindent\emph{Correction.}"]
            parts += self._body(
                finding.correction, self.mark(finding.label, f"{label}:corrected", primed=True)
            )
        return "\n".join(filter(None, parts))

    def _body(self, finding: Finding, mark: str) -> list[str]:
        return [
            self.lines(finding.lines, mark),
            *self._remarks(finding.lines, finding.verdict, not finding.verdict),
        ]

    def _remarks(self, lines: Sequence[Step | Verdict], verdict: Verdict, explained: bool) -> Iterator[str]:
        formulas = [formula for line in lines if (formula := formula_of(line)) is not None]
        if explained and not verdict.counterexample:
            yield sentence(verdict.reason)
        if members := self.prose.members(formulas):
            yield f"Here {listed(members)}."
        claims = [line.claim for line in lines if isinstance(line, Verdict) and line.claim is not None]
        conditions = dict.fromkeys([*self.prose.domain(claims), *self.prose.conditions(verdict)])
        yield _remark("Conditions", list(conditions))
        if verdict.counterexample:
            yield r"\par\smallskip\noindent\emph{Counterexample.}"
            yield self.prose.counterexample(verdict.counterexample)
        yield sentence(verdict.diagnosis)


def formula_of(line: Step | Verdict | Basic) -> Basic | None:
    if isinstance(line, Verdict):
        return line.claim
    return as_formula(line.formula if isinstance(line, Step) else line)


def slug(text: str) -> str:
    r"""`text` in characters that are safe in a `\label`."""
    named = (c if c.isascii() else f"-{unicodedata.name(c, 'u').split()[-1].lower()}-" for c in text)
    return re.sub(r"[^A-Za-z0-9:._]+", "-", "".join(named)).strip("-") or "x"


def _remark(heading: str, phrases: list[str]) -> str:
    return rf"\emph{{{heading}:}} {'; '.join(phrases)}." if phrases else ""
