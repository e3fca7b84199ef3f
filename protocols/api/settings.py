"""The routes that show a node's settings, and have every node read its settings again."""

from typing import Annotated, Any, Literal, Protocol

import trio
from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.operators.scopes import Scope
from protocols.api.access import needs
from protocols.api.auditing import note_failure
from protocols.api.contract import Contract
from protocols.api.replies import reply
from protocols.cluster.messages import ReloadSettings
from protocols.cluster.peers import Peers

RELOAD_WITHIN_S = 20.0
_NO_ANSWER = "it does not answer, or is of an older release; it may or may not have reloaded"

_NeedsRestart = Annotated[
    list[str], Meta(description="Those that were changed, and keep their old values for now.")
]


class Setting(Struct):
    name: str
    value: Annotated[Any, Meta(description="`(hidden)` stands for a secret.")]
    source: Annotated[str, Meta(description="A file, a variable, a flag, or `default`.")]
    reloadable: Annotated[bool, Meta(description="If not, a change needs a restart.")]


class NodeSettings(Struct):
    node: str
    name: str
    settings: list[Setting]
    needs_restart: _NeedsRestart


class NodeReload(Struct):
    node: str
    name: str
    outcome: Literal["reloaded", "refused", "no_answer"]
    changed: list[str] = []
    needs_restart: _NeedsRestart = []
    error: str | None = None


class Reload(Struct):
    succeeded: Annotated[bool, Meta(description="Whether every node has reloaded.")]
    nodes: list[NodeReload]


class Reloading(Protocol):
    def describe(self) -> NodeSettings: ...

    async def reload(self) -> NodeReload: ...


class SettingsRoutes:
    def __init__(self, reloader: Reloading, peers: Peers) -> None:
        self._reloader, self._peers = reloader, peers

    def blueprint(self) -> Blueprint:
        routes = Blueprint("settings", __name__, url_prefix="/api/v1")
        routes.get("/settings")(self.show_settings)
        routes.post("/reload")(self.reload_settings)
        return routes

    @needs(Scope.SERVER_READ)
    @Contract(NodeSettings)
    async def show_settings(self) -> Response:
        """Show the settings in force on the node that answers, with secrets hidden."""
        return reply(self._reloader.describe())

    @needs(Scope.SERVER_MANAGE)
    @Contract(Reload)
    async def reload_settings(self) -> Response:
        """Have every node read its settings again. One whose file is bad keeps those it has."""
        outcomes: dict[str, NodeReload] = {}

        async def reload_here() -> None:
            outcomes[self._peers.membership.id] = await self._reloader.reload()

        await self._peers.membership.look_now()
        others = list(self._peers.membership.peers.values())
        # A caller who hangs up must not leave some nodes with the old settings.
        with trio.CancelScope(shield=True):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(reload_here)
                asked = others, ReloadSettings(), NodeReload, RELOAD_WITHIN_S + 1
                answers = await self._peers.ask_each(*asked)
        outcomes |= {peer.id: outcome for peer, outcome in answers}
        for peer in others:
            outcomes.setdefault(
                peer.id, NodeReload(peer.id, peer.name, "no_answer", error=_NO_ANSWER)
            )
        nodes = sorted(outcomes.values(), key=lambda one: one.name)
        if not (succeeded := all(one.outcome == "reloaded" for one in nodes)):
            note_failure()
        return reply(Reload(succeeded, nodes))
