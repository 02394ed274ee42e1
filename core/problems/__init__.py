"""The problems that can be posed: each is an `Objective`."""
