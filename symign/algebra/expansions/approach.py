"""An expression near a point, rewritten as an exp-log expression in a variable that tends to infinity."""

from collections.abc import Callable
from math import lcm

import sympy as sp
from sympy import Basic, Expr, S, Symbol, cos, exp, log, pi, sin

from symign.algebra.building import added, applied, multiplied
from symign.algebra.building import power as raised
from symign.algebra.expansions.cases import Bounded, OffDomainError, constant_sign, known_sign, vanishing
from symign.algebra.expansions.definitions import DEFINITIONS
from symign.algebra.expansions.distributions import hyper
from symign.algebra.expansions.expander import LEVELS, Expander, X, remembered, varies
from symign.algebra.expansions.remainders import Remainder
from symign.algebra.expansions.special_functions import RULES
from symign.algebra.inspection import INFINITIES, holds
from symign.algebra.signs import is_nonnegative
from symign.runtime.errors import UnsupportedError

_MAX_GROWING_TERMS = 6


class PeriodicError(UnsupportedError):
    """A sequence must be taken one residue class at a time."""

    def __init__(self, period: int) -> None:
        super().__init__(f"the sequence behaves differently in each residue class modulo {period}")
        self.period = period


class Approach(Expander):
    """`variable` as `image`, a function of X. X tends to infinity, through the integers if `whole`."""

    def __init__(self, variable: Symbol, image: Expr, whole: bool = False) -> None:
        super().__init__()
        self.variable, self.image, self.whole = variable, image, whole
        self.stand_ins: dict[object, Expr] = {}
        # The stand-ins for the cosine and the sine of each phase that grows without bound.
        self.phases: dict[Expr, tuple[Expr, Expr]] = {}

    def end(self, e: Expr) -> Expr:
        return self.limit(self.form(e))

    def eventual_sign(self, e: Expr) -> int:
        return self.sign(self.form(e))

    def bounded(self, key: object, low: int = -1) -> Expr:
        return self.stand_ins.setdefault(key, Bounded(f"bounded{len(self.stand_ins)}", low, 1, closed=True))

    def small(self, key: object) -> Expr:
        return self.stand_ins.setdefault(key, vanishing(f"small{len(self.stand_ins)}"))

    def _moves(self, e: Basic) -> bool:
        return e.has(self.variable, Bounded, *LEVELS)

    @remembered
    def form(self, e: Expr) -> Expr:
        """An expression that equals `e` near the point, and that `Expander` can take."""
        if e == self.variable:
            return self.image
        if e.is_Symbol:
            return e
        if not self._moves(e) and not _may_be_infinite(e):
            if e.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit, sp.AccumBounds) or e in INFINITIES:
                raise UnsupportedError(f"an expansion needs finite real constants, not {e}")
            return e
        if isinstance(e, sp.Piecewise):
            return self.form(self.piece(e))
        if e.is_Pow:
            return self._raised(e.base, e.exp)
        if isinstance(e, sp.hyper) and not self._moves(sp.Tuple(*e.args[:2])):
            z = self.form(e.args[2])
            rewritten = hyper(self, e.args[0], e.args[1], z)
            return e.func(*e.args[:2], z) if rewritten is None else self.form(rewritten)
        own = _OWN_RULES.get(e.func)
        if not (e.is_Add or e.is_Mul or own or e.func in RULES or e.func in DEFINITIONS):
            if isinstance(e, Remainder):
                return e.func(self.form(e.args[0]), *e.args[1:])
            raise UnsupportedError(f"no expansion is known for {e.func.__name__}")
        if e.func in DEFINITIONS:
            if len(e.args) != DEFINITIONS[e.func].__code__.co_argcount:
                raise UnsupportedError(f"no expansion is known for {e.func.__name__} of these arguments")
            return self.form(DEFINITIONS[e.func](*e.args))
        arguments = [self.form(argument) for argument in e.args]
        if e.is_Add:
            return added(*arguments)
        if e.is_Mul:
            # Rates that cancel between the factors then need no signs. SymPy's own evaluation is slow.
            exponent, rest = _split_exponential(*arguments)
            if not varies(exponent) or rest in (0, 1):
                return rest * exp(exponent) if rest != 1 else self._exp(exponent)
            return sp.Mul(*sp.Mul.make_args(rest), self._exp(exponent), evaluate=False)
        if own:
            return own(self, *arguments)
        if not any(map(self._moves, arguments)):
            return self.form(e.func(*arguments))
        rewritten = RULES[e.func](self, *arguments)
        return e.func(*arguments, evaluate=False) if rewritten is None else self.form(rewritten)

    def piece(self, e: Expr) -> Expr:
        """The piece of `e` that holds near the point; `e` itself if it is no Piecewise."""
        if not isinstance(e, sp.Piecewise):
            return e
        for value, condition in e.args:
            if self._holds(condition):
                return self.piece(value)
        raise OffDomainError("no piece of the Piecewise holds near the point")

    def _holds(self, condition: Basic) -> bool:
        if condition in (S.true, S.false):
            return bool(condition)
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self._holds, condition.args))
        if isinstance(condition, sp.Not | sp.ITE):
            return bool(condition.func(*map(self._holds, condition.args)))
        if not condition.is_Relational:
            raise UnsupportedError(f"cannot tell whether {condition} holds near the point")
        gap = condition.lhs - condition.rhs
        return bool(condition.func(gap if gap in INFINITIES else self.eventual_sign(gap), 0))

    def _raised(self, base: Expr, power: Expr) -> Expr:
        whole = power.is_integer
        base, power = self.form(base), self.form(power)
        if isinstance(base, exp) and varies(base):
            return self._exp(base.args[0] * power)
        if power.is_Integer and power >= 0:
            return raised(base, power)
        if power.is_Integer and not base.has(Bounded) and base != 0:
            return raised(base, power)
        if not varies(base) and not self._moves(power) and known_sign(power) == 1 and is_nonnegative(base):
            return raised(base, power)
        sign = self.sign(base)
        if sign == 0:
            if self.sign(power) < 0:
                raise OffDomainError("the expression divides by zero")
            return S.Zero if self.sign(power) else S.One
        if sign < 0:
            if whole:
                return self.form(cos(pi * power, evaluate=False)) * self._raised(-base, power)
            if self.whole:
                raise UnsupportedError(f"cannot tell whether the power {power} of a negative number is real")
            if (power.is_Rational and power.q % 2) or not (self._moves(power) or power.is_number):
                # An odd root may be meant as real, and a parameter may be whole: only the size is used.
                return self.bounded((sp.Pow, base, power)) * self._raised(-base, power)
            raise OffDomainError("a negative number is raised to a fractional power")
        if self._moves(power):
            return self._exp(multiplied(power, self._log(base)))
        # SymPy would ask for the sign of each factor, only to pull some out of the root.
        if (base.is_Mul or base.is_Pow) and holds(base, sp.Add) and varies(base):
            return sp.Pow(base, power, evaluate=False)
        return raised(base, power)

    def _log(self, u: Expr) -> Expr:
        if u in LEVELS[:-1]:
            return LEVELS[LEVELS.index(u) + 1]
        exponent, rest = _split_exponential(u)
        if exponent != 0:
            return exponent + self._log(rest)
        if self.sign(u) <= 0:
            raise OffDomainError("the logarithm's argument is not positive near the point")
        return log(u, evaluate=False) if varies(u) else applied(log, u)

    def _exp(self, u: Expr) -> Expr:
        return exp(u, evaluate=False) if varies(u) else applied(exp, u)

    def _abs(self, u: Expr) -> Expr:
        steady, moving = u.as_independent(*LEVELS, as_Add=False)
        return sp.Abs(steady) * self.sign(moving) * moving

    def _extreme(self, direction: int, arguments: tuple[Expr, ...]) -> Expr:
        if not any(map(varies, arguments)):
            return (sp.Max if direction > 0 else sp.Min)(*arguments)
        best = arguments[0]
        for other in arguments[1:]:
            if self.sign(other - best) == direction:
                best = other
        return best

    def _growing_part(self, u: Expr) -> tuple[Expr, Expr]:
        """u as a sum of growing monomials and a rest that has a finite limit; or as itself and 0."""
        growing = S.Zero
        for _ in range(_MAX_GROWING_TERMS):
            if self.limit(u - growing) not in INFINITIES:
                return growing, u - growing
            term = self.leading(u - growing, True)
            growing += term.coefficient * term.monomial
        return u, S.Zero

    def _is_whole(self, polynomial: Expr) -> bool:
        """Whether it takes only integer values. Asks for residue classes where they would make it so."""
        if not self.whole or polynomial.free_symbols != {X} or not polynomial.is_polynomial(X):
            return False
        coefficients = sp.Poly(polynomial, X).coeffs()
        if not all(coefficient.is_Rational for coefficient in coefficients):
            return False
        if (period := lcm(*(coefficient.q for coefficient in coefficients))) > 1:
            raise PeriodicError(period)
        return True

    def _wave(self, function: type, u: Expr) -> Expr:
        growing, rest = self._growing_part(u)
        if growing == 0 or self._is_whole(sp.expand(growing / (2 * pi))):
            return function(rest, evaluate=not varies(rest))
        direction = self.sign(growing)
        phase = direction * growing
        cosine, sine = self.phases.setdefault(phase, (self.bounded((cos, phase)), self.bounded((sin, phase))))
        if function is sin:
            return direction * sine * cos(rest) + cosine * sin(rest)
        return cosine * cos(rest) - direction * sine * sin(rest)

    def _floor(self, u: Expr) -> Expr:
        if not self._moves(u):
            return sp.floor(u)
        growing, rest = self._growing_part(u)
        if growing != 0 and not self._is_whole(growing):
            return u - self.bounded((sp.floor, u), 0)
        end = self.limit(rest)
        below = sp.floor(end)
        if constant_sign(end - below) == 0 and self.sign(rest - end) < 0:
            below -= 1
        return growing + below


def _split_exponential(*parts: Expr) -> tuple[Expr, Expr]:
    """(h, r) such that the product of `parts` is exp(h) r, where h gathers the exponents that vary."""
    factors = [factor for part in parts for factor in sp.Mul.make_args(part)]
    exponentials, rest = sp.sift(factors, lambda f: isinstance(f, exp) and varies(f), binary=True)
    return added(*(factor.args[0] for factor in exponentials)), multiplied(*rest)


def _may_be_infinite(constant: Expr) -> bool:
    return constant.has(sp.Piecewise) and constant.has(*INFINITIES) and not constant.has(sp.Integral, sp.Sum)


_OWN_RULES: dict[type, Callable[..., Expr]] = {
    exp: Approach._exp,
    log: Approach._log,
    sin: lambda at, u: at._wave(sin, u),
    cos: lambda at, u: at._wave(cos, u),
    sp.Abs: Approach._abs,
    sp.sign: lambda at, u: S(at.sign(u)),
    sp.Heaviside: lambda at, u, middle=S.Half: (middle, S.One, S.Zero)[at.sign(u)],
    sp.KroneckerDelta: lambda at, i, j: S.Zero if at.sign(i - j) else S.One,
    sp.Max: lambda at, *arguments: at._extreme(1, arguments),
    sp.Min: lambda at, *arguments: at._extreme(-1, arguments),
    sp.floor: Approach._floor,
}
