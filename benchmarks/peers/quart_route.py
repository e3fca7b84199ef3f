"""A plain Quart WebSocket route with no rules: it reads commands, and sends a frame each tick."""

import json
from functools import partial

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from quart import websocket
from quart_trio import QuartTrio

app = QuartTrio(__name__)
FRAME = json.dumps({"objects": "x" * 315})


@app.websocket("/ws/dynablaster")
async def play() -> None:
    async def read() -> None:
        while True:
            json.loads(await websocket.receive())

    async with trio.open_nursery() as nursery:
        nursery.start_soon(read)
        deadline = trio.current_time()
        while True:
            await trio.sleep_until(deadline := deadline + 0.25)
            await websocket.send(FRAME)


async def main() -> None:
    config = Config()
    config.bind, config.errorlog = ["127.0.0.1:0"], None
    async with trio.open_nursery() as nursery:
        (url,) = await nursery.start(partial(serve, app, config))
        print(url.rpartition(":")[2], flush=True)


trio.run(main)
