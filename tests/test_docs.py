"""The examples in the manual and in the docstrings run, and print what they say."""

import doctest
import inspect
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import symign

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLES = [page for page in PAGES if re.search("```(pycon|console)", page.read_text("utf-8"))]
MODULES = [file for file in sorted(ROOT.glob("symign/**/*.py")) if ">>>" in file.read_text("utf-8")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FENCE = re.compile(r'(?ms)^```(?P<language>\w*)(?: title="(?P<file>[^"]+)")?\n(?P<body>.*?)^```$')


def shell(command):
    done = subprocess.run([sys.executable, "-m", *shlex.split(command)], capture_output=True, text=True)
    print(done.stdout + done.stderr)


def as_doctest(fence):
    """A block with a title is a file to write, and a console block holds calls of the command."""
    if fence["file"]:
        return f">>> _ = Path({fence['file']!r}).write_text({fence['body']!r}, 'utf-8')\n"
    if fence["language"] == "console":
        calls = re.sub(r"(?m)^\$ (.*)", lambda line: f">>> shell({line[1]!r})", fence["body"])
        return re.sub(r"\n+", "\n", calls)
    return fence["body"] if fence["language"] == "pycon" else ""


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(map(as_doctest, FENCE.finditer(page.read_text("utf-8"))))
    names = {"shell": shell, "Path": Path}
    examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert results.attempted and not results.failed


@pytest.mark.parametrize("file", MODULES, ids=lambda file: file.stem)
def test_docstrings(file):
    module = import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
    results = doctest.testmod(module, optionflags=FLAGS)
    assert results.attempted and not results.failed


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`]*`", "", FENCE.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([^)]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_reference_has_every_public_name_with_its_arguments():
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/reference.md").read_text("utf-8"))
    listed = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", " ".join(first_cells)))
    assert set(listed) == set(symign.__all__)
    for name, arguments in listed.items():
        if arguments:
            actual = [one for one in inspect.signature(getattr(symign, name)).parameters if one != "timeout"]
            assert re.findall(r"(?:^|, )\*?(\w+)", arguments) == actual, name
