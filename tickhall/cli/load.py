import re
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import trio
from typer import Argument, BadParameter, Option

from tickhall.cli.games import DataDir, Token
from tickhall.client.api import ApiClient, is_loopback, read_url
from tickhall.config.plugins import find_plugin
from tickhall.load.lookup import find_load_test
from tickhall.load.page import render_page
from tickhall.load.plan import Behaviour, Levels, Phases, Target, Thresholds
from tickhall.load.session import Job, run_job
from tickhall.load.terminal import print_result, progress_view
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import check_writable, write_file
from tickhall.system.text import printable

_MOST_GAMES = 1_000_000
Games = Annotated[int, Option(min=0, max=_MOST_GAMES, metavar="N", help="Games at once.")]
_DAY_S = 86_400


def load(
    urls: Annotated[
        list[str] | None,
        Argument(metavar="[URL]...", help="The server, or its nodes. None: start one here."),
    ] = None,
    games: Annotated[
        list[str] | None,
        Option("--game", metavar="NAME=COUNT", help="Games at once, of any game; repeats."),
    ] = None,
    dynablaster: Games = 0,
    nuggets: Games = 0,
    arena: Games = 0,
    duration: Annotated[float, Option(min=1, max=_DAY_S, help="Seconds to measure.")] = 30,
    ramp_up: Annotated[float, Option(min=0, max=_DAY_S, help="Seconds to start the games.")] = 5,
    warm_up: Annotated[float, Option(min=0, max=_DAY_S, help="Seconds then left out.")] = 3,
    players: Annotated[
        int | None, Option(min=1, max=26, help="In each game.", show_default="the game's own")
    ] = None,
    rate: Annotated[float, Option(min=0.1, max=1000, help="A player's actions a second.")] = 4,
    tick_ms: Annotated[
        int | None,
        Option(min=10, max=60_000, help="A tick's length.", show_default="the game's own"),
    ] = None,
    bad_share: Annotated[float, Option(min=0, max=1, help="Of clients that misbehave.")] = 0,
    seed: Annotated[int, Option(min=0, max=2**63 - 1, help="For games and players.")] = 0,
    processes: Annotated[int, Option(min=1, max=256, help="Generator processes.")] = 1,
    token: Token = None,
    data_dir: DataDir = None,
    bot_host: Annotated[str | None, Option(help="Where the server can call our bots.")] = None,
    bot_port: Annotated[int, Option(min=0, max=65_000, help="The first of their ports.")] = 0,
    find_capacity: Annotated[
        bool, Option("--find-capacity", help="Raise this mix of games until ticks run late.")
    ] = False,
    max_games: Annotated[int, Option(min=1, help="Where that search stops.")] = 20_000,
    max_latency_ms: Annotated[float | None, Option(min=0, help="Fail above this p99.")] = None,
    max_lateness_ms: Annotated[float | None, Option(min=0, help="Fail above this p99.")] = None,
    max_error_percent: Annotated[float, Option(min=0, help="Fail above this share.")] = 1,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="All figures.")] = None,
    html_file: Annotated[Path | None, Option("--html", metavar="FILE", help="With charts.")] = None,
) -> None:
    """Play many games against a server with simulated clients, and measure it."""
    with_own_flags = {"dynablaster": dynablaster, "nuggets": nuggets, "arena": arena}
    if not (levels := _read_levels(with_own_flags, games or [])):
        raise CommandError(
            "say how many games to play: "
            "--game NAME=COUNT, --dynablaster N, --nuggets N or --arena N"
        )
    behaviour = Behaviour(
        seed=seed, players=players, actions_per_second=rate, tick_ms=tick_ms, bad_share=bad_share
    )
    polled = [kind for kind in levels if find_load_test(kind, behaviour).hosts_bots]
    for path in filter(None, (json_file, html_file)):
        check_writable(path)
    target = None
    if urls:
        nodes = list(dict.fromkeys(map(read_url, urls)))
        remote = [node for node in nodes if not is_loopback(node.host)]
        if polled and bot_host is None and remote:
            raise CommandError(
                f"{polled[0]} games need --bot-host: the server has to call this machine"
            )
        # The token in the data folder is sent only if every node is on this machine.
        secret = ApiClient(str((remote or nodes)[0]), token, data_dir).admin_token()
        first, *others = map(str, nodes)
        target = Target(first, secret, bot_host or "127.0.0.1", bot_port, tuple(others))
    job = Job(
        target=target,
        levels=levels,
        behaviour=behaviour,
        phases=Phases(ramp_up, warm_up, duration),
        thresholds=Thresholds(max_latency_ms, max_lateness_ms, max_error_percent),
        processes=processes,
        search_up_to=max_games if find_capacity else None,
    )
    with progress_view() as show:
        result = trio.run(run_job, job, show)
    print_result(result)
    if json_file is not None:
        write_file(json_file, msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    if html_file is not None:
        write_file(html_file, render_page(result, list(with_own_flags)).encode())
    sys.exit(1 if result.failures else 130 if result.interrupted else 0)


def _read_levels(with_own_flags: Levels, assignments: list[str]) -> Levels:
    levels = {kind: count for kind, count in with_own_flags.items() if count}
    try:
        for kind, count in map(_read_assignment, assignments):
            if kind in levels:
                raise CommandError(f"{kind} is given twice")
            levels[kind] = count
    except CommandError as error:
        raise BadParameter(printable(str(error)), param_hint="--game") from None
    return {kind: count for kind, count in levels.items() if count}


def _read_assignment(text: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"([^=]+)=([0-9]{1,9})", text)) or int(found[2]) > _MOST_GAMES:
        raise CommandError(f"{text}: expected NAME=COUNT, with a count from 0 to {_MOST_GAMES}")
    return find_plugin(found[1]).name, int(found[2])
