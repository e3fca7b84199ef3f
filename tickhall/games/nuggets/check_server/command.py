from contextlib import ExitStack
from typing import Annotated

from typer import Argument, BadParameter, Option

from protocols.transport.addresses import host_and_port
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed, check_and_exit
from tickhall.games.nuggets.check_server.network import UdpNetwork
from tickhall.games.nuggets.check_server.rules import Spec
from tickhall.games.nuggets.check_server.scenes import scenes
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.variants import Variant
from tickhall.system.text import printable


def check_server(
    host: Annotated[str, Argument(metavar="HOST")],
    port: Annotated[int, Argument(metavar="PORT", min=1, max=65535)],
    dialect: Annotated[Variant, Option(help="The form of its messages.")] = Variant.ORIGINAL,
    rules: Annotated[
        Variant | None, Option(help="Its rules of play.", show_default="as the dialect")
    ] = None,
    end_by_leaving: Annotated[
        bool, Option("--end-by-leaving", help="End the game by leaving, not by taking the gold.")
    ] = False,
    seed: Seed = 0,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
) -> None:
    """Play a whole game on a Nuggets server that nobody else is using, and judge it."""
    spec, outputs = Spec(dialect, rules or dialect), Outputs(json_file, junit_file)
    if end_by_leaving and spec.plays_cs50:
        raise BadParameter("a cs50 game ends only with its gold", param_hint="--end-by-leaving")
    try:
        network = UdpNetwork(host := host.strip("[]"), port)
    except (OSError, UnicodeError):
        raise BadParameter(f"{printable(host)} cannot be looked up", param_hint="HOST") from None
    session = Session(network, spec)
    with ExitStack() as stack:
        stack.callback(network.close)
        stack.callback(session.leave)
        variants = f"{spec.dialect} dialect, {spec.rule_set} rules"
        title = f"the Nuggets server at {host_and_port(host, port)} ({variants})"
        played = scenes(spec, ends_by_leaving=end_by_leaving)
        check_and_exit(played, session, outputs, title=title, seed=seed)
