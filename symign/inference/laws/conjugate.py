"""The named family to which a kernel belongs.

Two densities on one connected support are proportional if the gradients of their logarithms agree. For most
families these are rational, so that comparing coefficients gives equations for the family's parameters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from sympy import Add, And, Basic, Dummy, Expr, Mul, Poly, S, Symbol, Tuple, log

from symign.algebra.rational import expand_log, is_zero, normal
from symign.algebra.signs import decide
from symign.algebra.tidy import tidy
from symign.calculus.supports import put, ranged, settled
from symign.core.members import Member
from symign.core.parameters import Parameter, range_of
from symign.geometry.regions import Limits, Region
from symign.models import catalogue
from symign.models.model import as_support

_MOST_FACTORS = 8
# The highest degree of the denominator of a score in the catalogue.
_MOST_DEGREE = 2


class Template:
    """A family in symbols of its own, which no user's symbol can equal."""

    def __init__(self, title: str, density: Expr, limits: Tuple, parameters: list[Symbol]) -> None:
        own: dict[Symbol, Symbol] = {}
        for one in (*parameters, *(limit[0] for limit in limits)):
            own[one] = Parameter(f"{one.name}°", *(end.xreplace(own) for end in range_of(one)[:2]))
        self.title, self._density, self._own = title, density, own
        self.support: tuple[Limits, ...] = tuple(tuple(limit) for limit in limits.xreplace(own))
        self.parameters = tuple(own[one] for one in parameters)

    @cached_property
    def density(self) -> Expr:
        return put(self._density, self._own)


@dataclass(frozen=True)
class Match:
    """The member of `template` with these `values`, in the kernel's variables. It needs `condition`."""

    template: Template
    values: dict[Symbol, Expr]
    variables: dict[Symbol, Symbol]
    condition: Basic

    @property
    def member(self) -> Member:
        known = self.values | self.variables
        support = [[put(part, known) for part in limits] for limits in self.template.support]
        values = [self.values[one] for one in self.template.parameters]
        return Member(put(self.template.density, known), support, False, self.template.title, values)

    @property
    def name(self) -> str:
        values = ", ".join(str(self.values[one]) for one in self.template.parameters)
        return f"{self.template.title}({values})"


def recognised(kernel: Expr, region: Region) -> Match | None:
    """The first family of the catalogue that has a member proportional to `kernel` on the region."""
    if len(Mul.make_args(kernel)) > _MOST_FACTORS + len(region):
        return None
    masks: dict[Expr, Symbol] = {}
    plain = {variable: _stand_in(index, "variable") for index, (variable, _, _) in enumerate(region)}
    logarithm = _masked(expand_log(kernel), set(plain), masks).xreplace(plain)
    if (scores := _scores(logarithm, tuple(plain.values()))) is None:
        return None
    if _degree(scores[0][1]) > _MOST_DEGREE:
        return None
    meanings = {mask: part for part, mask in masks.items()}
    # A score that holds a logarithm comes only from a density that holds one.
    needs_log = scores[0][0].has(_stand_in(0, "log"))
    for template in _templates(len(region)):
        if needs_log and not template.density.has(log):
            continue
        if match := _matched(template, scores, region, meanings):
            return match
    return None


@cache
def _stand_in(index: int, role: str) -> Symbol:
    return Dummy(f"{role}{index}")


def _templates(dimension: int) -> Iterator[Template]:
    """Each is built when it is first reached, which costs more than trying it."""
    names = [name for name, family in catalogue.FAMILIES.items() if family.constant is None]
    found = map(_template, names)
    yield from (one for one in found if one and len(one.support) == dimension)
    if dimension > 1 and (simplex := _template("dirichlet", S(dimension + 1))):
        yield simplex


@cache
def _template(name: str, *constant: Expr) -> Template | None:
    family = catalogue.FAMILIES[name]
    density, support, parameters = family.formula(*constant)
    if support is None or support[0] == catalogue.k:
        return None
    if name == "student_t":
        # The catalogue's is centred, with scale 1.
        x, mu, scale = catalogue.x, catalogue.mu, catalogue.scale
        density, parameters = put(density, {x: (x - mu) / scale}) / scale, [*parameters, mu, scale]
    return Template(family.title, density, as_support(support), parameters)


def _masked(node: Expr, variables: set[Symbol], masks: dict[Expr, Symbol]) -> Expr:
    """`node` with a symbol for each constant that is not rational, such as a sum over the data."""
    if node.is_Rational or node in variables:
        return node
    if not node.free_symbols & variables:
        return masks.setdefault(node, Dummy())
    if node.is_Add or node.is_Mul:
        constant, rest = node.as_independent(*variables, as_Add=node.is_Add)
        return node.func(*(_masked(part, variables, masks) for part in (constant, *node.make_args(rest))))
    if node.is_Pow or isinstance(node, log):
        return node.func(*(_masked(part, variables, masks) for part in node.args))
    return S.NaN


def _scores(logarithm: Expr, variables: tuple[Symbol, ...]) -> list[tuple[Expr, Expr]] | None:
    """The partial derivatives as fractions, if they are rational in the variables and their logarithms."""
    if logarithm.has(S.NaN):
        return None
    logs = {log(one): _stand_in(index, "log") for index, one in enumerate(variables)}
    scores = [logarithm.diff(one).xreplace(logs) for one in variables]
    if not all(score.is_rational_function(*variables, *logs.values()) for score in scores):
        return None
    return [normal(score).as_numer_denom() for score in scores]


@cache
def _own_scores(template: Template) -> list[tuple[Expr, Expr]] | None:
    inside = ranged(template.support, False)
    plain = {
        one: _stand_in(index, "variable")
        for index, one in enumerate(inside[x] for x, _, _ in template.support)
    }
    logarithm = expand_log(template.density.xreplace(inside)).xreplace(plain)
    return _scores(logarithm, tuple(plain.values()))


@lru_cache(maxsize=256)
def _degree(denominator: Expr) -> int:
    return Poly(denominator, _stand_in(0, "variable"), _stand_in(0, "log")).total_degree()


def _matched(
    template: Template, scores: list[tuple[Expr, Expr]], region: Region, meanings: dict[Symbol, Expr]
) -> Match | None:
    variables = {own[0]: limits[0] for own, limits in zip(template.support, region, strict=True)}
    values: dict[Symbol, Expr] = {}
    for own, limits in zip(template.support, region, strict=True):
        for end, given in zip(own[1:], limits[1:], strict=True):
            if end in template.parameters and not given.is_infinite:
                values[end] = given
            elif end.xreplace(variables) != given:
                return None
    if (own_scores := _own_scores(template)) is None:
        return None
    if _degree(scores[0][1]) > _degree(own_scores[0][1]):
        return None
    generators = [_stand_in(index, role) for index in range(len(region)) for role in ("variable", "log")]
    equations = [
        coefficient
        for (top, bottom), (own_top, own_bottom) in zip(scores, own_scores, strict=True)
        for coefficient in Poly(top * own_bottom - own_top * bottom, *generators).coeffs()
    ]
    powers = _solution(equations, template.parameters, values)
    if powers is None:
        return None
    conditions = []
    for unknown, (power, degree) in powers.items():
        power = tidy(power.xreplace(meanings))
        conditions += range_of(unknown).relations(power)
        values[unknown] = tidy(power ** (S.One / degree))
    if any(decide(condition) is False for condition in conditions):
        return None
    return Match(template, values, variables, And(*map(settled, conditions)))


def _solution(
    equations: list[Expr], parameters: tuple[Symbol, ...], known: dict[Symbol, Expr]
) -> dict[Symbol, tuple[Expr, int]] | None:
    """For each unknown u, the value of some power u^k and that k, found one unknown at a time."""
    unknowns, powers = [one for one in parameters if one not in known], {}
    equations = [equation.xreplace(known) for equation in equations]
    while unknowns:
        if (step := next(_steps(equations, unknowns), None)) is None:
            return None
        unknown, power, degree = step
        powers[unknown] = (power, degree)
        unknowns.remove(unknown)
        equations = [normal(one.xreplace({unknown: power ** (S.One / degree)})) for one in equations]
    return powers if all(map(is_zero, equations)) else None


def _steps(equations: list[Expr], unknowns: list[Symbol]) -> Iterator[tuple[Symbol, Expr, int]]:
    for equation in equations:
        present = [one for one in unknowns if equation.has(one)]
        if len(present) != 1 or not equation.is_polynomial(*present):
            continue
        unknown, terms = present[0], Poly(equation, *present).terms()
        (degree,), leading = terms[0]
        rest = Add(*(coefficient for _, coefficient in terms[1:]))
        is_binomial = all(order == 0 for (order,), _ in terms[1:])
        if is_binomial and (degree == 1 or (degree > 1 and range_of(unknown).low == 0)):
            yield unknown, normal(-rest / leading), degree
