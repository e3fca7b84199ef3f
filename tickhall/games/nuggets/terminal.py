"""The Nuggets client: a session, a UDP socket and a screen."""

import socket
from contextlib import suppress
from string import ascii_uppercase
from typing import Annotated

import trio
from typer import Argument

from protocols.transport.addresses import host_and_port
from protocols.transport.binding import resolve
from tickhall.cli.game_options import Invitation
from tickhall.games.nuggets.session import Session
from tickhall.system.errors import CommandError
from tickhall.system.text import print_lines
from tickhall.terminal.screen import open_screen, require_terminal

_CHECK_EVERY_S = 0.1


def play(
    host: Annotated[str, Argument(metavar="HOST")],
    port: Annotated[int, Argument(metavar="PORT", min=1, max=65535)],
    name: Annotated[list[str] | None, Argument(metavar="[NAME]", help="None: watch.")] = None,
    invitation: Invitation = None,
) -> None:
    """Hunt for gold. Move with h j k l y u b n or the arrows; capitals run; Q quits."""
    whole_name = " ".join(name) if name else None
    print_lines(trio.run(_join_and_play, host.strip("[]"), port, whole_name, invitation))


async def _join_and_play(host: str, port: int, name: str | None, invitation: str | None) -> str:
    """Returns what to print once the terminal is back to normal."""
    require_terminal()
    server = host_and_port(host, port)
    with _connect(host, port) as sock:
        session = Session(server, name, trio.current_time(), invitation)
        # The screen opens only once there is a game, so a refusal is one line in the shell.
        while not session.joined and session.farewell is None:
            await _exchange(sock, session)
        if session.farewell is None:
            await _play(sock, session)
    return session.farewell or ""


def _connect(host: str, port: int) -> socket.socket:
    try:
        family, address = resolve(host, port, socket.SOCK_DGRAM)
        sock = socket.socket(family, socket.SOCK_DGRAM)
        sock.connect(address)
    except OSError as error:
        raise CommandError(f"cannot reach {host}: {error.strerror}") from None
    sock.setblocking(False)
    return sock


async def _play(sock: socket.socket, session: Session) -> None:
    def press(key: str) -> None:
        session.press(key, trio.current_time())
        _send(sock, session)

    with open_screen(yellow="*$", green="@", cyan=ascii_uppercase, magenta="^") as screen:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(screen.read_keys, press)
            shown = None
            while session.farewell is None:
                if (page := session.page()) != shown:
                    screen.show(shown := page)
                await _exchange(sock, session)
            nursery.cancel_scope.cancel()


async def _exchange(sock: socket.socket, session: Session) -> None:
    try:
        session.check_time(trio.current_time())
    finally:
        _send(sock, session)
    with trio.move_on_after(_CHECK_EVERY_S):
        await trio.lowlevel.wait_readable(sock)
    try:
        while session.farewell is None:
            session.receive(sock.recv(65_536), trio.current_time())
    except ConnectionRefusedError:
        session.port_closed()
    except OSError:  # Nothing more waits, or the network is away: the session notices silence.
        pass


def _send(sock: socket.socket, session: Session) -> None:
    while session.outgoing:
        with suppress(OSError):  # To the session it is a lost datagram.
            sock.send(session.outgoing.pop(0).encode(errors="replace"))
