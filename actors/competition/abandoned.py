"""Ends the games of cancelled tournaments, on any node and through any crash.

The write that cancels a tournament also lists its games, each as a document, until they have ended.
"""

from collections.abc import Iterable
from contextlib import suppress

import trio

from actors.competition.match_games import MatchGames
from actors.competition.records import PREFIX, Match
from actors.competition.state import CompetitionState
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError

_ABANDONED = f"{PREFIX}abandoned-games/"
_DOCUMENT = b'{"version":1}'  # Its name says all.
_RETRY_S = 1.0


def abandonment(running: Iterable[Match]) -> dict[str, bytes]:
    return {f"{_ABANDONED}{match.game}": _DOCUMENT for match in running}


async def end_abandoned_games(
    competition: CompetitionState, lobby: Lobby, games: MatchGames
) -> None:
    async def end(name: str) -> None:
        game_id = name.removeprefix(_ABANDONED)
        while True:
            with Boundary(lobby.metrics, "competition"), suppress(StoreError, Unavailable):
                # One that no node has may still wait in the store for an owner.
                if not await games.end(game_id) and not await lobby.archive.locate(game_id):
                    await competition.write_unheld({name: None})
                    ending.remove(name)
                    return
            await trio.sleep(_RETRY_S)

    ending: set[str] = set()
    async with trio.open_nursery() as nursery:
        while True:
            try:
                names = await competition.store.documents(_ABANDONED)
            except StoreError:
                await trio.sleep(_RETRY_S)
                continue
            for name in names.keys() - ending:
                ending.add(name)
                nursery.start_soon(end, name)
            await competition.abandonment_due.wait()
