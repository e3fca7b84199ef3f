import os
import secrets
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
import trio
from typer import Argument, BadParameter, Exit, Option

from actors.runtime.kind import Entrant
from tickhall.cli.game_options import Assignments, MapFile, Seed, read_entrant, read_game_settings
from tickhall.config.plugins import find_plugin
from tickhall.offline.plan import Plan
from tickhall.offline.planning import make_plan
from tickhall.offline.report import make_report, replay_path
from tickhall.offline.simulation import Simulation
from tickhall.offline.tally import Tally
from tickhall.offline.terminal import ProgressView, print_report
from tickhall.system.errors import CommandError, warn
from tickhall.system.outfiles import write_file
from tickhall.system.text import escaped
from worlds.contract.settings import BadSetting

_BOT_HELP = "builtin, builtin:NAME, module:function, path/file.py:function or a URL. One a seat."


def simulate(
    game: Annotated[str, Argument(metavar="GAME", help="Any installed game.")],
    bots: Annotated[list[str], Option("--bot", metavar="NAME=BOT", help=_BOT_HELP)],
    games: Annotated[
        int, Option(min=1, max=10**9, help="Rounded up, so that each bot has each seat as often.")
    ] = 200,
    seed: Seed = None,
    assignments: Assignments = None,
    map_file: MapFile = None,
    jobs: Annotated[
        int | None, Option(min=1, max=256, help="Games at once. The default is one a core.")
    ] = None,
    deadline_ms: Annotated[
        int | None, Option(min=1, max=10**9, help="Time for a move, if not as on a server.")
    ] = None,
    max_turns: Annotated[
        int | None, Option(min=1, max=10**9, help="Stop each game there. The default is 5000.")
    ] = None,
    keep: Annotated[int, Option(min=0, max=1000, help="How many of the worst losses to keep.")] = 3,
    replays: Annotated[Path, Option(metavar="FOLDER", help="Where to keep them.")] = Path("losses"),
    show_output: Annotated[
        bool, Option("--show-output", help="Show all that bots print, not just the first lines.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Play many games between bots, with no server. Exits 1 if a bot lost a move by a fault."""
    seed = secrets.randbelow(10**9) if seed is None else seed
    try:
        plugin, changes = find_plugin(game), read_game_settings(assignments, map_file)
        plan = make_plan(plugin, changes, _entrants(bots), seed, games, deadline_ms, max_turns)
    except CommandError as error:
        raise BadParameter(escaped(str(error))) from None
    except BadSetting as error:
        raise BadParameter(escaped(error.reason), param_hint=error.field) from None
    if keep:
        _check_folder(replays)
    if plan.games != games:
        warn(f"playing {plan.games} games, so that each bot has each seat as often")

    tally, view = Tally(plan, keep), ProgressView(plan.games, shows_all_output=show_output)
    simulation, began = Simulation(plan, tally, view.count_game, view.show_output), time.monotonic()
    with view.bar:
        trio.run(simulation.run, jobs or _cores())
    failure = simulation.failure
    if failure and failure.is_usage:
        raise BadParameter(escaped(failure.reason), param_hint="--bot")

    why = failure.reason if failure else "interrupted" if simulation.signal else None
    report = make_report(plan, tally, replays, time.monotonic() - began, why)
    try:
        _keep_losses(plan, tally, replays)
    except CommandError:
        report.replays.clear()
        raise
    finally:  # A full disk must not cost the results.
        if as_json:
            print(msgspec.json.format(msgspec.json.encode(report)).decode())
        elif report.games or not failure:
            print_report(report)
    if failure:
        sys.stdout.flush()
        sys.stderr.writelines(f"{escaped(line)}\n" for line in failure.traceback.splitlines())
        raise CommandError(failure.reason)
    raise Exit(128 + simulation.signal if simulation.signal else int(bool(report.faults)))


def _entrants(arguments: list[str]) -> list[Entrant]:
    """A bot with no name is called what it was given as, but a URL may hold a secret."""
    entrants, seen = [], Counter[str]()
    for number, argument in enumerate(arguments, 1):
        entrant = read_entrant(argument, number, public=True)
        if entrant.url == argument and "://" not in argument:
            seen[name := argument[-40:]] += 1
            entrant = Entrant(name if seen[name] == 1 else f"{name} {seen[name]}", argument)
        entrants.append(entrant)
    return entrants


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _check_folder(folder: Path) -> None:
    """It is made only if there is a loss to keep."""
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.path.lexists(one))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        reason = f"cannot write to {folder}; choose another folder, or --keep 0"
        raise BadParameter(escaped(reason), param_hint="--replays")


def _keep_losses(plan: Plan, tally: Tally, folder: Path) -> None:
    for loss in tally.losses:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CommandError(f"cannot write to {folder}: {error.strerror}") from None
        write_file(replay_path(plan, folder, loss), loss.replay or b"")
