"""A simulation in the terminal: its progress and its bots' output, and then its report."""

import shlex
from collections.abc import Iterator
from textwrap import indent

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Column, Table
from rich.text import Text

from tickhall.offline.intervals import Estimate
from tickhall.offline.plan import Cause
from tickhall.offline.report import OWN_BOTS, Comparison, LostMoves, SimulationReport
from tickhall.system.text import escaped, printable
from worlds.contract.wording import counted

_OUTPUT_LINES = 20
_CAUSES = {
    Cause.RAISED: "by raising an exception",
    Cause.LATE: "by not answering in time",
    Cause.CRASHED: "by ending its process",
    Cause.INVALID: "with answers that are not moves",
    Cause.REFUSED: "by dropping or refusing the connection",
    Cause.BAD_STATUS: "with an HTTP status other than 2xx",
    Cause.NOT_ASKED: "because it was no longer asked",
}


class ProgressView:
    """It writes to standard error, and draws its bar only on a terminal."""

    def __init__(self, games: int, *, shows_all_output: bool) -> None:
        self._console = console = Console(stderr=True, highlight=False)
        self.bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("games,"),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            refresh_per_second=5,
        )
        self._task = self.bar.add_task("", total=games)
        self._lines_left = float("inf") if shows_all_output else _OUTPUT_LINES

    def count_game(self) -> None:
        self.bar.advance(self._task)

    def show_output(self, lines: list[bytes]) -> None:
        shown = []
        for line in lines:
            if self._lines_left > 0:
                shown.append(escaped(line.expandtabs()))
            elif self._lines_left == 0:
                shown.append("The bots have printed more. Add --show-output to see it all.")
            self._lines_left -= 1
        if shown:
            self._console.out("\n".join(shown))


def print_report(report: SimulationReport) -> None:
    console = Console(highlight=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 250

    def say(text: str = "", style: str = "") -> None:
        console.print(Text("\n".join(map(printable, text.splitlines())), style))

    say(_headline(report))
    if not report.games:
        return
    say()
    console.print(_table(report), soft_wrap=False)
    say()
    for comparison in report.comparisons:
        console.print(Text(printable(_verdict(comparison)), "bold"), soft_wrap=False)
    for note in _notes(report):
        say(note)
    for fault in report.faults:
        say()
        say(_fault(fault, len([one for one in report.bots if one.name != OWN_BOTS])), "red")
        if fault.traceback:
            say(indent(fault.traceback, "  "))
    if report.replays:
        say(f"\nThe worst losses of {report.replays[0].bot}:")
    for loss in report.replays:
        command = f"tickhall replay {shlex.quote(loss.file)}"
        say(f"  by {counted(loss.lost_by, 'point')}, in seat {loss.seat}: {command}")


def _headline(report: SimulationReport) -> str:
    games = counted(report.games_planned, "game")
    played = f"{report.games} of {games}" if report.ended_early else games
    return f"Played {played} of {report.game} in {report.seconds:.1f} s, from seed {report.seed}."


def _interval(estimate: Estimate, form: str, unit: str = "") -> str:
    if estimate.low is None:
        return f"{estimate.value:{form}}{unit}"
    return f"{estimate.value:{form}}{unit} ({estimate.low:{form}} to {estimate.high:{form}})"


def _table(report: SimulationReport) -> Table:
    names = Column("bot", overflow="fold")  # Cut short, two names might look the same.
    if len(report.bots) == 1:
        table, bot = Table(names, "mean score", box=None, pad_edge=False), report.bots[0]
        table.add_row(Text(printable(bot.name)), _interval(bot.mean_score, ".1f"))
        return table
    counts = (Column(name, justify="right") for name in ("won", "drawn", "lost"))
    table = Table(names, *counts, "win rate", "mean score", box=None, pad_edge=False)
    for bot in report.bots:
        numbers = map(str, (bot.wins, bot.draws, bot.losses))
        estimates = _interval(bot.win_rate, ".0%"), _interval(bot.mean_score, ".1f")
        table.add_row(Text(printable(bot.name)), *numbers, *estimates)
    return table


def _verdict(comparison: Comparison) -> str:
    one, other, rate = comparison.bot, comparison.against, comparison.ahead_rate
    assert rate.low is not None and rate.high is not None
    if comparison.better == other != OWN_BOTS:
        one, other, rate = other, one, Estimate(1 - rate.value, 1 - rate.high, 1 - rate.low)
    games = _interval(rate, ".1%", " of games")
    if comparison.better is None:
        return f"Too close to call: {one} is ahead of {other} in {games}."
    word = "better" if comparison.better == one else "worse"
    return f"{one} is {word} than {other}: it is ahead in {games}."


def _notes(report: SimulationReport) -> Iterator[str]:
    yield f"The ranges are {report.confidence:.0%} confidence intervals."
    if len(report.bots) == 1:
        yield "It played alone. To give it a rival, add another --bot."
    if any(one.better is None for one in report.comparisons):
        yield "Four times as many games would make them about half as wide."
    if report.games_stopped:
        stopped = counted(report.games_stopped, "game")
        yield f"{stopped} had to be stopped, at --max-turns or because nobody moved."


def _fault(fault: LostMoves, rotations: int) -> str:
    lines = [f"{fault.bot} lost {counted(fault.count, 'move')} {_CAUSES[fault.cause]}."]
    detail = escaped(fault.detail)  # A character that does not show may be what is wrong.
    lines.append(f"  The first was in seat {fault.seat} at tick {fault.tick}: {detail}")
    lines.append(f"  To see it again, use --seed {fault.seed} --games {rotations}")
    return "\n".join(lines)
