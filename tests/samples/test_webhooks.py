"""Webhooks that a release stored still work, and its events keep their public form."""

import json
from pathlib import Path

import msgspec

from actors.events.public import encode_event
from actors.events.webhooks import Webhooks
from actors.runtime.events import Event
from tests.actors.memory_store import MemoryStore

HERE = Path(__file__).parent
ROWS = msgspec.msgpack.decode((HERE / "webhooks-1.msgpack").read_bytes())
EVENTS = msgspec.msgpack.decode((HERE / "event-facts-1.msgpack").read_bytes(), type=list[Event])


async def test_a_webhook_of_version_1_opens_whole():
    await (table := MemoryStore().table("webhooks")).commit(ROWS)
    [(hook, progress)] = await Webhooks(table).all()
    assert (hook.url, hook.secret) == ("https://example.org/é", "whsec_c2FtcGxl")
    assert (hook.types, hook.private, hook.guarded) == (("game.ended",), True, True)
    assert (progress.cursor, progress.delivered, progress.dropped) == (9, 2, 3)
    assert (progress.failures, progress.last_error) == (4, "the status was 500")


def test_events_of_version_1_keep_their_public_form():
    left, cup, overload = (json.loads(encode_event(7, event).json) for event in EVENTS)
    assert left == {
        "id": "7",
        "type": "player.left",
        "timestamp": "2026-12-29T22:00:00.500000Z",
        "data": {
            "game": {"id": "g", "game": "tally"},
            "player": {"seat": "A", "name": "é", "player": "p", "reason": "out"},
        },
    }
    assert cup["data"]["tournament"]["winner"] == {"id": "b", "name": "ada"}
    assert overload["data"] == {"overload": {"node": "n", "limit": "overload_percent"}}
