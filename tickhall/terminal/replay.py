"""Plays a replay in the terminal."""

from collections.abc import Callable, Iterator
from string import ascii_uppercase
from typing import Any

import trio

from actors.runtime.mailbox import Mailbox
from actors.storage.replay import Playback, Replay
from protocols.dynablaster.codec import Envelope
from tickhall.games.dynablaster.client_board import ClientBoard
from tickhall.terminal.screen import INTERRUPT, Scene, open_screen
from worlds.contract.world import AnyWorld
from worlds.dynablaster.world import Dynablaster

_UNTIMED_TICK_MS = 100  # For a game whose ticks follow its players' keys.
_FASTEST_REDRAW_S = 0.03


def _dynablaster(world: Dynablaster) -> list[str]:
    board = ClientBoard()
    board.apply(Envelope(world.view(None).squares))
    return board.rows()


_PICTURES: dict[str, Callable[[Any], list[str]]] = {
    "arena": lambda world: [" ".join(row) for row in world.view(None).rows()],
    "dynablaster": _dynablaster,
    "nuggets": lambda world: world.view(None).display.text.decode().splitlines(),
}


def picture(kind: str, world: AnyWorld) -> list[str]:
    return _PICTURES[kind](world)


class _Viewer:
    def __init__(self, replay: Replay, rules: type[AnyWorld], speed: float) -> None:
        self._result, self._speed = replay.result, speed
        self._replies = replay.replies(rules)
        self._playback = Playback(replay, rules)
        self._ticks: Iterator[object] = self._playback.ticks()
        self._paused = self._ended = False
        self.advance(1)

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self._ended = self._ended or next(self._ticks, None) is None

    def press(self, key: str) -> None:
        if key == " ":
            self._paused = not self._paused
        elif key == ".":
            self._paused = True
            self.advance(1)
        elif key in ("+", "=", "-"):
            self._speed = min(1024, max(1 / 16, self._speed * (0.5 if key == "-" else 2)))

    def pace(self) -> tuple[float, int]:
        """How long to wait, and how many ticks to play then."""
        if self._paused or self._ended:
            return float("inf"), 0
        settings = self._playback.world.state.settings
        seconds = getattr(settings, "tick_ms", _UNTIMED_TICK_MS) / 1000 / self._speed
        ticks = max(1, round(_FASTEST_REDRAW_S / seconds))
        return seconds * ticks, ticks

    def scene(self) -> Scene:
        world = self._playback.world
        replies = {one.seat: one for one in self._replies.get(world.state.tick, ())}
        rows = [*picture(self._result.kind, world), ""]
        for one in world.standings():
            reply = replies.get(one.id)
            said = f"  {reply.outcome}, {reply.ms} ms: {reply.start!r}" if reply else ""
            rows.append(f"{one.id} {one.score:>4}  {one.name}{said}")
        mode = "ended" if self._ended else "paused" if self._paused else f"x{self._speed:g}"
        place = f"tick {world.state.tick} of {self._result.tick}, {mode}"
        return Scene(
            f" {place}   space pauses, . steps, + and - set the speed, q quits", rows, None
        )


async def watch_replay(replay: Replay, rules: type[AnyWorld], speed: float) -> None:
    viewer = _Viewer(replay, rules, speed)
    keys: Mailbox[str] = Mailbox(64)
    letters = ascii_uppercase.replace("O", "")
    with open_screen(yellow="*(O)", cyan=letters, magenta="&") as screen:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(screen.read_keys, keys.force)
            while not nursery.cancel_scope.cancel_called:
                screen.show(viewer.scene())
                seconds, ticks = viewer.pace()
                with trio.move_on_after(seconds) as waiting:
                    for key in await keys.take():
                        viewer.press(key)
                        if key in ("q", "Q", INTERRUPT):
                            nursery.cancel_scope.cancel()
                if waiting.cancelled_caught:
                    viewer.advance(ticks)
