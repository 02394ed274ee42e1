"""Running the properties over many cases, and the report of that run."""
