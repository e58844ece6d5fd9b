"""The named families, each built when it is first used.

>>> from symign import families
>>> families.gamma(2, 3), families.binomial(10)(0.5), families.lookup("Log-normal").parameters
(Gamma(2, 3), Binomial(1/2), (mu, sigma))
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from symign.models import catalogue
from symign.models.model import Model
from symign.runtime.errors import InputError


def lookup(name: str) -> Model | Callable[..., Any]:
    """The model of this name. For a family with a constant, it is a function from that to the model."""
    family = catalogue.lookup(name)
    return family.model() if family.constant is None else partial(_with_constant, name)


def _with_constant(name: str, constant: Any, /, *values: Any, **named: Any) -> Any:
    """The model for a given size or count, or a member if values follow."""
    model = catalogue.lookup(name).model(constant)
    return model(*values, **named) if values or named else model


def __getattr__(name: str) -> Any:
    try:
        return lookup(name)
    except InputError as error:
        raise AttributeError(str(error)) from None


def __dir__() -> list[str]:
    return __all__


__all__ = ["lookup", *catalogue.FAMILIES]
