"""Forms of a function whose terms do not cancel, so that interval bounds on it are tight."""

import sympy as sp
from sympy import Expr

from symign.algebra.signs import is_positive


def tightened(function: Expr) -> Expr:
    return _with_log_cosh(_with_gamma_gaps(function))


class LogCosh(sp.Function):
    """log(2 cosh z)."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.tanh(self.args[0])


def _with_log_cosh(function: Expr) -> Expr:
    """log(e^a + e^b) is (a + b)/2 + log(2 cosh((a − b)/2)), and the mean may cancel against other terms."""
    means, halves = {}, {}
    for node in function.atoms(sp.log):
        a, *others = map(_exponent, sp.Add.make_args(node.args[0]))
        b = others[0] if len(others) == 1 else None
        if a is not None and b is not None and node.free_symbols:
            means[node], halves[node] = (a + b) / 2, sp.factor_terms((a - b) / 2)
    if not halves:
        return function
    # Stand-ins keep the arguments whole while the rest is multiplied out.
    masks = {node: sp.Dummy() for node in sorted(halves, key=sp.default_sort_key)}
    opened = sp.expand_mul(function.xreplace({node: means[node] + mask for node, mask in masks.items()}))
    return opened.xreplace({mask: LogCosh(halves[node]) for node, mask in masks.items()})


def _exponent(term: Expr) -> Expr | None:
    factors = () if term == 1 else sp.Mul.make_args(term)
    return sp.Add(*(one.exp for one in factors)) if all(isinstance(one, sp.exp) for one in factors) else None


class GammaGap(sp.Function):
    """The k-th derivative of log Γ(z + c) − log Γ(z), monotonic for z > 0 though its terms cancel."""

    def fdiff(self, argindex: int = 3) -> Expr:
        return GammaGap(self.args[0] + 1, *self.args[1:])


def _with_gamma_gaps(function: Expr) -> Expr:
    """With each log Γ measured from the lowest one whose argument differs from its own by a fraction."""
    nodes = sorted((one.args[0].as_coeff_Add() for one in function.atoms(sp.loggamma)), key=lambda p: p[0])
    bases: dict[Expr, Expr] = {}
    gaps = {}
    for offset, moving in nodes:
        if moving.free_symbols and is_positive(offset + moving):
            z = bases.setdefault(moving, offset + moving)
            if shift := offset + moving - z:
                gaps[sp.loggamma(offset + moving)] = sp.loggamma(z) + GammaGap(0, shift, z)
    return function.xreplace(gaps)
