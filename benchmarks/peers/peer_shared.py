"""What the peers' files share. They run in the peers' environment, and so import nothing of lassoproof."""

import os
from typing import Any

import numpy as np

THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))


def interpolate(knots: Any, coefs: Any, lams: Any) -> Any:
    """The rows at `lams` of a piecewise linear path, which has a row of `coefs` for each of the falling `knots`."""
    places = np.interp(-lams, -knots, np.arange(len(knots)))
    above = places.astype(int)
    share = (places - above)[:, None]
    return (1 - share) * coefs[above] + share * coefs[np.minimum(above + 1, len(knots) - 1)]
