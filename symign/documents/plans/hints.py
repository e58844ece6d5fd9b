"""What the hints `assume`, `define` and `density` do."""

from symign.documents.plans.context import Context, key_of
from symign.notation.reading import abstract, distributions
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import Tokens, split
from symign.notation.reading.names import head
from symign.runtime.errors import InputError

VERBS = ("assume", "define", "density", "claim", "skip")


def apply_hint(context: Context, verb: str, tokens: Tokens) -> None:
    if verb not in VERBS:
        raise InputError(f"expected one of {', '.join(VERBS)}, not {verb!r}")
    if not clean(tokens):
        raise InputError(f"expected a formula after `{verb}`")
    for scope in (context.hinted, context.scope):
        sides, signs = split(tokens, {r"\sim"})
        if verb == "density":
            abstract.declare_density(scope, tokens)
        elif len(signs) == 1:
            if not distributions.declare(scope, sides[0], sides[1]):
                raise InputError("expected a known distribution after \\sim")
        elif verb == "assume":
            scope.assume(tokens)
        else:
            left, right = _definition(tokens)
            scope.define(left, right)
            named = head(left)
            context.pinned |= {named.name if named else key_of(left)}
            context.lines.pop(named.name if named else key_of(left), None)


def _definition(tokens: Tokens) -> tuple[Tokens, Tokens]:
    sides, signs = split(tokens, {"=", r"\equiv", r"\coloneqq", r"\triangleq"})
    if len(signs) != 1:
        raise InputError("expected a definition with one =, such as f(x) = x^2")
    left = list(sides[0])
    while left and left[-1].text in (" ", ":"):
        left.pop()
    return left, sides[1]
