"""Shares of a time limit."""

from collections.abc import Callable
from typing import TypeVar

from symign.runtime.deadline import seconds_left, within
from symign.runtime.errors import TimeLimitError, TooLargeError

T = TypeVar("T")

OUT_OF_TIME = "a step ran out of time, so a longer timeout may help"


def with_share(share: float, work: Callable[[], T]) -> T:
    """Run `work` in a share of the time that is left, so that it cannot starve what follows."""
    try:
        return within(max(share * seconds_left(), 1e-3), work)
    except TimeLimitError:
        raise TimeLimitError(OUT_OF_TIME) from None
    except RecursionError:
        raise TooLargeError("a step met a formula that is too deeply nested") from None
