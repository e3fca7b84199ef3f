"""Names the keys of format 2. `common.lua` in each folder of `lua/` describes them.

Games are divided among shards. A shard's keys share a hash tag, so they lie in one slot of a Redis
Cluster and one script can change them together. The shards' slots are spread over the whole range.
"""

import binascii
import itertools

FORMAT = 2
SHARDS = 32
_SLOTS = 16384

ROOT = "tickhall:"
FORMAT_KEY, UPGRADE_KEY = f"{ROOT}format", f"{ROOT}upgrade"
REGISTRY = f"{ROOT}{{nodes}}:"

# Never written. While a slot moves, Redis runs no script that declares a missing key. Without this
# one a script could start, empty a key, and be stopped halfway when it next touched that key.
_ABSENT = "absent"
_SHARD_KEYS = (
    "owners owned kinds house positions log unsure parts seats ended growing replays sizes writers"
    " facts unannounced"
)
_REGISTRY_KEYS = (
    "leases infos loads changes evicted waiting counted_at facts documents document_names writers"
)


def _slot_of(tag: str) -> int:
    return binascii.crc_hqx(tag.encode(), 0) % _SLOTS


def _tag_of(shard: int) -> str:
    tags = (f"{shard}.{attempt}" for attempt in itertools.count())
    return next(tag for tag in tags if _slot_of(tag) * SHARDS // _SLOTS == shard)


_TAGS = [_tag_of(shard) for shard in range(SHARDS)]
SHARD_SLOTS = [_slot_of(tag) for tag in _TAGS]
SHARD_PREFIXES = [f"{ROOT}{{{tag}}}:" for tag in _TAGS]
REGISTRY_KEYS = [REGISTRY + name for name in (*_REGISTRY_KEYS.split(), _ABSENT)]
SHARD_KEYS = [
    [prefix + name for name in (*_SHARD_KEYS.split(), _ABSENT)] for prefix in SHARD_PREFIXES
]


def shard_of(id_or_key: str) -> int:
    """A sum is even enough for random names, and `lua/upgrade/step.lua` can work it out too."""
    return sum(id_or_key.encode()) % SHARDS


def table_keys(table: str) -> list[str]:
    return [f"{ROOT}{{table.{table}}}:{name}" for name in ("rows", "names", "last", _ABSENT)]


def claim_key(name: str) -> str:
    return f"{ROOT}claim:{name}"
