"""Prints what one bot was sent in a match, what it answered, and what came of it."""

from contextlib import suppress

import msgspec

from actors.storage.replay import Replay
from protocols.arena.seat_history import SeatHistory
from tickhall.system.errors import CommandError
from tickhall.system.text import printable


def explain_player(recorded: Replay, letter: str) -> None:
    result, seat = recorded.result, letter.upper()
    if all(one.id != seat for one in result.players):
        players = ", ".join(f"{one.id} ({one.name})" for one in result.players)
        raise CommandError(f"--player {seat}: choose from {players}")
    history = SeatHistory(recorded, seat)
    with suppress(BrokenPipeError):
        for tick in history.ticks():
            print(f"Tick {tick.tick}")
            if tick.request is not None:
                print("  Sent ", msgspec.json.encode(tick.request).decode())
            if tick.reply is not None:
                print(printable(f"  Reply {tick.reply!r}: {tick.outcome}, in {tick.ms} ms"))
            print(printable(f"  {tick.explanation}"))
            if tick.command and not tick.counted:
                print("  To send it again:", printable(f"    {tick.command}"), sep="\n")
        counts = [f"{count} {outcome}" for outcome, count in history.outcomes.items()]
        print(f"Replies: {', '.join(counts) or 'none, as for a built-in bot'}")
