import gc
import os
import sys

import pytest
import structlog
from hypothesis import HealthCheck, settings

from tests.support.plugins import Plugins
from tests.support.redis import RedisServer
from tests.support.servers import ServerProcess, ServerThread

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Not to `sys.stdout`, where a server's lines would mix with a command's run in this process.
structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.__stderr__))
# As in a real server. The default takes a second to draw a traceback, and holds up the loop.
structlog.get_config()["processors"].insert(-1, structlog.processors.format_exc_info)

for variable in [name for name in os.environ if name.startswith("TICKHALL_")]:
    del os.environ[variable]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Hundreds of commands would each compile the code.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.long)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would stall the servers that run in this process.


@pytest.fixture(autouse=True)
def same_logging_for_the_next_test():
    """A command or a test that sets up logging would otherwise send later lines to `sys.stdout`."""
    before = structlog.get_config()
    yield
    structlog.configure(**before)


@pytest.fixture
def plugins(tmp_path_factory, monkeypatch):
    """Installs the games of `tests/plugins/hunt.py`. Name it before those that start servers."""
    (installed := Plugins(tmp_path_factory.mktemp("plugins"), monkeypatch)).install()
    yield installed
    installed.install({})


@pytest.fixture
def start_server():
    """Starts servers in this process, where a test can look inside them and break them."""
    started = []

    def start(**settings):
        started.append(ServerThread(**settings))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def launch(tmp_path):
    """Starts `tickhall serve` as an operator does."""
    started = []

    def start(*flags, **options):
        started.append(ServerProcess(tmp_path, *flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def redis(tmp_path_factory):
    """Name it before the fixtures that start nodes, so that it outlasts them."""
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server
    server.kill()
