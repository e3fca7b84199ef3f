"""A plug-in with a scene for clients, written with the public names alone."""

import dataclasses

import trio

import tickhall
from tests.plugins.hunt import on_clock

SHOWS = tickhall.Rule("shows", "It shows the word that it is sent.")
EXITS = tickhall.Rule("exits", "It exits with 0 on Enter.")


async def play(check: tickhall.Check, program: tickhall.ClientProgram) -> None:
    word = f"word{check.random.randrange(1000)}"
    [listener] = await trio.open_tcp_listeners(0, host=program.host)
    async with listener, program.start(check, port=listener.socket.getsockname()[1]) as client:
        async with await listener.accept() as stream:
            check.sent(word)
            await stream.send_all(word.encode())
        is_shown = await client.until(lambda: word in client.screen[0])
        check.require(SHOWS, is_shown, "It is not shown.", expected=word, got=client.last_screen)
        client.press("enter")
        await client.until(lambda: client.exit_code is not None)
        check.expect(EXITS, client.exit_code == 0, f"The client {client.state}.")


scene = tickhall.CheckScene("a word", [SHOWS, EXITS], play)
plugin = dataclasses.replace(on_clock, name="echo", client_scenes=[scene])
