"""Functions with fixed names, and how far their arguments reach."""

import math
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

import sympy as sp

from symign.notation.reading import building
from symign.notation.reading.cursor import Tokens, shown, split, texts
from symign.notation.reading.grammar import DIGITS, TIMES, Grammar
from symign.notation.reading.names import Name, is_letter
from symign.notation.reading.slopes import derived


class Known(NamedTuple):
    """`largest` bounds numerical arguments. An index, as in J_ν, is the first argument."""

    build: Callable[..., Any]
    counts: tuple[int, ...] = (1,)
    largest: float = math.inf


def _exp(x: Any) -> Any:
    return building.power(sp.E, x)


def _incomplete(function: Any) -> Callable[..., Any]:
    """B_x(a, b) runs from 0, and B_(w, x)(a, b) from w."""
    return lambda *values: function(*values[-2:], *(0, *values[:-2])[-2:])


def _upper_gamma(a: Any, x: Any = None) -> Any:
    return sp.gamma(a) if x is None else building.applied(sp.uppergamma, (a, x), _ORDER)


_BIG, _ORDER = building.MAX_ARGUMENT, building.MAX_ORDER
_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
_WHOLE_ANGLES = frozenset({"alpha", "beta", "gamma", "theta", "vartheta", "phi", "varphi", "psi", "chi"})
_LONGEST_RUN = 6
_ANGLES = (*_CIRCULAR, *(f"{name}h" for name in _CIRCULAR))
_MANY = tuple(range(2, 50))
FUNCTIONS: dict[str, Known] = {
    **{name: Known(getattr(sp, name)) for name in (*_ANGLES, "erf", "erfc", "erfi", "erfinv", "erfcinv")},
    **{
        name: Known(getattr(sp, name))
        for name in ("Ei", "Si", "Ci", "Shi", "Chi", "li", "sign", "floor", "arg")
    },
    **{prefix + name: Known(getattr(sp, f"a{name}")) for name in _ANGLES for prefix in ("a", "ar", "arc")},
    **dict.fromkeys(("log", "ln", "lg"), Known(sp.log)),
    "exp": Known(_exp),
    "sgn": Known(sp.sign),
    "abs": Known(sp.Abs),
    "ceil": Known(sp.ceiling),
    "Re": Known(sp.re),
    "Im": Known(sp.im),
    "re": Known(sp.re),
    "im": Known(sp.im),
    "harmonic": Known(sp.harmonic, (1, 2), _ORDER),
    "Mod": Known(sp.Mod, (2,)),
    "Ai": Known(sp.airyai),
    "Bi": Known(sp.airybi),
    "Heaviside": Known(sp.Heaviside, (1, 2)),
    "atan2": Known(sp.atan2, (2,)),
    "logit": Known(lambda p: sp.log(p / (1 - p))),
    **dict.fromkeys(("sigmoid", "expit", "logistic"), Known(lambda x: 1 / (1 + _exp(-x)))),
    "softplus": Known(lambda x: sp.log(1 + _exp(x))),
    "digamma": Known(sp.digamma, largest=_BIG),
    "trigamma": Known(sp.trigamma, largest=_BIG),
    "max": Known(sp.Max, _MANY),
    "min": Known(sp.Min, _MANY),
    "det": Known(building.determinant),
    **dict.fromkeys(("tr", "Tr", "trace"), Known(lambda matrix: matrix.trace())),
}
_INVERSES = {name: f"a{name}" for name in _ANGLES} | {"erf": "erfinv", "erfc": "erfcinv"}
_OF_MATRICES = ("det", "tr", "Tr", "trace")

# Letters that are functions by custom, unless declared otherwise: by stem, and whether they carry an index.
LETTERS: dict[tuple[str, bool], tuple[str, Known]] = {
    ("Gamma", False): ("the gamma function", Known(_upper_gamma, (1, 2), _BIG)),
    (r"\boldsymbol{Gamma}", False): ("the gamma function", Known(sp.gamma, (1,), _BIG)),
    ("gamma", False): ("the lower incomplete gamma function", Known(sp.lowergamma, (2,), _ORDER)),
    **dict.fromkeys(
        [("B", False), ("Beta", False), (r"\mathcal{B}", False)],
        ("the beta function", Known(sp.beta, (2,), _BIG)),
    ),
    ("B", True): ("the incomplete beta function", Known(_incomplete(sp.betainc), (3, 4), _ORDER)),
    ("E", True): ("an exponential integral", Known(sp.expint, (2,), _ORDER)),
    ("psi", False): ("the digamma function", Known(sp.digamma, (1,), _BIG)),
    ("Psi", False): ("the digamma function", Known(sp.digamma, (1,), _BIG)),
    ("psi", True): ("a polygamma function", Known(sp.polygamma, (2,), _ORDER)),
    ("zeta", False): ("the zeta function", Known(sp.zeta, (1, 2), _ORDER)),
    ("Phi", False): (
        "the standard normal distribution function",
        Known(lambda x: (1 + sp.erf(x / sp.sqrt(2))) / 2),
    ),
    ("W", False): ("Lambert's function", Known(sp.LambertW)),
    ("K", True): ("a Bessel function", Known(sp.besselk, (2,), _ORDER)),
    ("I", True): ("a Bessel function", Known(sp.besseli, (2,), _ORDER)),
    ("J", True): ("a Bessel function", Known(sp.besselj, (2,), _ORDER)),
    ("Y", True): ("a Bessel function", Known(sp.bessely, (2,), _ORDER)),
    ("Li", True): ("a polylogarithm", Known(lambda s, z: sp.polylog(s, z, evaluate=False), (2,))),
}
_REGULARISED = (
    "the regularised incomplete beta function",
    Known(_incomplete(sp.betainc_regularized), (3, 4), _ORDER),
)
# As often as not these mean something else, such as the Fisher information.
_DOUBTFUL = {
    ("W", False),
    (r"\mathcal{B}", False),
    ("B", True),
    ("E", True),
    ("I", True),
    ("J", True),
    ("Y", True),
    ("psi", True),
    ("gamma", False),
    ("Psi", False),
}
OPERATORS = {r"\int", r"\iint", r"\iiint", r"\sum", r"\prod", r"\lim", r"\pdv", r"\dv", r"\partial"}
BRACKETS = ("(", "[", r"\{")


def function_name(text: str) -> str | None:
    name = text[8:-1] if text.startswith(r"\mathrm{") else text[1:] if text.startswith("\\") else ""
    return name if name in FUNCTIONS else None


def read_function(parser: Grammar) -> Any:
    start = parser.position
    name = function_name(parser.take().text) or ""
    index, power = parser.scripts()
    if power is not None and texts(power) == ("-", "1"):
        if name not in _INVERSES:
            raise parser.error(f"{name} to the power -1 may be an inverse or a reciprocal")
        name, power = _INVERSES[name], None
    if index is not None and (deformed := _deformed(parser, name, index, start)) is not None:
        return deformed if power is None else building.power(deformed, parser.scalar(power))
    if index is not None and name != "log":
        raise parser.error(f"{name} with a subscript is not read")
    known = FUNCTIONS[name]
    arguments, closed = _arguments(parser, name, start)
    if len(arguments) not in known.counts:
        raise parser.error(f"{name} does not take {len(arguments)} argument{'s' * (len(arguments) > 1)}")
    if name in _OF_MATRICES:
        if not (arguments[0].is_Matrix and arguments[0].is_square):
            raise parser.error(f"{name} is read only of a square matrix whose entries are given")
        value = known.build(*arguments)
    else:
        value = building.applied(known.build, arguments, known.largest)
    if index is not None:
        value /= sp.log(parser.scalar(index))
    elif (
        known.build is sp.acot
        and not arguments[0].is_nonnegative
        and not parser.lean("the inverse cotangent is read as odd, not as lying between 0 and pi")
    ):
        value = sp.pi / 2 - sp.atan(arguments[0])
    elif name == "lg":
        value /= sp.log(10 if parser.guess(r"\lg is read as the logarithm to base 10, not 2") else 2)
    if power is not None and closed and parser.peek() == "^":
        raise parser.error("a second superscript needs brackets")
    return value if power is None else building.power(value, parser.scalar(power))


def _deformed(parser: Grammar, name: str, index: Tokens, start: int) -> Any:
    """The value of ln_q or exp_q, if it has been defined with one letter for its index."""
    for head, body in parser.scope.abbreviations.items():
        words = [word for word in head if word not in "{}"]
        is_call = len(words) == 6 and words[1::2] == ["_", "(", ")"] and function_name(words[0]) == name
        if is_call and is_letter(words[2]) and is_letter(words[4]) and head not in parser.expanding:
            values = [parser.scalar(index), *_arguments(parser, name, start)[0]]
            if len(values) != 2:
                raise parser.error(f"{name} takes one argument")
            outer, parser.expanding = parser.expanding, (*parser.expanding, head)
            try:
                with parser.binding(
                    {words[k].lstrip("\\"): value for k, value in zip((2, 4), values, strict=True)}
                ):
                    return parser.read(body)
            finally:
                parser.expanding = outer
    return None


def _arguments(parser: Grammar, name: str, start: int) -> tuple[list[Any], bool]:
    opening = parser.position
    if parser.peek() == "{" and parser.peek(1) in BRACKETS:
        end = parser.group_end(opening)
        if parser.group_end(opening + 1) == end - 1:
            parser.position = end + 1
            return [parser.read(part) for part in split(parser.tokens[opening + 2 : end - 1], ",")[0]], True
    if parser.peek() not in BRACKETS:
        return [_bare_argument(parser, name, start)], False
    values = [parser.read(part) for part in split(bracketed(parser), {","})[0]]
    if len(values) == 1 and name in ("log", "ln", "exp") and parser.peek() in ("^", "!"):
        # A square is mostly of the logarithm; any other power, or a factorial, is mostly inside it.
        is_inner = parser.peek() == "!" or (name != "exp" and parser.peek(1) not in DIGITS)
        place = "inside" if is_inner else "outside"
        if parser.guess(f"the {parser.peek()} after {parser.since(start)} is read as {place} it") == is_inner:
            return [parser.postfix(values[0])], True
    is_followed = (
        len(values) == 1 and name in ("log", "ln") and parser.peek() == "(" and not parser.is_spaced()
    )
    if is_followed and not parser.guess(f"the bracket after {parser.since(start)} is read as outside it"):
        return [building.product([values[0], parser.factor()])], True
    return values, True


def bracketed(parser: Grammar) -> Tokens:
    """Take a group whose brackets match."""
    closing = {"(": ")", "[": "]", r"\{": r"\}", "{": "}"}[parser.peek()]
    inside = parser.group()
    if parser.peek(-1) != closing:
        parser.position -= 1
        raise parser.error(f"expected {closing}")
    return inside


def _bare_argument(parser: Grammar, name: str, start: int) -> Any:
    first = parser.peek()
    ahead = (parser.peek(step) for step in range(4 * _LONGEST_RUN))
    run = takewhile(lambda text: function_name(text) or text == "^" or text.isdigit(), ahead)
    if sum(bool(function_name(text)) for text in run) >= _LONGEST_RUN:
        raise parser.error(f"more than {_LONGEST_RUN} functions in a row have no brackets")
    factors = [sp.S.NegativeOne] * bool(parser.accept("-")) + [parser.factor()]
    while parser.at_factor() or parser.peek() in ("/", *TIMES):
        following = parser.peek()
        beyond = parser.peek(following in ("/", *TIMES))
        if function_name(beyond) or beyond in OPERATORS or beyond == r"\mathrm{d}":
            break
        if following in TIMES:
            if first == "{" or parser.lean(f"a product sign is read as ending the argument of {name}"):
                break
            parser.take()
            factors.append(parser.factor())
            continue
        is_close = not parser.is_spaced() and first not in ("{", r"\frac", "|", r"\lvert")
        is_close &= following not in (*BRACKETS, r"\frac") and not function_name(first)
        is_close &= parser.peek(-1) != ")"
        is_phase = name in _ANGLES and following != "/" and not _WHOLE_ANGLES.intersection(map(str, factors))
        is_usual = following == r"\pi" or is_phase or parser.peek(-1) == r"\pi"
        place = "in" if is_close else "outside"
        if not (is_close and is_usual) and (
            parser.guess(f"what follows {parser.since(start)} is read as {place} its argument") != is_close
        ):
            break
        factors.append(parser.quotient(sp.S.One, parser.factor()) if parser.accept("/") else parser.factor())
    return building.product(factors)


def read_hypergeometric(parser: Grammar) -> Any:
    """{}_2F_1(a, b; c; x), or with the parameters in a matrix."""
    counts = [parser.scalar(parser.scripts()[0] or ())]
    parser.expect("F")
    counts.append(parser.scalar(parser.scripts()[0] or ()))
    inside = [token for token in parser.group() if not token.text.endswith("{matrix}")]
    values = [parser.scalar(part) for part in split(inside, {",", ";", r"\\", "|", r"\mid"})[0] if part]
    if not all(count.is_Integer and count >= 0 for count in counts) or sum(counts) + 1 != len(values):
        raise parser.error("the hypergeometric function has the wrong number of arguments")
    return sp.hyper(values[: counts[0]], values[counts[0] : -1], values[-1])


def customary(parser: Grammar, name: Name, parts: list[Tokens], order: Any) -> Any:
    """The value of a call such as Γ(x), ψ'(x) or K_ν(x), or None. `order` counts the derivatives."""
    key = name.stem, bool(name.index)
    is_pair = texts(name.index)[:1] == ("(",) and texts(name.index)[-1] == ")"
    indices = split(name.index[1:-1], {","})[0] if is_pair else [name.index] * key[1]
    meaning, known = _REGULARISED if key == ("I", True) and len(parts) == 2 else LETTERS.get(key, ("", None))
    if known is None or name.marks or len(parts) + len(indices) not in known.counts:
        return None
    reading = f"{name.stem}{f'_{{{shown(name.index)}}}' * key[1]} is read as {meaning}"
    if key in _DOUBTFUL and not parser.guess(reading):
        return None
    if name.stem != "Gamma":
        parser.record.conventions[reading] = None
    *others, last = (parser.scalar(part) for part in indices + parts)
    if known.build is sp.digamma:
        building.applied(sp.Tuple, [order], _ORDER)
        return building.applied(sp.polygamma, [order, last], _BIG)
    if order != 0 and len(parts) > 1:
        raise parser.error("a prime on a function of several variables does not say which is meant")
    return derived(parser, lambda x: building.applied(known.build, [*others, x], known.largest), last, order)
