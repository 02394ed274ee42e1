"""(y − η)²/2."""

from lassoproof.fast.jit import inlined
from lassoproof.fast.simd.lanes import Lanes, zeros


@inlined
def squared(y: Lanes, eta: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    return 0.5 * (y - eta) * (y - eta), y - eta, zeros() + 1.0
