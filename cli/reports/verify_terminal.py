"""The report on a terminal: a table that fills as the search runs, then each failure."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from lassoproof.cli.reports.verify_summary import COLUMNS, Summary, cells
from lassoproof.properties.diagnosis.describe import as_text, headline, printable, standing
from lassoproof.properties.engine.events import Event, Progress, Shrinking
from lassoproof.properties.engine.report import PropertyResult

STYLES = {"passed": "green", "failed": "bold red", "error": "bold red", "skipped": "dim"}
WIDTH_IN_A_PIPE = 130


@contextmanager
def live_table(name: str) -> Iterator[Callable[[Event], None]]:
    """A handler of events that shows progress on a terminal, and nothing in a pipe."""
    console = Console()
    if not console.is_terminal:
        yield lambda event: None
        return
    spinner = Spinner("dots", Text(f"starting {printable(name)}"))
    with Live(spinner, console=console, transient=True) as live:

        def show(event: Event) -> None:
            if isinstance(event, Progress):
                spinner.update(text=Text(f"{printable(name)}: {event.done} of {event.total} instances"))
                live.update(Group(spinner, _table([result for result in event.results if result.instances])))
            elif isinstance(event, Shrinking):
                spinner.update(text=Text(f"shrinking {headline(event.failure)}"))

        yield show


def print_summary(summary: Summary) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_IN_A_PIPE
    console.print(_table(summary.report.results))
    # What fails the run comes last, where the eye lands.
    for failure in sorted(summary.report.failures, key=lambda failure: failure.fatal):
        first, _, rest = as_text(failure, summary.rows(failure)).partition("\n")
        console.print(_label(standing(failure)) + Text(first, "bold") + Text(f"\n{rest}\n"), soft_wrap=True)
    for notice in summary.notices:
        console.print(Text(notice, "yellow"), soft_wrap=True)
    console.print(_label(summary.verdict) + Text(f"{summary.title}. {summary.tally}"), soft_wrap=True)


def _label(status: str) -> Text:
    return Text.assemble((status.upper(), STYLES.get(status, "yellow")), " ")


def _table(results: Sequence[PropertyResult]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading, justify in zip(COLUMNS, ("left", "left", "right", "right", "left"), strict=True):
        table.add_column(heading, justify=justify, no_wrap=bool(heading))  # type: ignore[arg-type]
    for result in sorted(results, key=lambda result: result.status == "skipped"):
        name, status, *rest = cells(result)
        row = [Text(name), Text(status, STYLES.get(status, "yellow")), *map(Text, rest)]
        table.add_row(*row, style="dim" if status == "skipped" else None)
    return table
