import os
import re
import shlex
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.deploy.programs import DEPLOY, run
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.programs import need
from tests.support.servers import TICKHALL
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.config.settings import load_settings

UNIT, CONFIG = DEPLOY / "systemd/tickhall.service", DEPLOY / "systemd/tickhall.toml"


def values(key):
    return re.findall(rf"^{key}=(.*)", UNIT.read_text(), re.MULTILINE)


def system_calls(*names):
    found = {name for name in names if not name.startswith("@")}
    for group in set(names) - found:
        lines = run("systemd-analyze", "syscall-filter", group).splitlines()[1:]
        found |= system_calls(*(line.strip() for line in lines if line and "#" not in line))
    return found


def test_systemd_has_no_complaint(tmp_path):
    text = UNIT.read_text().replace("/opt/tickhall/bin", str(Path(sys.executable).parent))
    (unit := tmp_path / UNIT.name).write_text(text.replace("/bin/kill", need("true")))
    script = 'systemd-analyze verify --man=no "$0" 2>&1'  # An unknown key is only a warning.
    need("systemd-analyze")
    assert UNIT.name not in run("sh", "-c", script, unit)


def test_systemd_rates_its_exposure_at_most_two_in_ten():
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT)


def test_the_settings_have_the_workers_that_a_reload_needs():
    assert load_settings({}, {}, CONFIG).workers == 2


@pytest.mark.long
def test_a_servers_whole_life_stays_inside_the_units_filters(tmp_path, launch):
    allowed, denied = (line.lstrip("~").split() for line in values("SystemCallFilter"))
    permitted = system_calls(*allowed) - system_calls(*denied)
    if os.geteuid() == 0:
        permitted.add("fchown")  # SQLite calls it only as root.
    _, verb, flag, path = shlex.split(values("ExecStart")[0])
    assert (verb, Path(path).name) == ("serve", CONFIG.name)
    tracer = [need("strace"), "--follow-forks", "--quiet=all", "-o", trace := tmp_path / "trace"]
    server = launch(flag, CONFIG, "--host=127.0.0.1", command=[*tracer, *TICKHALL])
    (supervisor,) = psutil.Process(server.process.pid).children()
    try:
        with HttpBot(lambda _: "R") as bot, Miner(server.udp_port) as miner:
            named = bot.url.replace("127.0.0.1", "localhost")
            server.wait_for(server.create("arena", bots=[named], ticks=3), "finished")
            assert bot.requests
            with Bomber(server) as bomber:
                bomber.start()
            miner.join()
            supervisor.send_signal(signal.SIGHUP)
            eventually(lambda: server.events("rolling restart done"), patience=120)
            assert server.metric("process_resident_memory_bytes")
    finally:
        supervisor.terminate()
    assert server.process.wait(PATIENCE_S) == 0

    calls = trace.read_text()
    made = set(re.findall(r"^\d+ +(\w+)\(", calls, re.MULTILINE))
    assert {"bind", "execve"} <= made
    assert made - permitted == set()
    families = set(re.findall(r" socket(?:pair)?\((AF_\w+)", calls))
    assert families <= set(values("RestrictAddressFamilies")[0].split())
    assert not re.search(r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC", calls)
