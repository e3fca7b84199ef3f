"""Three nodes under `tickhall load`, and what can befall them."""

import json
import signal
import subprocess
import time

import pytest

from actors.storage.redis.store import LEASE_S
from tests.support.servers import TICKHALL, TOKEN
from tests.support.services import Service, listed
from tests.support.three_games import verify
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.long
ADOPTED_WITHIN_S = 10


def test_no_game_is_lost_or_counted_twice(redis, launch, tmp_path):
    service = Service(redis, launch)
    killed, frozen, drained = (service.add_node() for _ in range(3))
    flags = f"--dynablaster=12 --nuggets=6 --arena=9 --duration=300 --ramp-up=1 --token={TOKEN}"
    command = [*TICKHALL, "load", killed.url, frozen.url, drained.url, *flags.split()]
    load = subprocess.Popen([*command, "--json=load.json"], cwd=tmp_path, stdout=subprocess.DEVNULL)
    try:
        eventually(lambda: len(listed(frozen, "running")) >= 27, patience=60)
        steady = [frozen.create("arena", bots=["builtin"] * 2, ticks=100_000) for _ in range(6)]
        for ticks in range(100, 1300, 100):
            frozen.create("arena", bots=["builtin"] * 2, ticks=ticks, tick_ms=50)
        time.sleep(LEASE_S)

        service.take_stock(frozen)
        killed.kill()
        eventually(lambda: service.all_are_back(frozen), patience=ADOPTED_WITHIN_S)

        last = service.add_node()
        service.take_stock(drained)
        frozen.process.send_signal(signal.SIGSTOP)
        eventually(lambda: service.all_are_back(drained), patience=ADOPTED_WITHIN_S)
        frozen.process.send_signal(signal.SIGCONT)
        eventually(lambda: frozen.events("in touch with the store again"))
        assert frozen.metric("tickhall_games_moved_total", how="lost") > 0
        owners = frozen, drained, last
        eventually(
            lambda: (
                sum(node.metric("tickhall_games") for node in owners) == len(listed(last, "live"))
            )
        )

        service.take_stock(frozen)
        drained.request("POST", "/api/v1/drain", {"deadline_s": 10})
        assert drained.process.wait(PATIENCE_S) == 0
        eventually(lambda: service.all_are_back(frozen))

        service.take_stock(frozen)
        adopted = [
            node.metric("tickhall_games_moved_total", how="adopted") for node in (frozen, last)
        ]
        redis.kill()
        for node in (frozen, last):
            eventually(lambda node=node: node.metric("tickhall_lease_held") == 0)
        redis.start()
        eventually(lambda: all(node.metric("tickhall_lease_held") for node in (frozen, last)))
        time.sleep(LEASE_S + 2)
        assert service.all_are_back(last)
        assert adopted == [
            node.metric("tickhall_games_moved_total", how="adopted") for node in (frozen, last)
        ]
        for game in steady:
            tick = last.show(game)["tick"]
            eventually(lambda game=game, tick=tick: frozen.show(game)["tick"] > tick)
    finally:
        load.send_signal(signal.SIGINT)
        load.wait(60)

    report = json.loads((tmp_path / "load.json").read_text())
    played = report["measured"]["kinds"].values()
    assert all(kind["live_games"] > kind["games"] / 2 and kind["actions_per_s"] for kind in played)
    for game_id in listed(last, "live"):
        last.api("DELETE", f"/{game_id}")
    service.take_stock(last)
    assert service.live - listed(last, "live").keys() <= service.ended.keys()
    assert len(endings := service.endings_logged()) == len(set(endings))
    assert len(service.ended) == len(last.api("GET", "?limit=1000&state=ended").json["games"])
    for game_id in service.ended:
        assert verify(frozen, game_id).result.state == "finished"
    assert [node.metric("tickhall_errors_total") for node in (frozen, last)] == [0, 0]
