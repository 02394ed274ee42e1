"""`lassoproof study [NAME]`: run one of the papers' simulations, or list them."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from lassoproof.cli import cluster
from lassoproof.cli.plots.saving import save
from lassoproof.cli.plots.study import plot
from lassoproof.cli.progress import progress
from lassoproof.files import check_writable, write_text
from lassoproof.studies import STUDIES, Comparison, compare, simulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=STUDIES, metavar="NAME", help="the study; with none, list them")
    parser.add_argument("--full", action="store_true", help="the full size, in place of the quick one")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--out", type=Path, default=Path("lassoproof-studies"), metavar="FOLDER", help="default: %(default)s"
    )
    cluster.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    console = Console(markup=False, highlight=False)
    if args.name is None:
        console.print(_catalogue())
        return 0
    study = STUDIES[args.name]
    size, size_name = (study.full, "full") if args.full else (study.quick, "quick")
    args.out.mkdir(parents=True, exist_ok=True)
    checkpoint, draws_file, plot_file = (
        args.out / f"{study.name}-{size_name}-seed{args.seed}.{suffix}" for suffix in ("jsonl", "csv", "png")
    )
    for path in (draws_file, plot_file):
        check_writable(path, "--out")
    console.print(f"{study.source}: {study.claim}\n{size_name.capitalize()} size, {size.runs} runs, seed {args.seed}.")
    if checkpoint.exists():
        console.print(f"Resuming from {checkpoint}", soft_wrap=True)
    with cluster.workers(args, processes=True), progress(study.name, size.runs * len(size.cells)) as advance:
        draws = simulate(study, size, seed=args.seed, checkpoint=checkpoint, progress=advance)
    write_text(draws_file, draws.to_csv(index=False))
    save(plot(study, draws), plot_file)
    checkpoint.unlink()

    comparisons = compare([*study.predictions, *size.predictions], draws)
    failed = sum(not comparison.holds for comparison in comparisons)
    console.print(_table(comparisons))
    console.print(f"Plot: {plot_file}\nDraws: {draws_file}", soft_wrap=True)
    if failed:
        console.print(f"Verdict: does not reproduce ({failed} of {len(comparisons)} lines fail)", style="bold red")
        return 1
    console.print("Verdict: reproduces", style="bold green")
    return 0


def _catalogue() -> Table:
    table = Table(box=box.SIMPLE_HEAD, caption="BZ: Bellec and Zhang. LZ: Liu and Zhang.", caption_justify="left")
    table.add_column("study", no_wrap=True)
    table.add_column("source")
    table.add_column("claim")
    for study in STUDIES.values():
        table.add_row(study.name, study.source, study.claim)
    return table


def _table(comparisons: Sequence[Comparison]) -> Table:
    table = Table("quantity", "case", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("measured", "predicted", "within", "holds"):
        table.add_column(heading, justify="right", no_wrap=True)
    for line in comparisons:
        table.add_row(
            line.what,
            line.case,
            f"{line.measured:.3f}",
            f"{line.relation} {line.predicted:6.3f}",
            f"{line.allowance:.3f}",
            "yes" if line.holds else "NO",
            style=None if line.holds else "red",
        )
    return table
