"""Nuggets players tell wrong moves from a bad network. It is all in memory, on the mock clock."""

import random
from contextlib import nullcontext

import pytest
import trio

import tickhall
from tests.tickhall.load.other_servers import NuggetsServer
from tickhall.games.nuggets.load_test import _LenientPlayer

NETWORKS = {  # Jitter in seconds, and the shares that are lost and doubled.
    "perfect": (0.001, 0, 0),
    "poor": (0.05, 0.03, 0.03),
    "reordering": (0.5, 0, 0),
    "doubling": (0.02, 0.1, 0.3),
    "dreadful": (1, 0.2, 0.2),
}


class Link:
    """Stands in for a player's socket, and tells it nothing of what it does."""

    unanswered = disturbances = 0

    def __init__(self, server, nursery, chance, network):
        self._server, self._nursery, self._chance = server, nursery, chance
        self._jitter_s, self._loss, self._doubling = network

    async def connect(self, *_):
        return nullcontext()

    async def listen(self, on_datagram, _):
        self.receive = on_datagram

    def send(self, datagram):
        self._carry(self._arrive, datagram)
        return True

    send_at_once = send

    def _arrive(self, datagram):
        for link, text in list(self._server.answer(datagram.decode(), self)):
            link._carry(link.receive, text.encode())

    def _carry(self, deliver, datagram):
        async def later(seconds):
            await trio.sleep(seconds)
            deliver(datagram)

        if self._chance.random() >= self._loss:
            for _ in range(1 + (self._chance.random() < self._doubling)):
                self._nursery.start_soon(later, self._chance.random() * self._jitter_s)


async def play(fault, network, seconds, seed=0, players=2, rate=4):
    server, chance = NuggetsServer(fault=fault, seed=seed), random.Random(seed)
    recorder = tickhall.Recorder()
    with trio.move_on_after(seconds):
        async with trio.open_nursery() as network_tasks, trio.open_nursery() as nursery:
            for _ in range(players):
                options = {"seed": chance.getrandbits(32), "actions_per_second": rate}
                player = _LenientPlayer("", 0, recorder=recorder, **options)
                player._socket = Link(server, network_tasks, chance, NETWORKS[network])
                nursery.start_soon(player.play)
    return recorder


@pytest.mark.parametrize("network", NETWORKS)
async def test_a_sound_server_passes_and_the_players_keep_up_the_load(autojump_clock, network):
    recorder = await play(None, network, 60)
    assert recorder.violations == []
    assert recorder.counts["nuggets.actions"] > 0.6 * 60 * 2 * 4
    assert (recorder.errors == {}) or network != "perfect"


@pytest.mark.parametrize("network", ["perfect", "poor"])
@pytest.mark.parametrize("fault", ["teleports", "strides", "mirrors"])
async def test_a_wrong_move_is_a_violation(autojump_clock, fault, network):
    recorder = await play(fault, network, 60, players=4)
    assert "which no key asked for" in recorder.violations[0]
