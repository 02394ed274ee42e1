"""`debias` as a scikit-learn estimator."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from lassoproof import inference
from lassoproof.arrays import Floats
from lassoproof.inference.encoding import Encoding, has_categories
from lassoproof.inference.fitting.estimators import Linear
from lassoproof.inference.intervals.inputs import cluster_numbers
from lassoproof.validation import require_aligned

if TYPE_CHECKING:
    import pandas as pd


class DebiasedLasso(Linear):
    """The Lasso with `debias`'s interval and p-value for each coefficient.

    Parameters
    ----------
    level, lam, groups, q, unpenalised, robust
        As in `debias`.

    Attributes
    ----------
    result_ : Inference
        What `debias` returns, which prints as a table.
    coef_ : ndarray
        The fit that it corrects, which `predict` uses: de-biased estimates are too noisy to predict with.
    intercept_ : float
        That fit's intercept.
    encoding_ : Encoding or None
        The categories of a DataFrame that has some.

    Examples
    --------
    >>> data = np.random.default_rng(0).standard_normal((50, 3))
    >>> model = DebiasedLasso().fit(data[:, :2], data[:, 0] + data[:, 2])
    >>> model.summary().query("holm < 0.05").index.tolist()
    ['x0']
    """

    def __init__(
        self,
        *,
        level: float = 0.95,
        lam: float | None = None,
        groups: Any = None,
        q: float | None = None,
        unpenalised: Any = None,
        robust: bool = True,
    ) -> None:
        self.level = level
        self.lam = lam
        self.groups = groups
        self.q = q
        self.unpenalised = unpenalised
        self.robust = robust

    def fit(self, X: Any, y: Any, clusters: Any = None) -> Self:
        """Run `debias`.

        Parameters
        ----------
        X, y, clusters
            As in `debias`.

        Returns
        -------
        DebiasedLasso
            This estimator.

        Raises
        ------
        ValueError
            If the data are malformed, or y or `clusters` has the row labels of X in another order.
        """
        require_aligned(X, y=y)
        table, self.encoding_ = X, Encoding.of(X) if has_categories(X) else None
        if self.encoding_:
            validate_data(self, X, skip_check_array=True)
            names = None
        else:
            X, y = validate_data(
                self, X, y, accept_sparse="csc", dtype=np.float64, y_numeric=True, ensure_min_samples=3
            )
            names = getattr(table, "columns", None)
        clusters = None if clusters is None else cluster_numbers(clusters, table, X.shape[0])
        self.result_ = inference.debias(X, y, names=names, clusters=clusters, **self.get_params())
        self.coef_, self.intercept_ = self.result_.coef, self.result_.intercept
        return self

    def predict(self, X: Any) -> Floats:
        """Predict with the initial fit.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray
            A prediction for each row.

        Raises
        ------
        ValueError
            If `debias` could make no fit, or X has other columns or an unseen category.
        """
        check_is_fitted(self)
        if np.isnan(self.intercept_):
            raise ValueError(f"there is no fit to predict with ({self.result_.notes[0]}); use L1LqRegressorCV")
        return self.encoding_.matrix(X) @ self.coef_ + self.intercept_ if self.encoding_ else super().predict(X)

    def summary(self) -> "pd.DataFrame":
        """The intervals as a table.

        Returns
        -------
        DataFrame
            A row for each coefficient: estimate, standard error, interval, and plain and adjusted p-values.
        """
        check_is_fitted(self)
        return self.result_.to_frame()
