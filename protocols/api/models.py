"""The API's request and reply bodies. The OpenAPI description is made from these."""

from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from actors.storage.access import INVITATION_PATTERN, LONGEST_DELAY_S, Watching
from actors.storage.formats import GameState, Report
from protocols.transport.addresses import Addresses

_INVITATION = {"expected": "16 to 64 letters, digits, hyphens or underscores"}
Invitation = Annotated[str, Meta(pattern=f"^{INVITATION_PATTERN}$", extra=_INVITATION)]
DelayS = Annotated[int, Meta(ge=1, le=LONGEST_DELAY_S, description="For delayed watching.")]


class NewBot(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=50)]
    url: Annotated[str, Meta(max_length=2000, description="Where to poll it, or `builtin`.")]


class NewGame(Struct, forbid_unknown_fields=True):
    game: str
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    settings: dict[str, Any] | None = None
    bots: Annotated[list[NewBot], Meta(max_length=26)] | None = None
    private: Annotated[bool, Meta(description="Unlisted, and open only by invitation.")] = False
    invitation: Annotated[
        Invitation | None, Meta(description="For a private game, in place of a new one.")
    ] = None
    watching: Watching = Watching.OPEN
    watch_delay_s: DelayS | None = None


class Player(Struct):
    id: str
    name: str
    score: int


class SeatHolder(Struct):
    player: Annotated[str, Meta(description="The id of a known player.")]
    seat: Annotated[str, Meta(description="An `id` among the game's players.")]
    score: int
    quit: Annotated[bool, Meta(description="Whether they left before the end.")]


class Endpoints(Struct, omit_defaults=True):
    udp: str | None = None
    websocket: str | None = None


class Game(Struct, omit_defaults=True):
    id: str
    game: str
    state: GameState
    tick: int
    players: list[Player]
    endpoints: Endpoints
    seed: Annotated[int | None, Meta(description="Shown once the game has ended.")] = None
    private: bool = False
    needs_invitation: Annotated[bool, Meta(description="Whether its seats do.")] = False
    watching: Watching = Watching.OPEN
    watch_delay_s: DelayS | None = None
    invitation: Annotated[str | None, Meta(description="Shown only when it is created.")] = None
    holders: Annotated[list[SeatHolder], Meta(description="Shown once the game has ended.")] = []
    full: Annotated[bool, Meta(description="Shown while no more players can join.")] = False
    dialect: Annotated[str | None, Meta(description="Of its wire, unless the usual one.")] = None

    @classmethod
    def of(cls, report: Report, addresses: Addresses) -> "Game":
        endpoints = Endpoints(
            addresses.udp(report.udp_port) if report.udp_port else None,
            addresses.websocket(report.websocket_path) if report.websocket_path else None,
        )
        players = [Player(one.id, one.name, one.score) for one in report.players]
        access = report.access
        return cls(
            *(report.id, report.kind, report.state, report.tick, players, endpoints, report.seed),
            private=access.private,
            needs_invitation=bool(access.invitation_hash),
            watching=access.watching,
            watch_delay_s=access.watch_delay_s if access.watching is Watching.DELAYED else None,
            holders=[SeatHolder(h.player, h.seat, h.score, h.quit) for h in report.holders],
            full=report.is_full,
            dialect=report.dialect,
        )

    def inviting(self, invitation: str | None) -> "Game":
        endpoints = self.endpoints
        if invitation and (url := endpoints.websocket):
            endpoints = replace(endpoints, websocket=f"{url}&invitation={invitation}")
        return replace(self, endpoints=endpoints, invitation=invitation)


class GamePage(Struct):
    games: list[Game]
    next: Annotated[str | None, Meta(description="The `cursor` for the next page, if any.")]


class DrainOrder(Struct, forbid_unknown_fields=True):
    deadline_s: Annotated[float, Meta(ge=0, le=86_400, description="Stop after this at most.")] = (
        600
    )


class Draining(Struct):
    games: Annotated[int, Meta(description="Those that the server still waits for.")]


class ProblemDetails(Struct, omit_defaults=True):
    type: str
    title: str
    status: int
    detail: str
    field: Annotated[str | None, Meta(description="The part of the request at fault.")] = None


def moment(seconds: float) -> datetime:
    """A stored time as the API shows it, in whole seconds."""
    return datetime.fromtimestamp(int(seconds), UTC)
