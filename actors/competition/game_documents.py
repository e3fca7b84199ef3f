"""Keeps one game's competition apart from the others in the store.

The first game to have competitions keeps the plain names. No server reads or changes the documents
of a game that it does not have, so removing a plug-in or going back a release loses nothing.
"""

from collections.abc import Mapping

from actors.competition.stored_matches import Documents


class GameDocuments:
    def __init__(self, store: Documents, game: str) -> None:
        self._store, self._prefix = store, f"plug-ins/{game}/"

    async def documents(self, prefix: str) -> dict[str, bytes]:
        found = await self._store.documents(self._prefix + prefix)
        return {name.removeprefix(self._prefix): data for name, data in found.items()}

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        await self._store.write_documents(
            {self._prefix + name: data for name, data in changes.items()}
        )
