"""The judge: the proof that coefficients are optimal, whoever found them."""
