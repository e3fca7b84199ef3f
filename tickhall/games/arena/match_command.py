import logging
import re
import sys
import tempfile
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any, NamedTuple

import trio
from msgspec.structs import replace
from rich.console import Console
from rich.live import Live
from typer import Argument, Option

from actors.runtime.channels import Outbox, receive_all
from actors.runtime.handle import GameHandle
from actors.runtime.kind import Entrant
from actors.runtime.lobby import open_lobby
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.reports import confirm
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Dismissal, Reason, View
from actors.storage.formats import Report
from actors.storage.sqlite_store import open_store
from actors.storage.store import Store
from protocols.arena.wire import ArenaPolling
from protocols.wires.options import WireOptions
from protocols.wires.wire import WireHost
from tickhall.cli.game_options import (
    Assignments,
    MapFile,
    Seed,
    read_entrant,
    read_game_settings,
)
from tickhall.games.arena.plugin import plugin
from tickhall.games.arena.terminal import draw_match, draw_scores
from tickhall.server.hosting import Hosting
from tickhall.system.errors import CommandError, warn
from tickhall.system.logs import logging_to_stderr
from tickhall.system.outfiles import check_writable, write_file
from tickhall.system.process import stop_signals
from worlds.contract.settings import BadSetting

_FRAMES_A_SECOND = 20


def match(
    urls: Annotated[
        list[str],
        Argument(
            metavar="URL...", help="Each bot's URL, NAME=URL, or builtin:easy, :medium or :hard."
        ),
    ],
    ticks: Annotated[int | None, Option(help="The match's length.", show_default="300")] = None,
    tick_ms: Annotated[int | None, Option(help="Time to answer.", show_default="500")] = None,
    pace: Annotated[str | None, Option(help="clock, or fast: tick once all answer.")] = None,
    seed: Seed = None,
    map_file: MapFile = None,
    assignments: Assignments = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Write the replay here.")] = None,
    quiet: Annotated[bool, Option("--quiet", help="Print the scores only.")] = False,
    trace: Annotated[bool, Option("--trace", help="Log every reply; implies --quiet.")] = False,
) -> None:
    """Play one arena match here, with no server, and print the scores."""
    if len(urls) > 26:
        raise CommandError(f"an arena seats 26 bots, not {len(urls)}")
    flags = {"ticks": ticks, "tick_ms": tick_ms, "pace": pace}
    settings = read_game_settings(assignments, map_file)
    settings |= {name: value for name, value in flags.items() if value is not None}
    entrants = [read_entrant(url, number, public=False) for number, url in enumerate(urls, 1)]
    names = dict(zip(ascii_uppercase, (one.name for one in entrants), strict=False))
    if record is not None:
        check_writable(record)
        entrants = [_for_replay(url, number) for number, url in enumerate(urls, 1)]
    with (
        logging_to_stderr(level=logging.INFO if trace else logging.WARNING),
        tempfile.TemporaryDirectory(prefix="tickhall-match-") as folder,
        open_store(Path(folder)) as store,
    ):
        order = _Order(entrants, names, settings, seed, not (quiet or trace), trace, record)
        if not trio.run(_play, order, store):
            sys.exit(130)


def _for_replay(argument: str, number: int) -> Entrant:
    """A replay is for passing on, so it holds no bot's address, not even as its name."""
    shown, stored = (read_entrant(argument, number, public=one) for one in (False, True))
    if shown == stored:
        return stored
    if local := re.fullmatch(r"(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)", shown.name):
        return replace(stored, name=f"port {local[1]}")
    warn(f"a replay holds no address, so it calls {shown.name} {stored.name!r}; write NAME=URL")
    return stored


def _with_names(report: Report, names: dict[str, str]) -> Report:
    return replace(report, players=[replace(one, name=names[one.id]) for one in report.players])


class _Order(NamedTuple):
    entrants: list[Entrant]
    names: dict[str, str]  # For the screen, by seat.
    settings: dict[str, Any]
    seed: int | None
    draws: bool
    trace: bool
    record: Path | None


async def _play(order: _Order, store: Store) -> bool:
    """False if the match was interrupted."""
    console = Console(highlight=False)
    with stop_signals() as signals:
        async with open_lobby(store, Metronome(Metrics())) as lobby, trio.open_nursery() as nursery:
            host = WireHost(lobby, plugin.name, WireOptions(trace=order.trace))
            Hosting().add(plugin, plugin.defaults, host)

            async def end_on_signal() -> None:
                await anext(signals)
                game.end()

            try:
                game = lobby.create(
                    plugin.name, order.settings, seed=order.seed, entrants=order.entrants
                )
            except BadSetting as error:
                raise CommandError(_explain(error, order.entrants)) from None
            if game.settings.min_players > len(order.entrants):
                raise CommandError(f"min_players is more than the {len(order.entrants)} bots given")
            (polling,) = game.attachments
            nursery.start_soon(end_on_signal)
            await (_draw(game, order.names, console) if order.draws else game.over.wait())
            result = await confirm(lobby, game)
            replay = await lobby.archive.replay(result) if order.record else None
            nursery.cancel_scope.cancel()
    if order.record and replay:
        write_file(order.record, replay)
    if game.ending is Reason.FAILED:
        raise CommandError(Reason.FAILED.value)
    assert isinstance(polling, ArenaPolling)
    if order.draws and not console.is_terminal:
        console.line()
    console.print(draw_scores(_with_names(result, order.names), polling.misses))
    return bool(result.tick == game.settings.ticks)


async def _draw(game: GameHandle, names: dict[str, str], console: Console) -> None:
    """Live on a terminal. Anywhere else, only the last board is printed."""
    boards = Outbox[View | Dismissal](2)  # When full, the newest replaces them.
    link = game.watch(boards, Feed.VIEWS)
    with Live(console=console, auto_refresh=False) as live:
        while True:
            for board in await receive_all(boards.updates):
                if isinstance(board, View):
                    report = _with_names(game.report(), names)
                    live.update(draw_match(board.view, report, game.settings.ticks))
                else:
                    return
            # In a thread, so that a slow terminal does not make the bots' replies late.
            await trio.to_thread.run_sync(live.refresh)
            if link.dismissal is None:
                await trio.sleep(1 / _FRAMES_A_SECOND)


def _explain(error: BadSetting, entrants: list[Entrant]) -> str:
    for index, entrant in enumerate(entrants):
        if error.field == f"bots[{index}].url":
            return f"{entrant.url}: a bot's URL {error.reason}"
    return f"{error.field.removeprefix('settings.')}: {error.reason}"
