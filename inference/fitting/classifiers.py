"""scikit-learn classifiers for two classes, with the logistic loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from lassoproof.arrays import Floats
from lassoproof.inference.fitting.estimators import AtOneLam, CrossValidated, Penalised
from lassoproof.inference.fitting.model import Model, Sample
from lassoproof.losses import LOSSES


class _Classifier(ClassifierMixin, Penalised):  # type: ignore[misc]
    def _response(self, y: Any) -> tuple[Any, str]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) != 2:
            found = "one class" if count == 1 else f"{count} classes"
            raise ValueError(f"Only binary classification is supported. y has {found}: {self.classes_[:5].tolist()}")
        return codes, "logistic"

    def _pose(self, X: Any, y: Any, sample_weight: Any, offset: Any) -> tuple[Model, Sample]:
        model, sample = super()._pose(X, y, sample_weight, offset)
        if sample.weight is not None and not np.ptp(sample.y[sample.weight > 0]):
            raise ValueError("sample_weight is zero for every row of one class, and a fit needs both")
        return model, sample

    def decision_function(self, X: Any, *, offset: Any = None) -> Floats:
        """The log-odds of the second of `classes_`.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (m, p)
            New rows, with the columns that were fitted.
        offset : float or array of shape (m,), optional
            Their offsets.

        Returns
        -------
        ndarray of shape (m,)

        Raises
        ------
        ValueError
            If the columns are not those of the fit, or the fit had an offset and none is given.
        """
        return self._eta(X, offset)

    def predict_proba(self, X: Any, *, offset: Any = None) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X, offset
            As in `decision_function`.

        Returns
        -------
        ndarray of shape (m, 2)
            A column for each of `classes_`.
        """
        return LOSSES["logistic"].mean(np.outer(self._eta(X, offset), [-1.0, 1.0]))

    def predict(self, X: Any, *, offset: Any = None) -> Any:
        """The likelier class, or the first if they tie.

        Parameters
        ----------
        X, offset
            As in `decision_function`.

        Returns
        -------
        ndarray of shape (m,)
            Labels from `classes_`.
        """
        is_second = self._eta(X, offset) > 0
        return self.classes_[is_second.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(repr=False, eq=False)
class L1LqClassifier(_Classifier, AtOneLam):
    """Penalised logistic regression for two classes at one lam, with a certified duality gap.

    It minimises the mean logistic loss plus the penalty of `Problem`. Without `groups`, lam is 1/(nC) for the C of
    scikit-learn's `LogisticRegression`.

    Parameters
    ----------
    lam : float, default 0.01
        The strength of the penalty.
    q, groups, weights, l1_ratio, sparse_ratio, positive, lower, upper, fit_intercept, standardize, tol
        As in `L1LqRegressor`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted.
    coef_ : ndarray of shape (p,)
        The change in the log-odds of the second class for a unit of each column.
    intercept_ : float
        The intercept.
    gap_ : float
        The relative duality gap, which is at most `tol`.

    Examples
    --------
    >>> from lassoproof.inference import L1LqClassifier
    >>> model = L1LqClassifier(lam=0.1).fit([[-1], [1]], ["no", "yes"])
    >>> model.predict([[1]]).tolist(), model.predict_proba([[1]]).round(4).tolist()
    (['yes'], [[0.1, 0.9]])
    """

    lam: float = 0.01


@dataclass(repr=False, eq=False)
class L1LqClassifierCV(_Classifier, CrossValidated):
    """`L1LqClassifier` with lam chosen by the held-out deviance. Random folds share out each class evenly.

    Parameters
    ----------
    lams, ratio, cv, rule, random_state, n_jobs
        As in `L1LqRegressorCV`.
    q, groups, weights, l1_ratio, sparse_ratio, positive, lower, upper, fit_intercept, standardize, tol
        As in `L1LqRegressor`.

    Attributes
    ----------
    lam_ : float
        The chosen lam.
    lams_ : ndarray
        The falling grid.
    deviance_, deviance_stderr_ : ndarray
        Twice the mean held-out logistic loss along the grid, and its standard error over the folds.
    classes_, coef_, intercept_, gap_
        As in `L1LqClassifier`, for the fit to all rows at `lam_`.

    Examples
    --------
    >>> from lassoproof.inference import L1LqClassifierCV
    >>> X, y = [[i] for i in range(20)], [i + 3 * (-1) ** i > 10 for i in range(20)]
    >>> L1LqClassifierCV(lams=10).fit(X, y).predict([[0], [19]]).tolist()
    [False, True]
    """
