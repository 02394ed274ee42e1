"""How one answer is found right or wrong."""
