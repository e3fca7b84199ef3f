"""Watches any live game, from the frames that the console is sent."""

import httpx
import msgspec

from protocols.console.frames import Frame, Scenery
from protocols.console.watching import PATH
from tickhall.system.errors import CommandError
from tickhall.terminal.scenes import lay_out, score_lines
from tickhall.terminal.screen import INTERRUPT, Page
from tickhall.terminal.sockets import SocketClient, socket_url
from worlds.contract.world import Standing

_NARROW_CELLS = 39  # A board this narrow is spaced out, and still fits 80 columns.


async def watch_game(server: httpx.URL, game_id: str, delay_s: int = 0) -> list[str]:
    """Returns the scores as they last stood."""
    client = _Client(server, socket_url(server, PATH + game_id))
    client.delay_s = delay_s
    await client.run(yellow="*", red="%")
    return client.scores


class _Client(SocketClient):
    delay_s = 0
    _scenery: Scenery | None = None
    _frame: Frame | None = None

    @property
    def scores(self) -> list[str]:
        players = self._frame.players if self._frame else []
        return score_lines([Standing(one.id, one.name, one.score) for one in players])

    def press(self, key: str) -> None:
        if key in ("q", "Q", INTERRUPT):
            self.leave()

    def receive(self, message: str | bytes) -> bool:
        try:
            if "terrain" in (values := msgspec.json.decode(message, type=dict)):
                self._scenery = msgspec.convert(values, Scenery)
            else:
                self._frame = msgspec.convert(values, Frame)
        except msgspec.DecodeError as error:
            raise CommandError(f"{self.server} sent what we cannot show: {error}") from None
        self.show("")
        return True

    def show(self, note: str) -> None:
        if (frame := self._frame) is None or self._scenery is None:
            wait = f"This view is delayed, and starts in {self.delay_s} s. q quits"
            self.screen.show(Page(f" {wait if self.delay_s else note}"))
            return
        picture = lay_out(frame.scene or _rows(self._scenery, frame))
        note = note or (frame.scene.status if frame.scene else "")
        delay = f", delayed by {self.delay_s} s" if self.delay_s else ""
        status = f" tick {frame.tick}, {frame.state}{delay}   {note}   q quits"
        self.screen.show(Page(status, [*picture.rows, "", *self.scores], None, picture.colours))


def _rows(scenery: Scenery, frame: Frame) -> list[str]:
    """For a game whose own artwork only the console has."""
    signs = list("\n".join(scenery.terrain))
    things = {":": frame.barriers, "%": frame.fire, "o": [cell for cell, _ in frame.bombs]}
    figures = {one.id: [one.cell] for one in frame.players if one.cell is not None and not one.dead}
    for sign, cells in (*things.items(), *frame.items.items(), *figures.items()):
        for cell in cells:
            signs[cell] = sign[-1]
    rows = "".join(signs).split("\n")
    return [" ".join(row) for row in rows] if len(rows[0]) <= _NARROW_CELLS else rows
