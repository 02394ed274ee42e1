"""log(1 + e^η) − yη, in terms of z = (1 − 2y)η, the log-odds of the wrong label."""

import numpy as np

from lassoproof.fast.jit import inlined
from lassoproof.fast.simd.elementary import exp, log
from lassoproof.fast.simd.lanes import Lanes


@inlined
def logistic(y: Lanes, eta: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    z, odds = (1.0 - 2.0 * y) * eta, exp(0.0 - abs(eta))
    likelier = 1.0 / (1.0 + odds)
    wrong = np.where(z > 0.0, likelier, odds * likelier)
    # Adding small odds to 1 would lose their digits, so they take the series.
    value = np.where(z > 0.0, z, 0.0) + np.where(odds < 1e-5, odds - odds * odds * (0.5 - odds / 3.0), log(1.0 + odds))
    return value, (2.0 * y - 1.0) * wrong, odds * likelier * likelier
