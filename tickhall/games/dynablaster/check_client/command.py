"""`tickhall check-client dynablaster`."""

from functools import partial
from typing import Annotated, NoReturn

from typer import Argument, BadParameter, Option

from tickhall.conformance.check import CheckScene
from tickhall.conformance.client_command import (
    USUAL_AT_ONCE,
    AtOnce,
    Host,
    Patience,
    check_program_and_exit,
    client_title,
    listen_or_refuse,
    read_program,
    run_until_stopped,
)
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed, this_command
from tickhall.conformance.program import USUAL_PATIENCE_S
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.terminal import KEYS
from tickhall.games.dynablaster.check_client import browser, frames, keys, rules
from tickhall.games.dynablaster.check_client.game import Subject
from tickhall.games.dynablaster.check_client.unusual import LEGAL

_HELP = "Starts the client, with {url}, or {host} and {port}. None: wait for a browser."
_KEY_HELP = (
    f"The client's key for {', '.join(keys.ACTIONS)}, such as bomb=space; may be repeated."
    " Usual keys are tried for the rest."
)
_USUAL_WAIT_S = 40
SCENES = [
    CheckScene("joining", [rules.OPENING, rules.FORM, rules.MAP], frames.opening),
    CheckScene("keys", [rules.MOVES, rules.BOMB, rules.QUIT_KEY], keys.keys),
    CheckScene("a refusal", [rules.REFUSED], frames.refusal),
    CheckScene("objects", [rules.OBJECTS, rules.KEPT], frames.objects),
    CheckScene("emptied cells", [rules.CLEARED], frames.emptied),
    CheckScene("a second map", [rules.WHOLE_MAP], frames.whole_map),
    *(
        CheckScene(what, [rule, rules.CONNECTED], partial(frames.unusual, rule))
        for rule, (what, _) in LEGAL.items()
    ),
    CheckScene("unknown messages", [rules.UNKNOWN], frames.unknown),
    CheckScene("closing", [rules.CLOSED], frames.closing),
]


def check_client(
    command: Annotated[list[str] | None, Argument(metavar="-- COMMAND", help=_HELP)] = None,
    key: Annotated[list[str] | None, Option(metavar="ACTION=KEY", help=_KEY_HELP)] = None,
    seed: Seed = 0,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
    host: Host = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="For a browser. 0 is any free one.")] = 0,
    wait_s: Annotated[int, Option(min=1, max=3600, help="For a browser.")] = _USUAL_WAIT_S,
    patience_s: Patience = USUAL_PATIENCE_S,
    at_once: AtOnce = USUAL_AT_ONCE,
) -> None:
    """Play the server to a Dynablaster client, and judge what it sends and draws."""
    outputs, title = Outputs(json_file, junit_file), client_title("Dynablaster", command)
    if not command:
        if key:
            raise BadParameter("in a browser you press the keys yourself", param_hint="--key")
        invitation = browser.Invitation(host, listen_or_refuse(host, port), wait_s)
        _wait_for_browser(invitation, outputs, title, seed)
    if port:
        raise BadParameter("a command gets a new port for each scene", param_hint="--port")
    program = read_program(command, host, patience_s, "{url}")
    subject = Subject(program, read_keys(key or []))
    check_program_and_exit(
        SCENES, subject, program, outputs, title=title, seed=seed, at_once=at_once
    )


def _wait_for_browser(
    invitation: browser.Invitation, outputs: Outputs, title: str, seed: int
) -> NoReturn:
    scene = CheckScene("a browser", browser.RULES, browser.visit)
    limit_s = invitation.wait_s + 2 * browser.KEYS_WITHIN_S
    run = partial(run_scenes, title=title, seed=seed, limit_s=limit_s, repeat=this_command(seed))
    outputs.finish(run_until_stopped(partial(run, [scene], invitation)))


def read_keys(assignments: list[str]) -> dict[str, str]:
    named = {}
    for assignment in assignments:
        action, _, key = assignment.partition("=")
        if action not in keys.ACTIONS:
            advice = f"expected ACTION=KEY, where ACTION is one of {', '.join(keys.ACTIONS)}"
            raise BadParameter(f"{assignment!r}: {advice}", param_hint="--key")
        if key not in KEYS and not (len(key) == 1 and key.isprintable()):
            advice = f"a key is one character, or one of {', '.join(KEYS)}"
            raise BadParameter(f"{assignment!r}: {advice}", param_hint="--key")
        named[action] = key
    if 0 < len(missing := [one for one in keys.DIRECTIONS if one not in named]) < 4:
        raise BadParameter(f"name the keys for {', '.join(missing)} too", param_hint="--key")
    return named
