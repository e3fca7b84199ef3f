"""The dashboard and the alerts, against real servers."""

import json
import os
import re
import signal
import time
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets import ConnectionClosed

from tests.deploy.programs import DEPLOY, Prometheus
from tests.deploy.test_alerts import ALERTS
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.waiting import eventually

PANELS = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"]
    for panel in PANELS
    for target in panel.get("targets", ())
}
SUFFIXES = {"counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"]}


def test_every_metric_that_is_named_exists(server):
    families = text_string_to_metric_families(server.request("GET", "/metrics").text)
    offered = {one.name + end for one in families for end in SUFFIXES.get(one.type, [""])}
    text = " ".join([*QUERIES.values(), *(rule["expr"] for rule in ALERTS.values())])
    named = set(re.findall(r"\b(?:tickhall|process)_\w+", text))
    assert len(named) > 20
    assert named - offered == set()


def test_the_bucket_and_the_limits_that_alerts_pick_exist(server):
    page = server.request("GET", "/metrics").text
    (bucket,) = re.findall(r'le="[^"]+"', ALERTS["TickhallTicksLate"]["expr"])
    assert re.search(rf"tickhall_tick_lateness_seconds_bucket{{.*{bucket}", page)
    for limit in re.search(r'limit=~"(.+?)"', ALERTS["TickhallFull"]["expr"])[1].split("|"):
        assert f'tickhall_limit_refusals_total{{limit="{limit}"}}' in page


def test_no_panel_covers_another():
    cells = [
        (x, y)
        for box in (panel["gridPos"] for panel in PANELS)
        for x in range(box["x"], box["x"] + box["w"])
        for y in range(box["y"], box["y"] + box["h"])
    ]
    assert len(cells) == len(set(cells))
    assert len({panel["id"] for panel in PANELS}) == len(PANELS)


def misbehave(server):
    with Bomber(server) as flooder, Miner(server.udp_port) as stranger:
        flooder.start()
        flooder.socket.send("not JSON")
        flooder.send(*["UP"] * 400)
        stranger.send(b"\xff nonsense")
        flooder.error()
        flooder.drop()
    with Bomber(server) as windbag, suppress(ConnectionClosed):
        windbag.socket.send("x" * 20_000)
        windbag.receive()
    assert server.api("POST", "", b"{").status == 400


@pytest.mark.long
def test_prometheus_fills_the_panels_and_alerts_on_a_dead_worker_but_not_on_bad_clients(
    tmp_path, launch
):
    server = launch("--workers=2", "--no-demo")
    with (
        Prometheus(tmp_path).scraping([server]) as prometheus,
        HttpBot(lambda _: time.sleep(0.3) or "R") as late,
        HttpBot(lambda _: "nonsense") as babbling,
    ):

        def empty_panels():
            misbehave(server)
            time.sleep(0.5)
            return {
                title
                for title, query in QUERIES.items()
                if not prometheus.query(
                    query.replace("$node", ".+").replace("$__rate_interval", "1m")
                )
            }

        def alerts(state):
            found = prometheus.query(f'ALERTS{{alertstate="{state}"}}')
            return {one["metric"]["alertname"] for one in found}

        server.create("arena", bots=[late.url, babbling.url], tick_ms=100, ticks=5000)
        # These have no series until the server has a fault, drops play or moves a game.
        rare, deadline = {"Faults A", "Faults C", "Games moved A"}, time.monotonic() + 60
        while empty := empty_panels() - rare:
            assert time.monotonic() < deadline, empty
        assert server.metric("tickhall_bot_replies_total", outcome="late")
        assert alerts("firing") == set()
        assert alerts("pending") <= {"TickhallTicksLate", "TickhallOverloaded"}  # A busy machine.

        os.kill(server.events("worker started")[0]["pid"], signal.SIGKILL)
        assert eventually(lambda: alerts("firing"), patience=60) == {"TickhallWorkerDied"}
