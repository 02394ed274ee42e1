"""The x that minimises Σ (k_i x_i²/2 − a_i x_i) + h(x), for a composite penalty h and curvatures k."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import EPS, Floats, Integers
from lassoproof.penalties.composite import Composite


class Mapped(NamedTuple):
    """x, and its derivative in a: within each group, diag(`diagonal`) plus the outer product of `shared`."""

    x: Floats
    diagonal: Floats
    shared: Floats


def proximal_map(h: Composite, a: Floats, k: Floats, guess: Floats) -> Mapped:
    pulls, room = h.separable.beyond_slopes(a)
    k = k + h.separable.ridges
    sizes, shared = np.minimum(pulls / k, room), np.zeros_like(a)
    diagonal = ((np.abs(a) >= h.separable.slopes) & (sizes < room)) / k
    if h.limits.any():
        limits = h.limits[h.groups.index]
        live = np.flatnonzero((h.held_shares(pulls) < 1) & (pulls > 0) & (limits > 0))
        sizes[limits > 0] = diagonal[limits > 0] = 0.0
        if live.size:
            live = live[np.argsort(h.groups.index[live], kind="stable")]
            starts = np.flatnonzero(np.diff(h.groups.index[live], prepend=-1))
            data = starts, pulls[live], k[live], room[live], limits[live]
            found = _clipped(*data) if h.groups.q == math.inf else _shrunken(*data, h.groups.q, np.abs(guess[live]))
            sizes[live], diagonal[live], shared[live] = found
    return Mapped(np.copysign(sizes, a) + 0.0, diagonal, np.copysign(shared, a))


def _clipped(starts: Integers, a: Floats, k: Floats, room: Floats, limits: Floats) -> Mapped:
    """q = ∞: the largest entries are cut to one peak, at which together they pull as hard as the limit."""
    x, shared = np.minimum(a / k, room), np.zeros_like(a)
    diagonal = (x < room) / k
    for start, stop in zip(starts, [*starts[1:], len(a)], strict=True):
        order = start + np.argsort(-x[start:stop])
        totals = k[order].cumsum()
        balances = (a[order].cumsum() - limits[start]) / totals
        peaks = np.minimum(balances, x[order])
        last = len(order) - 1 - int(peaks[::-1].argmax())
        tied, moves = order[: last + 1], balances[last] < room[order[last]]
        x[tied], diagonal[tied], shared[tied] = max(peaks[last], 0.0), 0.0, moves / math.sqrt(totals[last])
    return Mapped(x, diagonal, shared)


def _shrunken(starts: Integers, a: Floats, k: Floats, room: Floats, limits: Floats, q: float, guess: Floats) -> Mapped:
    """1 < q < ∞: with N = ‖x‖_q and r = x/N, k·N·r + limit·r^(q−1) = a. Search for the N at which Σ r^q = 1."""
    group = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(a)))

    def total(values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, starts)[group])

    def norm(values: Floats) -> Floats:
        peaks = np.maximum.reduceat(values, starts)[group]
        return np.asarray(peaks * total((values / peaks) ** q) ** (1 / q))

    low, high, size = np.zeros_like(a), norm(np.minimum(a / k, room)), norm(guess)
    size = np.where((size > 0) & (size < high), size, high)
    log_limit, log_r = np.log(limits / a), np.where(guess > 0, np.log(guess / size), math.inf)
    for _ in range(100):
        log_r, kept, taken = _divide(np.log(k * size / a), log_limit, q, log_r)
        x, slope = kept * (a / k), kept + (q - 1) * taken
        free = x < room
        powers = np.where(free, np.exp(q * log_r), (room / size) ** q)
        rates = np.where(free, kept / slope, 1.0)  # −d log r/d log N
        mass, rate = total(powers), total(powers * rates)
        noise = 8 * EPS * q * total(powers * np.where(free, (1 - np.log(kept + 1e-300) * kept) / slope, 1.0))
        done = (np.abs(mass - 1) <= np.minimum(noise, 1e-6)) | (high - low <= 4 * EPS * high)
        if done.all():
            break
        low, high = np.where(mass > 1, size, low), np.where(mass > 1, high, size)
        better = size * (1 + np.expm1(np.log(mass) / q) * mass / rate)
        middle = np.where(low > 0, np.sqrt(low) * np.sqrt(high), high / 1e3)
        size = np.where(done, size, np.where((low < better) & (better < high), better, middle))
    diagonal = np.where(free, rates / k, 0.0)
    shared = diagonal * (taken * a / limits) * np.sqrt((q - 1) * limits / (size * rate))
    return Mapped(np.minimum(x, room), diagonal, np.where(np.isfinite(shared), shared, 0.0))


def _divide(log_first: Floats, log_second: Floats, q: float, log_r: Floats) -> tuple[Floats, Floats, Floats]:
    """Solve first·r + second·r^(q−1) = 1, and return log r and the two terms. The sum is convex and rising in log r."""
    top = np.minimum(-log_first, -log_second / (q - 1))
    if q == 2:
        log_r = -np.logaddexp(log_first, log_second)
    for _ in range(100):
        log_r = np.minimum(log_r, top)
        kept, taken = np.exp(log_first + log_r), np.exp(log_second + (q - 1) * log_r)
        miss = kept + taken - 1
        step = np.where(np.abs(miss) > 2 * EPS, miss / (kept + (q - 1) * taken), 0.0)
        log_r = log_r - step
        if not np.abs(step).max() * max(q - 1, 1) > 1e-8:
            break
    return log_r, kept * (1 - step), taken * (1 - (q - 1) * step)
