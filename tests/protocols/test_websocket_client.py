"""The client's end of a game socket."""

from contextlib import suppress

import trio
from trio_websocket import serve_websocket

from protocols.transport.websocket import SocketClosed, open_websocket


async def test_what_a_server_says_first_waits_for_the_reader(nursery):
    async def greet(request):
        await (await request.accept()).send_message("hello")
        has_greeted.set()

    async def hear(message):
        heard.append(message)

    has_greeted, heard = trio.Event(), []
    server = await nursery.start(serve_websocket, greet, "127.0.0.1", 0, None)
    async with open_websocket(f"ws://127.0.0.1:{server.port}/", 20) as socket:
        await has_greeted.wait()
        await trio.sleep(0.05)
        with suppress(SocketClosed):
            await socket.read(hear)
    assert heard == [b"hello"]
