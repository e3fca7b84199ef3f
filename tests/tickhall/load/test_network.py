import random
from collections import Counter
from functools import partial

import pytest
import trio

from tests.plugins import hunt_variants
from tests.tickhall.load.test_broken_servers import play_until
from tickhall.load.network import DatagramLine, StreamLine
from tickhall.load.plan import Conditions


def line_of(kind, **conditions):
    counts = Counter()
    return kind(
        Conditions(**conditions), random.Random(1), lambda how: counts.update([how])
    ), counts


def test_on_tcp_a_loss_is_a_wait_and_nothing_overtakes():
    line, counts = line_of(StreamLine, delay_ms=50, jitter_ms=20, loss_percent=10)
    arrivals = [line.arrival(number / 10) for number in range(1000)]
    waits = [arrival - number / 10 for number, arrival in enumerate(arrivals)]
    assert arrivals == sorted(arrivals)
    assert 0.05 <= min(waits) < 0.055
    assert 80 < counts["resent_segments"] < 140
    assert sum(wait >= 0.35 for wait in waits) >= 80


async def test_on_udp_datagrams_are_lost_doubled_and_overtaken(autojump_clock):
    conditions = {"delay_ms": 50, "jitter_ms": 20, "loss_percent": 10, "duplicate_percent": 5}
    (line, counts), came = line_of(DatagramLine, **conditions), []

    def arrive(number):
        came.append((number, trio.current_time()))

    kept = [number for number in range(1000) if line.carry(partial(arrive, number))]
    await trio.sleep(1)
    numbers = [number for number, _ in came]
    assert (sorted(set(numbers)), numbers == sorted(numbers)) == (kept, False)
    assert 70 < counts["lost_datagrams"] == 1000 - len(kept) < 130
    assert 25 < counts["duplicated_datagrams"] == len(came) - len(kept) < 70
    assert all(0.05 <= at <= 0.071 for _, at in came)


@pytest.mark.parametrize("kind", ["dynablaster", "nuggets", "arena", "hunt-turns", "polled"])
async def test_every_wire_feels_the_network_and_blames_no_server(plugins, start_server, kind):
    def enough(recorder):
        felt = any(name.endswith(("resent_segments", "lost_datagrams")) for name in recorder.counts)
        return felt and recorder.percentile_ms(f"{kind}.latency", 50)

    plugins.install(hunt_variants.ENTRY_POINTS)
    network = Conditions(delay_ms=30, jitter_ms=10, loss_percent=10)
    recorder = await play_until(
        start_server(), kind, enough, network=network, tick_ms=100, players=2
    )
    assert enough(recorder)
    assert recorder.percentile_ms(f"{kind}.latency", 100) >= 60
    assert recorder.violations == []
    assert [cause for cause in recorder.errors if "late" not in cause] == []
