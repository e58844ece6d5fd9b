"""A formula cut into its separate statements."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from symign.documents.statements.atoms import Atom, atoms
from symign.documents.statements.clauses import CONDITIONS, REASONS, Clause, clauses, content
from symign.notation.reading.tokens import Token

Tokens = tuple[Token, ...]
_RANGES = {"<", ">", "\\le", "\\ge", "\\ne", "\\in"}
UNCLEAR_BREAK = "\\\\"  # The parser stops at this, so neither guess at the break is judged.


@dataclass(frozen=True)
class Chain:
    """Sides joined by relations. The first side is empty when it continues an earlier display.

    `lead` is the word or arrow before it, `guard` its condition, `name` a prefix such as the P of
    `P: X \\sim ...`, and `labels` has the tag or label of each link.
    """

    sides: tuple[Tokens, ...]
    relations: Tokens
    lead: str = ""
    guard: Tokens = ()
    name: str = ""
    labels: tuple[str, ...] = ()


@dataclass
class _Statement:
    atoms: list[Atom]
    lead: str
    has_relation: bool
    guard: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def chains(formula: Tokens) -> list[Chain]:
    """The statements in reading order. One without a relation has a single side."""
    statements: list[_Statement] = []
    columns: dict[int, _Statement] = {}
    main: _Statement | None = None
    early_guard: list[Token] = []
    for row in _rows(atoms(formula)):
        labels = sorted(
            (atom for atom in row if atom.kind == "label"), key=lambda a: a.tokens[0].text != "\\tag"
        )
        current, is_guarding = main, False
        found = clauses([atom for atom in row if atom.kind != "label"])
        for number, clause in enumerate(found):
            body = content(clause.atoms)
            if (
                body[0].kind == "relation"
                and (earlier := columns.get(clause.column, current))
                and not clause.lead
            ):
                if earlier.guard and number == 0 and _is_other_case(earlier, found[1:]):
                    left = list(takewhile(lambda atom: atom.kind != "relation", earlier.atoms))
                    earlier = columns[clause.column] = _Statement(left, earlier.lead, True)
                    statements.append(earlier)
                _extend(earlier.atoms, clause.atoms)
                current, earlier.has_relation = earlier, True
            elif guard := _guard(clause, current if number else None, is_guarding):
                target = current.guard if current else early_guard
                target += [guard[0]._replace(text=","), *guard] if target else guard
                is_guarding = True
            elif clause.relations or not (clause.lead == "remark" or clause.lead in REASONS):
                is_aside = bool(number) and (clause.lead == "remark" or clause.lead in REASONS)
                lead = clause.lead.replace("remark", "since" if number else "")
                statement = _Statement(clause.atoms, lead, bool(clause.relations), early_guard)
                statements.append(statement)
                early_guard, is_guarding = [], False
                if not is_aside:
                    columns = columns if number and not clause.lead else {}
                    current = columns[clause.column] = statement
        main = current
        if main and labels:
            links = sum(atom.kind == "relation" for atom in main.atoms)
            main.labels += [labels[0].text] * (links - len(main.labels))
    if early_guard and not statements:
        return [Chain((tuple(early_guard),), (), "for")]
    return [chain for statement in statements for chain in _chains(statement)]


def _flat(found: list[Atom]) -> Tokens:
    return tuple(token for atom in found for token in atom.tokens)


def _guard(clause: Clause, current: _Statement | None, is_guarding: bool) -> Tokens:
    """The clause as a condition on the current statement, if it is one."""
    body = content(clause.atoms)
    if clause.lead in CONDITIONS:
        return _flat(body) if current or (clause.lead.startswith("for") and not _has_colon(body)) else ()
    if not current or not current.has_relation or clause.lead not in ("", "and", "where", "with", "remark"):
        return ()
    if not clause.relations:
        inside = _flat(body)[1:-1]
        texts = {token.text for token in inside}
        is_range = texts & {*_RANGES, "\\leq", "\\geq", "\\neq", "\\ldots", "\\dots"} and body[0].text == "("
        return inside if is_range and not texts & {"\\text", "\\because"} else ()
    is_list = clause.relations == ["="] and any(atom.kind == "comma" for atom in body)
    is_range = set(clause.relations) <= _RANGES or clause.relations == ["\\to"]
    first = next(atom.text for atom in current.atoms if atom.kind == "relation")
    is_claim = first not in _RANGES or len(current.atoms) > len(body) + 6 or clause.lead in ("where", "with")
    return _flat(body) if is_list or (is_range and is_claim) or (is_guarding and clause.lead == "and") else ()


def _is_other_case(earlier: _Statement, rest: list[Clause]) -> bool:
    """Whether a row's own condition makes it another case of the left side, and not the next link."""
    own = _guard(rest[0], earlier, False) if rest else ()
    return bool(own) and [token.text for token in own] != [token.text for token in earlier.guard]


def _has_colon(found: list[Atom]) -> bool:
    return any(atom.text in (":", "\\colon") for atom in found)


def _extend(earlier: list[Atom], later: list[Atom]) -> None:
    """Join two lines, without the sign or relation that some authors repeat after the break."""
    while earlier and (earlier[-1].kind in ("space", "comma", "&", "gap") or earlier[-1].text == "."):
        earlier.pop()
    first = next((atom for atom in later if atom.kind not in ("space", "&", "gap")), None)
    if first and earlier and first.kind in ("sign", "relation") and first.text == earlier[-1].text:
        earlier.pop()
    earlier += later


def _rows(found: list[Atom]) -> list[list[Atom]]:
    """The rows, with each line that only continues a side joined to the one before."""
    lines: list[list[Atom]] = [[]]
    for atom in found:
        if atom.kind == "row":
            lines.append([])
        else:
            lines[-1].append(atom)
    rows: list[list[Atom]] = []
    solids = [[atom for atom in line if atom.kind not in ("space", "gap", "label")] for line in lines]
    filled = [(line, solid) for line, solid in zip(lines, solids, strict=True) if content(solid)]
    last, is_aligned = None, False
    for number, (line, solid) in enumerate(filled):
        following = content(filled[number + 1][1])[0] if number + 1 < len(filled) else None
        joint = _joint(last, solid, following, is_aligned) if last else "new"
        if joint == "condition":
            rows.append([Atom("text", line[0].tokens, "for"), *line])
        elif joint == "new":
            rows.append(line)
            is_aligned = False
        else:
            start = next(at for at, atom in enumerate(line) if atom.kind not in ("space", "gap", "&"))
            mark = Atom("term", (line[start].tokens[0]._replace(text=UNCLEAR_BREAK),), UNCLEAR_BREAK)
            rest = [mark] * (joint == "unclear") + line[start:]
            remarks = _without_remarks(rows[-1])
            _extend(rows[-1], rest)
            rows[-1] += remarks
        kinds = [atom.kind for atom in solid]
        is_aligned |= any({a, b} == {"&", "relation"} for a, b in pairwise(kinds))
        last = next(atom for atom in reversed(solid) if atom.kind != "&")
    return rows


def _without_remarks(row: list[Atom]) -> list[Atom]:
    """Take the labels and the closing remark off a row that goes on, and give back the labels."""
    labels, at = [], len(row)
    while at and row[at - 1].kind in ("space", "label", "text", "&", "gap"):
        at -= 1
    tail, row[at:] = row[at:], []
    is_cut = False
    for atom in tail:
        is_cut |= atom.kind in ("&", "gap")
        if atom.kind == "label":
            labels.append(atom)
        elif not is_cut:
            row.append(atom)
    return labels


def _joint(last: Atom, line: list[Atom], following: Atom | None, is_aligned: bool) -> str:
    """Whether a line is "new", "joined" to the side before, a "condition" on it, or "unclear"."""
    first = content(line)[0]
    is_indented = line[0].kind == "&"
    if first.kind == "relation":
        return "new"
    if last.kind in ("sign", "relation") or (first.kind == "sign" and first.text != "-"):
        return "joined"
    leading = clauses(line)[:1]
    if not leading or leading[0].lead or last.kind == "comma" or last.text == "." or first.text == "\\vdots":
        return "new"
    if not leading[0].relations:
        is_left_side = not is_indented and following is not None and following.kind == "relation"
        if first.kind == "sign" or (is_indented and is_aligned):
            return "joined"
        return "new" if is_left_side or first.kind == "text" or not is_aligned else "unclear"
    if is_indented and is_aligned and not leading[0].column > 1:
        return "joined" if first.kind == "sign" else "condition" if _is_range(leading[0]) else "unclear"
    return "new"


def _is_range(clause: Clause) -> bool:
    """Whether a clause bounds a list of letters, or is bounded by a digit, and so is no rest of a product."""
    left = content(list(takewhile(lambda atom: atom.kind != "relation", clause.atoms)))
    is_list = any(atom.kind == "comma" for atom in left)
    return set(clause.relations) <= _RANGES and (is_list or (len(left) == 1 and len(left[0].tokens) == 1))


def _chains(statement: _Statement) -> list[Chain]:
    body, name = content(statement.atoms), ""
    guard = tuple(statement.guard)
    colons = [at for at, atom in enumerate(body) if atom.text in (":", "\\colon")]
    if colons and statement.lead in CONDITIONS:
        guard, body = _flat(content(body[: colons[0]])), body[colons[0] + 1 :]
    elif colons and all(atom.kind != "relation" for atom in body[: colons[0]]):
        name, body = "".join(token.text for token in _flat(body[: colons[0]])).strip(), body[colons[0] + 1 :]
    parts: list[list[Atom]] = [[]]
    relations: list[Token] = []
    for atom in body:
        if atom.kind == "relation":
            relations.append(atom.tokens[0])
            parts.append([])
        else:
            parts[-1].append(atom)
    sides = [_flat(content(part)) for part in parts]
    if relations and not sides[-1]:
        del sides[-1], relations[-1]
    found, start = [], 0
    # A row without a label shares that of the next row that has one, or else of the last.
    labels = statement.labels + (statement.labels or [""])[-1:] * len(relations)

    def chain(own: Sequence[Tokens], signs: Sequence[Token], first: int) -> Chain:
        return Chain(tuple(own), tuple(signs), statement.lead, guard, name, tuple(labels[first:]))

    for at, relation in enumerate(relations):
        if relation.text == "=:":
            if at > start:
                found.append(chain(sides[start : at + 1], relations[start:at], start))
            found.append(chain([sides[at + 1], sides[at]], [relation._replace(text=":=")], at))
            start = at + 1
    if start < len(relations) or (not found and sides[0]):
        found.append(chain(sides[start:], relations[start:], start))
    return found
