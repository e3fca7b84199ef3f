"""`Idempotency-Key`, which lets a request whose reply was lost be sent again."""

import hashlib
import hmac

from quart import request

from actors.storage.node_registry import NodeRegistry
from protocols.api.replies import Problem

KEY = "Idempotency-Key"
LONGEST_KEY = 255
KEEP_KEYS_S = 86_400


def idempotency_key() -> str | None:
    key = request.headers.get(KEY)
    if key is not None and not 0 < len(key) <= LONGEST_KEY:
        raise Problem(400, f"{KEY} must have 1 to {LONGEST_KEY} characters", KEY)
    return key


async def repeatable_secret(registry: NodeRegistry, purpose: str, key: str, salt: str) -> str:
    """The same for a day, for one purpose and key. The store has only the first `salt`."""
    name = purpose + hashlib.sha256(key.encode()).hexdigest()
    salt = await registry.claim(name, salt, KEEP_KEYS_S)
    return hmac.new(key.encode(), salt.encode(), "sha256").hexdigest()[: len(salt)]
