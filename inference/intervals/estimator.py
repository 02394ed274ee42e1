"""`debias` as a scikit-learn estimator."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from lassoproof import inference
from lassoproof.arrays import Floats
from lassoproof.inference.fitting.estimators import Linear

if TYPE_CHECKING:
    import pandas as pd


class DebiasedLasso(Linear):
    """The Lasso with `debias`'s interval and p-value for each coefficient.

    Fitting sets `result_`, which is what `debias` returns and prints as a table. `predict` uses the fit that it
    corrects, `coef_` and `intercept_`: de-biased estimates are for inference, and are too noisy to predict with.
    `level`, `lam`, `groups` and `q` are as in `debias`.
    """

    def __init__(
        self, *, level: float = 0.95, lam: float | None = None, groups: Any = None, q: float | None = None
    ) -> None:
        self.level = level
        self.lam = lam
        self.groups = groups
        self.q = q

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csc", dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        names = getattr(self, "feature_names_in_", None)
        self.result_ = inference.debias(X, y, names=names, **self.get_params())
        self.coef_, self.intercept_ = self.result_.coef, self.result_.intercept
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        if np.isnan(self.intercept_):
            raise ValueError(f"there is no fit to predict with ({self.result_.notes[0]}); use L1LqRegressorCV")
        return super().predict(X)

    def summary(self) -> "pd.DataFrame":
        """A row for each column of X: estimate, standard error, interval, and plain and adjusted p-values."""
        check_is_fitted(self)
        return self.result_.to_frame()
