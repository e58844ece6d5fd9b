"""What the words around a formula say about its role."""

import re

# What stands for a formula in a sentence.
FORMULA = "formula"
_EXERCISE = re.compile(r"[\W\d]*(?:exercise|problem|question|task)s?\W*(?:\d|[IVX]+\b|$)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n\s*\n")
_BLANK_LINE = re.compile(r"\.\s*\n\s*\n")
_ABBREVIATION = re.compile(
    r"\b(?:i\.e|e\.g|w\.r\.t|s\.t|i\.i\.d|eqn?s?|cf|resp|sec|fig|thm)\.", re.IGNORECASE
)


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_TRAILING = re.compile(r"\W*(?:where|with|here|for|if|when|whenever|provided|in which)\b", re.IGNORECASE)
_EQUATION = _any_of(
    r"set|sets|setting|solv\w+|equat(?:e|es|ed|ing)|such that|st|subject to|iff|only if|whenever|unless|until"
    r"|suppos\w+|requir\w+|must|needs?|want|satisf\w+|conditions?|constrain\w+|roots?|fixed points?|whether"
    r"|to zero|vanish\w*|equilibri\w+|stationar\w+|median|impos\w+|match\w*|updat\w+|replac\w+"
)
_CONDITION = re.compile(
    r"\b(?:if|when|for|at|let|assum\w+|case|given)\W*(?:that\W*)?(?:formula\s*(?:,|,? ?and)\s*)*$",
    re.IGNORECASE,
)
_INEXACT = _any_of(
    r"approximat\w+|roughly|neglect\w*|ignor(?:e|es|ed|ing)|drop\w*|omit\w*|discard\w*|up to"
    r"|asymptotic\w*|stirling\w*"
    r"|(?:first|second|leading)[- ]order|modulo|mod|binary|0 or 1|not (?:true|hold|the case|always)"
    r"|without loss|wlog|special case|for simplicity"
    r"|false|wrong\w*|incorrect\w*|mistake\w*|tempt\w+|naive\w*|contradict\w+|absurd|disprove|typo|erroneous\w*"
)
_REGIME = _any_of(
    r"(?:for|at|when|as|in|is|are|be)(?: [\w-]+){0,3}? (?:large|small|high|low|tiny)|negligibl\w+"
    r"|limit|regime|in the tails?|scal(?:es?|ing) (?:as|like|with)"
    r"|taylor|expan\w+(?: \w+){0,3} (?:around|about)|near|close to"
)
_UNIT = re.compile(
    r" ?(?!(?:and|or|so|is|are|as|at|by|for|if|in|of|on|to|the|that|then|we|when"
    r"|where|which|with|since|because)\b)"
    r"[^\W\d]"
)
_OPERATION = re.compile(r"(?:[+*/×]|\s-|\b(?:plus|minus|times))\s*$")
_IDENTITY = _any_of(r"identity(?! matri)|for (?:all|any|every)|expanding")
_STIPULATING = re.compile(
    r"(?<!as )\bdefin(?:e|ed|ing)\b(?! (?:in|by|above|earlier|on|for)\b)", re.IGNORECASE
)
_INDEPENDENT = _any_of(r"independent\w*|iid|random sample")
_DEFINING = re.compile(r"\b(?:where|with|let|defin\w+|denot\w+|writ\w+|put|introduc\w+)\b", re.IGNORECASE)


def last_sentence(text: str) -> str:
    """The sentence that is under way at the end of `text`, or that a display follows."""
    sentences = _SENTENCE_END.split(_plain(text).rstrip(" \n.:"))
    return sentences[-1]


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(_plain(text), maxsplit=1)[0]


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(_plain(text)))


def ends_paragraph(text: str) -> bool:
    return bool(_BLANK_LINE.search(text))


def opens_sentence(text: str) -> bool:
    return text.lstrip()[:1].isupper()


def opens_clause(text: str) -> bool:
    """Whether the words go on to explain the formula before them, as "where" does."""
    return bool(_TRAILING.match(text))


def poses_equation(before: str) -> str:
    """The words, if any, which say that a formula is to be solved or met."""
    found = _EQUATION.search(before) or _CONDITION.search(before)
    return found[0].strip(" \n,:") if found else ""


def follows_premise(before: str) -> bool:
    """Whether a formula comes after its conditions, as in "For a > 0, ...", with no word of solving."""
    return not _EQUATION.search(before) and poses_equation(before).endswith(FORMULA)


def disowns(words: str) -> str:
    """The words, if any, which say that a formula is not meant to be exact, or to be true."""
    found = _INEXACT.search(words)
    return found[0] if found else ""


def names_regime(words: str) -> str:
    """The words, if any, which say that something is large or small, so that "=" may be approximate."""
    found = _REGIME.search(" ".join(words.split()))
    return found[0] if found else ""


def may_be_unit(after: str) -> bool:
    """Whether the word after a number may scale it, as "million" and "hours" do."""
    return bool(_UNIT.match(after))


def ends_in_operation(before: str) -> bool:
    return bool(_OPERATION.search(before))


def says_independent(words: str) -> bool:
    return bool(_INDEPENDENT.search(words))


def says_identity(before: str) -> bool:
    return bool(_IDENTITY.search(before))


def names_exercise(title: str) -> bool:
    return bool(_EXERCISE.match(title))


def stipulates(before: str) -> bool:
    return bool(_STIPULATING.search(before))


def defines(before: str) -> bool:
    return bool(_DEFINING.search(before))


def _plain(text: str) -> str:
    return _ABBREVIATION.sub(lambda found: found[0].replace(".", ""), text)
