"""The kernels for a `Problem` with options: proximal Newton steps, each found by coordinate descent on its model."""
