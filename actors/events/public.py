"""Events as other programs see them. The stream and webhooks carry the same JSON."""

from collections import Counter
from datetime import UTC, datetime
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from actors.runtime import events
from actors.runtime.events import Event
from actors.storage.formats import GameState, Report

EventType = Literal[
    "game.created",
    "game.ended",
    "player.joined",
    "player.left",
    "tournament.ended",
    "overload.started",
    "overload.ended",
]
TYPES: tuple[EventType, ...] = get_args(EventType)
OF_OVERLOAD = (events.OVERLOAD_STARTED, events.OVERLOAD_ENDED)


class EventPlayer(Struct, omit_defaults=True):
    seat: str
    name: str
    player: Annotated[str | None, Meta(description="The id of a known player.")] = None
    score: Annotated[int | None, Meta(description="In `game.ended`.")] = None
    reason: Annotated[str | None, Meta(description="`left`, `removed` or `out`.")] = None


class EventGame(Struct, omit_defaults=True):
    id: str
    game: str
    private: bool = False
    state: Annotated[GameState | None, Meta(description="This and the rest: `game.ended`.")] = None
    tick: int | None = None
    players: list[EventPlayer] | None = None


class EventWinner(Struct):
    id: str
    name: str


class EventTournament(Struct):
    id: str
    name: str
    state: str
    winner: EventWinner | None
    game: str | UnsetType = UNSET  # An older release's events do not say.


class EventOverload(Struct):
    node: str
    limit: Annotated[str, Meta(description="The setting, in `[limits]`, that was passed.")]


class EventData(Struct):
    game: EventGame | UnsetType = UNSET
    player: EventPlayer | UnsetType = UNSET
    tournament: EventTournament | UnsetType = UNSET
    overload: EventOverload | UnsetType = UNSET


class PublicEvent(Struct):
    id: Annotated[str, Meta(description="A number, higher than that of any event before it.")]
    type: str
    timestamp: datetime
    data: EventData


class EncodedEvent(Struct, frozen=True, gc=False):
    number: int
    type: str
    at: float
    private: bool
    json: bytes  # Empty if it has no public form, as when it is damaged or from a later release.


class Selection(Struct, frozen=True):
    """The events that one listener or webhook gets."""

    types: frozenset[str]
    private: bool  # Whether those of private games are among them.

    def has(self, event: EncodedEvent) -> bool:
        return event.type in self.types and bool(event.json) and (self.private or not event.private)


def encode_event(number: int, event: Event) -> EncodedEvent:
    json = b""
    if event.type in TYPES:
        when = datetime.fromtimestamp(event.at, UTC)
        json = msgspec.json.encode(PublicEvent(str(number), event.type, when, _data(event)))
    private = event.game is not None and event.game.access.private
    return EncodedEvent(number, event.type, event.at, private, json)


def _data(event: Event) -> EventData:
    if event.type == events.TOURNAMENT_ENDED:
        return EventData(tournament=msgspec.convert(event.facts, EventTournament))
    if (report := event.game) is None:
        return EventData(overload=msgspec.convert(event.facts, EventOverload))
    game = EventGame(report.id, report.kind, report.access.private)
    if event.type in (events.PLAYER_JOINED, events.PLAYER_LEFT):
        return EventData(game, msgspec.convert(event.facts, EventPlayer))
    if event.type == events.GAME_ENDED:
        game.state, game.tick, game.players = report.state, report.tick, _players(report)
    return EventData(game)


def _players(result: Report) -> list[EventPlayer]:
    """A seat may be listed for several who held it in turn, so a holder's score must match too.

    Where even that does not tell them apart, none is named.
    """
    alike = Counter((one.id, one.score) for one in result.players)
    held = (((one.seat, one.score), one.player) for one in result.holders)
    known = {key: player for key, player in held if alike[key] == 1}
    return [
        EventPlayer(one.id, one.name, known.get((one.id, one.score)), one.score)
        for one in result.players
    ]
