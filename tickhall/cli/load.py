import math
import re
import sys
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import trio
from msgspec import Struct
from msgspec.structs import replace
from typer import Argument, BadParameter, Context, Exit, Option

from tickhall.cli.games import DataDir, Token
from tickhall.client.api import ApiClient, is_loopback, read_url
from tickhall.config.plugins import find_plugin
from tickhall.load.addresses import is_game_address, read_addresses, share_out, usual_levels
from tickhall.load.baseline import Baseline, read_baseline
from tickhall.load.feasibility import check_job
from tickhall.load.lookup import find_load_test
from tickhall.load.page import render_page
from tickhall.load.plan import (
    MOST_GAMES,
    Behaviour,
    CannotRun,
    Job,
    Levels,
    Phases,
    Target,
    Thresholds,
)
from tickhall.load.player_classes import look_for_classes_in
from tickhall.load.scenario import DAY_S, LONGEST_DELAY_MS, read_scenario
from tickhall.load.session import run_job
from tickhall.load.terminal import print_result, progress_view
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import check_writable, write_file
from tickhall.system.text import printable

Games = Annotated[int, Option(min=0, max=MOST_GAMES, metavar="N", help="Games at once.")]
_S = TypeVar("_S", bound=Struct)
_USUAL_ERROR_PERCENT = 1
# The fields that options set, by the options' names.
_OF_A_GAME = {
    "players": "players",
    "rate": "actions_per_second",
    "tick_ms": "tick_ms",
    "dialect": "dialect",
}
_OF_THE_RUN = {**_OF_A_GAME, "seed": "seed", "bad_share": "bad_share"}
_OF_THE_NETWORK = {name: name for name in ("delay_ms", "jitter_ms", "loss_percent")}
_OF_THRESHOLDS = {f"max_{name}": name for name in Thresholds.__struct_fields__}


def load(
    context: Context,
    urls: Annotated[
        list[str] | None,
        Argument(
            metavar="[URL]...",
            help="The server or its nodes, or any server's udp://HOST:PORT or ws://... "
            "None: start one here.",
        ),
    ] = None,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Games, stages and thresholds, in TOML.")
    ] = None,
    games: Annotated[
        list[str] | None,
        Option("--game", metavar="NAME=COUNT", help="Games at once, of any game; repeats."),
    ] = None,
    dynablaster: Games = 0,
    nuggets: Games = 0,
    arena: Games = 0,
    duration: Annotated[float, Option(min=1, max=DAY_S, help="Seconds to measure.")] = 30,
    ramp_up: Annotated[float, Option(min=0, max=DAY_S, help="Seconds to start the games.")] = 5,
    warm_up: Annotated[float, Option(min=0, max=DAY_S, help="Seconds then left out.")] = 3,
    players: Annotated[
        int | None, Option(min=1, max=26, help="In each game.", show_default="the game's own")
    ] = None,
    rate: Annotated[float, Option(min=0.1, max=1000, help="A player's actions a second.")] = 4,
    tick_ms: Annotated[
        int | None,
        Option(min=10, max=60_000, help="A tick's length.", show_default="the game's own"),
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="original|cs50", help="Of Nuggets.", show_default=False)
    ] = None,
    delay_ms: Annotated[
        float, Option(min=0, max=LONGEST_DELAY_MS, help="Added to each message, each way.")
    ] = 0,
    jitter_ms: Annotated[
        float, Option(min=0, max=LONGEST_DELAY_MS, help="Up to this much more, at random.")
    ] = 0,
    loss_percent: Annotated[float, Option(min=0, max=100, help="Of packets, each way.")] = 0,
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
    max_silence_ms: Annotated[
        float | None, Option(min=0, help="Fail if any client waits longer.")
    ] = None,
    max_error_percent: Annotated[
        float, Option(min=0, help="Fail above this share.")
    ] = _USUAL_ERROR_PERCENT,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="An earlier run's --json, to compare with.")
    ] = None,
    margin_percent: Annotated[
        float, Option(min=0, help="Fail if a figure is this much worse than the baseline's.")
    ] = 20,
    margin_ms: Annotated[float, Option(min=0, help="A time must also be this much worse.")] = 10,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="All figures.")] = None,
    html_file: Annotated[Path | None, Option("--html", metavar="FILE", help="With charts.")] = None,
) -> None:
    """Play many games against a server with simulated clients, and measure it."""
    with_own_flags = {"dynablaster": dynablaster, "nuggets": nuggets, "arena": arena}
    levels, urls = _read_levels(with_own_flags, games or []), urls or []
    try:
        given = _options_given(context)
        addresses = read_addresses(urls) if any(map(is_game_address, urls)) else []
        job = _plan(scenario, levels, addresses, Phases(ramp_up, warm_up, duration), given)
        job = replace(job, search_up_to=max_games if find_capacity else None)
        look_for_classes_in(job.class_folders)
        tests = {kind: find_load_test(kind, job.behaviour) for kind in job.levels}
        if addresses:
            job = replace(job, target=Target("", "", addresses=share_out(addresses, job.levels)))
        check_job(job, tests)
        _check_files(json_file, html_file, scenario)
        old = None
        if baseline is not None:
            old = Baseline(str(baseline), read_baseline(baseline, job), margin_percent, margin_ms)
    except CannotRun as error:
        print(printable(f"tickhall: {error}"), file=sys.stderr)
        raise Exit(2) from None
    if urls and not addresses:
        polled = [kind for kind, test in tests.items() if test.hosts_bots]
        job = replace(job, target=_service_at(urls, token, data_dir, polled, bot_host, bot_port))
    with progress_view() as show:
        result = trio.run(run_job, job, tests, old, show)
    print_result(result)
    if json_file is not None:
        write_file(json_file, msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    if html_file is not None:
        page = render_page(result, list(with_own_flags), old.result if old else None)
        write_file(html_file, page.encode(errors="replace"))
    sys.exit(1 if result.failures else 130 if result.interrupted else 0)


def _options_given(context: Context) -> dict[str, Any]:
    given = {
        name: value
        for name, value in context.params.items()
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
    for name, value in given.items():
        lifts_a_threshold = name in _OF_THRESHOLDS and value == math.inf
        if isinstance(value, float) and not (math.isfinite(value) or lifts_a_threshold):
            raise CannotRun(f"{_flag(name)}: expected a number, not {value}")
        if name.startswith("margin_") and "baseline" not in given:
            raise CannotRun(f"{_flag(name)} needs --baseline")
    return given


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _plan(
    scenario: Path | None,
    levels: Levels,
    addresses: list[str],
    phases: Phases,
    given: dict[str, Any],
) -> Job:
    """The options that were given overrule the scenario."""
    if scenario is not None:
        job = read_scenario(scenario, phases, levels)
    elif levels := levels or usual_levels(addresses):
        job = Job(levels=levels, behaviour=Behaviour(), phases=phases, thresholds=Thresholds())
    else:
        raise CommandError(
            "say how many games to play: "
            "--game NAME=COUNT, --dynablaster N, --nuggets N, --arena N or --scenario FILE"
        )
    if job.stages and (timed := given.keys() & {"duration", "ramp_up", "warm_up"}):
        raise CannotRun(f"{_flag(min(timed))} does not go with the stages of {scenario}")

    def overrule(values: _S, fields: dict[str, str]) -> _S:
        return replace(values, **{fields[name]: given[name] for name in fields.keys() & given})

    def give_way(values: _S, fields: dict[str, str]) -> _S:
        return replace(values, **{fields[name]: None for name in fields.keys() & given})

    behaviour = replace(
        overrule(job.behaviour, _OF_THE_RUN),
        network=overrule(job.behaviour.network, _OF_THE_NETWORK),
        games={kind: give_way(one, _OF_A_GAME) for kind, one in job.behaviour.games.items()},
    )
    usual = Thresholds(error_percent=_USUAL_ERROR_PERCENT)
    return replace(
        job,
        behaviour=behaviour,
        thresholds=overrule(job.thresholds.over(usual), _OF_THRESHOLDS),
        game_thresholds={
            kind: give_way(one, _OF_THRESHOLDS) for kind, one in job.game_thresholds.items()
        },
        processes=given.get("processes", job.processes),
    )


def _check_files(json_file: Path | None, html_file: Path | None, scenario: Path | None) -> None:
    files = [path.resolve() for path in (json_file, html_file, scenario) if path is not None]
    if len(set(files)) < len(files):
        raise CannotRun("--json, --html and --scenario must each name a file of its own")
    for path in filter(None, (json_file, html_file)):
        check_writable(path)


def _service_at(
    urls: list[str],
    token: str | None,
    data_dir: str | None,
    polled: list[str],
    bot_host: str | None,
    bot_port: int,
) -> Target:
    nodes = list(dict.fromkeys(map(read_url, urls)))
    remote = [node for node in nodes if not is_loopback(node.host)]
    if polled and bot_host is None and remote:
        raise CommandError(
            f"{polled[0]} games need --bot-host: the server has to call this machine"
        )
    # The token in the data folder is sent only if every node is on this machine.
    secret = ApiClient(str((remote or nodes)[0]), token, data_dir).admin_token()
    first, *others = map(str, nodes)
    return Target(first, secret, bot_host or "127.0.0.1", bot_port, tuple(others))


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
    if not (found := re.fullmatch(r"([^=]+)=([0-9]{1,9})", text)) or int(found[2]) > MOST_GAMES:
        raise CommandError(f"{text}: expected NAME=COUNT, with a count from 0 to {MOST_GAMES}")
    return find_plugin(found[1]).name, int(found[2])
