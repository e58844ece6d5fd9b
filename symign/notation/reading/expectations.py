"""Means, variances and covariances, as integrals and sums."""

from collections.abc import Callable

from sympy import Add, Expr, Indexed, Integral, Mul, Sum, Symbol, sqrt
from sympy.core.function import AppliedUndef

from symign.core.functionals import Mean
from symign.core.spaces import is_abstract
from symign.notation.reading.abstract_points import Joint, joint
from symign.notation.reading.calls import Call, conditioned, listed, presume
from symign.notation.reading.cursor import Tokens, nesting, outermost, shown, split, texts
from symign.notation.reading.grammar import RELATIONS, Grammar
from symign.notation.reading.names import whole_name
from symign.notation.reading.weights import (
    Weight,
    check_subscript,
    law_given,
    law_weight,
    point_for,
    read_weight,
)

_RANDOM_STEMS = {"x", "y", "z", "epsilon", "varepsilon", "xi"}
_CONSTANT_STEMS = {*"abcdijkmnpqrst", "alpha", "beta", "lambda", "mu", "nu", "omega", "sigma", "theta"}
_OPERATORS = {"E", r"\mathbb{E}", r"\mathrm{E}", r"\mathbf{E}", r"\mathrm{Var}", r"\mathrm{var}", "/"}


def _unknowns(expression: Expr) -> list[Expr]:
    """The free symbols and entries of the data."""
    entries = {one for one in expression.free_symbols if isinstance(one, Indexed)}
    parts = {part for entry in entries for part in entry.free_symbols} - entries
    stems = {str(one.base) for one in expression.atoms(Indexed)}
    return sorted((one for one in expression.free_symbols - parts if str(one) not in stems), key=str)


def name_of(variable: Expr) -> str:
    return f"{variable.base}_{variable.indices[0]}" if isinstance(variable, Indexed) else str(variable)


def _looks_random(name: str) -> bool:
    stem = name.split("_")[0].rstrip("'")
    return (len(stem) == 1 and stem.isupper()) or stem in _RANDOM_STEMS or "_hat" in name or "_bar" in name


def _looks_constant(name: str) -> bool:
    return name.split("_")[0] in _CONSTANT_STEMS and not _looks_random(name)


class Expectation:
    """The mean under a subscript and conditions, which finds the random variables in each function."""

    def __init__(self, parser: Grammar, below: Tokens | None, given: list[Tokens], *functions: Expr) -> None:
        self.parser, self.given = parser, given
        self.conditions = [point_for(Symbol(name.text)) for part in given if (name := whole_name(part))]
        if len(self.conditions) < len(given):
            raise parser.error("a mean is read only given variables, not events")
        whole = Add(*(function * Symbol(f"#{place}") for place, function in enumerate(functions)))
        self.unknowns = [one for one in _unknowns(whole) if not str(one).startswith("#")]
        self.weight = self._subscript(below, whole) if below else None
        self.subscript = below if self.weight is None else None
        if self.weight and given:
            raise parser.error("a mean has either a density as its subscript or a condition")

    def _subscript(self, below: Tokens, whole: Expr) -> Weight | None:
        name = whole_name(below)
        own = [one for one in whole.atoms(Joint) if name and one.name == name.text]
        points = {point for one in own for point in one.points}
        if len(own) > 1:
            # In E_q[log q(z | x)], the weight is the conditional density that the function names.
            margin, full = sorted(own, key=lambda one: len(one.points))[:: len(own) - 1]
            return Weight(full / margin, tuple(one for one in full.points if one not in margin.points))
        points = points or {point_for(one) for one in self.unknowns if _looks_random(name_of(one))}
        weight = read_weight(
            self.parser, below, tuple(sorted(points, key=str)) if own or len(points) == 1 else ()
        )
        greek = tuple(one for one in self.unknowns if one.is_Symbol and one.name[1:2].isalpha())
        if name and weight and weight.density.has(Joint) and greek and not points:
            # In E_q[f(θ)] nothing else is left for q to be the law of.
            if len(greek) > 1:
                raise self.parser.error(f"the mean does not say which variable has the law {name.text}")
            weight = read_weight(self.parser, below, greek)
        if weight and weight.points and len(points) > 1 and name and not own:
            presume(self.parser, f"{name.text} is read as a density of {weight.points[0]} alone")
        return weight

    def __call__(self, function: Expr) -> Expr:
        for one in function.atoms(AppliedUndef):
            # X(t) is a process, and no function of the variables.
            if one.name[0] in "NSTWXYZ" or not one.free_symbols:
                raise self.parser.error(f"{one} may be random, and has no declared law")
        if self.weight:
            value = self.weight.mean(function) if self.weight.points else Mean(function, self.weight.density)
            if self.weight.density.has(Joint) and value.has(Integral) and not value.has(Joint):
                presume(self.parser, "the density that cancels in the mean is read as nowhere zero")
            own = self.weight.density.free_symbols
            for one in _unknowns(value):
                if (
                    _looks_random(name_of(one))
                    and one not in own
                    and not self.parser.is_declared(name_of(one))
                ):
                    presume(self.parser, f"{one} is read as a constant in the mean")
            return value
        if is_abstract(function):
            raise self.parser.error("the mean does not say under which density it is taken")
        if any(one.has(Indexed) for one in function.atoms(Sum)):
            return self._termwise(function, self.__call__, 1)
        variables = self.variables(function)
        for one in function.atoms(AppliedUndef):
            if not one.has(*variables):
                presume(self.parser, f"{one} is read as a constant in the mean")
        if not variables:
            return function
        if self.subscript and (
            len(variables) > 1 or not law_given(self.parser, name_of(variables[0]), self.given)
        ):
            raise self.parser.error("the subscript of the mean is no known density")
        laws = [law_given(self.parser, name_of(one), self.given) for one in variables]
        if not any(laws):
            return self._arbitrary(function, variables)
        if not all(laws):
            raise self.parser.error(f"the law of {variables[laws.index(None)]} is not declared")
        if len(variables) > 1:
            self._independent(variables)
        for variable, law in zip(variables, laws, strict=True):
            assert law
            if any(value.has(*variables) for value in law.arguments):
                raise self.parser.error(f"the law of {variable} depends on another variable in the mean")
            if self.subscript:
                check_subscript(self.parser, self.subscript, law, name_of(variable))
            if law.sample and "_" not in name_of(variable):
                presume(self.parser, f"{variable} is read as one observation")
            point = point_for(variable, function, *law.arguments)
            weight = law_weight(self.parser, law, point)
            function = weight.integral(function.xreplace({variable: point}) * weight.density)
        return function

    def variables(self, function: Expr) -> list[Expr]:
        """With a law in force, its parameters are constants, and so are letters that do not look random."""
        declared = self.parser.scope.laws
        laws = [*declared.variables.values(), *declared.named.values()]
        fixed = {one for law in laws for value in law.arguments for one in value.free_symbols}
        subjects = {law.variable.lower() for law in declared.named.values()}
        names = set(map(name_of, self.unknowns))
        conditions = {shown(part) for part in self.given} | set(map(str, self.conditions))

        def is_random(one: Expr) -> bool:
            name = name_of(one)
            if name[0].islower() and name[0].upper() + name[1:] in names:
                return False
            if name in declared.variables:
                return True
            is_declared = declared.law_of(name) or name.lower() in subjects
            return one not in fixed and bool(is_declared or _looks_random(name))

        chosen = [one for one in self.unknowns if is_random(one)]
        if not chosen and (others := [one for one in self.unknowns if one not in fixed]):
            chosen = others
        for one in self.unknowns:
            is_known = one in chosen or one in fixed or self.parser.is_declared(name_of(one))
            if not is_known and name_of(one) not in conditions and not _looks_constant(name_of(one)):
                presume(self.parser, f"{one} is read as a constant in the mean")
        return [one for one in chosen if one in function.free_symbols and name_of(one) not in conditions]

    def _independent(self, variables: list[Expr]) -> None:
        samples = [name_of(one).partition("_")[0] for one in variables]
        if any(isinstance(one, Indexed) for one in variables) and len(set(samples)) < len(samples):
            raise self.parser.error("two members of a sample may be the same one")
        laws = [self.parser.scope.laws.law_of(name_of(one)) for one in variables]
        may_tie = len(variables) > 1 and any(name_of(one).partition("_")[2].isalpha() for one in variables)
        if may_tie or not all(law and law.independent for law in laws):
            presume(self.parser, f"{', '.join(map(name_of, variables))} are read as independent")

    def _arbitrary(self, function: Expr, variables: list[Expr]) -> Expr:
        if any(isinstance(one, Indexed) for one in variables):
            raise self.parser.error(f"the law of {name_of(variables[0])} is not declared")
        points = {one: point_for(one) for one in variables}
        if len(set(points.values())) < len(points) or any(
            function.has(point) and point not in points and point in function.free_symbols
            for point in points.values()
        ):
            raise self.parser.error("a variable and a constant have the same letter, and no law is declared")
        fixed = {one: point_for(one) for one in _unknowns(function) if point_for(one) in self.conditions}
        weight = Weight(joint("p", list(points.values()), self.conditions), tuple(points.values()))
        return weight.integral(function.xreplace(points | fixed) * weight.density)

    def _termwise(self, function: Expr, moment: Callable[[Expr], Expr], degree: int) -> Expr:
        """A moment of a sum over a sample, of which each term has one observation."""
        if function.is_Add and degree == 1:
            return Add(*map(moment, function.args))
        sums = [one for one in Mul.make_args(function) if isinstance(one, Sum) and len(one.limits) == 1]
        factor = function / Mul(*sums)
        entries = sorted(sums[0].function.atoms(Indexed), key=str) if len(sums) == 1 else []
        if (
            not entries
            or factor.has(Indexed)
            or any(_looks_random(str(one)) for one in _unknowns(factor) if str(one) != "N")
        ):
            raise self.parser.error("of sums over a sample, only the mean and the variance are read")
        if degree > 1:
            self._independent([Symbol(f"{entries[0].base}_{place}") for place in (1, 2)])
        term = sums[0].function
        inner = Expectation(self.parser, None, self.given, term)
        value = inner(term) if degree == 1 else inner.covariance(term, term)
        index, low, high = sums[0].limits[0]
        return factor**degree * (
            Sum(value, *sums[0].limits) if index in value.free_symbols else (high - low + 1) * value
        )

    def covariance(self, first: Expr, second: Expr) -> Expr:
        if first == second and any(one.has(Indexed) for one in first.atoms(Sum)):
            return self._termwise(first, self.__call__, 2)
        return self(first * second) - self(first) * self(second)


def _term_end(tokens: Tokens, start: int, others: set[str]) -> int:
    """Where the term that begins at `start` ends."""
    ends = {"+", "-", ",", *RELATIONS, *others}
    places = (
        place
        for place, text in outermost(tokens, start)
        if nesting(text) < 0 or (text in ends and place > start)
    )
    return next(places, len(tokens))


def _operand(parser: Grammar, call: Call) -> Tokens:
    if not call.bracket:
        start, parser.position = parser.position, _term_end(parser.tokens, parser.position, _OPERATORS)
        presume(parser, f"{call.word} is read as acting on all of {parser.since(start)}")
        return parser.tokens[start : parser.position]
    if call.bracket == "(" and call.word == "E" and split(call.inside[1:], {"+", "-"})[1]:
        # E(X − μ)² is a variance, where E(X)² is a squared mean.
        start = parser.position - len(call.inside) - 2
        if parser.peek() in ("^", "(") and parser.guess(
            "a mean in round brackets is read as taking in what follows"
        ):
            while parser.peek() in ("^", "("):
                parser.scripts() if parser.peek() == "^" else parser.group()
            return parser.tokens[start : parser.position]
    elif parser.peek() == "^" and call.word == "E" and split(call.inside[1:], {"+", "-"})[1]:
        presume(parser, "the power after a mean is read as outside it")
    return call.inside


def read_moment(parser: Grammar, call: Call) -> Expr:
    """A mean, a variance, a standard deviation, a covariance or a correlation."""
    subject, given = conditioned(_operand(parser, call))
    functions = [parser.scalar(part) for part in listed(subject)]
    kind = call.word.lower()
    if len(functions) != (2 if kind in ("cov", "corr") else 1):
        raise parser.error(f"{call.word} does not take {len(functions)} arguments")
    mean = Expectation(parser, call.below, given, *functions)
    first, last = functions[0], functions[-1]
    value = mean(first) if kind == "e" else mean.covariance(first, last)
    if kind == "corr":
        value /= sqrt(mean.covariance(first, first) * mean.covariance(last, last))
    value = sqrt(value) if kind in ("sd", "std") else value
    return value if call.above is None else parser.raised(value, call.above)


def read_bare_mean(parser: Grammar) -> Expr | None:
    """EX or E|X|, with no bracket, of a declared variable."""
    head, following = [parser.take()], parser.peek(int(parser.peek() in ("|", r"\lvert")))
    if parser.is_declared("E") or not following.isupper() or not parser.scope.laws.law_of(following):
        return None
    return read_moment(parser, Call("E", "", head, None, None, "", ()))


def read_angles(parser: Grammar) -> Expr | None:
    inside = parser.group()
    if conditioned(inside)[1] or len(listed(inside)) > 1:
        return None
    below = parser.argument() if parser.accept("_") else None
    function = parser.scalar(inside)
    return Expectation(parser, below, [], function)(function)


def is_moment(parser: Grammar, call: Call) -> bool:
    if call.word.lower() in ("var", "cov", "corr", "sd", "std") and (call.font or len(call.word) > 2):
        return bool(call.bracket or call.font) and not parser.is_declared(call.word)
    if call.word not in ("E", "V") or call.font == "cal":
        return False
    if call.font:
        return bool(call.bracket) or parser.at_factor()
    if parser.is_declared(call.word) or call.word in parser.scope.definitions or not call.bracket:
        return False
    # E(k) and V(x) are as often an energy and a potential.
    declared = parser.scope.laws
    words = [word.lstrip("\\") for word in texts(call.inside)]
    is_declared = any(declared.law_of(word) for word in words if word.isalpha())
    has_capital = any(len(word) == 1 and word.isupper() for word in words)
    return (call.bracket != "(" or has_capital or is_declared) and (call.word == "E" or has_capital)
