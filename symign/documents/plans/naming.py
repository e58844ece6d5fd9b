"""Which side of a chain is a name that it defines, and the value that is carried forward."""

import re
from collections.abc import Callable
from contextlib import suppress

from sympy import Function, Piecewise, Symbol

from symign.core.claims import Equal
from symign.core.spaces import Field, is_abstract
from symign.documents.domains import unknowns
from symign.documents.plans import wording
from symign.documents.plans.context import key_of
from symign.documents.plans.doubts import Setting
from symign.documents.plans.sides import Reader
from symign.documents.plans.versions import EQUALITIES
from symign.documents.statements.chains import Chain
from symign.notation.reading import distributions
from symign.notation.reading.cleaning import clean
from symign.notation.reading.cursor import ReadError, Tokens, outermost, texts
from symign.notation.reading.names import Head, head
from symign.notation.reading.parser import Reading
from symign.notation.reading.tokens import tokenize

_DEFINING = (*EQUALITIES, r"\approx")
_LONGEST_NAME = 6
_WORD = re.compile(r"\\mathrm\{\w{3,}\}")
_OPERATIONS = frozenset(("+", "-", "/", r"\cdot", r"\times", r"\frac", r"\int", r"\sum", r"\prod", r"\lim"))


def defined_name(reader: Reader, chain: Chain) -> str:
    """The name that the first side is, if the chain gives it a value."""
    left = chain.sides[0]
    if not left or not chain.relations or chain.relations[0].text not in _DEFINING:
        return ""
    named, key, context = head(left), key_of(left), reader.context
    reading = reader.explicit(left)
    if key in context.pinned or (named and named.name in context.pinned):
        return ""
    if key in context.lines:
        return key
    if named is None:
        is_vague = reading is None or (reading.guesses and not reader.concrete(left))
        return key if is_vague and _is_one_term(left) else ""
    if not named.parameters:
        is_constant = reading is not None and reading.expression.is_number and not reading.used
        value = reader.explicit(chain.sides[1])
        return (
            ""
            if is_constant and value and value.expression.is_number and not value.expression.is_Rational
            else named.name
        )
    is_given = reading and not reading.guesses and named.name not in reading.used
    # A hinted density is given its formula, but a hinted I(p : q) is claimed to have one.
    return "" if is_given and reading and not isinstance(reading.expression, Field) else named.name


def _is_one_term(side: Tokens) -> bool:
    """Whether a side is a letter or a word with at most one bracket, as E[X^2] is, or a derivative's name."""
    with suppress(ReadError):
        tokens = clean(side)
        outer = [text for _, text in outermost(tokens)]
        if outer[:1] == [r"\frac"]:
            return outer[1:] == ["{", "{"] and texts(tokens[2:3]) in (
                (r"\partial",),
                ("d",),
                (r"\mathrm{d}",),
            )
        groups = sum(text in ("(", "[", r"\{", r"\langle") for text in outer)
        return (
            groups == 1
            and len(outer) <= _LONGEST_NAME
            and not _OPERATIONS.intersection(outer)
            and outer[0] != "("
        )
    return False


def new_name(reader: Reader, side: Tokens, value: Tokens, anew: bool = False) -> Tokens:
    """The name that a side is, or is the square of, if `value` does not hold it.

    The name must be undefined, unless it may be defined `anew`.
    """
    own, other = reader.explicit(side, "bare") if anew else reader.explicit(side), reader.concrete(value)
    if not own or not other or own.used or other.has_constant:
        return ()
    base, power = own.expression.as_base_exp() if not own.expression.is_Matrix else (own.expression, 0)
    tokens = list(clean(side))
    if power == 2:
        marks = [place for place, token in enumerate(tokens) if token.text == "^"]
        if len(marks) == 1:
            del tokens[marks[0] : marks[0] + (4 if tokens[marks[0] + 1].text == "{" else 2)]
    is_name = base.is_Symbol and power in (1, 2) and head(tokens) == Head(str(base))
    return tuple(tokens) if is_name and base not in unknowns(other.expression) else ()


def restates(reader: Reader, side: Tokens, value: Tokens) -> bool:
    """Whether a name is only set beside the formula that defined it, which checks nothing."""
    own, other = reader.explicit(side), reader.explicit(value)
    if not own or not other or own.expression != other.expression:
        return False
    named = head(side) or head(new_name(reader, side, value, anew=True))
    definitions = reader.scope.definitions.get(named.name, ()) if named else ()
    is_hinted = named is not None and named.name in reader.context.pinned
    return not is_hinted and any(key_of(value) in key_of(one.body) for one in definitions)


def as_understood(reader: Reader, chain: Chain) -> Equal | None:
    """A definition as a formula to show, unless it holds notation that only the reader can spell."""
    named, value = head(chain.sides[0]), reader.reading(chain.sides[1], "written")
    if not named or not value or value.unknown or chain.relations[0].text not in EQUALITIES:
        return None
    arguments = [Symbol(name, real=True) for name in named.parameters]
    name = Function(named.name)(*arguments) if arguments else Symbol(named.name, real=True)
    is_plain = "^" not in texts(chain.sides[0]) or not arguments
    return Equal(name, value.expression) if is_plain and not is_abstract(value.expression) else None


def is_known_function(reader: Reader, side: Tokens) -> bool:
    """Whether a side is a standard function of bare names, as at the left of the paper's own definition."""
    named = head(side)
    if not named or not named.parameters:
        return False
    usual, here = reader.explicit(side, "bare"), reader.explicit(side)
    return bool(usual and here and usual.expression == here.expression and not is_abstract(usual.expression))


def carry(reader: Reader, chain: Chain, name: str, setting: Setting) -> None:
    """Remember what a chain defines."""
    context, left = reader.context, chain.sides[0]
    if not left or not chain.relations:
        return
    named = head(left)
    is_own = not name and named and named.name not in context.pinned and is_known_function(reader, left)
    with suppress(ReadError):
        if name or is_own:
            _define(reader, chain, name or (named.name if named else ""), setting)
        elif chain.relations[-1].text in EQUALITIES:
            _abbreviate(reader, chain, setting)
        if all(relation.text in EQUALITIES for relation in chain.relations):
            _define_others(reader, chain, bool(name), setting)


def _define(reader: Reader, chain: Chain, name: str, setting: Setting) -> None:
    context, left = reader.context, chain.sides[0]
    named = head(left)
    found = _value(reader, chain, reader.concrete)
    if named and not named.parameters:
        found = found or _value(reader, chain, reader.explicit)
    if named and not chain.guard and len(chain.sides) == 2:
        distributions.bind_density(context.scope, left, chain.sides[1])
    if found is None:
        # Other densities share the letter p, and keep their formulas.
        if named and not (named.parameters and (named.name in "pPq" or reader.explicit(left, "bare"))):
            context.forget(name)
            context.opaque.add(name)
        return
    value, reading = found
    held = {str(symbol) for symbol in unknowns(reading.expression)}
    if named and not named.parameters and name in held:
        context.forget(name)
        return
    if name in reading.used and not (named and named.parameters and name in "pPq"):
        return
    if (
        named
        and named.parameters
        and is_known_function(reader, left)
        and any(token.text == left[0].text for token in value)
    ):
        return
    as_whole = named is None or bool(named.parameters and not held.intersection(named.parameters))
    _remember(reader, left, value, reading, setting, as_whole=as_whole)
    if chain.guard or wording.opens_clause(setting.after) or reading.expression.has(Piecewise):
        context.partial.add(name)


def _remember(
    reader: Reader, left: Tokens, value: Tokens, reading: Reading, setting: Setting, *, as_whole: bool
) -> None:
    context, named, held = reader.context, head(left), unknowns(reading.expression)
    key = context.define(left, value, as_whole=as_whole)
    is_word = _WORD.fullmatch(clean(left)[0].text) and not as_whole
    if named and named.parameters and is_word and set(map(str, held)) <= set(named.parameters):
        context.standing.add(key)
    if named and not named.parameters and (not held or reading.expression.is_Symbol):
        context.particular.add(key)
        is_tried = held or wording.poses_equation(setting.before)
        if is_tried and not setting.is_display and not wording.defines(setting.before):
            context.passing.add(key)


def _value(
    reader: Reader, chain: Chain, read: Callable[[Tokens], Reading | None]
) -> tuple[Tokens, Reading] | None:
    """The last explicit side, unless that sets a formula to a number or rounds it."""
    found = None
    for relation, side in zip(chain.relations, chain.sides[1:], strict=True):
        if relation.text not in (EQUALITIES if found else _DEFINING):
            break
        reading = read(side)
        if reading and not reading.has_constant:
            is_demand = found and unknowns(found[1].expression) and reading.expression == 0
            found = (
                found
                if found and (is_demand or reading.printed or reading.expression.is_Symbol)
                else (side, reading)
            )
    return found


def _abbreviate(reader: Reader, chain: Chain, setting: Setting) -> None:
    """An expression that "where" or "let" introduces as a whole, such as y^T y."""
    is_introduced = (
        chain.relations[0].text == ":=" or chain.lead in ("where", "with") or wording.defines(setting.before)
    )
    left, right = chain.sides[:2]
    if len(chain.sides) > 2 or not is_introduced or len(clean(left)) > 2 * _LONGEST_NAME:
        return
    first, second = reader.explicit(left), reader.explicit(right)
    if second and unknowns(second.expression) and not new_name(reader, right, left):
        own = unknowns(first.expression) if first else None
        if own is None or (own and not own & unknowns(second.expression)):
            reader.context.define(left, right, as_whole=True)


def _define_others(reader: Reader, chain: Chain, is_named: bool, setting: Setting) -> None:
    """The new names that are not first in their chain, as in n_1 = 50 = n_2, and squares such as σ²."""
    values = [
        side
        for side in chain.sides[is_named:]
        if (one := reader.concrete(side)) and not one.expression.is_Symbol
    ]
    for side in chain.sides[is_named:]:
        value = next((one for one in reversed(values) if one != side), None)
        anew = side is chain.sides[0]
        own = reader.explicit(side, "bare") if anew else reader.explicit(side)
        reading = reader.explicit(value) if value else None
        if value and own and reading and (name := new_name(reader, side, value, anew)):
            is_square = not own.expression.is_Symbol
            rooted = (*tokenize(r"\sqrt{"), *value, *tokenize("}")) if is_square else value
            _remember(reader, name, rooted, reading, setting, as_whole=False)
