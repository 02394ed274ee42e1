"""scikit-learn estimators over `Model`, `cross_validate` and `debias`."""

from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lassoproof.arrays import Floats
from lassoproof.inference.fitting.cross_validation import cross_validate, random_splits
from lassoproof.inference.fitting.model import FittedModel, Model, Sample
from lassoproof.inference.intervals.contrasts import in_column_order

if TYPE_CHECKING:
    pass


class Linear(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    coef_: Floats
    intercept_: float

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse=["csr", "csc"], reset=False)
        return np.asarray(X @ self.coef_ + self.intercept_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _Penalised(Linear):
    def _model(self) -> Model:
        groups = in_column_order(self.groups, list(getattr(self, "feature_names_in_", ())))
        return Model(self.q, groups, self.weights, self.fit_intercept, self.standardize)

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> Sample:
        X, y = validate_data(self, X, y, accept_sparse="csc", dtype=np.float64, y_numeric=True)
        return Sample.of(X, y, np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight)

    def _keep(self, fit: FittedModel) -> Self:
        self.coef_, self.intercept_, self.gap_ = fit.coef, fit.intercept, fit.solution.gap
        return self


class L1LqRegressor(_Penalised):
    """Minimise ‖y − c − Xb‖²/(2n) + lam Σ w_j ‖b_j‖_q. Without `groups` it is scikit-learn's `Lasso(alpha=lam)`.

    `q`, `groups` and `weights` are as in `Problem`. With `standardize`, the penalty applies to the coefficients of
    columns scaled to unit variance. Sparse X stays sparse. Fitting sets `coef_` and `intercept_`, both on the scale
    of X, and `gap_`, the relative duality gap, which is at most `tol`.
    """

    def __init__(
        self,
        lam: float = 0.1,
        *,
        q: float = 2.0,
        groups: Any = None,
        weights: Any = None,
        fit_intercept: bool = True,
        standardize: bool = False,
        tol: float = 1e-10,
    ) -> None:
        self.lam = lam
        self.q = q
        self.groups = groups
        self.weights = weights
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.tol = tol

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A sample weight of k counts its row k times."""
        sample = self._sample(X, y, sample_weight)
        return self._keep(self._model().prepare(sample).solve(self.lam, self.tol))


class L1LqRegressorCV(_Penalised):
    """`L1LqRegressor` with lam chosen by cross-validation.

    `lams` is a list of lams, or how many to take from lam_max down to `ratio` of it. `cv` is a number of folds,
    drawn at random with `random_state`, or a scikit-learn splitter or list of splits. `rule` is "min" for the least
    error, or "1se" for the largest lam within one standard error of it. Fitting also sets `lam_`, the falling grid
    `lams_`, and the held-out error along it, `mse_` and `mse_stderr_`.
    """

    def __init__(
        self,
        *,
        lams: Any = 100,
        ratio: float = 1e-3,
        cv: Any = 5,
        rule: str = "min",
        random_state: Any = 0,
        q: float = 2.0,
        groups: Any = None,
        weights: Any = None,
        fit_intercept: bool = True,
        standardize: bool = False,
        tol: float = 1e-10,
        n_jobs: int | None = None,
    ) -> None:
        self.lams = lams
        self.ratio = ratio
        self.cv = cv
        self.rule = rule
        self.random_state = random_state
        self.q = q
        self.groups = groups
        self.weights = weights
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.tol = tol
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A sample weight of k counts its row k times, in the fits and in the held-out error."""
        sample = self._sample(X, y, sample_weight)
        if isinstance(self.cv, Integral):
            splits = random_splits(len(sample.y), int(self.cv), check_random_state(self.random_state))
        else:
            splits = check_cv(self.cv).split(sample.X, sample.y)
        options = {"lams": self.lams, "ratio": self.ratio, "rule": self.rule, "tol": self.tol, "n_jobs": self.n_jobs}
        result = cross_validate(self._model(), sample, splits, **options)
        self.lams_, self.mse_, self.mse_stderr_ = result.lams, result.mse, result.stderr
        self.lam_ = result.fit.problem.lam
        return self._keep(result.fit)
