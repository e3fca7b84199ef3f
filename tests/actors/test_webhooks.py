"""The reader, deliveries and their dispatcher, on the mock clock."""

import time
from itertools import pairwise

import pytest
import trio

from actors.events import delivery, reader
from actors.events.delivery import Undelivered
from actors.events.dispatcher import Dispatcher
from actors.events.overload import announce_overload
from actors.events.public import TYPES
from actors.events.reader import EventReader
from actors.events.webhooks import Webhook, Webhooks
from actors.runtime.events import OVERLOAD_STARTED, Event
from actors.runtime.metrics import Metrics
from tests.actors.tally import metric


class Receiver:
    def __init__(self):
        self.works, self.tried_at, self.taken = True, [], []

    async def post(self, event):
        self.tried_at.append(trio.current_time())
        await trio.sleep(0.01)
        if not self.works:
            raise Undelivered("it is away")
        self.taken.append(event.number)

    def close(self):
        pass


class Service:
    def __init__(self, lobby, nursery):
        self.lobby, self.receiver, self.reader = lobby, Receiver(), EventReader(lobby)
        self.webhooks = Webhooks(lobby.archive.table("webhooks"))
        nursery.start_soon(self.reader.run)

    async def add(self):
        facts = {"url": "", "secret": "", "private": False, "guarded": False, "created_at": 0}
        await self.webhooks.add(Webhook(id="a", types=TYPES, after=0, **facts))

    async def happen(self, count, age_s=0):
        """Returns the events' numbers."""
        before, facts = await self.lobby.events.newest(), {"node": "n", "limit": "l"}
        event = Event(type=OVERLOAD_STARTED, at=time.time() - age_s, facts=facts)
        await self.lobby.events.append([event] * count)
        return [number for number, _ in await self.lobby.events.read(before, count)]

    async def lead(self, seconds, metrics=None):
        """One leader's term. Returns the progress that it leaves."""
        job = Dispatcher(self.webhooks, self.reader, lambda _: self.receiver, metrics or Metrics())
        with trio.move_on_after(seconds):
            await job.run(trio.TASK_STATUS_IGNORED)
        return next((progress for _, progress in await self.webhooks.all()), None)


@pytest.fixture
async def service(lobby, nursery):
    await (service := Service(lobby, nursery)).add()
    return service


async def test_pauses_double_and_the_next_leader_goes_on(service, autojump_clock):
    first = await service.happen(2)
    await service.lead(5)
    service.receiver.works, service.receiver.tried_at = False, []
    second = await service.happen(3)
    progress = await service.lead(1200)
    pauses = [later - earlier for earlier, later in pairwise(service.receiver.tried_at)]
    for pause, longest in zip(pauses, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300], strict=False):
        assert 0.8 * longest <= pause <= longest + 0.1
    assert (progress.waiting, progress.failures) == (3, len(pauses) + 1) and len(pauses) >= 11
    service.receiver.works = True
    progress = await service.lead(5)
    assert service.receiver.taken == first + second
    assert (progress.delivered, progress.waiting, progress.failures) == (5, 0, 0)


async def test_a_backlog_keeps_the_newest_and_counts_the_rest(service, autojump_clock, monkeypatch):
    monkeypatch.setattr(delivery, "BACKLOG", 10)
    service.receiver.works, numbers = False, await service.happen(450)
    progress = await service.lead(20, service.lobby.metrics)
    assert (progress.waiting, progress.dropped) == (10, 440)
    assert metric(service.lobby, "webhook_deliveries_total", outcome="dropped") == 440
    service.receiver.works = True
    assert (await service.lead(5)).dropped == 440
    assert service.receiver.taken == numbers[-10:]


async def test_an_event_that_fails_for_a_day_makes_way(service, autojump_clock):
    service.receiver.works = False
    await service.happen(1, age_s=delivery.GIVE_UP_AFTER_S + 1)
    await service.happen(1)
    progress = await service.lead(20)
    assert (progress.waiting, progress.dropped) == (1, 1)


async def test_a_deleted_webhook_stops_and_leaves_nothing(service, store, nursery, autojump_clock):
    nursery.start_soon(service.lead, 60)
    store.trouble = "the disk is full"
    await trio.sleep(5)
    store.trouble, numbers = None, []
    numbers += await service.happen(1)
    await trio.sleep(5)
    await service.webhooks.delete("a")
    await trio.sleep(2)
    await service.happen(1)
    await trio.sleep(60)
    assert (service.receiver.taken, list(store.tables["webhooks"].rows)) == (numbers, ["newest"])


async def test_followers_miss_nothing_from_any_place(service, nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(reader, "KEPT", 5)
    numbers, heard = await service.happen(20), {}

    async def follow(index, rest_s):
        heard[index] = [numbers[index]]
        while True:
            heard[index] += [
                one.number for one in await service.reader.next_after(heard[index][-1])
            ]
            await trio.sleep(rest_s)

    for index, rest_s in ((19, 0), (3, 0), (10, 7)):
        nursery.start_soon(follow, index, rest_s)
        await trio.sleep(1)
        assert heard[index] == numbers[index:]
    for count in (1, 3, 250, 2):
        numbers += await service.happen(count)
        await trio.sleep(1)
    await trio.sleep(30)
    assert heard == {index: numbers[index:] for index in heard}


async def test_overload_that_comes_and_goes_is_one_episode(lobby, nursery, autojump_clock):
    def limit():
        return "overload_percent" if int(trio.current_time() - began) in (5, 8, 14, 40) else None

    began = trio.current_time()
    nursery.start_soon(lobby.events.run)
    nursery.start_soon(announce_overload, lobby.events, "n", limit)
    await trio.sleep(45)
    assert [event.type for _, event in await lobby.events.read(0)] == [
        "overload.started",
        "overload.ended",
        "overload.started",
    ]
