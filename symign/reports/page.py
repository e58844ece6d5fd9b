"""Records as one HTML page, which loads nothing and runs no script."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from importlib.resources import files

from symign.notation.text import LETTERS
from symign.reports.coverage import commonest_reasons
from symign.reports.records import Record
from symign.verification.verdict import Status

try:
    from math_core import LatexError, LatexToMathML
except ImportError:
    _MATHML = None
else:
    _MATHML = LatexToMathML(allow_unreliable_rendering=True)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_ERRATUM = "erratum"
_KINDS = (
    Status.REFUTED,
    Status.UNDECIDED,
    _ERRATUM,
    Status.PROVED,
    Status.CONFIRMED,
    Status.SKIPPED,
    Status.DEFINITION,
)
_LONGEST_FORMULA = 20_000


def page(records: Sequence[Record], title: str, totals: Sequence[str]) -> str:
    """What fails comes first, and the rest is grouped by status, in the order of the files."""
    counts = Counter(map(_kind, records))
    kinds = [kind for kind in _KINDS if counts[kind]]
    filters = (
        f'<label class="{kind}"><input type="checkbox" id="show-{kind}" checked> '
        f"{kind} <b>{counts[kind]}</b></label>"
        for kind in kinds
    )
    hiding = (f"body:has(#show-{kind}:not(:checked)) article.{kind} {{ display: none }}" for kind in kinds)
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>symign: {escape(title)}</title>",
        "<style>",
        files("symign.reports").joinpath("page.css").read_text("utf-8"),
        *hiding,
        f"</style>\n</head>\n<body>\n<h1>{escape(title)}</h1>",
        *(f'<p class="total">{escape(line)}</p>' for line in totals),
        _reasons(records),
        "<p>Formulas are shown as LaTeX. With the package math-core installed, they are typeset.</p>"
        * (_MATHML is None),
        '<form aria-label="Statuses to show">',
        *filters,
        "</form>\n<main>",
        *map(_article, sorted(records, key=lambda record: (record.passed, _KINDS.index(_kind(record))))),
        "</main>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _kind(record: Record) -> str:
    if record.correction is None:
        return record.status
    if record.passed:
        return _ERRATUM
    return Status.REFUTED if record.correction.status is Status.REFUTED else Status.UNDECIDED


def _reasons(records: Sequence[Record]) -> str:
    rows = "".join(
        f"<dt>{count} like</dt><dd>{escape(f'{one.place}: {one.reason}')}</dd>"
        for count, one in commonest_reasons(records)
    )
    return (
        rows
        and f"<details><summary>The commonest reasons for not checking</summary><dl>{rows}</dl></details>"
    )


def _article(record: Record) -> str:
    status = str(record.status) + " under an inferred condition" * (record.inferred and record.status.holds)
    rows = [
        ("note", escape(record.note)),
        ("as written", record.written and f"<code>{escape(record.written)}</code>"),
    ]
    if record.correction is None:
        rows += _form("as understood", record)
    else:
        status = _ERRATUM + " not established" * (not record.passed)
        rows += _form(f"as printed, {record.status}", record)
        rows += _form(f"corrected, {record.correction.status}", record.correction)
    heading = f"<b>{status}</b> {escape(record.label)} <small>{escape(record.place)}</small>"
    body = "".join(f"<dt>{name}</dt><dd>{markup}</dd>" for name, markup in rows if markup)
    return f'<article class="{_kind(record)}"><h2>{heading}</h2><dl>{body}</dl></article>'


def _form(name: str, record: Record) -> list[tuple[str, str]]:
    details = [(heading, escape(_in_greek(text, record.latex))) for heading, text in record.details()]
    return [(name, "".join(f"<div>{_formula(tex)}</div>" for tex in record.formulas)), *details]


def _in_greek(text: str, formula: str) -> str:
    """The formula's own Greek symbols as letters. A function that shares such a name keeps it."""
    commands = set(re.findall(r"\\[A-Za-z]+", formula))
    letters = {command[1:]: letter for letter, command in LETTERS.items() if command in commands}
    return re.sub(
        r"(?<![\w\\])[A-Za-z]+(?![(A-Za-z]| function)", lambda word: letters.get(word[0], word[0]), text
    )


def _formula(tex: str) -> str:
    """MathML where the converter is installed and can set the formula, or else its LaTeX as text."""
    if _MATHML is not None and len(tex) <= _LONGEST_FORMULA:
        with suppress(LatexError):
            return _MATHML.convert_with_local_state(tex, displaystyle=True)
    return f"<code>{escape(tex)}</code>"
