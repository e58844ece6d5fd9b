"""Reads a paper in order, and lists what there is to judge."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from symign.documents.items import REFUSALS, Doubt, Item, Link
from symign.documents.plans import wording
from symign.documents.plans.context import Context
from symign.documents.plans.doubts import Setting
from symign.documents.plans.hints import apply_hint
from symign.documents.plans.kernels import against_kernel, remember_kernel, subject_of
from symign.documents.plans.linking import Linker
from symign.documents.plans.naming import carry, defined_name
from symign.documents.plans.sides import Reader
from symign.documents.plans.versions import ORDERS
from symign.documents.source.parts import Boundary, Hint, Math, Passage, Prose
from symign.documents.source.passages import passages
from symign.documents.statements.chains import Chain, chains
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import ReadError, Tokens, split
from symign.notation.reading.names import whole_name
from symign.notation.reading.scope import Scope
from symign.notation.reading.tokens import Token, tokenize, written
from symign.runtime.deadline import within
from symign.runtime.errors import InputError
from symign.verification.verdict import Status, Verdict

_SECONDS_A_FORMULA = 10.0
_LONGEST_CLAUSE = 16
_LONGEST_SENTENCE = 400
_CONDITIONS = {*ORDERS, r"\ne", r"\in"}
_TENDING = (r"\to", r"\rightarrow", r"\gg", r"\ll", r"\approx")
_REMARK = re.compile(r"\\(?:\w*text\w*|mbox|tag)\*?\s*\{([^{}]*)")
_DECLARATION = Verdict(Status.DEFINITION, "a declaration, which is not carried forward")
_EXPLAINING = ("where", "with")


def plan(path: Path | str, assume: Sequence[str] = (), define: Sequence[str] = ()) -> list[Item]:
    """The items of a paper, in reading order. `assume` and `define` act as hints at its start."""
    context = Context(Scope())
    for verb, formulas in (("assume", assume), ("define", define)):
        for formula in formulas:
            try:
                apply_hint(context, verb, tokenize(formula))
            except InputError as error:
                raise InputError(f"cannot {verb} {formula}: {error}") from None
    return list(_Planner(passages(path), context).items())


class _Planner:
    def __init__(self, found: Sequence[Passage], context: Context) -> None:
        self._passages = found
        self._context = context
        # The hints that stand outside every exercise.
        self._general = context
        self._in_exercise = False
        self._section = ""
        self._sentence = ""
        self._order = ""
        self._last_side: Tokens = ()

    def items(self) -> Iterator[Item]:
        for place, passage in enumerate(self._passages):
            if isinstance(passage, Prose):
                self._read(passage)
            elif isinstance(passage, Boundary):
                self._cross(passage)
            elif isinstance(passage, Hint):
                yield from self._obey(passage)
            else:
                yield from self._formula(passage, place)

    def _read(self, prose: Prose) -> None:
        self._sentence = wording.last_sentence(self._sentence + prose.text)[-_LONGEST_SENTENCE:] + " "
        if wording.ends_paragraph(prose.text):
            self._context.end_paragraph()
        if any(map(str.isalpha, prose.text)):
            self._last_side = ()

    def _cross(self, boundary: Boundary) -> None:
        self._sentence, self._last_side = "", ()
        self._context.end_paragraph()
        if boundary.kind.endswith("section") and wording.names_exercise(boundary.title):
            boundary = replace(boundary, kind="exercise")
        if boundary.kind in ("item", "subsection", "theorem"):
            self._context.next_item()
        if boundary.kind in ("chapter", "section", "subsection", "exercise"):
            self._section = boundary.title
        if boundary.kind in ("chapter", "section", "exercise"):
            self._general = self._general if self._in_exercise else self._context
            self._context = self._general.following(boundary.kind == "chapter")
            self._in_exercise = boundary.kind == "exercise"

    def _obey(self, hint: Hint) -> Iterator[Item]:
        if hint.verb == "claim" and hint.tokens:
            math = Math(hint.tokens, True, hint.file, hint.line, source=written(hint.tokens))
            yield from self._guarded(math, Setting(is_claimed=True), ())
        elif hint.verb in ("claim", "skip"):
            self._order = hint.verb
        else:
            try:
                within(_SECONDS_A_FORMULA, partial(apply_hint, self._context, hint.verb, hint.tokens))
            except REFUSALS as error:
                verdict = Verdict(Status.UNDECIDED, f"a hint could not be followed: {error}")
                yield Item(
                    hint.file, hint.line, "", f"{hint.verb} {written(hint.tokens)}", self._section, verdict
                )

    def _formula(self, math: Math, place: int) -> Iterator[Item]:
        is_statement = math.is_display or (not math.problem and any(map(_states, chains(math.tokens))))
        if math.is_display:
            self._context.count_display()
        order, self._order = (self._order, "") if is_statement else ("", self._order)
        if is_statement and (order == "skip" or math.problem):
            reason = f"it could not be read: {math.problem}" if math.problem else "a hint says to skip it"
            yield self._item(math, Verdict(Status.SKIPPED, reason))
        elif is_statement:
            following = takewhile(_is_running, self._passages[place + 1 : place + 1 + _LONGEST_CLAUSE])
            parts = list(map(_in_words, following))
            after = "".join(parts[:1])
            is_open = not written(math.tokens).rstrip("\\; ").endswith(".") and not wording.opens_sentence(
                after
            )
            near, far = (wording.first_sentence(text) * is_open for text in (after, "".join(parts)))
            remarks = " ".join([self._sentence, *_REMARK.findall(written(math.tokens)), far])
            setting = Setting(self._sentence, near, math.is_display, order == "claim", remarks)
            yield from self._guarded(math, setting, self._clause_after(place))
        self._sentence = "" if math.is_display else f"{self._sentence}{_in_words(math)} "

    def _clause_after(self, place: int) -> list[Math]:
        """The formulas of a clause such as "where a = ... and b > 0", which speak of the one before."""
        found: list[Math] = []
        following = self._passages[place + 1 : place + 1 + _LONGEST_CLAUSE]
        if (
            not following
            or not isinstance(following[0], Prose)
            or not wording.opens_clause(following[0].text)
        ):
            return found
        for passage in following:
            if isinstance(passage, Math):
                found += [passage] * (not passage.problem)
                if passage.is_display:
                    break
            elif not isinstance(passage, Prose) or wording.ends_sentence(passage.text.lstrip()):
                break
        return found

    def _guarded(self, math: Math, setting: Setting, clause: Sequence[Math]) -> list[Item]:
        try:
            return within(_SECONDS_A_FORMULA, lambda: list(self._statements(math, setting, clause)))
        except REFUSALS as error:
            return [self._item(math, Verdict(Status.SKIPPED, f"it could not be read: {error}"))]

    def _statements(self, math: Math, setting: Setting, clause: Sequence[Math]) -> Iterator[Item]:
        found = chains(math.tokens)
        later = [one for one in found[1:] if one.lead in _EXPLAINING]
        for one in [*later, *(one for other in clause for one in chains(other.tokens))]:
            self._anticipate(one)
        if not any(one.relations for one in found):
            yield self._item(math, Verdict(Status.SKIPPED, "it states no relation"))
        for one in found:
            is_continued = bool(one.relations) and not one.sides[0]
            chain = replace(one, sides=(tuple(self._last_side), *one.sides[1:])) if is_continued else one
            for place, outcome in self._outcomes(chain, setting):
                relation = chain.relations[place]
                sides = chain.sides[place : place + 2] if place >= 0 else chain.sides
                signs = [relation] if place >= 0 else chain.relations
                item = self._item(math, outcome)
                source = written(_joined(sides, signs))
                yield replace(
                    item,
                    file=relation.file,
                    line=relation.line,
                    label=(chain.labels or ("",))[max(place, 0)] or item.label,
                    source=source,
                )
            self._last_side = chain.sides[-1]

    def _outcomes(self, chain: Chain, setting: Setting) -> Iterator[tuple[int, Link | Verdict]]:
        """Each with the place of its relation, or -1 if it speaks of the whole chain."""
        if not chain.relations:
            return
        if (verdict := self._stipulation(chain, setting)) is not None:
            yield -1, _recognised(self._context, chain, verdict)
            return
        linker = Linker(self._context, chain, setting)
        yield from enumerate(linker.links())
        carry(linker.reader, chain, linker.name, setting)
        remember_kernel(linker.reader, chain)

    def _anticipate(self, chain: Chain) -> None:
        setting = Setting("where ")
        if chain.relations and self._stipulation(chain, setting) is None:
            reader = Reader(self._context, chain.sides)
            carry(reader, chain, defined_name(reader, chain), setting)

    def _stipulation(self, chain: Chain, setting: Setting) -> Verdict | None:
        """Take in a distribution or a condition, if the chain is one."""
        signs = [relation.text for relation in chain.relations]
        if signs[-1] == r"\sim" and all(chain.sides):
            is_independent = wording.says_independent(f"{setting.before} {setting.after}")
            if self._context.declare(chain.sides[0], chain.sides[-1], chain.name, is_independent):
                return Verdict(Status.DEFINITION, "a distribution")
            return Verdict(
                Status.SKIPPED, "the distribution is not a known one; a hint `define` can give its density"
            )
        if signs[0] == r"\sim" and all(chain.sides):
            self._context.declare(chain.sides[0], chain.sides[1], chain.name, is_independent=False)
        if signs == [r"\to"] and chain.name:
            return _DECLARATION
        if set(signs) <= _CONDITIONS and not setting.is_claimed and any(map(_is_names, chain.sides)):
            if setting.is_display and not any(len(side) < 12 for side in chain.sides if not _is_names(side)):
                return None
            with suppress(ReadError):
                self._context.assume(_joined(chain.sides, chain.relations))
                return Verdict(Status.DEFINITION, "a condition")
            if signs == [r"\in"]:
                return _DECLARATION
        return None

    def _item(self, math: Math, outcome: Link | Verdict) -> Item:
        item = Item(math.file, math.line, math.label, math.source or written(math.tokens), self._section)
        return replace(item, link=outcome) if isinstance(outcome, Link) else replace(item, settled=outcome)


def _recognised(context: Context, chain: Chain, stipulation: Verdict) -> Link | Verdict:
    """A distribution is a claim too, if the paper has just worked out its kernel."""
    subject = subject_of(chain.sides[0], is_variable=True) if chain.relations[0].text == r"\sim" else None
    versions = against_kernel(Reader(context, chain.sides), chain) if subject and context.kernels else []
    if not subject or not versions:
        return stipulation
    return Link(tuple(versions), Doubt(stipulation.status, stipulation.reason), variables=subject.variables)


def _is_running(passage: Passage) -> bool:
    return isinstance(passage, Prose) or (isinstance(passage, Math) and not passage.is_display)


def _in_words(passage: Any) -> str:
    """Running text, where a formula is one word, and says "limit" too if something tends to one."""
    if isinstance(passage, Prose):
        return passage.text
    return "limit " * any(token.text in _TENDING for token in passage.tokens) + wording.FORMULA


def _states(chain: Chain) -> bool:
    """Whether an inline formula has a relation of its own, which the "≈ 40%" of a sentence has not."""
    return any(sign.text != r"\to" for sign in chain.relations[not chain.sides[0] :])


def _joined(sides: Sequence[Tokens], relations: Sequence[Token]) -> list[Token]:
    tokens = list(sides[0])
    for relation, side in zip(relations, sides[1:], strict=True):
        space = relation._replace(text=" ")
        tokens += [space, relation._replace(text="=") if relation.text == "!=!" else relation, space, *side]
    return tokens


def _is_names(side: Tokens) -> bool:
    with suppress(ReadError):
        return bool(side) and all(map(whole_name, split(clean(side), {","})[0]))
    return False
