"""`symign verify FILE...`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import symign
from symign.cli.papers import judge_papers, plan_papers
from symign.cli.reporting import Results, Settings, progress, report
from symign.reports.displays import PREAMBLE
from symign.reports.paper_terminal import paper_summary
from symign.reports.records import record_of
from symign.reports.terminal import summary
from symign.runtime.errors import InputError
from symign.verification.findings import Finding
from symign.verification.running import run_each, shipped
from symign.verification.verify import check_settings

_PAPERS = (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd")


def run(files: tuple[Path, ...], **options: Any) -> int:
    """Verify and report, and return the exit status."""
    settings = Settings(**options)
    check_settings(settings.digits, settings.timeout)
    paths = list({path.absolute(): path for path in files}.values()) or shipped()
    papers = [path for path in paths if _is_paper(path)]
    scripts = [path for path in paths if path not in papers]
    if (settings.assume or settings.define) and not papers:
        raise InputError("--assume and --define apply to a paper or to -e: a derivation states its own")
    settings.check_outputs(paths)
    if settings.latex and not files:
        _check_not_a_paper(settings.latex)
    tasks = plan_papers(papers, settings.assume, settings.define, settings.workers, settings.timeout)
    # A file that a paper includes is an input too.
    settings.check_outputs(sorted({Path(task.record.file) for paper in tasks for task in paper}))

    findings = _derive(scripts, settings) if scripts else []
    records = {path: list(map(record_of, found)) for path, found in zip(scripts, findings, strict=True)}
    if papers:
        with progress("Checking") as on_progress:
            judged = judge_papers(tasks, settings.workers, settings.timeout, settings.digits, on_progress)
        for path, found in zip(papers, judged, strict=True):
            records[path] = [record.in_a_paper(settings.strict) for record in found]
    derived = [finding for found in findings for finding in found]
    read = [record for path in papers for record in records[path]]

    def text(columns: int) -> str:
        parts = [summary(derived, columns)] if scripts else []
        return "\n\n".join(parts + ([paper_summary(read, columns, settings.everything)] if papers else []))

    title = ", ".join(path.name for path in paths)
    ordered = [record for path in paths for record in records[path]]
    return report(Results(title, ordered, derived, read if papers else None), text, settings)


def _is_paper(path: Path) -> bool:
    if path.is_dir():
        raise InputError(f"{path} is a folder: name the files in it, as in {path / '*.tex'}")
    if path.suffix.lower() not in (".py", *_PAPERS):
        raise InputError(
            f"expected a paper (.tex or .md) or a derivation (.py), not {path}. For one formula, use -e"
        )
    return path.suffix.lower() in _PAPERS


def _check_not_a_paper(path: Path) -> None:
    """`symign verify --latex paper.tex` is an easy slip for checking that paper."""
    text = path.read_bytes() if path.exists() else b""
    if rb"\begin{document}" in text and not text.replace(b"\r", b"").startswith(PREAMBLE.encode()):
        raise InputError(
            f"--latex names the report, which would replace the document {path}. "
            f"To check that document, run: symign verify {path}"
        )


def _derive(scripts: Sequence[Path], settings: Settings) -> list[list[Finding]]:
    # Loaded once here, the whole library is inherited by every worker.
    for name in dir(symign):
        getattr(symign, name)
    with progress("Verifying") as on_progress:
        return run_each(scripts, settings.workers, settings.timeout, settings.digits, on_progress)
