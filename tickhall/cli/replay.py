import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import trio
from typer import Argument, Option

from actors.storage.replay import BadReplay, Playback, Replay, read_replay
from protocols.console.artwork import Artwork
from tickhall.cli.game_options import Invitation
from tickhall.cli.games import Url
from tickhall.cli.replay_export import export_lines
from tickhall.client.api import ApiClient
from tickhall.config.plugins import find_plugin
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import write_file
from tickhall.system.text import printable
from tickhall.terminal.replay import watch_replay
from tickhall.terminal.scenes import lay_out
from tickhall.terminal.screen import require_terminal
from worlds.contract.world import AnyWorld


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="Or the id of a game that has ended.")],
    verify: Annotated[
        bool, Option("--verify", help="Run it again, and compare the states and the result.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write JSON Lines, a line a tick. - is stdout.")
    ] = None,
    player: Annotated[
        str | None, Option(metavar="LETTER", help="Explain a polled bot's replies, tick by tick.")
    ] = None,
    speed: Annotated[float, Option(min=1 / 16, max=1024, help="Times as fast as played.")] = 1,
    url: Url = None,
    invitation: Invitation = None,
) -> None:
    """Play a replay in this terminal. With no terminal, print its last board and its scores."""
    try:
        recorded = read_replay(_load(file, url, invitation))
        plugin = find_plugin(recorded.result.kind)
        rules = recorded.rules_among(plugin.versions)
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}") from None
    except (BadReplay, CommandError) as error:
        raise CommandError(f"{file}: {error}") from None
    artwork = plugin.artwork.for_replays()
    try:
        if player is not None and plugin.extras.explain_player is not None:
            resolve_name(plugin.extras.explain_player)(recorded, player)
        elif player is not None:
            _list_replies(recorded, rules, player)
        elif export is not None:
            _export(export_lines(recorded, rules, artwork), export)
        elif verify or not (sys.stdin.isatty() and sys.stdout.isatty()):
            _summarise(recorded, rules, None if verify else artwork)
        else:
            require_terminal()
            trio.run(watch_replay, recorded, rules, artwork, speed)
    except* BadReplay as errors:
        raise CommandError(f"{file} does not verify: {errors.exceptions[0]}") from None


def _load(file: Path, url: str | None, invitation: str | None) -> bytes:
    if re.fullmatch("[0-9a-f]{6,16}", str(file)) and not file.exists():
        return ApiClient(url, None).replay(str(file), invitation=invitation)
    return file.read_bytes()


def _list_replies(recorded: Replay, rules: type[AnyWorld], seat: str) -> None:
    polls = [one for tick in recorded.replies(rules).values() for one in tick]
    if not (seats := sorted({one.seat for one in polls})):
        raise CommandError("--player has nothing to explain: no bot was polled in this game")
    if seat not in seats:
        raise CommandError(f"--player {seat}: choose from the polled seats, {', '.join(seats)}")
    with suppress(BrokenPipeError):
        for one in (one for one in polls if one.seat == seat):
            said = f"{one.start.decode(errors='replace')!r}: {one.outcome}, in {one.ms} ms"
            print(printable(f"Tick {one.tick + 1}  {said}{'. ' * bool(one.detail)}{one.detail}"))


def _export(lines: Iterator[bytes], path: Path) -> None:
    if str(path) != "-":
        write_file(path, b"".join(lines))
        return
    with suppress(BrokenPipeError):
        sys.stdout.buffer.writelines(lines)


def _summarise(recorded: Replay, rules: type[AnyWorld], artwork: Artwork[Any] | None) -> None:
    """With artwork, it draws the last board too."""
    playback, result = Playback(recorded, rules), recorded.result
    for _ in playback.ticks():
        pass
    lines = lay_out(artwork.picture(playback.world)).rows if artwork else []
    lines.append(
        f"Verified {result.kind} game {result.id}: {result.tick} ticks, "
        f"{len(recorded.chunks)} state hashes and the result."
    )
    lines += [f"{one.id} {one.score:>5}  {one.name}" for one in result.players]
    lines += [f"Ticks {first} to {last} were never saved." for first, last in playback.gaps]
    if playback.fault is not None:
        lines.append("The game failed, and its last input raises here too:")
        lines += "".join(traceback.format_exception(playback.fault)).splitlines()
    elif recorded.fault is not None:
        lines.append(
            f"The game failed with {recorded.fault.error}, which its rules do not raise here."
        )
    for line in lines:
        print(printable(line))
