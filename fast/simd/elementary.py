"""exp and log of all the lanes at once, to two units in the last place. Numba would call the C library on each."""

import math

import numpy as np

from lassoproof.fast.jit import inlined
from lassoproof.fast.simd.lanes import Lanes, binary_exponent, two_to, zeros

# log 2 in two parts. The first has so few bits that its product with an exponent is exact.
_LOG_2, _LOG_2_REST = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(1 / power for power in range(19, 0, -2))


@inlined
def exp(x: Lanes) -> Lanes:
    """2^k·e^r for a small r. It is zero below about 1e-307, and infinite above 8e307."""
    k = np.rint(x * (1 / math.log(2)))
    value = _polynomial(_EXP_SERIES, x - k * _LOG_2 - k * _LOG_2_REST) * two_to(k)
    return np.where(x < -707.0, 0.0, np.where(x > 709.0, math.inf, value))


@inlined
def log(x: Lanes) -> Lanes:
    """k·log 2 + log m for an m near 1, where log m = 2 atanh((m − 1)/(m + 1)). It is infinite past 1e±307."""
    k = binary_exponent(x * math.sqrt(2))
    m = x * two_to(0.0 - k)
    s = (m - 1.0) / (m + 1.0)
    value = k * _LOG_2 + (2.0 * s * _polynomial(_ATANH_SERIES, s * s) + k * _LOG_2_REST)
    return np.where(x < 1e-307, -math.inf, np.where(x > 1e307, math.inf, value))


@inlined
def _polynomial(terms: tuple[float, ...], x: Lanes) -> Lanes:
    """Horner's rule, from an odd highest power, on the odd and the even powers side by side."""
    odd = even = zeros()
    for term in terms:
        odd, even = even, odd * (x * x) + term
    return even + x * odd
