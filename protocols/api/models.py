"""The API's request and reply bodies. The OpenAPI description is made from these."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from actors.storage.formats import GameState, Report
from protocols.transport.addresses import Addresses


class NewBot(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=50)]
    url: Annotated[str, Meta(max_length=2000, description="Where to poll it, or `builtin`.")]


class NewGame(Struct, forbid_unknown_fields=True):
    game: str
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    settings: dict[str, Any] | None = None
    bots: Annotated[list[NewBot], Meta(max_length=26)] | None = None


class Player(Struct):
    id: str
    name: str
    score: int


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

    @classmethod
    def of(cls, report: Report, addresses: Addresses) -> "Game":
        endpoints = Endpoints(
            addresses.udp(report.udp_port) if report.udp_port else None,
            addresses.websocket(report.websocket_path) if report.websocket_path else None,
        )
        players = [Player(one.id, one.name, one.score) for one in report.players]
        return cls(
            report.id, report.kind, report.state, report.tick, players, endpoints, report.seed
        )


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
