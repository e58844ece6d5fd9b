"""The places where a formula changes its behaviour."""

from collections.abc import Callable, Iterable, Iterator

from sympy import Add, Basic, Expr, Heaviside, KroneckerDelta, Mod, Mul, cos, exp, log, pi, sign, sin
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational

from symign.algebra.kinks import STAIRS, switches_of
from symign.verification.values import is_infinite


def switches(expressions: Iterable[Basic]) -> list[Expr]:
    """Expressions whose zeros part the branches of a Piecewise, an Abs, a Max and their like."""
    return _distinct(expressions, _switches_of)


def jumps(expressions: Iterable[Basic]) -> list[Expr]:
    """The switches at whose very zeros a formula may have a value that it has on neither side."""
    return _distinct(expressions, _jumps_of)


def centres(expressions: Iterable[Basic]) -> list[Expr]:
    """Factors under a power or a function, inner ones first: at their zeros are peaks, poles and steps."""
    return _distinct(expressions, _centres_of)


def peaks(expressions: Iterable[Basic]) -> list[Expr]:
    """The logarithms of products of powers. A product's peak may be far from those of its factors."""
    return _distinct(expressions, _peaks_of)


def turns(expressions: Iterable[Basic]) -> list[Expr]:
    """Expressions at whose zeros a periodic or a stepped function first peaks, vanishes or jumps."""
    return _distinct(expressions, _turns_of)


def factors(expression: Expr) -> list[Expr]:
    """The factors that may vanish, without their powers."""
    bases = (part.base if part.is_Pow else part for part in Mul.make_args(expression))
    return [base for base in bases if base.free_symbols and not isinstance(base, exp)]


def _distinct(expressions: Iterable[Basic], of_node: Callable[[Basic], list[Expr]]) -> list[Expr]:
    return list(dict.fromkeys(found for each in expressions for found in _collect(each, of_node)))


def _collect(node: Basic, of_node: Callable[[Basic], list[Expr]]) -> Iterator[Expr]:
    found = [*(each for part in node.args for each in _collect(part, of_node)), *of_node(node)]
    if isinstance(node, ExprWithLimits):
        # A switch in a bound variable matters where it meets an end of the range.
        for variable, *ends in node.limits:
            inner = [each for each in found if each.has(variable)]
            found = [each for each in found if each not in inner]
            found += [each.subs(variable, end) for each in inner for end in ends if not is_infinite(end)]
    return (each for each in found if each.free_symbols)


def _switches_of(node: Basic) -> list[Expr]:
    gaps = [node.args[0] - node.args[1]] if isinstance(node, KroneckerDelta) else switches_of(node)
    return [part for gap in gaps for part in factors(gap)]


def _jumps_of(node: Basic) -> list[Expr]:
    return _switches_of(node) if isinstance(node, Relational | KroneckerDelta | sign | Heaviside) else []


def _turns_of(node: Basic) -> list[Expr]:
    if isinstance(node, sin | cos):
        return [node.args[0] - quarters * pi / 2 for quarters in (1, 2, 3, 4, -1, -2)]
    if isinstance(node, STAIRS):
        period = node.args[1] if isinstance(node, Mod) else 1
        return [node.args[0] - steps * period for steps in (0, 1, -1, 2)]
    return []


def _peaks_of(node: Basic) -> list[Expr]:
    powers = [part.as_base_exp() for part in node.args if part.free_symbols] if node.is_Mul else []
    logs = [exponent * log(base) for base, exponent in powers if exponent != 1 or base.is_Symbol]
    return [Add(*logs)] if len(logs) > 1 else []


def _centres_of(node: Basic) -> list[Expr]:
    inner = node.args if node.is_Pow or node.is_Function else ()
    return [part for one in inner if isinstance(one, Expr) for part in factors(one) if not part.is_Atom]
