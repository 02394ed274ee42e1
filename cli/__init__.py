"""The `lassoproof` command. It parses the arguments, and turns errors into an exit status."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "verify": "check a solver against the mathematics",
    "replay": "run a saved failure again",
    "bench": "time solvers at equal accuracy",
    "fit": "fit a certified Lasso, group Lasso or elastic net to a data file",
    "predict": "apply a saved fit to new rows",
    "infer": "give de-biased intervals and p-values for a data file",
    "study": "run one of the papers' simulations",
}
COULD_NOT_RUN = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe has no λ, and no letters of many names
    try:
        return _run(_parse(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        print("lassoproof: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        # Python would exit with 1, which here says that a property failed.
        traceback.print_exc()
        print("lassoproof: stopped by the unexpected error above, with no verdict", file=sys.stderr)
        return COULD_NOT_RUN


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="lassoproof",
        description="Prove whether a Lasso solver is right.",
        epilog="Exit status: 0 all holds, 1 a property failed, 2 the run could not be made or checked nothing.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the chosen command is imported: each takes a second or more to load.
        if name in argv[:1]:
            import_module(f"{__name__}.commands.{name}").add_arguments(command)
    args = parser.parse_args(argv)
    if args.version:
        print("lassoproof", import_module("importlib.metadata").version("lassoproof"))
        parser.exit()
    if args.command is None:
        parser.error(f"choose a command: {', '.join(COMMANDS)}")
    return args


def _run(args: argparse.Namespace) -> int:
    from lassoproof import NotCertifiedError

    try:
        status: int = import_module(f"{__name__}.commands.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would flush again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except SystemExit as error:
        raise RuntimeError(f"imported code called sys.exit({error.code!r})") from error
    except (ValueError, OSError, ImportError, MemoryError, NotCertifiedError) as error:
        cause = f"out of memory. {error}" if isinstance(error, MemoryError) else error
        print(f"lassoproof {args.command}: {cause}", file=sys.stderr)
        return COULD_NOT_RUN
    return status
