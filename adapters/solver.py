"""The one way in which everything else reaches a solver under test."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Self

from .estimator import is_estimator
from .importing import target_of, version_of, with_keywords
from .instance import Instance, check_parameters
from .observe import observe, parameters_of
from .outcome import Outcome


class Solver(ABC):
    """A solver under test, wherever it runs. It can be sent to a joblib worker, and closed by a `with` block.

    Attributes
    ----------
    name, version : str
    parameters, required : tuple of str
        The parameters that it names, and so what it can do; and those of them with no default.
    target : str
        Where its code is, as `load_solver` reads it. It is empty for a closure.
    sparse : bool
        Whether it says that it takes a sparse X.
    fixed : mapping
        The parameters that are held at one value, which no call changes.
    wrapper : str
        For an estimator, the source of the function that calls it.

    Examples
    --------
    >>> from lassoproof.adapters import load_solver
    >>> load_solver(lambda X, y, lam, tol=1e-9: 0 * X[0]).required
    ('X', 'y', 'lam')
    """

    name: str
    parameters: tuple[str, ...]
    required: tuple[str, ...]
    fixed: Mapping[str, Any]
    sparse: bool
    wrapper: str
    version: str = ""
    target: str = ""

    def _declare(self, parameters: Iterable[str], required: Iterable[str], declared: Mapping[str, Any]) -> None:
        self.fixed, self.sparse = dict(declared.get("fixed", {})), bool(declared.get("sparse"))
        self.parameters = tuple(name for name in parameters if name not in self.fixed)
        self.required, self.wrapper = tuple(required), str(declared.get("wrapper", ""))

    @abstractmethod
    def invoke(self, arguments: Mapping[str, Any]) -> Outcome:
        """Call it with exactly these keyword arguments.

        Parameters
        ----------
        arguments : mapping
            Numbers, text, None, arrays or sparse matrices, by name.

        Returns
        -------
        Outcome
            What it did. An exception of the solver's is recorded there, and is not raised.
        """

    def call(self, instance: Instance) -> Outcome:
        """Call it with those parts of an instance that it names.

        Parameters
        ----------
        instance : Instance

        Returns
        -------
        Outcome
        """
        return self.invoke(instance.arguments(self.parameters, self.required))

    def check(self) -> None:
        """Make sure that its parameters are those of a solver.

        Raises
        ------
        ValueError
            If it lacks one that every solver needs, or requires one that is never given.
        """
        check_parameters(self.name, self.parameters, self.required)

    def close(self) -> None:  # noqa: B027
        """End its process, if it has one. A later call starts another."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class FunctionSolver(Solver):
    """A solver called in this process, where closures, debuggers and coverage work. It has no time limit.

    Parameters
    ----------
    function : callable or scikit-learn estimator
    name, version : str, optional
        For reports. By default they are read from the function.

    Raises
    ------
    ValueError
        If it is neither a function nor an estimator with `alpha` or `C`.

    Examples
    --------
    >>> from sklearn.linear_model import Lasso
    >>> FunctionSolver(Lasso(positive=True)).fixed
    {'positive': True}
    """

    def __init__(self, function: Any, name: str | None = None, version: str = "") -> None:
        self.function, self.target = with_keywords(function, {}), target_of(function)
        self.name = name or getattr(function, "__name__", type(function).__name__)
        self.version = (
            version or version_of(function.__module__.partition(".")[0]) if is_estimator(function) else version
        )
        self._declare(*parameters_of(self.function), getattr(self.function, "declared", {}))

    def invoke(self, arguments: Mapping[str, Any]) -> Outcome:
        return observe(self.function, arguments)
