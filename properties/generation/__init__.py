"""Where cases come from: strategies, sampling and users' data."""
