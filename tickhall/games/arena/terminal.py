"""Draws an arena match and its scores."""

from collections.abc import Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from actors.storage.formats import Report
from protocols.arena.wire import Misses
from tickhall.system.text import printable
from worlds.arena.board import Board


def draw_match(board: Board, report: Report, ticks: int) -> RenderableType:
    picture = Text("\n".join(" ".join(row) for row in board.rows()))
    for signs, style in ((r"#", "dim"), (r"\*", "bold red"), (r"\d", "bold yellow")):
        picture.highlight_regex(signs, style)
    picture.highlight_regex(r"[A-Z]", "bold cyan")
    side = [f"tick {board.tick} of {ticks}", ""]
    for one in report.players:
        dead = "" if one.id in board.players else " (dead)"
        side.append(f"{one.id} {board.scores.get(one.id, 0):>4}  {printable(one.name)}{dead}")
    layout = Table.grid(padding=(0, 3))
    layout.add_column(no_wrap=True)
    layout.add_row(picture, Text("\n".join(side)))
    return layout


def draw_scores(report: Report, misses: Mapping[str, Misses]) -> RenderableType:
    table = Table("Player", "Name", "Score", "Missed", box=None, pad_edge=False)
    for column in table.columns[2:]:
        column.justify = "right"
    for one in sorted(report.players, key=lambda one: -one.score):
        missed = misses[one.id].count if one.id in misses else 0
        table.add_row(one.id, Text(printable(one.name)), str(one.score), str(missed))
    causes = [Text(f"{seat}'s last miss: {misses[seat].latest}") for seat in sorted(misses)]
    return Group(Text(f"Scores after {report.tick} ticks (seed {report.seed})"), table, *causes)
