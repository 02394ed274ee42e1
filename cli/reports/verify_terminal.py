"""The report on a terminal: a table that fills as the search runs, then each failure."""

import sys
import time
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
from lassoproof.properties.engine.events import Event, Found, Progress, Shrinking
from lassoproof.properties.engine.report import PropertyResult

STYLES = {"passed": "green", "failed": "bold red", "error": "bold red", "skipped": "dim"}
WIDTH_IN_A_PIPE = 130
SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def live_table(name: str) -> Iterator[Callable[[Event], None]]:
    """A handler of events that shows progress: as a table on a terminal, and otherwise as lines on stderr."""
    console = Console()
    if not console.is_terminal:
        yield _log_lines(name)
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


def _log_lines(name: str) -> Callable[[Event], None]:
    """A CI job that prints nothing looks stuck, and may be killed for it."""
    last, found = time.monotonic(), set[tuple[str, ...]]()

    def show(event: Event) -> None:
        nonlocal last
        if isinstance(event, Found):
            found.update([event.failure.key] * event.failure.fatal)
        elif isinstance(event, Progress | Shrinking) and time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            doing = f"{event.done} of {event.total} instances" if isinstance(event, Progress) else "shrinking"
            print(f"{printable(name)}: {doing}, {len(found)} failures so far", file=sys.stderr, flush=True)

    return show


def print_summary(summary: Summary) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_IN_A_PIPE
    results = summary.report.results
    console.print(_table([result for result in results if result.status != "skipped"]))
    if skipped := [result for result in results if result.status == "skipped"]:
        # The reason matters where the user asked for these very properties.
        names = [f"{r.name} ({r.reason})" if summary.report.settings.properties else r.name for r in skipped]
        console.print(
            Text(f"Skipped, as they do not apply or got no verdict: {', '.join(names)}\n", "dim"), soft_wrap=True
        )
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
    for result in results:
        name, status, *rest = cells(result)
        row = [Text(name), Text(status, STYLES.get(status, "yellow")), *map(Text, rest)]
        table.add_row(*row)
    return table
