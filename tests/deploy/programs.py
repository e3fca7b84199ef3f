"""The programs of a deployment, as plain processes on loopback."""

import http.client
import json
import os
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import yaml

from tests.support.ports import free_port
from tests.support.programs import need
from tests.support.servers import Answer, Reachable
from tests.support.waiting import PATIENCE_S, eventually

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def run(program, *arguments, env=(), status=0, **options):
    """What it printed. `status` is the exit status that it must have."""
    done = subprocess.run(
        [need(str(program)), *map(str, arguments)],
        env={**os.environ, **dict(env)},
        capture_output=True,
        text=True,
        **{"timeout": 120, **options},
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stdout + done.stderr


def succeeds(probe):
    try:
        return probe()
    except (OSError, http.client.HTTPException):
        return False


@contextmanager
def running(command, folder, env=()):
    with (folder / f"{command[0]}.log").open("a") as log:
        process = subprocess.Popen(
            [need(command[0]), *command[1:]],
            cwd=folder,
            env={**os.environ, **dict(env)},
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def valkey(command, env, health_check, folder):
    """Yields its port, and a function that runs valkey-cli. It must pass its own health check."""
    port = free_port()
    need("valkey-cli")
    check = health_check.replace("valkey-cli", f"valkey-cli -p {port}")

    def is_healthy():
        options = {"env": {**os.environ, **env}, "capture_output": True}
        return subprocess.run(["sh", "-c", check], **options).returncode == 0

    assert not is_healthy()
    with running([*command, "--bind", "127.0.0.1", "--port", str(port)], folder):
        eventually(is_healthy)
        yield port, lambda *words: run("valkey-cli", "-p", port, *words, env=env)


class Proxy(Reachable):
    """Caddy with deploy/Caddyfile, and a certificate from an authority of its own."""

    host = "localhost"

    def __init__(self, folder, port, token):
        self._folder, self.port, self.token = folder, port, token

    @property
    def url(self):
        return f"https://{self.host}:{self.port}"

    @property
    def tls(self):
        authority = self._folder / "caddy/pki/authorities/local/root.crt"
        context = ssl.create_default_context(cafile=authority)
        # The WebSocket client reads and writes in two threads, and TLS 1.3 sends tickets meanwhile.
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        return context

    @contextmanager
    def serving(self, env):
        options = ["admin off", "skip_install_trust", "default_bind 127.0.0.1"]
        options += ["auto_https disable_redirects", f"http_port {free_port()}"]
        text = "\n".join(["{", *options, "}", f'import "{DEPLOY / "Caddyfile"}"', ""])
        (self._folder / "Caddyfile").write_text(text)
        homes = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self._folder))
        with running(["caddy", "run"], self._folder, {**env, **homes}):
            eventually(lambda: succeeds(lambda: self.request("GET", "/readyz").status == 200))
            yield self

    def dial(self, source="127.0.0.1"):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE_S, (source, 0))

    def request(self, method, path, body=None, *, token=...):
        token = self.token if token is ... else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        connection = http.client.HTTPConnection(self.host, self.port)
        try:
            connection.sock = self.tls.wrap_socket(self.dial(), server_hostname=self.host)
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


class Prometheus(Reachable):
    """With the configuration and rules that Compose gives it, but faster."""

    def __init__(self, folder):
        self._folder, self.port = folder, free_port()

    @contextmanager
    def scraping(self, servers):
        config = yaml.safe_load((DEPLOY / "compose/prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(DEPLOY / "monitoring" / name) for name in config["rule_files"]]
        targets = [f"127.0.0.1:{server.port}" for server in servers]
        config["scrape_configs"][0]["static_configs"] = [{"targets": targets}]
        (self._folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=series"]
        flags.append(f"--web.listen-address=127.0.0.1:{self.port}")
        with running(["prometheus", *flags], self._folder):
            eventually(lambda: succeeds(lambda: self.request("GET", "/-/ready").status == 200))
            eventually(lambda: len(self.query("up == 1")) == len(servers), patience=60)
            yield self

    def query(self, expression):
        answer = self.request("GET", "/api/v1/query?" + urlencode({"query": expression}))
        assert answer.status == 200, f"{expression}: {answer.text}"
        return answer.json["data"]["result"]
