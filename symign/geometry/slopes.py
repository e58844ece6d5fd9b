"""Derivatives that are left unsimplified, for a field of rational functions to take in."""

from functools import lru_cache

import sympy as sp
from sympy import Add, Expr, Integral, Mul, Pow, S, Sum, Symbol

from symign.algebra.kinks import KINKS, STAIRS, switching_part
from symign.runtime.errors import UnsupportedError

ROUGH = (*KINKS, *STAIRS, sp.DiracDelta)
# The signs of the neighbours of higher and of lower order in the derivative of a Bessel function.
_BESSEL = {sp.besseli: (1, 1), sp.besselj: (-1, 1), sp.bessely: (-1, 1), sp.besselk: (-1, -1)}


@lru_cache(maxsize=1 << 16)
def slope(expression: Expr, symbol: Symbol) -> Expr:
    """The derivative. SymPy's own spends nearly all of its time on simplifying and on assumptions."""
    if not expression.args:
        return S.One if expression == symbol else S.Zero
    if expression.is_Add:
        return _sum([slope(term, symbol) for term in expression.args])
    parts = expression.args
    if expression.is_Mul:
        return _sum(
            [_product(slope(part, symbol), *parts[:k], *parts[k + 1 :]) for k, part in enumerate(parts)]
        )
    if expression.is_Pow and expression.exp.is_Rational:
        base, exponent = parts
        lower = base if exponent == 2 else Pow(base, exponent - 1, evaluate=False)
        return _product(slope(base, symbol), exponent, lower)
    if symbol not in expression.free_symbols:
        return S.Zero
    if expression.func is sp.polygamma and parts[0].is_Integer:
        return _product(slope(parts[1], symbol), sp.polygamma(parts[0] + 1, parts[1]))
    if expression.func in (sp.sin, sp.cos, sp.exp, sp.log):
        return _product(slope(parts[0], symbol), expression.fdiff())
    if expression.func in _BESSEL and not parts[0].has(symbol):
        return _product(slope(parts[1], symbol), _of_bessel(expression))
    return _of_atom(expression, symbol)


def _of_bessel(node: Expr) -> Expr:
    """Towards the orders 0 and 1, so that no number of derivatives brings in a third one."""
    (order, z), (up, down) = node.args, _BESSEL[node.func]
    if order.as_coeff_Add()[0] < 1:
        return up * node.func(order + 1, z) + order * node / z
    return down * node.func(order - 1, z) - order * node / z


def _sum(terms: list[Expr]) -> Expr:
    return Add._from_args([term for term in terms if term is not S.Zero], is_commutative=True)


def _product(rate: Expr, *factors: Expr) -> Expr:
    if rate is S.Zero:
        return rate
    return Mul._from_args([one for one in (*factors, rate) if one is not S.One], is_commutative=True)


def _of_atom(atom: Expr, symbol: Symbol) -> Expr:
    if atom.func is sp.Abs:
        # Unlike sign(u), this has no value at the kink.
        return _product(slope(atom.args[0], symbol), atom, Pow(atom.args[0], -1, evaluate=False))
    for node in sp.preorder_traversal(atom):
        if isinstance(node, ROUGH) and symbol in switching_part(node).free_symbols:
            raise UnsupportedError(
                f"{node} may have no derivative in {symbol}: narrow the range of {symbol} to one case"
            )
    if isinstance(atom, Integral | Sum) and not any(limit.has(symbol) for limit in atom.limits):
        return atom.func(atom.function.diff(symbol), *atom.limits)
    return atom.diff(symbol)
