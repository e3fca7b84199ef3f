from typing import Annotated

from typer import Argument

from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed, check_and_exit
from tickhall.conformance.websocket import websocket_url
from tickhall.games.dynablaster.check_server.scenes import LIMIT_S, SCENES
from tickhall.games.dynablaster.check_server.session import Server


def check_server(
    url: Annotated[
        str,
        Argument(
            metavar="WS_URL",
            callback=websocket_url,
            help="Where clients connect, such as ws://127.0.0.1:8080/ws/dynablaster.",
        ),
    ],
    seed: Seed = 0,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
) -> None:
    """Play up to 13 solo games at once, for about a minute, and judge them by the spec."""
    check_and_exit(
        SCENES,
        Server(url),
        Outputs(json_file, junit_file),
        title=f"the Dynablaster server at {url}",
        seed=seed,
        at_once=len(SCENES),
        limit_s=LIMIT_S,
    )
