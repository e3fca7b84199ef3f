"""The scenes, which all play at once. Each is given a `Server`."""

from collections.abc import Awaitable, Callable

import trio

from tickhall.conformance.check import Check, CheckScene
from tickhall.games.dynablaster.check_server import bombing, messages, moves, rules
from tickhall.games.dynablaster.check_server.session import Server, Session
from tickhall.games.dynablaster.check_server.stretch import play_a_stretch
from tickhall.system.errors import first_error

LIMIT_S = 70.0
_DEATHS = 3


def _scene(name: str, script: Callable[[Session], Awaitable[None]]) -> CheckScene:
    async def play(check: Check, server: Server) -> None:
        session = Session(check, server)
        server.scenes_playing += 1
        try:
            await script(session)
        except* ConnectionError as errors:
            check.interrupt(f"cannot connect: {first_error(errors)}")
        finally:
            server.scenes_playing -= 1
            session.verdicts.conclude()

    return CheckScene(name, rules.ALL, play)  # Every game is watched for every rule.


async def _die_in_several_games(session: Session) -> None:
    async with trio.open_nursery() as nursery:
        for _ in range(_DEATHS):
            nursery.start_soon(session.play_until_done, bombing.die)


SCENES = (
    _scene("a stretch of play", play_a_stretch),
    _scene("walking", lambda session: session.play_until_done(moves.Tour().play)),
    _scene("hurrying", lambda session: session.play_until_done(moves.hurry)),
    _scene("two bombs", lambda session: session.play_until_done(bombing.set_two_bombs)),
    _scene("dying", _die_in_several_games),
    _scene("optional keys", lambda session: session.play_until_done(messages.send_extras)),
    _scene("quitting", lambda session: session.play_until_done(messages.quit_and_move)),
    _scene("malformed messages", messages.send_malformed),
)
