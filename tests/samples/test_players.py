"""Players that a release stored can still sign in, with all that they have played."""

from pathlib import Path

import msgspec

from actors.players.accounts import Accounts
from actors.players.careers import Careers
from actors.storage.formats import Record, Report
from tests.actors.memory_store import MemoryStore

SAMPLE = msgspec.msgpack.decode((Path(__file__).parent / "players-1.msgpack").read_bytes())


async def test_players_of_version_1_open_whole():
    await (table := MemoryStore().table("players")).commit(SAMPLE["rows"])
    accounts, careers = Accounts(table), Careers(table)
    ada = await accounts.with_key(SAMPLE["key"])
    bob = await accounts.of_subject("https://example.org", "user-17", "a newcomer")
    assert (ada.name, ada.has_key, bob.name, bob.has_key) == ("Adá", True, "Bob", False)
    assert (await careers.of(bob.id)).stats["nuggets"].best == 40
    [(_, lost)] = await careers.history(bob.id, None, 9, with_private=True)
    assert (lost.game_id, lost.place, lost.quit, lost.private) == (
        "0123456789abcdef",
        2,
        True,
        True,
    )
    for week in (None, "2026-W53"):
        board = await careers.around("nuggets", week, bob.id, 1, 9)
        assert [(one.rank, one.name, one.entry.wins) for one in board] == [
            (1, "Adá", 1),
            (2, "Bob", 0),
        ]
    await accounts.delete(ada.id)
    assert ada.id not in str(table.rows)


def test_a_record_and_a_result_keep_their_holders():
    record = msgspec.msgpack.decode(SAMPLE["record"], type=Record)
    assert record.custom
    assert record.holders == msgspec.msgpack.decode(SAMPLE["result"], type=Report).holders
    assert msgspec.structs.astuple(record.holders[0])[1:] == ("B", 40, 3, 80, True)
