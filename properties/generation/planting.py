"""Instances of any size whose optimum is known, at the cost of a few passes over X and with no solver.

b is optimal when c = Xᵀθ is lam times a subgradient of the penalty at b, where θ is the weighted residual. So choose b,
y and that subgradient, and then move each column of X along θ until it has its c_j.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lassoproof import Penalty
from lassoproof.adapters import Instance
from lassoproof.arrays import Booleans, Floats, length
from lassoproof.properties.forms import CONSTRAINED, PATHS, SCORES, SIMULTANEOUS
from lassoproof.properties.generation.combinations import Combination, with_options
from lassoproof.properties.layouts import SPARSE
from lassoproof.properties.losses import LOSS_FACTS
from lassoproof.properties.options import feasible

ATTEMPTS = 50


class Recipe(NamedTuple):
    rows: int
    columns: int
    #: About how many coefficients are not zero. The last column's is one of them.
    support: int
    #: The length of a path.
    lams: int = 3
    group_size: int = 3


class Planted(NamedTuple):
    """A penalised instance at one lam, in float64, with its optimum."""

    instance: Instance
    optimum: Floats


def plant(form: str, recipe: Recipe, combination: Combination, q: float, seed: int) -> Planted:
    """Under `standardize` the point is only near the optimum, since moving the columns changes their scales."""
    rng = np.random.default_rng(seed)
    recipe = recipe._replace(columns=max(recipe.columns - (form in SCORES), 1))
    for _ in range(ATTEMPTS):  # Few rows can be unlucky, as when they are all of one class.
        if planted := _attempt(form, recipe, combination, q, rng):
            return planted
    raise ValueError(f"no optimum can be planted in {recipe}")


def in_form(planted: Planted, form: str, lams: int) -> Planted:
    """The instance of any objective that has the same optimum. A path ends at it."""
    instance, b = planted
    X, y, lam = instance.X, instance.y, instance.lam
    assert y is not None
    assert lam is not None
    if form in PATHS:
        return Planted(replace(instance, lam=None, lams=np.geomspace(lam, 8 * lam, lams)[::-1].copy()), b)
    if form in CONSTRAINED:
        return Planted(replace(instance, lam=None, radius=_penalty(instance).value(b)), b)
    if form.startswith("scaled"):
        instance = replace(instance, lam=None, lam0=lam * math.sqrt(len(y)) / length(y - X @ b))
    if form in SCORES:  # The regression of a first column on the others.
        a, init = 2.0 * np.eye(1, len(b) + 1)[0], None if instance.init is None else np.append(0.0, instance.init)
        return Planted(replace(instance, X=np.column_stack([2 * y, X]), y=None, a=a, init=init), np.append(0.0, b))
    return Planted(instance, b)


def _attempt(form: str, recipe: Recipe, combination: Combination, q: float, rng: Generator) -> Planted | None:
    n, p = recipe.rows, recipe.columns
    X, movable = _design(recipe, combination, rng)
    responses = (min(3, n - 1) or 1,) if form in SIMULTANEOUS else ()
    groups = np.arange(p) // recipe.group_size if combination.get("groups") else None
    blank = Instance(X, rng.standard_normal((n, *responses)), 1.0, q, groups)
    instance = with_options(blank, combination, rng)
    penalty, loss = _penalty(instance), LOSS_FACTS[instance.loss]
    b = _coefficients(instance, penalty, recipe.support, rng)

    # y follows Xb more strongly than the fit does, as it must where a penalty holds the fit back.
    share = (
        np.full(n, 1 / n) if instance.sample_weight is None else instance.sample_weight / instance.sample_weight.sum()
    )
    fit = X @ b - instance.fit_intercept * ((X @ b).mean(axis=0) - 0.5)
    base = np.zeros_like(fit) + (0.0 if instance.offset is None else instance.offset)
    y = loss.draw(rng, loss.mean(base + (1.25 if instance.loss == "squared" else 1.8) * fit))
    if instance.loss == "squared":
        y[-1] = base[-1] + fit[-1] + 0.5 * n**0.25 * np.sign(fit[-1])
    elif not np.ptp(y[share > 0]):
        return None
    theta, at_zero = (_residual(instance, y, eta, share) for eta in (base + fit, base))

    slope = _subgradient(instance, penalty, b, rng)
    # At this lam, the move below leaves Xb as it is.
    lam = float(np.vdot(theta, X @ b) / np.vdot(slope, b)) if np.vdot(slope, b) else 0.0
    along, by = (theta.T * movable).T.reshape(n, -1), theta.reshape(n, -1)
    if not (0 < lam < math.inf and np.linalg.cond(by.T @ along) < 1e6 and along.any()):
        return None
    move = along @ np.linalg.solve(by.T @ along, (lam * slope - X.T @ theta).reshape(p, -1).T)
    X += move
    if responses:  # There Xb does move, and y with it.
        y += move @ b
    else:
        _set_traps(X, b, theta, at_zero, movable, rng)
    return Planted(replace(instance, X=X, y=y, lam=lam), b)


def _design(recipe: Recipe, combination: Combination, rng: Generator) -> tuple[Floats, Booleans]:
    """X, and the rows that planting may fill in. For sparse storage, most of the other rows' entries are zero."""
    n, p = recipe.rows, recipe.columns
    X = rng.standard_normal((n, p)) + 0.5 * bool(combination.get("fit_intercept"))
    X[-1] = 0.5 * n**0.25 * rng.choice([-1.0, 1.0], p) + 0.1 * X[-1]  # A last row that is left unread must show.
    X *= 2 ** rng.uniform(-1, 1, p)
    movable = (n - 1 - np.arange(n)) % (4 if combination["layout"] in SPARSE and n >= 16 else 1) == 0
    X[~movable] *= rng.random((np.count_nonzero(~movable), p)) < 0.15
    return X, movable


def _penalty(instance: Instance) -> Penalty:
    assert instance.y is not None
    p, responses = instance.X.shape[1], instance.y[0].size
    return Penalty(p, instance.q, instance.groups, instance.weights, responses)


def _coefficients(instance: Instance, penalty: Penalty, support: int, rng: Generator) -> Floats:
    """Whole groups at random places, the last among them, with sizes that make Xb of order 1."""
    assert instance.y is not None
    order = np.append(penalty.index[-1], rng.permutation(np.delete(np.arange(len(penalty.labels)), penalty.index[-1])))
    chosen = order[: np.searchsorted(np.cumsum(penalty.sizes[order]), support) + 1]
    active = np.isin(penalty.index, chosen) & (penalty.weights < math.inf)[penalty.index]
    shape = (len(active), *instance.y.shape[1:])
    b = (active * rng.choice([-1.0, 1.0], shape).T * rng.uniform(0.3, 1.0, shape).T).T
    b = np.where(feasible(instance, b) == 0, -b, b)
    fit = instance.X @ b
    spread = length(fit - instance.fit_intercept * fit.mean(axis=0))
    return feasible(instance, b * 0.7 * math.sqrt(fit.size) / (spread or 1.0))


def _residual(instance: Instance, y: Floats, eta: Floats, share: Floats) -> Floats:
    """θ at η, once any intercept has been fitted."""
    loss = LOSS_FACTS[instance.loss]
    for _ in range(30 if instance.fit_intercept else 0):
        step = share @ (y - loss.mean(eta)) / (share @ loss.variance(loss.mean(eta)))
        eta = eta + np.clip(step, -1, 1)
        if np.abs(step).max() < 1e-15:
            break
    return np.asarray((share * (y - loss.mean(eta)).T).T)


def _subgradient(instance: Instance, penalty: Penalty, b: Floats, rng: Generator) -> Floats:
    """One of the penalty's at b. Some idle groups are only just under their limit."""
    alpha, tau, q = instance.l1_ratio, instance.sparse_ratio, penalty.q
    B, group = b.reshape(len(b), -1), penalty.index[:, None]
    norms = penalty.norms(b)[group]
    shares = np.abs(B) / np.where(norms > 0, norms, 1.0)
    direction = np.where(norms > 0, np.sign(B) * (shares == 1 if q == math.inf else shares ** (q - 1)), 0.0)
    direction += (norms == 0) * rng.standard_normal(B.shape)
    count = len(penalty.labels)
    # Far more of them than X has rows would only make every solver slow.
    near = rng.random(count) < min(0.2, len(instance.X) / 8 / len(b))
    nearness = np.where(norms > 0, 1.0, np.where(near, 0.999, np.minimum(rng.rayleigh(0.22, count), 0.9))[group])
    w = np.where(penalty.weights < math.inf, penalty.weights, 1.0)[group]
    signs = np.sign(np.where(norms > 0, B, direction))
    lasso = (1 - tau) * w * direction / penalty.dual_norms(direction)[group] + tau * signs * (w > 0)
    slope = (alpha * nearness * lasso + (1 - alpha) * w * B).reshape(b.shape)
    # A coefficient on its bound is pushed against it.
    return np.asarray(slope * np.where(feasible(instance, 1.01 * b) == b, 1.0 + 0.5 * (b != 0), 1.0))


def _set_traps(X: Floats, b: Floats, theta: Floats, at_zero: Floats, movable: Booleans, rng: Generator) -> None:
    """Make some active columns, the last among them, uncorrelated with y, as no screening rule expects.

    They move at right angles to θ, and the other active columns move so that Xb stays the same.
    """
    active = np.flatnonzero(b)
    if len(active) < 6 or np.count_nonzero(movable) < 6:
        return
    is_trap = (rng.random(len(active)) < 0.1) & (np.arange(len(active)) > 2) | (active == active[-1])
    traps, others = active[is_trap], active[~is_trap]
    u, along = at_zero * movable, theta * movable
    u -= along * (u @ theta) / (along @ theta)
    steps = -(X[:, traps].T @ at_zero) / (u @ at_zero)
    X[:, traps] += np.outer(u, steps)
    X[:, others] -= np.outer(u, b[others]) * (steps @ b[traps]) / (b[others] @ b[others])
