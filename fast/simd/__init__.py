"""Vector registers, and the loops over vectors that are built on them. No Lasso mathematics is here."""
