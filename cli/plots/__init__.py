"""What the commands draw. Matplotlib is slow to import, so these are imported only when asked for."""
