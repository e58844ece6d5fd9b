"""The series Σ k^(k−1) z^k / k! of the tree function T = −W(−z), and its moments."""

from sympy import Dummy, Expr, LambertW, Mul, S, exp, gamma, log, oo

from symign.algebra.products import exponential, settled
from symign.algebra.rational import is_zero
from symign.algebra.signs import is_nonnegative
from symign.calculus.closed.cases import NoForm, positive
from symign.calculus.closed.terms import Term, is_natural
from symign.core.parameters import Parameter

_HIGHEST_MOMENT = 6


def tree_sum(term: Term, k: Parameter) -> Expr | None:
    """Σ k^(k+n) z^k / k! over k ≥ 1, for a whole n ≥ −1."""
    if (k.low, k.high) != (1, oo) or term.rates.get(k * log(k)) != 1 or set(term.rates) - {k, k * log(k)}:
        return None
    rest, order = term.without(k).powers, term.powers.get(k, S.Zero) + 1
    if rest not in ({gamma(k + 1): -1}, {gamma(k): -1}):
        return None
    order += int(gamma(k) in rest)
    if not is_natural(order) or order > _HIGHEST_MOMENT:
        return None
    tree = Dummy("T")
    moment = tree
    for _ in range(order):
        moment = settled(moment.diff(tree) * tree / (1 - tree))
    return moment.xreplace({tree: _tree(term.rates.get(k, S.Zero))})


def _tree(rate: Expr) -> Expr:
    """The root T < 1 of log T − T = rate."""
    guess = Mul(*(factor for factor in Mul.make_args(exponential(rate)) if not isinstance(factor, exp)))
    if is_zero(log(guess) - guess - rate) and is_nonnegative(guess) and positive(1 - guess):
        return guess
    if not positive(settled(-1 - rate)):
        raise NoForm
    return -LambertW(-exponential(rate))
