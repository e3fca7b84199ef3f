"""The audit log and the bans' table, on the mock clock."""

import time

import pytest
import trio

from actors.operators.audit import AuditLog, Caller, Entry, Part
from actors.operators.bans import Ban, Bans
from actors.runtime.metrics import Metrics
from actors.storage.store import StoreError
from tests.actors.memory_store import MemoryStore


@pytest.fixture
async def table():
    return MemoryStore().table("any")


@pytest.fixture
async def log(table, nursery):
    nursery.start_soon((log := AuditLog(table, Metrics(), 1, 100)).run)
    return log


def entry(action, **more):
    return Entry(by=Caller("admin"), action=action, **more)


async def actions(log, *parts):
    return [one.action for one in (await log.page(parts, None, 1000))[0]]


async def test_a_flood_is_counted_and_pushes_no_operators_entry_out(autojump_clock, log):
    await log.record(Part.OPERATORS, entry("kept"))
    for number in range(500):
        if log.allows(Part.REFUSALS, f"address {number}"):
            await log.record(Part.REFUSALS, entry("noise"))
    assert log.allows(Part.REFUSALS, "a token", is_stranger=False)
    await trio.sleep(61)
    (summary, *rest), _ = await log.page([Part.REFUSALS], None, 1000)
    assert (summary.action, summary.detail.split()[0], len(rest)) == ("left_out", "300", 200)
    assert log.allows(Part.REFUSALS, "address 499")
    await log.prune()
    assert await actions(log, *Part) == ["left_out", *["noise"] * 9, "kept"]


async def test_an_old_entry_is_neither_shown_nor_kept(log, table):
    old = entry("old", id=f"{int((time.time() - 86_500) * 1e6):016}-000000")
    for one in (old, entry("new")):
        await log.record(Part.OPERATORS, one)
    assert await actions(log, *Part) == ["new"]
    await log.prune()
    assert len(table.rows) == 1


async def test_entries_wait_for_the_store_and_hold_no_change_up(
    autojump_clock, log, table, monkeypatch
):
    async def fail(*_, **__):
        raise StoreError("away")

    with monkeypatch.context() as patch:
        patch.setattr(table, "commit", fail)
        for action in "ab":
            await log.record(Part.OPERATORS, entry(action))
        assert trio.current_time() < 1
    await trio.sleep(2)
    assert sorted(await actions(log, *Part)) == ["a", "b"]


async def test_expired_bans_are_pruned_and_nodes_learn_of_it(table):
    bans = Bans(table)
    for ban_id, expires_at in (("old", 1.0), ("lasting", None)):
        await bans.add(Ban(id=ban_id, created_at=0, created_by="", expires_at=expires_at))
    seen = await bans.last_change()
    await bans.prune()
    assert [one.id for one in (await bans.page(None))[0]] == ["lasting"]
    assert (await bans.changes_after(seen))[0] == {"old": None}
