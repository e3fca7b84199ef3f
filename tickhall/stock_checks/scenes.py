"""The stock scenes of one plug-in. Like its own, each is given the server's URL."""

from collections.abc import Awaitable, Callable

from actors.runtime.kind import BUILT_IN
from tickhall.conformance.check import Check, CheckScene, Rule
from tickhall.conformance.websocket import Connect, open_socket
from tickhall.plugin import GamePlugin
from tickhall.stock_checks import playing, rules, seats
from tickhall.stock_checks.session import Session
from tickhall.system.errors import first_error

_MOST_TRIES = 2


def stock_scenes(plugin: GamePlugin, connect: Connect = open_socket) -> list[CheckScene]:
    failures: list[str] = []  # Each try at a dead address might take ten seconds.

    def scene(name: str, script: Callable[[Session], Awaitable[None]], *own: Rule) -> CheckScene:
        async def play(check: Check, url: str) -> None:
            try:
                if len(failures) < _MOST_TRIES:
                    await script(Session(check, plugin, url, connect))
                    return
            except* ConnectionError as errors:
                failures.append(f"cannot connect: {first_error(errors)}")
            check.interrupt(failures[-1])

        return CheckScene(name, (*rules.OF_EVERY_MESSAGE, *own), play)

    of_bots = [rules.SOLO] if BUILT_IN in plugin.bots else []
    of_drawing = [rules.SCENE] if plugin.draw else []
    return [
        scene("a solo game", seats.play_solo, rules.NAME, *of_bots, rules.LEAVE),
        scene("joining", seats.join_by_id, rules.JOIN),
        scene("no such game", seats.join_no_game, rules.UNKNOWN),
        scene("dropping", seats.desert, rules.DESERTED),
        scene("coming back", seats.come_back, rules.TAKEN, rules.HELD),
        scene("bad messages", playing.send_bad_messages, rules.ERROR),
        scene("playing", playing.play, *of_drawing, rules.ACCEPTED, rules.PLAYED),
    ]
