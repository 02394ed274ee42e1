"""The errors that stand in for an answer."""


class NotCertifiedError(ArithmeticError):
    """A solver could not prove its answer to the tolerance, so it gives none.

    Examples
    --------
    >>> from lassoproof import NotCertifiedError, Problem, reference
    >>> try:
    ...     reference.solve(Problem([[1, 1], [1, 1 + 1e-13], [1, 1]], [0, 0.7, 0.1], lam=0))
    ... except NotCertifiedError:
    ...     print("beyond float64")
    beyond float64
    """


class NoOptimumError(ValueError):
    """The objective falls for ever, as the logistic loss does where unpenalised columns separate the classes.

    Examples
    --------
    >>> from lassoproof import NoOptimumError, Problem
    >>> try:
    ...     Problem([[-1], [1]], [0, 1], lam=0, loss="logistic").require_optimum()
    ... except NoOptimumError:
    ...     print("separable")
    separable
    """


class TooLargeError(ValueError):
    """The input is past a stated size limit.

    Examples
    --------
    >>> import numpy as np
    >>> from lassoproof import Problem, TooLargeError, reference
    >>> try:
    ...     reference.solve(Problem(np.ones((1, 7000)), [1], lam=0.1))
    ... except TooLargeError:
    ...     print("use fast.solve")
    use fast.solve
    """
