"""The range of an unknown, in a stretched coordinate that puts its ends infinitely far away."""

from collections.abc import Sequence

from flint import arb
from sympy import Expr, S

from symign.numerics.balls import ONE, ZERO
from symign.numerics.landscape import number


class Axis:
    """None stands for an infinite end. The stretched coordinate's window runs from -`reach` to `reach`.

    On the whole line, it is centred on the `marks` and scaled by their spread.
    """

    def __init__(
        self, ends: Sequence[Expr], reach: int, marks: Sequence[Expr] = (), kinks: Sequence[Expr] = ()
    ) -> None:
        self.low, self.high = (None if end.is_infinite else number(end) for end in ends[:2])
        first, self.centre, last = (
            number(marks[len(marks) * k // 4] if marks else S.Zero) for k in (1, 2, 3)
        )
        self.spread = (last - first).mid() if last > first else ONE
        self.reach, self.kinks = reach, list(map(number, kinks))

    def place(self, u: arb) -> arb:
        u = u.max(arb(-self.reach)).min(arb(self.reach))
        if self.low is None:
            x = self.centre + self.spread * u.sinh() if self.high is None else self.high - (-u).exp()
        else:
            x = self.low + (u.exp() if self.high is None else (self.high - self.low) / (1 + (-u).exp()))
        return x.mid()

    def stretched(self, x: arb) -> arb:
        if self.low is None and self.high is None:
            return ((x - self.centre) / self.spread).asinh().mid()
        above, below = ONE if self.low is None else x - self.low, ONE if self.high is None else self.high - x
        return (above / below).log().mid()

    def rates(self, x: arb) -> tuple[arb, arb]:
        """dx/du, and the derivative of that in x."""
        if self.low is None and self.high is None:
            rate = ((x - self.centre) ** 2 + self.spread**2).sqrt()
            return rate, (x - self.centre) / rate
        if self.low is None or self.high is None:
            return (x - self.low, ONE) if self.high is None else (self.high - x, -ONE)
        width = self.high - self.low
        return (x - self.low) * (self.high - x) / width, (self.low + self.high - 2 * x) / width

    def edge(self, x: arb) -> int:
        """-1 or 1 at the edges of the window, and 0 inside."""
        for side, end in ((-1, self.low), (1, self.high)):
            if end is not None and not side * (end - x) > ZERO:
                return side
        u = self.stretched(x)
        return 1 if u > self.reach - 1 else -1 if u < 1 - self.reach else 0
