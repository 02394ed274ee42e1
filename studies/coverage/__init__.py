"""The manual's measurements of `debias`: `python -m lassoproof.studies.coverage [TABLE]`."""
