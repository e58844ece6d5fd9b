import os
import random
import shutil
import subprocess
from html import escape
from html.parser import HTMLParser

import pytest
import sympy

import symign as si
from symign.reports import page as pages
from symign.reports.coverage import commonest_reasons, totals
from symign.reports.paper_latex import document
from symign.reports.paper_terminal import paper_summary
from symign.reports.records import Record
from symign.verification.verdict import Status

AWKWARD = (
    '</code><script>alert(1)</script> \\input{absent} \\end{document} $ } % # & _ ^^5c ~ \x1b[2J \x00 数 "'
)


def record(status, reason="", line=1, strict=False, **fields):
    return Record("paper.tex", line, "", Status(status), reason, **fields).in_a_paper(strict)


def awkward(status, text=AWKWARD, latex=None):
    latex = latex or si.latex(sympy.Symbol(text) + 1)
    words = dict.fromkeys(["note", "written", "diagnosis", "counterexample"], text)
    return Record(text, 1, text, status, text, formulas=(latex,), conditions=(text,), **words)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_totals_count_what_was_not_checked():
    statuses = ["proved"] * 3 + ["refuted", "undecided"] + ["skipped"] * 4 + ["definition"] * 2
    assert totals([record(status) for status in statuses]) == [
        "Checked 4 of 9: 1 refuted, 3 proved.",
        "Not checked 5 of 9: 1 undecided, 4 skipped.",
        "Besides these, 2 read as definitions.",
    ]
    assert "nothing was checked" in totals([])[0]


def test_reasons_that_differ_only_in_names_are_counted_together():
    reasons = ["it is too long", "f is not defined: define f", r"\phi is not defined: define \phi"]
    records = [record("skipped", reason, line) for line, reason in enumerate(reasons)]
    assert [(count, one.line) for count, one in commonest_reasons(records)] == [(2, 1), (1, 0)]


@pytest.mark.parametrize(
    ("status", "inferred", "passes", "passes_strictly"),
    [
        ("proved", False, True, True),
        ("proved", True, True, False),
        ("undecided", False, True, False),
        ("skipped", False, True, True),
        ("definition", False, True, True),
        ("refuted", False, False, False),
    ],
)
def test_what_fails_a_paper(status, inferred, passes, passes_strictly):
    assert record(status, inferred=inferred).passed == passes
    assert record(status, inferred=inferred, strict=True).passed == passes_strictly


def test_a_paper_cannot_write_to_the_terminal():
    text = paper_summary([awkward(status) for status in Status], 100, True)
    assert "\x1b[2J" not in text and "\x00" not in text


@pytest.mark.parametrize("converter", [pages._MATHML, None])
def test_text_stays_text_in_the_page(converter, monkeypatch):
    monkeypatch.setattr(pages, "_MATHML", converter)
    found = Page(pages.page([awkward(status) for status in Status], AWKWARD, [AWKWARD]))
    assert "script" not in dict(found.tags)
    assert not any({"src", "href"} & set(attributes) for _, attributes in found.tags)
    assert "<script>alert(1)</script>" in found.text
    kinds = {attributes["class"] for tag, attributes in found.tags if tag == "article"}
    assert {attributes["id"] for tag, attributes in found.tags if tag == "input"} == {
        f"show-{k}" for k in kinds
    }


def test_formulas_are_set_as_mathml():
    pytest.importorskip("math_core")
    assert "<mfrac>" in pages.page([record("proved", formulas=(r"\frac{1}{2} < 1",))], "", [])


CLICKS = """<script>onload = () => {
  const page = frames[0].document;
  const shown = () => [...page.querySelectorAll("article")]
    .filter(one => one.offsetHeight).map(one => one.className);
  const seen = ["proved", "refuted", "proved"]
    .map(kind => (page.querySelector("label." + kind).click(), shown()));
  document.body.textContent = seen.join(" | ");
}</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_filter_hides_and_shows_each_status(tmp_path):
    report = pages.page([record(status) for status in ("proved", "skipped", "refuted", "proved")], "", [])
    (tmp_path / "frame.html").write_text(f'{CLICKS}<iframe srcdoc="{escape(report)}"></iframe>', "utf-8")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{part}" for part in quiet)]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        "chromium",
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "frame.html").as_uri(),
    ]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "refuted,skipped | skipped | proved,proved,skipped" in run.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_document_compiles_whatever_the_paper_holds(tmp_path):
    chance = random.Random(0)
    alphabet = [*map(chr, range(0x300, 0x330)), *map(chr, range(256)), *"αβ₁²ℝ𝒩→≤数", r"\foo"]
    texts = [AWKWARD, "x" * 50_000, *("".join(chance.choices(alphabet, k=40)) for _ in range(60))]
    records = [awkward(chance.choice(list(Status)), text) for text in texts]
    records.append(awkward(Status.PROVED, latex=r"\sqrt{" * 300 + "x" + "}" * 300))
    (tmp_path / "report.tex").write_text(document([], records), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-600:]


def test_a_page_writes_the_formulas_own_symbols_in_greek():
    record = Record(
        "a.tex", 1, "", Status.REFUTED, "", formulas=(r"\gamma = 1",), diagnosis="gamma(gamma_0) or beta"
    )
    assert "gamma(γ_0) or beta" in pages.page([record], "", [])
