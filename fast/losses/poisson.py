"""e^η − yη."""

from lassoproof.fast.jit import inlined
from lassoproof.fast.simd.elementary import exp
from lassoproof.fast.simd.lanes import Lanes


@inlined
def poisson(y: Lanes, eta: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    mean = exp(eta)
    return mean - y * eta, y - mean, mean
