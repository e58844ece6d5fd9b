import json
import os
import subprocess
import sys
from dataclasses import replace

import mpmath
import pytest

from symign.cli import papers

PAPER = r"""\documentclass{article}
\begin{document}
Clearly
\[ (x + 1)^2 = x^2 + 2 x + 1 \]
and
\[ \int_0^1 x^2 \, dx = \frac{1}{2} \]
while
\[ \mystery{x} + 1 = 2 x + \mystery{y} \]
\end{document}
"""
DERIVATION = 'import symign as si\npaper = si.Derivation("One")\npaper.claim("a", si.Equal(1, 1))\n'


@pytest.fixture
def symign(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)

    def run(*arguments):
        command = [sys.executable, "-m", "symign", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)

    return run


def test_spawned_workers_give_the_same_report(symign, tmp_path):
    """Systems other than Linux start their workers so."""
    (tmp_path / "one.py").write_text(DERIVATION)
    code = (
        "import multiprocessing, symign.runtime.workers as workers; from symign.cli.commands import main;"
        "workers._PROCESSES = multiprocessing.get_context('spawn'); main()"
    )
    arguments = ["verify", "paper.tex", "one.py", "--json", "--jobs=1", "--timeout=60"]
    spawned = subprocess.run([sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True)
    assert json.loads(spawned.stdout) == json.loads(symign(*arguments).stdout)


def test_findings_come_before_totals(symign):
    run = symign("verify", "paper.tex")
    assert run.returncode == 1
    assert run.stdout.startswith("paper.tex:6: refuted")
    assert "Checked 2 of 3: 1 refuted, 1 proved.\nNot checked 1 of 3: 1 skipped." in run.stdout


def test_mixed_files_keep_their_order_however_many_jobs(symign, tmp_path):
    (tmp_path / "one.py").write_text(DERIVATION)
    (tmp_path / "notes.md").write_text("Clearly\n\n$$(y - 1)(y + 1) = y^2 - 1$$\n")
    call = ["verify", "paper.tex", "one.py", "notes.md", "--json", "--html=out.html", "--latex=out.tex"]
    serial, parallel = (symign(*call, f"--jobs={jobs}") for jobs in (1, 3))
    assert serial.stdout == parallel.stdout
    assert [
        (claim["file"], claim["line"], claim["status"]) for claim in json.loads(serial.stdout)["claims"]
    ] == [
        ("paper.tex", 4, "proved"),
        ("paper.tex", 6, "refuted"),
        ("paper.tex", 8, "skipped"),
        ("one.py", 3, "proved"),
        ("notes.md", 3, "proved"),
    ]
    assert (tmp_path / "out.html").read_text("utf-8").count("<article") == 5
    assert "As understood" in (tmp_path / "out.tex").read_text("utf-8")


def test_strict_fails_an_inferred_condition_until_it_is_stated(symign, tmp_path):
    (tmp_path / "notes.md").write_text(r"Clearly $$\sqrt{\sigma^2} + 1 = 1 + \sigma$$")
    calls = [[], ["--strict"], ["--strict", "--assume", r"\sigma > 0"]]
    assert [symign("verify", "notes.md", *call).returncode for call in calls] == [0, 1, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="the patch reaches only a forked worker")
def test_a_worker_that_dies_costs_one_item(tmp_path, monkeypatch):
    (tmp_path / "paper.tex").write_text(PAPER)
    judge = papers.judge
    monkeypatch.setattr(
        papers, "judge", lambda item, *rest: os._exit(9) if item.line == 4 else judge(item, *rest)
    )
    tasks = papers.plan_papers([tmp_path / "paper.tex"], [], [], 1, 60)
    ((lost, refuted, _),) = papers.judge_papers(tasks, 1, 60, 30, lambda done, total: None)
    assert lost == replace(tasks[0][0].record, reason="its process ended with exit status 9")
    assert (lost.status, refuted.status) == ("undecided", "refuted")


def test_claims_on_the_command_line(symign):
    claims = ["-e", r"\int_0^\infty f(x)\,dx = 1", "-e", "f(0) = 1"]
    run = symign("verify", *claims, "--define", "f(x) = a e^{-a x}", "--assume", "a > 0", "--json")
    assert run.returncode == 1
    assert [claim["status"] for claim in json.loads(run.stdout)["claims"]] == ["proved", "refuted"]


def test_a_chain_is_shown_whole(symign):
    (claim,) = json.loads(symign("verify", "-e", "0 < e^x < 2 e^x", "--json").stdout)["claims"]
    assert claim["latex"] == r"0 < e^{x}, \qquad e^{x} < 2 e^{x}"


def test_evaluate(symign):
    run = symign("evaluate", r"-\int_0^\infty e^{-a x^2} dx", "--define", "a = 2", "--digits", "40")
    with mpmath.workdps(60):
        assert run.stdout.strip() == mpmath.nstr(-mpmath.sqrt(mpmath.pi / 8), 40, strip_zeros=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "absent.tex"], "absent.tex"),
        (["verify", "paper.pdf"], "expected a paper"),
        (["verify", "paper.tex", "-e", "1 = 1"], "not both"),
        (["verify", "paper.tex", "--html", "paper.tex"], "is an input"),
        (["verify", "--latex", "paper.tex"], "would replace"),
        (["verify", "-e", r"1 = \mystery"], "mystery"),
        (["evaluate", "x + 1"], "needs a value for x"),
    ],
)
def test_a_wrong_call_is_explained_and_harms_nothing(symign, tmp_path, arguments, cause):
    run = symign(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr and "Traceback" not in run.stderr
    assert (tmp_path / "paper.tex").read_text() == PAPER
