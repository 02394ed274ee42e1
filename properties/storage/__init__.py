"""What users keep: saved failures, baselines and standalone scripts."""
