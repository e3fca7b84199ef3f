"""Answers a server's polls with a function, just as a simulation would call it."""

import sys
from collections.abc import Mapping
from functools import lru_cache

import msgspec
import trio
from quart import Quart, Response, request
from quart_trio import QuartTrio

from tickhall.offline.functions import Ask, BotFunction, encode_answer, users_traceback

_SEATS_KEPT = 1000  # A bot is not told that a game has ended, so the longest unused is dropped.


def function_app(function: BotFunction) -> Quart:
    app = QuartTrio("tickhall-bot", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 20
    one_at_a_time = trio.CapacityLimiter(1)  # So the function need not be safe for threads.

    @lru_cache(_SEATS_KEPT)
    def bot_of(game: str | None, seat: str) -> Ask:
        return function.for_a_seat()

    def answer(sent: dict[str, object], headers: Mapping[str, str]) -> tuple[bytes, int]:
        letter = headers.get("X-Tickhall-Letter")  # The stock wire has none, and reads JSON.
        try:
            ask = bot_of(headers.get("X-Tickhall-Game"), letter or str(sent.get("seat")))
            return encode_answer(ask(sent, lambda: headers), is_text=letter is not None), 200
        except (Exception, SystemExit) as error:
            print(users_traceback(error), end="", file=sys.stderr)
            return b"the bot raised an exception\n", 500

    @app.post("/")
    @app.post("/<path:_>")
    async def move(_: str = "") -> Response:
        try:
            data = await request.get_data(False, False, False)
            sent = msgspec.json.decode(data, type=dict[str, object])
        except (ValueError, RecursionError) as error:
            return Response(f"not a poll: {error}\n", 400, mimetype="text/plain")
        headers = {k: v for k, v in request.headers.items() if k.startswith("X-Tickhall-")}
        body, status = await trio.to_thread.run_sync(
            answer, sent, headers, limiter=one_at_a_time, abandon_on_cancel=True
        )
        return Response(body, status, mimetype="text/plain")

    return app
