"""The δ-connection of a metric and a skewness tensor, and its curvature, in FLINT's arithmetic.

With T the skewness, Γ_ij,k is Levi-Civita's plus (δ − 1/2) T_ijk. Only the entries of g and T are ever
differentiated, never the inverse metric, so the determinant stays in low powers.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product

from flint import fmpq
from sympy import Expr, ImmutableMatrix, Integral, S, Sum, Symbol, cos, sin

from symign.algebra.brevity.sizes import shortest
from symign.algebra.fields.quotients import Polynomial, Quotient, times, variables_of
from symign.algebra.rational import RationalField, is_zero
from symign.algebra.tidy import tidy
from symign.geometry.elimination import solutions
from symign.geometry.metrics import sampled_values
from symign.geometry.removable import generic
from symign.geometry.slopes import slope
from symign.geometry.tensors import (
    FIRST_KIND,
    RICCI,
    RIEMANN,
    SECOND_KIND,
    SYMMETRIC_RICCI,
    Index,
    Layout,
    Tensor,
)
from symign.runtime.errors import UnsupportedError

Table = dict[Index, Quotient]

# The search for a short form pays only on a formula that someone could read.
# Its cost grows as the number of terms times that of the atoms in them.
_MAX_TIDIED_SIZE = 50
_WITNESS_POINTS = 4


class Connection:
    """`shift` is δ − 1/2. `order` is that of the derivatives of g at hand: 1 for Γ, and 2 for curvature."""

    def __init__(
        self,
        metric: ImmutableMatrix,
        coordinates: Sequence[Symbol],
        skewness: Tensor | None,
        shift: Expr,
        order: int,
    ) -> None:
        self._coordinates, self._axes = tuple(coordinates), range(len(coordinates))
        rows = metric.tolist()
        pairs: dict[Index, Expr] = {
            (i, j): rows[i][j] for i, j in combinations_with_replacement(self._axes, 2)
        }
        of_metric = self._with_slopes(pairs, 2, order)
        of_skewness = self._with_slopes(dict(skewness.components) if skewness else {}, 3, order - 1)
        self._field = RationalField(dict.fromkeys([shift, *of_metric.values(), *of_skewness.values()]))
        self._zero, self._one, self._shift = map(self._field.convert, (S.Zero, S.One, shift))
        self._metric, self._skewness = (
            {index: self._field.convert(value) for index, value in table.items()}
            for table in (of_metric, of_skewness)
        )
        self._written: dict[tuple[str, ...], Expr] = {}

    def _with_slopes(self, entries: dict[Index, Expr], rank: int, order: int) -> dict[Index, Expr]:
        """The entries and their derivatives, whose directions follow the indices, in rising order."""
        table = layer = {index: generic(value, self._coordinates) for index, value in entries.items()}
        for _ in range(order):
            layer = {
                (*index, k): rate
                for index, value in layer.items()
                for k in self._axes[max(index[rank:], default=0) :]
                if (rate := slope(value, self._coordinates[k])) is not S.Zero
            }
            table = table | layer
        return table

    def _g(self, i: int, j: int, *along: int) -> Quotient:
        return self._metric.get((min(i, j), max(i, j), *sorted(along)), self._zero)

    def _t(self, i: int, j: int, k: int, *along: int) -> Quotient:
        return self._skewness.get((*sorted((i, j, k)), *along), self._zero)

    def _dot(self, pairs: Iterable[tuple[Quotient, Quotient]]) -> Quotient:
        """A sum of products. Terms over one denominator are added first, as cancelling is the dear part."""
        groups: list[list[Polynomial]] = []
        for a, b in pairs:
            if a and b:
                top, bottom = times(a.numerator, b.numerator), times(a.denominator, b.denominator)
                for group in groups:
                    if group[1] == bottom:
                        group[0] += top
                        break
                else:
                    groups.append([top, bottom])
        if not groups:
            return self._zero
        first, *others = (Quotient.of(top, bottom) for top, bottom in groups)
        return self._field.reduced(sum(others, first))

    def _gap(self, a: Quotient, b: Quotient) -> Quotient:
        return self._zero if a is b or a == b else a - b

    def _signed(self, plus: Iterable[Quotient], minus: Iterable[Quotient]) -> Quotient:
        terms = [*filter(None, plus), *(-term for term in minus if term)]
        return sum(terms[1:], terms[0]) if terms else self._zero

    @cached_property
    def _inverse(self) -> list[list[Quotient]]:
        unit = [[self._one if i == j else self._zero for j in self._axes] for i in self._axes]
        return solutions(
            [[self._g(i, j) for j in self._axes] + unit[i] for i in self._axes], self._field.reduced
        )

    def _raised(self, covector: Sequence[Quotient]) -> list[Quotient]:
        if not any(covector):
            return list(covector)
        return [self._dot(zip(row, covector, strict=True)) for row in self._inverse]

    def _trace(self, entries: Table) -> Quotient:
        return self._dot((self._inverse[i][j], value) for (i, j), value in entries.items())

    def _symmetric_trace(self, upper_half: Table) -> Quotient:
        return self._trace({(i, j): v if i == j else v * 2 for (i, j), v in upper_half.items() if v})

    @cached_property
    def _levi_civita(self) -> Table:
        g, half = self._g, self._one * fmpq(1, 2)
        table: Table = {}
        for i, j, k in FIRST_KIND.distinct(len(self._axes)):
            twice = self._signed([g(j, k, i), self._gap(g(i, k, j), g(i, j, k))], ())
            table[i, j, k] = table[j, i, k] = twice * half if twice else twice
        return table

    def _shifted(self, shift: Quotient) -> Table:
        return {
            index: self._field.reduced(value + shift * skew) if (skew := self._t(*index)) else value
            for index, value in self._levi_civita.items()
        }

    @cached_property
    def _first(self) -> Table:
        return self._shifted(self._shift)

    @cached_property
    def _second(self) -> Table:
        table: Table = {}
        for i, j in combinations_with_replacement(self._axes, 2):
            for k, value in enumerate(self._raised([self._first[i, j, m] for m in self._axes])):
                table[k, i, j] = table[k, j, i] = value
        return table

    def _lowered_riemann(self) -> Iterator[tuple[Index, list[Quotient]]]:
        """R_hijk for all h, from ∂_j g_hm = Γ_jm,h + Γ*_jh,m, where Γ* is the dual connection."""
        g, t, second, dual = self._g, self._t, self._second, self._shifted(-self._shift)
        half, negated = self._one * fmpq(1, 2), {index: -value for index, value in dual.items()}

        def entry(h: int, i: int, j: int, k: int) -> Quotient:
            bend = self._signed([g(k, h, i, j), g(i, j, h, k)], [g(i, k, h, j), g(j, h, i, k)])
            twist = self._gap(t(k, i, h, j), t(j, i, h, k))
            pairs = [(half, bend), (self._shift, twist)]
            pairs += [(dual[k, h, m], second[m, j, i]) for m in self._axes]
            pairs += [(negated[j, h, m], second[m, k, i]) for m in self._axes]
            return self._dot(pairs)

        for i, j, k in product(self._axes, repeat=3):
            if j < k:
                yield (i, j, k), [entry(h, i, j, k) for h in self._axes]

    def _square(self, table: Table) -> Quotient:
        """S_ijk S^ijk − S^i_ik S_j^jk, for S symmetric in its first two indices."""
        axes = self._axes
        mixed = [[self._raised([table[i, j, m] for j in axes]) for i in axes] for m in axes]
        traces = [self._signed((matrix[i][i] for i in axes), ()) for matrix in mixed]
        filled = [[(i, j, matrix[i][j]) for i in axes for j in axes if matrix[i][j]] for matrix in mixed]
        products: Table = {
            (m, n): self._dot([(-traces[m], traces[n]), *((v, mixed[n][j][i]) for i, j, v in filled[m])])
            for m, n in combinations_with_replacement(axes, 2)
            if self._inverse[m][n]
        }
        return self._symmetric_trace(products)

    def scalar_curvature(self) -> Expr:
        """The terms that are linear in T cancel in the trace."""
        g, axes = self._g, self._axes
        linked = [(i, j) for i in axes for j in axes if self._inverse[i][j]]
        bends: Table = {
            (i, k): self._trace({(j, h): self._gap(g(k, h, i, j), g(i, k, j, h)) for j, h in linked})
            for i, k in linked
        }
        total = self._trace(bends) + self._square(self._levi_civita)
        if self._skewness:
            full = {index: self._t(*index) for index in self._levi_civita}
            total -= self._shift**2 * self._square(full)
        return self._expression(total)

    def christoffel(self, kind: int) -> Tensor:
        return self._tensor(FIRST_KIND, self._first) if kind == 1 else self._tensor(SECOND_KIND, self._second)

    def riemann(self) -> Tensor:
        columns = ((index, self._raised(column)) for index, column in self._lowered_riemann())
        return self._tensor(RIEMANN, {(h, *index): v for index, up in columns for h, v in enumerate(up)})

    def ricci(self) -> Tensor:
        terms: dict[Index, list[tuple[Quotient, Quotient]]] = {
            index: [] for index in product(self._axes, repeat=2)
        }
        for (i, j, k), column in self._lowered_riemann():
            terms[i, k] += zip(self._inverse[j], column, strict=True)
            terms[i, j] += zip(self._inverse[k], (-value for value in column), strict=True)
        table = {index: self._dot(pairs) for index, pairs in terms.items()}
        is_symmetric = all(table[i, j] == table[j, i] for i, j in table)
        return self._tensor(SYMMETRIC_RICCI if is_symmetric else RICCI, table)

    def is_flat(self) -> bool:
        is_proved = True
        for _, column in self._lowered_riemann():
            for component in map(self._field.expression, filter(None, column)):
                if any(not ball.contains(0) for ball in sampled_values(component, _WITNESS_POINTS)):
                    return False
                is_proved = is_proved and is_zero(component)
        if not is_proved:
            raise UnsupportedError(
                "the curvature is not proved to vanish, and no point was found at which it does not: "
                "evaluate riemann() at points of your own"
            )
        return True

    def _tensor(self, layout: Layout, table: Table) -> Tensor:
        indices = (index for index in layout.distinct(len(self._axes)) if table[index])
        return Tensor(layout, self._coordinates, {index: self._expression(table[index]) for index in indices})

    def _expression(self, value: Quotient) -> Expr:
        key = tuple(map(str, value.sides))
        if key not in self._written:
            plain = self._field.expression(value)
            size = len(value.numerator) * len(variables_of(value.numerator))
            is_short = size <= _MAX_TIDIED_SIZE and not plain.has(Integral, Sum)
            self._written[key] = _shortened(plain) if is_short else plain
        return self._written[key]


def _shortened(expression: Expr) -> Expr:
    """The field keeps the square of a cosine, where that of the sine may be shorter."""
    short = tidy(expression)
    squares = {node**2: 1 - sin(*node.args) ** 2 for node in short.atoms(cos)}
    return shortest([short, short.xreplace(squares)]) if squares else short
