"""A tournament in the terminal, from the API's JSON. Names are drawn as text, never as markup."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tickhall.system.text import printable

Json = dict[str, Any]
_NUMBERS = ("played", "won", "drawn", "lost", "points", "score", "conceded")


def _text(value: object) -> Text:
    return Text(printable(str(value)))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        is_number = heading in ("#", "matches", *_NUMBERS)
        table.add_column(
            heading.upper(),
            justify="right" if is_number else "left",
            overflow="fold",
            no_wrap=heading != "name",
        )
    for row in rows:
        table.add_row(*map(_text, row))
    return table


def draw_list(tournaments: list[Json]) -> Table:
    rows = [
        (one["id"], one["state"], f"{one['matches_done']}/{one['matches_total']}", one["name"])
        for one in tournaments
    ]
    return _table(("id", "state", "matches", "name"), rows)


def _name(bot: Json) -> str:
    return f"{bot['name']} (withdrawn)" if bot.get("withdrawn") else str(bot["name"])


def _standings(rows: list[Json]) -> Iterator[RenderableType]:
    keys = [*_NUMBERS, *(["reached"] if rows[0]["reached"] else [])]
    cells = ([row["rank"], _name(row), *(row[key] for key in keys)] for row in rows)
    yield _table(["#", "name", *keys], cells)
    yield from (
        _text(f"{row['name']} is {row['tie_break']}.") for row in rows if row.get("tie_break")
    )


def _tie(tie: Json, *, cancelled: bool) -> str:
    names = [_name(side) if side else "?" for side in tie["sides"]]
    if tie["bye"]:
        return f"{names[0]} has a bye"
    if tie["winner"] is not None:
        winner, loser = sorted(tie["sides"], key=lambda side: side["bot"] != tie["winner"])
        how = tie.get("tie_break") or f"points, {winner['points']} to {loser['points']}"
        return f"{_name(winner)} beat {_name(loser)} on {how}"
    if tie.get("decided"):
        return "Nobody goes through, because of withdrawals"
    if not cancelled:
        return " against ".join(names)
    return f"{' against '.join(names)}: not finished" if any(tie["sides"]) else "Not played"


def draw_results(tournament: Json) -> Iterator[RenderableType]:
    cancelled = tournament["state"] == "cancelled"
    for group in tournament["groups"]:
        yield from ("", Text(group["name"].title(), "bold"), *_standings(group["standings"]))
    for round in tournament["bracket"]:
        yield from ("", Text(round["name"].capitalize(), "bold"))
        yield from (_text(_tie(tie, cancelled=cancelled)) for tie in round["ties"])
    title = "Standings when it was cancelled" if cancelled else "Standings"
    yield from ("", Text(title, "bold"), *_standings(tournament["standings"]), "")
    if tournament["winner"]:
        yield _text(f"{tournament['winner']} wins. The seed was {tournament['seed']}.")
    elif tournament["state"] == "finished":
        yield Text("Nobody wins: every bot that could have won has withdrawn.")
    else:
        done, total = tournament["matches_done"], tournament["matches_total"]
        yield Text(f"The tournament is {tournament['state']}: {done} of {total} matches played.")
