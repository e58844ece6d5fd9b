"""Cutting one row of a formula into clauses, at its gaps, commas, arrows and words."""

import re
from dataclasses import dataclass, field

from symign.documents.statements.atoms import Atom
from symign.notation.reading.tokens import tokenize, written

CONDITIONS = (
    "for all",
    "for any",
    "for every",
    "for each",
    "for",
    "if",
    "when",
    "whenever",
    "provided",
    "as",
)
REASONS = (
    "where",
    "with",
    "since",
    "because",
    "by",
    "using",
    "from",
    "given",
    "such that",
    "subject to",
    "s.t.",
)
_LINKS = ("and", "or", "so", "so that", "then", "thus", "hence", "therefore", "i.e.", "iff", "but", "let")
_WORDS = sorted((*CONDITIONS, *REASONS, *_LINKS, "if and only if", "otherwise"), key=len, reverse=True)
_LEAD = re.compile(rf"[\s,.;(\[]*({'|'.join(map(re.escape, _WORDS))})(?![a-z-])[\s,:]*(.*)", re.I | re.S)
_ARROWS = {"\\forall": "for all", "\\because": "because", "\\implies": "\\Rightarrow"}
_ARROWS |= {"\\Longrightarrow": "\\Rightarrow", "\\to": "\\Rightarrow"}
_BLANKS = ("space", "gap", "&")


@dataclass
class Clause:
    """`cut` is what parts it from the clause before, and `column` counts the & before its first relation."""

    lead: str = ""
    cut: str = ""
    atoms: list[Atom] = field(default_factory=list)
    column: int = 0
    relations: list[str] = field(default_factory=list)


def clauses(row: list[Atom]) -> list[Clause]:
    """The row's clauses. What turns out to be no statement of its own is joined to its neighbour."""
    found = [Clause()]
    following, relates = _look_ahead(row)
    column, last = 0, None
    for at, atom in enumerate(row):
        clause, after = found[-1], following[at]
        is_open = last is None or last.kind in ("relation", "sign")
        column += atom.kind == "&"
        if atom.kind == "arrow" or (atom.text == "\\to" and relates[at] and (clause.relations or not last)):
            found.append(Clause(_ARROWS.get(atom.text, atom.text), "word"))
        elif atom.kind == "text" and (words := _words(atom, clause, last, after)):
            found.append(words)
        elif atom.kind == "comma" and not (_is_digit(row, at - 1) and _is_thousands(row, at)):
            found.append(Clause(cut="comma", atoms=[atom]))
        elif atom.kind in ("gap", "&"):
            goes_on = after and after.kind in ("relation", "sign") and not (after.text == "-" and relates[at])
            is_heading = bool(
                last and after and last.kind == "text" and after.text not in ("(", "[", "\\left")
            )
            is_column = atom.kind == "&" and column > 1 and clause.relations
            if not is_open and (is_column or (atom.kind == "gap" and not goes_on)):
                found.append(Clause(cut="gap"))
            elif (
                atom.kind == "&"
                and not is_open
                and after
                and after.kind == "term"
                and (column > 1 or is_heading)
            ):
                found.append(Clause(cut="cell"))
        else:
            clause.atoms.append(atom)
            if atom.kind == "relation":
                clause.column = clause.column if clause.relations else column
                clause.relations.append(atom.text)
            last = last if atom.kind == "space" else atom
        if found[-1] is not clause:
            last = None
    return _joined(found)


def _is_digit(row: list[Atom], at: int) -> bool:
    return 0 <= at < len(row) and row[at].kind == "term" and row[at].text.isdigit()


def _is_thousands(row: list[Atom], comma: int) -> bool:
    return [_is_digit(row, comma + step) for step in (1, 2, 3, 4)] == [True, True, True, False]


def _look_ahead(row: list[Atom]) -> tuple[list[Atom | None], list[bool]]:
    """For each atom, the next that is not blank, and whether a relation follows before the next cut."""
    following: list[Atom | None] = []
    relates: list[bool] = []
    after, has_relation = None, False
    for atom in reversed(row):
        following.append(after)
        relates.append(has_relation)
        if atom.kind not in _BLANKS:
            after = atom
            has_relation = atom.kind == "relation" or (has_relation and atom.kind not in ("comma", "arrow"))
    return following[::-1], relates[::-1]


def _words(atom: Atom, clause: Clause, last: Atom | None, after: Atom | None) -> Clause | None:
    r"""The clause that this text starts, unless it is a name, as in \text{Var}, or a term in words."""
    if last and last.kind in ("relation", "sign"):
        return None
    if lead := _LEAD.fullmatch(atom.text):
        word, rest = lead[1].lower(), lead[2].strip()
        if word == "otherwise":
            return Clause("if", "word", [atom])
        if not rest or (word not in CONDITIONS and word not in REASONS):
            return Clause(word, "word")
        tokens = tokenize(f"\\text{{{rest}}}", atom.tokens[0].file, atom.tokens[0].line)
        return Clause(word, "word", [Atom("text", tuple(tokens), rest)])
    is_remark = atom.text.startswith(("(", "[")) or atom.text.endswith(":")
    is_phrase = " " in atom.text and not (after and (after.kind != "term" or after.text in "([_^\\left"))
    is_own = clause.lead in CONDITIONS or clause.lead in REASONS
    return Clause("remark", "word") if is_remark or (is_phrase and not is_own and not last) else None


def content(atoms: list[Atom]) -> list[Atom]:
    """Without the spaces and punctuation at either end."""
    solid = [at for at, atom in enumerate(atoms) if atom.kind not in (*_BLANKS, "comma") and atom.text != "."]
    if not solid:
        return []
    first = solid[0] - (solid[0] > 0 and atoms[solid[0] - 1].text == ".")
    stops = sum(atom.text == "." for atom in atoms[solid[-1] + 1 :])
    return atoms[first:] if stops > 2 else atoms[first : solid[-1] + 1]


def is_remark(atoms: list[Atom]) -> bool:
    """Whether this is words, or a bracket with words, a relation, a reference or a number in it."""
    if any(atom.kind == "text" for atom in atoms[:1]) and atoms[-1].kind == "text":
        return True
    if len(atoms) != 1 or atoms[0].text not in ("(", "[", "\\left"):
        return False
    inside = written(atoms[0].tokens)
    return bool(
        re.search(r"\\(?:text|mbox|because|(?:eq)?ref|[lg]eq?\b|in\b|neq?\b)|[=<>]|^.[\d.*]+.$", inside)
    )


def _joined(found: list[Clause]) -> list[Clause]:
    kept: list[Clause] = []
    lead = ""
    for clause in found:
        atoms = content(clause.atoms)
        if not atoms:
            lead = clause.lead or lead
            continue
        clause.lead, lead = clause.lead or lead, ""
        before = kept[-1] if kept else None
        if before and not clause.lead and not clause.relations and clause.cut == "gap" and is_remark(atoms):
            clause.lead = "remark"
        if not before or clause.lead or not _belongs(before, clause):
            kept.append(clause)
        elif before.relations and before.relations[-1] != "=" and clause.cut == "comma":
            kept.append(clause)  # The start of a list, as in `x > 0, a, b > 0`.
        else:
            before.column = before.column if before.relations else clause.column
            before.atoms += clause.atoms
            before.relations += clause.relations
    return kept


def _belongs(before: Clause, clause: Clause) -> bool:
    if clause.cut == "cell" or not clause.relations:
        return clause.cut != "cell"
    return not before.relations and before.lead != "remark" and (clause.cut == "comma" or not before.lead)
