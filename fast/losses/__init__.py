"""Each loss for the kernels: its value, its residual −∂ℓ/∂η and its curvature, a register of rows at a time."""
