"""Each objective, reduced to the penalised solver."""
