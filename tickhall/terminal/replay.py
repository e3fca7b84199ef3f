"""Plays a replay in the terminal."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import trio

from actors.runtime.channels import Outbox, receive_all
from actors.storage.replay import Playback, Replay
from protocols.console.artwork import Artwork
from tickhall.terminal.scenes import lay_out, score_lines
from tickhall.terminal.screen import INTERRUPT, Page, open_screen
from worlds.contract.scene import Scene
from worlds.contract.world import AnyWorld

_FASTEST_REDRAW_S = 0.03


class _Viewer:
    def __init__(
        self, replay: Replay, rules: type[AnyWorld], artwork: Artwork[Any], speed: float
    ) -> None:
        self._artwork = artwork
        self._result, self._speed = replay.result, speed
        self._replies = replay.replies(rules)
        self._playback = Playback(replay, rules)
        self._ticks: Iterator[object] = self._playback.ticks()
        self._paused = self._ended = False
        self.advance(1)
        self._tick_s = artwork.draw_scenery(self._playback.world).tick_ms / 1000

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
        seconds = self._tick_s / self._speed
        ticks = max(1, round(_FASTEST_REDRAW_S / seconds))
        return seconds * ticks, ticks

    def page(self) -> Page:
        world = self._playback.world
        replies = {one.seat: one for one in self._replies.get(world.state.tick, ())}
        picture = lay_out(drawn := self._artwork.picture(world))
        rows = [*picture.rows, drawn.status if isinstance(drawn, Scene) else ""]
        players = self._playback.standings()
        for one, line in zip(players, score_lines(players), strict=True):
            reply = replies.get(one.id)
            said = f"  {reply.outcome}, {reply.ms} ms: {reply.start!r}" if reply else ""
            rows.append(line + said)
        mode = "ended" if self._ended else "paused" if self._paused else f"x{self._speed:g}"
        place = f"tick {world.state.tick} of {self._result.tick}, {mode}"
        status = f" {place}   space pauses, . steps, + and - set the speed, q quits"
        return Page(status, rows, None, picture.colours)


async def watch_replay(
    replay: Replay, rules: type[AnyWorld], artwork: Artwork[Any], speed: float
) -> None:
    viewer = _Viewer(replay, rules, artwork, speed)
    keys: Outbox[str] = Outbox(64)  # When full, the oldest key is dropped.
    letters = ascii_uppercase.replace("O", "")
    with open_screen(yellow="*(O)", cyan=letters, magenta="&") as screen:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(screen.read_keys, keys.force)
            while not nursery.cancel_scope.cancel_called:
                screen.show(viewer.page())
                seconds, ticks = viewer.pace()
                with trio.move_on_after(seconds) as waiting:
                    for key in await receive_all(keys.updates):
                        viewer.press(key)
                        if key in ("q", "Q", INTERRUPT):
                            nursery.cancel_scope.cancel()
                if waiting.cancelled_caught:
                    viewer.advance(ticks)
