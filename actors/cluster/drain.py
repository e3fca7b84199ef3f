"""Winding down: no new games, and a stop once the others have moved or ended, or time is up."""

import math
import time
from typing import Annotated

import structlog
import trio
from msgspec import Meta, Struct

from actors.cluster.leader import Leader
from actors.cluster.membership import Membership
from actors.cluster.node_info import DrainOrder
from actors.cluster.ownership import Ownership
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.storage.formats import GameState

log = structlog.get_logger()

_LOOK_EVERY_S = 0.25  # Also gives the answer to the operator time to go out.
_FOLLOWED_WITHIN_S = 2.5  # Whoever follows a drain asks more often than this.
_FAMILY_HEARS_WITHIN_S = 2.0
_LOG_EVERY_S = 10.0


class DrainProgress(Struct, frozen=True):
    games: Annotated[int, Meta(description="Those that the server still waits for.")]
    seconds_left: Annotated[int, Meta(description="Until it stops in any case.")]
    done: Annotated[bool, Meta(description="If so, it is saving its games and stopping.")]


def _is_worth_waiting_for(game: GameHandle) -> bool:
    """The others lose nothing by going on at the next start, and many would never end."""
    summary, is_for_bots = game.summary, game.kind.takes_entrants
    has_clients = any(player.id in summary.bindings for player in summary.players)
    if game.label:
        return has_clients and not is_for_bots and summary.state != GameState.WAITING
    if has_clients or (summary.room is not None and summary.room.terms.starts_anyway):
        return True  # A matched game's people are on their way.
    bots_play = is_for_bots and summary.started and not summary.paused_by_operator
    return bots_play and bool(summary.players)


class Drain:
    def __init__(
        self, lobby: Lobby, membership: Membership, ownership: Ownership, leader: Leader
    ) -> None:
        self._lobby, self._membership = lobby, membership
        self._ownership, self._leader = ownership, leader
        self._deadline = math.inf
        self._reported_at = self._logged_at = -math.inf
        self._done = False

    async def begin(self, within_s: float) -> None:
        """For the whole server, with all its workers. Asking again sets a new deadline."""
        self._obey(DrainOrder(now := time.time(), now + within_s))
        with trio.move_on_after(min(within_s, _FAMILY_HEARS_WITHIN_S)):
            await self._membership.until(lambda: self._all_know)  # They then count their games.

    def report(self) -> DrainProgress | None:
        """None unless the whole server is draining. Whoever keeps asking will see the end."""
        self._reported_at = now = trio.current_time()
        if not self.ordered:
            return None
        return DrainProgress(self.games_left, max(0, math.ceil(self._deadline - now)), self._done)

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
    def _all_know(self) -> bool:
        return not self.ordered or all(peer.info.drain for peer in self._membership.family)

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
            games, now = self.games_left, trio.current_time()
            if (self._all_know and not games) or now >= self._deadline:
                break
            if now >= self._logged_at + _LOG_EVERY_S:
                self._logged_at = now
                log.info("still draining", games=games, within_s=round(self._deadline - now))
        self._done = True
        log.info("drained", games_left=games)
        if self.ordered:
            is_followed = now < self._reported_at + _FOLLOWED_WITHIN_S
            await trio.sleep(_FOLLOWED_WITHIN_S if is_followed else _LOOK_EVERY_S)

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
        self._logged_at = now = trio.current_time()
        self._deadline = now + within_s
        self._membership.announce(takes_games=False, games_left=self._games_here)
        log.info("draining", games=self._games_here, within_s=round(within_s, 1))
