"""A load run in the terminal: live progress, then the closing tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from tickhall.load import summary
from tickhall.load.results import Moment, RunResult
from tickhall.load.summary import Rows, number
from tickhall.system.text import printable

_LINE_EVERY = 5  # Moments, where there is no terminal to redraw.


def _table(rows: Rows, title: Text | None = None) -> Table:
    table = Table(*rows[0], box=None, pad_edge=False, title=title, title_justify="left")
    for row in rows[1:]:
        style = "bold red" if row[-1] == summary.REGRESSION else None
        table.add_row(*(Text(printable(cell)) for cell in row), style=style)
    return table


@contextmanager
def progress_view() -> Iterator[Callable[[Moment], None]]:
    console, moments = Console(stderr=True, highlight=False), []

    def show(moment: Moment) -> None:
        moments.append(moment)
        doing = printable(moment.stage or moment.phase)
        headline = Text(
            f"{moment.time_s:.0f} s, {doing}: {moment.actions_per_s:.0f} actions/s, "
            f"{sum(one.errors for one in moments)} errors, CPU: server "
            f"{number(moment.server_cpu_percent)}%, generator {moment.generator_cpu_percent:.0f}%"
        )
        if console.is_terminal:
            rows = [
                ["game".ljust(20), "live".ljust(12), "p99 latency, ms    ", "p99 lateness, ms   "]
            ]
            for kind, live in moment.live_games.items():
                timings = moment.latency_p99.get(kind), moment.lateness_p99.get(kind)
                rows.append([kind, str(live), *map(number, timings)])
            view.update(_table(rows, headline), refresh=True)
        elif len(moments) % _LINE_EVERY == 1:
            console.print(headline + f"; {summary.levels_text(moment.live_games)}", soft_wrap=True)

    with Live("Starting...", console=console, auto_refresh=False, transient=True) as view:
        yield show


def print_result(result: RunResult) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(160, 40 * len(result.measured.kinds) if result.measured else 0)
    for rows in summary.tables(result):
        console.print(_table(rows), "")
    for sentence in summary.sentences(result):
        style = "bold red" if sentence.startswith(summary.BAD_NEWS) else ""
        console.print(Text(printable(sentence), style), soft_wrap=True)
