"""Reading users' data files and contrasts."""
