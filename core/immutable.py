"""Objects that cannot change once they are built, since what is computed from them is kept."""

from typing import Any, NoReturn, TypeVar

from numpy.typing import NDArray

Array = TypeVar("Array", bound=NDArray[Any])


class Immutable:
    """A constructor gives its attributes to `_set`. After that, setting or deleting one is an error."""

    def _set(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        remedy = "problem.at(lam) gives the same problem at another lam" if name == "lam" else "build a new one"
        raise AttributeError(f"a {type(self).__name__} cannot be changed, so {name} cannot be set: {remedy}")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name)


def read_only(array: Array) -> Array:
    """The array itself, which must be our own copy, closed to writing."""
    array.setflags(write=False)
    return array
