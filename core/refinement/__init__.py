"""A slow, sure search for the optimum of any `Problem`, in NumPy.

Nothing here is trusted: it only proposes coefficients and dual points, which the certificate then judges.
"""
