"""One-sided limits of expressions that hold integrals, sums and products.

Each of these is replaced by an asymptotic formula with a stand-in for its error, and more terms are taken
until the limit no longer depends on the errors.
"""

from collections.abc import Iterator
from itertools import count

from sympy import Add, Basic, Dummy, Expr, Integral, Mul, Pow, Product, S, Sum, Symbol, exp, expand_mul, log

from symign.algebra.asymptotics import image, limit_at, one_limit, preimage
from symign.algebra.binders import BINDERS
from symign.algebra.expansions.cases import OpenSignError, known_sign, vanishing
from symign.algebra.inspection import INFINITIES
from symign.algebra.signs import is_negative, is_positive
from symign.calculus.integrate import closed_form
from symign.calculus.passage.bounds import Passage, moving_bounds
from symign.calculus.passage.breaks import cut_at_break
from symign.calculus.passage.dominated import (
    LARGE_FROM,
    Family,
    by_domination,
    by_fatou,
    by_integral_test,
    by_riemann_lebesgue,
    by_riemann_sum,
    by_taylor_series,
)
from symign.calculus.passage.regularity import is_integrable
from symign.core.parameters import Range, fresh
from symign.runtime.errors import NoValueError, UnsupportedError

_TERM_COUNTS = (1, 2, 4, 7)
_MAX_WRITTEN_OUT = 300


def limit_with_integrals(e: Expr, variable: Symbol, point: Expr, side: str) -> Expr:
    """Like `one_limit`, for an expression that may hold integrals, sums and products."""
    if not e.has(*BINDERS):
        return one_limit(e, variable, point, side)
    e = e.replace(lambda node: isinstance(node, BINDERS), lambda node: _prepared(node, variable))
    if not any(variable in node.free_symbols for node in e.atoms(*BINDERS)):
        return one_limit(e, variable, point, side)
    for terms in _TERM_COUNTS:
        estimate = _Estimate(variable, point, side, terms)
        try:
            return estimate.limit(e)
        except OpenSignError as error:
            if not error.quantity.has(*estimate.constants, *BINDERS, Dummy):
                raise
            reason: UnsupportedError = error
        except UnsupportedError as error:
            reason = error
        if not estimate.can_improve:
            break
    factor, node = e.as_independent(variable, as_Add=False)
    if isinstance(node, Integral | Sum) and known_sign(factor):
        whole = _Estimate(variable, point, side, 1).as_a_whole(node)
        if whole is not None:
            return known_sign(factor) * whole if whole in INFINITIES else factor * whole
    raise UnsupportedError(f"cannot justify the limit of {e}: {reason}")


def _prepared(node: Expr, variable: Symbol) -> Expr:
    """Writes short sums out, turns products into sums, and keeps `variable` from being bound."""
    t, *ends = node.limits[-1]
    if len(ends) != 2:
        return node
    f = _prepared(node.func(node.function, *node.limits[:-1]), variable) if node.limits[1:] else node.function
    low, high = ends
    if t == variable:
        t = Dummy(t.name, real=True)
        f = f.xreplace({variable: t})
    node = node.func(f, (t, low, high))
    if isinstance(node, Integral) or variable not in node.free_symbols:
        return node
    if (high - low).is_Integer and 0 <= high - low < _MAX_WRITTEN_OUT:
        return (Add if isinstance(node, Sum) else Mul)(*(f.subs(t, low + k) for k in range(high - low + 1)))
    if isinstance(node, Product):
        k = fresh("k", Range(low, high, low not in INFINITIES, high not in INFINITIES, True), f)
        if is_positive(f.xreplace({t: k})):
            return exp(Sum(log(f), (t, low, high)), evaluate=False)
    return node


def _turns_at_one(family: Family) -> bool:
    """Whether the integrand holds a power t**p(n), which is monotone in n on each side of t = 1."""
    inside = family.low == 0 and (family.high is S.Infinity or is_positive(family.high - 1))
    return inside and any(
        power.base == family.t and power.exp.has(family.large) for power in family.f.atoms(Pow)
    )


class _Estimate:
    def __init__(self, variable: Symbol, point: Expr, side: str, terms: int) -> None:
        self.terms, self.can_improve = terms, False
        self.constants: dict[Symbol, Expr | None] = {}
        names = (f"error{index}" for index in count())
        self.way = Passage(variable, point, side, lambda: vanishing(next(names)), self._constant)

    def limit(self, e: Expr) -> Expr:
        formula = e.xreplace({node: self._formula(node) for node in self._moving(e)})
        try:
            value = self.way.end(formula)
        except NoValueError as error:
            if self.constants:
                raise UnsupportedError("the expression oscillates") from error
            raise
        if value.has(*(symbol for symbol, meaning in self.constants.items() if meaning is None)):
            raise UnsupportedError("the limit depends on a constant of integration that was not found")
        return value.xreplace({symbol: v for symbol, v in self.constants.items() if v is not None})

    def _moving(self, e: Basic) -> Iterator[Expr]:
        if not isinstance(e, BINDERS):
            for argument in e.args:
                yield from self._moving(argument)
        elif self.way.variable in e.free_symbols:
            yield e

    def _constant(self, integral: Expr | None) -> Expr:
        """The value of a convergent integral: a closed form, or a symbol that knows its sign."""
        if integral is not None:
            closed = closed_form(integral)
            if not closed.has(*BINDERS, *INFINITIES):
                return closed
        for symbol, meaning in self.constants.items():
            if integral is not None and meaning == integral:
                return symbol
        facts = {"real": True}
        if isinstance(integral, Integral | Sum):
            t, low, high = integral.limits[0]
            f = Family(integral.function, t, low, high, t, isinstance(integral, Sum)).ranged().f
            if (low in INFINITIES or high in INFINITIES or is_positive(high - low)) and (
                is_positive(f) or is_negative(f)
            ):
                facts = {"positive" if is_positive(f) else "negative": True}
        symbol = Dummy("constant", **facts)
        self.constants[symbol] = integral
        return symbol

    def _formula(self, node: Expr) -> Expr:
        if isinstance(node, Product) or len(node.limits) != 1 or len(node.limits[0]) != 3:
            raise UnsupportedError(f"no rule takes a limit in {node}")
        (t, low, high), variable, discrete = node.limits[0], self.way.variable, isinstance(node, Sum)
        if not discrete and (pieces := cut_at_break(node, self.way)) is not None:
            return pieces.xreplace({piece: self._piece(piece) for piece in pieces.atoms(Integral)})
        if low.has(variable) or high.has(variable):
            parts = [
                term.as_independent(t, as_Add=False) for term in Add.make_args(expand_mul(node.function))
            ]
            whole = node.function.as_independent(t, as_Add=False)
            parts = parts if whole[1].has(variable) else [whole]
            if not any(f.has(variable) for _, f in parts):
                self.can_improve = True
                return Add(
                    *(c * moving_bounds(f, t, low, high, discrete, self.way, self.terms) for c, f in parts)
                )
        sign, family = self._family(node)
        formula = self._passed_under(family)
        if formula is None:
            raise UnsupportedError("neither continuity nor domination was shown, so mass may escape")
        return sign * formula.xreplace({family.large: preimage(variable, self.way.point, self.way.side)})

    def _piece(self, integral: Expr) -> Expr:
        if self.way.variable in integral.free_symbols:
            return self._formula(integral)
        if not is_integrable(integral.function, *integral.limits[0]):
            raise UnsupportedError(f"cannot show that {integral} converges")
        return self._constant(integral)

    def _family(self, node: Expr) -> tuple[int, Family]:
        """The integral in a parameter that tends to infinity, over an increasing range that stays put."""
        (t, low, high), way, discrete = node.limits[0], self.way, isinstance(node, Sum)
        large = fresh("n", Range(LARGE_FROM, S.Infinity, True), node)
        change = {way.variable: image(way.point, way.side, large)}
        if low in INFINITIES or high in INFINITIES:
            sign = 1 if high is S.Infinity or low is S.NegativeInfinity else -1
        else:
            sign = way.sign(high - low + (1 if discrete else 0))
        f, low, high = (part.xreplace(change) for part in (node.function, low, high))
        if sign == 0 or (discrete and sign < 0):
            raise UnsupportedError(f"the range of {node} is empty")
        low, high = (low, high)[::sign]
        if not discrete and (low.has(large) or high.has(large)):
            u = Dummy("u", positive=True)
            if high is S.Infinity or low is S.NegativeInfinity:
                f, high = f.xreplace({t: low + u if high is S.Infinity else high - u}), S.Infinity
            else:
                f, high = (high - low) * f.xreplace({t: low + (high - low) * u}), S.One
            t, low = u, S.Zero
        return sign, Family(f, t, low, high, large, discrete)

    def _passed_under(self, family: Family) -> Expr | None:
        large = family.large
        if family.low.has(large) or family.high.has(large):
            if family.is_compact and (formula := by_riemann_sum(family, self.way)) is not None:
                return formula
            if family.low.has(large) or one_limit(family.high, large, S.Infinity, "-") is not S.Infinity:
                return None
            # Tannery's theorem: the missing terms are zeros, and obey the same bound.
            backwards = family.f.xreplace({family.t: family.low + family.high - family.t})
            for f in (family.f, backwards):
                if (formula := by_domination(family._replace(f=f, high=S.Infinity), self.way)) is not None:
                    break
            return formula
        if (formula := by_taylor_series(family, self.way, self.terms)) is not None:
            self.can_improve = True
            return formula
        if family.discrete and family.is_compact:
            family = family.ranged()
            term = limit_at(family.f, large, S.Infinity)
            return None if term.has(*INFINITIES) else self._constant(family.total(term)) + self.way.small()
        if not family.discrete and _turns_at_one(family):
            parts = [by_domination(family._replace(**{end: S.One}), self.way) for end in ("high", "low")]
            if None not in parts:
                return Add(*parts)
        formula = by_domination(family, self.way)
        if formula is not None:
            return formula
        return (by_integral_test if family.discrete else by_riemann_lebesgue)(family, self.way)

    def as_a_whole(self, node: Expr) -> Expr | None:
        """The limit of a lone integral or sum: improper by definition, or infinite by Fatou's lemma."""
        if len(node.limits) != 1 or len(node.limits[0]) != 3:
            return None
        (t, low, high), variable = node.limits[0], self.way.variable
        if low.has(variable) or high.has(variable):
            if node.function.has(variable) or low.has(variable) or self.way.end(high) is not S.Infinity:
                return None
            every_value = isinstance(node, Sum) or not variable.is_integer
            if every_value and not (high - variable).has(variable):
                return closed_form(node.func(node.function, (t, low, S.Infinity)))
            return None
        try:
            sign, family = self._family(node)
            value = by_fatou(family)
        except (NoValueError, UnsupportedError):
            return None
        return None if value is None else sign * value
