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


def _standings(rows: list[Json]) -> Table:
    keys = ["name", *_NUMBERS, *(["reached"] if rows[0]["reached"] else [])]
    return _table(["#", *keys], ([row[key] for key in ("rank", *keys)] for row in rows))


def _tie(tie: Json) -> str:
    if tie["bye"]:
        return f"{tie['sides'][0]['name']} has a bye"
    if tie["winner"] is None:
        return " against ".join(side["name"] if side else "?" for side in tie["sides"])
    winner, loser = sorted(tie["sides"], key=lambda side: side["bot"] != tie["winner"])
    by = next((key for key in ("points", "score") if winner[key] != loser[key]), None)
    how = f"{winner[by]} to {loser[by]} on {by}" if by else "on seeding"
    return f"{winner['name']} beat {loser['name']}, {how}"


def draw_results(tournament: Json) -> Iterator[RenderableType]:
    for group in tournament["groups"]:
        yield from ("", Text(group["name"].title(), "bold"), _standings(group["standings"]))
    for round in tournament["bracket"]:
        yield from ("", Text(round["name"].capitalize(), "bold"))
        yield from (_text(_tie(tie)) for tie in round["ties"])
    yield from ("", Text("Standings", "bold"), _standings(tournament["standings"]), "")
    if tournament["winner"]:
        yield _text(f"{tournament['winner']} wins. The seed was {tournament['seed']}.")
    else:
        done, total = tournament["matches_done"], tournament["matches_total"]
        yield Text(f"The tournament is {tournament['state']}: {done} of {total} matches played.")
