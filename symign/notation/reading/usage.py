"""What the use of a name in a formula shows about it, before the formula is read."""

from contextlib import suppress

from symign.notation.reading.cursor import Cursor, ReadError, Tokens, texts
from symign.notation.reading.declarations import Declarations
from symign.notation.reading.identifiers import PREFIXES
from symign.notation.reading.integrals import INTEGRALS, differential_at
from symign.notation.reading.meanings import IMAGINARY
from symign.notation.reading.names import DECORATIONS, is_letter, read_name


def observe(scope: Declarations, tokens: Tokens) -> None:
    """Note the numbers, calls (as `f()`), variables of integration and imaginary i in cleaned `tokens`."""
    words = texts(tokens)
    has_integral = any(word in INTEGRALS for word in words)
    cursor = Cursor(tokens)
    is_index = is_phase = False
    # A formula that cannot be read gets its error from the parser.
    with suppress(ReadError, RecursionError):
        while cursor.peek():
            start = cursor.position
            if has_integral and (found := differential_at(tokens, start)):
                scope.differentials.append(found[0].text)
            name = None if cursor.peek() == "{" else read_name(cursor)
            if name is None:
                if cursor.take().text in (r"\sum", r"\prod"):
                    is_index |= any(
                        "i" in texts(script or ()) for script in Cursor(tokens, start + 1).scripts()
                    )
                if cursor.peek(-1) in (r"\exp", r"\mathrm{exp}") and cursor.peek() in ("(", "[", r"\{", "{"):
                    is_phase |= "i" in words[start : cursor.group_end(cursor.position)]
                continue
            is_index |= "i" in texts(name.index)
            if name.text in ("e", r"\mathrm{e}") and (cursor.peek(), cursor.peek(1)) == ("^", "{"):
                is_phase |= "i" in words[start : cursor.group_end(cursor.position + 1)]
            is_transpose = name.text == "T" and words[start - 1] == "^"
            is_prefix = name.text in PREFIXES and (is_letter(cursor.peek()) or cursor.peek() in DECORATIONS)
            if cursor.peek() == "(" and is_letter(cursor.peek(1)) and cursor.peek(2) in (")", ","):
                scope.seen.add(f"{name.text}()")
            elif (cursor.peek(), cursor.peek(1)) == ("{", "("):
                continue
            elif cursor.peek() not in ("(", "[", r"\{") and not is_transpose and not is_prefix:
                scope.seen.add(name.text)
    if is_phase and not is_index:
        scope.seen.add(IMAGINARY)
