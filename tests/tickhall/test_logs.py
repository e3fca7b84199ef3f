import json
import logging
import time

import pytest
import structlog

from tests.support.clients import Miner
from tests.support.waiting import eventually
from tickhall.system.logs import logging_to_stderr, throttle

NASTY = "a\x1b[2J\r\x00\x7f\x9b\u202e\nforged"


@pytest.fixture
def log():
    handlers = logging.root.handlers[:]
    yield structlog.get_logger()
    structlog.reset_defaults()
    throttle.set_rate(None, lambda: None)
    logging.root.handlers[:] = handlers


@pytest.mark.parametrize("log_format", ["json", "console"])
def test_no_control_character_reaches_the_log(log, capfd, log_format):
    with logging_to_stderr(log_format):
        log.info("trace", message=NASTY, nested=[{NASTY: NASTY}])
        log.error("fault", exc_info=ValueError(NASTY))
        logging.getLogger("hypercorn").warning(NASTY)
    lines = capfd.readouterr().err.split("\n")
    assert all(line.isprintable() for line in lines)
    assert len([line for line in lines if line and not line.startswith(" ")]) == 3


def test_a_flood_of_one_event_is_thinned_counted_and_hides_no_other(log, capfd):
    dropped = []
    throttle.set_rate(5, lambda: dropped.append(1))
    with logging_to_stderr("json"):
        for number in range(500):
            logging.getLogger("hypercorn").warning("bad request %d", number)
        log.info("stopping")
        time.sleep(0.25)
        logging.getLogger("hypercorn").warning("one more")
    lines = [json.loads(line) for line in capfd.readouterr().err.splitlines()]
    assert [line["event"] for line in lines[-2:]] == ["stopping", "one more"]
    assert len(lines) + len(dropped) == 502
    assert sum(line.get("suppressed", 0) for line in lines) == len(dropped) > 400


def test_a_server_takes_its_rate_from_its_limits(launch):
    server = launch("--trace", env={"TICKHALL_LIMITS_LOG_LINES_PER_SECOND": "1"})
    with Miner(server.udp_port) as miner:
        for _ in range(100):
            miner.ask("?")
    dropped = server.metric("tickhall_limit_refusals_total", limit="log_lines_per_second")
    assert dropped > 50
    eventually(lambda: len(server.events("trace")) == 100 - dropped)
