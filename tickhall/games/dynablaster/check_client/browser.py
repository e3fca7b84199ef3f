"""The scene for a client that a person opens and plays, of which only the socket can be seen."""

import socket
import sys
from dataclasses import dataclass

import trio

from tickhall.conformance.check import Check, Rule
from tickhall.conformance.terminal import wait_until
from tickhall.games.dynablaster.check_client import rules
from tickhall.games.dynablaster.check_client.game import has_opened, judge_opening
from tickhall.games.dynablaster.check_client.keys import DIRECTIONS, command_for
from tickhall.games.dynablaster.check_client.server import Server, open_server
from tickhall.games.dynablaster.check_client.unusual import LEGAL, send_new_map

KEYS_WITHIN_S = 25.0
_BETWEEN_FRAMES_S = 0.25
_UNSEEN = (rules.MAP, rules.OBJECTS, rules.KEPT, rules.CLEARED, rules.WHOLE_MAP, *LEGAL)
_NEED_A_PROCESS = (rules.REFUSED, rules.UNKNOWN, rules.CLOSED)
RULES = (
    *(rules.OPENING, rules.FORM, rules.CONNECTED, rules.MOVES, rules.BOMB, rules.QUIT_KEY),
    *_UNSEEN,
    *_NEED_A_PROCESS,
)


@dataclass(frozen=True)
class Invitation:
    host: str
    listener: socket.socket
    wait_s: float


async def visit(check: Check, invitation: Invitation) -> None:
    for rule in _UNSEEN:
        check.not_reached(rule, "a browser's screen cannot be read")
    for rule in _NEED_A_PROCESS:
        check.not_reached(rule, "a page's errors cannot be seen")
    async with open_server(check, invitation.host, invitation.listener) as server:
        wait_s = invitation.wait_s
        _say(f"Connect your client to {server.url} and start a game within {wait_s:g} s.")
        if not await wait_until(lambda: has_opened(server), wait_s):
            if server.handshakes:
                check.interrupt(f"a client connected, but sent no START within {wait_s:g} s")
            check.interrupt(f"no client connected within {wait_s:g} s")
        judge_opening(check, server)
        await _send_unusual_frames(check, server)
        with trio.move_on_after(KEYS_WITHIN_S):
            await _ask_for_keys(check, server)
        await server.close()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)  # Standard output may be a report in JSON.


async def _send_unusual_frames(check: Check, server: Server) -> None:
    closings = server.closings  # A page may have been reloaded.
    for what, send in (*LEGAL.values(), ("a second whole map", send_new_map)):
        await trio.sleep(_BETWEEN_FRAMES_S)
        await send(server)
        is_closed = await wait_until(lambda: server.closings > closings, _BETWEEN_FRAMES_S)
        check.require(rules.CONNECTED, not is_closed, f"It hung up after {what}.")


async def _ask_for_keys(check: Check, server: Server) -> None:
    """The wrong command may be the person's slip, so it is no failure."""
    wanted: dict[Rule, dict[str, str]] = {
        rules.MOVES: {f"move {one}": command_for(one) for one in DIRECTIONS},
        rules.BOMB: {"set a bomb": "ACT_BOMB"},
        rules.QUIT_KEY: {"leave the game": "QUIT"},
    }
    for rule in wanted:
        check.not_reached(rule, f"it was not done within {KEYS_WITHIN_S:g} s")
    last = ""
    for rule, steps in wanted.items():
        slips = []
        for action, command in steps.items():
            _say(f"Now {action}.")
            last = await _next_command(server, last)
            if not last and rule is not rules.QUIT_KEY:
                check.interrupt(f"the connection ended when you were asked to {action}")
            if not last:
                check.note(rule, "It closes the connection with no QUIT.")
            elif last != command:
                slips.append(f"you were asked to {action}, and {last} arrived")
        if slips:
            check.not_reached(rule, f"{slips[0]}; if that was the right key, the client is wrong")
        else:
            check.passed(rule)


async def _next_command(server: Server, held: str) -> str:
    """Empty if the connection ends first. `held` is ignored, since a held key repeats."""
    since, closings = len(server.commands), server.closings

    def arrived() -> str:
        return next((c for c in server.commands[since:] if c not in (held, "GETMAP", "")), "")

    await wait_until(lambda: arrived() or server.closings > closings, KEYS_WITHIN_S + 1)
    return arrived()
