"""A claim with its assumptions, and its forms on small examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from sympy import Basic, Derivative, Eq, Expr, Indexed, Integral, Piecewise, Product, S, Sum, Symbol, Tuple

from symign.algebra.binders import LIMITS
from symign.algebra.signs import assuming, refine
from symign.calculus.reduce import reduce
from symign.core.claims import Approx, Claim, Less, LessEqual, Proportional
from symign.core.expressions import exact
from symign.core.members import Member
from symign.core.operators import Variation
from symign.core.parameters import fresh, range_of, with_range
from symign.core.spaces import Field, Functional, Space, is_abstract
from symign.runtime.errors import NoValueError, SymignError, TimeLimitError, UnsupportedError
from symign.verification.approach import has_limit
from symign.verification.assumptions import relations_among
from symign.verification.comparisons import Outcome, Reading, compare
from symign.verification.constraints import as_inequality, assumed_range
from symign.verification.examples import Example, Examples
from symign.verification.region import Region, with_bounds
from symign.verification.requirements import poles
from symign.verification.sampling import neighbours
from symign.verification.scales import digits_of_constants
from symign.verification.shares import with_share
from symign.verification.values import (
    NO_ANSWER,
    Point,
    is_arithmetic,
    is_costly,
    may_be_equal,
    sign_at,
    symbols_of,
)

# A failure that a closed form shows needs only a rough check by quadrature.
_DIGITS_OF_A_CHECK = 10


class Problem:
    """A claim about scalars. For a proportion, `twins` name a second place where the sides are compared."""

    def __init__(self, claim: Claim, facts: Sequence[Basic]) -> None:
        self.claim = claim
        self.facts = tuple(facts)
        sides = (exact(claim.lhs),) if isinstance(claim, Approx) else (exact(claim.lhs), exact(claim.rhs))
        self.sides = tuple(_with_fixed_values(side, self.facts) for side in sides)
        over = claim.over if isinstance(claim, Proportional) else ()
        self.spaces = [thing for thing in over if isinstance(thing, Space)]
        self.twins: dict[Symbol, Symbol] = {}
        for symbol in with_bounds(thing for thing in over if isinstance(thing, Symbol)):
            if symbol in over:
                span = range_of(symbol)
                span = span._replace(low=span.low.xreplace(self.twins), high=span.high.xreplace(self.twins))
                self.twins[symbol] = fresh(symbol.name, span, claim, *self.facts, *self.twins.values())

    @cached_property
    def _plain_facts(self) -> list[Basic]:
        """The facts about plain parameters that still hold inside every integral, limit and derivative."""
        sides = Tuple(*self.sides)
        binders = sides.atoms(*LIMITS, Integral, Sum, Product)
        bound = {s for node in binders for s in node.atoms(Symbol) - node.free_symbols}
        moving = {s for node in sides.atoms(Derivative, Variation) for s in node.atoms(Symbol)}
        return [
            fact
            for fact in self.facts
            if all(s.is_Symbol for s in fact.free_symbols)
            and not (is_abstract(fact) or fact.has(Indexed, *bound))
            and (not fact.has(*moving) or _is_open(fact))
        ]

    @cached_property
    def bounds(self) -> list[Basic]:
        """The inequalities that may be what makes an integral or a limit exist."""
        return list(filter(as_inequality, self._plain_facts))

    @cached_property
    def ranged(self) -> dict[Symbol, Symbol]:
        """Stand-ins that carry what is assumed of a plain symbol, since exact rules do best with ranges."""
        symbols = {s for fact in self._plain_facts for s in fact.free_symbols if type(s) is Symbol}
        spans = {symbol: assumed_range(symbol, self._plain_facts) for symbol in symbols - set(self.twins)}
        uses = Counter(symbol.name for symbol in Tuple(self.claim, *self.facts).atoms(Symbol))
        return {s: with_range(s.name, span) for s, span in spans.items() if span and uses[s.name] == 1}

    @cached_property
    def reduced(self) -> tuple[Expr, ...]:
        """The sides after exact rules, or as they are if those fail or take too long."""
        try:
            return with_share(0.35, lambda: tuple(self._on_domain(self._reduce(side)) for side in self.sides))
        except SymignError:
            return self.sides

    def _reduce(self, side: Expr) -> Expr:
        if not (is_costly(side) or side.has(Derivative, Variation, Functional, Member)):
            return side
        with assuming(*(fact.xreplace(self.ranged) for fact in self.bounds)):
            result = reduce(ranged := side.xreplace(self.ranged))
        return side if result == ranged else result.xreplace({new: old for old, new in self.ranged.items()})

    def _on_domain(self, side: Expr) -> Expr:
        """`side` without the cases that the assumptions rule out, whose integrals are costly to sample."""
        if not (side.has(Piecewise) and is_costly(side)):
            return side
        with assuming(*relations_among(self.facts)):
            return refine(side)

    def trials(self) -> Iterator["Trial"]:
        examples = Examples(self.sides, self.facts)
        large = examples.large() if isinstance(self.claim, Less | LessEqual) else ()
        return (Trial(self, example) for example in chain(examples.small(), large))


class Trial:
    """A problem on one example, where it is a plain formula."""

    def __init__(self, problem: Problem, example: Example) -> None:
        self.problem = problem
        self.example = example
        self.obstacle = ""
        # With a symbol in every cell a limit has too many cases. Once the exact rules have taken it in the
        # abstract, values close to its point serve as the check.
        self._estimates = (
            not example.is_trivial
            and any(map(has_limit, problem.sides))
            and not any(map(has_limit, problem.reduced))
        )
        self.original = self._plain(problem.sides)

    @cached_property
    def shortcut(self) -> tuple[Expr, ...] | None:
        """The same values by way of closed forms, if those differ from the claim as it stands."""
        if self.original is not None and not any(map(is_costly, self.original)):
            return None
        return self._plain(self.problem.reduced) if self.problem.reduced != self.problem.sides else None

    @cached_property
    def regions(self) -> list[Region]:
        sides, twins = self.original or self.shortcut, self.problem.twins
        if sides is None:
            raise UnsupportedError(self.obstacle)
        if any(symbol in self.example.counts for symbol in twins):
            raise UnsupportedError("a proportion in the length of a sum over data cannot be sampled")
        symbols = set().union(*map(symbols_of, sides))
        ranged = [*with_bounds(symbols), *self.example.counts]
        tied = [r for s in ranged for r in range_of(s).relations(s) if r.has(*twins, *self.example.counts)]
        facts = [*self.problem.facts, *tied]
        facts += [fact.xreplace(twins) for fact in facts if twins and fact.has(*twins)]
        return self.example.regions(symbols, facts)

    def is_costly(self, *, independent: bool) -> bool:
        return any(is_costly(side) for sides in self._routes(independent)[:1] for side in sides)

    @property
    def formulas(self) -> tuple[Expr, ...]:
        """The sides as they are read first."""
        return self.shortcut or self.original or ()

    def read(
        self, region: Region, point: Point, digits: int, *, independent: bool = False, deeper: int = 0
    ) -> Reading:
        """What the claim does at `point`. An `independent` reading owes nothing to closed forms.

        The first reading has `deeper` more digits, and the direct check of a closed form does not.
        """
        reading = Reading(Outcome.UNKNOWN, note=self.obstacle)
        failure = None
        for sides in self._routes(independent):
            reading, deeper = self._read(sides, region, point, digits + deeper), 0
            is_original = sides is self.original
            if is_original and self._estimates and reading.outcome is not Outcome.HOLDS:
                reading = Reading(Outcome.UNKNOWN, note="the values close to the limit do not bear it out")
            if reading.outcome is Outcome.HOLDS and failure:
                if all(map(may_be_equal, failure.values, reading.values)):
                    return failure
                return Reading(Outcome.UNKNOWN, note="a closed form and direct evaluation disagree")
            if reading.outcome is Outcome.HOLDS or (is_original and reading.outcome is not Outcome.UNKNOWN):
                return reading
            if reading.outcome is Outcome.FAILS:
                failure, digits = reading, min(digits, _DIGITS_OF_A_CHECK)
            elif reading.outcome is Outcome.UNDEFINED:
                reading = Reading(Outcome.UNKNOWN, note=reading.note)
        return failure or reading

    def seems_to_fail(self, point: Point, digits: int) -> bool:
        """A reading by the quickest route alone."""
        return self._compare(self.formulas, point, digits).outcome is Outcome.FAILS

    def _routes(self, independent: bool) -> list[tuple[Expr, ...]]:
        routes = [self.original] if independent else [self.shortcut, self.original]
        return [sides for sides in routes if sides is not None]

    def _read(self, sides: tuple[Expr, ...], region: Region, point: Point, digits: int) -> Reading:
        reading = self._compare(sides, point, digits)
        if reading.outcome not in (Outcome.UNDEFINED, Outcome.UNKNOWN) or "not real" in reading.note:
            return reading
        vanishing = [pole for side in sides for pole in poles(side) if sign_at(pole, point) == 0]
        on_lattice = any(symbols_of(pole) & region.integers for pole in vanishing)
        is_degenerate = not self.example.is_trivial and any(
            side.has(S.NaN, S.ComplexInfinity) for side in sides
        )
        if on_lattice or is_degenerate or (vanishing and not self.example.is_trivial):
            return Reading(Outcome.SKIPPED)
        if reading.outcome is Outcome.UNKNOWN:
            return Reading(Outcome.SKIPPED) if vanishing else reading
        # Being undefined counts only where it spreads beyond the point.
        beside = neighbours(region, point, 2 * max(map(digits_of_constants, sides)))
        nearby = [self._compare(sides, other, digits).outcome for other in islice(beside, 3)]
        if any(outcome is not Outcome.UNDEFINED for outcome in nearby):
            # But a series that diverges at one point is no mere singularity.
            is_singular = vanishing or not any(map(is_costly, sides))
            return Reading(Outcome.SKIPPED) if is_singular else Reading(Outcome.UNKNOWN, note=reading.note)
        if self.example.functions and any(side.has(Integral) for side in sides):
            return Reading(Outcome.UNKNOWN, note=reading.note)
        return reading

    def _compare(self, sides: tuple[Expr, ...], point: Point, digits: int) -> Reading:
        def work() -> Reading:
            return compare(self.problem.claim, sides, point, digits)

        try:
            return with_share(0.4 if point else 0.9, work) if any(map(is_costly, sides)) else work()
        except (*NO_ANSWER, TimeLimitError, NoValueError) as error:
            return Reading(Outcome.UNKNOWN, note=str(error))

    def _plain(self, sides: Sequence[Expr]) -> tuple[Expr, ...] | None:
        try:
            return with_share(0.6, lambda: self._in_both_places(sides))
        except (*NO_ANSWER, TimeLimitError) as error:
            self.obstacle = self.obstacle or str(error)
            return None

    def _in_both_places(self, sides: Sequence[Expr]) -> tuple[Expr, ...]:
        here = tuple(self._plain_side(side, {}) for side in sides)
        if not isinstance(self.problem.claim, Proportional):
            return here
        elsewhere = {space: len(self.example.sizes.get(space, [0])) - 1 for space in self.problem.spaces}
        there = [self._plain_side(side, elsewhere) for side in sides] if elsewhere else here
        return (*here, *(side.subs(self.problem.twins) for side in there))

    def _plain_side(self, side: Expr, at: dict[Space, int]) -> Expr:
        try:
            with assuming(*(self.problem.bounds if has_limit(side) else ())):
                return self.example.plain(side, at, keep_limits=self._estimates)
        except NoValueError as error:
            if is_abstract(side):
                raise UnsupportedError(str(error)) from None
            self.obstacle = str(error)
            return S.NaN


def _is_open(fact: Basic) -> bool:
    """Whether `fact` holds all around each point where it holds, as a derivative needs."""
    inequality = as_inequality(fact)
    return bool(inequality and inequality.strict and is_arithmetic(inequality.gap))


def _with_fixed_values(side: Expr, facts: Sequence[Basic]) -> Expr:
    """`side` with each parameter that an assumption fixes at its value, unless it is differentiated."""
    if side.has(Derivative, Variation, *LIMITS):
        return side
    pairs = [pair for fact in facts if isinstance(fact, Eq) for pair in (fact.args, fact.args[::-1])]
    fixed = {s: value for s, value in pairs if s.is_Symbol and not isinstance(s, Field) and value.is_Rational}
    return side.subs(fixed) if fixed else side
