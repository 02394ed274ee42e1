"""The proximal map of a group's norm: the x that minimises Σ (c_i x_i²/2 − a_i x_i) + limit·‖x‖_q, for curvatures c_i.

With N = ‖x‖_q, it solves c_i |x_i| + limit·(|x_i|/N)^(q−1) = |a_i|, which is a search for N.
Its derivative in a is a diagonal plus a matrix of rank one, diag(D) + uuᵀ, which Newton's method needs.
"""

import math

import numpy as np

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.jit import inlined, leaf
from lassoproof.fast.simd.elementary import exp, log
from lassoproof.fast.simd.lanes import Lanes, part, spans, zeros
from lassoproof.fast.simd.vectors import assign, norm


@inlined
def prox(
    a: Floats, c: Floats, limit: float, q: float, dual_q: float, last: float, x: Floats, D: Floats, u: Floats
) -> None:
    """Write the map of `a` to x, whose old value is the first guess, and its derivative to D and u.

    Newton's method ends after a relative step below `last`, which leaves about its square.
    """
    if not norm(a, dual_q) > limit:
        for at in spans(len(a)):
            x[at] = D[at] = u[at] = zeros()
    elif limit == 0 or q == 1 or len(a) == 1:
        for at in spans(len(a)):
            kept = abs(a[at]) - limit
            x[at] = np.where(kept > 0.0, np.copysign(kept, a[at]) / c[at], 0.0)
            D[at], u[at] = np.where(kept < 0.0, 0.0, 1.0 / c[at]), zeros()
    elif q == 2:
        _euclidean(a, c, limit, last, x, D, u)
    elif q == math.inf:
        _clip(a, c, limit, x, D, u)
    else:
        _power(a, c, limit, q, dual_q, last, x, D, u)


@inlined
def _euclidean(a: Floats, c: Floats, limit: float, last: float, x: Floats, D: Floats, u: Floats) -> None:
    """q = 2: x_i = a_i N/(c_i N + limit). Newton's method on 1/‖x/N‖ = 1, which is concave and nearly linear in N."""
    size, slope = norm(x, 2.0), 0.0
    for _ in range(100):
        size = size or (norm(a, 2.0) - limit) / norm(c, math.inf)  # N is no less. At zero a tiny limit would overflow.
        shares = slopes = zeros()
        for at in spans(len(a)):
            inverse = 1.0 / (c[at] * size + limit)
            share = (a[at] * inverse) * (a[at] * inverse)
            shares, slopes = shares + share, slopes + share * (c[at] * inverse)
        total, slope = np.sum(shares), np.sum(slopes)
        change = (math.sqrt(total) - 1) * (total / slope)
        size = max(size + change, 0.0)
        if abs(total - 1) <= 8 * EPS or abs(change) < last * size:
            break
    scale = math.sqrt(limit / slope)
    for at in spans(len(a)):
        inverse = 1.0 / (c[at] * size + limit)
        x[at], D[at], u[at] = a[at] * inverse * size, inverse * size, a[at] * inverse * inverse * scale


@inlined
def _clip(a: Floats, c: Floats, limit: float, x: Floats, D: Floats, u: Floats) -> None:
    """q = ∞: x is a/c clipped at N, where Σ (|a_i| − c_i N)₊ = limit.

    That sum is convex, so from any guess Newton's method lands below N, then rises to it and ends exactly.
    """
    guess, size, clipped = norm(x, math.inf), -1.0, 0.0
    while True:
        pulls = slopes = zeros()
        for at in spans(len(a)):
            over = abs(a[at]) > c[at] * guess
            pulls, slopes = pulls + np.where(over, abs(a[at]), 0.0), slopes + np.where(over, c[at], 0.0)
        slope = np.sum(slopes)
        guess = max((np.sum(pulls) - limit) / slope, 0.0) if slope > 0 else 0.0
        if not guess > size:
            break
        size, clipped = guess, slope
    scale = 1 / math.sqrt(slope or clipped)
    for at in spans(len(a)):
        under = c[at] * (size - 4 * EPS * size) > abs(a[at])
        x[at] = np.where(under, a[at] / c[at], np.copysign(size, a[at]))
        D[at], u[at] = np.where(under, 1.0 / c[at], 0.0), np.where(under, 0.0, np.copysign(scale, a[at]))


@leaf
def _power(
    a: Floats, c: Floats, limit: float, q: float, dual_q: float, last: float, x: Floats, D: Floats, u: Floats
) -> None:
    """Any other q: Newton's method, within a bracket, for the N at which the shares (|x_i|/N)^q add up to 1."""
    for at in spans(len(a)):
        D[at] = a[at] / c[at]
    size, low, high = norm(x, q), 0.0, norm(part(D, 0, len(a)), 1.0)
    if not 0 < size < high:
        assign(x, D)
        size = norm(x, q)
    # Until the end, these arrays hold logarithms: of the share, of |a_i|/(c_i N), and of |a_i|/limit.
    z, alpha, beta = x, D, u
    for at in spans(len(a)):
        z[at] = np.where(x[at] != 0.0, q * log(abs(x[at]) / size), math.inf)
        alpha[at], beta[at] = log(abs(a[at]) / c[at] / size), log(abs(a[at]) / limit)
    power, slope = min(q, dual_q), 0.0
    for _ in range(200):
        shares = slopes = noises = zeros()
        for at in spans(len(a)):
            z[at], kept, taken = _split(a[at], z[at], alpha[at], beta[at], q, dual_q, last)
            share = np.where(kept != 0.0, kept * (abs(a[at]) / c[at] / size) * (taken * (abs(a[at]) / limit)), 0.0)
            spread = share / (kept * (1 / q) + taken * (1 / dual_q))
            shares, slopes, noises = shares + share, slopes + spread * kept, noises + spread
        total, slope = np.sum(shares), np.sum(slopes)
        if abs(total - 1) <= 8 * EPS * np.sum(noises) or high - low <= 2 * EPS * high:
            break
        low, high = (size, high) if total > 1 else (low, size)
        miss = total - 1 if abs(total - 1) < 0.1 else power * (total ** (1 / power) - 1)
        better = float(size * (1 + miss * total / slope))
        if abs(better - size) <= EPS * size:
            break
        better = better if low < better < high else (low + high) / 2 if low > 0 else high / 8
        change, size = math.log(better / size), better
        for at in spans(len(a)):
            alpha[at] = alpha[at] - change if abs(change) < 0.1 else log(abs(a[at]) / c[at] / size)
        if abs(change) * max(q, dual_q) < last:
            break
    scale = math.sqrt((q - 1) * q * limit / (size * slope)) if slope > 0 else 0.0
    for at in spans(len(a)):
        kept, taken = _split(a[at], z[at], alpha[at], beta[at], q, dual_q, last)[1:]
        x[at], D[at] = kept * (a[at] / c[at]), kept / c[at] / (kept + (q - 1) * taken)
        u[at] = scale * D[at] * taken * a[at] / limit


@inlined
def _split(
    a: Lanes, z: Lanes, alpha: Lanes, beta: Lanes, q: float, dual_q: float, last: float
) -> tuple[Lanes, Lanes, Lanes]:
    """The log share z, and the parts of |a_i| that x_i keeps and the penalty takes: e^(z/q − α) + e^(z/q' − β) = 1.

    The left side is convex and rising in z, so from any guess Newton's method lands above the root, then falls to it.
    """
    top = np.where(alpha * q < beta * dual_q, alpha * q, beta * dual_q)
    used = np.where(top > -math.inf, a, 0.0) != 0.0
    kept = taken = step = zeros()
    for _ in range(100):
        z = np.where(z < top, z, top)
        kept, taken = np.where(used, exp(z * (1 / q) - alpha), 0.0), np.where(used, exp(z * (1 / dual_q) - beta), 1.0)
        miss = kept + taken - 1.0
        # A smaller miss is rounding, which would make a long step where the slope is nearly flat.
        step = np.where(abs(miss) > 4 * EPS, miss / (kept * (1 / q) + taken * (1 / dual_q)), 0.0)
        z -= step
        if not np.count_nonzero(abs(step) > last):
            return z, kept * (1.0 - step * (1 / q)), taken * (1.0 - step * (1 / dual_q))
    return z, kept, taken
