import secrets
import socket
import sys
from typing import Annotated

import trio
from quart import Quart, Response, request
from quart_trio import QuartTrio
from typer import BadParameter, Option

from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from protocols.arena.codec import read_request
from protocols.transport.addresses import Addresses
from protocols.transport.binding import CannotListen, bind
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.listener import Listener
from tickhall.offline.functions import BotFunction, is_function
from tickhall.offline.plan import Failed
from tickhall.offline.serving import function_app
from tickhall.system.errors import CommandError
from tickhall.system.logs import logging_to_stderr
from tickhall.system.process import stop_signals
from worlds.arena.bot import ArenaBot

_SELF = "@"  # No rival has this name.


def bot(
    host: Annotated[str, Option(help="Address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    power: Annotated[int, Option(min=0, max=64, help="Assumed while no bomb shows it.")] = 2,
    function: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Your own, as `tickhall simulate` takes it.")
    ] = None,
) -> None:
    """Serve an example arena bot, or your own function. It can play many matches at once."""
    app = _bot_app(power) if function is None else _own_app(function)
    try:
        listening = bind(host, port, socket.SOCK_STREAM)
    except CannotListen as error:
        raise CommandError(f"{error.strerror} (see --host and --port)") from None
    with listening, logging_to_stderr():
        trio.run(_serve, listening, app)


def _own_app(reference: str) -> Quart:
    if not is_function(reference):
        reason = "expected module:function or path/file.py:function"
        raise BadParameter(reason, param_hint="--function")
    try:
        return function_app(BotFunction(reference))
    except Failed as failed:
        if failed.failure.is_usage:
            raise BadParameter(str(failed), param_hint="--function") from None
        print(failed.failure.traceback, end="", file=sys.stderr)
        raise CommandError(str(failed)) from None


def _bot_app(power: int) -> Quart:
    app = QuartTrio("tickhall-bot", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 20

    @app.post("/")
    @app.post("/<path:_>")
    async def move(_: str = "") -> Response:
        try:
            board = read_request(await request.get_data(False, False, False), _SELF)
        except (ValueError, RecursionError) as error:
            return Response(f"not an arena request: {error}\n", 400, mimetype="text/plain")
        (action,) = ArenaBot(_SELF, secrets.randbits(64), power).decide(board)
        return Response(action, mimetype="text/plain")

    return app


async def _serve(listening: socket.socket, app: Quart) -> None:
    listener = Listener(listening, HypercornBridge(app), {}, Metronome(Metrics()))
    url = Addresses(*listening.getsockname()[:2]).http
    with stop_signals() as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listener.run)
            print(f"The bot is at {url}/\nTry it: tickhall match {url}/ builtin", flush=True)
            await anext(signals)
            listener.stop()
