"""From wrong answers to faults: their causes, hints and smallest inputs."""
