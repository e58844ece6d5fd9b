"""Abstract results as a mathematician writes them, with integrals folded into I_δ, ⟨·⟩ and c."""

from sympy import Basic, Expr, Pow, S, exp

from symign.algebra.abstract import abstract_normal, dual
from symign.algebra.rational import normal
from symign.algebra.signs import is_nonzero, is_positive
from symign.algebra.tidy import tidy
from symign.core.functionals import Deviation, Mass, Mean, Renyi
from symign.core.spaces import Density, Functional, SpaceIntegral, home_spaces, is_abstract


def folded(expression: Expr, like: Basic = S.Zero) -> Expr:
    """The plainest equal form that is found. Deviations face the way they do in `like`, or else as given."""
    if not is_abstract(expression):
        return tidy(expression)
    facing = {node.args[1:] for node in like.atoms(Deviation) or expression.atoms(Deviation)}
    spellings = _in_renyi(like if like.has(Functional) else expression)
    as_given = tidy(_named(expression.xreplace(spellings), facing))
    reduced = tidy(_named(abstract_normal(expression).xreplace(spellings), facing))
    # Opening I_δ divides by δ(1−δ), and the result must stay defined wherever the original was.
    if _possible_poles(reduced) - _possible_poles(expression) - _possible_poles(as_given):
        return as_given
    return min(reduced, as_given, key=_size)


def _in_renyi(guide: Basic) -> dict[Expr, Expr]:
    """For one who writes only Rényi's divergences, the deviations that opening them brings in."""
    spellings: dict[Expr, Expr] = {}
    for node in () if guide.has(Deviation) else guide.atoms(Renyi):
        order, p, q, over = node.args
        if node.is_abstract and is_nonzero(weight := order * (1 - order)):
            c_p, c_q = (abstract_normal(Mass(side, over)) for side in (p, q))
            gap = order * c_p + (1 - order) * c_q - c_p * exp((order - 1) * node)
            deviation = Deviation(*node.args)
            spellings |= dict.fromkeys([deviation, dual(deviation)], gap / weight)
    return spellings


def _named(node: Basic, facing: set[tuple[Basic, ...]]) -> Basic:
    if not node.args or not is_abstract(node):
        return node
    parts = [_named(part, facing) for part in node.args]
    if not isinstance(node, Functional):
        return node.func(*parts)
    node = node.func(*map(tidy, parts[:-1]), node.over)
    if isinstance(node, Deviation) and node.args[1:] not in facing and dual(node).args[1:] in facing:
        return dual(node)
    if isinstance(node, SpaceIntegral):
        for factor in node.integrand.as_ordered_factors():
            if isinstance(factor, Density) and factor.home == node.over:
                function = node.integrand / factor
                return Mass(factor) if function == 1 else Mean(function, factor)
        if home_spaces(node.integrand) == set(node.over) and is_positive(node.integrand):
            return Mass(node.integrand)
    return node


def _size(node: Basic) -> int:
    """Roughly the ink that an expression takes. Nameless integrals and deviations of formulas cost extra."""
    parts = node.operands if isinstance(node, Functional) else node.args
    if isinstance(node, Deviation):
        parts += tuple(side for side in (node.p, node.q) if side.has(Functional))
    return (4 if isinstance(node, SpaceIntegral) else 1) + sum(map(_size, parts))


def _possible_poles(expression: Expr) -> set[Expr]:
    divisors = (power.base for power in expression.atoms(Pow) if power.exp.is_negative)
    return {normal(divisor**2) for divisor in divisors if not is_nonzero(divisor)}
