"""A document as its passages, in reading order."""

import re
from dataclasses import replace
from pathlib import Path

from symign.documents.source.files import Files
from symign.documents.source.markdown import MarkdownReader
from symign.documents.source.parts import Math, Passage, Prose
from symign.documents.source.tex import TexReader
from symign.documents.statements.atoms import RELATIONS

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".rmd", ".qmd")
_SIGNS = {"+", "-", "\\times", "\\cdot"}
_BLANKS = {" ", "&", "\\\\", "\\quad", "\\qquad", "\\,", "\\;", "\\ ", "\\nonumber", "\\notag"}
_PERCENT = re.compile(r" ?(?:\\?%|per ?cent\b)")
_MOST_JOINED = 20_000


def passages(path: str | Path) -> list[Passage]:
    """Prose, formulas, hints and boundaries, with includes followed and the author's macros expanded.

    An include that is missing or refused is a display without tokens, whose `problem` says so.
    """
    files = Files(path)
    if Path(path).suffix.lower() in MARKDOWN_SUFFIXES:
        return _rejoined(MarkdownReader(files.main).read())
    return _rejoined(TexReader(files).read())


def _rejoined(found: list[Passage]) -> list[Passage]:
    """With each side made whole that goes on in the next display, or with a % after its formula."""
    kept: list[Passage] = []
    for passage in found:
        is_parted = bool(kept) and isinstance(kept[-1], Prose) and not kept[-1].text.strip()
        at = len(kept) - 1 - is_parted
        earlier = kept[at] if at >= 0 else None
        if isinstance(passage, Math) and isinstance(earlier, Math) and _goes_on(earlier, passage):
            tokens = (*earlier.tokens, passage.tokens[0]._replace(text="\\\\"), *passage.tokens)
            kept[at:] = [replace(earlier, tokens=tokens, source=f"{earlier.source}\n{passage.source}")]
        else:
            if isinstance(passage, Prose) and _PERCENT.match(passage.text) and isinstance(earlier, Math):
                signs = [last._replace(text="\\%") for last in earlier.tokens[-1:] if last.text.isdigit()]
                kept[at] = replace(earlier, tokens=(*earlier.tokens, *signs))
            kept.append(passage)
    return kept


def _goes_on(earlier: Math, later: Math) -> bool:
    if any(
        math.problem or not math.is_display or len(math.tokens) > _MOST_JOINED for math in (earlier, later)
    ):
        return False
    ending = [token.text for token in earlier.tokens[-12:] if token.text not in _BLANKS]
    texts = [token.text for token in later.tokens if token.text not in _BLANKS]
    if not ending or not texts:
        return False
    is_term = texts[0] in _SIGNS and (texts[0] != "-" or RELATIONS.keys().isdisjoint(texts))
    return is_term or (ending[-1] in _SIGNS and ending[-2:-1] not in (["^"], ["_"]))
