"""The compiled mathematics: descent, proximal maps, gaps and exact finishes."""
