"""The forms in which a problem is put to a solver: each objective, at one lam or along a path."""

from lassoproof.adapters import Instance

#: The objectives, by the names that a solver gives its response and its tuning.
FORMS = {
    ("y", "lam"): "penalised",
    ("y", "lams"): "path",
    ("Y", "lam"): "simultaneous",
    ("Y", "lams"): "simultaneous-path",
    ("y", "radius"): "constrained",
    ("Y", "radius"): "simultaneous-constrained",
    ("y", "lam0"): "scaled",
    ("a", "lam"): "score",
    ("a", "lam0"): "scaled-score",
}
OBJECTIVES = tuple(FORMS.values())
PATHS = ("path", "simultaneous-path")
PENALISED = ("penalised", "simultaneous", *PATHS)
CONSTRAINED = ("constrained", "simultaneous-constrained")
SIMULTANEOUS = ("simultaneous", "simultaneous-path", "simultaneous-constrained")
SCORES = ("score", "scaled-score")
#: Those with a lam or a lam0.
WITH_LAM = (*PENALISED, "scaled", *SCORES)
#: The form of `def intervals(X, y, level)`, which is no solver.
INTERVALS = "intervals"


def form_of(instance: Instance) -> str:
    response = "a" if instance.y is None else "Y" if instance.y.ndim == 2 else "y"
    return next(form for (name, tuning), form in FORMS.items() if name == response and tuning in instance.given())
