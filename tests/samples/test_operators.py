"""Tokens, bans and audit entries that a release stored open whole."""

from pathlib import Path

import msgspec

from actors.operators.audit import Caller, read_entry
from actors.operators.bans import Bans
from actors.operators.tokens import Tokens
from tests.actors.memory_store import MemoryStore

SAMPLE = msgspec.msgpack.decode((Path(__file__).parent / "operators-1.msgpack").read_bytes())


async def table(name):
    await (filled := MemoryStore().table(name)).commit(SAMPLE[name])
    return filled


async def test_a_key_of_version_1_still_works():
    token = await Tokens(await table("tokens")).with_key(SAMPLE["key"])
    assert (token.name, token.created_by, token.expires_at) == ("Modératrice", "admin", 4e9)
    assert token.operator.scopes == {"bans:manage", "games:manage", "games:read"}


async def test_bans_of_version_1_still_hold():
    bans, _ = await Bans(await table("bans")).page(None)
    assert [(one.player, one.network, one.notice) for one in bans] == [
        (None, "192.0.2.0/24", "your address is banned until 2096-10-02 07:06 UTC: spam"),
        ("0123456789ab", None, "you are banned"),
    ]


def test_an_entry_of_version_1_opens_whole():
    ((row, data),) = SAMPLE["audit"].items()
    entry = read_entry(data)
    assert row == f"operators/{entry.id}"
    assert msgspec.structs.astuple(entry)[2:] == (
        *(Caller("token", "0123456789ab", "site"), "198.51.100.4", "add_ban", "POST"),
        *("/api/v1/bans/2", "192.0.2.0/24", 201, False),
    )
