"""Keeps this node on the roll, and knows who else is.

Games are played only while the lease holds. When the store has been out of reach, the others'
leases say nothing about them, so we bury nobody until they have had a whole lease to renew.
"""

import math
from collections.abc import Callable
from contextlib import suppress

import msgspec
import structlog
import trio

from actors.archive import STORE_WITHIN_S
from actors.cluster.card import Card, Peer
from actors.lobby import Lobby
from actors.mailbox import Mailbox
from actors.storage.roll import Census, Roll
from actors.storage.store import StoreError

log = structlog.get_logger()

_LONGEST_BEAT_S = 1.0
_BEATS_A_LEASE = 5
_BEAT_WHEN_ALONE_S = 10.0  # Only to try again what the store has failed.
_read_card = msgspec.msgpack.Decoder(Card).decode


class Membership:
    def __init__(self, lobby: Lobby, roll: Roll, card: Card) -> None:
        self._lobby, self.roll, self.card, self.id = lobby, roll, card, roll.node_id
        self.beat_s = min(_LONGEST_BEAT_S, roll.lease_s / _BEATS_A_LEASE)
        if card.address is None:
            self.beat_s = _BEAT_WHEN_ALONE_S
        self.census = Census([], 0, "", card.format)
        self.peers: dict[str, Peer] = {}
        self.wants_duty = True
        self.life = 0  # Rises each time that the store turns out not to know us.
        self.on_news: Callable[[], None] = lambda: None  # We have news for the others.
        self._has_news = False
        self._beats_begun = self._beats_ended = 0
        self._beating = trio.Semaphore(1)
        self._beaten = trio.Event()
        self._bell: Mailbox[None] = Mailbox(0)
        self._lease_ends = math.inf
        self._bury_from = -math.inf
        self._in_doubt = self._held = False

    @property
    def on_duty(self) -> bool:
        return self.census.on_duty == self.id

    @property
    def sound(self) -> bool:
        """Whether the store is there, and agrees with us on which games are ours."""
        return self._lobby.outage is None and trio.current_time() < self._lease_ends

    @property
    def family(self) -> list[Peer]:
        return [peer for peer in self.peers.values() if peer.card.family == self.card.family]

    def may_adopt(self, card: Card) -> bool:
        return card.takes_games and card.format >= self.census.newest_format

    def heirs(self) -> list[Peer]:
        """The others that can take our games. Our family cannot when it is draining with us."""
        draining = self.card.family if self.card.drain else None
        able = (peer for peer in self.peers.values() if self.may_adopt(peer.card))
        return [peer for peer in able if peer.card.family != draining]

    def announce(self, **changes: object) -> None:
        """Changes our card, and has the others look at the roll as soon as it is there."""
        self.card = msgspec.structs.replace(self.card, **changes)
        self._has_news = True
        self.hurry()

    def hurry(self) -> None:
        self._bell.wake()

    async def next_beat(self) -> None:
        await self._beaten.wait()

    async def look_now(self) -> None:
        """Returns once the census is one taken after this call, or after a beat's time."""
        taken = self._beats_begun
        self.hurry()
        with trio.move_on_after(self.beat_s):
            await self.until(lambda: self._beats_ended > taken)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._beaten.wait()

    async def join(self) -> None:
        """Raises `StoreError` if the store is out of reach, or the service cannot have us."""
        self._refrain_from_burying()
        await self._beat(first=True)
        if (newest := self.census.newest_format) > self.card.format:
            await self.leave()
            raise StoreError(
                f"the store is from a newer release (format {newest};"
                f" this one reads {self.card.format}): upgrade Tickhall"
            )
        for peer in self.peers.values():
            if not self.card.understands(peer.card):
                await self.leave()
                raise StoreError(
                    f"a running node speaks protocol {peer.card.protocol} and this one speaks"
                    f" {self.card.protocol}: upgrade through the releases between them"
                )
        self._lobby.metrics.lease_held.set(1)

    async def leave(self) -> None:
        """If the store is away, the lease's end does the same later."""
        with trio.move_on_after(STORE_WITHIN_S / 2), suppress(StoreError):
            await self._beating.acquire()  # For good: a later beat would put us back on the roll.
            await self.roll.leave()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._mind_the_lease)
            nursery.start_soon(self._settle_doubts)
            while True:
                with trio.move_on_after(self.beat_s):
                    await self._bell.take()
                try:
                    async with self._beating:
                        await self._beat()
                except StoreError as error:
                    self._lose_touch(str(error))

    async def _beat(self, *, first: bool = False) -> None:
        sent_at, news, self._has_news = trio.current_time(), self._has_news, False
        self._beats_begun += 1
        bury = self._bury_from <= sent_at < self._lease_ends
        census = await self.roll.beat(
            msgspec.msgpack.encode(self.card), wants_duty=self.wants_duty, bury=bury
        )
        forgotten = not (first or census.knew_us)
        if forgotten or trio.current_time() >= self._lease_ends:
            self._lose_touch("our lease has lapsed")
        if forgotten:
            self.life += 1
        if self._in_doubt:
            self._in_doubt = False
            self._refrain_from_burying()
            for game in self._lobby.games.values():
                game.journal.doubt_the_store()
        self._lease_ends = sent_at + self.roll.lease_s
        took_duty = census.on_duty == self.id and not self.on_duty
        self._take_in(census)
        if news or took_duty:
            self.on_news()

    def _take_in(self, census: Census) -> None:
        self.census, self._beats_ended = census, self._beats_begun
        self.peers = {
            one.id: Peer(one.id, _read_card(one.card), one.games)
            for one in census.members
            if one.id != self.id
        }
        self._lobby.metrics.nodes.set(len(census.members))
        beaten, self._beaten = self._beaten, trio.Event()
        beaten.set()

    def _refrain_from_burying(self) -> None:
        if math.isfinite(self.roll.lease_s):
            self._bury_from = trio.current_time() + self.roll.lease_s

    def _lose_touch(self, cause: str) -> None:
        if math.isinf(self.roll.lease_s):  # A lock says who is alive, so nothing is in doubt.
            self._lobby.metrics.store_errors.inc()
            return
        if self._lobby.outage is None:
            log.error("out of touch with the store", cause=cause)
        self._lobby.outage = f"the store is out of reach ({cause}); try again soon"
        self._in_doubt, self._bury_from = True, math.inf

    async def _mind_the_lease(self) -> None:
        while True:
            await trio.sleep_until(self._lease_ends)
            if trio.current_time() >= self._lease_ends:
                self._lose_touch("our lease has lapsed")
                self._hold(True)
                await self.next_beat()

    async def _settle_doubts(self) -> None:
        """Saving every game tells us which are still ours. Only then do they go on."""
        while True:
            await self.next_beat()
            if not self.sound:
                with suppress(StoreError):
                    journals = [game.journal for game in self._lobby.games.values()]
                    await self._lobby.archive.save_all(journals)
                    if not self._in_doubt:
                        self._lobby.outage = None
                        self._hold(False)
                        log.info("in touch with the store again")

    def _hold(self, held: bool) -> None:
        if not (held or self._held):
            return
        if held != self._held:
            self._held = held
            self._lobby.metrics.lease_held.set(not held)
            log.warning(
                "pausing all games" if held else "games go on", games=len(self._lobby.games)
            )
        for game in self._lobby.games.values():
            game.hold(held)
