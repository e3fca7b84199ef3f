"""An event that a release stored can still be read."""

from pathlib import Path

from actors.runtime.archive import Archive
from actors.runtime.events import EventLog
from actors.runtime.metrics import Metrics
from actors.runtime.spare_time import SpareTime
from tests.actors.memory_store import MemoryStore

SAMPLE = (Path(__file__).parent / "event-1.msgpack").read_bytes()


async def test_an_event_of_version_1_opens_whole():
    await (store := MemoryStore()).table("events").commit({}, appended=[SAMPLE])
    [(_, event)] = await EventLog(Archive(store, SpareTime()), Metrics()).read(0)
    assert (event.type, event.at, event.facts) == ("game.ended", 1798581600.5, {"note": "é"})
    assert (event.game.kind, event.game.seed, event.game.players[0].score) == ("nuggets", 7, 250)
