"""Servers on loopback for tests, and plain clients for their API."""

import http.client
import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from functools import partial

import trio
from prometheus_client.parser import text_string_to_metric_families

from actors.runtime.metrics import Metrics
from tests.support.ports import udp_port_range
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.config.fields import from_tables
from tickhall.config.settings import SettingsSource
from tickhall.server.assembly import open_server
from tickhall.server.reloading import Origin

TOKEN = "test-token"
TICKHALL = [sys.executable, "-m", "tickhall"]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    data: bytes

    @property
    def text(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.text)


class Reachable:
    host = "127.0.0.1"
    token = TOKEN

    @property
    def url(self):
        return f"http://{self.host}:{self.port}"

    def request(self, method, path, body=None, *, token=..., headers=()):
        token = self.token if token is ... else token
        headers = dict(headers, **({"Authorization": f"Bearer {token}"} if token else {}))
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE_S)
        try:
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, method, path="", body=None, **options):
        return self.request(method, f"/api/v1/games{path}", body, **options)

    def create(self, game, *, bots=(), seed=None, **settings):
        bots = [{"name": f"bot {index}", "url": url} for index, url in enumerate(bots)]
        body = {"game": game, "seed": seed, "settings": settings, "bots": bots}
        answer = self.api("POST", "", body)
        assert answer.status == 201, answer.text
        return answer.json

    def show(self, game):
        return self.api("GET", f"/{game if isinstance(game, str) else game['id']}").json

    def games(self, query=""):
        """All but the unplayed game of the cs50 port, which most tests have no use for."""
        games = self.api("GET", f"?limit=1000&{query}").json["games"]
        spare = f":{self.cs50_port}"
        return [
            game
            for game in games
            if game["players"] or not game["endpoints"].get("udp", "").endswith(spare)
        ]

    def wait_for(self, game, state):
        return eventually(lambda: (now := self.show(game))["state"] == state and now)

    def metric(self, name, **labels):
        """The sum of the matching samples."""
        families = text_string_to_metric_families(self.request("GET", "/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class ServerThread(Reachable):
    def __init__(self, config=None, **settings):
        """A reload lays the file `config` under the `settings`, which are then like flags."""
        self._scratch = tempfile.TemporaryDirectory()
        self.data_dir = str(settings.pop("data_dir", self._scratch.name))
        settings = {"port": 0, "udp_port": 0, "demo": False, "data_dir": self.data_dir, **settings}
        settings.setdefault("udp_port_range", udp_port_range())
        self._outcome, self._origin = queue.Queue(), None
        if config is not None:
            read = SettingsSource(settings, {}, config).read_again
            self._origin = Origin({}, partial(trio.to_thread.run_sync, read))
        arguments = (self._serve, from_tables(settings))
        self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._thread.start()
        self._raise_any(self._outcome.get(timeout=PATIENCE_S))

    def _run(self, *arguments):
        try:
            self._outcome.put(trio.run(*arguments))
        except BaseException as error:
            self._outcome.put(error)

    @staticmethod
    def _raise_any(outcome):
        if outcome is not None:
            raise outcome

    async def _serve(self, settings):
        token = settings.admin_token or TOKEN
        async with open_server(settings, token, Metrics(), origin=self._origin) as server:
            self.lobby, self.node, self.listener = server.lobby, server.node, server.listener
            self.port, (self.udp_port, self.cs50_port) = (
                server.addresses.port,
                server.udp_ports.values(),
            )
            self._trio, self._stop = trio.lowlevel.current_trio_token(), trio.Event()
            self._outcome.put(None)
            await self._stop.wait()

    def call(self, function, *arguments):
        return trio.from_thread.run_sync(function, *arguments, trio_token=self._trio)

    def run(self, function):
        return trio.from_thread.run(function, trio_token=self._trio)

    def tasks(self):
        return self.call(lambda: trio.lowlevel.current_statistics().tasks_living)

    def stop(self):
        if self._outcome is not None:
            if self._thread.is_alive():
                self.call(self._stop.set)
            outcome, self._outcome = self._outcome.get(timeout=PATIENCE_S), None
            self._scratch.cleanup()
            self._raise_any(outcome)


class ServerProcess(Reachable):
    def __init__(self, folder, *flags, env=(), command=TICKHALL, **options):
        self._log = folder / f"server-{len(list(folder.glob('server-*')))}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--port=0", "--udp-port=0", "--cs50-port=0", *map(str, flags)],
                cwd=folder,
                env={**os.environ, "TICKHALL_UDP_PORT_RANGE": udp_port_range(), **dict(env)},
                stdout=subprocess.PIPE,
                text=True,
                **{"stderr": log, **options},
            )
        try:
            self._read_the_banner(folder)
        except BaseException:
            self.kill()
            raise

    def _read_the_banner(self, folder):
        self.banner = ""
        while "Ctrl-C" not in self.banner:
            line = self.process.stdout.readline()
            assert line, f"the server did not start: {self.log}"
            self.banner += line
        self.port = int(re.search(r"serving at \S+:(\d+)", self.banner)[1])
        self.udp_port = int(re.search(r"udp \S+:(\d+)", self.banner)[1])
        self.cs50_port = int(re.search(r"dialect: \S+:(\d+)", self.banner)[1])
        if kept := re.search(r"token is in (\S+)\.", self.banner):
            self.token = (folder / kept[1]).read_text().strip()

    @property
    def log(self):
        return self._log.read_text()

    def events(self, name):
        lines = (json.loads(line) for line in self.log.splitlines(True) if line.endswith("\n"))
        return [line for line in lines if line["event"] == name]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


def run_tickhall(*arguments, env=(), **options):
    return subprocess.run(
        [*TICKHALL, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=60,
        env={**os.environ, **dict(env)},
        **options,
    )
