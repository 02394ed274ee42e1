"""What a statistician calls: de-biased intervals, cross-validation and scikit-learn estimators.

Each name is imported on first use, so the formulas in `paper` load neither Numba nor scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lassoproof.inference.fitting.classifiers import L1LqClassifier, L1LqClassifierCV
    from lassoproof.inference.fitting.regressors import L1LqRegressor, L1LqRegressorCV
    from lassoproof.inference.freedom import degrees_of_freedom
    from lassoproof.inference.intervals.debiasing import debias
    from lassoproof.inference.intervals.estimator import DebiasedLasso
    from lassoproof.inference.intervals.result import Inference, JointTest

__all__ = [
    "DebiasedLasso",
    "Inference",
    "JointTest",
    "L1LqClassifier",
    "L1LqClassifierCV",
    "L1LqRegressor",
    "L1LqRegressorCV",
    "debias",
    "degrees_of_freedom",
]

_EXPORTS = {
    "intervals.debiasing": ("debias",),
    "intervals.estimator": ("DebiasedLasso",),
    "fitting.classifiers": ("L1LqClassifier", "L1LqClassifierCV"),
    "fitting.regressors": ("L1LqRegressor", "L1LqRegressorCV"),
    "freedom": ("degrees_of_freedom",),
    "intervals.result": ("Inference", "JointTest"),
}


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
