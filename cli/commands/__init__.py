"""Each command is a module here, with `add_arguments(parser)` and `run(args)`."""
