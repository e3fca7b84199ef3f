import random
import time
from collections import Counter
from contextlib import asynccontextmanager
from functools import partial

import pytest
import trio
from prometheus_client import CollectorRegistry

from actors.matching.agent import Agent
from actors.matching.grouping import GroupSize
from actors.matching.matchmaker import Matchmaker
from actors.matching.messages import Cause, Count, Join, Leave, Look, Match, Place, PlaceState
from actors.matching.metrics import QueueMetrics
from actors.matching.settings import MatchSettings
from actors.runtime.kind import Unavailable
from actors.runtime.spare_time import SpareTime

pytestmark = pytest.mark.usefixtures("wall_clock")


@pytest.fixture
def wall_clock(monkeypatch):
    real = time.time
    now = lambda: trio.current_time() if trio.lowlevel.in_trio_task() else real()  # noqa: E731
    monkeypatch.setattr(time, "time", now)


def place(name, rating=25, **facts):
    return Place(id=name, name=name, kind="duel", since=time.time(), rating=rating, **facts)


class Service:
    """Leaders that come and go over one store, and games that exist only as their ids."""

    def __init__(self, nursery, store, full, settings):
        self.nursery, self.table, self.full = nursery, store.table("queues"), full
        self.settings, self.spare = MatchSettings(**settings), SpareTime()
        self.games, self.seats, self.refuses, self.start_s = {}, {}, False, 0.05
        self.outcomes = {}
        nursery.start_soon(self.spare.run)

    async def elect(self, *, stop_the_last=True):
        if stop_the_last and hasattr(self, "term"):
            self.term.cancel()
        self.registry, size = CollectorRegistry(), GroupSize(1, self.full)
        metrics = QueueMetrics(self.registry, ["duel"])
        leader = Matchmaker(self.settings, lambda _: size, self, self.table, self.spare, metrics)
        self.term = term = trio.CancelScope()

        async def lead(task_status):
            with term:
                await leader.run(task_status)

        await self.nursery.start(lead)
        self.ask = leader.ask

    async def start(self, kind, people, full):
        await trio.sleep(self.start_s)
        if self.refuses:
            raise Unavailable("full")
        self.games[game_id := f"game {len(self.games)}"] = people
        return Match(game_id, "invitation")

    async def seated(self, game_id):
        return self.seats.get(game_id)

    def agent(self):
        agent = Agent(self.settings, lambda news: self.ask(news))
        self.nursery.start_soon(agent.run)
        return agent

    def wait(self, agent, its_place):
        """As a socket does. Cancelling the scope drops it."""

        async def hold():
            with scope, agent.hold(its_place) as news:
                self.outcomes[its_place.id] = await news.receive()

        scope = trio.CancelScope()
        self.nursery.start_soon(hold)
        return scope

    async def look(self, *names, seconds=1):
        """As clients of the API do. Returns the states at the end."""
        for _ in range(seconds):
            for name in names:
                await self.ask(Look(name))
            await trio.sleep(1)
        return [(await self.ask(Look(name))).state for name in names]

    def metric(self, name, **labels):
        return self.registry.get_sample_value(f"tickhall_queue_{name}", {"game": "duel", **labels})


@pytest.fixture
def open_service(store):
    @asynccontextmanager
    async def open_one(full=2, **settings):
        async with trio.open_nursery() as nursery:
            await (service := Service(nursery, store, full, settings)).elect()
            yield service
            nursery.cancel_scope.cancel()

    return open_one


async def test_a_socket_and_a_client_of_the_api_meet(open_service, autojump_clock):
    async with open_service() as service:
        service.wait(service.agent(), place("a", 20))
        await service.ask(Join(place("b", 30)))
        assert await service.look("b", seconds=6) == ["waiting"]
        assert service.metric("waiting") == await service.ask(Count("duel")) == 2
        assert await service.look("b", seconds=2) == ["matched"]
        assert service.outcomes["a"] == (await service.ask(Leave("b"))).outcome
        assert service.games == {"game 0": 2} and service.metric("waiting") == 0
        assert service.metric("places_total", outcome="matched") == 2
        assert service.metric("matches_total", group="full") == 1
        assert 14 <= service.metric("wait_seconds_sum") <= 16


async def test_someone_alone_gets_a_game_after_the_set_time(open_service, autojump_clock):
    async with open_service() as service:
        service.wait(service.agent(), place("a"))
        await trio.sleep(19.9)
        assert not service.games
        await trio.sleep(1.1)
        assert service.outcomes == {"a": Match("game 0", "invitation")}
        assert service.metric("matches_total", group="short") == 1


async def test_leaving_dropping_and_silence_each_cancel_a_place(open_service, autojump_clock):
    async with open_service(full=4, fill_after_s=6) as service:
        socket = service.wait(service.agent(), place("drops"))
        for name in ("leaves", "falls silent"):
            await service.ask(Join(place(name)))
        await trio.sleep(1)
        assert len(service.table.rows) == 3
        socket.cancel()
        assert (await service.ask(Leave("leaves"))).outcome is Cause.LEFT
        await trio.sleep(21)
        assert (await service.ask(Look("falls silent"))).outcome is Cause.SILENT
        assert not service.games and list(service.table.rows) == ["term"]


async def test_a_party_gathers_first_and_is_never_split(open_service, autojump_clock):
    async with open_service(full=3, fill_after_s=5) as service:
        friend = partial(place, party="code", party_size=2)
        await service.ask(Join(friend("a", 0)))
        assert await service.look("a", seconds=30) == ["gathering"]
        three = place("x", party="code", party_size=3)
        assert (await service.ask(Join(three))).outcome is Cause.PARTY_SIZE
        assert (await service.ask(Join(friend("b", 50)))).party == ["a", "b"]
        assert (await service.ask(Join(friend("y")))).outcome is Cause.PARTY_FULL
        assert await service.look("a", "b", seconds=3) == ["waiting"] * 2  # Its wait starts now.
        await service.ask(Leave("b"))
        assert await service.look("a", seconds=9) == ["gathering"]
        for one in (friend("c", 50), place("d", 25)):
            await service.ask(Join(one))
        assert await service.look("a", "c", "d") == ["matched"] * 3
        assert service.games == {"game 0": 3}


async def test_a_person_has_one_place_and_one_seat(open_service, autojump_clock):
    async with open_service(fill_after_s=5) as service:
        one, other = service.agent(), service.agent()
        service.wait(one, place("first tab", player="ann"))
        await trio.sleep(1)
        service.wait(other, place("second tab", player="ann"))
        await trio.sleep(7)
        assert service.outcomes["first tab"] is Cause.REPLACED and service.games == {"game 0": 1}
        await service.elect()
        await service.ask(Join(place("third tab", player="ann")))
        assert await service.look("third tab", seconds=9) == [PlaceState.PLAYING]
        service.seats["game 0"] = {"ann"}
        assert await service.look("third tab", seconds=9) == [PlaceState.PLAYING]
        service.seats["game 0"] = set()
        assert await service.look("third tab", seconds=4) == ["waiting"]
        assert await service.look("third tab", seconds=3) == ["matched"]
        service.seats["game 1"] = set()
        await trio.sleep(62)
        assert list(service.table.rows) == ["term"]


async def test_the_queue_is_bounded(open_service, autojump_clock):
    limits = {"max_waiting": 3, "max_waiting_per_address": 2, "longest_wait_s": 4}
    async with open_service(full=4, **limits) as service:
        asked = [place(str(at), address=address) for at, address in enumerate("AAABB")]
        outcomes = [(await service.ask(Join(one))).outcome for one in asked]
        assert outcomes == [None, None, Cause.ADDRESS_FULL, None, Cause.QUEUE_FULL]
        await service.look("0", seconds=5)
        assert (await service.ask(Look("0"))).outcome is Cause.TIMED_OUT
        assert (await service.ask(Join(place("5", address="A")))).outcome is None


async def test_places_and_their_waits_outlast_a_leader(open_service, autojump_clock):
    async with open_service(full=3) as service:
        service.wait(service.agent(), place("a"))
        await service.ask(Join(place("b")))
        await service.look("b", seconds=15)
        service.table.rows["place/damaged"] = b"\xff"
        await service.elect()
        assert await service.look("b", seconds=6) == ["matched"]
        await service.elect()
        assert (await service.ask(Look("b"))).outcome == service.outcomes["a"]
        assert service.games == {"game 0": 2} and "place/damaged" not in service.table.rows


async def test_people_wait_while_games_or_the_store_refuse(open_service, store, autojump_clock):
    async with open_service() as service:
        service.refuses, agent = True, service.agent()
        for name in "ab":
            service.wait(agent, place(name))
        await trio.sleep(5)
        service.refuses, store.trouble = False, "the store is away"
        await trio.sleep(10)
        assert not service.outcomes and len(service.games) == 1
        store.trouble = None
        await trio.sleep(10)
        assert service.outcomes == dict.fromkeys("ab", Match("game 1", "invitation"))


async def test_a_deposed_leader_that_does_not_know_it_matches_nobody(open_service, autojump_clock):
    async with open_service(fill_after_s=3) as service:
        await (old := service.ask)(Join(place("a")))
        await trio.sleep(2)
        await service.elect(stop_the_last=False)
        await service.ask(Leave("a"))
        await trio.sleep(3)
        assert service.games and await old(Look("a")) is None


@pytest.mark.parametrize("seed", range(6))
async def test_nobody_is_matched_twice_whatever_fails(open_service, store, autojump_clock, seed):
    rng, places = random.Random(seed), {}
    async with open_service(full=3, fill_after_s=2) as service:
        agents, sockets = [service.agent() for _ in range(3)], []
        for number in range(80):
            its = places[str(number)] = place(str(number), player=f"p{rng.randrange(40)}")
            sockets.append(service.wait(rng.choice(agents), its))
            service.start_s = rng.random()
            store.trouble = "the store is away" if rng.random() < 0.1 else None
            if rng.random() < 0.1:
                await service.elect()
            if rng.random() < 0.1:
                rng.choice(sockets).cancel()
            await trio.sleep(rng.random() / 2)
        store.trouble = None
        await trio.sleep(15)
        matched = {name: one for name, one in service.outcomes.items() if isinstance(one, Match)}
        people = [places[name].player for name in matched]
        assert len(people) == len(set(people)) > 20  # No game of theirs has ended.
        for match, told in Counter(matched.values()).items():
            assert told <= service.games[match.game_id]
        for name, socket in zip(places, sockets, strict=True):
            if name not in service.outcomes and not socket.cancel_called:
                assert (await service.ask(Look(name))).state is PlaceState.PLAYING


async def test_a_crowd_larger_than_any_batch_is_matched_whole(open_service, autojump_clock):
    async with open_service(full=4, fill_after_s=600) as service:
        service.refuses, agent = True, service.agent()
        for number in range(600):
            service.wait(agent, place(str(number)))
        await trio.sleep(2)
        await service.elect()
        service.refuses = False
        await trio.sleep(5)
        assert list(Counter(service.outcomes.values()).values()) == [4] * 150
