import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from typer import Argument, Option

from tickhall.cli.games import DataDir, Token, Url
from tickhall.cli.tournament_file import read_tournament
from tickhall.client.api import ApiClient, ApiError
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import check_writable, write_file
from tickhall.system.text import printable
from tickhall.terminal.tournament import Json, draw_list, draw_results

_LOOK_EVERY_S = 0.5
_PAGE = 100
_BRIEF = {"games": "false"}  # The command shows no game ids, which are most of the reply.
_OUTAGE_S = 600  # The server may restart. After this long without it, the command gives up.


def tournament(
    what: Annotated[
        str | None,
        Argument(metavar="[FILE|ID]", help="A TOML file to start, or an id to follow."),
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the standings as CSV.")] = None,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write them as JSON.")] = None,
    no_wait: Annotated[bool, Option("--no-wait", help="Show it as it stands, and exit.")] = False,
    cancel: Annotated[bool, Option("--cancel", help="Stop the tournament with this id.")] = False,
    game: Annotated[
        str | None, Option(metavar="NAME", help="The plug-in's game to list, or to play.")
    ] = None,
    url: Url = None,
    token: Token = None,
    data_dir: DataDir = None,
) -> None:
    """Run a tournament on a running server, and print its standings. Alone, it lists them."""
    client, console = ApiClient(url, token, data_dir), Console(highlight=False)
    exports = {format: path for format, path in (("csv", csv), ("json", json)) if path}
    is_id = bool(what and re.fullmatch(r"[0-9a-f]{16}", what))
    if (cancel and not is_id) or (exports and what is None):
        raise CommandError("give a tournament's id; `tickhall tournament` lists them")
    if what is None:
        query = {} if game is None else {"game": game}
        listed = client.paged("tournaments", "tournaments", as_admin=False, limit=_PAGE, **query)
        console.print(draw_list(list(listed)))
        return
    for path in exports.values():
        check_writable(path)
    if is_id:
        shown = client.call("DELETE" if cancel else "GET", "tournaments", what, params=_BRIEF)
    else:
        shown = _start(client, Path(what), game)
    size = f"{shown['entrants']} bots, {shown['matches_total']} matches"
    print(printable(f"Tournament {shown['id']}: {shown['name']}, {size}"), flush=True)
    if shown["state"] == "running" and not no_wait:
        shown = _follow(client, shown, console)
    for part in draw_results(shown):
        console.print(part)
    print(f"Matches and replays: {client.url}/api/v1/tournaments/{shown['id']}/matches")
    for format, path in exports.items():
        table = client.fetch(
            "GET", "tournaments", shown["id"], "standings", params={"format": format}
        )
        write_file(path, table.content)
    sys.exit(1 if shown["state"] == "cancelled" and not cancel else 0)


def _start(client: ApiClient, path: Path, game: str | None) -> Json:
    file = read_tournament(path, game)
    try:
        # Or a missing server would be taken for a missing token.
        client.call("GET", "tournaments", params={"limit": 1})
    except ApiError as error:
        if error.status is not None:
            raise
        raise CommandError(f"{error}; a tournament runs on a server: `tickhall serve`") from None
    try:
        return dict(client.call("POST", "tournaments", json=file.order))
    except ApiError as error:
        raise (
            file.explain(error.field or "", str(error)) if error.status == 400 else error
        ) from None


def _follow(client: ApiClient, shown: Json, console: Console) -> Json:
    """A bar on a terminal. Anywhere else, a line for each change."""
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    note = TextColumn("{task.description}", markup=False)
    said = ""
    try:
        with Progress(*columns, note, console=console, disable=not console.is_terminal) as bar:
            task = bar.add_task("", total=shown["matches_total"])
            for now, news in _news(client, shown):
                shown = now
                done, total = now["matches_done"], now["matches_total"]  # Byes lower the total.
                bar.update(task, completed=done, total=total, description=printable(news))
                line = printable(f"{done}/{total} matches  {news}")
                if not console.is_terminal and line != said:
                    print(line.rstrip(), flush=True)
                    said = line
    except KeyboardInterrupt:
        print(f"It goes on. To follow it again: tickhall tournament {shown['id']}")
        sys.exit(130)
    return shown


def _news(client: ApiClient, shown: Json) -> Iterator[tuple[Json, str]]:
    heard_at = time.monotonic()
    while shown["state"] == "running":
        time.sleep(_LOOK_EVERY_S)
        try:
            shown = client.call("GET", "tournaments", shown["id"], params=_BRIEF)
        except ApiError as error:
            passing = error.status is None or error.status == 429 or error.status > 500
            if not passing or time.monotonic() - heard_at > _OUTAGE_S:
                raise
            yield shown, "waiting for the server"
        else:
            heard_at = time.monotonic()
            first = shown["standings"][0]
            leads = shown["matches_done"] and shown["state"] == "running"
            yield shown, f"{first['name']} leads" if leads and not first.get("withdrawn") else ""
