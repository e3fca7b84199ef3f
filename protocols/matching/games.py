"""Starts matched games on the lightest nodes, and asks after them wherever they are."""

from collections.abc import Collection
from contextlib import suppress

from actors.matching.messages import Match
from actors.matching.settings import MatchSettings
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.reports import confirm
from actors.runtime.supervision import Boundary
from actors.storage.access import Access, Watching, hash_invitation, new_invitation
from actors.storage.formats import Room
from actors.storage.store import StoreError
from protocols.api.models import Game
from protocols.cluster.channel import PeerError
from protocols.cluster.finder import Finder, NotFound
from protocols.cluster.messages import MatchFacts, ShowMatch, StartMatch
from protocols.cluster.peers import Peers
from protocols.transport.addresses import Addresses

_START_WITHIN_S = 3.0


class MatchedGames:
    def __init__(
        self,
        settings: MatchSettings,
        lobby: Lobby,
        finder: Finder,
        peers: Peers,
        addresses: Addresses,
        hiding_kinds: Collection[str],
    ) -> None:
        """The `hiding_kinds` have hidden information."""
        self.settings, self._lobby, self._finder, self._peers = settings, lobby, finder, peers
        self._addresses, self._hiding_kinds = addresses, hiding_kinds

    async def start(self, kind: str, people: int, full: int) -> Match:
        invitation, wait_s = new_invitation(), self.settings.seat_within_s
        access = Access(invitation_hash=hash_invitation(invitation), watching=self._watching(kind))
        played = self._lobby.kinds[kind]
        room = Room(
            expected=people,
            wait_s=wait_s,
            starts_anyway=True,
            bots=played.usual_strength,
            fill_to=full if played.takes_entrants else 0,  # Or else its rules seat their own.
        )
        order, game_id = StartMatch(kind, access, room), None
        await self._lobby.spare.turn()
        if (peer := self._finder.lightest(kind, access)) is not None:
            with suppress(PeerError):
                game_id = await self._peers.ask(peer, order, str | None, _START_WITHIN_S)
        if (game_id := game_id or await self.start_here(order)) is None:
            raise Unavailable("no node has room for the game")
        return Match(game_id, invitation)

    async def start_here(self, order: StartMatch) -> str | None:
        """The game's id once the store has it, or None if it cannot start."""
        with Boundary(self._lobby.metrics, "world"), suppress(Unavailable, StoreError):
            game = self._lobby.create(order.kind, access=order.access, room=order.room)
            return (await confirm(self._lobby, game)).id
        return None

    async def seated(self, game_id: str) -> set[str] | None:
        if (facts := await self.show(game_id)) is None:
            return set()
        return None if facts.is_seating else set(facts.players)

    async def show(self, game_id: str, host: str = "") -> MatchFacts | None:
        """None once it is over. Raises `Unavailable`."""
        asked = ShowMatch(game_id, host)
        try:
            peer = await self._finder.owner_of(game_id)
            if peer is None:
                return self.show_here(asked)
            facts: MatchFacts | None = await self._peers.ask(peer, asked, MatchFacts | None)
        except NotFound:
            return None
        except PeerError:
            raise Unavailable("the game's node does not answer; try again soon") from None
        return facts

    def show_here(self, asked: ShowMatch) -> MatchFacts | None:
        if (game := self._lobby.find(asked.game_id)) is None:
            return None
        endpoints = Game.of(game.report(), self._addresses.as_reached_by(asked.host)).endpoints
        players = [one.player for one in game.summary.holders if one.left_tick is None]
        room = game.summary.room
        is_seating = room is not None and not room.terms.counts_down
        return MatchFacts(players, is_seating, endpoints.udp, endpoints.websocket)

    def _watching(self, kind: str) -> Watching:
        if self.settings.watching != "auto":
            return Watching(self.settings.watching)
        return Watching.DELAYED if kind in self._hiding_kinds else Watching.OPEN
