"""A scikit-learn estimator as a solver function. A worker imports this file.

The function is written out as source, because a failure's standalone script needs that source too.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

#: Parameters that mean to an estimator what they mean to lassoproof.
OF_THE_MODEL = ("l1_ratio", "positive", "fit_intercept")
OF_FIT = ("sample_weight", "offset")
#: An estimator that calls its strength `lam` follows lassoproof's own conventions, and these too are then passed on.
WITH_LAM = ("q", "groups", "weights", "sparse_ratio", "lower", "upper", "standardize")
STRENGTHS = ("lam", "alpha", "C")
#: scikit-learn's estimators that have only a ridge term, and those with a loss that no parameter names.
RIDGES = {"Ridge", "PoissonRegressor"}
OTHER_LOSSES = {"GammaRegressor", "TweedieRegressor", "HuberRegressor", "QuantileRegressor", "RidgeClassifier"}
#: What `penalty` stands for, in a classifier that has it.
L1_RATIOS = {"l1": 1.0, "l2": 0.0}

SOURCE = """\
def solve({parameters}):
    model = clone(estimator).set_params({settings}){warm_start}
    model.fit({data})
    return {{"coef": np.reshape(model.coef_, {shape}){transposed}, "intercept": getattr(model, "intercept_", 0.0)}}"""
WARM_START = """
    if init is not None:
        with warnings.catch_warnings():  # A first fit sets up whatever a warm start reads.
            warnings.simplefilter("ignore")
            model.set_params(warm_start=True).fit({data})
        model.coef_ = np.array(init.T, dtype=model.coef_.dtype).reshape(model.coef_.shape)"""
IMPORTS = "import warnings\n\nimport numpy as np\nfrom sklearn.base import clone"


def is_estimator(thing: Any) -> bool:
    return hasattr(thing, "get_params") and hasattr(thing, "fit")


def changed_parameters(estimator: Any) -> dict[str, Any]:
    """Those that the user set to something other than their default."""
    defaults = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in defaults or repr(value) != repr(defaults[name].default)
    }


def as_function(estimator: Any, held: Collection[str] = ()) -> Callable[..., Any]:
    """The function, with what its signature cannot say as the dict `declared`: see "greeting" in docs/protocol.md.

    The parameters in `held` are never varied, and nor are those that differ from their defaults.
    """
    has, name = estimator.get_params(deep=False), type(estimator).__name__
    strength = next((key for key in STRENGTHS if key in has), None)
    if strength is None:
        raise ValueError(f"{name} has no `alpha` or `C` to set: wrap it in a function, `def solve(X, y, lam)`")
    if strength in held:
        raise ValueError(f"`{strength}` is what lassoproof varies, so it cannot be set")
    sparse, several = _tags(estimator)
    kinds = {kind.__name__ for kind in type(estimator).__mro__}
    options = [key for key in (*OF_THE_MODEL, *WITH_LAM * (strength == "lam")) if key in has]
    fixed = {key: has[key] for key in options if key in (*held, *changed_parameters(estimator))}
    if kinds & RIDGES:
        fixed["l1_ratio"] = 0.0
    elif str(has.get("penalty")) in L1_RATIOS:
        fixed["l1_ratio"] = L1_RATIOS[has["penalty"]]
    elif "l1_ratio" in options and "l1_ratio" not in fixed and not _takes_a_mixture(estimator, several):
        fixed["l1_ratio"] = has["l1_ratio"]
    if (loss := _loss(estimator, kinds)) != "squared":
        fixed["loss"] = loss

    options = [key for key in options if key not in fixed]
    of_fit = [key for key in OF_FIT if key in inspect.signature(estimator.fit).parameters]
    # C weighs a summed loss against the penalty. With k responses, scikit-learn gives each row the weight 1, not √k.
    total = "(len(y) if sample_weight is None else np.sum(sample_weight))" if "sample_weight" in of_fit else "len(y)"
    value = f"1 / (lam * {total}) if lam else np.inf" if strength == "C" else "lam" + " * Y.shape[1] ** 0.5" * several
    value = f"lam * {total}" if "Ridge" in kinds else value  # Its loss is summed too.
    response, warm = "Y" if several else "y", "warm_start" in has and (has["warm_start"] or "warm_start" not in held)
    data = ", ".join(["X", response, *(f"{key}={key}" for key in of_fit)])
    source = SOURCE.format(
        parameters=", ".join(["X", response, "lam", *options, *(f"{key}=None" for key in of_fit + ["init"] * warm)]),
        settings=", ".join([f"{strength}={value}", *(f"{key}={key}" for key in options)]),
        warm_start=WARM_START.format(data=data) * warm,
        data=data,
        shape="(Y.shape[1], -1)" if several else "-1",
        transposed=".T" * several,
    )
    namespace = {"estimator": estimator}
    exec(f"{IMPORTS}\n{source}", namespace)  # It holds only names from this file.
    solve: Any = namespace["solve"]
    solve.declared = {"sparse": sparse, "fixed": fixed, "wrapper": source}
    return solve  # type: ignore[no-any-return]


def _loss(estimator: Any, kinds: set[str]) -> str:
    from sklearn.base import is_classifier

    usual = "poisson" if "PoissonRegressor" in kinds else "logistic" if is_classifier(estimator) else "squared"
    named = estimator.get_params(deep=False).get("loss", usual)
    loss = {"squared_error": "squared", "log_loss": "logistic"}.get(str(named), str(named))
    if kinds & OTHER_LOSSES or loss not in ("squared", "logistic", "poisson") or (usual == "logistic" != loss):
        raise ValueError(f"the loss of {estimator!r} is not the squared, the logistic or the Poisson one")
    return loss


def _tags(estimator: Any) -> tuple[bool, bool]:
    """Whether it takes a sparse X, and whether it takes several responses only. The tags came in scikit-learn 1.6."""
    if not hasattr(estimator, "__sklearn_tags__"):
        return False, "MultiTask" in type(estimator).__name__
    tags = estimator.__sklearn_tags__()
    return bool(tags.input_tags.sparse), not tags.target_tags.single_output


def _takes_a_mixture(estimator: Any, several: bool) -> bool:
    """Some have `l1_ratio`, but rightly reject all values but one with the algorithm that they are set to."""
    from sklearn.base import clone

    y = np.array([0.0, 1.0, 1.0, 0.0])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            clone(estimator).set_params(l1_ratio=0.5).fit(np.eye(4, 2), y[:, None] if several else y)
    except ValueError:
        return False
    return True
