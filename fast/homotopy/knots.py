"""Follows the minimiser of ‖y − Xb‖²/2 + t Σ w_j ‖b_j‖_∞ as t = n·lam falls to zero.

On one face, b runs straight towards the face's least-squares fit e, whose residual is r. After a step τ ≥ 0,

    t ← t / (1 + τ),    b ← (b + τ·e) / (1 + τ),    z ← z + τ·Xᵀr / t,

where z = Xᵀ(y − Xb)/t, and optimality is ‖z_j‖₁ ≤ w_j with z_jᵀb_j = w_j ‖b_j‖_∞. The step ends where b meets a bound
of the face, an inactive ‖z_j‖₁ reaches w_j, or a tied z_i reaches zero. Each step aims afresh, so errors shrink with t.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lassoproof import NotCertifiedError
from lassoproof.arrays import Booleans, Floats
from lassoproof.fast.homotopy.face import Face, Layout

#: Events this close, relatively, happen together.
TIE = 1e-12
STEPS_PER_COEFFICIENT = 200


class Knot(NamedTuple):
    t: float
    coef: Floats
    residual: Floats
    #: The face of the segment below.
    face: Face


def knots(start: Face) -> Iterator[Knot]:
    """From the first t at which the path leaves `start`, down to zero."""
    layout, face, point, residual = start.layout, start, start.end, start.residual
    norms = layout.sums(np.abs(face.correlation))
    t = float(np.max(norms[norms > 0] / layout.weights[norms > 0], initial=0.0))
    z, previous = face.correlation / (t or 1.0), b""
    for _ in range(STEPS_PER_COEFFICIENT * layout.count):
        if t == 0:
            break
        face = _next_face(face, point, z)
        if face.signature != previous:
            yield Knot(t, point[: layout.count], residual, face)
        previous, drift, exits = face.signature, face.correlation / t, _steps_to_bounds(face, point)
        step = _step_to_dual_event(face, z, drift, float(exits.min()))
        if step == math.inf:
            break
        t, z = min(t / (1 + step), math.nextafter(t, 0)), z + step * drift
        point, residual = (point + step * face.end) / (1 + step), (residual + step * face.residual) / (1 + step)
        for bound in np.flatnonzero(exits <= step * (1 + TIE)).tolist():
            if face.slacks(point)[bound] < math.inf:
                face = face.on_bound(bound)
        point = face.nearest(point)
    else:
        raise NotCertifiedError(f"the path is still at lam = {t / layout.X.shape[0]:g} after too many steps")
    yield Knot(0.0, face.nearest(face.end)[: layout.count], face.residual, face)


def _next_face(face: Face, point: Floats, z: Floats) -> Face:
    """The face that the path takes from a knot, however many events fall on it.

    Its end is the least-squares fit over every move that keeps z a subgradient. That is a non-negative least-squares
    problem in everything that is tight, solved here by Lawson and Hanson's method.
    """
    reached, tried = point, set()
    while True:
        at_end = face.slacks(face.end)
        if (blocked := np.flatnonzero((face.slacks(point) <= 0) & (at_end < face.slack_noise / 2))).size:
            room = np.maximum(face.slacks(reached)[blocked], 0.0)
            shares = np.divide(room, room - np.minimum(at_end[blocked], 0.0), out=np.zeros_like(room), where=room > 0)
            reached, face = reached + shares.min() * (face.end - reached), face.on_bound(blocked[shares.argmin()])
            continue
        for larger in _larger_faces(face, z):
            # In exact arithmetic the fit improves each time, so no face is singular or comes twice.
            if not larger.span.singular and larger.signature not in tried:
                tried.add(larger.signature)
                reached, face = face.end, larger
                break
        else:
            return face


def _larger_faces(face: Face, z: Floats) -> Iterator[Face]:
    """The faces with one more group or free coefficient that z allows and that fit better, the steepest first."""
    layout, correlation = face.layout, face.correlation
    signs = np.sign(np.where(_vanishes(layout, np.abs(z)), correlation, z))
    entering = np.where(~face.active & _is_tight(layout, z), face.slopes(signs, correlation), 0.0)
    may_part = face.active[layout.group] & _vanishes(layout, face.sign * z) & (face.sign * correlation <= 0)
    gains = np.concatenate([np.abs(correlation) * may_part, entering])
    sizes = np.concatenate([layout.norms, layout.sums(layout.norms * np.abs(signs))])
    keys = np.flatnonzero(gains > 0)
    for key in keys[np.argsort(-gains[keys] / sizes[keys], kind="stable")]:
        yield face.with_coefficient(key, 0.0) if key < layout.count else face.with_group(key - layout.count, signs)


def _steps_to_bounds(face: Face, point: Floats) -> Floats:
    """The τ at which b meets each bound of the face."""
    at_end = face.slacks(face.end)
    return _ratios(face.slacks(point), -at_end, at_end < -face.slack_noise)


def _step_to_dual_event(face: Face, z: Floats, drift: Floats, step: float) -> float:
    """The least τ, up to `step`, at which z + τ·drift has a tied entry at zero or an inactive group at its limit."""
    layout = face.layout
    parting = (face.sign * drift < 0) & ~_vanishes(layout, face.sign * z)
    step = min(step, float(_ratios(np.abs(z), np.abs(drift), parting).min()))
    room = np.maximum(layout.weights - layout.sums(np.abs(z)), 0.0)
    tight, settled = _is_tight(layout, z), _vanishes(layout, np.abs(z))
    # ‖z_j + τ·drift_j‖₁ is convex and piecewise linear in τ, so Newton's method from above ends on its root.
    while True:
        signs = np.sign(z + step * drift if step < math.inf else np.where(drift != 0, drift, z))
        turned = np.abs(z) - signs * z
        # A tight group that the choice of face passed over can enter only after one of its signs turns.
        rising = ~face.active & (face.slopes(signs, face.correlation) > 0)
        rising &= ~tight | (layout.sums(turned * ~settled) > 0)
        root = float(_ratios(room + layout.sums(turned), layout.sums(signs * drift), rising).min())
        if not root < step:
            return step
        step = root


def _is_tight(layout: Layout, z: Floats) -> Booleans:
    return layout.sums(np.abs(z)) >= (1 - TIE) * layout.weights


def _vanishes(layout: Layout, values: Floats) -> Booleans:
    return values <= TIE * layout.weights[layout.group]


def _ratios(distances: Floats, speeds: Floats, where: Booleans) -> Floats:
    return np.asarray(np.divide(distances, speeds, out=np.full(len(where), math.inf), where=where))
