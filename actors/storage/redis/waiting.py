"""The registry's count of the games that wait for an owner in each shard.

With it a heartbeat and an adoption need not visit every shard. It is only a hint: whoever finds a
shard at odds with it corrects it.
"""

import msgspec

from actors.storage.redis.keys import REGISTRY_KEYS
from actors.storage.redis.link import RedisLink


class WaitingCounts:
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self.by_shard: dict[int, int] = {}  # As the registry last said.
        self.unsent: dict[int, tuple[int, int]] = {}  # Each with when it was counted.

    def take_in(self, answer: bytes) -> None:
        numbers = list(map(int, answer.split()))
        self.by_shard = dict(zip(numbers[::2], numbers[1::2], strict=True))

    def note(self, shard: int, games: int, at_us: int, *, has_changed: bool) -> None:
        if has_changed or shard in self.unsent or games != self.by_shard.get(shard, 0):
            self.unsent[shard] = max(self.unsent.get(shard, (0, 0)), (at_us, games))

    async def exchange(self) -> None:
        """Sends what we have counted, and reads all the counts."""
        sent = self.unsent.copy()
        counts = [(str(shard), games, str(at_us)) for shard, (at_us, games) in sent.items()]
        arguments = "count_waiting", msgspec.json.encode(counts)
        self.take_in(await self._link.call("registry/change", REGISTRY_KEYS, arguments))
        self.unsent = {shard: one for shard, one in self.unsent.items() if sent.get(shard) != one}
