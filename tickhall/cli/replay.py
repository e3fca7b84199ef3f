import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import trio
from typer import Argument, Option

from actors.storage.replay import BadReplay, Playback, Replay, read_replay
from protocols.arena.account import SeatHistory
from tickhall.cli.replay_export import export_lines
from tickhall.server.kinds import GAMES
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import write_file
from tickhall.system.text import printable
from tickhall.terminal.replay import picture, watch_replay
from tickhall.terminal.screen import require_terminal
from worlds.contract.world import AnyWorld


def replay(
    file: Annotated[Path, Argument(metavar="FILE")],
    verify: Annotated[
        bool, Option("--verify", help="Run it again, and compare the states and the result.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write JSON Lines, a line a tick. - is stdout.")
    ] = None,
    player: Annotated[
        str | None, Option(metavar="LETTER", help="Explain an arena bot's replies, tick by tick.")
    ] = None,
    speed: Annotated[float, Option(min=1 / 16, max=1024, help="Times as fast as played.")] = 1,
) -> None:
    """Play a replay in this terminal. With no terminal, print its last board and its scores."""
    try:
        recorded = read_replay(file.read_bytes())
        if recorded.result.kind not in GAMES:
            raise BadReplay(f"it is of a game that this release lacks: {recorded.result.kind}")
        rules = GAMES[recorded.result.kind].rules
    except OSError as error:
        raise CommandError(f"cannot read {file}: {error.strerror}") from None
    except BadReplay as error:
        raise CommandError(f"{file}: {error}") from None
    try:
        if player is not None:
            _explain(recorded, player.upper())
        elif export is not None:
            _export(recorded, rules, export)
        elif verify or not (sys.stdin.isatty() and sys.stdout.isatty()):
            _summarise(recorded, rules, draws=not verify)
        else:
            require_terminal()
            trio.run(watch_replay, recorded, rules, speed)
    except* BadReplay as errors:
        raise CommandError(f"{file} does not verify: {errors.exceptions[0]}") from None


def _export(recorded: Replay, rules: type[AnyWorld], path: Path) -> None:
    if str(path) != "-":
        write_file(path, b"".join(export_lines(recorded, rules)))
        return
    with suppress(BrokenPipeError):
        sys.stdout.buffer.writelines(export_lines(recorded, rules))


def _explain(recorded: Replay, seat: str) -> None:
    result = recorded.result
    if result.kind != "arena":
        raise CommandError(f"--player is for arena replays, and this is of {result.kind}")
    if all(one.id != seat for one in result.players):
        players = ", ".join(f"{one.id} ({one.name})" for one in result.players)
        raise CommandError(f"--player {seat}: choose from {players}")
    account = SeatHistory(recorded, seat)
    with suppress(BrokenPipeError):
        for tick in account.ticks():
            print(f"Tick {tick.tick}")
            if tick.request is not None:
                print("  Sent ", msgspec.json.encode(tick.request).decode())
            if tick.reply is not None:
                print(printable(f"  Reply {tick.reply!r}: {tick.outcome}, in {tick.ms} ms"))
            print(printable(f"  {tick.explanation}"))
        counts = [f"{count} {outcome}" for outcome, count in account.outcomes.items()]
        print(f"Replies: {', '.join(counts) or 'none, as for a built-in bot'}")


def _summarise(recorded: Replay, rules: type[AnyWorld], *, draws: bool) -> None:
    playback, result = Playback(recorded, rules), recorded.result
    for _ in playback.ticks():
        pass
    lines = picture(result.kind, playback.world) if draws else []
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
