"""A waiting room and a rematch that a release stored can still be read."""

from pathlib import Path

import msgspec

from actors.runtime.rematches import Successor
from actors.storage.formats import Record, Room


def read(name, kind):
    return msgspec.msgpack.decode(Path(__file__).with_name(name).read_bytes(), type=kind)


def test_a_record_with_a_room_opens_whole():
    assert read("room-1.msgpack", Record).room == Room(
        expected=2,
        wait_s=20,
        starts_anyway=True,
        countdown_s=5,
        bots="builtin:easy",
        counts_down=True,
    )


def test_the_row_of_a_rematch_opens_whole():
    assert read("rematch-1.msgpack", Successor).game == "0123456789abcdef"
