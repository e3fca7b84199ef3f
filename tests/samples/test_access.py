"""A private game as it is stored, read by this release and as one without private games would."""

import zlib
from pathlib import Path

import msgspec
import pytest

from actors.storage.access import Watching
from actors.storage.formats import Record, Report
from actors.storage.packing import pack, unpack
from actors.storage.restricted import stored_result, unwrap_snapshot, wrap_snapshot
from tickhall.config.plugins import find_plugin
from worlds.contract.rules import UnknownVersion

SAMPLE = msgspec.msgpack.decode(Path(__file__).with_name("access-1.msgpack").read_bytes())


def test_the_sample_is_still_private():
    result = msgspec.msgpack.decode(unpack(SAMPLE["result"], ""), type=Report)
    record = msgspec.msgpack.decode(unpack(SAMPLE["record"], ""), type=Record)
    assert (access := result.access) == record.access
    assert access.lets_read(SAMPLE["invitation"]) and not access.lets_read("")
    assert (access.watching, access.watch_delay_s) == (Watching.DELAYED, 45)
    assert stored_result(result)[0] == SAMPLE["state"]
    snapshot = unwrap_snapshot(unpack(SAMPLE["snapshot"], ""))
    assert find_plugin("dynablaster").versions.of(snapshot).restore(snapshot).state.tick == 0


def test_an_older_release_finds_no_result_and_rules_that_it_lacks():
    result = msgspec.msgpack.decode(unpack(SAMPLE["result"], ""), type=Report)
    blob = pack(stored_result(result)[1])
    assert (blob[4], zlib.decompress(blob[5:])) == (1, b"")
    with pytest.raises(UnknownVersion):
        find_plugin("dynablaster").versions.of(wrap_snapshot(b"{}"))
