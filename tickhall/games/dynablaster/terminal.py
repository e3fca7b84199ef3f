"""The Dynablaster client. After a dropped connection it takes its seat back."""

import secrets

import httpx
import msgspec
import trio
from msgspec.structs import replace

from actors.runtime.updates import Reason
from protocols.dynablaster.codec import Envelope, write_command
from protocols.dynablaster.wire import PATH
from tickhall.cli.game_options import (
    GameChoice,
    Invitation,
    ServerPort,
    ServerUrl,
    WatchingChoice,
    game_query,
    read_server,
)
from tickhall.games.dynablaster.client_board import ClientBoard
from tickhall.system.errors import CommandError
from tickhall.system.text import print_lines
from tickhall.terminal.screen import INTERRUPT
from tickhall.terminal.sockets import SocketClient, socket_url

_COMMANDS = {
    **dict.fromkeys(("left", "a", "h"), "ACT_LEFT"),
    **dict.fromkeys(("right", "d", "l"), "ACT_RIGHT"),
    **dict.fromkeys(("up", "w", "k"), "ACT_UP"),
    **dict.fromkeys(("down", "s", "j"), "ACT_DOWN"),
    " ": "ACT_BOMB",
}


def play(
    server: ServerUrl = "http://127.0.0.1:8080",
    port: ServerPort = None,
    game: GameChoice = None,
    invitation: Invitation = None,
    watching: WatchingChoice = None,
) -> None:
    """Bomb three bots, or friends. Move with the arrows, w a s d or h j k l; space; q quits."""
    print_lines(
        trio.run(_play, read_server(server, port, **game_query(game, invitation, watching)))
    )


async def _play(server: httpx.URL) -> str:
    """Returns what to print once the terminal is back to normal."""
    client = _Client(server)
    await client.run(red="*X!<>", green="@", cyan="P", magenta="&", yellow="(O)")
    return "\n".join([client.farewell, *client.board.scores()])


class _Client(SocketClient):
    greeting, last_message = write_command("START"), write_command("QUIT")

    def __init__(self, server: httpx.URL) -> None:
        key = secrets.token_urlsafe(16)
        super().__init__(server, socket_url(server, PATH, "/websocket/bomberman", seat=key))
        self.board, self.farewell = ClientBoard(), "You left the game."
        self._last_rows: list[str] = []

    def press(self, key: str) -> None:
        if key in ("q", "Q", INTERRUPT):
            self.leave()
        elif command := _COMMANDS.get(key):
            self.outgoing.offer(write_command(command))

    def receive(self, message: str | bytes) -> bool:
        try:
            frame = msgspec.json.decode(message, type=Envelope)
        except msgspec.DecodeError:
            if self.board.player_id is not None:  # Another server may have messages of its own.
                return True
            raise CommandError(f"{self.server} does not speak Dynablaster") from None
        if frame.error is not None and self.board.player_id is None:
            raise CommandError(frame.error)
        if frame.error == Reason.SHUTDOWN.value:
            return True
        if frame.error is not None:
            self.farewell = f"Game over: {frame.error}."
            return False
        self.board.apply(frame)
        if self.board.player_id is None:  # Another server does not say, but has only one human.
            humans = (one.id for _, one in self.board.players() if one.type == "Player")
            self.board.player_id = next(humans, None)
        if frame.game_id:
            self.url = self.url.copy_set_param("game", frame.game_id)
        note, self._last_rows = self.how_to_join(self.board.game_id or "")
        self.show(note)
        return True

    def show(self, note: str) -> None:
        page = self.board.page(note)
        self.screen.show(replace(page, rows=[*page.rows, *self._last_rows]))
