"""Values that are asked for again: the moments of one density share a normaliser, and inner integrals."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from flint import ctx

from symign.numerics.balls import Value, identity


class Memory(dict[Hashable, Any]):
    """Results by key and precision. All are forgotten once there are `most`."""

    def __init__(self, most: int) -> None:
        self._most = most

    def recall(self, key: Hashable, work: Callable[[], Any]) -> Any:
        if (key := (ctx.prec, key)) not in self:
            if len(self) >= self._most:
                self.clear()
            self[key] = work()
        return self[key]


def remembering(work: Callable[[Sequence[Value]], Value]) -> Callable[..., Value]:
    memory = Memory(2000)
    return lambda *values: memory.recall(tuple(map(identity, values)), lambda: work(values))
