"""Plays any game on the stock WebSocket wire, from the scenes that the server draws."""

import secrets

import httpx
import msgspec

from actors.storage.formats import GameState
from protocols.wires import json_messages
from protocols.wires.json_messages import Complaint, Goodbye, Seated, ServerMessage, Shown
from protocols.wires.json_socket import path_of
from tickhall.system.errors import CommandError
from tickhall.terminal.scenes import lay_out, score_lines
from tickhall.terminal.screen import INTERRUPT, Page
from tickhall.terminal.sockets import SocketClient, socket_url
from worlds.contract.scene import CELL_CHARACTERS, Scene

_KEY_NAMES = {" ": "space", "\n": "enter"}
_STATES = {GameState.WAITING: "Waiting for players.", GameState.PAUSED: "Paused."}


async def play_scenes(kind: str, server: httpx.URL) -> str:
    """Returns what to print once the terminal is back to normal."""
    await (client := _Client(kind, server)).run()
    return "\n".join([client.farewell, *score_lines(client.shown.players, client.seat)])


class _Client(SocketClient):
    last_message = '{"leave": true}'

    def __init__(self, kind: str, server: httpx.URL) -> None:
        key = secrets.token_urlsafe(16)
        super().__init__(server, socket_url(server, path_of(kind), seat=key, scenes="1"))
        self.shown = Shown(0, GameState.RUNNING, [], False, None)
        self.farewell, self.seat, self._invitation = "You left the game.", "", ""
        self._last_rows: list[str] = []

    @property
    def _scene(self) -> Scene:
        return self.shown.scene or Scene()

    def press(self, key: str) -> None:
        controls = {control.key: control for control in self._scene.controls}
        if control := controls.get(_KEY_NAMES.get(key, key)):
            self.outgoing.offer(json_messages.encode({"action": control.action}).decode())
        elif key in ("q", "Q", INTERRUPT):
            self.leave()

    def receive(self, message: str | bytes) -> bool:
        try:
            received = msgspec.json.decode(message, type=ServerMessage)
        except msgspec.DecodeError as error:
            raise CommandError(f"{self.server} sent what we cannot show: {error}") from None
        return self._take_in(received)

    def _take_in(self, message: ServerMessage) -> bool:
        if isinstance(message, Goodbye):
            if not self.seat:
                raise CommandError(message.text)
            if message.reason not in ("left", "shutdown"):
                self.farewell = f"Game over: {message.text}."
            return message.reason == "shutdown"  # The server closes, and we try again.
        if isinstance(message, Seated):
            self.seat, self.url = message.seat, self.url.copy_set_param("game", message.game)
            self._invitation, self._last_rows = self.how_to_join(message.game)
        elif isinstance(message, Shown):
            self.shown = message
        self.show(message.error if isinstance(message, Complaint) else self._invitation)
        return True

    def show(self, note: str) -> None:
        scene, picture = self._scene, lay_out(self._scene)
        keys = [f"[{control.key}] {control.label}" for control in scene.controls]
        quit_key = "Ctrl-C" if any(control.key == "q" for control in scene.controls) else "q"
        below = ["", *score_lines(self.shown.players, self.seat), "", *keys, f"[{quit_key}] Quit"]
        status = filter(None, [_STATES.get(self.shown.state, scene.status), note])
        me = [(one.y, one.x * CELL_CHARACTERS) for one in scene.sprites if one.seat == self.seat]
        rows = [*picture.rows, *below, *self._last_rows]
        self.screen.show(Page(" " + "  ".join(status), rows, (*me, (0, 0))[0], picture.colours))
