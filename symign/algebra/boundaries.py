"""The boundary between two regions of the parameters, where some quantity changes its sign."""

from sympy import Add, Basic, Expr, S, Symbol, default_sort_key

from symign.algebra.building import divided, replaced, subtracted
from symign.algebra.differentiation import differentiated
from symign.algebra.rational import normal
from symign.algebra.signs import is_nonzero


def solved(quantity: Expr, value: Expr = S.Zero) -> dict[Basic, Expr]:
    """A replacement of one symbol that gives `quantity` this value, if it is linear in one."""
    for symbol in sorted(quantity.free_symbols, key=default_sort_key):
        if not isinstance(symbol, Symbol) or not quantity.is_polynomial(symbol):
            continue
        slope = differentiated(quantity, symbol)
        if not slope.has(symbol) and is_nonzero(slope):
            root = normal(divided(subtracted(value, replaced(quantity, {symbol: S.Zero})), slope))
            if not symbol.is_integer or root.is_integer or value != 0:
                return {symbol: root}
    return {}


def as_difference(quantity: Expr) -> tuple[Expr, Expr]:
    """`quantity` as left − right, with no minus sign on either side."""
    right = -Add(*(term for term in Add.make_args(quantity) if term.could_extract_minus_sign()))
    return quantity + right, right
