"""Puts the end of each tournament in the log of events, through any crash.

The write that ends a tournament also stores its event as a document, until the log has it.
"""

from contextlib import suppress

import msgspec
import trio

from actors.competition.records import Tournament
from actors.competition.state import CompetitionState
from actors.runtime.events import TOURNAMENT_ENDED, Event
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from actors.storage.formats import encode
from actors.storage.store import StoreError

_UNANNOUNCED = "unannounced/tournaments/"
_RETRY_S = 2.0


def announcement(ended: Tournament, game: str) -> dict[str, bytes]:
    winner = ended.winner and {"id": ended.winner, "name": ended.names[ended.winner]}
    facts = {
        "id": ended.id,
        "name": ended.name,
        "state": ended.state.value,
        "winner": winner,
        "game": game,
    }
    return {_UNANNOUNCED + ended.id: encode(Event(type=TOURNAMENT_ENDED, facts=facts))}


async def announce_tournaments(competition: CompetitionState, lobby: Lobby) -> None:
    while True:
        with Boundary(lobby.metrics, "competition"), suppress(StoreError, Unavailable):
            for name, data in (await competition.store.documents(_UNANNOUNCED)).items():
                await lobby.events.append([msgspec.msgpack.decode(data, type=Event)])
                await competition.write_unheld({name: None})
            await competition.announcement_due.wait()
            continue
        await trio.sleep(_RETRY_S)
