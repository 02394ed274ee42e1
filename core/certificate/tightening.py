"""The least change in a dual point θ that puts some groups' correlations c = Xᵀθ where an optimum has them.

Nothing here is trusted: whatever it does to θ, the result is checked for feasibility afterwards.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Booleans, Floats, rank_cutoff, unit_columns
from lassoproof.penalties.group_norm import Penalty

#: With several responses, a system of more entries than this is taken apart.
LARGEST_SYSTEM = 100_000


class Tight(NamedTuple):
    """The columns of the groups to be placed, with a row of `coef` and `correlation` for each."""

    block: Floats
    penalty: Penalty
    aims: Floats  # The dual norm that each group should have.
    coef: Floats
    correlation: Floats
    noise: Floats  # The rounding in each row of `correlation`.
    first: bool  # Whether θ is still the raw guess.


Step = Callable[[Tight], Floats]


def steps_for(penalty: Penalty) -> list[Step]:
    """The kinds of step to try, the likelier first."""
    if penalty.is_lasso:
        return [_by_sign]
    return [_by_direction, _by_sum] if penalty.q <= 4 else [_by_sum]


def _by_sign(tight: Tight) -> Floats:
    """The Lasso: a coefficient's sign says which limit its correlation is on."""
    block, penalty, aims, b, c, *_ = tight
    aim = aims[penalty.index, None]
    return _least_step(block, np.where(b != 0, np.sign(b) * aim, np.clip(c, -aim, aim)) - c)


def _by_direction(tight: Tight) -> Floats:
    """Each group's c keeps its direction, except in what is only rounding: there the norm's gradient knows best."""
    block, penalty, aims, b, c, noise, _ = tight
    group = penalty.index[:, None]
    norms = penalty.norms(b)[group]
    gradient = aims[group] * np.sign(b) * (np.abs(b) / norms) ** (penalty.q - 1)
    toward = np.where(norms > 0, c + np.clip(gradient - c, -noise, noise), c)
    lengths = penalty.dual_norms(toward)
    return _least_step(block, toward * (aims / np.where(lengths > 0, lengths, 1.0))[group] - c)


def _by_sum(tight: Tight) -> Floats:
    """Fix one sum for each group, ⟨c, b⟩/‖b‖, and only those entries of c that are lost in rounding or must be zero."""
    block, penalty, aims, b, c, noise, first = tight
    group = penalty.index[:, None]
    norms = penalty.norms(b)[group]
    normal = np.sign(c) * (np.abs(c) / penalty.dual_norms(c)[group]) ** (penalty.dual_q - 1)
    unit = np.nan_to_num(np.where(norms > 0, b / norms, normal))
    if penalty.q == math.inf:
        gradient, loose = np.zeros_like(c), (np.abs(unit) >= 1 - 1e-12) & (aims[group] > 0)
    else:
        gradient = aims[group] * np.sign(unit) * np.abs(unit) ** (penalty.q - 1)
        loose = np.abs(gradient) > 1e6 * noise
    if not first:  # In the raw guess, a wrong sign may be rounding.
        loose &= unit * c > 0
    sums = np.flatnonzero(penalty.sums(loose.astype(np.float64)))
    along = [(block[:, penalty.index == j] @ unit[penalty.index == j]).ravel() for j in sums]
    if c.shape[1] > 1 and block.shape[0] * c.shape[1] * np.count_nonzero(~loose) > LARGEST_SYSTEM:
        directions = np.reshape(along, (len(sums), len(block), c.shape[1]))
        return _response_by_response(block, ~loose, gradient - c, directions, (aims - penalty.sums(unit * c))[sums])
    pinned = [np.outer(block[:, j], np.eye(c.shape[1])[t]).ravel() for j, t in np.argwhere(~loose)]
    misses = np.concatenate([(aims - penalty.sums(unit * c))[sums], (gradient - c)[~loose]])
    return _least_step(np.column_stack(along + pinned), misses[:, None])


def _response_by_response(block: Floats, pinned: Booleans, misses: Floats, along: Floats, wanted: Floats) -> Floats:
    """The same step without its large system. A pin involves one response, so each response's are met apart.

    The products with `along` are then brought to `wanted` in the directions that the pins leave free.
    """
    step, free = np.zeros(along.shape[1:]), along.copy()
    for t in np.flatnonzero(pinned.any(axis=0)):
        pins = block[:, pinned[:, t]]
        moves = _least_step(pins, np.column_stack([misses[pinned[:, t], t], (along[:, :, t] @ pins).T]))
        step[:, t], free[:, :, t] = moves[:, 0], along[:, :, t] - moves[:, 1:].T
    if not len(along):
        return step
    rest = wanted - np.tensordot(along, step)
    return step + _least_step(free.reshape(len(free), -1).T, rest[:, None]).reshape(step.shape)


def _least_step(vectors: Floats, misses: Floats) -> Floats:
    """The shortest step whose products with the columns of `vectors` are nearest to `misses`."""
    from scipy.linalg import lstsq

    units, scales = unit_columns(vectors)
    step = lstsq(units.T, misses / scales[:, None], cond=rank_cutoff(units), lapack_driver="gelsy", check_finite=False)
    return np.asarray(step[0])
