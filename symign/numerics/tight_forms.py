"""Forms of a function whose terms do not cancel, so that interval bounds on it are tight."""

import sympy as sp
from sympy import Expr

from symign.algebra.rational import expand_log
from symign.algebra.signs import is_positive


def tightened(function: Expr) -> Expr:
    return _with_stirling(_with_log_sums(_with_gamma_gaps(function)))


class LogCosh(sp.Function):
    """log(2 cosh z)."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.tanh(self.args[0])


def _with_log_sums(function: Expr) -> Expr:
    """Each log Σ e^a as a linear part, which may cancel against other terms, and a rest that grows less."""
    splits = {node: found for node in function.atoms(sp.log) if node.free_symbols and (found := _split(node))}
    if not splits:
        return function
    # Stand-ins keep the arguments whole while the rest is multiplied out.
    masks = {node: sp.Dummy() for node in sorted(splits, key=sp.default_sort_key)}
    opened = sp.expand_mul(function.xreplace({node: splits[node][0] + mask for node, mask in masks.items()}))
    return opened.xreplace({mask: splits[node][1] for node, mask in masks.items()})


def _split(node: Expr) -> tuple[Expr, Expr] | None:
    terms = sp.Add.make_args(node.args[0])
    if len(terms) < 2 or not all(_is_exponential(term) for term in terms):
        return None
    exponents = [
        sp.Add(
            *(power * sp.log(base) for base, power in (one.as_base_exp() for one in sp.Mul.make_args(term)))
        )
        for term in terms
    ]
    if len(terms) == 2:
        a, b = exponents
        return (a + b) / 2, LogCosh(sp.factor_terms((a - b) / 2))
    z, *others = node.free_symbols
    rates = [exponent.diff(z) for exponent in exponents]
    if others or not is_positive(z) or not all(rate.is_number for rate in rates):
        return None
    top = max(rates, key=float)
    sizes = [term.xreplace({z: sp.S.Zero}) for term in terms]
    total = sp.Add(*sizes)
    shrunk = (size / total * sp.exp((rate - top) * z) for size, rate in zip(sizes, rates, strict=True))
    return top * z + expand_log(total), sp.log(sp.Add(*shrunk))


def _is_exponential(term: Expr) -> bool:
    bases = (factor.as_base_exp()[0] for factor in sp.Mul.make_args(term))
    return all(base.is_number and is_positive(base) for base in bases)


class StirlingRest(sp.Function):
    """The k-th derivative of log Γ(z) − z log z + z, which is monotonic for z > 0."""

    def fdiff(self, argindex: int = 2) -> Expr:
        return StirlingRest(self.args[0] + 1, self.args[1])


def _with_stirling(function: Expr) -> Expr:
    """Without each term z log z that a log Γ(z) cancels."""
    for node in sorted(function.atoms(sp.loggamma), key=sp.default_sort_key):
        (z,) = node.args
        if len(z.free_symbols) != 1 or z.is_Add or not is_positive(z):
            continue
        leading = z * expand_log(z)
        trial = function.xreplace({node: StirlingRest(0, z) + leading - z})
        before, after = (sp.expand_mul(one, deep=False) for one in (function, trial))
        shape = z.as_coeff_Mul()[1] * sp.log(*z.free_symbols)
        if before.coeff(shape) != 0 and after.coeff(shape) == 0:
            function = after
    return function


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
