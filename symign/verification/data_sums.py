"""Sums and products over data x[i], and how they are written out."""

from sympy import Add, Basic, Indexed, Le, Mul, Product, Sum, Symbol, Tuple

from symign.runtime.errors import UnsupportedError
from symign.verification.assumptions import whole

# The index of every datum but the first, where those are all alike.
THE_REST = Symbol("rest", integer=True)
_MOST_TERMS = 200


def lengths_in(expression: Basic) -> set[Symbol]:
    return Tuple(*_ranges_in(expression)).free_symbols


def indices_in(expression: Basic) -> set[Symbol]:
    indices = Tuple(*(index for datum in expression.atoms(Indexed) for index in datum.indices))
    return indices.free_symbols & expression.free_symbols


def open_length(everything: Tuple, length: Symbol) -> list[Basic]:
    """What `length` must meet if all data but the first are made alike; nothing if their order matters."""
    data, ranges = everything.atoms(Indexed), _ranges_in(everything)
    indices = {datum.indices[0] for datum in data}
    if len(ranges) != 1 or not all(len(datum.indices) == 1 and datum.indices[0].is_Symbol for datum in data):
        return []
    ((low, high),) = ranges
    bare = everything.xreplace(dict.fromkeys(data, THE_REST))
    sums = bare.atoms(Sum, Product)
    uses_place = any(part.free_symbols & indices for part in (bare, *(node.function for node in sums)))
    if uses_place or length in indices or not (low.is_Integer and (high - length).is_Integer):
        return []
    return [Le(low, high, evaluate=False), whole(length)]


def unrolled(node: Basic, repeated: bool) -> Basic:
    """`node` with its sums and products over data written out; if `repeated`, all but the first are alike."""
    if not node.has(Indexed) or not node.has(Sum, Product):
        return node
    if not isinstance(node, Sum | Product):
        return node.func(*(unrolled(part, repeated) for part in node.args))
    *inner, (index, low, high) = node.limits
    term = node.func(node.function, *inner) if inner else node.function
    if repeated:
        first, rest = (unrolled(term.subs(index, k), repeated) for k in (low, THE_REST))
        return first + (high - low) * rest if isinstance(node, Sum) else first * rest ** (high - low)
    if not (low.is_Integer and high.is_Integer and -1 <= high - low < _MOST_TERMS):
        raise UnsupportedError(f"{node} cannot be written out")
    return (Add if isinstance(node, Sum) else Mul)(
        *(unrolled(term.subs(index, k), repeated) for k in range(low, high + 1))
    )


def _ranges_in(expression: Basic) -> set[Tuple]:
    over_data = (node for node in expression.atoms(Sum, Product) if node.function.has(Indexed))
    return {limit[1:] for node in over_data for limit in node.limits}
