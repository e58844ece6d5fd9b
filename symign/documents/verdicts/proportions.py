"""Links that hold up to a constant factor or term, made precise."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sympy import Expr, Indexed, Symbol, exp, log

from symign.core.claims import Equal, Proportional
from symign.core.spaces import varies_over
from symign.documents.domains import one_sided, scalars, stem, unknowns
from symign.documents.items import CLAIM_HINT, Doubt, Link, Version
from symign.documents.verdicts.confirming import Attempt
from symign.documents.verdicts.refuting import refute
from symign.verification.verdict import Status, Verdict

_MOST_VARIABLES = 10
_DATA = frozenset("xyknXYD")
_UNSHOWN = Doubt(Status.UNDECIDED, "the sides were not shown to agree up to a constant")


def up_to_constant(link: Link, version: Version) -> Version | None:
    """The version with the symbols that its constant does not depend on, if there are any."""
    left, right = version.claim.args[:2]
    if not isinstance(left, Expr) or not isinstance(right, Expr):
        return None
    sides = (exp(left), exp(right)) if link.has_constant else (left, right)

    def is_constant_in(variable: Any) -> bool:
        screen = Attempt(replace(version, claim=Proportional(*sides, [variable])), 10).screen
        return bool(screen.agreed) and not screen.differed

    variables, is_named = _variables(link, version)
    over = list(filter(is_constant_in, variables[:_MOST_VARIABLES]))
    if not over:
        return None
    kind = "term" if link.has_constant else "factor"
    remark = f"up to a {kind} that does not depend on {', '.join(map(str, over))}"
    return replace(
        version,
        claim=Proportional(*sides, over),
        remarks=(*version.remarks, remark),
        is_guess=version.is_guess or not is_named,
    )


def drops_constant(link: Link, versions: Sequence[Version]) -> bool:
    """Whether an equality in a chain that is only up to a constant holds up to a factor or a term."""
    kinds = [replace(link, has_constant=is_added) for is_added in (False, True)]
    is_free = link.is_loose and not link.is_claimed
    return is_free and any(up_to_constant(kind, version) for kind in kinds for version in versions)


def refute_proportion(link: Link, versions: Sequence[Version], digits: int) -> Verdict | Doubt:
    """Whatever the variable is, the sides must change alike between two of its values: an identity."""
    claims = [version.claim for version in versions]
    if not all(isinstance(side, Expr) for claim in claims for side in claim.args[:2]):
        return _UNSHOWN
    variables, is_named = _variables(link, versions[0])
    # A likelihood such as p(y | m) is named after the data, but may vary in any other symbol.
    if set(map(stem, variables)) <= _DATA:
        variables = list(dict.fromkeys(variables + _variables(replace(link, variables=()), versions[0])[0]))
    # Between sums or logarithms ∝ often means "has the same maximum", and before a power "grows as".
    is_loose = not link.has_constant and any(
        any(map(_is_like_logarithm, claim.args[:2])) or _is_power(claim.rhs) > _is_power(claim.lhs)
        for claim in claims
    )
    # Data may be what varies, and a symbol on one side only may depend on what does.
    may_vary = all(map(one_sided, claims)) or (not is_named and any(claim.has(Indexed) for claim in claims))
    is_plain = all(isinstance(one, Symbol) for one in variables) and not link.nudged
    if not is_plain or is_loose or may_vary or not 0 < len(variables) <= _MOST_VARIABLES:
        return _UNSHOWN
    verdicts = []
    for variable in variables:
        changes = [Attempt(_change(link, version, variable), digits) for version in versions]
        outcome = refute(link, changes)
        if isinstance(outcome, Doubt):
            return _UNSHOWN
        kind = "difference" if link.has_constant else "ratio"
        verdicts.append(
            replace(outcome, diagnosis=f"the {kind} of the sides as written depends on {variable}")
        )
    # Authors use ∝ and "+ const" too freely for a failure to be certainly an error.
    doubt = Doubt(Status.UNDECIDED, f"{verdicts[0].diagnosis}, so it may be an error; {CLAIM_HINT}")
    return verdicts[0] if link.is_claimed else doubt


def _is_like_logarithm(side: Expr) -> bool:
    return side.is_Add or side.has(log) or side.could_extract_minus_sign()


def _is_power(side: Expr) -> bool:
    return all(base.is_Atom and power.is_number for base, power in side.as_powers_dict().items())


def _variables(link: Link, version: Version) -> tuple[list[Any], bool]:
    """The symbols and spaces that may vary, and whether the chain names them."""
    left, right = version.claim.args[:2]
    spaces = sorted(varies_over(left) & varies_over(right), key=str)
    shared = [symbol for symbol in scalars(right) if symbol in unknowns(left)]
    shared = [symbol for symbol in shared if not (link.is_loose and symbol.name in ("c", "C", "K"))]
    named = [one for one in scalars(version.claim) if one.name in link.variables]
    named += [one for one in spaces if any(one.name in (name, name.upper()) for name in link.variables)]
    return named or shared, bool(named)


def _change(link: Link, version: Version, variable: Symbol) -> Version:
    names = set(map(str, version.claim.atoms(Symbol)))
    other = Symbol(
        next(name for n in range(1, 99) if (name := variable.name + "'" * n) not in names), real=True
    )
    pairs = [(side, side.subs(variable, other)) for side in version.claim.args[:2]]
    remark = f"each side is {'less' if link.has_constant else 'divided by'} its value at {variable} = {other}"
    return replace(
        version,
        claim=Equal(*(here - there if link.has_constant else here / there for here, there in pairs)),
        facts=(
            *version.facts,
            *(fact.xreplace({variable: other}) for fact in version.facts if fact.has(variable)),
        ),
        remarks=(*version.remarks, remark),
    )
