"""Winding down: no new games, and a stop once the others have moved or ended, or time is up."""

import math
import time

import structlog
import trio

from actors.cluster.leader import Leader
from actors.cluster.membership import Membership
from actors.cluster.node_info import DrainOrder
from actors.cluster.ownership import Ownership
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.storage.formats import GameState

log = structlog.get_logger()

_LOOK_EVERY_S = 0.25  # Also gives the answer to the operator time to go out.


def _is_worth_waiting_for(game: GameHandle) -> bool:
    """One that the server keeps going counts only while a person plays in it."""
    has_people = bool(game.summary.bindings) and not game.kind.takes_entrants
    return not game.label or (has_people and game.summary.state != GameState.WAITING)


class Drain:
    def __init__(
        self, lobby: Lobby, membership: Membership, ownership: Ownership, leader: Leader
    ) -> None:
        self._lobby, self._membership = lobby, membership
        self._ownership, self._leader = ownership, leader
        self._deadline = math.inf

    def begin(self, within_s: float) -> None:
        """For the whole server, with all its workers. Asking again sets a new deadline."""
        self._obey(DrainOrder(now := time.time(), now + within_s))

    def retire(self, within_s: float) -> None:
        """For this worker alone, whose family takes its games."""
        self._wind_down(within_s)

    @property
    def ordered(self) -> bool:
        """Whether the whole server is draining."""
        return self._membership.info.drain is not None

    @property
    def games_left(self) -> int:
        family = self._membership.family if self.ordered else []
        theirs = (peer.info.games_left if peer.info.drain else peer.games for peer in family)
        return self._games_here + sum(theirs)

    @property
    def _games_here(self) -> int:
        return sum(map(_is_worth_waiting_for, self._lobby.games.values()))

    async def wait(self) -> None:
        """Returns when a drain has run its course."""
        membership = self._membership
        while self._deadline == math.inf:
            self._follow_the_family()
            await membership.next_beat()
        while True:
            self._follow_the_family()
            if membership.sound and membership.adopters():
                self._leader.resign()
                with trio.move_on_at(self._deadline):
                    await self._ownership.hand_over()
            if self._games_here != membership.info.games_left:
                membership.announce(games_left=self._games_here)
            await trio.sleep(_LOOK_EVERY_S)
            all_know = not self.ordered or all(peer.info.drain for peer in membership.family)
            if (all_know and not self.games_left) or trio.current_time() >= self._deadline:
                return

    def _follow_the_family(self) -> None:
        for peer in self._membership.family:
            theirs, ours = peer.info.drain, self._membership.info.drain
            if theirs is not None and (ours is None or theirs.given_at > ours.given_at):
                self._obey(theirs)

    def _obey(self, order: DrainOrder) -> None:
        self._membership.announce(drain=order)
        self._wind_down(order.ends_at - time.time())

    def _wind_down(self, within_s: float) -> None:
        self._lobby.refusal = "the server is draining, and takes no new games"
        self._deadline = trio.current_time() + within_s
        self._membership.announce(takes_games=False, games_left=self._games_here)
        log.info("draining", games=self._games_here, within_s=round(within_s, 1))
