"""A node's log in one shard, which makes the usual save cost Redis nothing for each game.

Most saves bring one part, which the game's next snapshot soon replaces. So the parts of a round are
stored together as one value, in a ring. Redis sorts them by game only if it must: before games
leave the node, and for games with no newer snapshot when the ring comes round.

Redis does not check the owner of a logged part, so only games that it has confirmed as ours are
logged. It takes no round once a game has been taken from us, until we have dropped that trust.
"""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from actors.storage.packing import pack
from actors.storage.redis.link import Argument
from actors.storage.store import Write

ROUNDS = 32  # As in `lua/shard/common.lua`. At two a second, they outlast a snapshot.
_FEWEST_GAMES = 4  # Fewer are not worth a place in the ring.
_MOST_PARTS = 4  # A backlog goes the other way, in slices.


def entries_of(writes: Iterable[Write]) -> bytes:
    entries = []
    for write in writes:
        game_id, epoch = write.header.id.encode(), write.header.epoch
        for position, part in write.parts:
            blob = pack(part)
            entries.append(b"%b %d %d %d %b" % (game_id, epoch, position, len(blob), blob))
    return b"".join(entries)


def has_only_parts(write: Write) -> bool:
    return not (write.snapshot or write.record or write.result or write.chunks or write.keys)


class Log:
    def __init__(self) -> None:
        self._round = 0
        self._trusted: dict[str, int] = {}  # The epochs of the games that are known to be ours.
        self._rounds_of: dict[str, int] = {}  # A bit for each round with a part that a game needs.
        self._overwritten: list[str] = []  # Games with such a part in the round being written.

    def split(self, writes: Sequence[Write]) -> tuple[list[Write], Sequence[Write]]:
        """Those whose parts to log, and all else, for Redis to check."""
        logged, checked, trusted = [], [], self._trusted
        for write in writes:
            if trusted.get(write.header.id) != write.header.epoch or len(write.parts) > _MOST_PARTS:
                checked.append(write)
                continue
            if write.parts:
                logged.append(write)
            if not has_only_parts(write):
                checked.append(replace(write, parts=[]))
        return (logged, checked) if len(logged) >= _FEWEST_GAMES else ([], writes)

    def arguments(self, logged: Sequence[Write]) -> list[Argument]:
        """For `write.lua`. The games count as logged from now, since its answer may be lost."""
        if not logged:
            return ["" if self._trusted else "trusts none", "", ""]
        bit, rounds_of = 1 << self._round, self._rounds_of
        still_needed = [game_id for game_id, rounds in rounds_of.items() if rounds & bit]
        for write in logged:
            rounds_of[write.header.id] = rounds_of.get(write.header.id, 0) | bit
        self._overwritten = still_needed
        return [self._round, entries_of(logged), msgspec.json.encode(still_needed)]

    def stored(self, logged: Sequence[Write], checked: Sequence[Write], refused: set[str]) -> None:
        rounds_of, bit = self._rounds_of, 1 << self._round
        for write in checked:
            header = write.header
            if write.result or header.id in refused:
                self._trusted.pop(header.id, None)
            elif not header.house:  # A new leader takes those without a look at the log.
                self._trusted[header.id] = header.epoch
            if write.snapshot or write.result:
                rounds_of.pop(header.id, None)
        if logged:
            for game_id in self._overwritten:
                if rounds := rounds_of.pop(game_id, 0) & ~bit:
                    rounds_of[game_id] = rounds
            for write in logged:
                rounds_of[write.header.id] = rounds_of.get(write.header.id, 0) | bit
            self._round = (self._round + 1) % ROUNDS

    def distrust(self, game_ids: Iterable[str] | None = None) -> None:
        for game_id in list(self._trusted) if game_ids is None else game_ids:
            self._trusted.pop(game_id, None)
