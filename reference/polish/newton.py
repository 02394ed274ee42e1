"""Newton's method on the active groups. For 1 < q < ∞ atoms alone converge only linearly, and for q = ∞ they lose
the digits of a coefficient that is far smaller than its group's largest.

It is a short cut with no safeguards of its own: a poor result fails the certificate, and the active set carries on.
"""

import math

import numpy as np
import scipy.linalg

from lassoproof.arrays import Floats, length
from lassoproof.reference.polish.active_set import NEGLIGIBLE
from lassoproof.reference.polish.atoms import GroupAtoms, signed_power
from lassoproof.reference.polish.rules import Rule, Step, exact_step

MAX_STEPS = 12


def newton(atoms: GroupAtoms, rule: Rule, coef: Floats, n_lam: float) -> tuple[Floats, Floats]:
    """Coefficients near `coef`, on no new groups, and their dual point."""
    for _ in range(MAX_STEPS):
        step = _quadratic_step(atoms, rule, coef, n_lam)
        moved, n_lam = coef + step.change, step.n_lam
        # The new norms, to first order. A group that the step takes to zero, or through it, is not active after all.
        u = atoms.unit(coef)
        norms = atoms.sums(_derivatives(atoms, u)[0] * moved)
        lost = norms * atoms.sums(np.abs(u) * atoms.column_norms) <= NEGLIGIBLE * length(atoms.y)
        moved[lost[atoms.index]], norms[lost] = 0.0, 0.0
        if length(atoms.column_norms * step.change) <= 1e-10 * length(atoms.y) or not n_lam > 0:
            break
        s = atoms.X.T @ step.residual / (n_lam * atoms.weights[atoms.index])
        coef = _consistent(moved, norms[atoms.index], s, atoms.q)
    return moved, step.residual


def _derivatives(atoms: GroupAtoms, u: Floats) -> tuple[Floats, Floats]:
    """s = sign(u)|u|^(q−1), the gradient of ‖·‖_q at a unit vector u, and h = ds/du."""
    q = atoms.q
    if q == math.inf:
        tied = np.abs(u) > 1 - 1e-13
        return tied * u / np.maximum(atoms.sums(np.abs(tied * u)), 1.0)[atoms.index], np.where(tied, np.inf, 0.0)
    return signed_power(u, q - 1), (q - 1) * np.abs(u) ** (q - 2)


def _quadratic_step(atoms: GroupAtoms, rule: Rule, coef: Floats, n_lam: float) -> Step:
    """Write b_j = ρu with ‖u‖_q = 1, and move it by u·Δρ + δ. To second order its norm becomes the least value of
    ρ + Δρ + Σ s_i δ_i + Σ h_i δ_i²/(2ρ). That is least squares again, with a further row for each δ_i.
    """
    index, n = atoms.index, len(atoms.y)
    norms = atoms.norms(coef, atoms.q)
    groups = np.flatnonzero(norms)
    u = atoms.unit(coef)
    s, h = _derivatives(atoms, u)
    stiffness = np.sqrt(n_lam * atoms.weights[index] * h / norms[index])
    shared = np.bincount(index)[index] > 1
    loose = np.flatnonzero(shared & (stiffness < 1e16 * atoms.column_norms))

    directions = u[:, None] * (index[:, None] == groups)
    design = np.zeros((n + len(loose), len(groups) + len(loose)))
    design[:n] = np.hstack([atoms.X @ directions, atoms.X[:, loose]])
    design[n:, len(groups) :] = np.diag(stiffness[loose])
    costs = np.append(atoms.weights[groups], atoms.weights[index[loose]] * s[loose])

    scales = np.maximum(np.linalg.norm(design, axis=0), np.finfo(np.float64).tiny)
    Q, R, order = scipy.linalg.qr(design / scales, mode="economic", pivoting=True, check_finite=False)
    rank = np.count_nonzero(np.abs(R.diagonal()) > 1e-11)
    used, residual = order[:rank], np.pad(atoms.y - atoms.X @ coef, (0, len(loose)))
    step = exact_step(
        Q[:, :rank], R[:rank, :rank], (costs / scales)[used], float(atoms.weights @ norms), residual, rule
    )

    solution = np.zeros_like(costs)
    solution[used] = step.change / scales[used]
    change = directions @ solution[: len(groups)]
    change[loose] += solution[len(groups) :]
    return Step(change, step.residual[:n], step.n_lam)


def _consistent(coef: Floats, norms: Floats, s: Floats, q: float) -> Floats:
    """At the optimum each (u_i, s_i) is on the curve s = sign(u)|u|^(q−1). Go to it the shorter way, along u or along
    s: where the curve is steep, keeping u would overshoot further at every step.
    """
    u, implied = coef / norms, signed_power(s, 1 / (q - 1))
    return np.where(np.abs(implied - u) < np.abs(signed_power(u, q - 1) - s), norms * implied, coef)
